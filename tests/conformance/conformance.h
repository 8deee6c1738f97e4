/* What the conformance tests share. They use only the public API, and raw driver calls through raw.h. */
#ifndef TESTS_CONFORMANCE_H
#define TESTS_CONFORMANCE_H

#include "batch.h"
#include "raw.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WORDS = 256, BYTES = WORDS * sizeof(uint32_t), MOST_DEVICES = 64, WRITE_ANEW = INTEROP_WRITE | INTEROP_DISCARD };

/* `OWNED(buffer) x = ...` is released at the end of its scope, or earlier by drop_buffer(&x). */
#define OWNED(kind) __attribute__((cleanup(drop_##kind), unused)) interop_##kind *
#define DEFINE_DROP(kind)                                                                                              \
  static inline void drop_##kind(interop_##kind **object) {                                                            \
    interop_##kind##_release(*object);                                                                                 \
    *object = NULL;                                                                                                    \
  }
DEFINE_DROP(context)
DEFINE_DROP(queue)
DEFINE_DROP(buffer)
DEFINE_DROP(event)
DEFINE_DROP(program)
DEFINE_DROP(kernel)
DEFINE_DROP(graph)

/* Like ASSERT_ERROR, for a direct call of the library: the message must also name the function. */
#define REFUSED(status, words, call) check_refusal(call, INTEROP_ERROR_##status, words, #call, __FILE__, __LINE__)
#define INVALID(words, call) check_refusal(call, INTEROP_ERROR_INVALID_ARGUMENT, words, #call, __FILE__, __LINE__)
void check_refusal(interop_status status, interop_status expected, const char *words, const char *call,
                   const char *file, int line);

/* Runs `check` with a new queue on the device under test, and in turn: another queue of its context, a queue in another
 * native context, and a queue on each other device present. */
void for_each_peer(void (*check)(interop_queue *home, interop_queue *peer));
size_t list_devices(interop_device *devices[MOST_DEVICES]);
interop_queue *queue_on(interop_context *context, interop_device *device);
/* Like test_queue_elsewhere, but always in the same context, which is kept until release_shared. */
interop_queue *queue_elsewhere(void);
interop_context *new_context(void); /* of the device under test */

/* Lends a shared kernel for the queue's context, whose program is built once and kept until release_shared. */
interop_kernel *kernel_for(interop_queue *queue, const char *name);

void run_kernel(interop_queue *queue, const char *name, interop_buffer *x, uint32_t value);
void run_sum(interop_queue *queue, interop_buffer *to, interop_buffer *a, interop_buffer *b);
interop_program *build_text(interop_context *context, interop_format format, const char *text, const char *options);
interop_kernel *kernel_of(interop_program *program, const char *name);

interop_buffer *new_buffer(interop_queue *queue, size_t size, uint32_t flags); /* of plain bytes, not filled */
interop_buffer *wrap_words(const uint32_t *words, size_t count, uint32_t access);
void read_now(interop_queue *queue, interop_buffer *buffer, void *to);
void copy_all(interop_queue *queue, interop_buffer *to, interop_buffer *from);

/* interop_queue_native_command or interop_queue_host_task. */
typedef interop_status submit_callback(interop_queue *, const interop_callback *, size_t, const interop_arg *);
extern submit_callback *const callback_kinds[2];

/* Submits a callback that gets `closure` itself, and declares `buffer` unless that is NULL. */
interop_status submit(submit_callback *kind, interop_queue *queue, int (*run)(interop_queue *, void *), void *closure,
                      interop_buffer *buffer, uint32_t access);
int count_run(interop_queue *queue, void *counter); /* adds 1 to an atomic_int */

/* A host task that does on the host what the kernel mix_in does. */
void host_mix(interop_queue *queue, interop_buffer *x, uint32_t value);
/* A native command that fills the buffer with raw calls, and then returns `result`. */
interop_status native_fill(interop_queue *queue, interop_buffer *x, uint32_t access, uint32_t value, int result);
/* A native command that launches slow_add with raw calls. `x` isn't a view. */
void native_slow_add(interop_queue *queue, interop_buffer *x, uint32_t value);

const struct raw *raw_of(interop_queue *queue);
struct raw_span span_of(interop_buffer *buffer, interop_queue *queue, uint32_t access);
void *native_kernel_for(interop_queue *queue, const char *name);
void raw_fill(interop_queue *queue, interop_buffer *buffer, uint32_t access, uint32_t value);
/* Reads with raw calls alone: the first WORDS words are `value`. */
#define ASSERT_RAW_FILLED(queue, span, value) check_raw_filled(queue, span, value, __FILE__, __LINE__)
void check_raw_filled(struct raw_queue queue, struct raw_span span, uint32_t value, const char *file, int line);

/* Wraps a handle of the queue's context and device. Memory has BYTES bytes. */
struct raw_adoption adoption_on(interop_queue *queue, void *handle, interop_ownership ownership);
void *adopt_on(interop_queue *queue, enum raw_kind kind, void *handle, interop_ownership ownership);

static inline void skip_unless_opencl(void) {
  if (test_backend() != INTEROP_BACKEND_OPENCL) skip_test("the device isn't an OpenCL one");
  raw();
}

static inline bool device_is_named(const char *word) {
  return strstr(interop_device_get_info(test_device())->name, word);
}

static inline void skip_unless_thread_safe(void) {
  if (device_is_named("Oclgrind")) skip_test("the driver isn't thread-safe");
}

pthread_t start_thread(void *(*run)(void *), void *argument);
void join_thread(pthread_t thread);
/* Opens the gate from another thread after a moment, for a test of a call that has to block. Join the thread. */
pthread_t open_soon(struct gate *gate);

#endif
