/* Every constant and struct layout that is compiled into users' programs. Lines are added here, never changed. */
#include <interop/dlpack.h>
#include <interop/external.h>
#include <interop/interop.h>
#if INTEROP_HAS_LEVEL_ZERO
#include <interop/level_zero.h>
#endif

#define VALUE(name, value) _Static_assert((name) == (value), #name " has changed")
#define SIZE(type, size) _Static_assert(sizeof(type) == (size), "the size of " #type " has changed")
#define MEMBER(type, member, offset, member_type)                                                                      \
  _Static_assert(offsetof(type, member) == (offset) &&                                                                 \
                     __builtin_types_compatible_p(__typeof__(((type *)0)->member), member_type),                       \
                 #type "." #member " has changed")

VALUE(INTEROP_MAKE_VERSION(1, 2, 3), 1002003);

SIZE(interop_status, 4);
VALUE(INTEROP_OK, 0);
VALUE(INTEROP_ERROR_INVALID_ARGUMENT, 1);
VALUE(INTEROP_ERROR_BACKEND_MISMATCH, 2);
VALUE(INTEROP_ERROR_CONTEXT_MISMATCH, 3);
VALUE(INTEROP_ERROR_UNAVAILABLE, 4);
VALUE(INTEROP_ERROR_UNSUPPORTED, 5);
VALUE(INTEROP_ERROR_OUT_OF_MEMORY, 6);
VALUE(INTEROP_ERROR_BUILD, 7);
VALUE(INTEROP_ERROR_DRIVER, 8);
VALUE(INTEROP_ERROR_CALLBACK, 9);
VALUE(INTEROP_ERROR_INVALID_STATE, 10);

SIZE(interop_backend, 4);
VALUE(INTEROP_BACKEND_NONE, 0);
VALUE(INTEROP_BACKEND_CUDA, 1);
VALUE(INTEROP_BACKEND_OPENCL, 2);
VALUE(INTEROP_BACKEND_LEVEL_ZERO, 3);

SIZE(interop_ownership, 4);
VALUE(INTEROP_BORROW, 0);
VALUE(INTEROP_TRANSFER, 1);

VALUE(INTEROP_READ, 1);
VALUE(INTEROP_WRITE, 2);
VALUE(INTEROP_READ_WRITE, 3);
VALUE(INTEROP_DISCARD, 4);
VALUE(INTEROP_ON_HOST, 8);

/* The library owns it, so it may grow at the end. */
MEMBER(interop_error, status, 0, interop_status);
MEMBER(interop_error, backend, 4, interop_backend);
MEMBER(interop_error, native_code, 8, int64_t);
MEMBER(interop_error, message, 16, const char *);

SIZE(interop_device_kind, 4);
VALUE(INTEROP_DEVICE_OTHER, 0);
VALUE(INTEROP_DEVICE_CPU, 1);
VALUE(INTEROP_DEVICE_GPU, 2);

/* The library owns it, so it may grow at the end. */
MEMBER(interop_device_info, name, 0, const char *);
MEMBER(interop_device_info, selector, 8, const char *);
MEMBER(interop_device_info, pci_address, 16, const char *);
MEMBER(interop_device_info, backend, 24, interop_backend);
MEMBER(interop_device_info, kind, 28, interop_device_kind);
MEMBER(interop_device_info, index, 32, uint32_t);
MEMBER(interop_device_info, compute_units, 36, uint32_t);
MEMBER(interop_device_info, memory_size, 40, uint64_t);
MEMBER(interop_device_info, max_buffer_size, 48, uint64_t);
MEMBER(interop_device_info, local_memory_size, 56, size_t);
MEMBER(interop_device_info, max_group_size, 64, size_t);
MEMBER(interop_device_info, max_group_shape, 72, size_t[3]);
MEMBER(interop_device_info, view_alignment, 96, size_t);
MEMBER(interop_device_info, uuid, 104, uint8_t[16]);
MEMBER(interop_device_info, vendor, 120, const char *);
MEMBER(interop_device_info, driver_version, 128, const char *);
MEMBER(interop_device_info, subgroup_size, 136, size_t);
MEMBER(interop_device_info, has_fp64, 144, bool);
MEMBER(interop_device_info, has_fp16, 145, bool);
MEMBER(interop_device_info, shares_host_memory, 146, bool);

VALUE(INTEROP_QUEUE_PROFILING, 1);
VALUE(INTEROP_QUEUE_HIGH_PRIORITY, 2);

SIZE(interop_route, 4);
VALUE(INTEROP_ROUTE_SAME_MEMORY, 0);
VALUE(INTEROP_ROUTE_SHARED, 1);
VALUE(INTEROP_ROUTE_DEVICE_COPY, 2);
VALUE(INTEROP_ROUTE_PEER_COPY, 3);
VALUE(INTEROP_ROUTE_STAGED, 4);

VALUE(INTEROP_BUFFER_PINNED_HOST, 1);
VALUE(INTEROP_BUFFER_MANAGED, 2);
VALUE(INTEROP_BUFFER_SHAREABLE, 4);
VALUE(INTEROP_BUFFER_POINTER, 8);

VALUE(INTEROP_RECORD_BY_BUFFERS, 1);

SIZE(interop_format, 4);
VALUE(INTEROP_FORMAT_PORTABLE, 1);
VALUE(INTEROP_FORMAT_OPENCL_C, 2);
VALUE(INTEROP_FORMAT_CUDA_C, 3);
VALUE(INTEROP_FORMAT_SPIRV, 4);
VALUE(INTEROP_FORMAT_NATIVE, 5);

VALUE(INTEROP_ARG_BUFFER, 1);
VALUE(INTEROP_ARG_VALUE, 2);
VALUE(INTEROP_ARG_LOCAL, 3);

SIZE(interop_arg, 24);
MEMBER(interop_arg, kind, 0, uint32_t);
MEMBER(interop_arg, access, 4, uint32_t);
MEMBER(interop_arg, data, 8, const void *);
MEMBER(interop_arg, size, 16, size_t);

SIZE(interop_box, 24);
MEMBER(interop_box, offset, 0, size_t);
MEMBER(interop_box, row_pitch, 8, size_t);
MEMBER(interop_box, slice_pitch, 16, size_t);

SIZE(interop_range, 56);
MEMBER(interop_range, dimensions, 0, uint32_t);
MEMBER(interop_range, global, 8, size_t[3]);
MEMBER(interop_range, group, 32, size_t[3]);

SIZE(interop_callback, 32);
MEMBER(interop_callback, run, 0, int (*)(interop_queue *, void *));
MEMBER(interop_callback, closure, 8, void *);
MEMBER(interop_callback, closure_size, 16, size_t);
MEMBER(interop_callback, destroy, 24, void (*)(void *));

VALUE(INTEROP_EXTERNAL_DEDICATED, 1);

SIZE(interop_external_memory, 48);
MEMBER(interop_external_memory, descriptor, 0, int);
MEMBER(interop_external_memory, flags, 4, uint32_t);
MEMBER(interop_external_memory, allocation_size, 8, size_t);
MEMBER(interop_external_memory, offset, 16, size_t);
MEMBER(interop_external_memory, size, 24, size_t);
MEMBER(interop_external_memory, device_uuid, 32, uint8_t[16]);

VALUE(INTEROP_SEMAPHORE_BINARY, 0);
VALUE(INTEROP_SEMAPHORE_TIMELINE, 1);

SIZE(interop_external_semaphore, 24);
MEMBER(interop_external_semaphore, descriptor, 0, int);
MEMBER(interop_external_semaphore, kind, 4, interop_semaphore_kind);
MEMBER(interop_external_semaphore, device_uuid, 8, uint8_t[16]);

SIZE(interop_dlpack_layout, 24);
MEMBER(interop_dlpack_layout, code, 0, uint8_t);
MEMBER(interop_dlpack_layout, bits, 1, uint8_t);
MEMBER(interop_dlpack_layout, lanes, 2, uint16_t);
MEMBER(interop_dlpack_layout, dimensions, 4, int32_t);
MEMBER(interop_dlpack_layout, shape, 8, const int64_t *);
MEMBER(interop_dlpack_layout, strides, 16, const int64_t *);

#if INTEROP_HAS_LEVEL_ZERO
VALUE(INTEROP_LEVEL_ZERO_IMMEDIATE_LIST, 1);
VALUE(INTEROP_LEVEL_ZERO_COMMAND_QUEUE, 2);

SIZE(interop_level_zero_queue, 24);
MEMBER(interop_level_zero_queue, kind, 0, uint32_t);
MEMBER(interop_level_zero_queue, ordinal, 4, uint32_t);
MEMBER(interop_level_zero_queue, list, 8, ze_command_list_handle_t);
MEMBER(interop_level_zero_queue, queue, 16, ze_command_queue_handle_t);
#endif
