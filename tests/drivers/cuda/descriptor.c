#include "descriptor.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MEMORY_NAME "cuda-double-memory-%d"
#define SEMAPHORE_NAME "cuda-double-semaphore"

enum { NAME_CAPACITY = 64, PATIENCE = 90 /* seconds */ };

struct payload {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  bool is_timeline;
  uint64_t value;
  size_t unclaimed_signals; /* submitted, and not yet matched by a submitted wait */
};

static int new_file(const char *name, size_t size) {
  const int descriptor = memfd_create(name, MFD_CLOEXEC);
  if (descriptor < 0 || ftruncate(descriptor, (off_t)size) == 0) return descriptor;
  close(descriptor);
  return -1;
}

static size_t size_if_named(int descriptor, const char *name) {
  char link[NAME_CAPACITY], expected[2 * NAME_CAPACITY], target[2 * NAME_CAPACITY] = "";
  struct stat file;
  (void)snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  (void)snprintf(expected, sizeof expected, "/memfd:%s (deleted)", name);
  if (readlink(link, target, sizeof target - 1) < 0 || strcmp(target, expected) != 0) return 0;
  return fstat(descriptor, &file) == 0 ? (size_t)file.st_size : 0;
}

int descriptor_new_memory(int device, size_t size) {
  char name[NAME_CAPACITY];
  (void)snprintf(name, sizeof name, MEMORY_NAME, device);
  return new_file(name, size);
}

size_t descriptor_memory_size(int descriptor, int device) {
  char name[NAME_CAPACITY];
  (void)snprintf(name, sizeof name, MEMORY_NAME, device);
  return size_if_named(descriptor, name);
}

int descriptor_new_semaphore(bool is_timeline) {
  const int descriptor = new_file(SEMAPHORE_NAME, sizeof(struct payload));
  struct payload *payload = payload_open(descriptor);
  if (!payload) {
    if (descriptor >= 0) close(descriptor);
    return -1;
  }
  pthread_mutexattr_t lock_attributes;
  pthread_condattr_t condition_attributes;
  pthread_mutexattr_init(&lock_attributes);
  pthread_condattr_init(&condition_attributes);
  pthread_mutexattr_setpshared(&lock_attributes, PTHREAD_PROCESS_SHARED);
  pthread_condattr_setpshared(&condition_attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutex_init(&payload->lock, &lock_attributes);
  pthread_cond_init(&payload->changed, &condition_attributes);
  payload->is_timeline = is_timeline;
  payload_close(payload);
  return descriptor;
}

struct payload *payload_open(int descriptor) {
  if (size_if_named(descriptor, SEMAPHORE_NAME) != sizeof(struct payload)) return NULL;
  void *payload = mmap(NULL, sizeof(struct payload), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  return payload == MAP_FAILED ? NULL : payload;
}

void payload_close(struct payload *payload) { munmap(payload, sizeof *payload); }

bool payload_is_timeline(const struct payload *payload) { return payload->is_timeline; }

uint64_t payload_value(struct payload *payload) {
  pthread_mutex_lock(&payload->lock);
  const uint64_t value = payload->value;
  pthread_mutex_unlock(&payload->lock);
  return value;
}

void payload_submit_signal(struct payload *payload) {
  pthread_mutex_lock(&payload->lock);
  payload->unclaimed_signals++;
  pthread_mutex_unlock(&payload->lock);
}

const char *payload_submit_wait(struct payload *payload) {
  if (payload->is_timeline) return NULL;
  pthread_mutex_lock(&payload->lock);
  const bool has_signal = payload->unclaimed_signals > 0;
  payload->unclaimed_signals -= has_signal;
  pthread_mutex_unlock(&payload->lock);
  return has_signal ? NULL : "a wait for a binary semaphore is submitted before its signal";
}

const char *payload_signal(struct payload *payload, uint64_t value) {
  if (!payload->is_timeline) value = 1;
  pthread_mutex_lock(&payload->lock);
  const bool rises = value > payload->value;
  if (rises) payload->value = value;
  pthread_cond_broadcast(&payload->changed);
  pthread_mutex_unlock(&payload->lock);
  if (rises) return NULL;
  return payload->is_timeline ? "a signal doesn't raise its timeline" : "a binary semaphore is signalled already";
}

const char *payload_wait(struct payload *payload, uint64_t value) {
  const struct timespec deadline = {.tv_sec = time(NULL) + PATIENCE};
  if (!payload->is_timeline) value = 1;
  int error = 0;
  pthread_mutex_lock(&payload->lock);
  while (payload->value < value && !error) error = pthread_cond_timedwait(&payload->changed, &payload->lock, &deadline);
  if (!error && !payload->is_timeline) payload->value = 0;
  pthread_mutex_unlock(&payload->lock);
  return error ? "a semaphore that is awaited is never signalled" : NULL;
}
