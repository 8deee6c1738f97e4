#include "base/options.h"

#include "base/text.h"

#include <string.h>

size_t options_word_length(const char *text) {
  size_t length = 0;
  for (bool quoted = false; text[length] && (quoted || !strchr(TEXT_SPACES, text[length])); length++)
    quoted ^= text[length] == '"';
  return length;
}

static bool takes_value(const char *word) { return word[0] == '-' && word[1] && strchr("DIU", word[1]); }

bool options_next_value(const char **options, char flag, char *value, size_t capacity) {
  while (*(*options += strspn(*options, TEXT_SPACES))) {
    const char *word = *options + (**options == '"'), *start = word + 2;
    *options += options_word_length(*options);
    if (!takes_value(word)) continue;
    if (start + (*start == '"') == *options) { /* the value is the next word */
      start = *options + strspn(*options, TEXT_SPACES);
      *options = start + options_word_length(start);
    }
    if (word[1] != flag) continue;
    for (const char *end = value + capacity - 1; start < *options && value < end; start++)
      if (*start != '"') *value++ = *start;
    *value = '\0';
    return true;
  }
  return false;
}

interop_status options_clean(const char *from, char *to) {
  for (const char *start = to; *(from += strspn(from, TEXT_SPACES));) {
    const char *word = from, *flag = word + (*word == '"'), *value = NULL;
    from += options_word_length(word);
    if (takes_value(flag) && (flag == word || flag[2] != '"')) value = flag + 2;
    if (value == from && flag == word) { /* the value is the next word */
      value += strspn(value, TEXT_SPACES);
      from = value + options_word_length(value);
    }
    /* Some compilers crash on a flag with no value, and others take the next option for it. */
    if (value && strspn(value, "\"") == (size_t)(from - value)) {
      REQUIRE(flag[1] == 'I' && from > value, "options has -%c with no value", flag[1]);
      continue;
    }
    if (to != start) *to++ = ' ';
    memcpy(to, word, (size_t)(from - word));
    /* PoCL takes quotes only around the value. */
    if (value && flag != word) to[0] = '-', to[1] = flag[1], to[2] = '"';
    to += from - word;
  }
  *to = '\0';
  return INTEROP_OK;
}
