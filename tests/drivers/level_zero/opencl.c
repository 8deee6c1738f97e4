#include "opencl.h"

#include "cache.h"

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                                                   \
  X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clCreateContext)                                        \
  X(clCreateCommandQueueWithProperties) X(clCreateProgramWithBinary) X(clBuildProgram) X(clGetProgramInfo)             \
  X(clReleaseProgram) X(clCreateKernel) X(clGetKernelInfo) X(clGetKernelArgInfo) X(clGetKernelWorkGroupInfo)           \
  X(clReleaseKernel) X(clSetKernelArg) X(clSetKernelArgSVMPointer) X(clEnqueueNDRangeKernel) X(clFinish)
/* clang-format on */

#define MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses): a declarator */
static struct {
  FUNCTIONS(MEMBER)
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
} cl;

static void check(cl_int code, const char *call) { RULE(code == CL_SUCCESS, "%s gave %d", call, code); }
#define CL(call) check(cl.call, #call)

static void start(void) {
  if (cl.queue) return;
  void *library = dlopen("libOpenCL.so.1", RTLD_NOW);
  RULE(library, "kernels need libOpenCL.so.1");
#define FIND(name) cl.name = dlsym(library, #name);
  FUNCTIONS(FIND)

  cl_platform_id platforms[16];
  cl_uint count = 0;
  CL(clGetPlatformIDs(16, platforms, &count));
  for (size_t i = 0; i < count && i < 16 && !cl.device; i++) {
    char name[256];
    CL(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
    if (strcmp(name, "Portable Computing Language") == 0)
      CL(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &cl.device, NULL));
  }
  RULE(cl.device, "kernels need PoCL");
  cl.context = cl.clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
  cl.queue = cl.clCreateCommandQueueWithProperties(cl.context, cl.device, NULL, NULL);
  RULE(cl.queue, "PoCL gives no queue");
}

/* Debian's PoCL takes no SPIR-V, but it takes the LLVM bitcode that llvm-spirv makes of it. */
static unsigned char *translate(const void *spirv, size_t *size) {
  const char *translator = getenv("TEST_ZE_LLVM_SPIRV");
  RULE(translator, "TEST_ZE_LLVM_SPIRV must name llvm-spirv");
  const uint64_t key = cache_mix(cache_mix(CACHE_KEY_START, translator, strlen(translator)), spirv, *size);
  char input[PATH_MAX], output[PATH_MAX], draft[PATH_MAX + 16];
  cache_path(key, "spv", input);
  cache_path(key, "bc", output);
  if (access(output, R_OK) != 0) {
    cache_write(input, spirv, *size);
    snprintf(draft, sizeof draft, "%s.%d", output, (int)getpid());
    const char *arguments[] = {translator, "-r", input, "-o", draft, NULL};
    if (cache_run(arguments)) rename(draft, output);
  }
  return cache_read(output, size);
}

void *opencl_build(const void *spirv, size_t size, char **names) {
  start();
  const unsigned char *bitcode = translate(spirv, &size);
  if (!bitcode) return NULL;
  cl_program program = cl.clCreateProgramWithBinary(cl.context, 1, &cl.device, &size, &bitcode, NULL, NULL);
  free((void *)bitcode);
  RULE(program, "PoCL doesn't take the bitcode of this llvm-spirv");
  if (cl.clBuildProgram(program, 0, NULL, "-x spir -spir-std=1.2 -cl-kernel-arg-info", NULL, NULL) != CL_SUCCESS) {
    opencl_release_program(program);
    return NULL;
  }
  CL(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size));
  *names = allocate(size + 1);
  CL(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size + 1, *names, NULL));
  return program;
}

void opencl_release_program(void *program) { CL(clReleaseProgram(program)); }

int opencl_count_parameters(void *program, const char *name) {
  cl_kernel kernel = cl.clCreateKernel(program, name, NULL);
  cl_uint count = 0;
  if (!kernel) return -1;
  CL(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
  CL(clReleaseKernel(kernel));
  return (int)count;
}

void opencl_create_kernel(void *program, struct kernel *kernel) {
  size_t group[3];
  cl_ulong local_size = 0;
  kernel->checker = cl.clCreateKernel(program, kernel->name, NULL);
  kernel->runner = cl.clCreateKernel(program, kernel->name, NULL);
  CL(clGetKernelWorkGroupInfo(kernel->checker, cl.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group, group,
                              NULL));
  CL(clGetKernelWorkGroupInfo(kernel->checker, cl.device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_size, &local_size,
                              NULL));
  for (size_t i = 0; i < 3; i++) kernel->required_group[i] = (uint32_t)group[i];
  kernel->local_size = (uint32_t)local_size;
}

void opencl_release_kernel(struct kernel *kernel) {
  CL(clReleaseKernel(kernel->checker));
  CL(clReleaseKernel(kernel->runner));
}

bool opencl_check_argument(const struct kernel *kernel, uint32_t index, struct argument *argument) {
  cl_kernel_arg_address_qualifier space = 0;
  CL(clGetKernelArgInfo(kernel->checker, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL));
  argument->kind = space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? ARGUMENT_VALUE
                   : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? ARGUMENT_LOCAL
                                                          : ARGUMENT_POINTER;
  if (argument->kind == ARGUMENT_POINTER) return argument->size == sizeof(void *);
  return cl.clSetKernelArg(kernel->checker, index, argument->size, argument->data) == CL_SUCCESS;
}

void opencl_run(const struct command *command) {
  cl_kernel kernel = command->launch.runner;
  for (cl_uint i = 0; i < command->launch.argument_count; i++) {
    const struct argument *argument = &command->launch.arguments[i];
    if (argument->kind == ARGUMENT_POINTER && argument->data)
      CL(clSetKernelArgSVMPointer(kernel, i, argument->data));
    else
      CL(clSetKernelArg(kernel, i, argument->size, argument->data));
  }
  CL(clEnqueueNDRangeKernel(cl.queue, kernel, 3, NULL, command->launch.global, command->launch.group, 0, NULL, NULL));
  CL(clFinish(cl.queue));
}
