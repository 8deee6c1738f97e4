/* What the library does about single drivers, on a layer that plays them. The layer aborts where they would crash. */
#include "../drivers/opencl/quirks.h"
#include "pending.h"
#include "probe.h"
#include "raw_opencl.h"

static void skip_without_layer(void) {
  if (!quirks_are_loaded()) skip_test("it needs the layer that plays other drivers");
}

SUITE_WITH(opencl_workarounds, skip_without_layer, NULL);

static void act_as(const char *driver) {
  setenv("QUIRKS_ACT_AS", driver, 1);
  skip_unless_opencl();
}

static size_t alignment(void) { return interop_device_get_info(test_device())->view_alignment; }

/* All such views overlap. Unless a view is kept, its sub-buffer is all that stays. */
static interop_buffer *lend_sub_buffer(interop_queue *queue, interop_buffer *whole, size_t units) {
  interop_buffer *view = test_view(whole, 0, units * alignment());
  ASSERT_OK(interop_opencl_buffer_get_native(view, queue, INTEROP_READ, &(cl_mem){NULL}, NULL));
  return view;
}

static void check_sub_buffers_are_stacked(interop_queue *queue) {
  OWNED(buffer) x = test_buffer(queue, 16 * alignment(), 1);
  interop_buffer *views[] = {lend_sub_buffer(queue, x, 1), lend_sub_buffer(queue, x, 2), lend_sub_buffer(queue, x, 1)};
  for (size_t i = 0; i < COUNT_OF(views); i++) interop_buffer_release(views[i]);
  CHECK_EQUAL(quirks()->sub_buffers, 2);

  OWNED(buffer) kept = lend_sub_buffer(queue, x, 3);
  for (size_t units = 4; units <= 32; units++) interop_buffer_release(lend_sub_buffer(queue, x, units));
  CHECK_EQUAL(quirks()->sub_buffers, 32);
  interop_buffer_release(lend_sub_buffer(queue, x, 33));
  CHECK_EQUAL(quirks()->sub_buffers, 3 + 1);

  drop_buffer(&kept);
  drop_buffer(&x);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(quirks()->sub_buffers, 0);
}

static void *open_device_gate_soon(void *gate) {
  pause_for_others();
  device_gate_open(gate);
  return NULL;
}

static void check_borrowed_memory_loses_its_sub_buffers(interop_queue *queue) {
  cl_mem native = raw()->memory_create(raw_queue_of(queue).place, 2 * alignment());
  OWNED(buffer) x = adopt_on(queue, RAW_MEMORY, native, INTEROP_BORROW);
  interop_buffer_release(lend_sub_buffer(queue, x, 1));
  struct device_gate *gate = device_gate_close(queue);
  test_fill(queue, x, 1);
  const pthread_t opener = start_thread(open_device_gate_soon, gate);
  drop_buffer(&x);
  CHECK_EQUAL(quirks()->sub_buffers, 0);
  join_thread(opener);
  CHECK_CL(cl.ReleaseMemObject(native));
}

TEST_ALONE(opencl_workarounds, nvidias_sub_buffers_outlive_their_views_and_go_newest_first) {
  act_as("nvidia");
  OWNED(queue) queue = test_queue();
  check_sub_buffers_are_stacked(queue);
  check_borrowed_memory_loses_its_sub_buffers(queue);
}

TEST_ALONE(opencl_workarounds, nvidias_reads_and_large_writes_use_the_backlog_until_the_queue_is_lent) {
  enum { SMALL = 64 << 10 };
  static char bytes[SMALL + 1];
  static const struct {
    bool writes;
    size_t size;
    bool is_put_off;
  } cases[] = {{true, SMALL, false}, {true, SMALL + 1, true}, {false, 1, true}};
  act_as("nvidia");
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = new_buffer(queue, sizeof bytes, 0);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct device_gate *gate = device_gate_close(queue);
    RETURNS(ASSERT_OK((cases[i].writes ? interop_queue_write(queue, x, 0, cases[i].size, bytes)
                                       : interop_queue_read(queue, x, 0, cases[i].size, bytes))));
    CHECK_EQUAL(runs_at_once(queue, NULL, 0), !cases[i].is_put_off);
    device_gate_open(gate);
    ASSERT_OK(interop_queue_wait(queue));
  }

  raw_queue_of(queue);
  const pthread_t opener = start_thread(open_device_gate_soon, device_gate_close(queue));
  ASSERT_OK(interop_queue_fill(queue, x, "z", 1));
  ASSERT_OK(interop_queue_read(queue, x, 0, 1, bytes));
  CHECK_EQUAL(bytes[0], 'z');
  join_thread(opener);
}

static void *create_pointer_buffers(void *queue) {
  for (size_t size = 1; size <= 50; size++) interop_buffer_release(new_buffer(queue, size, INTEROP_BUFFER_POINTER));
  return NULL;
}

static void check_svm_allocations(interop_queue *queue) {
  quirks()->svm_refusals = 3;
  interop_buffer_release(new_buffer(queue, BYTES, INTEROP_BUFFER_POINTER));
  CHECK_EQUAL(quirks()->svm_refusals, 0);
  OWNED(queue) elsewhere = queue_elsewhere();
  const pthread_t thread = start_thread(create_pointer_buffers, elsewhere);
  create_pointer_buffers(queue);
  join_thread(thread);
}

TEST_ALONE(opencl_workarounds, nvidias_svm_is_allocated_in_turn_filled_by_copies_and_given_to_clones) {
  act_as("nvidia");
  OWNED(queue) queue = test_queue();
  check_svm_allocations(queue);
  OWNED(buffer) pointer = new_buffer(queue, BYTES, INTEROP_BUFFER_POINTER);
  OWNED(buffer) handle = test_buffer(queue, WORDS, 1);
  test_fill(queue, pointer, 2);
  /* A clone has what clSetKernelExecInfo gave the kernel, so none may be made before the first launch. */
  const int clones = quirks()->clones;
  kernel_for(queue, "add");
  CHECK_EQUAL(quirks()->clones, clones);
  for (int round = 0; round < 2; round++) {
    run_kernel(queue, "add", pointer, 10);
    run_kernel(queue, "add", handle, 20);
  }
  CHECK_EQUAL(quirks()->clones, clones + 1);
  ASSERT_FILLED(queue, pointer, 22);
  ASSERT_FILLED(queue, handle, 41);
}

static interop_queue *out_of_order_queue(void) {
  interop_queue *queue = NULL;
  cl_command_queue native =
      cl.CreateCommandQueue(raw_place_of(test_context(), test_device()).context, raw_opencl_device(test_device()),
                            CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  ASSERT_OK(interop_opencl_queue_make_from_native(NULL, native, INTEROP_TRANSFER, &queue));
  return queue;
}

TEST_ALONE(opencl_workarounds, intels_out_of_order_queues_are_polled_and_outlive_their_work) {
  act_as("intel");
  OWNED(queue) queue = out_of_order_queue();
  for (int way = 0; way < 3; way++) {
    struct device_gate *gate = device_gate_close(queue);
    OWNED(event)
    event = way == 2 ? adopt_on(queue, RAW_EVENT, raw()->event_record(raw_queue_of(queue)), INTEROP_TRANSFER)
                     : test_event(queue);
    const pthread_t opener = start_thread(open_device_gate_soon, gate);
    ASSERT_OK(way == 0 ? interop_queue_wait(queue) : interop_event_wait(event));
    CHECK(has_finished(event));
    join_thread(opener);
  }

  drop_queue(&queue);
  CHECK_EQUAL(quirks()->queue_releases, 0);
  for (int round = 0; quirks()->queue_releases == 0; round++) {
    CHECK(round < 500);
    pause_for_others();
    interop_queue_release(out_of_order_queue());
  }
}

static void check_crowd(const char *devices_of_each, size_t expected_platforms, size_t expected_devices) {
  size_t platforms = 0, devices = 0;
  setenv("INTEROP_DISABLE", "cuda,level_zero", 1);
  setenv("QUIRKS_ACT_AS", "crowd", 1);
  setenv("QUIRKS_DEVICES", devices_of_each, 1);
  ASSERT_OK(interop_platform_list(0, NULL, &platforms));
  ASSERT_OK(interop_device_list(0, NULL, &devices));
  CHECK_EQUAL(platforms, expected_platforms);
  CHECK_EQUAL(devices, expected_devices);
}

TEST_ALONE(opencl_workarounds, at_most_32_platforms_are_listed) { check_crowd("1", 32, 32); }

TEST_ALONE(opencl_workarounds, at_most_256_devices_are_listed) { check_crowd("300", 1, 256); }

TEST(opencl_workarounds, the_kernel_that_copies_pointers_is_built_once_on_first_need) {
  skip_unless_opencl();
  OWNED(queue) queue = test_queue_elsewhere();
  OWNED(queue) second = queue_on(interop_queue_get_context(queue), test_device());
  OWNED(buffer) pointer = new_buffer(queue, BYTES, INTEROP_BUFFER_POINTER);
  OWNED(buffer) handle = test_buffer(queue, WORDS, 1);
  const int before = quirks()->builds;
  test_fill(queue, pointer, 2);
  CHECK_EQUAL(quirks()->builds, before);
  copy_all(queue, handle, pointer);
  copy_all(second, pointer, handle);
  ASSERT_FILLED(queue, pointer, 2);
  CHECK_EQUAL(quirks()->builds, before + 1);
}

/* PoCL starts work without a flush, so only the count shows that other drivers would. */
TEST(opencl_workarounds, wrapping_an_event_that_is_only_queued_flushes_its_queue) {
  skip_unless_opencl();
  OWNED(queue) queue = test_queue();
  struct device_gate *gate = device_gate_close(queue);
  void *native = raw()->event_record(raw_queue_of(queue));
  const int before = quirks()->flushes;
  OWNED(event) event = adopt_on(queue, RAW_EVENT, native, INTEROP_TRANSFER);
  CHECK_EQUAL(quirks()->flushes, before + 1);
  device_gate_open(gate);
  ASSERT_OK(interop_event_wait(event));
}

TEST(opencl_workarounds, a_command_that_gets_neither_a_barrier_nor_a_wait_says_so_and_runs) {
  skip_unless_opencl();
  OWNED(queue) queue = out_of_order_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  const uint32_t two = 2;
  setenv("QUIRKS_REFUSE_BARRIERS", "1", 1);
  setenv("QUIRKS_REFUSE_FINISH", "1", 1);
  REFUSED(DRIVER, "took the command", interop_queue_fill(queue, x, &two, sizeof two));
  unsetenv("QUIRKS_REFUSE_BARRIERS");
  unsetenv("QUIRKS_REFUSE_FINISH");
  raw()->finish(raw_queue_of(queue));
  ASSERT_FILLED(queue, x, 2);
}

static int fill_and_refuse_barriers(interop_queue *queue, void *buffer) {
  const uint32_t two = 2;
  cl_mem memory = span_of(buffer, queue, INTEROP_WRITE).handle;
  setenv("QUIRKS_REFUSE_BARRIERS", "1", 1);
  return cl.EnqueueFillBuffer(raw_queue_of(queue).handle, memory, &two, sizeof two, 0, BYTES, 0, NULL, NULL);
}

TEST(opencl_workarounds, a_native_command_that_gets_no_barrier_behind_it_fails_its_queue) {
  skip_unless_opencl();
  OWNED(queue) queue = out_of_order_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  const struct raw_queue native = raw_queue_of(queue);
  ASSERT_ERROR(OUT_OF_MEMORY, "clEnqueueBarrierWithWaitList",
               submit(interop_queue_native_command, queue, fill_and_refuse_barriers, x, x, INTEROP_WRITE));
  unsetenv("QUIRKS_REFUSE_BARRIERS");
  raw()->finish(native);
  ASSERT_ERROR(OUT_OF_MEMORY, "clEnqueueBarrierWithWaitList", interop_queue_wait(queue));
}
