/* The OpenCL layer's binary semaphores, imported by descriptor. A thread carries out each wait and each signal, between
 * a marker of the queue's earlier work and a barrier for its later work. */
#include "descriptor.h"
#include "opencl_layer.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Later revisions of the extension gave the device list a number of its own. */
enum { TYPE = 0x203D, BINARY = 1, OPAQUE_FD = 0x2055, SEMAPHORE_DEVICE_LIST = 0x2053, INVALID_SEMAPHORE = -1142 };

struct semaphore {
  cl_context context;
  struct payload *payload;
  int descriptor;
  size_t pending;
  bool released;
  struct semaphore *next;
};

struct operation {
  struct semaphore *semaphore;
  bool signals;
  cl_event start, end;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the semaphores */
static struct semaphore *semaphores;

static cl_int read_properties(const cl_properties *properties, int *descriptor) {
  bool is_binary = false;
  for (; properties && *properties; properties++) {
    const cl_properties name = *properties++;
    if (name == TYPE) {
      if (*properties != BINARY) return CL_INVALID_PROPERTY;
      is_binary = true;
    } else if (name == OPAQUE_FD) {
      *descriptor = (int)*properties;
    } else if (name == DEVICE_LIST || name == SEMAPHORE_DEVICE_LIST) {
      if (!is_twin((cl_device_id)*properties) || *++properties) return CL_INVALID_DEVICE;
    } else {
      return CL_INVALID_PROPERTY;
    }
  }
  return is_binary ? CL_SUCCESS : CL_INVALID_VALUE;
}

static struct semaphore *create(cl_context context, const cl_properties *properties, cl_int *code) {
  int descriptor = -1;
  cl_int result = read_properties(properties, &descriptor);
  struct payload *payload = result ? NULL : payload_open(descriptor);
  if (!result && (!payload || payload_is_timeline(payload))) result = CL_INVALID_PROPERTY;
  if (code) *code = result;
  if (result) {
    if (payload) payload_close(payload);
    return NULL;
  }
  struct semaphore *semaphore = malloc(sizeof *semaphore);
  require(semaphore != NULL, "out of host memory");
  pthread_mutex_lock(&lock);
  *semaphore = (struct semaphore){.context = context, .payload = payload, .descriptor = descriptor, .next = semaphores};
  semaphores = semaphore;
  pthread_mutex_unlock(&lock);
  return semaphore;
}

/* These two need the lock. */
static struct semaphore **link_to(const struct semaphore *semaphore) {
  struct semaphore **link = &semaphores;
  while (*link && *link != semaphore) link = &(*link)->next;
  require(*link != NULL, "the semaphore was released or never made");
  return link;
}

static void free_if_unused(struct semaphore *semaphore) {
  if (!semaphore->released || semaphore->pending) return;
  payload_close(semaphore->payload);
  require(close(semaphore->descriptor) == 0, "the descriptor was closed after a successful import had taken it over");
  free(semaphore);
}

/* As with every OpenCL object, commands that were enqueued keep it alive. */
static cl_int release(struct semaphore *semaphore) {
  if (!semaphore) return INVALID_SEMAPHORE;
  pthread_mutex_lock(&lock);
  struct semaphore **link = link_to(semaphore);
  *link = semaphore->next;
  semaphore->released = true;
  free_if_unused(semaphore);
  pthread_mutex_unlock(&lock);
  return CL_SUCCESS;
}

static void *carry_out(void *argument) {
  const struct operation operation = *(struct operation *)argument;
  free(argument);
  const cl_int result = below.clWaitForEvents(1, &operation.start);
  below.clReleaseEvent(operation.start);
  if (result == CL_SUCCESS) {
    const char *broken_rule = (operation.signals ? payload_signal : payload_wait)(operation.semaphore->payload, 0);
    require(!broken_rule, broken_rule);
  }
  pthread_mutex_lock(&lock);
  operation.semaphore->pending--;
  free_if_unused(operation.semaphore);
  pthread_mutex_unlock(&lock);
  below.clSetUserEventStatus(operation.end, result);
  below.clReleaseEvent(operation.end);
  return NULL;
}

static void submit(struct semaphore *semaphore, bool signals, cl_command_queue queue) {
  cl_context context = NULL;
  below.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, (void *)&context, NULL);
  pthread_mutex_lock(&lock);
  require((*link_to(semaphore))->context == context, "the semaphore and the queue belong to different contexts");
  semaphore->pending++;
  pthread_mutex_unlock(&lock);
  if (signals) payload_submit_signal(semaphore->payload);
  const char *broken_rule = signals ? NULL : payload_submit_wait(semaphore->payload);
  require(!broken_rule, broken_rule);
}

static cl_int enqueue(bool signals, cl_command_queue queue, cl_uint count, struct semaphore *const *list,
                      cl_uint wait_count, const cl_event *waits, cl_event *event) {
  if (!count || !list) return CL_INVALID_VALUE;
  require(count == 1, "the layer takes one semaphore at a time");
  if (!*list) return INVALID_SEMAPHORE;
  cl_event start;
  const cl_int result = below.clEnqueueMarkerWithWaitList(queue, wait_count, waits, &start);
  if (result) return result;
  submit(*list, signals, queue);

  pthread_t thread;
  struct operation *operation = malloc(sizeof *operation);
  require(operation != NULL, "out of host memory");
  *operation = (struct operation){*list, signals, start, below.clCreateUserEvent((*list)->context, NULL)};
  require(below.clEnqueueBarrierWithWaitList(queue, 1, &operation->end, event) == CL_SUCCESS, "a barrier is refused");
  require(pthread_create(&thread, NULL, carry_out, operation) == 0, "a thread can't be started");
  return pthread_detach(thread) ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

/* A binary semaphore takes no values. */
#define ENQUEUE(name, signals)                                                                                         \
  static cl_int name(cl_command_queue queue, cl_uint count, struct semaphore *const *list, const cl_ulong *values,     \
                     cl_uint wait_count, const cl_event *waits, cl_event *event) {                                     \
    (void)values;                                                                                                      \
    return enqueue(signals, queue, count, list, wait_count, waits, event);                                             \
  }
ENQUEUE(enqueue_signal, true)
ENQUEUE(enqueue_wait, false)

void *find_semaphore_function(const char *name) {
  if (strcmp(name, "clCreateSemaphoreWithPropertiesKHR") == 0) return __extension__(void *) create;
  if (strcmp(name, "clEnqueueSignalSemaphoresKHR") == 0) return __extension__(void *) enqueue_signal;
  if (strcmp(name, "clEnqueueWaitSemaphoresKHR") == 0) return __extension__(void *) enqueue_wait;
  if (strcmp(name, "clReleaseSemaphoreKHR") == 0) return __extension__(void *) release;
  return NULL;
}
