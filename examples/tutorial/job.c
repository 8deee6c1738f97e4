#include "tutorial/job.h"

#include <stdio.h>

struct job borrow(const struct plain *plain) {
  struct job job;
  wrap_handles(plain, &job);
  CHECK(interop_buffer_set_name(job.pixels, "pixels"));
  CHECK(interop_buffer_set_name(job.bins, "bins"));
  return job;
}

void give_back(const struct job *job) {
  interop_buffer_release(job->pixels);
  interop_buffer_release(job->bins);
  interop_kernel_release(job->brighten);
  interop_kernel_release(job->count);
  interop_queue_release(job->queue);
}

void submit_brighten(interop_queue *queue, interop_kernel *brighten, interop_buffer *pixels) {
  const interop_range range = {.dimensions = 1, .global = {interop_buffer_get_size(pixels)}};
  const interop_arg arg = interop_arg_buffer(pixels, INTEROP_READ_WRITE);
  CHECK(interop_queue_launch(queue, brighten, &range, 1, &arg));
}

void submit_clear(const struct job *job) {
  const interop_callback callback = {.run = enqueue_clear, .closure = job->bins};
  const interop_arg use = interop_arg_buffer(job->bins, INTEROP_WRITE);
  CHECK(interop_queue_native_command(job->queue, &callback, 1, &use));
}

void submit_count(const struct job *job) {
  const interop_range range = {.dimensions = 1, .global = {PIXELS}};
  const interop_arg args[] = {interop_arg_buffer(job->pixels, INTEROP_READ),
                              interop_arg_buffer(job->bins, INTEROP_READ_WRITE)};
  CHECK(interop_queue_launch(job->queue, job->count, &range, 2, args));
}

static const char source[] = "INTEROP_KERNEL void brighten(INTEROP_GLOBAL uint8_t *pixels) {\n"
                             "  const size_t i = interop_global_id(0);\n"
                             "  pixels[i] = pixels[i] * (510 - pixels[i]) / 255;\n"
                             "}\n";

struct other other_open(const char *selector) {
  struct other other;
  interop_device *device;
  interop_program *program;
  CHECK(interop_device_select(selector, &device));
  CHECK(interop_queue_create(NULL, device, 0, &other.queue));
  interop_context *context = interop_queue_get_context(other.queue);
  CHECK(interop_program_create(context, INTEROP_FORMAT_PORTABLE, source, sizeof source, NULL, &program));
  CHECK(interop_kernel_create(program, "brighten", &other.brighten));
  interop_program_release(program); /* the kernel keeps it alive */
  const interop_device_info *info = interop_device_get_info(device);
  printf("The other queue is on %s (%s).\n", info->selector, info->name);
  return other;
}

void other_close(const struct other *other) {
  interop_kernel_release(other->brighten);
  interop_queue_release(other->queue);
}
