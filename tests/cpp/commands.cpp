/* Transfers, launches, events, lambdas and recordings. */
#include "suite.hpp"

#include <atomic>
#include <pthread.h>

using namespace std::chrono_literals;

void add_without_the_macro(const interop::queue &queue, const interop::kernel &add, const interop::buffer<int32_t> &x,
                           int32_t value) {
  queue.launch(add, interop::range{x.size()}, x, value);
}

namespace {

std::atomic<int> live_captures, runs;

/* It can only be moved, and it calls the library as it ends, which must not change an error on its way out. */
struct capture {
  capture() { live_captures++; }
  capture(capture &&) noexcept : capture() {}
  ~capture() {
    live_captures--;
    CHECK(interop_queue_wait(nullptr) != INTEROP_OK);
  }
};

auto counted_lambda(int result = 0) {
  return [kept = capture(), result] { return runs++, result; };
}

} // namespace

Test(transfers, offsets_and_counts_are_in_elements) {
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {1, 2, 3, 4}), y = buffer_of(queue, {0, 0, 0, 0});
  const int32_t two[] = {8, 9};
  ints whole(4), part(2);
  queue.write(x, 1, two);
  queue.copy(y, 2, x, 1, 2);
  queue.read(y, whole);
  queue.read(x, 2, {part.data(), 2});
  queue.flush();
  queue.wait();
  CHECK(whole == ints{0, 0, 8, 9} && part == ints{9, 4});
  ASSERT_THROWS(INVALID_ARGUMENT, "4 elements, but the source has 2", queue.write(x, two));
  ASSERT_THROWS(INVALID_ARGUMENT, "2 elements, but the source has 4", queue.read(x, part));
  ASSERT_THROWS(INVALID_ARGUMENT, "4 elements, but the source has 1", queue.copy(x, y.view(0, 1)));
}

Test(transfers, a_fill_refuses_a_number_that_its_elements_cannot_hold) {
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {0});
  const auto filled = [&](const auto &to, auto value) { return queue.fill(to, value), contents(x)[0]; };
  CHECK(filled(x.as<uint8_t>(), 255) == -1 && filled(x.as<int16_t>(), -32768) == INT32_MIN + 32768);
  CHECK(filled(x, size_t{7}) == 7 && filled(x.as<uint32_t>(), -1) == -1 && filled(x.as<float>(), 1.0) == 0x3f800000);
  CHECK(filled(x.as<float>(), __builtin_inf()) == 0x7f800000);
  ASSERT_THROWS(INVALID_ARGUMENT, "doesn't fit", queue.fill(x.as<uint8_t>(), 256));
  ASSERT_THROWS(INVALID_ARGUMENT, "doesn't fit", queue.fill(x.as<int16_t>(), -32769));
  ASSERT_THROWS(INVALID_ARGUMENT, "doesn't fit", queue.fill(x, SIZE_MAX));
  ASSERT_THROWS(INVALID_ARGUMENT, "doesn't fit", queue.fill(x.as<float>(), 1e300));
  struct pair {
    int16_t low, high;
  };
  queue.fill(x.as<pair>(), {1, 2});
  CHECK(contents(x) == ints{0x20001});
}

Test(transfers, boxes_are_in_elements) {
  const interop::queue queue = new_queue();
  const auto from = buffer_of(queue, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}), to = buffer_of(queue, ints(9));
  queue.copy_box(to, {1}, from, {1, 3, 7}, {2, 2, 2});
  CHECK(contents(to) == ints{0, 1, 2, 4, 5, 8, 9, 11, 12});
}

Test(launches, values_structs_and_uses) {
  const interop::queue queue = new_queue();
  const interop::program program{queue, source};
  const int count = 5;
  const interop::buffer<float> x{queue, count}, y{queue, count};
  queue.fill(x, 1.5f);
  queue.fill(y, 1);
  queue.launch(program.kernel("saxpy"), interop::range{count}, 2.0f, interop::read(x), y);
  CHECK(y.map()[4] == 4.0f);

  const struct { int32_t slope, offset; } line = {2, 1};
  const interop::buffer<const int32_t> in = buffer_of(queue, {1, 2});
  const interop::buffer<int32_t> out{queue, 2};
  const int32_t ten = 10;
  queue.launch(program.kernel("apply"), interop::range{2}, line, in, interop::discard_write(out));
  queue.launch(program.kernel("add"), interop::range{1}, out.as<std::byte>(), interop_arg_value(&ten, sizeof ten));
  queue.launch(program.kernel("nothing"), interop::range{1});
  CHECK(contents(out) == ints{13, 5});
}

/* A command may overlap a map that reads only if it is declared to read too. */
Test(launches, only_const_elements_or_read_make_a_use_read_only) {
  const interop::queue queue = new_queue();
  const interop::kernel saxpy = new_kernel(queue, "saxpy");
  const interop::buffer<float> x{queue, 1}, y{queue, 1};
  queue.fill(x, 1);
  queue.fill(y, 0);
  const auto host = interop::read(x).map();
  queue.launch(saxpy, interop::range{1}, 1.0f, interop::read(x), y);
  queue.launch(saxpy, interop::range{1}, 1.0f, x.as<const float>(), y);
  ASSERT_THROWS(INVALID_STATE, "map", queue.launch(saxpy, interop::range{1}, 1.0f, x, y));
  ASSERT_THROWS(INVALID_STATE, "map", queue.launch(saxpy, interop::range{1}, 1.0f, interop::write(x), y));
  CHECK(y.map()[0] == 2 && host[0] == 1);
}

Test(launches, const_elements_need_a_const_parameter) {
  const interop::queue queue = new_queue();
  const interop::kernel add = new_kernel(queue, "add");
  const auto x = buffer_of(queue, {1});
  const interop::buffer<const int32_t> constant = x;
  const interop::range one{1};
  queue.launch(add, one, interop::read(x), 0);
  ASSERT_THROWS(INVALID_ARGUMENT, "const elements", queue.launch(add, one, constant, 1));
  ASSERT_THROWS(INVALID_ARGUMENT, "const elements", queue.launch(add, one, interop::read(constant), 1));
  ASSERT_THROWS(INVALID_ARGUMENT, "const elements", queue.launch(add, one, interop::read(constant.view(0, 1)), 1));
  ASSERT_THROWS(INVALID_ARGUMENT, "const elements", queue.launch(add, one, constant.as<const std::byte>(), 1));
  CHECK(contents(x) == ints{1});
}

Test(launches, a_float_takes_only_floats_and_a_const_pointer_no_discard) {
  const interop::queue queue = new_queue();
  const interop::kernel saxpy = new_kernel(queue, "saxpy");
  const interop::buffer<float> x{queue, 2}, y{queue, 2};
  const interop::range one{1};
  queue.fill(x, 1);
  queue.fill(y, 0);
  const struct { float value; } boxed = {2};
  ASSERT_THROWS(INVALID_ARGUMENT, "args[0]", queue.launch(saxpy, one, 2, x, y));
  ASSERT_THROWS(INVALID_ARGUMENT, "args[0]", queue.launch(saxpy, one, 2.0, x, y));
  ASSERT_THROWS(INVALID_ARGUMENT, "args[0]", queue.launch(saxpy, one, boxed, x, y));
  ASSERT_THROWS(INVALID_ARGUMENT, "args[2]", queue.launch(saxpy, one, 2.0f, x, y.as<double>()));
  ASSERT_THROWS(INVALID_ARGUMENT, "args[2]", queue.launch(saxpy, one, 2.0f, x, y.as<const float>()));

  /* The two uses have one type, so the kernel must not go by what it remembers. */
  for (int round = 0; round < 2; round++) {
    queue.launch(saxpy, one, 2.0f, interop::write(x), y);
    ASSERT_THROWS(INVALID_ARGUMENT, "args[1] is discard_write()",
                  queue.launch(saxpy, one, 2.0f, interop::discard_write(x), y));
  }
  CHECK(y.map()[0] == 4);
}

Test(launches, structs_pass_for_vectors_and_for_their_members) {
  struct pair {
    int32_t first, second;
  };
  const interop::queue queue = new_queue();
  const interop::program program{queue, source};
  const auto x = buffer_of(queue, {0, 0});
  queue.launch(program.kernel("put_lanes"), interop::range{1}, x.as<float>(), pair{3, 4});
  queue.launch(program.kernel("add"), interop::range{2}, x.as<pair>(), 10);
  CHECK(contents(x) == ints{13, 14});
}

Test(launches, ranges_groups_and_local_memory) {
  const interop::queue queue = new_queue();
  const interop::program program{queue, source};
  const interop::kernel number = program.kernel("number"), reverse = program.kernel("reverse_groups");
  const auto x = buffer_of(queue, ints(6));
  queue.launch(number, interop::range{3, 2}, x);
  CHECK(contents(x) == ints{0, 1, 2, 10, 11, 12});
  queue.launch(number, interop::range{1, 2, 3}.with_group(1, 2), x);
  CHECK(contents(x) == ints{0, 10, 100, 110, 200, 210});
  const auto five = interop::range{5}.with_group(3);
  ASSERT_THROWS(INVALID_ARGUMENT, "doesn't divide", queue.launch(reverse, five, interop::local<int32_t>(3), x));
  ASSERT_THROWS(INVALID_ARGUMENT, "dimensions", queue.launch(number, interop::range{2}.with_group(1, 2), x));
  queue.launch(reverse, five.rounded_up(), interop::local<int32_t>(3), x);
  CHECK(contents(x) == ints{100, 10, 0, 210, 200, 110});
}

Test(launches, a_wrong_type_throws_also_after_a_right_one) {
  const interop::queue queue = new_queue();
  const interop::program program{queue, source};
  interop::kernel kernel = program.kernel("add");
  const auto x = buffer_of(queue, {1, 1});
  const interop::range one{1};
  queue.launch(kernel, one, x, 1);
  queue.launch(kernel, one, x.as<uint32_t>(), 1U);
  for (int attempt = 0; attempt < 2; attempt++)
    ASSERT_THROWS(INVALID_ARGUMENT,
                  "args[1] is a value with a floating-point type of 4 bytes, but that argument of "
                  "kernel \"add\" is int32_t",
                  queue.launch(kernel, one, x, 1.0f));
  ASSERT_THROWS(INVALID_ARGUMENT, "args[1]", queue.launch(kernel, one, x, size_t{1}));
  ASSERT_THROWS(INVALID_ARGUMENT, "args[0] is a buffer", queue.launch(kernel, one, x.as<float>(), 1));
  ASSERT_THROWS(INVALID_ARGUMENT, "args[0] is a buffer", queue.launch(kernel, one, x.as<int64_t>(), 1));
  ASSERT_THROWS(INVALID_ARGUMENT, "args[0] is a value", queue.launch(kernel, one, uint64_t{8}, 1));
  const struct { float value; } boxed = {1};
  ASSERT_THROWS(INVALID_ARGUMENT, "args[1] is a value with a class type", queue.launch(kernel, one, x, boxed));
  ASSERT_THROWS(INVALID_ARGUMENT, "takes 2", queue.launch(kernel, one, x));

  queue.launch(kernel, one, x, 1);
  kernel = program.kernel("reverse_groups"); /* which must not inherit what passed for the other */
  ASSERT_THROWS(INVALID_ARGUMENT, "is local int32_t*", queue.launch(kernel, one, x, 1));
  ASSERT_THROWS(INVALID_ARGUMENT, "args[0] is local memory", queue.launch(kernel, one, interop::local<float>(1), x));
  CHECK(contents(x) == ints{4, 1});
}

Test(launches, threads_share_a_kernel) {
  static const interop::kernel *add;
  const auto work = [](void *) -> void * {
    const interop::queue queue = new_queue();
    const auto x = buffer_of(queue, {0});
    for (int i = 0; i < 50; i++) {
      queue.launch(*add, interop::range{1}, x, 1);
      queue.launch(interop::kernel(*add), interop::range{1}, interop::read_write(x), 1U);
      queue.launch(*add, interop::range{1}, interop::read_write(x), 1U);
    }
    CHECK(contents(x) == ints{150});
    return nullptr;
  };
  const interop::kernel kernel = new_kernel(new_queue(), "add");
  add = &kernel;
  pthread_t other;
  CHECK(pthread_create(&other, nullptr, work, nullptr) == 0);
  work(nullptr);
  CHECK(pthread_join(other, nullptr) == 0);
}

Test(events, waits_limits_and_dependencies) {
  const interop::queue first = new_queue(INTEROP_QUEUE_PROFILING), second = new_queue();
  const interop::event start = first.record_event();
  gate *closed = gate_close(first.get(), nullptr);
  const interop::event end = first.record_event();
  second.depend_on(end);
  const interop::event later = second.record_event();
  const auto before = std::chrono::steady_clock::now();
  CHECK(!later.wait_for(20ms) && std::chrono::steady_clock::now() - before >= 20ms);
  CHECK(!later.has_finished() && !later.wait_for(-1s) && !later.wait_for(0.5ms));
  gate_open(closed);
  CHECK(later.wait_for(std::chrono::hours::max()) && end.has_finished());
  later.wait();
  CHECK(end.elapsed_since(start) >= 0ns && end.context() == first.context() && end.backend() == first.backend());
}

Test(callbacks, a_host_task_gets_the_contents) {
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {1, 2}), y = buffer_of(queue, {0, 0});
  const auto sum = [=](interop::queue &running) {
    CHECK(running == queue);
    for (const int32_t value : interop::get_host(interop::read(x), running)) interop::get_host(y, running)[1] += value;
  };
  queue.host_task(sum, interop::on_host(interop::read(x)), interop::on_host(y));
  CHECK(contents(y) == ints{0, 3});
  queue.host_task(sum, interop::read(x), y);
  ASSERT_THROWS(CALLBACK, "INTEROP_ON_HOST", queue.wait());
}

Test(callbacks, a_host_task_gets_only_the_access_that_it_declared) {
  using interop::get_host, interop::on_host, interop::read, interop::write;
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {1, 2, 3}), in = x.view(0, 2), out = x.view(2, 1);
  const auto task = [=](interop::queue &running) {
    ASSERT_THROWS(INVALID_ARGUMENT, "only to be read", get_host(write(in), running));
    ASSERT_THROWS(INVALID_ARGUMENT, "only to be read", get_host(x.view(1, 1), running));
    ASSERT_THROWS(INVALID_ARGUMENT, "only to be written", get_host(read(out), running));
    ASSERT_THROWS(INVALID_ARGUMENT, "only to be written", get_host(interop::read_write(out), running));
    get_host(out, running)[0] = 10 * get_host(read(x.view(1, 1)), running)[0];
  };
  queue.host_task(task, on_host(read(in)), on_host(interop::discard_write(out)));
  CHECK(contents(x) == ints{1, 2, 20});
}

Test(callbacks, an_exception_fails_the_queue_with_its_message) {
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {1});
  const auto thrower = [] { throw std::out_of_range("the plate is too hot"); };
  ASSERT_THROWS(CALLBACK, "command failed: the plate is too hot", queue.native_command(thrower, interop::write(x)));
  ASSERT_THROWS(CALLBACK, "command failed: the plate is too hot", queue.wait());
  ASSERT_THROWS(CALLBACK, "too hot", queue.record_event().wait());
  ASSERT_THROWS(CALLBACK, "too hot", x.map());
  queue.clear_error();
  queue.host_task([] { throw 3; });
  ASSERT_THROWS(CALLBACK, "isn't a std::exception", queue.wait());
  queue.clear_error();
  queue.host_task([](const interop::queue &running) { running.wait(); });
  ASSERT_THROWS(CALLBACK, "could wait", queue.wait());
  queue.clear_error();
  queue.fill(x, 2);
  CHECK(contents(x) == ints{2});
}

Test(callbacks, a_status_becomes_the_native_code) {
  enum class vendor_status { success, too_late = -7 };
  const interop::queue queue = new_queue();
  queue.native_command([] { return vendor_status::success; });
  try {
    queue.native_command([] { return vendor_status::too_late; });
    CHECK(false);
  } catch (const interop::error &error) {
    CHECK(error.status() == INTEROP_ERROR_CALLBACK && error.native_code() == -7 && error.backend() == queue.backend());
    static_assert(std::is_base_of_v<std::runtime_error, interop::error>);
  }
  queue.clear_error();
  try {
    queue.native_command([] { throw interop::error({INTEROP_ERROR_DRIVER, INTEROP_BACKEND_CUDA, 700, "a fault"}); });
    CHECK(false);
  } catch (const interop::error &error) {
    CHECK(error.status() == INTEROP_ERROR_CALLBACK && error.native_code() == 700);
  }
  queue.clear_error();
  ASSERT_THROWS(CALLBACK, "", queue.native_command([] { return int64_t{1} << 32; }));
  queue.clear_error();
  ASSERT_THROWS(INVALID_ARGUMENT, "null", queue.host_task(static_cast<void (*)()>(nullptr)));
}

Test(callbacks, captures_end_once_whatever_becomes_of_the_command) {
  const interop::queue queue = new_queue();
  queue.native_command(counted_lambda());
  CHECK(runs == 1 && live_captures == 0);
  ASSERT_THROWS(INVALID_ARGUMENT, "NULL buffer", queue.native_command(counted_lambda(), interop::buffer<float>()));
  CHECK(runs == 1 && live_captures == 0);
  ASSERT_THROWS(CALLBACK, "42", queue.native_command(counted_lambda(42)));
  ASSERT_THROWS(CALLBACK, "42", queue.host_task(counted_lambda()));
  CHECK(runs == 2 && live_captures == 0);
  queue.clear_error();

  for (const int result : {0, 5}) {
    runs = 0;
    gate *closed = gate_close(queue.get(), nullptr);
    queue.native_command(counted_lambda());
    queue.host_task(counted_lambda());
    CHECK(runs == 0 && live_captures == 2);
    gate_fail(closed, result);
    CHECK((interop_queue_wait(queue.get()) == INTEROP_OK) == (result == 0));
    CHECK(runs == (result == 0 ? 2 : 0) && live_captures == 0);
  }
}

Test(callbacks, plain_and_aligned_captures_outlive_the_submitter) {
  struct alignas(256) wide {
    int value;
  };
  const interop::queue queue = new_queue();
  gate *closed = gate_close(queue.get(), nullptr);
  for (int i = 1; i <= 3; i++) {
    queue.native_command([i]() mutable { runs += i++; });
    queue.host_task([kept = wide{10 * i}] { runs += reinterpret_cast<uintptr_t>(&kept) % 256 == 0 ? kept.value : 0; });
  }
  gate_open(closed);
  queue.wait();
  CHECK(runs == 66);
}

Test(graphs, one_holds_its_commands_and_captures) {
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {0});
  interop::graph graph = queue.record([&](interop::queue &same) {
    same.launch(new_kernel(queue, "add"), interop::range{1}, x, 2);
    queue.native_command(counted_lambda(), interop::buffer<std::byte>{queue, 1 << 20});
    CHECK(runs == 0);
  });
  for (int i = 0; i < 3; i++) queue.replay(graph);
  queue.wait();
  CHECK(contents(x) == ints{6} && runs == (graph.is_native() ? 1 : 3) && live_captures == 1);
  graph = {};
  queue.wait();
  CHECK(live_captures == 0);
}

Test(graphs, an_exception_ends_the_recording) {
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {1});
  const auto commands = [&] {
    queue.fill(x, 2);
    queue.native_command(counted_lambda());
    queue.host_task(counted_lambda());
  };
  ASSERT_THROWS(UNSUPPORTED, "can't be recorded", queue.record(commands));
  queue.wait();
  CHECK(contents(x) == ints{1} && live_captures == 0);
  ASSERT_THROWS(INVALID_STATE, "not recording", queue.end_recording());

  const auto failing = [&] { queue.native_command([] { throw std::runtime_error("no plan"); }); };
  ASSERT_THROWS(CALLBACK, "no plan", queue.replay(queue.record(failing)), queue.wait());
}
