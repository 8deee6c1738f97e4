/* Compiles source with NVRTC. */
#include "backends/cuda/compiler.h"

#include "backends/cuda/compiler_cache.h"
#include "backends/cuda/options.h"
#include "backends/cuda/overlap.h"
#include "base/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_TO_OVERLAP = 90, FIRST_WITH_CACHE = 12090 };

static interop_status run_compiler(const struct compiler *rtc, nvrtcProgram program, const struct source *source,
                                   struct options_wanted wanted) {
  int count;
  const char **options = options_for_nvrtc(source->options, wanted, &count);
  if (!options) return FAIL_NO_MEMORY();
  const interop_status status = NVRTC(rtc, CompileProgram, program, count, options);
  free(options);
  return status;
}

static interop_status copy_code(const struct compiler *rtc, nvrtcProgram program, bool is_cubin, bool has_waits,
                                struct cuda_image *image) {
  char *list = image->bytes + image->size;
  *list = '\0';
  TRY(is_cubin ? NVRTC(rtc, GetCUBIN, program, image->bytes) : NVRTC(rtc, GetPTX, program, image->bytes));
  if (has_waits) TRY(NVRTC(rtc, GetPTX, program, list));
  overlap_list_kernels(list);
  return INTEROP_OK;
}

static interop_status take_image(const struct compiler *rtc, nvrtcProgram program, bool has_waits,
                                 struct cuda_image **image) {
  size_t cubin_size = 0, ptx_size = 0;
  const bool is_cubin = rtc->GetCUBINSize(program, &cubin_size) == NVRTC_SUCCESS && cubin_size > 0;
  if (!is_cubin || has_waits) TRY(NVRTC(rtc, GetPTXSize, program, &ptx_size));
  const size_t size = is_cubin ? cubin_size : ptx_size;
  struct cuda_image *taken = malloc(sizeof *taken + size + (has_waits ? ptx_size : 0) + 1);
  if (!taken) return FAIL_NO_MEMORY();
  *taken = (struct cuda_image){.size = size};
  const interop_status status = copy_code(rtc, program, is_cubin, has_waits, taken);
  if (status == INTEROP_OK)
    *image = taken;
  else
    free(taken);
  return status;
}

static interop_status compile_once(const struct compiler *rtc, const struct source *source,
                                   struct options_wanted wanted, struct cuda_image **image, char **log) {
  nvrtcProgram program;
  TRY(NVRTC(rtc, CreateProgram, &program, source->code, "source", 0, NULL, NULL));
  interop_status status = run_compiler(rtc, program, source, wanted);
  size_t size;
  if (rtc->GetProgramLogSize(program, &size) == NVRTC_SUCCESS && (*log = calloc(size + 1, 1)))
    rtc->GetProgramLog(program, *log);
  if (status == INTEROP_OK)
    status = take_image(rtc, program, wanted.has_waits, image);
  else if (*log)
    error_record(status, INTEROP_BACKEND_CUDA, interop_last_error()->native_code, "%s:\n%s",
                 interop_last_error()->message, *log);
  rtc->DestroyProgram(&program);
  return status;
}

/* The toolkit's folders would change what __has_include says, and so the meaning of source that builds without them.
 * A missing header stops the compiler at once, so it costs little to try that first. */
static interop_status compile(const struct compiler *rtc, int architecture, const struct source *source,
                              struct options_wanted wanted, struct cuda_image **image, char **log) {
  /* Machine code if the compiler knows the device, else PTX that the driver can finish. */
  char target[48];
  (void)snprintf(target, sizeof target, "--gpu-architecture=%s_%d", rtc->target == architecture ? "sm" : "compute",
                 rtc->target);
  wanted.target = target;
  wanted.has_cache = rtc->version >= FIRST_WITH_CACHE;
  if (!wanted.is_portable && (strstr(source->code, "include") || strstr(source->options, "include"))) {
    const interop_status status = QUIETLY(compile_once(rtc, source, wanted, image, log));
    if (status == INTEROP_OK) return status;
    free(*log);
    *log = NULL;
    if (status != INTEROP_ERROR_BUILD) return FAIL_NO_MEMORY();
    wanted.folders = rtc->header_folders;
  }
  return compile_once(rtc, source, wanted, image, log);
}

static interop_status find_or_compile(struct cache *cache, const struct source *source, struct cuda_device *device,
                                      int driver_version, struct options_wanted wanted, struct cuda_image **image,
                                      char **log) {
  const size_t without_compiler = cache->key.size;
  struct cached_build build;
  if (cache_is_on(cache)) compiler_describe_search(driver_version, &cache->key);
  if (cache_find(cache, &build)) return compiler_cache_unpack(build, image, log);
  const struct compiler *rtc;
  TRY(compiler_find(device, driver_version, &rtc));
  cache->key.size = without_compiler; /* the files may have changed before they were loaded */
  compiler_describe_search(driver_version, &cache->key);
  compiler_cache_watch(cache, source, wanted.is_portable ? NULL : rtc->header_folders);
  TRY(compile(rtc, device->architecture, source, wanted, image, log));
  if (*log) compiler_cache_store(cache, *image, *log);
  return INTEROP_OK;
}

interop_status cuda_compile(const struct source *source, struct cuda_device *device, struct cuda_driver_traits driver,
                            struct cuda_image **image, char **log) {
  const bool is_portable = source->format == INTEROP_FORMAT_PORTABLE;
  const struct options_wanted wanted = {.precision = source->precision,
                                        .is_portable = is_portable,
                                        .has_designators = source->has_designators,
                                        .has_waits = is_portable && device->architecture >= FIRST_TO_OVERLAP &&
                                                     driver.records_overlap && feature_is_enabled(FEATURE_OVERLAP)};
  struct cache cache;
  compiler_cache_open(&cache, source, wanted);
  bytes_add_number(&cache.key, device->architecture);
  bytes_add_number(&cache.key, driver.version);
  *log = NULL;
  const interop_status status = find_or_compile(&cache, source, device, driver.version, wanted, image, log);
  cache_close(&cache);
  return status;
}
