/* The other side of shared memory, played with raw CUDA calls, and what the tests of <interop/external.h> share. */
#ifndef CUDA_OTHER_SIDE_H
#define CUDA_OTHER_SIDE_H

#include "suite.h"

#include <interop/external.h>

/* A mapping that the library doesn't know of, with a stream of its own. */
struct other_side {
  CUexternalMemory import;
  CUdeviceptr allocation, start;
  CUstream stream;
};

/* Maps what `memory` describes, and leaves its descriptor open. */
struct other_side other_side_open(const interop_external_memory *memory);
/* Exports the buffer and maps that. */
struct other_side other_side_of(interop_buffer *buffer);
/* Allocates and maps memory, with `value` in the `size` bytes that `memory` describes. Close its descriptor. */
struct other_side other_side_allocate(size_t size, uint32_t value, interop_external_memory *memory);
void other_side_close(struct other_side other);

/* A buffer of `size` bytes on `queue`, with 1 in each word, that `other` maps too. No descriptor is left open. */
enum origin { EXPORTED, IMPORTED, ORIGINS };
interop_buffer *share(interop_queue *queue, enum origin origin, size_t size, struct other_side *other);
void stop_sharing(interop_buffer *buffer, struct other_side other);

/* These two block, and cover SIZE bytes from `offset`. */
void other_side_fill(struct other_side other, size_t offset, uint32_t value);
#define ASSERT_OTHER_SIDE_SEES(other, offset, value) ASSERT_RAW_FILLED((other).stream, (other).start + (offset), value)

/* The arguments of a signal or a wait that name one buffer. */
#define ONE_BUFFER(buffer, access) 1, ((interop_arg[]){interop_arg_buffer(buffer, access)})
/* With no semaphore. The first waits for the queue. */
void hand_over(interop_queue *queue, interop_buffer *buffer, uint32_t access);
void take_back(interop_queue *queue, interop_buffer *buffer, uint32_t access);

/* Through a map, which leaves a copy on the host. */
void fill_on_host(interop_buffer *buffer, uint32_t value);
uint32_t first_word_on_host(interop_buffer *buffer);

/* On the OpenCL device that is the GPU under test. Skips the test if there is none. */
interop_queue *opencl_twin_queue(void);
/* Defines a test for CUDA and one for OpenCL on the same GPU. The body that follows gets `queue`. */
#define TEST_ON_BOTH(suite, name)                                                                                      \
  static void name(interop_queue *queue);                                                                              \
  Test(suite, name##_on_cuda) { run_and_release(name, test_queue()); }                                                 \
  Test(suite, name##_on_opencl) { run_and_release(name, opencl_twin_queue()); }                                        \
  static void name(interop_queue *queue)
void run_and_release(void (*test)(interop_queue *queue), interop_queue *queue);
interop_queue *sibling_of(interop_queue *queue); /* a new queue with the same context and device */

bool is_open(int descriptor);
int closed_descriptor(void); /* a number that no file will get during a test */
/* Runs `round` several times: after the first, the process must gain no descriptor. */
void check_leaks_no_descriptor(void (*round)(interop_queue *queue), interop_queue *queue);

#endif
