/* The one rule of ownership, for every kind of object. Where a driver can't report a handle's count, a test driver that
 * fails on a leak or a second destroy gives the verdict. */
#include "objects.h"

SUITE(ownership);

/* A driver may drop a finished command's references a moment after the wait for it has returned. */
static void check_references(const struct specimen *specimen, long expected) {
  for (int i = 0; i < 5000 && specimen_references(specimen) > expected; i++) usleep(1000);
  const long count = specimen_references(specimen);
  if (count != RAW_UNKNOWN && count != expected)
    fail_test(__FILE__, __LINE__, "a handle of kind %d has %ld references, not %ld", specimen->kind, count, expected);
}

/* Drivers keep a queue's last command, and what it used, until the next one. */
static void settle(interop_queue *queue) {
  OWNED(buffer) scratch = test_buffer(queue, WORDS, 0);
  ASSERT_OK(interop_queue_wait(queue));
}

static void adopt_use_and_release(interop_queue *queue, const struct specimen *specimen) {
  void *object = specimen_adopt(specimen), *native = NULL;
  ASSERT_OK(object_get_native(queue, specimen->kind, object, &native));
  CHECK(native == specimen->handle);
  CHECK(object_retain(specimen->kind, object) == object);
  object_release(specimen->kind, object);
  object_use(queue, specimen->kind, object);
  object_release(specimen->kind, object);
  settle(queue);
}

TEST(ownership, borrowing_leaves_the_handle_as_it_was) {
  OWNED(queue) queue = test_queue();
  FOR_EACH_KIND(kind) {
    const struct specimen specimen = specimen_create(queue, kind, INTEROP_BORROW);
    adopt_use_and_release(queue, &specimen);
    check_references(&specimen, 1);
    specimen_use(&specimen);
    specimen_destroy(&specimen, true);
  }
}

TEST(ownership, a_transfer_ends_in_exactly_one_native_release) {
  OWNED(queue) queue = test_queue();
  const bool counted = raw()->retain != NULL;
  FOR_EACH_KIND(kind) {
    const struct specimen specimen = specimen_create(queue, kind, INTEROP_TRANSFER);
    if (counted) raw()->retain(kind, specimen.handle);
    void *object = specimen_adopt(&specimen);
    object_use(queue, kind, object);
    object_release(kind, object);
    ASSERT_OK(interop_queue_wait(queue));
    if (counted) settle(queue);
    check_references(&specimen, counted);
    specimen_destroy(&specimen, counted);
  }
}

TEST(ownership, a_refused_transfer_leaves_the_handle_with_the_caller) {
  OWNED(queue) queue = test_queue();
  FOR_EACH_KIND(kind) {
    struct specimen specimen = specimen_create(queue, kind, INTEROP_TRANSFER);
    void *object = NULL;
    ASSERT_ERROR(INVALID_ARGUMENT, "NULL", raw()->adopt(kind, &specimen.adoption, NULL));
    specimen.adoption.ownership = (interop_ownership)2;
    ASSERT_ERROR(INVALID_ARGUMENT, "ownership", raw()->adopt(kind, &specimen.adoption, (void *)&object));
    specimen.adoption.ownership = INTEROP_TRANSFER;
    specimen.adoption.access = INTEROP_READ | INTEROP_ON_HOST;
    if (kind == RAW_MEMORY)
      ASSERT_ERROR(INVALID_ARGUMENT, "access", raw()->adopt(kind, &specimen.adoption, (void *)&object));
    CHECK(!object);
    settle(queue);
    check_references(&specimen, 1);
    specimen_use(&specimen);
    specimen_destroy(&specimen, true);
  }
}

TEST(ownership, a_handle_of_another_context_is_refused_where_the_driver_can_tell) {
  const interop_backend backend = test_backend();
  OWNED(queue) queue = test_queue();
  OWNED(queue) elsewhere = queue_elsewhere();
  FOR_EACH_KIND(kind) {
    const bool can_tell = backend == INTEROP_BACKEND_OPENCL || (backend == INTEROP_BACKEND_CUDA && kind == RAW_QUEUE);
    if (kind == RAW_CONTEXT || !(can_tell || kind == RAW_MEMORY)) continue;
    const struct specimen specimen = specimen_create(elsewhere, kind, INTEROP_TRANSFER);
    const struct raw_adoption wrong = adoption_on(queue, specimen.handle, INTEROP_TRANSFER);
    void *object = NULL;
    ASSERT_ERROR(CONTEXT_MISMATCH, "context", raw()->adopt(kind, &wrong, (void *)&object));
    CHECK(!object);
    specimen_use(&specimen);
    specimen_destroy(&specimen, true);
  }
}

TEST(ownership, the_owner_of_a_counted_handle_may_release_first) {
  if (!raw()->retain) skip_test("the driver counts no references");
  OWNED(queue) queue = test_queue();
  FOR_EACH_KIND(kind) {
    const struct specimen specimen = specimen_create(queue, kind, INTEROP_BORROW);
    void *object = specimen_adopt(&specimen);
    specimen_destroy(&specimen, true);
    object_use(queue, kind, object);
    raw()->retain(kind, specimen.handle);
    object_release(kind, object);
    settle(queue);
    check_references(&specimen, 1);
    raw()->destroy(specimen.place, kind, specimen.handle);
  }
}

TEST(ownership, get_native_lends_one_handle_that_ends_with_its_object) {
  OWNED(queue) queue = test_queue();
  FOR_EACH_KIND(kind) {
    void *object = object_create(queue, kind);
    struct specimen lent = {.kind = kind, .place = raw_queue_of(queue).place};
    ASSERT_OK(object_get_native(queue, kind, object, &lent.handle));
    CHECK(lent.handle);
    if (kind == RAW_CONTEXT) lent.place.context = lent.handle;
    settle(queue);
    const long before = specimen_references(&lent);
    for (int i = 0; i < 100; i++) {
      void *native = NULL;
      ASSERT_OK(object_get_native(queue, kind, object, &native));
      CHECK(native == lent.handle);
    }
    CHECK(specimen_references(&lent) <= before);
    specimen_use(&lent);

    /* Memory that the library owns goes back to a pool. */
    const bool watch = raw()->retain && kind != RAW_MEMORY;
    if (watch) raw()->retain(kind, lent.handle);
    object_release(kind, object);
    if (!watch) continue;
    settle(queue);
    check_references(&lent, 1);
    specimen_destroy(&lent, true);
  }
}

static void submit_use(interop_queue *queue, enum raw_kind kind, void *object, interop_buffer *result) {
  OWNED(kernel)
  kernel = kind == RAW_PROGRAM ? kernel_of(object, "add") : interop_kernel_retain(kind == RAW_KERNEL ? object : NULL);
  if (kind == RAW_EVENT) ASSERT_OK(interop_queue_depend_on(queue, object));
  interop_buffer *x = kind == RAW_MEMORY ? object : result;
  test_fill(queue, x, 1);
  run_kernel(queue, "slow_add", x, 2);
  ASSERT_OK(test_launch(queue, kernel ? kernel : kernel_for(queue, "add"), x, 4));
  if (x != result) copy_all(queue, result, x);
}

static const enum raw_kind used_by_commands[] = {RAW_MEMORY, RAW_EVENT, RAW_PROGRAM, RAW_KERNEL};

TEST(ownership, what_the_library_owns_can_be_released_while_work_on_it_is_held_or_running) {
  OWNED(queue) queue = test_queue();
  for (size_t i = 0; i < 2 * COUNT_OF(used_by_commands); i++) {
    const enum raw_kind kind = used_by_commands[i / 2];
    void *object = object_create(queue, kind);
    OWNED(buffer) result = new_buffer(queue, BYTES, 0);
    struct gate *gate = i % 2 ? gate_close(queue, NULL) : NULL;
    submit_use(queue, kind, object, result);
    object_release(kind, object);
    if (gate) gate_open(gate);
    ASSERT_FILLED(queue, result, 7);
  }
}

TEST(ownership, transferred_memory_is_destroyed_after_its_work) {
  OWNED(queue) queue = test_queue();
  const struct specimen memory = specimen_create(queue, RAW_MEMORY, INTEROP_TRANSFER);
  const long kept = raw()->retain != NULL;
  if (kept) raw()->retain(RAW_MEMORY, memory.handle);
  OWNED(buffer) x = specimen_adopt(&memory);
  OWNED(buffer) result = new_buffer(queue, BYTES, 0);
  struct gate *gate = gate_close(queue, NULL);
  submit_use(queue, RAW_MEMORY, x, result);
  drop_buffer(&x);
  CHECK(specimen_references(&memory) == RAW_UNKNOWN || specimen_references(&memory) > kept);
  gate_open(gate);
  ASSERT_FILLED(queue, result, 7);
  check_references(&memory, kept);
  specimen_destroy(&memory, kept);
}

TEST(ownership, a_borrowed_handle_is_not_needed_after_the_release_of_its_object) {
  OWNED(queue) queue = test_queue();
  kernel_for(queue, "add");
  for (size_t i = 0; i < COUNT_OF(used_by_commands); i++) {
    const struct specimen specimen = specimen_create(queue, used_by_commands[i], INTEROP_BORROW);
    const struct raw_queue native = raw_queue_of(queue);
    void *object = specimen_adopt(&specimen);
    OWNED(buffer) result = new_buffer(queue, BYTES, 0);
    const pthread_t opener = open_soon(gate_close(queue, NULL));
    submit_use(queue, specimen.kind, object, result);
    object_release(specimen.kind, object);
    /* An event's release leaves later commands in the backlog, whose thread is then still using the native queue. */
    if (!raw()->retain && specimen.kind != RAW_EVENT) raw()->finish(native);
    specimen_destroy(&specimen, true);
    ASSERT_FILLED(queue, result, 7);
    join_thread(opener);
  }
}

TEST(ownership, a_borrowed_context_can_be_destroyed_as_soon_as_it_is_released) {
  OWNED(queue) outside = test_queue();
  const struct specimen specimen = specimen_create(outside, RAW_CONTEXT, INTEROP_BORROW);
  OWNED(context) context = specimen_adopt(&specimen);
  OWNED(queue) queue = queue_on(context, test_device());
  OWNED(kernel) slow_add = test_kernel(context, "slow_add");
  OWNED(buffer) x = test_buffer(outside, WORDS, 1);
  ASSERT_OK(test_launch(queue, slow_add, x, 1));
  host_mix(queue, x, 3);
  ASSERT_FILLED(outside, x, mixed(2, 3));
  ASSERT_OK(test_launch(queue, slow_add, x, 1));
  drop_buffer(&x);
  drop_kernel(&slow_add);
  drop_queue(&queue);
  drop_context(&context);
  /* A counted context stays retained until its work is done and some wait has collected what that work used. */
  for (int i = 0; raw()->retain && i < 5000 && specimen_references(&specimen) > 1; i++) {
    usleep(1000);
    ASSERT_OK(interop_queue_wait(outside));
  }
  check_references(&specimen, 1);
  specimen_destroy(&specimen, true);
  settle(outside);
}

TEST(ownership, adopted_memory_has_the_same_bytes_on_both_sides) {
  OWNED(queue) queue = test_queue();
  OWNED(queue) other = test_queue();
  const struct raw_queue native = raw_queue_of(queue);
  struct specimen memory = specimen_create(queue, RAW_MEMORY, INTEROP_BORROW);
  const struct raw_span span = {memory.handle, 0};
  raw()->fill(native, span, BYTES, 1);
  raw()->launch(native, native_kernel_for(queue, "slow_add"), memory.handle, WORDS, 1);
  OWNED(buffer) x = specimen_adopt(&memory);
  CHECK_EQUAL(interop_buffer_get_size(x), BYTES);
  ASSERT_FILLED(other, x, 2);
  run_kernel(other, "slow_add", x, 1);
  drop_buffer(&x);
  ASSERT_RAW_FILLED(native, span, 3);

  memory.adoption.access = INTEROP_READ;
  x = specimen_adopt(&memory);
  ASSERT_ERROR(INVALID_ARGUMENT, "read-only", test_launch(queue, kernel_for(queue, "add"), x, 1));
  ASSERT_FILLED(queue, x, 3);
  drop_buffer(&x);
  specimen_destroy(&memory, true);
}

TEST(ownership, two_buffers_around_one_memory_are_two_objects_with_no_order_between_them) {
  OWNED(queue) queue = test_queue();
  OWNED(queue) other = test_queue();
  const struct specimen memory = specimen_create(queue, RAW_MEMORY, INTEROP_BORROW);
  OWNED(buffer) first = specimen_adopt(&memory);
  test_fill(queue, first, 1);
  OWNED(buffer) second = specimen_adopt(&memory);
  CHECK(first != second);
  ASSERT_FILLED(other, second, 1);
  struct gate *gate = gate_close(queue, first);
  gate_wait_until_reached(gate);
  ASSERT_FILLED(other, second, 1);
  gate_open(gate);
  drop_buffer(&first);
  drop_buffer(&second);
  ASSERT_OK(interop_queue_wait(queue));
  specimen_destroy(&memory, true);
}
