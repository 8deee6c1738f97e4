/* Memory that has an address instead of a cl_mem: shared virtual memory, and Intel's unified shared memory. */
#ifndef BACKENDS_OPENCL_POINTER_H
#define BACKENDS_OPENCL_POINTER_H

#include "backends/opencl/driver.h"

static inline char *pointer_of(struct span span) { return (char *)span.memory->native + span.offset; }

/* pointer.c */
cl_int pointer_allocate(struct memory *memory);
void pointer_free(const struct memory *memory);
/* `detail` gets 1 if the driver says that the address is inside an allocation, and not its start. */
interop_status opencl_address_describe(const struct stream *stream, const void *address, size_t size,
                                       struct memory *memory);
interop_status pointer_map(struct stream *stream, struct span span, size_t size, cl_map_flags flags, void **host);
/* Each side is memory of that address kind, or the host's. */
interop_status pointer_copy(struct stream *stream, uint32_t kind, void *to, const void *from, size_t size);
interop_status pointer_fill(struct stream *stream, struct span to, size_t size, const void *pattern,
                            size_t pattern_size);

/* copier.c: takes any two kinds of memory. */
interop_status copier_copy(struct stream *stream, struct span to, struct span from, const struct box *box);
void copier_destroy(const struct place *place);

#endif
