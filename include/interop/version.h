/** @file
 *  Versions, and the choice between the two CUDA ABIs. */
#ifndef INTEROP_VERSION_H
#define INTEROP_VERSION_H

#include <interop/config.h>
#include <stdint.h>

/** Packs a version into a number that compares in order, in C and in the preprocessor. */
#define INTEROP_MAKE_VERSION(major, minor, patch) (1000000u * (major) + 1000u * (minor) + (patch))

/** The version of these headers. */
#define INTEROP_VERSION INTEROP_MAKE_VERSION(INTEROP_VERSION_MAJOR, INTEROP_VERSION_MINOR, INTEROP_VERSION_PATCH)

/** 1 if this translation unit sees the new CUDA interop: typed pointers and make_from_native. */
#if defined(INTEROP_EXPERIMENTAL) || !INTEROP_HAS_OLD_CUDA_INTEROP
#define INTEROP_USES_NEW_CUDA_INTEROP 1
#else
#define INTEROP_USES_NEW_CUDA_INTEROP 0
#endif

/** @cond */
#ifdef __cplusplus
#define INTEROP_DETAIL_BEGIN extern "C" {
#define INTEROP_DETAIL_END }
#else
#define INTEROP_DETAIL_BEGIN
#define INTEROP_DETAIL_END
#endif
/** @endcond */

INTEROP_DETAIL_BEGIN

/** The version of the loaded library. It serves a program whose INTEROP_VERSION has the same major and is no higher. */
uint32_t interop_version(void);

INTEROP_DETAIL_END

#endif
