/* Devices and contexts. */
#include "core.h"

#include <stdlib.h>

FUNCTION(device_select) {
  const char *selector;
  PyObject *rank;
  size_t number = 0;
  interop_device *device;
  if (!PyArg_ParseTuple(args, "zO", &selector, &rank) || (rank != Py_None && !to_size(rank, &number)) ||
      !SUCCEEDS(rank == Py_None ? interop_device_select(selector, &device)
                                : interop_device_select_for_rank(selector, number, &device)))
    return NULL;
  return handle_wrap(KIND_DEVICE, device);
}

FUNCTION(device_list) {
  (void)args;
  size_t count;
  if (!SUCCEEDS(interop_device_list(0, NULL, &count))) return NULL;
  interop_device **devices = calloc(count + 1, sizeof *devices);
  if (!devices) return PyErr_NoMemory();
  PyObject *list = SUCCEEDS(interop_device_list(count, devices, &count)) ? PyList_New((Py_ssize_t)count) : NULL;
  for (size_t i = 0; list && i < count; i++) {
    PyObject *item = handle_wrap(KIND_DEVICE, devices[i]);
    if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) < 0) Py_CLEAR(list);
  }
  free((void *)devices);
  return list;
}

FUNCTION(device_info) {
  static const char *const kinds[] = {"other", "cpu", "gpu"};
  interop_device *device, *first;
  int32_t type, number;
  size_t count;
  if (!PyArg_ParseTuple(args, "O&", to_device, &device) ||
      !SUCCEEDS(interop_device_to_dlpack(device, &type, &number)) ||
      !SUCCEEDS(interop_platform_get_devices(interop_device_get_platform(device), 1, &first, &count)))
    return NULL;
  const interop_device_info *info = interop_device_get_info(device);
#define TEXT(member) #member, text_to_python(info->member)
#define NUMBER(member) #member, PyLong_FromUnsignedLongLong(info->member)
#define FLAG(member) #member, PyBool_FromLong(info->member)
  return Py_BuildValue("{ss ss s(ii) sI sN sN sN sN sN sN sN sN sN sN sN sN sN sN sN sN}", "backend",
                       interop_backend_name(info->backend), "kind", kinds[info->kind], "_dlpack", type, number,
                       "_index_in_platform", info->index - interop_device_get_info(first)->index, TEXT(name),
                       TEXT(selector), TEXT(vendor), TEXT(driver_version), TEXT(pci_address), NUMBER(index),
                       NUMBER(compute_units), NUMBER(memory_size), NUMBER(max_buffer_size), NUMBER(local_memory_size),
                       NUMBER(max_group_size), NUMBER(view_alignment), NUMBER(subgroup_size), FLAG(has_fp64),
                       FLAG(has_fp16), FLAG(shares_host_memory));
}

FUNCTION(device_from_dlpack) {
  int type, number;
  interop_device *device;
  if (!PyArg_ParseTuple(args, "ii", &type, &number) || !SUCCEEDS(interop_device_from_dlpack(type, number, &device)))
    return NULL;
  return handle_wrap(KIND_DEVICE, device);
}

FUNCTION(device_context) {
  interop_device *device;
  interop_context *context;
  if (!PyArg_ParseTuple(args, "O&", to_device, &device) ||
      !SUCCEEDS(interop_device_get_default_context(device, &context)))
    return NULL;
  return handle_wrap(KIND_CONTEXT, interop_context_retain(context));
}

FUNCTION(object_context) {
  enum kind kind;
  PyObject *capsule;
  void *object;
  if (!PyArg_ParseTuple(args, "iO", &kind, &capsule) || !(object = handle_get(kind, capsule))) return NULL;
  interop_context *context;
  switch (kind) {
  case KIND_QUEUE: context = interop_queue_get_context(object); break;
  case KIND_EVENT: context = interop_event_get_context(object); break;
  case KIND_PROGRAM: context = interop_program_get_context(object); break;
  default: context = interop_kernel_get_context(object);
  }
  return handle_wrap(KIND_CONTEXT, interop_context_retain(context));
}

FUNCTION(context_first_device) {
  interop_context *context;
  interop_device *device;
  size_t count;
  if (!PyArg_ParseTuple(args, "O&", to_context, &context) ||
      !SUCCEEDS(interop_context_get_devices(context, 1, &device, &count)))
    return NULL;
  return handle_wrap(KIND_DEVICE, device);
}

PyMethodDef device_functions[] = {
    LISTED(device_select),  LISTED(device_list),    LISTED(device_info),          LISTED(device_from_dlpack),
    LISTED(device_context), LISTED(object_context), LISTED(context_first_device), {0}};
