/* Python functions as host tasks and native commands. */
#include "core.h"

#include <stdlib.h>

/* It holds no buffer, since a region that is held keeps its memory. The library lends them while it runs. */
struct task {
  struct keepsake *function;
  size_t count;
  interop_buffer *buffers[];
};

static _Thread_local unsigned long runs;

/* With a reference here, dropping a wrapper while the function runs wouldn't be the last release, which waits and
 * brings the contents home. So only a buffer that the function has kept, as in a traceback, gets one. */
static PyObject *call(const struct task *task, interop_queue *queue) {
  PyObject *lent = PyList_New((Py_ssize_t)task->count);
  for (size_t i = 0; lent && i < task->count; i++) {
    PyObject *item = handle_lend(KIND_BUFFER, task->buffers[i]);
    if (!item || PyList_SetItem(lent, (Py_ssize_t)i, item) < 0) Py_CLEAR(lent);
  }
  if (!lent) return NULL;
  PyObject *result =
      PyObject_CallFunction(task->function->object, "NN", handle_lend(KIND_QUEUE, queue), PySequence_List(lent));
  for (size_t i = 0; i < task->count; i++) {
    PyObject *item = PyList_GetItem(lent, (Py_ssize_t)i);
    if (Py_REFCNT(item) > 1) handle_keep_buffer(item);
  }
  Py_DECREF(lent);
  return result;
}

/* The function gives None, or a code and a message. It can raise only before it has begun, as on Ctrl-C. */
static int run(interop_queue *queue, void *closure) {
  PyGILState_STATE state;
  int code = -1;
  const char *message = "Python is exiting";
  runs++;
  interop_callback_set_message(message);
  if (!interpreter_enter_callback(&state)) return code;
  PyObject *result = call(closure, queue);
  if (result == Py_None) {
    code = 0;
  } else if (!result || !PyArg_ParseTuple(result, "is", &code, &message)) {
    PyErr_WriteUnraisable(NULL);
    message = "Python couldn't call it";
  }
  interop_callback_set_message(message);
  Py_XDECREF(result);
  interpreter_leave_callback(state);
  return code;
}

static void destroy(void *closure) {
  keepsake_drop(((struct task *)closure)->function);
  free(closure);
}

static bool read_uses(PyObject *uses, struct task *task, interop_arg *declared) {
  for (size_t i = 0; i < task->count; i++) {
    unsigned access;
    if (!PyArg_ParseTuple(PyTuple_GetItem(uses, (Py_ssize_t)i), "O&I", to_buffer, &task->buffers[i], &access))
      return false;
    declared[i] = interop_arg_buffer(task->buffers[i], access);
  }
  return true;
}

static bool submit(interop_queue *queue, bool is_host_task, struct task *task, PyObject *uses, interop_arg *declared) {
  const interop_callback callback = {.run = run, .closure = task, .destroy = destroy};
  const unsigned long runs_before = runs;
  const size_t count = task->count;
  if (!read_uses(uses, task, declared)) return destroy(task), false;
  interpreter_leave();
  const interop_status status =
      (is_host_task ? interop_queue_host_task : interop_queue_native_command)(queue, &callback, count, declared);
  if (status != INTEROP_OK && runs == runs_before) destroy(task);
  return interpreter_return(status);
}

FUNCTION(queue_callback) {
  interop_queue *queue;
  int is_host_task;
  PyObject *function, *uses;
  if (!PyArg_ParseTuple(args, "O&pOO!", to_queue, &queue, &is_host_task, &function, &PyTuple_Type, &uses)) return NULL;
  const size_t count = (size_t)PyTuple_Size(uses);
  struct task *task = malloc(sizeof *task + count * sizeof *task->buffers);
  interop_arg *declared = calloc(count + 1, sizeof *declared);
  bool is_submitted = false;
  if (task && declared && (task->function = keepsake_create(function))) {
    task->count = count;
    is_submitted = submit(queue, is_host_task, task, uses, declared);
  } else {
    free(task);
    PyErr_NoMemory();
  }
  free(declared);
  return is_submitted ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef callback_functions[] = {LISTED(queue_callback), {0}};
