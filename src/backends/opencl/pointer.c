#include "backends/opencl/pointer.h"

#include "backends/opencl/enqueue.h"

/* In NVIDIA's driver these two calls race with each other: an allocation fails, or the driver forgets it. Its free
 * waits for the device, so other drivers stay clear of the lock. Nothing is locked under it but the driver's own. */
static struct lock svm_lock = LOCK_OF_RANK(RANK_LEAF);

static void *allocate_svm(const struct place *place, size_t size) {
  enum { ATTEMPTS = 64 }; /* as a call on one of the user's threads can still make ours fail */
  if (!opencl_device_of(place)->races_in_svm) return cl.SVMAlloc(place->native, CL_MEM_READ_WRITE, size, 0);
  void *address = NULL;
  lock_take(&svm_lock);
  for (int i = 0; !address && i < ATTEMPTS; i++) address = cl.SVMAlloc(place->native, CL_MEM_READ_WRITE, size, 0);
  lock_drop(&svm_lock);
  return address;
}

static void free_svm(const struct place *place, void *address) {
  const bool races = opencl_device_of(place)->races_in_svm;
  if (races) lock_take(&svm_lock);
  cl.SVMFree(place->native, address);
  if (races) lock_drop(&svm_lock);
}

cl_int pointer_allocate(struct memory *memory) {
  const struct place *place = memory->place;
  cl_int code = CL_INVALID_BUFFER_SIZE;
  if (memory->size > place->device->info.max_buffer_size) return code;
  if (memory->address_kind == OPENCL_USM)
    memory->native =
        opencl_device_of(place)->usm.allocate(place->native, place->device->native, NULL, memory->size, 0, &code);
  else
    memory->native = allocate_svm(place, memory->size);
  return memory->native ? CL_SUCCESS : code == CL_SUCCESS ? CL_MEM_OBJECT_ALLOCATION_FAILURE : code;
}

void pointer_free(const struct memory *memory) {
  if (memory->owned && memory->address_kind == OPENCL_USM)
    (void)opencl_device_of(memory->place)->usm.free(memory->place->native, memory->native);
  else if (memory->owned)
    free_svm(memory->place, memory->native);
}

static interop_status refuse_stranger(const struct place *place) {
  return FAIL_NATIVE(INTEROP_ERROR_CONTEXT_MISMATCH, INTEROP_BACKEND_OPENCL, 0,
                     "the pointer is not SVM or USM of the queue's cl_context on %s; it belongs to another context, or "
                     "is plain host memory, for which there is interop_buffer_make_from_host",
                     place->device->selector);
}

static interop_status refuse_size(size_t size) {
  return FAIL(INTEROP_ERROR_INVALID_ARGUMENT, "%zu bytes are out of range: the pointer's allocation ends before that",
              size);
}

static interop_status ask_usm(const struct place *place, const void *address, cl_uint question, size_t size,
                              void *answer) {
  return opencl_check("clGetMemAllocInfoINTEL",
                      opencl_device_of(place)->usm.describe(place->native, address, question, size, answer, NULL));
}

static interop_status describe_usm(const struct place *place, cl_uint type, struct memory *memory) {
  char *address = memory->native, *start;
  size_t length;
  TRY(ask_usm(place, address, CL_MEM_ALLOC_BASE_PTR_INTEL, sizeof start, &start));
  TRY(ask_usm(place, address, CL_MEM_ALLOC_SIZE_INTEL, sizeof length, &length));
  if (memory->size > length - (size_t)(address - start)) return refuse_size(memory->size);
  memory->address_kind = OPENCL_USM;
  memory->detail = address != start;
  if (type == CL_MEM_TYPE_HOST_INTEL ||
      (type == CL_MEM_TYPE_SHARED_INTEL && opencl_device_of(place)->usm.is_concurrent))
    memory->host = address;
  if (type == CL_MEM_TYPE_HOST_INTEL) return INTEROP_OK;

  cl_device_id owner;
  TRY(ask_usm(place, address, CL_MEM_ALLOC_DEVICE_INTEL, sizeof(cl_device_id), &owner));
  memory->is_confined = owner != NULL;
  if (owner && type == CL_MEM_TYPE_DEVICE_INTEL && opencl_find_whole(owner) != place->device->whole->native)
    return FAIL_NATIVE(INTEROP_ERROR_CONTEXT_MISMATCH, INTEROP_BACKEND_OPENCL, 0,
                       "the pointer is memory of another device than the queue's, %s", place->device->selector);
  return INTEROP_OK;
}

/* OpenCL has no question about an SVM pointer, but tells whether a buffer was made around one. */
static interop_status ask_svm(const struct place *place, void *address, size_t size, cl_bool *is_svm) {
  cl_int code;
  cl_mem around = cl.CreateBuffer(place->native, CL_MEM_USE_HOST_PTR, size, address, &code);
  if (code == CL_INVALID_BUFFER_SIZE) return refuse_size(size);
  TRY(opencl_check_allocation("clCreateBuffer", code));
  const interop_status status = OPENCL_GET(MemObject, around, CL_MEM_USES_SVM_POINTER, *is_svm);
  cl.ReleaseMemObject(around);
  return status;
}

/* For a driver that answers that only for the start of an allocation. It may still check a command's pointer. */
static interop_status try_migration(struct place *place, const struct memory *memory) {
  struct stream stream = {.place = place};
  const void *address = memory->native;
  TRY(opencl_stream_create(&stream));
  interop_status status = INTEROP_OK;
  for (size_t i = 0; i < 2 && status == INTEROP_OK; i++) {
    const size_t size = i == 0 ? 1 : memory->size;
    const cl_int code = cl.EnqueueSVMMigrateMem(stream.native, 1, &address, &size, 0, 0, NULL, NULL);
    status = code != CL_INVALID_OPERATION ? opencl_check("clEnqueueSVMMigrateMem", code)
             : i == 0                     ? refuse_stranger(place)
                                          : refuse_size(size);
  }
  (void)cl.Finish(stream.native);
  opencl_stream_destroy(&stream);
  return status;
}

static interop_status describe_svm(struct place *place, struct memory *memory) {
  const struct opencl_device *device = opencl_device_of(place);
  if (!device->has_svm) return refuse_stranger(place);
  memory->address_kind = OPENCL_SVM;
  cl_bool is_svm;
  TRY(ask_svm(place, memory->native, 1, &is_svm));
  memory->detail = !is_svm;
  if (!is_svm) return device->knows_only_svm_starts ? try_migration(place, memory) : refuse_stranger(place);
  /* Some drivers compare the size with the whole allocation's, wherever the address is in it. */
  if (memory->size <= place->device->info.max_buffer_size) TRY(ask_svm(place, memory->native, memory->size, &is_svm));
  if (!device->knows_only_svm_starts) TRY(ask_svm(place, (char *)memory->native + memory->size - 1, 1, &is_svm));
  return is_svm && memory->size <= place->device->info.max_buffer_size ? INTEROP_OK : refuse_size(memory->size);
}

interop_status opencl_address_describe(const struct stream *stream, const void *address, size_t size,
                                       struct memory *memory) {
  struct place *place = stream->place;
  if (!place->device->address_kind) return place_refuse_addresses(place);
  *memory = (struct memory){.size = size};
  if (size == 0) return INTEROP_OK;
  REQUIRE(address, "pointer is NULL");
  if (size > UINTPTR_MAX - (uintptr_t)address) return refuse_size(size);
  memory->native = (void *)address;
  cl_uint type = CL_MEM_TYPE_UNKNOWN_INTEL;
  if (place->device->address_kind == OPENCL_USM)
    TRY(ask_usm(place, address, CL_MEM_ALLOC_TYPE_INTEL, sizeof type, &type));
  return type == CL_MEM_TYPE_UNKNOWN_INTEL ? describe_svm(place, memory) : describe_usm(place, type, memory);
}

interop_status pointer_map(struct stream *stream, struct span span, size_t size, cl_map_flags flags, void **host) {
  *host = pointer_of(span);
  if (span.memory->address_kind == OPENCL_SVM)
    return OPENCL(EnqueueSVMMap, stream->native, CL_TRUE, flags, *host, size, 0, NULL, NULL);
  return span.memory->host ? opencl_stream_finish(stream) : FAIL(INTEROP_ERROR_UNSUPPORTED, "USM can't be mapped");
}

interop_status pointer_copy(struct stream *stream, uint32_t kind, void *to, const void *from, size_t size) {
  if (kind == OPENCL_SVM) return ENQUEUE(stream, SVMMemcpy, CL_FALSE, to, from, size);
  return ENQUEUE_WITH(stream, "clEnqueueMemcpyINTEL", opencl_device_of(stream->place)->usm.copy, CL_FALSE, to, from,
                      size);
}

interop_status pointer_fill(struct stream *stream, struct span to, size_t size, const void *pattern,
                            size_t pattern_size) {
  if (to.memory->address_kind == OPENCL_SVM)
    return ENQUEUE(stream, SVMMemFill, pointer_of(to), pattern, pattern_size, size);
  return ENQUEUE_WITH(stream, "clEnqueueMemFillINTEL", opencl_device_of(stream->place)->usm.fill, pointer_of(to),
                      pattern, pattern_size, size);
}
