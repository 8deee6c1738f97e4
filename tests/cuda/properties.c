/* What a device's properties say about GPUs and drivers that the tests have no other way to meet. */
#include "suite.h"

CUDA_SUITE(properties);

Test(properties, of_an_old_integrated_gpu_follow_its_attributes) {
  require_double();
  fake->set_attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED, 1);
  fake->set_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 5);
  fake->set_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 2);
  fake->set_driver_version(12040);
  const interop_device_info *info = interop_device_get_info(cuda_device(0));
  CHECK(info->shares_host_memory);
  CHECK(info->has_fp64 && !info->has_fp16);
  cr_assert_str_eq(info->driver_version, "12.4");
}

Test(properties, a_driver_that_can_not_start_is_not_tried_again) {
  require_double();
  fake->fail_call("cuInit", 1, CUDA_ERROR_SYSTEM_NOT_READY);
  interop_device *device = NULL;
  ASSERT_ERROR(UNAVAILABLE, "cuInit", interop_device_select("cuda", &device));
  ASSERT_ERROR(UNAVAILABLE, "cuInit", interop_backend_check(INTEROP_BACKEND_CUDA));
  CHECK_EQUAL(fake->calls("cuInit"), 1);
}
