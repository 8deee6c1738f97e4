/* What the libFuzzer targets share. */
#ifndef FAULTS_FUZZ_H
#define FAULTS_FUZZ_H

#include <ctype.h>
#include <interop/error.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define HOLDS(condition) ((condition) ? (void)0 : (fprintf(stderr, "false: %s\n", #condition), abort()))

/* Whether the input was refused, which must leave a reason. */
static inline bool is_refused(interop_status status) {
  HOLDS(status == INTEROP_OK || (interop_last_error()->status == status && *interop_last_error()->message));
  return status != INTEROP_OK;
}

/* With nothing behind the NUL, so that AddressSanitizer sees a read past it. */
static inline char *text_from(const uint8_t *data, size_t size) {
  char *text = strndup((const char *)data, size);
  HOLDS(text);
  return text;
}

/* The same words as a person might also type them. */
static inline char *retype(const char *text) {
  char *other = NULL;
  HOLDS(asprintf(&other, " \t%s\r\n", text) > 0);
  for (char *letter = other; *letter; letter++) *letter = (char)toupper((unsigned char)*letter);
  return other;
}

#endif
