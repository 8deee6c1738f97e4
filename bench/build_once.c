/* interop-bench-build [OPTIONS]: builds kernels/block_sum.cu on CUDA, checks the kernel, and prints the nanoseconds
 * that the build took. The rows of build_cache.c run it, so that each build is the first of a new process. */
#include <interop/interop.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { THREADS = 256 };

static const unsigned char text[] = {
#include "block_sum.cu.inc"
};

static void check(interop_status status) {
  if (status != INTEROP_OK) errx(EXIT_FAILURE, "%s", interop_last_error()->message);
}

static void check_program(interop_queue *queue, interop_program *program) {
  uint32_t sum = 0;
  interop_kernel *kernel;
  interop_buffer *buffer;
  check(interop_kernel_create(program, "sum_indices", &kernel));
  check(interop_buffer_make_from_host(&sum, 1, sizeof sum, INTEROP_READ_WRITE, &buffer));
  const interop_arg arg = interop_arg_buffer(buffer, INTEROP_READ_WRITE);
  check(interop_queue_launch(queue, kernel, &(interop_range){1, {THREADS}, {THREADS}}, 1, &arg));
  check(interop_queue_wait(queue));
  interop_buffer_release(buffer);
  interop_kernel_release(kernel);
  if (sum != THREADS * (THREADS - 1) / 2) errx(EXIT_FAILURE, "wrong result: the sum is %u", sum);
}

int main(int argc, char **argv) {
  char flags[256];
  snprintf(flags, sizeof flags, "-DTHREADS=%d %s", THREADS, argc > 1 ? argv[1] : "");
  interop_device *device;
  interop_queue *queue;
  check(interop_device_select("cuda", &device));
  check(interop_queue_create(NULL, device, 0, &queue));

  struct timespec start, end;
  interop_program *program;
  clock_gettime(CLOCK_MONOTONIC, &start);
  check(interop_program_create(interop_queue_get_context(queue), INTEROP_FORMAT_CUDA_C, text, sizeof text, flags,
                               &program));
  clock_gettime(CLOCK_MONOTONIC, &end);

  check_program(queue, program);
  interop_program_release(program);
  interop_queue_release(queue);
  printf("%ld\n", (end.tv_sec - start.tv_sec) * 1000000000 + (end.tv_nsec - start.tv_nsec));
  return EXIT_SUCCESS;
}
