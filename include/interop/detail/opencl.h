/* The dialect in OpenCL C. Some of its compilers have no variadic macros. */

/* The host doesn't fuse multiplies and adds, and a function must give the same answer on both sides. */
#ifndef INTEROP_DETAIL_FUSES
#pragma OPENCL FP_CONTRACT OFF
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define INTEROP_DETAIL_HAS_DOUBLE 1
#else
#define INTEROP_DETAIL_HAS_DOUBLE 0
#endif

/* No device has both vendors' extensions. A compiler that claims them, as Oclgrind's does, claims all that it knows. */
#if defined(cl_intel_subgroups) && defined(cl_amd_media_ops)
#define INTEROP_DETAIL_CLAIMS_ALL
#endif

#define register /* which OpenCL C has dropped */

#define INTEROP_DETAIL_ON_DEVICE 1
#define INTEROP_DETAIL_BY_LANGUAGE(opencl, cuda, host) opencl
#define INTEROP_DETAIL_OVERLOADED static inline __attribute__((__overloadable__, __always_inline__, __unused__))
#define INTEROP_DETAIL_FUNCTION INTEROP_DETAIL_OVERLOADED
#define INTEROP_DETAIL_KERNEL __kernel
#define INTEROP_DETAIL_ACC
#define INTEROP_DETAIL_HOST
#define INTEROP_DETAIL_GLOBAL __global
#define INTEROP_DETAIL_LOCAL __local
#define INTEROP_DETAIL_LOCAL_POINTER __local
#define INTEROP_DETAIL_LOCAL_ARG(type) __local type *
#define INTEROP_DETAIL_CONSTANT static __attribute__((__unused__)) __constant
#define INTEROP_DETAIL_CONSTANT_POINTER __constant

/* PoCL 7.1 miscompiles its own choice between the dimensions, if a loop makes that choice. */
#ifdef POCL_DEVICE_ADDRESS_BITS
static inline size_t INTEROP_DETAIL_pick(uint dimension_, size_t x_, size_t y_, size_t z_) {
  return dimension_ == 0 ? x_ : dimension_ == 1 ? y_ : z_;
}
#define INTEROP_DETAIL_ASK(query) INTEROP_DETAIL_pick(dimension_, query(0), query(1), query(2))
#else
#define INTEROP_DETAIL_ASK(query) query(dimension_)
#endif
#define INTEROP_DETAIL_QUERY(name, query)                                                                              \
  INTEROP_DETAIL_FUNCTION size_t name(uint dimension_) { return INTEROP_DETAIL_ASK(query); }
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_global_id, get_global_id)
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_global_size, get_global_size)
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_local_id, get_local_id)
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_group_size, get_local_size)
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_group_id, get_group_id)
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_group_count, get_num_groups)

INTEROP_DETAIL_FUNCTION void INTEROP_DETAIL_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

/* The fence of OpenCL 1.2 need only hold within a group, so it is the last choice. */
#if defined(__NV_CL_C_VERSION)
#define INTEROP_DETAIL_FENCE __asm__ __volatile__("membar.gl;" ::: "memory")
#elif defined(__x86_64__) || defined(__aarch64__)
#define INTEROP_DETAIL_FENCE __sync_synchronize()
#elif __OPENCL_C_VERSION__ == 200 || (__OPENCL_C_VERSION__ > 200 && defined(__opencl_c_atomic_scope_device))
#define INTEROP_DETAIL_FENCE                                                                                           \
  atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device)
#elif defined(__SPIR__) && defined(cl_intel_subgroups) && !defined(INTEROP_DETAIL_CLAIMS_ALL)
/* Intel's compilers take SPIR-V's instruction: for the device (1), in one order (0x10), on both memories (0x300). */
void __attribute__((__overloadable__)) __spirv_MemoryBarrier(int, int);
#define INTEROP_DETAIL_FENCE __spirv_MemoryBarrier(1, 0x310)
#else
#define INTEROP_DETAIL_FENCE mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
INTEROP_DETAIL_FUNCTION void INTEROP_DETAIL_fence(void) { INTEROP_DETAIL_FENCE; }

/* C's float functions. A scalar of any type converts to float, and OpenCL's own vectors of floats stay vectors. */
#define INTEROP_DETAIL_MATH_1(type, name, builtin)                                                                     \
  INTEROP_DETAIL_FUNCTION type name(type x_) { return builtin(x_); }
#define INTEROP_DETAIL_MATH_2(type, name, builtin)                                                                     \
  INTEROP_DETAIL_FUNCTION type name(type x_, type y_) { return builtin(x_, y_); }
#define INTEROP_DETAIL_MATH_3(type, name, builtin)                                                                     \
  INTEROP_DETAIL_FUNCTION type name(type x_, type y_, type z_) { return builtin(x_, y_, z_); }
#define INTEROP_DETAIL_FLOAT_MATH(type)                                                                                \
  INTEROP_DETAIL_MATH_2(type, INTEROP_DETAIL_atan2f, atan2)                                                            \
  INTEROP_DETAIL_MATH_1(type, INTEROP_DETAIL_ceilf, ceil)                                                              \
  INTEROP_DETAIL_MATH_1(type, INTEROP_DETAIL_cosf, cos)                                                                \
  INTEROP_DETAIL_MATH_1(type, INTEROP_DETAIL_expf, exp)                                                                \
  INTEROP_DETAIL_MATH_1(type, INTEROP_DETAIL_fabsf, fabs)                                                              \
  INTEROP_DETAIL_MATH_1(type, INTEROP_DETAIL_floorf, floor)                                                            \
  INTEROP_DETAIL_MATH_3(type, INTEROP_DETAIL_fmaf, fma)                                                                \
  INTEROP_DETAIL_MATH_2(type, INTEROP_DETAIL_fmaxf, fmax)                                                              \
  INTEROP_DETAIL_MATH_2(type, INTEROP_DETAIL_fminf, fmin)                                                              \
  INTEROP_DETAIL_MATH_2(type, INTEROP_DETAIL_fmodf, fmod)                                                              \
  INTEROP_DETAIL_MATH_1(type, INTEROP_DETAIL_logf, log)                                                                \
  INTEROP_DETAIL_MATH_2(type, INTEROP_DETAIL_powf, pow)                                                                \
  INTEROP_DETAIL_MATH_1(type, INTEROP_DETAIL_roundf, round)                                                            \
  INTEROP_DETAIL_MATH_1(type, INTEROP_DETAIL_sinf, sin)                                                                \
  INTEROP_DETAIL_MATH_1(type, INTEROP_DETAIL_sqrtf, sqrt)                                                              \
  INTEROP_DETAIL_MATH_1(type, INTEROP_DETAIL_tanf, tan)                                                                \
  INTEROP_DETAIL_MATH_1(type, INTEROP_DETAIL_tanhf, tanh)
INTEROP_DETAIL_FLOAT_MATH(float)
INTEROP_DETAIL_FLOAT_MATH(float2)
INTEROP_DETAIL_FLOAT_MATH(float3)
INTEROP_DETAIL_FLOAT_MATH(float4)
INTEROP_DETAIL_FLOAT_MATH(float8)
INTEROP_DETAIL_FLOAT_MATH(float16)
#define atan2f INTEROP_DETAIL_atan2f
#define ceilf INTEROP_DETAIL_ceilf
#define cosf INTEROP_DETAIL_cosf
#define expf INTEROP_DETAIL_expf
#define fabsf INTEROP_DETAIL_fabsf
#define floorf INTEROP_DETAIL_floorf
#define fmaf INTEROP_DETAIL_fmaf
#define fmaxf INTEROP_DETAIL_fmaxf
#define fminf INTEROP_DETAIL_fminf
#define fmodf INTEROP_DETAIL_fmodf
#define logf INTEROP_DETAIL_logf
#define powf INTEROP_DETAIL_powf
#define roundf INTEROP_DETAIL_roundf
#define sinf INTEROP_DETAIL_sinf
#define sqrtf INTEROP_DETAIL_sqrtf
#define tanf INTEROP_DETAIL_tanf
#define tanhf INTEROP_DETAIL_tanhf

INTEROP_DETAIL_FUNCTION ushort INTEROP_DETAIL_opencl_half_bits(float value_) {
  ushort bits_;
  vstore_half_rte(value_, 0, (__private half *)&bits_);
  return bits_;
}
