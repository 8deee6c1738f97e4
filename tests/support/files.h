/* Files for a test to work on. */
#ifndef TESTS_FILES_H
#define TESTS_FILES_H

/* Makes an empty folder the current one, and lends its path. It is removed when the test ends. */
const char *enter_scratch_folder(void);

/* Makes the path's folders too. An existing file is overwritten in place. */
void write_text_file(const char *path, const char *text);

/* Lends, until the next call, the path that matches a pattern of glob. There must be exactly one. */
const char *only_match(const char *pattern);

#endif
