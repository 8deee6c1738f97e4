/* C99's <math.h> for portable programs, without long double. The devices' own sqrt and its kin are overloaded, and C's
 * take and give doubles. So each is a macro here, which converts its arguments and calls the float function on a device
 * that has no double. The dialect has 17 of the float functions already, and CUDA C++ has them all. */
#ifndef INTEROP_DETAIL_MATH_H
#define INTEROP_DETAIL_MATH_H

#if INTEROP_HAS_DOUBLE
typedef double INTEROP_DETAIL_real;
#else
typedef float INTEROP_DETAIL_real;
#endif
typedef float float_t;
typedef INTEROP_DETAIL_real double_t;

/* Some drivers' own can't initialize a constant. */
#undef INFINITY
#undef NAN
#undef HUGE_VALF
#undef HUGE_VAL
#ifdef __EDG__ /* NVRTC */
#define INFINITY __INFINITY__
#define NAN __NAN__
#else
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#endif
#define HUGE_VALF INFINITY
#define HUGE_VAL ((INTEROP_DETAIL_real)INFINITY)

/* A device reports errors only through the result. */
#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling 0

#ifndef FP_ILOGB0
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN (-2147483647 - 1)
#endif

/* OpenCL C has these if it has double. Many programs define M_PI if it is missing. */
#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
#ifndef M_2_SQRTPI
#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#endif

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

/* These look at the bits, which works whether or not the device flushes subnormal numbers. */
#define INTEROP_DETAIL_CLASSES(type, bits, to_bits, infinite, least_normal)                                            \
  INTEROP_DETAIL_FUNCTION int INTEROP_DETAIL_fpclassify(type x_) {                                                     \
    const bits size_ = to_bits(x_) << 1 >> 1;                                                                          \
    if (size_ >= infinite) return size_ == infinite ? FP_INFINITE : FP_NAN;                                            \
    return size_ >= least_normal ? FP_NORMAL : size_ ? FP_SUBNORMAL : FP_ZERO;                                         \
  }                                                                                                                    \
  INTEROP_DETAIL_FUNCTION int INTEROP_DETAIL_signbit(type x_) { return (int)(to_bits(x_) >> (8 * sizeof x_ - 1)); }
INTEROP_DETAIL_CLASSES(float, uint32_t, interop_float_bits, 0x7F800000U, 0x800000U)
#if INTEROP_HAS_DOUBLE
INTEROP_DETAIL_CLASSES(double, uint64_t, interop_double_bits, 0x7FF0000000000000UL, 0x10000000000000UL)
#endif
INTEROP_DETAIL_FUNCTION int INTEROP_DETAIL_islessgreater(INTEROP_DETAIL_real x_, INTEROP_DETAIL_real y_) {
  return x_ < y_ || x_ > y_;
}

#define INTEROP_DETAIL_OF_1(type, name, builtin)                                                                       \
  INTEROP_DETAIL_FUNCTION type name(type x_) { return builtin(x_); }
#define INTEROP_DETAIL_OF_2(type, name, builtin)                                                                       \
  INTEROP_DETAIL_FUNCTION type name(type x_, type y_) { return builtin(x_, y_); }

/* A function with an output takes a pointer into any kind of memory, which not every driver's own does. */
#define INTEROP_DETAIL_VIA_OWN(type, output, call)                                                                     \
  output own_;                                                                                                         \
  const type result_ = call;                                                                                           \
  *output_ = own_;                                                                                                     \
  return result_;
#define INTEROP_DETAIL_WITH_OUTPUTS(space, type, fraction, split, divide)                                              \
  INTEROP_DETAIL_FUNCTION type fraction(type x_, space int *output_){                                                  \
      INTEROP_DETAIL_VIA_OWN(type, int, frexp(x_, &own_))} INTEROP_DETAIL_FUNCTION type                                \
  split(type x_,                                                                                                       \
        space type *output_){INTEROP_DETAIL_VIA_OWN(type, type, modf(x_, &own_))} INTEROP_DETAIL_FUNCTION type         \
  divide(type x_, type y_, space int *output_) {                                                                       \
    INTEROP_DETAIL_VIA_OWN(type, int, remquo(x_, y_, &own_))                                                           \
  }

/* Past these, every finite number overflows or vanishes. */
INTEROP_DETAIL_FUNCTION int INTEROP_DETAIL_exponent(long count_) {
  return count_ < -4096 ? -4096 : count_ > 4096 ? 4096 : (int)count_;
}

#ifdef INTEROP_DETAIL_OPENCL
INTEROP_DETAIL_OF_1(float, acosf, acos)
INTEROP_DETAIL_OF_1(float, acoshf, acosh)
INTEROP_DETAIL_OF_1(float, asinf, asin)
INTEROP_DETAIL_OF_1(float, asinhf, asinh)
INTEROP_DETAIL_OF_1(float, atanf, atan)
INTEROP_DETAIL_OF_1(float, atanhf, atanh)
INTEROP_DETAIL_OF_1(float, cbrtf, cbrt)
INTEROP_DETAIL_OF_1(float, coshf, cosh)
INTEROP_DETAIL_OF_1(float, erff, erf)
INTEROP_DETAIL_OF_1(float, erfcf, erfc)
INTEROP_DETAIL_OF_1(float, exp2f, exp2)
INTEROP_DETAIL_OF_1(float, expm1f, expm1)
INTEROP_DETAIL_OF_1(float, lgammaf, lgamma)
INTEROP_DETAIL_OF_1(float, log10f, log10)
INTEROP_DETAIL_OF_1(float, log1pf, log1p)
INTEROP_DETAIL_OF_1(float, log2f, log2)
INTEROP_DETAIL_OF_1(float, logbf, logb)
INTEROP_DETAIL_OF_1(float, rintf, rint)
INTEROP_DETAIL_OF_1(float, sinhf, sinh)
INTEROP_DETAIL_OF_1(float, tgammaf, tgamma)
INTEROP_DETAIL_OF_1(float, truncf, trunc)
INTEROP_DETAIL_OF_2(float, copysignf, copysign)
INTEROP_DETAIL_OF_2(float, fdimf, fdim)
INTEROP_DETAIL_OF_2(float, hypotf, hypot)
INTEROP_DETAIL_OF_2(float, nextafterf, nextafter)
INTEROP_DETAIL_OF_2(float, remainderf, remainder)
INTEROP_DETAIL_OF_1(float, nearbyintf, rint)
INTEROP_DETAIL_FUNCTION int ilogbf(float x_) { return ilogb(x_); }
INTEROP_DETAIL_FUNCTION long lrintf(float x_) { return (long)rint(x_); }
INTEROP_DETAIL_FUNCTION long llrintf(float x_) { return lrintf(x_); }
INTEROP_DETAIL_FUNCTION long lroundf(float x_) { return (long)round(x_); }
INTEROP_DETAIL_FUNCTION long llroundf(float x_) { return lroundf(x_); }
INTEROP_DETAIL_FUNCTION float ldexpf(float x_, int count_) { return ldexp(x_, count_); }
INTEROP_DETAIL_FUNCTION float scalbnf(float x_, int count_) { return ldexpf(x_, count_); }
INTEROP_DETAIL_FUNCTION float scalblnf(float x_, long count_) { return ldexpf(x_, INTEROP_DETAIL_exponent(count_)); }
INTEROP_DETAIL_WITH_OUTPUTS(, float, frexpf, modff, remquof)
INTEROP_DETAIL_WITH_OUTPUTS(__global, float, frexpf, modff, remquof)
INTEROP_DETAIL_WITH_OUTPUTS(__local, float, frexpf, modff, remquof)
INTEROP_DETAIL_WITH_OUTPUTS(__global, INTEROP_DETAIL_real, INTEROP_DETAIL_frexp, INTEROP_DETAIL_modf,
                            INTEROP_DETAIL_remquo)
INTEROP_DETAIL_WITH_OUTPUTS(__local, INTEROP_DETAIL_real, INTEROP_DETAIL_frexp, INTEROP_DETAIL_modf,
                            INTEROP_DETAIL_remquo)
#endif

INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_acos, acos)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_acosh, acosh)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_asin, asin)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_asinh, asinh)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_atan, atan)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_atanh, atanh)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_cbrt, cbrt)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_ceil, ceil)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_cos, cos)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_cosh, cosh)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_erf, erf)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_erfc, erfc)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_exp, exp)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_exp2, exp2)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_expm1, expm1)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_fabs, fabs)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_floor, floor)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_lgamma, lgamma)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_log, log)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_log10, log10)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_log1p, log1p)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_log2, log2)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_logb, logb)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_rint, rint)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_round, round)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_sin, sin)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_sinh, sinh)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_sqrt, sqrt)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_tan, tan)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_tanh, tanh)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_tgamma, tgamma)
INTEROP_DETAIL_OF_1(INTEROP_DETAIL_real, INTEROP_DETAIL_trunc, trunc)
INTEROP_DETAIL_OF_2(INTEROP_DETAIL_real, INTEROP_DETAIL_atan2, atan2)
INTEROP_DETAIL_OF_2(INTEROP_DETAIL_real, INTEROP_DETAIL_copysign, copysign)
INTEROP_DETAIL_OF_2(INTEROP_DETAIL_real, INTEROP_DETAIL_fdim, fdim)
INTEROP_DETAIL_OF_2(INTEROP_DETAIL_real, INTEROP_DETAIL_fmax, fmax)
INTEROP_DETAIL_OF_2(INTEROP_DETAIL_real, INTEROP_DETAIL_fmin, fmin)
INTEROP_DETAIL_OF_2(INTEROP_DETAIL_real, INTEROP_DETAIL_fmod, fmod)
INTEROP_DETAIL_OF_2(INTEROP_DETAIL_real, INTEROP_DETAIL_hypot, hypot)
INTEROP_DETAIL_OF_2(INTEROP_DETAIL_real, INTEROP_DETAIL_nextafter, nextafter)
INTEROP_DETAIL_OF_2(INTEROP_DETAIL_real, INTEROP_DETAIL_pow, pow)
INTEROP_DETAIL_OF_2(INTEROP_DETAIL_real, INTEROP_DETAIL_remainder, remainder)
INTEROP_DETAIL_WITH_OUTPUTS(, INTEROP_DETAIL_real, INTEROP_DETAIL_frexp, INTEROP_DETAIL_modf, INTEROP_DETAIL_remquo)
INTEROP_DETAIL_FUNCTION int INTEROP_DETAIL_ilogb(INTEROP_DETAIL_real x_) { return ilogb(x_); }
INTEROP_DETAIL_FUNCTION INTEROP_DETAIL_real INTEROP_DETAIL_ldexp(INTEROP_DETAIL_real x_, int count_) {
  return ldexp(x_, count_);
}
INTEROP_DETAIL_FUNCTION INTEROP_DETAIL_real INTEROP_DETAIL_fma(INTEROP_DETAIL_real x_, INTEROP_DETAIL_real y_,
                                                               INTEROP_DETAIL_real z_) {
  return fma(x_, y_, z_);
}

/* Some drivers have macros of these names. Ours take parentheses, so that a variable can be called `exp`. */
#undef acos
#undef acosh
#undef asin
#undef asinh
#undef atan
#undef atan2
#undef atanh
#undef cbrt
#undef ceil
#undef copysign
#undef cos
#undef cosh
#undef erf
#undef erfc
#undef exp
#undef exp2
#undef expm1
#undef fabs
#undef fdim
#undef floor
#undef fma
#undef fmax
#undef fmin
#undef fmod
#undef frexp
#undef hypot
#undef ilogb
#undef isfinite
#undef isgreater
#undef isgreaterequal
#undef isinf
#undef isless
#undef islessequal
#undef islessgreater
#undef isnan
#undef isnormal
#undef isunordered
#undef ldexp
#undef lgamma
#undef log
#undef log10
#undef log1p
#undef log2
#undef logb
#undef modf
#undef nan
#undef nextafter
#undef pow
#undef remainder
#undef remquo
#undef rint
#undef round
#undef signbit
#undef sin
#undef sinh
#undef sqrt
#undef tan
#undef tanh
#undef tgamma
#undef trunc

#define acos(x) INTEROP_DETAIL_acos(x)
#define acosh(x) INTEROP_DETAIL_acosh(x)
#define asin(x) INTEROP_DETAIL_asin(x)
#define asinh(x) INTEROP_DETAIL_asinh(x)
#define atan(x) INTEROP_DETAIL_atan(x)
#define atan2(x, y) INTEROP_DETAIL_atan2(x, y)
#define atanh(x) INTEROP_DETAIL_atanh(x)
#define cbrt(x) INTEROP_DETAIL_cbrt(x)
#define ceil(x) INTEROP_DETAIL_ceil(x)
#define copysign(x, y) INTEROP_DETAIL_copysign(x, y)
#define cos(x) INTEROP_DETAIL_cos(x)
#define cosh(x) INTEROP_DETAIL_cosh(x)
#define erf(x) INTEROP_DETAIL_erf(x)
#define erfc(x) INTEROP_DETAIL_erfc(x)
#define exp(x) INTEROP_DETAIL_exp(x)
#define exp2(x) INTEROP_DETAIL_exp2(x)
#define expm1(x) INTEROP_DETAIL_expm1(x)
#define fabs(x) INTEROP_DETAIL_fabs(x)
#define fdim(x, y) INTEROP_DETAIL_fdim(x, y)
#define floor(x) INTEROP_DETAIL_floor(x)
#define fma(x, y, z) INTEROP_DETAIL_fma(x, y, z)
#define fmax(x, y) INTEROP_DETAIL_fmax(x, y)
#define fmin(x, y) INTEROP_DETAIL_fmin(x, y)
#define fmod(x, y) INTEROP_DETAIL_fmod(x, y)
#define fpclassify(x) INTEROP_DETAIL_fpclassify(x)
#define frexp(x, exponent) INTEROP_DETAIL_frexp(x, exponent)
#define hypot(x, y) INTEROP_DETAIL_hypot(x, y)
#define ilogb(x) INTEROP_DETAIL_ilogb(x)
#define isfinite(x) (fpclassify(x) > FP_INFINITE ? 1 : 0)
#define isgreater(x, y) ((x) > (y) ? 1 : 0)
#define isgreaterequal(x, y) ((x) >= (y) ? 1 : 0)
#define isinf(x) (fpclassify(x) == FP_INFINITE ? 1 : 0)
#define isless(x, y) ((x) < (y) ? 1 : 0)
#define islessequal(x, y) ((x) <= (y) ? 1 : 0)
#define islessgreater(x, y) INTEROP_DETAIL_islessgreater(x, y)
#define isnan(x) (fpclassify(x) == FP_NAN ? 1 : 0)
#define isnormal(x) (fpclassify(x) == FP_NORMAL ? 1 : 0)
#define isunordered(x, y) (isnan(x) | isnan(y))
#define ldexp(x, count) INTEROP_DETAIL_ldexp(x, count)
#define lgamma(x) INTEROP_DETAIL_lgamma(x)
#define llrint(x) lrint(x)
#define llround(x) lround(x)
#define log(x) INTEROP_DETAIL_log(x)
#define log10(x) INTEROP_DETAIL_log10(x)
#define log1p(x) INTEROP_DETAIL_log1p(x)
#define log2(x) INTEROP_DETAIL_log2(x)
#define logb(x) INTEROP_DETAIL_logb(x)
#define lrint(x) ((long)rint(x))
#define lround(x) ((long)round(x))
#define modf(x, whole) INTEROP_DETAIL_modf(x, whole)
#define nan(tag) ((INTEROP_DETAIL_real)nanf(tag))
#define nanf(tag) ((void)(tag), NAN)
#define nearbyint(x) rint(x)
#define nextafter(x, y) INTEROP_DETAIL_nextafter(x, y)
#define pow(x, y) INTEROP_DETAIL_pow(x, y)
#define remainder(x, y) INTEROP_DETAIL_remainder(x, y)
#define remquo(x, y, quotient) INTEROP_DETAIL_remquo(x, y, quotient)
#define rint(x) INTEROP_DETAIL_rint(x)
#define round(x) INTEROP_DETAIL_round(x)
#define scalbln(x, count) ldexp(x, INTEROP_DETAIL_exponent(count))
#define scalbn(x, count) ldexp(x, count)
#define signbit(x) INTEROP_DETAIL_signbit(x)
#define sin(x) INTEROP_DETAIL_sin(x)
#define sinh(x) INTEROP_DETAIL_sinh(x)
#define sqrt(x) INTEROP_DETAIL_sqrt(x)
#define tan(x) INTEROP_DETAIL_tan(x)
#define tanh(x) INTEROP_DETAIL_tanh(x)
#define tgamma(x) INTEROP_DETAIL_tgamma(x)
#define trunc(x) INTEROP_DETAIL_trunc(x)

#endif
