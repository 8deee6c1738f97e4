/* Atomics in CUDA C++. They are overloads and not templates, so that a local argument converts to the target. */

#define INTEROP_DETAIL_HAS_ATOMICS_64 1

/* Whatever else atomicAdd takes, such as the toolkit's halves. */
template <typename Target_, typename Value_>
INTEROP_DETAIL_OVERLOADED auto INTEROP_DETAIL_atomic_add(Target_ *target_, Value_ value_)
    -> decltype(atomicAdd(target_, value_)) {
  return atomicAdd(target_, value_);
}

#define INTEROP_DETAIL_ATOMIC(type, name, builtin, native)                                                             \
  INTEROP_DETAIL_OVERLOADED type name(volatile type *target_, type value_) {                                           \
    return (type)builtin((native *)target_, (native)value_);                                                           \
  }

/* The builtins take no long, and a signed type of 64 bits only where the sign matters. */
#define INTEROP_DETAIL_INTEGER_ATOMICS(type, ordered, bits)                                                            \
  INTEROP_DETAIL_ATOMIC(type, INTEROP_DETAIL_atomic_add, atomicAdd, bits)                                              \
  INTEROP_DETAIL_ATOMIC(type, INTEROP_DETAIL_atomic_min, atomicMin, ordered)                                           \
  INTEROP_DETAIL_ATOMIC(type, INTEROP_DETAIL_atomic_max, atomicMax, ordered)                                           \
  INTEROP_DETAIL_ATOMIC(type, INTEROP_DETAIL_atomic_and, atomicAnd, bits)                                              \
  INTEROP_DETAIL_ATOMIC(type, INTEROP_DETAIL_atomic_or, atomicOr, bits)                                                \
  INTEROP_DETAIL_ATOMIC(type, INTEROP_DETAIL_atomic_xor, atomicXor, bits)                                              \
  INTEROP_DETAIL_ATOMIC(type, INTEROP_DETAIL_atomic_exchange, atomicExch, bits)                                        \
  INTEROP_DETAIL_OVERLOADED type INTEROP_DETAIL_atomic_compare_exchange(volatile type *target_, type expected_,        \
                                                                        type value_) {                                 \
    return (type)atomicCAS((bits *)target_, (bits)expected_, (bits)value_);                                            \
  }
INTEROP_DETAIL_INTEGER_ATOMICS(int, int, int)
INTEROP_DETAIL_INTEGER_ATOMICS(unsigned, unsigned, unsigned)
INTEROP_DETAIL_INTEGER_ATOMICS(long, long long, unsigned long long)
INTEROP_DETAIL_INTEGER_ATOMICS(long long, long long, unsigned long long)
INTEROP_DETAIL_INTEGER_ATOMICS(unsigned long, unsigned long long, unsigned long long)
INTEROP_DETAIL_INTEGER_ATOMICS(unsigned long long, unsigned long long, unsigned long long)

/* The loop compares bits, so it ends whatever the math options say of NaN. */
#define INTEROP_DETAIL_ATOMIC_LOOP(type, bits, to_bits, from_bits, name, result)                                       \
  INTEROP_DETAIL_OVERLOADED type name(volatile type *target_, type value_) {                                           \
    bits seen_ = *(volatile bits *)target_, expected_;                                                                 \
    do {                                                                                                               \
      const type old_ = from_bits(expected_ = seen_);                                                                  \
      seen_ = INTEROP_DETAIL_atomic_compare_exchange((bits *)target_, expected_, to_bits(result));                     \
    } while (seen_ != expected_);                                                                                      \
    return from_bits(seen_);                                                                                           \
  }

#define INTEROP_DETAIL_REAL_ATOMICS(type, bits, to_bits, from_bits)                                                    \
  INTEROP_DETAIL_ATOMIC_LOOP(type, bits, to_bits, from_bits, INTEROP_DETAIL_atomic_min, value_ < old_ ? value_ : old_) \
  INTEROP_DETAIL_ATOMIC_LOOP(type, bits, to_bits, from_bits, INTEROP_DETAIL_atomic_max, value_ > old_ ? value_ : old_) \
  INTEROP_DETAIL_OVERLOADED type INTEROP_DETAIL_atomic_exchange(volatile type *target_, type value_) {                 \
    return from_bits(INTEROP_DETAIL_atomic_exchange((bits *)target_, to_bits(value_)));                                \
  }                                                                                                                    \
  INTEROP_DETAIL_OVERLOADED type INTEROP_DETAIL_atomic_compare_exchange(volatile type *target_, type expected_,        \
                                                                        type value_) {                                 \
    return from_bits(INTEROP_DETAIL_atomic_compare_exchange((bits *)target_, to_bits(expected_), to_bits(value_)));    \
  }
INTEROP_DETAIL_REAL_ATOMICS(float, int, __float_as_int, __int_as_float)
INTEROP_DETAIL_REAL_ATOMICS(double, long long, __double_as_longlong, __longlong_as_double)

INTEROP_DETAIL_ATOMIC(float, INTEROP_DETAIL_atomic_add, atomicAdd, float)
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 600
INTEROP_DETAIL_ATOMIC(double, INTEROP_DETAIL_atomic_add, atomicAdd, double)
#else
INTEROP_DETAIL_ATOMIC_LOOP(double, long long, __double_as_longlong, __longlong_as_double, INTEROP_DETAIL_atomic_add,
                           old_ + value_)
#endif
