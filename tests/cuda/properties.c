/* What a device's properties say about GPUs that the tests have no other way to meet. */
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
