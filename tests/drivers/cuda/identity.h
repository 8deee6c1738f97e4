/* What makes a device the same hardware under the CUDA double and the OpenCL layer beside it. */
#ifndef IDENTITY_H
#define IDENTITY_H

#include <string.h>

enum { UUID_SIZE = 16 };

static inline void double_uuid(int device, void *uuid) { memset(uuid, 0xD0 + device, UUID_SIZE); }

#endif
