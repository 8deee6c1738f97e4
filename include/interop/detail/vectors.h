/* Vectors are plain structs in every language, so that they allow the same things everywhere. Their alignment lets a
 * device load one at once, and stops at the 16 bytes that malloc and local arguments have. */

/* NOLINTBEGIN(bugprone-macro-parentheses): types */
#define INTEROP_DETAIL_VECTORS(type, two, make_two, four, make_four)                                                   \
  typedef struct __attribute__((__aligned__(2 * sizeof(type)))) two {                                                  \
    type x, y;                                                                                                         \
  } two;                                                                                                               \
  typedef struct __attribute__((__aligned__(sizeof(type) < 4 ? 4 * sizeof(type) : 16))) four {                         \
    type x, y, z, w;                                                                                                   \
  } four;                                                                                                              \
  INTEROP_DETAIL_FUNCTION two make_two(type x_, type y_) {                                                             \
    const two vector_ = {x_, y_};                                                                                      \
    return vector_;                                                                                                    \
  }                                                                                                                    \
  INTEROP_DETAIL_FUNCTION four make_four(type x_, type y_, type z_, type w_) {                                         \
    const four vector_ = {x_, y_, z_, w_};                                                                             \
    return vector_;                                                                                                    \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

INTEROP_DETAIL_VECTORS(int8_t, interop_char2, interop_make_char2, interop_char4, interop_make_char4)
INTEROP_DETAIL_VECTORS(uint8_t, interop_uchar2, interop_make_uchar2, interop_uchar4, interop_make_uchar4)
INTEROP_DETAIL_VECTORS(int16_t, interop_short2, interop_make_short2, interop_short4, interop_make_short4)
INTEROP_DETAIL_VECTORS(uint16_t, interop_ushort2, interop_make_ushort2, interop_ushort4, interop_make_ushort4)
INTEROP_DETAIL_VECTORS(int32_t, interop_int2, interop_make_int2, interop_int4, interop_make_int4)
INTEROP_DETAIL_VECTORS(uint32_t, interop_uint2, interop_make_uint2, interop_uint4, interop_make_uint4)
INTEROP_DETAIL_VECTORS(int64_t, interop_long2, interop_make_long2, interop_long4, interop_make_long4)
INTEROP_DETAIL_VECTORS(uint64_t, interop_ulong2, interop_make_ulong2, interop_ulong4, interop_make_ulong4)
INTEROP_DETAIL_VECTORS(float, interop_float2, interop_make_float2, interop_float4, interop_make_float4)
#if INTEROP_DETAIL_HAS_DOUBLE
INTEROP_DETAIL_VECTORS(double, interop_double2, interop_make_double2, interop_double4, interop_make_double4)
#endif

/* A CPU's compiler returns a struct in halves, and then computes it in halves, or gathers each member across
 * work-items. Through OpenCL's own vector it stays in one register. */
#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
typedef union {
  float4 whole_;
  interop_float4 members_;
} INTEROP_DETAIL_float4;
#define interop_make_float4(x, y, z, w)                                                                                \
  ((INTEROP_DETAIL_float4){(float4)((float)(x), (float)(y), (float)(z), (float)(w))}.members_)
#endif
