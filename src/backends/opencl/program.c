#include "backends/opencl/driver.h"
#include "backends/opencl/options.h"
#include "base/binary.h"
#include "base/handle_lock.h"
#include "code/kernel_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static interop_status from_binary(const struct module *module, const struct source *source, cl_program *program) {
  TRY(binary_check_native(INTEROP_BACKEND_OPENCL, source->code, source->size));
  const size_t count = module->place_count;
  cl_device_id *devices = malloc(count * sizeof(cl_device_id));
  size_t *sizes = malloc(count * sizeof *sizes);
  const unsigned char **binaries = malloc(count * sizeof *binaries);
  cl_int code = CL_OUT_OF_HOST_MEMORY;
  if (devices && sizes && binaries) {
    for (size_t i = 0; i < count; i++) {
      devices[i] = module->places[i].device->native;
      sizes[i] = source->size;
      binaries[i] = source->code;
    }
    *program =
        cl.CreateProgramWithBinary(module->places->native, (cl_uint)count, devices, sizes, binaries, NULL, &code);
  }
  free(devices);
  free(sizes);
  free(binaries);
  return opencl_check("clCreateProgramWithBinary", code);
}

static interop_status create_program(const struct module *module, const struct source *source, cl_program *program) {
  const char *text = source->code;
  cl_int code;
  switch (source->format) {
  case INTEROP_FORMAT_NATIVE: return from_binary(module, source, program);
  case INTEROP_FORMAT_CUDA_C:
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_OPENCL, 0,
                       "format is CUDA C, which OpenCL can't compile");
  case INTEROP_FORMAT_SPIRV:
    for (size_t i = 0; i < module->place_count; i++)
      if (!opencl_device_of(&module->places[i])->takes_spirv)
        return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_OPENCL, 0,
                           "format is SPIR-V, which %s doesn't take", module->places[i].device->selector);
    *program = cl.CreateProgramWithIL(module->places->native, source->code, source->size, &code);
    return opencl_check("clCreateProgramWithIL", code == CL_INVALID_VALUE ? CL_INVALID_BINARY : code);
  default:
    *program = cl.CreateProgramWithSource(module->places->native, 1, &text, NULL, &code);
    return opencl_check("clCreateProgramWithSource", code);
  }
}

/* The log of a device on which the build failed, or else the first device's. */
static char *read_log(const struct module *module, cl_program program) {
  cl_device_id device = module->places->device->native;
  for (size_t i = module->place_count; i-- > 0;) {
    cl_build_status state = CL_BUILD_NONE;
    (void)cl.GetProgramBuildInfo(program, module->places[i].device->native, CL_PROGRAM_BUILD_STATUS, sizeof state,
                                 &state, NULL);
    if (state == CL_BUILD_ERROR) device = module->places[i].device->native;
  }
  size_t size = 0;
  char *log = cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) == CL_SUCCESS
                  ? calloc(size + 1, 1)
                  : NULL;
  if (log) (void)cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return log;
}

/* NVIDIA's and Oclgrind's logs ignore #line. A smaller number fits where the old one stood. */
static void renumber_lines(char *log, const char *file, size_t added_lines) {
  for (char *at = log, *rest; at && (at = strstr(at, file));) {
    at += strlen(file);
    const size_t line = strtoul(at, &rest, 10);
    char number[24];
    if (line <= added_lines) continue;
    const size_t length = (size_t)snprintf(number, sizeof number, "%zu", line - added_lines);
    memmove(at + length, rest, strlen(rest) + 1);
    memcpy(at, number, length);
  }
}

/* Asked for argument information, NVIDIA's compiler writes broken PTX for a kernel that has no parameters. */
static bool has_tripped_on_empty_list(const char *log) {
  return log && strstr(log, "ptxas") && strstr(log, "Parsing error near '}'");
}

static interop_status build_program(struct module *module, const struct source *source, cl_program program) {
  struct opencl_options options;
  TRY(opencl_options_create(module, source, &options));
  cl_int code = cl.BuildProgram(program, 0, NULL, options.text, NULL, NULL);
  module->log = read_log(module, program);
  if (code == CL_BUILD_PROGRAM_FAILURE && has_tripped_on_empty_list(module->log)) {
    free(module->log);
    code = cl.BuildProgram(program, 0, NULL, options.without_description, NULL, NULL);
    module->log = read_log(module, program);
  }
  opencl_options_name_folders(&options, &module->log);
  opencl_options_destroy(&options);
  renumber_lines(module->log, opencl_device_of(module->places)->unnumbered_source, source->added_lines);
  const interop_status status = opencl_check("clBuildProgram", code);
  /* Drivers refuse a bad binary with all sorts of codes. */
  if (status != INTEROP_ERROR_BUILD && !(status == INTEROP_ERROR_DRIVER && source->format >= INTEROP_FORMAT_SPIRV))
    return status;
  return FAIL_NATIVE(INTEROP_ERROR_BUILD, INTEROP_BACKEND_OPENCL, code, "%s:\n%s", interop_last_error()->message,
                     module->log ? module->log : "");
}

interop_status opencl_module_build(struct module *module, const struct source *source) {
  cl_program program = NULL;
  TRY(create_program(module, source, &program));
  const interop_status status = build_program(module, source, program);
  if (status != INTEROP_OK) cl.ReleaseProgram(program);
  for (size_t i = 0; status == INTEROP_OK && i < module->place_count; i++) module->natives[i] = program;
  return status;
}

void opencl_module_destroy(struct module *module) { cl.ReleaseProgram(module->natives[0]); }

/* PoCL's macros put this in front of each built-in function's name, and so of a kernel called `step` or `dot`. */
static const char renaming[] = "_cl_";

/* `names` has a semicolon between each two. */
static interop_status create_renamed(cl_program program, char *names, const char *name, cl_kernel *kernel) {
  struct kernel_list list = {0};
  for (const char *native; (native = strsep(&names, ";"));) {
    const char *written = native + (strncmp(native, renaming, strlen(renaming)) == 0 ? strlen(renaming) : 0);
    kernel_list_add(&list, written);
    if (written == native || strcmp(written, name) != 0) continue;
    cl_int code;
    *kernel = cl.CreateKernel(program, native, &code);
    return opencl_check("clCreateKernel", code);
  }
  return kernel_list_refuse(&list, name, "", INTEROP_BACKEND_OPENCL, CL_INVALID_KERNEL_NAME);
}

static interop_status search_kernels(cl_program program, const char *name, cl_kernel *kernel) {
  size_t count, size = 0;
  TRY(OPENCL_GET(Program, program, CL_PROGRAM_NUM_KERNELS, count));
  /* NVIDIA's driver crashes when it has no names to give. */
  if (count > 0) TRY(OPENCL(GetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size));
  char *names = calloc(size + 1, 1);
  if (!names) return FAIL_NO_MEMORY();
  interop_status status =
      count > 0 ? OPENCL(GetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES, size + 1, names, NULL) : INTEROP_OK;
  if (status == INTEROP_OK) status = create_renamed(program, names, name, kernel);
  free(names);
  return status;
}

interop_status opencl_function_create(struct function *function, const char *name) {
  cl_program program = function->module->natives[0];
  cl_int code;
  cl_kernel kernel = cl.CreateKernel(program, name, &code);
  TRY(code == CL_INVALID_KERNEL_NAME ? search_kernels(program, name, &kernel) : opencl_check("clCreateKernel", code));
  for (size_t i = 0; i < function->module->place_count; i++) function->natives[i] = kernel;
  return INTEROP_OK;
}

/* Gives whether there is an answer. Lacking one is usual, but a lack of memory goes to `trouble`, or it would turn the
 * checks off unnoticed. */
static bool ask_about_parameter(cl_kernel kernel, cl_uint index, cl_kernel_arg_info question, size_t size, void *answer,
                                cl_int *trouble) {
  const cl_int code = cl.GetKernelArgInfo(kernel, index, question, size, answer, NULL);
  if (code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES) *trouble = code;
  return code == CL_SUCCESS;
}

/* Drivers follow whatever is given for a pointer, so this is what stands between a wrong argument and a crash. */
static uint32_t kinds_of_parameter(cl_kernel kernel, cl_uint index, cl_int *trouble) {
  cl_kernel_arg_address_qualifier space;
  cl_kernel_arg_access_qualifier access;
  if (!ask_about_parameter(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, trouble) ||
      !ask_about_parameter(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, trouble))
    return PARAMETER_ANY;
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) return 1 << INTEROP_ARG_LOCAL;
  const bool is_image = access != CL_KERNEL_ARG_ACCESS_NONE;
  return space == CL_KERNEL_ARG_ADDRESS_PRIVATE || is_image ? 1 << INTEROP_ARG_VALUE : 1 << INTEROP_ARG_BUFFER;
}

/* Some drivers check a value's size only if its type is built in, and read past one that is too short. 0 if unknown. */
static uint32_t size_of_parameter(cl_kernel kernel, cl_uint index, cl_int *trouble) {
  static const struct {
    const char *name;
    uint32_t size;
  } types[] = {{"char", 1},    {"int8_t", 1}, {"short", 2}, {"int16_t", 2}, {"int", 4},
               {"int32_t", 4}, {"float", 4},  {"long", 8},  {"int64_t", 8}, {"double", 8}};
  char name[16];
  if (!ask_about_parameter(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof name, name, trouble)) return 0;
  for (size_t i = 0; i < sizeof types / sizeof *types; i++)
    if (strcmp(name + (name[0] == 'u'), types[i].name) == 0) return types[i].size;
  return 0;
}

static interop_status read_group_limits(struct function *function, cl_kernel kernel) {
  /* An adopted program may be built for only some of the devices. */
  cl_int code = CL_SUCCESS;
  for (size_t i = 0; i < function->module->place_count; i++) {
    cl_device_id device = function->module->places[i].device->native;
    size_t limit;
    cl_ulong local_size;
    if ((code = cl.GetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL)) !=
        CL_SUCCESS)
      continue;
    if (!function->max_group_size || limit < function->max_group_size) function->max_group_size = limit;
    TRY(OPENCL(GetKernelWorkGroupInfo, kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
               sizeof function->required_group, function->required_group, NULL));
    /* For an adopted kernel the figure would include the arguments that its owner has set. */
    if (!function->module->natives[0]) continue;
    TRY(OPENCL(GetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_size, &local_size, NULL));
    function->static_local_size = local_size;
  }
  return function->max_group_size ? INTEROP_OK : opencl_check("clGetKernelWorkGroupInfo", code);
}

interop_status opencl_function_describe(struct function *function) {
  cl_kernel kernel = function->natives[0];
  cl_uint count;
  TRY(OPENCL_GET(Kernel, kernel, CL_KERNEL_NUM_ARGS, count));
  TRY(read_group_limits(function, kernel));
  if (!(function->parameters = calloc((size_t)count + 1, sizeof *function->parameters))) return FAIL_NO_MEMORY();
  cl_int trouble = CL_SUCCESS;
  for (cl_uint i = 0; i < count; i++)
    function->parameters[i] = (struct parameter){.kinds = kinds_of_parameter(kernel, i, &trouble),
                                                 .size = size_of_parameter(kernel, i, &trouble)};
  TRY(opencl_check("clGetKernelArgInfo", trouble));
  function->parameter_count = count;
  function->described = true;
  return handle_lock_join(kernel, RANK_NATIVE_KERNEL, &function->handle_lock);
}

void opencl_function_destroy(struct function *function) {
  opencl_destroy_variants(function);
  handle_lock_leave(function->natives[0], function->handle_lock);
  cl.ReleaseKernel(function->natives[0]);
}
