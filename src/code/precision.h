/* -ffp-contract=fast and -ffast-math, which each compiler spells in its own way. */
#ifndef CODE_PRECISION_H
#define CODE_PRECISION_H

#include "backend.h"

/* Removes those two from clean options. */
enum precision precision_take_options(char *options);

/* What a compiler of OpenCL C or SPIR-V needs for the source's precision: empty, or options that end in a space. */
const char *precision_cl_options(const struct source *source, bool can_round_correctly);

#endif
