/** @file
 *  Exchanging tensors with other libraries by DLPack, without a copy.
 *
 *  It needs no dlpack.h, and goes with any version of it. Devices are numbered as in selectors, so kDLOpenCL 1 is
 *  "opencl:1" and kDLOneAPI 0 is "level_zero:0". An OpenCL queue takes kDLOneAPI tensors of its context too, whatever
 * their number, and gives them for buffers that have an address there. */
#ifndef INTEROP_DLPACK_H
#define INTEROP_DLPACK_H

#include <interop/interop.h>

INTEROP_DETAIL_BEGIN

struct DLManagedTensorVersioned;
struct DLManagedTensor;

/** The most dimensions of one tensor. */
#define INTEROP_MAX_TENSOR_DIMENSIONS 64

/** How a tensor's elements lie in a buffer. The element at the lowest address is at the buffer's first byte. */
typedef struct interop_dlpack_layout {
  uint8_t code;           /**< A DLDataTypeCode, such as kDLFloat. */
  uint8_t bits;           /**< Of one lane. Elements that aren't whole bytes are packed. */
  uint16_t lanes;         /**< 1, or the length of a vector type. */
  int32_t dimensions;     /**< 0 for a scalar, which needs no shape. */
  const int64_t *shape;   /**< Elements in each dimension. */
  const int64_t *strides; /**< In elements, of any sign. NULL means row-major. */
} interop_dlpack_layout;

/** Gives the bytes from the layout's lowest element through its highest, and the offset among them of the element
 *  whose indices are all 0. That `origin` is 0 unless a stride is negative. An empty tensor has 0 for both. */
interop_status interop_dlpack_layout_get_span(const interop_dlpack_layout *layout, size_t *size, size_t *origin);

/** Wraps a tensor of DLPack 1.x. The buffer spans its lowest to its highest element, and is read-only if the tensor is.
 *
 *  On success the buffer owns the tensor, and calls its deleter as interop_buffer_add_deleter() would. On failure the
 *  tensor is still the caller's.
 *
 *  A device tensor needs a queue of its backend, device and context, and its contents are those after the work
 *  enqueued on that queue so far. Does not block. kDLCPU, and kDLCUDAHost without a CUDA queue, are wrapped as by
 *  interop_buffer_make_from_host(), so the last release waits; they take any queue or NULL.
 *
 *  Returns INTEROP_ERROR_UNSUPPORTED for another device type, major version or flag, and
 *  INTEROP_ERROR_CONTEXT_MISMATCH if the tensor's device number or memory isn't the queue's. */
interop_status interop_buffer_from_dlpack(interop_queue *queue, struct DLManagedTensorVersioned *tensor,
                                          interop_buffer **buffer);

/** Like interop_buffer_from_dlpack(), for the struct that came before 1.0. Its elements must be whole bytes. */
interop_status interop_buffer_from_dlpack_legacy(interop_queue *queue, struct DLManagedTensor *tensor,
                                                 interop_buffer **buffer);

/** Lends the buffer as a tensor on the consumer's queue, for raw work with `access`; INTEROP_READ marks it read-only.
 *
 *  Like get_native it flushes the queue's backlog, doesn't wait for the device, and counts as a use, which covers the
 *  consumer's work on that queue until the buffer's next use. With a NULL queue it waits for the newest contents to
 *  reach the host, and gives a kDLCPU tensor.
 *
 *  `layout` is copied, and may span less than the buffer. The tensor holds the buffer and the queue until its deleter
 *  is called, from any thread, so a borrowed stream must outlive the tensor. */
interop_status interop_buffer_to_dlpack(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                        const interop_dlpack_layout *layout, struct DLManagedTensorVersioned **tensor);

/** Like interop_buffer_to_dlpack(), for the struct that came before 1.0. That can't say read-only or packed, so
 *  `access` must include INTEROP_WRITE and elements must be whole bytes. */
interop_status interop_buffer_to_dlpack_legacy(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                               const interop_dlpack_layout *layout, struct DLManagedTensor **tensor);

/** Finds the device that a DLDevice, or Python's `__dlpack_device__()`, names.
 *  Returns INTEROP_ERROR_UNSUPPORTED for kDLCPU, which is memory of no device, and for types that have no backend. */
interop_status interop_device_from_dlpack(int32_t device_type, int32_t device_id, interop_device **device);

/** Gives the device's DLDevice: kDLCUDA, kDLOpenCL or kDLOneAPI, and its number. */
interop_status interop_device_to_dlpack(const interop_device *device, int32_t *device_type, int32_t *device_id);

/** Borrows the CUDA stream that a consumer passed to `__dlpack__`. A NULL context is the device's primary one.
 *
 *  Pass 1, the legacy stream, for None. 0, by which frameworks report their default stream, means the same. 2, the
 *  per-thread stream, and -1, which names no stream, are refused. The protocol has numbers for CUDA only, so a device
 *  of another backend gives INTEROP_ERROR_BACKEND_MISMATCH. */
interop_status interop_queue_from_dlpack_stream(interop_context *context, interop_device *device, int64_t stream,
                                                interop_queue **queue);

/** Gives the number to pass to a producer's `__dlpack__` before importing on this CUDA queue: 1 for the legacy stream,
 *  else the stream's handle. Flushes the queue's backlog. */
interop_status interop_queue_to_dlpack_stream(interop_queue *queue, int64_t *stream);

INTEROP_DETAIL_END

#endif
