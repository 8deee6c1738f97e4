#include "conformance.h"
#include "raw_opencl.h"

static cl_device_id parts[2];

static void split_device(void) {
  skip_unless_opencl();
  const cl_device_partition_property units[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1,
                                                CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  if (!parts[0] && cl.CreateSubDevices(raw_opencl_device(test_device()), units, 2, parts, NULL) != CL_SUCCESS)
    skip_test("the device can't be split in two");
}

SUITE_WITH(opencl_sub_devices, split_device, NULL);

static interop_device *wrap(cl_device_id native) {
  interop_device *device = NULL;
  ASSERT_OK(interop_opencl_device_make_from_native(native, &device));
  return device;
}

TEST(opencl_sub_devices, are_one_object_each_and_in_no_list_or_selector) {
  interop_device *devices[MOST_DEVICES], *selected = NULL;
  const size_t count = list_devices(devices);
  interop_device *part = wrap(parts[0]);
  const interop_device_info *info = interop_device_get_info(part);
  CHECK(part == wrap(parts[0]) && part != wrap(parts[1]) && raw_opencl_device(part) == parts[0]);
  CHECK(interop_device_get_platform(part) == interop_device_get_platform(test_device()));
  CHECK(info->compute_units == 1 && info->index == interop_device_get_info(test_device())->index);
  CHECK(strcmp(info->selector, interop_device_get_info(wrap(parts[1]))->selector) != 0);
  CHECK_EQUAL(list_devices(devices), count);
  for (size_t i = 0; i < count; i++) CHECK(devices[i] != part);
  INVALID("selector", interop_device_select(info->selector, &selected));
}

static void check_work_between(interop_queue *first, interop_queue *second) {
  OWNED(kernel) kernel = test_kernel(interop_queue_get_context(first), "mix_in");
  OWNED(queue) whole = test_queue();
  OWNED(buffer) x = test_buffer(whole, WORDS, 1);
  ASSERT_OK(test_launch(first, kernel, x, 2));
  ASSERT_OK(test_launch(second, kernel, x, 3));
  ASSERT_FILLED(whole, x, mixed(mixed(1, 2), 3));
}

TEST(opencl_sub_devices, take_queues_and_contexts_of_the_librarys) {
  interop_device *const both[] = {wrap(parts[0]), wrap(parts[1])};
  OWNED(queue) alone = queue_on(NULL, both[0]);
  CHECK(interop_queue_get_device(alone) == both[0]);
  check_work_between(alone, alone);
  OWNED(context) context = NULL;
  ASSERT_OK(interop_context_create(2, both, &context));
  OWNED(queue) first = queue_on(context, both[0]);
  OWNED(queue) second = queue_on(context, both[1]);
  check_work_between(first, second);
}

TEST(opencl_sub_devices, have_their_queues_wrapped_with_or_without_the_context) {
  cl_context native = cl.CreateContext(NULL, 2, parts, NULL, NULL, NULL);
  OWNED(context) context = NULL;
  ASSERT_OK(interop_opencl_context_make_from_native(native, INTEROP_TRANSFER, &context));
  cl_device_id listed[2] = {NULL, NULL};
  CHECK_CL(cl.GetContextInfo(native, CL_CONTEXT_DEVICES, sizeof listed, (void *)listed, NULL));
  const bool lists_whole = listed[0] == raw_opencl_device(test_device()); /* as PoCL does */
  for (int with_context = 0; with_context < 2; with_context++) {
    interop_queue *queues[2];
    for (size_t i = 0; i < 2; i++) {
      ASSERT_OK(interop_opencl_queue_make_from_native(with_context ? context : NULL,
                                                      cl.CreateCommandQueue(native, parts[i], 0, NULL),
                                                      INTEROP_TRANSFER, &queues[i]));
      CHECK(interop_queue_get_device(queues[i]) == (with_context && lists_whole ? test_device() : wrap(parts[i])));
    }
    check_work_between(queues[0], queues[1]);
    for (size_t i = 0; i < 2; i++) interop_queue_release(queues[i]);
  }
}

static cl_uint count_references(cl_device_id native) {
  cl_uint count = 0;
  CHECK_CL(cl.GetDeviceInfo(native, CL_DEVICE_REFERENCE_COUNT, sizeof count, &count, NULL));
  return count;
}

TEST(opencl_sub_devices, are_retained_once_and_for_good) {
  const cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END,
                                              0};
  cl_device_id native = NULL;
  CHECK_CL(cl.CreateSubDevices(raw_opencl_device(test_device()), one, 1, &native, NULL));
  const cl_uint before = count_references(native);
  interop_device *part = wrap(native);
  CHECK(wrap(native) == part && count_references(native) == before + 1);
  CHECK_CL(cl.ReleaseDevice(native));
  OWNED(queue) queue = queue_on(NULL, part);
  OWNED(buffer) x = test_buffer(queue, WORDS, 3);
  ASSERT_FILLED(queue, x, 3);
}
