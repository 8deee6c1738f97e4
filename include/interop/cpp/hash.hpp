/** @file
 *  Lets handles be the keys of unordered containers. */
#ifndef INTEROP_CPP_HASH_HPP
#define INTEROP_CPP_HASH_HPP

#include <interop/cpp/queue.hpp>

namespace interop::detail {

template <class Handle> struct hash {
  size_t operator()(const Handle &object) const noexcept { return std::hash<const void *>()(object.get()); }
};

} // namespace interop::detail

/** @cond */
template <> struct std::hash<interop::platform> : interop::detail::hash<interop::platform> {};
template <> struct std::hash<interop::device> : interop::detail::hash<interop::device> {};
template <> struct std::hash<interop::context> : interop::detail::hash<interop::context> {};
template <> struct std::hash<interop::queue> : interop::detail::hash<interop::queue> {};
template <> struct std::hash<interop::event> : interop::detail::hash<interop::event> {};
template <> struct std::hash<interop::program> : interop::detail::hash<interop::program> {};
template <> struct std::hash<interop::kernel> : interop::detail::hash<interop::kernel> {};
template <> struct std::hash<interop::graph> : interop::detail::hash<interop::graph> {};
template <class T> struct std::hash<interop::buffer<T>> : interop::detail::hash<interop::buffer<T>> {};
/** @endcond */

#endif
