/* What the C++ suite shares. Each test is a process of its own, on $INTEROP_DEVICE. */
#ifndef TESTS_CPP_SUITE_HPP
#define TESTS_CPP_SUITE_HPP

#include <interop/interop.hpp>

#include <criterion/criterion.h>
#include <cstring>

/* From support.h, which is only C. These work on any thread, and in callbacks. */
extern "C" {
__attribute__((noreturn, format(printf, 3, 4))) void fail_test(const char *file, int line, const char *format, ...);
struct gate *gate_close(interop_queue *queue, interop_buffer *buffer);
void gate_open(struct gate *gate);
void gate_fail(struct gate *gate, int result);
}

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : fail_test(__FILE__, __LINE__, "%s is false", #__VA_ARGS__))

/* The statement throws an interop::error with INTEROP_ERROR_<status>, whose message has `words`. */
#define ASSERT_THROWS(status, words, ...)                                                                              \
  do {                                                                                                                 \
    try {                                                                                                              \
      (void)(__VA_ARGS__);                                                                                             \
      fail_test(__FILE__, __LINE__, "%s didn't throw", #__VA_ARGS__);                                                  \
    } catch (const interop::error &thrown) {                                                                           \
      check_error(thrown, INTEROP_ERROR_##status, words, __FILE__, __LINE__);                                          \
    }                                                                                                                  \
  } while (0)

inline void check_error(const interop::error &thrown, interop_status status, const char *words, const char *file,
                        int line) {
  if (thrown.status() != status || !std::strstr(thrown.what(), words))
    fail_test(file, line, "got %s, \"%s\"; not %s, \"%s\"", interop_status_name(thrown.status()), thrown.what(),
              interop_status_name(status), words);
}

using ints = std::vector<int32_t>;

/* For a host task that a destructor has to wait for. */
inline void dawdle() {
  const timespec pause = {0, 20'000'000};
  nanosleep(&pause, nullptr);
}

inline interop::queue new_queue(uint32_t flags = 0) { return interop::queue{interop::device::select(), flags}; }

inline interop::buffer<int32_t> buffer_of(const interop::queue &queue, const ints &values) {
  interop::buffer<int32_t> made{queue, values.size()};
  queue.write(made, values);
  queue.wait();
  return made;
}

inline ints contents(const interop::buffer<const int32_t> &buffer) {
  const auto host = buffer.map();
  return {host.begin(), host.end()};
}

inline constexpr char source[] = R"(
  struct line { int32_t slope, offset; };
  INTEROP_KERNEL void add(INTEROP_GLOBAL int32_t *x, int32_t value) { x[interop_global_id(0)] += value; }
  INTEROP_KERNEL void saxpy(float a, INTEROP_GLOBAL const float *x, INTEROP_GLOBAL float *y) {
    y[interop_global_id(0)] += a * x[interop_global_id(0)];
  }
  INTEROP_KERNEL void apply(struct line by, INTEROP_GLOBAL const int32_t *x, INTEROP_GLOBAL int32_t *y) {
    y[interop_global_id(0)] = by.slope * x[interop_global_id(0)] + by.offset;
  }
  INTEROP_KERNEL void number(INTEROP_GLOBAL int32_t *x) {
    const size_t i = interop_global_id(0), j = interop_global_id(1), k = interop_global_id(2);
    x[i + interop_global_size(0) * (j + interop_global_size(1) * k)] = (int32_t)(i + 10 * j + 100 * k);
  }
  INTEROP_KERNEL void reverse_groups(INTEROP_LOCAL_ARG(int32_t) scratch, INTEROP_GLOBAL int32_t *x) {
    scratch[interop_local_id(0)] = x[interop_global_id(0)];
    interop_barrier();
    x[interop_global_id(0)] = scratch[interop_group_size(0) - 1 - interop_local_id(0)];
  }
  INTEROP_KERNEL void put_lanes(INTEROP_GLOBAL interop_int2 *x, interop_int2 lanes) { *x = lanes; }
  INTEROP_KERNEL void nothing(void) {})";

inline interop::kernel new_kernel(const interop::queue &queue, const char *name) {
  return interop::program{queue, source}.kernel(name);
}

/* In a file that has no INTEROP_EXPERIMENTAL. It adds `value` to each element, and throws what the launch throws. */
void add_without_the_macro(const interop::queue &queue, const interop::kernel &add, const interop::buffer<int32_t> &x,
                           int32_t value);

#endif
