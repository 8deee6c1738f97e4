#include "base/error.h"

#include "base/count.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHORT_MESSAGE = 320 };

/* Most messages fit in `text`, so running out of memory can be reported. Longer ones, such as logs, go on the heap. */
static _Thread_local struct {
  interop_error error;
  unsigned muted;
  char text[SHORT_MESSAGE];
} record = {.error.message = ""};

static pthread_key_t long_message;
static bool has_key;

static void create_key(void) { has_key = pthread_key_create(&long_message, free) == 0; }

__attribute__((format(printf, 4, 0))) static void record_list(interop_status status, interop_backend backend,
                                                              int64_t native_code, const char *format,
                                                              va_list arguments) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (record.muted) return;
  pthread_once(&once, create_key);

  /* An argument may be the present message, so that is replaced last. */
  char text[SHORT_MESSAGE];
  va_list first_try;
  va_copy(first_try, arguments);
  const int length = vsnprintf(text, sizeof text, format, first_try);
  va_end(first_try);
  char *whole = length >= SHORT_MESSAGE && has_key ? malloc((size_t)length + 1) : NULL;
  if (whole) (void)vsnprintf(whole, (size_t)length + 1, format, arguments);
  if (has_key) {
    free(pthread_getspecific(long_message));
    if (pthread_setspecific(long_message, whole) != 0) {
      free(whole);
      whole = NULL;
    }
  }
  memcpy(record.text, text, sizeof text);
  record.error = (interop_error){status, backend, native_code, whole ? whole : record.text};
}

void error_record(interop_status status, interop_backend backend, int64_t native_code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  record_list(status, backend, native_code, format, arguments);
  va_end(arguments);
}

void error_record_own(interop_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  record_list(status, INTEROP_BACKEND_NONE, 0, format, arguments);
  va_end(arguments);
}

/* Link-time optimization would inline these two again. */
__attribute__((noinline)) void error_record_null(const char *argument) {
  error_record_own(INTEROP_ERROR_INVALID_ARGUMENT, "%s is NULL", argument);
}

__attribute__((noinline)) void error_record_no_memory(void) {
  error_record_own(INTEROP_ERROR_OUT_OF_MEMORY, "out of host memory");
}

void error_name_call(const char *call) {
  error_record(record.error.status, record.error.backend, record.error.native_code, "%s: %s", call,
               record.error.message);
}

void error_mute(void) { record.muted++; }

void error_unmute(void) { record.muted--; }

const interop_error *interop_last_error(void) { return &record.error; }

struct failure {
  atomic_size_t references;
  bool has_remark;
  interop_error error;
};

static struct failure lost_failure = {0,
                                      false,
                                      {INTEROP_ERROR_OUT_OF_MEMORY, INTEROP_BACKEND_NONE, 0,
                                       "an earlier command failed, and there was no host memory to keep the reason"}};

/* NULL for lack of memory. */
static struct failure *copy_error(const interop_error *error, const char *remark) {
  struct failure *failure = malloc(sizeof *failure + strlen(error->message) + strlen(remark) + 1);
  if (!failure) return NULL;
  char *message = (char *)(failure + 1);
  stpcpy(stpcpy(message, error->message), remark);
  atomic_init(&failure->references, 1);
  failure->has_remark = *remark != 0;
  failure->error = *error;
  failure->error.message = message;
  return failure;
}

struct failure *failure_from_last_error(void) {
  struct failure *failure = copy_error(&record.error, "");
  return failure ? failure : &lost_failure;
}

struct failure *failure_with_remark(struct failure *failure, const char *remark) {
  struct failure *copy = failure->has_remark ? NULL : copy_error(&failure->error, remark);
  return copy ? copy : failure_retain(failure);
}

struct failure *failure_retain(struct failure *failure) {
  if (failure && failure != &lost_failure) count_up(&failure->references);
  return failure;
}

void failure_release(struct failure *failure) {
  if (failure && failure != &lost_failure && count_down(&failure->references)) free(failure);
}

interop_status failure_raise(const struct failure *failure) {
  const interop_error *error = &failure->error;
  return FAIL_NATIVE(error->status, error->backend, error->native_code, "%s", error->message);
}

const char *interop_status_name(interop_status status) {
#define NAME(constant) [constant] = #constant
  static const char *const names[] = {NAME(INTEROP_OK),
                                      NAME(INTEROP_ERROR_INVALID_ARGUMENT),
                                      NAME(INTEROP_ERROR_BACKEND_MISMATCH),
                                      NAME(INTEROP_ERROR_CONTEXT_MISMATCH),
                                      NAME(INTEROP_ERROR_UNAVAILABLE),
                                      NAME(INTEROP_ERROR_UNSUPPORTED),
                                      NAME(INTEROP_ERROR_OUT_OF_MEMORY),
                                      NAME(INTEROP_ERROR_BUILD),
                                      NAME(INTEROP_ERROR_DRIVER),
                                      NAME(INTEROP_ERROR_CALLBACK),
                                      NAME(INTEROP_ERROR_INVALID_STATE)};
  return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}
