/* Turns -D and -U into directives. Those work alike on every compiler, can be rewritten like the source, and can come
 * after the compiler's own headers, which a macro such as T or x would break. */
#ifndef CODE_OPTION_MACROS_H
#define CODE_OPTION_MACROS_H

#include "base/error.h"

#include <stdbool.h>

struct option_macros {
  char *early;   /* directives for the macros that steer the dialect or the compiler, which keep their -D as well */
  char *late;    /* those for the rest */
  char *options; /* what is left for the compiler, with no -U */
  bool undefines;
};

/* `options` are from options_clean. Unless `has_dialect`, all macros are early. Free the result in any case. */
interop_status option_macros_split(const char *options, bool has_dialect, struct option_macros *macros);
void option_macros_free(struct option_macros *macros);

#endif
