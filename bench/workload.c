#include "workload.h"

#include <stdlib.h>
#include <string.h>

static const char source[] =
    "INTEROP_KERNEL void accumulate(INTEROP_GLOBAL const uint32_t *a, INTEROP_GLOBAL const uint32_t *b,\n"
    "                               INTEROP_GLOBAL uint32_t *sum) {\n"
    "  const size_t i = interop_global_id(0);\n"
    "  sum[i] += a[i] + b[i];\n"
    "}\n"
    "INTEROP_KERNEL void increment(INTEROP_GLOBAL uint32_t *words) { words[interop_global_id(0)] += 1; }\n";

static const uint32_t initial[WORKLOAD_BUFFERS] = {1, 2, 0};

static void release_program(void *program) { interop_program_release(program); }

interop_kernel *kernel_of(interop_device *device, interop_format format, const char *text, const char *name) {
  interop_context *context;
  CHECK(interop_device_get_default_context(device, &context));
  interop_program *program = interop_context_get_attachment(context, text);
  if (program == NULL) {
    CHECK(interop_program_create(context, format, text, strlen(text), NULL, &program));
    CHECK(interop_context_set_attachment(context, text, program, release_program));
  }
  interop_kernel *kernel;
  CHECK(interop_kernel_create(program, name, &kernel));
  return kernel;
}

interop_kernel *workload_kernel(interop_device *device, const char *name) {
  return kernel_of(device, INTEROP_FORMAT_PORTABLE, source, name);
}

void workload_open(struct workload *work, interop_device *device) {
  workload_open_with(work, device, workload_kernel(device, "accumulate"));
}

void workload_open_with(struct workload *work, interop_device *device, interop_kernel *accumulate) {
  *work = (struct workload){.device = device,
                            .kernel = accumulate,
                            .range = {1, {WORKLOAD_ITEMS}, {WORKLOAD_ITEMS}},
                            .round_size = full_or_quick(256, 8)};
  CHECK(interop_queue_create(NULL, device, 0, &work->queue));
  for (size_t i = 0; i < WORKLOAD_BUFFERS; i++) {
    CHECK(interop_buffer_create(work->queue, WORKLOAD_ITEMS, sizeof(uint32_t), 0, &work->buffers[i]));
    CHECK(interop_queue_fill(work->queue, work->buffers[i], &initial[i], sizeof initial[i]));
    work->args[i] = interop_arg_buffer(work->buffers[i], i < 2 ? INTEROP_READ : INTEROP_READ_WRITE);
  }
  CHECK(interop_queue_wait(work->queue));
}

void workload_close(struct workload *work) {
  expect_words(work->queue, work->buffers[2], (uint32_t)work->launches * (initial[0] + initial[1]));
  for (size_t i = 0; i < WORKLOAD_BUFFERS; i++) interop_buffer_release(work->buffers[i]);
  interop_kernel_release(work->kernel);
  interop_queue_release(work->queue);
}

size_t workload_round(void *state) {
  struct workload *work = state;
  for (size_t i = 0; i < work->round_size; i++) workload_launch(work, work->queue);
  CHECK(interop_queue_wait(work->queue));
  return work->round_size;
}

static int wait_at_gate(interop_queue *queue, void *gate) {
  (void)queue;
  return sem_wait(gate);
}

void hold_at_gate(interop_queue *queue, sem_t *gate) {
  CHECK(interop_queue_host_task(queue, &(interop_callback){.run = wait_at_gate, .closure = gate}, 0, NULL));
}

void launch_increment(interop_queue *queue, interop_kernel *increment, interop_buffer *words, size_t group_size) {
  const interop_range range = {1, {interop_buffer_get_size(words) / sizeof(uint32_t)}, {group_size}};
  const interop_arg arg = interop_arg_buffer(words, INTEROP_READ_WRITE);
  CHECK(interop_queue_launch(queue, increment, &range, 1, &arg));
}

interop_buffer *create_zeroed(interop_queue *queue, size_t size) {
  const uint32_t zero = 0;
  interop_buffer *buffer;
  CHECK(interop_buffer_create(queue, size, 1, 0, &buffer));
  CHECK(interop_queue_fill(queue, buffer, &zero, sizeof zero));
  CHECK(interop_queue_wait(queue));
  return buffer;
}

interop_buffer *create_pinned(interop_queue *queue, size_t size, void **memory) {
  interop_buffer *owner;
  CHECK(interop_buffer_create(queue, size, 1, INTEROP_BUFFER_PINNED_HOST, &owner));
  CHECK(interop_buffer_map(owner, INTEROP_WRITE | INTEROP_DISCARD, memory));
  return owner;
}

void release_pinned(interop_buffer *owner, void *memory) {
  CHECK(interop_buffer_unmap(owner, memory));
  interop_buffer_release(owner);
}

void expect_words(interop_queue *queue, interop_buffer *buffer, uint32_t expected) {
  const size_t size = interop_buffer_get_size(buffer);
  uint32_t *words = allocate(size, 1);
  CHECK(interop_queue_read(queue, buffer, 0, size, words));
  CHECK(interop_queue_wait(queue));
  for (size_t i = 0; i < size / sizeof *words; i++)
    if (words[i] != expected) fail("wrong result: word %zu is %u, not %u", i, words[i], expected);
  free(words);
}
