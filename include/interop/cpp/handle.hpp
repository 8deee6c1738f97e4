/** @file
 *  What all counted objects share. */
#ifndef INTEROP_CPP_HANDLE_HPP
#define INTEROP_CPP_HANDLE_HPP

#include <interop/cpp/error.hpp>
#include <interop/cpp/lender.hpp>

namespace interop {

/** Who lets go of a native handle, or of a reference to a C object. After an exception it is always the caller. */
enum class ownership {
  borrow = INTEROP_BORROW,    /**< The caller. A C object gets one more reference. */
  transfer = INTEROP_TRANSFER /**< The new object. */
};

namespace detail {

template <class Handle> size_t key_of(const Handle &object) noexcept {
  return reinterpret_cast<uintptr_t>(object.get());
}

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
  Object *get() const noexcept { return reference_.get(); }
  /** Gives this reference to the caller, who must release it, and leaves the handle empty. */
  [[nodiscard]] Object *detach() noexcept { return reference_.detach(); }
  /** Whether it holds an object. */
  explicit operator bool() const noexcept { return get() != nullptr; }
  /** Whether both hold the same object. */
  friend bool operator==(const handle &first, const handle &second) noexcept { return first.get() == second.get(); }
  /** Whether they hold different objects. */
  friend bool operator!=(const handle &first, const handle &second) noexcept { return first.get() != second.get(); }
  /** An arbitrary order, for sets and maps. */
  friend bool operator<(const handle &first, const handle &second) noexcept {
    return detail::key_of(first) < detail::key_of(second);
  }

protected:
  /** @cond */
  handle() noexcept = default;
  handle(Object *object, ownership owner) noexcept : reference_(object) {
    if (owner == ownership::borrow) detail::retain(object);
  }
  explicit handle(detail::reference<Object> given) noexcept : reference_(std::move(given)) {}
  handle(const handle &other) noexcept : reference_(detail::pass_on<Object>(other.reference_)) {}
  handle(handle &&other) noexcept : reference_(detail::pass_on<Object>(std::move(other.reference_))) {}
  handle &operator=(const handle &other) noexcept {
    if (this != &other) *this = handle(other);
    return *this;
  }
  handle &operator=(handle &&other) noexcept {
    reference_ = detail::pass_on<Object>(std::move(other.reference_));
    return *this;
  }
  ~handle() = default;
  /** @endcond */

private:
  template <class T> friend class buffer_use;

  detail::reference<Object> reference_;
};

} // namespace interop

#endif
