/* C99's <float.h> for portable programs. No device has a long double, and OpenCL C has most of the rest already. */
#ifndef INTEROP_DETAIL_FLOAT_H
#define INTEROP_DETAIL_FLOAT_H

#define FLT_ROUNDS 1
#ifndef FLT_EVAL_METHOD
#define FLT_EVAL_METHOD 0
#endif

#ifndef FLT_MANT_DIG
#define FLT_RADIX 2
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MAX_10_EXP 38
#define FLT_MIN 1.17549435e-38F
#define FLT_MAX 3.40282347e+38F
#define FLT_EPSILON 1.19209290e-7F
#endif

#if INTEROP_HAS_DOUBLE && !defined(DBL_MANT_DIG)
#define DBL_MANT_DIG 53
#define DBL_DIG 15
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_EXP 1024
#define DBL_MIN_10_EXP (-307)
#define DBL_MAX_10_EXP 308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_MAX 1.7976931348623157e+308
#define DBL_EPSILON 2.2204460492503131e-16
#endif

#if INTEROP_HAS_DOUBLE
#define DECIMAL_DIG 17
#else
#define DECIMAL_DIG 9
#endif

#endif
