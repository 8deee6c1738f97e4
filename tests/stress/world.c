#include "world.h"

#include "native.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* The numbers are those of enum operation. */
static const char kernel_source[] =
    "INTEROP_KERNEL void apply(INTEROP_GLOBAL uint32_t *to, INTEROP_GLOBAL uint32_t *from, uint32_t to_offset,\n"
    "                          uint32_t from_offset, uint32_t count, uint32_t operation, uint32_t salt,\n"
    "                          uint32_t delay) {\n"
    "  volatile uint32_t idle = 0;\n"
    "  while (idle < delay) idle = idle + 1;\n"
    "  to += to_offset;\n"
    "  from += from_offset;\n"
    "  for (size_t i = interop_global_id(0); i < count; i += interop_global_size(0)) {\n"
    "    if (operation == 0) to[i] = salt;\n"
    "    else if (operation == 1) to[i] = from[i];\n"
    "    else if (operation == 2) to[i] = to[i] * 31 + (from[i] ^ salt);\n"
    "    else to[i] += salt;\n"
    "  }\n"
    "}\n";

void die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  abort();
}

void *allocate_zeroed(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) die("the test is out of memory");
  return memory;
}

interop_status world_build_program(interop_context *context, interop_program **program) {
  return interop_program_create(context, INTEROP_FORMAT_PORTABLE, kernel_source, sizeof kernel_source - 1, NULL,
                                program);
}

interop_status world_launch(interop_queue *queue, interop_kernel *kernel, interop_arg to, interop_arg from,
                            const uint32_t values[KERNEL_VALUES]) {
  /* One shape, because PoCL compiles again for each. */
  static const interop_range range = {1, {4}, {4}};
  interop_arg args[2 + KERNEL_VALUES] = {to, from};
  for (size_t i = 0; i < KERNEL_VALUES; i++) args[2 + i] = interop_arg_value(&values[i], sizeof *values);
  return interop_queue_launch(queue, kernel, &range, COUNT_OF(args), args);
}

static void add_sites(struct world *world, interop_context *context, size_t count, interop_device *const *devices) {
  interop_program *program = NULL;
  interop_kernel *kernel = NULL;
  MUST(world_build_program(context, &program));
  MUST(interop_kernel_create(program, "apply", &kernel));
  const struct native_api *native = native_load(interop_context_get_backend(context));
  for (size_t i = 0; i < count; i++) {
    world->sites[world->site_count++] = (struct site){devices[i],
                                                      interop_context_retain(context),
                                                      interop_program_retain(program),
                                                      interop_kernel_retain(kernel),
                                                      native,
                                                      .has_pointers = !native->has_svm || native->has_svm(devices[i])};
  }
  interop_kernel_release(kernel);
  interop_program_release(program);
}

/* Does nothing unless devices[first] is the first of its platform. */
static void add_platform(struct world *world, size_t count, interop_device *const *devices, size_t first) {
  interop_device *members[MAX_DEVICES];
  size_t member_count = 0;
  for (size_t i = 0; i < count; i++) {
    if (interop_device_get_platform(devices[i]) != interop_device_get_platform(devices[first])) continue;
    if (i < first) return;
    members[member_count++] = devices[i];
  }
  interop_context *context = NULL;
  MUST(interop_context_create(member_count, members, &context));
  add_sites(world, context, member_count, members);
  interop_context_release(context);
}

__attribute__((noreturn)) static void refuse(const char *reason) {
  fprintf(stderr, "%s\n", reason);
  exit(2);
}

static size_t choose_devices(size_t count, char *const *selectors, interop_device **devices) {
  size_t total = 0;
  if (count > MAX_DEVICES) refuse("too many selectors");
  if (count == 0 && interop_device_list(MAX_DEVICES, devices, &total)) refuse(interop_last_error()->message);
  for (size_t i = 0; i < count; i++) {
    if (interop_device_select(selectors[i], &devices[total])) refuse(interop_last_error()->message);
    size_t first = 0;
    while (devices[first] != devices[total]) first++;
    total += first == total;
  }
  if (total == 0) refuse("there is no device");
  return total < MAX_DEVICES ? total : MAX_DEVICES;
}

void world_open(size_t count, char *const *selectors, bool mortal, struct world *world) {
  interop_device *devices[MAX_DEVICES];
  const size_t device_count = choose_devices(count, selectors, devices);
  *world = (struct world){.view_alignment = 1};
  for (size_t i = 0; i < device_count; i++) {
    const uint32_t alignment = (uint32_t)(interop_device_get_info(devices[i])->view_alignment / sizeof(uint32_t));
    if (alignment > world->view_alignment) world->view_alignment = alignment;
#if INTEROP_HAS_OPENCL
    oclgrind_serialize(interop_device_get_platform(devices[i]));
#endif
    interop_context *context = NULL;
    if (!mortal) {
      MUST(interop_device_get_default_context(devices[i], &context));
      add_sites(world, context, 1, &devices[i]);
    }
    add_platform(world, device_count, devices, i);
  }
  MUST(interop_queue_create(world->sites->context, world->sites->device, 0, &world->idle));
}

void world_close(struct world *world) {
  interop_queue_release(world->idle);
  while (world->site_count > 0) {
    const struct site *site = &world->sites[--world->site_count];
    interop_kernel_release(site->kernel);
    interop_program_release(site->program);
    interop_context_release(site->context);
  }
}
