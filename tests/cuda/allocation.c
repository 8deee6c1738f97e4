/* Where buffers' memory comes from, and when it goes back. */
#include "suite.h"

#include <stdlib.h>

CUDA_SUITE(allocation);

Test(allocation, each_flag_gives_its_sort_of_memory) {
  static const struct {
    uint32_t flags;
    unsigned type, managed;
  } sorts[] = {{0, CU_MEMORYTYPE_DEVICE, 0},
               {INTEROP_BUFFER_PINNED_HOST, CU_MEMORYTYPE_HOST, 0},
               {INTEROP_BUFFER_MANAGED, CU_MEMORYTYPE_DEVICE, 1},
               {INTEROP_BUFFER_SHAREABLE, CU_MEMORYTYPE_DEVICE, 0}};
  interop_queue *queue = test_queue();
  enter_primary();
  for (size_t i = 0; i < COUNT_OF(sorts); i++) {
    interop_buffer *buffer = buffer_of_kind(queue, COUNT, sorts[i].flags, 9);
    const CUdeviceptr address = address_of(buffer, queue, INTEROP_READ);
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
    unsigned type = 0, managed = 0;
    CU(cuPointerGetAttributes(2, attributes, (void *[]){&type, &managed}, address));
    CHECK_EQUAL(managed, sorts[i].managed);
    CHECK(managed || type == sorts[i].type);
    ASSERT_OK(interop_queue_wait(queue));
    if (managed || type == CU_MEMORYTYPE_HOST) ASSERT_WORDS((const uint32_t *)address, COUNT, 9);
    interop_buffer_release(buffer);
  }
  interop_queue_release(queue);
}

Test(allocation, is_in_stream_order_so_neither_end_waits_for_the_device) {
  enum { ROUNDS = 50 };
  interop_queue *queue = test_queue();
  interop_buffer *result = test_buffer(queue, COUNT, 0);
  struct hold *hold = NULL;
  for (uint32_t round = 1; round <= ROUNDS; round++) {
    interop_buffer *scratch = test_buffer(queue, COUNT, round);
    ASSERT_OK(interop_queue_copy(queue, result, 0, scratch, 0, SIZE));
    interop_buffer_release(scratch);
    if (!hold) hold = hold_stream(stream_of(queue));
  }
  if (fake) {
    CHECK_EQUAL(fake->calls("cuMemFreeAsync"), ROUNDS);
    CHECK_EQUAL(fake->calls("cuMemAlloc") + fake->calls("cuEventRecord") + host_waits(), 0);
  }
  let_go(hold);
  ASSERT_FILLED(queue, result, ROUNDS);
  interop_buffer_release(result);
  interop_queue_release(queue);
}

Test(allocation, on_one_queue_precedes_use_on_another_and_the_free_follows_both) {
  interop_queue *home = test_queue(), *user = test_queue();
  interop_buffer *result = test_buffer(user, COUNT, 0), *buffer = NULL;
  interop_buffer_release(test_buffer(home, COUNT, 0));

  struct hold *hold = hold_stream(stream_of(home));
  ASSERT_OK(interop_buffer_create(home, COUNT, sizeof(uint32_t), 0, &buffer));
  test_fill(user, buffer, 6);
  let_go(hold);
  ASSERT_OK(interop_queue_copy(user, result, 0, buffer, 0, SIZE));
  ASSERT_FILLED(home, buffer, 6);
  test_fill(user, result, 0);

  hold = hold_stream(stream_of(user));
  ASSERT_OK(interop_queue_copy(user, result, 0, buffer, 0, SIZE));
  interop_buffer_release(buffer);
  interop_buffer *successor = test_buffer(home, COUNT, 7);
  let_go(hold);
  ASSERT_FILLED(user, result, 6);
  interop_buffer_release(successor);
  interop_buffer_release(result);
  interop_queue_release(user);
  interop_queue_release(home);
}

Test(allocation, gives_the_pool_back_before_reporting_no_memory) {
  require_double();
  enum { MEMORY = 8 << 20, WORDS = MEMORY / sizeof(uint32_t) };
  fake->set_memory_size(MEMORY);
  interop_queue *queue = test_queue();
  interop_buffer_release(test_buffer(queue, WORDS / 4 * 3, 1));
  interop_buffer *outside_the_pool = buffer_of_kind(queue, WORDS / 2, INTEROP_BUFFER_SHAREABLE, 2), *too_much = NULL;
  ASSERT_ERROR(OUT_OF_MEMORY, "memory", interop_buffer_create(queue, MEMORY / 4 * 3, 1, 0, &too_much));
  CHECK_EQUAL(interop_last_error()->native_code, CUDA_ERROR_OUT_OF_MEMORY);
  ASSERT_FILLED(queue, outside_the_pool, 2);
  interop_buffer_release(outside_the_pool);
  interop_queue_release(queue);
}

static void check_comes_from_a_pool(bool expected) {
  static const uint32_t kinds[] = {0, INTEROP_BUFFER_POINTER};
  interop_queue *queue = test_queue();
  CUcontext primary = enter_primary();
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    interop_buffer *buffer = buffer_of_kind(queue, COUNT, kinds[i], 1);
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, CU_POINTER_ATTRIBUTE_CONTEXT};
    CUmemoryPool pool = NULL;
    CUcontext context = NULL;
    CU(cuPointerGetAttributes(2, attributes, (void *[]){&pool, &context}, address_of(buffer, queue, INTEROP_READ)));
    CHECK_EQUAL(pool != NULL, expected);
    CHECK(context == (expected ? NULL : primary));
    interop_buffer_release(buffer);
  }
  interop_queue_release(queue);
}

Test(allocation, of_an_ordinary_buffer_is_from_a_pool_and_has_no_context) { check_comes_from_a_pool(true); }

Test(allocation, without_pools_belongs_to_the_context) {
  setenv("INTEROP_DISABLE", "pools", 1);
  check_comes_from_a_pool(false);
}

static int note_host_address(interop_queue *queue, void *closure) {
  void **slots = closure;
  return interop_buffer_get_host(slots[0], queue, &slots[1]);
}

static void check_used_in_place(uint32_t flags, bool expected) {
  interop_queue *queue = test_queue();
  interop_buffer *buffer = buffer_of_kind(queue, COUNT, flags, 9);
  const void *own = (const void *)address_of(buffer, queue, INTEROP_READ);
  void *slots[] = {buffer, NULL}, *mapped = NULL;
  const interop_arg arg = interop_arg_buffer(buffer, INTEROP_READ | INTEROP_ON_HOST);
  ASSERT_OK(interop_queue_host_task(queue, &(interop_callback){.run = note_host_address, .closure = slots}, 1, &arg));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(slots[1] == own, expected);
  ASSERT_OK(interop_buffer_map(buffer, INTEROP_READ, &mapped));
  CHECK_EQUAL(mapped == own, expected);
  ASSERT_WORDS(mapped, COUNT, 9);
  ASSERT_OK(interop_buffer_unmap(buffer, mapped));
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

Test(allocation, that_is_pinned_or_managed_is_used_in_place_by_the_host) {
  int is_concurrent = 0;
  CUdevice device = 0;
  ASSERT_OK(interop_cuda_device_get_native(test_device(), &device));
  CU(cuDeviceGetAttribute(&is_concurrent, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, device));
  check_used_in_place(INTEROP_BUFFER_PINNED_HOST, true);
  check_used_in_place(INTEROP_BUFFER_MANAGED, is_concurrent);
}

Test(allocation, that_is_managed_is_copied_for_the_host_without_concurrent_access) {
  require_double();
  fake->set_attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 0);
  check_used_in_place(INTEROP_BUFFER_MANAGED, false);
}
