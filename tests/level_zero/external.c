/* <interop/external.h>, which this backend doesn't have. */
#include "fixture.h"

#include <fcntl.h>
#include <interop/external.h>
#include <unistd.h>

enum { SIZE = 4096 };

ZE_TEST(external, imports_are_unsupported_and_leave_the_descriptor_open) {
  interop_queue *queue = new_queue(0);
  interop_buffer *buffer = NULL;
  interop_semaphore *semaphore = NULL;
  const int descriptor = open("/dev/zero", O_RDONLY | O_CLOEXEC);
  CHECK(descriptor >= 0);
  const interop_external_memory memory = {.descriptor = descriptor, .allocation_size = SIZE, .size = SIZE};
  ASSERT_ERROR(UNSUPPORTED, "", interop_buffer_import(queue, &memory, 1, INTEROP_READ_WRITE, &buffer));
  for (interop_semaphore_kind kind = INTEROP_SEMAPHORE_BINARY; kind <= INTEROP_SEMAPHORE_TIMELINE; kind++) {
    const interop_external_semaphore external = {.descriptor = descriptor, .kind = kind};
    ASSERT_ERROR(UNSUPPORTED, "", interop_semaphore_import(queue, &external, &semaphore));
  }
  CHECK(!buffer && !semaphore);
  CHECK_EQUAL(close(descriptor), 0);
  interop_queue_release(queue);
}

ZE_TEST(external, an_export_is_unsupported_and_leaves_the_buffer_usable) {
  interop_queue *queue = new_queue(0);
  interop_buffer *buffer = NULL;
  interop_external_memory memory = {.descriptor = -1};
  ASSERT_OK(interop_buffer_create(queue, SIZE, 1, INTEROP_BUFFER_SHAREABLE, &buffer));
  ASSERT_ERROR(UNSUPPORTED, "ordinary memory", interop_buffer_export(buffer, &memory));
  CHECK_EQUAL(memory.descriptor, -1);
  test_fill(queue, buffer, 1);
  ASSERT_FILLED(queue, buffer, 1);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}
