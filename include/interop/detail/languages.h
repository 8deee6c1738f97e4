/* Puts the dialect together for the language that is being compiled. Only <interop/dialect.h> includes it.
 *
 * A program may have a macro of any plain name, also from its options. So the names inside these files' functions end
 * in an underscore, and the members of vectors are hidden from macros until the end. */

#ifndef __CUDACC_RTC__ /* which lacks the pragma, and can't start with such macros anyway */
#pragma push_macro("x")
#pragma push_macro("y")
#pragma push_macro("z")
#pragma push_macro("w")
#undef x
#undef y
#undef z
#undef w
#endif

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#define INTEROP_DETAIL_OPENCL
#endif

#if defined(INTEROP_DETAIL_OPENCL) || defined(__CUDACC_RTC__)
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
#else
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#endif

/* Host C has no overloads. There each gets a name of its own, and the type of a sample chooses between them. */
#if defined(INTEROP_DETAIL_OPENCL) || defined(__cplusplus)
#define INTEROP_DETAIL_OVERLOAD(name, tag) name
#define INTEROP_DETAIL_FOR_INTEGER(name, sample) name
#define INTEROP_DETAIL_FOR_NUMBER(name, sample) name
#else
#define INTEROP_DETAIL_OVERLOAD(name, tag) name##_##tag
/* clang-format off */
#define INTEROP_DETAIL_INTEGER_CASES(name)                                                                             \
  int: name##_i_, unsigned: name##_u_, long: name##_l_, unsigned long: name##_ul_, long long: name##_ll_,              \
  unsigned long long: name##_ull_
#define INTEROP_DETAIL_FOR_INTEGER(name, sample) (__extension__ _Generic(sample, INTEROP_DETAIL_INTEGER_CASES(name)))
#define INTEROP_DETAIL_FOR_NUMBER(name, sample)                                                                        \
  (__extension__ _Generic(sample, INTEROP_DETAIL_INTEGER_CASES(name), float: name##_f_, double: name##_d_))
/* clang-format on */
#endif

#ifdef __cplusplus
extern "C++" {
#ifndef __CUDACC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#endif
#endif

#if defined(INTEROP_DETAIL_OPENCL)
#include <interop/detail/opencl.h>
#include <interop/detail/opencl_atomics.h>
#include <interop/detail/opencl_subgroups.h>
#elif defined(__CUDACC__)
#include <interop/detail/cuda.h>
#include <interop/detail/cuda_atomics.h>
#include <interop/detail/cuda_subgroups.h>
#else
#include <interop/detail/host.h>
#endif

#if !INTEROP_DETAIL_HAS_SUBGROUPS
#include <interop/detail/lone_subgroups.h>
#endif
#if !INTEROP_DETAIL_ON_DEVICE
#include <interop/detail/host_numbers.h>
#endif
#include <interop/detail/numbers.h>
#include <interop/detail/vectors.h>

#ifdef __cplusplus
#ifndef __CUDACC__
#pragma GCC diagnostic pop
#endif
}
#endif

#ifndef __CUDACC_RTC__
#pragma pop_macro("x")
#pragma pop_macro("y")
#pragma pop_macro("z")
#pragma pop_macro("w")
#endif
