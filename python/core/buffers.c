/* Buffers, and the commands that only move their bytes. */
#include "core.h"

FUNCTION(buffer_create) {
  interop_queue *queue;
  size_t size;
  unsigned flags;
  interop_buffer *buffer;
  if (!PyArg_ParseTuple(args, "O&O&I", to_queue, &queue, to_size, &size, &flags) ||
      !SUCCEEDS(interop_buffer_create(queue, size, 1, flags, &buffer)))
    return NULL;
  return handle_wrap(KIND_BUFFER, buffer);
}

FUNCTION(buffer_region) {
  interop_buffer *buffer, *region;
  size_t offset, size;
  if (!PyArg_ParseTuple(args, "O&O&O&", to_buffer, &buffer, to_size, &offset, to_size, &size) ||
      !SUCCEEDS(interop_buffer_region(buffer, offset, size, &region)))
    return NULL;
  return handle_wrap(KIND_BUFFER, region);
}

FUNCTION(buffer_set_name) {
  interop_buffer *buffer;
  const char *name;
  if (!PyArg_ParseTuple(args, "O&s", to_buffer, &buffer, &name) || !SUCCEEDS(interop_buffer_set_name(buffer, name)))
    return NULL;
  Py_RETURN_NONE;
}

/* A map is a capsule, whose context is its buffer's capsule until the unmap. So Ctrl-C can't leave a buffer mapped. */
static const char map_name[] = "interop_map";

static interop_status unmap(PyObject *map) {
  PyObject *handle = PyCapsule_GetContext(map);
  if (!handle || interpreter_is_exiting()) return INTEROP_OK;
  (void)PyCapsule_SetContext(map, NULL);
  interop_buffer *buffer = handle_get(KIND_BUFFER, handle);
  void *data = *(void **)PyCapsule_GetPointer(map, map_name);
  interpreter_leave();
  const interop_status status = interop_buffer_unmap(buffer, data);
  interpreter_come_back();
  Py_DECREF(handle);
  return status;
}

static void destroy_map(PyObject *map) {
  (void)unmap(map);
  PyMem_Free(PyCapsule_GetPointer(map, map_name));
}

FUNCTION(buffer_map) {
  PyObject *handle;
  interop_buffer *buffer;
  unsigned access;
  if (!PyArg_ParseTuple(args, "OI", &handle, &access) || !to_buffer(handle, &buffer)) return NULL;
  void **data = PyMem_Malloc(sizeof *data);
  if (!data) return PyErr_NoMemory();
  PyObject *map = PyCapsule_New(data, map_name, destroy_map);
  if (!map) return PyMem_Free(data), NULL;
  if (!SUCCEEDS(interop_buffer_map(buffer, access, data))) {
    Py_DECREF(map);
    return NULL;
  }
  (void)PyCapsule_SetContext(map, Py_NewRef(handle));
  return Py_BuildValue("NN", map, PyLong_FromVoidPtr(*data));
}

FUNCTION(buffer_unmap) {
  PyObject *map;
  if (!PyArg_ParseTuple(args, "O", &map) || !PyCapsule_GetPointer(map, map_name)) return NULL;
  const interop_status status = unmap(map);
  return SUCCEEDS(status) ? Py_NewRef(Py_None) : NULL;
}

FUNCTION(buffer_host) {
  interop_buffer *buffer;
  interop_queue *queue;
  void *data;
  if (!PyArg_ParseTuple(args, "O&O&", to_buffer, &buffer, to_queue, &queue) ||
      !SUCCEEDS(interop_buffer_get_host(buffer, queue, &data)))
    return NULL;
  return PyLong_FromVoidPtr(data);
}

FUNCTION(queue_fill) {
  interop_queue *queue;
  interop_buffer *buffer;
  const char *pattern;
  Py_ssize_t size;
  if (!PyArg_ParseTuple(args, "O&O&y#", to_queue, &queue, to_buffer, &buffer, &pattern, &size) ||
      !SUCCEEDS(interop_queue_fill(queue, buffer, pattern, (size_t)size)))
    return NULL;
  Py_RETURN_NONE;
}

FUNCTION(queue_copy) {
  interop_queue *queue;
  interop_buffer *to, *from;
  if (!PyArg_ParseTuple(args, "O&O&O&", to_queue, &queue, to_buffer, &to, to_buffer, &from) ||
      !SUCCEEDS(interop_queue_copy(queue, to, 0, from, 0, interop_buffer_get_size(to))))
    return NULL;
  Py_RETURN_NONE;
}

FUNCTION(queue_transfer) {
  interop_queue *queue;
  interop_buffer *buffer;
  void *host;
  int is_read;
  if (!PyArg_ParseTuple(args, "O&O&O&p", to_queue, &queue, to_buffer, &buffer, to_address, &host, &is_read))
    return NULL;
  const size_t size = interop_buffer_get_size(buffer);
  if (!SUCCEEDS(is_read ? interop_queue_read(queue, buffer, 0, size, host)
                        : interop_queue_write(queue, buffer, 0, size, host)))
    return NULL;
  Py_RETURN_NONE;
}

PyMethodDef buffer_functions[] = {
    LISTED(buffer_create), LISTED(buffer_region), LISTED(buffer_set_name), LISTED(buffer_map),     LISTED(buffer_unmap),
    LISTED(buffer_host),   LISTED(queue_fill),    LISTED(queue_copy),      LISTED(queue_transfer), {0}};
