/* What faults are injected into. */
#ifndef FAULTS_WORKLOAD_H
#define FAULTS_WORKLOAD_H

#include "fault.h"
#include "program.h"

struct fault {
  enum fault_kind kind;
  long nth; /* 0 for a run with no fault */

  /* Set by fault_conclude. */
  const char *struck; /* NULL if the workload made fewer requests */
  bool reported;
};

/* Disarms the fault. Unless `status` is INTEROP_OK, the thread's error record must tell of the fault clearly. */
void fault_conclude(struct fault *fault, interop_status status);

/* A workload arms the fault, runs until the first error, concludes, checks what is left and releases everything. */
void workload_program(const struct program *program, struct fault *fault);

/* What random programs leave out, on one site and with a second to move data to. */
struct scene;
struct named_scene {
  const char *name;
  interop_status (*play)(struct scene *scene);
  bool (*suits)(const struct site *site); /* NULL if every site will do */
};
extern const struct named_scene scenes[];
extern const size_t scene_count;
void workload_scene(const struct named_scene *named, const struct site *site, const struct site *other,
                    struct fault *fault);

#endif
