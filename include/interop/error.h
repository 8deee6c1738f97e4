/** @file
 *  What went wrong. */
#ifndef INTEROP_ERROR_H
#define INTEROP_ERROR_H

#include <interop/types.h>

INTEROP_DETAIL_BEGIN

/** The details of a failure. The library owns it, so later versions may add members at the end. */
typedef struct interop_error {
  interop_status status;   /**< What the call returned. */
  interop_backend backend; /**< The backend involved, or INTEROP_BACKEND_NONE. */
  int64_t native_code;     /**< The driver's code or the callback's result; otherwise 0. */
  const char *message;     /**< Names the call, the argument and the cause. Never NULL. */
} interop_error;

/** The calling thread's latest failure, to be read before its next call of the library. Never NULL. */
const interop_error *interop_last_error(void);

/** The name of the constant, such as "INTEROP_ERROR_BUILD"; "unknown status" for any other value. */
const char *interop_status_name(interop_status status);

INTEROP_DETAIL_END

#endif
