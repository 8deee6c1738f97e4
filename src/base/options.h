/* Compiler options as people and their scripts write them. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

/* Up to the next space outside double quotes. */
size_t options_word_length(const char *text);

/* Moves past the next -D or -I of clean options, whichever `flag` says, and copies its value without the quotes. False
 * if there is no more. A value that doesn't fit is cut short. */
bool options_next_value(const char **options, char flag, char *value, size_t capacity);

/* Copies the options into a form that every compiler reads alike, and that is never longer. */
interop_status options_clean(const char *from, char *to);

#endif
