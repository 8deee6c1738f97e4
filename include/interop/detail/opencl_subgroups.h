/* Sub-groups in OpenCL C. The standard ones are declared only from version 2.0 on, and Intel's in every version. */

/* PoCL's need the whole group to take part: 7.1 skips a branch that only one sub-group takes, if it has a sum in it. */
#if !defined(INTEROP_NO_SUBGROUPS) && !defined(INTEROP_DETAIL_CLAIMS_ALL) && !defined(POCL_DEVICE_ADDRESS_BITS) &&     \
    (defined(cl_intel_subgroups) ||                                                                                    \
     (__OPENCL_C_VERSION__ >= 200 && (defined(cl_khr_subgroups) || defined(__opencl_c_subgroups))))
#define INTEROP_DETAIL_HAS_SUBGROUPS 1

#if __OPENCL_C_VERSION__ == 200 && defined(cl_khr_subgroups)
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

INTEROP_DETAIL_FUNCTION uint INTEROP_DETAIL_subgroup_size(void) { return get_sub_group_size(); }
INTEROP_DETAIL_FUNCTION uint INTEROP_DETAIL_subgroup_lane(void) { return get_sub_group_local_id(); }
INTEROP_DETAIL_FUNCTION uint INTEROP_DETAIL_subgroup_id(void) { return get_sub_group_id(); }
INTEROP_DETAIL_FUNCTION uint INTEROP_DETAIL_subgroup_count(void) { return get_num_sub_groups(); }
INTEROP_DETAIL_FUNCTION int INTEROP_DETAIL_subgroup_any(int holds_) { return sub_group_any(holds_) != 0; }
INTEROP_DETAIL_FUNCTION int INTEROP_DETAIL_subgroup_all(int holds_) { return sub_group_all(holds_) != 0; }

#if defined(cl_intel_subgroups)
#define INTEROP_DETAIL_SHUFFLE(type) return intel_sub_group_shuffle(value_, lane_);
#elif defined(cl_khr_subgroup_shuffle)
#define INTEROP_DETAIL_SHUFFLE(type) return sub_group_shuffle(value_, lane_);
#else
/* A broadcast needs the same lane from everybody, so each lane takes a turn. */
#define INTEROP_DETAIL_SHUFFLE(type)                                                                                   \
  type result_ = value_;                                                                                               \
  for (uint turn_ = 0; turn_ < get_sub_group_size(); turn_++) {                                                        \
    const type offer_ = sub_group_broadcast(value_, turn_);                                                            \
    if (turn_ == lane_) result_ = offer_;                                                                              \
  }                                                                                                                    \
  return result_;
#endif

#define INTEROP_DETAIL_COLLECTIVES(type)                                                                               \
  INTEROP_DETAIL_MATH_1(type, INTEROP_DETAIL_subgroup_sum, sub_group_reduce_add)                                       \
  INTEROP_DETAIL_MATH_1(type, INTEROP_DETAIL_subgroup_min, sub_group_reduce_min)                                       \
  INTEROP_DETAIL_MATH_1(type, INTEROP_DETAIL_subgroup_max, sub_group_reduce_max)                                       \
  INTEROP_DETAIL_FUNCTION type INTEROP_DETAIL_subgroup_shuffle(type value_, uint lane_) { INTEROP_DETAIL_SHUFFLE(type) }
INTEROP_DETAIL_COLLECTIVES(int)
INTEROP_DETAIL_COLLECTIVES(uint)
INTEROP_DETAIL_COLLECTIVES(long)
INTEROP_DETAIL_COLLECTIVES(ulong)
INTEROP_DETAIL_COLLECTIVES(float)
#if INTEROP_DETAIL_HAS_DOUBLE
INTEROP_DETAIL_COLLECTIVES(double)
#endif

#else
#define INTEROP_DETAIL_HAS_SUBGROUPS 0
#endif
