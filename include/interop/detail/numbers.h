/* Functions of numbers alone. Each gives its answer in OpenCL C, in CUDA C++ and on the host, in that order. */

#define INTEROP_DETAIL_UNARY(result, name, type, opencl, cuda, host)                                                   \
  INTEROP_DETAIL_FUNCTION result name(type a_) { return (result)(INTEROP_DETAIL_BY_LANGUAGE(opencl, cuda, host)); }

INTEROP_DETAIL_UNARY(int, INTEROP_DETAIL_popcount_32, uint32_t, popcount(a_), __popc(a_), __builtin_popcount(a_))
INTEROP_DETAIL_UNARY(int, INTEROP_DETAIL_popcount_64, uint64_t, popcount(a_), __popcll(a_), __builtin_popcountll(a_))
INTEROP_DETAIL_UNARY(int, INTEROP_DETAIL_clz_32, uint32_t, clz(a_), __clz((int)a_), a_ ? __builtin_clz(a_) : 32)
INTEROP_DETAIL_UNARY(int, INTEROP_DETAIL_clz_64, uint64_t, clz(a_), __clzll((long long)a_),
                     a_ ? __builtin_clzll(a_) : 64)
INTEROP_DETAIL_FUNCTION int INTEROP_DETAIL_ctz_32(uint32_t a_) { return INTEROP_DETAIL_popcount_32(~a_ & (a_ - 1)); }
INTEROP_DETAIL_FUNCTION int INTEROP_DETAIL_ctz_64(uint64_t a_) { return INTEROP_DETAIL_popcount_64(~a_ & (a_ - 1)); }
#define INTEROP_DETAIL_BY_WIDTH(name, bits)                                                                            \
  (sizeof(bits) > 4 ? name##_64((uint64_t)(bits)) : name##_32((uint32_t)(bits)))

#define INTEROP_DETAIL_MUL_HI(type, tag, cuda, host)                                                                   \
  INTEROP_DETAIL_FUNCTION type INTEROP_DETAIL_OVERLOAD(INTEROP_DETAIL_mul_hi, tag)(type a_, type b_) {                 \
    return (type)(INTEROP_DETAIL_BY_LANGUAGE(mul_hi(a_, b_), cuda(a_, b_), host));                                     \
  }
INTEROP_DETAIL_MUL_HI(int, i_, __mulhi, (int64_t)a_ *b_ >> 32)
INTEROP_DETAIL_MUL_HI(unsigned, u_, __umulhi, (uint64_t)a_ *b_ >> 32)
INTEROP_DETAIL_MUL_HI(long, l_, __mul64hi, INTEROP_DETAIL_host_signed_mul_hi(a_, b_))
INTEROP_DETAIL_MUL_HI(unsigned long, ul_, __umul64hi, INTEROP_DETAIL_host_mul_hi(a_, b_))
#ifndef INTEROP_DETAIL_OPENCL
INTEROP_DETAIL_MUL_HI(long long, ll_, __mul64hi, INTEROP_DETAIL_host_signed_mul_hi(a_, b_))
INTEROP_DETAIL_MUL_HI(unsigned long long, ull_, __umul64hi, INTEROP_DETAIL_host_mul_hi(a_, b_))
#endif

INTEROP_DETAIL_UNARY(float, INTEROP_DETAIL_rsqrtf, float, rsqrt(a_), rsqrtf(a_), 1 / sqrtf(a_))
INTEROP_DETAIL_UNARY(uint32_t, INTEROP_DETAIL_float_bits, float, as_uint(a_), __float_as_int(a_),
                     INTEROP_DETAIL_host_float_bits(a_))
INTEROP_DETAIL_UNARY(float, INTEROP_DETAIL_bits_float, uint32_t, as_float(a_), __int_as_float((int)a_),
                     INTEROP_DETAIL_host_bits_float(a_))

#if INTEROP_DETAIL_HAS_DOUBLE
INTEROP_DETAIL_UNARY(double, INTEROP_DETAIL_rsqrt, double, rsqrt(a_), rsqrt(a_), 1 / sqrt(a_))
INTEROP_DETAIL_UNARY(uint64_t, INTEROP_DETAIL_double_bits, double, as_ulong(a_), __double_as_longlong(a_),
                     INTEROP_DETAIL_host_double_bits(a_))
INTEROP_DETAIL_UNARY(double, INTEROP_DETAIL_bits_double, uint64_t, as_double(a_), __longlong_as_double((long long)a_),
                     INTEROP_DETAIL_host_bits_double(a_))
#endif

INTEROP_DETAIL_UNARY(uint16_t, INTEROP_DETAIL_half_bits, float, INTEROP_DETAIL_opencl_half_bits(a_),
                     __nv_float2half_rn(a_), INTEROP_DETAIL_host_half_bits(a_))
INTEROP_DETAIL_UNARY(float, INTEROP_DETAIL_bits_half, uint16_t, vload_half(0, (const __private half *)&a_),
                     __nv_half2float(a_), INTEROP_DETAIL_host_bits_half(a_))
/* The half at a pointer into any kind of memory. An element of another size would convert without a word. */
#define INTEROP_DETAIL_HALF_AT(pointer) (pointer)[0 * sizeof(char[sizeof *(pointer) == 2 ? 1 : -1])]
