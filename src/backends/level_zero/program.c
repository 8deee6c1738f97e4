/* Modules and kernels. A module's state is its SPIR-V, unless it was adopted or came as a native binary. */
#include "backends/level_zero/compiler.h"
#include "backends/level_zero/objects.h"
#include "base/binary.h"
#include "base/handle_lock.h"
#include "base/text.h"
#include "code/kernel_list.h"
#include "code/precision.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static interop_status append_build_log(char **log, ze_module_build_log_handle_t native) {
  size_t size = 0;
  TRY(ZE(zeModuleBuildLogGetString, native, &size, NULL));
  char *text = calloc(size + 1, 1);
  if (!text) return FAIL_NO_MEMORY();
  interop_status status = ZE(zeModuleBuildLogGetString, native, &size, text);
  if (status == INTEROP_OK) status = level_zero_log_append(log, text, size);
  free(text);
  return status;
}

static interop_status load_module(struct module *module, size_t index, const struct source *source) {
  const struct place *place = &module->places[index];
  const struct spirv *spirv = module->state;
  if (!spirv) TRY(binary_check_native(INTEROP_BACKEND_LEVEL_ZERO, source->code, source->size));
  const ze_module_desc_t description = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                                        .format = spirv ? ZE_MODULE_FORMAT_IL_SPIRV : ZE_MODULE_FORMAT_NATIVE,
                                        .inputSize = spirv ? spirv->word_count * sizeof *spirv->words : source->size,
                                        .pInputModule = spirv ? (const void *)spirv->words : source->code,
                                        .pBuildFlags = source->options};
  ze_module_handle_t native = NULL;
  ze_module_build_log_handle_t log = NULL;
  const ze_result_t result =
      level_zero.zeModuleCreate(place->native, place->device->native, &description, &native, &log);
  if (result == ZE_RESULT_SUCCESS) module->natives[index] = native;
  const interop_status logged = log ? append_build_log(&module->log, log) : INTEROP_OK;
  if (log) level_zero.zeModuleBuildLogDestroy(log);

  switch (result) {
  case ZE_RESULT_SUCCESS: return logged;
  case ZE_RESULT_ERROR_MODULE_BUILD_FAILURE:
  case ZE_RESULT_ERROR_MODULE_LINK_FAILURE:
  case ZE_RESULT_ERROR_INVALID_NATIVE_BINARY:
  case ZE_RESULT_ERROR_INVALID_ARGUMENT:
    return FAIL_ZE(INTEROP_ERROR_BUILD, result, "the %s doesn't load on %s (%s):\n%s", spirv ? "SPIR-V" : "binary",
                   place->device->selector, level_zero_result_name(result), module->log ? module->log : "");
  default: return level_zero_check(result, "zeModuleCreate");
  }
}

static uint32_t intel_id_of(const struct place *place) {
  const struct device_state *device = place->device->state;
  return device->intel_id;
}

static interop_status build_each(struct module *module, const struct source *source) {
  const bool is_text = source->format == INTEROP_FORMAT_PORTABLE || source->format == INTEROP_FORMAT_OPENCL_C;
  for (size_t i = 0; i < module->place_count; i++) {
    const uint32_t intel_id = intel_id_of(&module->places[i]);
    struct spirv *spirv = NULL;
    /* Source sees its device's extensions as macros, so each model gets its own compilation. */
    if (is_text && (i == 0 || intel_id != intel_id_of(&module->places[i - 1])))
      TRY(level_zero_compile(source, intel_id, &module->log, &spirv));
    if (source->format == INTEROP_FORMAT_SPIRV && i == 0) TRY(spirv_read(source->code, source->size, &spirv));
    if (spirv) {
      spirv_free(module->state);
      module->state = spirv;
    }
    TRY(load_module(module, i, source));
  }
  return INTEROP_OK;
}

static void release_module(struct module *module, bool owned) {
  for (size_t i = 0; owned && i < module->place_count; i++) {
    if (module->natives[i]) level_zero.zeModuleDestroy(module->natives[i]);
    module->natives[i] = NULL;
  }
  spirv_free(module->state);
  module->state = NULL;
}

/* Gives the source with the options that Intel's compiler takes, which are from malloc. */
static interop_status spell_options(const struct source *source, struct source *spelled) {
  if (source->format == INTEROP_FORMAT_CUDA_C)
    return FAIL_ZE(INTEROP_ERROR_UNSUPPORTED, 0, "the format is CUDA C, which Level Zero doesn't take");
  char *options = NULL;
  if (asprintf(&options, "%s%s", precision_cl_options(source, true), source->options) < 0) return FAIL_NO_MEMORY();
  for (char *at = options; (at = strpbrk(at, TEXT_SPACES));) *at++ = ' ';
  *spelled = *source;
  spelled->options = options;
  return INTEROP_OK;
}

interop_status level_zero_module_build(struct module *module, const struct source *source) {
  struct source spelled;
  TRY(spell_options(source, &spelled));
  const interop_status status = build_each(module, &spelled);
  free((void *)spelled.options);
  if (status != INTEROP_OK) release_module(module, true);
  return status;
}

interop_status level_zero_source_check(const struct source *source) {
  enum { DATA_CENTER_GPU_MAX = 0x0BD5 }; /* it has every optional feature, such as double */
  struct source spelled;
  TRY(spell_options(source, &spelled));
  char *log = NULL;
  struct spirv *spirv = NULL;
  const interop_status status = level_zero_compile(&spelled, DATA_CENTER_GPU_MAX, &log, &spirv);
  spirv_free(spirv);
  free(log);
  free((void *)spelled.options);
  return status;
}

void level_zero_module_destroy(struct module *module) { release_module(module, module->owned); }

interop_status level_zero_module_get_binary(const struct module *module, size_t index, void **bytes, size_t *size) {
  *size = 0;
  TRY(ZE(zeModuleGetNativeBinary, module->natives[index], size, NULL));
  if (!(*bytes = malloc(*size + 1))) return FAIL_NO_MEMORY();
  TRY_ELSE(ZE(zeModuleGetNativeBinary, module->natives[index], size, *bytes), free(*bytes));
  return INTEROP_OK;
}

static void release_kernels(struct function *function, bool owned) {
  for (size_t i = 0; i < function->module->place_count; i++) {
    handle_lock_leave(function->natives[i], function->handle_lock);
    if (owned && function->natives[i]) level_zero.zeKernelDestroy(function->natives[i]);
    function->natives[i] = NULL;
  }
}

/* Readies a handle for launches. Arguments and buffers may hold pointers, which the driver doesn't see, so every
 * allocation must be within the kernel's reach. */
static interop_status prepare_kernel(struct function *function, ze_kernel_handle_t kernel) {
  TRY(handle_lock_join(kernel, RANK_NATIVE_KERNEL, &function->handle_lock));
  lock_take(function->handle_lock);
  const interop_status status = ZE(zeKernelSetIndirectAccess, kernel,
                                   ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                                       ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
  lock_drop(function->handle_lock);
  return status;
}

/* The array is from malloc, and the names in it are the module's. */
static interop_status read_kernel_names(ze_module_handle_t module, uint32_t *count, const char ***names) {
  *count = 0;
  TRY(ZE(zeModuleGetKernelNames, module, count, NULL));
  if (!(*names = calloc((size_t)*count + 1, sizeof **names))) return FAIL_NO_MEMORY();
  TRY_ELSE(ZE(zeModuleGetKernelNames, module, count, *names), free((void *)*names));
  return INTEROP_OK;
}

static interop_status refuse_name(ze_module_handle_t module, const char *name) {
  uint32_t count;
  const char **names;
  TRY(read_kernel_names(module, &count, &names));
  struct kernel_list list = {0};
  for (size_t i = 0; i < count; i++) kernel_list_add(&list, names[i]);
  free((void *)names);
  return kernel_list_refuse(&list, name, "", INTEROP_BACKEND_LEVEL_ZERO, ZE_RESULT_ERROR_INVALID_KERNEL_NAME);
}

static interop_status create_kernels(struct function *function, const char *name) {
  const struct module *module = function->module;
  const ze_kernel_desc_t description = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name};
  for (size_t i = 0; i < module->place_count; i++) {
    if (!module->natives[i]) continue;
    ze_kernel_handle_t native = NULL;
    const ze_result_t result = level_zero.zeKernelCreate(module->natives[i], &description, &native);
    if (result == ZE_RESULT_ERROR_INVALID_KERNEL_NAME) return refuse_name(module->natives[i], name);
    TRY(level_zero_check(result, "zeKernelCreate"));
    function->natives[i] = native;
    TRY(prepare_kernel(function, native));
  }
  return INTEROP_OK;
}

interop_status level_zero_function_create(struct function *function, const char *name) {
  const interop_status status = create_kernels(function, name);
  if (status != INTEROP_OK) release_kernels(function, true);
  return status;
}

void level_zero_function_destroy(struct function *function) { release_kernels(function, function->owned); }

interop_status level_zero_kernel_name(ze_kernel_handle_t kernel, char **name) {
  size_t size = 0;
  TRY(ZE(zeKernelGetName, kernel, &size, NULL));
  char *text = calloc(size + 1, 1);
  if (!text) return FAIL_NO_MEMORY();
  const interop_status status = ZE(zeKernelGetName, kernel, &size, text);
  if (status == INTEROP_OK)
    *name = text;
  else
    free(text);
  return status;
}

interop_status level_zero_module_has_kernel(ze_module_handle_t module, const char *name, bool *found) {
  uint32_t count;
  const char **names;
  TRY(read_kernel_names(module, &count, &names));
  *found = false;
  for (size_t i = 0; i < count; i++) *found |= strcmp(names[i], name) == 0;
  free((void *)names);
  return INTEROP_OK;
}

static interop_status describe_parameters(struct function *function, ze_kernel_handle_t kernel, size_t count) {
  const struct spirv *spirv = function->module->state;
  char *name = NULL;
  if (spirv) TRY(level_zero_kernel_name(kernel, &name));
  struct parameter *parameters = calloc(count + 1, sizeof *parameters);
  for (size_t i = 0; parameters && i < count; i++) parameters[i].kinds = PARAMETER_ANY;
  if (parameters && spirv) spirv_describe(spirv, name, count, parameters);
  free(name);
  if (!parameters) return FAIL_NO_MEMORY();
  function->described = true;
  function->parameter_count = count;
  function->parameters = parameters;
  return INTEROP_OK;
}

static interop_status describe_kernels(struct function *function, bool is_adopted) {
  const struct module *module = function->module;
  ze_kernel_handle_t kernel = NULL;
  size_t parameter_count = 0;
  function->max_group_size = SIZE_MAX;
  for (size_t i = 0; i < module->place_count; i++) {
    if (!function->natives[i]) continue;
    kernel = function->natives[i];
    if (is_adopted) TRY(prepare_kernel(function, kernel));
    ze_kernel_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
    TRY(ZE(zeKernelGetProperties, kernel, &properties));
    /* A kernel that needs many registers is compiled to narrow sub-groups, and can't fill the device's largest group.
     */
    const size_t of_kernel = (size_t)properties.maxSubgroupSize * properties.maxNumSubgroups;
    const size_t of_device = module->places[i].device->info.max_group_size;
    const size_t limit = of_kernel > 0 && of_kernel < of_device ? of_kernel : of_device;
    if (limit < function->max_group_size) function->max_group_size = limit;
    /* For an adopted kernel the figure may include the arguments that were last set. */
    if (!is_adopted && properties.localMemSize > function->static_local_size)
      function->static_local_size = properties.localMemSize;
    function->required_group[0] = properties.requiredGroupSizeX;
    function->required_group[1] = properties.requiredGroupSizeY;
    function->required_group[2] = properties.requiredGroupSizeZ;
    parameter_count = properties.numKernelArgs;
  }
  return describe_parameters(function, kernel, parameter_count);
}

interop_status level_zero_function_describe(struct function *function) {
  const bool is_adopted = !function->handle_lock;
  const interop_status status = describe_kernels(function, is_adopted);
  if (status != INTEROP_OK && is_adopted) release_kernels(function, false);
  return status;
}
