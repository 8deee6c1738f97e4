/* Events and their pools. */
#include "driver.h"

#include <time.h>

struct pool {
  struct object object;
  ze_event_pool_flags_t flags;
  uint32_t count, visible_devices;
  bool taken[];
};

static bool clock_is_stopped;
static uint32_t stopped_ticks;

void clock_set(uint32_t ticks) {
  clock_is_stopped = true;
  stopped_ticks = ticks;
}

void event_signal(struct event *event) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  const int64_t ticks = now.tv_sec * TICKS_PER_SECOND + now.tv_nsec * TICKS_PER_SECOND / 1000000000;
  RULE(!event->signalled, "the event is signalled a second time without a reset");
  event->timestamp = clock_is_stopped ? stopped_ticks : (uint32_t)ticks;
  event->signalled = true;
}

static struct pool *pool_of(const struct event *event) { return (struct pool *)event->object.parent; }

struct event *event_get_for_list(ze_event_handle_t handle, const struct object *context, int device) {
  struct event *event = object_get(TEST_ZE_EVENT, handle);
  RULE(event->object.context == context, "the event is of another context");
  RULE(pool_of(event)->visible_devices & 1U << device, "the event's pool isn't visible to device %d", device);
  return event;
}

static struct event *get_for_host(ze_event_handle_t handle) {
  struct event *event = object_get(TEST_ZE_EVENT, handle);
  RULE(pool_of(event)->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE, "the event's pool isn't visible to the host");
  return event;
}

static struct event *get_to_observe(ze_event_handle_t handle) {
  struct event *event = get_for_host(handle);
  RULE(event->signal_scope & ZE_EVENT_SCOPE_FLAG_HOST, "the event's signal doesn't flush caches for the host");
  return event;
}

static ze_result_t test_zeEventPoolCreate(ze_context_handle_t context, const ze_event_pool_desc_t *description,
                                          uint32_t device_count, ze_device_handle_t *devices,
                                          ze_event_pool_handle_t *handle) {
  BEGIN_CALL;
  RULE(description->stype == ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, "wrong stype");
  struct pool *pool =
      object_create(TEST_ZE_POOL, sizeof *pool + description->count, object_get(TEST_ZE_CONTEXT, context), 0, 1);
  pool->flags = description->flags;
  pool->count = description->count;
  pool->visible_devices = device_count ? 0 : UINT32_MAX;
  for (size_t i = 0; i < device_count; i++) pool->visible_devices |= 1U << device_index(devices[i]);
  *handle = (ze_event_pool_handle_t)pool->object.handle;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeEventPoolDestroy(ze_event_pool_handle_t handle) {
  BEGIN_DESTRUCTOR;
  object_destroy(object_get(TEST_ZE_POOL, handle));
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeEventCreate(ze_event_pool_handle_t pool_handle, const ze_event_desc_t *description,
                                      ze_event_handle_t *handle) {
  BEGIN_CALL;
  struct pool *pool = object_get(TEST_ZE_POOL, pool_handle);
  object_claim(&pool->object);
  RULE(description->stype == ZE_STRUCTURE_TYPE_EVENT_DESC, "wrong stype");
  RULE(description->index < pool->count && !pool->taken[description->index], "index %u isn't free", description->index);
  pool->taken[description->index] = true;
  struct event *event = object_create(TEST_ZE_EVENT, sizeof *event, &pool->object, 0, 1);
  event->index = description->index;
  event->signal_scope = description->signal;
  event->wait_scope = description->wait;
  *handle = (ze_event_handle_t)event->object.handle;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeEventDestroy(ze_event_handle_t handle) {
  BEGIN_DESTRUCTOR;
  struct event *event = object_get(TEST_ZE_EVENT, handle);
  pool_of(event)->taken[event->index] = false;
  object_destroy(&event->object);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeEventHostSignal(ze_event_handle_t handle) {
  BEGIN_CALL;
  event_signal(get_for_host(handle));
  engine_notify();
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeEventHostReset(ze_event_handle_t handle) {
  BEGIN_CALL;
  struct event *event = get_for_host(handle);
  RULE(event->object.uses == 0, "the event is reset while something has yet to signal it or to see it signalled");
  event->signalled = false;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeEventHostSynchronize(ze_event_handle_t handle, uint64_t timeout) {
  BEGIN_CALL;
  struct event *event = get_to_observe(handle);
  event->object.uses++;
  const ze_result_t result = engine_wait(&event->signalled, NULL, timeout);
  event->object.uses--;
  return result;
}

static ze_result_t test_zeEventQueryStatus(ze_event_handle_t handle) {
  BEGIN_CALL;
  return get_to_observe(handle)->signalled ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
}

static ze_result_t test_zeEventQueryKernelTimestamp(ze_event_handle_t handle, ze_kernel_timestamp_result_t *times) {
  BEGIN_CALL;
  const struct event *event = get_for_host(handle);
  RULE(pool_of(event)->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, "the event's pool takes no timestamps");
  if (!event->signalled) return ZE_RESULT_NOT_READY;
  /* The context's clock stops while its work is preempted, so it is of no use between two commands. */
  *times = (ze_kernel_timestamp_result_t){.global = {event->timestamp, event->timestamp}};
  return ZE_RESULT_SUCCESS;
}

TABLE(EventPool, event_pool, ENTRY(EventPool, Create), ENTRY(EventPool, Destroy))
TABLE(Event, event, ENTRY(Event, Create), ENTRY(Event, Destroy), ENTRY(Event, HostSignal), ENTRY(Event, HostReset),
      ENTRY(Event, HostSynchronize), ENTRY(Event, QueryStatus), ENTRY(Event, QueryKernelTimestamp))
