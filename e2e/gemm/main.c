/* gemm [selector]: multiplies matrices that lie at odd offsets of one buffer, and checks the product and its
 * neighbours. */
#include "../vendor_test.h"
#include "gemm.h"

enum { M = 37, N = 29, K = 41 };

struct arena {
  float before, a[M][K], b[K][N], between, c[M][N], after;
};
static struct arena input, output;

static interop_buffer *view_of(interop_buffer *arena, size_t offset, size_t size) {
  interop_buffer *view = NULL;
  must(interop_buffer_view(arena, offset, size, &view));
  return view;
}

static void submit(interop_queue *queue, void *product) { must(gemm(queue, *(struct product *)product)); }

int main(int argc, char **argv) {
  /* Small whole numbers, so that every order of summing gives the same float. */
  input.before = input.between = input.after = -99;
  for (int k = 0; k < K; k++) {
    for (int i = 0; i < M; i++) input.a[i][k] = (float)((i * 7 + k * 3) % 11 - 5);
    for (int j = 0; j < N; j++) input.b[k][j] = (float)((k * 5 + j * j) % 13 - 6);
  }

  interop_queue *queue = open_queue_or_skip(argc > 1 ? argv[1] : NULL), *reader = NULL;
  must(interop_queue_create(NULL, interop_queue_get_device(queue), 0, &reader));
  interop_buffer *arena = NULL;
  must(interop_buffer_create(queue, sizeof input / sizeof(float), sizeof(float), 0, &arena));
  struct product product = {.m = M,
                            .n = N,
                            .k = K,
                            .a = view_of(arena, offsetof(struct arena, a), sizeof input.a),
                            .b = view_of(arena, offsetof(struct arena, b), sizeof input.b),
                            .c = view_of(arena, offsetof(struct arena, c), sizeof input.c)};

  /* Only the declared buffers order the reader after the vendor's kernels. */
  must(interop_queue_write(queue, arena, 0, sizeof input, &input));
  must(gemm(queue, product));
  must(interop_queue_read(reader, arena, 0, sizeof output, &output));
  must(interop_queue_wait(reader));

  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++) {
      float sum = 0;
      for (int k = 0; k < K; k++) sum += input.a[i][k] * input.b[k][j];
      expect(output.c[i][j] == sum, "the product is wrong");
    }
  expect(output.before == -99 && output.between == -99 && output.after == -99, "a neighbour of a view changed");
  expect_no_host_sync(queue, submit, &product);

  interop_buffer_release(product.a);
  interop_buffer_release(product.b);
  interop_buffer_release(product.c);
  interop_buffer_release(arena);
  interop_queue_release(reader);
  interop_queue_release(queue);
  printf("%d x %d x %d on unaligned views: exact, with no host sync\n", M, N, K);
  return 0;
}
