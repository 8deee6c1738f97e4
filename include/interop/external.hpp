/** @file
 *  Sharing device memory and semaphores with Vulkan and with other processes. <interop/external.h> has the details. */
#ifndef INTEROP_EXTERNAL_HPP
#define INTEROP_EXTERNAL_HPP

#include <interop/external.h>
#include <interop/interop.hpp>

#include <unistd.h>

namespace interop {

namespace detail {

inline void retain(interop_semaphore *object) noexcept { interop_semaphore_retain(object); }
inline void release(interop_semaphore *object) noexcept { interop_semaphore_release(object); }

} // namespace detail

/** What export_buffer() gives: a buffer's description, and its descriptor, which is closed with this object. */
class exported_memory {
public:
  /** No memory, and the descriptor -1. */
  exported_memory() noexcept = default;
  /** Leaves `other` with no descriptor. */
  exported_memory(exported_memory &&other) noexcept : memory_(other.memory_) { other.detach(); }
  /** The same, and closes this object's own. */
  exported_memory &operator=(exported_memory other) noexcept {
    std::swap(memory_, other.memory_);
    return *this;
  }
  ~exported_memory() {
    if (memory_.descriptor >= 0) ::close(memory_.descriptor);
  }

  /** Lends the description and its descriptor. */
  const interop_external_memory &get() const &noexcept { return memory_; }
  /** A temporary would close the descriptor at once, so name the object. */
  void get() const && = delete;
  /** Gives the descriptor up, such as after vkAllocateMemory has taken it over, and leaves -1 in its place. */
  int detach() noexcept { return std::exchange(memory_.descriptor, -1); }

private:
  template <class T> friend exported_memory export_buffer(const buffer<T> &shared);

  interop_external_memory memory_ = {-1, 0, 0, 0, 0, {}};
};

/** Exports a buffer that was created with INTEROP_BUFFER_SHAREABLE, or a part of one. It moves no contents:
 *  signal_semaphore() or hand_over() does. */
template <class T> [[nodiscard]] exported_memory export_buffer(const buffer<T> &shared) {
  exported_memory made;
  made.memory_ = detail::output_of<interop_external_memory>(interop_buffer_export, shared.get());
  return made;
}

/** Maps another API's or process's memory on the queue's device, read-only if T is const. The descriptor stays yours.
 */
template <class T> buffer<T> import_buffer(const queue &home, const interop_external_memory &memory) {
  return detail::adopt<buffer<T>>(interop_buffer_import, home.get(), &memory, sizeof(T), detail::full_access<T>);
}

/** One of Vulkan's semaphores, from import_semaphore(). */
class semaphore : public handle<interop_semaphore> {
public:
  /** An empty handle. */
  semaphore() noexcept = default;
  /** From the C handle. */
  explicit semaphore(interop_semaphore *object, ownership owner = ownership::borrow) noexcept : handle(object, owner) {}
};

/** Imports a semaphore for every queue that has the context and device of `example`. The descriptor stays yours. */
inline semaphore import_semaphore(const queue &example, const interop_external_semaphore &external) {
  return detail::adopt<semaphore>(interop_semaphore_import, example.get(), &external);
}

namespace detail {

/* C would take an empty handle for no semaphore, and then neither signal nor wait. */
inline interop_semaphore *require_semaphore(const char *call, const semaphore &given) {
  if (!given) refuse("%s: the semaphore is an empty handle", call);
  return given.get();
}

/* The other side may write what this one can only read. */
template <class Use> interop_arg other_sides_use(const Use &use) noexcept {
  interop_arg arg = argument<Use>::make(use);
  if constexpr (is_bare_buffer<Use>) arg.access = INTEROP_READ_WRITE;
  return arg;
}

template <class Function, class... Uses>
void change_hands(Function function, const queue &user, interop_semaphore *signal, uint64_t value,
                  const Uses &...uses) {
  static_assert(are_uses<Uses...>, "interop: only buffers and their uses can change hands");
  const interop_arg args[] = {other_sides_use(uses)..., {}};
  check(function(user.get(), signal, value, sizeof...(Uses), args));
}

} // namespace detail

/** Hands buffers to the other side, and signals after the queue's earlier work. `value` is 0 for a binary semaphore.
 *
 *  `uses` say what the other side will do. It may read and write a bare buffer, even one of const elements. */
template <class... Uses>
void signal_semaphore(const queue &user, const semaphore &ready, uint64_t value, const Uses &...uses) {
  detail::change_hands(interop_queue_signal_semaphore, user, detail::require_semaphore("signal_semaphore", ready),
                       value, uses...);
}

/** Takes buffers back: later work waits on the device for the signal. `uses` say what the other side did, as above. */
template <class... Uses>
void wait_semaphore(const queue &user, const semaphore &ready, uint64_t value, const Uses &...uses) {
  detail::change_hands(interop_queue_wait_semaphore, user, detail::require_semaphore("wait_semaphore", ready), value,
                       uses...);
}

/** signal_semaphore() with no semaphore: wait for the queue, and then tell the other side yourself. */
template <class... Uses> void hand_over(const queue &user, const Uses &...uses) {
  detail::change_hands(interop_queue_signal_semaphore, user, nullptr, 0, uses...);
}

/** wait_semaphore() with no semaphore, for when the other side has already finished. */
template <class... Uses> void take_back(const queue &user, const Uses &...uses) {
  detail::change_hands(interop_queue_wait_semaphore, user, nullptr, 0, uses...);
}

} // namespace interop

/** @cond */
template <> struct std::hash<interop::semaphore> : interop::detail::hash<interop::semaphore> {};
/** @endcond */

#endif
