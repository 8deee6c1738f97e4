/** @file
 *  Contexts. */
#ifndef INTEROP_CPP_CONTEXT_HPP
#define INTEROP_CPP_CONTEXT_HPP

#include <interop/cpp/attachment.hpp>
#include <interop/cpp/device.hpp>

namespace interop {

/** Devices of one platform that share programs. */
class context : public handle<interop_context> {
public:
  /** An empty handle. */
  context() noexcept = default;
  /** From the C handle. */
  explicit context(interop_context *object, ownership owner = ownership::borrow) noexcept : handle(object, owner) {}
  /** A new context of one device. */
  explicit context(device only) : handle(create(1, &only), ownership::transfer) {}
  /** A new context of distinct devices of one platform. */
  explicit context(const std::vector<device> &members)
      : handle(create(members.size(), members.data()), ownership::transfer) {}

  /** Its backend. */
  interop::backend backend() const noexcept {
    return static_cast<interop::backend>(interop_context_get_backend(get()));
  }
  /** Its devices, in the order they were given. */
  std::vector<device> devices() const { return detail::wrapped_list_of<device>(interop_context_get_devices, get()); }

  /** The context's one T, which the first call makes from `arguments`. It is destroyed when the context ends, so it
   *  must not hold the context. Threads that race may each make one, and all get the one that is kept. */
  template <class T, class... Arguments> T &attachment(Arguments &&...arguments) const {
    return detail::attachment<std::remove_cv_t<T>>(
        get(), interop_context_get_attachment, interop_context_set_attachment, std::forward<Arguments>(arguments)...);
  }

private:
  static interop_context *create(size_t count, const device *members) {
    std::vector<interop_device *> objects(count);
    for (size_t i = 0; i < count; i++) objects[i] = members[i].get();
    return detail::output_of<interop_context *>(interop_context_create, count, objects.data());
  }
};

inline context device::default_context() const {
  return context(detail::output_of<interop_context *>(interop_device_get_default_context, object_));
}

} // namespace interop

#endif
