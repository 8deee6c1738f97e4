#include "core/submit/command.h"

#include "core/memory/name.h"
#include "core/object/require.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

interop_status command_refuse_buffer(const struct command *command, size_t index, const char *name) {
  const interop_arg *arg = &command->args[index];
  const interop_buffer *buffer = arg->data;
  char numbered[32], access[48];
  (void)snprintf(numbered, sizeof numbered, "%s[%zu]", command->kind == COMMAND_LAUNCH ? "args" : "buffers", index);
  if (!name) name = numbered;
  (void)snprintf(access, sizeof access, "the access of %s", name);
  REQUIRE(buffer, "%s is a NULL buffer; for a null pointer, pass a buffer of size 0", name);
  REQUIRE(arg->size == 0, "%s is a buffer, so its size must be 0", name);
  TRY(require_access(access, arg->access, command->kind == COMMAND_HOST_TASK ? INTEROP_ON_HOST : 0));
  return FAIL(INTEROP_ERROR_INVALID_ARGUMENT, "%s%s is %s, so it can't be %s", name,
              name_in_brackets(buffer->storage, buffer).text, access_name(buffer->storage->access),
              buffer->storage->access == INTEROP_READ ? "written" : "read");
}

/* A transfer or a fill touches only its own bytes. One of no bytes still keeps the order, and inherits failures. */
static void narrow_to_transfer(const struct command *command, struct use *use) {
  const size_t start = command->transfer.offsets[use->position], size = command->transfer.size;
  const struct box *box = &command->transfer.box;
  use->needs_alignment = false;
  if (use->overwrite == REPLACES_SCOPE) return;
  use->bytes = command->kind == COMMAND_COPY_BOX && size > 0
                   ? footprint_of_box(start, box, use->position == 0 ? box->to : box->from)
                   : footprint_of((struct range){start, start + size});
  if (use_writes(use)) use->overwrite = REPLACES_BYTES;
}

/* A wait for a side that only read keeps the order, and has no bytes. */
static void narrow_to_hand_over(const struct command *command, struct use *use) {
  const interop_buffer *buffer = use->buffer;
  use->is_done_outside = command->kind == COMMAND_AWAIT_SIGNAL;
  const size_t size = use->is_done_outside && !use_writes(use) ? 0 : buffer->size;
  use->bytes = footprint_of((struct range){buffer->offset, buffer->offset + size});
  use->replica = &use->storage->home;
  if (use->overwrite == KEEPS_SOME && command->args[use->position].access & INTEROP_DISCARD)
    use->overwrite = REPLACES_BYTES;
}

static interop_status reconcile(struct use *use, const struct use *other) {
  if (!use_writes(use) || !use_writes(other)) return INTEROP_OK;
  REQUIRE(use->is_on_host == other->is_on_host || !range_overlaps(use->order, other->order),
          "buffers[%zu]%s is written both on the host and on the device, and one write would be lost",
          use->position > other->position ? use->position : other->position,
          name_in_brackets(use->storage, use->buffer).text);
  /* What another argument discards, this one needn't keep. */
  if (other->overwrite == REPLACES_SCOPE && range_contains(other->order, use->order)) use->overwrite = REPLACES_SCOPE;
  return INTEROP_OK;
}

interop_status command_list_uses(const struct command *command, struct use *uses, size_t *count) {
  struct use *end = uses;
  for (size_t i = 0; i < command->arg_count; i++) {
    if (command->args[i].kind != INTEROP_ARG_BUFFER) continue;
    struct use use = use_of_buffer(buffer_of(&command->args[i]), command->args[i].access), *slot = end++;
    use.position = i;
    use.pins = command->kind == COMMAND_GET_NATIVE;
    if (command_traits[command->kind].has_spans) narrow_to_transfer(command, &use);
    if (command_traits[command->kind].hands_over) narrow_to_hand_over(command, &use);
    for (; slot != uses && use_compare(slot - 1, &use) > 0; slot--) *slot = slot[-1];
    *slot = use;
  }
  *count = (size_t)(end - uses);
  for (struct use *use = uses; use != end; use++) {
    for (struct use *other = use + 1; other != end && other->storage == use->storage; other++) {
      TRY(reconcile(use, other));
      TRY(reconcile(other, use));
    }
  }
  return INTEROP_OK;
}

interop_status command_bind_use(struct command *command, const struct use *use) {
  assert(lock_is_held(&use->storage->lock));
  const enum command_kind kind = command->kind;
  interop_arg *bound = command_bound(command, kind, use->position);
  struct replica *replica = use->stand_in ? use->stand_in : use->replica;
  if (!replica->lacks_memory || !(kind == COMMAND_LAUNCH || (kind == COMMAND_GET_NATIVE && command->needs_slice)))
    return command_bind(command, kind, use->position, use->buffer, replica, bound);
  if (kind == COMMAND_LAUNCH)
    *bound = (interop_arg){.kind = INTEROP_ARG_BUFFER};
  else
    command->replicas[use->position] = replica;
  return buffer_check_alignment(use->buffer, replica->place, replica->base);
}

static size_t padded(size_t size) { return (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1); }

static void *keep(char **space, const void *data, size_t size) {
  void *kept = size ? memcpy(*space, data, size) : *space;
  *space += padded(size);
  return kept;
}

struct command *command_clone(const struct command *command, const struct plan *plan) {
  const bool is_launch = command->kind == COMMAND_LAUNCH;
  const size_t closure_size = command_traits[command->kind].has_callback ? command->callback.closure_size : 0,
               pattern_size = command->kind == COMMAND_FILL ? command->transfer.pattern_size : 0,
               args_size = command->arg_count * sizeof *command->args, uses_size = plan->use_count * sizeof *plan->uses,
               conflicts_size = plan->conflict_count * sizeof *plan->conflicts,
               replicas_size =
                   command_traits[command->kind].lends_buffers ? command->arg_count * sizeof(struct replica *) : 0;
  size_t size = padded(sizeof *command) + (is_launch ? 2 : 1) * padded(args_size) + padded(uses_size) +
                padded(conflicts_size) + padded(replicas_size) + padded(closure_size) + padded(pattern_size);
  for (size_t i = 0; i < command->arg_count; i++)
    size += command->args[i].kind == INTEROP_ARG_VALUE ? padded(command->args[i].size) : 0;

  char *space = malloc(size);
  if (!space) return NULL;
  struct command *clone = keep(&space, command, sizeof *command);
  clone->next = NULL;
  clone->args = keep(&space, command->args, args_size);
  clone->plan = *plan;
  clone->plan.uses = keep(&space, plan->uses, uses_size);
  clone->plan.conflicts = keep(&space, plan->conflicts, conflicts_size);
  if (replicas_size) clone->replicas = keep(&space, command->replicas, replicas_size);
  if (closure_size) clone->callback.closure = keep(&space, command->callback.closure, closure_size);
  if (pattern_size) clone->transfer.host = keep(&space, command->transfer.host, pattern_size);
  if (!is_launch) return clone;
  interop_arg *bound = keep(&space, command->launch.args, args_size);
  for (size_t i = 0; i < command->arg_count; i++)
    if (bound[i].kind == INTEROP_ARG_VALUE) bound[i].data = keep(&space, bound[i].data, bound[i].size);
  clone->launch.args = bound;
  clone->launch.is_uncaptured = false;
  return clone;
}
