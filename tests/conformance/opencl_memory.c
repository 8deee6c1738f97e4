/* Every kind of cl_mem that can be adopted, and views that overlap. */
#include "conformance.h"
#include "raw_opencl.h"

SUITE_WITH(opencl_memory, skip_unless_opencl, NULL);

enum { PARTS = 3 };

/* How the flags reach the adopted handle. */
enum shape { WHOLE, INHERITING_SUB_BUFFER, RESTRICTING_SUB_BUFFER, SHAPE_COUNT };

struct guarded {
  struct raw_queue queue;
  cl_mem whole, adopted;
  size_t part_size;
};

static struct guarded create_guarded(interop_queue *queue, cl_mem_flags access, cl_mem_flags placing,
                                     enum shape shape) {
  const size_t alignment = interop_device_get_info(test_device())->view_alignment;
  struct guarded made = {.queue = raw_queue_of(queue), .part_size = alignment > BYTES ? alignment : BYTES};
  const cl_buffer_region region = {shape == WHOLE ? 0 : made.part_size, PARTS * made.part_size};
  const bool restricts = shape == RESTRICTING_SUB_BUFFER;
  made.adopted = made.whole =
      cl.CreateBuffer(made.queue.place.context, CL_MEM_READ_WRITE | placing | (restricts ? 0 : access),
                      region.origin + region.size, NULL, NULL);
  if (shape != WHOLE)
    made.adopted = cl.CreateSubBuffer(made.whole, restricts ? access : 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
  CHECK(made.adopted);
  raw()->fill(made.queue, (struct raw_span){made.adopted, 0}, region.size, 1);
  return made;
}

/* The host may not be allowed to read it, so it is copied first. */
static void check_part(const struct guarded *guarded, size_t part, uint32_t value) {
  cl_mem plain = raw()->memory_create(guarded->queue.place, BYTES);
  CHECK_CL(cl.EnqueueCopyBuffer(guarded->queue.handle, guarded->adopted, plain, part * guarded->part_size, 0, BYTES, 0,
                                NULL, NULL));
  ASSERT_RAW_FILLED(guarded->queue, ((struct raw_span){plain, 0}), value);
  CHECK_CL(cl.ReleaseMemObject(plain));
}

static void check_guarded(interop_queue *home, interop_queue *away, struct guarded guarded) {
  OWNED(buffer) x = adopt_on(home, RAW_MEMORY, guarded.adopted, INTEROP_BORROW);
  OWNED(buffer) middle = test_view(x, guarded.part_size, BYTES);
  uint32_t words[WORDS];
  for (size_t i = 0; i < WORDS; i++) words[i] = 2;
  ASSERT_FILLED(home, x, 1);
  ASSERT_OK(interop_queue_write(home, middle, 0, BYTES, words));
  run_kernel(home, "mix_in", middle, 3);
  run_kernel(away, "mix_in", middle, 4);
  run_kernel(home, "mix_in", middle, 5);
  host_mix(home, middle, 6);
  const uint32_t value = mixed(mixed(mixed(mixed(2, 3), 4), 5), 6);
  ASSERT_FILLED(home, middle, value);

  run_kernel(away, "mix_in", middle, 7);
  drop_buffer(&middle);
  drop_buffer(&x);
  ASSERT_OK(interop_queue_wait(away));
  for (size_t part = 0; part < PARTS; part++) check_part(&guarded, part, part == 1 ? mixed(value, 7) : 1);
  if (guarded.adopted != guarded.whole) CHECK_CL(cl.ReleaseMemObject(guarded.adopted));
  CHECK_CL(cl.ReleaseMemObject(guarded.whole));
}

static void check_each_flag(interop_queue *home, interop_queue *away) {
  static const cl_mem_flags accesses[] = {0, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS};
  for (size_t i = 0; i < COUNT_OF(accesses); i++)
    for (enum shape shape = WHOLE; shape < SHAPE_COUNT; shape++) {
      check_guarded(home, away, create_guarded(home, accesses[i], 0, shape));
      check_guarded(home, away, create_guarded(home, accesses[i], CL_MEM_ALLOC_HOST_PTR, shape));
    }
}

TEST(opencl_memory, that_keeps_the_host_out_is_read_written_migrated_and_written_back) {
  for_each_peer(check_each_flag);
}

TEST(opencl_memory, that_keeps_the_host_out_takes_a_transfer_of_many_chunks) {
  enum { COUNT = (33 << 20) / sizeof(uint32_t) + 3, SIZE = COUNT * sizeof(uint32_t) };
  OWNED(queue) queue = test_queue();
  cl_mem native = cl.CreateBuffer(raw_queue_of(queue).place.context, CL_MEM_HOST_NO_ACCESS, SIZE, NULL, NULL);
  OWNED(buffer) x = adopt_on(queue, RAW_MEMORY, native, INTEROP_TRANSFER);
  uint32_t *written = malloc(SIZE), *read = calloc(1, SIZE);
  CHECK(written && read);
  for (uint32_t i = 0; i < COUNT; i++) written[i] = i;
  ASSERT_OK(interop_queue_write(queue, x, 0, SIZE, written));
  ASSERT_OK(interop_queue_read(queue, x, 4, SIZE - 4, read));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK(memcmp(read, written + 1, SIZE - 4) == 0);
  free(written);
  free(read);
}

/* OpenCL leaves this undefined for sub-buffers, so each driver has to show that it works. */
TEST(opencl_memory, overlapping_views_can_be_written_by_one_launch) {
  static const char source[] = "kernel void ends(global uint *left, global uint *right, global uint *whole, uint n) {\n"
                               "  const size_t i = get_global_id(0);\n"
                               "  left[i] += 10; left[n + i] += 20; right[n + i] += 30; whole[3 * n + i] += 40; }";
  const size_t alignment = interop_device_get_info(test_device())->view_alignment;
  const size_t part = alignment > BYTES ? alignment : BYTES;
  const uint32_t count = (uint32_t)(part / sizeof(uint32_t));
  OWNED(queue) queue = test_queue();
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_OPENCL_C, source, NULL);
  OWNED(kernel) kernel = kernel_of(program, "ends");
  OWNED(buffer) x = test_buffer(queue, 4 * (size_t)count, 1);
  OWNED(buffer) left = test_view(x, 0, 2 * part);
  OWNED(buffer) right = test_view(x, part, 2 * part);
  const interop_arg args[] = {interop_arg_buffer(left, INTEROP_READ_WRITE),
                              interop_arg_buffer(right, INTEROP_READ_WRITE), interop_arg_buffer(x, INTEROP_READ_WRITE),
                              interop_arg_value(&count, sizeof count)};
  for (uint32_t round = 1; round <= 2; round++) {
    ASSERT_OK(interop_queue_launch(queue, kernel, &(interop_range){1, {count}, {0}}, COUNT_OF(args), args));
    for (uint32_t i = 0; i < 4; i++) {
      OWNED(buffer) quarter = test_view(x, i * part, part);
      ASSERT_FILLED(queue, quarter, 1 + round * 10 * (i + 1));
    }
  }
}

TEST(opencl_memory, regions_that_overlap_in_a_launch_must_lie_an_alignment_apart) {
  const size_t alignment = interop_device_get_info(test_device())->view_alignment;
  if (alignment <= sizeof(uint32_t)) skip_test("the device takes any word's offset");
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, 2 * WORDS, 1);
  OWNED(buffer) first = test_region(x, 0, BYTES);
  OWNED(buffer) shifted = test_region(x, sizeof(uint32_t), BYTES);
  interop_kernel *sum = kernel_for(queue, "sum");
  const interop_range range = {.dimensions = 1, .global = {1}};
  const interop_arg read = interop_arg_buffer(shifted, INTEROP_READ);
  const interop_arg args[] = {interop_arg_buffer(first, INTEROP_WRITE), read, read};
  INVALID("align", interop_queue_launch(queue, sum, &range, COUNT_OF(args), args));
  ASSERT_FILLED(queue, x, 1);
}

TEST(opencl_memory, only_a_pinned_buffer_asks_for_host_memory) {
  static const uint32_t kinds[] = {0, INTEROP_BUFFER_PINNED_HOST, INTEROP_BUFFER_MANAGED};
  OWNED(queue) queue = test_queue();
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    OWNED(buffer) x = new_buffer(queue, BYTES, kinds[i]);
    cl_mem_flags flags = 0;
    CHECK_CL(cl.GetMemObjectInfo(span_of(x, queue, WRITE_ANEW).handle, CL_MEM_FLAGS, sizeof flags, &flags, NULL));
    CHECK_EQUAL((flags & CL_MEM_ALLOC_HOST_PTR) != 0, kinds[i] == INTEROP_BUFFER_PINNED_HOST);
  }
}

TEST(opencl_memory, a_handle_that_was_lent_is_never_reused) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  const struct raw_span kept = span_of(x, queue, INTEROP_READ);
  CHECK_CL(cl.RetainMemObject(kept.handle));
  drop_buffer(&x);
  ASSERT_OK(interop_queue_wait(queue));
  OWNED(buffer) next = test_buffer(queue, WORDS, 2);
  ASSERT_RAW_FILLED(raw_queue_of(queue), kept, 1);
  CHECK_CL(cl.ReleaseMemObject(kept.handle));
}

static cl_uint count_maps(cl_mem memory) {
  cl_uint count = 0;
  CHECK_CL(cl.GetMemObjectInfo(memory, CL_MEM_MAP_COUNT, sizeof count, &count, NULL));
  return count;
}

TEST(opencl_memory, that_is_pinned_is_mapped_in_place_but_for_a_region) {
  if (device_is_named("Oclgrind")) skip_test("the driver doesn't count maps");
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = new_buffer(queue, BYTES, INTEROP_BUFFER_PINNED_HOST);
  OWNED(buffer) region = test_region(x, 0, BYTES / 2);
  test_fill(queue, x, 1);
  cl_mem native = span_of(x, queue, INTEROP_READ).handle;
  void *data = NULL;
  ASSERT_OK(interop_buffer_map(region, INTEROP_READ, &data));
  CHECK_EQUAL(count_maps(native), 0);
  ASSERT_OK(interop_buffer_unmap(region, data));
  ASSERT_OK(interop_buffer_map(x, INTEROP_READ, &data));
  CHECK_EQUAL(count_maps(native), 1);
  ASSERT_OK(interop_buffer_unmap(x, data));
}

TEST(opencl_memory, regions_of_pointer_memory_may_overlap_at_any_distance) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = NULL;
  if (interop_buffer_create(queue, 3, sizeof(uint32_t), INTEROP_BUFFER_POINTER, &x) == INTEROP_ERROR_UNSUPPORTED)
    skip_test("the driver has no pointers");
  OWNED(buffer) first = test_region(x, 0, 8);
  OWNED(buffer) shifted = test_region(x, 4, 8);
  uint32_t words[] = {1, 20, 300};
  const interop_arg read = interop_arg_buffer(shifted, INTEROP_READ);
  const interop_arg args[] = {interop_arg_buffer(first, INTEROP_WRITE), read, read};
  ASSERT_OK(interop_queue_write(queue, x, 0, sizeof words, words));
  ASSERT_OK(interop_queue_launch(queue, kernel_for(queue, "sum"), &(interop_range){1, {1}, {0}}, COUNT_OF(args), args));
  read_now(queue, x, words);
  CHECK(words[0] == 40 && words[1] == 20 && words[2] == 300);
}
