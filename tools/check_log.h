/* Compilers' logs, in the one form that editors understand: FILE:LINE[:COLUMN]: error: text. */
#ifndef TOOLS_CHECK_LOG_H
#define TOOLS_CHECK_LOG_H

#include <stdio.h>

/* `file` replaces each compiler's own name for the source. A log that names no place is printed as it is. */
void print_log(FILE *to, const char *log, const char *file);

#endif
