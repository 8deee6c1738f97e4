#include "raw.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

const struct raw *raw_find(interop_backend backend) {
  switch (backend) {
#ifdef HAS_RAW_CUDA
  case INTEROP_BACKEND_CUDA: return &raw_cuda;
#endif
#ifdef HAS_RAW_OPENCL
  case INTEROP_BACKEND_OPENCL: return &raw_opencl;
#endif
#ifdef HAS_RAW_LEVEL_ZERO
  case INTEROP_BACKEND_LEVEL_ZERO: return &raw_level_zero;
#endif
  default: return NULL;
  }
}

const struct raw *raw_for(interop_backend backend) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards `loaded`, and is held while loading */
  static bool loaded[INTEROP_BACKEND_LEVEL_ZERO + 1];
  const struct raw *table = raw_find(backend);
  CHECK(table);
  pthread_mutex_lock(&lock);
  if (!loaded[backend]) table->load();
  loaded[backend] = true;
  pthread_mutex_unlock(&lock);
  return table;
}

const struct raw *raw(void) { return raw_for(test_backend()); }

struct raw_place raw_place_of(interop_context *context, interop_device *device) {
  struct raw_place place = {device, NULL};
  ASSERT_OK(raw_for(interop_device_get_backend(device))->get_native(RAW_CONTEXT, context, device, &place.context));
  return place;
}

struct raw_queue raw_queue_of(interop_queue *queue) {
  interop_device *device = interop_queue_get_device(queue);
  struct raw_queue native = {raw_place_of(interop_queue_get_context(queue), device), NULL};
  ASSERT_OK(raw_for(interop_queue_get_backend(queue))->get_native(RAW_QUEUE, queue, device, &native.handle));
  return native;
}

interop_queue *test_queue_elsewhere(void) {
  interop_device *device = test_device();
  const struct raw_adoption adoption = {
      .handle = raw()->context_create(device), .ownership = INTEROP_TRANSFER, .device = device};
  interop_context *context = NULL;
  interop_queue *queue = NULL;
  ASSERT_OK(raw()->adopt(RAW_CONTEXT, &adoption, (void *)&context));
  ASSERT_OK(interop_queue_create(context, device, 0, &queue));
  interop_context_release(context);
  return queue;
}

void raw_find_symbol(const char *library, const char *name, void *slot) {
  void *driver = dlopen(library, RTLD_NOW);
  void *symbol = driver ? dlsym(driver, name) : NULL;
  if (!symbol) fail_test(__FILE__, __LINE__, "can't find %s in %s", name, library);
  memcpy(slot, (const void *)&symbol, sizeof symbol);
}
