/* Goes above the CUDA double's layer, and refuses every call of the function that QUIRKS_REFUSE_FUNCTION names, which
 * acquires or releases shared memory. */
#include "layer.h"

static cl_icd_dispatch below;

static cl_int refuse(cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_uint wait_count,
                     const cl_event *waits, cl_event *event) {
  (void)queue, (void)count, (void)objects, (void)wait_count, (void)waits, (void)event;
  return CL_INVALID_OPERATION;
}

static void *find_extension(cl_platform_id platform, const char *name) {
  const char *refused = getenv("QUIRKS_REFUSE_FUNCTION");
  if (refused && strcmp(name, refused) == 0) return __extension__(void *) refuse;
  return below.clGetExtensionFunctionAddressForPlatform(platform, name);
}

void act_as_hand_over(cl_icd_dispatch *table) {
  below = *table;
  table->clGetExtensionFunctionAddressForPlatform = find_extension;
}
