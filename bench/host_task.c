/* A host task on a small device buffer, or a small part of a large one. A kernel follows, so the way back is paid too.
 */
#include "lanes.h"
#include "rows.h"
#include "workload.h"

#include <math.h>

enum { TASKS_IN_A_ROUND = 8, INCREMENTS_IN_A_VISIT = 2 };

/* A buffer whose parts are visited in turn. */
struct tour {
  interop_buffer *buffer;
  size_t part_size, part_count, visits;
};

static struct tour tour_of(interop_buffer *buffer) {
  const size_t part_size = full_or_quick(MIB, 64 * KIB);
  return (struct tour){buffer, part_size, interop_buffer_get_size(buffer) / part_size, 0};
}

static size_t large_size(void) { return full_or_quick(1024 * MIB, MIB); }

static void need_large_buffers(const interop_device *device) {
  if (interop_device_get_info(device)->max_buffer_size < large_size()) skip("the device has no buffers of 1 GiB");
}

static size_t next_offset(struct tour *tour) { return tour->visits++ % tour->part_count * tour->part_size; }

static void check_and_end_tour(const struct tour *tour, interop_queue *queue) {
  for (size_t i = 0; i < tour->part_count; i++) {
    const size_t visits = tour->visits / tour->part_count + (i < tour->visits % tour->part_count);
    interop_buffer *part;
    CHECK(interop_buffer_view(tour->buffer, i * tour->part_size, tour->part_size, &part));
    expect_words(queue, part, (uint32_t)visits * INCREMENTS_IN_A_VISIT);
    interop_buffer_release(part);
  }
  interop_buffer_release(tour->buffer);
}

/* Not inlined, so that both sides run the very same instructions. */
__attribute__((noinline)) static void increment_on_host(uint32_t *words, size_t size) {
  for (size_t i = 0; i < size / sizeof *words; i++) words[i]++;
}

struct task {
  interop_buffer *words;
  double *peak_resident; /* or NULL */
};

static int run_task(interop_queue *queue, void *closure) {
  const struct task *task = closure;
  void *words;
  CHECK(interop_buffer_get_host(task->words, queue, &words));
  increment_on_host(words, interop_buffer_get_size(task->words));
  if (task->peak_resident != NULL) *task->peak_resident = fmax(*task->peak_resident, resident_bytes());
  return 0;
}

static void submit_task(interop_queue *queue, struct task *task) {
  const interop_arg use = interop_arg_buffer(task->words, INTEROP_READ_WRITE | INTEROP_ON_HOST);
  CHECK(interop_queue_host_task(queue, &(interop_callback){.run = run_task, .closure = task}, 1, &use));
}

static void visit_next_part(struct tour *tour, interop_queue *queue, interop_kernel *increment, double *peak_resident) {
  struct task task = {.peak_resident = peak_resident};
  CHECK(interop_buffer_region(tour->buffer, next_offset(tour), tour->part_size, &task.words));
  submit_task(queue, &task);
  launch_increment(queue, increment, task.words, CHUNK_GROUP_SIZE);
  interop_buffer_release(task.words);
  CHECK(interop_queue_wait(queue));
}

void row_host_task_memory(void) {
  interop_device *device = need_device(NULL);
  need_large_buffers(device);
  interop_queue *queue;
  CHECK(interop_queue_create(NULL, device, 0, &queue));
  interop_kernel *increment = workload_kernel(device, "increment");
  struct tour tour = tour_of(create_zeroed(queue, large_size()));
  /* A driver may load its compiler at the first launch of each shape, which is no part of a task's cost. */
  interop_buffer *scratch = create_zeroed(queue, tour.part_size);
  launch_increment(queue, increment, scratch, CHUNK_GROUP_SIZE);
  CHECK(interop_queue_wait(queue));

  const double before = resident_bytes();
  double peak = before;
  /* On many parts, so that memory which each leaves behind adds up. */
  while (tour.visits < full_or_quick(64, 3)) visit_next_part(&tour, queue, increment, &peak);
  report_bytes(fmax(peak, resident_bytes()) - before);
  check_and_end_tour(&tour, queue);
  interop_buffer_release(scratch);
  interop_kernel_release(increment);
  interop_queue_release(queue);
}

#if INTEROP_HAS_CUDA || INTEROP_HAS_OPENCL
struct tasks {
  struct lanes lanes;
  struct tour library, raw;
  void *raw_memory, *staging;
};

static size_t library_tasks(void *state) {
  struct tasks *on = state;
  for (size_t i = 0; i < TASKS_IN_A_ROUND; i++)
    visit_next_part(&on->library, on->lanes.queues[0], on->lanes.increment, NULL);
  return TASKS_IN_A_ROUND;
}

/* The task by hand, the kernel behind it, and the wait. */
static void raw_visit(const struct lanes *lanes, void *memory, size_t offset, size_t size, void *staging) {
  const struct raw_driver *driver = lanes->driver;
  const struct raw_lane *lane = &lanes->raw[0];
  driver->download(lane, memory, offset, size, staging);
  driver->finish(lane);
  increment_on_host(staging, size);
  driver->upload(lane, memory, offset, size, staging);
  driver->increment(lane, memory, offset, size);
  driver->finish(lane);
}

static size_t raw_tasks(void *state) {
  struct tasks *on = state;
  for (size_t i = 0; i < TASKS_IN_A_ROUND; i++)
    raw_visit(&on->lanes, on->raw_memory, next_offset(&on->raw), on->raw.part_size, on->staging);
  return TASKS_IN_A_ROUND;
}

static void compare_tasks(const struct raw_driver *driver) {
  struct tasks on;
  interop_device *device;
  if (interop_device_select(driver->selector, &device) == INTEROP_OK) need_large_buffers(device);
  lanes_open(&on.lanes, driver);
  const struct raw_memory raw = lanes_allocate_raw(&on.lanes, large_size());
  on.raw = tour_of(raw.owner);
  on.raw_memory = raw.handle;
  on.library = tour_of(create_zeroed(on.lanes.queues[0], large_size()));
  interop_buffer *pinned = create_pinned(on.lanes.queues[0], on.raw.part_size, &on.staging);

  compare_rounds(library_tasks, raw_tasks, &on);
  check_and_end_tour(&on.library, on.lanes.queues[0]);
  check_and_end_tour(&on.raw, on.lanes.lent_queues[0]);
  release_pinned(pinned, on.staging);
  lanes_close(&on.lanes);
}
#endif

#if INTEROP_HAS_CUDA
void row_host_task(void) { compare_tasks(&cuda_driver); }

enum { SMALL_SIZE = 4 * KIB, INCREMENTS_IN_A_SMALL_ROUND = 3 * TASKS_IN_A_ROUND };

struct small_tasks {
  struct lanes lanes;
  struct task task;
  struct raw_memory raw;
  void *staging;
  uint32_t library_rounds, raw_rounds;
};

static size_t library_small_tasks(void *state) {
  struct small_tasks *on = state;
  interop_queue *queue = on->lanes.queues[0];
  for (size_t i = 0; i < TASKS_IN_A_ROUND; i++) {
    launch_increment(queue, on->lanes.increment, on->task.words, CHUNK_GROUP_SIZE);
    submit_task(queue, &on->task);
    launch_increment(queue, on->lanes.increment, on->task.words, CHUNK_GROUP_SIZE);
    CHECK(interop_queue_wait(queue));
  }
  on->library_rounds++;
  return TASKS_IN_A_ROUND;
}

static size_t raw_small_tasks(void *state) {
  struct small_tasks *on = state;
  for (size_t i = 0; i < TASKS_IN_A_ROUND; i++) {
    on->lanes.driver->increment(&on->lanes.raw[0], on->raw.handle, 0, SMALL_SIZE);
    raw_visit(&on->lanes, on->raw.handle, 0, SMALL_SIZE, on->staging);
  }
  on->raw_rounds++;
  return TASKS_IN_A_ROUND;
}

void row_host_task_small(void) {
  struct small_tasks on = {0};
  lanes_open(&on.lanes, &cuda_driver);
  on.task.words = create_zeroed(on.lanes.queues[0], SMALL_SIZE);
  on.raw = lanes_allocate_raw(&on.lanes, SMALL_SIZE);
  interop_buffer *pinned = create_pinned(on.lanes.queues[0], SMALL_SIZE, &on.staging);

  compare_rounds(library_small_tasks, raw_small_tasks, &on);
  expect_words(on.lanes.queues[0], on.task.words, on.library_rounds * INCREMENTS_IN_A_SMALL_ROUND);
  expect_words(on.lanes.lent_queues[0], on.raw.owner, on.raw_rounds * INCREMENTS_IN_A_SMALL_ROUND);
  release_pinned(pinned, on.staging);
  interop_buffer_release(on.raw.owner);
  interop_buffer_release(on.task.words);
  lanes_close(&on.lanes);
}
#endif

#if INTEROP_HAS_OPENCL
void row_opencl_cpu_host_task(void) { compare_tasks(&opencl_cpu_driver); }
#endif
