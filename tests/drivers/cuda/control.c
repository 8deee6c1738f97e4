/* The controls of cuda_double.h. */
#include "descriptor.h"
#include "driver.h"

static size_t read_count(const size_t *count) {
  LOCK_SCOPE();
  return *count;
}

static size_t legacy_stream_uses(void) { return read_count(&tally.legacy_stream_uses); }
static size_t timed_event_records(void) { return read_count(&tally.timed_event_records); }
static size_t early_launches(void) { return read_count(&tally.early_launches); }
static size_t live(enum cuda_double_kind kind) { return read_count(&tally.live[kind]); }
static size_t abandoned(void) { return read_count(&tally.abandoned); }
static size_t violations(void) { return read_count(&tally.violations); }

static bool is_live(enum cuda_double_kind kind, const void *handle) {
  LOCK_SCOPE();
  return object_lookup(kind, (uintptr_t)handle, 1) != NULL;
}

static void set_attribute(CUdevice_attribute attribute, int value) { machine.attributes[attribute] = value; }
static void set_driver_version(int version) { machine.driver_version = version; }
static void set_device_count(int count) { machine.device_count = count; }
static void set_peer_access(bool possible) { machine.peer_access = possible; }
static void set_memory_size(size_t bytes) { machine.memory_size = bytes; }

static void tolerate_violations(void) {
  LOCK_SCOPE();
  tally.tolerant = true;
}

static void let_unloading_wait(void) {
  LOCK_SCOPE();
  tally.unloading_waits = true;
}

static void spoil_captures(void) {
  LOCK_SCOPE();
  tally.spoils_captures = true;
}

static struct cuda_double_gate *hold_stream(CUstream handle) {
  LOCK_SCOPE();
  struct stream *stream;
  if (stream_find(handle, &stream)) return NULL;
  struct work *gate = work_new(NULL, NULL, 0);
  stream_push_wait(stream, gate);
  return (struct cuda_double_gate *)gate;
}

static void open_gate(struct cuda_double_gate *gate) {
  LOCK_SCOPE();
  work_finish((struct work *)gate);
}

const struct cuda_double cuda_double_controls = {
    .calls = count_calls,
    .legacy_stream_uses = legacy_stream_uses,
    .timed_event_records = timed_event_records,
    .live = live,
    .is_live = is_live,
    .abandoned = abandoned,
    .primary_retains = primary_retains,
    .fail_call = fail_call,
    .failed_call = failed_call,
    .hide_symbol = hide_symbol,
    .set_attribute = set_attribute,
    .set_device_count = set_device_count,
    .set_peer_access = set_peer_access,
    .set_memory_size = set_memory_size,
    .hold_stream = hold_stream,
    .open_gate = open_gate,
    .let_unloading_wait = let_unloading_wait,
    .spoil_captures = spoil_captures,
    .tolerate_violations = tolerate_violations,
    .violations = violations,
    .set_driver_version = set_driver_version,
    .early_launches = early_launches,
    .new_semaphore = descriptor_new_semaphore,
    .signal_semaphore = vulkan_signal,
    .submit_signal = vulkan_submit_signal,
    .finish_signal = vulkan_finish_signal,
    .await_semaphore = vulkan_await,
    .semaphore_value = vulkan_value,
};
