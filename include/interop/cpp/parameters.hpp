/** @file
 *  Types of parameters, which take what a caller is likely to have. */
#ifndef INTEROP_CPP_PARAMETERS_HPP
#define INTEROP_CPP_PARAMETERS_HPP

#include <interop/cpp/error.hpp>

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace interop::detail {

/* Keeps an argument out of the deduction of T, so that it is converted. */
template <class T> using exactly = typename std::enable_if<true, T>::type;

/* A count or an offset. It takes any integer, even between braces, and get() refuses a negative one by its name. */
class natural {
public:
  template <class Integer, std::enable_if_t<std::is_convertible_v<Integer, size_t>, int> = 0>
  natural(const Integer &number) : value_(static_cast<size_t>(number)) {
    static_assert(!std::is_floating_point_v<Integer>, "interop: a count or an offset must be an integer");
    if constexpr (std::is_signed_v<Integer>) is_negative_ = number < 0;
  }
  size_t get(const char *name) const {
    if (is_negative_) refuse("%s is %lld, and can't be negative", name, static_cast<long long>(value_));
    return value_;
  }

private:
  size_t value_;
  bool is_negative_ = false;
};

template <class T> size_t bytes_of(natural elements, const char *name) {
  const size_t count = elements.get(name);
  if (count > SIZE_MAX / sizeof(T))
    refuse("%s is %zu elements of %zu bytes, which overflows size_t", name, count, sizeof(T));
  return count * sizeof(T);
}

/* Text that ends in a NUL, or no text. */
class c_string {
public:
  c_string(const char *text) noexcept : text_(text) {}
  c_string(const std::string &text) noexcept : text_(text.c_str()) {}
  c_string(std::string_view text) : text_(""), copy_(text) {}
  const char *get() const noexcept { return copy_.empty() ? text_ : copy_.c_str(); }

private:
  const char *text_;
  std::string copy_;
};

/* Source or a binary: a C string, an array, anything with data() and size(), or `{pointer, count}`. */
class code {
public:
  template <class T>
  code(const T *first, natural count) : data_(first), size_(bytes_of<T>(count, "the code's count")) {}
  template <class Container, class = decltype(std::data(std::declval<const Container &>()))>
  code(const Container &container) : code(std::data(container), std::size(container)) {
    is_array_ = std::is_array_v<Container>;
  }
  template <class Text,
            std::enable_if_t<std::is_convertible_v<const Text &, const char *> && std::extent_v<Text> == 0, int> = 0>
  code(const Text &text) noexcept : data_(static_cast<const char *>(text)), is_c_string_(true) {}

  const void *data() const noexcept { return data_; }
  /* Text in an array ends at a NUL, but a binary is full of them. */
  size_t size(interop_format format) const {
    const bool is_text = format != INTEROP_FORMAT_SPIRV && format != INTEROP_FORMAT_NATIVE;
    const auto *characters = static_cast<const char *>(data_);
    if (!is_c_string_) {
      const size_t end = is_text && is_array_ ? std::string_view(characters, size_).find('\0') : size_;
      return end < size_ ? end : size_;
    }
    const std::string_view text = characters ? characters : "";
    const bool is_ptx = format == INTEROP_FORMAT_NATIVE && text.find(".version") != std::string_view::npos;
    if (!is_text && !is_ptx) refuse("program: a pointer doesn't tell a binary's size, so pass {pointer, size}");
    return text.size();
  }

private:
  const void *data_;
  size_t size_ = 0;
  bool is_array_ = false, is_c_string_ = false;
};

} // namespace interop::detail

#endif
