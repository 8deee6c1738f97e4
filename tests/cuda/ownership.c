/* One rule of ownership for every kind of handle. On the double, any later use of a destroyed handle ends the test. */
#include "suite.h"

CUDA_SUITE(ownership);

static const struct kind {
  const char *name;
  enum raw_kind raw;
  enum cuda_double_kind counted;
  bool names_its_context; /* the driver can tell which context it belongs to */
} kinds[] = {
    {"context", RAW_CONTEXT, CUDA_DOUBLE_CONTEXT, false}, {"stream", RAW_QUEUE, CUDA_DOUBLE_STREAM, true},
    {"memory", RAW_MEMORY, CUDA_DOUBLE_MEMORY, true},     {"event", RAW_EVENT, CUDA_DOUBLE_EVENT, false},
    {"module", RAW_PROGRAM, CUDA_DOUBLE_MODULE, false},   {"function", RAW_KERNEL, CUDA_DOUBLE_FUNCTION, false},
};
#define EACH_KIND(kind) for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) /* NOLINT */

union object {
  void *any;
  interop_context *context;
  interop_queue *queue;
  interop_buffer *buffer;
  interop_event *event;
  interop_program *program;
  interop_kernel *kernel;
};

/* A handle made in `place`, with the arguments that wrap it for `queue`. */
static struct raw_adoption make(enum raw_kind kind, struct raw_place place, interop_queue *queue,
                                interop_ownership ownership) {
  struct raw_adoption made = {NULL, ownership, test_context(), place.device, queue, SIZE, INTEROP_READ_WRITE, NULL};
  switch (kind) {
  case RAW_CONTEXT: made.handle = new_context(); break;
  case RAW_QUEUE: made.handle = raw()->queue_create(place); break;
  case RAW_MEMORY: made.handle = raw()->memory_create(place, SIZE); break;
  case RAW_EVENT: made.handle = raw()->event_record(raw_queue_of(queue)); break;
  case RAW_PROGRAM: made.handle = raw()->program_create(place); break;
  default: made.handle = raw()->kernel_create(place, made.program = raw()->program_create(place));
  }
  return made;
}

static void add_through(interop_queue *queue, interop_kernel *kernel, interop_buffer *buffer) {
  test_fill(queue, buffer, 40);
  ASSERT_OK(test_launch(queue, kernel, buffer, 2));
  ASSERT_FILLED(queue, buffer, 42);
}

/* Runs a kernel in a way that involves the object, and releases it. */
static void use_and_release(enum raw_kind kind, union object object, interop_queue *ordinary) {
  interop_queue *queue = kind == RAW_QUEUE     ? object.queue
                         : kind == RAW_CONTEXT ? queue_on(object.context, test_device())
                                               : interop_queue_retain(ordinary);
  interop_buffer *buffer = kind == RAW_MEMORY ? object.buffer : test_buffer(queue, COUNT, 0);
  interop_kernel *kernel = object.kernel;
  if (kind == RAW_PROGRAM)
    ASSERT_OK(interop_kernel_create(object.program, "add", &kernel));
  else if (kind != RAW_KERNEL)
    kernel = test_kernel(interop_queue_get_context(queue), "add");
  if (kind == RAW_EVENT) ASSERT_OK(interop_queue_depend_on(queue, object.event));
  add_through(queue, kernel, buffer);

  interop_kernel_release(kernel);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
  if (kind == RAW_EVENT) interop_event_release(object.event);
  if (kind == RAW_PROGRAM) interop_program_release(object.program);
  if (kind == RAW_CONTEXT) interop_context_release(object.context);
  ASSERT_OK(interop_queue_wait(ordinary));
}

static void *native_of(enum raw_kind kind, union object object, interop_queue *queue) {
  void *native = NULL;
  if (kind == RAW_MEMORY) return (void *)address_of(object.buffer, queue, INTEROP_READ);
  ASSERT_OK(raw()->get_native(kind, object.any, test_device(), &native));
  return native;
}

static void wrap_use_and_release(const struct kind *kind, const struct raw_adoption *made) {
  union object object = {0};
  ASSERT_OK(raw()->adopt(kind->raw, made, &object));
  cr_assert_eq(native_of(kind->raw, object, made->queue), made->handle, "%s", kind->name);
  use_and_release(kind->raw, object, made->queue);
}

/* Checks that the caller still owns the handle, by destroying it. */
static void destroy(const struct kind *kind, struct raw_place place, const struct raw_adoption *made) {
  if (fake) cr_assert(fake->is_live(kind->counted, made->handle), "the %s is gone", kind->name);
  raw()->destroy(place, kind->raw, made->handle);
  if (made->program) raw()->destroy(place, RAW_PROGRAM, made->program);
}

Test(ownership, a_borrowed_handle_round_trips_and_stays_with_its_owner) {
  interop_queue *queue = test_queue();
  const struct raw_place place = raw_queue_of(queue).place;
  EACH_KIND(kind) {
    const struct raw_adoption made = make(kind->raw, place, queue, INTEROP_BORROW);
    wrap_use_and_release(kind, &made);
    wrap_use_and_release(kind, &made);
    destroy(kind, place, &made);
  }
  if (fake) CHECK_EQUAL(fake->abandoned(), 0);
  interop_queue_release(queue);
}

Test(ownership, a_transferred_handle_is_destroyed_once) {
  interop_queue *queue = test_queue();
  const struct raw_place place = raw_queue_of(queue).place;
  EACH_KIND(kind) {
    const struct raw_adoption made = make(kind->raw, place, queue, INTEROP_TRANSFER);
    wrap_use_and_release(kind, &made);
    if (kind->raw == RAW_KERNEL) destroy(kind, place, &made); /* it lives and ends with its module */
    if (fake) cr_assert_not(fake->is_live(kind->counted, made.handle), "the %s has leaked", kind->name);
  }
  interop_queue_release(queue);
}

Test(ownership, a_refused_transfer_leaves_the_handle_with_the_caller) {
  interop_queue *queue = test_queue();
  const struct raw_place place = raw_queue_of(queue).place;
  EACH_KIND(kind) {
    const struct raw_adoption made = make(kind->raw, place, queue, INTEROP_TRANSFER);
    ASSERT_ERROR(INVALID_ARGUMENT, "NULL", raw()->adopt(kind->raw, &made, NULL));
    destroy(kind, place, &made);
  }
  interop_queue_release(queue);
}

Test(ownership, a_transfer_that_fails_in_any_driver_call_leaves_the_handle_with_the_caller) {
  require_double();
  interop_queue *queue = test_queue();
  const struct raw_place place = raw_queue_of(queue).place;
  size_t failures = 0;
  EACH_KIND(kind) {
    const struct raw_adoption made = make(kind->raw, place, queue, INTEROP_TRANSFER);
    union object object = {0};
    for (size_t nth = 1;; nth++, failures++) {
      fake->fail_call(NULL, nth, CUDA_ERROR_UNKNOWN);
      if (raw()->adopt(kind->raw, &made, &object) == INTEROP_OK) break;
      cr_assert(fake->failed_call() && !object.any && fake->is_live(kind->counted, made.handle), "%s", kind->name);
    }
    fake->fail_call(NULL, 0, CUDA_SUCCESS);
    use_and_release(kind->raw, object, queue);
  }
  CHECK(failures >= 3);
  interop_queue_release(queue);
}

Test(ownership, a_handle_of_another_context_is_refused_and_stays_with_the_caller) {
  interop_queue *queue = test_queue();
  const struct raw_place elsewhere = {test_device(), new_context()};
  EACH_KIND(kind) {
    if (!kind->names_its_context) continue;
    const struct raw_adoption made = make(kind->raw, elsewhere, queue, INTEROP_TRANSFER);
    union object object = {0};
    ASSERT_ERROR(CONTEXT_MISMATCH, "context", raw()->adopt(kind->raw, &made, &object));
    CHECK(!object.any);
    destroy(kind, elsewhere, &made);
  }
  interop_queue_release(queue);
}

Test(ownership, a_borrowed_stream_can_be_destroyed_right_after_the_release) {
  enter_primary();
  CUstream stream = new_stream();
  interop_queue *borrowed = borrow_stream(stream), *other = test_queue();
  interop_kernel *add = test_kernel(test_context(), "add");
  interop_buffer *kept = test_buffer(borrowed, COUNT, 0), *dropped = test_buffer(borrowed, COUNT, 0);
  add_through(borrowed, add, kept);

  struct hold *hold = hold_stream(stream);
  ASSERT_OK(test_launch(borrowed, add, kept, 1));
  ASSERT_OK(test_launch(borrowed, add, dropped, 1));
  interop_queue_release(borrowed);
  CU(cuStreamDestroy(stream));
  ASSERT_OK(test_launch(other, add, kept, 1));
  interop_buffer_release(dropped);
  let_go(hold);
  ASSERT_FILLED(other, kept, 44);
  interop_buffer_release(kept);
  interop_kernel_release(add);
  interop_queue_release(other);
}

Test(ownership, what_is_released_under_unfinished_work_is_destroyed_after_it) {
  enter_primary();
  interop_queue *queue = test_queue();
  CUstream stream = stream_of(queue);
  const CUdeviceptr address = new_words(stream, 0);
  interop_buffer *transferred = wrap_words(queue, address, INTEROP_TRANSFER), *result = test_buffer(queue, COUNT, 0);
  interop_kernel *add = test_kernel(test_context(), "add");
  add_through(queue, add, transferred);
  ASSERT_OK(interop_queue_copy(queue, result, 0, transferred, 0, SIZE));

  struct hold *hold = hold_stream(stream);
  ASSERT_OK(test_launch(queue, add, transferred, 1));
  ASSERT_OK(interop_queue_copy(queue, result, 0, transferred, 0, SIZE));
  interop_buffer_release(transferred);
  interop_kernel_release(add);
  if (fake) CHECK_EQUAL(fake->live(CUDA_DOUBLE_MODULE), 1);
  let_go(hold);
  ASSERT_FILLED(queue, result, 43);
  if (fake) CHECK(fake->live(CUDA_DOUBLE_MODULE) == 0 && !fake->is_live(CUDA_DOUBLE_MEMORY, (void *)address));
  interop_buffer_release(result);
  interop_queue_release(queue);
}

Test(ownership, transferred_memory_of_each_sort_is_freed_by_its_own_call) {
  enter_primary();
  interop_queue *queue = test_queue();
  interop_kernel *add = test_kernel(test_context(), "add");
  CUdeviceptr addresses[3] = {0};
  void *pinned = NULL;
  CU(cuMemAllocManaged(&addresses[0], SIZE, CU_MEM_ATTACH_GLOBAL));
  CU(cuMemAllocAsync(&addresses[1], SIZE, stream_of(queue)));
  CU(cuMemHostAlloc(&pinned, SIZE, CU_MEMHOSTALLOC_DEVICEMAP));
  addresses[2] = (CUdeviceptr)pinned;
  for (size_t i = 0; i < COUNT_OF(addresses); i++) {
    interop_buffer *buffer = wrap_words(queue, addresses[i], INTEROP_TRANSFER);
    add_through(queue, add, buffer);
    interop_buffer_release(buffer);
    ASSERT_OK(interop_queue_wait(queue));
    if (fake) CHECK(!fake->is_live(CUDA_DOUBLE_MEMORY, (void *)addresses[i]));
  }
  interop_kernel_release(add);
  interop_queue_release(queue);
}
