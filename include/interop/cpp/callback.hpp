/** @file
 *  Lambdas as the callbacks of the C API. */
#ifndef INTEROP_CPP_CALLBACK_HPP
#define INTEROP_CPP_CALLBACK_HPP

#include <interop/cpp/arguments.hpp>

#include <cstddef>

namespace interop::detail {

inline constexpr int callback_threw = -1;

/* `Queue` is always interop::queue, which needs this file first. */
template <class Queue, class Function> decltype(auto) call_with_queue(Function &function, interop_queue *object) {
  static_assert(std::is_invocable_v<Function &, Queue &> || std::is_invocable_v<Function &>,
                "interop: a callback must take an interop::queue &, or nothing");
  Queue lent(object);
  if constexpr (std::is_invocable_v<Function &, Queue &>)
    return function(lent);
  else
    return function();
}

template <class Queue, class Function> int run_callback(interop_queue *object, Function &function) noexcept {
  using result = std::decay_t<decltype(call_with_queue<Queue>(function, object))>;
  static_assert(std::is_void_v<result> || std::is_enum_v<result> ||
                    (std::is_integral_v<result> && !std::is_same_v<result, bool>),
                "interop: a callback must return nothing, or a status that is 0 for success and isn't a bool");
  try {
    if constexpr (std::is_void_v<result>) {
      call_with_queue<Queue>(function, object);
      return 0;
    } else {
      const result status = call_with_queue<Queue>(function, object);
      const int code = static_cast<int>(status);
      return code != 0 || status == result() ? code : -1; /* a wide status must not be cut down to success */
    }
  } catch (const std::exception &thrown) {
    interop_callback_set_message(thrown.what());
  } catch (...) {
    interop_callback_set_message("it threw something that isn't a std::exception");
  }
  return callback_threw;
}

/* A function on the heap. The library destroys it only if it accepts the command, and a submission that fails may
 * have been accepted. So the submitter keeps this shell until it has seen what happened to the function. */
template <class Function> class closure {
public:
  template <class Source> closure(std::in_place_t, Source &&given_) : function(std::forward<Source>(given_)) {}
  closure(const closure &) = delete;
  closure &operator=(const closure &) = delete;

  template <class Queue> static int run(interop_queue *object, void *data) noexcept {
    return run_callback<Queue>(object, static_cast<closure *>(data)->function);
  }

  static void destroy(void *data) noexcept {
    auto *self = static_cast<closure *>(data);
    self->function.~Function();
    self->drop();
  }

  /* A command that is accepted and fails its submission ran on this thread, and is destroyed by now. */
  void end_submission(bool succeeded) noexcept {
    if (succeeded || __atomic_load_n(&holders_, __ATOMIC_ACQUIRE) == 1) return drop();
    function.~Function();
    delete this;
  }

private:
  ~closure() {} /* not defaulted, since the union would then delete it */

  void drop() noexcept {
    if (__atomic_sub_fetch(&holders_, 1, __ATOMIC_ACQ_REL) == 0) delete this;
  }

  union {
    Function function;
  };
  int holders_ = 2;
};

/* Such a function needs no allocation, since the library copies it. */
template <class Function>
inline constexpr bool is_plain_bytes = std::is_trivially_copyable_v<Function> && sizeof(Function) <= 512 &&
                                       alignof(Function) <= alignof(std::max_align_t);

template <class Queue, class Function> int run_copy(interop_queue *object, void *copy) noexcept {
  return run_callback<Queue>(object, *static_cast<Function *>(copy));
}

using callback_submitter = interop_status (*)(interop_queue *, const interop_callback *, size_t, const interop_arg *);

template <class Queue, class Source, class... Uses>
void submit_callback(callback_submitter submitter, interop_queue *object, Source &&source, const Uses &...uses) {
  static_assert(((is_buffer_or_use<Uses> || std::is_same_v<Uses, interop_arg>)&&...),
                "interop: only buffers and their uses can follow a callback; capture other values");
  using Function = std::decay_t<Source>;
  static_assert(std::is_nothrow_destructible_v<Function>, "interop: a callback's destructor must not throw");
  if constexpr (std::is_pointer_v<std::remove_reference_t<Source>>)
    if (!source) refuse("the callback is a null pointer");

  interop_callback callback{};
  const auto submit = [&](size_t count, const interop_arg *args) { return submitter(object, &callback, count, args); };
  if constexpr (is_plain_bytes<Function>) {
    Function function(std::forward<Source>(source));
    callback = {run_copy<Queue, Function>, __builtin_addressof(function), sizeof function, nullptr};
    check(with_args(submit, uses...));
  } else {
    struct submission {
      closure<Function> *kept;
      bool succeeded;
      ~submission() { kept->end_submission(succeeded); } /* after the error is copied: captures may call the library */
    } made{new closure<Function>(std::in_place, std::forward<Source>(source)), false};
    callback = {closure<Function>::template run<Queue>, made.kept, 0, closure<Function>::destroy};
    check(with_args(submit, uses...));
    made.succeeded = true;
  }
}

} // namespace interop::detail

#endif
