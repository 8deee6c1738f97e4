/* The heat example over MPI. Each rank has a slab of rows, and swaps its edge rows with its neighbours in a host task
 * while its device works on the rows between them. */
#include "heat/plate.h"

#include <mpi.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>

/* The rows don't divide evenly among the ranks, and the heater crosses from slab to slab. */
static const struct problem problem = {.size = 131, .steps = 120};

struct slab {
  int above, below; /* ranks, or MPI_PROC_NULL at the plate's edge */
  uint32_t first_row, height;
  interop_queue *compute, *exchange;
  interop_kernel *interior, *borders;
  interop_buffer *cells[2];
  /* Two rows each. They are buffers of their own, because a view is ordered as its parent is. */
  interop_buffer *edges, *halos;
};

static uint32_t first_row_of(int rank, int ranks) { return problem.size * (uint32_t)rank / (uint32_t)ranks; }

static interop_device *device_of_this_rank(const char *selector) {
  MPI_Comm machine;
  int local_rank;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank);
  MPI_Comm_free(&machine);
  interop_device *device;
  CHECK(interop_device_select_for_rank(selector, (size_t)local_rank, &device));
  return device;
}

static struct slab open_slab(interop_device *device, int rank, int ranks) {
  struct slab slab = {.above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
                      .below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL,
                      .first_row = first_row_of(rank, ranks),
                      .height = first_row_of(rank + 1, ranks) - first_row_of(rank, ranks)};
  if (slab.height < 2) errx(EXIT_USAGE, "%d ranks are too many for %u rows", ranks, problem.size);
  CHECK(interop_queue_create(NULL, device, 0, &slab.compute));
  CHECK(interop_queue_create(NULL, device, 0, &slab.exchange));
  slab.interior = create_kernel(slab.compute, "heat_step");
  slab.borders = create_kernel(slab.compute, "heat_step_borders");
  for (int i = 0; i < 2; i++)
    CHECK(interop_buffer_create(slab.compute, slab.height * problem.size, sizeof(float), 0, &slab.cells[i]));
  CHECK(interop_buffer_create(slab.exchange, 2 * problem.size, sizeof(float), 0, &slab.edges));
  CHECK(interop_buffer_create(slab.exchange, 2 * problem.size, sizeof(float), 0, &slab.halos));
  CHECK(interop_queue_fill(slab.compute, slab.cells[0], &(float){COLD}, sizeof(float)));
  return slab;
}

static void close_slab(const struct slab *slab) {
  interop_buffer_release(slab->halos);
  interop_buffer_release(slab->edges);
  for (int i = 0; i < 2; i++) interop_buffer_release(slab->cells[i]);
  interop_kernel_release(slab->borders);
  interop_kernel_release(slab->interior);
  interop_queue_release(slab->exchange);
  interop_queue_release(slab->compute);
}

/* Runs on the exchange queue's thread, so it may block. */
static int swap_edges(interop_queue *queue, void *closure) {
  const struct slab *slab = closure;
  const int width = (int)problem.size;
  void *edges, *halos;
  CHECK(interop_buffer_get_host(slab->edges, queue, &edges));
  CHECK(interop_buffer_get_host(slab->halos, queue, &halos));
  /* Where there is no neighbour nothing arrives, and the row stays its own neighbour. */
  memcpy(halos, edges, interop_buffer_get_size(slab->edges));
  const int status = MPI_Sendrecv(edges, width, MPI_FLOAT, slab->above, 0, (float *)halos + width, width, MPI_FLOAT,
                                  slab->below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (status != MPI_SUCCESS) return status;
  return MPI_Sendrecv((float *)edges + width, width, MPI_FLOAT, slab->below, 0, halos, width, MPI_FLOAT, slab->above, 0,
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void submit_edge_copies(const struct slab *slab, uint32_t step) {
  const size_t row = problem.size * sizeof(float);
  CHECK(interop_queue_copy(slab->exchange, slab->edges, 0, slab->cells[step % 2], 0, row));
  CHECK(interop_queue_copy(slab->exchange, slab->edges, row, slab->cells[step % 2], (slab->height - 1) * row, row));
}

static void submit_swap(struct slab *slab) {
  const interop_arg uses[] = {interop_arg_buffer(slab->edges, INTEROP_READ | INTEROP_ON_HOST),
                              interop_arg_buffer(slab->halos, INTEROP_WRITE | INTEROP_DISCARD | INTEROP_ON_HOST)};
  CHECK(interop_queue_host_task(slab->exchange, &(interop_callback){.run = swap_edges, .closure = slab}, 2, uses));
}

static void submit_rows(const struct slab *slab, uint32_t step, interop_kernel *kernel, size_t rows, interop_arg last) {
  const interop_range range = range_covering(problem.size, rows);
  const interop_arg args[] = {interop_arg_buffer(slab->cells[step % 2], INTEROP_READ),
                              interop_arg_buffer(slab->cells[(step + 1) % 2], INTEROP_WRITE),
                              interop_arg_value(&problem.size, sizeof problem.size),
                              interop_arg_value(&slab->height, sizeof slab->height), last};
  CHECK(interop_queue_launch(slab->compute, kernel, &range, 5, args));
}

static void submit_heater(const struct slab *slab, uint32_t step) {
  struct strip strip = heater_strip(problem, step);
  const size_t row = strip.first / problem.size;
  if (row < slab->first_row || row >= slab->first_row + slab->height) return;
  strip.first -= (size_t)slab->first_row * problem.size;
  heat_with_library(slab->compute, slab->cells[step % 2], strip);
}

static int wait_at_gate(interop_queue *queue, void *gate) {
  (void)queue;
  return sem_wait(gate);
}

/* The interior needs no halo, so it runs beside the swap. The borders declare the halos, so they wait for it.
 *
 * A `gate` holds the swap back until the interior has finished, which would hang if the two couldn't overlap. */
static void submit_step(struct slab *slab, uint32_t step, sem_t *gate) {
  const uint32_t second_row = 1;
  submit_heater(slab, step);
  submit_edge_copies(slab, step);
  if (gate != NULL)
    CHECK(interop_queue_host_task(slab->exchange, &(interop_callback){.run = wait_at_gate, .closure = gate}, 0, NULL));
  submit_swap(slab);
  submit_rows(slab, step, slab->interior, slab->height - 2, interop_arg_value(&second_row, sizeof second_row));
  if (gate != NULL) {
    CHECK(interop_queue_wait(slab->compute));
    sem_post(gate);
  }
  submit_rows(slab, step, slab->borders, 2, interop_arg_buffer(slab->halos, INTEROP_READ));
}

/* Leaves this rank's rows at their place in `plate`. */
static void simulate_slab(interop_device *device, int rank, int ranks, float *plate) {
  struct slab slab = open_slab(device, rank, ranks);
  sem_t gate;
  sem_init(&gate, 0, 0);
  for (uint32_t step = 0; step < problem.steps; step++)
    submit_step(&slab, step, step == problem.steps / 2 ? &gate : NULL);
  interop_buffer *result = slab.cells[problem.steps % 2];
  CHECK(interop_queue_read(slab.compute, result, 0, interop_buffer_get_size(result),
                           plate + (size_t)slab.first_row * problem.size));
  CHECK(interop_queue_wait(slab.compute));
  sem_destroy(&gate);
  close_slab(&slab);
}

static void check_against_one_rank(interop_device *device, const float *plate, size_t count) {
  float *expected = allocate(count * sizeof *expected);
  simulate_on_device(device, problem, heat_with_library, expected);
  check_against_host(problem, expected);
  for (size_t i = 0; i < count; i++)
    if (plate[i] != expected[i]) errx(EXIT_FAILURE, "cell %zu is %a, but %a on one rank", i, plate[i], expected[i]);
  free(expected);
}

int main(int argc, char **argv) {
  /* Host tasks call MPI from a queue's thread, but never while this thread does. */
  int threading, rank, ranks;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &threading);
  if (threading < MPI_THREAD_SERIALIZED) errx(EXIT_FAILURE, "this MPI lacks MPI_THREAD_SERIALIZED");
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  interop_device *device = device_of_this_rank(argv[1]);

  const size_t count = (size_t)problem.size * problem.size;
  float *plate = allocate(count * sizeof *plate);
  simulate_slab(device, rank, ranks, plate);
  for (int owner = 0; owner < ranks; owner++) {
    const uint32_t first = first_row_of(owner, ranks) * problem.size,
                   end = first_row_of(owner + 1, ranks) * problem.size;
    MPI_Bcast(plate + first, (int)(end - first), MPI_FLOAT, owner, MPI_COMM_WORLD);
  }
  check_against_one_rank(device, plate, count);
  printf("rank %d of %d on %s: equal to the one-rank result\n", rank, ranks, interop_device_get_info(device)->selector);
  free(plate);
  return MPI_Finalize();
}
