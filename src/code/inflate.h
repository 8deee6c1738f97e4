/* Unpacks the texts that the build has embedded, which are in the format of RFC 1951. They are the library's own, so
 * nothing is checked: never give it a user's bytes. */
#ifndef CODE_INFLATE_H
#define CODE_INFLATE_H

/* `to` must have room for all of it, and four more bytes must follow `packed`. */
void inflate_text(const unsigned char *packed, char *to);

#endif
