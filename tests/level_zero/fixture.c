#include "fixture.h"

#include <stdio.h>
#include <string.h>

struct fixture the;

interop_device *device_number(unsigned index) {
  char selector[32];
  interop_device *device = NULL;
  snprintf(selector, sizeof selector, "level_zero:%u", index);
  ASSERT_OK(interop_device_select(selector, &device));
  return device;
}

void fixture_start(void) {
  the.device = device_number(0);
  the.control = test_ze_control();
  the.place = (struct raw_place){the.device, raw_for(INTEROP_BACKEND_LEVEL_ZERO)->context_create(the.device)};
  ze_device_handle_t device = ze_device(the.device);
  ASSERT_OK(interop_level_zero_context_make_from_native(the.place.context, 1, &device, INTEROP_BORROW, &the.context));
}

void fixture_end(void) {
  interop_context_release(the.context);
  raw_level_zero.destroy(the.place, RAW_CONTEXT, the.place.context);
  /* Contexts are left out, because default ones never end. */
  for (int kind = TEST_ZE_CONTEXT + 1; the.control && kind < TEST_ZE_KIND_COUNT; kind++)
    cr_assert_eq(the.control->live_objects(kind), 0, "objects of kind %d are left", kind);
}

interop_queue *new_queue(uint32_t flags) {
  interop_queue *queue = NULL;
  ASSERT_OK(interop_queue_create(the.context, the.device, flags, &queue));
  return queue;
}

interop_queue *wrap_queue(const interop_level_zero_queue *native, interop_ownership ownership) {
  interop_queue *queue = NULL;
  ASSERT_OK(interop_level_zero_queue_make_from_native(the.context, the.device, native, ownership, &queue));
  return queue;
}

interop_queue *queue_of_kind(uint32_t kind, bool computes) {
  const interop_level_zero_queue native = ze_queue_create(the.place, kind, computes);
  return wrap_queue(&native, INTEROP_TRANSFER);
}

void destroy_native_queue(const interop_level_zero_queue *native) {
  if (native->list) {
    raw_level_zero.destroy(the.place, RAW_QUEUE, native->list);
    return;
  }
  CHECK_ZE(zeCommandQueueSynchronize(native->queue, UINT64_MAX));
  CHECK_ZE(zeCommandQueueDestroy(native->queue));
}

interop_kernel *build_kernel(interop_context *context, interop_format format, const void *code, size_t size,
                             const char *name) {
  interop_program *program = NULL;
  interop_kernel *kernel = NULL;
  ASSERT_OK(interop_program_create(context, format, code, size, NULL, &program));
  ASSERT_OK(interop_kernel_create(program, name, &kernel));
  interop_program_release(program);
  return kernel;
}

uint32_t *spirv_of(const char *source, size_t *size) {
  int (*invoke)(unsigned, const char **, uint32_t, const char **, const uint64_t *, const char **, uint32_t, void *,
                void *, void *, uint32_t *, void ***, uint64_t **, char ***) = NULL;
  int (*free_outputs)(uint32_t *, void ***, uint64_t **, char ***) = NULL;
  raw_find_symbol("libocloc.so", "oclocInvoke", (void *)&invoke);
  raw_find_symbol("libocloc.so", "oclocFreeOutput", (void *)&free_outputs);

  const char *name = "test.cl", *arguments[] = {"ocloc", "compile", "-q", "-spv_only", "-file", name};
  const uint64_t source_size = strlen(source) + 1;
  uint32_t count = 0, *spirv = NULL;
  void **outputs = NULL;
  uint64_t *sizes = NULL;
  char **names = NULL;
  CHECK(invoke(COUNT_OF(arguments), arguments, 1, &source, &source_size, &name, 0, NULL, NULL, NULL, &count, &outputs,
               &sizes, &names) == 0);
  for (size_t i = 0; i < count && !spirv; i++) {
    if (!strstr(names[i], ".spv")) continue;
    *size = sizes[i];
    spirv = memcpy(malloc(*size), outputs[i], *size);
  }
  free_outputs(&count, &outputs, &sizes, &names);
  CHECK(spirv);
  return spirv;
}
