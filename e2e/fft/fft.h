#ifndef FFT_H
#define FFT_H

#include <interop/interop.h>

/* A kind of transform. Each queue keeps its vendor plan under this struct's address, so make it static. */
struct fft {
  int length;
};

/* Submits a forward transform, in place, of `length` complex floats to the vendor library of the queue's backend. */
interop_status fft_forward(interop_queue *queue, const struct fft *fft, interop_buffer *signal);

#endif
