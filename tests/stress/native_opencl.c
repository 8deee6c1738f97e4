#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "native.h"

#include <interop/opencl.h>
#include <stdlib.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                                                   \
  X(clCreateCommandQueue) X(clReleaseCommandQueue) X(clFinish) X(clCreateBuffer) X(clReleaseMemObject)                 \
  X(clEnqueueFillBuffer) X(clEnqueueCopyBuffer) X(clEnqueueReadBuffer) X(clEnqueueMarkerWithWaitList) X(clReleaseEvent) \
  X(clEnqueueWriteBuffer) X(clGetDeviceInfo) X(clSVMAlloc) X(clSVMFree) X(clEnqueueSVMMemcpy)
/* clang-format on */
static struct { FUNCTIONS(NATIVE_MEMBER) } driver;

static void load(void) {
  const char *library = "libOpenCL.so.1";
  FUNCTIONS(NATIVE_FIND)
}

/* A place in a cl_mem, or an address. Drivers that have Intel's unified shared memory take it in the SVM calls too. */
struct location {
  cl_mem memory;
  size_t offset;
  char *address;
};

static interop_status locate(interop_queue *queue, struct region region, struct location *location) {
  const size_t start = region.offset * sizeof(uint32_t);
  const interop_status status =
      interop_opencl_buffer_get_native(region.buffer, queue, region.access, &location->memory, &location->offset);
  location->offset += start;
  if (status != INTEROP_ERROR_UNSUPPORTED) return status;
  void *pointer = NULL;
  TRY(interop_opencl_buffer_get_pointer(region.buffer, queue, region.access, &pointer));
  location->address = (char *)pointer + start;
  return INTEROP_OK;
}

static void read_now(cl_command_queue queue, struct location from, void *words, size_t size) {
  if (from.address)
    NATIVE_CHECK(driver.clEnqueueSVMMemcpy(queue, CL_TRUE, words, from.address, size, 0, NULL, NULL));
  else
    NATIVE_CHECK(driver.clEnqueueReadBuffer(queue, from.memory, CL_TRUE, from.offset, size, words, 0, NULL, NULL));
}

static void write_now(cl_command_queue queue, struct location to, const void *words, size_t size) {
  if (to.address)
    NATIVE_CHECK(driver.clEnqueueSVMMemcpy(queue, CL_TRUE, to.address, words, size, 0, NULL, NULL));
  else
    NATIVE_CHECK(driver.clEnqueueWriteBuffer(queue, to.memory, CL_TRUE, to.offset, size, words, 0, NULL, NULL));
}

static void copy(cl_command_queue queue, struct location to, struct location from, size_t size) {
  if (to.address && from.address) {
    NATIVE_CHECK(driver.clEnqueueSVMMemcpy(queue, CL_FALSE, to.address, from.address, size, 0, NULL, NULL));
  } else if (!to.address && !from.address) {
    NATIVE_CHECK(
        driver.clEnqueueCopyBuffer(queue, from.memory, to.memory, from.offset, to.offset, size, 0, NULL, NULL));
  } else {
    /* No call copies between a cl_mem and an address. */
    void *words = allocate_zeroed(size, 1);
    read_now(queue, from, words, size);
    write_now(queue, to, words, size);
    free(words);
  }
}

/* On NVIDIA's driver clEnqueueSVMMemFill leaks the queue and its context. */
static void fill_address(cl_command_queue queue, struct location to, size_t count, uint32_t value) {
  uint32_t *words = allocate_zeroed(count, sizeof value);
  for (size_t i = 0; i < count; i++) words[i] = value;
  write_now(queue, to, words, count * sizeof value);
  free(words);
}

static interop_status enqueue(interop_queue *queue, struct region to, struct region from, size_t count,
                              uint32_t value) {
  cl_command_queue native = NULL;
  struct location target = {0}, source = {0};
  const size_t size = count * sizeof value;
  TRY(interop_opencl_queue_get_native(queue, &native));
  TRY(locate(queue, to, &target));
  if (from.buffer) TRY(locate(queue, from, &source));
  if (from.buffer)
    copy(native, target, source, size);
  else if (target.address)
    fill_address(native, target, count, value);
  else
    NATIVE_CHECK(
        driver.clEnqueueFillBuffer(native, target.memory, &value, sizeof value, target.offset, size, 0, NULL, NULL));
  return INTEROP_OK;
}

static interop_status finish(interop_queue *queue) {
  cl_command_queue native = NULL;
  TRY(interop_opencl_queue_get_native(queue, &native));
  NATIVE_CHECK(driver.clFinish(native));
  return INTEROP_OK;
}

static cl_context context_of(const struct site *site) {
  cl_context context = NULL;
  MUST(interop_opencl_context_get_native(site->context, &context));
  return context;
}

static void *create_queue(const struct site *site, bool out_of_order) {
  cl_device_id device = NULL;
  MUST(interop_opencl_device_get_native(site->device, &device));
  const cl_command_queue_properties properties = out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
  cl_int code = CL_SUCCESS;
  cl_command_queue native = driver.clCreateCommandQueue(context_of(site), device, properties, &code);
  if (code == CL_INVALID_QUEUE_PROPERTIES) native = driver.clCreateCommandQueue(context_of(site), device, 0, &code);
  native_check(code, "clCreateCommandQueue");
  return native;
}

static void destroy_queue(const struct site *site, void *native) {
  (void)site;
  NATIVE_CHECK(driver.clReleaseCommandQueue(native));
}

static interop_status adopt_queue(const struct site *site, void *native, interop_ownership ownership,
                                  interop_queue **queue) {
  return interop_opencl_queue_make_from_native(site->context, native, ownership, queue);
}

static void *allocate(const struct site *site, const uint32_t *words, size_t count) {
  cl_int code = CL_SUCCESS;
  cl_mem memory =
      driver.clCreateBuffer(context_of(site), CL_MEM_COPY_HOST_PTR, count * sizeof *words, (void *)words, &code);
  native_check(code, "clCreateBuffer");
  return memory;
}

static void read_and_free(const struct site *site, void *native, uint32_t *words, size_t count) {
  cl_command_queue queue = create_queue(site, false);
  read_now(queue, (struct location){.memory = native}, words, count * sizeof *words);
  destroy_queue(site, queue);
  NATIVE_CHECK(driver.clReleaseMemObject(native));
}

static interop_status adopt_buffer(interop_queue *queue, void *native, size_t count, uint32_t access,
                                   interop_ownership ownership, interop_buffer **buffer) {
  (void)count;
  return interop_opencl_buffer_make_from_native(queue, native, access, ownership, buffer);
}

static bool has_svm(interop_device *device) {
  cl_device_id native = NULL;
  cl_device_svm_capabilities abilities = 0;
  MUST(interop_opencl_device_get_native(device, &native));
  return driver.clGetDeviceInfo(native, CL_DEVICE_SVM_CAPABILITIES, sizeof abilities, &abilities, NULL) == CL_SUCCESS &&
         abilities;
}

static void *allocate_svm(const struct site *site, const uint32_t *words, size_t count) {
  void *address = NULL;
  /* NVIDIA's driver refuses some calls that race with another thread's. */
  for (int i = 0; !address && i < 64; i++)
    address = driver.clSVMAlloc(context_of(site), CL_MEM_READ_WRITE, count * sizeof *words, 0);
  if (!address) die("the test's own clSVMAlloc failed");
  cl_command_queue queue = create_queue(site, false);
  write_now(queue, (struct location){.address = address}, words, count * sizeof *words);
  destroy_queue(site, queue);
  return address;
}

static void read_and_free_svm(const struct site *site, void *native, uint32_t *words, size_t count) {
  cl_command_queue queue = create_queue(site, false);
  read_now(queue, (struct location){.address = native}, words, count * sizeof *words);
  destroy_queue(site, queue);
  driver.clSVMFree(context_of(site), native);
}

static interop_status adopt_svm(interop_queue *queue, void *native, size_t count, uint32_t access,
                                interop_ownership ownership, interop_buffer **buffer) {
  return interop_opencl_buffer_make_from_pointer(queue, native, count * sizeof(uint32_t), access, ownership, buffer);
}

static interop_status record_event(const struct site *site, interop_queue *queue, interop_event **event) {
  cl_command_queue native_queue = NULL;
  cl_event native = NULL;
  TRY(interop_opencl_queue_get_native(queue, &native_queue));
  NATIVE_CHECK(driver.clEnqueueMarkerWithWaitList(native_queue, 0, NULL, &native));
  const interop_status status = interop_opencl_event_make_from_native(site->context, native, INTEROP_TRANSFER, event);
  if (status != INTEROP_OK) NATIVE_CHECK(driver.clReleaseEvent(native));
  return status;
}

const struct native_api native_opencl = {load,
                                         enqueue,
                                         finish,
                                         create_queue,
                                         destroy_queue,
                                         adopt_queue,
                                         {allocate, read_and_free, adopt_buffer},
                                         record_event,
                                         .has_svm = has_svm,
                                         .svm = {allocate_svm, read_and_free_svm, adopt_svm}};
