/* Intel's own driver with no GPU. It checks and encodes every call and runs nothing, so no result can be read. */
#include "fixture.h"

#include <signal.h>
#include <string.h>

enum { COUNT = 1024, SIZE = COUNT * sizeof(uint32_t) };

static void submit_every_command(interop_queue *queue, interop_queue *other, interop_kernel *kernel, uint32_t flags) {
  static uint32_t words[COUNT];
  const uint8_t pattern[INTEROP_MAX_PATTERN_SIZE] = {1, 2, 3};
  interop_buffer *buffer = NULL, *copy = test_buffer(queue, COUNT, 0);
  ASSERT_OK(interop_buffer_create(queue, COUNT, sizeof *words, flags, &buffer));
  interop_buffer *view = test_view(buffer, 4, 3 * 128);
  ASSERT_OK(interop_queue_write(queue, buffer, 0, SIZE, words));
  for (size_t size = 1; size <= sizeof pattern; size *= 2) ASSERT_OK(interop_queue_fill(queue, buffer, pattern, size));
  ASSERT_OK(interop_queue_fill(queue, view, pattern, 3));
  ASSERT_OK(test_launch(queue, kernel, view, 1));
  ASSERT_OK(test_launch(other, kernel, buffer, 1));
  ASSERT_OK(interop_queue_copy(queue, copy, 0, buffer, 0, SIZE));
  ASSERT_OK(interop_queue_read(queue, copy, 0, SIZE, words));
  ASSERT_OK(interop_queue_wait(queue));
  ASSERT_OK(interop_queue_wait(other));
  interop_buffer_release(view);
  interop_buffer_release(buffer);
  interop_buffer_release(copy);
}

ZE_TEST(intel, takes_every_command_on_every_kind_of_memory_and_queue) {
  const interop_device_info *info = interop_device_get_info(the.device);
  cr_assert(strstr(info->name, "Intel") && info->kind == INTEROP_DEVICE_GPU && info->compute_units > 0, "%s",
            info->name);
  interop_kernel *kernel = test_kernel(the.context, "add");
  const size_t group = interop_kernel_get_max_group_size(kernel);
  cr_assert(group >= 128 && group <= info->max_group_size);

  interop_queue *created = new_queue(INTEROP_QUEUE_PROFILING | INTEROP_QUEUE_HIGH_PRIORITY);
  FOR_EACH_KIND(kind) {
    interop_queue *adopted = queue_of_kind(kind, true);
    for (uint32_t flags = 0; flags <= INTEROP_BUFFER_MANAGED; flags++) {
      submit_every_command(created, adopted, kernel, flags);
      submit_every_command(adopted, created, kernel, flags);
    }
    interop_queue_release(adopted);
  }
  interop_event *event = test_event(created);
  ASSERT_OK(interop_event_wait(event));
  interop_event_release(event);
  interop_queue_release(created);
  interop_kernel_release(kernel);
}

ZE_TEST(intel, builds_each_format_and_takes_each_kind_of_argument) {
  static const char source[] =
      "typedef struct { char tag; long wide; } pair;\n"
      "__attribute__((reqd_work_group_size(8, 2, 1)))\n"
      "kernel void k(global uint *x, global uint *none, local uint *scratch, pair p, float3 v) {\n"
      "  scratch[get_local_id(0)] = p.wide + v.z;\n"
      "  barrier(CLK_LOCAL_MEM_FENCE);\n"
      "  x[get_global_id(0)] = none ? none[0] : scratch[0];\n"
      "}\n";
  interop_program *program = NULL, *refused = NULL;
  size_t spirv_size = 0, binary_size = 0;
  ASSERT_OK(interop_program_create(the.context, INTEROP_FORMAT_OPENCL_C, source, sizeof source - 1,
                                   "-DUNUSED=1 -cl-fast-relaxed-math", &program));
  uint32_t *spirv = spirv_of(source, &spirv_size);
  uint8_t *binary = ze_native_binary(program, the.device, &binary_size);
  interop_kernel *kernels[] = {build_kernel(the.context, INTEROP_FORMAT_SPIRV, spirv, spirv_size, "k"),
                               build_kernel(the.context, INTEROP_FORMAT_NATIVE, binary, binary_size, "k"), NULL};
  ASSERT_ERROR(INVALID_ARGUMENT, "absent", interop_kernel_create(program, "absent", &kernels[2]));
  ASSERT_OK(interop_kernel_create(program, "k", &kernels[2]));
  ASSERT_ERROR(BUILD, "binary",
               interop_program_create(the.context, INTEROP_FORMAT_NATIVE, binary, binary_size / 2, NULL, &refused));
  ASSERT_ERROR(BUILD, "undeclared",
               interop_program_create(the.context, INTEROP_FORMAT_OPENCL_C, "int x = y;", 10, NULL, &refused));

  interop_queue *queue = new_queue(0);
  interop_buffer *buffer = test_buffer(queue, COUNT, 0), *empty = NULL;
  ASSERT_OK(interop_buffer_create(queue, 0, 1, 0, &empty));
  const int64_t pair[2] = {0};
  const float vector[4] = {0};
  const interop_arg args[] = {interop_arg_buffer(buffer, INTEROP_WRITE), interop_arg_buffer(empty, INTEROP_READ),
                              interop_arg_local(64), interop_arg_value(pair, sizeof pair),
                              interop_arg_value(vector, sizeof vector)};
  const interop_range range = {.dimensions = 2, .global = {64, 4}};
  for (size_t i = 0; i < COUNT_OF(kernels); i++) {
    ASSERT_ERROR(INVALID_ARGUMENT, "5", interop_queue_launch(queue, kernels[i], &range, 4, args));
    ASSERT_OK(interop_queue_launch(queue, kernels[i], &range, COUNT_OF(args), args));
    interop_kernel_release(kernels[i]);
  }
  ASSERT_OK(interop_queue_wait(queue));
  interop_buffer_release(empty);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
  interop_program_release(program);
  free(spirv);
  free(binary);
}

ZE_TEST(intel, converts_all_eight_objects_with_either_ownership) {
  const struct raw *raw = &raw_level_zero;
  interop_platform *platform = NULL;
  interop_device *device = NULL;
  ASSERT_OK(raw->platform_round_trip(interop_device_get_platform(the.device), &platform));
  ASSERT_OK(raw->device_round_trip(the.device, &device));
  cr_assert(platform == interop_device_get_platform(the.device) && device == the.device);

  for (interop_ownership ownership = INTEROP_BORROW; ownership <= INTEROP_TRANSFER; ownership++) {
    void *natives[RAW_KIND_COUNT], *objects[RAW_KIND_COUNT] = {0};
    natives[RAW_CONTEXT] = raw->context_create(device);
    natives[RAW_QUEUE] = raw->queue_create(the.place);
    natives[RAW_MEMORY] = raw->memory_create(the.place, SIZE);
    natives[RAW_EVENT] = raw->event_record((struct raw_queue){the.place, natives[RAW_QUEUE]});
    natives[RAW_PROGRAM] = raw->program_create(the.place);
    natives[RAW_KERNEL] = raw->kernel_create(the.place, natives[RAW_PROGRAM]);
    for (enum raw_kind kind = 0; kind < RAW_KIND_COUNT; kind++) {
      const struct raw_adoption adoption = {natives[kind],      ownership, the.context,        device,
                                            objects[RAW_QUEUE], SIZE,      INTEROP_READ_WRITE, natives[RAW_PROGRAM]};
      struct raw_span lent = {0};
      ASSERT_OK(raw->adopt(kind, &adoption, (void *)&objects[kind]));
      ASSERT_OK(kind == RAW_MEMORY ? raw->buffer_get_native(objects[kind], objects[RAW_QUEUE], INTEROP_READ, &lent)
                                   : raw->get_native(kind, objects[kind], device, &lent.handle));
      cr_assert_eq(lent.handle, natives[kind]);
    }
    ASSERT_OK(interop_queue_depend_on(objects[RAW_QUEUE], objects[RAW_EVENT]));
    ASSERT_OK(test_launch(objects[RAW_QUEUE], objects[RAW_KERNEL], objects[RAW_MEMORY], 1));
    ASSERT_OK(interop_queue_wait(objects[RAW_QUEUE]));

    interop_kernel_release(objects[RAW_KERNEL]);
    interop_program_release(objects[RAW_PROGRAM]);
    interop_event_release(objects[RAW_EVENT]);
    interop_buffer_release(objects[RAW_MEMORY]);
    interop_queue_release(objects[RAW_QUEUE]);
    interop_context_release(objects[RAW_CONTEXT]);
    for (int kind = RAW_KIND_COUNT - 1; ownership == INTEROP_BORROW && kind >= 0; kind--)
      raw->destroy(the.place, kind, natives[kind]);
  }
}

ZE_TEST(intel, compiling_leaves_signal_handlers_as_they_were) {
  struct sigaction after;
  interop_program *program = NULL;
  signal(SIGILL, SIG_IGN);
  ASSERT_ERROR(BUILD, "bad", interop_program_create(the.context, INTEROP_FORMAT_OPENCL_C, "bad", 3, NULL, &program));
  sigaction(SIGILL, NULL, &after);
  cr_assert(after.sa_handler == SIG_IGN);
}
