/* Kernels of DPC++ and of libinterop take turns on the same numbers, with each kind of handle passed in each direction.
 * The host runs ahead of the slow kernels, so the order has to come from the queues and events. */
#include "../vendor_test.h"
#include "kernels.h"
extern "C" {
#include "common/example.h"
}

#include <interop/opencl.hpp>
#include <sycl/backend/opencl.hpp>
#include <sycl/sycl.hpp>

#include <array>
#include <numeric>
#include <string>

namespace {

constexpr auto opencl = interop::backend::opencl;
constexpr auto sycl_opencl = sycl::backend::opencl;
constexpr auto borrow = interop::ownership::borrow, transfer = interop::ownership::transfer;

constexpr size_t count = 256;
using numbers = std::array<uint32_t, count>;
using buffer = interop::buffer<uint32_t>;

/* Every case starts from these, and then mixes in the salts 1, 2, 3 and so on. */
const numbers start = [] {
  numbers made;
  std::iota(made.begin(), made.end(), 1000);
  return made;
}();

void expect_steps(const std::string &name, const numbers &actual, uint32_t steps) {
  for (size_t i = 0; i < count; i++) {
    uint32_t expected = start[i];
    for (uint32_t salt = 1; salt <= steps; salt++) expected = mixed(expected, salt);
    if (actual[i] != expected) errx(EXIT_FAILURE, "%s: number %zu is %u, not %u", name.c_str(), i, actual[i], expected);
  }
  printf("%s: all numbers are right after %u steps\n", name.c_str(), steps);
}

void expect_steps(const std::string &name, sycl::queue &queue, const uint32_t *data, uint32_t steps) {
  numbers actual;
  queue.copy(data, actual.data(), count).wait_and_throw();
  expect_steps(name, actual, steps);
}

void expect_steps(const std::string &name, const interop::queue &queue, const buffer &x, uint32_t steps) {
  numbers actual;
  queue.read(x, actual);
  queue.wait();
  expect_steps(name, actual, steps);
}

sycl::event sycl_step(sycl::queue &queue, uint32_t *data, uint32_t salt, const std::vector<sycl::event> &after = {}) {
  return queue.parallel_for(sycl::range{count}, after, [=](size_t i) { data[i] = slowly_mixed(data[i], salt); });
}

sycl::event sycl_step(sycl::queue &queue, sycl::buffer<uint32_t> &data, uint32_t salt) {
  return queue.submit([&](sycl::handler &handler) {
    const sycl::accessor elements{data, handler, sycl::read_write};
    handler.parallel_for(sycl::range{count}, [=](size_t i) { elements[i] = slowly_mixed(elements[i], salt); });
  });
}

/* A queue with its kernel built, because a build between two steps would give the first time to finish. */
struct worker {
  explicit worker(interop::queue on) : queue(std::move(on)), kernel(create_kernel(queue.get(), "mix_in"), transfer) {}
  void step(const buffer &x, uint32_t salt) const { queue.launch(kernel, interop::range{count}, x, salt); }

  interop::queue queue;
  interop::kernel kernel;
};

/* SYCL's get_native adds a reference, which the wrapper takes over. */
interop::queue wrap(const sycl::queue &queue) {
  return interop::make_queue<opencl>(sycl::get_native<sycl_opencl>(queue), transfer);
}

/* DPC++ adds no reference to these handles, so `queue` must outlive the result. */
sycl::queue lend(const interop::queue &queue) {
  const sycl::context context = sycl::make_context<sycl_opencl>(interop::get_native<opencl>(queue.context()));
  return sycl::make_queue<sycl_opencl>(interop::get_native<opencl>(queue), context);
}

sycl::queue in_order_queue(const sycl::device &device) {
  return sycl::queue{device, sycl::property::queue::in_order{}};
}

uint32_t *allocate_start(sycl::queue &queue, sycl::usm::alloc kind = sycl::usm::alloc::device) {
  uint32_t *data = sycl::malloc<uint32_t>(count, queue, kind);
  expect(data != nullptr, "SYCL has no memory");
  queue.copy(start.data(), data, count).wait_and_throw();
  return data;
}

/* `elsewhere` has another context, so the numbers migrate there and come home. */
void use_sycls_queue_and_usm(const std::string &name, sycl::queue queue, const worker &elsewhere) {
  const worker home{wrap(queue)};
  const std::pair<sycl::usm::alloc, const char *> kinds[] = {
      {sycl::usm::alloc::device, "device"}, {sycl::usm::alloc::shared, "shared"}, {sycl::usm::alloc::host, "host"}};
  for (const auto &[kind, kind_name] : kinds) {
    uint32_t *data = allocate_start(queue, kind);
    sycl_step(queue, data, 1);
    {
      const buffer x = interop::make_buffer<opencl>(data, count, home.queue, borrow);
      home.step(x, 2);
      sycl_step(queue, data, 3);
      expect(interop::get_pointer<opencl>(x, home.queue) == data, "the wrapper has another address than SYCL's");
      elsewhere.step(x, 4);
      sycl_step(queue, interop::get_pointer<opencl>(x, home.queue), 5);
      elsewhere.step(x, 6);
    }
    const sycl::event last = sycl_step(queue, data, 7);
    numbers actual;
    queue.copy(data, actual.data(), count, last).wait_and_throw();
    expect_steps(name + ", " + kind_name + " USM", actual, 7);
    sycl::free(data, queue);
  }
}

void use_a_sub_device(const sycl::device &whole, const worker &elsewhere) {
  constexpr auto equally = sycl::info::partition_property::partition_equally;
  if (whole.get_info<sycl::info::device::partition_max_sub_devices>() < 2) {
    puts("skipped the queue of a sub-device: the device can't be divided");
    return;
  }
  const sycl::device part = whole.create_sub_devices<equally>(1).back();
  const sycl::queue queue{sycl::context{part}, part, sycl::property::queue::in_order{}};
  expect(wrap(queue).device().info().compute_units == 1, "the wrapped queue's device isn't the sub-device");
  use_sycls_queue_and_usm("SYCL's queue of a sub-device", queue, elsewhere);
  use_sycls_queue_and_usm("the same in the platform's context", in_order_queue(part), elsewhere);
}

void lend_queue_and_pointer(const worker &home, const worker &elsewhere) {
  sycl::queue queue = lend(home.queue);
  const buffer x{home.queue, count, INTEROP_BUFFER_POINTER};
  const auto kind = sycl::get_pointer_type(interop::get_pointer<opencl>(x, home.queue), queue.get_context());
  expect(kind == sycl::usm::alloc::device, "SYCL doesn't know the buffer's address as device USM");

  home.queue.write(x, start);
  for (uint32_t salt = 1; salt <= 5; salt += 4) {
    sycl_step(queue, interop::get_pointer<opencl>(x, home.queue), salt);
    home.step(x, salt + 1);
    sycl_step(queue, interop::get_pointer<opencl>(x, home.queue), salt + 2);
    elsewhere.step(x, salt + 3);
  }
  expect_steps("libinterop's queue and pointer", home.queue, x, 8);
}

/* A SYCL buffer has a cl_mem only inside a command. */
void use_sycls_buffer(sycl::queue queue) {
  const worker home{wrap(queue)};
  numbers actual = start;
  {
    sycl::buffer<uint32_t> data{actual.data(), count};
    for (uint32_t salt = 1; salt <= 3; salt += 2) {
      sycl_step(queue, data, salt);
      queue.submit([&](sycl::handler &handler) {
        const sycl::accessor elements{data, handler, sycl::read_write};
        handler.host_task([=, &home](sycl::interop_handle handle) {
          cl_mem memory = handle.get_native_mem<sycl_opencl>(elements).front();
          home.step(interop::make_buffer<opencl, uint32_t>(memory, home.queue, borrow), salt + 1);
          home.queue.wait();
        });
      });
    }
    sycl_step(queue, data, 5);
  }
  queue.wait_and_throw();
  expect_steps("SYCL's buffer", actual, 5);
}

/* The end of a SYCL buffer waits for its commands. */
void lend_buffer(const worker &home, const worker &elsewhere) {
  sycl::queue queue = lend(home.queue);
  const buffer x{home.queue, count};
  home.queue.write(x, start);
  for (uint32_t salt = 1; salt <= 3; salt += 2) {
    elsewhere.step(x, salt);
    auto data =
        sycl::make_buffer<sycl_opencl, uint32_t>(interop::get_native<opencl>(x, home.queue), queue.get_context());
    sycl_step(queue, data, salt + 1);
  }
  home.step(x, 5);
  expect_steps("libinterop's buffer", home.queue, x, 5);
}

/* The two sides have a queue each, and libinterop isn't told of SYCL's steps, so nothing but the events orders them. */
void pass_events(sycl::queue queue) {
  const interop::queue wrapped = wrap(queue);
  const worker beside{interop::queue{wrapped.context(), wrapped.device()}};
  uint32_t *data = allocate_start(queue);
  {
    const buffer x = interop::make_buffer<opencl>(data, count, beside.queue, borrow);
    for (uint32_t salt = 1; salt <= 5; salt += 2) {
      beside.step(x, salt);
      const interop::event ours = beside.queue.record_event();
      const sycl::event lent = sycl::make_event<sycl_opencl>({interop::get_native<opencl>(ours)}, queue.get_context());
      const sycl::event theirs = sycl_step(queue, data, salt + 1, {lent});
      for (cl_event native : sycl::get_native<sycl_opencl>(theirs))
        beside.queue.depend_on(interop::make_event<opencl>(native, transfer));
    }
    expect_steps("events", beside.queue, x, 6);
  }
  sycl::free(data, queue);
}

/* A command behind a host task hasn't reached the native queue, where the other side's work would overtake it. */
void follow_host_tasks(sycl::queue queue) {
  const worker home{wrap(queue)};
  uint32_t *data = allocate_start(queue, sycl::usm::alloc::shared);
  const auto host_step = [=](uint32_t salt) {
    for (size_t i = 0; i < count; i++) data[i] = slowly_mixed(data[i], salt);
  };
  {
    const buffer x = interop::make_buffer<opencl>(data, count, home.queue, borrow);
    home.queue.host_task([=](interop::queue &) { host_step(1); }, x);
    home.step(x, 2);
    home.queue.flush();
    sycl_step(queue, data, 3);

    queue.submit([&](sycl::handler &handler) { handler.host_task([=] { host_step(4); }); });
    sycl_step(queue, data, 5);
    queue.submit([&](sycl::handler &handler) {
      handler.host_task([&] {
        home.step(x, 6);
        home.queue.wait();
      });
    });
    sycl_step(queue, data, 7);
    expect_steps("host tasks", queue, data, 7);
  }
  sycl::free(data, queue);
}

sycl::device find_device_or_skip() {
  for (const sycl::device &device : sycl::device::get_devices())
    if (device.get_backend() == sycl_opencl && device.has(sycl::aspect::usm_shared_allocations)) return device;
  puts("skipped: SYCL has no OpenCL device with USM; install intel-opencl-rt");
  exit(EXIT_SKIPPED);
}

} // namespace

int main() try {
  const sycl::device device = find_device_or_skip();
  puts(device.get_info<sycl::info::device::name>().c_str());
  const interop::device same = wrap(sycl::queue{device}).device();
  const worker own{interop::queue{same}}, elsewhere{interop::queue{interop::context{same}, same}};

  use_sycls_queue_and_usm("SYCL's in-order queue", in_order_queue(device), elsewhere);
  use_sycls_queue_and_usm("SYCL's out-of-order queue", sycl::queue{device}, elsewhere);
  use_a_sub_device(device, elsewhere);
  lend_queue_and_pointer(own, elsewhere);
  use_sycls_buffer(sycl::queue{device});
  lend_buffer(own, elsewhere);
  pass_events(in_order_queue(device));
  follow_host_tasks(in_order_queue(device));
} catch (const std::exception &error) {
  errx(EXIT_FAILURE, "%s", error.what());
}
