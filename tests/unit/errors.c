#include "support.h"

#include <pthread.h>
#include <string.h>

Test(errors, start_out_empty_and_survive_success) {
  const interop_error *error = interop_last_error();
  CHECK(error->status == INTEROP_OK && error->backend == INTEROP_BACKEND_NONE && error->native_code == 0);
  CHECK(error->message);
  ASSERT_ERROR(INVALID_ARGUMENT, "", interop_queue_wait(NULL));
  size_t total = 0;
  ASSERT_OK(interop_device_list(0, NULL, &total)); /* which meets backends that are missing */
  CHECK_EQUAL(interop_last_error()->status, INTEROP_ERROR_INVALID_ARGUMENT);
  cr_assert_str_eq(interop_last_error()->message, "interop_queue_wait: queue is NULL");
}

static void *fail_differently(void *unused) {
  CHECK_EQUAL(interop_last_error()->status, INTEROP_OK);
  ASSERT_ERROR(INVALID_ARGUMENT, "interop_event_wait", interop_event_wait(NULL));
  return unused;
}

Test(errors, belong_to_their_thread) {
  ASSERT_ERROR(INVALID_ARGUMENT, "", interop_queue_wait(NULL));
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, fail_differently, NULL) == 0 && pthread_join(thread, NULL) == 0);
  CHECK(strstr(interop_last_error()->message, "interop_queue_wait"));
}

Test(errors, name_a_value_that_is_no_backend) {
  ASSERT_ERROR(INVALID_ARGUMENT, "backend 0", interop_backend_check(INTEROP_BACKEND_NONE));
  ASSERT_ERROR(INVALID_ARGUMENT, "backend 4", interop_backend_check((interop_backend)4));
  ASSERT_ERROR(INVALID_ARGUMENT, "backend -1", interop_backend_check((interop_backend)-1));
}
