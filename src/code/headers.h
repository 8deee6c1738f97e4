/* The files that a build could include, found with no preprocessor. Every branch of every conditional counts, and so
 * does every match of a name, so the list holds for any compiler and any order of search. */
#ifndef CODE_HEADERS_H
#define CODE_HEADERS_H

#include "base/error.h"
#include "code/stamp.h"

#include <stdbool.h>
#include <stddef.h>

enum { HEADERS_MAX_PATHS = 1 << 17, HEADERS_MAX_BYTES = 64 << 20 };

/* A path at which a compiler may look. */
struct header {
  struct header *next;
  const char *text;             /* ends in a NUL and has no byte order mark; NULL if no file is there, or `same_as` */
  const struct header *same_as; /* set if this is only a second path to a listed file */
  struct stamp stamp;           /* from before the text was read */
  bool is_system, has_byte_order_mark;
  char path[];
};

struct headers {
  struct header *first;
  /* False if a build may read other files: a macro names one, an option other than -I brings some in, one can't be read
   * as text, or a limit was reached. A name that is found nowhere doesn't count. */
  bool is_complete;
};

/* `options` are from options_clean. Fails only for lack of memory, and then leaves nothing to free. */
interop_status headers_find(const char *source, const char *options, struct headers *headers);
void headers_free(struct headers *headers);

/* A compiler's own headers. Lists end in NULL. */
struct system_headers {
  const char *const *folders; /* that it searches unasked */
  /* They may include macros whose names begin with one of `macros`. Those stand for files at most three levels below
   * `macro_folder`, or for files that are named elsewhere. All three may be NULL. */
  const char *const *macros;
  const char *macro_folder;
};

/* Like headers_find, but lists those too, and stops as soon as the list is incomplete. */
interop_status headers_find_all_or_none(const char *source, const char *options, const struct system_headers *system,
                                        struct headers *headers);

/* Copies the next of some clean options to `to`, without quotes, and with the value of -D, -U or -I joined to it. */
void headers_read_option(const char **options, char *to);
/* Whether such a copy is -include or the like. */
bool headers_option_brings_files(const char *option);

#endif
