/* Launches with no Python code in between, if every argument is plainly right: a Buffer, a scalar, or a framework's
 * tensor whose current stream is the queue's. Anything else is declined, and _launch.py then names the fault or brings
 * the arguments into a form that is taken here. */
#include "core.h"

#include <math.h>
#include <string.h>

/* These two follow _parameters.py and _uses.py. */
struct parameter {
  uint64_t dtypes; /* of a scalar or of elements: a bit for each that is taken, as from dtype_bit */
  char kind;       /* '*', 'l' for local memory, a number's 'f', 'i' or 'u', 's' for another value, or '?' for any */
  uint8_t size;    /* of a scalar */
};
enum { USE_LOCAL = 16, USE_VALUE = 32 };

/* Launches with more scalars or tensors than this are left to Python. */
enum { MOST_CONVERTED = 64 };

static PyTypeObject *buffer_type, *numpy_scalar_type;
static PyObject *exchanges; /* for each type of tensor that may come this way, its table of functions */
static struct { PyObject *handle, *dtype_bit, *parameters, *stream; } names;

struct launch {
  PyObject *queue;
  size_t count, held_count, scalar_count, tensor_count;
  interop_arg args[INTEROP_MAX_ARGS];
  PyObject *held[INTEROP_MAX_ARGS + 3];
  uint64_t scalars[MOST_CONVERTED];
  struct {
    DLManagedTensorVersioned *managed;
    interop_arg *arg;
  } tensors[MOST_CONVERTED];
};

/* Lends an attribute until the launch has ended, whatever other threads do meanwhile. */
static PyObject *hold(struct launch *launch, PyObject *object, PyObject *name) {
  PyObject *value = PyObject_GetAttr(object, name);
  if (value) launch->held[launch->held_count++] = value;
  return value;
}

static uint64_t dtype_bit(unsigned code, size_t bytes) {
  const bool is_listed = code <= kDLBool && bytes > 0 && bytes <= 16 && !(bytes & (bytes - 1));
  return (uint64_t)1 << (is_listed ? 5 * code + (unsigned)__builtin_ctzl(bytes) : 63);
}

static bool read_sizes(PyObject *object, size_t sizes[3], uint32_t *dimensions) {
  const bool is_tuple = PyTuple_CheckExact(object);
  const Py_ssize_t count = is_tuple ? PyTuple_Size(object) : 1;
  if (count < 1 || count > 3) return false;
  for (Py_ssize_t i = 0; i < count; i++) {
    PyObject *size = is_tuple ? PyTuple_GetItem(object, i) : object;
    if (!PyLong_CheckExact(size) || (sizes[i] = PyLong_AsSize_t(size)) == SIZE_MAX) return false;
  }
  *dimensions = (uint32_t)count;
  return true;
}

static bool read_range(PyObject *size, PyObject *group, interop_range *range) {
  uint32_t dimensions;
  return read_sizes(size, range->global, &range->dimensions) &&
         (group == Py_None || (read_sizes(group, range->group, &dimensions) && dimensions == range->dimensions));
}

static bool convert_number(PyObject *number, const struct parameter *parameter, uint64_t *bits) {
  if (parameter->kind == 'f') {
    const double wide = PyFloat_AsDouble(number);
    const float narrow = (float)wide;
    memcpy(bits, parameter->size == sizeof wide ? (const void *)&wide : &narrow,
           parameter->size == sizeof wide ? sizeof wide : sizeof narrow);
    return !PyErr_Occurred() && (parameter->size == sizeof wide ||
                                 (parameter->size == sizeof narrow && (isfinite(narrow) || !isfinite(wide))));
  }
  if (!PyLong_CheckExact(number) || (parameter->kind != 'i' && parameter->kind != 'u')) return false;
  const long long value = PyLong_AsLongLong(number);
  const long long excess =
      parameter->kind == 'i' ? value >> (8 * parameter->size - 1) : value >> (8 * parameter->size - 1) >> 1;
  *bits = (uint64_t)value; /* its first bytes are the low ones */
  return !PyErr_Occurred() && (excess == 0 || (excess == -1 && parameter->kind == 'i'));
}

/* An integer may have the other signedness, if its value is the same in both. */
static bool copy_numpy_scalar(PyObject *scalar, const struct parameter *parameter, uint64_t *bits, size_t *size) {
  Py_buffer view;
  if (PyObject_GetBuffer(scalar, &view, PyBUF_FORMAT) < 0) return false;
  const char format = view.format && view.format[0] && !view.format[1] ? view.format[0] : 'x';
  const int kind = strchr("efd", format) ? 'f' : strchr("bhilq", format) ? 'i' : strchr("BHILQ", format) ? 'u' : 0;
  *bits = 0;
  *size = (size_t)view.len;
  const bool is_number = kind && *size == (size_t)view.itemsize && *size <= sizeof *bits;
  if (is_number) memcpy(bits, view.buf, *size);
  PyBuffer_Release(&view);
  return is_number && parameter->kind != '*' && parameter->kind != 'l' &&
         parameter->dtypes & dtype_bit(kind == 'f'   ? kDLFloat
                                       : kind == 'i' ? kDLInt
                                                     : kDLUInt,
                                       *size) &&
         (parameter->kind == '?' || parameter->kind == kind || !(*bits >> (8 * *size - 1)));
}

/* PyTorch negates the imaginary part of a conjugate in name only. That is contiguous if it has one element. */
static bool is_negated(PyObject *array) {
  PyObject *answer = PyObject_CallMethod(array, "is_neg", NULL);
  PyErr_Clear();
  Py_XDECREF(answer);
  return answer == Py_True;
}

static bool is_plain(PyObject *array, const DLTensor *tensor) {
  int64_t step = 1;
  for (int32_t i = tensor->ndim; i-- > 0; step *= tensor->shape[i])
    if (tensor->strides && tensor->shape[i] != 1 && tensor->strides[i] != step) return false;
  return step > 1 || !is_negated(array);
}

/* The queue's `_stream` is None, or its CUDA device's number and its stream. */
static bool is_on_stream(const struct launch *launch, const DLPackExchangeAPI *exchange, DLDevice device) {
  PyObject *place = PyObject_GetAttr(launch->queue, names.stream);
  void *current;
  const bool is_same = place && PyTuple_CheckExact(place) && device.device_type == kDLCUDA &&
                       PyLong_AsLong(PyTuple_GetItem(place, 0)) == device.device_id &&
                       exchange->current_work_stream(kDLCUDA, device.device_id, &current) == 0 &&
                       PyLong_AsVoidPtr(PyTuple_GetItem(place, 1)) == current;
  Py_XDECREF(place);
  return is_same;
}

/* Like the framework's own kernels, ours then needs no event, and needn't keep the tensor until it has run. A complex
 * tensor may be conjugated in name only, which Python asks about. */
static bool add_tensor(struct launch *launch, PyObject *array, const struct parameter *parameter, interop_arg *arg) {
  PyObject *table = PyDict_GetItem(exchanges, (PyObject *)Py_TYPE(array));
  const DLPackExchangeAPI *exchange = table ? tensor_find_exchange(table) : NULL;
  DLManagedTensorVersioned *managed;
  if (!exchange || launch->tensor_count == MOST_CONVERTED || interpreter_is_in_callback() ||
      exchange->managed_tensor_from_py_object_no_sync(array, &managed) != 0)
    return false;
  launch->tensors[launch->tensor_count].managed = managed;
  launch->tensors[launch->tensor_count++].arg = arg;
  const DLTensor *tensor = &managed->dl_tensor;
  return managed->flags == 0 && tensor->data && tensor->dtype.lanes == 1 && tensor->dtype.code != kDLComplex &&
         parameter->dtypes & dtype_bit(tensor->dtype.code, tensor->dtype.bits / 8U) && is_plain(array, tensor) &&
         is_on_stream(launch, exchange, tensor->device);
}

static bool add_array(struct launch *launch, PyObject *array, uint32_t access, const struct parameter *parameter,
                      interop_arg *arg) {
  *arg = interop_arg_buffer(NULL, access);
  if (parameter->kind != '*' && parameter->kind != '?') return false;
  if (!PyObject_TypeCheck(array, buffer_type)) return add_tensor(launch, array, parameter, arg);
  PyObject *handle = hold(launch, array, names.handle), *bit = handle ? PyObject_GetAttr(array, names.dtype_bit) : NULL;
  const bool suits = bit && parameter->dtypes >> (PyLong_AsLong(bit) & 63) & 1;
  Py_XDECREF(bit);
  return suits && (arg->data = handle_get(KIND_BUFFER, handle));
}

static bool add_use(struct launch *launch, PyObject *use, const struct parameter *parameter, interop_arg *arg) {
  if (PyTuple_Size(use) != 2 || !PyLong_CheckExact(PyTuple_GetItem(use, 1))) return false;
  PyObject *object = PyTuple_GetItem(use, 0);
  const long how = PyLong_AsLong(PyTuple_GetItem(use, 1));
  if (how > 0 && how < INTEROP_ON_HOST) return add_array(launch, object, (uint32_t)how, parameter, arg);
  if (how == USE_LOCAL) *arg = interop_arg_local(PyLong_AsSize_t(object));
  if (how == USE_VALUE) *arg = interop_arg_value(PyBytes_AsString(object), (size_t)PyBytes_Size(object));
  return !PyErr_Occurred() &&
         (how == USE_VALUE || (how == USE_LOCAL && (parameter->kind == 'l' || parameter->kind == '?')));
}

static bool add(struct launch *launch, PyObject *object, const struct parameter *parameter) {
  interop_arg *arg = &launch->args[launch->count++];
  if (PyTuple_CheckExact(object)) return add_use(launch, object, parameter, arg);
  const bool is_number = PyFloat_CheckExact(object) || PyLong_CheckExact(object);
  if (!is_number && (Py_IS_TYPE(object, buffer_type) || !PyObject_TypeCheck(object, numpy_scalar_type)))
    return add_array(launch, object, INTEROP_READ_WRITE, parameter, arg);
  if (launch->scalar_count == MOST_CONVERTED) return false;
  uint64_t *bits = &launch->scalars[launch->scalar_count++];
  *arg = interop_arg_value(bits, parameter->size);
  return is_number ? convert_number(object, parameter, bits) : copy_numpy_scalar(object, parameter, bits, &arg->size);
}

/* Without `parameters`, Python has checked the arguments. In CUDA C, local memory comes with no parameter. */
static bool add_all(struct launch *launch, PyObject *arguments, PyObject *parameters) {
  static const struct parameter any = {UINT64_MAX, '?', 0};
  const Py_ssize_t count = PyTuple_Size(arguments);
  const size_t known = parameters ? (size_t)PyBytes_Size(parameters) / sizeof any : 0;
  const char *packed = parameters ? PyBytes_AsString(parameters) : NULL;
  if ((size_t)count > INTEROP_MAX_ARGS || (parameters && !packed)) return false;
  for (size_t i = 0; i < (size_t)count; i++) {
    struct parameter parameter = any;
    if (i < known) memcpy(&parameter, packed + i * sizeof any, sizeof any);
    if (!add(launch, PyTuple_GetItem(arguments, (Py_ssize_t)i), &parameter)) return false;
  }
  return true;
}

static interop_status submit(struct launch *launch, interop_queue *queue, interop_kernel *kernel,
                             const interop_range *range) {
  DLManagedTensorVersioned borrowed[MOST_CONVERTED];
  interop_buffer *buffers[MOST_CONVERTED];
  interop_status status = INTEROP_OK;
  size_t count = 0;
  for (; status == INTEROP_OK && count < launch->tensor_count; count++) {
    borrowed[count] = *launch->tensors[count].managed;
    borrowed[count].deleter = NULL;
    buffers[count] = NULL;
    status = interop_buffer_from_dlpack(queue, &borrowed[count], &buffers[count]);
    launch->tensors[count].arg->data = buffers[count];
  }
  if (status == INTEROP_OK) status = interop_queue_launch(queue, kernel, range, launch->count, launch->args);
  while (count > 0) interop_buffer_release(buffers[--count]);
  return status;
}

/* (queue, kernel, size, group, arguments, is_checked) */
static PyObject *try_launch(__attribute__((unused)) PyObject *module, PyObject *const *args, Py_ssize_t count) {
  if (count != 6) return PyErr_Format(PyExc_TypeError, "launch takes 6 arguments");
  struct launch launch;
  launch.queue = args[0];
  launch.count = launch.held_count = launch.scalar_count = launch.tensor_count = 0;
  interop_range range = {0};
  interop_queue *queue;
  interop_kernel *kernel;
  PyObject *handle, *parameters = NULL;
  const bool is_taken = (handle = hold(&launch, args[0], names.handle)) && (queue = handle_get(KIND_QUEUE, handle)) &&
                        (handle = hold(&launch, args[1], names.handle)) && (kernel = handle_get(KIND_KERNEL, handle)) &&
                        (args[5] == Py_True || (parameters = hold(&launch, args[1], names.parameters))) &&
                        read_range(args[2], args[3], &range) && add_all(&launch, args[4], parameters);
  if (!is_taken) PyErr_Clear();
  const bool has_failed = is_taken && !SUCCEEDS(submit(&launch, queue, kernel, &range));
  for (size_t i = 0; i < launch.tensor_count; i++)
    if (launch.tensors[i].managed->deleter) launch.tensors[i].managed->deleter(launch.tensors[i].managed);
  for (size_t i = 0; i < launch.held_count; i++) Py_DECREF(launch.held[i]);
  return has_failed ? NULL : PyBool_FromLong(is_taken);
}

FUNCTION(set_launch_types) {
  if (!PyArg_ParseTuple(args, "O!O!O!", &PyType_Type, &buffer_type, &PyType_Type, &numpy_scalar_type, &PyDict_Type,
                        &exchanges))
    return NULL;
  Py_INCREF(args);
  if (!(names.handle = PyUnicode_InternFromString("_handle")) ||
      !(names.dtype_bit = PyUnicode_InternFromString("_dtype_bit")) ||
      !(names.parameters = PyUnicode_InternFromString("_packed_parameters")) ||
      !(names.stream = PyUnicode_InternFromString("_stream")))
    return NULL;
  Py_RETURN_NONE;
}

PyMethodDef launch_functions[] = {
    {"launch", (PyCFunction)(void (*)(void))try_launch, METH_FASTCALL, NULL}, LISTED(set_launch_types), {0}};
