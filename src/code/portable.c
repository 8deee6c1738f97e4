#include "code/portable.h"

#include "code/standard_folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const unsigned char prelude[] = {
#include "prelude.inc"
};

/* So that the compiler's messages count the user's lines. */
static const char restart_lines[] = "\n#line 1\n";

interop_status portable_build(const struct source *plain, source_builder *build, void *data) {
  struct standard_folder folder = {0};
  if (strstr(plain->code, "include")) TRY(standard_folder_create(&folder));
  struct source source = *plain;
  char *code = NULL, *options = NULL;
  source.size =
      (size_t)asprintf(&code, "%.*s%s%s", (int)sizeof prelude, prelude, restart_lines, (const char *)plain->code);
  char flag[32] = "";
  if (folder.path) (void)snprintf(flag, sizeof flag, " -I/proc/self/fd/%d", folder.descriptor);
  if (asprintf(&options, "%s%s%s", plain->options, flag, plain->precision ? " -DINTEROP_DETAIL_FUSES" : "") < 0)
    abort();
  source.code = code;
  source.options = options;
  source.added_bytes = source.size - plain->size;
  for (size_t i = 0; i < source.added_bytes; i++) source.added_lines += code[i] == '\n';
  const interop_status status = build(&source, data);
  free(code);
  free(options);
  standard_folder_remove(&folder);
  return status;
}
