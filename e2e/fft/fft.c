#include "fft.h"

#include <stdlib.h>

struct transform {
  const struct fft *fft;
  interop_buffer *signal;
};

#ifdef HAS_CUFFT
#include <cufft.h>
#include <interop/cuda.h>

static void destroy_cufft(void *plan) {
  cufftDestroy(*(cufftHandle *)plan);
  free(plan);
}

static cufftHandle *get_cufft(interop_queue *queue, const struct fft *fft) {
  cufftHandle *plan = interop_queue_get_attachment(queue, fft);
  if (plan) return plan;
  CUstream stream = NULL;
  plan = malloc(sizeof *plan);
  if (!plan || interop_cuda_queue_get_native(queue, &stream) || cufftPlan1d(plan, fft->length, CUFFT_C2C, 1)) {
    free(plan);
    return NULL;
  }
  if (cufftSetStream(*plan, stream) || interop_queue_set_attachment(queue, fft, plan, destroy_cufft)) {
    destroy_cufft(plan);
    return NULL;
  }
  return plan;
}

static int run_cufft(interop_queue *queue, const struct transform *transform) {
  const cufftHandle *plan = get_cufft(queue, transform->fft);
  cufftComplex *signal = NULL;
  if (!plan || interop_cuda_buffer_get_native(transform->signal, queue, INTEROP_READ_WRITE, &signal)) return -1;
  return (int)cufftExecC2C(*plan, signal, signal, CUFFT_FORWARD);
}
#endif

#ifdef HAS_VKFFT
#include <interop/opencl.h> /* first, since it sets CL_TARGET_OPENCL_VERSION */

#define VKFFT_BACKEND 3 /* OpenCL */
#include <vkFFT.h>

/* VkFFT keeps the addresses of the handles that it is given. */
struct vkfft {
  VkFFTApplication application;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_mem signal;
};

static void destroy_vkfft(void *plan) {
  deleteVkFFT(&((struct vkfft *)plan)->application);
  free(plan);
}

static struct vkfft *get_vkfft(interop_queue *queue, const struct fft *fft) {
  struct vkfft *plan = interop_queue_get_attachment(queue, fft);
  if (plan) return plan;
  plan = calloc(1, sizeof *plan);
  if (!plan) return NULL;
  const VkFFTConfiguration configuration = {
      .FFTdim = 1, .size = {fft->length}, .makeForwardPlanOnly = 1, .device = &plan->device, .context = &plan->context};
  if (interop_opencl_device_get_native(interop_queue_get_device(queue), &plan->device) ||
      interop_opencl_context_get_native(interop_queue_get_context(queue), &plan->context) ||
      interop_opencl_queue_get_native(queue, &plan->queue) || initializeVkFFT(&plan->application, configuration)) {
    free(plan);
    return NULL;
  }
  if (interop_queue_set_attachment(queue, fft, plan, destroy_vkfft)) {
    destroy_vkfft(plan);
    return NULL;
  }
  return plan;
}

static int run_vkfft(interop_queue *queue, const struct transform *transform) {
  enum { FORWARD = -1 };
  struct vkfft *plan = get_vkfft(queue, transform->fft);
  if (!plan || interop_opencl_buffer_get_native(transform->signal, queue, INTEROP_READ_WRITE, &plan->signal, NULL))
    return -1;
  VkFFTLaunchParams launch = {.commandQueue = &plan->queue, .buffer = &plan->signal};
  return (int)VkFFTAppend(&plan->application, FORWARD, &launch);
}
#endif

static int run(interop_queue *queue, __attribute__((unused)) void *transform) {
  switch (interop_queue_get_backend(queue)) {
#ifdef HAS_CUFFT
  case INTEROP_BACKEND_CUDA: return run_cufft(queue, transform);
#endif
#ifdef HAS_VKFFT
  case INTEROP_BACKEND_OPENCL: return run_vkfft(queue, transform);
#endif
  default: return -1;
  }
}

interop_status fft_forward(interop_queue *queue, const struct fft *fft, interop_buffer *signal) {
  struct transform transform = {fft, signal};
  const interop_callback callback = {.run = run, .closure = &transform, .closure_size = sizeof transform};
  const interop_arg buffer = interop_arg_buffer(signal, INTEROP_READ_WRITE);
  return interop_queue_native_command(queue, &callback, 1, &buffer);
}
