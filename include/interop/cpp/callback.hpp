/** @file
 *  Lambdas as the callbacks of the C API. */
#ifndef INTEROP_CPP_CALLBACK_HPP
#define INTEROP_CPP_CALLBACK_HPP

#include <interop/cpp/arguments.hpp>

#include <cstddef>

namespace interop::detail {

/* A callback's parameter. `Queue` is always interop::queue, which needs this file first. */
template <class Queue> struct lent_queue {
  explicit lent_queue(interop_queue *object) noexcept : first(reference<interop_queue>::begin_loan(object)) {}
  lent_queue(const lent_queue &) = delete;
  lent_queue &operator=(const lent_queue &) = delete;
  ~lent_queue() {
    parameter = Queue();
    first.end_loan();
  }

  reference<interop_queue> first;
  Queue parameter{first};
};

template <class Queue, class Function>
auto call_with_queue(Function &function, [[maybe_unused]] interop_queue *object) {
  static_assert(std::is_invocable_v<Function &, Queue &> || std::is_invocable_v<Function &>,
                "interop: a callback must take an interop::queue &, or nothing");
  if constexpr (std::is_invocable_v<Function &, Queue &>) {
    lent_queue<Queue> lent(object);
    return function(lent.parameter);
  } else {
    return function();
  }
}

/* The library keeps an int. A wide code must not be cut down, least of all to success. */
template <class Code> int failure_code(Code code) noexcept {
  const int narrow = static_cast<int>(code);
  return narrow != 0 && static_cast<Code>(narrow) == code ? narrow : callback_failed;
}

template <class Queue, class Function> int run_callback(interop_queue *object, Function &function) noexcept {
  using result = decltype(call_with_queue<Queue>(function, object));
  static_assert(std::is_void_v<result> || std::is_enum_v<result> ||
                    (std::is_integral_v<result> && !std::is_same_v<result, bool>),
                "interop: a callback must return nothing, or a status that is 0 for success and isn't a bool");
  try {
    if constexpr (std::is_void_v<result>) {
      call_with_queue<Queue>(function, object);
      return 0;
    } else {
      const result status = call_with_queue<Queue>(function, object);
      return status == result() ? 0 : failure_code(status);
    }
  } catch (const error &thrown) {
    interop_callback_set_message(thrown.what());
    return failure_code(thrown.native_code());
  } catch (const std::exception &thrown) {
    interop_callback_set_message(thrown.what());
  } catch (...) {
    interop_callback_set_message("it threw something that isn't a std::exception");
  }
  return callback_failed;
}

template <class T> class scoped_value {
public:
  scoped_value(T &variable, T value) noexcept : variable_(variable), outer_(std::exchange(variable, value)) {}
  scoped_value(const scoped_value &) = delete;
  scoped_value &operator=(const scoped_value &) = delete;
  ~scoped_value() { variable_ = outer_; }

private:
  T &variable_, outer_;
};

/* A function on the heap. The library destroys it only if it accepts the command, and a submission that fails may
 * have been accepted. So the submitter keeps this shell until it has seen what happened to the function. */
template <class Function, size_t Count> class closure {
public:
  closure(interop_queue *object, bool is_recordable, const interop_arg *args) noexcept
      : lender_{{object, 0, {}, {}}, buffers_, Count, is_recordable} {
    for (size_t i = 0; i != Count; i++) {
      if (args[i].kind != INTEROP_ARG_BUFFER) continue;
      buffers_[i].object = static_cast<interop_buffer *>(const_cast<void *>(args[i].data));
      buffers_[i].access = args[i].access;
    }
  }
  closure(const closure &) = delete;
  closure &operator=(const closure &) = delete;

  template <class Source> void capture(Source &&source) {
    const scoped_value<lender *> capturing(capturing_lender, &lender_);
    ::new (static_cast<void *>(__builtin_addressof(function))) Function(std::forward<Source>(source));
    has_function_ = true;
  }

  template <class Queue> static int run(interop_queue *object, void *data) noexcept {
    auto *self = static_cast<closure *>(data);
    const scoped_value<const lender *> running(running_lender, &self->lender_);
    return run_callback<Queue>(object, self->function);
  }

  static void destroy(void *data) noexcept {
    auto *self = static_cast<closure *>(data);
    self->end_function();
    self->drop();
  }

  /* A command that is accepted and fails its submission ran on this thread, and is destroyed by now. */
  void end_submission(bool succeeded) noexcept {
    if (!succeeded && __atomic_load_n(&holders_, __ATOMIC_ACQUIRE) == 2) {
      end_function();
      holders_ = 1;
    }
    lender_.release_taken();
    drop();
  }

private:
  ~closure() {} /* not defaulted, since the union would then delete it */

  void end_function() noexcept {
    if (has_function_) function.~Function();
    lender_.end_loans();
  }

  void drop() noexcept {
    if (__atomic_sub_fetch(&holders_, 1, __ATOMIC_ACQ_REL) == 0) delete this;
  }

  union {
    Function function;
  };
  lendable<interop_buffer> buffers_[Count + 1]; /* an array can't be empty */
  lender lender_;
  int holders_ = 2;
  bool has_function_ = false;
};

/* Such a function has no handles, and needs no allocation, since the library copies it. */
template <class Function>
inline constexpr bool is_plain_bytes = std::is_trivially_copyable_v<Function> && sizeof(Function) <= 512 &&
                                       alignof(Function) <= alignof(std::max_align_t);

template <class Queue, class Function> int run_copy(interop_queue *object, void *copy) noexcept {
  return run_callback<Queue>(object, *static_cast<Function *>(copy));
}

template <class Queue, bool IsHostTask, class Source, class... Uses>
void submit_callback(interop_queue *object, Source &&source, const Uses &...uses) {
  static_assert(are_uses<Uses...>, "interop: only buffers and their uses can follow a callback; capture other values");
  using Function = std::decay_t<Source>;
  static_assert(std::is_nothrow_destructible_v<Function>, "interop: a callback's destructor must not throw");
  if constexpr (std::is_pointer_v<std::remove_reference_t<Source>>)
    if (!source) refuse("the callback is a null pointer");

  const interop_arg args[] = {argument<Uses>::make(uses)..., {}};
  const auto submit = [&](const interop_callback &callback) {
    check((IsHostTask ? interop_queue_host_task : interop_queue_native_command)(object, &callback, sizeof...(Uses),
                                                                                args));
  };
  if constexpr (is_plain_bytes<Function> && !IsHostTask) { /* get_host() needs a host task's declarations */
    Function function(std::forward<Source>(source));
    submit({run_copy<Queue, Function>, __builtin_addressof(function), sizeof function, nullptr});
  } else {
    using shell = closure<Function, sizeof...(Uses)>;
    struct submission {
      shell *kept;
      bool succeeded;
      ~submission() { kept->end_submission(succeeded); } /* after the error is copied: captures may call the library */
    } made{new shell(object, !IsHostTask, args), false};
    made.kept->capture(std::forward<Source>(source));
    submit({shell::template run<Queue>, made.kept, 0, shell::destroy});
    made.succeeded = true;
  }
}

} // namespace interop::detail

#endif
