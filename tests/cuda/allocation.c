/* Where buffers' memory comes from, and when it goes back. */
#include "suite.h"

#include <stdlib.h>
#include <unistd.h>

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

static size_t used_memory(void) {
  size_t available = 0, total = 0;
  enter_primary();
  CU(cuMemGetInfo(&available, &total));
  return total - available;
}

static void check_pool_keeps(size_t expected, size_t memory_size) {
  require_double();
  fake->set_memory_size(memory_size);
  interop_queue *queue = test_queue();
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_create(queue, expected + SIZE, 1, 0, &buffer));
  interop_buffer_release(buffer);
  CU(cuStreamSynchronize(stream_of(queue)));
  CHECK_EQUAL(used_memory(), expected);
  interop_queue_release(queue);
}

Test(allocation, from_the_pool_is_kept_up_to_a_sixteenth_of_the_device) { check_pool_keeps(1 << 20, 16 << 20); }

Test(allocation, from_the_pool_is_kept_up_to_a_gibibyte) { check_pool_keeps(1 << 30, (size_t)64 << 30); }

/* Regions' windows on the host are pinned from 1 MiB up. */
Test(allocation, of_pinned_windows_is_kept_up_to_an_eighth_of_the_device) {
  enum { WINDOW = 1 << 20, WINDOWS = 4, KEPT = 2 };
  require_double();
  fake->set_memory_size((size_t)8 * KEPT * WINDOW);
  interop_queue *queue = test_queue();
  interop_buffer *buffer = test_buffer(queue, (size_t)WINDOWS * WINDOW / sizeof(uint32_t), 1), *regions[WINDOWS];
  for (size_t round = 0; round < 2; round++) {
    for (size_t i = 0; i < WINDOWS; i++) {
      void *data = NULL;
      regions[i] = test_region(buffer, i * WINDOW, WINDOW);
      ASSERT_OK(interop_buffer_map(regions[i], INTEROP_READ, &data));
      ASSERT_OK(interop_buffer_unmap(regions[i], data));
    }
    CHECK_EQUAL(fake->calls("cuMemHostAlloc"), WINDOWS + round * (WINDOWS - KEPT));
    for (size_t i = 0; i < WINDOWS; i++) interop_buffer_release(regions[i]);
    while (fake->calls("cuMemFreeHost") < (round + 1) * (WINDOWS - KEPT)) usleep(100);
  }
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

static interop_buffer *wrap_most_of(size_t memory_size, void **bytes) {
  interop_buffer *buffer = NULL;
  CHECK((*bytes = calloc(3, memory_size / 4)));
  ASSERT_OK(interop_buffer_make_from_host(*bytes, memory_size / 4 * 3, 1, INTEROP_READ_WRITE, &buffer));
  return buffer;
}

Test(allocation, away_from_home_is_of_the_whole_but_for_a_region_and_is_never_evicted) {
  enum { MEMORY = 1 << 20 };
  require_double();
  fake->set_memory_size(MEMORY);
  interop_queue *queue = test_queue();
  void *bytes[2];
  interop_buffer *first = wrap_most_of(MEMORY, &bytes[0]), *second = wrap_most_of(MEMORY, &bytes[1]);
  interop_buffer *view = test_view(second, 0, SIZE), *region = test_region(second, 0, SIZE);
  char byte = 0;
  ASSERT_OK(interop_queue_read(queue, first, 0, 1, &byte));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(used_memory(), interop_buffer_get_size(first));
  ASSERT_ERROR(OUT_OF_MEMORY, "memory", interop_queue_read(queue, view, 0, 1, &byte));
  ASSERT_FILLED(queue, region, 0);
  CHECK_EQUAL(used_memory(), interop_buffer_get_size(first) + SIZE);
  interop_buffer_release(first);
  ASSERT_FILLED(queue, view, 0);
  interop_buffer_release(region);
  interop_buffer_release(view);
  interop_buffer_release(second);
  interop_queue_release(queue);
  for (size_t i = 0; i < COUNT_OF(bytes); i++) free(bytes[i]);
}

Test(allocation, by_a_submission_runs_no_destroy_of_a_released_graph_to_make_room) {
  enum { MEMORY = 1 << 20 };
  require_double();
  fake->set_memory_size(MEMORY);
  interop_queue *queue = test_queue();
  void *bytes = NULL;
  interop_buffer *recorded = test_buffer(queue, MEMORY / 2 / sizeof(uint32_t), 1), *next = wrap_most_of(MEMORY, &bytes);
  const interop_arg use = interop_arg_buffer(recorded, INTEROP_READ);
  interop_graph *graph = NULL;
  atomic_int destroys = 0;
  ASSERT_OK(interop_queue_begin_recording(queue));
  ASSERT_OK(interop_queue_native_command(queue, &(interop_callback){do_nothing, &destroys, 0, count_call}, 1, &use));
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  struct gate *gate = gate_close(queue, NULL);
  ASSERT_OK(interop_queue_replay(queue, graph));
  interop_event *replayed = test_event(queue);
  interop_buffer_release(recorded);
  interop_graph_release(graph);
  gate_open(gate);
  poll_until_finished(replayed);
  const int destroys_before = destroys;
  const interop_status status = interop_queue_fill(queue, next, "x", 1);
  CHECK_EQUAL(destroys, destroys_before);
  if (!destroys) ASSERT_ERROR(OUT_OF_MEMORY, "memory", status);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(destroys, 1);
  ASSERT_OK(interop_queue_fill(queue, next, "x", 1));
  interop_event_release(replayed);
  interop_buffer_release(next);
  interop_queue_release(queue);
  free(bytes);
}
