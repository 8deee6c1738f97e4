/** @file
 *  What keeps a counted object alive for a handle: a reference of the library's, or a share in a loan. */
#ifndef INTEROP_CPP_REFERENCE_HPP
#define INTEROP_CPP_REFERENCE_HPP

#include <interop/interop.h>

#include <new>
#include <utility>

/** @cond */
struct interop_semaphore;
/** @endcond */

namespace interop::detail {

/* <interop/external.hpp> defines these two, but the templates below see only what is declared before them. */
inline void retain(interop_semaphore *object) noexcept;
inline void release(interop_semaphore *object) noexcept;

inline void retain(interop_context *object) noexcept { interop_context_retain(object); }
inline void retain(interop_queue *object) noexcept { interop_queue_retain(object); }
inline void retain(interop_buffer *object) noexcept { interop_buffer_retain(object); }
inline void retain(interop_event *object) noexcept { interop_event_retain(object); }
inline void retain(interop_program *object) noexcept { interop_program_retain(object); }
inline void retain(interop_kernel *object) noexcept { interop_kernel_retain(object); }
inline void retain(interop_graph *object) noexcept { interop_graph_retain(object); }

inline void release(interop_context *object) noexcept { interop_context_release(object); }
inline void release(interop_queue *object) noexcept { interop_queue_release(object); }
inline void release(interop_buffer *object) noexcept { interop_buffer_release(object); }
inline void release(interop_event *object) noexcept { interop_event_release(object); }
inline void release(interop_program *object) noexcept { interop_program_release(object); }
inline void release(interop_kernel *object) noexcept { interop_kernel_release(object); }
inline void release(interop_graph *object) noexcept { interop_graph_release(object); }

/* The library keeps a command's queue and declared buffers alive without counting them, so that the user's release is
 * still the last, which flushes and brings contents home. A loan extends that to handles: they count in the loan
 * instead. If any are left when it ends, it retains the object for them. */
template <class Object> class reference {
public:
  reference() noexcept = default;
  /* Takes over one of the library's. */
  explicit reference(Object *object) noexcept : object_(object) {}
  reference(const reference &other) noexcept : object_(other.object_), loan_(other.loan_) {
    if (loan_)
      __atomic_add_fetch(&loan_->shares, 1, __ATOMIC_RELAXED);
    else if (object_)
      retain(object_);
  }
  reference(reference &&other) noexcept { swap(other); }
  reference &operator=(reference other) noexcept {
    swap(other);
    return *this;
  }
  /* See ~buffer_use(). */
  __attribute__((always_inline)) ~reference() {
    if (object_) drop(object_, loan_);
  }

  /* The first share in a loan, on which end_loan() must be called while the library still lends the object.
   * With no memory for that, it is an ordinary reference. */
  static reference begin_loan(Object *object) noexcept {
    reference first(object);
    first.loan_ = new (std::nothrow) loan;
    if (!first.loan_) retain(object);
    return first;
  }
  void end_loan() noexcept {
    if (loan_ && __atomic_load_n(&loan_->shares, __ATOMIC_ACQUIRE) > 1) {
      retain(object_);
      loan_->has_retained = true;
    }
    *this = reference();
  }

  Object *get() const noexcept { return object_; }
  /* Gives one of the library's. */
  Object *detach() noexcept {
    Object *object = std::exchange(object_, nullptr);
    if (loan_) {
      retain(object);
      drop(object, std::exchange(loan_, nullptr));
    }
    return object;
  }

private:
  struct loan {
    size_t shares = 1;
    bool has_retained = false;
  };

  static void drop(Object *object, loan *shared) noexcept {
    if (shared && __atomic_sub_fetch(&shared->shares, 1, __ATOMIC_ACQ_REL) > 0) return;
    if (!shared || shared->has_retained) release(object);
    delete shared;
  }

  void swap(reference &other) noexcept {
    std::swap(object_, other.object_);
    std::swap(loan_, other.loan_);
  }

  Object *object_ = nullptr;
  loan *loan_ = nullptr;
};

} // namespace interop::detail

#endif
