/* What the tests of vendor libraries share. */
#ifndef E2E_VENDOR_TEST_H
#define E2E_VENDOR_TEST_H

#include <interop/interop.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_SKIPPED = 77 };

static inline void expect(bool condition, const char *failure) {
  if (condition) return;
  fprintf(stderr, "FAILED: %s\n", failure);
  exit(EXIT_FAILURE);
}

static inline void must(interop_status status) { expect(status == INTEROP_OK, interop_last_error()->message); }

static inline interop_queue *open_queue_or_skip(const char *selector) {
  interop_device *device = NULL;
  const interop_status status = interop_device_select(selector, &device);
  if (status == INTEROP_ERROR_UNAVAILABLE) {
    printf("skipped: %s\n", interop_last_error()->message);
    exit(EXIT_SKIPPED);
  }
  must(status);
  printf("%s: %s\n", interop_device_get_info(device)->selector, interop_device_get_info(device)->name);
  interop_queue *queue = NULL;
  must(interop_queue_create(NULL, device, 0, &queue));
  return queue;
}

/* `submit` must return while a kernel ahead of it still runs. The kernel grows until that is seen, so a slow host
 * passes too, and a call that synchronizes never does. */
static inline void expect_no_host_sync(interop_queue *queue, void (*submit)(interop_queue *, void *), void *data) {
  static const char source[] = "INTEROP_KERNEL void spin(INTEROP_GLOBAL uint32_t *out, uint32_t steps) {\n"
                               "  uint32_t x = steps;\n"
                               "  for (uint32_t i = 0; i < steps; i++) x = (x ^ (x >> 7)) * 31u + i;\n"
                               "  *out = x;\n"
                               "}\n";
  interop_program *program = NULL;
  interop_kernel *spin = NULL;
  interop_buffer *out = NULL;
  must(interop_program_create(interop_queue_get_context(queue), INTEROP_FORMAT_PORTABLE, source, sizeof source - 1,
                              NULL, &program));
  must(interop_kernel_create(program, "spin", &spin));
  must(interop_buffer_create(queue, 1, sizeof(uint32_t), 0, &out));

  bool finished = true;
  for (uint32_t steps = 1U << 22; finished && steps <= 1U << 28; steps *= 4) {
    const interop_range one = {1, {1, 1, 1}, {1, 1, 1}};
    const interop_arg args[] = {interop_arg_buffer(out, INTEROP_WRITE), interop_arg_value(&steps, sizeof steps)};
    interop_event *spun = NULL;
    must(interop_queue_launch(queue, spin, &one, 2, args));
    must(interop_queue_record_event(queue, &spun));
    submit(queue, data);
    must(interop_event_query(spun, &finished));
    must(interop_queue_wait(queue));
    interop_event_release(spun);
  }
  expect(!finished, "the call waited for the device");
  interop_buffer_release(out);
  interop_kernel_release(spin);
  interop_program_release(program);
}

#endif
