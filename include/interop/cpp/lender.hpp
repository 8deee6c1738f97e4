/** @file
 *  Lends a command's queue and declared buffers to the handles that its lambda has captured. */
#ifndef INTEROP_CPP_LENDER_HPP
#define INTEROP_CPP_LENDER_HPP

#include <interop/cpp/reference.hpp>

#include <type_traits>

namespace interop::detail {

template <class Object> struct lendable {
  Object *object = nullptr;
  uint32_t access = 0;     /* of a buffer */
  reference<Object> share; /* the first in its loan, once a handle has asked for that */
  reference<Object> taken; /* from a handle that was moved in, which may be the last, until the command is submitted */
};

struct lender {
  lendable<interop_queue> queue;
  lendable<interop_buffer> *buffers = nullptr;
  size_t buffer_count = 0;
  bool is_recordable = false;

  template <class Object> lendable<Object> *find(Object *) noexcept { return nullptr; }
  lendable<interop_buffer> *find(interop_buffer *object) noexcept {
    for (size_t i = 0; i < buffer_count; i++)
      if (buffers[i].object == object) return &buffers[i];
    return nullptr;
  }
  /* A graph outlives the queue that recorded it, so a recorded lambda needs a reference of its own. */
  lendable<interop_queue> *find(interop_queue *object) noexcept {
    if (object != queue.object) return nullptr;
    return queue.share.get() || !is_recordable || !interop_queue_is_recording(object) ? &queue : nullptr;
  }

  void release_taken() noexcept {
    for (size_t i = 0; i < buffer_count; i++) buffers[i].taken = {};
    queue.taken = {};
  }

  void end_loans() noexcept {
    for (size_t i = 0; i < buffer_count; i++) buffers[i].share.end_loan();
    queue.share.end_loan();
  }
};

/* Those of the lambda that this thread is copying or moving into its command, and of the one that it is running.
 * Exported, since the code of a capture may be in another shared library. */
__attribute__((visibility("default"))) inline thread_local lender *capturing_lender = nullptr;
__attribute__((visibility("default"))) inline thread_local const lender *running_lender = nullptr;

/* What a new handle gets from the one that it is copied or moved from. */
template <class Object, class Source> reference<Object> pass_on(Source &&source) noexcept {
  lendable<Object> *lent = source.get() && capturing_lender ? capturing_lender->find(source.get()) : nullptr;
  if (!lent) return std::forward<Source>(source);
  if constexpr (!std::is_reference_v<Source>) lent->taken = std::forward<Source>(source);
  if (!lent->share.get()) lent->share = reference<Object>::begin_loan(lent->object);
  return lent->share;
}

} // namespace interop::detail

#endif
