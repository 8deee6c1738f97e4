/** @file
 *  The handles and constants that every other header uses. */
#ifndef INTEROP_TYPES_H
#define INTEROP_TYPES_H

#include <interop/version.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

INTEROP_DETAIL_BEGIN

typedef struct interop_platform interop_platform; /**< One driver's devices. Lives as long as the process. */
typedef struct interop_device interop_device;     /**< Lives as long as the process; compare devices by pointer. */
typedef struct interop_context interop_context;   /**< Devices of one platform that share programs. Counted. */
typedef struct interop_queue interop_queue;       /**< Runs commands in order on one device. Counted. */
typedef struct interop_buffer interop_buffer;     /**< Memory that any queue can use. Counted. */
typedef struct interop_event interop_event;       /**< A point in a queue's work. Counted. */
typedef struct interop_program interop_program;   /**< Compiled code for a context's devices. Counted. */
typedef struct interop_kernel interop_kernel;     /**< An entry point of a program. Counted. */
typedef struct interop_graph interop_graph;       /**< Recorded commands, immutable. Counted. */

/** What a call returns. After a failure, outputs are untouched and interop_last_error() has the cause. */
typedef enum interop_status {
  INTEROP_OK = 0,                     /**< Success. */
  INTEROP_ERROR_INVALID_ARGUMENT = 1, /**< An argument is NULL, out of range or past a limit. */
  INTEROP_ERROR_BACKEND_MISMATCH = 2, /**< An object belongs to another backend. */
  INTEROP_ERROR_CONTEXT_MISMATCH = 3, /**< An object belongs to another context or device. */
  INTEROP_ERROR_UNAVAILABLE = 4,      /**< No such driver, compiler or device. */
  INTEROP_ERROR_UNSUPPORTED = 5,      /**< The device or the queue's present mode can't do this. */
  INTEROP_ERROR_OUT_OF_MEMORY = 6,    /**< Host or device memory, or another resource, ran out. */
  INTEROP_ERROR_BUILD = 7,            /**< A program didn't compile or load. The message has the log. */
  INTEROP_ERROR_DRIVER = 8,           /**< The driver failed. native_code has its code. */
  INTEROP_ERROR_CALLBACK = 9,         /**< A callback failed. native_code holds what it returned. */
  INTEROP_ERROR_INVALID_STATE = 10    /**< A call after fork, or one that isn't allowed at this point. */
} interop_status;

/** A driver API. */
typedef enum interop_backend {
  INTEROP_BACKEND_NONE = 0,      /**< No backend in particular. */
  INTEROP_BACKEND_CUDA = 1,      /**< The CUDA Driver API. */
  INTEROP_BACKEND_OPENCL = 2,    /**< OpenCL 1.2 or later. */
  INTEROP_BACKEND_LEVEL_ZERO = 3 /**< oneAPI Level Zero. */
} interop_backend;

/** Who destroys a handle given to a make_from_native call. After a failed call it is always the caller. */
typedef enum interop_ownership {
  INTEROP_BORROW = 0,  /**< The caller, after the object's last release. */
  INTEROP_TRANSFER = 1 /**< The library, once. */
} interop_ownership;

/** How a buffer is used: the bits of every `access` parameter. */
enum interop_access {
  INTEROP_READ = 1,       /**< The contents are read. */
  INTEROP_WRITE = 2,      /**< The contents are written. Bytes that aren't touched keep their values. */
  INTEROP_READ_WRITE = 3, /**< Both. */
  INTEROP_DISCARD = 4,    /**< With WRITE and without READ: the old contents aren't needed. */
  INTEROP_ON_HOST = 8     /**< Host tasks only: the task uses interop_buffer_get_host(). */
};

INTEROP_DETAIL_END

#endif
