/* C++ names of kernels, in a form in which a person's spelling and the demangler's come out the same. */
#ifndef BACKENDS_CUDA_CPP_NAME_H
#define BACKENDS_CUDA_CPP_NAME_H

#include <stdbool.h>

/* From malloc, or NULL. Each token is followed by one space. */
char *cpp_name_normalize(const char *name);

/* Whether `wanted` is the signature's name, with or without its parameter list. Both are normalized. */
bool cpp_name_matches(const char *wanted, const char *signature);

#endif
