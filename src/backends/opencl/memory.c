#include "backends/opencl/pointer.h"

#include <stdlib.h>
#include <unistd.h>

/* From cl_khr_external_memory, which older headers lack or name differently. */
enum { EXTERNAL_OPAQUE_FD = 0x2060, EXTERNAL_DEVICE_LIST = 0x2051, EXTERNAL_DEVICE_LIST_END = 0 };

/* NVIDIA's driver (580) keeps imports in a list that it corrupts when two threads make and release them at once.
 * This guards those calls, and the same for sub-buffers, which may be of imports. */
static struct lock lists_lock = LOCK_OF_RANK(RANK_BACKEND);

static void release_listed(cl_mem native) {
  lock_take(&lists_lock);
  cl.ReleaseMemObject(native);
  lock_drop(&lists_lock);
}

interop_status opencl_memory_map(struct stream *stream, struct span span, size_t size, uint32_t access, void **host) {
  const cl_map_flags flags = access == INTEROP_WRITE  ? CL_MAP_WRITE_INVALIDATE_REGION
                             : access == INTEROP_READ ? CL_MAP_READ
                                                      : CL_MAP_READ | CL_MAP_WRITE;
  if (span.memory->address_kind) return pointer_map(stream, span, size, flags, host);
  cl_int code;
  *host =
      cl.EnqueueMapBuffer(stream->native, span.memory->native, CL_TRUE, flags, span.offset, size, 0, NULL, NULL, &code);
  return opencl_check_allocation("clEnqueueMapBuffer", code);
}

interop_status opencl_memory_unmap(struct stream *stream, const struct memory *memory, void *host) {
  if (memory->address_kind == OPENCL_SVM) TRY(OPENCL(EnqueueSVMUnmap, stream->native, host, 0, NULL, NULL));
  if (!memory->address_kind) TRY(OPENCL(EnqueueUnmapMemObject, stream->native, memory->native, host, 0, NULL, NULL));
  return opencl_stream_finish(stream);
}

/* Mapping takes a queue, and a user's would make this wait for their work. */
static interop_status map_staging(struct memory *memory, bool map) {
  struct stream stream = {.place = memory->place};
  TRY(opencl_stream_create(&stream));
  const interop_status status =
      map ? opencl_memory_map(&stream, (struct span){memory, 0}, memory->size, INTEROP_READ_WRITE, &memory->host)
          : opencl_memory_unmap(&stream, memory, memory->host);
  opencl_stream_destroy(&stream);
  return status;
}

interop_status opencl_buffer_create(const struct place *place, cl_mem_flags flags, size_t size, void *host,
                                    struct memory *memory) {
  cl_int code;
  *memory = (struct memory){.native = cl.CreateBuffer(place->native, flags, size, host, &code), .size = size};
  return opencl_check_allocation("clCreateBuffer", code);
}

interop_status opencl_memory_allocate(struct memory *memory, struct stream *stream) {
  (void)stream;
  /* The driver moves any buffer to where it is needed, so managed memory is ordinary memory here. */
  const bool on_host = memory->kind == MEMORY_PINNED || memory->kind == MEMORY_STAGING;
  /* A driver that allocates at first use would accept any size here, and fail some later command. */
  cl_int code = CL_INVALID_BUFFER_SIZE;
  if (memory->address_kind)
    code = pointer_allocate(memory);
  else if (on_host || memory->size <= memory->place->device->info.memory_size)
    memory->native = cl.CreateBuffer(memory->place->native, CL_MEM_READ_WRITE | (on_host ? CL_MEM_ALLOC_HOST_PTR : 0),
                                     memory->size, NULL, &code);
  if (code != CL_SUCCESS) {
    const interop_status status =
        opencl_check_allocation(memory->address_kind ? "allocating a pointer" : "clCreateBuffer", code);
    return FAIL_NATIVE(status, INTEROP_BACKEND_OPENCL, code, "can't allocate %zu bytes on %s: %s", memory->size,
                       memory->place->device->selector, interop_last_error()->message);
  }
  const interop_status status = memory->kind == MEMORY_STAGING ? map_staging(memory, true) : INTEROP_OK;
  if (status != INTEROP_OK) cl.ReleaseMemObject(memory->native);
  return status;
}

static void CL_CALLBACK free_backing(cl_mem native, void *backing) {
  (void)native;
  free(backing);
}

/* The driver says when the pages can go, as a user may keep the cl_mem. */
interop_status opencl_memory_allocate_on_host(struct memory *memory) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  void *backing = aligned_alloc(page, (memory->size + page - 1) / page * page);
  if (!backing) return FAIL_NO_MEMORY();
  struct memory made;
  TRY_ELSE(opencl_buffer_create(memory->place, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, memory->size, backing, &made),
           free(backing));
  TRY_ELSE(OPENCL(SetMemObjectDestructorCallback, made.native, free_backing, backing),
           (cl.ReleaseMemObject(made.native), free(backing)));
  memory->native = made.native;
  memory->backing = backing;
  return INTEROP_OK;
}

static interop_status hand_over(struct stream *stream, const struct memory *memory, bool acquire) {
  const struct opencl_device *device = opencl_device_of(stream->place);
  cl_mem native = memory->native;
  TRY(opencl_check(acquire ? "clEnqueueAcquireExternalMemObjectsKHR" : "clEnqueueReleaseExternalMemObjectsKHR",
                   (acquire ? device->acquire : device->release)(stream->native, 1, &native, 0, NULL, NULL)));
  /* Readers on several queues come here at once. */
  __atomic_fetch_add((uint64_t *)&memory->detail, acquire ? 1 : UINT64_MAX, __ATOMIC_RELAXED);
  return INTEROP_OK;
}

/* Raw work keeps imported memory acquired, and so does a transfer that fails. `detail` counts those acquisitions. */
static interop_status release_acquired(struct memory *memory) {
  if (memory->detail == 0) return INTEROP_OK;
  struct stream stream = {.place = memory->place};
  TRY(opencl_stream_create(&stream));
  while (memory->detail > 0 && hand_over(&stream, memory, false) == INTEROP_OK) continue;
  const interop_status status = opencl_stream_finish(&stream);
  opencl_stream_destroy(&stream);
  return status;
}

void opencl_memory_free(struct memory *memory, struct stream *stream) {
  (void)stream;
  error_mute();
  if (memory->kind == MEMORY_STAGING) (void)map_staging(memory, false);
  if (memory->kind == MEMORY_IMPORTED && release_acquired(memory) != INTEROP_OK) (void)release_acquired(memory);
  error_unmute();
  if (memory->address_kind)
    pointer_free(memory);
  else if (memory->kind == MEMORY_IMPORTED)
    release_listed(memory->native);
  else
    cl.ReleaseMemObject(memory->native);
}

interop_status opencl_memory_slice(struct span span, size_t size, void **slice) {
  /* There are no sub-buffers of sub-buffers, and an adopted buffer may be one. */
  cl_mem parent;
  cl_buffer_region region = {0, size};
  cl_mem_flags flags;
  TRY(OPENCL_GET(MemObject, span.memory->native, CL_MEM_ASSOCIATED_MEMOBJECT, parent));
  TRY(OPENCL_GET(MemObject, span.memory->native, CL_MEM_FLAGS, flags));
  if (parent) TRY(OPENCL_GET(MemObject, span.memory->native, CL_MEM_OFFSET, region.origin));
  region.origin += span.offset;
  cl_int code;
  lock_take(&lists_lock);
  *slice = cl.CreateSubBuffer(parent ? parent : span.memory->native,
                              flags & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY),
                              CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
  lock_drop(&lists_lock);
  return opencl_check_allocation("clCreateSubBuffer", code);
}

void opencl_slice_destroy(void *slice) { release_listed(slice); }

interop_status opencl_memory_import(struct memory *memory, const interop_external_memory *external) {
  if (!memory->place->device->imports_memory)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_OPENCL, 0,
                       "the driver of %s lacks cl_khr_external_memory_opaque_fd", memory->place->device->selector);
  const cl_mem_properties properties[] = {
      EXTERNAL_OPAQUE_FD,       (cl_mem_properties)external->descriptor,
      EXTERNAL_DEVICE_LIST,     (cl_mem_properties)(uintptr_t)memory->place->device->native,
      EXTERNAL_DEVICE_LIST_END, 0};
  cl_int code;
  lock_take(&lists_lock);
  memory->native = cl.CreateBufferWithProperties(memory->place->native, properties, CL_MEM_READ_WRITE,
                                                 external->allocation_size, NULL, &code);
  lock_drop(&lists_lock);
  /* The size is the caller's claim here, so it doesn't mean that memory has run out. */
  return opencl_check_allocation("clCreateBufferWithProperties",
                                 code == CL_INVALID_BUFFER_SIZE ? CL_INVALID_VALUE : code);
}

interop_status opencl_memory_hand_over(struct stream *stream, const struct memory *memory, bool acquire) {
  TRY(hand_over(stream, memory, acquire));
  if (opencl_device_of(stream->place)->stays_acquired)
    __atomic_store_n((bool *)&memory->stays_acquired, true, __ATOMIC_RELAXED);
  return INTEROP_OK;
}

/* The count may be stale, but not from 1: then nobody else has the handle to retain it with. */
bool opencl_memory_is_retained(void *native) {
  cl_uint references;
  return cl.GetMemObjectInfo(native, CL_MEM_REFERENCE_COUNT, sizeof references, &references, NULL) != CL_SUCCESS ||
         references > 1;
}

interop_status opencl_memory_describe(const struct stream *stream, const void *native, size_t size,
                                      struct memory *memory) {
  const struct place *place = stream->place;
  (void)size;
  cl_mem handle = (cl_mem)native;
  REQUIRE(handle, "native is NULL");
  cl_context owner;
  cl_mem_object_type type;
  TRY(OPENCL_GET(MemObject, handle, CL_MEM_CONTEXT, owner));
  TRY(OPENCL_GET(MemObject, handle, CL_MEM_TYPE, type));
  TRY(opencl_require_owner(place, owner));
  REQUIRE(type == CL_MEM_OBJECT_BUFFER, "native is an image or a pipe, not a buffer");
  *memory = (struct memory){.kind = MEMORY_DEVICE, .native = handle};
  TRY(OPENCL_GET(MemObject, handle, CL_MEM_FLAGS, memory->detail));
  return OPENCL_GET(MemObject, handle, CL_MEM_SIZE, memory->size);
}

void opencl_memory_retain(void *native) { cl.RetainMemObject(native); }
