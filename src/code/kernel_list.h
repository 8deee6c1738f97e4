/* The kernels that an error offers in place of a name that wasn't found. */
#ifndef CODE_KERNEL_LIST_H
#define CODE_KERNEL_LIST_H

#include "base/error.h"

#include <stddef.h>

enum { KERNEL_LIST_MOST = 12, KERNEL_LIST_NAME_LENGTH = 320 };

/* Starts as zeros. */
struct kernel_list {
  size_t count;
  char text[KERNEL_LIST_MOST * (KERNEL_LIST_NAME_LENGTH + sizeof "\n  ") + sizeof "\n  ..."]; /* a name to a line */
};

/* Leaves out the kernels that the library added. */
void kernel_list_add(struct kernel_list *list, const char *name);

/* Records that the program has no such kernel. `hint` follows the name, and may be empty. */
interop_status kernel_list_refuse(const struct kernel_list *list, const char *name, const char *hint,
                                  interop_backend backend, int64_t native_code);

#endif
