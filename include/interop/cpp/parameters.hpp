/** @file
 *  Types of parameters, which take what a caller is likely to have. */
#ifndef INTEROP_CPP_PARAMETERS_HPP
#define INTEROP_CPP_PARAMETERS_HPP

#include <interop/cpp/error.hpp>

#include <string>
#include <type_traits>
#include <utility>

namespace interop::detail {

/* Keeps an argument out of the deduction of T, so that it is converted. */
template <class T> using exactly = typename std::enable_if<true, T>::type;

/* A count or an offset. It takes any integer, even between braces, and refuses a negative one. */
struct natural {
  template <class Integer, std::enable_if_t<std::is_convertible_v<Integer, size_t>, int> = 0>
  natural(const Integer &number) : value(static_cast<size_t>(number)) {
    static_assert(!std::is_floating_point_v<Integer>, "interop: a count or an offset must be an integer");
    if constexpr (std::is_signed_v<Integer>)
      if (number < 0) refuse("a count or an offset is %lld, and can't be negative", static_cast<long long>(number));
  }
  size_t value;
};

template <class T> size_t bytes_of(natural elements, const char *name) {
  if (elements.value > SIZE_MAX / sizeof(T))
    refuse("%s is %zu elements of %zu bytes, which overflows size_t", name, elements.value, sizeof(T));
  return elements.value * sizeof(T);
}

/* Text that ends in a NUL, or no text. */
struct c_string {
  c_string(const char *characters) noexcept : text(characters) {}
  c_string(const std::string &characters) noexcept : text(characters.c_str()) {}
  const char *text;
};

/* Source or a binary: a C string, or anything with data() and size(). */
struct code {
  code(const char *text) noexcept : data(text), size(text ? std::char_traits<char>::length(text) : 0) {}
  template <class Container, class = decltype(std::declval<const Container &>().data())>
  code(const Container &container) : data(container.data()), size(container.size() * sizeof *container.data()) {}
  const void *data;
  size_t size;
};

} // namespace interop::detail

#endif
