/* Launches with no Python code in between, if every argument is plainly right: a Buffer, a scalar, or a framework's
 * array whose current stream the queue is ordered with. Anything else is declined, and _launch.py then names the fault
 * or brings the arguments into a form that is taken here. */
#include "core.h"

#include <math.h>
#include <string.h>

/* These two follow _parameters.py and _uses.py. */
struct parameter {
  uint64_t dtypes; /* of a scalar or of elements: a bit for each that is taken, as from dtype_bit */
  char kind;       /* '*', 'l' for local memory, a number's 'f', 'i' or 'u', 's' for another value, or '?' for any */
  uint8_t size;    /* of a value, or 0 if that is unknown */
  bool is_const;   /* a pointer to memory that the kernel can't write */
};
enum { USE_LOCAL = 16, USE_VALUE = 32 };

static PyTypeObject *buffer_type, *numpy_scalar_type;
static PyObject *finders; /* for address_find, by the type of array */
static struct { PyObject *handle, *dtype_bit, *parameters, *loan, *extent; } names;

/* The memory of a bare array, which has no loan, or of a wrapped Buffer, from _loans.py. Slices have their whole
 * Buffer's loan. */
struct extent {
  const void *loan;
  size_t memory, start, end;
};

struct launch {
  size_t count, held_count, extent_count;
  bool is_checked; /* by Python */
  bool has_arrays;
  struct address first_array; /* the others have the same device and stream */
  interop_arg args[INTEROP_MAX_ARGS];
  uint64_t values[INTEROP_MAX_ARGS];
  struct extent extents[INTEROP_MAX_ARGS];
  PyObject *held[2 * INTEROP_MAX_ARGS + 3];
};

/* Lends an attribute until the launch has ended, whatever other threads do meanwhile. */
static PyObject *hold(struct launch *launch, PyObject *object, PyObject *name) {
  PyObject *value = PyObject_GetAttr(object, name);
  if (value) launch->held[launch->held_count++] = value;
  return value;
}

static bool takes(const struct parameter *parameter, unsigned long bit) { return parameter->dtypes >> (bit & 63) & 1; }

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
  const int format = view.format && view.format[0] && !view.format[1] ? view.format[0] : 'x';
  const int kind = strchr("efd", format) ? 'f' : strchr("bhilq", format) ? 'i' : strchr("BHILQ", format) ? 'u' : 0;
  *bits = 0;
  *size = (size_t)view.len;
  const bool is_number = kind && *size == (size_t)view.itemsize && *size <= sizeof *bits;
  if (is_number) memcpy(bits, view.buf, *size);
  PyBuffer_Release(&view);
  return is_number && parameter->kind != '*' && parameter->kind != 'l' &&
         takes(parameter, dtype_bit(kind == 'f'   ? kDLFloat
                                    : kind == 'i' ? kDLInt
                                                  : kDLUInt,
                                    *size)) &&
         (parameter->kind == '?' || parameter->kind == kind || !(*bits >> (8 * *size - 1)));
}

/* A wrapper may bring home a copy of its own, which would overwrite what was written through another wrapper or to the
 * bare array. */
static bool add_extent(struct launch *launch, struct extent added) {
  for (const struct extent *other = launch->extents; other != launch->extents + launch->extent_count; other++)
    if (other->loan != added.loan && other->memory == added.memory && added.start < other->end &&
        other->start < added.end)
      return false;
  launch->extents[launch->extent_count++] = added;
  return true;
}

/* The stream orders the kernel with the framework's work, and with its reuse of the memory. So like the framework's own
 * kernels, ours needs only the address. */
static bool add_address(struct launch *launch, PyObject *array, const struct parameter *parameter, interop_arg *arg) {
  PyObject *finder = PyDict_GetItem(finders, (PyObject *)Py_TYPE(array));
  struct address address;
  if (!finder || interpreter_is_in_callback() || !address_find(array, finder, &address)) return false;
  if (!launch->has_arrays) launch->first_array = address;
  launch->has_arrays = true;
  uint64_t *value = &launch->values[arg - launch->args];
  *value = address.data;
  *arg = interop_arg_value(value, sizeof *value);
  return takes(parameter, address.dtype_bit) && address.device == launch->first_array.device &&
         address.stream == launch->first_array.stream &&
         add_extent(launch, (struct extent){.start = address.data, .end = address.data + address.size});
}

static bool add_wrapper(struct launch *launch, PyObject *buffer) {
  PyObject *loan = hold(launch, buffer, names.loan);
  if (!loan || loan == Py_None) return loan != NULL;
  PyObject *extent = PyObject_GetAttr(loan, names.extent);
  struct extent added = {.loan = loan};
  const bool is_read =
      extent && PyArg_ParseTuple(extent, "O&O&O&", to_size, &added.memory, to_size, &added.start, to_size, &added.end);
  Py_XDECREF(extent);
  return is_read && add_extent(launch, added);
}

static bool add_array(struct launch *launch, PyObject *array, uint32_t access, const struct parameter *parameter,
                      interop_arg *arg) {
  *arg = interop_arg_buffer(NULL, access);
  if ((parameter->kind != '*' && parameter->kind != '?') || (parameter->is_const && access & INTEROP_DISCARD))
    return false;
  if (!PyObject_TypeCheck(array, buffer_type)) return add_address(launch, array, parameter, arg);
  PyObject *handle = hold(launch, array, names.handle), *bit = handle ? PyObject_GetAttr(array, names.dtype_bit) : NULL;
  const bool suits = bit && takes(parameter, PyLong_AsUnsignedLong(bit));
  Py_XDECREF(bit);
  return suits && (launch->is_checked || add_wrapper(launch, array)) && (arg->data = handle_get(KIND_BUFFER, handle));
}

static bool add_use(struct launch *launch, PyObject *use, const struct parameter *parameter, interop_arg *arg) {
  if (PyTuple_Size(use) != 2 || !PyLong_CheckExact(PyTuple_GetItem(use, 1))) return false;
  PyObject *object = PyTuple_GetItem(use, 0);
  const long how = PyLong_AsLong(PyTuple_GetItem(use, 1));
  if (how > 0 && how < INTEROP_ON_HOST) return add_array(launch, object, (uint32_t)how, parameter, arg);
  if (how == USE_LOCAL) *arg = interop_arg_local(PyLong_AsSize_t(object));
  if (how == USE_VALUE) *arg = interop_arg_value(PyBytes_AsString(object), (size_t)PyBytes_Size(object));
  if (PyErr_Occurred()) return false;
  if (how == USE_VALUE) return parameter->kind != 'l' && (parameter->size == 0 || parameter->size == arg->size);
  return how == USE_LOCAL && (parameter->kind == 'l' || parameter->kind == '?');
}

static bool add(struct launch *launch, PyObject *object, const struct parameter *parameter) {
  interop_arg *arg = &launch->args[launch->count++];
  if (PyTuple_CheckExact(object)) return add_use(launch, object, parameter, arg);
  const bool is_number = PyFloat_CheckExact(object) || PyLong_CheckExact(object);
  if (!is_number && (Py_IS_TYPE(object, buffer_type) || !PyObject_TypeCheck(object, numpy_scalar_type)))
    return add_array(launch, object, parameter->is_const ? INTEROP_READ : INTEROP_READ_WRITE, parameter, arg);
  uint64_t *bits = &launch->values[arg - launch->args];
  *arg = interop_arg_value(bits, parameter->size);
  return is_number ? convert_number(object, parameter, bits) : copy_numpy_scalar(object, parameter, bits, &arg->size);
}

/* Without `parameters`, Python has checked the arguments. In CUDA C, local memory comes with no parameter. */
static bool add_all(struct launch *launch, PyObject *arguments, PyObject *parameters) {
  static const struct parameter any = {UINT64_MAX, '?', 0, false};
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

/* `place` is None, or a CUDA device's number and a stream. */
static bool is_at(const struct address *array, PyObject *place) {
  return PyTuple_CheckExact(place) && PyLong_AsLong(PyTuple_GetItem(place, 0)) == array->device &&
         PyLong_AsVoidPtr(PyTuple_GetItem(place, 1)) == array->stream;
}

/* The framework's next work would overtake a launch that is still in the backlog. */
static interop_status submit(const struct launch *launch, interop_queue *queue, interop_kernel *kernel,
                             const interop_range *range) {
  const interop_status status = interop_queue_launch(queue, kernel, range, launch->count, launch->args);
  return status == INTEROP_OK && launch->has_arrays ? interop_queue_flush(queue) : status;
}

/* Takes (queue, kernel, size, group, arguments, place), where a `place` of True says that Python has checked the
 * arguments. Gives whether it has launched, or else the arrays' place if only that stood in the way. */
static PyObject *try_launch(__attribute__((unused)) PyObject *module, PyObject *const *args, Py_ssize_t count) {
  if (count != 6) return PyErr_Format(PyExc_TypeError, "launch takes 6 arguments");
  struct launch launch;
  launch.count = launch.held_count = launch.extent_count = 0;
  launch.is_checked = args[5] == Py_True;
  launch.has_arrays = false;
  interop_range range = {0};
  interop_queue *queue;
  interop_kernel *kernel;
  PyObject *handle, *parameters = NULL, *result;
  const bool is_taken = (handle = hold(&launch, args[0], names.handle)) && (queue = handle_get(KIND_QUEUE, handle)) &&
                        (handle = hold(&launch, args[1], names.handle)) && (kernel = handle_get(KIND_KERNEL, handle)) &&
                        (launch.is_checked || (parameters = hold(&launch, args[1], names.parameters))) &&
                        read_range(args[2], args[3], &range) && add_all(&launch, args[4], parameters);
  if (!is_taken) {
    if (PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_Exception)) PyErr_Clear(); /* but not Ctrl-C */
    result = PyErr_Occurred() ? NULL : Py_NewRef(Py_False);
  } else if (launch.has_arrays && !is_at(&launch.first_array, args[5])) {
    result = Py_BuildValue("iN", launch.first_array.device, PyLong_FromVoidPtr(launch.first_array.stream));
  } else {
    result = SUCCEEDS(submit(&launch, queue, kernel, &range)) ? Py_NewRef(Py_True) : NULL;
  }
  for (size_t i = 0; i < launch.held_count; i++) Py_DECREF(launch.held[i]);
  return result;
}

FUNCTION(set_launch_types) {
  if (!PyArg_ParseTuple(args, "O!O!O!", &PyType_Type, &buffer_type, &PyType_Type, &numpy_scalar_type, &PyDict_Type,
                        &finders))
    return NULL;
  Py_INCREF(args);
  if (!(names.handle = PyUnicode_InternFromString("_handle")) ||
      !(names.dtype_bit = PyUnicode_InternFromString("_dtype_bit")) ||
      !(names.loan = PyUnicode_InternFromString("_loan")) || !(names.extent = PyUnicode_InternFromString("extent")) ||
      !(names.parameters = PyUnicode_InternFromString("_packed_parameters")))
    return NULL;
  Py_RETURN_NONE;
}

PyMethodDef launch_functions[] = {
    {"launch", (PyCFunction)(void (*)(void))try_launch, METH_FASTCALL, NULL}, LISTED(set_launch_types), {0}};
