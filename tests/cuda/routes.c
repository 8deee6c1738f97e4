/* Which route a buffer takes, and what the driver is asked to do on each. */
#include "other_side.h"

#include <stdlib.h>

CUDA_SUITE(routes);

enum { MEBIBYTE = 1 << 20 };

static interop_route route_between(interop_queue *from, interop_queue *to, uint32_t flags) {
  interop_route route = INTEROP_ROUTE_SAME_MEMORY;
  ASSERT_OK(interop_queue_get_route(from, to, flags, &route));
  return route;
}

static void go_there_and_back(interop_queue *home, interop_queue *away, size_t size, uint32_t flags) {
  interop_buffer *buffer = buffer_of_kind(home, size / sizeof(uint32_t), flags, 1);
  ASSERT_FILLED(away, buffer, 1);
  test_fill(away, buffer, 2);
  ASSERT_FILLED(home, buffer, 2);
  interop_buffer_release(buffer);
}

static size_t pinned_allocations(void) { return fake->calls("cuMemHostAlloc") + fake->calls("cuMemHostRegister"); }

static void check_copies_each_way(interop_queue *away, interop_route route, size_t peer_copies, size_t host_copies) {
  enum { READS = 2 };
  interop_queue *home = test_queue();
  CHECK_EQUAL(route_between(home, away, 0), route);
  go_there_and_back(home, away, SIZE, 0);
  CHECK_EQUAL(fake->calls("cuMemcpyPeerAsync"), 2 * peer_copies);
  CHECK_EQUAL(fake->calls("cuMemcpyAsync"), READS + 2 * host_copies);
  CHECK_EQUAL(pinned_allocations(), host_copies > 0);
  interop_queue_release(away);
  interop_queue_release(home);
}

Test(routes, one_place_takes_no_copy) {
  require_double();
  check_copies_each_way(test_queue(), INTEROP_ROUTE_SAME_MEMORY, 0, 0);
}

Test(routes, two_contexts_on_one_gpu_take_one_copy) {
  require_double();
  check_copies_each_way(test_queue_elsewhere(), INTEROP_ROUTE_DEVICE_COPY, 1, 0);
}

Test(routes, peers_take_one_copy) {
  require_double();
  check_copies_each_way(queue_on(NULL, cuda_device(1)), INTEROP_ROUTE_PEER_COPY, 1, 0);
}

Test(routes, a_driver_that_refuses_peer_access_takes_two_copies_through_pinned_memory) {
  require_double();
  interop_queue *away = queue_on(NULL, cuda_device(1));
  fake->fail_call("cuDeviceCanAccessPeer", CUDA_DOUBLE_EVERY_CALL, CUDA_ERROR_NOT_SUPPORTED);
  check_copies_each_way(away, INTEROP_ROUTE_STAGED, 0, 2);
}

Test(routes, an_opencl_driver_that_can_not_import_memory_gets_a_staged_copy) {
  require_double();
  setenv("LAYER_ONLY_UUID", "1", 1);
  interop_queue *home = test_queue(), *away = opencl_twin_queue();
  CHECK(interop_device_is_same_hardware(interop_queue_get_device(home), interop_queue_get_device(away)));
  CHECK_EQUAL(route_between(home, away, INTEROP_BUFFER_SHAREABLE), INTEROP_ROUTE_STAGED);
  go_there_and_back(home, away, SIZE, INTEROP_BUFFER_SHAREABLE);
  interop_queue_release(away);
  interop_queue_release(home);
}

Test(routes, a_shareable_buffer_that_the_driver_refuses_takes_the_next_route) {
  static const char *const steps[] = {"cuMemCreate", "cuMemMap", "cuMemExportToShareableHandle"};
  require_double();
  setenv("INTEROP_DISABLE", "pools", 1);
  interop_queue *queues[] = {test_queue(), opencl_twin_queue()};
  for (size_t i = 0; i < 4 * COUNT_OF(steps); i++) {
    fake->fail_call(steps[i / 4], i & 2 ? CUDA_DOUBLE_EVERY_CALL : 1, CUDA_ERROR_NOT_SUPPORTED);
    go_there_and_back(queues[i % 2], queues[1 - i % 2], SIZE, INTEROP_BUFFER_SHAREABLE);
    CHECK(fake->failed_call());
  }
  for (size_t i = 0; i < COUNT_OF(queues); i++) interop_queue_release(queues[i]);
}

Test(routes, shared_memory_is_waited_for_on_the_host_but_not_by_the_submitter) {
  interop_queue *opencl = opencl_twin_queue(), *cuda = test_queue();
  interop_buffer *buffer = buffer_of_kind(cuda, COUNT, INTEROP_BUFFER_SHAREABLE, 1);
  uint32_t words[COUNT];
  ASSERT_FILLED(opencl, buffer, 1);
  struct hold *hold = hold_queue(cuda);
  test_fill(cuda, buffer, 2);
  ASSERT_OK(interop_queue_read(opencl, buffer, 0, SIZE, words));
  interop_event *read = test_event(opencl);
  CHECK(!has_finished(read));
  let_go(hold);
  ASSERT_OK(interop_event_wait(read));
  ASSERT_WORDS(words, COUNT, 2);
  interop_event_release(read);
  interop_buffer_release(buffer);
  interop_queue_release(cuda);
  interop_queue_release(opencl);
}

static void check_shares_nothing(interop_queue *cuda, interop_queue *opencl) {
  for (uint32_t flags = 0; flags <= INTEROP_BUFFER_SHAREABLE; flags += INTEROP_BUFFER_SHAREABLE) {
    CHECK_EQUAL(route_between(cuda, opencl, flags), INTEROP_ROUTE_STAGED);
    go_there_and_back(cuda, opencl, SIZE, flags);
  }
  CHECK_EQUAL(fake->calls("cuMemExportToShareableHandle"), 0);
  interop_queue_release(cuda);
  interop_queue_release(opencl);
}

Test(routes, opencl_shares_nothing_with_another_gpu) {
  require_double();
  check_shares_nothing(queue_on(NULL, cuda_device(1)), opencl_twin_queue());
}

Test(routes, an_opencl_context_of_two_devices_shares_nothing) {
  require_double();
  setenv("POCL_DEVICES", "pthread pthread cpu cpu", 1);
  interop_queue *twin = opencl_twin_queue();
  interop_device *devices[8], *device = interop_queue_get_device(twin);
  interop_context *context = NULL;
  size_t count = 0;
  interop_queue_release(twin);
  ASSERT_OK(interop_platform_get_devices(interop_device_get_platform(device), COUNT_OF(devices), devices, &count));
  if (count < 2) cr_skip_test("needs two devices of one OpenCL platform");
  ASSERT_OK(interop_context_create(2, devices, &context));
  check_shares_nothing(test_queue(), queue_on(context, device));
  interop_context_release(context);
}

Test(routes, a_shareable_buffer_on_opencl_starts_the_primary_context) {
  interop_queue *opencl = opencl_twin_queue();
  for (uint32_t flags = 0; flags <= INTEROP_BUFFER_SHAREABLE; flags += INTEROP_BUFFER_SHAREABLE) {
    unsigned context_flags = 0;
    int is_active = 0;
    interop_buffer *buffer = buffer_of_kind(opencl, COUNT, flags, 1);
    CU(cuDevicePrimaryCtxGetState(0, &context_flags, &is_active));
    CHECK_EQUAL(is_active, flags != 0);
    interop_buffer_release(buffer);
  }
  interop_queue_release(opencl);
}

/* Staging is registered with CUDA once and then kept, so each case comes before any that stages. */
Test(routes, a_cpu_device_takes_one_copy_from_a_mebibyte_up_and_is_pinned_after_cudas_default_context) {
  require_double();
  setenv("INTEROP_DISABLE", "sharing", 1);
  interop_queue *cuda = test_queue(), *elsewhere = test_queue_elsewhere(), *cpu = opencl_twin_queue();
  go_there_and_back(cpu, cuda, MEBIBYTE, 0);
  go_there_and_back(elsewhere, cpu, MEBIBYTE, 0);
  CHECK_EQUAL(pinned_allocations(), 0);
  go_there_and_back(cuda, cpu, MEBIBYTE, 0);
  CHECK_EQUAL(pinned_allocations(), 1);
  go_there_and_back(cpu, cuda, MEBIBYTE - sizeof(uint32_t), 0);
  CHECK_EQUAL(pinned_allocations(), 2);
  interop_queue_release(cpu);
  interop_queue_release(elsewhere);
  interop_queue_release(cuda);
}

/* Creates and releases shareable buffers that each of the queues has mapped, and counts the allocations left. */
static size_t count_shared_memory_kept(size_t size, size_t buffer_count, size_t queue_count, interop_queue **queues) {
  interop_buffer *buffers[160];
  interop_queue *cuda = test_queue();
  for (size_t i = 0; i < buffer_count; i++) {
    ASSERT_OK(interop_buffer_create(cuda, size, 1, INTEROP_BUFFER_SHAREABLE, &buffers[i]));
    for (size_t j = 0; j < queue_count; j++) ASSERT_OK(interop_queue_write(queues[j], buffers[i], 0, 1, "x"));
  }
  for (size_t j = 0; j < queue_count; j++) ASSERT_OK(interop_queue_wait(queues[j]));
  for (size_t i = 0; i < buffer_count; i++) interop_buffer_release(buffers[i]);
  ASSERT_OK(interop_queue_wait(cuda));
  interop_queue_release(cuda);
  return fake->live(CUDA_DOUBLE_PHYSICAL_MEMORY);
}

Test(routes, shared_memory_is_kept_up_to_256_mebibytes_of_its_rounded_size) {
  require_double();
  fake->set_memory_size((size_t)8 << 30);
  CHECK_EQUAL(count_shared_memory_kept((size_t)30 * MEBIBYTE + 1, 10, 0, NULL), 256 / 32);
}

Test(routes, shared_memory_is_kept_up_to_256_allocations_and_mappings) {
  enum { MAPPINGS = 3 };
  require_double();
  fake->set_memory_size((size_t)8 << 30);
  interop_queue *twin = opencl_twin_queue(), *queues[MAPPINGS];
  interop_device *device = interop_queue_get_device(twin);
  for (size_t i = 0; i < MAPPINGS; i++) {
    interop_context *context = NULL;
    ASSERT_OK(interop_context_create(1, &device, &context));
    queues[i] = queue_on(context, device);
    interop_context_release(context);
  }
  const size_t kept = count_shared_memory_kept(SIZE, 70, MAPPINGS, queues);
  CHECK(kept >= 256 / (1 + MAPPINGS) - 1 && kept <= 256 / (1 + MAPPINGS) + 1);
  for (size_t i = 0; i < MAPPINGS; i++) interop_queue_release(queues[i]);
  interop_queue_release(twin);
}

Test(routes, a_box_is_one_strided_copy_and_its_narrow_rows_are_packed_for_a_trip) {
  enum { ROWS = COUNT / 2 };
  require_double();
  interop_queue *home = test_queue(), *away = queue_on(NULL, cuda_device(1));
  interop_buffer *from = test_buffer(home, COUNT, 1);
  interop_queue *const queues[] = {home, away};
  for (size_t is_away = 0; is_away < 2; is_away++) {
    interop_buffer *to = test_buffer(queues[is_away], ROWS, 0);
    ASSERT_OK(interop_queue_copy_box(queues[is_away], to, &(interop_box){0}, from, &(interop_box){0, 8, 0},
                                     (size_t[]){4, ROWS, 1}));
    ASSERT_FILLED(queues[is_away], to, 1);
    CHECK_EQUAL(fake->calls("cuMemcpyPeerAsync"), is_away);
    CHECK_EQUAL(fake->calls("cuMemcpy3DAsync"), is_away ? 1 + 3 : 1); /* packing, spreading out, and the copy itself */
    interop_buffer_release(to);
  }
  interop_buffer_release(from);
  interop_queue_release(away);
  interop_queue_release(home);
}
