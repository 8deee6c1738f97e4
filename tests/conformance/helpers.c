#include "conformance.h"

void check_refusal(interop_status status, interop_status expected, const char *words, const char *call,
                   const char *file, int line) {
  check_status(status, expected, words, call, file, line);
  const char *message = interop_last_error()->message;
  if (strncmp(message, call, strcspn(call, "(")) != 0) fail_test(file, line, "%s isn't named in: %s", call, message);
}

size_t list_devices(interop_device *devices[MOST_DEVICES]) {
  size_t total = 0;
  ASSERT_OK(interop_device_list(MOST_DEVICES, devices, &total));
  CHECK(total >= 1 && total <= MOST_DEVICES);
  return total;
}

interop_queue *queue_on(interop_context *context, interop_device *device) {
  interop_queue *queue = NULL;
  ASSERT_OK(interop_queue_create(context, device, 0, &queue));
  return queue;
}

static interop_context *elsewhere;

interop_queue *queue_elsewhere(void) {
  if (elsewhere) return queue_on(elsewhere, test_device());
  interop_queue *queue = test_queue_elsewhere();
  elsewhere = interop_context_retain(interop_queue_get_context(queue));
  return queue;
}

interop_context *new_context(void) {
  interop_device *device = test_device();
  interop_context *context = NULL;
  ASSERT_OK(interop_context_create(1, &device, &context));
  return context;
}

static void check_peer(void (*check)(interop_queue *home, interop_queue *peer), interop_queue *peer) {
  OWNED(queue) home = test_queue();
  check(home, peer);
  ASSERT_OK(interop_queue_wait(home));
  ASSERT_OK(interop_queue_wait(peer));
  interop_queue_release(peer);
}

void for_each_peer(void (*check)(interop_queue *home, interop_queue *peer)) {
  check_peer(check, test_queue());
  check_peer(check, queue_elsewhere());
  interop_device *devices[MOST_DEVICES];
  for (size_t i = 0, count = list_devices(devices); i < count; i++)
    if (devices[i] != test_device()) check_peer(check, queue_on(NULL, devices[i]));
}

interop_program *build_text(interop_context *context, interop_format format, const char *text, const char *options) {
  interop_program *program = NULL;
  ASSERT_OK(interop_program_create(context, format, text, strlen(text), options, &program));
  return program;
}

interop_kernel *kernel_of(interop_program *program, const char *name) {
  interop_kernel *kernel = NULL;
  ASSERT_OK(interop_kernel_create(program, name, &kernel));
  return kernel;
}

static const char *const kernel_names[] = {"add", "slow_add", "mix_in", "sum"};
static interop_kernel *kept[MOST_DEVICES][COUNT_OF(kernel_names)];
static size_t kept_count;

interop_kernel *kernel_for(interop_queue *queue, const char *name) {
  interop_context *context = interop_queue_get_context(queue);
  size_t row = 0;
  while (row < kept_count && interop_kernel_get_context(kept[row][0]) != context) row++;
  if (row == kept_count) {
    CHECK(kept_count++ < COUNT_OF(kept));
    OWNED(program) program = test_program(context);
    for (size_t i = 0; i < COUNT_OF(kernel_names); i++) kept[row][i] = kernel_of(program, kernel_names[i]);
  }
  for (size_t i = 0; i < COUNT_OF(kernel_names); i++)
    if (strcmp(name, kernel_names[i]) == 0) return kept[row][i];
  fail_test(__FILE__, __LINE__, "no shared kernel is called %s", name);
}

void release_shared(void) {
  for (; kept_count > 0; kept_count--)
    for (size_t i = 0; i < COUNT_OF(kernel_names); i++) drop_kernel(&kept[kept_count - 1][i]);
  drop_context(&elsewhere);
}

void run_kernel(interop_queue *queue, const char *name, interop_buffer *x, uint32_t value) {
  ASSERT_OK(test_launch(queue, kernel_for(queue, name), x, value));
}

void run_sum(interop_queue *queue, interop_buffer *to, interop_buffer *a, interop_buffer *b) {
  const interop_range range = {.dimensions = 1, .global = {interop_buffer_get_size(to) / sizeof(uint32_t)}};
  const interop_arg args[] = {interop_arg_buffer(to, WRITE_ANEW), interop_arg_buffer(a, INTEROP_READ),
                              interop_arg_buffer(b, INTEROP_READ)};
  ASSERT_OK(interop_queue_launch(queue, kernel_for(queue, "sum"), &range, COUNT_OF(args), args));
}

interop_buffer *new_buffer(interop_queue *queue, size_t size, uint32_t flags) {
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_create(queue, size, 1, flags, &buffer));
  return buffer;
}

interop_buffer *wrap_words(const uint32_t *words, size_t count, uint32_t access) {
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_make_from_host(words, count, sizeof *words, access, &buffer));
  return buffer;
}

void read_now(interop_queue *queue, interop_buffer *buffer, void *to) {
  ASSERT_OK(interop_queue_read(queue, buffer, 0, interop_buffer_get_size(buffer), to));
  ASSERT_OK(interop_queue_wait(queue));
}

void copy_all(interop_queue *queue, interop_buffer *to, interop_buffer *from) {
  ASSERT_OK(interop_queue_copy(queue, to, 0, from, 0, interop_buffer_get_size(from)));
}

submit_callback *const callback_kinds[2] = {interop_queue_native_command, interop_queue_host_task};

interop_status submit(submit_callback *kind, interop_queue *queue, int (*run)(interop_queue *, void *), void *closure,
                      interop_buffer *buffer, uint32_t access) {
  const interop_callback callback = {run, closure, 0, NULL};
  const interop_arg use = interop_arg_buffer(buffer, access);
  return kind(queue, &callback, buffer ? 1 : 0, buffer ? &use : NULL);
}

int count_run(interop_queue *queue, void *counter) {
  (void)queue;
  count_call(counter);
  return 0;
}

struct step {
  interop_buffer *buffer;
  uint32_t access, value;
  int result;
  void *kernel;
};

static interop_status submit_step(submit_callback *kind, interop_queue *queue, int (*run)(interop_queue *, void *),
                                  struct step step) {
  const interop_callback callback = {run, &step, sizeof step, NULL};
  const interop_arg use = interop_arg_buffer(step.buffer, step.access);
  return kind(queue, &callback, 1, &use);
}

static int mix_on_host(interop_queue *queue, void *closure) {
  const struct step *step = closure;
  void *data = NULL;
  ASSERT_OK(interop_buffer_get_host(step->buffer, queue, &data));
  uint32_t *words = data;
  for (size_t i = 0; i < interop_buffer_get_size(step->buffer) / sizeof *words; i++)
    words[i] = mixed(words[i], step->value);
  return 0;
}

void host_mix(interop_queue *queue, interop_buffer *x, uint32_t value) {
  const struct step step = {.buffer = x, .access = INTEROP_READ_WRITE | INTEROP_ON_HOST, .value = value};
  ASSERT_OK(submit_step(interop_queue_host_task, queue, mix_on_host, step));
}

static int fill_natively(interop_queue *queue, void *closure) {
  const struct step *step = closure;
  raw_fill(queue, step->buffer, step->access, step->value);
  return step->result;
}

interop_status native_fill(interop_queue *queue, interop_buffer *x, uint32_t access, uint32_t value, int result) {
  return submit_step(interop_queue_native_command, queue, fill_natively, (struct step){x, access, value, result, NULL});
}

static int launch_natively(interop_queue *queue, void *closure) {
  const struct step *step = closure;
  raw_of(queue)->launch(raw_queue_of(queue), step->kernel, span_of(step->buffer, queue, step->access).handle,
                        interop_buffer_get_size(step->buffer) / sizeof step->value, step->value);
  return 0;
}

void native_slow_add(interop_queue *queue, interop_buffer *x, uint32_t value) {
  const struct step step = {x, INTEROP_READ_WRITE, value, 0, native_kernel_for(queue, "slow_add")};
  ASSERT_OK(submit_step(interop_queue_native_command, queue, launch_natively, step));
}

const struct raw *raw_of(interop_queue *queue) { return raw_for(interop_queue_get_backend(queue)); }

struct raw_span span_of(interop_buffer *buffer, interop_queue *queue, uint32_t access) {
  struct raw_span span = {NULL, 0};
  ASSERT_OK(raw_of(queue)->buffer_get_native(buffer, queue, access, &span));
  return span;
}

void *native_kernel_for(interop_queue *queue, const char *name) {
  void *native = NULL;
  ASSERT_OK(raw_of(queue)->get_native(RAW_KERNEL, kernel_for(queue, name), interop_queue_get_device(queue), &native));
  return native;
}

void raw_fill(interop_queue *queue, interop_buffer *buffer, uint32_t access, uint32_t value) {
  const struct raw_span span = span_of(buffer, queue, access);
  raw_of(queue)->fill(raw_queue_of(queue), span, interop_buffer_get_size(buffer), value);
}

void check_raw_filled(struct raw_queue queue, struct raw_span span, uint32_t value, const char *file, int line) {
  uint32_t words[WORDS] = {~value};
  raw_for(interop_device_get_backend(queue.place.device))->read(queue, span, sizeof words, words);
  check_words(words, WORDS, value, file, line);
}

struct raw_adoption adoption_on(interop_queue *queue, void *handle, interop_ownership ownership) {
  return (struct raw_adoption){.handle = handle,
                               .ownership = ownership,
                               .context = interop_queue_get_context(queue),
                               .device = interop_queue_get_device(queue),
                               .queue = queue,
                               .size = BYTES,
                               .access = INTEROP_READ_WRITE};
}

void *adopt_on(interop_queue *queue, enum raw_kind kind, void *handle, interop_ownership ownership) {
  const struct raw_adoption adoption = adoption_on(queue, handle, ownership);
  void *object = NULL;
  ASSERT_OK(raw_of(queue)->adopt(kind, &adoption, (void *)&object));
  return object;
}

pthread_t start_thread(void *(*run)(void *), void *argument) {
  pthread_t thread;
  CHECK_EQUAL(pthread_create(&thread, NULL, run, argument), 0);
  return thread;
}

void join_thread(pthread_t thread) { CHECK_EQUAL(pthread_join(thread, NULL), 0); }

static void *open_after_a_moment(void *gate) {
  usleep(20000);
  gate_open(gate);
  return NULL;
}

pthread_t open_soon(struct gate *gate) { return start_thread(open_after_a_moment, gate); }
