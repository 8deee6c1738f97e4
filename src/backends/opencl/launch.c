#include "backends/opencl/enqueue.h"

#include <stdlib.h>
#include <string.h>

enum { NEEDS_VARIANT = INT32_MAX }; /* no driver's error */

/* On NVIDIA's driver (580), a kernel's argument that has once been SVM never takes a cl_mem again. So there the kernel
 * itself gets no SVM, and has a clone for each pattern of arguments that are. A function's `state` lists them. */
struct variant {
  struct variant *next;
  cl_kernel kernel;
  bool is_svm[INTEROP_MAX_ARGS];
};

__attribute__((noinline)) static interop_status find_variant(const struct launch *launch, cl_kernel *kernel) {
  struct variant wanted = {.next = launch->function->state}, *found = wanted.next;
  for (size_t i = 0; i < launch->count; i++) wanted.is_svm[i] = launch->args[i].kind == OPENCL_SVM;
  while (found && memcmp(found->is_svm, wanted.is_svm, launch->count) != 0) found = found->next;
  if (!found) {
    if (!(found = malloc(sizeof *found))) return FAIL_NO_MEMORY();
    cl_int code;
    wanted.kernel = cl.CloneKernel(launch->native, &code);
    TRY_ELSE(opencl_check("clCloneKernel", code), free(found));
    *found = wanted;
    launch->function->state = found;
  }
  *kernel = found->kernel;
  return INTEROP_OK;
}

void opencl_destroy_variants(const struct function *function) {
  for (struct variant *variant = function->state, *next; variant; variant = next) {
    next = variant->next;
    cl.ReleaseKernel(variant->kernel);
    free(variant);
  }
}

__attribute__((cold)) static interop_status refuse_argument(const interop_arg *arg, cl_uint index, cl_int code) {
  const interop_status status = opencl_check("clSetKernelArg", code);
  const bool is_buffer = arg->kind != INTEROP_ARG_VALUE && arg->kind != INTEROP_ARG_LOCAL;
  return FAIL_NATIVE(status, INTEROP_BACKEND_OPENCL, code,
                     "args[%u], of size %zu, doesn't suit that argument of the kernel: %s", index,
                     is_buffer ? sizeof(cl_mem) : arg->size, interop_last_error()->message);
}

static cl_int set_other_argument(const struct place *place, const struct launch *launch, cl_kernel kernel,
                                 cl_uint index) {
  const interop_arg *arg = &launch->args[index];
  if (LIKELY(arg->kind < FIRST_ADDRESS_KIND)) return cl.SetKernelArg(kernel, index, arg->size, arg->data);
  if (arg->kind == OPENCL_USM) return opencl_device_of(place)->usm.set_argument(kernel, index, arg->data);
  if (opencl_device_of(place)->keeps_svm_arguments && kernel == launch->native) return NEEDS_VARIANT;
  return cl.SetKernelArgSVMPointer(kernel, index, arg->data);
}

/* Gives the kernel that has them. Needs the function's lock. */
static ALWAYS_INLINE interop_status set_arguments(const struct place *place, const struct launch *launch,
                                                  cl_kernel *kernel) {
  *kernel = launch->native;
  for (cl_uint i = 0, count = (cl_uint)launch->count; i < count;) {
    const interop_arg *arg = &launch->args[i];
    const cl_int code = LIKELY(arg->kind == INTEROP_ARG_BUFFER)
                            ? cl.SetKernelArg(*kernel, i, sizeof(cl_mem), &arg->data)
                            : set_other_argument(place, launch, *kernel, i);
    if (LIKELY(code == CL_SUCCESS)) {
      i++;
      continue;
    }
    if (code != NEEDS_VARIANT) return refuse_argument(arg, i, code);
    TRY(find_variant(launch, kernel));
    i = 0;
  }
  return INTEROP_OK;
}

HOT interop_status opencl_launch(struct stream *stream, const struct launch *launch) {
  cl_kernel kernel;
  lock_take(launch->function->handle_lock);
  interop_status status = set_arguments(stream->place, launch, &kernel);
  if (status == INTEROP_OK)
    status = ENQUEUE(stream, NDRangeKernel, kernel, launch->dimensions, NULL, launch->global,
                     launch->group[0] ? launch->group : NULL);
  lock_drop(launch->function->handle_lock);
  return status;
}

interop_status opencl_launch_check(const struct place *place, const struct launch *launch) {
  cl_kernel kernel;
  return UNDER_LOCK(launch->function->handle_lock, set_arguments(place, launch, &kernel));
}
