/* The CUDA backend's own declarations. */
#ifndef BACKENDS_CUDA_DRIVER_H
#define BACKENDS_CUDA_DRIVER_H

#include "backend.h"
#include "base/lock.h"

#include <cuda.h>
#include <cudaTypedefs.h>
#include <stdalign.h>

/* Each name is without "cu", which also keeps cuda.h from renaming it, and comes with the version of the signature that
 * CUDA 12.0 has. */
/* clang-format off */
#define CUDA_REQUIRED(X) \
  X(Init, 2000) X(DriverGetVersion, 2020) X(GetErrorName, 6000) X(GetErrorString, 6000) \
  X(DeviceGetCount, 2000) X(DeviceGet, 2000) X(DeviceGetName, 2000) X(DeviceGetUuid, 11040) \
  X(DeviceGetAttribute, 2000) X(DeviceTotalMem, 3020) X(DeviceGetPCIBusId, 4010) X(DeviceCanAccessPeer, 4000) \
  X(DevicePrimaryCtxRetain, 7000) X(DevicePrimaryCtxRelease, 11000) X(DevicePrimaryCtxGetState, 7000) \
  X(CtxGetCurrent, 4000) X(CtxSetCurrent, 4000) X(CtxGetDevice, 2000) X(CtxDestroy, 4000) X(CtxSynchronize, 2000) \
  X(CtxGetId, 12000) X(CtxEnablePeerAccess, 4000) X(CtxGetStreamPriorityRange, 5050) \
  X(StreamCreateWithPriority, 5050) X(StreamDestroy, 4000) X(StreamSynchronize, 2000) X(StreamQuery, 2000) \
  X(StreamWaitEvent, 3020) X(StreamGetCtx, 9020) X(StreamIsCapturing, 10000) X(ThreadExchangeStreamCaptureMode, 10010) \
  X(EventCreate, 2000) X(EventDestroy, 4000) X(EventRecord, 2000) X(EventQuery, 2000) X(EventSynchronize, 2000) \
  X(EventElapsedTime, 2000) X(LaunchHostFunc, 10000) \
  X(MemAlloc, 3020) X(MemFree, 3020) X(MemHostAlloc, 2020) X(MemFreeHost, 2000) X(MemAllocManaged, 6000) \
  X(MemHostRegister, 6050) X(MemHostUnregister, 4000) X(PointerGetAttributes, 7000) \
  X(MemcpyAsync, 4000) X(MemcpyPeerAsync, 4000) X(Memcpy3DAsync, 3020) \
  X(MemsetD8Async, 3020) X(MemsetD16Async, 3020) X(MemsetD32Async, 3020) \
  X(MemsetD2D8Async, 3020) X(MemsetD2D16Async, 3020) X(MemsetD2D32Async, 3020) \
  X(ModuleLoadDataEx, 2010) X(ModuleUnload, 2000) X(ModuleGetFunction, 2000) \
  X(FuncGetAttribute, 2020) X(FuncSetAttribute, 9000) X(KernelGetFunction, 12000) X(LaunchKernelEx, 11060)
#define CUDA_POOLS(X) \
  X(MemPoolCreate, 11020) X(MemPoolSetAttribute, 11020) X(MemPoolTrimTo, 11020) \
  X(MemAllocFromPoolAsync, 11020) X(MemFreeAsync, 11020)
#define CUDA_SHARING(X) \
  X(MemGetAllocationGranularity, 10020) X(MemCreate, 10020) X(MemRelease, 10020) X(MemAddressReserve, 10020) \
  X(MemAddressFree, 10020) X(MemMap, 10020) X(MemUnmap, 10020) X(MemSetAccess, 10020) \
  X(MemExportToShareableHandle, 10020)
#define CUDA_IMPORTS(X) \
  X(ImportExternalMemory, 10000) X(ExternalMemoryGetMappedBuffer, 10000) X(DestroyExternalMemory, 10000) \
  X(ImportExternalSemaphore, 10000) X(SignalExternalSemaphoresAsync, 10000) X(WaitExternalSemaphoresAsync, 10000) \
  X(DestroyExternalSemaphore, 10000)
#define CUDA_GRAPHS(X) \
  X(StreamBeginCapture, 10010) X(StreamEndCapture, 10000) X(GraphInstantiateWithFlags, 11040) X(GraphLaunch, 10000) \
  X(GraphDestroy, 10000) X(GraphExecDestroy, 10000) X(GraphCreate, 10000) X(GraphAddKernelNode, 12000) \
  X(GraphAddMemcpyNode, 10000) X(GraphAddMemsetNode, 10000) X(GraphAddEmptyNode, 10000)
#define CUDA_CAPTURES(X) \
  X(StreamGetCaptureInfo, 11030) X(UserObjectCreate, 11030) X(UserObjectRelease, 11030) \
  X(GraphRetainUserObject, 11030) X(GraphGetNodes, 10000) X(GraphNodeGetType, 10000) \
  X(GraphMemAllocNodeGetParams, 11040) X(StreamUpdateCaptureDependencies, 11030) X(GraphAddChildGraphNode, 10000)
#define CUDA_NEWER(X) \
  X(FuncGetName, 12030) X(GraphAddDependencies, 12030) X(FuncGetParamInfo, 12040) X(StreamGetGreenCtx, 12040)
/* clang-format on */

struct cuda_symbols {
#define DECLARE(name, version) PFN_cu##name##_v##version name;
  CUDA_REQUIRED(DECLARE)
  CUDA_POOLS(DECLARE)
  CUDA_SHARING(DECLARE)
  CUDA_IMPORTS(DECLARE)
  CUDA_GRAPHS(DECLARE)
  CUDA_CAPTURES(DECLARE)
#undef DECLARE
  /* Newer than the oldest headers that the backend builds with. NULL if the driver lacks them. */
  CUresult (*FuncGetParamInfo)(CUfunction, size_t, size_t *, size_t *);
  CUresult (*FuncGetName)(const char **, CUfunction);
  CUresult (*GraphAddDependencies)(CUgraph, const CUgraphNode *, const CUgraphNode *, const void *edges, size_t);
  CUresult (*StreamGetGreenCtx)(CUstream, void **);
  int version; /* 12040 for CUDA 12.4 */
  bool has_pools, has_sharing, has_imports, has_graphs, reads_captures;
  bool records_overlap;                /* graphs can hold launches that start early */
  _Atomic(uintptr_t) last_slow_stream; /* CU_STREAM_LEGACY, or UINTPTR_MAX once calls are careful (scope.h) */
};
extern __attribute__((visibility("hidden"))) struct cuda_symbols cu;

extern __attribute__((visibility("hidden"))) const struct backend cuda_backend;

enum { CUDA_PACKED_BYTES = 256 }; /* the largest `packed_size` */

/* A device's `state`. */
struct cuda_device {
  CUdevice ordinal;
  int architecture; /* 90 for sm_90 */
  size_t max_grid[3], default_local_size;
  bool has_pools;
  bool shares_managed; /* the host may touch managed memory while kernels run */
  _Atomic(CUmemoryPool) pool;
  _Atomic(struct orphan *) orphans;
  _Atomic(uint64_t) watched_generation; /* of the primary context; see reset.c */
  struct compiler *compiler;            /* NULL until source is built */
};

/* A place's `state`. */
struct cuda_place {
  bool is_primary;
  _Atomic(CUstream) service;                        /* allocates and frees for callers that have no stream */
  _Atomic(struct retired_module *) retired_modules; /* unload.c's */
  struct lock lock;                                 /* guards the rest; nothing is called under it */
  struct cuda_marker *spare_markers[2];             /* without and with timing */
  size_t spare_count;
};

struct cuda_marker {
  struct marker marker;
  struct cuda_marker *next;
  bool adopted, owned;
};

static inline struct cuda_device *cuda_device_of(const struct place *place) { return place->device->state; }

static inline CUdeviceptr cuda_address(const void *pointer) { return (CUdeviceptr)(uintptr_t)pointer; }

static inline void *cuda_pointer(CUdeviceptr address) {
  return (void *)(uintptr_t)address;
} /* NOLINT(performance-no-int-to-ptr) */

/* A device's `native`, as CUdevice is a number. */
static inline void *cuda_device_handle(CUdevice ordinal) { return cuda_pointer((CUdeviceptr)ordinal); }

static inline bool cuda_is_legacy(const void *stream) { return !stream || stream == CU_STREAM_LEGACY; }

/* A stream's `state` is NULL, but for a legacy one of a green context (scope.h) and while a graph is built (graph.c).
 */
static inline bool cuda_stream_is_building(const struct stream *stream) {
  return !cuda_is_legacy(stream->native) && stream->state;
}

static inline bool cuda_stream_is_green(CUstream stream) {
  void *green = NULL;
  return cu.StreamGetGreenCtx && cu.StreamGetGreenCtx(stream, &green) == CUDA_SUCCESS && green;
}

__attribute__((cold)) interop_status cuda_fail(const char *call, CUresult code);

static inline interop_status cuda_check(const char *call, CUresult code) {
  if (LIKELY(code == CUDA_SUCCESS)) return INTEROP_OK;
  const interop_status status = cuda_fail(call, code);
  if (status == INTEROP_OK) __builtin_unreachable();
  return status;
}

#define CUDA(name, ...) cuda_check("cu" #name, cu.name(__VA_ARGS__))

/* reset.c. The first sets the place's `generation`. The second asks the driver; scope.h has cheaper forms. */
interop_status cuda_place_watch(struct place *place);
bool cuda_place_was_reset(const struct place *place);
bool cuda_place_is_gone(const struct place *place, bool asks_driver);

#include "backends/cuda/scope.h"

interop_status cuda_load(void);
interop_status cuda_discover(interop_device **devices, size_t *count);
interop_status cuda_context_create(struct place *places, size_t count);
void cuda_context_destroy(struct place *places, size_t count, bool owned);
interop_status cuda_context_get_device(CUcontext context, CUdevice *device);
/* Whether `context` is a green one that shares the memory and modules of `primary`. */
interop_status cuda_context_is_green_of(CUcontext context, CUcontext primary, bool *is_green);
int cuda_context_run(const struct stream *stream, user_function *run, interop_queue *queue, void *closure);
interop_status cuda_place_finish(struct place *place);
bool cuda_reaches_peer(const struct place *from, const struct place *to);

interop_status cuda_stream_create(struct stream *stream);
interop_status cuda_stream_describe(struct stream *stream);
void cuda_stream_destroy(struct stream *stream);
interop_status cuda_stream_finish(struct stream *stream);
bool cuda_stream_is_idle(struct stream *stream);
interop_status cuda_stream_wait(struct stream *stream, struct marker *marker);
interop_status cuda_marker_record(struct stream *stream, bool timed, struct marker **marker);
interop_status cuda_marker_query(struct marker *marker, bool *finished);
interop_status cuda_marker_wait(struct marker *marker);
interop_status cuda_marker_elapsed(struct marker *start, struct marker *end, int64_t *nanoseconds);
void cuda_marker_destroy(struct marker *marker);
interop_status cuda_marker_renew(struct stream *stream, struct marker *marker);

interop_status cuda_memory_allocate(struct memory *memory, struct stream *stream);
void cuda_memory_free(struct memory *memory, struct stream *stream);
interop_status cuda_memory_describe(const struct stream *stream, const void *address, size_t size,
                                    struct memory *memory);
void cuda_memory_trim(struct place *place);
interop_status cuda_memory_export(const struct memory *memory, int *descriptor, size_t *exported_size);
bool cuda_host_pin(struct place *place, void *host, size_t size, bool pin);

interop_status cuda_memory_import(struct memory *memory, const interop_external_memory *external);
interop_status cuda_semaphore_import(struct semaphore *semaphore, int descriptor);
interop_status cuda_semaphore_enqueue(struct stream *stream, const struct semaphore *semaphore, uint64_t value,
                                      bool signals);
void cuda_semaphore_destroy(struct semaphore *semaphore);

interop_status cuda_write(struct stream *stream, struct span to, const void *from, size_t size);
interop_status cuda_read(struct stream *stream, void *to, struct span from, size_t size);
interop_status cuda_copy(struct stream *stream, struct span to, struct span from, size_t size);
interop_status cuda_copy_box(struct stream *stream, struct span to, struct span from, const struct box *box);
interop_status cuda_fill(struct stream *stream, struct span to, size_t size, const void *pattern, size_t pattern_size,
                         bool *in_parts);
interop_status cuda_launch(struct stream *stream, const struct launch *launch);
interop_status cuda_launch_check(const struct place *place, const struct launch *launch);
bool cuda_host_is_pageable(const struct place *place, const void *host, size_t size);
bool cuda_transfer_blocks(const struct stream *stream, const struct transfer *transfer);

/* A module's `state`, unless it was adopted: its code, which the driver doesn't give back. */
struct cuda_image {
  struct cuda_image *next;             /* for another architecture */
  int architecture;                    /* 0 if the user gave it, for every device */
  _Atomic(struct kernel_name *) names; /* NULL until a kernel is named as in C++ */
  size_t size;
  alignas(max_align_t) char bytes[]; /* followed by a list from overlap_list_kernels */
};

/* What compiling needs to know of the driver, which needn't be loaded. */
struct cuda_driver_traits {
  int version;
  bool records_overlap;
};

/* Uses only the device's `architecture` and `compiler`. `image` and `log` are from malloc. There may be a log after a
 * failure too. */
interop_status cuda_compile(const struct source *source, struct cuda_device *device, struct cuda_driver_traits driver,
                            struct cuda_image **image, char **log);
/* The driver takes no size, so an image that is cut short must never reach it. Gives the first byte to load. */
interop_status cuda_check_image(const void *code, size_t size, const void **image);
interop_status cuda_module_build(struct module *module, const struct source *source);
void cuda_module_destroy(struct module *module);
void cuda_unload(const struct place *place, CUmodule native, bool may_be_running);
void cuda_unload_retired(const struct place *place);
interop_status cuda_module_get_binary(const struct module *module, size_t index, void **bytes, size_t *size);
interop_status cuda_source_check(const struct source *source);
interop_status cuda_function_create(struct function *function, const char *name);
interop_status cuda_function_describe(struct function *function);

bool cuda_stream_is_capturing(const struct stream *stream);
/* Fails unless the stream's capture is in good order. `ends` gets the nodes that its next work would follow. */
interop_status cuda_capture_get(const struct stream *stream, CUgraph *graph, const CUgraphNode **ends, size_t *count);
interop_status cuda_capture_hold(struct stream *stream, void (*release)(void *data), void *data);
/* Leaves `allocation` alone unless the stream's capture has allocated the address. Needs the context. */
interop_status cuda_capture_find_allocation(const struct stream *stream, CUdeviceptr address,
                                            CUDA_MEM_ALLOC_NODE_PARAMS *allocation);

struct cuda_graph {
  CUgraph graph;
  CUgraphExec executable;
  bool owned;
};

/* Takes the graph over only if it succeeds. */
interop_status cuda_graph_instantiate(const struct place *place, CUgraph graph, bool owned, struct cuda_graph **made);
interop_status cuda_graph_record(struct stream *stream, const struct recording *recording, void **graph);
/* What commands call instead of the driver while cuda_stream_is_building. */
interop_status cuda_graph_add_launch(struct stream *stream, const CUlaunchConfig *config, CUfunction function,
                                     void **parameters, void **extra);
interop_status cuda_graph_add_copy(struct stream *stream, const CUDA_MEMCPY3D *copy);
interop_status cuda_graph_add_set(struct stream *stream, const CUDA_MEMSET_NODE_PARAMS *set);
interop_status cuda_graph_launch(struct stream *stream, void *graph);
interop_status cuda_graph_add_to_capture(struct stream *stream, void *graph);
void cuda_graph_destroy(struct place *place, void *graph);

#endif
