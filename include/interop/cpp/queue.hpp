/** @file
 *  Queues and their commands. */
#ifndef INTEROP_CPP_QUEUE_HPP
#define INTEROP_CPP_QUEUE_HPP

#include <interop/cpp/callback.hpp>
#include <interop/cpp/event.hpp>
#include <interop/cpp/graph.hpp>
#include <interop/cpp/program.hpp>
#include <interop/cpp/range.hpp>

namespace interop {

namespace detail {

inline void require_same_size(const char *call, size_t to, size_t from) {
  if (to != from) refuse("queue::%s: the destination has %zu elements, but the source has %zu", call, to, from);
}

template <class T> interop_buffer *writable(const buffer<T> &to) noexcept { return interop::write(to).get(); }

template <class To, class From>
using if_same_elements = std::enable_if_t<std::is_same_v<std::remove_const_t<To>, std::remove_const_t<From>>, int>;

/* Signed and unsigned integers pass for each other, as in a launch, and floating-point elements round. */
template <class T, class Value> T fill_element(const Value &value) {
  if constexpr (std::is_integral_v<T> && std::is_arithmetic_v<Value>) {
    static_assert(std::is_integral_v<Value>, "interop: fill() of integers takes an integer");
    if constexpr (sizeof(T) < sizeof(Value)) {
      const auto high = +value >> (8 * sizeof(T) - 1); /* the element's top bit, and those that are cut off */
      if (high != 0 && high != 1 && !(std::is_signed_v<Value> && high + 1 == 0))
        refuse("queue::fill: the value doesn't fit in an element of %zu bytes", sizeof(T));
    }
    return static_cast<T>(value);
  } else if constexpr (std::is_floating_point_v<T> && std::is_arithmetic_v<Value>) {
    const T element = static_cast<T>(value);
    if (__builtin_isinf(element) && !__builtin_isinf(static_cast<long double>(value)))
      refuse("queue::fill: the value doesn't fit in an element of %zu bytes", sizeof(T));
    return element;
  } else {
    return value;
  }
}

/* The C call gives the contents whatever the access. Views have no offset to ask for, so addresses are compared. */
inline void require_declared(const lender &task, uint32_t access, const void *data, size_t size) {
  uint32_t declared = 0;
  for (size_t i = 0; i < task.buffer_count; i++) {
    const lendable<interop_buffer> &each = task.buffers[i];
    if (!(each.access & INTEROP_ON_HOST)) continue;
    const void *start = output_of<void *>(interop_buffer_get_host, each.object, task.queue.object);
    const size_t offset = reinterpret_cast<uintptr_t>(data) - reinterpret_cast<uintptr_t>(start);
    const size_t room = interop_buffer_get_size(each.object);
    if (offset <= room && size <= room - offset) declared |= each.access;
  }
  if (access & INTEROP_WRITE & ~declared)
    refuse("get_host: the task declared the buffer only to be read, so ask for read(buffer)");
  if (access & INTEROP_READ & ~declared) refuse("get_host: the task declared the buffer only to be written");
}

template <class T> interop_box box_in_bytes(const box &side) {
  return {bytes_of<T>(side.offset, "a box's offset"), bytes_of<T>(side.row_pitch, "a box's row_pitch"),
          bytes_of<T>(side.slice_pitch, "a box's slice_pitch")};
}

} // namespace detail

/** Runs commands in order on one device. Commands are asynchronous, and their offsets and counts are in elements.
 *
 *  A command that is refused throws, and leaves the queue usable. One that fails later fails the queue: every wait and
 *  submission then throws that error, until clear_error(). The last handle's destructor only flushes, so wait()
 *  before you trust a result. */
class queue : public handle<interop_queue> {
public:
  /** An empty handle. For a queue on the best device, pass device::select(). */
  queue() noexcept = default;
  /** From the C handle. */
  explicit queue(interop_queue *object, ownership owner = ownership::borrow) noexcept : handle(object, owner) {}
  /** A new queue on the device that a selector such as "opencl" names. `flags` are interop_queue_flags. */
  explicit queue(const detail::c_string &selector, uint32_t flags = 0)
      : queue(interop::device::select(selector), flags) {}
  /** A new queue in the device's default context. */
  explicit queue(interop::device target, uint32_t flags = 0)
      : handle(detail::output_of<interop_queue *>(interop_queue_create, nullptr, target.get(), flags),
               ownership::transfer) {}
  /** A new queue on one of the context's devices. */
  queue(const interop::context &parent, interop::device target, uint32_t flags = 0)
      : handle(create(parent, target, flags), ownership::transfer) {}

  /** Its backend. */
  interop::backend backend() const noexcept { return static_cast<interop::backend>(interop_queue_get_backend(get())); }
  /** Its context. */
  interop::context context() const noexcept { return interop::context(interop_queue_get_context(get())); }
  /** Its device. */
  interop::device device() const noexcept { return interop::device(interop_queue_get_device(get())); }
  /** The route by which a buffer created here with `buffer_flags` would reach `to`. */
  interop_route route_to(const queue &to, uint32_t buffer_flags = 0) const {
    return detail::output_of<interop_route>(interop_queue_get_route, get(), to.get(), buffer_flags);
  }

  /** The queue's one T, such as a class around a cuBLAS handle, which the first call makes from `arguments`.
   *  It is destroyed after the queue's last work, so it must not hold the queue. Threads that race may each make one,
   *  and all get the one that is kept. Allowed in callbacks. */
  template <class T, class... Arguments> T &attachment(Arguments &&...arguments) const {
    return detail::attachment<std::remove_cv_t<T>>(get(), interop_queue_get_attachment, interop_queue_set_attachment,
                                                   std::forward<Arguments>(arguments)...);
  }

  /** Blocks until the driver has every command submitted so far. */
  void flush() const { check(interop_queue_flush(get())); }
  /** Blocks until every command submitted so far, and raw work on the native queue, has finished. */
  void wait() const { check(interop_queue_wait(get())); }
  /** Lets a failed queue take commands again. Events and buffers that the failure reached stay failed. */
  void clear_error() const { check(interop_queue_clear_error(get())); }

  /** An event that finishes after everything submitted so far. */
  [[nodiscard]] event record_event() const {
    return event(detail::output_of<interop_event *>(interop_queue_record_event, get()), ownership::transfer);
  }
  /** Orders later commands after an event of any backend. */
  void depend_on(const event &earlier) const { check(interop_queue_depend_on(get(), earlier.get())); }

  /** Copies host memory into the buffer, from `offset`. It must stay valid and unchanged until the command finishes. */
  template <class T>
  void write(const buffer<T> &to, detail::natural offset, detail::exactly<span<const T>> from) const {
    check(interop_queue_write(get(), detail::writable(to), detail::bytes_of<T>(offset, "offset"),
                              detail::bytes_of<T>(from.size(), "the source"), from.data()));
  }
  /** The same for the whole buffer, whose size `from` must have. */
  template <class T> void write(const buffer<T> &to, detail::exactly<span<const T>> from) const {
    detail::require_same_size("write", to.size(), from.size());
    write(to, 0, from);
  }

  /** Fills host memory from the buffer's elements at `offset`. It must stay valid until the command finishes. */
  template <class T> void read(const buffer<T> &from, detail::natural offset, span<std::remove_const_t<T>> to) const {
    check(interop_queue_read(get(), from.get(), detail::bytes_of<T>(offset, "offset"),
                             detail::bytes_of<T>(to.size(), "the destination"), to.data()));
  }
  /** The same for the whole buffer, whose size `to` must have. */
  template <class T> void read(const buffer<T> &from, span<std::remove_const_t<T>> to) const {
    detail::require_same_size("read", to.size(), from.size());
    read(from, 0, to);
  }

  /** Copies between buffers, or between parts of one that don't overlap. The destination is first, unlike in SYCL. */
  template <class T, class From, detail::if_same_elements<T, From> = 0>
  void copy(const buffer<T> &to, detail::natural to_offset, const buffer<From> &from, detail::natural from_offset,
            detail::natural count) const {
    check(interop_queue_copy(get(), detail::writable(to), detail::bytes_of<T>(to_offset, "to_offset"), from.get(),
                             detail::bytes_of<T>(from_offset, "from_offset"), detail::bytes_of<T>(count, "count")));
  }
  /** Copies a whole buffer into one of the same size. */
  template <class T, class From, detail::if_same_elements<T, From> = 0>
  void copy(const buffer<T> &to, const buffer<From> &from) const {
    detail::require_same_size("copy", to.size(), from.size());
    copy(to, 0, from, 0, from.size());
  }
  /** Copies rows and slices. The two boxes may be interleaved in one buffer, but must share no element. */
  template <class T, class From, detail::if_same_elements<T, From> = 0>
  void copy_box(const buffer<T> &to, const box &to_box, const buffer<From> &from, const box &from_box,
                const extent &size) const {
    const interop_box to_bytes = detail::box_in_bytes<T>(to_box), from_bytes = detail::box_in_bytes<T>(from_box);
    const size_t bytes[] = {detail::bytes_of<T>(size.columns, "a row"), size.rows, size.slices};
    check(interop_queue_copy_box(get(), detail::writable(to), &to_bytes, from.get(), &from_bytes, bytes));
  }

  /** Sets every element to `value`, which is copied at submission. A number that the elements can't hold is refused. */
  template <class T, class Value = T> void fill(const buffer<T> &to, const Value &value) const {
    static_assert(sizeof(T) <= INTEROP_MAX_PATTERN_SIZE, "interop: fill() takes elements of at most 128 bytes");
    const T element = detail::fill_element<std::remove_const_t<T>>(value);
    check(interop_queue_fill(get(), detail::writable(to), __builtin_addressof(element), sizeof(T)));
  }

  /** Runs a kernel of the queue's context.
   *
   *  An argument is a buffer, which is read and written; a use, such as `read(x)`; `local<T>(count)`; or a value, which
   *  is copied at submission and never converted. Where the kernel's source tells its parameters' types, an argument of
   *  another type throws. An interop_arg is passed on without that check. */
  template <class... Arguments>
  __attribute__((always_inline)) void launch(const kernel &entry, const range &items,
                                             const Arguments &...arguments) const {
    const auto submit = [&](size_t count, const interop_arg *args) {
      return entry.signature_.launch(get(), entry.get(), &items.get(), count, args, detail::signature<Arguments...>);
    };
    check(detail::with_args(submit, arguments...));
  }

  /** Puts raw driver or vendor library calls into the queue's order, with no host synchronization.
   *
   *  `function` takes a `queue &` or nothing, gets handles with get_native(), and only enqueues. `uses` are the buffers
   *  that it touches. It may run after this call has returned, so capture by value. To fail the queue it throws, or
   *  returns a status other than 0. It is destroyed once, whether or not it ran. */
  template <class Function, class... Uses> void native_command(Function &&function, const Uses &...uses) const {
    detail::submit_callback<queue, false>(get(), std::forward<Function>(function), uses...);
  }

  /** Runs `function` on the queue's thread, once earlier commands and its buffers' other uses have finished.
   *  Otherwise as native_command(). Declare a buffer with on_host() to reach it with get_host(). */
  template <class Function, class... Uses> void host_task(Function &&function, const Uses &...uses) const {
    detail::submit_callback<queue, true>(get(), std::forward<Function>(function), uses...);
  }

  /** Calls `commands`, which takes a `queue &` or nothing, and keeps what it submits to this queue instead of running
   *  it. If that throws, the recording ends and is dropped. `flags` are interop_recording_flags. */
  template <class Function> [[nodiscard]] graph record(Function &&commands, uint32_t flags = 0) const {
    begin_recording(flags);
    try {
      if constexpr (std::is_invocable_v<Function>) {
        std::forward<Function>(commands)();
      } else {
        queue same = *this;
        std::forward<Function>(commands)(same);
      }
    } catch (...) {
      interop_graph *dropped = nullptr;
      if (interop_queue_end_recording(get(), &dropped) == INTEROP_OK) interop_graph_release(dropped);
      throw;
    }
    return end_recording();
  }
  /** From now on launches, copies, fills and native commands are kept instead of run. record() is safer. */
  void begin_recording(uint32_t flags = 0) const { check(interop_queue_begin_recording_with(get(), flags)); }
  /** Whether a recording has begun and not ended. */
  bool is_recording() const noexcept { return interop_queue_is_recording(get()); }
  /** Ends the recording, also when it throws. */
  graph end_recording() const {
    return graph(detail::output_of<interop_graph *>(interop_queue_end_recording, get()), ownership::transfer);
  }
  /** Submits the graph's commands as one. */
  void replay(const graph &recorded) const { check(interop_queue_replay(get(), recorded.get())); }

private:
  friend struct detail::lent_queue<queue>;

  explicit queue(const detail::reference<interop_queue> &share) noexcept : handle(share) {}

  static interop_queue *create(const interop::context &parent, interop::device target, uint32_t flags) {
    if (!parent) detail::refuse("queue: the context is an empty handle"); /* which C would take for the default one */
    return detail::output_of<interop_queue *>(interop_queue_create, parent.get(), target.get(), flags);
  }
};

/** In a host task that declared the buffer with on_host(), gives its contents until the task returns.
 *  `use` is the buffer, or `read(buffer)` for const elements. Throws for an access that wasn't declared. */
template <class Use> span<detail::element_in<Use>> get_host(const Use &use, const queue &running) {
  using T = detail::element_in<Use>;
  void *data = detail::output_of<void *>(interop_buffer_get_host, use.get(), running.get());
  const size_t size = interop_buffer_get_size(use.get());
  const bool is_as_declared = detail::is_bare_buffer<Use> && !std::is_const_v<T>; /* but it can be written through */
  if (detail::running_lender)
    detail::require_declared(*detail::running_lender, is_as_declared ? uint32_t{INTEROP_WRITE} : detail::access_of(use),
                             data, size);
  return {detail::typed_pointer<T>(data), size / sizeof(T)};
}

inline program::program(const queue &target, interop_format format, detail::code code, const detail::c_string &options)
    : program(target.context(), format, code, options) {}

inline interop_buffer *detail::create_buffer(const queue &home, size_t count, size_t element_size, uint32_t flags) {
  return output_of<interop_buffer *>(interop_buffer_create, home.get(), count, element_size, flags);
}

} // namespace interop

#endif
