/** @file
 *  Events. */
#ifndef INTEROP_CPP_EVENT_HPP
#define INTEROP_CPP_EVENT_HPP

#include <interop/cpp/context.hpp>

#include <chrono>

namespace interop {

/** A point in a queue's work, from queue::record_event(). Asking about a failed event throws its error. */
class event : public handle<interop_event> {
public:
  /** An empty handle. */
  event() noexcept = default;
  /** From the C handle. */
  explicit event(interop_event *object, ownership owner = ownership::borrow) noexcept : handle(object, owner) {}

  /** Doesn't block. */
  [[nodiscard]] bool has_finished() const { return detail::output_of<bool>(interop_event_query, get()); }
  /** Blocks until it has finished. */
  void wait() const { check(interop_event_wait(get())); }
  /** Like wait(), but gives up after `limit`. Tells whether the event has finished. */
  template <class Rep, class Period> [[nodiscard]] bool wait_for(std::chrono::duration<Rep, Period> limit) const {
    /* In floating point, since a limit such as hours::max() overflows any integer of nanoseconds. */
    const double wanted = std::chrono::duration<double, std::nano>(limit).count();
    const uint64_t nanoseconds = wanted >= 0x1p64 ? UINT64_MAX : wanted > 0 ? static_cast<uint64_t>(wanted) : 0;
    return detail::output_of<bool>(interop_event_wait_for, get(), nanoseconds);
  }
  /** Waits for both events, and gives the device's time from `start` to this one. Needs INTEROP_QUEUE_PROFILING. */
  std::chrono::nanoseconds elapsed_since(const event &start) const {
    return std::chrono::nanoseconds(detail::output_of<int64_t>(interop_event_get_elapsed, start.get(), get()));
  }

  /** Its backend. */
  interop::backend backend() const noexcept { return static_cast<interop::backend>(interop_event_get_backend(get())); }
  /** Its context. */
  interop::context context() const noexcept { return interop::context(interop_event_get_context(get())); }
};

} // namespace interop

#endif
