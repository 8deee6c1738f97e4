/* What the steps share on libinterop's side. */
#ifndef TUTORIAL_JOB_H
#define TUTORIAL_JOB_H

#include "common/example.h"
#include "tutorial/plain.h"

/* libinterop's objects around the plain program's handles. */
struct job {
  interop_queue *queue;
  interop_kernel *brighten, *count;
  interop_buffer *pixels, *bins;
};

/* A queue on any device, and `brighten` as built for it. */
struct other {
  interop_queue *queue;
  interop_kernel *brighten;
};

/* Only these two name a backend. They are in opencl/native.c and cuda/native.c. */
void wrap_handles(const struct plain *plain, struct job *job);
int enqueue_clear(interop_queue *queue, void *bins);

struct job borrow(const struct plain *plain);
void give_back(const struct job *job);

/* Each of these submits one command. */
void submit_brighten(interop_queue *queue, interop_kernel *brighten, interop_buffer *pixels);
void submit_clear(const struct job *job);
void submit_count(const struct job *job);

/* A NULL selector means the best device. */
struct other other_open(const char *selector);
void other_close(const struct other *other);

#endif
