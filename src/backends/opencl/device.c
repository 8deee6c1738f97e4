#include "backends/opencl/driver.h"

#include "base/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 32, MAX_DEVICES = 256, MAX_SUBGROUP_SIZES = 16, NVIDIA = 0x10de };

/* From cl_nv_device_attribute_query, which the Khronos headers have only in part. */
enum { NV_PCI_BUS = 0x4008, NV_PCI_SLOT = 0x4009, NV_PCI_DOMAIN = 0x400A };

#define QUERY(device, property, value) (cl.GetDeviceInfo(device, property, sizeof(value), &(value), NULL) == CL_SUCCESS)

/* Features and workarounds rest on these, so a device that doesn't answer is left out. */
struct texts {
  char *name, *vendor, *version, *driver_version, *extensions, *languages;
};

/* A driver that is too old for the question leaves the answer empty. */
static interop_status check_answer(cl_int code) {
  return code == CL_INVALID_VALUE ? INTEROP_OK : opencl_check("clGetDeviceInfo", code);
}

static interop_status get_text(cl_device_id device, cl_device_info property, char **text) {
  size_t size = 0;
  TRY(check_answer(cl.GetDeviceInfo(device, property, 0, NULL, &size)));
  if (!(*text = calloc(size + 1, 1))) return FAIL_NO_MEMORY();
  return size > 0 ? check_answer(cl.GetDeviceInfo(device, property, size, *text, NULL)) : INTEROP_OK;
}

static bool has_word(const char *list, const char *word) {
  const size_t length = strlen(word);
  for (const char *at = list; at && (at = strstr(at, word)); at += length)
    if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0')) return true;
  return false;
}

static void read_identity(interop_device *device, const char *extensions) {
  cl_device_id native = device->native;
  if (has_word(extensions, "cl_khr_device_uuid")) (void)QUERY(native, CL_DEVICE_UUID_KHR, device->info.uuid);
  cl_device_pci_bus_info_khr pci = {0};
  const bool has_pci = has_word(extensions, "cl_khr_pci_bus_info")
                           ? QUERY(native, CL_DEVICE_PCI_BUS_INFO_KHR, pci)
                           : has_word(extensions, "cl_nv_device_attribute_query") &&
                                 QUERY(native, NV_PCI_DOMAIN, pci.pci_domain) &&
                                 QUERY(native, NV_PCI_BUS, pci.pci_bus) && QUERY(native, NV_PCI_SLOT, pci.pci_device);
  if (has_pci)
    (void)snprintf(device->pci_address, sizeof device->pci_address, "%04x:%02x:%02x.%x", pci.pci_domain & 0xffff,
                   pci.pci_bus & 0xff, pci.pci_device & 0xff, pci.pci_function & 0xf);
}

static bool is_pocl(const interop_device *device) {
  return strcmp(device->platform->name, "Portable Computing Language") == 0;
}

/* OpenCL itself tells the size only for a built kernel, and allows a sub-group to be the whole group. */
static size_t largest_subgroup(const interop_device *device, const char *extensions) {
  if (is_pocl(device)) return 1; /* the dialect doesn't use PoCL's, which go wrong in a branch */
  /* Since OpenCL 2.1 a driver can have sub-groups without either extension. An older one refuses the question. */
  cl_uint most_in_group = 0;
  (void)QUERY(device->native, CL_DEVICE_MAX_NUM_SUB_GROUPS, most_in_group);
  if (most_in_group == 0 && !has_word(extensions, "cl_khr_subgroups") && !has_word(extensions, "cl_intel_subgroups"))
    return 1;
  size_t sizes[MAX_SUBGROUP_SIZES] = {0}, largest = 0;
  cl_uint wavefront;
  if (has_word(extensions, "cl_intel_required_subgroup_size"))
    (void)QUERY(device->native, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizes);
  else if (has_word(extensions, "cl_amd_device_attribute_query") &&
           QUERY(device->native, CL_DEVICE_WAVEFRONT_WIDTH_AMD, wavefront))
    sizes[0] = wavefront;
  for (size_t i = 0; i < MAX_SUBGROUP_SIZES; i++)
    if (sizes[i] > largest) largest = sizes[i];
  return largest > 0 ? largest : device->info.max_group_size;
}

static bool find_function(const interop_device *device, const char *name, void *function) {
  void *address = cl.GetExtensionFunctionAddressForPlatform(device->platform->native, name);
  memcpy(function, &address, sizeof address);
  return address != NULL;
}

static void read_sharing(interop_device *device, const char *extensions) {
  struct opencl_device *state = device->state;
  device->imports_memory = cl.CreateBufferWithProperties && has_word(extensions, "cl_khr_external_memory_opaque_fd") &&
                           find_function(device, "clEnqueueAcquireExternalMemObjectsKHR", &state->acquire) &&
                           find_function(device, "clEnqueueReleaseExternalMemObjectsKHR", &state->release);
  state->has_semaphores = has_word(extensions, "cl_khr_external_semaphore_opaque_fd") &&
                          find_function(device, "clCreateSemaphoreWithPropertiesKHR", &state->semaphores.create) &&
                          find_function(device, "clReleaseSemaphoreKHR", &state->semaphores.release) &&
                          find_function(device, "clEnqueueWaitSemaphoresKHR", &state->semaphores.wait) &&
                          find_function(device, "clEnqueueSignalSemaphoresKHR", &state->semaphores.signal);
}

/* New memory is USM where there is a choice, as SYCL and OpenMP know no other. Older drivers refuse the questions in
 * many ways, and then pointers are refused, which hides nothing. */
static void read_addresses(interop_device *device, const char *extensions) {
  struct opencl_device *state = device->state;
  cl_bitfield svm = 0, usm = 0, shared = 0;
  (void)QUERY(device->native, CL_DEVICE_SVM_CAPABILITIES, svm);
  if (has_word(extensions, "cl_intel_unified_shared_memory")) {
    (void)QUERY(device->native, CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, usm);
    (void)QUERY(device->native, CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, shared);
  }
  state->has_svm = svm && cl.EnqueueSVMMigrateMem; /* the newest of the loader's functions for it */
  state->usm.is_concurrent = shared & CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL;
  const bool has_usm = usm && find_function(device, "clDeviceMemAllocINTEL", &state->usm.allocate) &&
                       find_function(device, "clMemFreeINTEL", &state->usm.free) &&
                       find_function(device, "clGetMemAllocInfoINTEL", &state->usm.describe) &&
                       find_function(device, "clSetKernelArgMemPointerINTEL", &state->usm.set_argument) &&
                       find_function(device, "clEnqueueMemcpyINTEL", &state->usm.copy) &&
                       find_function(device, "clEnqueueMemFillINTEL", &state->usm.fill);
  device->address_kind = has_usm ? OPENCL_USM : state->has_svm ? OPENCL_SVM : 0;
  device->confines_addresses = has_usm;
}

static interop_status read_features(interop_device *device, const struct texts *texts) {
  cl_device_id native = device->native;
  struct opencl_device *state = device->state;
  cl_uint vendor = 0;
  cl_device_fp_config floats = 0;
  TRY(OPENCL_GET(Device, native, CL_DEVICE_VENDOR_ID, vendor));
  TRY(check_answer(cl.GetDeviceInfo(native, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, NULL)));
  cl_bool is_unified = CL_FALSE;
  TRY(check_answer(cl.GetDeviceInfo(native, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified, NULL)));
  device->shares_host_memory = is_unified;
  device->info.shares_host_memory = is_unified || device->info.kind == INTEROP_DEVICE_CPU;
  device->info.has_fp64 = has_word(texts->extensions, "cl_khr_fp64");
  device->info.has_fp16 = has_word(texts->extensions, "cl_khr_fp16");
  device->info.subgroup_size = largest_subgroup(device, texts->extensions);
  state->blocks_on_pageable = vendor == NVIDIA;
  /* NVIDIA's driver (580) crashes when a sub-buffer is released before a newer one that overlaps it. */
  device->stacks_slices = vendor == NVIDIA;
  /* It also leaks memory at every acquisition, and needs none: finished work is visible to CUDA as it is. */
  state->stays_acquired = vendor == NVIDIA;
  state->keeps_svm_arguments = vendor == NVIDIA;
  state->races_in_svm = vendor == NVIDIA;
  /* clEnqueueSVMMemFill keeps its queue and context for ever (580). */
  state->leaks_on_svm_fill = vendor == NVIDIA;
  /* Intel's CPU runtime (2026.2) can deadlock in a wait for an out-of-order queue, or at the queue's end. PoCL
   * gives the processor's vendor as the device's, so only the platform tells them apart. */
  state->has_fragile_unordered_queues =
      strstr(device->platform->name, "Intel") && device->info.kind == INTEROP_DEVICE_CPU;
  state->rounds_correctly = floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  state->has_priorities = cl.CreateCommandQueueWithProperties && has_word(texts->extensions, "cl_khr_priority_hints");
  state->takes_spirv = cl.CreateProgramWithIL && texts->languages && strstr(texts->languages, "SPIR-V");
  read_sharing(device, texts->extensions);
  read_addresses(device, texts->extensions);
  return INTEROP_OK;
}

static void read_faults(interop_device *device, const char *version) {
  struct opencl_device *state = device->state;
  const bool is_oclgrind = strcmp(device->platform->name, "Oclgrind") == 0;
  state->unnumbered_source = is_oclgrind ? "input.cl:" : "<kernel>:";
  state->trips_on_restrict = is_oclgrind; /* in a function that is inlined, as the body of a portable kernel is */
  /* PoCL 3.1 finds no header in a folder that -I names in quotes, crashes on a rectangle in a sub-buffer, and doesn't
   * recognize an address inside SVM. */
  state->misreads_quoted_folders = state->lacks_rows_in_sub_buffers = state->knows_only_svm_starts =
      is_pocl(device) && strtol(version, NULL, 10) < 7;
}

static interop_status read_limits(interop_device *device) {
  cl_device_id native = device->native;
  interop_device_info *info = &device->info;
  cl_device_type type;
  cl_ulong local_size;
  cl_uint alignment_bits;
  size_t shape[16] = {1, 1, 1};
  TRY(OPENCL_GET(Device, native, CL_DEVICE_TYPE, type));
  TRY(OPENCL_GET(Device, native, CL_DEVICE_MAX_COMPUTE_UNITS, info->compute_units));
  TRY(OPENCL_GET(Device, native, CL_DEVICE_GLOBAL_MEM_SIZE, info->memory_size));
  TRY(OPENCL_GET(Device, native, CL_DEVICE_MAX_MEM_ALLOC_SIZE, info->max_buffer_size));
  TRY(OPENCL_GET(Device, native, CL_DEVICE_LOCAL_MEM_SIZE, local_size));
  TRY(OPENCL_GET(Device, native, CL_DEVICE_MAX_WORK_GROUP_SIZE, info->max_group_size));
  TRY(OPENCL_GET(Device, native, CL_DEVICE_MAX_WORK_ITEM_SIZES, shape));
  TRY(OPENCL_GET(Device, native, CL_DEVICE_MEM_BASE_ADDR_ALIGN, alignment_bits));
  /* A simulator claims to be every type. */
  type &= ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT;
  info->kind = type == CL_DEVICE_TYPE_GPU   ? INTEROP_DEVICE_GPU
               : type == CL_DEVICE_TYPE_CPU ? INTEROP_DEVICE_CPU
                                            : INTEROP_DEVICE_OTHER;
  info->local_memory_size = local_size;
  info->view_alignment = alignment_bits >= 8 ? alignment_bits / 8 : 1;
  memcpy(info->max_group_shape, shape, sizeof info->max_group_shape);
  for (size_t i = 0; i < 3; i++) device->max_group_count[i] = SIZE_MAX;
  return INTEROP_OK;
}

static interop_status read_device(interop_device *device, struct texts *texts) {
  TRY(get_text(device->native, CL_DEVICE_VERSION, &texts->version));
  if (strncmp(texts->version, "OpenCL 1.0", 10) == 0 || strncmp(texts->version, "OpenCL 1.1", 10) == 0)
    return FAIL(INTEROP_ERROR_UNAVAILABLE, "its device is older than OpenCL 1.2");
  TRY(read_limits(device));
  TRY(get_text(device->native, CL_DEVICE_NAME, &texts->name));
  TRY(get_text(device->native, CL_DEVICE_VENDOR, &texts->vendor));
  TRY(get_text(device->native, CL_DRIVER_VERSION, &texts->driver_version));
  TRY(get_text(device->native, CL_DEVICE_EXTENSIONS, &texts->extensions));
  /* Without the answer SPIR-V is refused, which hides nothing, and older drivers refuse the question in many ways. */
  error_mute();
  (void)get_text(device->native, CL_DEVICE_IL_VERSION, &texts->languages);
  error_unmute();
  (void)snprintf(device->name, sizeof device->name, "%s", texts->name);
  (void)snprintf(device->vendor, sizeof device->vendor, "%s", texts->vendor);
  (void)snprintf(device->driver_version, sizeof device->driver_version, "%s", texts->driver_version);
  read_identity(device, texts->extensions);
  read_faults(device, texts->driver_version);
  return read_features(device, texts);
}

interop_status opencl_device_describe(interop_device *device) {
  struct texts texts = {0};
  const interop_status status = read_device(device, &texts);
  free(texts.name);
  free(texts.vendor);
  free(texts.version);
  free(texts.driver_version);
  free(texts.extensions);
  free(texts.languages);
  return status;
}

interop_status opencl_discover(interop_device **devices, size_t *count) {
  TRY(opencl_load());
  cl_platform_id natives[MAX_PLATFORMS];
  cl_uint platform_count = 0;
  const cl_int listed = cl.GetPlatformIDs(MAX_PLATFORMS, natives, &platform_count);
  process_watch();
  if (listed != CL_SUCCESS && listed != CL_PLATFORM_NOT_FOUND_KHR) return opencl_fail("clGetPlatformIDs", listed);
  if (listed != CL_SUCCESS || platform_count == 0)
    return FAIL_NATIVE(INTEROP_ERROR_UNAVAILABLE, INTEROP_BACKEND_OPENCL, listed,
                       "there is no OpenCL platform; install a driver such as pocl-opencl-icd");

  /* Untouched pages cost nothing, and devices must never move. */
  static interop_platform platforms[MAX_PLATFORMS];
  static interop_device found[MAX_DEVICES];
  static struct opencl_device states[MAX_DEVICES];
  size_t total = 0;
  interop_status status = INTEROP_OK;
  for (cl_uint i = 0; i < platform_count && i < MAX_PLATFORMS; i++) {
    platforms[i] = (interop_platform){.native = natives[i]};
    cl_device_id ids[MAX_DEVICES];
    cl_uint id_count = 0;
    /* One broken platform or device doesn't take the others with it. */
    status =
        OPENCL(GetPlatformInfo, natives[i], CL_PLATFORM_NAME, sizeof platforms[i].name - 1, platforms[i].name, NULL);
    if (status == INTEROP_OK)
      status = OPENCL(GetDeviceIDs, natives[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &id_count);
    if (status != INTEROP_OK) continue;
    for (cl_uint j = 0; j < id_count && total < MAX_DEVICES && j < MAX_DEVICES; j++) {
      found[total] = (interop_device){.platform = &platforms[i], .native = ids[j], .state = &states[total]};
      total += (status = opencl_device_describe(&found[total])) == INTEROP_OK;
    }
  }
  if (total == 0)
    return status != INTEROP_OK ? status : FAIL(INTEROP_ERROR_UNAVAILABLE, "no OpenCL platform has a device");
  *devices = found;
  *count = total;
  return INTEROP_OK;
}
