/** @file
 *  Programs and their kernels. */
#ifndef INTEROP_CPP_PROGRAM_HPP
#define INTEROP_CPP_PROGRAM_HPP

#include <interop/cpp/context.hpp>
#include <interop/cpp/signature.hpp>

namespace interop {

class queue;

/** An entry point of a program. It holds no arguments, so threads can share it. */
class kernel : public handle<interop_kernel> {
public:
  /** An empty handle. */
  kernel() noexcept = default;
  /** From the C handle. */
  explicit kernel(interop_kernel *object, ownership owner = ownership::borrow) noexcept : handle(object, owner) {}

  /** Its name, valid as long as the kernel. */
  std::string_view name() const noexcept { return detail::text_or_empty(interop_kernel_get_name(get())); }
  /** The most work-items in one group, on every device that it was built for. */
  size_t max_group_size() const noexcept { return interop_kernel_get_max_group_size(get()); }
  /** Such as "const float*", valid as long as the kernel. Empty if it is unknown, or past the last parameter. */
  std::string_view parameter_type(size_t index) const noexcept {
    return detail::text_or_empty(interop_kernel_get_parameter_type(get(), index));
  }
  /** Its backend. */
  interop::backend backend() const noexcept { return static_cast<interop::backend>(interop_kernel_get_backend(get())); }
  /** Its context. */
  interop::context context() const noexcept { return interop::context(interop_kernel_get_context(get())); }

private:
  friend class queue;
  detail::signature_check signature_;
};

/** Code compiled for a context's devices. Code is a C string, an array, a container or `{pointer, count}`. */
class program : public handle<interop_program> {
public:
  /** An empty handle. */
  program() noexcept = default;
  /** From the C handle. */
  explicit program(interop_program *object, ownership owner = ownership::borrow) noexcept : handle(object, owner) {}
  /** Builds code of any format. The error of a failed build has the compiler's log. */
  program(const interop::context &target, interop_format format, detail::code code,
          const detail::c_string &options = nullptr)
      : handle(detail::output_of<interop_program *>(interop_program_create, target.get(), format, code.data(),
                                                    code.size(format), options.get()),
               ownership::transfer) {}
  /** Builds portable source. */
  program(const interop::context &target, detail::code source, const detail::c_string &options = nullptr)
      : program(target, INTEROP_FORMAT_PORTABLE, source, options) {}
  /** Builds code of any format for the queue's context. */
  program(const queue &target, interop_format format, detail::code code, const detail::c_string &options = nullptr);
  /** Builds portable source for the queue's context. */
  program(const queue &target, detail::code source, const detail::c_string &options = nullptr)
      : program(target, INTEROP_FORMAT_PORTABLE, source, options) {}

  /** Looks a kernel up by name. It keeps the program alive. */
  interop::kernel kernel(const detail::c_string &name) const {
    return interop::kernel(detail::output_of<interop_kernel *>(interop_kernel_create, get(), name.get()),
                           ownership::transfer);
  }
  /** The compiler's warnings. */
  std::string build_log() const { return std::string(detail::text_or_empty(interop_program_get_build_log(get()))); }
  /** The code that was built for the device, as INTEROP_FORMAT_NATIVE takes it. */
  std::vector<char> binary(device target) const {
    return detail::list_of<char>(interop_program_get_binary, get(), target.get());
  }
  /** Its backend. */
  interop::backend backend() const noexcept {
    return static_cast<interop::backend>(interop_program_get_backend(get()));
  }
  /** Its context. */
  interop::context context() const noexcept { return interop::context(interop_program_get_context(get())); }
};

/** Compiles source with no device and no driver, and throws if that fails. */
inline void check_source(backend which, interop_format format, detail::code source,
                         const detail::c_string &options = nullptr) {
  check(interop_source_check(static_cast<interop_backend>(which), format, source.data(), source.size(format),
                             options.get()));
}

} // namespace interop

#endif
