/** @file
 *  The arguments of a launch. */
#ifndef INTEROP_CPP_ARGUMENTS_HPP
#define INTEROP_CPP_ARGUMENTS_HPP

#include <interop/cpp/signature.hpp>
#include <interop/cpp/use.hpp>

namespace interop {

/** Local memory for each group, as an argument: `interop::local<float>(256)`. */
template <class T> class local {
public:
  /** Room for `count` elements. */
  explicit local(detail::natural count) : size_bytes_(detail::bytes_of<T>(count, "local memory's count")) {}
  /** The number of bytes. */
  size_t size_bytes() const noexcept { return size_bytes_; }

private:
  size_t size_bytes_;
};

namespace detail {

/* Classes that can be copied, but only hold an address. */
template <class T, class = void> inline constexpr bool is_iterator = false;
template <class T> inline constexpr bool is_iterator<T, std::void_t<typename T::iterator_category>> = true;

/* By its members, as <functional> takes long to compile. */
template <class T, class = void> inline constexpr bool is_reference_wrapper = false;
template <class T>
inline constexpr bool is_reference_wrapper<
    T, std::enable_if_t<std::is_same_v<decltype(std::declval<const T &>().get()), typename T::type &>>> = true;

template <class T> inline constexpr bool is_pointer_like = is_view<T> || is_iterator<T> || is_reference_wrapper<T>;
template <class T> inline constexpr bool is_pointer_like<std::initializer_list<T>> = true;
template <class T> inline constexpr bool is_pointer_like<mapping<T>> = true;

template <class T, class = void> struct argument {
  static constexpr bool is_address = std::is_pointer_v<std::decay_t<T>> || std::is_null_pointer_v<T> ||
                                     std::is_member_pointer_v<T> || is_pointer_like<T>;
  static_assert(!is_address,
                "interop: a pointer, an array or a span can't be a kernel's argument, nor can an iterator or "
                "std::ref(), since nothing would order or move its memory; pass the value, or make a "
                "buffer with wrap() or make_buffer()");
  static_assert(is_address || std::is_trivially_copyable_v<T>,
                "interop: a kernel's argument must be a buffer, local memory or a trivially copyable value");
  static constexpr argument_type type = type_of<T>(INTEROP_ARG_VALUE);
  static interop_arg make(const T &value) noexcept {
    return {INTEROP_ARG_VALUE, 0, __builtin_addressof(value), sizeof value};
  }
};

template <class Use> struct argument<Use, std::enable_if_t<is_buffer_or_use<Use>>> {
  using T = element_in<Use>;
  static constexpr bool is_plain_use = std::is_same_v<Use, buffer_use<T>>;
  static constexpr argument_type type =
      type_of<T>(INTEROP_ARG_BUFFER, std::is_const_v<T> && !is_plain_use, !std::is_const_v<T> && is_plain_use);
  static interop_arg make(const Use &use) noexcept { return {INTEROP_ARG_BUFFER, access_of(use), use.get(), 0}; }
};

template <class T> struct argument<local<T>> {
  static constexpr argument_type type = type_of<T>(INTEROP_ARG_LOCAL);
  static interop_arg make(local<T> memory) noexcept { return {INTEROP_ARG_LOCAL, 0, nullptr, memory.size_bytes()}; }
};

template <> struct argument<interop_arg> {
  static constexpr argument_type type = {0, number_kind::unknown, 0};
  static interop_arg make(const interop_arg &arg) noexcept { return arg; }
};

/* For the calls that declare buffers and take no values. */
template <class... Uses>
inline constexpr bool are_uses = ((is_buffer_or_use<Uses> || std::is_same_v<Uses, interop_arg>)&&...);

/* One more than the arguments, because an array can't be empty. */
template <class... Arguments> inline constexpr argument_type signature[] = {argument<Arguments>::type..., {}};

/* Calls `submit(count, args)`. */
template <class Submit, class... Arguments>
__attribute__((always_inline)) inline interop_status with_args(const Submit &submit, const Arguments &...arguments) {
  if constexpr (sizeof...(Arguments) == 0) {
    return submit(size_t{0}, nullptr);
  } else {
    const interop_arg args[] = {argument<Arguments>::make(arguments)...};
    return submit(sizeof...(Arguments), args);
  }
}

} // namespace detail

} // namespace interop

#endif
