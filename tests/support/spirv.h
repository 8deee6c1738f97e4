/* SPIR-V that needs no compiler: a kernel k, which calls an empty function. */
#ifndef TESTS_SPIRV_H
#define TESTS_SPIRV_H

#include <stdint.h>

/* clang-format off */
static const uint32_t test_spirv[] = {
    0x07230203, 0x10000, 0, 8, 0,   /* the header, with ids below 8 */
    0x20011, 4, 0x20011, 6,         /* OpCapability Addresses, and Kernel */
    0x3000e, 2, 2,                  /* OpMemoryModel Physical64 OpenCL */
    0x4000f, 6, 1, 'k',             /* OpEntryPoint Kernel %1 "k" */
    0x20013, 2, 0x30021, 3, 2,      /* %2 = OpTypeVoid, %3 = OpTypeFunction %2 */
    0x50036, 2, 1, 0, 3,            /* %1 = OpFunction %2 None %3 */
    0x200f8, 4, 0x40039, 2, 5, 6,   /* OpLabel, %5 = OpFunctionCall %2 %6 */
    0x100fd, 0x10038,               /* OpReturn, OpFunctionEnd */
    0x50036, 2, 6, 0, 3,            /* %6 = OpFunction %2 None %3 */
    0x200f8, 7, 0x100fd, 0x10038};  /* OpLabel, OpReturn, OpFunctionEnd */
/* clang-format on */

#endif
