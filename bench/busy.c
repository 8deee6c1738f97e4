#include "busy.h"

#include "kernels/busy.h"

#include <math.h>

enum { FIRST_GUESS = 1000, CORRECTIONS = 8, TRIES = 3, TRIAL_LAUNCHES = 64 };

static const unsigned char text[] = {
#include "busy.h.inc"
};

struct trial {
  const struct busy *busy;
  CUdeviceptr words;
};

static size_t trial_round(void *state) {
  const struct trial *trial = state;
  for (size_t i = 0; i < TRIAL_LAUNCHES; i++) busy_advance_raw(trial->busy, &trial->busy->config, trial->words);
  CUDA_CALL(cuStreamSynchronize, trial->busy->cuda.stream);
  return TRIAL_LAUNCHES;
}

/* Part of a launch's time is fixed, so one correction in proportion isn't enough. */
static void calibrate(struct busy *busy, double wanted_ns) {
  interop_buffer *scratch = create_zeroed(busy->cuda.work.queue, busy->bytes);
  struct trial trial = {busy, cuda_address_of(scratch, busy->cuda.work.queue)};
  busy->steps = FIRST_GUESS;
  for (size_t correction = 0; correction < CORRECTIONS; correction++) {
    double ns = INFINITY;
    for (size_t i = 0; i < TRIES; i++) ns = fmin(ns, ns_per_operation(trial_round, &trial));
    busy->steps = (uint32_t)ceil(busy->steps * wanted_ns / ns);
  }
  interop_buffer_release(scratch);
}

void busy_open(struct busy *busy, struct busy_size size) {
  interop_device *device = need_device("cuda");
  cuda_workload_open(&busy->cuda, device);
  busy->advance = kernel_of(device, INTEROP_FORMAT_PORTABLE, (const char *)text, "advance");
  busy->combine = kernel_of(device, INTEROP_FORMAT_PORTABLE, (const char *)text, "combine");
  CHECK(interop_cuda_kernel_get_native(busy->advance, device, &busy->raw_advance));

  const size_t units = interop_device_get_info(device)->compute_units;
  const size_t blocks = full_or_quick(size.blocks + size.blocks_per_unit * units, 1);
  busy->config = raw_cuda_config(blocks, BUSY_BLOCK_SIZE, busy->cuda.stream);
  busy->range = (interop_range){1, {blocks * BUSY_BLOCK_SIZE}, {BUSY_BLOCK_SIZE}};
  busy->bytes = blocks * BUSY_BLOCK_SIZE * sizeof(uint32_t);
  busy->steps = 1;
  if (size.microseconds > 0 && !options.is_quick) calibrate(busy, size.microseconds * 1e3);
  /* Each step is linear, so two words tell what becomes of any. */
  busy->addend = busy_walk(0, busy->steps);
  busy->factor = busy_walk(1, busy->steps) - busy->addend;
}

void busy_close(struct busy *busy) {
  interop_kernel_release(busy->combine);
  interop_kernel_release(busy->advance);
  workload_close(&busy->cuda.work);
}

void busy_advance(const struct busy *busy, interop_buffer *words) {
  const interop_arg args[] = {interop_arg_buffer(words, INTEROP_READ_WRITE),
                              interop_arg_value(&busy->steps, sizeof busy->steps)};
  CHECK(interop_queue_launch(busy->cuda.work.queue, busy->advance, &busy->range, COUNT_OF(args), args));
}

void busy_combine(const struct busy *busy, interop_buffer *words, interop_buffer *a, interop_buffer *b,
                  interop_buffer *c) {
  const interop_arg args[] = {interop_arg_buffer(words, INTEROP_WRITE), interop_arg_buffer(a, INTEROP_READ),
                              interop_arg_buffer(b, INTEROP_READ), interop_arg_buffer(c, INTEROP_READ),
                              interop_arg_value(&busy->steps, sizeof busy->steps)};
  CHECK(interop_queue_launch(busy->cuda.work.queue, busy->combine, &busy->range, COUNT_OF(args), args));
}

uint32_t busy_advanced(const struct busy *busy, uint32_t word) { return word * busy->factor + busy->addend; }

uint32_t busy_combined(const struct busy *busy, uint32_t a, uint32_t b, uint32_t c) {
  return busy_advanced(busy, busy_mix(a, b, c));
}
