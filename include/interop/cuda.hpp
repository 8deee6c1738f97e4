/** @file
 *  With INTEROP_EXPERIMENTAL, this brings in <experimental/interop/cuda.hpp>. C++ has no form of the old CUDA interop,
 *  so without the macro a conversion for backend::cuda is a compile error that asks for it. */
#include <interop/cuda.h>
#include <interop/interop.hpp>

#if INTEROP_USES_NEW_CUDA_INTEROP
#include <experimental/interop/cuda.hpp>
#endif
