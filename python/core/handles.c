/* The library's objects and numbers, to and from Python's. */
#include "core.h"

#include <string.h>

static const char *const names[] = {"interop_device", "interop_context", "interop_queue",  "interop_buffer",
                                    "interop_event",  "interop_program", "interop_kernel", "interop_graph"};

/* At exit nothing is released, as that could wait for a host task which Python can no longer run. */
static void release(enum kind kind, void *object) {
  if (kind == KIND_DEVICE || interpreter_is_exiting()) return;
  interpreter_leave();
  if (kind == KIND_CONTEXT) interop_context_release(object);
  if (kind == KIND_QUEUE) interop_queue_release(object);
  if (kind == KIND_BUFFER) interop_buffer_release(object);
  if (kind == KIND_EVENT) interop_event_release(object);
  if (kind == KIND_PROGRAM) interop_program_release(object);
  if (kind == KIND_KERNEL) interop_kernel_release(object);
  if (kind == KIND_GRAPH) interop_graph_release(object);
  interpreter_come_back();
}

/* A capsule's context is the owner of the native handle that its object borrows. */
static void destroy(PyObject *capsule) {
  const char *name = PyCapsule_GetName(capsule);
  enum kind kind = KIND_DEVICE;
  while (names[kind] != name) kind++;
  release(kind, PyCapsule_GetPointer(capsule, name));
  Py_XDECREF(PyCapsule_GetContext(capsule));
}

PyObject *handle_wrap(enum kind kind, void *object) {
  PyObject *capsule = PyCapsule_New(object, names[kind], destroy);
  if (!capsule) release(kind, object);
  return capsule;
}

PyObject *handle_lend(enum kind kind, void *object) { return PyCapsule_New(object, names[kind], NULL); }

void handle_keep_buffer(PyObject *lent) {
  interop_buffer_retain(handle_get(KIND_BUFFER, lent));
  (void)PyCapsule_SetDestructor(lent, destroy);
}

void *handle_get(enum kind kind, PyObject *capsule) { return PyCapsule_GetPointer(capsule, names[kind]); }

static int convert(enum kind kind, PyObject *capsule, void *to) {
  void *object = capsule == Py_None ? NULL : handle_get(kind, capsule);
  memcpy(to, &object, sizeof object);
  return object || capsule == Py_None;
}

int to_device(PyObject *capsule, void *device) { return convert(KIND_DEVICE, capsule, device); }
int to_context(PyObject *capsule, void *context) { return convert(KIND_CONTEXT, capsule, context); }
int to_queue(PyObject *capsule, void *queue) { return convert(KIND_QUEUE, capsule, queue); }
int to_buffer(PyObject *capsule, void *buffer) { return convert(KIND_BUFFER, capsule, buffer); }
int to_event(PyObject *capsule, void *event) { return convert(KIND_EVENT, capsule, event); }
int to_program(PyObject *capsule, void *program) { return convert(KIND_PROGRAM, capsule, program); }
int to_kernel(PyObject *capsule, void *kernel) { return convert(KIND_KERNEL, capsule, kernel); }
int to_graph(PyObject *capsule, void *graph) { return convert(KIND_GRAPH, capsule, graph); }

int to_size(PyObject *number, void *size) {
  PyObject *integer = PyNumber_Index(number);
  if (integer) *(size_t *)size = PyLong_AsSize_t(integer);
  Py_XDECREF(integer);
  return !PyErr_Occurred();
}

int to_address(PyObject *number, void *address) {
  size_t bits = 0;
  const int is_converted = to_size(number, &bits);
  memcpy(address, &bits, sizeof bits);
  return is_converted;
}

PyObject *text_to_python(const char *text) {
  return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace") : Py_NewRef(Py_None);
}
