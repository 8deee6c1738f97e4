/* Drivers that lack something, and faults on the device. */
#include "suite.h"

#include <string.h>

CUDA_SUITE(lacking);
CUDA_SUITE(provoking_faults);

static void check_add_works(interop_device *device, uint32_t flags) {
  interop_queue *queue = queue_on(NULL, device);
  interop_kernel *add = test_kernel(interop_queue_get_context(queue), "add");
  interop_buffer *buffer = buffer_of_kind(queue, COUNT, flags, 40);
  ASSERT_OK(test_launch(queue, add, buffer, 2));
  ASSERT_FILLED(queue, buffer, 42);
  interop_buffer_release(buffer);
  interop_kernel_release(add);
  interop_queue_release(queue);
}

static void check_works_without(const char *symbol, uint32_t flags) {
  require_double();
  fake->hide_symbol(symbol);
  check_add_works(test_device(), flags);
}

Test(lacking, parameter_information_still_launches) { check_works_without("cuFuncGetParamInfo", 0); }

Test(lacking, exports_makes_shareable_buffers_ordinary) {
  check_works_without("cuMemExportToShareableHandle", INTEROP_BUFFER_SHAREABLE);
  CHECK_EQUAL(fake->calls("cuMemCreate"), 0);
}

Test(lacking, the_symbols_of_pools_allocates_plainly) {
  check_works_without("cuMemAllocFromPoolAsync", 0);
  CHECK_EQUAL(fake->calls("cuMemAlloc"), 1);
}

Test(lacking, pools_on_the_device_allocates_plainly) {
  require_double();
  fake->set_attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 0);
  check_add_works(test_device(), 0);
  CHECK_EQUAL(fake->calls("cuMemAlloc"), 1);
}

Test(lacking, function_names_still_adopts_kernels) {
  require_double();
  fake->hide_symbol("cuFuncGetName");
  const struct raw_place place = raw_place_of(test_context(), test_device());
  CUfunction function = raw()->kernel_create(place, raw()->program_create(place));
  interop_kernel *kernel = NULL;
  ASSERT_OK(interop_cuda_kernel_make_from_native(NULL, place.device, function, INTEROP_BORROW, &kernel));
  CHECK(interop_kernel_get_name(kernel));
  interop_kernel_release(kernel);
}

Test(lacking, a_required_symbol_names_it) {
  require_double();
  fake->hide_symbol("cuLaunchKernelEx");
  ASSERT_ERROR(UNAVAILABLE, "cuLaunchKernelEx", interop_backend_check(INTEROP_BACKEND_CUDA));
}

Test(lacking, a_device_gives_the_drivers_reason) {
  require_double();
  fake->set_device_count(0);
  interop_device *device = NULL;
  ASSERT_ERROR(UNAVAILABLE, "NO_DEVICE", interop_device_select("cuda", &device));
}

/* NVIDIA's OpenCL has contexts of its own, which a fault in ours doesn't reach. */
static void check_other_backends_carry_on(void) {
  interop_device *devices[16];
  size_t total = 0;
  ASSERT_OK(interop_device_list(COUNT_OF(devices), devices, &total));
  for (size_t i = 0; i < total && i < COUNT_OF(devices); i++)
    if (interop_device_get_backend(devices[i]) != INTEROP_BACKEND_CUDA) check_add_works(devices[i], 0);
}

Test(provoking_faults, an_allocation_larger_than_the_card_is_reported_with_the_native_code) {
  interop_queue *queue = test_queue();
  interop_buffer *earlier = test_buffer(queue, COUNT, 8), *huge = NULL;
  const size_t size = interop_device_get_info(test_device())->memory_size + ((size_t)1 << 30);
  ASSERT_ERROR(OUT_OF_MEMORY, "memory", interop_buffer_create(queue, size, 1, 0, &huge));
  CHECK(!huge && interop_last_error()->backend == INTEROP_BACKEND_CUDA);
  CHECK_EQUAL(interop_last_error()->native_code, CUDA_ERROR_OUT_OF_MEMORY);
  ASSERT_FILLED(queue, earlier, 8);
  check_add_works(test_device(), 0);
  check_other_backends_carry_on();
  interop_buffer_release(earlier);
  interop_queue_release(queue);
}

Test(provoking_faults, a_kernel_that_traps_is_reported_with_the_native_code) {
  static const char source[] =
      "extern \"C\" __global__ void trap(unsigned *x, unsigned value) { *x = value; __trap(); }";
  interop_queue *queue = test_queue();
  interop_kernel *trap = kernel_from(INTEROP_FORMAT_CUDA_C, source, strlen(source), "trap");
  interop_buffer *buffer = test_buffer(queue, 1, 0);
  ASSERT_OK(test_launch(queue, trap, buffer, 1));
  ASSERT_ERROR(DRIVER, "CUDA_ERROR_", interop_queue_wait(queue));
  const interop_error error = *interop_last_error();
  CHECK_EQUAL(error.backend, INTEROP_BACKEND_CUDA);
  CHECK(error.native_code == CUDA_ERROR_LAUNCH_FAILED || error.native_code == CUDA_ERROR_ILLEGAL_INSTRUCTION);
  ASSERT_ERROR(DRIVER, "CUDA_ERROR_", test_launch(queue, trap, buffer, 1));
  CHECK_EQUAL(interop_last_error()->native_code, error.native_code);
  ASSERT_OK(interop_queue_clear_error(queue));
  ASSERT_ERROR(DRIVER, "CUDA_ERROR_", interop_queue_wait(queue));
  check_other_backends_carry_on();
  interop_buffer_release(buffer);
  interop_kernel_release(trap);
  interop_queue_release(queue);
}

Test(provoking_faults, a_refused_transfer_changes_nothing_at_once_and_fails_the_queue_from_a_backlog) {
  require_double();
  interop_queue *queue = test_queue();
  interop_buffer *from = test_buffer(queue, COUNT, 1), *to = test_buffer(queue, COUNT, 2);
  fake->fail_call("cuMemcpyAsync", 1, CUDA_ERROR_UNKNOWN);
  ASSERT_ERROR(DRIVER, "interop_queue_copy", interop_queue_copy(queue, to, 0, from, 0, SIZE));
  ASSERT_FILLED(queue, to, 2);

  struct gate *gate = gate_close(queue, NULL);
  fake->fail_call("cuMemcpyAsync", 1, CUDA_ERROR_UNKNOWN);
  ASSERT_OK(interop_queue_copy(queue, to, 0, from, 0, SIZE));
  gate_open(gate);
  ASSERT_ERROR(DRIVER, "cuMemcpyAsync", interop_queue_wait(queue));
  CHECK_EQUAL(interop_last_error()->native_code, CUDA_ERROR_UNKNOWN);
  ASSERT_OK(interop_queue_clear_error(queue));
  ASSERT_ERROR(DRIVER, "spoiled", interop_buffer_map(to, INTEROP_READ, &(void *){NULL}));
  interop_buffer_release(from);
  interop_buffer_release(to);
  interop_queue_release(queue);
}
