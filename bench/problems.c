#include "problems.h"

#include "kernels/shapes.h"
#include "workload.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { VECTOR = 4, STENCIL_GROUP_ROWS = 4, CHECKED_BODIES = 256 };
enum input { FIRST_INPUT, SECOND_INPUT };

static const float triad_scale = 3, nbody_step = 0.5F;

/* Inputs are functions of the index, so checking needs no copy of them. */
static uint32_t scramble(size_t index) {
  const uint64_t mixed = (index + 1) * 0x9E3779B97F4A7C15U;
  return (uint32_t)((mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93U >> 32);
}

/* From -7 to 7, so that sums of their products are exact in any order, fused or not. */
static float small_number(enum input input, size_t index) { return (float)(scramble(2 * index + input) % 15) - 7; }

static void add_buffer(struct job *job, interop_buffer *buffer, uint32_t access) {
  job->buffers[job->buffer_count++] = buffer;
  job->args[job->arg_count++] = interop_arg_buffer(buffer, access);
}

static void add_output(struct job *job, size_t words) {
  add_buffer(job, create_zeroed(job->queue, words * sizeof(uint32_t)), INTEROP_READ_WRITE);
}

/* Frees `data`. */
static void add_input(struct job *job, void *data, size_t words) {
  interop_buffer *buffer;
  CHECK(interop_buffer_create(job->queue, words, sizeof(uint32_t), 0, &buffer));
  CHECK(interop_queue_write(job->queue, buffer, 0, words * sizeof(uint32_t), data));
  CHECK(interop_queue_wait(job->queue));
  free(data);
  add_buffer(job, buffer, INTEROP_READ);
}

static void add_small_numbers(struct job *job, enum input input) {
  float *numbers = allocate(job->size, sizeof *numbers);
  for (size_t i = 0; i < job->size; i++) numbers[i] = small_number(input, i);
  add_input(job, numbers, job->size);
}

/* `value` is a float or a uint32_t. */
static void add_value(struct job *job, const void *value) {
  uint32_t *kept = memcpy(&job->values[job->arg_count], value, sizeof *kept);
  job->args[job->arg_count++] = interop_arg_value(kept, sizeof *kept);
}

static void expect(const char *what, size_t index, double actual, double expected, double tolerance) {
  if (!(fabs(actual - expected) <= tolerance))
    fail("wrong result: %s %zu is %.9g, not %.9g", what, index, actual, expected);
}

static void add_triad_args(struct job *job) {
  add_output(job, job->size);
  add_small_numbers(job, FIRST_INPUT);
  add_small_numbers(job, SECOND_INPUT);
  add_value(job, &triad_scale);
}

static interop_range triad_range(size_t size, size_t group) { return (interop_range){1, {size / VECTOR}, {group}}; }

static void check_triad(size_t size, const void *output) {
  const float *a = output;
  for (size_t i = 0; i < size; i++)
    expect("element", i, a[i], small_number(FIRST_INPUT, i) + triad_scale * small_number(SECOND_INPUT, i), 0);
}

const struct problem triad_problem = {"triad", false,          1 << 27,     1 << 23,
                                      1 << 14, add_triad_args, triad_range, check_triad};

static void add_dot_args(struct job *job) {
  add_output(job, 1);
  add_small_numbers(job, FIRST_INPUT);
  add_small_numbers(job, SECOND_INPUT);
}

static interop_range dot_range(size_t size, size_t group) {
  return (interop_range){1, {size / VECTOR / DOT_VECTORS}, {group}};
}

static void check_dot(size_t size, const void *output) {
  double sum = 0;
  for (size_t i = 0; i < size; i++) sum += small_number(FIRST_INPUT, i) * small_number(SECOND_INPUT, i);
  expect("sum", 0, *(const float *)output, sum, 0);
}

const struct problem dot_problem = {"dot_product", false,        1 << 27,   1 << 23,
                                    1 << 12,       add_dot_args, dot_range, check_dot};

/* The plate is twice as wide as it is high. */
static uint32_t stencil_rows(size_t size) { return (uint32_t)sqrt((double)size / 2); }

static void add_stencil_args(struct job *job) {
  const uint32_t rows = stencil_rows(job->size), columns = 2 * rows / VECTOR;
  add_output(job, job->size);
  add_small_numbers(job, FIRST_INPUT);
  add_value(job, &columns);
  add_value(job, &rows);
}

static interop_range stencil_range(size_t size, size_t group) {
  const size_t rows = stencil_rows(size);
  return (interop_range){2, {2 * rows / VECTOR, rows}, {group / STENCIL_GROUP_ROWS, STENCIL_GROUP_ROWS}};
}

static void check_stencil(size_t size, const void *output) {
  const float *cells = output;
  const size_t rows = stencil_rows(size), width = 2 * rows;
  for (size_t y = 0, i = 0; y < rows; y++) {
    for (size_t x = 0; x < width; x++, i++) {
      const size_t around[] = {x > 0 ? i - 1 : i, x + 1 < width ? i + 1 : i, y > 0 ? i - width : i,
                               y + 1 < rows ? i + width : i};
      float expected = small_number(FIRST_INPUT, i) / 2;
      for (size_t k = 0; k < COUNT_OF(around); k++) expected += small_number(FIRST_INPUT, around[k]) / 8;
      expect("cell", i, cells[i], expected, 0);
    }
  }
}

const struct problem stencil_problem = {"stencil",        false,         1 << 27,      1 << 23, 1 << 13,
                                        add_stencil_args, stencil_range, check_stencil};

/* Parts 0 to 2 are the position and 3 is the mass, all from 0 to 1. */
static float body_part(size_t body, size_t part) { return (float)(scramble(VECTOR * body + part) >> 8) / (1 << 24); }

static void add_nbody_args(struct job *job) {
  const uint32_t count = (uint32_t)job->size;
  float *bodies = allocate(count, VECTOR * sizeof *bodies);
  for (size_t i = 0; i < VECTOR * job->size; i++) bodies[i] = body_part(i / VECTOR, i % VECTOR);
  add_output(job, VECTOR * job->size);
  add_input(job, bodies, VECTOR * job->size);
  add_value(job, &count);
  add_value(job, &nbody_step);
}

static interop_range nbody_range(size_t size, size_t group) { return (interop_range){1, {size}, {group}}; }

static void check_body(size_t size, size_t body, const float *velocity) {
  double sums[3] = {0}, magnitude = 0;
  for (size_t other = 0; other < size; other++) {
    double offset[3], squared = NBODY_SOFTENING;
    for (size_t k = 0; k < 3; k++) {
      offset[k] = (double)body_part(other, k) - body_part(body, k);
      squared += offset[k] * offset[k];
    }
    const double pull = nbody_step * body_part(other, 3) / squared;
    for (size_t k = 0; k < 3; k++) sums[k] += pull * offset[k] / sqrt(squared);
    magnitude += pull;
  }
  /* Pulls cancel, so the rounding is in proportion to their sizes and not to the result. */
  for (size_t k = 0; k < 3; k++) expect("a velocity of body", body, velocity[k], sums[k], 1e-4 * magnitude);
}

/* All the pairs would take the host too long. An odd stride visits every place in a sub-group. */
static void check_nbody(size_t size, const void *output) {
  for (size_t body = 0; body < size; body += size / CHECKED_BODIES | 1)
    check_body(size, body, (const float *)output + VECTOR * body);
}

const struct problem nbody_problem = {"nbody",    true,           1 << 15,     1 << 11,
                                      NBODY_TILE, add_nbody_args, nbody_range, check_nbody};

static void add_histogram_args(struct job *job) {
  const size_t count = job->size / sizeof(uint32_t);
  uint32_t *words = allocate(count, sizeof *words);
  for (size_t i = 0; i < count; i++) words[i] = scramble(i);
  add_output(job, HISTOGRAM_BINS);
  add_input(job, words, count);
}

static interop_range histogram_range(size_t size, size_t group) {
  return (interop_range){1, {size / sizeof(uint32_t) / VECTOR / HISTOGRAM_VECTORS}, {group}};
}

static void check_histogram(size_t size, const void *output) {
  const uint32_t *bins = output;
  uint32_t expected[HISTOGRAM_BINS] = {0};
  for (size_t i = 0; i < size / sizeof(uint32_t); i++)
    for (uint32_t word = scramble(i), shift = 0; shift < 32; shift += 8) expected[word >> shift & 0xff]++;
  for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++) expect("bin", bin, bins[bin], expected[bin], 0);
}

const struct problem histogram_problem = {"histogram",        false,           1 << 30,        1 << 21, 1 << 16,
                                          add_histogram_args, histogram_range, check_histogram};
