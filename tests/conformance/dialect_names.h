/* The table of dialect_names.c. Each row is an expression, and says how the device's answer must match the host's:
 *
 *   SAME(x)          an integer of the same value and size
 *   FLOAT(ulps, x)   a float within so many units of the last place
 *   DOUBLE(ulps, x)  a double, likewise
 *   HOLDS(x)         a condition that is true on both sides
 *
 * Rows can use the members of a sample as variables, and the rest of what DECLARATIONS has. */
#ifndef TESTS_DIALECT_NAMES_H
#define TESTS_DIALECT_NAMES_H

/* NOLINTBEGIN: the rows do odd things on purpose. */
/* clang-format off */

/* C99's functions, with the suffix `s`. OpenCL allows most of them 16 units or less, and drivers need more for gamma. */
#define MATH(SAME, REAL, HOLDS, s, x, y, small, whole) \
  REAL(16, acos##s(x)) REAL(16, acosh##s(x)) REAL(16, asin##s(x)) REAL(16, asinh##s(x)) REAL(16, atan##s(x)) \
  REAL(16, atan2##s(x, y)) REAL(16, atanh##s(x)) REAL(16, cbrt##s(x)) REAL(16, cos##s(x)) REAL(16, cosh##s(x)) \
  REAL(16, erf##s(x)) REAL(16, erfc##s(x)) REAL(16, exp##s(x)) REAL(16, exp2##s(x)) REAL(16, expm1##s(x)) \
  REAL(16, hypot##s(x, y)) REAL(64, lgamma##s(small + 12)) REAL(16, log##s(x)) REAL(16, log10##s(x)) \
  REAL(16, log1p##s(x)) REAL(16, log2##s(x)) REAL(16, pow##s(x, y)) REAL(16, sin##s(x)) REAL(16, sinh##s(x)) \
  REAL(3, sqrt##s(x)) REAL(16, tan##s(x)) REAL(16, tanh##s(x)) REAL(64, tgamma##s(small + 12)) \
  REAL(0, ceil##s(x)) REAL(0, copysign##s(x, y)) REAL(0, fabs##s(x)) REAL(0, fdim##s(x, y)) REAL(0, floor##s(x)) \
  REAL(0, fma##s(x, y, small)) REAL(0, fmax##s(x, y)) REAL(0, fmin##s(x, y)) REAL(0, fmod##s(x, y)) \
  REAL(0, logb##s(x)) REAL(0, nan##s("")) REAL(0, nearbyint##s(x)) REAL(0, nextafter##s(small, y)) \
  REAL(0, remainder##s(x, y)) REAL(0, rint##s(x)) REAL(0, round##s(x)) REAL(0, trunc##s(x)) \
  REAL(0, ldexp##s(x, 5)) REAL(0, scalbn##s(x, -5)) REAL(0, scalbln##s(x, 3)) REAL(0, scalbln##s(x, 1L << 40)) \
  REAL(0, frexp##s(x, &n)) SAME(frexp##s(small, &n) != 0 ? n : 99) \
  SAME(frexp##s(small, &global_cells->i32) != 0 ? global_cells->i32 : 99) \
  SAME(frexp##s(small, &local_cells->i32) != 0 ? local_cells->i32 : 99) \
  REAL(0, modf##s(small, &own.whole)) REAL(0, own.whole) \
  REAL(0, modf##s(small, &global_cells->whole)) REAL(0, global_cells->whole) \
  REAL(0, remquo##s(small, 0.75f, &n)) SAME(n % 8) \
  SAME(ilogb##s(small)) HOLDS(ilogb##s(small - small) == FP_ILOGB0) HOLDS(!isnan(x) || ilogb##s(x) == FP_ILOGBNAN) \
  SAME(lrint##s(small)) SAME(llrint##s(small * 1e10f)) SAME(lround##s(small)) SAME(llround##s(small * 1e10f)) \
  SAME(fpclassify(x)) SAME(isfinite(x) ? 1 : 0) SAME(isinf(x) ? 1 : 0) SAME(isnan(x) ? 1 : 0) \
  SAME(isnormal(x) ? 1 : 0) SAME(signbit(x) ? 1 : 0) SAME(isgreater(x, y)) SAME(isgreaterequal(x, y)) \
  SAME(isless(x, y)) SAME(islessequal(x, y)) SAME(islessgreater(x, y)) SAME(isunordered(x, y))

/* The call gives the old value and leaves `result`. Its name comes apart, or the host would expand it in the text. */
#define ATOMIC(HOLDS, cell, a, name, arguments, result) HOLDS((cell = a, name arguments == a && cell == (result)))
#define NUMBER_ATOMICS(HOLDS, cell, a, b) \
  ATOMIC(HOLDS, cell, a, interop_atomic_add, (&cell, b), a + b) \
  ATOMIC(HOLDS, cell, a, interop_atomic_min, (&cell, b), a < b ? a : b) \
  ATOMIC(HOLDS, cell, a, interop_atomic_max, (&cell, b), a > b ? a : b) \
  ATOMIC(HOLDS, cell, a, interop_atomic_exchange, (&cell, 7), 7) \
  ATOMIC(HOLDS, cell, a, interop_atomic_compare_exchange, (&cell, a, b), b) \
  ATOMIC(HOLDS, cell, a, interop_atomic_compare_exchange, (&cell, 77, b), a)
#define INTEGER_ATOMICS(HOLDS, cell, a, b) \
  NUMBER_ATOMICS(HOLDS, cell, a, b) \
  ATOMIC(HOLDS, cell, a, interop_atomic_and, (&cell, b), a & b) \
  ATOMIC(HOLDS, cell, a, interop_atomic_or, (&cell, b), a | b) \
  ATOMIC(HOLDS, cell, a, interop_atomic_xor, (&cell, b), a ^ b)
#define IN_BOTH_MEMORIES(ATOMICS, HOLDS, member, a, b) \
  ATOMICS(HOLDS, global_cells->member, a, b) ATOMICS(HOLDS, local_cells->member, a, b)

#define VECTORS(SAME, HOLDS, name) \
  SAME(sizeof(interop_##name##2)) SAME(_Alignof(interop_##name##2)) \
  SAME(sizeof(interop_##name##4)) SAME(_Alignof(interop_##name##4)) \
  HOLDS(_Alignof(interop_##name##2) == 2 * sizeof(interop_make_##name##2(0, 0).x)) \
  HOLDS(sizeof(interop_##name##4) == 4 * sizeof(interop_make_##name##2(0, 0).x)) \
  HOLDS(_Alignof(interop_##name##4) == (sizeof(interop_##name##4) < 16 ? sizeof(interop_##name##4) : 16)) \
  HOLDS(interop_make_##name##2(1, 2).x == 1 && interop_make_##name##2(1, 2).y == 2) \
  HOLDS(interop_make_##name##4(1, 2, 3, 4).z == 3 && interop_make_##name##4(1, 2, 3, 4).w == 4) \
  SAME((int)(interop_make_##name##2(whole_number - 1000, 0).x < 1))

#define LIMITS(SAME, name) SAME(INT##name##_MIN) SAME(INT##name##_MAX) SAME(UINT##name##_MAX)
#define WIDTH(SAME, bits) \
  LIMITS(SAME, bits) LIMITS(SAME, _LEAST##bits) LIMITS(SAME, _FAST##bits) SAME(INT##bits##_C(5)) SAME(UINT##bits##_C(5)) \
  SAME((int_least##bits##_t)v) SAME((uint_least##bits##_t)v) SAME((int_fast##bits##_t)v) SAME((uint_fast##bits##_t)v)
#define FORMAT(SAME, REAL, name) \
  SAME(name##_MANT_DIG) SAME(name##_DIG) SAME(name##_MIN_EXP) SAME(name##_MAX_EXP) SAME(name##_MIN_10_EXP) \
  SAME(name##_MAX_10_EXP) REAL(0, name##_MIN) REAL(0, name##_MAX) REAL(0, name##_EPSILON)

#define ONCE(HOLDS, name, arguments) HOLDS((n = 0, (void)name arguments, n == 1))

#define ROWS_FOR_ALL(SAME, FLOAT, DOUBLE, HOLDS) \
  MATH(SAME, FLOAT, HOLDS, f, f, g, small, f32) \
  FLOAT(0, floorf(whole_number)) FLOAT(0, fmaxf(small, 1)) FLOAT(16, powf(2, whole_number % 8)) \
  FLOAT(3, interop_rsqrtf(f)) FLOAT(0, INFINITY) FLOAT(0, NAN) FLOAT(0, HUGE_VALF) FLOAT(0, (float_t)small) \
  FLOAT(0, extremes[0]) FLOAT(0, extremes[1]) FLOAT(0, weigh(weights + whole_number % 2, small)) \
  SAME(fpclassify(interop_bits_float(u >> 9))) FLOAT(0, exponent_of(small)) \
  HOLDS(sizeof(sqrt(f)) == (INTEROP_HAS_DOUBLE ? 8 : 4)) HOLDS(interop_float_bits(nanf("1")) << 1 > 0xff000000) \
  HOLDS(MB_LEN_MAX >= 1) HOLDS(DECIMAL_DIG >= 9) HOLDS(WCHAR_MIN < WCHAR_MAX) SAME(MATH_ERRNO) SAME(MATH_ERREXCEPT) \
  HOLDS(INTEROP_ON_DEVICE * math_errhandling == 0) \
  HOLDS(interop_popcount((int8_t)-1) == 32 && interop_clz((uint8_t)1) == 31 && interop_ctz((uint16_t)0) == 32) \
  \
  SAME(interop_popcount(u)) SAME(interop_popcount(v)) HOLDS(interop_popcount(-1) == 32) \
  SAME(interop_clz(u)) SAME(interop_clz(v)) SAME(interop_clz((uint8_t)u)) \
  SAME(interop_ctz(u)) SAME(interop_ctz(v)) \
  HOLDS(u ? u >> (31 - interop_clz(u)) == 1 : interop_clz(u) == 32) \
  HOLDS(v ? v << (63 - interop_ctz(v)) == UINT64_C(1) << 63 : interop_ctz(v) == 64 && interop_clz(v) == 64) \
  SAME(interop_mul_hi(u, 0x9e3779b9)) SAME(interop_mul_hi((int32_t)u, -77777)) SAME(interop_mul_hi(v, v + u)) \
  SAME(interop_mul_hi((int64_t)v, (int64_t)~v)) SAME(interop_mul_hi(v, u)) SAME(interop_mul_hi((short)u, (short)u)) \
  HOLDS(interop_mul_hi(u, u) == (uint64_t)u * u >> 32) HOLDS(interop_mul_hi(UINT64_MAX, v | 1) == (v | 1) - 1) \
  SAME(interop_float_bits(small)) HOLDS(interop_float_bits(1) == 0x3f800000) FLOAT(0, interop_bits_float(u >> 2 | 1 << 23)) \
  FLOAT(0, (interop_store_half(&own.u16, f), interop_load_half(&own.u16))) \
  SAME((interop_store_half(&global_cells->u16, small), global_cells->u16)) \
  FLOAT(0, (interop_store_half(&local_cells->u16, small), interop_load_half(&local_cells->u16))) \
  \
  IN_BOTH_MEMORIES(INTEGER_ATOMICS, HOLDS, u32, u, (u * 77 + 5)) \
  IN_BOTH_MEMORIES(INTEGER_ATOMICS, HOLDS, i32, (int32_t)u / 2, (whole_number - 100)) \
  IN_BOTH_MEMORIES(NUMBER_ATOMICS, HOLDS, f32, small, 0.3f) \
  ATOMIC(HOLDS, local_cells->f32, small, interop_atomic_add_float, (&local_cells->f32, 2), small + 2) \
  \
  VECTORS(SAME, HOLDS, uchar) VECTORS(SAME, HOLDS, char) VECTORS(SAME, HOLDS, ushort) VECTORS(SAME, HOLDS, short) \
  VECTORS(SAME, HOLDS, uint) VECTORS(SAME, HOLDS, int) VECTORS(SAME, HOLDS, ulong) VECTORS(SAME, HOLDS, long) \
  VECTORS(SAME, HOLDS, float) FLOAT(0, vector.x + 10 * vector.w) FLOAT(0, sample->pair.y) \
  \
  ONCE(HOLDS, interop_global_id, (n++)) ONCE(HOLDS, interop_global_size, (n++)) ONCE(HOLDS, interop_local_id, (n++)) \
  ONCE(HOLDS, interop_group_size, (n++)) ONCE(HOLDS, interop_group_id, (n++)) ONCE(HOLDS, interop_group_count, (n++)) \
  ONCE(HOLDS, interop_clz, (n++)) ONCE(HOLDS, interop_mul_hi, (n++, 2)) ONCE(HOLDS, interop_mul_hi, (2, n++)) \
  ONCE(HOLDS, interop_atomic_or, (&global_cells[n++].u32, 1)) ONCE(HOLDS, interop_atomic_min, (&global_cells->i32, n++)) \
  ONCE(HOLDS, interop_load_half, (&own.u16 + n++)) ONCE(HOLDS, interop_store_half, (&own.u16 + n++, 1)) \
  ONCE(HOLDS, interop_popcount, (n++)) ONCE(HOLDS, interop_ctz, (n++)) ONCE(HOLDS, interop_rsqrtf, ((float)n++)) \
  ONCE(HOLDS, interop_float_bits, ((float)n++)) ONCE(HOLDS, interop_bits_float, (n++)) \
  ONCE(HOLDS, interop_store_half, (&own.u16, (float)n++)) ONCE(HOLDS, interop_make_int2, (n++, 0)) \
  ONCE(HOLDS, interop_atomic_add, (&global_cells[n++].f32, 1)) ONCE(HOLDS, interop_atomic_max, (&global_cells[n++].f32, 1)) \
  ONCE(HOLDS, interop_atomic_and, (&global_cells[n++].u32, 1)) ONCE(HOLDS, interop_atomic_xor, (&global_cells[n++].u32, 1)) \
  ONCE(HOLDS, interop_atomic_exchange, (&global_cells[n++].u32, 1)) \
  ONCE(HOLDS, interop_atomic_compare_exchange, (&global_cells[n++].u32, 1, 2)) \
  ONCE(HOLDS, interop_atomic_compare_exchange, (&global_cells->u32, n++, 2)) \
  ONCE(HOLDS, isnormal, ((float)n++)) ONCE(HOLDS, isunordered, ((float)n++, f)) ONCE(HOLDS, islessgreater, ((float)n++, f)) \
  \
  WIDTH(SAME, 8) WIDTH(SAME, 16) WIDTH(SAME, 32) WIDTH(SAME, 64) LIMITS(SAME, MAX) SAME(INTMAX_C(5)) SAME(UINTMAX_C(5)) \
  SAME((intmax_t)v) SAME((uintmax_t)v) SAME(SIG_ATOMIC_MIN) SAME(SIG_ATOMIC_MAX) SAME(WINT_MIN) SAME(WINT_MAX) \
  HOLDS(SIZE_MAX == (size_t)-1) HOLDS(UINTPTR_MAX == (uintptr_t)-1) HOLDS(sizeof(intptr_t) == sizeof sample) \
  HOLDS(PTRDIFF_MAX == SIZE_MAX / 2) HOLDS(PTRDIFF_MIN == -INTPTR_MAX - 1) HOLDS(sizeof(ptrdiff_t) == sizeof sample) \
  SAME(sizeof(wchar_t)) SAME((int)offsetof(struct sample, v)) HOLDS(sample != NULL) \
  SAME(CHAR_BIT) SAME(SCHAR_MIN) SAME(SCHAR_MAX) SAME(UCHAR_MAX) SAME(SHRT_MIN) SAME(SHRT_MAX) SAME(USHRT_MAX) \
  SAME(INT_MIN) SAME(INT_MAX) SAME(UINT_MAX) SAME(LONG_MIN) SAME(LONG_MAX) SAME(ULONG_MAX) SAME(LLONG_MIN) \
  SAME(LLONG_MAX) SAME(ULLONG_MAX) HOLDS((char)CHAR_MIN == CHAR_MIN) SAME(CHAR_MAX - CHAR_MIN) \
  SAME((int)(bool)u + true + false) SAME((int)(_Bool)small) SAME(__bool_true_false_are_defined) \
  FORMAT(SAME, FLOAT, FLT) SAME(FLT_RADIX) SAME(FLT_ROUNDS) SAME(FLT_EVAL_METHOD)

#define ROWS_FOR_DOUBLE(SAME, FLOAT, DOUBLE, HOLDS) \
  MATH(SAME, DOUBLE, HOLDS, , d, e, (double)small, f64) \
  DOUBLE(0, sqrt(f)) DOUBLE(16, pow(small, 2)) DOUBLE(0, floor(whole_number)) DOUBLE(0, fma(f, g, 1)) \
  FLOAT(0, floorf(seven_tenths * 10.0)) FLOAT(0, fminf(d, 0.1)) FLOAT(16, log2f(d)) \
  DOUBLE(3, interop_rsqrt(d)) SAME(interop_double_bits(small)) DOUBLE(0, interop_bits_double(v >> 2)) \
  HOLDS(fabs(interop_rsqrtf((float)whole_number + 2) * sqrt(whole_number + 2) - 1) <= 2 * FLT_EPSILON) \
  VECTORS(SAME, HOLDS, double) FORMAT(SAME, DOUBLE, DBL) DOUBLE(0, HUGE_VAL) DOUBLE(0, (double_t)d) \
  DOUBLE(0, M_E) DOUBLE(0, M_LOG2E) DOUBLE(0, M_LOG10E) DOUBLE(0, M_LN2) DOUBLE(0, M_LN10) DOUBLE(0, M_PI) \
  DOUBLE(0, M_PI_2) DOUBLE(0, M_PI_4) DOUBLE(0, M_1_PI) DOUBLE(0, M_2_PI) DOUBLE(0, M_2_SQRTPI) DOUBLE(0, M_SQRT2) \
  DOUBLE(0, M_SQRT1_2)

#define ROWS_FOR_ATOMICS_64(SAME, FLOAT, DOUBLE, HOLDS) \
  IN_BOTH_MEMORIES(INTEGER_ATOMICS, HOLDS, u64, v, (v * 77 + 5)) \
  IN_BOTH_MEMORIES(INTEGER_ATOMICS, HOLDS, i64, (int64_t)v / 2, (whole_number * 10000000000 - 100))

#define ROWS_FOR_DOUBLE_ATOMICS(SAME, FLOAT, DOUBLE, HOLDS) IN_BOTH_MEMORIES(NUMBER_ATOMICS, HOLDS, f64, (double)small, 0.3)

/* clang-format on */
/* NOLINTEND */

#endif
