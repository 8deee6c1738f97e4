/* Makes the same launches through the C call and through the C++ header, for count_cpp.py, which runs this under
 * callgrind. Each makes its range and arguments anew, in a function of its own, so nothing is hoisted out of a loop. */
#include <interop/cuda.hpp>

#include <err.h>
#include <valgrind/callgrind.h>

namespace {

constexpr int repeats = 128;

const char source[] = R"(
  #define WORDS INTEROP_GLOBAL uint32_t *
  INTEROP_KERNEL void add(const WORDS a, const WORDS b, WORDS sum) {
    sum[interop_global_id(0)] += a[interop_global_id(0)] + b[interop_global_id(0)];
  }
  INTEROP_KERNEL void add_times(uint32_t factor, const WORDS a, WORDS sum) {
    sum[interop_global_id(0)] += factor * a[interop_global_id(0)];
  })";

struct scene {
  size_t items = 256;
  uint32_t factor = 3;
  interop::queue queue{"cuda:0"};
  interop::program program{queue, source};
  interop::kernel add = program.kernel("add"), add_times = program.kernel("add_times");
  interop::buffer<uint32_t> a{queue, items}, b{queue, items}, sum{queue, items};
};

__attribute__((noinline)) void buffers_c(const scene &s) {
  const interop_range range = {1, {s.items}, {}};
  const interop_arg args[] = {interop_arg_buffer(s.a.get(), INTEROP_READ), interop_arg_buffer(s.b.get(), INTEROP_READ),
                              interop_arg_buffer(s.sum.get(), INTEROP_READ_WRITE)};
  if (interop_queue_launch(s.queue.get(), s.add.get(), &range, 3, args) != INTEROP_OK) abort();
}

__attribute__((noinline)) void buffers_cpp(const scene &s) {
  s.queue.launch(s.add, interop::range{s.items}, interop::read(s.a), interop::read(s.b), s.sum);
}

__attribute__((noinline)) void mixed_c(const scene &s) {
  const interop_range range = {1, {s.items}, {32}};
  const interop_arg args[] = {interop_arg_value(&s.factor, sizeof s.factor),
                              interop_arg_buffer(s.a.get(), INTEROP_READ),
                              interop_arg_buffer(s.sum.get(), INTEROP_READ_WRITE)};
  if (interop_queue_launch(s.queue.get(), s.add_times.get(), &range, 3, args) != INTEROP_OK) abort();
}

__attribute__((noinline)) void mixed_cpp(const scene &s) {
  s.queue.launch(s.add_times, interop::range{s.items}.with_group(32), s.factor, interop::read(s.a), s.sum);
}

/* Every launch adds 3 to each word of the sum. */
void count(const std::string &name, void (*launch)(const scene &)) {
  const std::string label = name + " " + std::to_string(repeats);
  const scene s;
  if (cuCtxSetCurrent(interop::get_native<interop::backend::cuda>(s.queue.context())[0]) != CUDA_SUCCESS)
    errx(EXIT_FAILURE, "cuCtxSetCurrent failed");
  s.queue.fill(s.a, 1);
  s.queue.fill(s.b, 2);
  s.queue.fill(s.sum, 0);
  CALLGRIND_START_INSTRUMENTATION;
  for (int i = 0; i < repeats; i++) launch(s);
  CALLGRIND_ZERO_STATS;
  for (int i = 0; i < repeats; i++) launch(s);
  CALLGRIND_DUMP_STATS_AT(label.c_str());
  CALLGRIND_STOP_INSTRUMENTATION;
  for (const uint32_t word : interop::read(s.sum).map())
    if (word != 2 * repeats * 3) errx(EXIT_FAILURE, "%s gave %u", name.c_str(), word);
}

} // namespace

int main() try {
  count("buffers_c", buffers_c);
  count("buffers_cpp", buffers_cpp);
  count("mixed_c", mixed_c);
  count("mixed_cpp", mixed_cpp);
  return EXIT_SUCCESS;
} catch (const std::exception &error) {
  errx(EXIT_FAILURE, "%s", error.what());
}
