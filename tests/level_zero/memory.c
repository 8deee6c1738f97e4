/* Device, host and shared allocations, in both directions. */
#include "fixture.h"

enum { COUNT = 256, SIZE = COUNT * sizeof(uint32_t) };

static const struct {
  uint32_t flags;
  ze_memory_type_t type;
} kinds[] = {{0, ZE_MEMORY_TYPE_DEVICE},
             {INTEROP_BUFFER_SHAREABLE, ZE_MEMORY_TYPE_DEVICE},
             {INTEROP_BUFFER_PINNED_HOST, ZE_MEMORY_TYPE_HOST},
             {INTEROP_BUFFER_MANAGED, ZE_MEMORY_TYPE_SHARED}};

static uint32_t *allocate(struct raw_place place, ze_memory_type_t type) {
  const ze_device_mem_alloc_desc_t on_device = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  const ze_host_mem_alloc_desc_t on_host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  void *address = NULL;
  if (type == ZE_MEMORY_TYPE_DEVICE) return raw_level_zero.memory_create(place, SIZE);
  if (type == ZE_MEMORY_TYPE_HOST)
    CHECK_ZE(zeMemAllocHost(place.context, &on_host, SIZE, 4, &address));
  else
    CHECK_ZE(zeMemAllocShared(place.context, &on_device, &on_host, SIZE, 4, ze_device(place.device), &address));
  return address;
}

static interop_status wrap(interop_queue *queue, const uint32_t *native, size_t count, interop_ownership ownership,
                           interop_buffer **buffer) {
  return interop_level_zero_buffer_make_from_native(queue, native, count, sizeof *native, INTEROP_READ_WRITE, ownership,
                                                    buffer);
}

ZE_TEST(memory, each_flag_gives_its_kind_of_allocation) {
  interop_queue *queue = new_queue(0);
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    interop_buffer *buffer = NULL;
    void *address = NULL;
    ze_memory_allocation_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    ASSERT_OK(interop_buffer_create(queue, COUNT, sizeof(uint32_t), kinds[i].flags, &buffer));
    test_fill(queue, buffer, 11);
    ASSERT_OK(interop_level_zero_buffer_get_native(buffer, queue, INTEROP_READ, &address));
    CHECK_ZE(zeMemGetAllocProperties(the.place.context, address, &properties, NULL));
    cr_assert_eq(properties.type, kinds[i].type);
    ASSERT_FILLED(queue, buffer, 11);
    if (kinds[i].type != ZE_MEMORY_TYPE_DEVICE) ASSERT_WORDS(address, COUNT, 11);
    interop_buffer_release(buffer);
  }
  interop_queue_release(queue);
}

ZE_TEST(memory, each_kind_is_borrowed_in_part_and_transferred_whole) {
  interop_queue *queue = new_queue(0);
  for (size_t i = 1; i < COUNT_OF(kinds); i++) {
    uint32_t *native = allocate(the.place, kinds[i].type), words[COUNT];
    interop_buffer *buffer = NULL;
    void *lent = NULL;
    raw_level_zero.fill(raw_queue_of(queue), (struct raw_span){native, 0}, SIZE, 1);
    ASSERT_ERROR(INVALID_ARGUMENT, "start of an allocation", wrap(queue, native + 1, 1, INTEROP_TRANSFER, &buffer));
    ASSERT_ERROR(INVALID_ARGUMENT, "allocation ends", wrap(queue, native + 1, 1 << 20, INTEROP_BORROW, &buffer));
    ASSERT_OK(wrap(queue, native + 1, COUNT - 1, INTEROP_BORROW, &buffer));
    ASSERT_OK(interop_level_zero_buffer_get_native(buffer, queue, INTEROP_READ, &lent));
    cr_assert_eq(lent, native + 1);
    test_fill(queue, buffer, 2);
    interop_buffer_release(buffer);

    ASSERT_OK(wrap(queue, native, COUNT, INTEROP_TRANSFER, &buffer));
    ASSERT_OK(interop_queue_read(queue, buffer, 0, SIZE, words));
    interop_buffer_release(buffer);
    ASSERT_OK(interop_queue_wait(queue));
    cr_assert_eq(words[0], 1);
    ASSERT_WORDS(words + 1, COUNT - 1, 2);
    cr_assert(!the.control || !the.control->is_live(native));
  }
  interop_queue_release(queue);
}

ZE_TEST(memory, that_of_another_context_or_device_or_of_malloc_is_refused) {
  NEEDS_TEST_DRIVER();
  interop_queue *queue = new_queue(0);
  interop_buffer *buffer = NULL;
  const struct raw_place elsewhere = {the.device, raw_level_zero.context_create(the.device)};
  const struct raw_place next_door = {device_number(1), the.place.context};
  const struct {
    struct raw_place place;
    ze_memory_type_t type;
    const char *words;
  } cases[] = {{elsewhere, ZE_MEMORY_TYPE_DEVICE, "context"},
               {elsewhere, ZE_MEMORY_TYPE_HOST, "context"},
               {next_door, ZE_MEMORY_TYPE_DEVICE, "another device"},
               {next_door, ZE_MEMORY_TYPE_SHARED, "another device"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    uint32_t *native = allocate(cases[i].place, cases[i].type);
    ASSERT_ERROR(CONTEXT_MISMATCH, cases[i].words, wrap(queue, native, COUNT, INTEROP_TRANSFER, &buffer));
    CHECK_ZE(zeMemFree(cases[i].place.context, native));
  }
  const uint32_t on_stack = 0;
  ASSERT_ERROR(CONTEXT_MISMATCH, "host allocation", wrap(queue, &on_stack, 1, INTEROP_BORROW, &buffer));
  cr_assert_null(buffer);
  CHECK_ZE(zeContextDestroy(elsewhere.context));
  interop_queue_release(queue);
}

ZE_TEST(memory, of_each_kind_is_reached_through_a_pointer_inside_a_value) {
  static const char source[] = "typedef struct { ulong address, follows; } link;\n"
                               "kernel void k(link to) { if (to.follows) *(global uint *)to.address = 7; }";
  interop_queue *queue = new_queue(0);
  interop_program *program = NULL;
  ze_module_handle_t module = NULL;
  ze_kernel_handle_t native = NULL;
  interop_kernel *kernels[2] = {0};
  ASSERT_OK(interop_program_create(the.context, INTEROP_FORMAT_OPENCL_C, source, sizeof source, NULL, &program));
  ASSERT_OK(interop_kernel_create(program, "k", &kernels[0]));
  ASSERT_OK(interop_level_zero_program_get_native(program, the.device, &module));
  CHECK_ZE(zeKernelCreate(module, &(ze_kernel_desc_t){ZE_STRUCTURE_TYPE_KERNEL_DESC, NULL, 0, "k"}, &native));
  ASSERT_OK(interop_level_zero_kernel_make_from_native(program, the.device, native, INTEROP_TRANSFER, &kernels[1]));
  for (size_t k = 0; k < COUNT_OF(kernels); k++) {
    for (size_t i = 1; i < COUNT_OF(kinds); i++) {
      uint32_t *target = allocate(the.place, kinds[i].type), word = 0;
      /* The test driver checks its device addresses, but its kernels can't follow them. */
      const uint64_t link[] = {(uintptr_t)target, !the.control || kinds[i].type != ZE_MEMORY_TYPE_DEVICE};
      const interop_arg arg = interop_arg_value(link, sizeof link);
      ASSERT_OK(interop_queue_launch(queue, kernels[k], &(interop_range){.dimensions = 1, .global = {1}}, 1, &arg));
      raw_level_zero.read(raw_queue_of(queue), (struct raw_span){target, 0}, sizeof word, &word);
      cr_assert_eq(word == 7, link[1]);
      CHECK_ZE(zeMemFree(the.place.context, target));
    }
    interop_kernel_release(kernels[k]);
  }
  interop_program_release(program);
  interop_queue_release(queue);
}

struct visit {
  interop_buffer *buffer;
  void *address;
};

static int add_one_on_host(interop_queue *queue, void *closure) {
  struct visit *visit = closure;
  ASSERT_OK(interop_buffer_get_host(visit->buffer, queue, &visit->address));
  for (size_t i = 0; i < COUNT; i++) ((uint32_t *)visit->address)[i]++;
  return 0;
}

/* Releases the buffer. */
static bool is_visited_in_place(interop_queue *queue, interop_buffer *buffer) {
  struct visit visit = {buffer, NULL};
  void *native = NULL;
  const interop_arg arg = interop_arg_buffer(buffer, INTEROP_READ_WRITE | INTEROP_ON_HOST);
  test_fill(queue, buffer, 1);
  ASSERT_OK(interop_queue_host_task(queue, &(interop_callback){.run = add_one_on_host, .closure = &visit}, 1, &arg));
  ASSERT_OK(interop_level_zero_buffer_get_native(buffer, queue, INTEROP_READ, &native));
  ASSERT_OK(interop_queue_wait(queue));
  ASSERT_WORDS(native, COUNT, 2);
  interop_buffer_release(buffer);
  return visit.address == native;
}

/* The discrete device has concurrent access only to shared memory of its own. */
Test(memory, that_is_shared_and_of_no_device_is_copied_for_host_tasks) {
  NEEDS_TEST_DRIVER();
  raw_for(INTEROP_BACKEND_LEVEL_ZERO);
  const ze_device_mem_alloc_desc_t on_device = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  const ze_host_mem_alloc_desc_t on_host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  interop_queue *queue = NULL;
  interop_buffer *buffer = NULL;
  void *address = NULL;
  ASSERT_OK(interop_queue_create(NULL, device_number(1), 0, &queue));
  CHECK_ZE(zeMemAllocShared(raw_queue_of(queue).place.context, &on_device, &on_host, SIZE, 4, NULL, &address));
  ASSERT_OK(wrap(queue, address, COUNT, INTEROP_TRANSFER, &buffer));
  cr_assert_not(is_visited_in_place(queue, buffer));
  interop_queue_release(queue);
}

Test(memory, that_is_shared_is_used_in_place_by_host_tasks_only_with_concurrent_access) {
  NEEDS_TEST_DRIVER();
  raw_for(INTEROP_BACKEND_LEVEL_ZERO);
  for (unsigned number = 0; number < 2; number++) {
    interop_queue *queue = NULL;
    interop_buffer *buffer = NULL;
    ASSERT_OK(interop_queue_create(NULL, device_number(number), 0, &queue));
    ASSERT_OK(interop_buffer_create(queue, COUNT, sizeof(uint32_t), INTEROP_BUFFER_MANAGED, &buffer));
    cr_assert_eq(is_visited_in_place(queue, buffer), number == 1);
    ASSERT_OK(
        wrap(queue, allocate(raw_queue_of(queue).place, ZE_MEMORY_TYPE_SHARED), COUNT, INTEROP_TRANSFER, &buffer));
    cr_assert_eq(is_visited_in_place(queue, buffer), number == 1);
    ASSERT_OK(interop_buffer_create(queue, COUNT, sizeof(uint32_t), INTEROP_BUFFER_PINNED_HOST, &buffer));
    cr_assert(is_visited_in_place(queue, buffer));
    interop_queue_release(queue);
  }
}
