#include "native.h"

#include <interop/level_zero.h>
#include <stdatomic.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                                                   \
  X(zeCommandListCreateImmediate) X(zeCommandListDestroy) X(zeCommandListAppendMemoryCopy) X(zeCommandListAppendBarrier) \
  X(zeCommandListAppendMemoryFill) X(zeEventPoolCreate) X(zeEventPoolDestroy) X(zeEventCreate) X(zeEventDestroy)       \
  X(zeEventHostSynchronize) X(zeMemAllocDevice) X(zeMemFree) X(zeDeviceGetCommandQueueGroupProperties)
/* clang-format on */
static struct { FUNCTIONS(NATIVE_MEMBER) } driver;

static void load(void) {
  const char *library = "libze_loader.so.1";
  FUNCTIONS(NATIVE_FIND)
}

static ze_context_handle_t context_of(interop_context *context) {
  ze_context_handle_t native = NULL;
  MUST(interop_level_zero_context_get_native(context, &native));
  return native;
}

static ze_device_handle_t device_of(const struct site *site) {
  ze_device_handle_t native = NULL;
  MUST(interop_level_zero_device_get_native(site->device, &native));
  return native;
}

static uint32_t compute_group(const struct site *site) {
  enum { MAX_GROUPS = 16 };
  ze_command_queue_group_properties_t groups[MAX_GROUPS];
  uint32_t count = 0, ordinal = 0;
  NATIVE_CHECK(driver.zeDeviceGetCommandQueueGroupProperties(device_of(site), &count, NULL));
  if (count > MAX_GROUPS) count = MAX_GROUPS;
  for (size_t i = 0; i < MAX_GROUPS; i++)
    groups[i] = (ze_command_queue_group_properties_t){.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
  NATIVE_CHECK(driver.zeDeviceGetCommandQueueGroupProperties(device_of(site), &count, groups));
  while (ordinal + 1 < count && !(groups[ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE)) ordinal++;
  return ordinal;
}

static void finish_list(interop_context *context, ze_command_list_handle_t list) {
  const ze_event_pool_desc_t pool_shape = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, NULL, ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1};
  const ze_event_desc_t event_shape = {ZE_STRUCTURE_TYPE_EVENT_DESC, .signal = ZE_EVENT_SCOPE_FLAG_HOST};
  ze_event_pool_handle_t pool = NULL;
  ze_event_handle_t event = NULL;
  NATIVE_CHECK(driver.zeEventPoolCreate(context_of(context), &pool_shape, 0, NULL, &pool));
  NATIVE_CHECK(driver.zeEventCreate(pool, &event_shape, &event));
  NATIVE_CHECK(driver.zeCommandListAppendBarrier(list, event, 0, NULL));
  NATIVE_CHECK(driver.zeEventHostSynchronize(event, UINT64_MAX));
  NATIVE_CHECK(driver.zeEventDestroy(event));
  NATIVE_CHECK(driver.zeEventPoolDestroy(pool));
}

static interop_status locate(interop_queue *queue, struct region region, uint32_t **address) {
  void *start = NULL;
  TRY(interop_level_zero_buffer_get_native(region.buffer, queue, region.access, &start));
  *address = (uint32_t *)start + region.offset;
  return INTEROP_OK;
}

/* A driver may read a pattern when the fill runs. Far fewer than this many are ever in flight. */
static const uint32_t *keep_pattern(uint32_t value) {
  static uint32_t patterns[1 << 16];
  static atomic_size_t next;
  uint32_t *pattern = &patterns[atomic_fetch_add_explicit(&next, 1, memory_order_relaxed) % COUNT_OF(patterns)];
  *pattern = value;
  return pattern;
}

static interop_status enqueue(interop_queue *queue, struct region to, struct region from, size_t count,
                              uint32_t value) {
  interop_level_zero_queue native;
  uint32_t *target = NULL, *source = NULL;
  const size_t size = count * sizeof value;
  TRY(interop_level_zero_queue_get_native(queue, &native));
  TRY(locate(queue, to, &target));
  if (from.buffer) TRY(locate(queue, from, &source));
  if (from.buffer)
    NATIVE_CHECK(driver.zeCommandListAppendMemoryCopy(native.list, target, source, size, NULL, 0, NULL));
  else
    NATIVE_CHECK(driver.zeCommandListAppendMemoryFill(native.list, target, keep_pattern(value), sizeof value, size,
                                                      NULL, 0, NULL));
  /* The next thing on the list may be raw as well. */
  NATIVE_CHECK(driver.zeCommandListAppendBarrier(native.list, NULL, 0, NULL));
  return INTEROP_OK;
}

static interop_status finish(interop_queue *queue) {
  interop_level_zero_queue native;
  TRY(interop_level_zero_queue_get_native(queue, &native));
  finish_list(interop_queue_get_context(queue), native.list);
  return INTEROP_OK;
}

static void *create_queue(const struct site *site, bool out_of_order) {
  (void)out_of_order;
  const ze_command_queue_desc_t shape = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .ordinal = compute_group(site),
                                         .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
  ze_command_list_handle_t list = NULL;
  NATIVE_CHECK(driver.zeCommandListCreateImmediate(context_of(site->context), device_of(site), &shape, &list));
  return list;
}

static void destroy_queue(const struct site *site, void *native) {
  finish_list(site->context, native);
  NATIVE_CHECK(driver.zeCommandListDestroy(native));
}

static interop_status adopt_queue(const struct site *site, void *native, interop_ownership ownership,
                                  interop_queue **queue) {
  const interop_level_zero_queue list = {INTEROP_LEVEL_ZERO_IMMEDIATE_LIST, compute_group(site), .list = native};
  return interop_level_zero_queue_make_from_native(site->context, site->device, &list, ownership, queue);
}

static void copy_now(const struct site *site, void *to, const void *from, size_t size) {
  ze_command_list_handle_t list = create_queue(site, false);
  NATIVE_CHECK(driver.zeCommandListAppendMemoryCopy(list, to, from, size, NULL, 0, NULL));
  destroy_queue(site, list);
}

static void *allocate(const struct site *site, const uint32_t *words, size_t count) {
  const ze_device_mem_alloc_desc_t shape = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  const size_t size = count * sizeof *words;
  void *memory = NULL;
  NATIVE_CHECK(driver.zeMemAllocDevice(context_of(site->context), &shape, size, 0, device_of(site), &memory));
  copy_now(site, memory, words, size);
  return memory;
}

static void read_and_free(const struct site *site, void *native, uint32_t *words, size_t count) {
  copy_now(site, words, native, count * sizeof *words);
  NATIVE_CHECK(driver.zeMemFree(context_of(site->context), native));
}

static interop_status adopt_buffer(interop_queue *queue, void *native, size_t count, uint32_t access,
                                   interop_ownership ownership, interop_buffer **buffer) {
  return interop_level_zero_buffer_make_from_native(queue, native, count, sizeof(uint32_t), access, ownership, buffer);
}

/* No events: a transferred one would need its pool kept for as long as the context. */
const struct native_api native_level_zero = {load,
                                             enqueue,
                                             finish,
                                             create_queue,
                                             destroy_queue,
                                             adopt_queue,
                                             {allocate, read_and_free, adopt_buffer},
                                             .single_threaded = true};
