/** @file
 *  Elements in host memory. */
#ifndef INTEROP_CPP_SPAN_HPP
#define INTEROP_CPP_SPAN_HPP

#include <interop/cpp/parameters.hpp>

namespace interop {

template <class T> class mapping;

namespace detail {

template <class Container> using element_of = std::remove_pointer_t<decltype(std::data(std::declval<Container &>()))>;

/* A container that doesn't own its elements: our span, the standard's, and their kin. */
template <class T, class = void> inline constexpr bool is_view = false;
template <class T>
inline constexpr bool is_view<T, std::enable_if_t<std::is_same_v<element_of<const T>, typename T::element_type>>> =
    std::is_trivially_copyable_v<T>;
template <class Char, class Traits> inline constexpr bool is_view<std::basic_string_view<Char, Traits>> = true;

/* For the T of a `T &&`. Commands run later, when a temporary container is gone. */
template <class T> using if_lasting = std::enable_if_t<std::is_reference_v<T> || is_view<std::remove_const_t<T>>, int>;

/* A derived class's pointer converts too, but its array has another stride. */
template <class From, class To>
using if_same_or_const = std::enable_if_t<std::is_same_v<From, To> || std::is_same_v<const From, To>, int>;

/* A view of plain bytes may start anywhere. */
template <class T> T *typed_pointer(void *address) {
  if (reinterpret_cast<uintptr_t>(address) % alignof(T) != 0)
    refuse("the buffer starts at %p, but its elements must be aligned to %zu bytes", address, alignof(T));
  return static_cast<T *>(address);
}

} // namespace detail

/** Contiguous elements on the host, which it doesn't own. C++17 has no std::span. */
template <class T> class span {
public:
  /** The type of the elements. */
  using element_type = T;

  /** No elements. */
  span() noexcept = default;
  /** `count` elements at `first`. */
  span(T *first, detail::natural count) : data_(first), size_(count.get("count")) {}
  /** An array, or anything with data() and size(). A temporary is refused, unless it is a span or the like. */
  template <class Container, detail::if_same_or_const<detail::element_of<Container>, T> = 0,
            detail::if_lasting<Container> = 0,
            std::enable_if_t<!std::is_same_v<std::decay_t<Container>, span>, int> = 0>
  span(Container &&container) : data_(std::data(container)), size_(std::size(container)) {}
  /** A temporary map would end before its elements are used. */
  template <class Mapped> span(const mapping<Mapped> &&) = delete;
  /** Likewise. */
  template <class Mapped> span &operator=(const mapping<Mapped> &&) = delete;

  T *data() const noexcept { return data_; }                          /**< The first element. */
  size_t size() const noexcept { return size_; }                      /**< The number of elements. */
  bool empty() const noexcept { return size_ == 0; }                  /**< Whether there are none. */
  T *begin() const noexcept { return data_; }                         /**< The first element. */
  T *end() const noexcept { return data_ + size_; }                   /**< Just past the last. */
  T &operator[](size_t index) const noexcept { return data_[index]; } /**< The index isn't checked. */

private:
  T *data_ = nullptr;
  size_t size_ = 0;
};

} // namespace interop

#endif
