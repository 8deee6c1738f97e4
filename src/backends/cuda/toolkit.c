#include "backends/cuda/toolkit.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FOLDERS = 5, LONGEST_ENDING = 32 };

static const struct layout {
  const char *library;               /* a pattern */
  int levels;                        /* from that file up to the root */
  const char *endings[MOST_FOLDERS]; /* from the root */
} layouts[] = {
    /* pip has a wheel for each part of CUDA 12. */
    {"*/cuda_nvrtc/lib/*",
     3,
     {"cuda_runtime/include", "cuda_cccl/include", "cuda_nvcc/include", "curand/include", "cuda_nvrtc/include"}},
    /* Debian's packages. */
    {"*/lib/*-linux-gnu/libnvrtc*", 3, {"include", "include/cccl"}},
    /* Toolkits, conda, and pip from CUDA 13 on. */
    {"*", 2, {"include", "include/cccl"}}};

const char **toolkit_header_folders(const char *nvrtc_file) {
  /* Toolkits and conda link to the library from elsewhere. */
  char root[PATH_MAX];
  const struct layout *layout = realpath(nvrtc_file, root) ? layouts : NULL;
  while (layout && fnmatch(layout->library, root, 0) != 0) layout++;
  const size_t size = layout ? strlen(root) + LONGEST_ENDING : 0;
  const char **folders = calloc(1, (MOST_FOLDERS + 1) * sizeof *folders + MOST_FOLDERS * size);
  if (!folders || !layout) return folders;
  char *slash, *text = (char *)(folders + MOST_FOLDERS + 1);
  for (int i = 0; i < layout->levels && (slash = strrchr(root, '/')); i++) *slash = '\0';
  for (size_t i = 0; i < MOST_FOLDERS && layout->endings[i]; i++, text += size) {
    (void)snprintf(text, size, "%s/%s", root, layout->endings[i]);
    folders[i] = text;
  }
  return folders;
}
