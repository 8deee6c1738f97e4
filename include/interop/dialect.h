/** @file
 *  Macros that mean the same in CUDA C, OpenCL C and host C, so that one kernel source runs on every backend.
 *
 *  INTEROP_FORMAT_PORTABLE programs get this header from the library, whether or not they include it. They also get
 *  size_t, the types of <stdint.h> from int8_t to uint64_t, and C's float functions such as sqrtf. */
#ifndef INTEROP_DIALECT_H
#define INTEROP_DIALECT_H

/** @cond */
#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)

/* The host doesn't fuse multiplies and adds, and a function must give the same answer on both sides. */
#ifndef INTEROP_DETAIL_FUSES
#pragma OPENCL FP_CONTRACT OFF
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

/* PoCL 7.1 miscompiles its own choice between the dimensions, if a loop makes that choice. */
#ifdef POCL_DEVICE_ADDRESS_BITS
static inline size_t INTEROP_DETAIL_pick(uint dimension, size_t x, size_t y, size_t z) {
  return dimension == 0 ? x : dimension == 1 ? y : z;
}
#define INTEROP_DETAIL_ASK(query, dimension) INTEROP_DETAIL_pick(dimension, query(0), query(1), query(2))
#else
#define INTEROP_DETAIL_ASK(query, dimension) query(dimension)
#endif

#define INTEROP_DETAIL_ON_DEVICE 1
#define INTEROP_DETAIL_FREESTANDING
#define INTEROP_DETAIL_KERNEL __kernel
#define INTEROP_DETAIL_ACC
#define INTEROP_DETAIL_HOST
#define INTEROP_DETAIL_GLOBAL __global
#define INTEROP_DETAIL_LOCAL __local
#define INTEROP_DETAIL_LOCAL_POINTER __local
#define INTEROP_DETAIL_LOCAL_ARG(type) __local type *
#define INTEROP_DETAIL_GLOBAL_ID(dimension) INTEROP_DETAIL_ASK(get_global_id, dimension)
#define INTEROP_DETAIL_GLOBAL_SIZE(dimension) INTEROP_DETAIL_ASK(get_global_size, dimension)
#define INTEROP_DETAIL_LOCAL_ID(dimension) INTEROP_DETAIL_ASK(get_local_id, dimension)
#define INTEROP_DETAIL_GROUP_SIZE(dimension) INTEROP_DETAIL_ASK(get_local_size, dimension)
#define INTEROP_DETAIL_GROUP_ID(dimension) INTEROP_DETAIL_ASK(get_group_id, dimension)
#define INTEROP_DETAIL_GROUP_COUNT(dimension) INTEROP_DETAIL_ASK(get_num_groups, dimension)
#define INTEROP_DETAIL_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define INTEROP_DETAIL_ATOMIC_ADD atomic_add
#define INTEROP_DETAIL_ATOMIC_ADD_FLOAT INTEROP_DETAIL_add_float

static inline float INTEROP_DETAIL_add_float(volatile __global float *target, float value) {
  uint seen = as_uint(*target), expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg((volatile __global uint *)target, expected, as_uint(as_float(expected) + value));
  } while (seen != expected);
  return as_float(seen);
}

#define atan2f atan2
#define ceilf ceil
#define cosf cos
#define expf exp
#define fabsf fabs
#define floorf floor
#define fmaf fma
#define fmaxf fmax
#define fminf fmin
#define fmodf fmod
#define logf log
#define powf pow
#define roundf round
#define sinf sin
#define sqrtf sqrt
#define tanf tan
#define tanhf tanh

#elif defined(__CUDACC__)

#ifdef __CUDA_ARCH__
#define INTEROP_DETAIL_ON_DEVICE 1
#else
#define INTEROP_DETAIL_ON_DEVICE 0
#endif
#ifdef __CUDACC_RTC__
#define INTEROP_DETAIL_FREESTANDING
#define INTEROP_DETAIL_HOST
#else
#define INTEROP_DETAIL_HOST __host__
#endif
#define INTEROP_DETAIL_KERNEL extern "C" __global__
#define INTEROP_DETAIL_ACC __device__
#define INTEROP_DETAIL_GLOBAL
#define INTEROP_DETAIL_LOCAL __shared__
#define INTEROP_DETAIL_LOCAL_POINTER
#define INTEROP_DETAIL_LOCAL_ARG(type) INTEROP_DETAIL_local<type>
#define INTEROP_DETAIL_PICK(vector, dimension)                                                                         \
  ((size_t)((dimension) == 0 ? vector.x : (dimension) == 1 ? vector.y : vector.z))
#define INTEROP_DETAIL_GLOBAL_ID(dimension)                                                                            \
  (INTEROP_DETAIL_GROUP_ID(dimension) * INTEROP_DETAIL_GROUP_SIZE(dimension) + INTEROP_DETAIL_LOCAL_ID(dimension))
#define INTEROP_DETAIL_GLOBAL_SIZE(dimension)                                                                          \
  (INTEROP_DETAIL_GROUP_COUNT(dimension) * INTEROP_DETAIL_GROUP_SIZE(dimension))
#define INTEROP_DETAIL_LOCAL_ID(dimension) INTEROP_DETAIL_PICK(threadIdx, dimension)
#define INTEROP_DETAIL_GROUP_SIZE(dimension) INTEROP_DETAIL_PICK(blockDim, dimension)
#define INTEROP_DETAIL_GROUP_ID(dimension) INTEROP_DETAIL_PICK(blockIdx, dimension)
#define INTEROP_DETAIL_GROUP_COUNT(dimension) INTEROP_DETAIL_PICK(gridDim, dimension)
#define INTEROP_DETAIL_BARRIER() __syncthreads()
#define INTEROP_DETAIL_ATOMIC_ADD atomicAdd
#define INTEROP_DETAIL_ATOMIC_ADD_FLOAT atomicAdd

/* The host can't pass a pointer to shared memory, so it passes an offset into the launch's one dynamic block. */
extern __shared__ __align__(16) unsigned char INTEROP_DETAIL_local_memory[];
template <typename Element> struct INTEROP_DETAIL_local {
  unsigned offset;
  __device__ operator Element *() const { return reinterpret_cast<Element *>(INTEROP_DETAIL_local_memory + offset); }
};

#else

#define INTEROP_DETAIL_ON_DEVICE 0
#define INTEROP_DETAIL_ACC
#define INTEROP_DETAIL_HOST
#define INTEROP_DETAIL_GLOBAL
#define INTEROP_DETAIL_LOCAL_POINTER

/* On the host, kernels compile but nothing runs them: each is a lone work-item. */
#define INTEROP_DETAIL_KERNEL static inline __attribute__((unused))
#define INTEROP_DETAIL_LOCAL
#define INTEROP_DETAIL_LOCAL_ARG(type) type * /* NOLINT(bugprone-macro-parentheses): a type */
#define INTEROP_DETAIL_GLOBAL_ID(dimension) ((size_t)0)
#define INTEROP_DETAIL_GLOBAL_SIZE(dimension) ((size_t)1)
#define INTEROP_DETAIL_LOCAL_ID(dimension) ((size_t)0)
#define INTEROP_DETAIL_GROUP_SIZE(dimension) ((size_t)1)
#define INTEROP_DETAIL_GROUP_ID(dimension) ((size_t)0)
#define INTEROP_DETAIL_GROUP_COUNT(dimension) ((size_t)1)
#define INTEROP_DETAIL_BARRIER() ((void)0)
#define INTEROP_DETAIL_ATOMIC_ADD(target, value) __atomic_fetch_add(target, value, __ATOMIC_RELAXED)
#define INTEROP_DETAIL_ATOMIC_ADD_FLOAT INTEROP_DETAIL_add_float

static inline __attribute__((unused)) float INTEROP_DETAIL_add_float(float *target, float value) {
  const float old = *target;
  *target = old + value;
  return old;
}

#endif

#ifdef INTEROP_DETAIL_FREESTANDING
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
/** @endcond */

/** 1 while compiling for a device and 0 for the host. Guard code that needs the C library with it. */
#define INTEROP_ON_DEVICE INTEROP_DETAIL_ON_DEVICE

/** Starts a kernel: `INTEROP_KERNEL void name(...)`. */
#define INTEROP_KERNEL INTEROP_DETAIL_KERNEL
/** Starts a function that kernels call. */
#define INTEROP_FN_ACC static inline INTEROP_DETAIL_ACC
/** Starts a function that kernels and the host call. */
#define INTEROP_FN_HOST_ACC static inline INTEROP_DETAIL_HOST INTEROP_DETAIL_ACC
/** Starts a function that only the host calls. */
#define INTEROP_FN_HOST static inline INTEROP_DETAIL_HOST

/** Qualifies a pointer into a buffer: `INTEROP_GLOBAL float *x`. */
#define INTEROP_GLOBAL INTEROP_DETAIL_GLOBAL
/** Declares a variable that a group shares, at a kernel's outermost scope: `INTEROP_LOCAL float tile[64];`. */
#define INTEROP_LOCAL INTEROP_DETAIL_LOCAL
/** Qualifies a pointer into local memory, in a function that kernels call: `INTEROP_LOCAL_POINTER float *tile`. */
#define INTEROP_LOCAL_POINTER INTEROP_DETAIL_LOCAL_POINTER
/** The type of a kernel parameter that takes interop_arg_local(): `INTEROP_LOCAL_ARG(float) scratch`. */
#define INTEROP_LOCAL_ARG(type) INTEROP_DETAIL_LOCAL_ARG(type)

/** This work-item's index in the range. Like the five that follow, it takes 0, 1 or 2 and gives a size_t. */
#define interop_global_id(dimension) INTEROP_DETAIL_GLOBAL_ID(dimension)
/** The work-items in the range. */
#define interop_global_size(dimension) INTEROP_DETAIL_GLOBAL_SIZE(dimension)
/** This work-item's index in its group. */
#define interop_local_id(dimension) INTEROP_DETAIL_LOCAL_ID(dimension)
/** The work-items in a group. */
#define interop_group_size(dimension) INTEROP_DETAIL_GROUP_SIZE(dimension)
/** This group's index. */
#define interop_group_id(dimension) INTEROP_DETAIL_GROUP_ID(dimension)
/** The groups in the range. */
#define interop_group_count(dimension) INTEROP_DETAIL_GROUP_COUNT(dimension)

/** Waits for the whole group, and makes its writes to local and global memory visible within it. */
#define interop_barrier() INTEROP_DETAIL_BARRIER()
/** Adds to an int32_t or uint32_t in global or local memory, and gives the old value. */
#define interop_atomic_add(target, value) INTEROP_DETAIL_ATOMIC_ADD(target, value)
/** Adds to a float in global memory, and gives the old value. */
#define interop_atomic_add_float(target, value) INTEROP_DETAIL_ATOMIC_ADD_FLOAT(target, value)

#endif
