/* What docs/dialect.md says to write in place of the parts of C that some compiler refuses. dialect_edges.c runs it,
 * and tests/tools/test_dialect.py gives it to the real compilers. */

/* NOLINTBEGIN: the forms are the point. */
/* clang-format off */
ON_BOTH_SIDES(advised_forms,
  enum color { RED, GREEN };
  struct point { int x, y; };
  struct shape { enum color color; struct point corner; };
  INTEROP_CONSTANT int primes[3] = {2, 3, 5};
  INTEROP_FN_ACC int own_value(const int *at) { return *at; }
  INTEROP_FN_ACC int buffers_value(INTEROP_GLOBAL const int *at) { return *at; }

  /* Each of the first twelve words gets its number, from 1 on. */
  INTEROP_KERNEL void use_forms(INTEROP_GLOBAL int *out, uint64_t size, uint32_t flag) {
    const int one = (int)flag;
    struct point variable = {1, 2};
    const struct point *address = &variable;
    const int array[] = {0, 2};
    const struct shape nested = {GREEN, {3, 4}}, zeroed = {RED};
    int counter = RED;
    volatile struct point shared = {6, 0};
    const struct point copy = {shared.x, shared.y};
    const char bases[] = "ACGT";
    INTEROP_CONSTANT_POINTER char *literal = "ACGT";
    const void *untyped = &one;
    counter++;
    out[0] = address->x;
    out[1] = array[one];
    out[2] = nested.corner.x;
    out[3] = 4 + zeroed.corner.y;
    out[4] = 4 + ((enum color)counter == GREEN);
    out[5] = copy.x;
    out[6] = (int)sizeof bases + 'E' - bases[one];
    out[7] = 'K' - literal[one];
    out[8] = 8 + *(const int *)untyped;
    out[9] = own_value(&one) + buffers_value(out + 8);
    out[10] = 8 + primes[one];
    out[11] = (int)(size >> 32);
  }

  /* What needs no #include. */
  INTEROP_KERNEL void use_library(INTEROP_GLOBAL float *out, float x) {
    const size_t sizes = sizeof(int8_t) + sizeof(uint8_t) + sizeof(int16_t) + sizeof(uint16_t) + sizeof(int32_t) +
                         sizeof(uint32_t) + sizeof(int64_t) + sizeof(uint64_t);
    *out = sqrtf(x) + fabsf(x) + fminf(x, 1) + fmaxf(x, 1) + fmaf(x, 2, 3) + fmodf(x, 3) + floorf(x) + ceilf(x) +
           roundf(x) + expf(x) + logf(x) + powf(x, 2) + sinf(x) + cosf(x) + tanf(x) + tanhf(x) + atan2f(x, 1) + (float)sizes;
  }
)
/* clang-format on */
/* NOLINTEND */
