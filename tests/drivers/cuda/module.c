/* Modules and launches. An image is PTX, a cubin or a fatbin on the outside, and inside names a host library. */
#include "driver.h"
#include "kernel_abi.h"

#include <elf.h>
#include <limits.h>
#include <link.h>
#include <nvrtc.h>
#include <stdio.h>

enum { FATBIN_HEADER_SIZE = 16, FUNCTION_NAME_CAPACITY = 256, MAX_BLOCKS_PER_UNIT = 8 };

struct module {
  struct object object;
  void *library;
  struct function *functions;
  bool has_variables;
};

struct function {
  struct object object;
  struct module *module;
  const struct kernel_description *kernel;
  int shared_limit;
  struct function *next;
  char name[FUNCTION_NAME_CAPACITY];
};

/* Like the real driver, it believes the image's own headers, so a truncated one is read past its end. */
static CUresult find_library(const char *image, char *path) {
  size_t size;
  CUresult refusal = CUDA_ERROR_NO_BINARY_FOR_GPU;
  if (strncmp(image, ELFMAG, SELFMAG) == 0) {
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    size = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
  } else if (strncmp(image, "\x50\xED\x55\xBA", 4) == 0) {
    memcpy(&size, image + FATBIN_HEADER_SIZE - sizeof size, sizeof size);
    size += FATBIN_HEADER_SIZE;
  } else {
    size = strlen(image);
    refusal = strstr(image, ".version") ? CUDA_ERROR_INVALID_PTX : CUDA_ERROR_INVALID_IMAGE;
  }
  const char *start = memmem(image, size, IMAGE_OPENING, strlen(IMAGE_OPENING));
  const char *end = memmem(image, size, IMAGE_CLOSING, strlen(IMAGE_CLOSING));
  if (!start || end < start) return refusal;
  start += strlen(IMAGE_OPENING);
  (void)snprintf(path, PATH_MAX, "%.*s", (int)(end - start), start);
  return CUDA_SUCCESS;
}

/* The double runs no PTX, so hand-written PTX says the same in a comment: "// CUDA C: <source on one line>". */
static CUresult compile_comment(const char *ptx, char *path) {
  static const char opening[] = "// CUDA C: ";
  const char *comment = strstr(ptx, opening);
  void *nvrtc = comment ? dlopen("libnvrtc.so.13", RTLD_NOW) : NULL;
  if (!nvrtc) return CUDA_ERROR_INVALID_PTX;
#define NVRTC(name) (__extension__(__typeof__(name) *) dlsym(nvrtc, #name))
  comment += strlen(opening);
  char *source = checked(strndup(comment, strcspn(comment, "\n"))), image[2 * PATH_MAX] = "";
  nvrtcProgram program = NULL;
  NVRTC(nvrtcCreateProgram)(&program, source, NULL, 0, NULL, NULL);
  if (NVRTC(nvrtcCompileProgram)(program, 0, NULL) == NVRTC_SUCCESS) NVRTC(nvrtcGetPTX)(program, image);
  NVRTC(nvrtcDestroyProgram)(&program);
  free(source);
  return find_library(image, path);
}

/* CUDA 13's cubins have ABI 8 and its PTX has version 9, and older drivers take neither. */
static CUresult check_versions(const char *image) {
  const bool is_old = machine.driver_version < 13000;
  if (strncmp(image, ELFMAG, SELFMAG) == 0)
    return is_old && image[EI_ABIVERSION] >= 8 ? CUDA_ERROR_INVALID_IMAGE : CUDA_SUCCESS;
  return is_old && strstr(image, ".version 9.") ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION : CUDA_SUCCESS;
}

static CUresult open_image(const char *image, void **library) {
  char path[PATH_MAX];
  TRY(check_versions(image));
  CUresult result = find_library(image, path);
  if (result == CUDA_ERROR_INVALID_PTX) result = compile_comment(image, path);
  TRY(result);
  *library = dlopen(path, RTLD_NOW);
  return *library ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

static void write_log(unsigned count, const CUjit_option *options, void **values, CUjit_option buffer,
                      const char *text) {
  char *log = NULL;
  for (unsigned i = 0; i < count; i++)
    if (options[i] == buffer) log = values[i];
  /* Each buffer's size is the option that follows it in the enumeration. */
  for (unsigned i = 0; i < count; i++)
    if (log && options[i] == buffer + 1) {
      (void)snprintf(log, (uintptr_t)values[i], "%s", text);
      values[i] = as_pointer(strlen(log));
    }
}

static void destroy_variables(const struct object *module) {
  for (struct object *object = live_objects, *next; object; object = next) {
    next = object->next;
    if (object->kind == CUDA_DOUBLE_MEMORY && ((struct memory *)object)->module == module) object_destroy(object);
  }
}

static void destroy_contents(struct object *object) {
  if (((struct module *)object)->has_variables) destroy_variables(object);
  for (struct function *function = ((struct module *)object)->functions, *next; function; function = next) {
    next = function->next;
    object_destroy(&function->object);
  }
}

static CUmodule module_new(void *library) {
  struct module *module = object_new(sizeof *module, context_current());
  module->object.on_destroy = destroy_contents;
  module->library = library;
  return object_publish(&module->object, CUDA_DOUBLE_MODULE);
}

CUresult cuModuleLoadDataEx(CUmodule *handle, const void *image, unsigned count, CUjit_option *options, void **values) {
  ENTER(NEEDS_CONTEXT | UNSAFE);
  void *library = NULL;
  REQUIRE(image);
  TRY(context_current()->fault);
  pthread_mutex_unlock(&driver_lock);
  const CUresult result = open_image(image, &library);
  pthread_mutex_lock(&driver_lock);
  write_log(count, options, values, CU_JIT_INFO_LOG_BUFFER, "");
  write_log(count, options, values, CU_JIT_ERROR_LOG_BUFFER, result ? "error: not a whole image of the double's" : "");
  TRY(result);
  *handle = module_new(library);
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *handle, const void *image) {
  return cuModuleLoadDataEx(handle, image, 0, NULL, NULL);
}

CUresult cuModuleUnload(CUmodule handle) {
  ENTER(NEVER_FAILS | UNSAFE);
  struct object *module;
  FIND(module, MODULE, handle);
  TRY(context_require(module->context));
  if (tally.unloading_waits) context_drain(module->context);
  return object_destroy_idle(module);
}

static CUresult get_function(CUfunction *handle, CUmodule module_handle, const char *name) {
  struct module *module;
  FIND(module, MODULE, module_handle);
  struct function *function = module->functions;
  while (function && strcmp(function->name, name) != 0) function = function->next;
  if (!function) {
    char symbol[FUNCTION_NAME_CAPACITY];
    (void)snprintf(symbol, sizeof symbol, "describe_%s", name);
    const struct kernel_description *kernel = dlsym(module->library, symbol);
    /* Without extern "C" the kernel itself has a mangled name. */
    if (!kernel || !dlsym(module->library, name)) return CUDA_ERROR_NOT_FOUND;
    function = object_new(sizeof *function, module->object.context);
    function->module = module;
    function->kernel = kernel;
    function->shared_limit = DEFAULT_SHARED_SIZE;
    (void)snprintf(function->name, sizeof function->name, "%s", name);
    function->next = module->functions;
    module->functions = function;
    object_publish(&function->object, CUDA_DOUBLE_FUNCTION);
  }
  *handle = as_pointer(function->object.handle);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *handle, CUmodule module, const char *name) {
  ENTER(NEEDS_CONTEXT);
  return get_function(handle, module, name);
}

/* The variable is the host library's own, so it keeps its value when the same source is loaded again. */
CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule handle, const char *name) {
  ENTER(NEEDS_CONTEXT);
  struct module *module;
  FIND(module, MODULE, handle);
  REQUIRE(name && (address || size));
  void *variable = dlsym(module->library, name);
  Dl_info info;
  const ElfW(Sym) *symbol = NULL;
  if (variable) dladdr1(variable, &info, (void **)&symbol, RTLD_DL_SYMENT);
  if (!symbol || ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT) return CUDA_ERROR_NOT_FOUND;
  struct context *context = module->object.context;
  struct memory *memory = memory_at((uintptr_t)variable);
  if (memory && memory->module != &module->object)
    return violation(CUDA_ERROR_NOT_SUPPORTED, "the double has one %s for all modules of the same source", name);
  if (!memory) memory = memory_new(SORT_DEVICE, context, context->device, variable, symbol->st_size);
  memory->module = &module->object;
  module->has_variables = true;
  if (address) *address = (uintptr_t)variable;
  if (size) *size = symbol->st_size;
  return CUDA_SUCCESS;
}

/* A library belongs to no context, and becomes a module in each one that uses it. */
struct library {
  struct object object;
  void *code;
  CUmodule modules[DEVICE_LIMIT];
};

struct kernel {
  struct object object;
  struct library *library;
  char name[FUNCTION_NAME_CAPACITY];
};

CUresult cuLibraryLoadData(CUlibrary *handle, const void *image, CUjit_option *jit_options, void **jit_values,
                           unsigned jit_count, CUlibraryOption *options, void **values, unsigned count) {
  void *code;
  TRY(open_image(image, &code));
  ENTER(0);
  REQUIRE(!jit_options && !jit_values && !jit_count && !options && !values && !count);
  struct library *library = object_new(sizeof *library, NULL);
  library->code = code;
  *handle = object_publish(&library->object, CUDA_DOUBLE_LIBRARY);
  return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernel(CUkernel *handle, CUlibrary library_handle, const char *name) {
  ENTER(0);
  struct library *library;
  FIND(library, LIBRARY, library_handle);
  struct kernel *kernel = object_new(sizeof *kernel, NULL);
  kernel->library = library;
  (void)snprintf(kernel->name, sizeof kernel->name, "%s", name);
  *handle = object_publish(&kernel->object, CUDA_DOUBLE_KERNEL);
  return CUDA_SUCCESS;
}

CUresult cuKernelGetFunction(CUfunction *handle, CUkernel kernel_handle) {
  ENTER(NEEDS_CONTEXT);
  const struct kernel *kernel;
  FIND(kernel, KERNEL, kernel_handle);
  CUmodule *last = &kernel->library->modules[context_current()->device];
  const struct object *module = object_lookup(CUDA_DOUBLE_MODULE, (uintptr_t)*last, 1);
  if (!module || module->context != context_current()) *last = module_new(kernel->library->code);
  return get_function(handle, *last, kernel->name);
}

/* Calls that describe a function refuse a CUkernel cleanly. */
#define FIND_FUNCTION(variable, handle)                                                                                \
  if (object_lookup(CUDA_DOUBLE_KERNEL, (uintptr_t)(handle), 1)) return CUDA_ERROR_INVALID_HANDLE;                     \
  FIND(variable, FUNCTION, handle)

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction handle) {
  ENTER(0);
  const struct function *function;
  FIND_FUNCTION(function, handle);
  *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK           ? MAX_BLOCK_SIZE
           : attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ? function->shared_limit
                                                                          : 0;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value) {
  ENTER(0);
  struct function *function;
  FIND(function, FUNCTION, handle);
  REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0 && value <= MAX_SHARED_SIZE);
  function->shared_limit = value;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction handle) {
  ENTER(0);
  const struct function *function;
  FIND_FUNCTION(function, handle);
  *name = function->name;
  return CUDA_SUCCESS;
}

/* With the number of parameters as `index`, gives the size of them all. */
static size_t parameter_offset(const struct kernel_description *kernel, size_t index) {
  size_t offset = 0;
  for (size_t i = 0; i < index; i++) {
    const size_t alignment = kernel->parameters[i + 1].alignment;
    offset = (offset + kernel->parameters[i].size + alignment - 1) / alignment * alignment;
  }
  return offset;
}

CUresult cuFuncGetParamInfo(CUfunction handle, size_t index, size_t *offset, size_t *size) {
  ENTER(NEVER_FAILS);
  const struct function *function;
  FIND_FUNCTION(function, handle);
  REQUIRE(offset && index < function->kernel->parameter_count);
  *offset = parameter_offset(function->kernel, index);
  if (size) *size = function->kernel->parameters[index].size;
  return CUDA_SUCCESS;
}

struct launch {
  const struct kernel_description *kernel;
  struct kernel_index grid_size, block_size;
  void *arguments[]; /* followed by their values */
};

static CUresult run_launch(void *data) {
  const struct launch *launch = data;
  const int finished = grid_run(launch->kernel, launch->grid_size, launch->block_size, launch->arguments);
  return finished ? CUDA_SUCCESS : CUDA_ERROR_LAUNCH_FAILED;
}

static CUresult run_cooperative_launch(void *data) {
  const struct launch *launch = data;
  const int finished = grid_run_together(launch->kernel, launch->grid_size, launch->block_size, launch->arguments);
  return finished ? CUDA_SUCCESS : CUDA_ERROR_LAUNCH_FAILED;
}

static bool fits(struct kernel_index size, CUdevice_attribute first_limit) {
  const int *limits = &machine.attributes[first_limit];
  return size.x - 1 < (unsigned)limits[0] && size.y - 1 < (unsigned)limits[1] && size.z - 1 < (unsigned)limits[2];
}

static CUresult take_arguments(struct work *work, const struct context *context, void *const *values) {
  struct launch *launch = work->data;
  const struct kernel_description *kernel = launch->kernel;
  for (unsigned i = 0; i < kernel->parameter_count; i++) {
    char *value = (char *)&launch->arguments[kernel->parameter_count] + parameter_offset(kernel, i);
    launch->arguments[i] = memcpy(value, values[i], kernel->parameters[i].size);
    uintptr_t address = 0;
    if (kernel->parameters[i].is_pointer) memcpy(&address, value, sizeof address);
    if (!address) continue;
    struct memory *memory;
    FIND(memory, MEMORY, address);
    TRY(memory_check_reach(memory, context));
    work_use(work, &memory->object);
  }
  return CUDA_SUCCESS;
}

static CUresult unpack(const struct kernel_description *kernel, void *const *extra, void **values) {
  REQUIRE(extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER && extra[2] == CU_LAUNCH_PARAM_BUFFER_SIZE &&
          extra[4] == CU_LAUNCH_PARAM_END);
  const unsigned count = kernel->parameter_count;
  REQUIRE(count > 0 &&
          *(const size_t *)extra[3] == parameter_offset(kernel, count - 1) + kernel->parameters[count - 1].size);
  for (unsigned i = 0; i < count; i++) values[i] = (char *)extra[1] + parameter_offset(kernel, i);
  return CUDA_SUCCESS;
}

CUresult launch_new(const struct context *context, const CUlaunchConfig *config, CUfunction handle, void **values,
                    void **extra, struct work **made) {
  struct function *function;
  FIND(function, FUNCTION, handle);
  if (function->object.context != context) return CUDA_ERROR_INVALID_HANDLE;
  const struct kernel_description *kernel = function->kernel;
  const struct launch launch = {kernel,
                                {config->gridDimX, config->gridDimY, config->gridDimZ},
                                {config->blockDimX, config->blockDimY, config->blockDimZ}};
  REQUIRE(fits(launch.grid_size, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X));
  REQUIRE(fits(launch.block_size, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X));
  REQUIRE(config->blockDimX * config->blockDimY * config->blockDimZ <= MAX_BLOCK_SIZE &&
          config->sharedMemBytes <= (unsigned)function->shared_limit);
  const size_t count = kernel->parameter_count;
  void *unpacked[count + 1];
  memset(unpacked, 0, sizeof unpacked);
  REQUIRE(extra ? !values : values || count == 0);
  if (extra) TRY(unpack(kernel, extra, values = unpacked));

  struct work *work = work_new(run_launch, NULL, 0);
  work->data = checked(malloc(sizeof launch + count * sizeof(void *) + parameter_offset(kernel, count)));
  memcpy(work->data, &launch, sizeof launch);
  work_use(work, &function->module->object);
  work->type = CU_GRAPH_NODE_TYPE_KERNEL;
  const CUresult result = take_arguments(work, context, values);
  if (result) object_release(&work->object);
  *made = result ? NULL : work;
  return result;
}

static bool starts_early(const CUlaunchConfig *config) {
  for (unsigned i = 0; i < config->numAttrs; i++)
    if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
      return config->attrs[i].value.programmaticStreamSerializationAllowed;
  return false;
}

static CUresult submit_launch(const CUlaunchConfig *config, CUfunction handle, void **values, void **extra) {
  struct stream *stream;
  struct work *work;
  TRY(stream_find(config->hStream, &stream));
  /* The driver takes the context from the stream. Whether a refusal would spoil a capture isn't known. */
  if (stream->capture) TRY(context_require(stream->object.context));
  TRY(launch_new(stream->object.context, config, handle, values, extra, &work));
  work->starts_early = starts_early(config);
  tally.early_launches += work->starts_early;
  return stream_submit(stream, work);
}

CUresult cuLaunchKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_size, CUstream stream, void **values,
                        void **extra) {
  ENTER(0);
  const CUlaunchConfig config = {grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_size, stream, NULL, 0};
  return submit_launch(&config, handle, values, extra);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction handle, void **values, void **extra) {
  ENTER(0);
  REQUIRE(config && (config->attrs || config->numAttrs == 0));
  return submit_launch(config, handle, values, extra);
}

/* A multiprocessor holds as many threads, and as much shared memory, as the largest block. */
static size_t blocks_per_unit(size_t block_size, size_t shared_size) {
  size_t blocks = MAX_BLOCKS_PER_UNIT;
  while (blocks * block_size > MAX_BLOCK_SIZE || blocks * shared_size > MAX_SHARED_SIZE) blocks--;
  return blocks;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction handle, int block_size,
                                                     size_t shared_size) {
  ENTER(NEEDS_CONTEXT);
  const struct function *function;
  FIND(function, FUNCTION, handle);
  REQUIRE(blocks && block_size > 0);
  *blocks = (int)blocks_per_unit((size_t)block_size, shared_size);
  return CUDA_SUCCESS;
}

CUresult cuLaunchCooperativeKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_size,
                                   CUstream stream_handle, void **values) {
  ENTER(0);
  struct stream *stream;
  struct work *work;
  TRY(stream_find_current(stream_handle, &stream));
  const size_t units = (size_t)machine.attributes[CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT];
  if ((size_t)grid_x * grid_y * grid_z > units * blocks_per_unit((size_t)block_x * block_y * block_z, shared_size))
    return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
  const CUlaunchConfig config = {grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_size, NULL, NULL, 0};
  TRY(launch_new(stream->object.context, &config, handle, values, NULL, &work));
  work->run = run_cooperative_launch;
  return stream_submit(stream, work);
}
