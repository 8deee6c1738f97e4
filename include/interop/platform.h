/** @file
 *  Backends and their platforms. */
#ifndef INTEROP_PLATFORM_H
#define INTEROP_PLATFORM_H

#include <interop/types.h>

INTEROP_DETAIL_BEGIN

/** The backend's name in selectors: "cuda", "opencl" or "level_zero"; "none" or "unknown" for other values. */
const char *interop_backend_name(interop_backend backend);

/** Starts the backend if need be, and tells whether it has a device.
 *
 *  Returns INTEROP_ERROR_UNAVAILABLE, with the reason in the message, if it wasn't built, is disabled, or lacks a
 *  driver or a device. */
interop_status interop_backend_check(interop_backend backend);

/** Lists the platforms of every available backend: the first `capacity` in `platforms`, their number in `total`. */
interop_status interop_platform_list(size_t capacity, interop_platform **platforms, size_t *total);

/** Lists the platform's devices. */
interop_status interop_platform_get_devices(const interop_platform *platform, size_t capacity, interop_device **devices,
                                            size_t *total);

/** The platform's backend; INTEROP_BACKEND_NONE for NULL. */
interop_backend interop_platform_get_backend(const interop_platform *platform);

/** The driver's name for the platform; NULL for NULL. */
const char *interop_platform_get_name(const interop_platform *platform);

INTEROP_DETAIL_END

#endif
