/* Functions that need no device. */
#include "support.h"

Test(names, of_statuses_are_their_constants) {
#define NAMED(status) cr_assert_str_eq(interop_status_name(status), #status)
  NAMED(INTEROP_OK);
  NAMED(INTEROP_ERROR_INVALID_ARGUMENT);
  NAMED(INTEROP_ERROR_BACKEND_MISMATCH);
  NAMED(INTEROP_ERROR_CONTEXT_MISMATCH);
  NAMED(INTEROP_ERROR_UNAVAILABLE);
  NAMED(INTEROP_ERROR_UNSUPPORTED);
  NAMED(INTEROP_ERROR_OUT_OF_MEMORY);
  NAMED(INTEROP_ERROR_BUILD);
  NAMED(INTEROP_ERROR_DRIVER);
  NAMED(INTEROP_ERROR_CALLBACK);
  NAMED(INTEROP_ERROR_INVALID_STATE);
  cr_assert_str_eq(interop_status_name((interop_status)11), "unknown status");
  cr_assert_str_eq(interop_status_name((interop_status)-1), "unknown status");
}

Test(names, of_backends_and_routes_cover_every_value) {
  static const char *const backends[] = {"unknown", "none", "cuda", "opencl", "level_zero", "unknown"};
  static const char *const routes[] = {"unknown",   "same_memory", "shared", "device_copy",
                                       "peer_copy", "staged",      "unknown"};
  for (size_t i = 0; i < COUNT_OF(backends); i++)
    cr_assert_str_eq(interop_backend_name((interop_backend)(i - 1)), backends[i]);
  for (size_t i = 0; i < COUNT_OF(routes); i++) cr_assert_str_eq(interop_route_name((interop_route)(i - 1)), routes[i]);
}

Test(names, versions_compare_in_order) {
  CHECK_EQUAL(interop_version(), INTEROP_VERSION);
  CHECK(INTEROP_MAKE_VERSION(1, 999, 999) < INTEROP_MAKE_VERSION(2, 0, 0));
}

Test(null, getters_give_nothing) {
  CHECK(!interop_platform_get_backend(NULL) && !interop_platform_get_name(NULL));
  CHECK(!interop_device_get_info(NULL) && !interop_device_get_backend(NULL) && !interop_device_get_platform(NULL));
  CHECK(!interop_device_is_same_hardware(NULL, NULL));
  CHECK(!interop_context_get_backend(NULL) && !interop_context_get_attachment(NULL, ""));
  CHECK(!interop_queue_get_backend(NULL) && !interop_queue_get_context(NULL) && !interop_queue_get_device(NULL));
  CHECK(!interop_queue_get_attachment(NULL, ""));
  CHECK(!interop_buffer_get_size(NULL) && !interop_buffer_get_element_size(NULL) && !interop_buffer_get_access(NULL));
  CHECK(!interop_event_get_backend(NULL) && !interop_event_get_context(NULL));
  CHECK(!interop_program_get_backend(NULL) && !interop_program_get_context(NULL) &&
        !interop_program_get_build_log(NULL));
  CHECK(!interop_kernel_get_backend(NULL) && !interop_kernel_get_context(NULL) && !interop_kernel_get_name(NULL));
  CHECK(!interop_kernel_get_max_group_size(NULL) && !interop_graph_is_native(NULL) &&
        !interop_queue_is_recording(NULL));
}

Test(null, can_be_retained_and_released) {
#define COUNTED(kind) (CHECK(!interop_##kind##_retain(NULL)), interop_##kind##_release(NULL))
  COUNTED(context);
  COUNTED(queue);
  COUNTED(buffer);
  COUNTED(event);
  COUNTED(program);
  COUNTED(kernel);
  COUNTED(graph);
  CHECK_EQUAL(interop_last_error()->status, INTEROP_OK);
}
