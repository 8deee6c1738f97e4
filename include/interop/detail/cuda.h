/* The dialect in CUDA C++, for NVRTC and for both of nvcc's passes. */

#ifdef __CUDA_ARCH__
#define INTEROP_DETAIL_ON_DEVICE 1
#define INTEROP_DETAIL_BY_LANGUAGE(opencl, cuda, host) cuda
#define INTEROP_DETAIL_CONSTANT __attribute__((unused)) static __constant__ const
#else
#define INTEROP_DETAIL_ON_DEVICE 0
#define INTEROP_DETAIL_BY_LANGUAGE(opencl, cuda, host) host
#define INTEROP_DETAIL_CONSTANT __attribute__((unused)) static const
#endif

#ifdef __CUDACC_RTC__
#define INTEROP_DETAIL_HOST
/* C's words that C++ spells otherwise or has dropped. */
typedef bool _Bool;
#define _Static_assert static_assert
#define _Alignas alignas
#define _Alignof alignof
#define _Noreturn
#define register
#pragma nv_diag_suppress 2361 /* C converts an initializer in braces as it does any other */
#else
#define INTEROP_DETAIL_HOST __host__
#endif

#define INTEROP_DETAIL_HAS_DOUBLE 1
#define INTEROP_DETAIL_OVERLOADED static __forceinline__ __device__
#define INTEROP_DETAIL_FUNCTION INTEROP_DETAIL_OVERLOADED INTEROP_DETAIL_HOST
#define INTEROP_DETAIL_KERNEL extern "C" __global__
#define INTEROP_DETAIL_ACC __device__
#define INTEROP_DETAIL_GLOBAL
#define INTEROP_DETAIL_LOCAL __shared__
#define INTEROP_DETAIL_LOCAL_POINTER
#define INTEROP_DETAIL_LOCAL_ARG(type) INTEROP_DETAIL_local<type>
#define INTEROP_DETAIL_CONSTANT_POINTER const

#define INTEROP_DETAIL_PICK(vector) (size_t)(dimension_ == 0 ? vector.x : dimension_ == 1 ? vector.y : vector.z)
#define INTEROP_DETAIL_QUERY(name, answer, on_host)                                                                    \
  INTEROP_DETAIL_FUNCTION size_t name(unsigned dimension_) {                                                           \
    return INTEROP_DETAIL_BY_LANGUAGE(, answer, ((void)dimension_, on_host));                                          \
  }
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_local_id, INTEROP_DETAIL_PICK(threadIdx), 0U)
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_group_size, INTEROP_DETAIL_PICK(blockDim), 1U)
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_group_id, INTEROP_DETAIL_PICK(blockIdx), 0U)
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_group_count, INTEROP_DETAIL_PICK(gridDim), 1U)
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_global_size, INTEROP_DETAIL_PICK(gridDim) * INTEROP_DETAIL_PICK(blockDim), 1U)
INTEROP_DETAIL_QUERY(INTEROP_DETAIL_global_id,
                     INTEROP_DETAIL_PICK(blockIdx) * INTEROP_DETAIL_PICK(blockDim) + INTEROP_DETAIL_PICK(threadIdx), 0U)

#define INTEROP_DETAIL_barrier __syncthreads
#define INTEROP_DETAIL_fence __threadfence

/* From libdevice, which every build links. The toolkit's header for halves would cost more than the rest of a build. */
extern "C" __device__ unsigned short __nv_float2half_rn(float);
extern "C" __device__ float __nv_half2float(unsigned short);

/* The host can't pass a pointer to shared memory, so it passes an offset into the launch's one dynamic block. Indexing,
 * comparing and the rest of what leaves a pointer unchanged go through the conversion. */
extern __shared__ __align__(16) unsigned char INTEROP_DETAIL_local_memory[];
template <typename Element_> struct INTEROP_DETAIL_local {
  int offset_; /* negative once it points at a variable in front of the block */

  __device__ Element_ *operator->() const { return (Element_ *)(INTEROP_DETAIL_local_memory + offset_); }
  __device__ operator Element_ *() const { return operator->(); }
  template <typename Other_> __device__ explicit operator Other_() const { return (Other_) operator->(); }

  __device__ INTEROP_DETAIL_local &operator=(Element_ *pointer_) {
    offset_ = (int)((const volatile unsigned char *)pointer_ - INTEROP_DETAIL_local_memory);
    return *this;
  }
  void operator=(decltype(nullptr)) = delete; /* no offset stands for it */

  __device__ INTEROP_DETAIL_local &operator+=(long count_) {
    offset_ += (int)count_ * (int)sizeof(Element_);
    return *this;
  }
  __device__ INTEROP_DETAIL_local &operator-=(long count_) { return *this += -count_; }
  __device__ INTEROP_DETAIL_local &operator++() { return *this += 1; }
  __device__ INTEROP_DETAIL_local &operator--() { return *this -= 1; }
  __device__ Element_ *operator++(int) { return (*this += 1).operator->() - 1; }
  __device__ Element_ *operator--(int) { return (*this -= 1).operator->() + 1; }
};
