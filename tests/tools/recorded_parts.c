/* Replays commands on overlapping regions, for the copies in the trace: with rows of an odd length, with padded rows
 * and in pointer memory. Each callback prints its region's name and the time, in the trace's microseconds. */
#include "../support/standalone.h"

#include <stdio.h>
#include <stdlib.h>

enum { ODD_ROW = 132 };

static const char source[] = "INTEROP_KERNEL void touch(INTEROP_GLOBAL char *x) { x[0]++; }";

static int print_time(interop_queue *queue, void *name) {
  (void)queue;
  return printf("%s %.3f\n", (const char *)name, microseconds()) < 0;
}

struct step {
  const char *name;
  size_t first_row;
  uint32_t access;
  bool is_launch;
};

static const struct step steps[] = {{"aligned", 0, INTEROP_READ_WRITE, true},
                                    {"read", 1, INTEROP_READ, false},
                                    {"written", 1, INTEROP_WRITE, false},
                                    {"discarded", 1, INTEROP_WRITE | INTEROP_DISCARD, false},
                                    {"launched", 1, INTEROP_READ_WRITE, true}};

/* Each step has two of the grid's three rows. */
static void replay_twice(interop_queue *queue, interop_kernel *kernel, const char *layout, size_t row, uint32_t flags) {
  interop_buffer *grid, *region;
  interop_graph *graph;
  CHECK(interop_buffer_create(queue, 3, row, flags, &grid));
  CHECK(interop_queue_fill(queue, grid, "", 1));
  CHECK(interop_queue_begin_recording(queue));
  for (const struct step *step = steps; step != steps + sizeof steps / sizeof *steps; step++) {
    char name[64];
    (void)snprintf(name, sizeof name, "%s.%s", layout, step->name);
    CHECK(interop_buffer_region(grid, step->first_row * row, 2 * row, &region));
    CHECK(interop_buffer_set_name(region, name));
    const interop_arg arg = interop_arg_buffer(region, step->access);
    const interop_callback callback = {.run = print_time, .closure = name, .closure_size = sizeof name};
    const interop_range range = {.dimensions = 1, .global = {1}};
    CHECK(step->is_launch ? interop_queue_launch(queue, kernel, &range, 1, &arg)
                          : interop_queue_native_command(queue, &callback, 1, &arg));
    interop_buffer_release(region);
  }
  CHECK(interop_queue_end_recording(queue, &graph));
  for (int i = 0; i < 2; i++) CHECK(interop_queue_replay(queue, graph));
  CHECK(interop_queue_wait(queue));
  interop_graph_release(graph);
  interop_buffer_release(grid);
}

int main(int argc, char **argv) {
  interop_queue *queue = queue_on(argc == 2 ? argv[1] : NULL);
  interop_kernel *kernel = portable_kernel(queue, source, "touch");
  replay_twice(queue, kernel, "odd", ODD_ROW, 0);
  replay_twice(queue, kernel, "padded", interop_device_get_info(interop_queue_get_device(queue))->view_alignment, 0);
  replay_twice(queue, kernel, "pointer", ODD_ROW, INTEROP_BUFFER_POINTER);
  interop_kernel_release(kernel);
  interop_queue_release(queue);
  return 0;
}
