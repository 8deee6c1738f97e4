/* The options that clBuildProgram gets. */
#ifndef BACKENDS_OPENCL_OPTIONS_H
#define BACKENDS_OPENCL_OPTIONS_H

#include "backend.h"

struct opencl_options {
  char *text;
  const char *without_description; /* the end of `text`, which doesn't ask for argument information */
  size_t folder_count;
  int *folders; /* descriptors that `text` names, so they stay open during the build */
};

interop_status opencl_options_create(const struct module *module, const struct source *source,
                                     struct opencl_options *options);
/* Puts each folder's path in a log that names it by its descriptor. `*log` is NULL or from malloc. */
void opencl_options_name_folders(const struct opencl_options *options, char **log);
void opencl_options_destroy(struct opencl_options *options);

#endif
