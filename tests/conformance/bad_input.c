/* Each call is refused with a message that names the function and the argument, and changes nothing. */
#include "objects.h"

static interop_device *device;
static interop_context *context;
static interop_queue *queue;
static interop_buffer *x;
static interop_event *event;
static uint32_t word = 9;
static atomic_int callback_calls;
static const interop_callback callback = {count_run, &callback_calls, 0, count_call};

static struct outputs {
  interop_platform *platform;
  interop_device *device;
  interop_context *context;
  interop_queue *queue;
  interop_buffer *buffer;
  interop_event *event;
  interop_program *program;
  interop_kernel *kernel;
  interop_graph *graph;
  void *pointer;
  struct raw_span span;
  size_t total;
  int64_t nanoseconds;
  interop_route route;
  bool finished;
} out;

enum { UNTOUCHED = 0x5a };

static void set_up(void) {
  device = test_device();
  context = test_context();
  queue = test_queue();
  x = test_buffer(queue, WORDS, 1);
  event = test_event(queue);
  memset(&out, UNTOUCHED, sizeof out);
}

static void check_nothing_changed(void) {
  for (size_t i = 0; i < sizeof out; i++) CHECK_EQUAL(((const uint8_t *)&out)[i], UNTOUCHED);
  ASSERT_FILLED(queue, x, 1);
  CHECK(word == 9 && callback_calls == 0);
  drop_event(&event);
  drop_buffer(&x);
  drop_queue(&queue);
}

SUITE_WITH(bad_input, set_up, check_nothing_changed);

#define NO(argument, call)                                                                                             \
  check_refusal(call, INTEROP_ERROR_INVALID_ARGUMENT, argument " is NULL", #call, __FILE__, __LINE__)

TEST(bad_input, null_in_calls_about_devices_and_contexts) {
  interop_platform *platform = interop_device_get_platform(device);
  interop_device *const none = NULL;
  NO("list", interop_platform_list(1, NULL, &out.total));
  NO("total", interop_platform_list(1, &out.platform, NULL));
  NO("platform", interop_platform_get_devices(NULL, 1, &out.device, &out.total));
  NO("list", interop_platform_get_devices(platform, 1, NULL, &out.total));
  NO("total", interop_platform_get_devices(platform, 1, &out.device, NULL));
  NO("device", interop_device_select(NULL, NULL));
  NO("device", interop_device_select_for_rank(NULL, 1, NULL));
  NO("list", interop_device_list(1, NULL, &out.total));
  NO("total", interop_device_list(1, &out.device, NULL));
  NO("device", interop_device_get_default_context(NULL, &out.context));
  NO("context", interop_device_get_default_context(device, NULL));
  NO("devices", interop_context_create(1, NULL, &out.context));
  NO("devices[0]", interop_context_create(1, &none, &out.context));
  NO("context", interop_context_create(1, &device, NULL));
  NO("context", interop_context_get_devices(NULL, 1, &out.device, &out.total));
  NO("list", interop_context_get_devices(context, 1, NULL, &out.total));
  NO("total", interop_context_get_devices(context, 1, &out.device, NULL));
  NO("context", interop_context_set_attachment(NULL, &word, &callback_calls, count_call));
  NO("key", interop_context_set_attachment(context, NULL, &callback_calls, count_call));
}

TEST(bad_input, null_in_calls_about_queues_events_and_graphs) {
  NO("device", interop_queue_create(context, NULL, 0, &out.queue));
  NO("queue", interop_queue_create(context, device, 0, NULL));
  NO("queue", interop_queue_flush(NULL));
  NO("queue", interop_queue_wait(NULL));
  NO("queue", interop_queue_clear_error(NULL));
  NO("queue", interop_queue_set_attachment(NULL, &word, &callback_calls, count_call));
  NO("key", interop_queue_set_attachment(queue, NULL, &callback_calls, count_call));
  NO("from", interop_queue_get_route(NULL, queue, 0, &out.route));
  NO("to", interop_queue_get_route(queue, NULL, 0, &out.route));
  NO("route", interop_queue_get_route(queue, queue, 0, NULL));
  NO("queue", interop_queue_record_event(NULL, &out.event));
  NO("event", interop_queue_record_event(queue, NULL));
  NO("queue", interop_queue_depend_on(NULL, event));
  NO("event", interop_queue_depend_on(queue, NULL));
  NO("event", interop_event_query(NULL, &out.finished));
  NO("finished", interop_event_query(event, NULL));
  NO("event", interop_event_wait(NULL));
  NO("start", interop_event_get_elapsed(NULL, event, &out.nanoseconds));
  NO("end", interop_event_get_elapsed(event, NULL, &out.nanoseconds));
  NO("nanoseconds", interop_event_get_elapsed(event, event, NULL));
  NO("queue", interop_queue_begin_recording(NULL));
  NO("queue", interop_queue_end_recording(NULL, &out.graph));
  NO("graph", interop_queue_end_recording(queue, NULL));
  OWNED(graph) graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  NO("queue", interop_queue_replay(NULL, graph));
  NO("graph", interop_queue_replay(queue, NULL));
}

TEST(bad_input, null_in_calls_about_buffers_and_commands) {
  NO("queue", interop_buffer_create(NULL, 1, 1, 0, &out.buffer));
  NO("buffer", interop_buffer_create(queue, 1, 1, 0, NULL));
  NO("data", interop_buffer_make_from_host(NULL, 1, 4, INTEROP_READ, &out.buffer));
  NO("buffer", interop_buffer_make_from_host(&word, 1, 4, INTEROP_READ, NULL));
  NO("buffer", interop_buffer_view(NULL, 0, 4, &out.buffer));
  NO("view", interop_buffer_view(x, 0, 4, NULL));
  NO("buffer", interop_buffer_get_host(NULL, queue, &out.pointer));
  NO("queue", interop_buffer_get_host(x, NULL, &out.pointer));
  NO("data", interop_buffer_get_host(x, queue, NULL));
  NO("buffer", interop_buffer_add_deleter(NULL, count_call, &callback_calls));
  NO("deleter", interop_buffer_add_deleter(x, NULL, &callback_calls));
  NO("queue", interop_queue_write(NULL, x, 0, 4, &word));
  NO("to", interop_queue_write(queue, NULL, 0, 4, &word));
  NO("from", interop_queue_write(queue, x, 0, 4, NULL));
  NO("queue", interop_queue_read(NULL, x, 0, 4, &word));
  NO("from", interop_queue_read(queue, NULL, 0, 4, &word));
  NO("to", interop_queue_read(queue, x, 0, 4, NULL));
  NO("queue", interop_queue_copy(NULL, x, 0, x, 4, 4));
  NO("to", interop_queue_copy(queue, NULL, 0, x, 4, 4));
  NO("from", interop_queue_copy(queue, x, 0, NULL, 4, 4));
  NO("queue", interop_queue_fill(NULL, x, &word, 4));
  NO("to", interop_queue_fill(queue, NULL, &word, 4));
  NO("pattern", interop_queue_fill(queue, x, NULL, 4));
}

TEST(bad_input, programs_and_kernels) {
  const char *text = test_kernel_source;
  const size_t size = strlen(text);
  NO("context", interop_program_create(NULL, INTEROP_FORMAT_PORTABLE, text, size, NULL, &out.program));
  NO("code", interop_program_create(context, INTEROP_FORMAT_PORTABLE, NULL, size, NULL, &out.program));
  NO("program", interop_program_create(context, INTEROP_FORMAT_PORTABLE, text, size, NULL, NULL));
  INVALID("format", interop_program_create(context, (interop_format)0, text, size, NULL, &out.program));
  INVALID("format", interop_program_create(context, (interop_format)6, text, size, NULL, &out.program));
  INVALID("size", interop_program_create(context, INTEROP_FORMAT_PORTABLE, text, 0, NULL, &out.program));
  INVALID("size", interop_program_create(context, INTEROP_FORMAT_PORTABLE, text, INTEROP_MAX_PROGRAM_SIZE + 1, NULL,
                                         &out.program));
  INVALID("size", interop_program_create(context, INTEROP_FORMAT_NATIVE, text, SIZE_MAX, NULL, &out.program));
  INVALID("UTF-16", interop_program_create(context, INTEROP_FORMAT_PORTABLE, "\xff\xfex", 4, NULL, &out.program));
  INVALID("NUL", interop_program_create(context, INTEROP_FORMAT_PORTABLE, "a\0b\0c", 5, NULL, &out.program));

  OWNED(program) program = test_program(context);
  OWNED(kernel) kernel = kernel_of(program, "add");
  const interop_range range = {.dimensions = 1, .global = {1}};
  const interop_arg args[] = {interop_arg_buffer(x, INTEROP_READ_WRITE), interop_arg_value(&word, sizeof word)};
  NO("program", interop_kernel_create(NULL, "add", &out.kernel));
  NO("name", interop_kernel_create(program, NULL, &out.kernel));
  NO("kernel", interop_kernel_create(program, "add", NULL));
  INVALID("kernel", interop_kernel_create(program, "", &out.kernel));
  INVALID("%s%n", interop_kernel_create(program, "%s%n", &out.kernel));
  NO("queue", interop_queue_launch(NULL, kernel, &range, 2, args));
  NO("kernel", interop_queue_launch(queue, NULL, &range, 2, args));
  NO("range", interop_queue_launch(queue, kernel, NULL, 2, args));
  NO("args", interop_queue_launch(queue, kernel, &range, 2, NULL));
}

TEST(bad_input, callbacks_and_their_buffers) {
  const interop_callback no_run = {NULL, &callback_calls, 0, count_call}, no_closure = {count_run, NULL, 4, NULL};
  const interop_callback huge = {count_run, &callback_calls, SIZE_MAX, NULL};
  const interop_arg use = interop_arg_buffer(x, INTEROP_READ);
  const interop_arg bad_uses[] = {interop_arg_buffer(NULL, INTEROP_READ),
                                  interop_arg_value(&word, 4),
                                  interop_arg_local(4),
                                  {INTEROP_ARG_BUFFER, INTEROP_READ, x, 4},
                                  interop_arg_buffer(x, INTEROP_ON_HOST)};
  for (size_t i = 0; i < COUNT_OF(callback_kinds); i++) {
    submit_callback *kind = callback_kinds[i];
    ASSERT_ERROR(INVALID_ARGUMENT, "queue is NULL", kind(NULL, &callback, 0, NULL));
    ASSERT_ERROR(INVALID_ARGUMENT, "callback is NULL", kind(queue, NULL, 0, NULL));
    ASSERT_ERROR(INVALID_ARGUMENT, "run is NULL", kind(queue, &no_run, 0, NULL));
    ASSERT_ERROR(INVALID_ARGUMENT, "closure", kind(queue, &no_closure, 0, NULL));
    ASSERT_ERROR(INVALID_ARGUMENT, "closure_size", kind(queue, &huge, 0, NULL));
    ASSERT_ERROR(INVALID_ARGUMENT, "buffers is NULL", kind(queue, &callback, 1, NULL));
    ASSERT_ERROR(INVALID_ARGUMENT, "count", kind(queue, &callback, INTEROP_MAX_ARGS + 1, &use));
    for (size_t j = 0; j < COUNT_OF(bad_uses); j++)
      ASSERT_ERROR(INVALID_ARGUMENT, "buffers[0]", kind(queue, &callback, 1, &bad_uses[j]));
  }
  REFUSED(INVALID_STATE, "host task", interop_buffer_get_host(x, queue, &out.pointer));
}

TEST(bad_input, access_flags_wherever_they_are_taken) {
  static const uint32_t bad[] = {0,
                                 INTEROP_DISCARD,
                                 INTEROP_READ | INTEROP_DISCARD,
                                 INTEROP_READ_WRITE | INTEROP_DISCARD,
                                 INTEROP_READ | 16,
                                 INTEROP_READ | 1U << 31,
                                 INTEROP_READ | INTEROP_ON_HOST};
  const interop_range range = {.dimensions = 1, .global = {1}};
  for (size_t i = 0; i < COUNT_OF(bad); i++) {
    const interop_arg args[] = {interop_arg_buffer(x, bad[i]), interop_arg_value(&word, sizeof word)};
    INVALID("access", interop_buffer_make_from_host(&word, 1, 4, bad[i], &out.buffer));
    INVALID("access", interop_queue_launch(queue, kernel_for(queue, "add"), &range, 2, args));
    INVALID("access", interop_queue_native_command(queue, &callback, 1, args));
    if (!(bad[i] & INTEROP_ON_HOST)) INVALID("access", interop_queue_host_task(queue, &callback, 1, args));
    ASSERT_ERROR(INVALID_ARGUMENT, "access", raw()->buffer_get_native(x, queue, bad[i], &out.span));
  }
}

TEST(bad_input, uses_that_a_buffers_access_forbids_through_views_too) {
  uint32_t words[2] = {0};
  OWNED(buffer) readable = wrap_words(words, 1, INTEROP_READ);
  OWNED(buffer) writable = wrap_words(words + 1, 1, INTEROP_WRITE);
  for (int as_view = 0; as_view < 2; as_view++) {
    OWNED(buffer) source = as_view ? test_view(readable, 0, 4) : interop_buffer_retain(readable);
    OWNED(buffer) sink = as_view ? test_view(writable, 0, 4) : interop_buffer_retain(writable);
    INVALID("read-only", interop_queue_write(queue, source, 0, 4, &word));
    INVALID("read-only", interop_queue_fill(queue, source, &word, 4));
    INVALID("read-only", interop_queue_copy(queue, source, 0, x, 0, 4));
    INVALID("write-only", interop_queue_read(queue, sink, 0, 4, &word));
    INVALID("write-only", interop_queue_copy(queue, x, 0, sink, 0, 4));
    ASSERT_ERROR(INVALID_ARGUMENT, "read-only", test_launch(queue, kernel_for(queue, "add"), source, 1));
    ASSERT_ERROR(INVALID_ARGUMENT, "read-only", raw()->buffer_get_native(source, queue, INTEROP_WRITE, &out.span));
    for (size_t i = 0; i < COUNT_OF(callback_kinds); i++)
      ASSERT_ERROR(INVALID_ARGUMENT, "read-only",
                   submit(callback_kinds[i], queue, count_run, &callback_calls, source, INTEROP_WRITE));
  }
}

TEST(bad_input, flags_and_counts) {
  static const uint32_t bad_kinds[] = {3, 5, 6, 9, 16, 1U << 31};
  interop_device *const twice[] = {device, device};
  INVALID("count", interop_context_create(0, &device, &out.context));
  INVALID("duplicate", interop_context_create(2, twice, &out.context));
  INVALID("flags", interop_queue_create(NULL, device, 4, &out.queue));
  INVALID("flags", interop_queue_create(NULL, device, 1U << 16, &out.queue));
  for (size_t i = 0; i < COUNT_OF(bad_kinds); i++) {
    INVALID("flags", interop_buffer_create(queue, 1, 4, bad_kinds[i], &out.buffer));
    INVALID("flags", interop_queue_get_route(queue, queue, bad_kinds[i], &out.route));
  }
}

TEST(bad_input, sizes_that_overflow_or_leave_the_buffer) {
  static const size_t spans[][2] = {{BYTES, 1},    {BYTES + 1, 0}, {1, BYTES},
                                    {SIZE_MAX, 2}, {2, SIZE_MAX},  {SIZE_MAX, SIZE_MAX}};
  OWNED(buffer) parent = test_buffer(queue, 4 * WORDS, 0);
  OWNED(buffer) view = test_view(parent, BYTES, BYTES);
  for (size_t i = 0; i < 2 * COUNT_OF(spans); i++) {
    interop_buffer *small = i % 2 ? view : x;
    const size_t offset = spans[i / 2][0], size = spans[i / 2][1];
    INVALID("offset", interop_buffer_view(small, offset, size, &out.buffer));
    INVALID("offset", interop_queue_write(queue, small, offset, size, &word));
    INVALID("offset", interop_queue_read(queue, small, offset, size, &word));
    INVALID("offset", interop_queue_copy(queue, small, offset, parent, 0, size));
    INVALID("offset", interop_queue_copy(queue, parent, 0, small, offset, size));
  }
  INVALID("overlap", interop_queue_copy(queue, x, 4, x, 0, 8));
  INVALID("overlap", interop_queue_copy(queue, x, 0, x, 0, 4));
  INVALID("overlap", interop_queue_copy(queue, view, 0, parent, BYTES + 7, 8));
  static const uint8_t pattern[2 * INTEROP_MAX_PATTERN_SIZE];
  INVALID("pattern_size", interop_queue_fill(queue, x, pattern, 0));
  INVALID("pattern_size", interop_queue_fill(queue, x, pattern, 3));
  INVALID("pattern_size", interop_queue_fill(queue, x, pattern, sizeof pattern));
  INVALID("element_size", interop_buffer_create(queue, 1, 0, 0, &out.buffer));
  INVALID("element_size", interop_buffer_make_from_host(&word, 1, 0, INTEROP_READ, &out.buffer));
  INVALID("overflow", interop_buffer_create(queue, SIZE_MAX / 4 + 2, 4, 0, &out.buffer));
  INVALID("overflow", interop_buffer_make_from_host(&word, SIZE_MAX / 4 + 2, 4, INTEROP_READ, &out.buffer));
  INVALID("overflow", interop_buffer_make_from_host(&word, SIZE_MAX, 1, INTEROP_READ, &out.buffer));
  ASSERT_FILLED(queue, parent, 0);
}

TEST(bad_input, null_in_conversions) {
  ASSERT_ERROR(INVALID_ARGUMENT, "device is NULL", raw()->device_round_trip(NULL, &out.device));
  ASSERT_ERROR(INVALID_ARGUMENT, "device is NULL", raw()->device_round_trip(device, NULL));
  ASSERT_ERROR(INVALID_ARGUMENT, "platform is NULL", raw()->platform_round_trip(NULL, &out.platform));
  ASSERT_ERROR(INVALID_ARGUMENT, "platform is NULL",
               raw()->platform_round_trip(interop_device_get_platform(device), NULL));
  ASSERT_ERROR(INVALID_ARGUMENT, "queue is NULL", raw()->buffer_get_native(x, NULL, INTEROP_READ, &out.span));
  FOR_EACH_KIND(kind) {
    void *object = object_create(queue, kind);
    ASSERT_ERROR(INVALID_ARGUMENT, "is NULL", object_get_native(queue, kind, NULL, &out.pointer));
    ASSERT_ERROR(INVALID_ARGUMENT, "is NULL", object_get_native(queue, kind, object, NULL));
    object_release(kind, object);
    /* A null CUstream is the legacy stream. */
    if (kind == RAW_QUEUE && test_backend() == INTEROP_BACKEND_CUDA) continue;
    const struct raw_adoption nothing = adoption_on(queue, NULL, INTEROP_TRANSFER);
    ASSERT_ERROR(INVALID_ARGUMENT, "is NULL", raw()->adopt(kind, &nothing, (void *)&out.pointer));
  }
  struct specimen memory = specimen_create(queue, RAW_MEMORY, INTEROP_TRANSFER);
  memory.adoption.queue = NULL;
  ASSERT_ERROR(INVALID_ARGUMENT, "queue is NULL", raw()->adopt(RAW_MEMORY, &memory.adoption, (void *)&out.buffer));
  specimen_destroy(&memory, true);
}

#define WRONG_BACKEND(call) ASSERT_ERROR(BACKEND_MISMATCH, interop_backend_name(test_backend()), call)

TEST(bad_input, conversions_of_another_backend) {
  for (interop_backend backend = INTEROP_BACKEND_CUDA; backend <= INTEROP_BACKEND_LEVEL_ZERO; backend++) {
    const struct raw *other = raw_find(backend);
    if (!other || backend == test_backend()) continue;
    WRONG_BACKEND(other->device_round_trip(device, &out.device));
    WRONG_BACKEND(other->platform_round_trip(interop_device_get_platform(device), &out.platform));
    WRONG_BACKEND(other->buffer_get_native(x, queue, INTEROP_READ, &out.span));
    FOR_EACH_KIND(kind) {
      struct raw_adoption adoption = adoption_on(queue, &word, INTEROP_TRANSFER);
      adoption.program = &word;
      if (kind != RAW_CONTEXT) WRONG_BACKEND(other->adopt(kind, &adoption, (void *)&out.pointer));
      if (kind == RAW_MEMORY) continue;
      void *object = object_create(queue, kind);
      WRONG_BACKEND(other->get_native(kind, object, device, &out.pointer));
      object_release(kind, object);
    }
  }
}

TEST(bad_input, devices_of_another_platform_in_one_context) {
  interop_device *devices[MOST_DEVICES];
  for (size_t i = 0, count = list_devices(devices); i < count; i++) {
    interop_device *const pair[] = {device, devices[i]};
    if (interop_device_get_backend(devices[i]) != test_backend()) {
      REFUSED(BACKEND_MISMATCH, "backend", interop_context_create(2, pair, &out.context));
      REFUSED(BACKEND_MISMATCH, "backend", interop_queue_create(context, devices[i], 0, &out.queue));
    } else if (devices[i] != device) {
      REFUSED(CONTEXT_MISMATCH, "not in the context", interop_queue_create(context, devices[i], 0, &out.queue));
      if (interop_device_get_platform(devices[i]) != interop_device_get_platform(device))
        INVALID("platform", interop_context_create(2, pair, &out.context));
    }
  }
}
