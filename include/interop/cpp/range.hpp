/** @file
 *  The shapes of launches and of box copies. */
#ifndef INTEROP_CPP_RANGE_HPP
#define INTEROP_CPP_RANGE_HPP

#include <interop/cpp/parameters.hpp>

namespace interop {

/** The work-items of a launch. The first dimension varies fastest, unlike in SYCL. */
class range {
public:
  /** One dimension. */
  explicit range(detail::natural x) : range_{1, {x.get("the range's x"), 0, 0}, {0, 0, 0}} {}
  /** Two dimensions. */
  range(detail::natural x, detail::natural y)
      : range_{2, {x.get("the range's x"), y.get("the range's y"), 0}, {0, 0, 0}} {}
  /** Three dimensions. */
  range(detail::natural x, detail::natural y, detail::natural z)
      : range_{3, {x.get("the range's x"), y.get("the range's y"), z.get("the range's z")}, {0, 0, 0}} {}
  /** From the C struct. */
  explicit range(const interop_range &shape) noexcept : range_(shape) {}

  /** The same work-items in groups of this shape, which must divide them. Without one, the library chooses. */
  [[nodiscard]] range with_group(detail::natural x, detail::natural y = 1, detail::natural z = 1) const {
    range grouped = *this;
    grouped.range_.group[0] = x.get("the group's x");
    grouped.range_.group[1] = y.get("the group's y");
    grouped.range_.group[2] = z.get("the group's z");
    return grouped;
  }
  /** Rounded up to whole groups, for a kernel that checks its own bounds. */
  [[nodiscard]] range rounded_up() const {
    range rounded = *this;
    check(interop_range_round_up(&rounded.range_));
    return rounded;
  }

  /** The C struct. */
  const interop_range &get() const noexcept { return range_; }

private:
  interop_range range_;
};

/** Where one side of queue::copy_box() lies in its buffer. All in elements. */
struct box {
  size_t offset = 0;      /**< Of the first row. */
  size_t row_pitch = 0;   /**< From the start of one row to that of the next. 0 means packed. */
  size_t slice_pitch = 0; /**< The same for slices. */
};

/** How much queue::copy_box() copies. */
struct extent {
  size_t columns = 0; /**< Elements in a row. */
  size_t rows = 1;    /**< Rows in a slice. */
  size_t slices = 1;  /**< Slices. */
};

} // namespace interop

#endif
