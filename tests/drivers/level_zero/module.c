/* Modules, their logs and their kernels. A native binary is the SPIR-V behind a header. */
#include "opencl.h"

#include <stdio.h>
#include <string.h>

struct binary_header {
  char magic[8];
  uint64_t size;
};
static const char binary_magic[8] = "TEST_ZE";

struct module {
  struct object object;
  int device;
  void *program;
  char *names; /* one after the other */
  uint32_t name_count;
  struct binary_header header;
  char spirv[];
};

struct build_log {
  struct object object;
  const char *text;
};

char build_flags[1024];

void argument_assign(struct argument *to, const struct argument *from) {
  argument_clear(to);
  *to = *from;
  if (from->kind == ARGUMENT_VALUE) to->data = memcpy(allocate(from->size), from->data, from->size);
}

void argument_clear(struct argument *argument) {
  if (argument->kind == ARGUMENT_VALUE) free(argument->data);
  argument->kind = ARGUMENT_UNSET;
}

static ze_result_t give_bytes(const void *bytes, size_t total, size_t *size, void *to) {
  RULE(!to || *size >= total, "the buffer is too small");
  if (to) memcpy(to, bytes, total);
  *size = total;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t build(struct object *context, int device, const ze_module_desc_t *description,
                         struct module **built) {
  struct binary_header header = {.size = description->inputSize};
  const uint8_t *spirv = description->pInputModule;
  if (description->format == ZE_MODULE_FORMAT_NATIVE) {
    if (description->inputSize < sizeof header) return ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
    memcpy(&header, spirv, sizeof header);
    spirv += sizeof header;
    if (memcmp(header.magic, binary_magic, sizeof binary_magic) != 0 ||
        header.size != description->inputSize - sizeof header)
      return ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
  }
  memcpy(header.magic, binary_magic, sizeof binary_magic);

  char *names = NULL;
  void *program = opencl_build(spirv, header.size, &names);
  if (!program) return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  struct module *module = *built = object_create(TEST_ZE_MODULE, sizeof *module + header.size, context, 0, 1);
  module->device = device;
  module->program = program;
  module->names = names;
  module->header = header;
  memcpy(module->spirv, spirv, header.size);
  for (char *rest = names, *name; (name = strsep(&rest, ";"));) module->name_count += *name != '\0';
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeModuleCreate(ze_context_handle_t context_handle, ze_device_handle_t device,
                                       const ze_module_desc_t *description, ze_module_handle_t *handle,
                                       ze_module_build_log_handle_t *log_handle) {
  BEGIN_CALL;
  RULE(description->stype == ZE_STRUCTURE_TYPE_MODULE_DESC, "wrong stype");
  struct object *context = object_get(TEST_ZE_CONTEXT, context_handle);
  (void)snprintf(build_flags, sizeof build_flags, "%s", description->pBuildFlags ? description->pBuildFlags : "");
  struct module *module = NULL;
  const ze_result_t result = build(context, device_index(device), description, &module);
  if (module) *handle = (ze_module_handle_t)module->object.handle;
  if (log_handle) {
    struct build_log *log = object_create(TEST_ZE_BUILD_LOG, sizeof *log, module ? &module->object : context, 0, 1);
    log->text = module ? "" : "the test driver can't load this code";
    *log_handle = (ze_module_build_log_handle_t)log->object.handle;
  }
  return result;
}

static ze_result_t test_zeModuleDestroy(ze_module_handle_t handle) {
  BEGIN_DESTRUCTOR;
  struct module *module = object_get(TEST_ZE_MODULE, handle);
  opencl_release_program(module->program);
  free(module->names);
  object_destroy(&module->object);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeModuleGetNativeBinary(ze_module_handle_t handle, size_t *size, uint8_t *binary) {
  BEGIN_CALL;
  const struct module *module = object_get(TEST_ZE_MODULE, handle);
  const char *start = (const char *)module + offsetof(struct module, header);
  return give_bytes(start, sizeof module->header + module->header.size, size, binary);
}

static ze_result_t test_zeModuleGetKernelNames(ze_module_handle_t handle, uint32_t *count, const char **names) {
  BEGIN_CALL;
  const struct module *module = object_get(TEST_ZE_MODULE, handle);
  const char *name = module->names;
  for (size_t i = clamp_count(count, (const void *)names, module->name_count); i-- > 0; name += strlen(name) + 1)
    names[i] = name;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeModuleBuildLogGetString(ze_module_build_log_handle_t handle, size_t *size, char *text) {
  BEGIN_CALL;
  const struct build_log *log = object_get(TEST_ZE_BUILD_LOG, handle);
  return give_bytes(log->text, strlen(log->text) + 1, size, text);
}

static ze_result_t test_zeModuleBuildLogDestroy(ze_module_build_log_handle_t handle) {
  BEGIN_DESTRUCTOR;
  object_destroy(object_get(TEST_ZE_BUILD_LOG, handle));
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeKernelCreate(ze_module_handle_t module_handle, const ze_kernel_desc_t *description,
                                       ze_kernel_handle_t *handle) {
  BEGIN_CALL;
  RULE(description->stype == ZE_STRUCTURE_TYPE_KERNEL_DESC, "wrong stype");
  struct module *module = object_get(TEST_ZE_MODULE, module_handle);
  const int count = opencl_count_parameters(module->program, description->pKernelName);
  if (count < 0) return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
  struct kernel *kernel =
      object_create(TEST_ZE_KERNEL, sizeof *kernel + (size_t)count * sizeof *kernel->arguments, &module->object, 0, 1);
  kernel->device = module->device;
  kernel->name = strdup(description->pKernelName);
  kernel->argument_count = (uint32_t)count;
  opencl_create_kernel(module->program, kernel);
  *handle = (ze_kernel_handle_t)kernel->object.handle;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeKernelDestroy(ze_kernel_handle_t handle) {
  BEGIN_DESTRUCTOR;
  struct kernel *kernel = object_get(TEST_ZE_KERNEL, handle);
  RULE(kernel->object.uses == 0, "the kernel is in flight");
  for (size_t i = 0; i < kernel->argument_count; i++) argument_clear(&kernel->arguments[i]);
  opencl_release_kernel(kernel);
  free(kernel->name);
  object_destroy(&kernel->object);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeKernelGetName(ze_kernel_handle_t handle, size_t *size, char *name) {
  BEGIN_CALL;
  const struct kernel *kernel = object_get(TEST_ZE_KERNEL, handle);
  return give_bytes(kernel->name, strlen(kernel->name) + 1, size, name);
}

/* A kernel whose name says so is compiled to sub-groups half as wide, and its largest group is half the device's. */
static uint32_t group_limit(const struct kernel *kernel) {
  return strstr(kernel->name, "narrow") ? MAX_GROUP_SIZE / 2 : MAX_GROUP_SIZE;
}

static ze_result_t test_zeKernelGetProperties(ze_kernel_handle_t handle, ze_kernel_properties_t *properties) {
  BEGIN_CALL;
  RULE(properties->stype == ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES, "wrong stype");
  const struct kernel *kernel = object_get(TEST_ZE_KERNEL, handle);
  properties->numKernelArgs = kernel->argument_count;
  properties->requiredGroupSizeX = kernel->required_group[0];
  properties->requiredGroupSizeY = kernel->required_group[1];
  properties->requiredGroupSizeZ = kernel->required_group[2];
  properties->maxNumSubgroups = 16;
  properties->maxSubgroupSize = group_limit(kernel) / properties->maxNumSubgroups;
  /* Intel's current driver counts the arguments too. */
  properties->localMemSize = kernel->local_size;
  for (size_t i = 0; i < kernel->argument_count; i++)
    if (kernel->arguments[i].kind == ARGUMENT_LOCAL) properties->localMemSize += (uint32_t)kernel->arguments[i].size;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeKernelSetArgumentValue(ze_kernel_handle_t handle, uint32_t index, size_t size,
                                                 const void *value) {
  BEGIN_CALL;
  struct kernel *kernel = object_get(TEST_ZE_KERNEL, handle);
  object_claim(&kernel->object);
  if (index >= kernel->argument_count) return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
  struct argument argument = {.size = size, .data = (void *)value};
  if (!opencl_check_argument(kernel, index, &argument)) return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
  if (argument.kind == ARGUMENT_POINTER && value) memcpy((void *)&argument.data, value, size);
  argument_assign(&kernel->arguments[index], &argument);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeKernelSetGroupSize(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z) {
  BEGIN_CALL;
  struct kernel *kernel = object_get(TEST_ZE_KERNEL, handle);
  object_claim(&kernel->object);
  const uint32_t group[3] = {x, y, z};
  const double size = (double)x * y * z;
  if (size < 1 || size > group_limit(kernel) ||
      (kernel->required_group[0] && memcmp(group, kernel->required_group, sizeof group) != 0))
    return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
  memcpy(kernel->group, group, sizeof group);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeKernelSetIndirectAccess(ze_kernel_handle_t handle, ze_kernel_indirect_access_flags_t flags) {
  BEGIN_CALL;
  struct kernel *kernel = object_get(TEST_ZE_KERNEL, handle);
  object_claim(&kernel->object);
  kernel->indirect_access = flags;
  return ZE_RESULT_SUCCESS;
}

TABLE(Module, module, ENTRY(Module, Create), ENTRY(Module, Destroy), ENTRY(Module, GetNativeBinary),
      ENTRY(Module, GetKernelNames))
TABLE(ModuleBuildLog, module_build_log, ENTRY(ModuleBuildLog, GetString), ENTRY(ModuleBuildLog, Destroy))
TABLE(Kernel, kernel, ENTRY(Kernel, Create), ENTRY(Kernel, Destroy), ENTRY(Kernel, GetName),
      ENTRY(Kernel, GetProperties), ENTRY(Kernel, SetArgumentValue), ENTRY(Kernel, SetGroupSize),
      ENTRY(Kernel, SetIndirectAccess))
