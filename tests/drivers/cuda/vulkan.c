/* The controls by which a test plays Vulkan's side of a semaphore. */
#include "descriptor.h"
#include "driver.h"

/* The lock also shows ThreadSanitizer the order, which it can't see through two mappings of one payload. */
static void report(const char *broken_rule) {
  LOCK_SCOPE();
  if (broken_rule) violation(CUDA_ERROR_ILLEGAL_STATE, "on Vulkan's side, %s", broken_rule);
}

static struct payload *open_or_report(int descriptor) {
  struct payload *payload = payload_open(descriptor);
  report(payload ? NULL : "the descriptor of a semaphore has been closed");
  return payload;
}

void vulkan_submit_signal(int descriptor) {
  struct payload *payload = open_or_report(descriptor);
  if (!payload) return;
  payload_submit_signal(payload);
  payload_close(payload);
}

void vulkan_finish_signal(int descriptor, uint64_t value) {
  struct payload *payload = open_or_report(descriptor);
  if (!payload) return;
  report(payload_signal(payload, value));
  payload_close(payload);
}

void vulkan_signal(int descriptor, uint64_t value) {
  vulkan_submit_signal(descriptor);
  vulkan_finish_signal(descriptor, value);
}

void vulkan_await(int descriptor, uint64_t value) {
  struct payload *payload = open_or_report(descriptor);
  if (!payload) return;
  const char *broken_rule = payload_submit_wait(payload);
  report(broken_rule ? broken_rule : payload_wait(payload, value));
  payload_close(payload);
}

uint64_t vulkan_value(int descriptor) {
  struct payload *payload = open_or_report(descriptor);
  if (!payload) return 0;
  const uint64_t value = payload_value(payload);
  payload_close(payload);
  return value;
}
