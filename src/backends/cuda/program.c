#include "backends/cuda/driver.h"

#include "backends/cuda/kernel_names.h"
#include "backends/cuda/overlap.h"
#include "backends/cuda/parameters.h"
#include "base/binary.h"
#include "base/text.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum { JIT_LOG_SIZE = 8192, USUAL_ALIGNMENT = 16 };

static interop_status load(const struct place *place, const void *image, void **native) {
  CUDA_ENTER(place);
  char log[JIT_LOG_SIZE] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, cuda_pointer(sizeof log - 1)};
  cuda_unload_retired(place);
  CUmodule module;
  const CUresult code = cu.ModuleLoadDataEx(&module, image, 2, options, values);
  const interop_status status = cuda_check("cuModuleLoadDataEx", code);
  if (status == INTEROP_OK) *native = module;
  const bool is_the_code = code == CUDA_ERROR_INVALID_IMAGE || code == CUDA_ERROR_NO_BINARY_FOR_GPU ||
                           code == CUDA_ERROR_INVALID_PTX || code == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
                           code == CUDA_ERROR_INVALID_SOURCE || code == CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND;
  return is_the_code ? FAIL_NATIVE(INTEROP_ERROR_BUILD, INTEROP_BACKEND_CUDA, code, "%s\n%s",
                                   interop_last_error()->message, log)
                     : status;
}

static struct cuda_image *image_for(const struct module *module, size_t index) {
  struct cuda_image *image = module->state;
  while (image && image->architecture && image->architecture != cuda_device_of(&module->places[index])->architecture)
    image = image->next;
  return image;
}

static interop_status load_given(struct module *module, const struct source *source) {
  REQUIRE(source->options[strspn(source->options, TEXT_SPACES)] == '\0',
          "options must be empty for code that is compiled already");
  const void *start;
  TRY(cuda_check_image(source->code, source->size, &start));
  const size_t size = source->size - (size_t)((const char *)start - (const char *)source->code);
  struct cuda_image *image = module->state = malloc(sizeof *image + size + 1);
  if (!image) return FAIL_NO_MEMORY();
  *image = (struct cuda_image){.size = size};
  memcpy(image->bytes, start, size + 1); /* its NUL is an empty list */
  for (size_t i = 0; i < module->place_count; i++) TRY(load(&module->places[i], image->bytes, &module->natives[i]));
  return INTEROP_OK;
}

static interop_status compile_for(struct module *module, struct cuda_device *device, const struct source *source) {
  struct cuda_image *image;
  free(module->log);
  module->log = NULL;
  TRY(cuda_compile(source, device, (struct cuda_driver_traits){cu.version, cu.records_overlap}, &image, &module->log));
  image->architecture = device->architecture;
  image->next = module->state;
  module->state = image;
  return INTEROP_OK;
}

static interop_status load_compiled(struct module *module, const struct source *source) {
  for (size_t i = 0; i < module->place_count; i++) {
    if (!image_for(module, i)) TRY(compile_for(module, cuda_device_of(&module->places[i]), source));
    TRY(load(&module->places[i], image_for(module, i)->bytes, &module->natives[i]));
  }
  return INTEROP_OK;
}

interop_status cuda_module_build(struct module *module, const struct source *source) {
  if (source->format == INTEROP_FORMAT_OPENCL_C || source->format == INTEROP_FORMAT_SPIRV)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_CUDA, 0, "format is %s, which CUDA doesn't take",
                       source->format == INTEROP_FORMAT_SPIRV ? "SPIR-V" : "OpenCL C");
  const interop_status status =
      source->format == INTEROP_FORMAT_NATIVE ? load_given(module, source) : load_compiled(module, source);
  if (status != INTEROP_OK) cuda_module_destroy(module);
  return status;
}

void cuda_module_destroy(struct module *module) {
  for (struct cuda_image *image; (image = module->state); free(image)) {
    module->state = image->next;
    kernel_names_free(image->names);
  }
  for (size_t i = 0; module->owned && i < module->place_count; i++)
    if (module->natives[i]) cuda_unload(&module->places[i], module->natives[i], module->may_be_running);
}

interop_status cuda_module_get_binary(const struct module *module, size_t index, void **bytes, size_t *size) {
  const struct cuda_image *image = image_for(module, index);
  if (!image)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_CUDA, 0,
                       "the program wraps a CUmodule, whose code the driver doesn't give back");
  if (!(*bytes = malloc(image->size))) return FAIL_NO_MEMORY();
  memcpy(*bytes, image->bytes, *size = image->size);
  return INTEROP_OK;
}

static interop_status find_mangled(struct cuda_image *image, const char *name, const char **mangled) {
  if (!atomic_load(&image->names)) {
    struct kernel_name *names, *none = NULL;
    TRY(kernel_names_read(image->bytes, image->size, &names));
    if (!atomic_compare_exchange_strong(&image->names, &none, names)) kernel_names_free(names);
  }
  return kernel_names_find(atomic_load(&image->names), name, mangled);
}

static interop_status get_function(const struct module *module, size_t index, const char *name, CUfunction *found) {
  CUDA_ENTER(&module->places[index]);
  const CUresult code = *name ? cu.ModuleGetFunction(found, module->natives[index], name) : CUDA_ERROR_NOT_FOUND;
  if (code != CUDA_ERROR_NOT_FOUND) return cuda_check("cuModuleGetFunction", code);
  struct cuda_image *image = image_for(module, index);
  if (!image || binary_find_kind(image->bytes, image->size) == BINARY_FATBIN)
    return FAIL_NATIVE(INTEROP_ERROR_INVALID_ARGUMENT, INTEROP_BACKEND_CUDA, code,
                       "the program has no kernel with the name \"%.200s\"; in a fatbin or a wrapped module, one that "
                       "isn't extern \"C\" goes by its mangled name",
                       name);
  const char *mangled;
  TRY(find_mangled(image, name, &mangled));
  return CUDA(ModuleGetFunction, found, module->natives[index], mangled);
}

interop_status cuda_function_create(struct function *function, const char *name) {
  for (size_t i = 0; i < function->module->place_count; i++) {
    CUfunction found = NULL;
    if (function->module->natives[i]) TRY(get_function(function->module, i, name, &found));
    function->natives[i] = found;
  }
  return INTEROP_OK;
}

static interop_status find_parameters(const struct function *function, struct image_parameters *found) {
  struct cuda_image *image = function->module->state;
  *found = image ? parameters_in_image(image->bytes, image->size, function->name) : (struct image_parameters){0};
  if (!image || found->is_known || !atomic_load(&image->names)) return INTEROP_OK;
  const char *mangled = NULL;
  const interop_status status = QUIETLY(find_mangled(image, function->name, &mangled));
  if (mangled) *found = parameters_in_image(image->bytes, image->size, mangled);
  return status == INTEROP_ERROR_OUT_OF_MEMORY ? FAIL_NO_MEMORY() : INTEROP_OK;
}

/* Before CUDA 12.4 the driver tells nothing. The count is what shows whether local arguments have parameters. */
static interop_status count_parameters(struct function *function) {
  struct image_parameters found;
  TRY(find_parameters(function, &found));
  if (!found.is_known) return INTEROP_OK;
  if (!(function->parameters = malloc((found.count + 1) * sizeof *function->parameters))) return FAIL_NO_MEMORY();
  for (size_t i = 0; i < found.count; i++) function->parameters[i] = (struct parameter){.kinds = PARAMETER_ANY};
  function->parameter_count = found.count;
  function->described = true;
  return INTEROP_OK;
}

/* The driver gives only sizes, and tells the count by refusing the first index past it. compute-sanitizer reports that
 * as an error, so we stop sooner where the cubin says that the block is full. */
static interop_status read_parameters(struct function *function, CUfunction native) {
  struct parameter found[INTEROP_MAX_ARGS + 1];
  const struct cuda_image *image = function->module->state;
  struct image_parameters listed = {0};
  if (image && image->bytes[0] == ELFMAG0) TRY(find_parameters(function, &listed));
  const size_t block = listed.bytes;
  size_t count = 0, end = 0;
  bool packs = true;
  for (; count <= INTEROP_MAX_ARGS && (block == 0 || end != block); count++) {
    size_t offset, size;
    const CUresult code = cu.FuncGetParamInfo(native, count, &offset, &size);
    if (code == CUDA_ERROR_INVALID_VALUE) break;
    TRY(cuda_check("cuFuncGetParamInfo", code));
    const uint32_t also = size == sizeof(CUdeviceptr) ? 1 << INTEROP_ARG_BUFFER
                          : size == sizeof(unsigned)  ? 1 << INTEROP_ARG_LOCAL
                                                      : 0;
    found[count] = (struct parameter){1 << INTEROP_ARG_VALUE | also, (uint32_t)size, (uint32_t)offset};
    end = offset + size;
    /* A larger one may be aligned further, and then its offset depends on the architecture. */
    packs &= size <= USUAL_ALIGNMENT && end <= CUDA_PACKED_BYTES;
  }
  function->packed_size = packs ? end : 0;
  if (!(function->parameters = malloc((count + 1) * sizeof *found))) return FAIL_NO_MEMORY();
  memcpy(function->parameters, found, count * sizeof *found);
  function->parameter_count = count;
  function->described = true;
  return INTEROP_OK;
}

/* An image says nothing of code for another architecture. */
static bool awaits_predecessor(const struct function *function) {
  const struct cuda_image *image = function->module->state;
  return image && !image->next && overlap_is_listed(image->bytes + image->size, function->name);
}

interop_status cuda_function_describe(struct function *function) {
  function->awaits_predecessor = awaits_predecessor(function);
  for (size_t i = 0; i < function->module->place_count; i++) {
    CUfunction native = function->natives[i];
    if (!native) continue;
    CUDA_ENTER(&function->module->places[i]);
    int limit, local_size;
    TRY(CUDA(FuncGetAttribute, &limit, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, native));
    TRY(CUDA(FuncGetAttribute, &local_size, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, native));
    if (!function->max_group_size || (size_t)limit < function->max_group_size) function->max_group_size = (size_t)limit;
    if ((size_t)local_size > function->static_local_size) function->static_local_size = (size_t)local_size;
    if (cu.FuncGetParamInfo && !function->described) TRY(read_parameters(function, native));
  }
  return cu.FuncGetParamInfo ? INTEROP_OK : count_parameters(function);
}
