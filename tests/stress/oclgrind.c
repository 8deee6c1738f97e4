/* Oclgrind keeps its commands in global maps with no lock, so it can't take calls from two threads, as OpenCL demands.
 * It runs work only inside the calls that wait for it, so one lock around each of its functions makes it conform. */
#include "native.h"
#include "relay.h"

#include <interop/opencl.h>
/* After the library's header, which chooses the version of OpenCL. */
#include <CL/cl_icd.h>
#include <pthread.h>
#include <string.h>

enum { OPENCL_1_2_FUNCTIONS = offsetof(cl_icd_dispatch, clCreateFromGLTexture) / sizeof(void *) };

static relayed_function *originals[OPENCL_1_2_FUNCTIONS];

static uintptr_t call_alone(size_t index, const uintptr_t *arguments) {
  static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; /* guards Oclgrind */
  pthread_mutex_lock(&lock);
  const uintptr_t result = relay_call(originals[index], arguments);
  pthread_mutex_unlock(&lock);
  return result;
}

void oclgrind_serialize(interop_platform *platform) {
  if (*originals || strcmp(interop_platform_get_name(platform), "Oclgrind") != 0) return;
  cl_platform_id native = NULL;
  MUST(interop_opencl_platform_get_native(platform, &native));
  /* Every OpenCL object starts with the address of its driver's table. */
  void **table = *(void ***)native;
  memcpy(originals, table, sizeof originals);
  for (size_t i = 0; i < OPENCL_1_2_FUNCTIONS; i++)
    if (table[i]) table[i] = relay_make(i, call_alone);
}
