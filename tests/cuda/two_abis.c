/* Objects built with and without the macro share handles. */
#include "old_abi.h"
#include "suite.h"

CUDA_SUITE(two_abis);

static int set_through_old_address(interop_queue *queue, void *buffer) {
  CUdeviceptr address = 0;
  ASSERT_OK(old_get_address(buffer, queue, &address));
  return cuMemsetD32Async(address, 40, COUNT, stream_of(queue));
}

Test(two_abis, old_code_works_on_objects_that_new_code_wrapped) {
  CUcontext primary = enter_primary(), old_context = NULL;
  CUstream stream = new_stream();
  CUdeviceptr address = new_words(stream, 0), old_address = 0;
  interop_queue *queue = borrow_stream(stream);
  interop_buffer *buffer = wrap_words(queue, address, INTEROP_TRANSFER);
  interop_kernel *add = test_kernel(test_context(), "add");
  ASSERT_OK(old_get_context(interop_queue_get_context(queue), &old_context));
  ASSERT_OK(old_get_address(buffer, queue, &old_address));
  CHECK(old_context == primary && old_address == address);
  run_native(queue, set_through_old_address, buffer);
  ASSERT_OK(test_launch(queue, add, buffer, 2));
  ASSERT_RAW_FILLED(stream, address_of(buffer, queue, INTEROP_READ), 42);
  interop_kernel_release(add);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

Test(two_abis, the_old_context_getter_gives_the_first_device_of_two) {
  interop_device *devices[] = {cuda_device(1), cuda_device(0)};
  interop_context *context = NULL;
  CUcontext first = NULL;
  ASSERT_OK(interop_context_create(2, devices, &context));
  ASSERT_OK(old_get_context(context, &first));
  CHECK(first == raw_place_of(context, devices[0]).context && first != raw_place_of(context, devices[1]).context);
  interop_context_release(context);
}
