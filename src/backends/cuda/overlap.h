/* From sm_90 on, a kernel can be launched while the one before it drains, if its own code waits for that one first.
 * Portable source gets that wait wherever a kernel's body is plain to see. Only the PTX tells whether it really has. */
#ifndef BACKENDS_CUDA_OVERLAP_H
#define BACKENDS_CUDA_OVERLAP_H

#include <stdbool.h>

/* A copy of the source, from malloc, or NULL. No line moves. */
char *overlap_add_waits(const char *source);

/* Replaces the PTX with the list of its kernels that are safe to start early, which is never longer. */
void overlap_list_kernels(char *ptx);
bool overlap_is_listed(const char *list, const char *kernel);

#endif
