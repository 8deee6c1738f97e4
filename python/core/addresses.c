/* Finds the address of a framework's array on a CUDA device, with as little Python as the framework allows. */
#include "core.h"

unsigned dtype_bit(unsigned code, size_t bytes) {
  const bool is_listed = code <= kDLBool && bytes > 0 && bytes <= 16 && !(bytes & (bytes - 1));
  return is_listed ? 5 * code + (unsigned)__builtin_ctzl(bytes) : 63;
}

/* PyTorch negates the imaginary part of a conjugate in name only. That is contiguous if it has one element. */
static bool is_negated(PyObject *array) {
  PyObject *answer = PyObject_CallMethod(array, "is_neg", NULL);
  PyErr_Clear();
  Py_XDECREF(answer);
  return answer == Py_True;
}

/* A complex tensor may be conjugated in name only, which Python asks about. */
static bool is_plain(PyObject *array, const DLTensor *tensor, size_t *size) {
  int64_t step = 1;
  for (int32_t i = tensor->ndim; i-- > 0; step *= tensor->shape[i])
    if (tensor->strides && tensor->shape[i] != 1 && tensor->strides[i] != step) return false;
  *size = (size_t)step * (tensor->dtype.bits / 8U);
  return tensor->device.device_type == kDLCUDA && tensor->dtype.lanes == 1 && tensor->dtype.code != kDLComplex &&
         step > 0 && (step > 1 || !is_negated(array));
}

static bool find_by_table(PyObject *array, const DLPackExchangeAPI *exchange, struct address *address) {
  DLManagedTensorVersioned *managed;
  if (exchange->managed_tensor_from_py_object_no_sync(array, &managed) != 0) return false;
  const DLTensor *tensor = &managed->dl_tensor;
  *address = (struct address){.data = (uintptr_t)tensor->data + tensor->byte_offset,
                              .dtype_bit = dtype_bit(tensor->dtype.code, tensor->dtype.bits / 8U),
                              .device = tensor->device.device_id};
  const bool is_found = managed->flags == 0 && is_plain(array, tensor, &address->size) &&
                        exchange->current_work_stream(kDLCUDA, address->device, &address->stream) == 0;
  if (managed->deleter) managed->deleter(managed);
  return is_found;
}

bool address_find(PyObject *array, PyObject *finder, struct address *address) {
  if (PyCapsule_CheckExact(finder)) return find_by_table(array, tensor_find_exchange(finder), address);
  PyObject *answer = PyObject_CallFunctionObjArgs(finder, array, NULL);
  const bool is_found = answer && answer != Py_None &&
                        PyArg_ParseTuple(answer, "O&O&IiO&", to_address, &address->data, to_size, &address->size,
                                         &address->dtype_bit, &address->device, to_address, &address->stream);
  Py_XDECREF(answer);
  return is_found;
}
