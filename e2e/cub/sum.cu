// cub [selector]: sums a view with CUB, on typed pointers.
#include "../vendor_test.h"

#include <cub/device/device_reduce.cuh>
#include <interop/cuda.h>
#include <numeric>
#include <vector>

struct reduction {
  interop_buffer *values, *total, *scratch;
};

static int count_of(interop_buffer *values) { return int(interop_buffer_get_size(values) / sizeof(int64_t)); }

// The runtime API works in the context that the callback finds current.
static int run_cub(interop_queue *queue, void *closure) {
  const reduction &r = *static_cast<reduction *>(closure);
  CUstream stream = nullptr;
  const int64_t *values = nullptr;
  int64_t *total = nullptr;
  char *scratch = nullptr;
  if (interop_cuda_queue_get_native(queue, &stream) ||
      interop_cuda_buffer_get_native(r.values, queue, INTEROP_READ, &values) ||
      interop_cuda_buffer_get_native(r.total, queue, INTEROP_WRITE, &total) ||
      interop_cuda_buffer_get_native(r.scratch, queue, INTEROP_READ_WRITE, &scratch))
    return -1;
  size_t scratch_size = interop_buffer_get_size(r.scratch);
  return cub::DeviceReduce::Sum(scratch, scratch_size, values, total, count_of(r.values), stream);
}

static void submit(interop_queue *queue, void *closure) {
  reduction r = *static_cast<reduction *>(closure);
  size_t scratch_size = 0;
  const int64_t *no_values = nullptr;
  int64_t *no_total = nullptr;
  const cudaError_t sized = cub::DeviceReduce::Sum(nullptr, scratch_size, no_values, no_total, count_of(r.values));
  expect(sized == cudaSuccess, cudaGetErrorString(sized));

  // The scratch memory is freed in the queue's order, so it can be released at once.
  must(interop_buffer_create(queue, scratch_size, 1, 0, &r.scratch));
  const interop_callback callback = {run_cub, &r, sizeof r, nullptr};
  const interop_arg buffers[] = {interop_arg_buffer(r.values, INTEROP_READ), interop_arg_buffer(r.total, INTEROP_WRITE),
                                 interop_arg_buffer(r.scratch, INTEROP_READ_WRITE)};
  must(interop_queue_native_command(queue, &callback, 3, buffers));
  interop_buffer_release(r.scratch);
}

int main(int argc, char **argv) {
  constexpr int64_t count = 1000003;
  std::vector<int64_t> numbers(count + 2);
  std::iota(numbers.begin(), numbers.end(), -1);

  interop_queue *queue = open_queue_or_skip(argc > 1 ? argv[1] : "cuda");
  interop_buffer *all = nullptr;
  reduction r = {};
  must(interop_buffer_create(queue, numbers.size(), sizeof(int64_t), 0, &all));
  must(interop_buffer_view(all, sizeof(int64_t), count * sizeof(int64_t), &r.values));
  must(interop_buffer_create(queue, 1, sizeof(int64_t), 0, &r.total));

  int64_t total = 0;
  must(interop_queue_write(queue, all, 0, interop_buffer_get_size(all), numbers.data()));
  submit(queue, &r);
  must(interop_queue_read(queue, r.total, 0, sizeof total, &total));
  must(interop_queue_wait(queue));
  expect(total == count * (count - 1) / 2, "the sum is wrong");
  expect_no_host_sync(queue, submit, &r);

  float *mistyped = nullptr;
  expect(interop_cuda_buffer_get_native(r.values, queue, INTEROP_READ, &mistyped) == INTEROP_ERROR_INVALID_ARGUMENT,
         "a buffer of int64_t gave a pointer to float");

  interop_buffer_release(r.total);
  interop_buffer_release(r.values);
  interop_buffer_release(all);
  interop_queue_release(queue);
  printf("the sum of 0 to %lld is %lld, with no host sync\n", static_cast<long long>(count - 1),
         static_cast<long long>(total));
  return 0;
}
