/* CUDA and OpenCL on one GPU. Beside the double, an OpenCL layer makes PoCL's device that GPU. */
#include "suite.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

CUDA_SUITE(sharing);

enum { CUDA, OPENCL, STEPS = 8, LARGE_COUNT = (1 << 19) + COUNT /* just past one unit of exportable memory */ };

static interop_queue *queues[2];
static interop_kernel *mix_in[2];

static void open_both(void) {
  interop_device *devices[16], *twin = NULL;
  size_t total = 0;
  ASSERT_OK(interop_device_list(COUNT_OF(devices), devices, &total));
  for (size_t i = 0; i < total && i < COUNT_OF(devices); i++)
    if (devices[i] != test_device() && interop_device_is_same_hardware(devices[i], test_device())) twin = devices[i];
  if (!twin) cr_skip_test("needs an OpenCL device on the same GPU");
  queues[CUDA] = test_queue();
  queues[OPENCL] = queue_on(NULL, twin);
  for (int side = CUDA; side <= OPENCL; side++)
    mix_in[side] = test_kernel(interop_queue_get_context(queues[side]), "mix_in");
}

static void close_both(void) {
  for (int side = CUDA; side <= OPENCL; side++) {
    interop_kernel_release(mix_in[side]);
    interop_queue_release(queues[side]);
  }
}

static interop_route route_from(int home, uint32_t flags) {
  interop_route route = INTEROP_ROUTE_SAME_MEMORY;
  ASSERT_OK(interop_queue_get_route(queues[home], queues[!home], flags, &route));
  return route;
}

/* The buffer starts out as ones. Gives what it holds in the end, when OpenCL has had the last turn. */
static uint32_t take_turns(interop_buffer *buffer) {
  uint32_t expected = 1;
  for (uint32_t step = 0; step < STEPS; step++) {
    ASSERT_OK(test_launch(queues[step % 2], mix_in[step % 2], buffer, step));
    expected = mixed(expected, step);
  }
  return expected;
}

static void round_trip(int home, size_t count, uint32_t flags) {
  interop_buffer *buffer = buffer_of_kind(queues[home], count, flags, 1);
  const uint32_t expected = take_turns(buffer);
  ASSERT_FILLED(queues[CUDA], buffer, expected);
  ASSERT_FILLED(queues[OPENCL], buffer, expected);
  interop_buffer_release(buffer);
}

Test(sharing, a_shareable_buffer_is_one_memory_for_both) {
  open_both();
  for (int home = CUDA; home <= OPENCL; home++) {
    CHECK_EQUAL(route_from(home, INTEROP_BUFFER_SHAREABLE), INTEROP_ROUTE_SHARED);
    round_trip(home, LARGE_COUNT, INTEROP_BUFFER_SHAREABLE);
  }
  /* The only copies are the two reads, and the second buffer gets the memory of the first. */
  if (fake) CHECK(fake->calls("cuMemcpyAsync") == 2 && fake->calls("cuMemExportToShareableHandle") == 1);
  close_both();
}

Test(sharing, any_other_buffer_is_copied_on_the_device) {
  open_both();
  for (int home = CUDA; home <= OPENCL; home++) {
    CHECK_EQUAL(route_from(home, 0), INTEROP_ROUTE_DEVICE_COPY);
    round_trip(home, LARGE_COUNT, 0);
  }
  if (fake)
    CHECK(fake->calls("cuMemCreate") == 1 && fake->calls("cuMemHostAlloc") + fake->calls("cuMemHostRegister") == 0);
  close_both();
}

Test(sharing, an_adopted_pointer_gets_opencls_writes_back_on_release) {
  open_both();
  enter_primary();
  const CUdeviceptr address = new_words(stream_of(queues[CUDA]), 1);
  interop_buffer *buffer = wrap_words(queues[CUDA], address, INTEROP_BORROW);
  const uint32_t expected = take_turns(buffer);
  interop_buffer_release(buffer);
  ASSERT_RAW_FILLED(stream_of(queues[CUDA]), address, expected);
  CU(cuMemFree(address));
  if (fake) CHECK_EQUAL(fake->calls("cuMemCreate"), 1);
  close_both();
}

/* Only the migration uses the shared memory on OpenCL's side here, and no command. */
static void check_refusal_fails_the_reader(const char *function) {
  require_double();
  const char *layers = getenv("INTEROP_TEST_STACKED_LAYERS");
  if (!layers) cr_skip_test("needs the layer that refuses hand-overs");
  setenv("OPENCL_LAYERS", layers, 1);
  setenv("QUIRKS_ACT_AS", "hand_over", 1);
  setenv("QUIRKS_REFUSE_FUNCTION", function, 1);
  open_both();
  uint32_t words[COUNT];
  interop_buffer *buffer = test_buffer(queues[OPENCL], COUNT, 1);
  ASSERT_OK(interop_queue_read(queues[CUDA], buffer, 0, SIZE, words));
  ASSERT_ERROR(DRIVER, function, interop_queue_wait(queues[CUDA]));
  interop_buffer_release(buffer);
  close_both();
}

Test(sharing, a_refused_acquisition_in_a_migration_fails_the_reader) {
  check_refusal_fails_the_reader("clEnqueueAcquireExternalMemObjectsKHR");
}

Test(sharing, a_refused_release_in_a_migration_fails_the_reader) {
  check_refusal_fails_the_reader("clEnqueueReleaseExternalMemObjectsKHR");
}

static void every_round_trip(void) {
  for (int home = CUDA; home <= OPENCL; home++) {
    round_trip(home, COUNT, 0);
    round_trip(home, COUNT, INTEROP_BUFFER_SHAREABLE);
  }
}

Test(sharing, when_disabled_gives_the_same_results_through_the_host) {
  setenv("INTEROP_DISABLE", "sharing", 1);
  open_both();
  CHECK_EQUAL(route_from(CUDA, INTEROP_BUFFER_SHAREABLE), INTEROP_ROUTE_STAGED);
  every_round_trip();
  if (fake) CHECK_EQUAL(fake->calls("cuMemExportToShareableHandle"), 0);
  close_both();
}

static size_t open_descriptors(void) {
  size_t count = 0;
  DIR *folder = opendir("/proc/self/fd");
  CHECK(folder);
  while (readdir(folder)) count++;
  closedir(folder);
  return count;
}

/* OpenCL destroys released memory in its own time. */
static void check_nothing_is_left(size_t descriptors) {
  for (int tries = 0; open_descriptors() > descriptors && tries < 5000; tries++) usleep(1000);
  cr_assert_leq(open_descriptors(), descriptors, "%zu descriptors, from %zu", open_descriptors(), descriptors);
  if (fake) CHECK_EQUAL(fake->live(CUDA_DOUBLE_PHYSICAL_MEMORY) + fake->live(CUDA_DOUBLE_ADDRESS_RANGE), 0);
}

Test(sharing, leaks_no_descriptor) {
  setenv("INTEROP_DISABLE", "pools", 1);
  open_both();
  every_round_trip();
  const size_t descriptors = open_descriptors();
  for (int round = 0; round < 10; round++) every_round_trip();
  check_nothing_is_left(descriptors);
  close_both();
}

Test(sharing, that_the_driver_refuses_at_any_step_falls_back_to_the_host) {
  static const char *const steps[] = {"cuMemCreate", "cuMemAddressReserve", "cuMemMap", "cuMemSetAccess",
                                      "cuMemExportToShareableHandle"};
  require_double();
  setenv("INTEROP_DISABLE", "pools", 1);
  open_both();
  every_round_trip();
  const size_t descriptors = open_descriptors();
  for (size_t i = 0; i < 2 * COUNT_OF(steps); i++) {
    fake->fail_call(steps[i / 2], 1, CUDA_ERROR_NOT_SUPPORTED);
    round_trip(i % 2 ? OPENCL : CUDA, COUNT, 0);
    CHECK(fake->failed_call());
  }
  check_nothing_is_left(descriptors);
  close_both();
}

/* New contents are undefined, but reused memory is the same memory. */
static void leave_behind(int home, size_t count, uint32_t value) {
  interop_buffer *buffer = buffer_of_kind(queues[home], count, INTEROP_BUFFER_SHAREABLE, 0);
  test_fill(queues[OPENCL], buffer, value);
  ASSERT_FILLED(queues[CUDA], buffer, value);
  interop_buffer_release(buffer);
  for (int side = CUDA; side <= OPENCL; side++) ASSERT_OK(interop_queue_wait(queues[side]));
}

static struct raw_span lend_to_opencl(interop_buffer *buffer) {
  struct raw_span span;
  ASSERT_OK(raw_for(INTEROP_BACKEND_OPENCL)->buffer_get_native(buffer, queues[OPENCL], INTEROP_READ, &span));
  return span;
}

Test(sharing, is_set_up_once_for_buffers_that_follow_each_other_even_if_their_handles_were_lent) {
  open_both();
  leave_behind(CUDA, (size_t)8 * COUNT, 0xc0ffee);
  for (size_t round = 1; round <= 8; round++) {
    interop_buffer *buffer = NULL;
    ASSERT_OK(
        interop_buffer_create(queues[round % 2], round * COUNT, sizeof(uint32_t), INTEROP_BUFFER_SHAREABLE, &buffer));
    ASSERT_FILLED(queues[OPENCL], buffer, 0xc0ffee);
    void *handle = lend_to_opencl(buffer).handle;
    ASSERT_OK(interop_queue_wait(queues[OPENCL]));
    /* PoCL lets go a moment after its command has finished, and until then looks like a user who kept the handle. */
    const struct raw_place place = raw_queue_of(queues[OPENCL]).place;
    for (int i = 0; i < 1000 && raw_for(INTEROP_BACKEND_OPENCL)->references(place, RAW_MEMORY, handle) > 1; i++)
      usleep(1000);
    interop_buffer_release(buffer);
    for (int side = CUDA; side <= OPENCL; side++) ASSERT_OK(interop_queue_wait(queues[side]));
  }
  if (fake) CHECK(fake->calls("cuMemCreate") == 1 && fake->calls("cuMemExportToShareableHandle") == 1);
  close_both();
}

Test(sharing, never_reuses_memory_whose_handle_or_sub_buffer_a_user_has_retained) {
  open_both();
  const struct raw *opencl = raw_for(INTEROP_BACKEND_OPENCL);
  for (size_t is_view = 0; is_view < 2; is_view++) {
    interop_buffer *buffer = buffer_of_kind(queues[CUDA], (size_t)2 * COUNT, INTEROP_BUFFER_SHAREABLE, 5);
    interop_buffer *lent = is_view ? test_view(buffer, 0, SIZE) : interop_buffer_retain(buffer);
    const struct raw_span span = lend_to_opencl(lent);
    opencl->retain(RAW_MEMORY, span.handle);
    interop_buffer_release(lent);
    interop_buffer_release(buffer);
    for (int side = CUDA; side <= OPENCL; side++) ASSERT_OK(interop_queue_wait(queues[side]));

    leave_behind(CUDA, (size_t)2 * COUNT, 6);
    uint32_t words[COUNT];
    const struct raw_queue queue = raw_queue_of(queues[OPENCL]);
    opencl->read(queue, span, SIZE, words);
    ASSERT_WORDS(words, COUNT, 5);
    opencl->destroy(queue.place, RAW_MEMORY, span.handle);
  }
  close_both();
}

Test(sharing, keeps_a_bounded_amount_and_gives_it_back_when_memory_runs_out) {
  enum { UNIT = 2 << 20, UNITS = 32, KEPT = UNITS / 8 };
  require_double();
  fake->set_memory_size((size_t)UNITS * UNIT);
  open_both();
  interop_buffer *buffers[UNITS / 2];
  for (size_t i = 0; i < COUNT_OF(buffers); i++)
    buffers[i] = buffer_of_kind(queues[OPENCL], COUNT, INTEROP_BUFFER_SHAREABLE, 1);
  for (size_t i = 0; i < COUNT_OF(buffers); i++) interop_buffer_release(buffers[i]);
  ASSERT_OK(interop_queue_wait(queues[OPENCL]));
  CHECK_EQUAL(fake->live(CUDA_DOUBLE_PHYSICAL_MEMORY), KEPT);
  interop_buffer_release(test_buffer(queues[CUDA], (size_t)(UNITS - 1) * UNIT / sizeof(uint32_t), 0));
  CHECK_EQUAL(fake->live(CUDA_DOUBLE_PHYSICAL_MEMORY), 0);
  close_both();
}

Test(sharing, keeps_no_import_in_a_context_that_has_ended) {
  open_both();
  const struct raw *opencl = raw_for(INTEROP_BACKEND_OPENCL);
  interop_device *twin = interop_queue_get_device(queues[OPENCL]);
  const struct raw_place place = {twin, opencl->context_create(twin)};
  interop_context *context = NULL;
  ASSERT_OK(opencl->adopt(RAW_CONTEXT,
                          &(struct raw_adoption){.handle = place.context, .ownership = INTEROP_BORROW, .device = twin},
                          &context));
  interop_queue *queue = queue_on(context, twin);
  interop_buffer *buffer = buffer_of_kind(queue, COUNT, INTEROP_BUFFER_SHAREABLE, 3);
  ASSERT_FILLED(queue, buffer, 3);
  interop_buffer_release(buffer);
  ASSERT_OK(interop_queue_wait(queue));
  interop_queue_release(queue);
  interop_context_release(context);
  for (int tries = 0; opencl->references(place, RAW_CONTEXT, place.context) > 1 && tries < 5000; tries++) usleep(1000);
  CHECK_EQUAL(opencl->references(place, RAW_CONTEXT, place.context), 1);
  opencl->destroy(place, RAW_CONTEXT, place.context);
  round_trip(OPENCL, COUNT, INTEROP_BUFFER_SHAREABLE);
  close_both();
}

Test(sharing, keeps_no_import_of_memory_whose_context_has_ended) {
  open_both();
  interop_device *device = test_device();
  size_t descriptors = 0;
  for (int round = 0; round < 8; round++) {
    interop_context *context = NULL;
    ASSERT_OK(interop_context_create(1, &device, &context));
    interop_queue *queue = queue_on(context, device);
    interop_buffer *buffer = buffer_of_kind(queue, COUNT, INTEROP_BUFFER_SHAREABLE, (uint32_t)round);
    ASSERT_FILLED(queues[OPENCL], buffer, (uint32_t)round);
    interop_buffer_release(buffer);
    ASSERT_OK(interop_queue_wait(queue));
    interop_queue_release(queue);
    interop_context_release(context);
    if (round == 0) descriptors = open_descriptors();
  }
  check_nothing_is_left(descriptors);
  close_both();
}

Test(sharing, a_cpu_device_is_copied_to_and_from_with_no_staging) {
  require_double();
  setenv("INTEROP_DISABLE", "sharing", 1);
  open_both();
  CHECK_EQUAL(route_from(CUDA, 0), INTEROP_ROUTE_STAGED);
  round_trip(CUDA, LARGE_COUNT, 0);
  CHECK_EQUAL(fake->calls("cuMemHostAlloc"), 0);
  CHECK_EQUAL(fake->calls("cuMemHostRegister"), 1);
  close_both();
}

Test(sharing, a_regions_window_is_not_shared_unless_the_buffer_is_shareable) {
  require_double();
  open_both();
  for (size_t is_shareable = 0; is_shareable < 2; is_shareable++) {
    interop_buffer *whole = buffer_of_kind(queues[CUDA], 2 * COUNT, is_shareable ? INTEROP_BUFFER_SHAREABLE : 0, 1);
    interop_buffer *region = test_region(whole, SIZE, SIZE);
    const size_t copies = fake->calls("cuMemcpyAsync");
    const uint32_t expected = take_turns(region);
    ASSERT_FILLED(queues[OPENCL], region, expected);
    CHECK_EQUAL(fake->calls("cuMemCreate"), is_shareable);
    CHECK_EQUAL(fake->calls("cuMemcpyAsync") == copies, is_shareable);
    interop_buffer_release(region);
    interop_buffer_release(whole);
    ASSERT_OK(interop_queue_wait(queues[OPENCL]));
  }
  close_both();
}
