/* Queues, with their events and graphs. */
#include "core.h"

/* How long a wait goes without looking for Ctrl-C. */
enum { SLICE_NANOSECONDS = 50000000 };

FUNCTION(queue_create) {
  interop_context *context;
  interop_device *device;
  unsigned flags;
  interop_queue *queue;
  if (!PyArg_ParseTuple(args, "O&O&I", to_context, &context, to_device, &device, &flags) ||
      !SUCCEEDS(interop_queue_create(context, device, flags, &queue)))
    return NULL;
  return handle_wrap(KIND_QUEUE, queue);
}

FUNCTION(queue_device) {
  interop_queue *queue;
  if (!PyArg_ParseTuple(args, "O&", to_queue, &queue)) return NULL;
  return handle_wrap(KIND_DEVICE, interop_queue_get_device(queue));
}

FUNCTION(queue_keep) {
  interop_queue *queue;
  PyObject *owner;
  if (!PyArg_ParseTuple(args, "O&O", to_queue, &queue, &owner)) return NULL;
  struct keepsake *keepsake = keepsake_create(owner);
  if (!keepsake) return NULL;
  if (SUCCEEDS(interop_queue_set_attachment(queue, keepsake, keepsake, keepsake_drop))) Py_RETURN_NONE;
  keepsake_drop(keepsake);
  return NULL;
}

static PyObject *call_on_queue(PyObject *args, interop_status (*call)(interop_queue *)) {
  interop_queue *queue;
  if (!PyArg_ParseTuple(args, "O&", to_queue, &queue) || !SUCCEEDS(call(queue))) return NULL;
  Py_RETURN_NONE;
}

FUNCTION(queue_flush) { return call_on_queue(args, interop_queue_flush); }
FUNCTION(queue_clear_error) { return call_on_queue(args, interop_queue_clear_error); }

FUNCTION(queue_begin_recording) {
  interop_queue *queue;
  int is_by_buffers;
  if (!PyArg_ParseTuple(args, "O&p", to_queue, &queue, &is_by_buffers) ||
      !SUCCEEDS(interop_queue_begin_recording_with(queue, is_by_buffers ? INTEROP_RECORD_BY_BUFFERS : 0)))
    return NULL;
  Py_RETURN_NONE;
}

/* Only an event can be waited for in slices. The queue's own wait then returns at once, and has the say on errors. */
FUNCTION(queue_wait) {
  interop_queue *queue;
  interop_event *event = NULL;
  if (!PyArg_ParseTuple(args, "O&", to_queue, &queue)) return NULL;
  interpreter_leave();
  bool is_over = interop_queue_record_event(queue, &event) != INTEROP_OK, is_interrupted = false;
  while (!is_over && !is_interrupted && interop_event_wait_for(event, SLICE_NANOSECONDS, &is_over) == INTEROP_OK &&
         !is_over) {
    interpreter_come_back();
    is_interrupted = PyErr_CheckSignals() < 0;
    interpreter_leave();
  }
  interop_event_release(event);
  if (is_interrupted) interpreter_come_back();
  if (is_interrupted || !interpreter_return(interop_queue_wait(queue))) return NULL;
  Py_RETURN_NONE;
}

FUNCTION(queue_record_event) {
  interop_queue *queue;
  interop_event *event;
  if (!PyArg_ParseTuple(args, "O&", to_queue, &queue) || !SUCCEEDS(interop_queue_record_event(queue, &event)))
    return NULL;
  return handle_wrap(KIND_EVENT, event);
}

FUNCTION(queue_depend_on) {
  interop_queue *queue;
  interop_event *event;
  if (!PyArg_ParseTuple(args, "O&O&", to_queue, &queue, to_event, &event) ||
      !SUCCEEDS(interop_queue_depend_on(queue, event)))
    return NULL;
  Py_RETURN_NONE;
}

FUNCTION(event_query) {
  interop_event *event;
  bool is_finished;
  if (!PyArg_ParseTuple(args, "O&", to_event, &event) || !SUCCEEDS(interop_event_query(event, &is_finished)))
    return NULL;
  return PyBool_FromLong(is_finished);
}

FUNCTION(event_wait) {
  interop_event *event;
  size_t left;
  bool is_finished;
  if (!PyArg_ParseTuple(args, "O&O&", to_event, &event, to_size, &left)) return NULL;
  do {
    const size_t slice = left < SLICE_NANOSECONDS ? left : SLICE_NANOSECONDS;
    left -= slice;
    if (!SUCCEEDS(interop_event_wait_for(event, slice, &is_finished)) || PyErr_CheckSignals() < 0) return NULL;
  } while (!is_finished && left > 0);
  return PyBool_FromLong(is_finished);
}

FUNCTION(event_elapsed) {
  interop_event *start, *end;
  int64_t nanoseconds;
  if (!PyArg_ParseTuple(args, "O&O&", to_event, &start, to_event, &end) ||
      !SUCCEEDS(interop_event_get_elapsed(start, end, &nanoseconds)))
    return NULL;
  return PyLong_FromLongLong(nanoseconds);
}

FUNCTION(queue_end_recording) {
  interop_queue *queue;
  interop_graph *graph;
  if (!PyArg_ParseTuple(args, "O&", to_queue, &queue) || !SUCCEEDS(interop_queue_end_recording(queue, &graph)))
    return NULL;
  return Py_BuildValue("NN", handle_wrap(KIND_GRAPH, graph), PyBool_FromLong(interop_graph_is_native(graph)));
}

FUNCTION(queue_replay) {
  interop_queue *queue;
  interop_graph *graph;
  if (!PyArg_ParseTuple(args, "O&O&", to_queue, &queue, to_graph, &graph) ||
      !SUCCEEDS(interop_queue_replay(queue, graph)))
    return NULL;
  Py_RETURN_NONE;
}

PyMethodDef queue_functions[] = {LISTED(queue_create),        LISTED(queue_device),       LISTED(queue_keep),
                                 LISTED(queue_flush),         LISTED(queue_clear_error),  LISTED(queue_begin_recording),
                                 LISTED(queue_wait),          LISTED(queue_record_event), LISTED(queue_depend_on),
                                 LISTED(event_query),         LISTED(event_wait),         LISTED(event_elapsed),
                                 LISTED(queue_end_recording), LISTED(queue_replay),       {0}};
