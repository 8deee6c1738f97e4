/* Kernels that take as long as they are told to: each word goes `steps` steps along a random sequence. */
#include <interop/dialect.h>

INTEROP_FN_HOST_ACC uint32_t busy_walk(uint32_t word, uint32_t steps) {
  for (uint32_t i = 0; i < steps; i++) word = word * 1664525U + 1013904223U;
  return word;
}

/* The weights differ, so that every input counts. Their sum is odd, so that a wrong word never comes right again. */
INTEROP_FN_HOST_ACC uint32_t busy_mix(uint32_t a, uint32_t b, uint32_t c) { return a + 2 * b + 4 * c; }

INTEROP_KERNEL void advance(INTEROP_GLOBAL uint32_t *words, uint32_t steps) {
  const size_t i = interop_global_id(0);
  words[i] = busy_walk(words[i], steps);
}

INTEROP_KERNEL void combine(INTEROP_GLOBAL uint32_t *words, INTEROP_GLOBAL const uint32_t *a,
                            INTEROP_GLOBAL const uint32_t *b, INTEROP_GLOBAL const uint32_t *c, uint32_t steps) {
  const size_t i = interop_global_id(0);
  words[i] = busy_walk(busy_mix(a[i], b[i], c[i]), steps);
}
