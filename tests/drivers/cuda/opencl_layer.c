/* An OpenCL layer, loaded through OPENCL_LAYERS, that makes the first OpenCL device the same hardware as the double's
 * first GPU. It imports exported memory by mapping the descriptor, so that device must be a CPU, as PoCL's is. */
#include "opencl_layer.h"

#include "../opencl/answer.h"
#include "descriptor.h"
#include "identity.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { OPAQUE_FD = 0x2060 };

struct import {
  cl_mem memory;
  void *bytes;
  size_t size, acquired;
  int descriptor;
  struct import *next;
};

cl_icd_dispatch below;
static cl_icd_dispatch layer;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the imports */
static struct import *imports;

int is_twin(cl_device_id device) {
  cl_platform_id platform = NULL;
  cl_device_id first = NULL;
  below.clGetPlatformIDs(1, &platform, NULL);
  below.clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &first, NULL);
  return device == first;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t capacity, void *value, size_t *total) {
  static const char added[] = "cl_khr_device_uuid cl_khr_external_memory cl_khr_external_memory_opaque_fd "
                              "cl_khr_semaphore cl_khr_external_semaphore cl_khr_external_semaphore_opaque_fd ";
  char text[8192];
  if ((name != CL_DEVICE_UUID_KHR && name != CL_DEVICE_EXTENSIONS) || !is_twin(device))
    return below.clGetDeviceInfo(device, name, capacity, value, total);
  if (name == CL_DEVICE_UUID_KHR) {
    double_uuid(0, text);
    return answer(text, UUID_SIZE, capacity, value, total);
  }
  if (getenv("LAYER_ONLY_UUID"))
    return answer("cl_khr_device_uuid", sizeof "cl_khr_device_uuid", capacity, value, total);
  memcpy(text, added, sizeof added);
  below.clGetDeviceInfo(device, name, sizeof text - strlen(added), text + strlen(added), NULL);
  return answer(text, strlen(text) + 1, capacity, value, total);
}

static void end_import(cl_mem memory, void *argument) {
  struct import *import = argument, **link = &imports;
  (void)memory;
  pthread_mutex_lock(&lock);
  while (*link != import) link = &(*link)->next;
  *link = import->next;
  require(import->acquired == 0, "imported memory is destroyed while it is acquired");
  pthread_mutex_unlock(&lock);
  munmap(import->bytes, import->size);
  require(close(import->descriptor) == 0, "the descriptor was closed after a successful import had taken it over");
  free(import);
}

static cl_mem create_buffer(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags, size_t size,
                            void *host, cl_int *code) {
  if (!properties || properties[0] != OPAQUE_FD)
    return below.clCreateBufferWithProperties(context, properties, flags, size, host, code);
  require(!host && properties[2] == DEVICE_LIST, "an import needs a device list and no host pointer");
  require(is_twin((cl_device_id)properties[3]), "memory is imported on other hardware");
  const size_t allocation_size = descriptor_memory_size((int)properties[1], 0);
  if (!allocation_size || size != allocation_size) {
    if (code) *code = allocation_size ? CL_INVALID_BUFFER_SIZE : CL_INVALID_PROPERTY;
    return NULL;
  }
  struct import *import = calloc(1, sizeof *import);
  require(import != NULL, "out of host memory");
  import->descriptor = (int)properties[1];
  import->size = size;
  import->bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, import->descriptor, 0);
  import->memory = below.clCreateBuffer(context, flags | CL_MEM_USE_HOST_PTR, size, import->bytes, code);
  require(import->bytes != MAP_FAILED && import->memory, "the descriptor can't be mapped");
  below.clSetMemObjectDestructorCallback(import->memory, end_import, import);
  pthread_mutex_lock(&lock);
  import->next = imports;
  imports = import;
  pthread_mutex_unlock(&lock);
  return import->memory;
}

static void count_hand_overs(cl_uint count, const cl_mem *objects, int acquiring) {
  pthread_mutex_lock(&lock);
  for (cl_uint i = 0; i < count; i++) {
    struct import *import = imports;
    while (import && import->memory != objects[i]) import = import->next;
    require(import && (acquiring || import->acquired), "this memory isn't imported, or wasn't acquired");
    import->acquired = acquiring ? import->acquired + 1 : import->acquired - 1;
  }
  pthread_mutex_unlock(&lock);
}

#define HAND_OVER(name, acquiring)                                                                                     \
  static cl_int name(cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_uint wait_count,                 \
                     const cl_event *waits, cl_event *event) {                                                         \
    count_hand_overs(count, objects, acquiring);                                                                       \
    return below.clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);                                         \
  }
HAND_OVER(acquire, 1)
HAND_OVER(release, 0)

static void *find_extension(cl_platform_id platform, const char *name) {
  if (strcmp(name, "clEnqueueAcquireExternalMemObjectsKHR") == 0) return __extension__(void *) acquire;
  if (strcmp(name, "clEnqueueReleaseExternalMemObjectsKHR") == 0) return __extension__(void *) release;
  void *function = find_semaphore_function(name);
  return function ? function : below.clGetExtensionFunctionAddressForPlatform(platform, name);
}

cl_int clGetLayerInfo(cl_layer_info name, size_t capacity, void *value, size_t *total) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  return name == CL_LAYER_API_VERSION ? answer(&version, sizeof version, capacity, value, total) : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count, const cl_icd_dispatch **own) {
  *own_count = sizeof layer / sizeof(void *);
  if (count < *own_count) return CL_INVALID_VALUE;
  layer = below = *target;
  layer.clGetDeviceInfo = get_device_info;
  layer.clCreateBufferWithProperties = create_buffer;
  layer.clGetExtensionFunctionAddressForPlatform = find_extension;
  *own = &layer;
  return CL_SUCCESS;
}
