/** @file
 *  Compares the C++ types of a launch's arguments with the kernel's parameters. Drivers compare sizes at most, so they
 *  would let a kernel read an int as a float. */
#ifndef INTEROP_CPP_SIGNATURE_HPP
#define INTEROP_CPP_SIGNATURE_HPP

#include <interop/cpp/error.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>

namespace interop::detail {

/* Signed and unsigned are one kind, so that a literal such as 5 suits a uint32_t. Structs and std::byte are unknown. */
enum class number_kind { unknown, integer, floating };

struct argument_type {
  uint32_t kind; /* an interop_arg_kind, or 0 for an argument that isn't checked */
  number_kind number;
  size_t size; /* of the value, or of one element */
  bool is_class = false;
  bool is_const = false;    /* of elements that must not be written */
  bool may_discard = false; /* a use that writes, whose type doesn't tell whether it is discard_write() */
};

template <class T>
constexpr argument_type type_of(uint32_t kind, bool is_const = false, bool may_discard = false) noexcept {
  using plain = std::remove_cv_t<T>;
  constexpr bool is_integer = std::is_integral_v<plain> || (std::is_enum_v<plain> && !std::is_same_v<plain, std::byte>);
  constexpr number_kind number = is_integer                        ? number_kind::integer
                                 : std::is_floating_point_v<plain> ? number_kind::floating
                                                                   : number_kind::unknown;
  return {kind, number, sizeof(T), std::is_class_v<T> || std::is_union_v<T>, is_const, may_discard};
}

inline bool remove_prefix(std::string_view &text, std::string_view prefix) noexcept {
  const bool has_it = text.substr(0, prefix.size()) == prefix;
  if (has_it) text.remove_prefix(prefix.size());
  return has_it;
}

/* Reads what interop_kernel_get_parameter_type() gives. A name that isn't built in may hide a pointer, so it has
 * no kind. C++17 has no half, so any number or class of its size may stand for one. */
inline argument_type read_parameter(std::string_view name) noexcept {
  const bool is_local = remove_prefix(name, "local "), is_pointer = !name.empty() && name.back() == '*';
  name.remove_suffix(is_pointer);
  /* The memory of a `const float**` holds pointers, which can be written. */
  const bool is_const = remove_prefix(name, "const ") && !name.empty() && name.back() != '*';
  const uint32_t kind = is_local ? INTEROP_ARG_LOCAL : is_pointer ? INTEROP_ARG_BUFFER : INTEROP_ARG_VALUE;
  static constexpr struct {
    const char *name;
    number_kind number;
    size_t size;
  } numbers[] = {{"float", number_kind::floating, 4},   {"double", number_kind::floating, 8},
                 {"half", number_kind::unknown, 2},     {"bool", number_kind::integer, 1},
                 {"char", number_kind::integer, 1},     {"int8_t", number_kind::integer, 1},
                 {"uint8_t", number_kind::integer, 1},  {"int16_t", number_kind::integer, 2},
                 {"uint16_t", number_kind::integer, 2}, {"int32_t", number_kind::integer, 4},
                 {"uint32_t", number_kind::integer, 4}, {"int64_t", number_kind::integer, 8},
                 {"uint64_t", number_kind::integer, 8}};
  for (const auto &known : numbers)
    if (name == known.name) return {kind, known.number, known.size, false, is_const};
  return {is_pointer ? kind : 0, number_kind::unknown, 0, false, is_const};
}

inline bool suits(const argument_type &argument, const argument_type &parameter) noexcept {
  if (argument.kind == 0 || parameter.kind == 0) return true;
  /* In CUDA C, local memory may have a parameter: its offset. */
  if (argument.kind == INTEROP_ARG_LOCAL && parameter.kind == INTEROP_ARG_VALUE)
    return parameter.number == number_kind::integer;
  if (argument.kind != parameter.kind) return false;
  /* A buffer of structs, such as complex numbers, may be taken for their members. A value may not. */
  const bool is_any =
      argument.number == number_kind::unknown && !(argument.is_class && argument.kind == INTEROP_ARG_VALUE);
  if (is_any || parameter.size == 0) return true;
  return argument.size == parameter.size &&
         (argument.number == parameter.number || parameter.number == number_kind::unknown);
}

[[noreturn]] inline void refuse_argument(const interop_kernel *kernel, size_t index, const argument_type &argument,
                                         const char *parameter) {
  const char *kind = argument.kind == INTEROP_ARG_BUFFER  ? "a buffer"
                     : argument.kind == INTEROP_ARG_LOCAL ? "local memory"
                                                          : "a value";
  const char *number = argument.number == number_kind::integer    ? "an integer"
                       : argument.number == number_kind::floating ? "a floating-point"
                       : argument.is_class                        ? "a class"
                                                                  : "a";
  refuse("queue::launch: args[%zu] is %s with %s type of %zu bytes, but that argument of kernel \"%s\" is %s", index,
         kind, number, argument.size, interop_kernel_get_name(kernel), parameter);
}

/* Tells whether these types pass with any `args`. */
inline bool compare_signature(const interop_kernel *kernel, const argument_type *arguments, const interop_arg *args,
                              size_t count) {
  size_t parameters = 0, locals = 0;
  while (interop_kernel_get_parameter_type(kernel, parameters)) parameters++;
  for (size_t i = 0; i < count; i++) locals += arguments[i].kind == INTEROP_ARG_LOCAL;
  /* In CUDA C, local memory needs no parameter. Any other difference is for the library to report. */
  if (parameters != count && parameters != count - locals) return true;
  bool always_passes = true;
  for (size_t i = 0, next = 0; i < count; i++) {
    if (parameters != count && arguments[i].kind == INTEROP_ARG_LOCAL) continue;
    const char *parameter = interop_kernel_get_parameter_type(kernel, next++);
    const argument_type type = read_parameter(parameter);
    if (!suits(arguments[i], type)) refuse_argument(kernel, i, arguments[i], parameter);
    if (arguments[i].is_const && type.kind == INTEROP_ARG_BUFFER && !type.is_const)
      refuse("queue::launch: args[%zu] is a buffer of const elements, but that argument of kernel \"%s\" is %s", i,
             interop_kernel_get_name(kernel), parameter);
    if (!arguments[i].may_discard || !type.is_const) continue;
    always_passes = false;
    if (args[i].access & INTEROP_DISCARD)
      refuse("queue::launch: args[%zu] is discard_write(), but that argument of kernel \"%s\" is %s, so the kernel "
             "would read undefined contents",
             i, interop_kernel_get_name(kernel), parameter);
  }
  return always_passes;
}

/* Remembers the list of types that passed last, by its address, so that the next such launch compares one word.
 * Threads share kernels, hence the atomic accesses. */
class signature_check {
public:
  signature_check() noexcept = default;
  signature_check(const signature_check &other) noexcept : passed_(other.passed()) {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp): harmless, for one word.
  signature_check &operator=(const signature_check &other) noexcept {
    passed_ = other.passed();
    return *this;
  }

  interop_status launch(interop_queue *queue, interop_kernel *kernel, const interop_range *range, size_t count,
                        const interop_arg *args, const argument_type *types) const {
    if (passed() == types) return interop_queue_launch(queue, kernel, range, count, args);
    return compare_and_launch(queue, kernel, range, count, args, types);
  }

private:
  const argument_type *passed() const noexcept { return __atomic_load_n(&passed_, __ATOMIC_RELAXED); }

  /* It launches too, so that the usual path keeps no register across a call. */
  __attribute__((cold, noinline)) interop_status compare_and_launch(interop_queue *queue, interop_kernel *kernel,
                                                                    const interop_range *range, size_t count,
                                                                    const interop_arg *args,
                                                                    const argument_type *types) const {
    if (compare_signature(kernel, types, args, count)) __atomic_store_n(&passed_, types, __ATOMIC_RELAXED);
    return interop_queue_launch(queue, kernel, range, count, args);
  }

  mutable const argument_type *passed_ = nullptr;
};

} // namespace interop::detail

#endif
