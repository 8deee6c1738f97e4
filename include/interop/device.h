/** @file
 *  Finding devices and reading their properties. */
#ifndef INTEROP_DEVICE_H
#define INTEROP_DEVICE_H

#include <interop/types.h>

INTEROP_DETAIL_BEGIN

/** What a device is, whichever backend drives it. */
typedef enum interop_device_kind {
  INTEROP_DEVICE_OTHER = 0, /**< An accelerator or a simulator. */
  INTEROP_DEVICE_CPU = 1,   /**< The host's processors. */
  INTEROP_DEVICE_GPU = 2    /**< A graphics processor. */
} interop_device_kind;

/** A device's properties. The library owns it, so later versions may add members at the end. */
typedef struct interop_device_info {
  const char *name;          /**< The driver's name for it. */
  const char *selector;      /**< Selects exactly this device, such as "opencl:1". */
  const char *pci_address;   /**< Such as "0000:3b:00.0"; empty if the driver doesn't tell. */
  interop_backend backend;   /**< The backend that drives it. */
  interop_device_kind kind;  /**< What it is. */
  uint32_t index;            /**< Its number among the backend's devices. */
  uint32_t compute_units;    /**< Multiprocessors, execution units or cores. */
  uint64_t memory_size;      /**< Bytes of device memory. */
  uint64_t max_buffer_size;  /**< Bytes in the largest allocation. */
  size_t local_memory_size;  /**< Bytes of local memory that one group can have. */
  size_t max_group_size;     /**< Work-items in the largest group. */
  size_t max_group_shape[3]; /**< The largest group in each dimension. */
  size_t view_alignment;     /**< A view that is a kernel argument must start at a multiple of this. */
  uint8_t uuid[16];          /**< Equal for the same hardware under two backends; zeros if unknown. */

  /* Since 1.1. Check interop_version() before reading these, if the program may meet an older library. */
  const char *vendor; /**< Who made it, in the driver's words, which differ between backends. */
  /** OpenCL's text; on CUDA the newest CUDA that the driver supports, such as "13.0"; on Level Zero a number. */
  const char *driver_version;
  /** The most that interop_subgroup_size() gives in a portable kernel: 32 on CUDA, and 1 on PoCL and on drivers
   *  with no sub-groups. Others choose for each kernel or group, so a kernel may see less. */
  size_t subgroup_size;
  bool has_fp64;           /**< Kernels can use `double`. */
  bool has_fp16;           /**< It has half-precision arithmetic. Loading and storing halves works everywhere. */
  bool shares_host_memory; /**< Its memory is the host's, as that of a CPU or an integrated GPU is. */
} interop_device_info;

/** Finds a device. Starts only the backends that the selector can match, and creates no context.
 *
 *  A selector is a backend ("cuda", "opencl", "level_zero"), a kind ("gpu", "cpu") or both ("opencl:gpu"), with an
 *  optional index among the matches ("opencl:1"). Letter case and spaces around the parts don't matter. NULL or blank
 *  means $INTEROP_DEVICE, else the best device present.
 *  Returns INTEROP_ERROR_INVALID_ARGUMENT for a malformed selector and INTEROP_ERROR_UNAVAILABLE if nothing matches. */
interop_status interop_device_select(const char *selector, interop_device **device);

/** Spreads a machine's processes over its devices: takes the matches that have the backend and kind of the one that
 *  interop_device_select() would give, and picks number `local_rank` modulo their count. A selector with an index
 *  gives that device to every rank. */
interop_status interop_device_select_for_rank(const char *selector, size_t local_rank, interop_device **device);

/** Lists the devices of every available backend: the first `capacity` in `devices`, their number in `total`. */
interop_status interop_device_list(size_t capacity, interop_device **devices, size_t *total);

/** The device's properties, valid as long as the process; NULL for NULL. */
const interop_device_info *interop_device_get_info(const interop_device *device);

/** The device's backend; INTEROP_BACKEND_NONE for NULL. */
interop_backend interop_device_get_backend(const interop_device *device);

/** The device's platform; NULL for NULL. */
interop_platform *interop_device_get_platform(const interop_device *device);

/** Whether both are one piece of hardware, such as a GPU under CUDA and under OpenCL. */
bool interop_device_is_same_hardware(const interop_device *first, const interop_device *second);

/** Lends the device's shared default context, which lives as long as the process. On CUDA it is the primary one. */
interop_status interop_device_get_default_context(interop_device *device, interop_context **context);

INTEROP_DETAIL_END

#endif
