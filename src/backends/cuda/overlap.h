/* From sm_90 on, a kernel can be launched while the one before it drains, if its own code waits for that one first.
 * code/rewrite.h puts that wait in portable source. Only the PTX tells whether a kernel really starts with it. */
#ifndef BACKENDS_CUDA_OVERLAP_H
#define BACKENDS_CUDA_OVERLAP_H

#include <stdbool.h>

/* Replaces the PTX with the list of its kernels that are safe to start early, which is never longer. */
void overlap_list_kernels(char *ptx);
bool overlap_is_listed(const char *list, const char *kernel);

#endif
