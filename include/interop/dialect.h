/** @file
 *  Macros that mean the same in CUDA C, OpenCL C and host C, so that one kernel source runs on every backend. Each
 *  evaluates its arguments once.
 *
 *  INTEROP_FORMAT_PORTABLE programs get this header from the library, whether or not they include it. They also get
 *  size_t, the types of <stdint.h> from int8_t to uint64_t, and C's float functions such as sqrtf.
 *
 *  The vectors `interop_float2` and `interop_float4` are structs with the members x, y, z and w, which
 *  `interop_make_float2` and `interop_make_float4` fill. The same goes for double, char, uchar, short, ushort, int,
 * uint, long and ulong. A vector is aligned to its size, up to 16 bytes. */
#ifndef INTEROP_DIALECT_H
#define INTEROP_DIALECT_H

/** @cond */
#include <interop/detail/languages.h>
/** @endcond */

/** 1 while compiling for a device and 0 for the host. Guard code that needs the C library with it. */
#define INTEROP_ON_DEVICE INTEROP_DETAIL_ON_DEVICE
/** 1 if there is `double`, and else 0. */
#define INTEROP_HAS_DOUBLE INTEROP_DETAIL_HAS_DOUBLE
/** 1 if the atomics take integers of 64 bits, and `double` where there is one; else 0. */
#define INTEROP_HAS_ATOMICS_64 INTEROP_DETAIL_HAS_ATOMICS_64
/** 0 if each work-item is a sub-group of its own, and else 1. Defining INTEROP_NO_SUBGROUPS in the options gives 0. */
#define INTEROP_HAS_SUBGROUPS INTEROP_DETAIL_HAS_SUBGROUPS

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
/** Defines a constant outside any function: `INTEROP_CONSTANT float weights[3] = {1, 2, 1};`. It includes `const`. */
#define INTEROP_CONSTANT INTEROP_DETAIL_CONSTANT
/** Qualifies a pointer to such a constant: `INTEROP_CONSTANT_POINTER float *weights`. It includes `const`. */
#define INTEROP_CONSTANT_POINTER INTEROP_DETAIL_CONSTANT_POINTER
/** C's `restrict`, in C++ too: `INTEROP_GLOBAL float *INTEROP_RESTRICT x`. */
#define INTEROP_RESTRICT __restrict__

/** This work-item's index in the range. Like the five that follow, it takes 0, 1 or 2 and gives a size_t. */
#define interop_global_id(dimension) INTEROP_DETAIL_global_id((unsigned)(dimension))
/** The work-items in the range. */
#define interop_global_size(dimension) INTEROP_DETAIL_global_size((unsigned)(dimension))
/** This work-item's index in its group. */
#define interop_local_id(dimension) INTEROP_DETAIL_local_id((unsigned)(dimension))
/** The work-items in a group. */
#define interop_group_size(dimension) INTEROP_DETAIL_group_size((unsigned)(dimension))
/** This group's index. */
#define interop_group_id(dimension) INTEROP_DETAIL_group_id((unsigned)(dimension))
/** The groups in the range. */
#define interop_group_count(dimension) INTEROP_DETAIL_group_count((unsigned)(dimension))

/** Waits for the whole group, and makes its writes to local and global memory visible within it. */
#define interop_barrier() INTEROP_DETAIL_barrier()
/** Makes the whole device see this work-item's earlier reads and writes before its later ones. It waits for nobody. */
#define interop_fence() INTEROP_DETAIL_fence()

/** Adds to an integer of 32 or 64 bits, a float or a double, in global or local memory. Like the other atomics, it
 * gives the old value and orders no other access. */
#define interop_atomic_add(target, value) INTEROP_DETAIL_FOR_NUMBER(INTEROP_DETAIL_atomic_add, *(target))(target, value)
/** The same as interop_atomic_add(), for a float. */
#define interop_atomic_add_float(target, value) interop_atomic_add(target, value)
/** Stores the value if it is less than the target. */
#define interop_atomic_min(target, value) INTEROP_DETAIL_FOR_NUMBER(INTEROP_DETAIL_atomic_min, *(target))(target, value)
/** Stores the value if it is greater than the target. */
#define interop_atomic_max(target, value) INTEROP_DETAIL_FOR_NUMBER(INTEROP_DETAIL_atomic_max, *(target))(target, value)
/** Does `&=` to an integer. */
#define interop_atomic_and(target, value)                                                                              \
  INTEROP_DETAIL_FOR_INTEGER(INTEROP_DETAIL_atomic_and, *(target))(target, value)
/** Does `|=` to an integer. */
#define interop_atomic_or(target, value) INTEROP_DETAIL_FOR_INTEGER(INTEROP_DETAIL_atomic_or, *(target))(target, value)
/** Does `^=` to an integer. */
#define interop_atomic_xor(target, value)                                                                              \
  INTEROP_DETAIL_FOR_INTEGER(INTEROP_DETAIL_atomic_xor, *(target))(target, value)
/** Stores the value. */
#define interop_atomic_exchange(target, value)                                                                         \
  INTEROP_DETAIL_FOR_NUMBER(INTEROP_DETAIL_atomic_exchange, *(target))(target, value)
/** Stores the value if the target has the same bits as `expected`. */
#define interop_atomic_compare_exchange(target, expected, value)                                                       \
  INTEROP_DETAIL_FOR_NUMBER(INTEROP_DETAIL_atomic_compare_exchange, *(target))(target, expected, value)

/** The work-items in this sub-group, which are fewer in a group's last one if its size doesn't divide the group's. Like
 *  the three that follow, it gives a uint32_t. */
#define interop_subgroup_size() INTEROP_DETAIL_subgroup_size()
/** This work-item's index in its sub-group. */
#define interop_subgroup_lane() INTEROP_DETAIL_subgroup_lane()
/** This sub-group's index in its group. */
#define interop_subgroup_id() INTEROP_DETAIL_subgroup_id()
/** The sub-groups in a group. */
#define interop_subgroup_count() INTEROP_DETAIL_subgroup_count()
/** The value that the work-item with this lane passes: an integer, a float or a double. The whole sub-group must reach
 *  this call together, as it must the five that follow. */
#define interop_subgroup_shuffle(value, lane) INTEROP_DETAIL_subgroup_shuffle(value, (uint32_t)(lane))
/** The sum of the sub-group's values, in every work-item. */
#define interop_subgroup_sum(value) INTEROP_DETAIL_subgroup_sum(value)
/** The least of the sub-group's values. */
#define interop_subgroup_min(value) INTEROP_DETAIL_subgroup_min(value)
/** The greatest of the sub-group's values. */
#define interop_subgroup_max(value) INTEROP_DETAIL_subgroup_max(value)
/** 1 if the condition holds for any work-item of the sub-group, and else 0. */
#define interop_subgroup_any(condition) INTEROP_DETAIL_subgroup_any(!!(condition))
/** 1 if the condition holds for the whole sub-group, and else 0. */
#define interop_subgroup_all(condition) INTEROP_DETAIL_subgroup_all(!!(condition))

/** The bits that are set in an integer. Like the two that follow, it gives an int, and takes an integer of less than 32
 *  bits as one of 32. */
#define interop_popcount(bits) INTEROP_DETAIL_BY_WIDTH(INTEROP_DETAIL_popcount, bits)
/** The zeros above the highest bit that is set: 32 or 64 for 0. */
#define interop_clz(bits) INTEROP_DETAIL_BY_WIDTH(INTEROP_DETAIL_clz, bits)
/** The zeros below the lowest bit that is set: 32 or 64 for 0. */
#define interop_ctz(bits) INTEROP_DETAIL_BY_WIDTH(INTEROP_DETAIL_ctz, bits)
/** The upper half of the full product of two integers, in the type of `a * b`. */
#define interop_mul_hi(a, b) INTEROP_DETAIL_FOR_INTEGER(INTEROP_DETAIL_mul_hi, (a) * (b))(1 ? (a) : (b), 0 ? (a) : (b))

/** `1 / sqrtf(value)`, within 2 units of the last place. */
#define interop_rsqrtf(value) INTEROP_DETAIL_rsqrtf(value)
/** The same for a double. */
#define interop_rsqrt(value) INTEROP_DETAIL_rsqrt(value)

/** A float's bits, as a uint32_t. */
#define interop_float_bits(value) INTEROP_DETAIL_float_bits(value)
/** The float that has these bits. */
#define interop_bits_float(bits) INTEROP_DETAIL_bits_float(bits)
/** A double's bits, as a uint64_t. */
#define interop_double_bits(value) INTEROP_DETAIL_double_bits(value)
/** The double that has these bits. */
#define interop_bits_double(bits) INTEROP_DETAIL_bits_double(bits)

/** Gives as a float the IEEE half whose bits are in the uint16_t at `pointer`. */
#define interop_load_half(pointer) INTEROP_DETAIL_bits_half(INTEROP_DETAIL_HALF_AT(pointer))
/** Rounds a float to the nearest half, with ties to even, and stores its bits in the uint16_t at `pointer`. */
#define interop_store_half(pointer, value) ((void)(INTEROP_DETAIL_HALF_AT(pointer) = INTEROP_DETAIL_half_bits(value)))

#endif
