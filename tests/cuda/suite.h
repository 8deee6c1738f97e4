/* What the CUDA tests share. They run on the driver double and on a GPU; those that need one of the two skip on the
 * other. Suites named provoking_* make the driver fail on purpose, so leave them out under compute-sanitizer. */
#ifndef CUDA_SUITE_H
#define CUDA_SUITE_H

#include "cuda_double.h"
#include "raw.h"

#include <interop/cuda.h>

enum { COUNT = 256, SIZE = COUNT * sizeof(uint32_t) };

#define CU(call) CHECK_EQUAL(call, CUDA_SUCCESS)
#define CUDA_SUITE(name) TestSuite(name, .init = suite_start)

/* NULL on a GPU. */
extern const struct cuda_double *fake;

/* Starts neither the library nor the driver, so a test can still shape the double. */
void suite_start(void);
void require_double(void);

interop_device *cuda_device(int ordinal); /* skips the test if there is none */
interop_queue *queue_on(interop_context *context, interop_device *device);
interop_queue *borrow_stream(CUstream stream);
interop_buffer *buffer_of_kind(interop_queue *queue, size_t count, uint32_t flags, uint32_t value);
interop_buffer *wrap_words(interop_queue *queue, CUdeviceptr address, interop_ownership ownership); /* COUNT of them */
interop_kernel *kernel_from(interop_format format, const void *code, size_t size, const char *name);
CUstream stream_of(interop_queue *queue);
CUdeviceptr address_of(interop_buffer *buffer, interop_queue *queue, uint32_t access);
void run_native(interop_queue *queue, int (*run)(interop_queue *, void *), interop_buffer *buffer);

/* Has the library, and NVRTC() below, use the real NVRTC on the double too. Skips the test if there is none. */
void use_real_nvrtc(void);
#define NVRTC(name, ...)                                                                                               \
  do {                                                                                                                 \
    __typeof__(name) *function = NULL; /* NOLINT(bugprone-macro-parentheses) */                                        \
    raw_find_symbol("libnvrtc.so.13", #name, (void *)&function);                                                       \
    CHECK_EQUAL(function(__VA_ARGS__), NVRTC_SUCCESS);                                                                 \
  } while (0)

CUcontext current_context(void);
CUcontext enter_primary(void); /* of the device under test; stays retained */
CUcontext new_context(void);   /* on that device, and not current */
CUstream new_stream(void);     /* non-blocking, in the current context */
CUdeviceptr new_words(CUstream stream, uint32_t value);
/* Reads COUNT words in the stream's order, without the library. */
#define ASSERT_RAW_FILLED(stream, address, value) check_raw_filled(stream, address, value, __FILE__, __LINE__)
void check_raw_filled(CUstream stream, CUdeviceptr address, uint32_t value, const char *file, int line);

/* Stops a stream on the device's side, and fails the test if the test then blocks behind it. A GPU's driver blocks when
 * it frees memory or first runs a kernel, so do those before. Hold one stream at a time. */
struct hold;
struct hold *hold_stream(CUstream stream);
/* A native command's callback that does so, and stores the hold in `slot`. The next waits for the queue and runs it. */
int hold_from_inside(interop_queue *queue, void *slot);
struct hold *hold_queue(interop_queue *queue);
void let_go(struct hold *hold);

/* For tests that need the double: calls that make the host wait for the device. */
size_t host_waits(void);
/* The calls of a function, or with NULL of all, since `*before` was counted. Updates that count. */
size_t calls_since(const char *name, size_t *before);

#endif
