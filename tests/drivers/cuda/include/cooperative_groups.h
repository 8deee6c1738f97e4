// The one part of cooperative groups that the double runs: a barrier over the whole grid.
#pragma once

namespace cooperative_groups {
struct grid_group {
  void sync() const { host_kernels::state.grid_barrier(); }
};
inline grid_group this_grid() { return {}; }
} // namespace cooperative_groups
