/** @file
 *  Sharing device memory and semaphores with Vulkan and with other processes, by file descriptor. Since 1.1.
 *
 *  A descriptor that you pass in stays yours on every backend: close it when you like. Descriptors are the "opaque"
 *  kind of Vulkan, CUDA and OpenCL, which only the same driver on the same device understands. Level Zero and drivers
 *  without the feature give INTEROP_ERROR_UNSUPPORTED. The library neither links nor loads Vulkan. */
#ifndef INTEROP_EXTERNAL_H
#define INTEROP_EXTERNAL_H

#include <interop/interop.h>

INTEROP_DETAIL_BEGIN

/** The flags of an interop_external_memory. */
enum interop_external_memory_flags {
  INTEROP_EXTERNAL_DEDICATED = 1 /**< Vulkan allocated it with VkMemoryDedicatedAllocateInfo. */
};

/** Some bytes of an allocation that a descriptor stands for. Send it to another process as it is, with the descriptor
 *  beside it as SCM_RIGHTS, and put in the number that arrives. */
typedef struct interop_external_memory {
  int descriptor;          /**< Of the whole allocation. */
  uint32_t flags;          /**< Bits of interop_external_memory_flags. */
  size_t allocation_size;  /**< Bytes in the whole allocation: Vulkan's `allocationSize`. */
  size_t offset;           /**< Where the buffer starts in it. */
  size_t size;             /**< Bytes in the buffer. */
  uint8_t device_uuid[16]; /**< Of the device that has the memory: Vulkan's `deviceUUID`. All zeros skips that check. */
} interop_external_memory;

/** Gives a new descriptor for a buffer that was created with INTEROP_BUFFER_SHAREABLE, or for a view or region of one.
 *  You close it, unless a call such as vkAllocateMemory takes it over. It is closed on exec.
 *
 *  It moves no contents and waits for nothing: interop_queue_signal_semaphore() hands those over. The memory lives
 *  until the buffer, the descriptor and every import are gone, and is never reused for another buffer.
 *  Returns INTEROP_ERROR_INVALID_ARGUMENT for any other buffer, and INTEROP_ERROR_UNSUPPORTED if that flag got ordinary
 * memory, as it does on a device without CUDA. */
interop_status interop_buffer_export(interop_buffer *buffer, interop_external_memory *memory);

/** Maps another API's or process's memory as a buffer on the queue's device, without a copy. `element_size` must divide
 *  its size, and `access` says what commands may do with it. The last release ends the mapping, after its last use.
 *
 *  Returns INTEROP_ERROR_CONTEXT_MISMATCH if `device_uuid` isn't the device's, and INTEROP_ERROR_INVALID_ARGUMENT for
 *  a descriptor that is closed, or that the driver refuses. */
interop_status interop_buffer_import(interop_queue *queue, const interop_external_memory *memory, size_t element_size,
                                     uint32_t access, interop_buffer **buffer);

typedef struct interop_semaphore interop_semaphore; /**< One of Vulkan's semaphores. Counted. */

/** Vulkan's two types of semaphore. */
typedef enum interop_semaphore_kind {
  INTEROP_SEMAPHORE_BINARY = 0,  /**< Each signal serves one wait, and must reach its driver before that does. */
  INTEROP_SEMAPHORE_TIMELINE = 1 /**< A number that only rises. A wait may come before its signal. CUDA only. */
} interop_semaphore_kind;

/** A semaphore that a descriptor stands for. */
typedef struct interop_external_semaphore {
  int descriptor;              /**< From vkGetSemaphoreFdKHR. */
  interop_semaphore_kind kind; /**< What it was created as. */
  uint8_t device_uuid[16];     /**< As in interop_external_memory. */
} interop_external_semaphore;

/** Imports a semaphore for every queue that has the context and device of `queue`. Errors are as for a buffer. */
interop_status interop_semaphore_import(interop_queue *queue, const interop_external_semaphore *external,
                                        interop_semaphore **semaphore);

/** Adds a reference and returns `semaphore`. Accepts NULL. */
interop_semaphore *interop_semaphore_retain(interop_semaphore *semaphore);

/** Drops a reference. Accepts NULL. Waits and signals already submitted are unaffected. */
void interop_semaphore_release(interop_semaphore *semaphore);

/** Hands buffers to the other side: brings their newest contents into the shared memory, and signals the semaphore
 *  after the queue's earlier work. The host doesn't wait. `value` is a timeline's new number, and otherwise must be 0.
 *
 *  The access of each buffer is what the other side will do with it, so the signal also follows the uses on other
 *  queues that conflict with that. A buffer must be exported, imported or wrapped. A failed queue skips its signals.
 *  The command may wait in the backlog, so flush the queue before Vulkan gets a wait for a binary semaphore.
 *
 *  With a NULL semaphore it only hands the buffers over: wait for the queue, and tell the other side yourself. */
interop_status interop_queue_signal_semaphore(interop_queue *queue, interop_semaphore *semaphore, uint64_t value,
                                              size_t count, const interop_arg *buffers);

/** Takes buffers back: the queue's later work, and later uses of the buffers, wait on the device until the semaphore
 *  is signalled or reaches `value`. The host doesn't wait.
 *
 *  The access of each buffer is what the other side did with it. If it wrote, copies elsewhere become stale.
 *  A NULL semaphore says that the other side has already finished. */
interop_status interop_queue_wait_semaphore(interop_queue *queue, interop_semaphore *semaphore, uint64_t value,
                                            size_t count, const interop_arg *buffers);

INTEROP_DETAIL_END

#endif
