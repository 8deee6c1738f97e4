#include "code/precision.h"

#include "base/options.h"

#include <string.h>

static enum precision precision_named(const char *word, size_t length) {
  static const char *const names[] = {[PRECISION_FUSED] = "-ffp-contract=fast", [PRECISION_FAST] = "-ffast-math"};
  for (enum precision each = PRECISION_FUSED; each <= PRECISION_FAST; each++)
    if (strlen(names[each]) == length && memcmp(word, names[each], length) == 0) return each;
  return PRECISION_USUAL;
}

enum precision precision_take_options(char *options) {
  enum precision precision = PRECISION_USUAL;
  char *to = options;
  for (const char *word = options; *word;) {
    const size_t length = options_word_length(word);
    const enum precision named = precision_named(word, length);
    if (named > precision) precision = named;
    const char *next = word + length + (word[length] != '\0');
    if (named == PRECISION_USUAL) to = (char *)memmove(to, word, (size_t)(next - word)) + (next - word);
    word = next;
  }
  if (precision != PRECISION_USUAL && to > options && to[-1] == ' ') to--;
  *to = '\0';
  return precision;
}

const char *precision_cl_options(const struct source *source, bool can_round_correctly) {
  /* Portable code must divide as the host does. */
  const bool rounds = source->format == INTEROP_FORMAT_PORTABLE && can_round_correctly;
  switch (source->precision) {
  case PRECISION_FAST: return "-cl-fast-relaxed-math ";
  case PRECISION_FUSED: return rounds ? "-cl-fp32-correctly-rounded-divide-sqrt -cl-mad-enable " : "-cl-mad-enable ";
  default: return rounds ? "-cl-fp32-correctly-rounded-divide-sqrt " : "";
  }
}
