/** @file
 *  What all counted objects share. */
#ifndef INTEROP_CPP_HANDLE_HPP
#define INTEROP_CPP_HANDLE_HPP

#include <interop/cpp/error.hpp>

#include <utility>

namespace interop {

/** Who lets go of a native handle, or of a reference to a C object. After an exception it is always the caller. */
enum class ownership {
  borrow = INTEROP_BORROW,    /**< The caller. A C object gets one more reference. */
  transfer = INTEROP_TRANSFER /**< The new object. */
};

namespace detail {

inline void retain(interop_context *object) noexcept { interop_context_retain(object); }
inline void retain(interop_queue *object) noexcept { interop_queue_retain(object); }
inline void retain(interop_buffer *object) noexcept { interop_buffer_retain(object); }
inline void retain(interop_event *object) noexcept { interop_event_retain(object); }
inline void retain(interop_program *object) noexcept { interop_program_retain(object); }
inline void retain(interop_kernel *object) noexcept { interop_kernel_retain(object); }
inline void retain(interop_graph *object) noexcept { interop_graph_retain(object); }

inline void release(interop_context *object) noexcept { interop_context_release(object); }
inline void release(interop_queue *object) noexcept { interop_queue_release(object); }
inline void release(interop_buffer *object) noexcept { interop_buffer_release(object); }
inline void release(interop_event *object) noexcept { interop_event_release(object); }
inline void release(interop_program *object) noexcept { interop_program_release(object); }
inline void release(interop_kernel *object) noexcept { interop_kernel_release(object); }
inline void release(interop_graph *object) noexcept { interop_graph_release(object); }

/* Gives what a C function stores through its last parameter. */
template <class Output, class Function, class... Inputs> Output output_of(Function function, Inputs... inputs) {
  Output output{};
  check(function(inputs..., &output));
  return output;
}

} // namespace detail

/** One reference to a C object, or none. A copy adds a reference, and a move leaves the source empty.
 *
 *  As with a pointer, const applies to the handle and not to the object. Using an empty handle throws, except in
 *  getters, which give an empty answer. */
template <class Object> class handle {
public:
  /** Lends the C handle; null if there is none. */
  Object *get() const noexcept { return object_; }
  /** Gives this reference to the caller, who must release it, and leaves the handle empty. */
  [[nodiscard]] Object *detach() noexcept { return std::exchange(object_, nullptr); }
  /** Whether it holds an object. */
  explicit operator bool() const noexcept { return object_ != nullptr; }
  /** Whether both hold the same object. */
  friend bool operator==(const handle &first, const handle &second) noexcept { return first.get() == second.get(); }
  /** Whether they hold different objects. */
  friend bool operator!=(const handle &first, const handle &second) noexcept { return first.get() != second.get(); }

protected:
  /** @cond */
  handle() noexcept = default;
  handle(Object *object, ownership owner) noexcept : object_(object) {
    if (owner == ownership::borrow) detail::retain(object);
  }
  handle(const handle &other) noexcept : handle(other.object_, ownership::borrow) {}
  handle(handle &&other) noexcept : object_(other.detach()) {}
  handle &operator=(const handle &other) noexcept {
    if (this != &other) *this = handle(other);
    return *this;
  }
  handle &operator=(handle &&other) noexcept {
    detail::release(std::exchange(object_, other.detach()));
    return *this;
  }
  ~handle() {
    if (object_) detail::release(object_);
  }
  void swap(handle &other) noexcept { std::swap(object_, other.object_); }
  /** @endcond */

private:
  Object *object_ = nullptr;
};

} // namespace interop

#endif
