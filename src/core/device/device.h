/* Discovery: each backend starts once, on first need, and keeps its devices or the reason why it has none. */
#ifndef CORE_DEVICE_DEVICE_H
#define CORE_DEVICE_DEVICE_H

#include "core/object/require.h"

struct discovery {
  interop_device *devices;
  size_t count;
  struct failure *failure;
};

/* Call settings_check first. */
const struct discovery *backend_discover(interop_backend backend);

/* Starts the backend, if need be. */
interop_status backend_get_devices(interop_backend backend, interop_device **devices, size_t *count);
interop_status platform_find(interop_backend backend, const void *native, interop_platform **platform);
interop_status device_find(interop_backend backend, const void *native, interop_device **device);
/* Completes a new sub-device. The caller lets one thread at a time do that. */
void device_name_part(interop_device *part, interop_device *whole);

#endif
