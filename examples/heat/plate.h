/* A square plate that starts cold. Before each step a heater, which circles the centre, sets a strip of it to HOT. */
#ifndef EXAMPLES_PLATE_H
#define EXAMPLES_PLATE_H

#include "common/example.h"

#define COLD 20.0F
#define HOT 100.0F

struct problem {
  uint32_t size, steps;
};

/* Consecutive cells of one row, counted from the plate's first cell. */
struct strip {
  size_t first, count;
};

struct strip heater_strip(struct problem problem, uint32_t step);

/* Enqueues a fill of the strip with HOT. */
typedef void heater(interop_queue *queue, interop_buffer *cells, struct strip strip);

heater heat_with_library;

/* Leaves the final temperatures in `result`, and returns the seconds that the steps took. */
double simulate_on_device(interop_device *device, struct problem problem, heater *heat, float *result);

/* Runs the same steps on the host, and exits with a message unless `result` agrees. Returns the largest difference. */
float check_against_host(struct problem problem, const float *result);

#endif
