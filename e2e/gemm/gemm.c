#include "gemm.h"

#ifdef HAS_CUBLAS
#include <cublas_v2.h>
#include <interop/cuda.h>

static void destroy_cublas(void *handle) { cublasDestroy(handle); }

/* One handle for each queue, made on first use. In a callback the queue's context is current, as cuBLAS needs. */
static cublasHandle_t get_cublas(interop_queue *queue) {
  static const char key = 0;
  cublasHandle_t handle = interop_queue_get_attachment(queue, &key);
  CUstream stream = NULL;
  if (handle) return handle;
  if (interop_cuda_queue_get_native(queue, &stream) || cublasCreate(&handle)) return NULL;
  if (cublasSetStream(handle, stream) || interop_queue_set_attachment(queue, &key, handle, destroy_cublas)) {
    cublasDestroy(handle);
    return NULL;
  }
  return handle;
}

static int run_cublas(interop_queue *queue, const struct product *p) {
  cublasHandle_t handle = get_cublas(queue);
  const float one = 1, zero = 0, *a = NULL, *b = NULL;
  float *c = NULL;
  if (!handle || interop_cuda_buffer_get_native(p->a, queue, INTEROP_READ, &a) ||
      interop_cuda_buffer_get_native(p->b, queue, INTEROP_READ, &b) ||
      interop_cuda_buffer_get_native(p->c, queue, INTEROP_WRITE, &c))
    return -1;
  /* cuBLAS is column-major, and the transpose of a b is b' a'. */
  return (int)cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, p->n, p->m, p->k, &one, b, p->n, a, p->k, &zero, c, p->n);
}
#endif

#ifdef HAS_CLBLAST
#include <interop/opencl.h> /* first, since it sets CL_TARGET_OPENCL_VERSION */

#include <clblast_c.h>

/* CLBlast takes an offset beside each cl_mem, so a view needs no sub-buffer and may start at any float. */
static int run_clblast(interop_queue *queue, const struct product *p) {
  cl_command_queue native = NULL;
  cl_mem a = NULL, b = NULL, c = NULL;
  size_t a_offset = 0, b_offset = 0, c_offset = 0;
  if (interop_opencl_queue_get_native(queue, &native) ||
      interop_opencl_buffer_get_native(p->a, queue, INTEROP_READ, &a, &a_offset) ||
      interop_opencl_buffer_get_native(p->b, queue, INTEROP_READ, &b, &b_offset) ||
      interop_opencl_buffer_get_native(p->c, queue, INTEROP_WRITE, &c, &c_offset))
    return -1;
  if ((a_offset | b_offset | c_offset) % sizeof(float)) return CLBlastInvalidValue;
  return CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, p->m, p->n, p->k, 1, a,
                      a_offset / sizeof(float), p->k, b, b_offset / sizeof(float), p->n, 0, c, c_offset / sizeof(float),
                      p->n, &native, NULL);
}
#endif

static int run(interop_queue *queue, __attribute__((unused)) void *product) {
  switch (interop_queue_get_backend(queue)) {
#ifdef HAS_CUBLAS
  case INTEROP_BACKEND_CUDA: return run_cublas(queue, product);
#endif
#ifdef HAS_CLBLAST
  case INTEROP_BACKEND_OPENCL: return run_clblast(queue, product);
#endif
  default: return -1;
  }
}

interop_status gemm(interop_queue *queue, struct product product) {
  const interop_callback callback = {.run = run, .closure = &product, .closure_size = sizeof product};
  const interop_arg buffers[] = {interop_arg_buffer(product.a, INTEROP_READ),
                                 interop_arg_buffer(product.b, INTEROP_READ),
                                 interop_arg_buffer(product.c, INTEROP_WRITE)};
  return interop_queue_native_command(queue, &callback, 3, buffers);
}
