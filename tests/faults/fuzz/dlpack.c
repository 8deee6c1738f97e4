/* An accepted tensor's span must be what arithmetic that can't overflow gives. */
#include "fuzz.h"
#include "native/dlpack_descriptor.h"

__extension__ typedef __int128 wide;

struct input {
  const uint8_t *data;
  size_t size;
};

static uint8_t take_byte(struct input *input) {
  if (input->size == 0) return 1;
  input->size--;
  return *input->data++;
}

/* Small, or next to a power of two, in two bytes or less. */
static int64_t take_number(struct input *input) {
  const uint8_t first = take_byte(input);
  if (first < 128) return first < 96 ? first : first - 128;
  const uint64_t power = UINT64_C(1) << (first & 63);
  return (int64_t)((first & 64 ? 0 - power : power) + take_byte(input) - 128);
}

static int64_t *take_numbers(struct input *input, int32_t count) {
  if (count < 0 || count > INTEROP_MAX_TENSOR_DIMENSIONS || take_byte(input) == 0) return NULL;
  int64_t *numbers = malloc((size_t)count * sizeof *numbers);
  for (int32_t i = 0; i < count; i++) numbers[i] = take_number(input);
  return numbers;
}

static void check_span(const DLTensor *tensor, bool padded, const struct descriptor *descriptor) {
  for (int32_t i = 0; i < tensor->ndim; i++) {
    HOLDS(tensor->shape[i] >= 0);
    if (tensor->shape[i] > 0) continue;
    HOLDS(descriptor->extent.size == 0 && !descriptor->data);
    return;
  }
  wide lowest = 0, highest = 0, row_major = 1;
  for (int32_t i = tensor->ndim - 1; i >= 0; i--) {
    const wide reach = (tensor->shape[i] - 1) * (tensor->strides ? tensor->strides[i] : row_major);
    *(reach < 0 ? &lowest : &highest) += reach;
    if (!tensor->strides) row_major *= tensor->shape[i];
  }
  wide bits = (wide)tensor->dtype.bits * tensor->dtype.lanes;
  if (padded) bits = (bits + 7) / 8 * 8;
  const wide below = (-lowest * bits + 7) / 8, above = ((highest + 1) * bits + 7) / 8;
  HOLDS(above > 0 && descriptor->extent.origin == below && descriptor->extent.size == below + above);

  const bool is_handle = descriptor->device_type == kDLOpenCL;
  const wide start = (is_handle ? 0 : (wide)(uintptr_t)tensor->data) + tensor->byte_offset - below;
  HOLDS(start == (is_handle ? descriptor->offset : (uintptr_t)descriptor->data));
  HOLDS(descriptor->data && start + below + above <= UINTPTR_MAX);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct input input = {data, size};
  struct versioned_tensor versioned = {.major = take_byte(&input)};
  DLTensor *tensor = &versioned.dl_tensor;
  versioned.flags = (uint64_t)take_number(&input);
  tensor->device.device_type = (DLDeviceType)take_number(&input);
  tensor->dtype.bits = take_byte(&input);
  tensor->dtype.lanes = (uint16_t)take_number(&input);
  tensor->data = (void *)(uintptr_t)take_number(&input);
  tensor->byte_offset = (uint64_t)take_number(&input);
  tensor->ndim = (int32_t)take_number(&input);
  tensor->shape = take_numbers(&input, tensor->ndim);
  tensor->strides = take_numbers(&input, tensor->ndim);

  struct descriptor descriptor;
  if (!is_refused(dlpack_parse_versioned(&versioned, &descriptor))) {
    check_span(tensor, versioned.flags & TENSOR_IS_PADDED, &descriptor);
    HOLDS(versioned.major == 1 && !(descriptor.access & INTEROP_WRITE) == !!(versioned.flags & TENSOR_READ_ONLY));
  }
  if (!is_refused(dlpack_parse_legacy(&(DLManagedTensor){.dl_tensor = *tensor}, &descriptor)))
    check_span(tensor, false, &descriptor);
  free(tensor->shape);
  free(tensor->strides);
  return 0;
}
