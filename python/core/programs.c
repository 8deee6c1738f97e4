/* Programs and kernels. */
#include "core.h"

FUNCTION(program_create) {
  interop_context *context;
  int format;
  const char *code, *options;
  Py_ssize_t size;
  interop_program *program;
  if (!PyArg_ParseTuple(args, "O&is#s", to_context, &context, &format, &code, &size, &options) ||
      !SUCCEEDS(interop_program_create(context, (interop_format)format, code, (size_t)size, options, &program)))
    return NULL;
  return handle_wrap(KIND_PROGRAM, program);
}

FUNCTION(program_log) {
  interop_program *program;
  if (!PyArg_ParseTuple(args, "O&", to_program, &program)) return NULL;
  return text_to_python(interop_program_get_build_log(program));
}

FUNCTION(program_binary) {
  interop_program *program;
  interop_device *device;
  size_t size;
  if (!PyArg_ParseTuple(args, "O&O&", to_program, &program, to_device, &device) ||
      !SUCCEEDS(interop_program_get_binary(program, device, 0, NULL, &size)))
    return NULL;
  /* A driver may add to its binary between two calls, when another thread launches a kernel. */
  for (size_t capacity = size;; capacity = size) {
    PyObject *binary = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)capacity);
    char *bytes = binary ? PyBytes_AsString(binary) : NULL;
    if (bytes && !SUCCEEDS(interop_program_get_binary(program, device, capacity, bytes, &size))) Py_CLEAR(binary);
    if (!binary || size == capacity) return binary;
    Py_DECREF(binary);
  }
}

FUNCTION(kernel_create) {
  interop_program *program;
  const char *name;
  interop_kernel *kernel;
  if (!PyArg_ParseTuple(args, "O&s", to_program, &program, &name) ||
      !SUCCEEDS(interop_kernel_create(program, name, &kernel)))
    return NULL;
  return handle_wrap(KIND_KERNEL, kernel);
}

FUNCTION(kernel_info) {
  interop_kernel *kernel;
  if (!PyArg_ParseTuple(args, "O&", to_kernel, &kernel)) return NULL;
  return Py_BuildValue("NN", text_to_python(interop_kernel_get_name(kernel)),
                       PyLong_FromSize_t(interop_kernel_get_max_group_size(kernel)));
}

FUNCTION(kernel_parameter_type) {
  interop_kernel *kernel;
  size_t index;
  if (!PyArg_ParseTuple(args, "O&O&", to_kernel, &kernel, to_size, &index)) return NULL;
  return text_to_python(interop_kernel_get_parameter_type(kernel, index));
}

PyMethodDef program_functions[] = {LISTED(program_create),
                                   LISTED(program_log),
                                   LISTED(program_binary),
                                   LISTED(kernel_create),
                                   LISTED(kernel_info),
                                   LISTED(kernel_parameter_type),
                                   {0}};
