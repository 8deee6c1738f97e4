#include "core/device/import.h"

#include "core/device/place.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct copy {
  int descriptor;
  struct stat file;
};

static interop_status begin_import(const struct place *place, bool is_possible, const uint8_t *uuid, int descriptor,
                                   struct copy *copy) {
  static const uint8_t unknown[sizeof place->device->info.uuid];
  const interop_device_info *info = &place->device->info;
  if (!is_possible)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, info->backend, 0, "the %s backend imports no file descriptors",
                       interop_backend_name(info->backend));
  TRY(place_check(place));
  if (memcmp(uuid, unknown, sizeof unknown) != 0 && memcmp(info->uuid, unknown, sizeof unknown) != 0 &&
      memcmp(uuid, info->uuid, sizeof unknown) != 0)
    return FAIL_NATIVE(INTEROP_ERROR_CONTEXT_MISMATCH, info->backend, 0,
                       "device_uuid says that the descriptor is of another device than the queue's, %s",
                       info->selector);
  REQUIRE(fstat(descriptor, &copy->file) == 0, "descriptor %d is closed, or was never open", descriptor);
  copy->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  return copy->descriptor >= 0
             ? INTEROP_OK
             : FAIL(INTEROP_ERROR_OUT_OF_MEMORY, "can't copy descriptor %d: %s", descriptor, strerror(errno));
}

/* A driver takes the copy over if it succeeds. After a failure NVIDIA's CUDA has closed it, and its OpenCL hasn't. */
static interop_status end_import(interop_status status, const struct copy *copy, const char *expected) {
  if (status == INTEROP_OK) return INTEROP_OK;
  struct stat file;
  if (fstat(copy->descriptor, &file) == 0 && file.st_dev == copy->file.st_dev && file.st_ino == copy->file.st_ino)
    close(copy->descriptor);
  if (status != INTEROP_ERROR_DRIVER && status != INTEROP_ERROR_INVALID_ARGUMENT) return status;
  const interop_error *error = interop_last_error();
  return FAIL_NATIVE(INTEROP_ERROR_INVALID_ARGUMENT, error->backend, error->native_code,
                     "the driver refuses the descriptor, which must be %s, from this device: %s", expected,
                     error->message);
}

interop_status import_memory(struct memory *memory, const interop_external_memory *external) {
  const struct place *place = memory->place;
  struct copy copy;
  TRY(begin_import(place, place->backend->memory_import, external->device_uuid, external->descriptor, &copy));
  interop_external_memory copied = *external;
  copied.descriptor = copy.descriptor;
  return end_import(place->backend->memory_import(memory, &copied), &copy, "memory of allocation_size bytes");
}

interop_status import_semaphore(struct semaphore *semaphore, const interop_external_semaphore *external) {
  const struct place *place = semaphore->place;
  struct copy copy;
  TRY(begin_import(place, place->backend->semaphore_import, external->device_uuid, external->descriptor, &copy));
  semaphore->is_timeline = external->kind == INTEROP_SEMAPHORE_TIMELINE;
  return end_import(place->backend->semaphore_import(semaphore, copy.descriptor), &copy, "a semaphore of that kind");
}
