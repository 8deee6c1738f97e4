/** @file
 *  Values that are kept with a queue or a context, one of each type. */
#ifndef INTEROP_CPP_ATTACHMENT_HPP
#define INTEROP_CPP_ATTACHMENT_HPP

#include <interop/cpp/error.hpp>

#include <type_traits>
#include <utility>

namespace interop::detail {

/* Only a key's address matters. It isn't const, so that no linker merges two. It is exported only if its type is, since
 * the hidden types of two shared libraries may differ and yet have one name. */
// clang-format off
namespace keys __attribute__((visibility("default"))) {
template <class T> struct attachment { static inline char key = 0; };
}
// clang-format on

template <class T> void destroy_attachment(void *value) noexcept { delete static_cast<T *>(value); }

template <class T, class Object, class... Arguments>
T &attachment(Object *object, void *(*get)(Object *, const void *),
              interop_status (*set)(Object *, const void *, void *, void (*)(void *)), Arguments &&...arguments) {
  static_assert(std::is_nothrow_destructible_v<T>, "interop: an attachment's destructor must not throw");
  if (void *kept = get(object, &keys::attachment<T>::key)) return *static_cast<T *>(kept);
  T *made = new T(std::forward<Arguments>(arguments)...);
  if (set(object, &keys::attachment<T>::key, made, destroy_attachment<T>) == INTEROP_OK) return *made;

  struct loser {
    T *value;
    ~loser() { delete value; } /* after the error is copied, since a destructor may call the library */
  } const unwanted{made};
  void *kept = get(object, &keys::attachment<T>::key); /* another thread may have been first */
  if (!kept) throw_last_error();
  return *static_cast<T *>(kept);
}

} // namespace interop::detail

#endif
