/* Fails the Nth request of each kind in each workload, for every N. */
#include "native.h"
#include "options.h"
#include "run.h"
#include "workload.h"

#include <glob.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#if INTEROP_HAS_CUDA
#include <cuda_double.h>
#endif

enum {
  CALLBACK_RESULT = 42,
  HANG_SECONDS = 120,
  SETTLE_MILLISECONDS = 20000,
  NEVER_STRUCK = 3,
  CANDIDATES = 500,
  SHARING_ROUNDS = 3
};

static const char *const kind_names[FAULT_KINDS] = {"allocation", "thread start", "driver call", "callback"};
static struct { long injected, reported; } totals[FAULT_KINDS];

static size_t selector_count;
static char *const *selectors;
static char workload_name[128];
static struct fault present;

/* Printing isn't safe in a handler, but the process is lost anyway. */
static void tell_present_fault(int number) {
  const char *struck = fault_disarm();
  fprintf(stderr, "FAILED in %s, at %s %ld (%s)\n", workload_name, kind_names[present.kind], present.nth,
          struck ? struck : "not reached");
  signal(number, SIG_DFL);
  raise(number);
}

static void watch_faults(void) {
  static const int signals[] = {SIGSEGV, SIGABRT, SIGALRM};
  const struct sigaction action = {.sa_handler = tell_present_fault};
  for (size_t i = 0; i < COUNT_OF(signals); i++) sigaction(signals[i], &action, NULL);
}

void fault_conclude(struct fault *fault, interop_status status) {
  fault->struck = fault_disarm();
  fault->reported = status != INTEROP_OK;
  if (!fault->reported) {
    if (fault->struck && fault->kind == FAULT_CALLBACK) die("a callback failed, and nobody was told");
    return;
  }
  const interop_error *error = interop_last_error();
  if (!fault->struck) die("with no fault: %s", error->message);
  bool names_cause = status == INTEROP_ERROR_OUT_OF_MEMORY;
  if (fault->kind == FAULT_DRIVER) names_cause = error->native_code != 0 && error->backend != INTEROP_BACKEND_NONE;
  if (fault->kind == FAULT_CALLBACK) names_cause = error->native_code == CALLBACK_RESULT;
  /* The test's own callbacks pass the library's errors on. */
  if (fault->kind != FAULT_CALLBACK) names_cause |= status == INTEROP_ERROR_CALLBACK;
  if (!names_cause || error->status != status || strncmp(error->message, "interop_", strlen("interop_")) != 0)
    die("unclear error: %s, code %" PRId64 ": %s", interop_status_name(status), error->native_code, error->message);
}

static int fail_callback(void) { return fault_strikes(FAULT_CALLBACK, "a callback") ? CALLBACK_RESULT : 0; }

static void *count_own_calls(const char *name, void *function) { return driver_intercept(name, function, true); }

struct holdings {
  long allocations, threads, opencl_references, cuda_objects, descriptors;
};

/* Only those of the CUDA double's memory and semaphores, since drivers open other files when they like. */
static long count_descriptors(void) {
  glob_t links = {0};
  long count = 0;
  (void)glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &links);
  for (size_t i = 0; i < links.gl_pathc; i++) {
    char target[64] = "";
    count += readlink(links.gl_pathv[i], target, sizeof target - 1) > 0 && strstr(target, "memfd:cuda-double");
  }
  globfree(&links);
  return count;
}

static struct holdings count_holdings(void) {
  /* A short message frees a long one, which is on the heap. */
  (void)interop_queue_wait(NULL);
  struct holdings holdings = {.threads = live_threads(), .descriptors = count_descriptors()};
  holdings.allocations = live_allocations();
  holdings.opencl_references = live_opencl_references();
#if INTEROP_HAS_CUDA
  const struct cuda_double *cuda = cuda_double_find();
  for (enum cuda_double_kind kind = 0; cuda && kind < CUDA_DOUBLE_KINDS; kind++)
    if (kind != CUDA_DOUBLE_POOL) holdings.cuda_objects += (long)cuda->live(kind); /* a device keeps its pool */
  if (cuda) holdings.cuda_objects += (long)(cuda->abandoned() + cuda->primary_retains(0) + cuda->primary_retains(1));
#endif
  return holdings;
}

/* A queue's thread may still be on its way out. */
static struct holdings count_settled_holdings(void) {
  for (int waited = 0; waited < SETTLE_MILLISECONDS && live_threads() > 0; waited++) usleep(1000);
  return count_holdings();
}

/* If growth `may_be_kept`, says whether there was any, and makes it the new baseline. */
static bool check_nothing_leaked(struct holdings *before, bool may_be_kept) {
  const struct holdings now = count_settled_holdings();
  const bool same = memcmp(&now, before, sizeof now) == 0;
  if (!same && !may_be_kept)
    die("leaked: %ld allocations, %ld threads, %ld OpenCL references, %ld CUDA objects, %ld descriptors",
        now.allocations - before->allocations, now.threads - before->threads,
        now.opencl_references - before->opencl_references, now.cuda_objects - before->cuda_objects,
        now.descriptors - before->descriptors);
  *before = now;
  return same;
}

struct workload {
  const struct program *program;
  const struct named_scene *scene;
  const struct site *site, *other;
};

static bool try_workload(const struct workload *workload, enum fault_kind kind, long nth) {
  present = (struct fault){kind, .nth = nth};
  alarm(HANG_SECONDS);
  if (workload->program)
    workload_program(workload->program, &present);
  else
    workload_scene(workload->scene, workload->site, workload->other, &present);
  totals[kind].injected += present.struck != NULL;
  totals[kind].reported += present.reported;
  return present.struck;
}

static uint64_t only_kind = FAULT_KINDS, only_nth;

/* Each run up to its fault, and the last in full, shows that the library still works after the one before. */
static void sweep(const struct workload *workload) {
  for (enum fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
    if (only_kind != FAULT_KINDS && kind != only_kind) continue;
    for (long nth = only_nth ? (long)only_nth : 1; try_workload(workload, kind, nth) && !only_nth; nth++) continue;
  }
}

static int discover_with_fault(void) {
  alarm(HANG_SECONDS);
  interop_device *device = NULL;
  interop_status status = INTEROP_OK;
  fault_arm(present.kind, present.nth);
  for (size_t i = 0; i < (selector_count ? selector_count : 1) && status == INTEROP_OK; i++)
    status = interop_device_select(selector_count ? selectors[i] : NULL, &device);
  if (!fault_disarm()) return status == INTEROP_OK ? NEVER_STRUCK : 1;
  /* A backend starts once, so it may stay lost. Otherwise its device must work. */
  if (status != INTEROP_OK) return status == INTEROP_ERROR_UNAVAILABLE || status == INTEROP_ERROR_OUT_OF_MEMORY ? 0 : 1;
  interop_queue *queue = NULL;
  MUST(interop_queue_create(NULL, device, 0, &queue));
  MUST(interop_queue_wait(queue));
  interop_queue_release(queue);
  return 0;
}

/* Drivers start once in a process, so each run needs a new one. */
static void sweep_discovery(enum fault_kind kind) {
  snprintf(workload_name, sizeof workload_name, "discovery");
  for (present = (struct fault){kind, .nth = 1};; present.nth++) {
    int status = 0;
    const pid_t child = fork();
    if (child == 0) exit(discover_with_fault());
    if (child < 0 || waitpid(child, &status, 0) != child) die("the test can't start a process");
    if (WIFEXITED(status) && WEXITSTATUS(status) == NEVER_STRUCK) return;
    if (status != 0) die("the process ended with status 0x%x", status);
    totals[kind].injected++;
  }
}

static void sweep_scenes(const struct world *world, const struct named_scene *scene) {
  for (size_t i = 0; i < world->site_count; i++) {
    const struct site *site = &world->sites[i];
    if (i > 0 && site->context == site[-1].context) continue;
    if (scene->suits && !scene->suits(site)) continue;
    snprintf(workload_name, sizeof workload_name, "the scene \"%s\" on %s", scene->name,
             interop_device_get_info(site->device)->selector);
    sweep(&(struct workload){NULL, scene, site, &world->sites[(i + world->site_count - 1) % world->site_count]});
  }
}

/* A bit for each action, each means of a command, and each variety of object that meets faults. */
_Static_assert(ACTION_COUNT + MEANS_COUNT + GRAPH * VARIETY_COUNT + PLAIN < 64, "the features fit in a word");
static uint64_t features_of(const struct program *program) {
  uint64_t features = 0;
  for (int i = program->prologue; i < program->step_count; i++) {
    const struct step *step = &program->steps[i];
    features |= bit((int)step->action);
    if (step->action == SUBMIT) features |= bit(ACTION_COUNT + (int)step->command.means);
    if (step->action != CREATE) continue;
    const struct object *object = &program->objects[step->object];
    features |= bit(ACTION_COUNT + MEANS_COUNT + (int)object->kind * VARIETY_COUNT + (int)object->variety);
  }
  return features;
}

/* Generates the program with the most new features among the next seeds; with `in_turn`, the very next. */
static bool choose_program(const struct world *world, uint64_t seed, bool in_turn, struct program *program) {
  /* New contexts have empty pools, so their first requests come again in every run. */
  static const struct shape shape = {.max_threads = 1, .max_steps = 24, .scale = 1, .context_odds = 3};
  static uint64_t covered;
  uint64_t best = seed;
  int most = 0;
  for (uint64_t i = 0; !in_turn && i < CANDIDATES; i++) {
    program_generate(world, &shape, seed + i, program);
    const int fresh = __builtin_popcountll(features_of(program) & ~covered);
    if (fresh > most) most = fresh, best = seed + i;
  }
  program_generate(world, &shape, best, program);
  covered |= features_of(program);
  return in_turn || most > 0;
}

static bool can_share(const struct world *world) {
  for (size_t i = 0; i < world->site_count; i++)
    for (size_t j = 0; j < i; j++)
      if (interop_device_is_same_hardware(world->sites[i].device, world->sites[j].device)) return true;
  return false;
}

/* Sweeps a scene or a program in contexts of its own, which must leave nothing behind. Shared memory comes from a
 * default context, which keeps its pools for good, so there a leak is what grows each time. */
static void sweep_for_leaks(struct world *world, const struct named_scene *scene, const struct program *program,
                            struct holdings *before) {
  for (int round = 1;; round++) {
    world_open(selector_count, selectors, true, world);
    if (scene) {
      sweep_scenes(world, scene);
    } else {
      snprintf(workload_name, sizeof workload_name, "the program of seed %" PRIu64, program->seed);
      sweep(&(struct workload){.program = program});
    }
    const bool may_be_kept = (!scene || scene->suits) && round < SHARING_ROUNDS && can_share(world);
    world_close(world);
    if (check_nothing_leaked(before, may_be_kept)) return;
  }
}

int main(int argc, char **argv) {
  uint64_t seed = 1, count = 0, with_scenes = 1;
  const struct number_option options[] = {
      {"seed", "the first random program's seed", &seed, 0, UINT64_MAX},
      {"count", "random programs; 0 picks as many as it takes to use every feature", &count, 0, UINT32_MAX},
      {"scenes", "1 adds discovery and what else random programs leave out, 2 only what few devices can do",
       &with_scenes, 0, 2},
      {"kind", "only 0 allocations, 1 thread starts, 2 driver calls or 3 callbacks", &only_kind, 0, FAULT_KINDS},
      {"nth", "only this request; 0 for each", &only_nth, 0, UINT32_MAX},
  };
  const int first =
      options_parse(argc, argv, "Fails the Nth request of the library, for every N.", COUNT_OF(options), options);
  selector_count = (size_t)(argc - first);
  selectors = argv + first;
  native_interposer = count_own_calls;
  run_callback_fault = fail_callback;
  watch_faults();
  if (with_scenes == 1) {
    sweep_discovery(FAULT_ALLOCATION);
    sweep_discovery(FAULT_DRIVER);
  }

  static struct world world;
  world_open(selector_count, selectors, true, &world);
  const struct world layout = world; /* the generator looks only at what every opening has in common */
  world_close(&world);
  struct holdings before = count_settled_holdings();
  watch_faults(); /* again, as drivers install handlers of their own */
  run_watch();
  for (size_t i = 0; with_scenes && i < scene_count; i++)
    if (with_scenes == 1 || scenes[i].suits) sweep_for_leaks(&world, &scenes[i], NULL, &before);
  static struct program program;
  for (uint64_t i = 0; (count == 0 || i < count) && choose_program(&layout, seed + i, count > 0, &program); i++) {
    program.world = &world;
    sweep_for_leaks(&world, NULL, &program, &before);
  }
  for (int kind = 0; kind < FAULT_KINDS; kind++) {
    printf("%s: %ld faults, %ld of them reported\n", kind_names[kind], totals[kind].injected, totals[kind].reported);
    if (totals[kind].injected == 0 && count == 0 && only_kind == FAULT_KINDS) die("that kind was never injected");
  }
  return 0;
}
