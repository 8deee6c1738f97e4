/* Target regions of OpenMP and kernels of libinterop take turns on OpenMP's memory and on the queue of `omp interop`.
 */
#include "../sycl/kernels.h"
#include "../vendor_test.h"
#include "common/example.h"

#include <interop/opencl.h>
#include <omp.h>

enum { COUNT = 256 };

static omp_interop_t stream = omp_interop_none;
static interop_queue *queue, *elsewhere;
static interop_kernel *kernel, *kernel_elsewhere;

static void set_start(uint32_t *numbers) {
  for (uint32_t i = 0; i < COUNT; i++) numbers[i] = 1000 + i;
}

/* The steps have mixed in the salts 1, 2, 3 and so on. */
static void expect_steps(const char *name, const uint32_t *actual, uint32_t steps) {
  uint32_t expected[COUNT];
  set_start(expected);
  for (size_t i = 0; i < COUNT; i++) {
    for (uint32_t salt = 1; salt <= steps; salt++) expected[i] = mixed(expected[i], salt);
    if (actual[i] != expected[i]) errx(EXIT_FAILURE, "%s: number %zu is %u, not %u", name, i, actual[i], expected[i]);
  }
  printf("%s: all numbers are right after %u steps\n", name, steps);
}

/* Enqueues a step on OpenMP's memory and returns. From `elsewhere`, the release sends the numbers home. */
static void launch(interop_queue *on, interop_kernel *step, uint32_t *device_pointer, uint32_t salt) {
  interop_buffer *buffer;
  CHECK(interop_opencl_buffer_make_from_pointer(queue, device_pointer, COUNT * sizeof(uint32_t), INTEROP_READ_WRITE,
                                                INTEROP_BORROW, &buffer));
  const interop_arg args[] = {interop_arg_buffer(buffer, INTEROP_READ_WRITE), interop_arg_value(&salt, sizeof salt)};
  CHECK(interop_queue_launch(on, step, &(interop_range){.dimensions = 1, .global = {COUNT}}, 2, args));
  interop_buffer_release(buffer);
}

static void use_a_mapped_array(void) {
  uint32_t storage[COUNT], *numbers = storage;
  set_start(numbers);
#pragma omp target data map(tofrom : numbers [0:COUNT])
  for (uint32_t salt = 1; salt <= 3; salt += 2) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < COUNT; i++) numbers[i] = slowly_mixed(numbers[i], salt);

#pragma omp target data use_device_ptr(numbers)
    {
      expect(numbers != storage, "OpenMP gave the host's address for the device's");
      launch(queue, kernel, numbers, salt + 1);
    }
#pragma omp interop use(stream)
  }
  expect_steps("a mapped array", numbers, 4);
}

/* The regions are deferred tasks here, so `depend` has to hold the host back until they have finished. */
static void use_allocated_memory(const char *name, interop_queue *on, interop_kernel *step) {
  const int device = omp_get_default_device(), host = omp_get_initial_device();
  uint32_t numbers[COUNT], *data = omp_target_alloc(sizeof numbers, device);
  set_start(numbers);
  expect(data && omp_target_memcpy(data, numbers, sizeof numbers, 0, 0, device, host) == 0, "the upload failed");
#pragma omp parallel num_threads(2)
#pragma omp single
  for (uint32_t salt = 1; salt <= 3; salt += 2) {
#pragma omp target teams distribute parallel for is_device_ptr(data) nowait depend(inout : data)
    for (int i = 0; i < COUNT; i++) data[i] = slowly_mixed(data[i], salt);

#pragma omp interop use(stream) depend(inout : data)
    launch(on, step, data, salt + 1);
#pragma omp interop use(stream) depend(inout : data)
  }
  expect(omp_target_memcpy(numbers, data, sizeof numbers, 0, 0, host, device) == 0, "the download failed");
  expect_steps(name, numbers, 4);
  omp_target_free(data, device);
}

static int skip(const char *reason) {
  printf("skipped: %s\n", reason);
  return EXIT_SKIPPED;
}

int main(void) {
  if (omp_get_num_devices() == 0) return skip("OpenMP has no device; install intel-opencl-rt");
#pragma omp interop init(prefer_type("opencl"), targetsync : stream)
  if (omp_get_interop_int(stream, omp_ipr_fr_id, NULL) != omp_ifr_opencl)
    return skip("OpenMP's device isn't OpenCL's; set LIBOMPTARGET_PLUGIN=opencl");

  cl_command_queue native = omp_get_interop_ptr(stream, omp_ipr_targetsync, NULL);
  CHECK(interop_opencl_queue_make_from_native(NULL, native, INTEROP_BORROW, &queue));
  kernel = create_kernel(queue, "mix_in");
  /* The device's default context isn't OpenMP's. */
  CHECK(interop_queue_create(NULL, interop_queue_get_device(queue), 0, &elsewhere));
  kernel_elsewhere = create_kernel(elsewhere, "mix_in");
  puts(interop_device_get_info(interop_queue_get_device(queue))->name);

  use_a_mapped_array();
  use_allocated_memory("omp_target_alloc", queue, kernel);
  use_allocated_memory("the same, by way of another context", elsewhere, kernel_elsewhere);

  CHECK(interop_queue_wait(elsewhere));
  CHECK(interop_queue_wait(queue));
  interop_kernel_release(kernel_elsewhere);
  interop_kernel_release(kernel);
  interop_queue_release(elsewhere);
  interop_queue_release(queue);
#pragma omp interop destroy(stream)
  return EXIT_SUCCESS;
}
