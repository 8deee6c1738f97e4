#include "core/submit/prepare.h"

#include "core/device/pool.h"
#include "core/memory/migration.h"
#include "core/memory/name.h"
#include "core/timeline/await.h"

#include <stdlib.h>

static void expect(const struct plan *plan) {
  FOR_EACH_USE(use, plan) {
    if (window_of(use->replica)) room_expect(&window_of(use->replica)->tenant, &plan->ticket);
  }
}

void prepare_expect(const interop_queue *queue, struct plan *plan) {
  bool has_window = false, lacks_memory = false;
  FOR_EACH_USE(use, plan) {
    has_window |= replica_is_window(use->replica);
    lacks_memory |= use->replica->lacks_memory && !window_of(use->replica)->tenant.first_queue;
  }
  if (!has_window) return;
  room_take_ticket(&plan->ticket, queue->stream.place->device, queue->id, lacks_memory);
  plan->wants_checkpoint = true; /* for the courier, which then needn't wait for later commands */
  expect(plan);
}

static void stop_expecting(const struct plan *plan) {
  FOR_EACH_USE(use, plan) {
    if (window_of(use->replica)) room_stop_expecting(&window_of(use->replica)->tenant);
  }
}

void prepare_stop_expecting(struct plan *plan) {
  room_note_served(&plan->ticket);
  stop_expecting(plan);
}

struct order {
  size_t count;
  struct {
    const struct use *use;
    struct memory memory;
  } items[];
};

/* All or none, so that a command that waits holds nothing. */
static interop_status obtain_all(void *data) {
  struct order *order = data;
  for (size_t i = 0; i < order->count; i++) {
    const struct use *use = order->items[i].use;
    const interop_status status = window_obtain_memory(window_of(use->replica), &order->items[i].memory);
    if (status == INTEROP_OK) continue;
    while (i-- > 0) memory_recycle(&order->items[i].memory);
    const interop_error *error = interop_last_error();
    return FAIL_NATIVE(status, error->backend, error->native_code, "there is no room for a region%s: %s",
                       name_in_brackets(use->storage, use->buffer).text, error->message);
  }
  for (size_t i = 0; i < order->count; i++)
    window_install_memory(window_of(order->items[i].use->replica), &order->items[i].memory);
  return INTEROP_OK;
}

static bool is_ordered(const struct order *order, const struct replica *replica) {
  for (size_t i = 0; i < order->count; i++)
    if (order->items[i].use->replica == replica) return true;
  return false;
}

/* Whole buffers that were released may be waiting for this queue's work too. */
static interop_status obtain_in_turn(interop_queue *queue, const struct plan *plan, struct order *order) {
  room_keep_pace(&plan->ticket, order->count);
  const interop_status status = room_wait_in_line(&plan->ticket, obtain_all, order);
  if (status != INTEROP_ERROR_OUT_OF_MEMORY) return status;
  (void)QUIETLY(point_wait((struct point){queue, plan->sequence - 1}));
  pending_reclaim_memory(queue->stream.place);
  return room_wait_in_line(&plan->ticket, obtain_all, order);
}

static interop_status fill_windows(interop_queue *queue, const struct plan *plan) {
  struct order *order = malloc(sizeof *order + plan->use_count * sizeof *order->items);
  if (!order) return FAIL_NO_MEMORY();
  order->count = 0;
  FOR_EACH_USE(use, plan) {
    const struct window *window = window_of(use->replica);
    if (window && window_lacks_memory(window) && !is_ordered(order, use->replica))
      order->items[order->count++].use = use;
  }
  const interop_status status = order->count > 0 ? obtain_in_turn(queue, plan, order) : INTEROP_OK;
  free(order);
  return status;
}

interop_status prepare_windows(interop_queue *queue, struct command *command) {
  const struct plan *plan = &command->plan;
  if (!plan->ticket.number || command->kind == COMMAND_REPLAY) return INTEROP_OK;
  TRY(fill_windows(queue, plan));
  FOR_EACH_USE(use, plan) TRY(UNDER_LOCK(&use->storage->lock, command_bind_use(command, use)));
  return INTEROP_OK;
}

interop_status prepare_contents(interop_queue *queue, const struct command *command) {
  const struct plan *plan = &command->plan;
  FOR_EACH_USE(use, plan) {
    interop_queue *writer = use_writes(use) && command->kind != COMMAND_HOST_TASK ? queue : NULL;
    const struct refresh refresh = {use->storage,      use->replica, use->bytes,  NULL,
                                    use->leaves_stale, queue->id,    use->buffer, writer};
    if (use_needs_contents(use))
      TRY(migration_refresh(&refresh, plan->conflicts + use->first_conflict, use->conflict_count));
  }
  return INTEROP_OK;
}

interop_status prepare_overwrites(const struct plan *plan) {
  FOR_EACH_USE(use, plan) {
    if (!use_needs_contents(use))
      TRY(UNDER_LOCK(&use->storage->lock, migration_take_over(use->storage, &use->bytes, use->replica)));
  }
  return INTEROP_OK;
}

interop_status prepare_try_again(interop_queue *queue, const struct plan *plan, interop_status (*attempt)(void *data),
                                 void *data) {
  pending_reclaim_memory(queue->stream.place);
  if (!plan->ticket.number) return attempt(data);
  expect(plan); /* so that it doesn't wait for its own windows */
  const interop_status status = room_wait_in_line(&plan->ticket, attempt, data);
  stop_expecting(plan);
  return status;
}
