/* Which kinds of semaphore a queue must take. */
#ifndef E2E_VULKAN_KINDS_H
#define E2E_VULKAN_KINDS_H

#include "../vendor_test.h"
#include "objects.h"

#include <err.h>
#include <unistd.h>

static inline const char *kind_name(interop_semaphore_kind kind) {
  return kind == INTEROP_SEMAPHORE_TIMELINE ? "timeline" : "binary";
}

/* Tries an import. CUDA must take both kinds, and the other backends must refuse timelines. If they refuse binary
 * semaphores too, the program is skipped. */
static inline bool takes_kind(interop_queue *queue, interop_semaphore_kind kind) {
  const struct vulkan_semaphore original = vulkan_semaphore_exportable(kind);
  const interop_external_semaphore external = vulkan_semaphore_export(&original);
  interop_semaphore *semaphore = NULL;
  const interop_status status = interop_semaphore_import(queue, &external, &semaphore);
  const bool is_cuda = interop_queue_get_backend(queue) == INTEROP_BACKEND_CUDA;
  if (!is_cuda && kind == INTEROP_SEMAPHORE_TIMELINE) {
    if (status != INTEROP_ERROR_UNSUPPORTED)
      errx(EXIT_FAILURE, "FAILED: importing a timeline gave %s, though only CUDA has them",
           interop_status_name(status));
    printf("timeline semaphores are refused: %s\n", interop_last_error()->message);
  } else if (!is_cuda && status == INTEROP_ERROR_UNSUPPORTED) {
    errx(EXIT_SKIPPED, "skipped: %s", interop_last_error()->message);
  } else {
    must(status);
  }
  interop_semaphore_release(semaphore);
  close(external.descriptor);
  vulkan_semaphore_destroy(&original);
  return status == INTEROP_OK;
}

#endif
