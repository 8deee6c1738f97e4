/** @file
 *  A buffer's contents on the host. */
#ifndef INTEROP_CPP_MAPPING_HPP
#define INTEROP_CPP_MAPPING_HPP

#include <interop/cpp/span.hpp>

namespace interop {

template <class T> class buffer_use;

/** A map, from buffer::map(), which ends with this object. It holds the buffer, and can be moved but not copied. */
template <class T> class mapping : public span<T> {
public:
  /** No map. */
  mapping() noexcept = default;
  /** Leaves `other` with no map. */
  mapping(mapping &&other) noexcept { swap(other); }
  /** The same map, only to be read. */
  template <class Mutable, std::enable_if_t<std::is_same_v<const Mutable, T> && !std::is_const_v<Mutable>, int> = 0>
  mapping(mapping<Mutable> &&other) noexcept
      : span<T>(std::exchange<span<Mutable>>(other, {})), buffer_(std::exchange(other.buffer_, nullptr)),
        address_(other.address_) {}
  /** Ends the present map, and leaves `other` with none. */
  mapping &operator=(mapping &&other) noexcept {
    mapping(std::move(other)).swap(*this);
    return *this;
  }
  /** An unmap that fails spoils what was written, so the next command or map that reads it has the error. */
  ~mapping() {
    if (buffer_) interop_buffer_unmap(buffer_, address_);
  }

  /** Ends the map now, if there is one, and throws if that fails. */
  void unmap() {
    static_cast<span<T> &>(*this) = span<T>();
    if (buffer_) check(interop_buffer_unmap(std::exchange(buffer_, nullptr), address_));
  }

private:
  friend class buffer_use<T>;
  template <class Other> friend class mapping;

  /* It delegates, so that the destructor unmaps if the address is refused. */
  mapping(interop_buffer *object, uint32_t access) : mapping() {
    check(interop_buffer_map(object, access, &address_));
    buffer_ = object;
    static_cast<span<T> &>(*this) = {detail::typed_pointer<T>(address_), interop_buffer_get_size(object) / sizeof(T)};
  }

  void swap(mapping &other) noexcept {
    std::swap<span<T>>(*this, other);
    std::swap(buffer_, other.buffer_);
    std::swap(address_, other.address_);
  }

  interop_buffer *buffer_ = nullptr;
  void *address_ = nullptr;
};

} // namespace interop

#endif
