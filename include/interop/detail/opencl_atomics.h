/* Atomics in OpenCL C, with an overload for each type and kind of memory. */

#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define INTEROP_DETAIL_HAS_ATOMICS_64 1
#else
#define INTEROP_DETAIL_HAS_ATOMICS_64 0
#endif

#define INTEROP_DETAIL_ATOMIC(space, type, name, builtin)                                                              \
  INTEROP_DETAIL_FUNCTION type name(volatile space type *target_, type value_) { return builtin(target_, value_); }

/* The builtins start with `atomic_` for 32 bits and `atom_` for 64. */
#define INTEROP_DETAIL_INTEGER_ATOMICS(space, type, prefix)                                                            \
  INTEROP_DETAIL_ATOMIC(space, type, INTEROP_DETAIL_atomic_add, prefix##add)                                           \
  INTEROP_DETAIL_ATOMIC(space, type, INTEROP_DETAIL_atomic_min, prefix##min)                                           \
  INTEROP_DETAIL_ATOMIC(space, type, INTEROP_DETAIL_atomic_max, prefix##max)                                           \
  INTEROP_DETAIL_ATOMIC(space, type, INTEROP_DETAIL_atomic_and, prefix##and)                                           \
  INTEROP_DETAIL_ATOMIC(space, type, INTEROP_DETAIL_atomic_or, prefix## or)                                            \
  INTEROP_DETAIL_ATOMIC(space, type, INTEROP_DETAIL_atomic_xor, prefix## xor)                                          \
  INTEROP_DETAIL_ATOMIC(space, type, INTEROP_DETAIL_atomic_exchange, prefix##xchg)                                     \
  INTEROP_DETAIL_FUNCTION type INTEROP_DETAIL_atomic_compare_exchange(volatile space type *target_, type expected_,    \
                                                                      type value_) {                                   \
    return prefix##cmpxchg(target_, expected_, value_);                                                                \
  }

/* The loop compares bits, so it ends whatever the math options say of NaN. */
#define INTEROP_DETAIL_ATOMIC_LOOP(space, type, bits, name, result)                                                    \
  INTEROP_DETAIL_FUNCTION type name(volatile space type *target_, type value_) {                                       \
    bits seen_ = *(volatile space bits *)target_, expected_;                                                           \
    do {                                                                                                               \
      const type old_ = as_##type(expected_ = seen_);                                                                  \
      seen_ = INTEROP_DETAIL_atomic_compare_exchange((volatile space bits *)target_, expected_, as_##bits(result));    \
    } while (seen_ != expected_);                                                                                      \
    return as_##type(seen_);                                                                                           \
  }

#define INTEROP_DETAIL_REAL_ATOMICS(space, type, bits)                                                                 \
  INTEROP_DETAIL_ATOMIC_LOOP(space, type, bits, INTEROP_DETAIL_atomic_add, old_ + value_)                              \
  INTEROP_DETAIL_ATOMIC_LOOP(space, type, bits, INTEROP_DETAIL_atomic_min, value_ < old_ ? value_ : old_)              \
  INTEROP_DETAIL_ATOMIC_LOOP(space, type, bits, INTEROP_DETAIL_atomic_max, value_ > old_ ? value_ : old_)              \
  INTEROP_DETAIL_FUNCTION type INTEROP_DETAIL_atomic_exchange(volatile space type *target_, type value_) {             \
    return as_##type(INTEROP_DETAIL_atomic_exchange((volatile space bits *)target_, as_##bits(value_)));               \
  }                                                                                                                    \
  INTEROP_DETAIL_FUNCTION type INTEROP_DETAIL_atomic_compare_exchange(volatile space type *target_, type expected_,    \
                                                                      type value_) {                                   \
    return as_##type(INTEROP_DETAIL_atomic_compare_exchange((volatile space bits *)target_, as_##bits(expected_),      \
                                                            as_##bits(value_)));                                       \
  }

#define INTEROP_DETAIL_IN_BOTH_SPACES(define, type, with) define(__global, type, with) define(__local, type, with)
INTEROP_DETAIL_IN_BOTH_SPACES(INTEROP_DETAIL_INTEGER_ATOMICS, int, atomic_)
INTEROP_DETAIL_IN_BOTH_SPACES(INTEROP_DETAIL_INTEGER_ATOMICS, uint, atomic_)
INTEROP_DETAIL_IN_BOTH_SPACES(INTEROP_DETAIL_REAL_ATOMICS, float, uint)
#if INTEROP_DETAIL_HAS_ATOMICS_64
INTEROP_DETAIL_IN_BOTH_SPACES(INTEROP_DETAIL_INTEGER_ATOMICS, long, atom_)
INTEROP_DETAIL_IN_BOTH_SPACES(INTEROP_DETAIL_INTEGER_ATOMICS, ulong, atom_)
#if INTEROP_DETAIL_HAS_DOUBLE
INTEROP_DETAIL_IN_BOTH_SPACES(INTEROP_DETAIL_REAL_ATOMICS, double, ulong)
#endif
#endif
