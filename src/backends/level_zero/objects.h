/* What the backend's files and the conversions share. */
#ifndef LEVEL_ZERO_OBJECTS_H
#define LEVEL_ZERO_OBJECTS_H

#include "backends/level_zero/driver.h"

/* device.c */

enum { DEVICE_LIMIT = 64, GROUP_LIMIT = 16 };

struct device_state {
  uint32_t intel_id; /* the PCI device number, or 0 for another vendor */
  uint32_t max_group_count[3];
  uint32_t timestamp_bits;
  size_t longest_free_pattern; /* for a fill with a longer one the driver makes an allocation */
  double nanoseconds_per_tick;
  /* Whether the host may use shared memory while the device does: the device's own, and that of no one device. */
  bool shares_own_memory, shares_common_memory;
  uint32_t compute_ordinal, queue_group_count;
  ze_command_queue_group_properties_t queue_groups[GROUP_LIMIT];
};

interop_status level_zero_discover(interop_device **devices, size_t *count);
bool level_zero_reaches_peer(const struct place *from, const struct place *to);

/* context.c */

/* Something that was released while the device may still use it. */
struct parked {
  struct parked *next;
  bool is_stream;
  /* Destroys it, or returns false if its work is unfinished. At the context's end it must destroy it. */
  bool (*destroy)(struct parked *parked, bool context_ends);
};

struct context_state {
  struct lock lock;              /* guards the rest, and zeEventCreate on the pools */
  struct event_pool *pools[2];   /* by `timed`, newest first */
  struct event *spare_events[2]; /* by `timed` */
  union pattern *pattern_blocks, *spare_patterns;
  struct parked *first_parked, *last_parked;
  atomic_size_t parked_count;
  uint32_t device_count;
  ze_device_handle_t devices[];
};

interop_status level_zero_context_create(struct place *places, size_t count);
void level_zero_context_destroy(struct place *places, size_t count, bool owned);
/* Destroys it now or in a later sweep. */
void level_zero_park(struct context_state *context, struct parked *parked);
/* Destroys parked things that have finished. It stops after a few that haven't, so it costs little however many wait.
 */
void level_zero_sweep(struct context_state *context);

/* event.c */

struct event {
  struct marker marker;
  struct event *next_spare;
  struct parked parked;
  atomic_bool signalled; /* as last seen */
  bool pooled, used, owned;
};

/* An unsignalled event with one reference. Whoever has the device signal it or wait for it holds a reference until
 * that has happened, so an event without references is free for reuse. */
interop_status level_zero_event_take(struct place *place, bool timed, struct event **event);
/* A marker for a user's event. Set `owned` afterwards to have the handle destroyed. */
interop_status level_zero_event_wrap(struct place *place, ze_event_handle_t native, struct event **event);
/* Whether the device is done with it. Records no error. */
bool level_zero_event_is_over(struct event *event, bool wait);
void level_zero_events_destroy(struct context_state *context);

interop_status level_zero_marker_query(struct marker *marker, bool *finished);
interop_status level_zero_marker_wait(struct marker *marker);
interop_status level_zero_marker_elapsed(struct marker *start, struct marker *end, int64_t *nanoseconds);
void level_zero_marker_destroy(struct marker *marker);

/* memory.c */

interop_status level_zero_memory_allocate(struct memory *memory, struct stream *stream);
interop_status level_zero_memory_describe(const struct stream *stream, const void *address, size_t size,
                                          struct memory *memory);
void level_zero_memory_free(struct memory *memory, struct stream *stream);
/* What `host` is for an allocation. `owner` is the device that it was made for, or NULL. */
void *level_zero_memory_on_host(const struct memory *memory, ze_device_handle_t owner);

/* pattern.c */

/* Room for a fill's pattern in pinned memory, since a copy from any other can block. */
union pattern {
  union pattern *next;
  unsigned char bytes[INTEROP_MAX_PATTERN_SIZE];
};

interop_status level_zero_pattern_take(const struct place *place, union pattern **pattern);
void level_zero_pattern_give_back(const struct place *place, union pattern *pattern);
void level_zero_patterns_destroy(const struct place *place);

/* program.c */

interop_status level_zero_module_build(struct module *module, const struct source *source);
void level_zero_module_destroy(struct module *module);
interop_status level_zero_module_get_binary(const struct module *module, size_t index, void **bytes, size_t *size);
interop_status level_zero_source_check(const struct source *source);
interop_status level_zero_function_create(struct function *function, const char *name);
interop_status level_zero_function_describe(struct function *function);
void level_zero_function_destroy(struct function *function);
/* The name is from malloc. */
interop_status level_zero_kernel_name(ze_kernel_handle_t kernel, char **name);
interop_status level_zero_module_has_kernel(ze_module_handle_t module, const char *name, bool *found);

#endif
