#include <interop/dialect.h>

/* The result depends on every earlier turn, so a lost or repeated one shows. */
INTEROP_FN_HOST_ACC uint32_t next_word(uint32_t word, uint32_t index, uint32_t turn) { return 3 * word + index + turn; }

INTEROP_KERNEL void advance(INTEROP_GLOBAL uint32_t *words, uint32_t turn) {
  const uint32_t index = (uint32_t)interop_global_id(0);
  words[index] = next_word(words[index], index, turn);
}
