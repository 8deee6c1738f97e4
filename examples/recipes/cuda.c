/* The recipes that need CUDA. Compile it with INTEROP_EXPERIMENTAL. */
#include "recipes/support.h"

#include <interop/cuda.h>

enum { COUNT = 1 << 20, BLOCK = 256 };

/* Reverses `x` in place, which is right only if no block writes before every block has read. */
static const char reverse_source[] = "#include <cooperative_groups.h>\n"
                                     "extern \"C\" __global__ void reverse(float *x, float *spare, unsigned n) {\n"
                                     "  const unsigned first = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                     "  const unsigned stride = gridDim.x * blockDim.x;\n"
                                     "  for (unsigned i = first; i < n; i += stride) spare[i] = x[i];\n"
                                     "  cooperative_groups::this_grid().sync();\n"
                                     "  for (unsigned i = first; i < n; i += stride) x[i] = spare[n - 1 - i];\n"
                                     "}\n";

static const char line_source[] = "__constant__ float line[2];\n"
                                  "extern \"C\" __global__ void apply_line(float *x) {\n"
                                  "  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                  "  x[i] = line[0] * x[i] + line[1];\n"
                                  "}\n";

/* Gives a callback's result. If that is a failure, the queue's error will name the call. */
static int result_of(const char *call, CUresult result) {
  interop_callback_set_message(call);
  return (int)result;
}

struct reversal {
  interop_kernel *kernel;
  interop_buffer *x, *spare;
};

static int enqueue_reverse(interop_queue *queue, void *closure) {
  const struct reversal *reversal = closure;
  interop_device *gpu = interop_queue_get_device(queue);
  CUstream stream;
  CUfunction function;
  float *x, *spare;
  CHECK(interop_cuda_queue_get_native(queue, &stream));
  CHECK(interop_cuda_kernel_get_native(reversal->kernel, gpu, &function));
  CHECK(interop_cuda_buffer_get_native(reversal->x, queue, INTEROP_READ_WRITE, &x));
  CHECK(interop_cuda_buffer_get_native(reversal->spare, queue, INTEROP_READ_WRITE, &spare));

  int per_unit; /* all the blocks must fit on the GPU at once */
  const CUresult result = cuOccupancyMaxActiveBlocksPerMultiprocessor(&per_unit, function, BLOCK, 0);
  if (result != CUDA_SUCCESS) return result_of("cuOccupancyMaxActiveBlocksPerMultiprocessor", result);
  const unsigned blocks = (unsigned)per_unit * interop_device_get_info(gpu)->compute_units;
  void *args[] = {&x, &spare, &(unsigned){COUNT}};
  return result_of("cuLaunchCooperativeKernel",
                   cuLaunchCooperativeKernel(function, blocks, 1, 1, BLOCK, 1, 1, 0, stream, args));
}

static void submit_reverse(interop_queue *queue, struct reversal reversal) {
  const interop_callback callback = {.run = enqueue_reverse, .closure = &reversal, .closure_size = sizeof reversal};
  const interop_arg uses[] = {interop_arg_buffer(reversal.x, INTEROP_READ_WRITE),
                              interop_arg_buffer(reversal.spare, INTEROP_READ_WRITE)};
  CHECK(interop_queue_native_command(queue, &callback, 2, uses));
}

struct setting {
  interop_program *program;
  float line[2];
};

static int enqueue_setting(interop_queue *queue, void *closure) {
  const struct setting *setting = closure;
  CUstream stream;
  CUmodule module;
  CUdeviceptr symbol;
  CHECK(interop_cuda_queue_get_native(queue, &stream));
  CHECK(interop_cuda_program_get_native(setting->program, interop_queue_get_device(queue), &module));
  const CUresult result = cuModuleGetGlobal(&symbol, NULL, module, "line");
  if (result != CUDA_SUCCESS) return result_of("cuModuleGetGlobal", result);
  return result_of("cuMemcpyHtoDAsync", cuMemcpyHtoDAsync(symbol, setting->line, sizeof setting->line, stream));
}

static void submit_setting(interop_queue *queue, struct setting setting) {
  const interop_callback callback = {.run = enqueue_setting, .closure = &setting, .closure_size = sizeof setting};
  CHECK(interop_queue_native_command(queue, &callback, 0, NULL));
}

static void check_cooperative_launch(interop_queue *queue) {
  const struct reversal reversal = {build_kernel(queue, INTEROP_FORMAT_CUDA_C, reverse_source, "reverse"),
                                    make_ramp(queue, COUNT, 1), make_ramp(queue, COUNT, 0)};
  submit_reverse(queue, reversal);
  CHECK(interop_queue_wait(queue));
  interop_kernel_release(reversal.kernel);
  expect_ramp("cooperative launch", reversal.x, COUNT, -1);
  interop_buffer_release(reversal.x);
  interop_buffer_release(reversal.spare);
}

/* Nothing waits between the two settings, so each launch must see the one before it. */
static void check_constant_symbol(interop_queue *queue) {
  interop_program *program = build(queue, INTEROP_FORMAT_CUDA_C, line_source);
  interop_kernel *apply_line;
  CHECK(interop_kernel_create(program, "apply_line", &apply_line));
  interop_buffer *x = make_ramp(queue, COUNT, 0);
  const interop_range range = {.dimensions = 1, .global = {COUNT}};
  const interop_arg arg = interop_arg_buffer(x, INTEROP_READ_WRITE);

  submit_setting(queue, (struct setting){program, {2, 1}});
  CHECK(interop_queue_launch(queue, apply_line, &range, 1, &arg));
  submit_setting(queue, (struct setting){program, {3, 4}});
  CHECK(interop_queue_launch(queue, apply_line, &range, 1, &arg));
  CHECK(interop_queue_wait(queue));

  expect_ramp("constant symbol", x, 7, 6);
  interop_buffer_release(x);
  interop_kernel_release(apply_line);
  interop_program_release(program);
}

int main(int argc, char **argv) {
  interop_queue *queue = open_queue(argc, argv, "cuda", 0);
  check_constant_symbol(queue);
  check_cooperative_launch(queue);
  interop_queue_release(queue);
}
