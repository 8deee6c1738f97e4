/** @file
 *  Lets get_native() and make_queue() and their kin take backend::opencl. <interop/opencl.h> has the details. */
#ifndef INTEROP_OPENCL_HPP
#define INTEROP_OPENCL_HPP

#include <interop/interop.hpp>
#include <interop/opencl.h>

namespace interop::detail {

template <> struct native<backend::opencl> {
  using platform_type = cl_platform_id;
  using device_type = cl_device_id;
  using context_type = cl_context;
  using queue_type = cl_command_queue;
  using event_type = cl_event;
  using memory_type = cl_mem;
  using program_type = cl_program;
  using kernel_type = cl_kernel;

  static cl_platform_id get(platform object) {
    return output_of<cl_platform_id>(interop_opencl_platform_get_native, object.get());
  }
  static cl_device_id get(device object) {
    return output_of<cl_device_id>(interop_opencl_device_get_native, object.get());
  }
  static cl_context get(const context &object) {
    return output_of<cl_context>(interop_opencl_context_get_native, object.get());
  }
  static cl_command_queue get(const queue &object) {
    return output_of<cl_command_queue>(interop_opencl_queue_get_native, object.get());
  }
  static cl_event get(const event &object) {
    return output_of<cl_event>(interop_opencl_event_get_native, object.get());
  }
  /* One handle serves all the devices of a context. */
  static cl_program get(const program &object, const location &) {
    return output_of<cl_program>(interop_opencl_program_get_native, object.get());
  }
  static cl_kernel get(const kernel &object, const location &) {
    return output_of<cl_kernel>(interop_opencl_kernel_get_native, object.get());
  }

  template <class Use> static cl_mem get_buffer(const Use &use, const queue &user, size_t *offset = nullptr) {
    constexpr size_t element_size = sizeof(element_in<Use>);
    cl_mem memory = nullptr;
    size_t bytes = 0;
    lend_buffer(use, [&](uint32_t access) {
      return interop_opencl_buffer_get_native(use.get(), user.get(), access, &memory, offset ? &bytes : nullptr);
    });
    if (bytes % element_size != 0)
      refuse("get_native: the view starts at byte %zu, which isn't whole elements of %zu bytes", bytes, element_size);
    if (offset) *offset = bytes / element_size;
    return memory;
  }

  template <class Use> static element_in<Use> *get_pointer(const Use &use, const queue &user) {
    void *address = nullptr;
    lend_buffer(use, [&](uint32_t access) {
      return interop_opencl_buffer_get_pointer(use.get(), user.get(), access, &address);
    });
    return typed_pointer<element_in<Use>>(address);
  }

  static platform make_platform(cl_platform_id raw) {
    return platform(output_of<interop_platform *>(interop_opencl_platform_make_from_native, raw));
  }
  static device make_device(cl_device_id raw) {
    return device(output_of<interop_device *>(interop_opencl_device_make_from_native, raw));
  }
  static context make_context(cl_context raw, ownership owner) {
    return adopt<context>(interop_opencl_context_make_from_native, raw, to_c(owner));
  }
  static queue make_queue(cl_command_queue raw, const location &where, ownership owner) {
    return adopt<queue>(interop_opencl_queue_make_from_native, where.context().get(), raw, to_c(owner));
  }
  static queue make_queue(cl_command_queue raw, ownership owner) {
    return adopt<queue>(interop_opencl_queue_make_from_native, nullptr, raw, to_c(owner));
  }
  static event make_event(cl_event raw, const context &parent, ownership owner) {
    return adopt<event>(interop_opencl_event_make_from_native, parent.get(), raw, to_c(owner));
  }
  static program make_program(cl_program raw, const location &where, ownership owner) {
    return adopt<program>(interop_opencl_program_make_from_native, where.context().get(), raw, to_c(owner));
  }
  static program make_program(cl_program raw, ownership owner) {
    return adopt<program>(interop_opencl_program_make_from_native, nullptr, raw, to_c(owner));
  }
  static kernel make_kernel(cl_kernel raw, const location &where, ownership owner) {
    return adopt<kernel>(interop_opencl_kernel_make_from_native, where.context().get(), raw, to_c(owner));
  }
  static kernel make_kernel(cl_kernel raw, ownership owner) {
    return adopt<kernel>(interop_opencl_kernel_make_from_native, nullptr, raw, to_c(owner));
  }

  template <class T> static buffer<T> make_buffer(cl_mem raw, const queue &producer, ownership owner, uint32_t access) {
    const auto wrap_as = [&](ownership how) {
      const auto bytes = adopt<buffer<const std::byte>>(interop_opencl_buffer_make_from_native, producer.get(), raw,
                                                        access, to_c(how));
      return buffer<T>(bytes.get());
    };
    /* A transfer can't be undone, so a borrowed wrapper first shows whether the memory suits T. */
    if (owner == ownership::transfer) wrap_as(ownership::borrow);
    return wrap_as(owner);
  }
  template <class T> static buffer<T> make_buffer(T *raw, size_t count, const queue &producer, ownership owner) {
    return adopt<buffer<T>>(interop_opencl_buffer_make_from_pointer, producer.get(),
                            const_cast<std::remove_const_t<T> *>(raw), bytes_of<T>(count, "count"), full_access<T>,
                            to_c(owner));
  }
};

} // namespace interop::detail

#endif
