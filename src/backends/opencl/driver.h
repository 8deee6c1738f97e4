/* The OpenCL backend's own declarations. */
#ifndef BACKENDS_OPENCL_DRIVER_H
#define BACKENDS_OPENCL_DRIVER_H

#include "backend.h"
#include "backends/opencl/doubts.h"

/* clCreateCommandQueue is the one way to make a queue that every version has. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>

/* clang-format off */
#define OPENCL_REQUIRED(X) \
  X(GetPlatformIDs) X(GetPlatformInfo) X(GetDeviceIDs) X(GetDeviceInfo) X(GetExtensionFunctionAddressForPlatform) \
  X(RetainDevice) X(CreateContext) X(RetainContext) X(ReleaseContext) X(GetContextInfo) \
  X(CreateCommandQueue) X(RetainCommandQueue) X(ReleaseCommandQueue) X(GetCommandQueueInfo) X(Flush) X(Finish) \
  X(EnqueueMarkerWithWaitList) X(EnqueueBarrierWithWaitList) \
  X(RetainEvent) X(ReleaseEvent) X(GetEventInfo) X(GetEventProfilingInfo) X(WaitForEvents) \
  X(CreateBuffer) X(CreateSubBuffer) X(RetainMemObject) X(ReleaseMemObject) X(GetMemObjectInfo) \
  X(EnqueueMapBuffer) X(EnqueueUnmapMemObject) X(SetMemObjectDestructorCallback) \
  X(EnqueueReadBuffer) X(EnqueueWriteBuffer) X(EnqueueCopyBuffer) X(EnqueueCopyBufferRect) \
  X(EnqueueFillBuffer) X(EnqueueNDRangeKernel) \
  X(CreateProgramWithSource) X(CreateProgramWithBinary) X(BuildProgram) X(RetainProgram) X(ReleaseProgram) \
  X(GetProgramInfo) X(GetProgramBuildInfo) \
  X(CreateKernel) X(RetainKernel) X(ReleaseKernel) X(SetKernelArg) \
  X(GetKernelInfo) X(GetKernelArgInfo) X(GetKernelWorkGroupInfo)
#define OPENCL_OPTIONAL(X) X(CreateCommandQueueWithProperties) X(CreateProgramWithIL) X(CreateBufferWithProperties) \
  X(SVMAlloc) X(SVMFree) X(SetKernelArgSVMPointer) X(EnqueueSVMMemcpy) X(EnqueueSVMMemFill) X(EnqueueSVMMap) \
  X(EnqueueSVMUnmap) X(EnqueueSVMMigrateMem) X(CloneKernel)
/* clang-format on */

struct opencl_symbols {
#define DECLARE(name) __typeof__(cl##name) *(name);
  OPENCL_REQUIRED(DECLARE)
  OPENCL_OPTIONAL(DECLARE)
#undef DECLARE
};
extern __attribute__((visibility("hidden"))) struct opencl_symbols cl;

typedef cl_int(CL_API_CALL *opencl_hand_over)(cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *,
                                              cl_event *);

typedef cl_int(CL_API_CALL *opencl_semaphore_command)(cl_command_queue, cl_uint, void *const *, const cl_ulong *,
                                                      cl_uint, const cl_event *, cl_event *);

enum { OPENCL_SVM = FIRST_ADDRESS_KIND, OPENCL_USM };

/* A device's `state`. */
struct opencl_device {
  bool has_priorities, takes_spirv, rounds_correctly, blocks_on_pageable, stays_acquired, misreads_quoted_folders,
      lacks_rows_in_sub_buffers, trips_on_restrict, has_fragile_unordered_queues, has_svm, knows_only_svm_starts,
      keeps_svm_arguments, races_in_svm, leaks_on_svm_fill, has_semaphores;
  const char *unnumbered_source; /* what starts a line number in the log if the compiler ignored #line */
  opencl_hand_over acquire, release;
  struct {
    __typeof__(clDeviceMemAllocINTEL) *allocate;
    __typeof__(clMemFreeINTEL) *free;
    __typeof__(clGetMemAllocInfoINTEL) *describe;
    __typeof__(clSetKernelArgMemPointerINTEL) *set_argument;
    __typeof__(clEnqueueMemcpyINTEL) *copy;
    __typeof__(clEnqueueMemFillINTEL) *fill;
    bool is_concurrent; /* the host may touch shared allocations while kernels run */
  } usm;
  struct {
    void *(CL_API_CALL *create)(cl_context, const cl_ulong *, cl_int *);
    cl_int(CL_API_CALL *release)(void *);
    opencl_semaphore_command wait, signal;
  } semaphores;
};

static inline const struct opencl_device *opencl_device_of(const struct place *place) { return place->device->state; }

/* `detail` has the cl_mem_flags of adopted memory. It counts the acquisitions of imported memory. */
static inline bool opencl_memory_has_flag(const struct memory *memory, cl_mem_flags flags) {
  return memory->kind == MEMORY_DEVICE && !memory->address_kind && memory->detail & flags;
}

/* An out-of-order stream's `state` is the lock of its handle, which every enqueue takes, since Intel's CPU runtime
 * loses track of a command if another thread enqueues a barrier, a marker or a clFinish meanwhile. */
enum { OPENCL_OUT_OF_ORDER = STREAM_BACKEND_FLAG };

struct opencl_marker {
  struct marker marker;
  struct doubts *doubts;
  bool is_polled; /* since a wait in the driver could hang */
  bool is_adopted;
};

static inline bool opencl_is_fragile(const struct place *place, bool is_out_of_order) {
  return is_out_of_order && opencl_device_of(place)->has_fragile_unordered_queues;
}

__attribute__((cold)) interop_status opencl_fail(const char *call, cl_int code);

static inline interop_status opencl_check(const char *call, cl_int code) {
  if (code == CL_SUCCESS) return INTEROP_OK;
  const interop_status status = opencl_fail(call, code);
  if (status == INTEROP_OK) __builtin_unreachable();
  return status;
}

/* For a call that allocates memory. */
interop_status opencl_check_allocation(const char *call, cl_int code);

#define OPENCL(name, ...) opencl_check("cl" #name, cl.name(__VA_ARGS__))
/* Reads a property of the size of `value`. */
#define OPENCL_GET(kind, handle, property, value)                                                                      \
  OPENCL(Get##kind##Info, handle, property, sizeof(__typeof__(value)), &(value), NULL)

interop_status opencl_load(void);
interop_status opencl_discover(interop_device **devices, size_t *count);
/* For a device whose platform, native and state are set. */
interop_status opencl_device_describe(interop_device *device);
/* The device itself, unless it is a sub-device. */
cl_device_id opencl_find_whole(cl_device_id device);
/* Gives the one object of a sub-device. `name` completes a new one before any other thread can see it. */
typedef void part_namer(interop_device *part, interop_device *whole);
interop_status opencl_find_part(interop_device *whole, cl_device_id native, part_namer *name, interop_device **device);

interop_status opencl_context_create(struct place *places, size_t count);
interop_status opencl_require_owner(const struct place *place, cl_context owner);
void opencl_context_destroy(struct place *places, size_t count, bool owned);
/* Sets `flags` and `state` for a user's `native`. Until a queue has adopted the stream, opencl_stream_unwrap undoes it.
 */
interop_status opencl_stream_wrap(struct stream *stream);
void opencl_stream_unwrap(const struct stream *stream);
interop_status opencl_stream_create(struct stream *stream);
void opencl_stream_destroy(struct stream *stream);
/* Takes over a reference to each, and drops them some time after `end`, the queue's last command, has finished. */
void opencl_linger(cl_command_queue queue, cl_event end);
interop_status opencl_stream_flush(struct stream *stream);
interop_status opencl_stream_finish(struct stream *stream);
interop_status opencl_stream_fence(struct stream *stream);
interop_status opencl_stream_wait(struct stream *stream, struct marker *marker);
interop_status opencl_stream_recover(struct stream *stream, struct loss **losses);
/* The execution status of somebody else's event, negative if it has failed. The result is the query's own code. */
cl_int opencl_adopted_event_state(cl_event event, cl_int *state);
interop_status opencl_marker_record(struct stream *stream, bool timed, struct marker **marker);
interop_status opencl_marker_query(struct marker *marker, bool *finished);
interop_status opencl_marker_wait(struct marker *marker);
interop_status opencl_marker_elapsed(struct marker *start, struct marker *end, int64_t *nanoseconds);
void opencl_marker_destroy(struct marker *marker);

/* A buffer for the backend's own commands. Release it once they are enqueued: the driver keeps it until they finish. */
interop_status opencl_buffer_create(const struct place *place, cl_mem_flags flags, size_t size, void *host,
                                    struct memory *memory);
interop_status opencl_memory_allocate(struct memory *memory, struct stream *stream);
interop_status opencl_memory_allocate_on_host(struct memory *memory);
interop_status opencl_memory_map(struct stream *stream, struct span span, size_t size, uint32_t access, void **host);
interop_status opencl_memory_unmap(struct stream *stream, const struct memory *memory, void *host);
interop_status opencl_memory_describe(const struct stream *stream, const void *native, size_t size,
                                      struct memory *memory);
void opencl_memory_retain(void *native);
void opencl_memory_free(struct memory *memory, struct stream *stream);
interop_status opencl_memory_slice(struct span span, size_t size, void **slice);
void opencl_slice_destroy(void *slice);
interop_status opencl_memory_import(struct memory *memory, const interop_external_memory *external);
interop_status opencl_memory_hand_over(struct stream *stream, const struct memory *memory, bool acquire);
bool opencl_memory_is_retained(void *native);
interop_status opencl_semaphore_import(struct semaphore *semaphore, int descriptor);
interop_status opencl_semaphore_enqueue(struct stream *stream, const struct semaphore *semaphore, uint64_t value,
                                        bool signals);
void opencl_semaphore_destroy(struct semaphore *semaphore);

interop_status opencl_write(struct stream *stream, struct span to, const void *from, size_t size);
interop_status opencl_read(struct stream *stream, void *to, struct span from, size_t size);
interop_status opencl_copy(struct stream *stream, struct span to, struct span from, size_t size);
interop_status opencl_copy_box(struct stream *stream, struct span to, struct span from, const struct box *box);
interop_status opencl_fill(struct stream *stream, struct span to, size_t size, const void *pattern, size_t pattern_size,
                           bool *in_parts);
interop_status opencl_launch(struct stream *stream, const struct launch *launch);
interop_status opencl_launch_check(const struct place *place, const struct launch *launch);
void opencl_destroy_variants(const struct function *function);
bool opencl_transfer_blocks(const struct stream *stream, const struct transfer *transfer);

interop_status opencl_module_build(struct module *module, const struct source *source);
void opencl_module_destroy(struct module *module);
interop_status opencl_module_get_binary(const struct module *module, size_t index, void **bytes, size_t *size);
interop_status opencl_function_create(struct function *function, const char *name);
interop_status opencl_function_describe(struct function *function);
void opencl_function_destroy(struct function *function);

#endif
