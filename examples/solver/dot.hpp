#ifndef SOLVER_DOT_HPP
#define SOLVER_DOT_HPP

#include <interop/interop.hpp>

/* Submits result[0] = x . y to the BLAS library of the queue's backend. The result stays on the device, so nothing
 * waits. Call it once before recording it, since a library can't start up inside a CUDA capture. */
void dot(const interop::queue &queue, const interop::buffer<float> &result, const interop::buffer<const float> &x,
         const interop::buffer<const float> &y);

#endif
