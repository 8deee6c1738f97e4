/* Words as people type them. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#define TEXT_SPACES " \t\r\n\v\f"

/* Whether the `length` characters at `text` are the lower-case `word`, in any letter case and with '-' for '_'. */
static inline bool text_is_word(const char *text, size_t length, const char *word) {
  for (size_t i = 0; i < length; i++) {
    const int letter = text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i] == '-' ? '_' : text[i];
    if (word[i] == '\0' || letter != word[i]) return false;
  }
  return word[length] == '\0';
}

/* How much of a user's text to quote in a message, for "%.*s". */
static inline int text_quoted_length(size_t length) { return length < 80 ? (int)length : 80; }

#endif
