/* What the files of the extension module share. It only passes calls on: the classes and their checks are in Python. */
#ifndef PYTHON_CORE_H
#define PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <dlpack/dlpack.h>
#include <interop/dlpack.h>

/* Each file's functions. _core.pyi has their signatures. */
extern PyMethodDef buffer_functions[], callback_functions[], device_functions[], interpreter_functions[],
    launch_functions[], native_functions[], program_functions[], queue_functions[], tensor_functions[];

/* A function of the module, which takes its arguments as a tuple, and its line in such a list. */
#define FUNCTION(name) static PyObject *py_##name(__attribute__((unused)) PyObject *module, PyObject *args)
#define LISTED(name)                                                                                                   \
  { #name, py_##name, METH_VARARGS, NULL }

/* interpreter.c: Python's lock, exceptions and exit. */

/* Makes a call of the library without Python's lock, since a callback that it waits for may need that. After a failure
 * the exception is set. */
#define SUCCEEDS(call) (interpreter_leave(), interpreter_return(call))
void interpreter_leave(void);
bool interpreter_return(interop_status status);
/* For a call that succeeded or returns nothing. */
void interpreter_come_back(void);

/* Takes the lock on any thread, for a callback. False once Python has begun to exit. */
bool interpreter_enter_callback(PyGILState_STATE *state);
void interpreter_leave_callback(PyGILState_STATE state);
bool interpreter_is_in_callback(void);
bool interpreter_is_exiting(void);

/* A reference that any thread can give up at any time, with no lock. The object is let go a little later. */
struct keepsake {
  PyObject *object;
  struct keepsake *next;
};
struct keepsake *keepsake_create(PyObject *object);
void keepsake_drop(void *keepsake);

/* handles.c: the library's objects, as capsules that release them. A call holds its arguments' capsules, so no other
 * thread can release an object under it. */

enum kind { KIND_DEVICE, KIND_CONTEXT, KIND_QUEUE, KIND_BUFFER, KIND_EVENT, KIND_PROGRAM, KIND_KERNEL, KIND_GRAPH };
/* Takes over a reference, also if it fails. */
PyObject *handle_wrap(enum kind kind, void *object);
/* With no reference, for as long as the library lends the object. */
PyObject *handle_lend(enum kind kind, void *object);
/* Gives a buffer's capsule from handle_lend a reference of its own. */
void handle_keep_buffer(PyObject *lent);
void *handle_get(enum kind kind, PyObject *capsule);

/* Converters for PyArg_ParseTuple's "O&". None gives NULL. */
int to_device(PyObject *capsule, void *device);
int to_context(PyObject *capsule, void *context);
int to_queue(PyObject *capsule, void *queue);
int to_buffer(PyObject *capsule, void *buffer);
int to_event(PyObject *capsule, void *event);
int to_program(PyObject *capsule, void *program);
int to_kernel(PyObject *capsule, void *kernel);
int to_graph(PyObject *capsule, void *graph);
int to_size(PyObject *number, void *size);
int to_address(PyObject *number, void *address);

/* Drivers' text isn't always UTF-8. NULL gives None. */
PyObject *text_to_python(const char *text);

/* addresses.c */

struct address {
  uintptr_t data;
  size_t size; /* in bytes */
  unsigned dtype_bit;
  int device;
  void *stream; /* the framework's current one */
};
/* `finder` is the type's table of DLPack functions, or a Python function that gives those five numbers. False, perhaps
 * with an exception, unless the array is contiguous, writable and on a CUDA device. */
bool address_find(PyObject *array, PyObject *finder, struct address *address);
/* Numbers the common dtypes from 0. Any other is 63. */
unsigned dtype_bit(unsigned code, size_t bytes);

/* tensors.c */

/* The table behind a type's `__dlpack_c_exchange_api__`. NULL, with no exception, if it has none that we know. */
const DLPackExchangeAPI *tensor_find_exchange(PyObject *capsule);

#endif
