/* The ICD loader's symbols, its errors, and the backend's table. */
#include "backends/opencl/pointer.h"
#include "base/process.h"

struct opencl_symbols cl;

interop_status opencl_load(void) {
  static const char *const names[] = {"libOpenCL.so.1", NULL};
  void *library;
  TRY(library_open(INTEROP_BACKEND_OPENCL, names, "ocl-icd-libopencl1 and a driver such as pocl-opencl-icd", &library));
#define ENTRY(name) {"cl" #name, offsetof(struct opencl_symbols, name)},
  static const struct {
    const char *name;
    size_t offset;
  } required[] = {OPENCL_REQUIRED(ENTRY)}, optional[] = {OPENCL_OPTIONAL(ENTRY)};
  for (size_t i = 0; i < sizeof required / sizeof *required; i++)
    if (!library_find(library, required[i].name, (char *)&cl + required[i].offset))
      return FAIL(INTEROP_ERROR_UNAVAILABLE, "%s lacks %s, so it is older than OpenCL 1.2", names[0], required[i].name);
  for (size_t i = 0; i < sizeof optional / sizeof *optional; i++)
    library_find(library, optional[i].name, (char *)&cl + optional[i].offset);
  return INTEROP_OK;
}

interop_status opencl_fail(const char *call, cl_int code) {
#define CODE(name, status)                                                                                             \
  { CL_##name, INTEROP_ERROR_##status, "CL_" #name }
  static const struct {
    cl_int code;
    interop_status status;
    const char *name;
  } codes[] = {CODE(DEVICE_NOT_FOUND, UNAVAILABLE),
               CODE(DEVICE_NOT_AVAILABLE, UNAVAILABLE),
               CODE(COMPILER_NOT_AVAILABLE, UNAVAILABLE),
               CODE(MEM_OBJECT_ALLOCATION_FAILURE, OUT_OF_MEMORY),
               CODE(OUT_OF_HOST_MEMORY, OUT_OF_MEMORY),
               CODE(INVALID_BUFFER_SIZE, OUT_OF_MEMORY),
               CODE(OUT_OF_RESOURCES, DRIVER),
               CODE(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, DRIVER),
               CODE(INVALID_VALUE, DRIVER),
               CODE(INVALID_OPERATION, DRIVER),
               CODE(INVALID_PROPERTY, DRIVER),
               CODE(INVALID_KERNEL_ARGS, DRIVER),
               CODE(BUILD_PROGRAM_FAILURE, BUILD),
               CODE(INVALID_BINARY, BUILD),
               CODE(INVALID_BUILD_OPTIONS, BUILD),
               CODE(INVALID_PROGRAM_EXECUTABLE, BUILD),
               CODE(MISALIGNED_SUB_BUFFER_OFFSET, INVALID_ARGUMENT),
               CODE(INVALID_DEVICE, INVALID_ARGUMENT),
               CODE(INVALID_CONTEXT, INVALID_ARGUMENT),
               CODE(INVALID_COMMAND_QUEUE, INVALID_ARGUMENT),
               CODE(INVALID_MEM_OBJECT, INVALID_ARGUMENT),
               CODE(INVALID_PROGRAM, INVALID_ARGUMENT),
               CODE(INVALID_KERNEL_NAME, INVALID_ARGUMENT),
               CODE(INVALID_KERNEL, INVALID_ARGUMENT),
               CODE(INVALID_ARG_VALUE, INVALID_ARGUMENT),
               CODE(INVALID_ARG_SIZE, INVALID_ARGUMENT),
               CODE(INVALID_WORK_GROUP_SIZE, INVALID_ARGUMENT),
               CODE(INVALID_WORK_ITEM_SIZE, INVALID_ARGUMENT),
               CODE(INVALID_GLOBAL_WORK_SIZE, INVALID_ARGUMENT),
               CODE(INVALID_EVENT, INVALID_ARGUMENT)};
  for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
    if (codes[i].code == code)
      return FAIL_NATIVE(codes[i].status, INTEROP_BACKEND_OPENCL, code, "%s failed with %s (%d)", call, codes[i].name,
                         code);
  return FAIL_NATIVE(INTEROP_ERROR_DRIVER, INTEROP_BACKEND_OPENCL, code, "%s failed with OpenCL error %d", call, code);
}

interop_status opencl_check_allocation(const char *call, cl_int code) {
  if (code != CL_OUT_OF_RESOURCES) return opencl_check(call, code);
  return FAIL_NATIVE(INTEROP_ERROR_OUT_OF_MEMORY, INTEROP_BACKEND_OPENCL, code,
                     "%s failed with CL_OUT_OF_RESOURCES (%d)", call, code);
}

const struct backend opencl_backend = {
    .id = INTEROP_BACKEND_OPENCL,
    .memory_spans_context = true,
    .counts_references = true,
    .chooses_groups = true,
    .memory_is_handle = true,
    .discover = opencl_discover,
    .context_create = opencl_context_create,
    .context_destroy = opencl_context_destroy,
    .stream_create = opencl_stream_create,
    .stream_destroy = opencl_stream_destroy,
    .stream_flush = opencl_stream_flush,
    .stream_finish = opencl_stream_finish,
    .stream_fence = opencl_stream_fence,
    .stream_wait = opencl_stream_wait,
    .stream_recover = opencl_stream_recover,
    .marker_record = opencl_marker_record,
    .marker_query = opencl_marker_query,
    .marker_wait = opencl_marker_wait,
    .marker_elapsed = opencl_marker_elapsed,
    .marker_destroy = opencl_marker_destroy,
    .memory_allocate = opencl_memory_allocate,
    .memory_free = opencl_memory_free,
    .memory_describe = opencl_memory_describe,
    .memory_retain = opencl_memory_retain,
    .address_describe = opencl_address_describe,
    .memory_slice = opencl_memory_slice,
    .slice_destroy = opencl_slice_destroy,
    .memory_import = opencl_memory_import,
    .memory_hand_over = opencl_memory_hand_over,
    .memory_map = opencl_memory_map,
    .memory_unmap = opencl_memory_unmap,
    .memory_allocate_on_host = opencl_memory_allocate_on_host,
    .memory_is_retained = opencl_memory_is_retained,
    .semaphore_import = opencl_semaphore_import,
    .semaphore_enqueue = opencl_semaphore_enqueue,
    .semaphore_destroy = opencl_semaphore_destroy,
    .write = opencl_write,
    .read = opencl_read,
    .copy = opencl_copy,
    .copy_box = opencl_copy_box,
    .fill = opencl_fill,
    .launch = opencl_launch,
    .launch_check = opencl_launch_check,
    .transfer_blocks = opencl_transfer_blocks,
    .module_build = opencl_module_build,
    .module_destroy = opencl_module_destroy,
    .module_get_binary = opencl_module_get_binary,
    .function_create = opencl_function_create,
    .function_describe = opencl_function_describe,
    .function_destroy = opencl_function_destroy,
};
