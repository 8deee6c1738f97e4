/* What the cache of builds must know of NVRTC. */
#ifndef BACKENDS_CUDA_COMPILER_CACHE_H
#define BACKENDS_CUDA_COMPILER_CACHE_H

#include "backends/cuda/driver.h"
#include "backends/cuda/options.h"
#include "code/cache.h"

/* `wanted` is without what follows from the compiler and the device. */
void compiler_cache_open(struct cache *cache, const struct source *source, struct options_wanted wanted);
void compiler_cache_watch(struct cache *cache, const struct source *source, const char *const *toolkit_folders);

void compiler_cache_store(struct cache *cache, const struct cuda_image *image, const char *log);
/* `image` and `log` are from malloc. */
interop_status compiler_cache_unpack(struct cached_build build, struct cuda_image **image, char **log);

#endif
