/** @file
 *  How a command, a map or raw work uses a buffer. */
#ifndef INTEROP_CPP_USE_HPP
#define INTEROP_CPP_USE_HPP

#include <interop/cpp/buffer.hpp>

namespace interop {

/** A buffer and an access, from read() and its kin. T is const if the use only reads.
 *  It holds a temporary, such as a view. Like a reference, it doesn't keep a named buffer alive. */
template <class T> class buffer_use {
public:
  /** From the C handle and bits of interop_access, which aren't checked against T. */
  buffer_use(interop_buffer *object, uint32_t access) noexcept : object_(object), access_(access) {}
  /** The same, and it holds the buffer. */
  buffer_use(buffer<T> held, uint32_t access) noexcept
      : object_(held.get()), access_(access), held_(std::move(held.reference_)) {}

  /** @cond */
  buffer_use(const buffer_use &other) noexcept
      : object_(other.object_), access_(other.access_), held_(detail::pass_on<interop_buffer>(other.held_)) {}
  buffer_use(buffer_use &&other) noexcept
      : object_(other.object_), access_(other.access_), held_(detail::pass_on<interop_buffer>(std::move(other.held_))) {
  }
  buffer_use &operator=(const buffer_use &) noexcept = default;
  buffer_use &operator=(buffer_use &&) noexcept = default;
  /* Inlined even where only an exception leads, so that holding nothing costs a launch nothing. */
  __attribute__((always_inline)) ~buffer_use() = default;
  /** @endcond */

  /** The buffer's C handle. */
  interop_buffer *get() const noexcept { return object_; }
  /** Bits of interop_access. */
  uint32_t access() const noexcept { return access_; }
  /** Maps the buffer with this access. */
  [[nodiscard]] mapping<T> map() const { return mapping<T>(object_, access_); }

private:
  template <class Use> friend auto on_host(Use &&use);

  interop_buffer *object_;
  uint32_t access_;
  detail::reference<interop_buffer> held_;
};

namespace detail {

/* read() of a buffer<const T>, which unlike that of a buffer<T> needs a kernel's parameter to be const. */
template <class T> struct constant_use : buffer_use<T> {
  using buffer_use<T>::buffer_use;
  constant_use(const constant_use &) noexcept = default;
  constant_use(constant_use &&) noexcept = default;
  constant_use &operator=(const constant_use &) noexcept = default;
  constant_use &operator=(constant_use &&) noexcept = default;
  __attribute__((always_inline)) ~constant_use() = default;
};

/* The type of the elements of a buffer or a use. */
template <class T> T &first_element(const buffer<T> &);
template <class T> T &first_element(const buffer_use<T> &);
template <class Use> using element_in = std::remove_reference_t<decltype(first_element(std::declval<Use>()))>;

template <class T, class = void> inline constexpr bool is_buffer_or_use = false;
template <class T> inline constexpr bool is_buffer_or_use<T, std::void_t<element_in<T>>> = true;

template <class T> inline constexpr bool is_bare_buffer = std::is_base_of_v<handle<interop_buffer>, std::decay_t<T>>;
template <class T> using if_buffer = std::enable_if_t<is_bare_buffer<T>>;

/* A bare buffer is read and written, as far as its type allows. */
template <class T> uint32_t access_of(const buffer<T> &) noexcept { return full_access<T>; }
template <class T> uint32_t access_of(const buffer_use<T> &use) noexcept { return use.access(); }

template <uint32_t Access, class Buffer> auto use_of(Buffer &&target) noexcept {
  using T = element_in<Buffer>;
  static_assert(Access == INTEROP_READ || !std::is_const_v<T>, "interop: a buffer of const elements can't be written");
  using use = std::conditional_t<std::is_const_v<T>, constant_use<T>,
                                 buffer_use<std::conditional_t<Access == INTEROP_READ, const T, T>>>;
  if constexpr (std::is_reference_v<Buffer>)
    return use(target.get(), Access);
  else
    return use(std::forward<Buffer>(target), Access);
}

} // namespace detail

/** The contents are read. */
template <class Buffer, class = detail::if_buffer<Buffer>> auto read(Buffer &&target) noexcept {
  return detail::use_of<INTEROP_READ>(std::forward<Buffer>(target));
}

/** The contents are written. Elements that aren't touched keep their values. */
template <class Buffer, class = detail::if_buffer<Buffer>> auto write(Buffer &&target) noexcept {
  return detail::use_of<INTEROP_WRITE>(std::forward<Buffer>(target));
}

/** Both, as for a bare buffer. */
template <class Buffer, class = detail::if_buffer<Buffer>> auto read_write(Buffer &&target) noexcept {
  return detail::use_of<INTEROP_READ_WRITE>(std::forward<Buffer>(target));
}

/** The contents are written and the old ones aren't needed, so they aren't moved. */
template <class Buffer, class = detail::if_buffer<Buffer>> auto discard_write(Buffer &&target) noexcept {
  return detail::use_of<INTEROP_WRITE | INTEROP_DISCARD>(std::forward<Buffer>(target));
}

/** Takes a buffer or a use, for a host task that gets the contents with get_host(). */
template <class Use> auto on_host(Use &&use) {
  static_assert(detail::is_buffer_or_use<Use>, "interop: on_host() takes a buffer, or a use such as read(buffer)");
  if constexpr (detail::is_bare_buffer<Use>) {
    return on_host(detail::use_of<detail::full_access<detail::element_in<Use>>>(std::forward<Use>(use)));
  } else {
    std::decay_t<Use> hosted = std::forward<Use>(use);
    hosted.access_ |= INTEROP_ON_HOST;
    return hosted;
  }
}

} // namespace interop

#endif
