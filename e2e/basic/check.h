/* These programs stop at the first failure. */
#ifndef CHECK_H
#define CHECK_H

#include <interop/error.h>
#include <stdio.h>
#include <stdlib.h>

static inline void expect(bool holds, const char *what, const char *file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed: %s\nThe library's last error: %s\n", file, line, what, interop_last_error()->message);
  exit(EXIT_FAILURE);
}

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
/* Success is 0 in the library and in every driver. */
#define CHECK(call) expect((call) == 0, #call, __FILE__, __LINE__)

#endif
