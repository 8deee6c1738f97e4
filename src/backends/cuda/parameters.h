/* What compiled code says of its kernels and their parameters. */
#ifndef BACKENDS_CUDA_PARAMETERS_H
#define BACKENDS_CUDA_PARAMETERS_H

#include <interop/error.h>
#include <stdbool.h>
#include <stddef.h>

struct image_parameters {
  bool is_known;
  size_t count;
  size_t bytes; /* of the whole block; 0 unless a cubin tells */
};

/* The image is a cubin, or PTX followed by a NUL. Of any other nothing is known. */
struct image_parameters parameters_in_image(const char *image, size_t size, const char *kernel);

/* Gives each kernel's name in turn, until the visitor fails. */
typedef interop_status kernel_visitor(const char *name, size_t length, void *data);
interop_status parameters_visit_kernels(const char *image, size_t size, kernel_visitor *visit, void *data);

#endif
