/* The driver's symbols, its errors, and the backend's table. */
#include "backends/cuda/driver.h"

#include "base/process.h"

#include <string.h>

enum { PINNED_VERSION = 12000 };

struct cuda_symbols cu;

struct symbol {
  const char *name;
  size_t offset;
};

/* Gives the first name that is missing, or NULL. */
static const char *resolve(PFN_cuGetProcAddress_v12000 find, const struct symbol *symbols, int version) {
  const char *missing = NULL;
  for (; symbols->name; symbols++) {
    void *address = NULL;
    CUdriverProcAddressQueryResult found;
    if (find(symbols->name, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, &found) != CUDA_SUCCESS)
      address = NULL;
    memcpy((char *)&cu + symbols->offset, &address, sizeof address);
    if (!address && !missing) missing = symbols->name;
  }
  return missing;
}

interop_status cuda_load(void) {
  static const char *const names[] = {"libcuda.so.1", NULL};
  void *library;
  PFN_cuGetProcAddress_v12000 find;
  TRY(library_open(INTEROP_BACKEND_CUDA, names, "NVIDIA's driver", &library));
  if (!library_find(library, "cuGetProcAddress_v2", &find))
    return FAIL(INTEROP_ERROR_UNAVAILABLE, "the driver is older than CUDA 12.0");

#define ENTRY(name, version) {"cu" #name, offsetof(struct cuda_symbols, name)},
  static const struct symbol required[] = {CUDA_REQUIRED(ENTRY){0}}, pools[] = {CUDA_POOLS(ENTRY){0}},
                             sharing[] = {CUDA_SHARING(ENTRY){0}}, imports[] = {CUDA_IMPORTS(ENTRY){0}},
                             graphs[] = {CUDA_GRAPHS(ENTRY){0}}, captures[] = {CUDA_CAPTURES(ENTRY){0}},
                             newer[] = {CUDA_NEWER(ENTRY){0}};
  const char *missing = resolve(find, required, PINNED_VERSION);
  if (missing) return FAIL(INTEROP_ERROR_UNAVAILABLE, "the driver lacks %s", missing);
  cu.has_pools = !resolve(find, pools, PINNED_VERSION);
  cu.has_sharing = !resolve(find, sharing, PINNED_VERSION);
  cu.has_imports = !resolve(find, imports, PINNED_VERSION);
  cu.has_graphs = !resolve(find, graphs, PINNED_VERSION);
  cu.reads_captures = !resolve(find, captures, PINNED_VERSION);
  (void)resolve(find, newer, 12040);
  TRY(CUDA(DriverGetVersion, &cu.version));
  cu.records_overlap = cu.version >= 12030 && cu.GraphAddDependencies;
  atomic_store(&cu.last_slow_stream, cu.version < 13000 ? UINTPTR_MAX : (uintptr_t)CU_STREAM_LEGACY);
  return INTEROP_OK;
}

static interop_status status_of(CUresult code) {
  switch (code) {
  case CUDA_ERROR_OUT_OF_MEMORY: return INTEROP_ERROR_OUT_OF_MEMORY;
  case CUDA_ERROR_NO_DEVICE:
  case CUDA_ERROR_DEVICE_UNAVAILABLE: return INTEROP_ERROR_UNAVAILABLE;
  case CUDA_ERROR_NOT_SUPPORTED:
  case CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
  case CUDA_ERROR_STREAM_CAPTURE_INVALIDATED:
  case CUDA_ERROR_STREAM_CAPTURE_UNJOINED: return INTEROP_ERROR_UNSUPPORTED;
  default: return INTEROP_ERROR_DRIVER;
  }
}

interop_status cuda_fail(const char *call, CUresult code) {
  const char *name = NULL, *text = NULL;
  cu.GetErrorName(code, &name);
  cu.GetErrorString(code, &text);
  return FAIL_NATIVE(status_of(code), INTEROP_BACKEND_CUDA, code, "%s failed with %s (%d): %s", call,
                     name ? name : "error", (int)code, text ? text : "unknown");
}

const struct backend cuda_backend = {
    .id = INTEROP_BACKEND_CUDA,
    .markers_cross_contexts = true,
    .local_is_implicit = true,
    .has_pool = true,
    .unloads_in_flight = true,
    .discover = cuda_discover,
    .context_create = cuda_context_create,
    .context_destroy = cuda_context_destroy,
    .context_run = cuda_context_run,
    .place_is_lost = cuda_place_is_gone,
    .stream_create = cuda_stream_create,
    .stream_destroy = cuda_stream_destroy,
    .stream_describe = cuda_stream_describe,
    .stream_finish = cuda_stream_finish,
    .stream_is_idle = cuda_stream_is_idle,
    .stream_wait = cuda_stream_wait,
    .marker_record = cuda_marker_record,
    .marker_query = cuda_marker_query,
    .marker_wait = cuda_marker_wait,
    .marker_elapsed = cuda_marker_elapsed,
    .marker_destroy = cuda_marker_destroy,
    .marker_renew = cuda_marker_renew,
    .memory_allocate = cuda_memory_allocate,
    .memory_free = cuda_memory_free,
    .memory_describe = cuda_memory_describe,
    .memory_trim = cuda_memory_trim,
    .memory_export = cuda_memory_export,
    .memory_import = cuda_memory_import,
    .semaphore_import = cuda_semaphore_import,
    .semaphore_enqueue = cuda_semaphore_enqueue,
    .semaphore_destroy = cuda_semaphore_destroy,
    .host_pin = cuda_host_pin,
    .reaches_peer = cuda_reaches_peer,
    .write = cuda_write,
    .read = cuda_read,
    .copy = cuda_copy,
    .copy_box = cuda_copy_box,
    .fill = cuda_fill,
    .launch = cuda_launch,
    .launch_check = cuda_launch_check,
    .host_is_pageable = cuda_host_is_pageable,
    .transfer_blocks = cuda_transfer_blocks,
    .module_build = cuda_module_build,
    .module_destroy = cuda_module_destroy,
    .module_get_binary = cuda_module_get_binary,
    .source_check = cuda_source_check,
    .function_create = cuda_function_create,
    .function_describe = cuda_function_describe,
    .stream_is_capturing = cuda_stream_is_capturing,
    .capture_hold = cuda_capture_hold,
    .place_finish = cuda_place_finish,
    .graph_record = cuda_graph_record,
    .graph_launch = cuda_graph_launch,
    .graph_add_to_capture = cuda_graph_add_to_capture,
    .graph_destroy = cuda_graph_destroy,
};
