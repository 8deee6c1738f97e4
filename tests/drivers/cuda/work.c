/* Runs each stream's work in order on a thread of its own. */
#include "driver.h"

#include <time.h>

static pthread_cond_t progress = PTHREAD_COND_INITIALIZER, dismissal = PTHREAD_COND_INITIALIZER;

static void work_free(struct object *object) {
  struct work *work = (struct work *)object;
  for (size_t i = 0; i < work->use_count; i++) object_release(work->uses[i]);
  free((void *)work->uses);
  if (!work->borrows_data) free(work->data);
}

struct work *work_new(CUresult (*run)(void *data), const void *data, size_t size) {
  struct work *work = object_new(sizeof *work, NULL);
  work->object.on_free = work_free;
  work->run = run;
  work->type = CU_GRAPH_NODE_TYPE_EMPTY;
  if (size) work->data = memcpy(checked(malloc(size)), data, size);
  return work;
}

struct host_call {
  CUhostFn function;
  void *argument;
};

static CUresult run_host_call(void *data) {
  const struct host_call *call = data;
  call->function(call->argument);
  return CUDA_SUCCESS;
}

struct work *work_calling(CUhostFn function, void *argument) {
  const struct host_call call = {function, argument};
  struct work *work = work_new(run_host_call, &call, sizeof call);
  work->type = CU_GRAPH_NODE_TYPE_HOST;
  return work;
}

void work_use(struct work *work, struct object *object) { APPEND(work->uses, work->use_count, object_retain(object)); }

void work_wait(struct work *work) {
  object_retain(&work->object);
  while (!work->done) pthread_cond_wait(&progress, &driver_lock);
  object_release(&work->object);
}

void work_finish(struct work *work) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  work->finished_ms = (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
  work->done = true;
  for (size_t i = 0; i < work->use_count; i++) work->uses[i]->pending--;
  if (work->retire) work->retire(work);
  pthread_cond_broadcast(&progress);
  object_release(&work->object);
}

/* Now and then a stream that was idle starts late, so that work which should have waited for it overtakes it. */
static void dawdle(unsigned *seed) {
  *seed = *seed * 1103515245U + 12345U;
  if ((*seed >> 16) % 8 == 0) nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

static void perform(struct context *context, struct work *work, unsigned *seed) {
  if (work->after) {
    work_wait(work->after);
    object_release(&work->after->object);
  }
  if (!work->run || (context && context->fault)) return;
  for (size_t i = 0; i < work->use_count; i++)
    if (work->uses[i]->unready)
      violation(CUDA_ERROR_ILLEGAL_ADDRESS, "memory %p is used before its allocation in another stream",
                as_pointer(work->uses[i]->handle));
  pthread_mutex_unlock(&driver_lock);
  if (seed) dawdle(seed);
  const CUresult result = work->run(work->data);
  pthread_mutex_lock(&driver_lock);
  if (result && context) context->fault = result;
}

/* A real context calls host functions on one thread, which ends just before the context does. Here that is the thread
 * of the first stream that is given one, and it stays when its stream is gone. */
static void choose_callback_thread(struct stream *stream, const struct work *work) {
  struct context *context = stream->object.context;
  if (work->type != CU_GRAPH_NODE_TYPE_HOST || !context || context->has_callback_thread) return;
  context->has_callback_thread = stream->calls_back = true;
  context->callback_thread = stream->thread;
}

void work_join_callback_thread(struct context *context) {
  if (!context->has_callback_thread) return;
  const pthread_t thread = context->callback_thread;
  context->has_callback_thread = false;
  pthread_cond_broadcast(&dismissal);
  pthread_mutex_unlock(&driver_lock);
  pthread_join(thread, NULL);
  pthread_mutex_lock(&driver_lock);
}

static void *serve(void *argument) {
  struct stream *stream = argument;
  struct context *context = stream->object.context;
  on_driver_thread = true;
  LOCK_SCOPE();
  unsigned seed = (unsigned)stream->object.handle;
  for (bool was_idle = true; stream->head || !stream->object.destroyed;) {
    struct work *work = stream->head;
    if (!work) {
      pthread_cond_wait(&stream->has_work, &driver_lock);
      was_idle = true;
      continue;
    }
    perform(context, work, was_idle ? &seed : NULL);
    if (work->run) was_idle = false;
    stream->head = work->next;
    if (!stream->head) stream->tail = NULL;
    work_finish(work);
  }
  while (stream->calls_back && context->has_callback_thread && pthread_equal(context->callback_thread, pthread_self()))
    pthread_cond_wait(&dismissal, &driver_lock);
  if (!stream->calls_back) pthread_detach(pthread_self());
  object_release(&stream->object);
  return NULL;
}

void stream_push(struct stream *stream, struct work *work) {
  for (size_t i = 0; i < work->use_count; i++) work->uses[i]->pending++;
  if (!stream->head && !work->run && !work->after) {
    work_finish(work);
    return;
  }
  *(stream->tail ? &stream->tail->next : &stream->head) = work;
  stream->tail = work;
  pthread_cond_signal(&stream->has_work);
  if (!stream->has_thread && pthread_create(&stream->thread, NULL, serve, object_retain(&stream->object)))
    checked(NULL);
  stream->has_thread = true;
  choose_callback_thread(stream, work);
}

void stream_push_wait(struct stream *stream, struct work *after) {
  if (!after || after->done) return;
  struct work *wait = work_new(NULL, NULL, 0);
  wait->after = object_retain(&after->object);
  stream_push(stream, wait);
}
