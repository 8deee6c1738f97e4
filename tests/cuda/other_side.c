#include "other_side.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { DESCRIPTOR_LIMIT = 1000 };

struct other_side other_side_open(const interop_external_memory *memory) {
  const CUDA_EXTERNAL_MEMORY_HANDLE_DESC description = {.type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
                                                        .handle.fd = dup(memory->descriptor),
                                                        .size = memory->allocation_size};
  const CUDA_EXTERNAL_MEMORY_BUFFER_DESC whole = {.size = memory->allocation_size};
  enter_primary();
  struct other_side other = {.stream = new_stream()};
  CU(cuImportExternalMemory(&other.import, &description));
  CU(cuExternalMemoryGetMappedBuffer(&other.allocation, other.import, &whole));
  other.start = other.allocation + memory->offset;
  return other;
}

struct other_side other_side_of(interop_buffer *buffer) {
  interop_external_memory memory;
  ASSERT_OK(interop_buffer_export(buffer, &memory));
  const struct other_side other = other_side_open(&memory);
  CHECK_EQUAL(close(memory.descriptor), 0);
  return other;
}

struct other_side other_side_allocate(size_t size, uint32_t value, interop_external_memory *memory) {
  const CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                          .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                          .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemGenericAllocationHandle physical;
  CUuuid uuid;
  *memory = (interop_external_memory){.size = size};
  enter_primary();
  CU(cuDeviceGetUuid(&uuid, 0));
  memcpy(memory->device_uuid, uuid.bytes, sizeof uuid.bytes);
  CU(cuMemGetAllocationGranularity(&memory->allocation_size, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  CU(cuMemCreate(&physical, memory->allocation_size, &properties, 0));
  CU(cuMemExportToShareableHandle(&memory->descriptor, physical, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
  const struct other_side other = other_side_open(memory);
  CU(cuMemRelease(physical));
  for (size_t offset = 0; offset < size; offset += SIZE) other_side_fill(other, offset, value);
  return other;
}

void other_side_close(struct other_side other) {
  CU(cuMemFree(other.allocation));
  CU(cuDestroyExternalMemory(other.import));
  CU(cuStreamDestroy(other.stream));
}

interop_buffer *share(interop_queue *queue, enum origin origin, size_t size, struct other_side *other) {
  interop_external_memory memory;
  interop_buffer *buffer = NULL;
  if (origin == EXPORTED) {
    buffer = buffer_of_kind(queue, size / sizeof(uint32_t), INTEROP_BUFFER_SHAREABLE, 1);
    *other = other_side_of(buffer);
  } else {
    *other = other_side_allocate(size, 1, &memory);
    ASSERT_OK(interop_buffer_import(queue, &memory, sizeof(uint32_t), INTEROP_READ_WRITE, &buffer));
    CHECK_EQUAL(close(memory.descriptor), 0);
  }
  ASSERT_OK(interop_queue_wait(queue));
  return buffer;
}

void stop_sharing(interop_buffer *buffer, struct other_side other) {
  interop_buffer_release(buffer);
  other_side_close(other);
}

void other_side_fill(struct other_side other, size_t offset, uint32_t value) {
  CU(cuMemsetD32Async(other.start + offset, value, COUNT, other.stream));
  CU(cuStreamSynchronize(other.stream));
}

void hand_over(interop_queue *queue, interop_buffer *buffer, uint32_t access) {
  ASSERT_OK(interop_queue_signal_semaphore(queue, NULL, 0, ONE_BUFFER(buffer, access)));
  ASSERT_OK(interop_queue_wait(queue));
}

void take_back(interop_queue *queue, interop_buffer *buffer, uint32_t access) {
  ASSERT_OK(interop_queue_wait_semaphore(queue, NULL, 0, ONE_BUFFER(buffer, access)));
}

void fill_on_host(interop_buffer *buffer, uint32_t value) {
  void *data = NULL;
  ASSERT_OK(interop_buffer_map(buffer, INTEROP_READ_WRITE, &data));
  for (size_t i = 0; i < interop_buffer_get_size(buffer) / sizeof value; i++) ((uint32_t *)data)[i] = value;
  ASSERT_OK(interop_buffer_unmap(buffer, data));
}

uint32_t first_word_on_host(interop_buffer *buffer) {
  void *data = NULL;
  ASSERT_OK(interop_buffer_map(buffer, INTEROP_READ, &data));
  const uint32_t word = *(const uint32_t *)data;
  ASSERT_OK(interop_buffer_unmap(buffer, data));
  return word;
}

interop_queue *opencl_twin_queue(void) {
  interop_device *devices[16], *twin = NULL;
  size_t total = 0;
  ASSERT_OK(interop_device_list(COUNT_OF(devices), devices, &total));
  for (size_t i = 0; i < total && i < COUNT_OF(devices); i++)
    if (devices[i] != test_device() && interop_device_is_same_hardware(devices[i], test_device())) twin = devices[i];
  if (!twin) cr_skip_test("needs an OpenCL device on the same GPU");
  return queue_on(NULL, twin);
}

void run_and_release(void (*test)(interop_queue *queue), interop_queue *queue) {
  test(queue);
  interop_queue_release(queue);
}

interop_queue *sibling_of(interop_queue *queue) {
  return queue_on(interop_queue_get_context(queue), interop_queue_get_device(queue));
}

bool is_open(int descriptor) { return fcntl(descriptor, F_GETFD) >= 0; }

int closed_descriptor(void) {
  CHECK(!is_open(DESCRIPTOR_LIMIT));
  return DESCRIPTOR_LIMIT;
}

static size_t count_descriptors(void) {
  size_t count = 0;
  for (int descriptor = 0; descriptor < DESCRIPTOR_LIMIT; descriptor++) count += is_open(descriptor);
  return count;
}

void check_leaks_no_descriptor(void (*round)(interop_queue *queue), interop_queue *queue) {
  size_t before = 0;
  for (int i = 0; i < 10; i++) {
    round(queue);
    ASSERT_OK(interop_queue_wait(queue));
    if (i == 0) before = count_descriptors();
  }
  /* OpenCL destroys released objects in its own time. */
  for (int tries = 0; count_descriptors() > before && tries < 5000; tries++) usleep(1000);
  cr_assert_leq(count_descriptors(), before, "%zu descriptors, from %zu", count_descriptors(), before);
}
