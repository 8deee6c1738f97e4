/** @file
 *  Backends, platforms and devices. They live as long as the process, so nothing is counted. */
#ifndef INTEROP_CPP_DEVICE_HPP
#define INTEROP_CPP_DEVICE_HPP

#include <interop/cpp/handle.hpp>
#include <interop/cpp/parameters.hpp>

#include <string_view>
#include <vector>

namespace interop {

class context;
class device;

namespace detail {

inline std::string_view text_or_empty(const char *text) noexcept { return text ? text : ""; }

/* Calls a C function that ends in (capacity, items, total), for the total and then for the items. */
template <class Item, class Function, class... Inputs> std::vector<Item> list_of(Function function, Inputs... inputs) {
  std::vector<Item> items(output_of<size_t>(function, inputs..., size_t{0}, nullptr));
  output_of<size_t>(function, inputs..., items.size(), items.data());
  return items;
}

/* A template, so that only the programs that list objects take the time to compile it. */
template <class Wrapper, class Function, class... Inputs>
std::vector<Wrapper> wrapped_list_of(Function function, Inputs... inputs) {
  const auto objects = list_of<decltype(Wrapper().get())>(function, inputs...);
  return std::vector<Wrapper>(objects.begin(), objects.end());
}

} // namespace detail

/** The backend's name in selectors. */
inline std::string_view backend_name(backend which) noexcept {
  return interop_backend_name(static_cast<interop_backend>(which));
}

/** Starts the backend if need be, and tells whether it has a device. If not, interop_last_error() has the reason. */
inline bool is_available(backend which) {
  const interop_status status = interop_backend_check(static_cast<interop_backend>(which));
  if (status != INTEROP_ERROR_UNAVAILABLE) check(status);
  return status == INTEROP_OK;
}

/** One driver's devices. */
class platform {
public:
  /** An empty handle. */
  platform() noexcept = default;
  /** From the C handle. */
  explicit platform(interop_platform *object) noexcept : object_(object) {}

  /** The platforms of every available backend. */
  static std::vector<platform> list() { return detail::wrapped_list_of<platform>(interop_platform_list); }

  /** Its devices. */
  std::vector<device> devices() const;
  /** Its backend. */
  interop::backend backend() const noexcept {
    return static_cast<interop::backend>(interop_platform_get_backend(object_));
  }
  /** The driver's name for it. */
  std::string_view name() const noexcept { return detail::text_or_empty(interop_platform_get_name(object_)); }

  /** The C handle. */
  interop_platform *get() const noexcept { return object_; }
  /** Whether it names a platform. */
  explicit operator bool() const noexcept { return object_ != nullptr; }
  /** Whether both are the same platform. */
  friend bool operator==(platform first, platform second) noexcept { return first.get() == second.get(); }
  /** Whether they are different platforms. */
  friend bool operator!=(platform first, platform second) noexcept { return first.get() != second.get(); }
  /** An arbitrary order, for sets and maps. */
  friend bool operator<(platform first, platform second) noexcept {
    return detail::key_of(first) < detail::key_of(second);
  }

private:
  interop_platform *object_ = nullptr;
};

/** A device of one backend. */
class device {
public:
  /** An empty handle. */
  device() noexcept = default;
  /** From the C handle. */
  explicit device(interop_device *object) noexcept : object_(object) {}

  /** Finds a device by a selector such as "cuda" or "opencl:cpu". With none: $INTEROP_DEVICE, else the best. */
  static device select(const detail::c_string &selector = "") {
    return device(detail::output_of<interop_device *>(interop_device_select, selector.get()));
  }
  /** Spreads a machine's processes over its devices. */
  static device select_for_rank(const detail::c_string &selector, detail::natural local_rank) {
    return device(detail::output_of<interop_device *>(interop_device_select_for_rank, selector.get(),
                                                      local_rank.get("local_rank")));
  }
  /** The devices of every available backend. */
  static std::vector<device> list() { return detail::wrapped_list_of<device>(interop_device_list); }

  /** Its properties. Throws if the handle is empty. */
  const interop_device_info &info() const {
    if (!object_) detail::refuse("device::info: the device is an empty handle");
    return *interop_device_get_info(object_);
  }
  /** Its backend. */
  interop::backend backend() const noexcept {
    return static_cast<interop::backend>(interop_device_get_backend(object_));
  }
  /** Its platform. */
  interop::platform platform() const noexcept { return interop::platform(interop_device_get_platform(object_)); }
  /** Whether both are one piece of hardware, such as a GPU under CUDA and under OpenCL. */
  bool is_same_hardware(device other) const noexcept { return interop_device_is_same_hardware(object_, other.get()); }
  /** The context that queues get unless they name another. */
  context default_context() const;

  /** The C handle. */
  interop_device *get() const noexcept { return object_; }
  /** Whether it names a device. */
  explicit operator bool() const noexcept { return object_ != nullptr; }
  /** Whether both are the same device of the same backend. */
  friend bool operator==(device first, device second) noexcept { return first.get() == second.get(); }
  /** Whether they are different devices. */
  friend bool operator!=(device first, device second) noexcept { return first.get() != second.get(); }
  /** An arbitrary order, for sets and maps. */
  friend bool operator<(device first, device second) noexcept { return detail::key_of(first) < detail::key_of(second); }

private:
  interop_device *object_ = nullptr;
};

inline std::vector<device> platform::devices() const {
  return detail::wrapped_list_of<device>(interop_platform_get_devices, object_);
}

} // namespace interop

#endif
