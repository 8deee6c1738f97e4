/* The step that libinterop, SYCL and OpenMP take in turn. This file is portable kernel text and host code at once. */
#include <interop/dialect.h>

/* The result shows the order of the steps. */
INTEROP_FN_HOST_ACC uint32_t mixed(uint32_t number, uint32_t salt) { return number * 31 + salt; }

/* Takes milliseconds between its caller's read and write, so two steps that overlap lose one result. The compiler
 * can't tell that xorshift never reaches 0. */
INTEROP_FN_HOST_ACC uint32_t slowly_mixed(uint32_t number, uint32_t salt) {
  uint32_t state = number | 1;
  for (int round = 0; round < 200000; round++) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
  }
  return state ? mixed(number, salt) : 0;
}

INTEROP_KERNEL void mix_in(INTEROP_GLOBAL uint32_t *numbers, uint32_t salt) {
  numbers[interop_global_id(0)] = slowly_mixed(numbers[interop_global_id(0)], salt);
}

/* `lowest` is the matrix's element at the lowest address, and `origin` the index from there of row 0, column 0. */
INTEROP_KERNEL void mix_into_matrix(INTEROP_GLOBAL uint32_t *lowest, int64_t origin, int64_t row_stride,
                                    int64_t column_stride, uint32_t salt) {
  const int64_t row = (int64_t)interop_global_id(1), column = (int64_t)interop_global_id(0);
  const int64_t at = origin + row * row_stride + column * column_stride;
  lowest[at] = slowly_mixed(lowest[at], salt);
}
