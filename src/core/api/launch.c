/* Checks a launch against its kernel and device. */
#include "code/guarded.h"
#include "core/api/group.h"
#include "core/submit/submit.h"

#include <string.h>

/* Not an error: the launch must start again with the kernel's guarded form. */
#define NEEDS_GUARD ((interop_status)-1)

static ALWAYS_INLINE interop_status check_shape(const interop_range *range, uint32_t dimensions, bool *has_group) {
  REQUIRE(dimensions >= 1 && dimensions <= 3, "range has %u dimensions; it must have 1, 2 or 3", dimensions);
  *has_group = range->group[0] != 0;
  for (uint32_t i = 1; i < 3; i++) {
    if (i < dimensions)
      REQUIRE((range->group[i] != 0) == *has_group, "range.group must be all zeros, or have no zero");
    else
      REQUIRE((range->global[i] | range->group[i]) <= 1,
              "range has %u dimensions, so global[%u] and group[%u] must be 0 or 1", dimensions, i, i);
  }
  return INTEROP_OK;
}

static interop_status round_up(interop_range *range) {
  REQUIRE_NOT_NULL(range);
  bool has_group;
  TRY(check_shape(range, range->dimensions, &has_group));
  REQUIRE(has_group, "range.group is all zeros, so there is nothing to round to");
  interop_range rounded = *range;
  for (uint32_t i = 0; i < range->dimensions; i++) {
    const size_t missing = (range->group[i] - range->global[i] % range->group[i]) % range->group[i];
    REQUIRE(!__builtin_add_overflow(range->global[i], missing, &rounded.global[i]),
            "range.global[%u] overflows when it is rounded up", i);
  }
  *range = rounded;
  return INTEROP_OK;
}

interop_status interop_range_round_up(interop_range *range) { return process_name_call(__func__, round_up(range)); }

static inline bool divides(size_t group, size_t global) {
  return LIKELY(!((global | group) & (group - 1))) || global % group == 0;
}

/* A launch that will be refused keeps the plain form, so that the message is about the user's arguments. */
static bool has_room_for_excess(const struct command *command) {
  size_t room = INTEROP_MAX_ARG_BYTES - sizeof(uint32_t);
  for (const interop_arg *arg = command->args; arg != command->args + command->arg_count; arg++)
    if (arg->kind == INTEROP_ARG_VALUE && __builtin_sub_overflow(room, arg->size, &room)) return false;
  return command->arg_count == command->launch.function->parameter_count && command->arg_count < INTEROP_MAX_ARGS;
}

__attribute__((noinline)) static interop_status choose_any_group(const struct place *place, struct command *command) {
  const interop_kernel *guarded = command->kernel->guarded;
  struct launch *launch = &command->launch;
  if (guarded && group_choose_for_guard(place->device, &guarded->function, launch) && has_room_for_excess(command))
    return NEEDS_GUARD;
  if (place->backend->chooses_groups)
    memset(launch->group, 0, sizeof launch->group);
  else
    group_choose_divisor(place->device, launch);
  return INTEROP_OK;
}

static ALWAYS_INLINE interop_status choose_group(const struct place *place, struct command *command,
                                                 uint32_t dimensions) {
  struct launch *launch = &command->launch;
  if (dimensions > 1 || launch->global[0] % PREFERRED_GROUP != 0 ||
      launch->function->max_group_size < PREFERRED_GROUP || place->device->info.max_group_shape[0] < PREFERRED_GROUP)
    return choose_any_group(place, command);
  launch->group[0] = PREFERRED_GROUP;
  if (place->backend->chooses_groups) memset(launch->group, 0, sizeof launch->group);
  return INTEROP_OK;
}

static ALWAYS_INLINE interop_status set_range_in(const struct place *place, const interop_range *range,
                                                 uint32_t dimensions, bool is_required, struct command *command) {
  struct launch *launch = &command->launch;
  bool has_group;
  TRY(check_shape(range, dimensions, &has_group));
  const struct function *function = launch->function;
  const size_t *required = function->required_group, *shape = place->device->info.max_group_shape;
  launch->dimensions = dimensions;
  launch->global[1] = launch->global[2] = 1;
  launch->group[1] = launch->group[2] = 1;
  size_t items = 1, group_size = 1;
  /* A kernel's own group counts in the dimensions that the range leaves out too. */
  for (uint32_t i = 0, count = is_required ? 3 : dimensions; i < count; i++) {
    const size_t global = launch->global[i] = i < dimensions ? range->global[i] : 1;
    REQUIRE(!__builtin_mul_overflow(items, global, &items) && items <= PTRDIFF_MAX,
            "range.global overflows: it has too many work-items");
    if (!has_group && !is_required) continue;
    const size_t group = launch->group[i] = !has_group ? required[i] : i < dimensions ? range->group[i] : 1;
    REQUIRE(!is_required || group == required[i], "range.group[%u] is %zu, but the kernel requires %zu", i, group,
            required[i]);
    REQUIRE(group <= shape[i], "range.group[%u] is %zu, past the device's limit of %zu", i, group, shape[i]);
    REQUIRE(divides(group, global),
            "range.group[%u] is %zu, which doesn't divide global[%u], %zu; see interop_range_round_up", i, group, i,
            global);
    group_size *= group;
  }
  REQUIRE(group_size <= function->max_group_size, "range.group has %zu work-items, past the kernel's limit of %zu",
          group_size, function->max_group_size);
  launch->is_empty = items == 0;
  return has_group || is_required ? INTEROP_OK : choose_group(place, command, dimensions);
}

__attribute__((noinline)) static interop_status set_any_range(const struct place *place, const interop_range *range,
                                                              struct command *command) {
  REQUIRE_NOT_NULL(range);
  return set_range_in(place, range, range->dimensions, command->launch.function->required_group[0] != 0, command);
}

/* Most launches are rows, for which the compiler can drop the loops. */
static ALWAYS_INLINE interop_status set_range(const struct place *place, const interop_range *range,
                                              struct command *command) {
  return LIKELY(range && range->dimensions == 1 && !command->launch.function->required_group[0])
             ? set_range_in(place, range, 1, false, command)
             : set_any_range(place, range, command);
}

/* Where local memory is implicit, a kernel may have no parameters for it. */
__attribute__((noinline)) static interop_status check_count(const struct place *place, const struct command *command) {
  const struct function *function = command->launch.function;
  size_t locals = 0;
  for (size_t i = 0; i < command->arg_count; i++) locals += command->args[i].kind == INTEROP_ARG_LOCAL;
  REQUIRE(place->backend->local_is_implicit && function->parameter_count == command->arg_count - locals,
          "count is %zu, but kernel \"%s\" takes %zu argument(s)", command->arg_count, function->name,
          function->parameter_count);
  return INTEROP_OK;
}

static ALWAYS_INLINE interop_status check_kind(const struct command *command, const interop_arg *arg, uint32_t kind,
                                               const struct parameter *parameter) {
  static const char *const kinds[] = {"", "a buffer", "a value", "local memory"};
  REQUIRE(parameter->kinds & 1U << kind, "args[%zu] is %s, which that argument of kernel \"%s\" doesn't take",
          (size_t)(arg - command->args), kinds[kind], command->launch.function->name);
  return INTEROP_OK;
}

static ALWAYS_INLINE interop_status check_value(const struct command *command, size_t i,
                                                const struct parameter *parameter, size_t *total) {
  const interop_arg *arg = &command->args[i];
  REQUIRE(arg->data, "args[%zu] is a NULL value", i);
  REQUIRE(arg->size <= INTEROP_MAX_ARG_BYTES - *total,
          "args[%zu] has size %zu, which takes the values past the limit of %u bytes", i, arg->size,
          INTEROP_MAX_ARG_BYTES);
  *total += arg->size;
  TRY(check_kind(command, arg, INTEROP_ARG_VALUE, parameter));
  REQUIRE(!parameter->size || parameter->size == arg->size,
          "args[%zu] has size %zu, but that argument of kernel \"%s\" has %u bytes", i, arg->size,
          command->launch.function->name, parameter->size);
  return INTEROP_OK;
}

static ALWAYS_INLINE interop_status check_local(const struct place *place, struct command *command, size_t i,
                                                size_t *total) {
  const interop_arg *arg = &command->args[i];
  const size_t limit = place->device->info.local_memory_size;
  REQUIRE(!arg->data, "args[%zu] is local memory, so its data must be NULL", i);
  REQUIRE(arg->size <= limit && *total + command->launch.function->static_local_size <= limit - arg->size,
          "args[%zu] has size %zu, which takes local memory past the device's limit of %zu bytes", i, arg->size, limit);
  *total += arg->size;
  command->launch.local_count++;
  return INTEROP_OK;
}

/* Checks each argument, by itself and against its parameter, and puts it in `bound`. */
static ALWAYS_INLINE interop_status add_arguments(struct submission *submission, struct command *command, size_t count,
                                                  const interop_arg *arg, interop_arg *bound) {
  const struct parameter *parameter = command->kernel->parameters;
  size_t value_bytes = 0, local_bytes = 0;
  for (const interop_arg *end = arg + count; arg != end; arg++, bound++) {
    if (LIKELY(arg->kind == INTEROP_ARG_BUFFER)) {
      interop_buffer *buffer = buffer_of(arg);
      const uint32_t access = arg->access;
      TRY(command_check_buffer(command, COMMAND_LAUNCH, arg, NULL));
      TRY(check_kind(command, arg, INTEROP_ARG_BUFFER, parameter));
      TRY(submission_add(submission, command, COMMAND_LAUNCH, arg, buffer, access, bound));
      parameter++;
      continue;
    }
    const size_t i = (size_t)(arg - command->args);
    REQUIRE(arg->kind == INTEROP_ARG_VALUE || arg->kind == INTEROP_ARG_LOCAL, "args[%zu] has the unknown kind %u", i,
            arg->kind);
    REQUIRE(arg->access == 0, "args[%zu] is not a buffer, so its access must be 0", i);
    REQUIRE(arg->size > 0, "args[%zu] has size 0", i);
    *bound = *arg;
    if (LIKELY(arg->kind == INTEROP_ARG_VALUE)) {
      TRY(check_value(command, i, parameter++, &value_bytes));
    } else {
      TRY(check_local(submission->queue->stream.place, command, i, &local_bytes));
      if (command->launch.function->parameter_count == command->arg_count)
        TRY(check_kind(command, arg, INTEROP_ARG_LOCAL, parameter++));
    }
  }
  return INTEROP_OK;
}

static interop_status launch_guarded(interop_queue *queue, const struct command *plain);

static ALWAYS_INLINE interop_status launch(interop_queue *queue, interop_kernel *kernel, const interop_range *range,
                                           size_t count, const interop_arg *args) {
  REQUIRE_NOT_NULL(queue);
  REQUIRE_NOT_NULL(kernel);
  REQUIRE(count <= INTEROP_MAX_ARGS, "count is %zu, past the limit of %u arguments", count, INTEROP_MAX_ARGS);
  if (UNLIKELY(!args)) TRY(require_none("args", count));
  if (UNLIKELY(!args)) args = no_args;
  const struct place *place = queue->stream.place;
  interop_arg bound[INTEROP_MAX_ARGS];
  struct command command;
  command_start(&command, COMMAND_LAUNCH, count, args);
  command.kernel = kernel;
  command.launch.function = &kernel->function;
  command.launch.count = count;
  command.launch.args = bound;
  command.launch.local_count = 0;
  command.launch.is_uncaptured = true;
  command.launch.follows_launch = false;
  TRY(kernel_find_native(kernel, place, &command.launch.native));
  const interop_status ranged = set_range(place, range, &command);
  if (UNLIKELY(ranged != INTEROP_OK)) return ranged == NEEDS_GUARD ? launch_guarded(queue, &command) : ranged;
  if (UNLIKELY(kernel->function.parameter_count != count) && kernel->function.described)
    TRY(check_count(place, &command));

  struct submission submission;
  TRY(submission_begin(&submission, queue, COMMAND_LAUNCH));
  const interop_status status = add_arguments(&submission, &command, count, args, bound);
  if (UNLIKELY(status != INTEROP_OK)) return submission_abandon(&submission, status);
  return submission_end_or_retry(&submission, &command, COMMAND_LAUNCH);
}

/* Rounds the range up to the chosen group, and tells the kernel by how much. */
__attribute__((noinline)) static interop_status launch_guarded(interop_queue *queue, const struct command *plain) {
  interop_range range = {.dimensions = plain->launch.dimensions};
  uint32_t excess = 0;
  for (uint32_t i = 0; i < range.dimensions; i++) {
    const size_t global = plain->launch.global[i], group = range.group[i] = plain->launch.group[i];
    range.global[i] = (global + group - 1) / group * group;
    excess |= (uint32_t)(range.global[i] - global) << GUARDED_EXCESS_BITS * i;
  }
  interop_arg args[INTEROP_MAX_ARGS];
  memcpy(args, plain->args, plain->arg_count * sizeof *args);
  args[plain->arg_count] = interop_arg_value(&excess, sizeof excess);
  return interop_queue_launch(queue, plain->kernel->guarded, &range, plain->arg_count + 1, args);
}

HOT interop_status interop_queue_launch(interop_queue *queue, interop_kernel *kernel, const interop_range *range,
                                        size_t count, const interop_arg *args) {
  return PUBLIC_CALL(launch(queue, kernel, range, count, args));
}
