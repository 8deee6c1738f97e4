#include "run.h"

#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { REPORT_SECONDS = 5, POLL_MICROSECONDS = 50, LATE_TRIES = 200000 };

uint64_t run_hang_seconds = 120;
static _Atomic(const struct run *) latest;
static _Thread_local const struct run *current;
static struct sigaction earlier_actions[NSIG];

__attribute__((no_sanitize_thread)) static void print_progress(const struct run *run) {
  program_print(run->program, stderr);
  fprintf(stderr, "steps not done:");
  for (int i = 0; i < run->program->step_count; i++)
    if (!run->done[i]) fprintf(stderr, " %d", i);
  fprintf(stderr, "\nFAILED with seed %llu\n", (unsigned long long)run->program->seed);
}

/* Printing isn't safe in a handler, but the process is lost anyway. */
static void report_signal(int number) {
  const struct run *run = current ? current : latest;
  fprintf(stderr, "%s\n", number == SIGALRM ? "no program has started for too long" : strsignal(number));
  alarm(REPORT_SECONDS); /* in case the crash left a lock taken */
  if (run) print_progress(run);
  sigaction(number, &earlier_actions[number], NULL);
  if (number != SIGSEGV) raise(number);
}

void run_watch(void) {
  static const int signals[] = {SIGSEGV, SIGABRT, SIGALRM, SIGTERM};
  const struct sigaction action = {.sa_handler = report_signal};
  for (size_t i = 0; i < COUNT_OF(signals); i++) sigaction(signals[i], &action, &earlier_actions[signals[i]]);
}

void run_fail(const struct run *run, const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  current = run;
  die("%s", message);
}

void run_compare(const struct run *run, const char *what, int index, const uint32_t *actual, const uint32_t *expected,
                 uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (actual[i] != expected[i])
      run_fail(run, "%s%d: word %u of %u is %08x, but serial execution gives %08x", what, index, i, count, actual[i],
               expected[i]);
}

void run_check_download(const struct run *run, int step) {
  if (step == NONE) return;
  run_compare(run, "the download of step ", step, run->words[step], run->model.downloads[step],
              run->program->steps[step].command.count);
}

struct ledger *ledger_retain(struct ledger *ledger) {
  ledger->references++;
  return ledger;
}

void ledger_release(void *ledger) {
  if (--((struct ledger *)ledger)->references == 0) free(ledger);
}

static interop_status poll_event(interop_event *event) {
  for (bool finished = false;; usleep(POLL_MICROSECONDS)) {
    TRY(interop_event_query(event, &finished));
    if (finished) return INTEROP_OK;
  }
}

interop_status run_step(struct run *run, int index) {
  const struct step *step = &run->program->steps[index];
  interop_queue *queue = step->queue == NONE ? NULL : run->slots[step->queue].queue;
  const struct slot *slot = &run->slots[step->object == NONE ? 0 : step->object];
  switch (step->action) {
  case CREATE: return run_create(run, step->object);
  case RELEASE: return run_release(run, step);
  case SUBMIT: return run_command(run, step->queue, &step->command, index);
  case REPLAY: return interop_queue_replay(queue, slot->graph);
  case FLUSH: return interop_queue_flush(queue);
  case DEPEND:
    TRY(interop_queue_depend_on(queue, slot->event));
    return step->witness == NONE ? INTEROP_OK : run_check_in_task(run, step->queue, step->witness);
  case WAIT_EVENT: TRY(interop_event_wait(slot->event)); break;
  case POLL_EVENT: TRY(poll_event(slot->event)); break;
  default: TRY(interop_queue_wait(queue)); break;
  }
  run_check_download(run, step->witness);
  return INTEROP_OK;
}

static bool excludes(const struct claims *first, const struct claims *second) {
  return (first->owns & (second->owns | second->uses)) || (first->adds & second->reads) ||
         (first->writes & (second->reads | second->adds | second->writes));
}

static void await_turn(struct run *run, int index) {
  const struct step *steps = run->program->steps, *step = &steps[index];
  for (int i = 0; i < index; i++) {
    if (steps[i].thread == step->thread) continue;
    if (i != step->witness && !excludes(&steps[i].claims, &step->claims) && !excludes(&step->claims, &steps[i].claims))
      continue;
    pthread_mutex_lock(&run->lock);
    while (!run->done[i]) pthread_cond_wait(&run->progress, &run->lock);
    pthread_mutex_unlock(&run->lock);
  }
}

struct worker {
  struct run *run;
  unsigned number;
  pthread_t thread;
};

static void *work(void *data) {
  const struct worker *worker = data;
  struct run *run = worker->run;
  current = run;
  for (int i = 0; i < run->program->step_count; i++) {
    if (run->program->steps[i].thread != worker->number) continue;
    await_turn(run, i);
    if (run_step(run, i) != INTEROP_OK) run_fail(run, "step %d: %s", i, interop_last_error()->message);
    pthread_mutex_lock(&run->lock);
    run->done[i] = true;
    pthread_mutex_unlock(&run->lock);
    pthread_cond_broadcast(&run->progress);
  }
  return NULL;
}

void run_begin(const struct program *program, struct run *run) {
  *run = (struct run){program, .lock = PTHREAD_MUTEX_INITIALIZER, .progress = PTHREAD_COND_INITIALIZER};
  run->ledger = ledger_retain(allocate_zeroed(1, sizeof *run->ledger));
  model_run(program, program->step_count, &run->model);
  latest = current = run;
  alarm((unsigned)run_hang_seconds);
}

interop_status run_settle_queues(struct run *run) {
  interop_status status = INTEROP_OK;
  for (int i = 0; i < run->program->object_count; i++) {
    if (run->program->objects[i].kind != QUEUE || !run->slots[i].event) continue;
    const interop_status waited = interop_event_wait(run->slots[i].event);
    if (waited != INTEROP_OK) status = waited;
  }
  return status;
}

/* Raw work may go on until a buffer's release, so the library has to see a marker of its own finish first. */
static bool has_raw_work(const struct program *program) {
  for (int i = 0; i < program->step_count; i++)
    if (program->steps[i].action == SUBMIT && program->steps[i].command.means == RAW_CALL) return true;
  for (int i = 0; i < program->object_count; i++)
    if (program->objects[i].kind == BUFFER && starts_defined(&program->objects[i])) return true;
  return false;
}

static void check_ledger(struct run *run) {
  for (int i = 0; i < run->program->object_count; i++)
    if (run->program->objects[i].abandoned) return;
  const bool may_be_late = run->patient || has_raw_work(run->program);
  for (int tries = 0; may_be_late && tries < LATE_TRIES && run->ledger->references > 1; tries++) {
    usleep(POLL_MICROSECONDS);
    (void)run_settle_queues(run);
  }
  if (run->ledger->references != 1)
    run_fail(run, "%d deleters or destructors are left after a wait for all work", run->ledger->references - 1);
}

void run_end(struct run *run) {
  const struct program *program = run->program;
  if (run->is_stale && !run->failed) run_fail(run, "lent memory came back wrong, and no call failed");
  if (!run->failed) check_ledger(run);
  for (int i = 0; i < program->step_count; i++) {
    if (run->model.downloads[i] && !run->failed) run_check_download(run, i);
    free(run->words[i]);
  }
  for (int i = 0; i < program->object_count; i++) interop_event_release(run->slots[i].event);
  ledger_release(run->ledger);
  model_free(&run->model);
  const struct run *expected = run;
  atomic_compare_exchange_strong(&latest, &expected, NULL);
  current = NULL;
}

void run_program(const struct program *program) {
  struct run run;
  struct worker workers[MAX_THREADS] = {{.run = &run}};
  run_begin(program, &run);
  for (unsigned i = 1; i < program->thread_count; i++) {
    workers[i] = (struct worker){&run, .number = i};
    if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0) die("the test can't start a thread");
  }
  work(&workers[0]);
  for (unsigned i = 1; i < program->thread_count; i++) pthread_join(workers[i].thread, NULL);
  if (run_settle_queues(&run) != INTEROP_OK) run_fail(&run, "the last wait: %s", interop_last_error()->message);
  run_end(&run);
}
