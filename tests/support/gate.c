#include "support.h"

#include <pthread.h>
#include <stdlib.h>

struct gate {
  bool reached, open;
  int result;
  int owners; /* the command and the opener, in either order: a skipped task ends before it is opened */
};

/* Guards every gate; nothing is locked under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static int block(interop_queue *queue, void *closure) {
  (void)queue;
  struct gate *gate = closure;
  pthread_mutex_lock(&lock);
  gate->reached = true;
  pthread_cond_broadcast(&changed);
  while (!gate->open) pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
  return gate->result;
}

static void disown(void *closure) {
  struct gate *gate = closure;
  pthread_mutex_lock(&lock);
  if (--gate->owners == 0) free(gate);
  pthread_mutex_unlock(&lock);
}

struct gate *gate_close(interop_queue *queue, interop_buffer *buffer) {
  struct gate *gate = calloc(1, sizeof *gate);
  CHECK(gate);
  gate->owners = 2;
  const interop_callback task = {block, gate, 0, disown};
  const interop_arg use = interop_arg_buffer(buffer, INTEROP_READ_WRITE);
  ASSERT_OK(interop_queue_host_task(queue, &task, buffer ? 1 : 0, buffer ? &use : NULL));
  return gate;
}

void gate_wait_until_reached(struct gate *gate) {
  pthread_mutex_lock(&lock);
  while (!gate->reached) pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
}

void gate_fail(struct gate *gate, int result) {
  pthread_mutex_lock(&lock);
  gate->result = result;
  gate->open = true;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
  disown(gate);
}

void gate_open(struct gate *gate) { gate_fail(gate, 0); }
