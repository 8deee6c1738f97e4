/** @file
 *  Failures as exceptions. */
#ifndef INTEROP_CPP_ERROR_HPP
#define INTEROP_CPP_ERROR_HPP

#include <interop/interop.h>

#include <cstdarg>
#include <cstdio>
#include <stdexcept>
#include <string>

/** The C++ API. Statuses, flags, formats and routes are the C constants. */
namespace interop {

/** A driver API. */
enum class backend {
  none = INTEROP_BACKEND_NONE,            /**< No backend in particular. */
  cuda = INTEROP_BACKEND_CUDA,            /**< The CUDA Driver API. */
  opencl = INTEROP_BACKEND_OPENCL,        /**< OpenCL 1.2 or later. */
  level_zero = INTEROP_BACKEND_LEVEL_ZERO /**< oneAPI Level Zero. */
};

/** What every failure throws, except that of `new`. what() names the call, the argument and the cause. */
class __attribute__((visibility("default"))) error : public std::runtime_error {
public:
  /** Copies the record, and its message. */
  explicit error(const interop_error &record)
      : std::runtime_error(record.message), status_(record.status), backend_(record.backend),
        native_code_(record.native_code) {}

  /** What the C call returned, or would have. */
  interop_status status() const noexcept { return status_; }
  /** The backend involved, if any. */
  interop::backend backend() const noexcept { return static_cast<interop::backend>(backend_); }
  /** The driver's code or the callback's result; otherwise 0. */
  int64_t native_code() const noexcept { return native_code_; }

private:
  interop_status status_;
  interop_backend backend_;
  int64_t native_code_;
};

namespace detail {

/* What a callback gives the library for an exception that has no code. */
inline constexpr int callback_failed = -1;

[[noreturn]] __attribute__((cold)) inline void throw_last_error() {
  interop_error record = *interop_last_error();
  if (record.status != INTEROP_ERROR_CALLBACK || record.native_code != callback_failed) throw error(record);
  /* To the library, a lambda that threw has returned that code. */
  constexpr char returned[] = "returned -1: ";
  std::string message = record.message;
  const size_t at = message.find(returned);
  if (at != std::string::npos) record.message = message.replace(at, sizeof returned - 1, "failed: ").c_str();
  throw error(record);
}

// NOLINTNEXTLINE(cert-dcl50-cpp): the compiler checks the format, and a template would be compiled for each caller.
[[noreturn]] __attribute__((cold, format(printf, 1, 2))) inline void refuse(const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  throw error({INTEROP_ERROR_INVALID_ARGUMENT, INTEROP_BACKEND_NONE, 0, message});
}

} // namespace detail

/** Throws the thread's latest error unless `status` is INTEROP_OK. For your own calls of the C API. */
inline void check(interop_status status) {
  if (status != INTEROP_OK) detail::throw_last_error();
}

} // namespace interop

#endif
