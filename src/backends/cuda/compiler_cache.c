#include "backends/cuda/compiler_cache.h"

#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define FLAG(name) "-" name, "--" name
#define SETTING(name) FLAG(name), "-" name "=*", "--" name "=*"
static const char *const harmless[] = {
    SETTING("arch"), SETTING("gpu-architecture"), SETTING("std"), SETTING("fmad"), SETTING("ftz"), SETTING("prec-div"),
    SETTING("prec-sqrt"), SETTING("maxrregcount"), SETTING("dopt"), SETTING("rdc"), SETTING("relocatable-device-code"),
    SETTING("diag-error"), SETTING("diag-suppress"), SETTING("diag-warn"), SETTING("Ofc"), SETTING("Ofast-compile"),
    SETTING("split-compile"), SETTING("builtin-move-forward"), SETTING("builtin-initializer-list"),
    FLAG("use_fast_math"), FLAG("extra-device-vectorization"), FLAG("restrict"), FLAG("minimal"), FLAG("no-cache"),
    FLAG("device-int128"), FLAG("device-float128"), "-default-device", "--device-as-default-execution-space",
    "-lineinfo", "--generate-line-info", "-G", "--device-debug", "-w", "--disable-warnings",
    /* The assembler's, and values that stand as words of their own. */
    "-Xptxas", "--ptxas-options", "-v", "-O[0-3]", "-Xptxas=-v", "-Xptxas=-O[0-3]", "--ptxas-options=-v",
    "--ptxas-options=-O[0-3]", "[a-z0-9]*", NULL};
/* clang-format on */

void compiler_cache_open(struct cache *cache, const struct source *source, struct options_wanted wanted) {
  cache_open(cache, source, harmless);
  if (getenv("NVRTC_APPEND_FLAGS") || getenv("NVRTC_PREPEND_FLAGS") || getenv("NV_NVVM_VERSION")) cache_turn_off(cache);
  if (!cache_is_on(cache)) return;
  int count = 0;
  wanted.target = "target";
  const char **options = options_for_nvrtc(source->users_options, wanted, &count);
  if (!options) cache_turn_off(cache);
  bytes_add_number(&cache->key, count);
  for (int i = 0; options && i < count; i++) bytes_add_text(&cache->key, options[i]);
  free(options);
}

void compiler_cache_watch(struct cache *cache, const struct source *source, const char *const *toolkit_folders) {
  /* Thrust, which CUB includes, picks the headers of its host and device systems with macros. */
  static const char *const macros[] = {"__THRUST_", "THRUST_MR_", NULL};
  cache_watch(cache, source, &(struct system_headers){toolkit_folders, macros, "thrust/system/"});
}

/* The cached code is the list that follows the image, with its NUL, and then the image. */
void compiler_cache_store(struct cache *cache, const struct cuda_image *image, const char *log) {
  if (!cache_is_on(cache)) return;
  struct bytes code = {0};
  bytes_add_text(&code, image->bytes + image->size);
  bytes_add(&code, image->bytes, image->size);
  if (!code.is_spoiled) cache_store(cache, (struct cached_build){code.data, code.size, log});
  bytes_free(&code);
}

interop_status compiler_cache_unpack(struct cached_build build, struct cuda_image **image, char **log) {
  const size_t list_length = strnlen(build.code, build.size),
               size = build.size - list_length - (list_length < build.size);
  if (!(*log = strdup(build.log)) || !(*image = malloc(sizeof **image + build.size + 1))) return FAIL_NO_MEMORY();
  **image = (struct cuda_image){.size = size};
  char *list = mempcpy((*image)->bytes, (const char *)build.code + build.size - size, size);
  *(char *)mempcpy(list, build.code, list_length) = '\0';
  return INTEROP_OK;
}
