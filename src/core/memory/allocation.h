/* New storages: allocated, or around the user's memory. */
#ifndef CORE_MEMORY_ALLOCATION_H
#define CORE_MEMORY_ALLOCATION_H

#include "core/memory/storage.h"

struct adoption {
  struct memory memory; /* kind, native, host, detail and size, which may be 0; the core sets place and owned */
  size_t offset;        /* the buffer spans from here to the end of the memory */
  struct mover *mover;  /* optional, from malloc; the storage takes it over */
  size_t element_size;
  uint32_t access;
  uint8_t flags; /* INTEROP_BUFFER_POINTER or 0 */
  interop_ownership ownership;
  /* Optional. Borrowed memory with a deleter is kept alive by it, so its release needn't wait for the backlog. */
  void (*deleter)(void *data);
  void *deleter_data;
};

/* These two make a storage with one strong reference. Its `lifetime.end` is the caller's to set. */
interop_status storage_create(interop_queue *queue, size_t size, uint32_t flags, struct storage **storage);
interop_status storage_adopt(interop_queue *queue, const struct adoption *adoption, struct storage **storage);

#endif
