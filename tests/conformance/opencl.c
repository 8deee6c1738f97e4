/* What only OpenCL has: user events, out-of-order queues, sub-buffers, and handles that know their context. */
#include "objects.h"
#include "probe.h"
#include "raw_opencl.h"

SUITE_WITH(opencl, skip_unless_opencl, NULL);

static interop_event *adopt_user_event(interop_queue *queue, cl_event *native) {
  *native = cl.CreateUserEvent(raw_queue_of(queue).place.context, NULL);
  return adopt_on(queue, RAW_EVENT, *native, INTEROP_BORROW);
}

static void complete(cl_event native, cl_int status) {
  CHECK_CL(cl.SetUserEventStatus(native, status));
  CHECK_CL(cl.ReleaseEvent(native));
}

static void check_user_events(interop_queue *home, interop_queue *peer) {
  static const size_t orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
  for (uint32_t order = 0; order < COUNT_OF(orders); order++) {
    cl_event natives[3], same = NULL;
    for (size_t i = 0; i < 3; i++) {
      OWNED(event) event = adopt_user_event(home, &natives[i]);
      ASSERT_OK(interop_opencl_event_get_native(event, &same));
      CHECK(same == natives[i] && !has_finished(event));
      ASSERT_OK(interop_queue_depend_on(peer, event));
    }
    OWNED(buffer) x = test_buffer(peer, WORDS, order);
    OWNED(event) filled = test_event(peer);
    for (size_t i = 0; i < 3; i++) {
      CHECK(!has_finished(filled));
      complete(natives[orders[order][i]], CL_COMPLETE);
    }
    ASSERT_FILLED(peer, x, order);
  }
}

TEST(opencl, pending_user_events_hold_any_queue_until_all_are_complete) { for_each_peer(check_user_events); }

static void *complete_soon(void *native) {
  usleep(20000);
  CHECK_CL(cl.SetUserEventStatus(native, CL_COMPLETE));
  return NULL;
}

TEST(opencl, a_pending_user_event_keeps_commands_in_the_backlog_and_a_flush_waiting) {
  skip_unless_thread_safe();
  OWNED(queue) queue = test_queue();
  cl_event native = NULL;
  OWNED(event) event = adopt_user_event(queue, &native);
  ASSERT_OK(interop_queue_depend_on(queue, event));
  CHECK(!runs_at_once(queue, NULL, 0));
  const pthread_t completer = start_thread(complete_soon, native);
  ASSERT_OK(interop_queue_flush(queue));
  CHECK(has_finished(event));
  join_thread(completer);
  CHECK_CL(cl.ReleaseEvent(native));
}

TEST(opencl, a_user_event_that_fails_before_or_after_submission_fails_its_dependents) {
  OWNED(queue) queue = test_queue();
  for (int early = 0; early < 2; early++) {
    cl_event native = NULL;
    atomic_int runs = 0;
    OWNED(event) event = adopt_user_event(queue, &native);
    if (early) complete(native, -5);
    (void)interop_queue_depend_on(queue, event);
    (void)submit(interop_queue_native_command, queue, count_run, &runs, NULL, 0);
    if (!early) complete(native, -5);
    CHECK(interop_queue_wait(queue) != INTEROP_OK);
    CHECK(interop_last_error()->backend == INTEROP_BACKEND_OPENCL && interop_last_error()->native_code < 0);
    bool finished = false;
    CHECK(interop_event_query(event, &finished) != INTEROP_OK && interop_event_wait(event) != INTEROP_OK);
    ASSERT_OK(interop_queue_clear_error(queue));
    CHECK_EQUAL(runs, 0);
  }
}

TEST(opencl, a_native_command_is_submitted_without_waiting_for_its_device_work) {
  if (strstr(interop_device_get_info(test_device())->name, "Oclgrind")) skip_test("it blocks in clFlush");
  OWNED(queue) queue = test_queue();
  OWNED(queue) reader = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  const struct raw_queue native = raw_queue_of(queue);
  cl_event hold = cl.CreateUserEvent(native.place.context, NULL);
  CHECK_CL(cl.EnqueueMarkerWithWaitList(native.handle, 1, &hold, NULL));
  ASSERT_OK(native_fill(queue, x, INTEROP_WRITE, 2, 0));
  OWNED(event) written = test_event(queue);
  OWNED(buffer) copy = new_buffer(reader, BYTES, 0);
  copy_all(reader, copy, x);
  OWNED(event) copied = test_event(reader);
  CHECK(!has_finished(written) && !has_finished(copied));
  complete(hold, CL_COMPLETE);
  ASSERT_FILLED(reader, copy, 2);
}

TEST(opencl, an_out_of_order_queue_runs_library_commands_in_order) {
  const struct raw_place place = raw_place_of(test_context(), test_device());
  cl_command_queue native = cl.CreateCommandQueue(place.context, raw_opencl_device(place.device),
                                                  CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  if (!native) skip_test("the device has no out-of-order queues");
  OWNED(queue) queue = NULL;
  ASSERT_OK(interop_opencl_queue_make_from_native(NULL, native, INTEROP_TRANSFER, &queue));
  OWNED(buffer) x = new_buffer(queue, BYTES, 0);
  OWNED(buffer) y = new_buffer(queue, BYTES, 0);
  for (uint32_t round = 0; round < 10; round++) {
    test_fill(queue, x, round);
    run_kernel(queue, "slow_add", x, 1);
    run_kernel(queue, "mix_in", x, 2);
    native_slow_add(queue, x, 3);
    copy_all(queue, y, x);
    ASSERT_OK(native_fill(queue, x, INTEROP_WRITE, 4, 0));
    run_sum(queue, y, y, x);
    ASSERT_FILLED(queue, y, mixed(round + 1, 2) + 7);
  }
}

TEST(opencl, an_out_of_order_queue_can_be_released_while_it_is_busy) {
  skip_unless_thread_safe();
  const struct raw_place place = raw_place_of(test_context(), test_device());
  OWNED(queue) reader = test_queue();
  for (uint32_t round = 0; round < 40; round++) {
    cl_command_queue native = cl.CreateCommandQueue(place.context, raw_opencl_device(place.device),
                                                    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (!native) break;
    OWNED(queue) queue = adopt_on(reader, RAW_QUEUE, native, INTEROP_TRANSFER);
    cl_event hold = cl.CreateUserEvent(place.context, NULL);
    cl_mem unseen = raw()->memory_create(place, BYTES);
    CHECK_CL(cl.EnqueueFillBuffer(native, unseen, &round, sizeof round, 0, BYTES, 1, &hold, NULL));
    CHECK_CL(cl.ReleaseMemObject(unseen));
    drop_queue(&queue);
    complete(hold, CL_COMPLETE);
    /* A driver that loses a worker at each release soon runs nothing by itself. */
    OWNED(buffer) x = test_buffer(reader, WORDS, round);
    OWNED(event) filled = test_event(reader);
    poll_until_finished(filled);
    ASSERT_FILLED(reader, x, round);
  }
}

TEST(opencl, a_view_is_lent_with_an_offset_or_as_an_aligned_sub_buffer) {
  const size_t alignment = interop_device_get_info(test_device())->view_alignment;
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, (alignment + BYTES) / 4, 1);
  OWNED(buffer) head = test_view(x, 0, alignment);
  OWNED(buffer) aligned = test_view(x, alignment, BYTES);
  OWNED(buffer) crooked = test_view(x, 4, BYTES);
  cl_mem whole = NULL, part = NULL, again = NULL, parent = NULL;
  ASSERT_OK(interop_opencl_buffer_get_native(x, queue, INTEROP_READ, &whole, NULL));
  const struct raw_span span = span_of(crooked, queue, INTEROP_READ);
  CHECK(span.handle == whole && span.offset == 4);
  INVALID("align", interop_opencl_buffer_get_native(crooked, queue, INTEROP_READ, &part, NULL));
  CHECK(!part);

  ASSERT_OK(interop_opencl_buffer_get_native(aligned, queue, INTEROP_WRITE, &part, NULL));
  ASSERT_OK(interop_opencl_buffer_get_native(aligned, queue, INTEROP_WRITE, &again, NULL));
  CHECK_CL(cl.GetMemObjectInfo(part, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof parent, (void *)&parent, NULL));
  CHECK(again == part && parent == whole);
  raw()->fill(raw_queue_of(queue), (struct raw_span){part, 0}, BYTES, 2);
  ASSERT_FILLED(queue, aligned, 2);
  ASSERT_FILLED(queue, head, 1);
}

TEST(opencl, overlapping_views_can_be_released_oldest_first) {
  const size_t alignment = interop_device_get_info(test_device())->view_alignment;
  OWNED(queue) queue = test_queue();
  OWNED(kernel) add = test_kernel(test_context(), "add");
  OWNED(buffer) x = test_buffer(queue, alignment, 1);
  interop_buffer *outer = test_view(x, alignment, 3 * alignment), *inner = test_view(x, 2 * alignment, alignment);
  ASSERT_OK(test_launch(queue, add, outer, 10));
  ASSERT_OK(test_launch(queue, add, inner, 100));
  ASSERT_FILLED(queue, inner, 111);
  interop_buffer_release(outer);
  interop_buffer_release(inner);
  OWNED(buffer) tail = test_view(x, 3 * alignment, alignment);
  ASSERT_OK(test_launch(queue, add, tail, 1000));
  ASSERT_FILLED(queue, tail, 1011);
}

TEST(opencl, an_adopted_sub_buffer_has_its_own_size_and_takes_views) {
  const size_t alignment = interop_device_get_info(test_device())->view_alignment;
  OWNED(queue) queue = test_queue();
  const struct raw_queue native = raw_queue_of(queue);
  cl_mem whole = raw()->memory_create(native.place, 2 * alignment + BYTES);
  raw()->fill(native, (struct raw_span){whole, 0}, 2 * alignment + BYTES, 1);
  const cl_buffer_region region = {alignment, alignment + BYTES};
  cl_mem part = cl.CreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
  OWNED(buffer) x = adopt_on(queue, RAW_MEMORY, part, INTEROP_TRANSFER);
  CHECK_EQUAL(interop_buffer_get_size(x), region.size);
  CHECK_EQUAL(interop_buffer_get_element_size(x), 1);
  OWNED(buffer) head = test_view(x, 0, alignment);
  OWNED(buffer) tail = test_view(x, alignment, BYTES);
  run_kernel(queue, "add", tail, 1);
  ASSERT_FILLED(queue, head, 1);
  ASSERT_RAW_FILLED(native, ((struct raw_span){whole, 2 * alignment}), 2);
  CHECK_CL(cl.ReleaseMemObject(whole));
}

TEST(opencl, a_null_context_stands_for_the_handles_own) {
  OWNED(queue) in_default = test_queue();
  OWNED(queue) elsewhere = queue_elsewhere();
  for (enum raw_kind kind = RAW_QUEUE; kind < RAW_KIND_COUNT; kind++) {
    for (int is_default = 0; is_default < 2 && kind != RAW_MEMORY; is_default++) {
      struct specimen specimen = specimen_create(is_default ? in_default : elsewhere, kind, INTEROP_TRANSFER);
      specimen.adoption.context = NULL;
      void *object = specimen_adopt(&specimen);
      interop_context *context = kind == RAW_QUEUE     ? interop_queue_get_context(object)
                                 : kind == RAW_EVENT   ? interop_event_get_context(object)
                                 : kind == RAW_PROGRAM ? interop_program_get_context(object)
                                                       : interop_kernel_get_context(object);
      CHECK_EQUAL(context == test_context(), is_default);
      CHECK(raw_place_of(context, test_device()).context == specimen.place.context);
      OWNED(queue) queue = queue_on(context, test_device());
      object_use(queue, kind, object);
      object_release(kind, object);
      specimen_destroy(&specimen, false);
    }
  }
}

TEST(opencl, a_null_context_is_wrapped_anew_at_each_call_and_not_kept) {
  const struct raw_place place = {test_device(), raw()->context_create(test_device())};
  cl_event native = cl.CreateUserEvent(place.context, NULL);
  const long references = raw()->references(place, RAW_CONTEXT, place.context);
  interop_event *events[2];
  for (size_t i = 0; i < 2; i++)
    ASSERT_OK(interop_opencl_event_make_from_native(NULL, native, INTEROP_BORROW, &events[i]));
  CHECK(interop_event_get_context(events[0]) != interop_event_get_context(events[1]));
  for (size_t i = 0; i < 2; i++) interop_event_release(events[i]);
  CHECK_EQUAL(raw()->references(place, RAW_CONTEXT, place.context), references);
  complete(native, CL_COMPLETE);
  CHECK_CL(cl.ReleaseContext(place.context));
}

TEST(opencl, a_wrapped_buffers_access_is_not_compared_with_its_flags) {
  OWNED(queue) queue = test_queue();
  cl_mem native = cl.CreateBuffer(raw_queue_of(queue).place.context, CL_MEM_READ_ONLY, BYTES, NULL, NULL);
  OWNED(buffer) x = adopt_on(queue, RAW_MEMORY, native, INTEROP_TRANSFER);
  CHECK_EQUAL(interop_buffer_get_access(x), INTEROP_READ_WRITE);
  test_fill(queue, x, 4); /* the flag is about kernels */
  ASSERT_FILLED(queue, x, 4);
}

TEST(opencl, a_pipe_is_refused_as_a_buffer) {
  cl_uint most_pipes = 0;
  cl.GetDeviceInfo(raw_opencl_device(test_device()), CL_DEVICE_MAX_PIPE_ARGS, sizeof most_pipes, &most_pipes, NULL);
  OWNED(queue) queue = test_queue();
  cl_mem pipe = most_pipes ? cl.CreatePipe(raw_queue_of(queue).place.context, 0, 4, 4, NULL, NULL) : NULL;
  if (!pipe) drop_queue(&queue), skip_test("the device has no pipes");
  interop_buffer *buffer = NULL;
  INVALID("pipe", interop_opencl_buffer_make_from_native(queue, pipe, INTEROP_READ, INTEROP_TRANSFER, &buffer));
  CHECK_CL(cl.ReleaseMemObject(pipe));
}

TEST(opencl, an_adopted_kernel_takes_a_buffer_a_float_an_int_and_a_struct) {
  static const char source[] = "typedef struct { int whole; float part; } pair;\n"
                               "kernel void blend(global uint *x, float a, int b, pair c) {\n"
                               "  x[get_global_id(0)] = (uint)(a * c.part) + b + c.whole; }\n"
                               "kernel __attribute__((reqd_work_group_size(8, 1, 1))) void fixed(global uint *x) {\n"
                               "  x[get_global_id(0)] = get_local_size(0); }";
  OWNED(queue) queue = test_queue();
  cl_program program = raw_opencl_build(raw_queue_of(queue).place, source);
  OWNED(kernel) blend = adopt_on(queue, RAW_KERNEL, cl.CreateKernel(program, "blend", NULL), INTEROP_TRANSFER);
  OWNED(kernel) fixed = adopt_on(queue, RAW_KERNEL, cl.CreateKernel(program, "fixed", NULL), INTEROP_TRANSFER);
  CHECK_CL(cl.ReleaseProgram(program));
  CHECK(strcmp(interop_kernel_get_name(blend), "blend") == 0);
  const cl_float a = 2.5f;
  const cl_int b = -1;
  const struct {
    cl_int whole;
    cl_float part;
  } c = {100, 4};
  for (size_t items = 1; items <= 1024; items *= 1024) {
    OWNED(buffer) x = test_buffer(queue, items, 0);
    const interop_arg args[] = {interop_arg_buffer(x, INTEROP_WRITE), interop_arg_value(&a, sizeof a),
                                interop_arg_value(&b, sizeof b), interop_arg_value(&c, sizeof c)};
    const interop_range range = {.dimensions = 1, .global = {items}};
    INVALID("arg", interop_queue_launch(queue, blend, &range, 3, args));
    ASSERT_OK(interop_queue_launch(queue, blend, &range, 4, args));
    ASSERT_FILLED(queue, x, 109);
    if (items == 1) continue;
    INVALID("group", interop_queue_launch(queue, fixed, &(interop_range){1, {items}, {16}}, 1, args));
    ASSERT_OK(interop_queue_launch(queue, fixed, &range, 1, args));
    ASSERT_FILLED(queue, x, 8);
  }
}

TEST(opencl, a_programs_binary_loads_again) {
  OWNED(queue) queue = test_queue();
  cl_program native = raw()->program_create(raw_queue_of(queue).place);
  size_t size = 0;
  CHECK_CL(cl.GetProgramInfo(native, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  unsigned char *binary = malloc(size);
  CHECK_CL(cl.GetProgramInfo(native, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL));
  CHECK_CL(cl.ReleaseProgram(native));
  OWNED(program) program = NULL;
  ASSERT_OK(interop_program_create(test_context(), INTEROP_FORMAT_NATIVE, binary, size, NULL, &program));
  free(binary);
  object_use(queue, RAW_PROGRAM, program);
}

TEST(opencl, handles_that_the_library_can_not_use_are_refused) {
  OWNED(queue) queue = test_queue();
  cl_context context = raw_queue_of(queue).place.context;
  interop_program *program = NULL;
  interop_buffer *buffer = NULL;
  interop_device *device = NULL;
  interop_platform *platform = NULL;
  INVALID("native", interop_opencl_device_make_from_native(NULL, &device));
  INVALID("native", interop_opencl_platform_make_from_native(NULL, &platform));
  INVALID("native", interop_opencl_device_get_native(test_device(), NULL));
  INVALID("native", interop_opencl_platform_get_native(interop_device_get_platform(test_device()), NULL));

  const char *source = "kernel void unbuilt(void) {}";
  cl_program unbuilt = cl.CreateProgramWithSource(context, 1, &source, NULL, NULL);
  INVALID("built", interop_opencl_program_make_from_native(NULL, unbuilt, INTEROP_TRANSFER, &program));
  CHECK_CL(cl.ReleaseProgram(unbuilt));

  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
  cl_mem image = cl.CreateImage(context, CL_MEM_READ_WRITE, &format, &shape, NULL, NULL);
  if (image)
    INVALID("image", interop_opencl_buffer_make_from_native(queue, image, INTEROP_READ, INTEROP_TRANSFER, &buffer));
  if (image) CHECK_CL(cl.ReleaseMemObject(image));
  CHECK(!program && !buffer && !device && !platform);
}
