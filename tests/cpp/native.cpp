/* Conversions on the backend of the device under test, which is the only one whose tests run. */
#include "suite.hpp"

#include <dlfcn.h>

#if INTEROP_HAS_CUDA
#include <interop/cuda.hpp>
#endif
#if INTEROP_HAS_OPENCL
#include <interop/opencl.hpp>
#endif
#if INTEROP_HAS_LEVEL_ZERO
#include <interop/level_zero.hpp>
#endif

using interop::backend, interop::get_native, interop::ownership;

#define NEEDS(name)                                                                                                    \
  do {                                                                                                                 \
    if (interop::device::select().backend() != backend::name) cr_skip_test("it is for " #name);                        \
  } while (0)

/* The suite links no driver. */
#define RAW(library, name) reinterpret_cast<decltype(&(name))>(dlsym(dlopen(library, RTLD_NOW), #name))

namespace {

/* Every object goes out and comes back, and the wrappers do the originals' work. */
template <backend B> void check_round_trips() {
  const interop::queue queue = new_queue();
  const interop::device device = queue.device();
  CHECK(interop::make_platform<B>(get_native<B>(device.platform())) == device.platform());
  CHECK(interop::make_device<B>(get_native<B>(device)) == device);

  const auto raw_context = get_native<B>(queue.context());
  interop::context context;
  if constexpr (B == backend::cuda)
    context = interop::make_context<B>(raw_context.at(0), ownership::borrow);
  else if constexpr (B == backend::opencl)
    context = interop::make_context<B>(raw_context, ownership::borrow);
  else
    context = interop::make_context<B>(raw_context, {device}, ownership::borrow);
  CHECK(get_native<B>(context) == raw_context);

  const interop::queue same = interop::make_queue<B>(get_native<B>(queue), device, ownership::borrow);
  CHECK(same != queue && same.context() == queue.context());
  CHECK(interop::make_queue<B>(get_native<B>(queue), {context, device}, ownership::borrow).context() == context);
  ASSERT_THROWS(INVALID_ARGUMENT, "empty", interop::make_queue<B>({}, interop::queue(), ownership::borrow));

  const interop::program program{queue, source};
  const interop::kernel add = program.kernel("add");
  const auto same_program = interop::make_program<B>(get_native<B>(program), queue, ownership::borrow);
  CHECK(get_native<B>(same_program, device) == get_native<B>(program));
  interop::kernel same_add;
  if constexpr (B == backend::level_zero)
    same_add = interop::make_kernel<B>(get_native<B>(add), same_program, ownership::borrow);
  else
    same_add = interop::make_kernel<B>(get_native<B>(add), queue.context(), ownership::borrow);
  CHECK(get_native<B>(same_add, device) == get_native<B>(add));

  const auto x = buffer_of(queue, {1, 2});
  {
    interop::buffer<int32_t> same_x;
    if constexpr (B == backend::opencl)
      same_x = interop::make_buffer<B, int32_t>(get_native<B>(x, queue), same, ownership::borrow);
    else
      same_x = interop::make_buffer<B>(get_native<B>(x, queue), 2, same, ownership::borrow);
    add_without_the_macro(same, same_add, same_x, 10);
    ASSERT_THROWS(INVALID_ARGUMENT, "NULL buffer", add_without_the_macro(same, same_add, {}, 10));
  }
  const interop::event done = same.record_event();
  const auto same_done = interop::make_event<B>(get_native<B>(done), queue, ownership::borrow);
  CHECK(get_native<B>(same_done) == get_native<B>(done));
  same_done.wait();
  CHECK(contents(x) == ints{11, 12});
}

template <backend B> void check_access_in_callbacks() {
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {1});
  const auto raw = get_native<B>(x, queue);
  const auto get_bare = [=](interop::queue &running) { CHECK(get_native<B>(x, running) == raw); };
  queue.native_command(get_bare, x);
  queue.native_command(get_bare, interop::write(x));
  queue.native_command(get_bare, interop::read(x));
  ASSERT_THROWS(CALLBACK, "not declared", queue.native_command(get_bare));
  queue.clear_error();
  const auto get_to_write = [=](interop::queue &running) { get_native<B>(interop::write(x), running); };
  ASSERT_THROWS(CALLBACK, "declared the buffer", queue.native_command(get_to_write, interop::read(x)));
}

/* After the wrappers' end, raw work on the native queue is in order, whatever their lambdas had captured. */
template <backend B> void check_borrowed_memory_comes_home() {
  const interop::queue owner = new_queue(), other = new_queue();
  const auto memory = buffer_of(owner, {1});
  {
    const interop::queue queue = interop::make_queue<B>(get_native<B>(owner), owner, ownership::borrow);
    interop::buffer<int32_t> x;
    if constexpr (B == backend::opencl)
      x = interop::make_buffer<B, int32_t>(get_native<B>(memory, owner), queue, ownership::borrow);
    else
      x = interop::make_buffer<B>(get_native<B>(memory, owner), 1, queue, ownership::borrow);
    other.host_task([=](interop::queue &running) { dawdle(), get_host(x, running)[0] = 7; }, on_host(x));
  }
  CHECK(contents(memory) == ints{7});
}

/* One spelling on every backend. */
template <backend B> void check_pointers() {
  const interop::queue queue = new_queue();
  const interop::buffer<int32_t> x{queue, 3, INTEROP_BUFFER_POINTER};
  queue.fill(x, 1);
  const auto constant = interop::get_pointer<B>(interop::read(x), queue);
  static_assert(std::is_same_v<decltype(constant), const int32_t *const>);
  CHECK(interop::get_pointer<B>(x.view(1, 1), queue) == constant + 1);
  queue.native_command([=](interop::queue &running) { CHECK(interop::get_pointer<B>(x, running) == constant); },
                       interop::read(x));
  CHECK(contents(interop::make_buffer<B>(constant, 3, queue, ownership::borrow)) == ints{1, 1, 1});
  {
    const auto last = interop::make_buffer<B>(interop::get_pointer<B>(x, queue) + 1, 2, queue, ownership::borrow);
    queue.launch(new_kernel(queue, "add"), interop::range{2}, last, 10);
    queue.host_task([=](interop::queue &running) { get_host(last, running)[1] += 100; }, on_host(last));
  }
  CHECK(contents(x) == ints{1, 11, 111});
}

} // namespace

#if INTEROP_HAS_OPENCL
#define CL(name) RAW("libOpenCL.so.1", name)

Test(native, opencl_round_trips) {
  NEEDS(opencl);
  check_round_trips<backend::opencl>();
  check_access_in_callbacks<backend::opencl>();
  check_borrowed_memory_comes_home<backend::opencl>();
}

Test(native, opencl_handles_know_their_context) {
  NEEDS(opencl);
  constexpr backend B = backend::opencl;
  const interop::queue queue = new_queue();
  const interop::program program{queue, source};
  const interop::context context = queue.context();
  CHECK(interop::make_queue<B>(get_native<B>(queue), ownership::borrow).context() == context);
  CHECK(interop::make_event<B>(get_native<B>(queue.record_event()), ownership::borrow).context() == context);
  CHECK(interop::make_program<B>(get_native<B>(program), ownership::borrow).context() == context);
  CHECK(interop::make_kernel<B>(get_native<B>(program.kernel("add")), ownership::borrow).name() == "add");
}

Test(native, opencl_offsets_count_elements) {
  NEEDS(opencl);
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {0, 0, 0}), middle = x.view(1, 1);
  const auto fill = [=](interop::queue &running) {
    const int32_t value = 7;
    size_t offset = 0;
    cl_mem memory = get_native<backend::opencl>(middle, running, offset);
    return CL(clEnqueueFillBuffer)(get_native<backend::opencl>(running), memory, &value, sizeof value,
                                   offset * sizeof value, sizeof value, 0, nullptr, nullptr);
  };
  queue.native_command(fill, interop::write(middle));
  CHECK(contents(x) == ints{0, 7, 0});
  size_t offset = 0;
  const auto askew = x.as<std::byte>().view(2, 4).as<int32_t>();
  ASSERT_THROWS(INVALID_ARGUMENT, "byte 2", get_native<backend::opencl>(askew, queue, offset));
  ASSERT_THROWS(INVALID_ARGUMENT, "align", get_native<backend::opencl>(middle, queue));
}

static void skip_without_svm() {
  cl_bitfield abilities = 0;
  CL(clGetDeviceInfo)
  (get_native<backend::opencl>(interop::device::select()), CL_DEVICE_SVM_CAPABILITIES, sizeof abilities, &abilities,
   nullptr);
  if (!abilities) cr_skip_test("the driver has no SVM");
}

Test(native, opencl_pointers) {
  NEEDS(opencl);
  skip_without_svm();
  constexpr backend B = backend::opencl;
  check_pointers<B>();
  const interop::queue queue = new_queue();
  auto *raw = static_cast<int32_t *>(CL(clSVMAlloc)(get_native<B>(queue.context()), CL_MEM_READ_WRITE, 8, 0));
  ASSERT_THROWS(INVALID_ARGUMENT, "count", interop::make_buffer<B>(raw, SIZE_MAX / 2, queue, ownership::transfer));
  const auto x = interop::make_buffer<B>(raw, 2, queue, ownership::transfer);
  queue.fill(x, 7);
  CHECK(interop::get_pointer<B>(x, queue) == raw && contents(x) == ints{7, 7});
  ASSERT_THROWS(UNSUPPORTED, "no cl_mem", get_native<B>(x, queue));
  ASSERT_THROWS(UNSUPPORTED, "no address", interop::get_pointer<B>(buffer_of(queue, {1}), queue));
}

Test(native, opencl_sub_devices) {
  NEEDS(opencl);
  constexpr backend B = backend::opencl;
  const interop::device whole = interop::device::select();
  const cl_device_partition_property units[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                                CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  cl_device_id raw = nullptr;
  if (CL(clCreateSubDevices)(get_native<B>(whole), units, 1, &raw, nullptr) != CL_SUCCESS)
    cr_skip_test("the device can't be split");
  const interop::device part = interop::make_device<B>(raw);
  CHECK(part != whole && get_native<B>(part) == raw && part.platform() == whole.platform());
  const interop::queue own{part};
  const auto wrapped = interop::make_queue<B>(get_native<B>(own), ownership::borrow);
  CHECK(wrapped.device() == part && wrapped.context() == own.context());
  const auto add = interop::make_kernel<B>(get_native<B>(new_kernel(own, "add")), part, ownership::borrow);
  const auto x = buffer_of(new_queue(), {1});
  wrapped.launch(add, interop::range{1}, x, 2);
  CHECK(contents(x) == ints{3});
}

Test(native, a_refused_cl_mem_stays_the_callers) {
  NEEDS(opencl);
  const interop::queue queue = new_queue();
  cl_mem raw =
      CL(clCreateBuffer)(get_native<backend::opencl>(queue.context()), CL_MEM_READ_WRITE, 12, nullptr, nullptr);
  const auto references = [](cl_mem memory) {
    cl_uint count = 0;
    CHECK(CL(clGetMemObjectInfo)(memory, CL_MEM_REFERENCE_COUNT, sizeof count, &count, nullptr) == CL_SUCCESS);
    return count;
  };
  CHECK(CL(clRetainMemObject)(raw) == CL_SUCCESS);
  ASSERT_THROWS(INVALID_ARGUMENT, "whole elements",
                interop::make_buffer<backend::opencl, double>(raw, queue, ownership::transfer));
  queue.wait();
  CHECK(references(raw) == 2);
  CHECK(interop::make_buffer<backend::opencl, float>(raw, queue, ownership::transfer).size() == 3);
  queue.wait();
  CHECK(references(raw) == 1 && CL(clReleaseMemObject)(raw) == CL_SUCCESS);
}
#endif

#if INTEROP_HAS_CUDA
#define CU(name) RAW("libcuda.so.1", name)

Test(native, cuda_round_trips) {
  NEEDS(cuda);
  check_round_trips<backend::cuda>();
  check_access_in_callbacks<backend::cuda>();
  check_borrowed_memory_comes_home<backend::cuda>();
  check_pointers<backend::cuda>();
}

Test(native, cuda_graphs_go_out_and_come_back) {
  NEEDS(cuda);
  constexpr backend B = backend::cuda;
  const interop::queue queue = new_queue(), other = new_queue();
  const auto x = buffer_of(queue, {1}), y = buffer_of(queue, {0});
  const interop::graph recorded = queue.record([&] { queue.copy(y, x); });
  CUgraph raw = get_native<B>(recorded);
  const interop::graph wrapped = interop::make_graph<B>(raw, queue, ownership::borrow, interop::read(x), y);
  CHECK(wrapped != recorded && get_native<B>(wrapped) == raw);
  other.host_task([=](interop::queue &running) { dawdle(), get_host(x, running)[0] = 7; }, on_host(x));
  queue.replay(wrapped);
  CHECK(contents(y) == ints{7});
  CHECK(get_native<B>(queue.record([] {})) != nullptr);

  CHECK(CU(cuGraphCreate)(&raw, 0) == CUDA_SUCCESS);
  ASSERT_THROWS(INVALID_ARGUMENT, "ON_HOST", interop::make_graph<B>(raw, queue, ownership::transfer, on_host(x)));
  CHECK(get_native<B>(interop::make_graph<B>(raw, queue, ownership::transfer)) == raw);
}

Test(native, a_recording_by_buffers_has_branches) {
  NEEDS(cuda);
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {0}), y = buffer_of(queue, {0});
  const auto count_roots = [&](uint32_t flags) {
    const interop::graph fills = queue.record([&] { queue.fill(x, 1), queue.fill(y, 2); }, flags);
    size_t count = 0;
    CHECK(CU(cuGraphGetRootNodes)(get_native<backend::cuda>(fills), nullptr, &count) == CUDA_SUCCESS);
    return count;
  };
  CHECK(count_roots(0) == 1 && count_roots(INTEROP_RECORD_BY_BUFFERS) == 2);
}

Test(native, another_backends_object_throws) {
  if (interop::device::select().backend() == backend::cuda) cr_skip_test("it is for the other backends");
  ASSERT_THROWS(BACKEND_MISMATCH, "cuda", get_native<backend::cuda>(new_queue()));
}

Test(native, cuda_pointers_have_the_buffers_type) {
  NEEDS(cuda);
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {0, 0, 0});
  const auto constant = get_native<backend::cuda>(interop::read(x), queue);
  static_assert(std::is_same_v<decltype(constant), const int32_t *const>);
  CHECK(get_native<backend::cuda>(x.view(1, 1), queue) == constant + 1);
  CHECK(static_cast<const void *>(get_native<backend::cuda>(x.as<int16_t>(), queue)) == constant);
  const auto wrapped = interop::make_buffer<backend::cuda>(constant, 3, queue, ownership::borrow);
  CHECK(wrapped.size() == 3 && interop_buffer_get_access(wrapped.get()) == INTEROP_READ);

  const auto fill = [=](interop::queue &running) {
    int32_t *data = get_native<backend::cuda>(x, running);
    return CU(cuMemsetD32Async)(reinterpret_cast<CUdeviceptr>(data + 1), 7, 1, get_native<backend::cuda>(running));
  };
  queue.native_command(fill, interop::write(x));
  CHECK(contents(x) == ints{0, 7, 0});
}

Test(native, a_cuda_stream_tells_its_device) {
  NEEDS(cuda);
  const auto wrap = [](CUstream stream) { return interop::make_queue<backend::cuda>(stream, ownership::borrow); };
  const interop::queue queue = new_queue();
  CHECK(wrap(get_native<backend::cuda>(queue)).device() == queue.device());
  CUcontext current = nullptr;
  CHECK(CU(cuCtxGetCurrent)(&current) == CUDA_SUCCESS && !current);
  CHECK(wrap(nullptr).device() == interop::device::select("cuda:0"));
  CHECK(CU(cuCtxSetCurrent)(get_native<backend::cuda>(queue.context())[0]) == CUDA_SUCCESS);
  CHECK(wrap(nullptr).device() == queue.device());
  ASSERT_THROWS(UNSUPPORTED, "per-thread", wrap(CU_STREAM_PER_THREAD));

  CUstream raw = nullptr;
  CHECK(CU(cuStreamCreate)(&raw, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS);
  const interop::queue owner = interop::make_queue<backend::cuda>(raw, ownership::transfer);
  CHECK(get_native<backend::cuda>(owner) == raw && contents(buffer_of(owner, {3})) == ints{3});
}

Test(native, a_cuda_stream_of_another_context_needs_its_where) {
  NEEDS(cuda);
  constexpr backend B = backend::cuda;
  const auto create = reinterpret_cast<CUresult (*)(CUcontext *, unsigned, CUdevice)>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxCreate_v2"));
  CUcontext raw_context = nullptr;
  CUstream raw = nullptr;
  CHECK(create(&raw_context, 0, get_native<B>(interop::device::select())) == CUDA_SUCCESS);
  CHECK(CU(cuStreamCreate)(&raw, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS);
  CHECK(CU(cuCtxSetCurrent)(nullptr) == CUDA_SUCCESS);
  ASSERT_THROWS(CONTEXT_MISMATCH, "", interop::make_queue<B>(raw, ownership::transfer));
  const interop::context context = interop::make_context<B>(raw_context, ownership::transfer);
  CHECK(contents(buffer_of(interop::make_queue<B>(raw, context, ownership::transfer), {3})) == ints{3});
}

Test(native, a_context_of_two_gpus_needs_the_device) {
  NEEDS(cuda);
  const std::vector<interop::device> devices = interop::device::select().platform().devices();
  if (devices.size() < 2) cr_skip_test("it needs two GPUs");
  const interop::program program{interop::context{{devices[0], devices[1]}}, source};
  CHECK(get_native<backend::cuda>(program.context()).size() == 2);
  CHECK(get_native<backend::cuda>(program, devices[0]) != get_native<backend::cuda>(program, devices[1]));
  ASSERT_THROWS(INVALID_ARGUMENT, "has 2 devices", get_native<backend::cuda>(program));
}

Test(native, in_cuda_c_local_memory_shifts_no_type_and_const_pointers_can_be_written) {
  NEEDS(cuda);
  const interop::queue queue = new_queue();
  const char *text = R"(extern "C" __global__ void set(int *x, float value) { *x = (int)value; }
                        extern "C" __global__ void clear(const float **table) { *table = 0; })";
  const interop::program program{queue, INTEROP_FORMAT_CUDA_C, text};
  const interop::kernel set = program.kernel("set"), clear = program.kernel("clear");
  const auto x = buffer_of(queue, {0});
  queue.launch(set, interop::range{1}, interop::local<int>(4), x, 3.0f);
  ASSERT_THROWS(INVALID_ARGUMENT, "args[2]", queue.launch(set, interop::range{1}, interop::local<int>(4), x, 4));
  CHECK(contents(x) == ints{3});

  const auto table = buffer_of(queue, {1, 1}).as<uint64_t>();
  ASSERT_THROWS(INVALID_ARGUMENT, "const elements", queue.launch(clear, interop::range{1}, table.as<const uint64_t>()));
  queue.launch(clear, interop::range{1}, interop::discard_write(table));
  CHECK(table.map()[0] == 0);
}
#endif

#if INTEROP_HAS_LEVEL_ZERO
Test(native, level_zero_round_trips) {
  NEEDS(level_zero);
  check_round_trips<backend::level_zero>();
  check_access_in_callbacks<backend::level_zero>();
  check_borrowed_memory_comes_home<backend::level_zero>();
  check_pointers<backend::level_zero>();
}
#endif

Test(native, ptx_can_be_a_c_string) {
  NEEDS(cuda);
  const char *ptx = R"(.version 7.0
    .target sm_75
    .address_size 64
    // CUDA C: extern "C" __global__ void seven(int *x) { *x = 7; }
    .visible .entry seven(.param .u64 x) { .reg .b64 at; ld.param.u64 at, [x]; st.u32 [at], 7; ret; })";
  const interop::queue queue = new_queue();
  const auto x = buffer_of(queue, {0});
  queue.launch(interop::program{queue, INTEROP_FORMAT_NATIVE, ptx}.kernel("seven"), interop::range{1}, x);
  CHECK(contents(x) == ints{7});
}
