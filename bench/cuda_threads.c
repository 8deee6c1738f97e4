/* Threads that launch at once, each on a queue of its own, sharing one kernel. */
#include "raw_cuda.h"
#include "rows.h"

#include <pthread.h>

enum { THREADS = 8 };

struct team {
  pthread_barrier_t barrier;
  round_function *round; /* set between barriers; NULL ends the threads */
  struct member {
    struct cuda_workload cuda;
    struct team *team;
    pthread_t thread;
  } members[THREADS];
};

static void *run_member(void *state) {
  struct member *member = state;
  CUDA_CALL(cuCtxSetCurrent, member->cuda.context);
  for (;;) {
    pthread_barrier_wait(&member->team->barrier);
    if (member->team->round == NULL) return NULL;
    member->team->round(&member->cuda);
    pthread_barrier_wait(&member->team->barrier);
  }
}

static size_t run_together(struct team *team, round_function *round) {
  team->round = round;
  pthread_barrier_wait(&team->barrier);
  pthread_barrier_wait(&team->barrier);
  return THREADS * team->members[0].cuda.work.round_size;
}

static size_t library_team(void *team) { return run_together(team, workload_round); }

static size_t raw_team(void *team) { return run_together(team, cuda_workload_round); }

void row_threads(void) {
  interop_device *device = need_device("cuda");
  struct team team;
  raw_check("pthread_barrier_init", pthread_barrier_init(&team.barrier, NULL, THREADS + 1));
  for (size_t i = 0; i < THREADS; i++) {
    struct workload *work = &team.members[i].cuda.work;
    cuda_workload_open(&team.members[i].cuda, device);
    interop_kernel *shared = interop_kernel_retain(team.members[0].cuda.work.kernel);
    interop_kernel_release(work->kernel);
    work->kernel = shared;
    team.members[i].team = &team;
  }
  for (size_t i = 0; i < THREADS; i++)
    raw_check("pthread_create", pthread_create(&team.members[i].thread, NULL, run_member, &team.members[i]));

  compare_rounds(library_team, raw_team, &team);
  team.round = NULL;
  pthread_barrier_wait(&team.barrier);
  for (size_t i = 0; i < THREADS; i++) {
    pthread_join(team.members[i].thread, NULL);
    workload_close(&team.members[i].cuda.work);
  }
  pthread_barrier_destroy(&team.barrier);
}
