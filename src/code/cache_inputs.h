/* A record of the files that a build could read, and of the places where it found none. */
#ifndef CODE_CACHE_INPUTS_H
#define CODE_CACHE_INPUTS_H

#include "code/cache_bytes.h"
#include "code/headers.h"

/* Spoils `inputs` if there is no telling what the build depends on. */
void cache_inputs_record(const char *source, const char *options, const struct system_headers *system,
                         struct bytes *inputs);

/* Whether all is still as recorded. With `is_strict`, a file that was rewritten with the same text counts as changed.
 */
bool cache_inputs_hold(const char *inputs, size_t size, bool is_strict);

#endif
