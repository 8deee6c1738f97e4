/* The thread's error record, and failures that outlive the call that met them. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <interop/error.h>

/* These keep the usual path of a submission in straight runs of code, and those on a few pages. */
#define HOT __attribute__((hot))
#define COLD __attribute__((cold)) /* what only leads to such a function is made small too */
#define ALWAYS_INLINE inline __attribute__((always_inline))
/* gcc's plain hint means nine times in ten, so after a few dozen checks it would take success for rare. */
#define LIKELY(condition) __builtin_expect_with_probability(!!(condition), 1, 0.999)
#define UNLIKELY(condition) __builtin_expect_with_probability(!!(condition), 0, 0.999)

/* Records a failure for this thread. The public function that returns it adds its own name with PUBLIC_CALL. */
__attribute__((cold, format(printf, 4, 5))) void error_record(interop_status status, interop_backend backend,
                                                              int64_t native_code, const char *format, ...);
/* Shorter calls for the usual failures, of which the library has hundreds. */
__attribute__((cold, format(printf, 2, 3))) void error_record_own(interop_status status, const char *format, ...);
COLD void error_record_null(const char *argument);
COLD void error_record_no_memory(void);
COLD void error_name_call(const char *call);

/* Macros, so that static analysis sees the status. */
#define FAIL_NATIVE(status, backend, native_code, ...)                                                                 \
  (error_record(status, backend, native_code, __VA_ARGS__), (interop_status)(status))
#define FAIL(status, ...) (error_record_own(status, __VA_ARGS__), (interop_status)(status))
#define FAIL_NO_MEMORY() (error_record_no_memory(), (interop_status)INTEROP_ERROR_OUT_OF_MEMORY)

/* Returns the expression's status if that is a failure, after running `undo`. */
#define TRY_ELSE(expression, undo)                                                                                     \
  do {                                                                                                                 \
    const interop_status tried = (expression);                                                                         \
    if (UNLIKELY(tried != INTEROP_OK)) return (undo), tried;                                                           \
  } while (0)
#define TRY(expression) TRY_ELSE(expression, (void)0)
#define REQUIRE(condition, ...)                                                                                        \
  do {                                                                                                                 \
    if (UNLIKELY(!(condition))) return FAIL(INTEROP_ERROR_INVALID_ARGUMENT, __VA_ARGS__);                              \
  } while (0)
#define REQUIRE_NOT_NULL(argument)                                                                                     \
  do {                                                                                                                 \
    if (UNLIKELY((argument) == NULL)) return error_record_null(#argument), INTEROP_ERROR_INVALID_ARGUMENT;             \
  } while (0)

/* Sets the thread's record aside while cleanup or a fallback runs, whose own failures nobody will hear of. */
void error_mute(void);
void error_unmute(void);
#define QUIETLY(expression) (error_mute(), error_unmute_after(expression))

static inline interop_status error_unmute_after(interop_status status) {
  error_unmute();
  return status;
}

/* An immutable, counted copy of an error record. */
struct failure;
COLD struct failure *failure_from_last_error(void); /* never NULL */
/* A new reference: to a copy whose message ends in `remark`, or to the failure itself if it has a remark already. */
COLD struct failure *failure_with_remark(struct failure *failure, const char *remark);
struct failure *failure_retain(struct failure *failure); /* this and the next accept NULL */
void failure_release(struct failure *failure);
COLD interop_status failure_raise(const struct failure *failure); /* makes it the thread's record */

/* Keeps a call's error, if it has one, while user code runs that may make calls of its own. */
static inline struct failure *error_set_aside(interop_status status) {
  return status == INTEROP_OK ? NULL : failure_from_last_error();
}

static inline void error_restore(struct failure *failure) {
  if (!failure) return;
  (void)failure_raise(failure);
  failure_release(failure);
}

#endif
