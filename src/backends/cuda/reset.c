/* Notices that other code has reset a primary context, as cudaDeviceReset does. The context keeps its handle and gets
 * a new id, and the driver crashes on every stream, event, module and graph from before.
 *
 * Asking for the id is too slow for a launch. But the driver calls a context's host functions on a thread that ends
 * before a reset returns, so a thread-local destructor there can sound an alarm. After an alarm, true or false, the id
 * is asked for at every call. */
#include "backends/cuda/driver.h"

static pthread_key_t alarm_key;
static bool has_key;

static void sound_alarm(void *unused) {
  (void)unused;
  cuda_become_careful();
}

static void create_key(void) { has_key = pthread_key_create(&alarm_key, sound_alarm) == 0; }

static void set_alarm_here(void *device) {
  /* A thread that serves several devices says nothing about any of them. */
  if (pthread_getspecific(alarm_key) || pthread_setspecific(alarm_key, device) != 0) cuda_become_careful();
}

static bool set_alarm(const struct place *place) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_key);
  CUDA_SCOPE(place, true);
  CUstream stream;
  if (!has_key || scope.result != CUDA_SUCCESS ||
      cu.StreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, 0) != CUDA_SUCCESS)
    return false;
  const bool is_set = cu.LaunchHostFunc(stream, set_alarm_here, place->device) == CUDA_SUCCESS;
  cu.StreamDestroy(stream);
  return is_set;
}

COLD interop_status cuda_place_watch(struct place *place) {
  if (!((const struct cuda_place *)place->state)->is_primary) return INTEROP_OK;
  unsigned long long id;
  TRY(CUDA(CtxGetId, place->native, &id));
  place->generation = id + 1;
  const uint64_t watched = atomic_exchange(&cuda_device_of(place)->watched_generation, place->generation);
  if (watched != place->generation && !cuda_is_careful() && (watched || !set_alarm(place))) cuda_become_careful();
  return INTEROP_OK;
}

bool cuda_place_was_reset(const struct place *place) {
  if (!place->generation) return false;
  if (atomic_load(&cuda_device_of(place)->watched_generation) != place->generation) return true;
  /* Any other failure, such as an earlier fault on the device, is for the next call to report. */
  unsigned long long id;
  const CUresult code = cu.CtxGetId(place->native, &id);
  const bool was_reset = code == CUDA_SUCCESS ? id + 1 != place->generation : code == CUDA_ERROR_CONTEXT_IS_DESTROYED;
  if (was_reset) cuda_become_careful();
  return was_reset;
}

bool cuda_place_is_gone(const struct place *place, bool asks_driver) {
  return asks_driver ? cuda_place_was_reset(place) : cuda_place_is_lost(place);
}
