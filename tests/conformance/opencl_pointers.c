/* Buffers that have an address on OpenCL: wrapped SVM and USM, and those of INTEROP_BUFFER_POINTER. */
#include "conformance.h"
#include "raw_opencl.h"

#include <CL/cl_ext.h>
#include <malloc.h>
#include <pthread.h>

static void skip_unless_svm(void) {
  skip_unless_opencl();
  cl_bitfield abilities = 0;
  cl.GetDeviceInfo(raw_opencl_device(test_device()), CL_DEVICE_SVM_CAPABILITIES, sizeof abilities, &abilities, NULL);
  if (abilities) return;
  OWNED(queue) queue = test_queue();
  interop_buffer *buffer = NULL;
  REFUSED(UNSUPPORTED, "neither SVM nor USM", interop_buffer_create(queue, 1, 1, INTEROP_BUFFER_POINTER, &buffer));
  REFUSED(UNSUPPORTED, "neither SVM nor USM",
          interop_opencl_buffer_make_from_pointer(queue, &buffer, 1, INTEROP_READ, INTEROP_BORROW, &buffer));
  skip_test("the driver has no SVM");
}

SUITE_WITH(opencl_pointers, skip_unless_svm, NULL);

enum kind { SVM, DEVICE_USM, SHARED_USM, HOST_USM, KIND_COUNT };

static void *extension(const char *name) {
  cl_platform_id platform;
  ASSERT_OK(interop_opencl_platform_get_native(interop_device_get_platform(test_device()), &platform));
  return cl.GetExtensionFunctionAddressForPlatform(platform, name);
}
#define INTEL(name) ((__typeof__(cl##name##INTEL) *)extension("cl" #name "INTEL"))

static size_t kind_count(void) {
  cl_bitfield abilities = 0;
  cl.GetDeviceInfo(raw_opencl_device(test_device()), CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, sizeof abilities,
                   &abilities, NULL);
  return abilities ? KIND_COUNT : 1;
}

static char *allocate(interop_queue *queue, enum kind kind, size_t size) {
  cl_context context = raw_queue_of(queue).place.context;
  cl_device_id device = raw_opencl_device(interop_queue_get_device(queue));
  char *pointer = kind == SVM          ? cl.SVMAlloc(context, CL_MEM_READ_WRITE, size, 0)
                  : kind == DEVICE_USM ? INTEL(DeviceMemAlloc)(context, device, NULL, size, 0, NULL)
                  : kind == SHARED_USM ? INTEL(SharedMemAlloc)(context, device, NULL, size, 0, NULL)
                                       : INTEL(HostMemAlloc)(context, NULL, size, 0, NULL);
  CHECK(pointer);
  return pointer;
}

static void free_after_work(interop_queue *queue, enum kind kind, void *pointer) {
  ASSERT_OK(interop_queue_wait(queue));
  if (kind == SVM)
    cl.SVMFree(raw_queue_of(queue).place.context, pointer);
  else
    CHECK_CL(INTEL(MemFree)(raw_queue_of(queue).place.context, pointer));
}

static void copy_raw(interop_queue *queue, bool is_usm, void *to, const void *from, size_t size) {
  cl_command_queue native = raw_queue_of(queue).handle;
  CHECK_CL((is_usm ? INTEL(EnqueueMemcpy) : cl.EnqueueSVMMemcpy)(native, CL_TRUE, to, from, size, 0, NULL, NULL));
}

static interop_buffer *wrap(interop_queue *queue, void *pointer, size_t size, interop_ownership ownership) {
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_opencl_buffer_make_from_pointer(queue, pointer, size, INTEROP_READ_WRITE, ownership, &buffer));
  return buffer;
}

static void *pointer_of(interop_buffer *buffer, interop_queue *queue, uint32_t access) {
  void *pointer = NULL;
  ASSERT_OK(interop_opencl_buffer_get_pointer(buffer, queue, access, &pointer));
  return pointer;
}

static void check_borrowed(interop_queue *home, interop_queue *peer) {
  for (enum kind kind = SVM; kind < kind_count(); kind++) {
    uint32_t words[WORDS + 2];
    for (size_t i = 0; i < COUNT_OF(words); i++) words[i] = 1;
    char *memory = allocate(home, kind, sizeof words);
    copy_raw(home, kind != SVM, memory, words, sizeof words);
    OWNED(buffer) x = wrap(home, memory + sizeof *words, BYTES, INTEROP_BORROW);
    CHECK(pointer_of(x, home, INTEROP_READ) == memory + sizeof *words);
    run_kernel(home, "mix_in", x, 2);
    host_mix(home, x, 3);
    run_kernel(peer, "mix_in", x, 4);
    drop_buffer(&x);
    copy_raw(home, kind != SVM, words, memory, sizeof words);
    ASSERT_WORDS(words + 1, WORDS, mixed(mixed(mixed(1, 2), 3), 4));
    CHECK(words[0] == 1 && words[WORDS + 1] == 1);
    free_after_work(home, kind, memory);
  }
}

TEST(opencl_pointers, borrowed_from_inside_an_allocation_migrate_and_come_home) { for_each_peer(check_borrowed); }

static void check_offsets(interop_queue *home, interop_queue *peer) {
  OWNED(buffer) x = new_buffer(home, 2 * BYTES, INTEROP_BUFFER_POINTER);
  OWNED(buffer) view = test_view(x, 4, BYTES);
  OWNED(buffer) region = test_region(x, BYTES + 4, BYTES - 8);
  test_fill(home, x, 1);
  run_kernel(home, "mix_in", view, 2);
  run_kernel(peer, "mix_in", region, 3);
  run_kernel(home, "mix_in", region, 4);
  char *start = pointer_of(x, home, INTEROP_READ);
  CHECK(pointer_of(view, home, INTEROP_READ) == start + 4 &&
        pointer_of(region, home, INTEROP_READ) == start + BYTES + 4);
  uint32_t words[2 * WORDS];
  copy_raw(home, kind_count() > 1, words, start, sizeof words);
  ASSERT_WORDS(words + 1, WORDS, mixed(1, 2));
  ASSERT_WORDS(words + WORDS + 1, WORDS - 2, mixed(mixed(1, 3), 4));
  CHECK(words[0] == 1 && words[2 * WORDS - 1] == 1);
}

TEST(opencl_pointers, give_kernels_views_and_regions_at_any_offset) { for_each_peer(check_offsets); }

TEST(opencl_pointers, have_an_address_in_another_context_too) {
  OWNED(queue) home = test_queue();
  OWNED(queue) away = queue_elsewhere();
  OWNED(buffer) x = new_buffer(home, BYTES, INTEROP_BUFFER_POINTER);
  uint32_t words[WORDS];
  test_fill(home, x, 7);
  copy_raw(away, kind_count() > 1, words, pointer_of(x, away, INTEROP_READ), BYTES);
  ASSERT_WORDS(words, WORDS, 7);
}

/* Does to `model` what the commands do to the buffers. */
static void check_transfers(interop_queue *queue, interop_buffer *to, interop_buffer *from) {
  unsigned char source[BYTES], model[BYTES], result[BYTES];
  for (size_t i = 0; i < BYTES; i++) source[i] = (unsigned char)(i * 7 + i / 256);
  ASSERT_OK(interop_queue_write(queue, from, 0, BYTES, source));
  ASSERT_OK(interop_queue_copy(queue, to, 0, from, 0, BYTES));
  memcpy(model, source, BYTES);
  ASSERT_OK(interop_queue_copy(queue, to, 3, from, 22, 101));
  memcpy(model + 3, source + 22, 101);
  ASSERT_OK(interop_queue_copy_box(queue, to, &(interop_box){200, 48, 192}, from, &(interop_box){8, 40, 160},
                                   (size_t[]){35, 3, 2}));
  for (size_t row = 0; row < 6; row++)
    memcpy(model + 200 + row % 3 * 48 + row / 3 * 192, source + 8 + row % 3 * 40 + row / 3 * 160, 35);
  for (size_t size = 1, at = 601; size <= 8; at += size * 9, size++) {
    OWNED(buffer) part = test_view(to, at, size * 9);
    ASSERT_OK(interop_queue_fill(queue, part, source + 50, size));
    for (size_t i = 0; i < size * 9; i++) model[at + i] = source[50 + i % size];
  }
  read_now(queue, to, result);
  CHECK(memcmp(result, model, BYTES) == 0);
}

TEST(opencl_pointers, take_copies_boxes_and_fills_with_every_kind_of_memory) {
  OWNED(queue) queue = test_queue();
  interop_buffer *buffers[KIND_COUNT + 2] = {new_buffer(queue, BYTES, 0),
                                             new_buffer(queue, BYTES, INTEROP_BUFFER_POINTER)};
  const size_t count = kind_count() + 2;
  for (size_t i = 2; i < count; i++) buffers[i] = wrap(queue, allocate(queue, i - 2, BYTES), BYTES, INTEROP_TRANSFER);
  for (size_t i = 0; i < count * count; i++)
    if (i / count != i % count) check_transfers(queue, buffers[i / count], buffers[i % count]);
  for (size_t i = 0; i < count; i++) interop_buffer_release(buffers[i]);
}

static void check_large(interop_queue *home, interop_queue *peer) {
  OWNED(buffer) x = new_buffer(home, 2 << 20, INTEROP_BUFFER_POINTER);
  test_fill(home, x, 1);
  run_kernel(peer, "mix_in", x, 2);
  run_kernel(home, "mix_in", x, 3);
  ASSERT_FILLED(peer, x, mixed(mixed(1, 2), 3));
}

TEST(opencl_pointers, that_are_large_migrate_both_ways) { for_each_peer(check_large); }

TEST(opencl_pointers, are_replayed_beside_a_cl_mem) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = new_buffer(queue, BYTES + 4, INTEROP_BUFFER_POINTER);
  OWNED(buffer) region = test_region(x, 4, BYTES);
  OWNED(buffer) y = test_buffer(queue, WORDS, 5);
  test_fill(queue, x, 1);
  kernel_for(queue, "sum");
  OWNED(graph) graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  run_sum(queue, region, region, y);
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  for (int i = 0; i < 2; i++) ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(queue, region, 11);
}

TEST(opencl_pointers, and_handles_take_turns_as_one_kernels_arguments) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) pointer = new_buffer(queue, BYTES, INTEROP_BUFFER_POINTER);
  OWNED(buffer) handle = test_buffer(queue, WORDS, 1);
  interop_buffer *const both[] = {pointer, handle};
  uint32_t model[] = {2, 1};
  test_fill(queue, pointer, 2);
  for (size_t i = 0; i < 16; i++) {
    run_sum(queue, both[i & 1], both[i >> 1 & 1], both[i >> 2 & 1]);
    model[i & 1] = model[i >> 1 & 1] + model[i >> 2 & 1];
  }
  for (size_t i = 0; i < 2; i++) ASSERT_FILLED(queue, both[i], model[i]);
}

/* Whether the driver still has the allocation. */
static bool is_svm(interop_queue *queue, void *pointer) {
  cl_mem around = cl.CreateBuffer(raw_queue_of(queue).place.context, CL_MEM_USE_HOST_PTR, 1, pointer, NULL);
  cl_bool answer = CL_FALSE;
  CHECK_CL(cl.GetMemObjectInfo(around, CL_MEM_USES_SVM_POINTER, sizeof answer, &answer, NULL));
  CHECK_CL(cl.ReleaseMemObject(around));
  return answer;
}

TEST(opencl_pointers, that_were_transferred_are_freed_after_their_work_and_not_before) {
  OWNED(queue) queue = test_queue();
  if (interop_device_get_info(test_device())->kind != INTEROP_DEVICE_CPU)
    skip_test("only a CPU's driver can be asked about a freed pointer");
  cl_event held = cl.CreateUserEvent(raw_queue_of(queue).place.context, NULL);
  char *memory = allocate(queue, SVM, BYTES);
  OWNED(buffer) x = wrap(queue, memory, BYTES, INTEROP_TRANSFER);
  CHECK_CL(cl.EnqueueMarkerWithWaitList(raw_queue_of(queue).handle, 1, &held, NULL));
  test_fill(queue, x, 1);
  drop_buffer(&x);
  CHECK(is_svm(queue, memory));
  CHECK_CL(cl.SetUserEventStatus(held, CL_COMPLETE));
  CHECK_CL(cl.ReleaseEvent(held));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK(!is_svm(queue, memory));
}

TEST(opencl_pointers, and_handles_are_not_given_for_each_other) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) plain = test_buffer(queue, WORDS, 1);
  drop_buffer(&plain); /* into the pool, from which it mustn't come back as a pointer */
  OWNED(buffer) x = new_buffer(queue, BYTES, INTEROP_BUFFER_POINTER);
  OWNED(buffer) empty = new_buffer(queue, 0, INTEROP_BUFFER_POINTER);
  plain = test_buffer(queue, WORDS, 1);
  cl_mem handle = NULL;
  void *pointer = NULL;
  test_fill(queue, x, 2);
  host_mix(queue, x, 3);
  REFUSED(UNSUPPORTED, "get_pointer", interop_opencl_buffer_get_native(x, queue, WRITE_ANEW, &handle, NULL));
  REFUSED(UNSUPPORTED, "INTEROP_BUFFER_POINTER", interop_opencl_buffer_get_pointer(plain, queue, WRITE_ANEW, &pointer));
  INVALID("pointer", interop_opencl_buffer_get_pointer(x, queue, INTEROP_READ, NULL));
  CHECK(interop_opencl_buffer_has_pointer(x, queue) && !interop_opencl_buffer_has_pointer(plain, queue));
  CHECK(!interop_opencl_buffer_has_pointer(NULL, queue) && !interop_opencl_buffer_has_pointer(x, NULL));
  CHECK(!handle && !pointer && !pointer_of(empty, queue, INTEROP_READ));
  ASSERT_FILLED(queue, x, mixed(2, 3));
}

TEST(opencl_pointers, that_are_wrong_are_refused_and_stay_the_callers) {
  OWNED(queue) queue = test_queue();
  OWNED(queue) away = queue_elsewhere();
  interop_buffer *x = NULL;
  INVALID("pointer", interop_opencl_buffer_make_from_pointer(queue, NULL, 4, INTEROP_READ, INTEROP_BORROW, &x));
  /* PoCL 3.1 knows only the starts of allocations, and PoCL 5 takes every context's USM for its own. */
  const char *platform = interop_platform_get_name(interop_device_get_platform(test_device()));
  const long pocl =
      strstr(platform, "Portable") ? strtol(interop_device_get_info(test_device())->driver_version, NULL, 10) : 99;
  for (enum kind kind = SVM; kind < kind_count(); kind++) {
    char *memory = allocate(queue, kind, BYTES);
    INVALID("out of range",
            interop_opencl_buffer_make_from_pointer(queue, memory, 64 << 20, INTEROP_READ, INTEROP_TRANSFER, &x));
    INVALID("out of range",
            interop_opencl_buffer_make_from_pointer(queue, memory, SIZE_MAX, INTEROP_READ, INTEROP_TRANSFER, &x));
    INVALID("empty", interop_opencl_buffer_make_from_pointer(queue, memory, 0, INTEROP_READ, INTEROP_TRANSFER, &x));
    INVALID("access", interop_opencl_buffer_make_from_pointer(queue, memory, 4, 0, INTEROP_TRANSFER, &x));
    if (kind != SVM || pocl < 7)
      INVALID("start",
              interop_opencl_buffer_make_from_pointer(queue, memory + 4, 4, INTEROP_READ, INTEROP_TRANSFER, &x));
    if (pocl >= (kind == SVM ? 5 : 7))
      REFUSED(CONTEXT_MISMATCH, "another context",
              interop_opencl_buffer_make_from_pointer(away, memory, 4, INTEROP_READ, INTEROP_BORROW, &x));
    free_after_work(queue, kind, memory);
  }
  uint32_t *plain = malloc(BYTES);
  if (pocl >= 5)
    REFUSED(CONTEXT_MISMATCH, "host memory",
            interop_opencl_buffer_make_from_pointer(queue, plain, BYTES, INTEROP_READ, INTEROP_BORROW, &x));
  free(plain);
  CHECK(!x);
}

TEST(opencl_pointers, to_usm_of_another_device_of_the_context_are_refused) {
  interop_device *devices[MOST_DEVICES];
  size_t count = 0;
  ASSERT_OK(interop_platform_get_devices(interop_device_get_platform(test_device()), MOST_DEVICES, devices, &count));
  if (count < 2 || kind_count() == 1) skip_test("it needs two devices with USM");
  OWNED(context) context = NULL;
  ASSERT_OK(interop_context_create(2, devices, &context));
  OWNED(queue) owner = queue_on(context, devices[0]);
  OWNED(queue) other = queue_on(context, devices[1]);
  char *memory = allocate(owner, DEVICE_USM, BYTES);
  interop_buffer *x = NULL;
  REFUSED(CONTEXT_MISMATCH, "another device",
          interop_opencl_buffer_make_from_pointer(other, memory, BYTES, INTEROP_READ, INTEROP_BORROW, &x));
  free_after_work(owner, DEVICE_USM, memory);
}

TEST(opencl_pointers, that_the_library_allocates_are_device_usm_or_else_svm) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = new_buffer(queue, BYTES, INTEROP_BUFFER_POINTER);
  void *pointer = pointer_of(x, queue, WRITE_ANEW);
  cl_uint type = 0;
  if (kind_count() == 1) {
    CHECK(is_svm(queue, pointer));
    return;
  }
  CHECK_CL(INTEL(GetMemAllocInfo)(raw_queue_of(queue).place.context, pointer, CL_MEM_ALLOC_TYPE_INTEL, sizeof type,
                                  &type, NULL));
  CHECK_EQUAL(type, CL_MEM_TYPE_DEVICE_INTEL);
}

struct sighting {
  interop_buffer *buffer;
  void *data;
};

static int note_address(interop_queue *queue, void *closure) {
  struct sighting *sighting = closure;
  return interop_buffer_get_host(sighting->buffer, queue, &sighting->data);
}

static void check_in_place(enum kind kind) {
  OWNED(queue) queue = test_queue();
  char *memory = allocate(queue, kind, BYTES);
  OWNED(buffer) x = wrap(queue, memory, BYTES, INTEROP_TRANSFER);
  struct sighting in_task = {x, NULL};
  void *data = NULL;
  test_fill(queue, x, 4);
  ASSERT_OK(submit(interop_queue_host_task, queue, note_address, &in_task, x, INTEROP_READ | INTEROP_ON_HOST));
  ASSERT_OK(interop_queue_wait(queue));
  ASSERT_OK(interop_buffer_map(x, INTEROP_READ, &data));
  CHECK(data == memory && in_task.data == memory);
  ASSERT_WORDS(data, WORDS, 4);
  ASSERT_OK(interop_buffer_unmap(x, data));
}

TEST(opencl_pointers, to_host_usm_and_concurrent_shared_usm_are_used_in_place_by_maps_and_tasks) {
  if (kind_count() <= HOST_USM) skip_test("the driver has no USM");
  cl_bitfield shared = 0;
  CHECK_CL(cl.GetDeviceInfo(raw_opencl_device(test_device()), CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
                            sizeof shared, &shared, NULL));
  check_in_place(HOST_USM);
  if (shared & CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL) check_in_place(SHARED_USM);
}

static void *create_pointer_buffers(void *queue) {
  uintptr_t failures = 0;
  for (size_t size = 1; size <= 64; size++) {
    interop_buffer *buffer = NULL;
    failures += interop_buffer_create(queue, size, 4, INTEROP_BUFFER_POINTER, &buffer) != INTEROP_OK;
    interop_buffer_release(buffer);
  }
  return (void *)failures;
}

TEST(opencl_pointers, are_created_by_several_threads_at_once) {
  enum { THREADS = 4 };
  interop_queue *queues[THREADS];
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++) queues[i] = test_queue();
  for (size_t i = 0; i < THREADS; i++)
    CHECK_EQUAL(pthread_create(&threads[i], NULL, create_pointer_buffers, queues[i]), 0);
  for (size_t i = 0; i < THREADS; i++) {
    void *failures = NULL;
    CHECK_EQUAL(pthread_join(threads[i], &failures), 0);
    CHECK_EQUAL((uintptr_t)failures, 0);
    interop_queue_release(queues[i]);
  }
}

/* NVIDIA's own fill of SVM leaks 16 KB with each queue. */
TEST(opencl_pointers, are_filled_without_leaking_the_queue) {
  enum { WARM_UP = 20, ROUNDS = 200, MOST_PER_ROUND = 4096 };
  size_t before = 0;
  for (uint32_t round = 0; round < WARM_UP + ROUNDS; round++) {
    if (round == WARM_UP) before = mallinfo2().uordblks;
    OWNED(queue) queue = test_queue();
    OWNED(buffer) x = wrap(queue, allocate(queue, SVM, BYTES), BYTES, INTEROP_TRANSFER);
    test_fill(queue, x, round);
    ASSERT_FILLED(queue, x, round);
  }
  CHECK(mallinfo2().uordblks <= before + (size_t)ROUNDS * MOST_PER_ROUND);
}
