/* The one table of backends. It has what holds even in a build that lacks a backend; `struct backend` has the rest. */
#ifndef BASE_BACKENDS_H
#define BASE_BACKENDS_H

#include <interop/types.h>

/* In the order in which selectors try them: a GPU's own API comes before OpenCL. The columns are the name in constants,
 * the name in text and in `<name>_backend`, and a `struct dlpack_traits`. */
#define FOR_EACH_BACKEND(X)                                                                                            \
  X(CUDA, cuda, .device_type = 2, .pinned_type = 3, .managed_type = 13, .numbers_streams = true)                       \
  X(LEVEL_ZERO, level_zero, .device_type = 14)                                                                         \
  X(OPENCL, opencl, .device_type = 4, .pointer_type = 14, .data_is_handle = true)

#define BACKEND_POSITION(NAME, ...) BACKEND_POSITION_##NAME,
enum { FOR_EACH_BACKEND(BACKEND_POSITION) BACKEND_COUNT, BACKEND_LIMIT /* of interop_backend, which starts at NONE */ };

#define BACKEND_NAME_IN_LIST(NAME, name, ...) ", " #name
#define BACKEND_NAMES (&FOR_EACH_BACKEND(BACKEND_NAME_IN_LIST)[2]) /* with commas, for messages */

struct dlpack_traits {
  int32_t device_type, pinned_type, managed_type; /* values of DLDeviceType; 0 if there is none for that memory */
  int32_t pointer_type;                           /* another backend's, which it borrows for INTEROP_BUFFER_POINTER */
  bool data_is_handle;                            /* so an offset can only go in the tensor's `byte_offset` */
  bool numbers_streams;                           /* Python's protocol passes its streams as numbers */
};

struct backend_entry {
  interop_backend id;
  const char *name;
  struct dlpack_traits dlpack;
};

extern const struct backend_entry backend_table[BACKEND_COUNT];

/* These two give NULL if there is none. The second takes a name as people type it. */
const struct backend_entry *backend_entry_of(interop_backend id);
const struct backend_entry *backend_entry_named(const char *text, size_t length);

#endif
