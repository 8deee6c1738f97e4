/* Sub-groups in CUDA C++ are warps. A mask may name the lanes that a block's last warp lacks: nothing waits for them,
 * and they have no vote, but what a shuffle reads from them is undefined. */

#ifdef INTEROP_NO_SUBGROUPS
#define INTEROP_DETAIL_HAS_SUBGROUPS 0
#else
#define INTEROP_DETAIL_HAS_SUBGROUPS 1

INTEROP_DETAIL_OVERLOADED unsigned INTEROP_DETAIL_threads() { return blockDim.x * blockDim.y * blockDim.z; }
INTEROP_DETAIL_OVERLOADED unsigned INTEROP_DETAIL_thread() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

INTEROP_DETAIL_OVERLOADED unsigned INTEROP_DETAIL_subgroup_lane() { return INTEROP_DETAIL_thread() % 32; }
INTEROP_DETAIL_OVERLOADED unsigned INTEROP_DETAIL_subgroup_id() { return INTEROP_DETAIL_thread() / 32; }
INTEROP_DETAIL_OVERLOADED unsigned INTEROP_DETAIL_subgroup_count() { return (INTEROP_DETAIL_threads() + 31) / 32; }
INTEROP_DETAIL_OVERLOADED unsigned INTEROP_DETAIL_subgroup_size() {
  const unsigned rest_ = INTEROP_DETAIL_threads() - 32 * INTEROP_DETAIL_subgroup_id();
  return rest_ < 32 ? rest_ : 32;
}

INTEROP_DETAIL_OVERLOADED int INTEROP_DETAIL_subgroup_any(int holds_) { return __any_sync(~0U, holds_) != 0; }
INTEROP_DETAIL_OVERLOADED int INTEROP_DETAIL_subgroup_all(int holds_) { return __all_sync(~0U, holds_) != 0; }

template <typename Value_>
INTEROP_DETAIL_OVERLOADED auto INTEROP_DETAIL_subgroup_shuffle(Value_ value_, unsigned lane_) -> decltype(+value_) {
  return __shfl_sync(~0U, +value_, (int)lane_);
}

template <typename Value_> INTEROP_DETAIL_OVERLOADED Value_ INTEROP_DETAIL_sum(Value_ a_, Value_ b_) { return a_ + b_; }
template <typename Value_> INTEROP_DETAIL_OVERLOADED Value_ INTEROP_DETAIL_min(Value_ a_, Value_ b_) {
  return (min)(a_, b_);
}
template <typename Value_> INTEROP_DETAIL_OVERLOADED Value_ INTEROP_DETAIL_max(Value_ a_, Value_ b_) {
  return (max)(a_, b_);
}

/* Both paths combine in the same order. The choice is the same for a whole grid, so it costs next to nothing. */
template <typename Value_, Value_ combine_(Value_, Value_)>
INTEROP_DETAIL_OVERLOADED Value_ INTEROP_DETAIL_reduce(Value_ value_) {
  if (INTEROP_DETAIL_threads() % 32 == 0) {
#pragma unroll
    for (int step_ = 16; step_ > 0; step_ /= 2) value_ = combine_(value_, __shfl_xor_sync(~0U, value_, step_));
    return value_;
  }
#pragma unroll 1
  for (unsigned step_ = 16; step_ > 0; step_ /= 2) {
    const Value_ other_ = __shfl_down_sync(~0U, value_, step_);
    if (INTEROP_DETAIL_subgroup_lane() + step_ < INTEROP_DETAIL_subgroup_size()) value_ = combine_(value_, other_);
  }
  return __shfl_sync(~0U, value_, 0);
}

/* From sm_80 on, one instruction reduces integers of 32 bits. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define INTEROP_DETAIL_REDUCE_AT_ONCE(type, name, builtin)                                                             \
  INTEROP_DETAIL_OVERLOADED type name(type value_) {                                                                   \
    if (INTEROP_DETAIL_threads() % 32 == 0) return builtin(~0U, value_);                                               \
    return builtin(~0U >> (32 - INTEROP_DETAIL_subgroup_size()), value_);                                              \
  }
#else
#define INTEROP_DETAIL_REDUCE_AT_ONCE(type, name, builtin)
#endif

#define INTEROP_DETAIL_REDUCTION(name, combine, builtin)                                                               \
  template <typename Value_> INTEROP_DETAIL_OVERLOADED auto name(Value_ value_)->decltype(+value_) {                   \
    return INTEROP_DETAIL_reduce<decltype(+value_), combine>(value_);                                                  \
  }                                                                                                                    \
  INTEROP_DETAIL_REDUCE_AT_ONCE(int, name, builtin) INTEROP_DETAIL_REDUCE_AT_ONCE(unsigned, name, builtin)
INTEROP_DETAIL_REDUCTION(INTEROP_DETAIL_subgroup_sum, INTEROP_DETAIL_sum, __reduce_add_sync)
INTEROP_DETAIL_REDUCTION(INTEROP_DETAIL_subgroup_min, INTEROP_DETAIL_min, __reduce_min_sync)
INTEROP_DETAIL_REDUCTION(INTEROP_DETAIL_subgroup_max, INTEROP_DETAIL_max, __reduce_max_sync)

#endif
