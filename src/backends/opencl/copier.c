/* OpenCL has no command that copies between a pointer and a cl_mem, nor a box at a pointer. A kernel takes either kind
 * of memory, so one of the library's own does both. Each place builds it on first need, and keeps it as its `state`. */
#include "backends/opencl/pointer.h"

#include <stdlib.h>

enum { PIECE = 16, GROUP = 64, MOST_ITEMS = 1 << 30 };

/* `box` has a row's bytes, its pieces, a slice's rows and all the pieces. A side has an offset and two pitches. */
static const char source[] =
    "kernel void copy(global uchar *to, global const uchar *from, ulong4 box, ulong4 to_side,"
    " ulong4 from_side) {\n"
    "  for (ulong i = get_global_id(0); i < box.w; i += get_global_size(0)) {\n"
    "    ulong row = box.y == box.w ? 0 : i / box.y, slice = row ? row / box.z : 0;\n"
    "    ulong x = (i - row * box.y) * 16, y = row - slice * box.z;\n"
    "    global uchar *t = to + to_side.x + y * to_side.y + slice * to_side.z + x;\n"
    "    global const uchar *f = from + from_side.x + y * from_side.y + slice * from_side.z + x;\n"
    "    if (box.x - x >= 16 && ((size_t)t | (size_t)f) % 16 == 0)\n"
    "      *(global uint4 *)t = *(global const uint4 *)f;\n"
    "    else\n"
    "      for (uint j = 0; j < 16 && j < box.x - x; j++) t[j] = f[j];\n"
    "  }\n"
    "}\n";

struct copier {
  struct lock lock;
  struct function function;
  cl_kernel kernel;
};

static interop_status build(const struct place *place, cl_kernel *kernel) {
  const char *text = source;
  cl_device_id device = place->device->native;
  cl_int code;
  cl_program program = cl.CreateProgramWithSource(place->native, 1, &text, NULL, &code);
  TRY(opencl_check("clCreateProgramWithSource", code));
  code = cl.BuildProgram(program, 1, &device, "", NULL, NULL);
  if (code == CL_SUCCESS) *kernel = cl.CreateKernel(program, "copy", &code);
  cl.ReleaseProgram(program);
  return opencl_check("building the kernel that copies pointers' memory", code);
}

static void destroy(struct copier *copier) {
  if (!copier) return;
  opencl_destroy_variants(&copier->function);
  cl.ReleaseKernel(copier->kernel);
  free(copier);
}

static interop_status obtain(struct place *place, struct copier **copier) {
  if ((*copier = __atomic_load_n(&place->state, __ATOMIC_ACQUIRE))) return INTEROP_OK;
  struct copier *made = malloc(sizeof *made);
  if (!made) return FAIL_NO_MEMORY();
  *made = (struct copier){.lock = LOCK_OF_RANK(RANK_NATIVE_KERNEL), .function.handle_lock = &made->lock};
  TRY_ELSE(build(place, &made->kernel), free(made));
  void *other = NULL;
  const bool is_first =
      __atomic_compare_exchange_n(&place->state, &other, made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  *copier = is_first ? made : other;
  if (!is_first) destroy(made);
  return INTEROP_OK;
}

interop_status copier_copy(struct stream *stream, struct span to, struct span from, const struct box *box) {
  struct copier *copier;
  TRY(obtain(stream->place, &copier));
  const size_t in_row = (box->width + PIECE - 1) / PIECE, pieces = in_row * box->rows * box->slices;
  const size_t group = stream->place->device->info.max_group_size < GROUP ? 1 : GROUP;
  const cl_ulong shape[] = {box->width, in_row, box->rows, pieces},
                 to_side[4] = {to.offset, box->to.row, box->to.slice},
                 from_side[4] = {from.offset, box->from.row, box->from.slice};
  const interop_arg args[] = {{.kind = memory_argument_kind(to.memory), .data = to.memory->native},
                              {.kind = memory_argument_kind(from.memory), .data = from.memory->native},
                              interop_arg_value(shape, sizeof shape),
                              interop_arg_value(to_side, sizeof to_side),
                              interop_arg_value(from_side, sizeof from_side)};
  const struct launch launch = {.function = &copier->function,
                                .native = copier->kernel,
                                .dimensions = 1,
                                .global = {pieces < MOST_ITEMS ? (pieces + group - 1) / group * group : MOST_ITEMS},
                                .group = {group},
                                .count = sizeof args / sizeof *args,
                                .args = args};
  return opencl_launch(stream, &launch);
}

void copier_destroy(const struct place *place) { destroy(place->state); }
