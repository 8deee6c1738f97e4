/* Opaque descriptors, as the CUDA double and the OpenCL layer beside it understand them. Each is a memfd whose name
 * says what it stands for, so it means the same in every process. */
#ifndef DESCRIPTOR_H
#define DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Gives -1 if the system refuses. */
int descriptor_new_memory(int device, size_t size);
/* Gives 0 unless the descriptor stands for memory of `device`. */
size_t descriptor_memory_size(int descriptor, int device);

struct payload; /* a semaphore's state, which all its imports share */

int descriptor_new_semaphore(bool is_timeline);
/* Gives NULL unless the descriptor stands for a semaphore. The payload outlives the descriptor. */
struct payload *payload_open(int descriptor);
void payload_close(struct payload *payload);
bool payload_is_timeline(const struct payload *payload);
uint64_t payload_value(struct payload *payload);

/* A signal or a wait is first submitted, and later carried out. Those that give text give the rule of Vulkan's that
 * the caller broke, or NULL. */
void payload_submit_signal(struct payload *payload);
const char *payload_submit_wait(struct payload *payload);
const char *payload_signal(struct payload *payload, uint64_t value);
const char *payload_wait(struct payload *payload, uint64_t value);

#pragma GCC visibility pop

#endif
