/* The raw table for Level Zero. Its queues are immediate lists, with a barrier behind every command. */
#include "ze.h"

#include <pthread.h>

struct ze_calls ze;

void check_ze(ze_result_t result, const char *call, const char *file, int line) {
  if (result != ZE_RESULT_SUCCESS) fail_test(file, line, "%s gave 0x%x", call, (unsigned)result);
}

static void load(void) {
#define FIND(name) raw_find_symbol("libze_loader.so.1", #name, (void *)&ze.name);
  ZE_CALLS(FIND)
}

ze_device_handle_t ze_device(interop_device *device) {
  ze_device_handle_t native = NULL;
  ASSERT_OK(interop_level_zero_device_get_native(device, &native));
  return native;
}

static void *context_create(interop_device *device) {
  const ze_context_desc_t description = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_driver_handle_t driver = NULL;
  ze_context_handle_t context = NULL;
  ASSERT_OK(interop_level_zero_platform_get_native(interop_device_get_platform(device), &driver));
  CHECK_ZE(zeContextCreate(driver, &description, &context));
  return context;
}

uint32_t ze_ordinal(interop_device *device, bool computes) {
  ze_command_queue_group_properties_t groups[16] = {0};
  uint32_t count = 0, ordinal = 0;
  CHECK_ZE(zeDeviceGetCommandQueueGroupProperties(ze_device(device), &count, NULL));
  CHECK(count <= COUNT_OF(groups));
  for (size_t i = 0; i < count; i++) groups[i].stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
  CHECK_ZE(zeDeviceGetCommandQueueGroupProperties(ze_device(device), &count, groups));
  while (ordinal < count && !(groups[ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) == computes)
    ordinal++;
  CHECK(ordinal < count);
  return ordinal;
}

interop_level_zero_queue ze_queue_create(struct raw_place place, enum interop_level_zero_queue_kind kind,
                                         bool computes) {
  interop_level_zero_queue native = {.kind = kind, .ordinal = ze_ordinal(place.device, computes)};
  const ze_command_queue_desc_t description = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                               .ordinal = native.ordinal,
                                               .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
  if (kind == INTEROP_LEVEL_ZERO_COMMAND_QUEUE)
    CHECK_ZE(zeCommandQueueCreate(place.context, ze_device(place.device), &description, &native.queue));
  else
    CHECK_ZE(zeCommandListCreateImmediate(place.context, ze_device(place.device), &description, &native.list));
  return native;
}

static void *queue_create(struct raw_place place) {
  return ze_queue_create(place, INTEROP_LEVEL_ZERO_IMMEDIATE_LIST, true).list;
}

static void *memory_create(struct raw_place place, size_t size) {
  const ze_device_mem_alloc_desc_t description = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  void *address = NULL;
  CHECK_ZE(zeMemAllocDevice(place.context, &description, size, 128, ze_device(place.device), &address));
  return address;
}

static ze_event_pool_handle_t pool_create(ze_context_handle_t context, uint32_t count) {
  const ze_event_pool_desc_t description = {
      .stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE, .count = count};
  ze_event_pool_handle_t pool = NULL;
  CHECK_ZE(zeEventPoolCreate(context, &description, 0, NULL, &pool));
  return pool;
}

static ze_event_handle_t event_create(ze_event_pool_handle_t pool, uint32_t index) {
  const ze_event_desc_t description = {ZE_STRUCTURE_TYPE_EVENT_DESC, NULL, index, ZE_EVENT_SCOPE_FLAG_HOST,
                                       ZE_EVENT_SCOPE_FLAG_HOST};
  ze_event_handle_t event = NULL;
  CHECK_ZE(zeEventCreate(pool, &description, &event));
  return event;
}

/* Nobody tells when a transferred event is destroyed, so places in these pools are used once. */
enum { POOL_SIZE = 4096 };
static pthread_mutex_t pools_lock = PTHREAD_MUTEX_INITIALIZER;
static struct pool {
  ze_context_handle_t context;
  ze_event_pool_handle_t native;
  uint32_t used;
} pools[256];

ze_event_handle_t ze_event_create(ze_context_handle_t context) {
  struct pool *found = NULL, *vacant = NULL;
  pthread_mutex_lock(&pools_lock);
  for (struct pool *pool = pools; pool < pools + COUNT_OF(pools); pool++) {
    if (pool->context == context && pool->used < POOL_SIZE) found = pool;
    if (!pool->context) vacant = pool;
  }
  if (!found) {
    CHECK(vacant);
    *(found = vacant) = (struct pool){context, pool_create(context, POOL_SIZE), 0};
  }
  ze_event_handle_t event = event_create(found->native, found->used++);
  pthread_mutex_unlock(&pools_lock);
  return event;
}

static void context_destroy(ze_context_handle_t context) {
  pthread_mutex_lock(&pools_lock);
  for (struct pool *pool = pools; pool < pools + COUNT_OF(pools); pool++) {
    if (pool->context != context) continue;
    CHECK_ZE(zeEventPoolDestroy(pool->native));
    pool->context = NULL;
  }
  pthread_mutex_unlock(&pools_lock);
  CHECK_ZE(zeContextDestroy(context));
}

static void barrier(struct raw_queue queue, ze_event_handle_t signal) {
  CHECK_ZE(zeCommandListAppendBarrier(queue.handle, signal, 0, NULL));
}

static void *event_record(struct raw_queue queue) {
  ze_event_handle_t event = ze_event_create(queue.place.context);
  barrier(queue, event);
  return event;
}

static void event_wait(struct raw_place place, void *event) {
  (void)place;
  CHECK_ZE(zeEventHostSynchronize(event, UINT64_MAX));
}

static void finish(struct raw_queue queue) {
  ze_event_pool_handle_t pool = pool_create(queue.place.context, 1);
  ze_event_handle_t event = event_create(pool, 0);
  barrier(queue, event);
  event_wait(queue.place, event);
  CHECK_ZE(zeEventDestroy(event));
  CHECK_ZE(zeEventPoolDestroy(pool));
}

uint8_t *ze_native_binary(interop_program *program, interop_device *device, size_t *size) {
  ze_module_handle_t module = NULL;
  ASSERT_OK(interop_level_zero_program_get_native(program, device, &module));
  CHECK_ZE(zeModuleGetNativeBinary(module, size, NULL));
  uint8_t *binary = malloc(*size);
  CHECK_ZE(zeModuleGetNativeBinary(module, size, binary));
  return binary;
}

static void *program_create(struct raw_place place) {
  static const char source[] = "kernel void add(global uint *x, uint value) { x[get_global_id(0)] += value; }";
  interop_context *context = NULL;
  interop_program *compiled = NULL;
  ASSERT_OK(interop_device_get_default_context(place.device, &context));
  ASSERT_OK(interop_program_create(context, INTEROP_FORMAT_OPENCL_C, source, sizeof source - 1, NULL, &compiled));
  ze_module_desc_t description = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC, .format = ZE_MODULE_FORMAT_NATIVE};
  description.pInputModule = ze_native_binary(compiled, place.device, &description.inputSize);
  ze_module_handle_t module = NULL;
  CHECK_ZE(zeModuleCreate(place.context, ze_device(place.device), &description, &module, NULL));
  free((void *)description.pInputModule);
  interop_program_release(compiled);
  return module;
}

static void *kernel_create(struct raw_place place, void *program) {
  (void)place;
  const ze_kernel_desc_t description = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "add"};
  ze_kernel_handle_t kernel = NULL;
  CHECK_ZE(zeKernelCreate(program, &description, &kernel));
  return kernel;
}

/* Unlike the other drivers, this one leaves it to the caller to let a list or an event finish first. */
static void destroy(struct raw_place place, enum raw_kind kind, void *handle) {
  switch (kind) {
  case RAW_CONTEXT: context_destroy(handle); break;
  case RAW_QUEUE:
    finish((struct raw_queue){place, handle});
    CHECK_ZE(zeCommandListDestroy(handle));
    break;
  case RAW_MEMORY: CHECK_ZE(zeMemFree(place.context, handle)); break;
  case RAW_EVENT:
    event_wait(place, handle);
    CHECK_ZE(zeEventDestroy(handle));
    break;
  case RAW_PROGRAM: CHECK_ZE(zeModuleDestroy(handle)); break;
  default: CHECK_ZE(zeKernelDestroy(handle));
  }
}

static long references(struct raw_place place, enum raw_kind kind, void *handle) {
  (void)place;
  (void)kind;
  const struct test_ze_control *control = test_ze_control();
  return control ? control->is_live(handle) : RAW_UNKNOWN;
}

static void fill(struct raw_queue queue, struct raw_span to, size_t size, uint32_t value) {
  /* The driver may read a pattern as late as when the fill runs. */
  static uint32_t patterns[1 << 16];
  static atomic_size_t next;
  uint32_t *pattern = &patterns[next++ % COUNT_OF(patterns)];
  *pattern = value;
  CHECK_ZE(zeCommandListAppendMemoryFill(queue.handle, (char *)to.handle + to.offset, pattern, sizeof value, size, NULL,
                                         0, NULL));
  barrier(queue, NULL);
}

static void launch(struct raw_queue queue, void *kernel, void *memory, size_t count, uint32_t value) {
  const ze_group_count_t groups = {(uint32_t)count, 1, 1};
  CHECK_ZE(zeKernelSetArgumentValue(kernel, 0, sizeof memory, (const void *)&memory));
  CHECK_ZE(zeKernelSetArgumentValue(kernel, 1, sizeof value, &value));
  CHECK_ZE(zeKernelSetGroupSize(kernel, 1, 1, 1));
  CHECK_ZE(zeCommandListAppendLaunchKernel(queue.handle, kernel, &groups, NULL, 0, NULL));
  barrier(queue, NULL);
}

static void read_back(struct raw_queue queue, struct raw_span from, size_t size, void *to) {
  CHECK_ZE(zeCommandListAppendMemoryCopy(queue.handle, to, (char *)from.handle + from.offset, size, NULL, 0, NULL));
  finish(queue);
}

static interop_status adopt_kernel(const struct raw_adoption *from, interop_kernel **kernel) {
  interop_program *program = NULL;
  interop_status status =
      interop_level_zero_program_make_from_native(from->context, from->device, from->program, INTEROP_BORROW, &program);
  if (status == INTEROP_OK)
    status = interop_level_zero_kernel_make_from_native(program, from->device, from->handle, from->ownership, kernel);
  interop_program_release(program);
  return status;
}

static interop_status adopt(enum raw_kind kind, const struct raw_adoption *from, void *object) {
  const bool has_device = interop_device_get_backend(from->device) == INTEROP_BACKEND_LEVEL_ZERO;
  switch (kind) {
  case RAW_CONTEXT: {
    ze_device_handle_t device = has_device ? ze_device(from->device) : NULL;
    return interop_level_zero_context_make_from_native(from->handle, 1, &device, from->ownership, object);
  }
  case RAW_QUEUE: {
    const interop_level_zero_queue native = {.kind = INTEROP_LEVEL_ZERO_IMMEDIATE_LIST,
                                             .ordinal = has_device ? ze_ordinal(from->device, true) : 0,
                                             .list = from->handle};
    return interop_level_zero_queue_make_from_native(from->context, from->device, &native, from->ownership, object);
  }
  case RAW_MEMORY:
    return interop_level_zero_buffer_make_from_native(from->queue, from->handle, from->size, 1, from->access,
                                                      from->ownership, object);
  case RAW_EVENT:
    return interop_level_zero_event_make_from_native(from->context, from->handle, from->ownership, object);
  case RAW_PROGRAM:
    return interop_level_zero_program_make_from_native(from->context, from->device, from->handle, from->ownership,
                                                       object);
  default: return adopt_kernel(from, object);
  }
}

static interop_status get_native(enum raw_kind kind, void *object, interop_device *device, void **native) {
  switch (kind) {
  case RAW_CONTEXT: return interop_level_zero_context_get_native(object, (ze_context_handle_t *)native);
  case RAW_QUEUE: {
    interop_level_zero_queue tagged = {0};
    const interop_status status = interop_level_zero_queue_get_native(object, native ? &tagged : NULL);
    if (status == INTEROP_OK && native) *native = tagged.list;
    return status;
  }
  case RAW_EVENT: return interop_level_zero_event_get_native(object, (ze_event_handle_t *)native);
  case RAW_PROGRAM: return interop_level_zero_program_get_native(object, device, (ze_module_handle_t *)native);
  default: return interop_level_zero_kernel_get_native(object, device, (ze_kernel_handle_t *)native);
  }
}

static interop_status buffer_get_native(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                        struct raw_span *span) {
  const interop_status status =
      interop_level_zero_buffer_get_native(buffer, queue, access, span ? &span->handle : NULL);
  if (status == INTEROP_OK && span) span->offset = 0;
  return status;
}

static interop_status device_round_trip(interop_device *device, interop_device **same) {
  ze_device_handle_t native = NULL;
  const interop_status status = interop_level_zero_device_get_native(device, &native);
  return status == INTEROP_OK ? interop_level_zero_device_make_from_native(native, same) : status;
}

static interop_status platform_round_trip(interop_platform *platform, interop_platform **same) {
  ze_driver_handle_t native = NULL;
  const interop_status status = interop_level_zero_platform_get_native(platform, &native);
  return status == INTEROP_OK ? interop_level_zero_platform_make_from_native(native, same) : status;
}

const struct raw raw_level_zero = {.load = load,
                                   .context_create = context_create,
                                   .queue_create = queue_create,
                                   .memory_create = memory_create,
                                   .event_record = event_record,
                                   .program_create = program_create,
                                   .kernel_create = kernel_create,
                                   .destroy = destroy,
                                   .references = references,
                                   .fill = fill,
                                   .launch = launch,
                                   .read = read_back,
                                   .finish = finish,
                                   .event_wait = event_wait,
                                   .adopt = adopt,
                                   .get_native = get_native,
                                   .buffer_get_native = buffer_get_native,
                                   .device_round_trip = device_round_trip,
                                   .platform_round_trip = platform_round_trip};
