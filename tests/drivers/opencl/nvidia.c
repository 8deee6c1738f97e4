/* NVIDIA's vendor id, and with it the faults of that driver which the library works around. */
#include "layer.h"

#include <pthread.h>
#include <sched.h>

enum { VENDOR = 0x10de, MOST = 1024, LONGEST_ASYNCHRONOUS_WRITE = 64 << 10 };

static cl_icd_dispatch below;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the two tables */

/* Oldest first. */
static struct sub_buffer {
  cl_mem handle, parent;
  cl_buffer_region region;
} sub_buffers[MOST];

/* Their kernels are retained for good, so that no other gets their addresses. */
static struct svm_argument {
  cl_kernel kernel;
  cl_uint index;
} svm_arguments[MOST];
static int svm_argument_count;

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t capacity, void *value, size_t *total) {
  if (name == CL_DEVICE_VENDOR_ID) return answer(&(cl_uint){VENDOR}, sizeof(cl_uint), capacity, value, total);
  return below.clGetDeviceInfo(device, name, capacity, value, total);
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
                                cl_int *code) {
  cl_mem handle = below.clCreateSubBuffer(parent, flags, type, region, code);
  pthread_mutex_lock(&lock);
  require(quirks_state.sub_buffers < MOST, "too many sub-buffers");
  if (handle)
    sub_buffers[quirks_state.sub_buffers++] = (struct sub_buffer){handle, parent, *(const cl_buffer_region *)region};
  pthread_mutex_unlock(&lock);
  return handle;
}

static bool overlap(const struct sub_buffer *one, const struct sub_buffer *other) {
  return one->parent == other->parent && one->region.origin < other->region.origin + other->region.size &&
         other->region.origin < one->region.origin + one->region.size;
}

static cl_int release_memory(cl_mem handle) {
  pthread_mutex_lock(&lock);
  struct sub_buffer *found = sub_buffers, *end = sub_buffers + quirks_state.sub_buffers;
  while (found != end && found->handle != handle) found++;
  if (found != end) {
    for (const struct sub_buffer *newer = found + 1; newer != end; newer++)
      require(!overlap(found, newer), "a sub-buffer is released before a newer one that overlaps it");
    memmove(found, found + 1, (size_t)(end - found - 1) * sizeof *found);
    quirks_state.sub_buffers--;
  }
  pthread_mutex_unlock(&lock);
  return below.clReleaseMemObject(handle);
}

static bool has_been_svm(cl_kernel kernel, cl_uint index) {
  for (int i = 0; i < svm_argument_count; i++)
    if (svm_arguments[i].kernel == kernel && svm_arguments[i].index == index) return true;
  return false;
}

static cl_int set_svm_argument(cl_kernel kernel, cl_uint index, const void *pointer) {
  pthread_mutex_lock(&lock);
  if (!has_been_svm(kernel, index)) {
    require(svm_argument_count < MOST, "too many SVM arguments");
    below.clRetainKernel(kernel);
    svm_arguments[svm_argument_count++] = (struct svm_argument){kernel, index};
  }
  pthread_mutex_unlock(&lock);
  return below.clSetKernelArgSVMPointer(kernel, index, pointer);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  pthread_mutex_lock(&lock);
  require(!has_been_svm(kernel, index), "an argument that has been SVM is given a cl_mem");
  pthread_mutex_unlock(&lock);
  return below.clSetKernelArg(kernel, index, size, value);
}

static cl_kernel clone_kernel(cl_kernel kernel, cl_int *code) {
  quirks_state.clones++;
  return below.clCloneKernel(kernel, code);
}

/* The yield lets another thread in, if the library would. */
static void enter_svm(int change) {
  static atomic_int inside;
  require(atomic_fetch_add(&inside, change) + change <= 1, "two threads are in clSVMAlloc or clSVMFree");
  if (change > 0) sched_yield();
}

static void *allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  enter_svm(1);
  const bool is_refused = quirks_state.svm_refusals > 0;
  quirks_state.svm_refusals -= is_refused;
  void *pointer = is_refused ? NULL : below.clSVMAlloc(context, flags, size, alignment);
  enter_svm(-1);
  return pointer;
}

static void free_svm(cl_context context, void *pointer) {
  enter_svm(1);
  below.clSVMFree(context, pointer);
  enter_svm(-1);
}

static cl_int fill_svm(cl_command_queue queue, void *to, const void *pattern, size_t pattern_size, size_t size,
                       cl_uint wait_count, const cl_event *waits, cl_event *event) {
  require(false, "clEnqueueSVMMemFill leaks its queue and context");
  return below.clEnqueueSVMMemFill(queue, to, pattern, pattern_size, size, wait_count, waits, event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem from, cl_bool blocks, size_t offset, size_t size, void *to,
                          cl_uint wait_count, const cl_event *waits, cl_event *event) {
  (void)blocks;
  return below.clEnqueueReadBuffer(queue, from, CL_TRUE, offset, size, to, wait_count, waits, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem to, cl_bool blocks, size_t offset, size_t size,
                           const void *from, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return below.clEnqueueWriteBuffer(queue, to, blocks || size > LONGEST_ASYNCHRONOUS_WRITE, offset, size, from,
                                    wait_count, waits, event);
}

void act_as_nvidia(cl_icd_dispatch *table) {
  below = *table;
  table->clGetDeviceInfo = get_device_info;
  table->clCreateSubBuffer = create_sub_buffer;
  table->clReleaseMemObject = release_memory;
  table->clSetKernelArgSVMPointer = set_svm_argument;
  table->clSetKernelArg = set_argument;
  table->clCloneKernel = clone_kernel;
  table->clSVMAlloc = allocate_svm;
  table->clSVMFree = free_svm;
  table->clEnqueueSVMMemFill = fill_svm;
  table->clEnqueueReadBuffer = read_buffer;
  table->clEnqueueWriteBuffer = write_buffer;
}
