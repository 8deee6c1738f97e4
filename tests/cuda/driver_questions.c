/* What the library asks of the driver where users would notice: under compute-sanitizer, in a profile, on other GPUs.
 */
#include "suite.h"

#include <string.h>

CUDA_SUITE(driver_questions);

#define SET_SOURCE "extern \"C\" __global__ void set(unsigned *x, unsigned value) { *x = value; }"
static const char set_ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                              "// CUDA C: " SET_SOURCE "\n"
                              ".visible .entry set(.param .u64 x, .param .u32 value) { ret; }\n";
enum { PARAMETERS = 2 };

static void wrap_and_release(CUfunction function) {
  interop_kernel *kernel = NULL;
  ASSERT_OK(interop_cuda_kernel_make_from_native(NULL, test_device(), function, INTEROP_BORROW, &kernel));
  interop_kernel_release(kernel);
}

/* A real cubin states the size of a kernel's block of parameters. This puts that into one of the double's. */
static size_t make_cubin(char *cubin, size_t capacity) {
  static const char parameter[16] = {4, 0x17, 12}, size_and_parameter[16] = {3, 0x19, 12, 0, 4, 0x17, 8};
  interop_program *program = NULL;
  size_t size = 0;
  ASSERT_OK(
      interop_program_create(test_context(), INTEROP_FORMAT_CUDA_C, SET_SOURCE, sizeof SET_SOURCE, NULL, &program));
  ASSERT_OK(interop_program_get_binary(program, test_device(), capacity, cubin, &size));
  interop_program_release(program);
  char *record = size <= capacity ? memmem(cubin, size, parameter, sizeof parameter) : NULL;
  CHECK(record);
  memcpy(record, size_and_parameter, sizeof size_and_parameter);
  return size;
}

/* A question for an index past the parameters is the one that compute-sanitizer reports. */
Test(driver_questions, go_past_the_parameters_once_and_never_for_a_cubin) {
  static char cubin[1 << 16];
  size_t asked = 0, attributes = 0;
  require_double();
  interop_kernel_release(kernel_from(INTEROP_FORMAT_NATIVE, cubin, make_cubin(cubin, sizeof cubin), "set"));
  CHECK_EQUAL(calls_since("cuFuncGetParamInfo", &asked), PARAMETERS);
  interop_kernel_release(kernel_from(INTEROP_FORMAT_NATIVE, set_ptx, sizeof set_ptx, "set"));
  CHECK_EQUAL(calls_since("cuFuncGetParamInfo", &asked), PARAMETERS + 1);

  CUlibrary library = NULL;
  CUkernel handle = NULL;
  CUfunction function = NULL;
  enter_primary();
  CU(cuLibraryLoadData(&library, set_ptx, NULL, NULL, 0, NULL, NULL, 0));
  CU(cuLibraryGetKernel(&handle, library, "set"));
  CU(cuKernelGetFunction(&function, handle));
  calls_since("cuFuncGetAttribute", &attributes);
  wrap_and_release(function);
  CHECK_EQUAL(calls_since("cuFuncGetParamInfo", &asked), PARAMETERS + 1);
  const size_t for_a_function = calls_since("cuFuncGetAttribute", &attributes);
  wrap_and_release((CUfunction)handle);
  CHECK_EQUAL(calls_since("cuFuncGetParamInfo", &asked), PARAMETERS + 1);
  CHECK(calls_since("cuFuncGetAttribute", &attributes) <= for_a_function + 1);
}

Test(driver_questions, of_a_native_command_are_for_the_context_twice_and_on_a_held_stream_for_a_capture) {
  require_double();
  enter_primary();
  interop_queue *queue = test_queue();
  const interop_callback callback = {.run = do_nothing};
  for (size_t is_held = 0; is_held < 2; is_held++) {
    if (is_held) stream_of(queue);
    size_t all = fake->calls(NULL), contexts = fake->calls("cuCtxGetCurrent");
    size_t captures = fake->calls("cuStreamIsCapturing");
    ASSERT_OK(interop_queue_native_command(queue, &callback, 0, NULL));
    CHECK_EQUAL(calls_since("cuCtxGetCurrent", &contexts), 2);
    CHECK_EQUAL(calls_since("cuStreamIsCapturing", &captures), is_held);
    CHECK_EQUAL(calls_since(NULL, &all), 2 + is_held);
  }
  interop_queue_release(queue);
}

Test(driver_questions, for_a_ranks_device_start_no_context) {
  require_double();
  interop_device *device = NULL;
  ASSERT_OK(interop_device_select_for_rank("cuda", 3, &device));
  CHECK(device == cuda_device(1));
  CHECK_EQUAL(fake->calls("cuDevicePrimaryCtxRetain"), 0);
  interop_queue *queue = queue_on(NULL, device);
  CHECK(fake->primary_retains(0) == 0 && fake->primary_retains(1) > 0);
  interop_queue_release(queue);
}

Test(driver_questions, are_all_answered_by_a_driver_of_cuda_12_0) {
  require_double();
  fake->set_driver_version(12000);
  interop_queue *queue = test_queue();
  interop_kernel *set = kernel_from(INTEROP_FORMAT_NATIVE, set_ptx, sizeof set_ptx, "set");
  interop_buffer *x = test_buffer(queue, 1, 1);
  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  ASSERT_OK(test_launch(queue, set, x, 2));
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(queue, x, 2);
  ASSERT_OK(test_launch(queue, set, x, 3));
  ASSERT_FILLED(queue, x, 3);
  interop_graph_release(graph);
  interop_buffer_release(x);
  interop_kernel_release(set);
  interop_queue_release(queue);
}
