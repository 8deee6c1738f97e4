/* What a launch leaves to OpenCL's driver, and what it learns from it. */
#include "conformance.h"
#include "raw_opencl.h"

SUITE_WITH(opencl_launches, skip_unless_opencl, NULL);

TEST(opencl_launches, get_the_drivers_own_group_and_are_checked_by_kind_and_size) {
  static const char source[] = "kernel void k(global uint *x, uint add, uint4 vector) {\n"
                               "  if (get_global_id(0) == 0) *x = get_local_size(0) + add + vector.w; }";
  static const cl_uint4 zeros;
  const interop_range range = {.dimensions = 1, .global = {3000}};
  OWNED(queue) queue = test_queue();
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_OPENCL_C, source, NULL);
  OWNED(kernel) kernel = kernel_of(program, "k");
  OWNED(buffer) x = test_buffer(queue, 1, 0);
  const interop_arg out = interop_arg_buffer(x, INTEROP_WRITE), word = interop_arg_value(&zeros, 4),
                    vector = interop_arg_value(&zeros, sizeof zeros);
  const interop_arg wrong[][3] = {{interop_arg_value(&zeros, sizeof(cl_mem)), word, vector},
                                  {out, interop_arg_local(4), vector},
                                  {out, word, word}};
  static const char *const culprits[] = {"args[0]", "args[1]", "args[2]"};
  for (size_t i = 0; i < COUNT_OF(wrong); i++)
    INVALID(culprits[i], interop_queue_launch(queue, kernel, &range, 3, wrong[i]));
  ASSERT_OK(interop_queue_launch(queue, kernel, &range, 3, (interop_arg[]){out, word, vector}));
  uint32_t group = 0;
  read_now(queue, x, &group);

  cl_kernel native = NULL;
  cl_command_queue native_queue = NULL;
  test_fill(queue, x, 0);
  cl_mem memory = span_of(x, queue, INTEROP_READ_WRITE).handle;
  ASSERT_OK(interop_opencl_kernel_get_native(kernel, &native));
  ASSERT_OK(interop_opencl_queue_get_native(queue, &native_queue));
  CHECK_CL(cl.SetKernelArg(native, 0, sizeof(cl_mem), &memory));
  CHECK_CL(cl.SetKernelArg(native, 1, word.size, &zeros));
  CHECK_CL(cl.SetKernelArg(native, 2, vector.size, &zeros));
  CHECK_CL(cl.EnqueueNDRangeKernel(native_queue, native, 1, NULL, range.global, NULL, 0, NULL, NULL));
  ASSERT_FILLED(queue, x, group);
}
