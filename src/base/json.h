/* Text as the inside of a JSON string, for the trace and the command-line tools. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { JSON_MAX_TEXT = 1024, JSON_MAX_ESCAPED = 6 * JSON_MAX_TEXT + 1 };

/* The bytes of the character at `text`, or 0 if it is cut short, overlong, a surrogate or past U+10FFFF. */
static inline size_t json_utf8_length(const unsigned char *text) {
  if (text[0] < 0x80) return 1;
  if (text[0] < 0xc2 || text[0] > 0xf4) return 0;
  const size_t length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
  uint32_t code = text[0] & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3fU);
  }
  static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
  return code < lowest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? 0 : length;
}

/* Writes at most JSON_MAX_ESCAPED bytes, the last a NUL, and returns the length. Bytes that aren't UTF-8 become
 * U+FFFD, and text is cut after JSON_MAX_TEXT bytes. */
static inline size_t json_escape(char *escaped, const char *text) {
  const unsigned char *bytes = (const unsigned char *)text;
  size_t used = 0;
  for (size_t at = 0; at < JSON_MAX_TEXT && bytes[at] != 0;) {
    const size_t length = json_utf8_length(bytes + at);
    if (length == 0 || bytes[at] < 0x20 || bytes[at] == '"' || bytes[at] == '\\') {
      used += (size_t)snprintf(escaped + used, sizeof "\\u0000", "\\u%04x", length == 0 ? 0xfffdU : bytes[at]);
      at++;
    } else {
      memcpy(escaped + used, bytes + at, length);
      used += length;
      at += length;
    }
  }
  escaped[used] = 0;
  return used;
}

/* Prints `"key": "text"` and then `after`. */
static inline void json_print_member(FILE *file, const char *key, const char *text, const char *after) {
  char escaped[JSON_MAX_ESCAPED];
  json_escape(escaped, text);
  fprintf(file, "\"%s\": \"%s\"%s", key, escaped, after);
}

#endif
