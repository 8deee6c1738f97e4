/* Where there are no sub-groups, each work-item is its own. */

INTEROP_DETAIL_FUNCTION uint32_t INTEROP_DETAIL_subgroup_size(void) { return 1; }
INTEROP_DETAIL_FUNCTION uint32_t INTEROP_DETAIL_subgroup_lane(void) { return 0; }

INTEROP_DETAIL_FUNCTION uint32_t INTEROP_DETAIL_subgroup_id(void) {
  const size_t row_ = INTEROP_DETAIL_local_id(2) * INTEROP_DETAIL_group_size(1) + INTEROP_DETAIL_local_id(1);
  return (uint32_t)(row_ * INTEROP_DETAIL_group_size(0) + INTEROP_DETAIL_local_id(0));
}

INTEROP_DETAIL_FUNCTION uint32_t INTEROP_DETAIL_subgroup_count(void) {
  return (uint32_t)(INTEROP_DETAIL_group_size(0) * INTEROP_DETAIL_group_size(1) * INTEROP_DETAIL_group_size(2));
}

INTEROP_DETAIL_FUNCTION int INTEROP_DETAIL_subgroup_any(int holds_) { return holds_; }
INTEROP_DETAIL_FUNCTION int INTEROP_DETAIL_subgroup_all(int holds_) { return holds_; }

/* The sign promotes a small integer, as the overloads of real sub-groups do. */
#define INTEROP_DETAIL_subgroup_sum(value) (+(value))
#define INTEROP_DETAIL_subgroup_min(value) (+(value))
#define INTEROP_DETAIL_subgroup_max(value) (+(value))
#define INTEROP_DETAIL_subgroup_shuffle(value, lane) ((void)(lane), +(value))
