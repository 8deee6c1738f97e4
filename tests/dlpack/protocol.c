/* Device and stream numbers. */
#include "producer.h"

#include <stdlib.h>
#include <string.h>

Test(protocol, a_device_and_its_number_convert_both_ways) {
  int32_t type = 0, number = -1;
  interop_device *device = NULL;
  ASSERT_OK(interop_device_to_dlpack(test_device(), &type, &number));
  CHECK(type == (int32_t)expected_device().device_type && number == expected_device().device_id);
  ASSERT_OK(interop_device_from_dlpack(type, number, &device));
  CHECK(device == test_device());

  ASSERT_ERROR(UNAVAILABLE, "1000", interop_device_from_dlpack(type, 1000, &device));
  ASSERT_ERROR(INVALID_ARGUMENT, "negative", interop_device_from_dlpack(type, -1, &device));
  ASSERT_ERROR(UNSUPPORTED, "kDLCPU", interop_device_from_dlpack(kDLCPU, 0, &device));
  ASSERT_ERROR(INVALID_ARGUMENT, "device is NULL", interop_device_from_dlpack(type, 0, NULL));
  ASSERT_ERROR(INVALID_ARGUMENT, "device is NULL", interop_device_to_dlpack(NULL, &type, &number));
  ASSERT_ERROR(INVALID_ARGUMENT, "device_type is NULL", interop_device_to_dlpack(device, NULL, &number));
  ASSERT_ERROR(INVALID_ARGUMENT, "device_id is NULL", interop_device_to_dlpack(device, &type, NULL));
  CHECK(device == test_device());
}

static void check_stream(int64_t given, int64_t expected) {
  interop_queue *queue = NULL;
  int64_t number = 0;
  ASSERT_OK(interop_queue_from_dlpack_stream(NULL, test_device(), given, &queue));
  CHECK(interop_queue_get_context(queue) == test_context());
  ASSERT_OK(interop_queue_to_dlpack_stream(queue, &number));
  CHECK(number == expected);
  interop_buffer *buffer = test_buffer(queue, 16, 5);
  ASSERT_FILLED(queue, buffer, 5);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

static void check_cuda_streams(interop_queue *own) {
  int64_t number = 0;
  ASSERT_OK(interop_queue_to_dlpack_stream(own, &number));
  CHECK(number > 2 && number == (intptr_t)raw_queue_of(own).handle);
  check_stream(number, number);
  check_stream(1, 1);
  check_stream(0, 1);
  ASSERT_OK(interop_queue_wait(own)); /* so its stream was only borrowed */

  interop_queue *queue = NULL, *elsewhere = test_queue_elsewhere();
  ASSERT_ERROR(CONTEXT_MISMATCH, "context",
               interop_queue_from_dlpack_stream(interop_queue_get_context(elsewhere), test_device(), number, &queue));
  CHECK(interop_queue_from_dlpack_stream(NULL, test_device(), 2, &queue) != INTEROP_OK);
  CHECK(strcasestr(interop_last_error()->message, "thread"));
  ASSERT_ERROR(INVALID_ARGUMENT, "names no stream", interop_queue_from_dlpack_stream(NULL, test_device(), -1, &queue));
  ASSERT_ERROR(INVALID_ARGUMENT, "negative", interop_queue_from_dlpack_stream(NULL, test_device(), -2, &queue));
  CHECK(queue == NULL);
  interop_queue_release(elsewhere);
}

Test(protocol, stream_numbers_convert_both_ways_on_cuda_only) {
  interop_queue *own = test_queue(), *queue = NULL;
  int64_t number = 0;
  ASSERT_ERROR(INVALID_ARGUMENT, "device is NULL", interop_queue_from_dlpack_stream(NULL, NULL, 1, &queue));
  ASSERT_ERROR(INVALID_ARGUMENT, "queue is NULL", interop_queue_from_dlpack_stream(NULL, test_device(), 1, NULL));
  ASSERT_ERROR(INVALID_ARGUMENT, "queue is NULL", interop_queue_to_dlpack_stream(NULL, &number));
  ASSERT_ERROR(INVALID_ARGUMENT, "stream is NULL", interop_queue_to_dlpack_stream(own, NULL));
  if (test_backend() == INTEROP_BACKEND_CUDA) {
    check_cuda_streams(own);
  } else {
    ASSERT_ERROR(BACKEND_MISMATCH, "device", interop_queue_from_dlpack_stream(NULL, test_device(), 1, &queue));
    ASSERT_ERROR(BACKEND_MISMATCH, "queue", interop_queue_to_dlpack_stream(own, &number));
  }
  interop_queue_release(own);
}

/* The number agrees with the queue, so only the driver can tell that the memory is another device's. */
Test(protocol, a_device_number_that_contradicts_the_memory_is_refused) {
  const DLDevice own = expected_device();
  interop_device *other = NULL;
  const int32_t other_number = own.device_id ? 0 : 1;
  if (interop_device_from_dlpack((int32_t)own.device_type, other_number, &other) != INTEROP_OK)
    cr_skip_test("the backend has one device");
  interop_queue *queue = test_queue(), *other_queue = NULL;
  ASSERT_OK(interop_queue_create(NULL, other, 0, &other_queue));
  struct producer *producer = producer_create(queue);
  producer->tensor.device.device_id = other_number;
  interop_buffer *buffer = NULL;
  FOR_EACH_FORM(form) ASSERT_ERROR(CONTEXT_MISMATCH, "", producer_import(producer, form, other_queue, &buffer));
  CHECK(producer->deletions == 0);
  producer_free(producer);
  interop_queue_release(other_queue);
  interop_queue_release(queue);
}

Test(protocol, an_import_takes_the_devices_number_within_its_platform) {
  interop_device *first = NULL;
  size_t count = 0;
  ASSERT_OK(interop_platform_get_devices(interop_device_get_platform(test_device()), 1, &first, &count));
  if (interop_device_get_info(first)->index == 0) cr_skip_test("the device is of its backend's first platform");
  interop_queue *queue = test_queue();
  struct producer *producer = producer_create(queue);
  interop_buffer *buffer = NULL;
  producer->tensor.device.device_id -= (int32_t)interop_device_get_info(first)->index;
  ASSERT_OK(producer_import(producer, VERSIONED, queue, &buffer));
  CHECK_EQUAL(read_word(queue, buffer, 5), 5);
  interop_buffer_release(buffer);
  producer_free(producer);
  interop_queue_release(queue);
}

Test(protocol, an_opencl_tensor_is_its_own_memory_on_every_device_of_its_context) {
  setenv("POCL_DEVICES", "pthread pthread cpu cpu", 1); /* versions of PoCL differ in the name */
  interop_device *devices[2];
  size_t count = 0;
  ASSERT_OK(interop_platform_get_devices(interop_device_get_platform(test_device()), 2, devices, &count));
  if (test_backend() != INTEROP_BACKEND_OPENCL || count < 2) cr_skip_test("it needs two devices of an OpenCL platform");
  interop_context *context = NULL;
  interop_queue *queues[2];
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_context_create(2, devices, &context));
  for (size_t i = 0; i < 2; i++) ASSERT_OK(interop_queue_create(context, devices[i], 0, &queues[i]));
  struct producer *producer = producer_create(queues[0]);
  producer->tensor.device.device_id = (int32_t)interop_device_get_info(devices[0])->index;
  producer->shape = 4;
  producer->tensor.strides = NUMBERS(2);
  ASSERT_OK(producer_import(producer, VERSIONED, queues[0], &buffer));
  test_fill(queues[1], buffer, 70);
  ASSERT_OK(interop_queue_wait(queues[1]));
  interop_buffer_release(buffer);
  CHECK_EQUAL(producer_word(producer, 1), 70); /* a gap */
  ASSERT_OK(interop_queue_wait(queues[0]));
  producer_free(producer);
  for (size_t i = 0; i < 2; i++) interop_queue_release(queues[i]);
  interop_context_release(context);
}
