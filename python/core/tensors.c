/* DLPack's capsules and its table of C functions, in both directions. */
#include "core.h"

#include <stdlib.h>

static const char versioned_name[] = "dltensor_versioned", legacy_name[] = "dltensor";

/* A consumer renames the capsule when it takes the tensor over. */
static void delete_unconsumed(PyObject *capsule) {
  if (PyCapsule_IsValid(capsule, versioned_name)) {
    DLManagedTensorVersioned *tensor = PyCapsule_GetPointer(capsule, versioned_name);
    if (tensor->deleter) tensor->deleter(tensor);
  } else if (PyCapsule_IsValid(capsule, legacy_name)) {
    DLManagedTensor *tensor = PyCapsule_GetPointer(capsule, legacy_name);
    tensor->deleter(tensor);
  }
}

const DLPackExchangeAPI *tensor_find_exchange(PyObject *capsule) {
  static const char name[] = "dlpack_exchange_api";
  const DLPackExchangeAPIHeader *header = PyCapsule_IsValid(capsule, name) ? PyCapsule_GetPointer(capsule, name) : NULL;
  while (header && header->version.major != DLPACK_MAJOR_VERSION) header = header->prev_api;
  return (const DLPackExchangeAPI *)header;
}

FUNCTION(tensor_exchange) {
  PyObject *table, *array;
  if (!PyArg_ParseTuple(args, "OO", &table, &array)) return NULL;
  const DLPackExchangeAPI *exchange = tensor_find_exchange(table);
  if (!exchange) Py_RETURN_NONE;
  DLManagedTensorVersioned *tensor;
  if (exchange->managed_tensor_from_py_object_no_sync(array, &tensor) != 0) return NULL;
  const DLDevice device = tensor->dl_tensor.device;
  PyObject *capsule = PyCapsule_New(tensor, versioned_name, delete_unconsumed);
  if (!capsule && tensor->deleter) tensor->deleter(tensor);
  void *stream = NULL;
  if (capsule && device.device_type == kDLCUDA &&
      exchange->current_work_stream(kDLCUDA, device.device_id, &stream) != 0)
    Py_CLEAR(capsule);
  return capsule ? Py_BuildValue("NN", capsule, PyLong_FromVoidPtr(stream)) : NULL;
}

static PyObject *numbers_to_python(const int64_t *numbers, int32_t count) {
  PyObject *tuple = PyTuple_New(count);
  for (int32_t i = 0; tuple && i < count; i++) {
    PyObject *item = PyLong_FromLongLong(numbers[i]);
    if (!item || PyTuple_SetItem(tuple, i, item) < 0) Py_CLEAR(tuple);
  }
  return tuple;
}

/* The capsule goes on owning the tensor. */
FUNCTION(tensor_describe) {
  PyObject *capsule;
  if (!PyArg_ParseTuple(args, "O", &capsule)) return NULL;
  const bool is_versioned = PyCapsule_IsValid(capsule, versioned_name);
  const void *managed = PyCapsule_GetPointer(capsule, is_versioned ? versioned_name : legacy_name);
  if (!managed) return NULL;
  const DLManagedTensorVersioned *versioned = managed;
  if (is_versioned && versioned->version.major != DLPACK_MAJOR_VERSION)
    return PyErr_Format(PyExc_BufferError, "DLPack %u is unknown", versioned->version.major);
  const DLTensor *tensor = is_versioned ? &versioned->dl_tensor : &((const DLManagedTensor *)managed)->dl_tensor;
  /* What is written to a copy would never reach the array. */
  const bool is_read_only =
      is_versioned && versioned->flags & (DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED);
  return Py_BuildValue("NK(ii)(iii)NNN", PyLong_FromVoidPtr(tensor->data), (unsigned long long)tensor->byte_offset,
                       (int)tensor->device.device_type, tensor->device.device_id, tensor->dtype.code,
                       tensor->dtype.bits, tensor->dtype.lanes, numbers_to_python(tensor->shape, tensor->ndim),
                       tensor->strides ? numbers_to_python(tensor->strides, tensor->ndim) : Py_NewRef(Py_None),
                       PyBool_FromLong(is_read_only));
}

struct numbers {
  int32_t count;
  int64_t items[INTEROP_MAX_TENSOR_DIMENSIONS];
};

static int to_numbers(PyObject *tuple, void *to) {
  struct numbers *numbers = to;
  const Py_ssize_t count = PyTuple_Size(tuple);
  if (count > INTEROP_MAX_TENSOR_DIMENSIONS) PyErr_SetString(PyExc_BufferError, "the array has too many dimensions");
  for (numbers->count = 0; !PyErr_Occurred() && numbers->count < count; numbers->count++)
    numbers->items[numbers->count] = PyLong_AsLongLong(PyTuple_GetItem(tuple, numbers->count));
  return !PyErr_Occurred();
}

/* A description of somebody's memory, and what keeps that alive. */
struct import {
  DLManagedTensorVersioned managed;
  struct numbers shape, strides;
};

static void delete_versioned(DLManagedTensorVersioned *managed) {
  if (managed->manager_ctx) keepsake_drop(managed->manager_ctx);
  free(managed);
}

/* The elements are single bytes, so that any dtype and any strides fit. */
FUNCTION(tensor_import) {
  struct import *import = calloc(1, sizeof *import);
  if (!import) return PyErr_NoMemory();
  DLManagedTensorVersioned *managed = &import->managed;
  DLTensor *tensor = &managed->dl_tensor;
  interop_queue *queue;
  int type, is_read_only;
  PyObject *owner;
  if (!PyArg_ParseTuple(args, "O&(ii)O&O&O&O&pO", to_queue, &queue, &type, &tensor->device.device_id, to_address,
                        &tensor->data, to_size, &tensor->byte_offset, to_numbers, &import->shape, to_numbers,
                        &import->strides, &is_read_only, &owner) ||
      !(managed->manager_ctx = keepsake_create(owner)))
    return delete_versioned(managed), NULL;
  managed->version.major = DLPACK_MAJOR_VERSION;
  managed->deleter = delete_versioned;
  managed->flags = is_read_only ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  tensor->device.device_type = (DLDeviceType)type;
  tensor->dtype = (DLDataType){kDLUInt, 8, 1};
  tensor->ndim = import->shape.count;
  tensor->shape = import->shape.items;
  tensor->strides = import->strides.items;
  interop_buffer *buffer;
  if (!SUCCEEDS(interop_buffer_from_dlpack(queue, managed, &buffer))) return delete_versioned(managed), NULL;
  return handle_wrap(KIND_BUFFER, buffer);
}

/* The library's tensor may hold a buffer's last reference, whose release can wait for a host task. Consumers call a
 * deleter with or without Python's lock, so they get a copy of the tensor, whose deleter only drops a keepsake. */
static const char loan_name[] = "interop_loan";

static void end_loan(PyObject *capsule) {
  DLManagedTensorVersioned *tensor = PyCapsule_GetPointer(capsule, loan_name);
  if (interpreter_is_exiting()) return;
  interpreter_leave();
  tensor->deleter(tensor);
  interpreter_come_back();
}

static void delete_legacy(DLManagedTensor *tensor) {
  keepsake_drop(tensor->manager_ctx);
  free(tensor);
}

static PyObject *copy_for_consumer(const DLManagedTensorVersioned *lent, PyObject *loan, bool is_versioned) {
  union {
    DLManagedTensorVersioned versioned;
    DLManagedTensor legacy;
  } *copy = malloc(sizeof *copy);
  if (!copy) return PyErr_NoMemory();
  PyObject *capsule = PyCapsule_New(copy, is_versioned ? versioned_name : legacy_name, NULL);
  struct keepsake *keepsake = capsule ? keepsake_create(loan) : NULL;
  if (!keepsake) {
    Py_XDECREF(capsule);
    free(copy);
    return NULL;
  }
  if (is_versioned)
    copy->versioned =
        (DLManagedTensorVersioned){lent->version, keepsake, delete_versioned, lent->flags, lent->dl_tensor};
  else
    copy->legacy = (DLManagedTensor){lent->dl_tensor, keepsake, delete_legacy};
  (void)PyCapsule_SetDestructor(capsule, delete_unconsumed);
  return capsule;
}

FUNCTION(tensor_export) {
  interop_buffer *buffer;
  interop_queue *queue;
  unsigned access;
  struct numbers shape;
  interop_dlpack_layout layout = {.lanes = 1, .shape = shape.items};
  int type, number, is_versioned;
  if (!PyArg_ParseTuple(args, "O&O&I(ii)(bb)O&p", to_buffer, &buffer, to_queue, &queue, &access, &type, &number,
                        &layout.code, &layout.bits, to_numbers, &shape, &is_versioned))
    return NULL;
  layout.dimensions = shape.count;
  DLManagedTensorVersioned *lent;
  if (!SUCCEEDS(interop_buffer_to_dlpack(buffer, queue, access, &layout, &lent))) return NULL;
  /* Managed memory passes as the device's own, which more frameworks take. */
  lent->dl_tensor.device = (DLDevice){(DLDeviceType)type, number};
  PyObject *loan = PyCapsule_New(lent, loan_name, end_loan);
  if (!loan) return lent->deleter(lent), NULL;
  PyObject *capsule = copy_for_consumer(lent, loan, is_versioned);
  Py_DECREF(loan);
  return capsule;
}

PyMethodDef tensor_functions[] = {
    LISTED(tensor_exchange), LISTED(tensor_describe), LISTED(tensor_import), LISTED(tensor_export), {0}};
