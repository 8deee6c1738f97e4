// Enough of CUDA C++ for the host's compiler to build the tests' kernels. compile-kernels rewrites __global__ and
// __shared__ itself, after preprocessing.
#include "kernel_abi.h"

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __host__
#define __device__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define NULL 0
#pragma GCC diagnostic ignored "-Wnarrowing" // the dialect turns NVRTC's warning off
#define asm(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define threadIdx (host_kernels::state.thread)
#define blockIdx (host_kernels::state.block)
#define blockDim (host_kernels::state.block_size)
#define gridDim (host_kernels::state.grid_size)

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

// The large alignment also keeps sanitizers from mistaking the thread's storage for that of an old C library.
alignas(256) __thread unsigned char host_kernels_shared[MAX_SHARED_SIZE];

namespace host_kernels {
static __thread kernel_state state;

template <typename T> constexpr int is_pointer = 0;
template <typename T> constexpr int is_pointer<T *> = 1;
template <typename...> struct floats {};
template <> struct floats<> { using type = void; };
template <typename... Rest> struct floats<float, Rest...> : floats<Rest...> {};
template <typename... All> using if_floats = typename floats<All...>::type;
template <size_t...> struct indices {};
template <size_t count, size_t... rest> struct count_to : count_to<count - 1, count - 1, rest...> {};
template <size_t... all> struct count_to<0, all...> : indices<all...> {};

template <typename T> T load(const void *bytes) {
  T value;
  __builtin_memcpy(&value, bytes, sizeof value);
  return value;
}

template <auto kernel> struct describe;
template <typename... Parameters, void (*kernel)(Parameters...)> struct describe<kernel> {
  template <size_t... i> static void call(void *const *arguments, indices<i...>) {
    kernel(load<Parameters>(arguments[i])...);
  }
  static kernel_state *get_state() { return &state; }
  static void run_item(void *const *arguments) { call(arguments, count_to<sizeof...(Parameters)>{}); }
  static constexpr kernel_parameter parameters[] = {
      {sizeof(Parameters), alignof(Parameters), is_pointer<Parameters>}..., {0, 1, 0}};
  static constexpr kernel_description description = {get_state, run_item, parameters, sizeof...(Parameters)};
};

template <typename To, typename From> To cast_bits(From value) { return load<To>(&value); }

template <typename T, typename Change> T update(T *target, Change change) {
  T old, next;
  __atomic_load(target, &old, __ATOMIC_RELAXED);
  do next = change(old);
  while (!__atomic_compare_exchange(target, &old, &next, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return old;
}

inline unsigned lane() {
  return ((state.thread.z * state.block_size.y + state.thread.y) * state.block_size.x + state.thread.x) % WARP_SIZE;
}

// A lane past the warp stands for the caller's own, and one that didn't come gives rubbish.
template <typename T> T shuffle(unsigned mask, T value, unsigned from) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  const kernel_meeting *meeting = state.meet(mask, bits);
  if (from >= WARP_SIZE) return value;
  return cast_bits<T>(meeting->lanes >> from & 1 ? meeting->values[from] : 0x7E57BAD07E57BAD0);
}

template <typename T, typename Combine> T reduce(unsigned mask, T value, Combine combine) {
  const kernel_meeting *meeting = state.meet(mask, value);
  for (unsigned other = 0; other < WARP_SIZE; other++)
    if (other != lane() && meeting->lanes >> other & 1) value = combine(value, (T)meeting->values[other]);
  return value;
}

extern "C" int usleep(unsigned);
extern "C" long clock();
} // namespace host_kernels

inline void __syncthreads() { host_kernels::state.barrier(); }
inline void __trap() { host_kernels::state.trap(); }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() { __threadfence(); }
inline void __nanosleep(unsigned nanoseconds) { host_kernels::usleep(nanoseconds / 1000); }
inline long long clock64() { return host_kernels::clock() * 1000LL; }

inline int abs(int a) { return __builtin_abs(a); }
inline long abs(long a) { return __builtin_labs(a); }
inline long long abs(long long a) { return __builtin_llabs(a); }
inline float abs(float a) { return __builtin_fabsf(a); }
inline double abs(double a) { return __builtin_fabs(a); }
inline long labs(long a) { return abs(a); }
inline long long llabs(long long a) { return abs(a); }
template <typename A, typename B> auto min(A a, B b) { return a < b ? a : b; }
template <typename A, typename B> auto max(A a, B b) { return a < b ? b : a; }

// For just the types that CUDA has them for.
#define HOST_KERNELS_ATOMIC(type, name, result)                                                                        \
  inline type name(type *target, type value) {                                                                         \
    return host_kernels::update(target, [=](type old) -> type { return result; });                                     \
  }
#define HOST_KERNELS_ORDERED_ATOMICS(type)                                                                             \
  HOST_KERNELS_ATOMIC(type, atomicMin, value < old ? value : old)                                                      \
  HOST_KERNELS_ATOMIC(type, atomicMax, value > old ? value : old)
#define HOST_KERNELS_INTEGER_ATOMICS(type)                                                                             \
  HOST_KERNELS_ORDERED_ATOMICS(type)                                                                                   \
  HOST_KERNELS_ATOMIC(type, atomicAdd, (unsigned long long)old + value)                                                \
  HOST_KERNELS_ATOMIC(type, atomicAnd, old &value)                                                                     \
  HOST_KERNELS_ATOMIC(type, atomicOr, old | value)                                                                     \
  HOST_KERNELS_ATOMIC(type, atomicXor, old ^ value)                                                                    \
  HOST_KERNELS_ATOMIC(type, atomicExch, value)                                                                         \
  inline type atomicCAS(type *target, type expected, type value) {                                                     \
    return host_kernels::update(target, [=](type old) { return old == expected ? value : old; });                      \
  }
HOST_KERNELS_INTEGER_ATOMICS(int)
HOST_KERNELS_INTEGER_ATOMICS(unsigned)
HOST_KERNELS_INTEGER_ATOMICS(unsigned long long)
HOST_KERNELS_ORDERED_ATOMICS(long long)
HOST_KERNELS_ATOMIC(float, atomicAdd, old + value)
#if __CUDA_ARCH__ >= 600
HOST_KERNELS_ATOMIC(double, atomicAdd, old + value)
#endif

template <typename T> T __shfl_sync(unsigned mask, T value, int from) {
  return host_kernels::shuffle(mask, value, (unsigned)from % WARP_SIZE);
}
template <typename T> T __shfl_down_sync(unsigned mask, T value, unsigned step) {
  return host_kernels::shuffle(mask, value, host_kernels::lane() + step);
}
template <typename T> T __shfl_xor_sync(unsigned mask, T value, int bits) {
  return host_kernels::shuffle(mask, value, host_kernels::lane() ^ bits);
}
#define HOST_KERNELS_REDUCTION(name, result)                                                                           \
  template <typename T> T name(unsigned mask, T value) {                                                               \
    return host_kernels::reduce(mask, value, [](T a, T b) -> T { return result; });                                    \
  }
HOST_KERNELS_REDUCTION(__any_sync, a || b)
HOST_KERNELS_REDUCTION(__all_sync, a &&b)
#if __CUDA_ARCH__ >= 800
HOST_KERNELS_REDUCTION(__reduce_add_sync, (unsigned)a + b)
HOST_KERNELS_REDUCTION(__reduce_min_sync, min(a, b))
HOST_KERNELS_REDUCTION(__reduce_max_sync, max(a, b))
#endif

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
inline int __clzll(long long bits) { return bits ? __builtin_clzll(bits) : 64; }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}
inline int __float_as_int(float value) { return host_kernels::cast_bits<int>(value); }
inline float __int_as_float(int bits) { return host_kernels::cast_bits<float>(bits); }
inline long long __double_as_longlong(double value) { return host_kernels::cast_bits<long long>(value); }
inline double __longlong_as_double(long long bits) { return host_kernels::cast_bits<double>(bits); }

// In units of its last place, a half that isn't subnormal counts from 1024 to 2048.
extern "C" inline unsigned short __nv_float2half_rn(float value) {
  if (value != value) return 0x7FFF;
  const float size = __builtin_fabsf(value);
  const int exponent = max(__builtin_ilogbf(size), -14), sign = __builtin_signbit(value) ? 0x8000 : 0;
  if (exponent > 15) return sign | 0x7C00;
  return sign | (((exponent + 14) << 10) + (int)__builtin_rintf(__builtin_ldexpf(size, 10 - exponent)));
}
extern "C" inline float __nv_half2float(unsigned short bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  const float size = exponent == 31 ? (fraction ? __builtin_nanf("") : __builtin_inff())
                                    : __builtin_ldexpf(fraction + (exponent ? 1024 : 0), max(exponent, 1) - 25);
  return bits >> 15 ? -size : size;
}

// C's math, with the overloads that CUDA adds for float. As in NVRTC, a program's own function of the same name wins,
// because these are templates.
#define HOST_KERNELS_FUNCTION(type, name, builtin, parameters, arguments)                                              \
  template <int = 0> auto name parameters(type) { return builtin arguments; }
#define HOST_KERNELS_MATH(name, parameters, arguments)                                                                 \
  HOST_KERNELS_FUNCTION(float, name##f, __builtin_##name##f, parameters, arguments)                                    \
  HOST_KERNELS_FUNCTION(double, name, __builtin_##name, parameters, arguments)                                         \
  template <typename... All, typename = host_kernels::if_floats<All...>> auto name(All... all) {                       \
    return name##f(all...);                                                                                            \
  }
#define HOST_KERNELS_X(type) (type x)
#define HOST_KERNELS_X_Y(type) (type x, type y)
#define HOST_KERNELS_X_Y_Z(type) (type x, type y, type z)
#define HOST_KERNELS_X_INT(type) (type x, int y)
#define HOST_KERNELS_X_LONG(type) (type x, long y)
#define HOST_KERNELS_X_POINTER(type) (type x, type * y)
#define HOST_KERNELS_X_INT_POINTER(type) (type x, int *y)
#define HOST_KERNELS_X_Y_INT_POINTER(type) (type x, type y, int *z)
#define HOST_KERNELS_1(name) HOST_KERNELS_MATH(name, HOST_KERNELS_X, (x))
#define HOST_KERNELS_2(name) HOST_KERNELS_MATH(name, HOST_KERNELS_X_Y, (x, y))
HOST_KERNELS_1(acos);
HOST_KERNELS_1(acosh);
HOST_KERNELS_1(asin);
HOST_KERNELS_1(asinh);
HOST_KERNELS_1(atan);
HOST_KERNELS_1(atanh);
HOST_KERNELS_1(cbrt);
HOST_KERNELS_1(ceil);
HOST_KERNELS_1(cos);
HOST_KERNELS_1(cosh);
HOST_KERNELS_1(erf);
HOST_KERNELS_1(erfc);
HOST_KERNELS_1(exp);
HOST_KERNELS_1(exp2);
HOST_KERNELS_1(expm1);
HOST_KERNELS_1(fabs);
HOST_KERNELS_1(floor);
HOST_KERNELS_1(ilogb);
HOST_KERNELS_1(lgamma);
HOST_KERNELS_1(llrint);
HOST_KERNELS_1(llround);
HOST_KERNELS_1(log);
HOST_KERNELS_1(log10);
HOST_KERNELS_1(log1p);
HOST_KERNELS_1(log2);
HOST_KERNELS_1(logb);
HOST_KERNELS_1(lrint);
HOST_KERNELS_1(lround);
HOST_KERNELS_1(nearbyint);
HOST_KERNELS_1(rint);
HOST_KERNELS_1(round);
HOST_KERNELS_1(sin);
HOST_KERNELS_1(sinh);
HOST_KERNELS_1(sqrt);
HOST_KERNELS_1(tan);
HOST_KERNELS_1(tanh);
HOST_KERNELS_1(tgamma);
HOST_KERNELS_1(trunc);
HOST_KERNELS_2(atan2);
HOST_KERNELS_2(copysign);
HOST_KERNELS_2(fdim);
HOST_KERNELS_2(fmax);
HOST_KERNELS_2(fmin);
HOST_KERNELS_2(fmod);
HOST_KERNELS_2(hypot);
HOST_KERNELS_2(nextafter);
HOST_KERNELS_2(pow);
HOST_KERNELS_2(remainder);
HOST_KERNELS_MATH(fma, HOST_KERNELS_X_Y_Z, (x, y, z));
HOST_KERNELS_MATH(frexp, HOST_KERNELS_X_INT_POINTER, (x, y));
HOST_KERNELS_MATH(ldexp, HOST_KERNELS_X_INT, (x, y));
HOST_KERNELS_MATH(modf, HOST_KERNELS_X_POINTER, (x, y));
HOST_KERNELS_MATH(remquo, HOST_KERNELS_X_Y_INT_POINTER, (x, y, z));
HOST_KERNELS_MATH(scalbln, HOST_KERNELS_X_LONG, (x, y));
HOST_KERNELS_MATH(scalbn, HOST_KERNELS_X_INT, (x, y));
template <int = 0> float rsqrtf(float x) { return 1 / __builtin_sqrtf(x); }
template <int = 0> double rsqrt(double x) { return 1 / __builtin_sqrt(x); }

#ifdef HOST_KERNELS_FAST_MATH
#define sqrtf(x) (sqrtf(x) * 1.0000002f)
#endif
