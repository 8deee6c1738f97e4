/* Handles, devices, programs, buffers and maps. */
#include "suite.hpp"

#include <array>

namespace {

template <class Handle> void check_as_key(const Handle &some) {
  const Handle same{some.get()}, none;
  const std::hash<Handle> hash;
  CHECK(hash(some) == hash(same) && hash(some) != hash(none) && !(some < same) && (some < none) != (none < some));
}

template <class Handle> void check_counting(Handle first) {
  check_as_key(first);
  static_assert(std::is_nothrow_destructible_v<Handle>);
  static_assert(std::is_nothrow_move_constructible_v<Handle> && std::is_nothrow_move_assignable_v<Handle>);
  auto *object = first.get();
  Handle copy = first, empty;
  CHECK(object && copy == first && !empty && empty != first);
  Handle moved = std::move(first);
  CHECK(!first && moved.get() == object); // NOLINT(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  Handle &same = moved;
  moved = same;
  moved = std::move(same);
  CHECK(moved.get() == object);
  const Handle retained{object}, adopted{copy.detach(), interop::ownership::transfer};
  empty = retained;
  CHECK(!copy && adopted == retained && empty == retained);
}

struct tally {
  explicit tally(int *ends) : count(ends) {}
  ~tally() { ++*count; }
  int *count;
};

} // namespace

/* The sanitizers see a reference too many or too few. */
Test(handles, every_object_is_counted) {
  const interop::queue queue = new_queue();
  check_counting(interop::context{queue.device()});
  check_counting(new_queue());
  check_counting(interop::buffer<float>{queue, 1});
  check_counting(queue.record_event());
  check_counting(interop::program{queue, source});
  check_counting(new_kernel(queue, "add"));
  check_counting(queue.record([] {}));
}

Test(handles, the_last_reference_ends_the_object) {
  int ends = 0;
  interop::buffer<float> first{new_queue(), 4};
  first.add_deleter([&ends]() noexcept { ends++; });
  interop::buffer<const float> copy = first;
  interop::buffer<float> retained{first.get()};
  interop::buffer<float> adopted{interop_buffer_retain(first.get()), interop::ownership::transfer};
  first = {};
  copy = {};
  retained = {};
  CHECK(ends == 0);
  adopted = {};
  CHECK(ends == 1);
}

Test(handles, empty_ones_throw_or_answer_nothing) {
  const interop::queue none, queue = new_queue();
  CHECK(none.backend() == interop::backend::none && !none.device() && !none.context());
  CHECK(interop::kernel().name().empty() && interop::buffer<float>().size() == 0 && !interop::graph().is_native());
  ASSERT_THROWS(INVALID_ARGUMENT, "queue", none.wait());
  ASSERT_THROWS(INVALID_ARGUMENT, "queue", none.attachment<int>(1));
  ASSERT_THROWS(INVALID_ARGUMENT, "empty handle", interop::device().info());
  ASSERT_THROWS(INVALID_ARGUMENT, "empty handle", interop::queue{interop::context(), queue.device()});
  ASSERT_THROWS(INVALID_ARGUMENT, "kernel", queue.launch(interop::kernel(), interop::range{1}, 1));
  ASSERT_THROWS(INVALID_ARGUMENT, "buffer", interop::buffer<float>().map());
  ASSERT_THROWS(INVALID_ARGUMENT, "buffer", interop::buffer<float>().add_deleter([]() noexcept { CHECK(false); }));
}

Test(handles, an_attachment_is_made_once_and_ends_with_its_owner) {
  int ends = 0;
  {
    const interop::device device = interop::device::select();
    const interop::context context{device};
    const interop::queue queue{context, device};
    const tally &kept = queue.attachment<tally>(&ends);
    CHECK(&queue.attachment<tally>(nullptr) == &kept && &context.attachment<tally>(&ends) != &kept);
    CHECK(queue.attachment<int>(7) == 7 && queue.attachment<const int>() == 7 && ends == 0);
    queue.wait();
  }
  new_queue().wait();
  CHECK(ends == 2);
}

Test(handles, the_loser_of_a_race_for_an_attachment_gets_the_winners) {
  struct racer : tally {
    racer(const interop::queue &queue, int *ends, bool loses) : tally(ends), has_lost(loses) {
      if (loses) queue.attachment<racer>(queue, ends, false);
    }
    bool has_lost;
  };
  static int ends = 0;
  const interop::queue queue = new_queue();
  CHECK(!queue.attachment<racer>(queue, &ends, true).has_lost && ends == 1);
}

Test(devices, lists_and_getters_agree) {
  const interop::device device = interop::device::select();
  const auto has_it = [&](const std::vector<interop::device> &devices) {
    size_t matches = 0;
    for (const interop::device each : devices) matches += each == device;
    return matches == 1;
  };
  CHECK(has_it(interop::device::list()) && has_it(device.platform().devices()));
  CHECK(has_it(device.default_context().devices()) && has_it(interop::context{std::vector{device}}.devices()));
  CHECK(!interop::platform::list().empty() && !device.platform().name().empty() && device.is_same_hardware(device));
  CHECK(interop::is_available(device.backend()) && device.platform().backend() == device.backend());
  const std::string selector = device.info().selector;
  CHECK(selector.find(interop::backend_name(device.backend())) == 0);
  CHECK(interop::device::select_for_rank(selector, 5) == device);

  check_as_key(device);
  check_as_key(device.platform());

  const interop::queue queue{std::string_view(selector + "more").substr(0, selector.size())};
  CHECK(queue.device() == device && queue.context() == device.default_context());
  CHECK(queue.backend() == device.backend() && queue.route_to(queue) == INTEROP_ROUTE_SAME_MEMORY);
  ASSERT_THROWS(INVALID_ARGUMENT, "quantum", interop::queue{"quantum"});
  ASSERT_THROWS(UNAVAILABLE, "99", interop::queue{"opencl:99"});
}

Test(programs, options_logs_and_binaries) {
  const interop::queue queue = new_queue();
  const std::string text = "INTEROP_KERNEL void set(INTEROP_GLOBAL int32_t *x) { *x = VALUE; }";
  ASSERT_THROWS(BUILD, "VALUE", interop::program{queue, text});
  const interop::program built{queue.context(), text, "-DVALUE=42"};
  const interop::kernel set = built.kernel("set");
  CHECK(set.name() == "set" && set.parameter_type(0) == "int32_t*" && set.parameter_type(1).empty());
  CHECK(set.max_group_size() > 0 && set.context() == queue.context() && built.backend() == set.backend());
  CHECK(built.build_log() == interop_program_get_build_log(built.get()));
  ASSERT_THROWS(INVALID_ARGUMENT, "absent", built.kernel("absent"));
  ASSERT_THROWS(UNSUPPORTED, "", interop::check_source(interop::backend::opencl, INTEROP_FORMAT_PORTABLE, text));

  const auto x = buffer_of(queue, {0});
  const interop::program loaded{queue, INTEROP_FORMAT_NATIVE, built.binary(queue.device())};
  queue.launch(loaded.kernel("set"), interop::range{1}, x);
  CHECK(contents(x) == ints{42});
}

Test(programs, an_array_is_text_up_to_a_nul_or_else_a_whole_binary) {
  const interop::queue queue = new_queue();
  const char text[] = "INTEROP_KERNEL void set(INTEROP_GLOBAL int32_t *x) { *x += 1; }\0 and the rest of a buffer";
  const std::vector<char> binary = interop::program{queue, text}.binary(queue.device());
  const auto x = buffer_of(queue, {0});
  const interop::program loaded{queue, INTEROP_FORMAT_NATIVE, {binary.data(), binary.size()}};
  queue.launch(loaded.kernel("set"), interop::range{1}, x);
  queue.launch(interop::program{queue, &text[0]}.kernel("set"), interop::range{1}, x);
  CHECK(contents(x) == ints{2});

  const char image[] = {1, 0, 2};
  const uint32_t words[] = {1, 0, 2};
  CHECK(interop::detail::code(image).size(INTEROP_FORMAT_NATIVE) == 3);
  CHECK(interop::detail::code(words).size(INTEROP_FORMAT_SPIRV) == 12);
  ASSERT_THROWS(INVALID_ARGUMENT, "{pointer, size}", interop::program{queue, INTEROP_FORMAT_NATIVE, &image[0]});
}

Test(buffers, parts_count_elements) {
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {0, 1, 2, 3, 4, 5});
  CHECK(x.size() == 6 && x.size_bytes() == 24 && x.view(1, 2).size() == 2);
  queue.fill(x.view(1, 2), 7);
  queue.fill(x.region(4, 1), 8);
  CHECK(contents(x) == ints{0, 7, 7, 3, 8, 5} && contents(x.region(3, 2)) == ints{3, 8});
  ASSERT_THROWS(INVALID_ARGUMENT, "offset 5 and count 2 are out of range: the buffer has 6 elements", x.view(5, 2));
}

/* Each of these would wrap around to a small size that the library accepts. */
Test(buffers, counts_that_overflow_throw) {
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {1, 2});
  const size_t huge = SIZE_MAX / 4 + 2;
  int32_t word = 0;
  ASSERT_THROWS(INVALID_ARGUMENT, "", interop::buffer<int32_t>{queue, huge});
  ASSERT_THROWS(INVALID_ARGUMENT, "", interop::wrap(&word, huge));
  ASSERT_THROWS(INVALID_ARGUMENT, "overflows", x.view(huge, 1));
  ASSERT_THROWS(INVALID_ARGUMENT, "overflows", x.region(0, huge));
  ASSERT_THROWS(INVALID_ARGUMENT, "overflows", queue.write(x, 0, {&word, huge}));
  ASSERT_THROWS(INVALID_ARGUMENT, "overflows", queue.read(x, huge, {&word, 1}));
  ASSERT_THROWS(INVALID_ARGUMENT, "overflows", queue.copy(x, 0, x, huge, 1));
  ASSERT_THROWS(INVALID_ARGUMENT, "overflows", queue.copy_box(x, {}, x, {1, huge}, {1}));
  ASSERT_THROWS(INVALID_ARGUMENT, "overflows", interop::local<int32_t>(huge));
  CHECK(contents(x) == ints{1, 2});
}

Test(buffers, a_negative_count_or_offset_throws_with_its_name) {
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {1, 2});
  int32_t word = 0;
  ASSERT_THROWS(INVALID_ARGUMENT, "count is -1, and can't be negative", interop::buffer<int32_t>{queue, -1});
  ASSERT_THROWS(INVALID_ARGUMENT, "count is -1", interop::wrap(&word, -1));
  ASSERT_THROWS(INVALID_ARGUMENT, "offset is -1", x.view(-1, 1));
  ASSERT_THROWS(INVALID_ARGUMENT, "count is -2", x.region(0, int8_t{-2}));
  ASSERT_THROWS(INVALID_ARGUMENT, "offset is -1", queue.write(x, -1, {&word, 1}));
  ASSERT_THROWS(INVALID_ARGUMENT, "count is -1", queue.read(x, 0, {&word, -1}));
  ASSERT_THROWS(INVALID_ARGUMENT, "to_offset is -1", queue.copy(x, -1, x, 1, 1));
  ASSERT_THROWS(INVALID_ARGUMENT, "from_offset is -1", queue.copy(x, 0, x, -1, 1));
  ASSERT_THROWS(INVALID_ARGUMENT, "local memory's count is -1", interop::local<char>(-1));
  ASSERT_THROWS(INVALID_ARGUMENT, "the code's count is -1", interop::program{queue, {source, -1}});
  ASSERT_THROWS(INVALID_ARGUMENT, "local_rank is -1", interop::device::select_for_rank("", -1));
  ASSERT_THROWS(INVALID_ARGUMENT, "the range's x is -1", interop::range{-1});
  ASSERT_THROWS(INVALID_ARGUMENT, "the range's y is -2", interop::range{4, -2});
  ASSERT_THROWS(INVALID_ARGUMENT, "the range's z is -3", interop::range{4, 4, -3});
  ASSERT_THROWS(INVALID_ARGUMENT, "the group's y is -1", interop::range{4, 4}.with_group(1, -1));
}

Test(buffers, a_type_must_suit_the_bytes) {
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {0x3f800000, 0, 0});
  CHECK(x.as<float>().map()[0] == 1.0f && x.as<const uint16_t>().size() == 6);
  ASSERT_THROWS(INVALID_ARGUMENT, "whole elements", x.as<double>());
  ASSERT_THROWS(INVALID_ARGUMENT, "aligned", x.as<std::byte>().view(1, 4).as<int32_t>().map());
  ASSERT_THROWS(INVALID_ARGUMENT, "element size", interop::buffer<int16_t>{x.get(), interop::ownership::transfer});
  queue.fill(x, 1); /* the refused map has ended, and the refused reference is still ours */

  const int32_t constant = 5;
  interop_buffer *object = nullptr;
  interop::check(interop_buffer_make_from_host(&constant, 1, sizeof constant, INTEROP_READ, &object));
  ASSERT_THROWS(INVALID_ARGUMENT, "buffer<const T>", interop::buffer<int32_t>{object});
  CHECK(contents(interop::buffer<const int32_t>{object, interop::ownership::transfer}) == ints{5});
}

Test(buffers, wrapped_memory_has_the_result_when_its_wrapper_ends) {
  const interop::queue queue = new_queue();
  static const std::array<int32_t, 3> constants = {1, 2, 3};
  ints first(3);
  int32_t second[3] = {};
  {
    const auto in = interop::wrap(constants);
    static_assert(std::is_same_v<decltype(in), const interop::buffer<const int32_t>>);
    queue.copy(interop::wrap(first), in);
    CHECK(first == ints{1, 2, 3});
    const auto out = interop::wrap(second);
    queue.copy(out, in);
  }
  CHECK(second[2] == 3);
  queue.fill(interop::wrap(interop::span<int32_t>{second, 2}), 9);
  CHECK(second[1] == 9 && second[2] == 3);
  ints none;
  CHECK(interop::wrap(none).size() == 0);
}

Test(maps, one_lasts_as_long_as_its_object) {
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {1, 2});
  x.set_name("pressure");
  interop::mapping<int32_t> outer;
  {
    auto inner = x.map();
    inner[1] = 5;
    outer = std::move(inner);
  }
  CHECK(outer.size() == 2);
  ASSERT_THROWS(INVALID_STATE, "pressure", queue.fill(x, 0));
  outer.unmap();
  outer.unmap();
  CHECK(outer.empty() && contents(x) == ints{1, 5});

  interop::mapping<const int32_t> constant = x.map();
  CHECK(constant[1] == 5);
  constant = {};

  const auto first = interop::read(x).map(), second = interop::read(x).map();
  static_assert(std::is_same_v<decltype(first[0]), const int32_t &>);
  CHECK(first[1] == 5 && second[1] == 5);
  ASSERT_THROWS(INVALID_STATE, "mapped", x.map());
}

Test(maps, one_holds_its_buffer) {
  const interop::queue queue = new_queue();
  const auto host = buffer_of(queue, {1, 2}).map();
  const interop::buffer_use<const int32_t> use = interop::read(buffer_of(queue, {3, 4}).view(1, 1));
  CHECK(host[1] == 2 && use.map()[0] == 4 && interop::buffer<float>(queue, 0).map().empty());
}
