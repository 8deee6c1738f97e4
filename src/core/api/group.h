/* The group of a launch that doesn't give one. */
#ifndef CORE_API_GROUP_H
#define CORE_API_GROUP_H

#include "backend.h"

enum { PREFERRED_GROUP = 256 };

/* Sets a group that divides `launch->global`, of at most PREFERRED_GROUP work-items. */
void group_choose_divisor(const interop_device *device, struct launch *launch);

/* For a kernel with a guarded form: sets a group for that, and returns true, unless the plain form would do as well. */
bool group_choose_for_guard(const interop_device *device, const struct function *guarded, struct launch *launch);

#endif
