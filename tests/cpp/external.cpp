/* <interop/external.hpp>, with a second queue and the CUDA double as the other side. */
#include "suite.hpp"

#include <interop/external.hpp>

#include <fcntl.h>
#include <unordered_set>

Test(external, an_empty_semaphore_is_refused) {
  const interop::queue queue = new_queue();
  ASSERT_THROWS(INVALID_ARGUMENT, "empty handle", signal_semaphore(queue, interop::semaphore(), 0));
  ASSERT_THROWS(INVALID_ARGUMENT, "empty handle", wait_semaphore(queue, interop::semaphore(), 0));
}

Test(external, an_ordinary_buffer_is_refused) {
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {1});
  ASSERT_THROWS(INVALID_ARGUMENT, "INTEROP_BUFFER_SHAREABLE", export_buffer(x));
  ASSERT_THROWS(INVALID_ARGUMENT, "nobody else", hand_over(queue, x));
}

#if INTEROP_HAS_CUDA
#include "cuda_double.h"

static interop::queue cuda_queue() {
  if (interop::device::select().backend() != interop::backend::cuda) cr_skip_test("it is for cuda");
  return new_queue();
}

static bool is_open(int descriptor) { return fcntl(descriptor, F_GETFD) >= 0; }

Test(external, a_descriptor_has_one_owner) {
  const interop::buffer<int32_t> x{cuda_queue(), 2, INTEROP_BUFFER_SHAREABLE};
  interop::exported_memory first = export_buffer(x), second = export_buffer(x);
  const int moved = first.get().descriptor, replaced = second.get().descriptor;
  second = std::move(first);
  first = {};
  CHECK(second.get().descriptor == moved && is_open(moved) && !is_open(replaced));
  CHECK(second.detach() == moved);
  second = {};
  CHECK(close(moved) == 0);
  int dropped = -1;
  {
    const interop::exported_memory third = export_buffer(x);
    dropped = third.get().descriptor;
  }
  CHECK(!is_open(dropped));
}

Test(external, a_reader_sees_each_write_of_the_other_side) {
  const interop::queue writer = cuda_queue(), reader = cuda_queue();
  const interop::buffer<int32_t> x{writer, 3, INTEROP_BUFFER_SHAREABLE};
  const interop::exported_memory memory = export_buffer(x.view(1, 2));
  const auto seen = interop::import_buffer<const int32_t>(reader, memory.get());
  CHECK(interop_buffer_get_access(seen.get()) == INTEROP_READ);
  CHECK(interop::import_buffer<int32_t>(reader, memory.get()).size() == 2);
  reader.wait();
  CHECK(is_open(memory.get().descriptor));
  ASSERT_THROWS(INVALID_ARGUMENT, "divide", interop::import_buffer<long double>(reader, memory.get()));
  for (const int32_t round : {10, 20}) {
    const ints values = {round, round + 1, round + 2};
    writer.write(x, values);
    hand_over(writer, interop::read(x));
    writer.wait();
    take_back(reader, seen);
    CHECK(contents(seen) == ints{round + 1, round + 2});
  }
}

Test(external, semaphores_order_the_queue) {
  const interop::queue queue = cuda_queue();
  const struct cuda_double *vulkan = cuda_double_find();
  if (!vulkan) cr_skip_test("it needs the CUDA double, which plays Vulkan");
  const int descriptor = vulkan->new_semaphore(true);
  {
    const interop::semaphore frames = import_semaphore(queue, {descriptor, INTEROP_SEMAPHORE_TIMELINE, {}});
    CHECK(std::unordered_set<interop::semaphore>{frames, interop::semaphore{frames.get()}}.size() == 1);
    const interop::buffer<int32_t> x{queue, 1, INTEROP_BUFFER_SHAREABLE};
    const interop::exported_memory memory = export_buffer(x);
    signal_semaphore(queue, frames, 1, interop::write(x));
    wait_semaphore(queue, frames, 2, interop::write(x));
    const interop::event taken_back = queue.record_event();
    vulkan->await_semaphore(descriptor, 1);
    CHECK(!taken_back.has_finished());
    vulkan->signal_semaphore(descriptor, 2);
    queue.wait();
  }
  queue.wait();
  CHECK(vulkan->live(CUDA_DOUBLE_SEMAPHORE) == 0 && close(descriptor) == 0);
}
#endif
