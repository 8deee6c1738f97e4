/* Passing between Python and the library, on any thread and until Python exits. */
#include "core.h"

#include <stdatomic.h>
#include <stdlib.h>

static PyObject *make_exception;
static _Thread_local PyThreadState *left_state;
static _Thread_local unsigned callback_depth;

/* A thread that calls Python while it shuts down is ended or hangs. So each counts itself in first, and the exit
 * handler waits for those that got in. */
static atomic_bool is_exiting;
static atomic_size_t visitors;
static _Atomic(struct keepsake *) dropped;

static bool begin_visit(void) {
  atomic_fetch_add(&visitors, 1);
  if (!atomic_load(&is_exiting)) return true;
  atomic_fetch_sub(&visitors, 1);
  return false;
}

struct keepsake *keepsake_create(PyObject *object) {
  struct keepsake *keepsake = malloc(sizeof *keepsake);
  if (keepsake)
    keepsake->object = Py_NewRef(object);
  else
    PyErr_NoMemory();
  return keepsake;
}

static int let_go_of_dropped(__attribute__((unused)) void *nothing) {
  for (struct keepsake *each = atomic_exchange(&dropped, NULL), *next; each; each = next) {
    next = each->next;
    Py_DECREF(each->object);
    free(each);
  }
  return 0;
}

/* The main thread lets go soon, and any thread does at the end of its next call of the library. */
void keepsake_drop(void *keepsake) {
  struct keepsake *first = atomic_load(&dropped);
  do ((struct keepsake *)keepsake)->next = first;
  while (!atomic_compare_exchange_weak(&dropped, &first, keepsake));
  if (first || !begin_visit()) return;
  (void)Py_AddPendingCall(let_go_of_dropped, NULL);
  atomic_fetch_sub(&visitors, 1);
}

void interpreter_leave(void) { left_state = PyEval_SaveThread(); }

void interpreter_come_back(void) { PyEval_RestoreThread(left_state); }

bool interpreter_return(interop_status status) {
  interpreter_come_back();
  if (status == INTEROP_OK) {
    if (atomic_load_explicit(&dropped, memory_order_relaxed)) (void)let_go_of_dropped(NULL);
    return true;
  }
  const interop_error error = *interop_last_error();
  PyObject *exception = PyObject_CallFunction(make_exception, "NisL", text_to_python(error.message), (int)status,
                                              interop_backend_name(error.backend), (long long)error.native_code);
  if (exception) PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
  Py_XDECREF(exception);
  return false;
}

bool interpreter_enter_callback(PyGILState_STATE *state) {
  if (!begin_visit()) return false;
  *state = PyGILState_Ensure();
  callback_depth++;
  return true;
}

void interpreter_leave_callback(PyGILState_STATE state) {
  callback_depth--;
  PyGILState_Release(state);
  atomic_fetch_sub(&visitors, 1);
}

bool interpreter_is_in_callback(void) { return callback_depth > 0; }

bool interpreter_is_exiting(void) { return atomic_load(&is_exiting); }

FUNCTION(set_exception_maker) {
  if (!PyArg_ParseTuple(args, "O", &make_exception)) return NULL;
  Py_INCREF(make_exception);
  Py_RETURN_NONE;
}

FUNCTION(is_in_callback) {
  (void)args;
  return PyBool_FromLong(interpreter_is_in_callback());
}

FUNCTION(is_exiting) {
  (void)args;
  return PyBool_FromLong(interpreter_is_exiting());
}

FUNCTION(begin_exit) {
  (void)args;
  atomic_store(&is_exiting, true);
  return PyLong_FromSize_t(atomic_load(&visitors));
}

FUNCTION(version) {
  (void)args;
  return PyUnicode_FromFormat("%d.%d.%d", INTEROP_VERSION_MAJOR, INTEROP_VERSION_MINOR, INTEROP_VERSION_PATCH);
}

PyMethodDef interpreter_functions[] = {LISTED(set_exception_maker), LISTED(is_in_callback), LISTED(is_exiting),
                                       LISTED(begin_exit),          LISTED(version),        {0}};
