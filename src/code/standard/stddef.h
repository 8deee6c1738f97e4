/* C99's <stddef.h> for portable programs. Every device's compiler has size_t and ptrdiff_t already. */
#ifndef INTEROP_DETAIL_STDDEF_H
#define INTEROP_DETAIL_STDDEF_H

#ifndef __cplusplus
typedef int wchar_t;
#endif

/* Before OpenCL 2.0, only a plain 0 converts to a pointer into every kind of memory. */
#ifndef NULL
#define NULL 0
#endif

#ifndef offsetof
#ifdef __EDG__ /* NVRTC */
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#else
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif
#endif

#endif
