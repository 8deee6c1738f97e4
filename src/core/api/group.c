#include "core/api/group.h"

#include "code/guarded.h"

enum { WARP = 32, LARGEST_GROUP = 1 << GUARDED_EXCESS_BITS, FAIR_CPU_GROUP = 64, MANY_ITEMS = 1 << 20 };

static size_t smaller(size_t first, size_t second) { return first < second ? first : second; }

/* The smallest group that keeps the number of groups within the device's limit. */
static size_t least_group(const interop_device *device, const struct launch *launch, uint32_t dimension) {
  const size_t global = launch->global[dimension], most = device->max_group_count[dimension];
  return global <= most ? 1 : (global - 1) / most + 1;
}

/* Whole warps come first. */
static size_t largest_divisor(size_t global, size_t least, size_t limit) {
  if (global <= limit) return global ? global : 1;
  for (size_t group = limit - limit % WARP; group >= WARP && group >= least; group -= WARP)
    if (global % group == 0) return group;
  while (limit > 1 && global % limit != 0) limit--;
  return limit ? limit : 1;
}

/* 1 if there is none, and then the backend refuses the range. */
static size_t smallest_divisor(size_t global, size_t least, size_t limit) {
  for (size_t group = least; group > 1 && group <= limit; group++)
    if (global % group == 0) return group;
  return 1;
}

void group_choose_divisor(const interop_device *device, struct launch *launch) {
  size_t room = smaller(launch->function->max_group_size, PREFERRED_GROUP), least[3];
  for (uint32_t i = 0; i < 3; i++) least[i] = smallest_divisor(launch->global[i], least_group(device, launch, i), room);
  for (uint32_t i = 0; i < 3; i++) {
    const size_t kept_for_later = (i < 1 ? least[1] : 1) * (i < 2 ? least[2] : 1);
    const size_t limit = smaller(room / kept_for_later, device->info.max_group_shape[i]);
    launch->group[i] = largest_divisor(launch->global[i], least[i], limit);
    room /= launch->group[i];
  }
}

/* A search for divisors can take a microsecond, which only a CPU's launch is slow enough to afford. */
static bool divides_well(const interop_device *device, const struct launch *launch, size_t items) {
  const size_t *global = launch->global;
  if (items <= PREFERRED_GROUP) return true;
  if (device->info.kind == INTEROP_DEVICE_CPU) return largest_divisor(global[0], 1, PREFERRED_GROUP) >= FAIR_CPU_GROUP;
  return global[0] % PREFERRED_GROUP == 0 && least_group(device, launch, 1) * least_group(device, launch, 2) == 1;
}

/* Every row is padded to whole groups, so short rows get narrow ones. */
static size_t choose_width(size_t row, size_t items, size_t limit) {
  enum { ROW_PER_PADDING = 16 };
  if (row <= limit) return row;
  size_t width = (size_t)1 << (63 - __builtin_clzl(limit));
  while (row < items && width > WARP && -row % width > row / ROW_PER_PADDING) width /= 2;
  return width;
}

bool group_choose_for_guard(const interop_device *device, const struct function *guarded, struct launch *launch) {
  const size_t *global = launch->global, items = global[0] * global[1] * global[2];
  if (divides_well(device, launch, items)) return false;
  const size_t least[] = {least_group(device, launch, 0), least_group(device, launch, 1),
                          least_group(device, launch, 2)};
  const bool is_long_on_cpu = device->info.kind == INTEROP_DEVICE_CPU && items >= MANY_ITEMS;
  const bool is_tall = least[0] * least[1] * least[2] > PREFERRED_GROUP;
  size_t room = smaller(guarded->max_group_size, is_long_on_cpu || is_tall ? LARGEST_GROUP : PREFERRED_GROUP);
  for (uint32_t i = 0; i < 3; i++) {
    const size_t kept_for_later = (i < 1 ? least[1] : 1) * (i < 2 ? least[2] : 1);
    const size_t limit = smaller(room / kept_for_later, device->info.max_group_shape[i]);
    if (limit < least[i]) return false;
    launch->group[i] = i == 0 ? choose_width(global[0], items, limit) : smaller(global[i], limit);
    if (launch->group[i] < least[i]) launch->group[i] = least[i];
    room /= launch->group[i];
  }
  return true;
}
