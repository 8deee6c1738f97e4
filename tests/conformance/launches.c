#include "conformance.h"

SUITE(launches);

struct bundle {
  uint8_t tag;
  uint64_t wide;
  float reals[3];
};

static const char source[] =
    "struct bundle { uint8_t tag; uint64_t wide; float reals[3]; };\n"
    "INTEROP_KERNEL void values(INTEROP_GLOBAL uint64_t *out, int8_t a, float b, int16_t c, uint64_t d, struct bundle "
    "e) {\n"
    "  out[0] = (uint64_t)(int64_t)a; out[1] = (uint64_t)b; out[2] = (uint64_t)(int64_t)c; out[3] = d;\n"
    "  out[4] = e.tag; out[5] = e.wide; out[6] = (uint64_t)e.reals[2];\n"
    "}\n"
    "INTEROP_KERNEL void count(INTEROP_GLOBAL uint32_t *items) { interop_atomic_add(items, 1U); }\n"
    "INTEROP_KERNEL void is_null(INTEROP_GLOBAL uint32_t *out, INTEROP_GLOBAL const uint32_t *x) { *out = !x; }\n"
    "INTEROP_KERNEL void scratch(INTEROP_GLOBAL uint32_t *out, INTEROP_LOCAL_ARG(uint32_t) tile) {\n"
    "  tile[0] = 1; interop_barrier(); out[0] = tile[0];\n"
    "}\n";

static interop_kernel *kernel_named(const char *name) {
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, source, NULL);
  return kernel_of(program, name);
}

static const interop_range one_item = {.dimensions = 1, .global = {1}};

TEST(launches, pass_values_of_every_size_at_once_and_from_the_backlog) {
  OWNED(queue) queue = test_queue();
  OWNED(kernel) kernel = kernel_named("values");
  for (int held = 0; held < 2; held++) {
    const int8_t a = -3;
    const float b = 1e6f;
    const int16_t c = -300;
    uint64_t d = 1ULL << 40;
    struct bundle e = {200, ~5ULL, {0, 0, 77}};
    const uint64_t expected[] = {(uint64_t)-3, 1000000, (uint64_t)-300, d, 200, ~5ULL, 77};
    OWNED(buffer) out = test_buffer(queue, sizeof expected / 4, 0);
    const interop_arg args[] = {interop_arg_buffer(out, INTEROP_WRITE), interop_arg_value(&a, sizeof a),
                                interop_arg_value(&b, sizeof b),        interop_arg_value(&c, sizeof c),
                                interop_arg_value(&d, sizeof d),        interop_arg_value(&e, sizeof e)};
    struct gate *gate = held ? gate_close(queue, NULL) : NULL;
    ASSERT_OK(interop_queue_launch(queue, kernel, &one_item, COUNT_OF(args), args));
    explicit_bzero(&d, sizeof d);
    explicit_bzero(&e, sizeof e);
    if (gate) gate_open(gate);
    uint64_t results[COUNT_OF(expected)];
    read_now(queue, out, results);
    for (size_t i = 0; i < COUNT_OF(expected); i++) CHECK_EQUAL(results[i], expected[i]);
  }
}

TEST(launches, pass_an_empty_buffer_as_a_null_pointer) {
  OWNED(queue) queue = test_queue();
  OWNED(kernel) kernel = kernel_named("is_null");
  OWNED(buffer) out = test_buffer(queue, 1, 2);
  OWNED(buffer) full = test_buffer(queue, WORDS, 0);
  OWNED(buffer) empty = new_buffer(queue, 0, 0);
  interop_buffer *const buffers[] = {empty, full};
  for (size_t i = 0; i < COUNT_OF(buffers); i++) {
    const interop_arg args[] = {interop_arg_buffer(out, INTEROP_WRITE), interop_arg_buffer(buffers[i], INTEROP_READ)};
    ASSERT_OK(interop_queue_launch(queue, kernel, &one_item, COUNT_OF(args), args));
    ASSERT_FILLED(queue, out, buffers[i] != full);
  }
}

enum { SHARED_LAUNCHES = 100 };

struct sharer {
  interop_kernel *add;
  uint32_t value;
};

static void *add_own_value(void *argument) {
  const struct sharer *sharer = argument;
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, 1, 0);
  for (int i = 0; i < SHARED_LAUNCHES; i++) ASSERT_OK(test_launch(queue, sharer->add, x, sharer->value));
  ASSERT_FILLED(queue, x, SHARED_LAUNCHES * sharer->value);
  return NULL;
}

TEST(launches, of_one_kernel_from_two_threads_keep_their_arguments) {
  skip_unless_thread_safe();
  OWNED(queue) queue = test_queue();
  struct sharer mine = {kernel_for(queue, "add"), 1}, theirs = {mine.add, 1000};
  const pthread_t thread = start_thread(add_own_value, &theirs);
  add_own_value(&mine);
  join_thread(thread);
}

TEST(launches, run_exactly_the_work_items_asked_for) {
  static const struct {
    interop_range range;
    uint32_t items;
  } cases[] = {{{1, {1}, {0}}, 1},
               {{1, {10007}, {0}}, 10007},
               {{1, {96, 1, 1}, {32, 1, 1}}, 96},
               {{2, {64, 3}, {32, 1}}, 192},
               {{3, {5, 1, 131}, {0}}, 655},
               {{1, {0}, {0}}, 0},
               {{3, {32, 0, 7}, {32, 1, 1}}, 0}};
  OWNED(queue) queue = test_queue();
  OWNED(kernel) kernel = kernel_named("count");
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    OWNED(buffer) items = test_buffer(queue, 1, 0);
    const interop_arg arg = interop_arg_buffer(items, INTEROP_READ_WRITE);
    ASSERT_OK(interop_queue_launch(queue, kernel, &cases[i].range, 1, &arg));
    ASSERT_FILLED(queue, items, cases[i].items);
  }
}

/* A launch that has to wait is refused at submission, like one that doesn't. */
static void check_refused_launch(interop_queue *queue, interop_kernel *kernel, const interop_range *range, size_t count,
                                 const interop_arg *args, const char *words) {
  INVALID(words, interop_queue_launch(queue, kernel, range, count, args));
  struct gate *gate = gate_close(queue, NULL);
  INVALID(words, interop_queue_launch(queue, kernel, range, count, args));
  gate_open(gate);
  ASSERT_OK(interop_queue_wait(queue));
}

TEST(launches, refuse_bad_ranges) {
  OWNED(queue) queue = test_queue();
  OWNED(kernel) kernel = kernel_named("count");
  const size_t most = interop_kernel_get_max_group_size(kernel);
  const size_t deepest = interop_device_get_info(test_device())->max_group_shape[2];
  const struct {
    interop_range range;
    const char *words;
  } cases[] = {{{0, {1}, {0}}, "dimensions"},
               {{4, {1, 1, 1}, {0}}, "dimensions"},
               {{1, {100}, {32}}, "divide"},
               {{2, {32, 5}, {32, 2}}, "divide"},
               {{2, {32, 4}, {32, 0}}, "group"},
               {{1, {32, 2}, {0}}, "dimension"},
               {{1, {32}, {32, 2}}, "dimension"},
               {{1, {most + 1}, {most + 1}}, "group"},
               {{2, {most, 2}, {most, 2}}, "group"},
               {{3, {1, 1, deepest + 1}, {1, 1, deepest + 1}}, "group"},
               {{2, {1ULL << 32, 1ULL << 32}, {1, 1}}, "overflow"},
               {{3, {SIZE_MAX, SIZE_MAX, 2}, {1, 1, 1}}, "overflow"}};
  OWNED(buffer) items = test_buffer(queue, 1, 0);
  const interop_arg arg = interop_arg_buffer(items, INTEROP_READ_WRITE);
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    check_refused_launch(queue, kernel, &cases[i].range, 1, &arg, cases[i].words);
  ASSERT_FILLED(queue, items, 0);
}

TEST(launches, refuse_arguments_that_do_not_fit_the_kernel) {
  static const uint8_t bytes[INTEROP_MAX_ARG_BYTES + 1];
  OWNED(queue) queue = test_queue();
  interop_kernel *add = kernel_for(queue, "add");
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  const interop_arg buffer = interop_arg_buffer(x, INTEROP_READ_WRITE), value = interop_arg_value(bytes, 4);
  const struct {
    size_t count;
    interop_arg args[3];
    const char *words;
  } cases[] = {{0, {{0}}, "arg"},
               {1, {buffer}, "arg"},
               {3, {buffer, value, value}, "arg"},
               {2, {value, value}, "args[0]"},
               {2, {buffer, buffer}, "args[1]"},
               {2, {buffer, interop_arg_value(bytes, 8)}, "args[1]"},
               {2, {buffer, interop_arg_value(bytes, 2)}, "args[1]"},
               {2, {buffer, interop_arg_value(bytes, 0)}, "args[1]"},
               {2, {buffer, interop_arg_value(NULL, 4)}, "args[1]"},
               {2, {buffer, interop_arg_value(bytes, sizeof bytes)}, "limit"},
               {2, {buffer, interop_arg_value(bytes, SIZE_MAX)}, "limit"},
               {2, {buffer, {INTEROP_ARG_VALUE, INTEROP_READ, bytes, 4}}, "args[1]"},
               {2, {buffer, {0, 0, bytes, 4}}, "kind"},
               {2, {buffer, {4, 0, bytes, 4}}, "kind"},
               {2, {buffer, {UINT32_MAX, 0, bytes, 4}}, "kind"},
               {2, {interop_arg_buffer(NULL, INTEROP_READ), value}, "args[0]"},
               {2, {{INTEROP_ARG_BUFFER, INTEROP_READ, x, 4}, value}, "args[0]"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    check_refused_launch(queue, add, &one_item, cases[i].count, cases[i].args, cases[i].words);
  check_refused_launch(queue, add, &one_item, INTEROP_MAX_ARGS + 1, &buffer, "count");
  check_refused_launch(queue, add, &one_item, SIZE_MAX, &buffer, "count");
  run_kernel(queue, "add", x, 1);
  ASSERT_FILLED(queue, x, 2);
}

TEST(launches, refuse_local_memory_that_the_device_does_not_have) {
  OWNED(queue) queue = test_queue();
  OWNED(kernel) kernel = kernel_named("scratch");
  OWNED(buffer) out = test_buffer(queue, 1, 0);
  const size_t most = interop_device_get_info(test_device())->local_memory_size;
  const interop_arg locals[] = {interop_arg_local(0),
                                interop_arg_local(most + 1),
                                interop_arg_local(SIZE_MAX),
                                {INTEROP_ARG_LOCAL, INTEROP_READ, NULL, 4},
                                {INTEROP_ARG_LOCAL, 0, &most, 4}};
  interop_arg args[] = {interop_arg_buffer(out, INTEROP_WRITE), {0}};
  for (size_t i = 0; i < COUNT_OF(locals); i++) {
    args[1] = locals[i];
    check_refused_launch(queue, kernel, &one_item, COUNT_OF(args), args, "args[1]");
  }
  args[1] = interop_arg_buffer(out, INTEROP_READ);
  check_refused_launch(queue, kernel, &one_item, COUNT_OF(args), args, "args[1]");
  const interop_arg only_locals[] = {interop_arg_local(4), interop_arg_local(4)};
  check_refused_launch(queue, kernel, &one_item, COUNT_OF(only_locals), only_locals, "args[0]");
  ASSERT_FILLED(queue, out, 0);
  args[1] = interop_arg_local(most / 2);
  ASSERT_OK(interop_queue_launch(queue, kernel, &one_item, COUNT_OF(args), args));
  ASSERT_FILLED(queue, out, 1);
}

static void check_foreign_kernel(interop_queue *home, interop_queue *peer) {
  if (interop_queue_get_context(home) == interop_queue_get_context(peer)) return;
  OWNED(buffer) x = test_buffer(peer, WORDS, 1);
  const interop_status status = test_launch(peer, kernel_for(home, "add"), x, 1);
  if (interop_queue_get_backend(home) == interop_queue_get_backend(peer))
    ASSERT_ERROR(CONTEXT_MISMATCH, "kernel", status);
  else
    ASSERT_ERROR(BACKEND_MISMATCH, "kernel", status);
  ASSERT_FILLED(peer, x, 1);
}

TEST(launches, refuse_a_kernel_of_another_context_or_backend) { for_each_peer(check_foreign_kernel); }

/* On NVIDIA's OpenCL the library lets their sub-buffers go newest first, here with their work still in flight. */
TEST(launches, on_many_short_lived_views_that_overlap_reach_the_right_bytes) {
  enum { UNITS = 64, VIEWS = 600, KEPT = 5 };
  const size_t alignment = interop_device_get_info(test_device())->view_alignment;
  const size_t unit = alignment < sizeof(uint32_t) ? sizeof(uint32_t) : alignment;
  OWNED(queue) queue = test_queue();
  OWNED(buffer) whole = test_buffer(queue, UNITS * unit / sizeof(uint32_t), 0);
  interop_kernel *add = kernel_for(queue, "add");
  interop_buffer *kept[KEPT] = {0};
  uint32_t expected[UNITS] = {0};
  unsigned seed = 1;
  ASSERT_OK(test_launch(queue, kernel_for(queue, "slow_add"), whole, 0));
  for (uint32_t i = 0; i < VIEWS; i++) {
    const size_t first = (size_t)rand_r(&seed) % UNITS, count = 1 + (size_t)rand_r(&seed) % (UNITS - first);
    interop_buffer *view = test_view(whole, first * unit, count * unit);
    ASSERT_OK(test_launch(queue, add, view, i));
    for (size_t j = first; j < first + count; j++) expected[j] += i;
    interop_buffer_release(i % 50 ? view : kept[i / 50 % KEPT]);
    if (i % 50 == 0) kept[i / 50 % KEPT] = view;
  }
  for (size_t i = 0; i < KEPT; i++) interop_buffer_release(kept[i]);
  for (size_t i = 0; i < UNITS; i++) {
    OWNED(buffer) part = test_view(whole, i * unit, unit);
    ASSERT_FILLED(queue, part, expected[i]);
  }
}
