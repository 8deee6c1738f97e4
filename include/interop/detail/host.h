/* The dialect in host C and C++. Kernels compile but nothing runs them: each is a lone work-item. */

/* NOLINTBEGIN(bugprone-macro-parentheses): types */
#define INTEROP_DETAIL_ON_DEVICE 0
#define INTEROP_DETAIL_HAS_DOUBLE 1
#define INTEROP_DETAIL_HAS_ATOMICS_64 1
#define INTEROP_DETAIL_HAS_SUBGROUPS 0
#define INTEROP_DETAIL_BY_LANGUAGE(opencl, cuda, host) host
#define INTEROP_DETAIL_FUNCTION static inline __attribute__((__unused__))
#define INTEROP_DETAIL_KERNEL INTEROP_DETAIL_FUNCTION
#define INTEROP_DETAIL_ACC
#define INTEROP_DETAIL_HOST
#define INTEROP_DETAIL_GLOBAL
#define INTEROP_DETAIL_LOCAL
#define INTEROP_DETAIL_LOCAL_POINTER
#define INTEROP_DETAIL_LOCAL_ARG(type) type *
#define INTEROP_DETAIL_CONSTANT static __attribute__((__unused__)) const
#define INTEROP_DETAIL_CONSTANT_POINTER const

#define INTEROP_DETAIL_QUERY(name, answer)                                                                             \
  INTEROP_DETAIL_FUNCTION size_t name(unsigned dimension_) { return (void)dimension_, answer; }
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_global_id, 0U)
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_global_size, 1U)
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_local_id, 0U)
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_group_size, 1U)
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_group_id, 0U)
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_group_count, 1U)

#define INTEROP_DETAIL_barrier() ((void)0)
#define INTEROP_DETAIL_fence() __sync_synchronize()

#define INTEROP_DETAIL_ATOMIC(type, tag, name, builtin)                                                                \
  INTEROP_DETAIL_FUNCTION type INTEROP_DETAIL_OVERLOAD(name, tag)(volatile type * target_, type value_) {              \
    return builtin(target_, value_, __ATOMIC_RELAXED);                                                                 \
  }

#define INTEROP_DETAIL_ATOMIC_LOOP(type, tag, name, result)                                                            \
  INTEROP_DETAIL_FUNCTION type INTEROP_DETAIL_OVERLOAD(name, tag)(volatile type * target_, type value_) {              \
    type old_, new_;                                                                                                   \
    __atomic_load(target_, &old_, __ATOMIC_RELAXED);                                                                   \
    do new_ = (result);                                                                                                \
    while (!__atomic_compare_exchange(target_, &old_, &new_, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));                  \
    return old_;                                                                                                       \
  }

#define INTEROP_DETAIL_COMMON_ATOMICS(type, tag)                                                                       \
  INTEROP_DETAIL_ATOMIC_LOOP(type, tag, INTEROP_DETAIL_atomic_min, value_ < old_ ? value_ : old_)                      \
  INTEROP_DETAIL_ATOMIC_LOOP(type, tag, INTEROP_DETAIL_atomic_max, value_ > old_ ? value_ : old_)                      \
  INTEROP_DETAIL_ATOMIC_LOOP(type, tag, INTEROP_DETAIL_atomic_exchange, value_)                                        \
  INTEROP_DETAIL_FUNCTION type INTEROP_DETAIL_OVERLOAD(INTEROP_DETAIL_atomic_compare_exchange,                         \
                                                       tag)(volatile type * target_, type expected_, type value_) {    \
    __atomic_compare_exchange(target_, &expected_, &value_, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);                    \
    return expected_;                                                                                                  \
  }

#define INTEROP_DETAIL_INTEGER_ATOMICS(type, tag)                                                                      \
  INTEROP_DETAIL_COMMON_ATOMICS(type, tag)                                                                             \
  INTEROP_DETAIL_ATOMIC(type, tag, INTEROP_DETAIL_atomic_add, __atomic_fetch_add)                                      \
  INTEROP_DETAIL_ATOMIC(type, tag, INTEROP_DETAIL_atomic_and, __atomic_fetch_and)                                      \
  INTEROP_DETAIL_ATOMIC(type, tag, INTEROP_DETAIL_atomic_or, __atomic_fetch_or)                                        \
  INTEROP_DETAIL_ATOMIC(type, tag, INTEROP_DETAIL_atomic_xor, __atomic_fetch_xor)
INTEROP_DETAIL_INTEGER_ATOMICS(int, i_)
INTEROP_DETAIL_INTEGER_ATOMICS(unsigned, u_)
INTEROP_DETAIL_INTEGER_ATOMICS(long, l_)
INTEROP_DETAIL_INTEGER_ATOMICS(unsigned long, ul_)
INTEROP_DETAIL_INTEGER_ATOMICS(long long, ll_)
INTEROP_DETAIL_INTEGER_ATOMICS(unsigned long long, ull_)

#define INTEROP_DETAIL_REAL_ATOMICS(type, tag)                                                                         \
  INTEROP_DETAIL_COMMON_ATOMICS(type, tag)                                                                             \
  INTEROP_DETAIL_ATOMIC_LOOP(type, tag, INTEROP_DETAIL_atomic_add, old_ + value_)
INTEROP_DETAIL_REAL_ATOMICS(float, f_)
INTEROP_DETAIL_REAL_ATOMICS(double, d_)
/* NOLINTEND(bugprone-macro-parentheses) */
