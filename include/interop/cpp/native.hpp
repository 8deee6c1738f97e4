/** @file
 *  Conversions to and from native handles, for the backends whose headers are included.
 *
 *  get_native() lends, and unlike SYCL's never retains. An object of another backend throws
 *  INTEROP_ERROR_BACKEND_MISMATCH. */
#ifndef INTEROP_CPP_NATIVE_HPP
#define INTEROP_CPP_NATIVE_HPP

#include <interop/cpp/queue.hpp>

namespace interop {

/** Where a native handle belongs: a context and one of its devices. Pass a queue, a device or a context for it. */
class location {
public:
  /** One of the context's devices. */
  location(interop::context parent, interop::device member) : context_(std::move(parent)), device_(member) {
    if (!context_) detail::refuse("the context or queue is an empty handle");
  }
  /** The context, and its device if it has only one. */
  location(const interop::context &parent) : location(parent, interop::device()) {}
  /** The device, in its default context. */
  location(interop::device member) : location(member.default_context(), member) {}
  /** The queue's context and device. */
  location(const queue &example) : location(example.context(), example.device()) {}

  /** The context. */
  const interop::context &context() const noexcept { return context_; }
  /** The device. Throws if none was named and the context has several. */
  interop::device device() const {
    if (device_) return device_;
    interop_device *first = nullptr;
    const auto total = detail::output_of<size_t>(interop_context_get_devices, context_.get(), size_t{1}, &first);
    if (total != 1) detail::refuse("the context has %zu devices, so name the one that is meant", total);
    return interop::device(first);
  }

private:
  interop::context context_;
  interop::device device_;
};

namespace detail {

/* Each backend's header specializes this. So a file that lacks the header, or the macro, has no other definition of
 * anything than one that has it. */
template <backend Backend> struct native {
  static_assert(Backend != backend::cuda, "interop: CUDA's conversions need INTEROP_EXPERIMENTAL: compile with "
                                          "-DINTEROP_EXPERIMENTAL and include <experimental/interop/cuda.hpp>");
  static_assert(Backend != backend::opencl, "interop: OpenCL's conversions need <interop/opencl.hpp>");
  static_assert(Backend != backend::level_zero, "interop: Level Zero's conversions need <interop/level_zero.hpp>");
  static_assert(Backend != backend::none, "interop: backend::none has no native handles");
};

template <class Wrapper, class Function, class... Inputs> Wrapper adopt(Function function, Inputs... inputs) {
  return Wrapper(output_of<decltype(Wrapper().get())>(function, inputs...), ownership::transfer);
}

inline interop_ownership to_c(ownership owner) noexcept { return static_cast<interop_ownership>(owner); }

/* Calls `get(access)`. In a callback a bare buffer means as much as was declared, which only a refusal tells. */
template <class Use, class Get> void lend_buffer(const Use &use, const Get &get) {
  if constexpr (is_bare_buffer<Use> && !std::is_const_v<element_in<Use>>) {
    interop_status status = get(uint32_t{INTEROP_READ_WRITE});
    if (status == INTEROP_ERROR_INVALID_ARGUMENT) status = get(uint32_t{INTEROP_WRITE});
    if (status == INTEROP_ERROR_INVALID_ARGUMENT) status = get(uint32_t{INTEROP_READ});
    check(status);
  } else {
    check(get(access_of(use)));
  }
}

} // namespace detail

/** The platform's handle. On CUDA, a vector of its devices. */
template <backend Backend> auto get_native(platform object) { return detail::native<Backend>::get(object); }

/** The device's handle. */
template <backend Backend> auto get_native(device object) { return detail::native<Backend>::get(object); }

/** The context's handle. On CUDA, a vector with one for each device. */
template <backend Backend> auto get_native(const context &object) { return detail::native<Backend>::get(object); }

/** Flushes the queue's backlog, so that raw work that follows is in order, and gives its handle. */
template <backend Backend> auto get_native(const queue &object) { return detail::native<Backend>::get(object); }

/** Blocks until the event has reached the driver, and gives its handle. */
template <backend Backend> auto get_native(const event &object) { return detail::native<Backend>::get(object); }

/** The program's handle. Except on OpenCL, its context must have only one device. */
template <backend Backend> auto get_native(const program &object) {
  return detail::native<Backend>::get(object, object.context());
}

/** The program's handle on one device of its context. */
template <backend Backend> auto get_native(const program &object, device member) {
  return detail::native<Backend>::get(object, {object.context(), member});
}

/** The kernel's handle. Except on OpenCL, its context must have only one device. */
template <backend Backend> auto get_native(const kernel &object) {
  return detail::native<Backend>::get(object, object.context());
}

/** The kernel's handle on one device of its context. */
template <backend Backend> auto get_native(const kernel &object, device member) {
  return detail::native<Backend>::get(object, {object.context(), member});
}

/** CUDA only: a recording's CUgraph. Before you launch it, call get_native() on its buffers. Keep `object`, which holds
 *  them, until your last launch has finished. */
template <backend Backend> auto get_native(const graph &object) {
  static_assert(Backend == backend::cuda, "interop: only CUDA has native graphs");
  return detail::native<Backend>::get(object);
}

/** The buffer's memory, for raw work on that queue: a typed pointer, or on OpenCL a cl_mem.
 *
 *  `use` is a use such as `read(x)`, which gives a const pointer, or a bare buffer. That is read and written, or in a
 *  callback used as it was declared. Outside a callback this counts as a use, until the buffer's next. */
template <backend Backend, class Use, class = detail::element_in<Use>>
auto get_native(const Use &use, const queue &user) {
  return detail::native<Backend>::get_buffer(use, user);
}

/** OpenCL only: the parent's cl_mem and the `offset` of a view in it, in elements. So the view may start anywhere. */
template <backend Backend, class Use, class = detail::element_in<Use>>
auto get_native(const Use &use, const queue &user, size_t &offset) {
  static_assert(Backend == backend::opencl, "interop: only a cl_mem has an offset; a pointer includes it");
  return detail::native<Backend>::get_buffer(use, user, &offset);
}

/** Like get_native(), but a typed pointer on every backend. On OpenCL the buffer must have been created with
 *  INTEROP_BUFFER_POINTER or made from a pointer, and get_native() throws for such a buffer. */
template <backend Backend, class Use> detail::element_in<Use> *get_pointer(const Use &use, const queue &user) {
  if constexpr (Backend == backend::opencl)
    return detail::native<Backend>::get_pointer(use, user);
  else
    return detail::native<Backend>::get_buffer(use, user);
}

/** Finds the enumerated platform. On CUDA it takes a vector of devices. */
template <backend Backend> platform make_platform(const typename detail::native<Backend>::platform_type &native) {
  return detail::native<Backend>::make_platform(native);
}

/** Finds the enumerated device, or wraps an OpenCL sub-device for the life of the process. */
template <backend Backend> device make_device(typename detail::native<Backend>::device_type native) {
  return detail::native<Backend>::make_device(native);
}

/** Wraps a context. */
template <backend Backend>
context make_context(typename detail::native<Backend>::context_type native, ownership owner) {
  static_assert(Backend != backend::level_zero, "interop: a Level Zero context can't tell its devices: pass them");
  return detail::native<Backend>::make_context(native, owner);
}

/** Level Zero only: wraps a context for these devices. */
template <backend Backend>
context make_context(typename detail::native<Backend>::context_type native, const std::vector<device> &members,
                     ownership owner) {
  static_assert(Backend == backend::level_zero, "interop: only a Level Zero context takes a list of devices");
  return detail::native<Backend>::make_context(native, members, owner);
}

/** Wraps a queue, so that library commands and raw calls run in one order. */
template <backend Backend>
queue make_queue(typename detail::native<Backend>::queue_type native, const location &where, ownership owner) {
  return detail::native<Backend>::make_queue(native, where, owner);
}

/** The same for an OpenCL queue in its own context, or a CUDA stream in its device's primary context. */
template <backend Backend> queue make_queue(typename detail::native<Backend>::queue_type native, ownership owner) {
  static_assert(Backend != backend::level_zero,
                "interop: this handle can't tell where it belongs: pass a queue, device or context after it");
  return detail::native<Backend>::make_queue(native, owner);
}

/** Wraps an event. */
template <backend Backend>
event make_event(typename detail::native<Backend>::event_type native, const location &where, ownership owner) {
  return detail::native<Backend>::make_event(native, where.context(), owner);
}

/** OpenCL only: the same in the event's own context. */
template <backend Backend> event make_event(typename detail::native<Backend>::event_type native, ownership owner) {
  static_assert(Backend == backend::opencl,
                "interop: this handle can't tell where it belongs: pass a queue, device or context after it");
  return detail::native<Backend>::make_event(native, {}, owner);
}

/** Wraps a built program or a loaded module. */
template <backend Backend>
program make_program(typename detail::native<Backend>::program_type native, const location &where, ownership owner) {
  return detail::native<Backend>::make_program(native, where, owner);
}

/** OpenCL only: the same in the program's own context. */
template <backend Backend>
program make_program(typename detail::native<Backend>::program_type native, ownership owner) {
  static_assert(Backend == backend::opencl,
                "interop: this handle can't tell where it belongs: pass a queue, device or context after it");
  return detail::native<Backend>::make_program(native, owner);
}

/** Wraps a cl_kernel or a CUfunction. A CUfunction's module stays yours to keep loaded. */
template <backend Backend>
kernel make_kernel(typename detail::native<Backend>::kernel_type native, const location &where, ownership owner) {
  static_assert(Backend != backend::level_zero, "interop: a Level Zero kernel needs its program: pass that after it");
  return detail::native<Backend>::make_kernel(native, where, owner);
}

/** OpenCL only: the same in the kernel's own context. */
template <backend Backend> kernel make_kernel(typename detail::native<Backend>::kernel_type native, ownership owner) {
  static_assert(Backend != backend::level_zero, "interop: a Level Zero kernel needs its program: pass that after it");
  static_assert(Backend != backend::cuda,
                "interop: this handle can't tell where it belongs: pass a queue, device or context after it");
  return detail::native<Backend>::make_kernel(native, owner);
}

/** Level Zero only: wraps a kernel of the module that `parent` has on a device, and holds `parent`. */
template <backend Backend>
kernel make_kernel(typename detail::native<Backend>::kernel_type native, const program &parent, device member,
                   ownership owner) {
  static_assert(Backend == backend::level_zero,
                "interop: only a Level Zero kernel takes its program: pass a queue, device or context instead");
  return detail::native<Backend>::make_kernel(native, parent, {parent.context(), member}, owner);
}

/** The same for a program whose context has only one device. */
template <backend Backend>
kernel make_kernel(typename detail::native<Backend>::kernel_type native, const program &parent, ownership owner) {
  return make_kernel<Backend>(native, parent, device(), owner);
}

/** CUDA only: wraps a CUgraph for queue::replay(). `uses` are the buffers that its nodes touch, which it holds. */
template <backend Backend, class Native, class... Uses>
graph make_graph(Native native, const location &where, ownership owner, const Uses &...uses) {
  static_assert(Backend == backend::cuda, "interop: only CUDA has native graphs");
  static_assert(detail::are_uses<Uses...>, "interop: a graph declares only buffers and their uses");
  const interop_arg args[] = {detail::argument<Uses>::make(uses)..., {}};
  return detail::native<Backend>::make_graph(native, where, sizeof...(Uses), args, owner);
}

/** Wraps `count` elements without a copy, read-only if they are const. The contents are those after the work on
 *  `producer` so far. On OpenCL they are in SVM or USM. */
template <backend Backend, class T>
auto make_buffer(T *native, detail::natural count, const queue &producer, ownership owner) {
  static_assert(!std::is_same_v<T *, typename detail::native<Backend>::memory_type> || Backend != backend::opencl,
                "interop: a cl_mem takes a type and no count: make_buffer<opencl, T>");
  static_assert(!std::is_void_v<T>, "interop: cast a void pointer to the type of its elements");
  return detail::native<Backend>::make_buffer(native, count.get("count"), producer, owner);
}

/** OpenCL only: the same for a cl_mem, as elements of T. Give `access` if its flags allow less than T does. */
template <backend Backend, class T>
buffer<T> make_buffer(typename detail::native<Backend>::memory_type native, const queue &producer, ownership owner,
                      uint32_t access = detail::full_access<T>) {
  static_assert(Backend == backend::opencl, "interop: a pointer needs a count: make_buffer(pointer, count, ...)");
  return detail::native<Backend>::template make_buffer<T>(native, producer, owner, access);
}

} // namespace interop

#endif
