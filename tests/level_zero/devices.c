/* Discovery, and the conversions of platforms, devices and contexts. */
#include "fixture.h"

ZE_TEST(devices, the_loaders_own_handles_find_the_enumerated_objects) {
  ze_driver_handle_t driver = NULL;
  ze_device_handle_t native = NULL;
  uint32_t one = 1;
  ASSERT_OK(interop_level_zero_platform_get_native(interop_device_get_platform(the.device), &driver));
  CHECK_ZE(zeDeviceGet(driver, &one, &native));

  interop_platform *platform = NULL;
  interop_device *device = NULL;
  ASSERT_OK(interop_level_zero_platform_make_from_native(driver, &platform));
  ASSERT_OK(interop_level_zero_device_make_from_native(native, &device));
  cr_assert_eq(platform, interop_device_get_platform(the.device));
  cr_assert_eq(device, the.device);
}

ZE_TEST(devices, other_handles_are_refused_without_being_followed) {
  NEEDS_TEST_DRIVER();
  ze_device_handle_t part = NULL;
  uint32_t one = 1;
  interop_device *device = NULL;
  interop_platform *platform = NULL;
  CHECK_ZE(zeDeviceGetSubDevices(ze_device(the.device), &one, &part));
  ASSERT_ERROR(UNSUPPORTED, "sub-device", interop_level_zero_device_make_from_native(part, &device));
  ASSERT_ERROR(INVALID_ARGUMENT, "device", interop_level_zero_device_make_from_native((void *)&one, &device));
  ASSERT_ERROR(INVALID_ARGUMENT, "platform", interop_level_zero_platform_make_from_native((void *)&one, &platform));
  cr_assert(!device && !platform);
}

Test(devices, are_described_as_the_driver_tells) {
  NEEDS_TEST_DRIVER();
  const interop_device_info *info = interop_device_get_info(device_number(1));
  cr_assert_str_eq(info->name, "Level Zero test device 1");
  cr_assert_str_eq(info->pci_address, "0000:e1:02.0");
  cr_assert_eq(info->kind, INTEROP_DEVICE_GPU);
  cr_assert_eq(info->compute_units, 24);
  cr_assert_eq(info->memory_size, UINT64_C(4) << 30);
  cr_assert_eq(info->max_buffer_size, UINT64_C(1) << 30);
  cr_assert_eq(info->local_memory_size, 65536);
  cr_assert_eq(info->max_group_size, 256);
  cr_assert_eq(info->view_alignment, 4);
  cr_assert_not(interop_device_is_same_hardware(device_number(0), device_number(1)));
  cr_assert_eq(test_ze_control()->calls("zeContextCreate"), 0);
}

static bool loader_is_current(void) { return dlsym(dlopen("libze_loader.so.1", RTLD_NOW), "zeInitDrivers") != NULL; }

Test(devices, are_found_by_the_call_that_current_programs_use_if_the_loader_has_it) {
  NEEDS_TEST_DRIVER();
  ASSERT_OK(interop_backend_check(INTEROP_BACKEND_LEVEL_ZERO));
  cr_assert_eq(test_ze_control()->calls("zeInitDrivers") > 0, loader_is_current());
  cr_assert_eq(test_ze_control()->calls("zeDriverGet") > 0, !loader_is_current());
}

Test(devices, are_not_listed_the_old_way_because_memory_ran_out) {
  NEEDS_TEST_DRIVER();
  if (!loader_is_current()) cr_skip_test("the loader lacks zeInitDrivers");
  test_ze_control()->refuse("zeInitDrivers");
  (void)interop_backend_check(INTEROP_BACKEND_LEVEL_ZERO);
  cr_assert_eq(test_ze_control()->calls("zeDriverGet"), 0);
}

Test(devices, of_an_old_driver_are_found_through_any_loader) {
  NEEDS_TEST_DRIVER();
  setenv("TEST_ZE_API_1_0", "1", 1);
  cr_assert_str_eq(interop_platform_get_name(interop_device_get_platform(device_number(0))), "Level Zero 1.0");
}

Test(devices, a_program_that_lists_drivers_the_old_way_gets_the_librarys_handle) {
  ze_driver_handle_t driver = NULL;
  interop_platform *platform = NULL, *first = interop_device_get_platform(device_number(0));
  uint32_t one = 1;
  NEEDS_TEST_DRIVER();
  raw_for(INTEROP_BACKEND_LEVEL_ZERO);
  CHECK_ZE(zeDriverGet(&one, &driver));
  ASSERT_OK(interop_level_zero_platform_make_from_native(driver, &platform));
  cr_assert_eq(platform, first);
}

Test(devices, a_driver_without_any_gives_its_reason) {
  NEEDS_TEST_DRIVER();
  setenv("TEST_ZE_DEVICES", "0", 1);
  ASSERT_ERROR(UNAVAILABLE, "has a device", interop_backend_check(INTEROP_BACKEND_LEVEL_ZERO));
}

ZE_TEST(devices, a_context_is_wrapped_with_its_devices_in_their_order) {
  NEEDS_TEST_DRIVER();
  const ze_device_handle_t natives[] = {ze_device(device_number(2)), ze_device(the.device)};
  ze_context_handle_t native = raw_level_zero.context_create(the.device), lent = NULL;
  interop_context *context = NULL;
  const ze_device_handle_t twice[] = {natives[0], natives[0]}, missing[] = {natives[0], NULL};
  ASSERT_ERROR(INVALID_ARGUMENT, "duplicate",
               interop_level_zero_context_make_from_native(native, 2, twice, INTEROP_TRANSFER, &context));
  ASSERT_ERROR(INVALID_ARGUMENT, "devices[1]",
               interop_level_zero_context_make_from_native(native, 2, missing, INTEROP_TRANSFER, &context));
  ASSERT_ERROR(INVALID_ARGUMENT, "count",
               interop_level_zero_context_make_from_native(native, 0, natives, INTEROP_TRANSFER, &context));
  ASSERT_ERROR(INVALID_ARGUMENT, "count",
               interop_level_zero_context_make_from_native(native, SIZE_MAX, natives, INTEROP_TRANSFER, &context));

  ASSERT_OK(interop_level_zero_context_make_from_native(native, 2, natives, INTEROP_TRANSFER, &context));
  interop_device *devices[2];
  size_t total = 0;
  ASSERT_OK(interop_context_get_devices(context, 2, devices, &total));
  ASSERT_OK(interop_level_zero_context_get_native(context, &lent));
  cr_assert(total == 2 && devices[0] == device_number(2) && devices[1] == the.device && lent == native);
  interop_context_release(context);
  cr_assert_eq(the.control->live_objects(TEST_ZE_CONTEXT), 1, "only the fixture's may be left");
}

ZE_TEST(devices, a_buffer_goes_straight_to_peers_and_through_the_host_to_others) {
  NEEDS_TEST_DRIVER();
  interop_device *devices[] = {the.device, device_number(1), device_number(2)};
  interop_context *context = NULL;
  interop_queue *queues[4] = {[3] = new_queue(0)};
  ASSERT_OK(interop_context_create(3, devices, &context));
  for (size_t i = 0; i < 3; i++) ASSERT_OK(interop_queue_create(context, devices[i], 0, &queues[i]));

  const interop_route expected[] = {INTEROP_ROUTE_SAME_MEMORY, INTEROP_ROUTE_PEER_COPY, INTEROP_ROUTE_STAGED,
                                    INTEROP_ROUTE_STAGED};
  interop_kernel *kernel = test_kernel(context, "mix_in");
  interop_buffer *buffer = test_buffer(queues[0], 1000, 1);
  uint32_t value = 1;
  for (uint32_t i = 0; i < 12; i++) {
    ASSERT_OK(test_launch(queues[i % 3], kernel, buffer, i));
    value = mixed(value, i);
  }
  for (size_t i = 0; i < 4; i++) {
    interop_route route = 0;
    ASSERT_OK(interop_queue_get_route(queues[0], queues[i], 0, &route));
    cr_assert_eq(route, expected[i], "to queue %zu", i);
    ASSERT_FILLED(queues[i], buffer, value);
  }
  interop_buffer_release(buffer);
  interop_kernel_release(kernel);
  for (size_t i = 0; i < 4; i++) interop_queue_release(queues[i]);
  interop_context_release(context);
}
