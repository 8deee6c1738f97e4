/** @file
 *  Lets get_native() and make_queue() and their kin take backend::level_zero. <interop/level_zero.h> has the details.
 *  A native queue is an interop_level_zero_queue. */
#ifndef INTEROP_LEVEL_ZERO_HPP
#define INTEROP_LEVEL_ZERO_HPP

#include <interop/interop.hpp>
#include <interop/level_zero.h>

namespace interop::detail {

template <> struct native<backend::level_zero> {
  using platform_type = ze_driver_handle_t;
  using device_type = ze_device_handle_t;
  using context_type = ze_context_handle_t;
  using queue_type = interop_level_zero_queue;
  using event_type = ze_event_handle_t;
  using memory_type = const void *;
  using program_type = ze_module_handle_t;
  using kernel_type = ze_kernel_handle_t;

  static ze_driver_handle_t get(platform object) {
    return output_of<ze_driver_handle_t>(interop_level_zero_platform_get_native, object.get());
  }
  static ze_device_handle_t get(device object) {
    return output_of<ze_device_handle_t>(interop_level_zero_device_get_native, object.get());
  }
  static ze_context_handle_t get(const context &object) {
    return output_of<ze_context_handle_t>(interop_level_zero_context_get_native, object.get());
  }
  static interop_level_zero_queue get(const queue &object) {
    return output_of<interop_level_zero_queue>(interop_level_zero_queue_get_native, object.get());
  }
  static ze_event_handle_t get(const event &object) {
    return output_of<ze_event_handle_t>(interop_level_zero_event_get_native, object.get());
  }
  static ze_module_handle_t get(const program &object, const location &where) {
    return output_of<ze_module_handle_t>(interop_level_zero_program_get_native, object.get(), where.device().get());
  }
  static ze_kernel_handle_t get(const kernel &object, const location &where) {
    return output_of<ze_kernel_handle_t>(interop_level_zero_kernel_get_native, object.get(), where.device().get());
  }

  template <class Use> static element_in<Use> *get_buffer(const Use &use, const queue &user) {
    void *address = nullptr;
    lend_buffer(use, [&](uint32_t access) {
      return interop_level_zero_buffer_get_native(use.get(), user.get(), access, &address);
    });
    return typed_pointer<element_in<Use>>(address);
  }

  static platform make_platform(ze_driver_handle_t raw) {
    return platform(output_of<interop_platform *>(interop_level_zero_platform_make_from_native, raw));
  }
  static device make_device(ze_device_handle_t raw) {
    return device(output_of<interop_device *>(interop_level_zero_device_make_from_native, raw));
  }
  static context make_context(ze_context_handle_t raw, const std::vector<device> &members, ownership owner) {
    std::vector<ze_device_handle_t> devices(members.size());
    for (size_t i = 0; i < members.size(); i++) devices[i] = get(members[i]);
    return adopt<context>(interop_level_zero_context_make_from_native, raw, devices.size(), devices.data(),
                          to_c(owner));
  }
  static queue make_queue(const interop_level_zero_queue &raw, const location &where, ownership owner) {
    return adopt<queue>(interop_level_zero_queue_make_from_native, where.context().get(), where.device().get(), &raw,
                        to_c(owner));
  }
  static event make_event(ze_event_handle_t raw, const context &parent, ownership owner) {
    return adopt<event>(interop_level_zero_event_make_from_native, parent.get(), raw, to_c(owner));
  }
  static program make_program(ze_module_handle_t raw, const location &where, ownership owner) {
    return adopt<program>(interop_level_zero_program_make_from_native, where.context().get(), where.device().get(), raw,
                          to_c(owner));
  }
  static kernel make_kernel(ze_kernel_handle_t raw, const program &parent, const location &where, ownership owner) {
    return adopt<kernel>(interop_level_zero_kernel_make_from_native, parent.get(), where.device().get(), raw,
                         to_c(owner));
  }
  template <class T> static buffer<T> make_buffer(T *raw, size_t count, const queue &producer, ownership owner) {
    return adopt<buffer<T>>(interop_level_zero_buffer_make_from_native, producer.get(), raw, count, sizeof(T),
                            full_access<T>, to_c(owner));
  }
};

} // namespace interop::detail

#endif
