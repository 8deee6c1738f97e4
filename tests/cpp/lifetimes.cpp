/* Which handle's end is the last release, when lambdas hold copies. */
#include "suite.hpp"

#include <atomic>
#include <cstdlib>
#include <functional>

using interop::get_host, interop::on_host;

namespace {

auto store(const interop::buffer<int32_t> &x, int32_t value) {
  return [=](interop::queue &running) { get_host(x, running)[0] = value; };
}

/* `submit` has a task store 7, behind a slow one. */
template <class Submit> void check_comes_home(Submit submit) {
  const interop::queue queue = new_queue();
  ints values = {1, 1};
  queue.host_task(dawdle);
  submit(queue, interop::wrap(values));
  CHECK(values[0] == 7);
  queue.wait();
}

} // namespace

Test(lifetimes, wrapped_memory_comes_home_with_the_last_handle_outside_lambdas) {
  using queue = const interop::queue &;
  using buffer = interop::buffer<int32_t>;
  check_comes_home([](queue q, const buffer &x) { q.host_task(store(x, 7), on_host(x)); });
  check_comes_home([](queue q, buffer x) {
    const buffer copy = x;
    x = {};
    q.host_task(store(copy, 7), on_host(copy));
  });
  check_comes_home([](queue q, buffer x) {
    const auto use = on_host(x);
    q.host_task([moved = std::move(x)](queue running) { get_host(moved, running)[0] = 7; }, use);
  });
  check_comes_home([](queue q, const buffer &x) {
    const buffer part = x.region(0, 1);
    q.host_task(store(part, 7), on_host(part));
  });
  check_comes_home([](queue q, const buffer &x) {
    const auto use = on_host(x.view(0, 1));
    q.host_task([use](queue running) { get_host(use, running)[0] = 7; }, use);
  });
  check_comes_home([](queue q, const buffer &x) {
    const std::function<void(interop::queue &)> task = store(x, 7);
    q.host_task(task, on_host(x));
  });
  check_comes_home([](queue q, const buffer &x) {
    const auto task = [all = std::vector{x}](queue running) { get_host(all[0], running)[0] = 7; };
    q.host_task(task, on_host(x));
  });
}

Test(lifetimes, views_regions_maps_and_graphs_count_as_handles) {
  using buffer = interop::buffer<int32_t>;
  const interop::queue queue = new_queue();
  const auto check_holds = [&](auto make) {
    ints values = {1, 1};
    std::atomic<int> ends = 0;
    {
      buffer x = interop::wrap(values);
      x.add_deleter([&ends]() noexcept { ends++; });
      const auto holder = make(x);
      queue.host_task(dawdle);
      queue.fill(x.region(0, 1), 7);
      x = {};
      queue.flush();
      CHECK(ends == 0);
    }
    CHECK(values[0] == 7);
    queue.wait();
    CHECK(ends == 1);
  };
  check_holds([](const buffer &x) { return x.view(1, 1); });
  check_holds([](const buffer &x) { return x.region(1, 1); });
  check_holds([](const buffer &x) { return x.region(1, 1).map(); });
  check_holds([&](const buffer &x) { return queue.record([&] { queue.fill(x, 2); }); });
}

Test(lifetimes, a_handle_that_ends_in_a_lambda_waits_for_nothing) {
  const interop::queue queue = new_queue(), held = new_queue();
  static int32_t values[] = {1}; /* the write-back may come at any time */
  auto x = interop::wrap(values);
  gate *closed = gate_close(held.get(), nullptr);
  held.fill(x, 7);
  queue.host_task([&x] { x = {}; });
  queue.wait();
  CHECK(!x);
  gate_open(closed);
  held.wait();
}

enum { AS_PROMISED = 42 };

Test(lifetimes, a_static_from_before_the_drivers_start_comes_home_only_if_it_is_ended, .exit_code = AS_PROMISED) {
  static int32_t left_value[] = {1}, ended_value[] = {1};
  CHECK(std::atexit([] { std::_Exit(left_value[0] == 1 && ended_value[0] == 7 ? AS_PROMISED : 1); }) == 0);
  static interop::buffer<int32_t> left, ended;
  const interop::queue queue = new_queue();
  left = interop::wrap(left_value);
  ended = interop::wrap(ended_value);
  queue.fill(left, 7);
  queue.fill(ended, 7);
  queue.wait();
  ended = {};
  std::exit(0);
}

Test(lifetimes, a_task_may_copy_and_pass_on_what_it_was_lent) {
  const interop::kernel add = new_kernel(new_queue(), "add");
  check_comes_home([&](const interop::queue &queue, const interop::buffer<int32_t> &x) {
    queue.host_task([=](interop::queue &running) { running.launch(add, interop::range{1}, x, 6); }, on_host(x));
  });
  check_comes_home([](const interop::queue &queue, const interop::buffer<int32_t> &x) {
    const auto task = [=](interop::queue &running) {
      const auto copy = x.as<uint32_t>().as<int32_t>();
      dawdle(), dawdle();
      running.host_task(store(copy, 7), on_host(copy));
    };
    queue.host_task(task, on_host(x));
    dawdle(), dawdle(); /* so that the release comes while the task has its copy */
  });
}

Test(lifetimes, a_failure_or_a_map_elsewhere_in_the_buffer_changes_nothing) {
  const interop::queue failing = new_queue(), queue = new_queue();
  ints values = {1, 1, 1};
  {
    const auto x = interop::wrap(values), last = x.region(2, 1);
    const auto middle = x.region(1, 1).map();
    failing.host_task([] { return 1; }, on_host(x.region(0, 1)));
    ASSERT_THROWS(CALLBACK, "returned 1", failing.wait());
    queue.host_task(dawdle);
    queue.host_task(store(last, 7), on_host(last));
  }
  CHECK(values[2] == 7);
}

Test(lifetimes, a_wrapper_of_const_memory_is_read_only_and_waits_for_its_readers) {
  const interop::queue queue = new_queue();
  const ints values = {2};
  int32_t seen = 0;
  {
    const auto x = interop::wrap(values);
    CHECK(interop_buffer_get_access(x.get()) == INTEROP_READ);
    queue.host_task([=, &seen](interop::queue &running) { dawdle(), seen = get_host(x, running)[0]; }, on_host(x));
  }
  CHECK(seen == 2);
}

Test(lifetimes, the_end_of_a_queue_flushes_whatever_its_lambdas_hold) {
  int runs = 0;
  for (int way = 0; way < 4; way++) {
    {
      const interop::queue queue = new_queue();
      if (way == 0) queue.host_task([](interop::queue &) { dawdle(), dawdle(); });
      if (way == 1) queue.host_task([](interop::queue copy) { dawdle(), dawdle(), copy = {}; });
      if (way >= 2) queue.host_task([queue] { dawdle(), dawdle(); });
      if (way == 3) queue.native_command([queue] { CHECK(queue.device()); });
      queue.native_command([&runs] { runs++; });
      dawdle(); /* so that the task has started */
    }
    CHECK(runs == way + 1);
  }
}

Test(lifetimes, a_handle_that_leaves_a_lambda_keeps_its_object) {
  interop::queue copied, moved, detached;
  std::vector<interop::buffer<int32_t>> kept;
  static int ends = 0;
  {
    const interop::queue queue = new_queue();
    const auto x = buffer_of(queue, {3});
    x.add_deleter([]() noexcept { ends++; });
    const auto task = [&, queue, all = std::vector{x}](interop::queue &running) mutable {
      detached = interop::queue{interop::queue(running).detach(), interop::ownership::transfer};
      copied = queue;
      moved = std::move(running);
      kept = std::move(all);
    };
    queue.host_task(dawdle);
    queue.native_command(task, x);
  }
  detached.wait();
  detached = {};
  copied.wait();
  copied = {};
  moved.host_task(store(kept[0], 4), on_host(kept[0]));
  moved.wait();
  CHECK(contents(kept[0]) == ints{4} && ends == 0);
  kept.clear();
  moved.wait();
  CHECK(ends == 1);
}

Test(lifetimes, a_recorded_lambda_keeps_the_queue_that_it_captured) {
  const interop::queue other = new_queue();
  static int ends = 0;
  struct witness {
    ~witness() { ends++; }
  };
  interop::graph graph;
  {
    const interop::queue queue = new_queue();
    queue.attachment<witness>();
    graph = queue.record([&] { queue.native_command([queue] { CHECK(queue.device()); }); });
  }
  other.replay(graph);
  other.wait();
  CHECK(ends == 0);
  graph = {};
  other.wait();
  CHECK(ends == 1);
}

Test(lifetimes, a_capture_that_fails_to_copy_leaves_no_reference) {
  struct fragile {
    fragile() = default;
    fragile(const fragile &) { interop::queue().wait(); }
  };
  const interop::queue queue = new_queue();
  int ends = 0;
  {
    const interop::buffer<int32_t> x{queue, 1};
    x.add_deleter([&ends]() noexcept { ends++; });
    const auto task = [first = x, second = fragile()] {};
    ASSERT_THROWS(INVALID_ARGUMENT, "queue", queue.host_task(task, x));
  }
  queue.wait();
  CHECK(ends == 1);
}
