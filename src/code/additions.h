/* Device code that follows the dialect in a portable program: what the text that rewrite.c adds stands for. */

#if defined(INTEROP_DETAIL_OVERLAPS) && __CUDA_ARCH__ >= 900
#define INTEROP_DETAIL_AWAIT asm("griddepcontrol.wait;" ::: "memory");
#else
#define INTEROP_DETAIL_AWAIT
#endif

#ifdef __CUDACC__
#define INTEROP_DETAIL_BODY static __device__ __forceinline__ void
template <typename Type_> using INTEROP_DETAIL_one_word = Type_;
#define INTEROP_DETAIL_LITERAL(type) INTEROP_DETAIL_one_word<type>
#define INTEROP_DETAIL_SECOND_LONG long
#define INTEROP_DETAIL_LONG_LONG(constant) constant##L
#else
#define INTEROP_DETAIL_BODY static inline __attribute__((always_inline)) void
#define INTEROP_DETAIL_LITERAL(type) (type)
#define INTEROP_DETAIL_SECOND_LONG
#define INTEROP_DETAIL_LONG_LONG(constant) constant
#endif

/* OpenCL's abs gives an unsigned number, and it has no labs. Its vectors keep their own abs. */
#if defined(INTEROP_DETAIL_OPENCL) &&                                                                                  \
    (defined(INTEROP_DETAIL_WANTS_abs) || defined(INTEROP_DETAIL_WANTS_labs) || defined(INTEROP_DETAIL_WANTS_llabs))
#define INTEROP_DETAIL_ABS(result, type)                                                                               \
  INTEROP_DETAIL_FUNCTION result INTEROP_DETAIL_abs(type x_) { return abs(x_); }
#define INTEROP_DETAIL_ABS_OF_WIDTH(result, type) INTEROP_DETAIL_ABS(result, type) INTEROP_DETAIL_ABS(result, result)
#define INTEROP_DETAIL_ABS_OF_VECTORS(count)                                                                           \
  INTEROP_DETAIL_ABS_OF_WIDTH(uchar##count, char##count)                                                               \
  INTEROP_DETAIL_ABS_OF_WIDTH(ushort##count, short##count)                                                             \
  INTEROP_DETAIL_ABS_OF_WIDTH(uint##count, int##count)                                                                 \
  INTEROP_DETAIL_ABS_OF_WIDTH(ulong##count, long##count)
INTEROP_DETAIL_ABS(int, int)
INTEROP_DETAIL_ABS(long, long)
INTEROP_DETAIL_FUNCTION int INTEROP_DETAIL_abs(uint x_) { return abs((int)x_); }
INTEROP_DETAIL_FUNCTION long INTEROP_DETAIL_abs(ulong x_) { return abs((long)x_); }
INTEROP_DETAIL_FUNCTION float INTEROP_DETAIL_abs(float x_) { return fabs(x_); }
#if INTEROP_HAS_DOUBLE
INTEROP_DETAIL_FUNCTION double INTEROP_DETAIL_abs(double x_) { return fabs(x_); }
#endif
INTEROP_DETAIL_ABS_OF_VECTORS(2)
INTEROP_DETAIL_ABS_OF_VECTORS(3)
INTEROP_DETAIL_ABS_OF_VECTORS(4)
INTEROP_DETAIL_ABS_OF_VECTORS(8)
INTEROP_DETAIL_ABS_OF_VECTORS(16)
#ifdef INTEROP_DETAIL_WANTS_abs
#undef abs
#define abs(x) INTEROP_DETAIL_abs(x)
#endif
#ifdef INTEROP_DETAIL_WANTS_labs
#define labs(x) INTEROP_DETAIL_abs((long)(x))
#endif
#ifdef INTEROP_DETAIL_WANTS_llabs
#define llabs(x) INTEROP_DETAIL_abs((long)(x))
#endif
#endif

/* A kernel's local parameter gives way to a pointer in its body. On CUDA the parameter is an offset. NVIDIA's OpenCL
 * aligns one only to its type, and not to the 16 bytes of other drivers, unless that type is void. */
#if defined(__CUDACC__) || defined(__NV_CL_C_VERSION)
#ifdef __CUDACC__
#define INTEROP_DETAIL_OFFSET_TYPE(type) INTEROP_LOCAL_ARG(type)
#else
#define INTEROP_DETAIL_OFFSET_TYPE(type) __local void *__attribute__((align_value(16)))
#endif
#define INTEROP_DETAIL_OFFSET(qualifiers, name) INTEROP_DETAIL_offset_##name
#define INTEROP_DETAIL_POINTER(type, qualifiers, name)                                                                 \
  INTEROP_LOCAL_POINTER type *qualifiers name __attribute__((unused)) = INTEROP_DETAIL_offset_##name;
#else
#define INTEROP_DETAIL_OFFSET_TYPE(type) INTEROP_LOCAL_ARG(type)
#define INTEROP_DETAIL_OFFSET(qualifiers, name) qualifiers name
#define INTEROP_DETAIL_POINTER(type, qualifiers, name)
#endif

#define INTEROP_DETAIL_POINTER_TO(type) INTEROP_LOCAL_POINTER type *

/* How many work-items a guarded launch has past the range, in 10 bits for each dimension. Where that can be more than
 * none, a parameter hides this constant. */
enum { INTEROP_DETAIL_excess };

INTEROP_DETAIL_FUNCTION unsigned INTEROP_DETAIL_excess_in(unsigned excess_, unsigned dimension_) {
  return dimension_ < 3 ? excess_ >> 10 * dimension_ & 1023 : 0;
}

INTEROP_DETAIL_FUNCTION size_t INTEROP_DETAIL_exact_size(unsigned excess_, unsigned dimension_) {
  return interop_global_size(dimension_) - INTEROP_DETAIL_excess_in(excess_, dimension_);
}
#undef interop_global_size
#define interop_global_size(dimension_) INTEROP_DETAIL_exact_size(INTEROP_DETAIL_excess, dimension_)

/* The limit is the same for a whole group and has 32 bits, which makes this cheap on GPUs and CPUs alike. */
INTEROP_DETAIL_FUNCTION int INTEROP_DETAIL_is_inside(unsigned excess_, unsigned dimension_) {
  const unsigned missing_ = interop_group_id(dimension_) + 1 == interop_group_count(dimension_)
                                ? INTEROP_DETAIL_excess_in(excess_, dimension_)
                                : 0;
  return (unsigned)interop_local_id(dimension_) < (unsigned)interop_group_size(dimension_) - missing_;
}
#define INTEROP_DETAIL_GUARD                                                                                           \
  if (INTEROP_DETAIL_is_inside(INTEROP_DETAIL_excess, 0) & INTEROP_DETAIL_is_inside(INTEROP_DETAIL_excess, 1) &        \
      INTEROP_DETAIL_is_inside(INTEROP_DETAIL_excess, 2))
