/* The NVRTC that compiles for one device. */
#ifndef BACKENDS_CUDA_COMPILER_H
#define BACKENDS_CUDA_COMPILER_H

#include "backends/cuda/driver.h"
#include "code/cache_bytes.h"

#include <nvrtc.h>

/* clang-format off */
#define NVRTC_SYMBOLS(X) \
  X(Version) X(CreateProgram) X(CompileProgram) X(DestroyProgram) X(GetProgramLogSize) X(GetProgramLog) \
  X(GetErrorString) X(GetCUBINSize) X(GetCUBIN) X(GetPTXSize) X(GetPTX) X(GetNumSupportedArchs) X(GetSupportedArchs)
/* clang-format on */

struct compiler {
#define DECLARE(name) __typeof__(nvrtc##name) *(name);
  NVRTC_SYMBOLS(DECLARE)
#undef DECLARE
  void *library;
  const char **header_folders; /* of its toolkit; see toolkit.h */
  int version;                 /* numbered like the driver's: 12080 for 12.8 */
  int target;                  /* the device's architecture, or the newest older one that this NVRTC knows */
};

/* Gives the first NVRTC whose code the driver and the device can run. It is kept for good. */
interop_status compiler_find(struct cuda_device *device, int driver_version, const struct compiler **compiler);

/* Adds all that decides which NVRTC compiler_find gives, other than its arguments, and loads none. */
void compiler_describe_search(int driver_version, struct bytes *key);

interop_status compiler_check(const struct compiler *compiler, const char *call, nvrtcResult code);

#define NVRTC(compiler, name, ...) compiler_check(compiler, "nvrtc" #name, (compiler)->name(__VA_ARGS__))

#endif
