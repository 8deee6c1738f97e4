/** @file
 *  Typed buffers. */
#ifndef INTEROP_CPP_BUFFER_HPP
#define INTEROP_CPP_BUFFER_HPP

#include <interop/cpp/handle.hpp>
#include <interop/cpp/mapping.hpp>

namespace interop {

class queue;
template <class T> class buffer;

namespace detail {

struct unchecked {};

template <class T> inline constexpr uint32_t full_access = std::is_const_v<T> ? INTEROP_READ : INTEROP_READ_WRITE;

inline interop_buffer *create_buffer(const queue &home, size_t count, size_t element_size, uint32_t flags);

inline void require_whole_elements(const interop_buffer *object, size_t element_size) {
  const size_t size = interop_buffer_get_size(object);
  if (size % element_size != 0)
    refuse("the buffer has %zu bytes, which aren't whole elements of %zu bytes", size, element_size);
}

inline interop_buffer *require_type(interop_buffer *object, size_t element_size, bool is_const) {
  if (!object) return nullptr;
  const size_t own_size = interop_buffer_get_element_size(object);
  if (own_size != element_size && own_size != 1 && element_size != 1)
    refuse("the buffer's element size is %zu, but the type's is %zu", own_size, element_size);
  require_whole_elements(object, element_size);
  if (!is_const && !(interop_buffer_get_access(object) & INTEROP_WRITE))
    refuse("the buffer is read-only, so its type must be buffer<const T>");
  return object;
}

template <class Function> void run_deleter(void *data) noexcept {
  auto *deleter = static_cast<Function *>(data);
  (*deleter)();
  delete deleter;
}

} // namespace detail

/** Elements that any queue can use. Sizes and offsets count elements.
 *
 *  A `buffer<const T>` is only ever read. A `const buffer<T>`, such as one that a lambda has captured, is a const
 *  handle to elements that can be written. `buffer<std::byte>` is plain bytes, which suit any kernel parameter. */
template <class T> class buffer : public handle<interop_buffer> {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_array_v<T>,
                "interop: a buffer's elements must be trivially copyable, and not arrays");

public:
  /** The type of the elements. */
  using element_type = T;

  /** An empty handle. */
  buffer() noexcept = default;
  /** From the C handle. Throws unless its element size is T's or either is 1, and if it is read-only and T isn't. */
  explicit buffer(interop_buffer *object, ownership owner = ownership::borrow)
      : handle(detail::require_type(object, sizeof(T), std::is_const_v<T>), owner) {}
  /** Allocates on the queue's device, with undefined contents. `flags` are those of interop_buffer_create(). */
  buffer(const queue &home, detail::natural count, uint32_t flags = 0)
      : handle(detail::create_buffer(home, count.get("count"), sizeof(T), flags), ownership::transfer) {}
  /** The same buffer, only to be read. */
  template <class Mutable, std::enable_if_t<std::is_same_v<const Mutable, T> && !std::is_const_v<Mutable>, int> = 0>
  buffer(buffer<Mutable> other) noexcept : handle(std::move(other)) {}

  /** The number of elements. */
  size_t size() const noexcept { return size_bytes() / sizeof(T); }
  /** The number of bytes. */
  size_t size_bytes() const noexcept { return interop_buffer_get_size(get()); }

  /** `count` elements from `offset`, which are ordered and moved as the whole buffer is. */
  buffer view(detail::natural offset, detail::natural count) const { return cut(interop_buffer_view, offset, count); }
  /** `count` elements from `offset`, which are ordered, moved and allocated by themselves. */
  buffer region(detail::natural offset, detail::natural count) const {
    return cut(interop_buffer_region, offset, count);
  }
  /** The same buffer, with its bytes taken as elements of another type. */
  template <class Other> buffer<Other> as() const {
    static_assert(std::is_const_v<Other> || !std::is_const_v<T>, "interop: as() can't make const elements writable");
    detail::require_whole_elements(get(), sizeof(Other));
    return buffer<Other>(detail::unchecked(), *this);
  }

  /** Waits for the commands that conflict, and gives the newest contents on the host, to read and write.
   *  `interop::read(x).map()` only reads, and so leaves the copies on devices valid. */
  [[nodiscard]] mapping<T> map() const { return buffer_use<T>(get(), detail::full_access<T>).map(); }

  /** Gives it a name for the trace and for error messages. */
  void set_name(const detail::c_string &name) const { check(interop_buffer_set_name(get(), name.get())); }

  /** Has `deleter()` called, and then destroyed, once the buffer and its parts are gone and their work has finished.
   *  So it must not hold the buffer. It must be noexcept, because no caller is left to catch anything. */
  template <class Function> void add_deleter(Function deleter) const {
    static_assert(std::is_nothrow_invocable_v<Function &>, "interop: a deleter must take nothing and be noexcept");
    struct owner {
      Function *function;
      ~owner() { delete function; }
    } kept{new Function(std::move(deleter))};
    check(interop_buffer_add_deleter(get(), detail::run_deleter<Function>, kept.function));
    kept.function = nullptr;
  }

private:
  template <class Other> friend class buffer;

  buffer(detail::unchecked, interop_buffer *object) noexcept : handle(object, ownership::transfer) {}
  buffer(detail::unchecked, const handle &other) noexcept : handle(other) {}

  template <class Function> buffer cut(Function function, detail::natural offset, detail::natural count) const {
    const size_t start = detail::bytes_of<T>(offset, "offset"), length = detail::bytes_of<T>(count, "count");
    const size_t all = interop_buffer_get_size(get());
    /* The library would say this in bytes. */
    if (get() && (start > all || length > all - start))
      detail::refuse("offset %zu and count %zu are out of range: the buffer has %zu elements", start / sizeof(T),
                     length / sizeof(T), all / sizeof(T));
    return buffer(detail::unchecked(), detail::output_of<interop_buffer *>(function, get(), start, length));
  }
};

/** Makes a buffer around `count` elements of host memory, without a copy. It is read-only if they are const.
 *
 *  Leave the memory alone, outside maps and host tasks, until the last handle of the buffer and its parts is destroyed.
 *  That waits for its commands, and leaves the newest contents in the memory. A copy in a lambda doesn't count if the
 *  command declares it. Since a destructor can't throw, wait for the queue to learn of a failure. */
template <class T> buffer<T> wrap(T *data, detail::natural count) {
  return buffer<T>(detail::output_of<interop_buffer *>(interop_buffer_make_from_host, data, count.get("count"),
                                                       sizeof(T), detail::full_access<T>),
                   ownership::transfer);
}

/** The same for an array, or anything with data() and size(). A temporary must be a span or the like. */
template <class Container, detail::if_lasting<Container> = 0>
buffer<detail::element_of<Container>> wrap(Container &&container) {
  return wrap(std::data(container), std::size(container));
}

} // namespace interop

#endif
