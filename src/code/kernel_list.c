#include "code/kernel_list.h"

#include <stdio.h>
#include <string.h>

void kernel_list_add(struct kernel_list *list, const char *name) {
  static const char hidden[] = "INTEROP_DETAIL_";
  if (list->count > KERNEL_LIST_MOST || !*name || strncmp(name, hidden, strlen(hidden)) == 0) return;
  (void)sprintf(strchr(list->text, '\0'), "\n  %.*s", KERNEL_LIST_NAME_LENGTH,
                list->count++ < KERNEL_LIST_MOST ? name : "...");
}

interop_status kernel_list_refuse(const struct kernel_list *list, const char *name, const char *hint,
                                  interop_backend backend, int64_t native_code) {
  return FAIL_NATIVE(INTEROP_ERROR_INVALID_ARGUMENT, backend, native_code,
                     "the program has no kernel with the name \"%.200s\"%s%s%s", name, hint,
                     list->count > 0 ? "; the candidates are:" : "", list->text);
}
