/* What signals and waits do with their buffers. These use no semaphore, so they run on a GPU too. */
#include "other_side.h"

CUDA_SUITE(hand_overs);
CUDA_SUITE(provoking_hand_overs);

TEST_ON_BOTH(hand_overs, bring_what_the_host_wrote_and_make_its_copy_stale) {
  for (enum origin origin = 0; origin < ORIGINS; origin++) {
    struct other_side other;
    interop_buffer *buffer = share(queue, origin, SIZE, &other);
    for (uint32_t round = 10; round < 40; round += 10) {
      fill_on_host(buffer, round);
      hand_over(queue, buffer, INTEROP_READ_WRITE);
      ASSERT_OTHER_SIDE_SEES(other, 0, round);
      other_side_fill(other, 0, round + 1);
      take_back(queue, buffer, INTEROP_WRITE);
      CHECK_EQUAL(first_word_on_host(buffer), round + 1);
    }
    stop_sharing(buffer, other);
  }
}

/* The signal and the wait go to `through`, which may be any queue. */
static void check_copy_elsewhere(interop_queue *home, interop_queue *elsewhere, interop_queue *through) {
  for (enum origin origin = 0; origin < ORIGINS; origin++) {
    struct other_side other;
    interop_buffer *buffer = share(home, origin, SIZE, &other);
    test_fill(elsewhere, buffer, 2);
    hand_over(through, buffer, INTEROP_READ);
    ASSERT_OTHER_SIDE_SEES(other, 0, 2);
    ASSERT_FILLED(elsewhere, buffer, 2);
    hand_over(through, buffer, INTEROP_WRITE);
    other_side_fill(other, 0, 3);
    take_back(through, buffer, INTEROP_WRITE);
    ASSERT_FILLED(elsewhere, buffer, 3);
    stop_sharing(buffer, other);
  }
}

Test(hand_overs, bring_what_the_other_backend_wrote_and_make_its_copy_stale) {
  interop_queue *opencl = opencl_twin_queue(), *cuda = test_queue();
  check_copy_elsewhere(cuda, opencl, cuda);
  check_copy_elsewhere(opencl, cuda, opencl);
  interop_queue_release(cuda);
  interop_queue_release(opencl);
}

Test(hand_overs, bring_what_another_gpu_wrote_and_make_its_copy_stale) {
  interop_queue *second = queue_on(NULL, cuda_device(1)), *first = test_queue();
  check_copy_elsewhere(first, second, first);
  interop_queue_release(first);
  interop_queue_release(second);
}

TEST_ON_BOTH(hand_overs, through_a_queue_of_another_context_never_use_that_queues_own_copy) {
  interop_queue *away = test_queue_elsewhere();
  check_copy_elsewhere(queue, away, away);
  interop_queue_release(away);
}

Test(hand_overs, keep_copies_if_the_other_side_only_read) {
  require_double();
  struct other_side other;
  interop_queue *queue = test_queue();
  interop_buffer *buffer = share(queue, IMPORTED, SIZE, &other);
  CHECK_EQUAL(first_word_on_host(buffer), 1);
  const size_t copies = fake->calls("cuMemcpyAsync");
  hand_over(queue, buffer, INTEROP_READ);
  take_back(queue, buffer, INTEROP_READ);
  CHECK_EQUAL(first_word_on_host(buffer), 1);
  CHECK_EQUAL(fake->calls("cuMemcpyAsync"), copies);
  stop_sharing(buffer, other);
  interop_queue_release(queue);
}

TEST_ON_BOTH(hand_overs, never_put_an_older_copy_over_what_the_other_side_wrote) {
  for (enum origin origin = 0; origin < ORIGINS; origin++) {
    struct other_side other;
    interop_buffer *buffer = share(queue, origin, SIZE, &other);
    fill_on_host(buffer, 2);
    hand_over(queue, buffer, INTEROP_WRITE | INTEROP_DISCARD);
    other_side_fill(other, 0, 3);
    take_back(queue, buffer, INTEROP_WRITE);
    ASSERT_FILLED(queue, buffer, 3);

    /* The same when the other side writes unasked. */
    fill_on_host(buffer, 4);
    other_side_fill(other, 0, 5);
    take_back(queue, buffer, INTEROP_WRITE);
    ASSERT_FILLED(queue, buffer, 5);
    CHECK_EQUAL(first_word_on_host(buffer), 5);
    stop_sharing(buffer, other);
  }
}

TEST_ON_BOTH(hand_overs, of_a_region_concern_only_its_bytes) {
  for (enum origin origin = 0; origin < ORIGINS; origin++) {
    struct other_side other;
    interop_buffer *buffer = share(queue, origin, 2 * SIZE, &other);
    interop_buffer *kept = test_region(buffer, 0, SIZE), *lent = test_region(buffer, SIZE, SIZE);
    fill_on_host(buffer, 2);
    hand_over(queue, lent, INTEROP_READ_WRITE);
    ASSERT_OTHER_SIDE_SEES(other, 0, 1);
    ASSERT_OTHER_SIDE_SEES(other, SIZE, 2);
    other_side_fill(other, SIZE, 3);
    take_back(queue, lent, INTEROP_WRITE);
    CHECK(first_word_on_host(kept) == 2 && first_word_on_host(lent) == 3);
    ASSERT_FILLED(queue, kept, 2);
    interop_buffer_release(kept);
    interop_buffer_release(lent);
    stop_sharing(buffer, other);
  }
}

/* A kernel gets such a region in memory of its own, even at home. */
TEST_ON_BOTH(hand_overs, of_a_region_that_is_not_aligned_use_the_shared_memory) {
  interop_kernel *add = test_kernel(interop_queue_get_context(queue), "add");
  for (enum origin origin = 0; origin < ORIGINS; origin++) {
    struct other_side other;
    interop_buffer *buffer = share(queue, origin, 2 * SIZE, &other), *region = test_region(buffer, 4, SIZE);
    ASSERT_OK(test_launch(queue, add, region, 1));
    hand_over(queue, region, INTEROP_READ_WRITE);
    ASSERT_OTHER_SIDE_SEES(other, 4, 2);
    other_side_fill(other, 4, 10);
    take_back(queue, region, INTEROP_WRITE);
    ASSERT_OK(test_launch(queue, add, region, 1));
    ASSERT_FILLED(queue, region, 11);
    interop_buffer_release(region);
    stop_sharing(buffer, other);
  }
  interop_kernel_release(add);
}

TEST_ON_BOTH(hand_overs, of_a_view_keep_the_rest_of_its_parent) {
  struct other_side other;
  interop_buffer *buffer = share(queue, IMPORTED, 2 * SIZE, &other), *view = test_view(buffer, SIZE, SIZE);
  fill_on_host(buffer, 2);
  hand_over(queue, view, INTEROP_WRITE | INTEROP_DISCARD);
  other_side_fill(other, SIZE, 3);
  take_back(queue, view, INTEROP_WRITE | INTEROP_DISCARD);
  CHECK(first_word_on_host(buffer) == 2 && first_word_on_host(view) == 3);
  interop_buffer_release(view);
  stop_sharing(buffer, other);
}

Test(hand_overs, take_several_buffers_and_wrapped_pointers) {
  struct other_side other;
  interop_queue *queue = test_queue();
  interop_buffer *imported = share(queue, IMPORTED, SIZE, &other);
  const CUdeviceptr address = new_words(stream_of(queue), 1);
  interop_buffer *wrapped = wrap_words(queue, address, INTEROP_TRANSFER);
  const interop_arg both[] = {interop_arg_buffer(imported, INTEROP_READ),
                              interop_arg_buffer(wrapped, INTEROP_READ_WRITE)};
  fill_on_host(imported, 2);
  fill_on_host(wrapped, 3);
  ASSERT_OK(interop_queue_signal_semaphore(queue, NULL, 0, 2, both));
  ASSERT_OK(interop_queue_wait(queue));
  ASSERT_OTHER_SIDE_SEES(other, 0, 2);
  ASSERT_RAW_FILLED(other.stream, address, 3);
  CU(cuMemcpyDtoDAsync(address, other.start, SIZE, other.stream));
  CU(cuStreamSynchronize(other.stream));
  ASSERT_OK(interop_queue_wait_semaphore(queue, NULL, 0, 2, both));
  CHECK_EQUAL(first_word_on_host(wrapped), 2);
  interop_buffer_release(wrapped);
  stop_sharing(imported, other);
  interop_queue_release(queue);
}

TEST_ON_BOTH(hand_overs, take_wrapped_host_memory) {
  static uint32_t array[COUNT];
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_make_from_host(array, COUNT, sizeof *array, INTEROP_READ_WRITE, &buffer));
  test_fill(queue, buffer, 2);
  hand_over(queue, buffer, INTEROP_READ_WRITE);
  ASSERT_WORDS(array, COUNT, 2);
  for (size_t i = 0; i < COUNT; i++) array[i] = 3;
  take_back(queue, buffer, INTEROP_WRITE);
  ASSERT_FILLED(queue, buffer, 3);
  interop_buffer_release(buffer);
}

TEST_ON_BOTH(hand_overs, let_the_other_side_be_the_first_to_write) {
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_create(queue, COUNT, sizeof(uint32_t), INTEROP_BUFFER_SHAREABLE, &buffer));
  const struct other_side other = other_side_of(buffer);
  other_side_fill(other, 0, 2);
  take_back(queue, buffer, INTEROP_WRITE);
  CHECK_EQUAL(first_word_on_host(buffer), 2);
  stop_sharing(buffer, other);
}

static void use(interop_queue *queue, interop_buffer *buffer, uint32_t access, interop_buffer *scratch) {
  const bool writes = access & INTEROP_WRITE;
  ASSERT_OK(interop_queue_copy(queue, writes ? buffer : scratch, 0, writes ? scratch : buffer, 0, SIZE));
}

/* One of the two is held on its device, and the other must wait for it if, and only if, they conflict. */
static void check_order(bool hand_over_is_first, uint32_t ours, uint32_t theirs) {
  struct other_side other;
  interop_queue *first = test_queue(), *second = test_queue();
  interop_buffer *buffer = share(first, EXPORTED, SIZE, &other), *scratch = test_buffer(first, COUNT, 1);
  use(first, buffer, ours, scratch);
  struct hold *hold = hold_queue(first);
  if (hand_over_is_first) {
    take_back(first, buffer, theirs);
    use(second, buffer, ours, scratch);
  } else {
    use(first, buffer, ours, scratch);
    ASSERT_OK(interop_queue_signal_semaphore(second, NULL, 0, ONE_BUFFER(buffer, theirs)));
  }
  interop_event *event = test_event(second);
  const bool conflict = (ours | theirs) & INTEROP_WRITE;
  if (!conflict) poll_until_finished(event);
  CHECK_EQUAL(has_finished(event), !conflict);
  let_go(hold);
  ASSERT_OK(interop_event_wait(event));
  interop_event_release(event);
  interop_buffer_release(scratch);
  stop_sharing(buffer, other);
  interop_queue_release(second);
  interop_queue_release(first);
}

Test(hand_overs, a_signal_follows_the_uses_on_other_queues_that_conflict) {
  check_order(false, INTEROP_WRITE, INTEROP_READ);
  check_order(false, INTEROP_READ, INTEROP_WRITE);
  check_order(false, INTEROP_WRITE, INTEROP_WRITE);
  check_order(false, INTEROP_READ, INTEROP_READ);
}

Test(hand_overs, later_uses_on_other_queues_follow_a_wait) {
  check_order(true, INTEROP_READ, INTEROP_WRITE);
  check_order(true, INTEROP_WRITE, INTEROP_READ);
}

TEST_ON_BOTH(hand_overs, wait_in_the_backlog_and_hold_their_buffers) {
  struct other_side other;
  interop_queue *writer = sibling_of(queue);
  interop_buffer *buffer = share(queue, IMPORTED, SIZE, &other);
  struct gate *gate = gate_close(writer, NULL);
  test_fill(writer, buffer, 2);
  ASSERT_OK(interop_queue_signal_semaphore(queue, NULL, 0, ONE_BUFFER(buffer, INTEROP_READ)));
  take_back(queue, buffer, INTEROP_READ);
  interop_buffer_release(buffer);
  interop_event *event = test_event(queue);
  CHECK(!has_finished(event));
  gate_open(gate);
  ASSERT_OK(interop_event_wait(event));
  ASSERT_OTHER_SIDE_SEES(other, 0, 2);
  interop_event_release(event);
  interop_queue_release(writer);
  other_side_close(other);
}

typedef interop_status exchange(interop_queue *, interop_semaphore *, uint64_t, size_t, const interop_arg *);
static exchange *const exchanges[] = {interop_queue_signal_semaphore, interop_queue_wait_semaphore};

TEST_ON_BOTH(hand_overs, refuse_bad_arguments_and_change_nothing) {
  struct other_side other;
  interop_buffer *buffer = share(queue, IMPORTED, SIZE, &other), *ordinary = test_buffer(queue, COUNT, 1);
  interop_buffer *unexported = buffer_of_kind(queue, COUNT, INTEROP_BUFFER_SHAREABLE, 1);
  const interop_arg good_then_bad[] = {interop_arg_buffer(buffer, INTEROP_WRITE),
                                       interop_arg_buffer(ordinary, INTEROP_READ)};
  const interop_arg value = interop_arg_value(&other, sizeof other);
  fill_on_host(buffer, 2);
  for (size_t i = 0; i < COUNT_OF(exchanges); i++) {
    ASSERT_ERROR(INVALID_ARGUMENT, "queue", exchanges[i](NULL, NULL, 0, 0, NULL));
    ASSERT_ERROR(INVALID_ARGUMENT, "", exchanges[i](queue, NULL, 0, 1, NULL));
    ASSERT_ERROR(INVALID_ARGUMENT, "", exchanges[i](queue, NULL, 0, 1, &value));
    ASSERT_ERROR(INVALID_ARGUMENT, "", exchanges[i](queue, NULL, 0, ONE_BUFFER(NULL, INTEROP_READ)));
    ASSERT_ERROR(INVALID_ARGUMENT, "access", exchanges[i](queue, NULL, 0, ONE_BUFFER(buffer, 0)));
    ASSERT_ERROR(INVALID_ARGUMENT, "",
                 exchanges[i](queue, NULL, 0, ONE_BUFFER(buffer, INTEROP_READ | INTEROP_ON_HOST)));
    ASSERT_ERROR(INVALID_ARGUMENT, "export", exchanges[i](queue, NULL, 0, ONE_BUFFER(unexported, INTEROP_READ)));
    ASSERT_ERROR(INVALID_ARGUMENT, "export", exchanges[i](queue, NULL, 0, 2, good_then_bad));
    ASSERT_OK(exchanges[i](queue, NULL, 0, 0, NULL));
  }
  ASSERT_FILLED(queue, buffer, 2);
  interop_buffer_release(unexported);
  interop_buffer_release(ordinary);
  stop_sharing(buffer, other);
}

TEST_ON_BOTH(hand_overs, are_refused_for_a_mapped_buffer_and_in_a_recording) {
  struct other_side other;
  interop_buffer *buffer = share(queue, IMPORTED, SIZE, &other);
  for (size_t i = 0; i < COUNT_OF(exchanges); i++) {
    void *data = NULL;
    interop_graph *graph = NULL;
    ASSERT_OK(interop_buffer_map(buffer, INTEROP_READ, &data));
    ASSERT_ERROR(INVALID_STATE, "map", exchanges[i](queue, NULL, 0, ONE_BUFFER(buffer, INTEROP_WRITE)));
    ASSERT_OK(interop_buffer_unmap(buffer, data));
    ASSERT_OK(interop_queue_begin_recording(queue));
    ASSERT_ERROR(UNSUPPORTED, "record", exchanges[i](queue, NULL, 0, ONE_BUFFER(buffer, INTEROP_READ)));
    ASSERT_OK(interop_queue_end_recording(queue, &graph));
    interop_graph_release(graph);
  }
  stop_sharing(buffer, other);
}

TEST_ON_BOTH(hand_overs, pass_on_no_spoiled_buffer_and_the_other_side_can_mend_it) {
  struct other_side other;
  interop_queue *writer = sibling_of(queue);
  interop_buffer *buffer = share(queue, IMPORTED, SIZE, &other);
  struct gate *gate = gate_close(writer, buffer);
  ASSERT_OK(interop_queue_signal_semaphore(queue, NULL, 0, ONE_BUFFER(buffer, INTEROP_READ)));
  gate_fail(gate, 42);
  ASSERT_ERROR(CALLBACK, "42", interop_queue_wait(queue));
  ASSERT_OK(interop_queue_clear_error(queue));
  other_side_fill(other, 0, 3);
  take_back(queue, buffer, INTEROP_WRITE | INTEROP_DISCARD);
  ASSERT_FILLED(queue, buffer, 3);
  interop_queue_release(writer);
  stop_sharing(buffer, other);
}

Test(provoking_hand_overs, give_an_error_for_a_buffer_from_before_a_reset) {
  struct other_side other;
  interop_queue *queue = test_queue();
  interop_buffer *buffer = share(queue, IMPORTED, SIZE, &other);
  other_side_close(other);
  ASSERT_OK(interop_queue_wait(queue));
  CU(cuDevicePrimaryCtxReset(0));
  interop_queue *fresh = test_queue();
  for (size_t i = 0; i < COUNT_OF(exchanges); i++)
    ASSERT_ERROR(INVALID_STATE, "has been reset", exchanges[i](fresh, NULL, 0, ONE_BUFFER(buffer, INTEROP_READ)));
  interop_buffer_release(buffer);
  interop_queue_release(fresh);
  interop_queue_release(queue);
}

TEST_ON_BOTH(hand_overs, bring_no_contents_that_the_other_side_discards) {
  struct other_side other;
  interop_buffer *buffer = share(queue, IMPORTED, SIZE, &other);
  fill_on_host(buffer, 2);
  hand_over(queue, buffer, INTEROP_WRITE | INTEROP_DISCARD);
  ASSERT_OTHER_SIDE_SEES(other, 0, 1);
  stop_sharing(buffer, other);
}

TEST_ON_BOTH(hand_overs, of_a_view_bring_only_its_bytes) {
  struct other_side other;
  interop_buffer *buffer = share(queue, IMPORTED, 2 * SIZE, &other), *view = test_view(buffer, SIZE, SIZE);
  fill_on_host(buffer, 2);
  hand_over(queue, view, INTEROP_READ);
  ASSERT_OTHER_SIDE_SEES(other, 0, 1);
  ASSERT_OTHER_SIDE_SEES(other, SIZE, 2);
  interop_buffer_release(view);
  stop_sharing(buffer, other);
}

TEST_ON_BOTH(hand_overs, are_not_needed_before_the_last_release) {
  interop_queue *away = test_queue_elsewhere();
  for (enum origin origin = 0; origin < ORIGINS; origin++) {
    for (uint32_t on_host = 0; on_host < 2; on_host++) {
      struct other_side other;
      interop_buffer *buffer = share(queue, origin, SIZE, &other);
      if (on_host)
        fill_on_host(buffer, 2);
      else
        test_fill(away, buffer, 2);
      interop_buffer_release(buffer);
      ASSERT_OTHER_SIDE_SEES(other, 0, 2);
      other_side_close(other);
    }
  }
  interop_queue_release(away);
}
