#include "processes.h"

#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROW_TIMEOUT_SECONDS = 600 };

/* In memory that the children share. Only one runs at a time, while the parent waits. */
struct progress {
  struct result *results; /* of each row, once it is finished */
  size_t running, printed;
  struct runs {
    size_t count, wanted;
    struct result results[MAX_PROCESSES];
  } runs[];
};

static void *shared_with_children(size_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) err(EXIT_FAILURE, "mmap");
  return memory;
}

/* The first row from `row` on that needs another process, or row_count. */
static size_t next_unfinished(const struct progress *progress, size_t row) {
  while (row < row_count && (progress->runs[row].wanted == 0 || progress->results[row].outcome != NOT_RUN)) row++;
  return row;
}

static struct result *begin_run(struct progress *progress, size_t row) {
  progress->running = row;
  return &progress->runs[row].results[progress->runs[row].count++];
}

static struct result *latest_run(struct progress *progress) {
  struct runs *runs = &progress->runs[progress->running];
  return &runs->results[runs->count - 1];
}

/* A row that fails or is skipped in one process is finished. The table keeps the order of the rows. */
static void end_run(struct progress *progress) {
  const struct runs *runs = &progress->runs[progress->running];
  if (latest_run(progress)->outcome != MEASURED)
    progress->results[progress->running] = *latest_run(progress);
  else if (runs->count == runs->wanted)
    progress->results[progress->running] = combine_results(runs->results, runs->count);
  if (progress->printed > progress->running) progress->printed = progress->running; /* it failed as its process ended */
  for (const size_t end = next_unfinished(progress, 0); progress->printed < end; progress->printed++)
    if (progress->runs[progress->printed].wanted > 0)
      print_table_row(&rows[progress->printed], &progress->results[progress->printed]);
}

static void disable_feature(const char *feature) {
  const char *already = getenv("INTEROP_DISABLE");
  char *features;
  if (asprintf(&features, "%s %s", already != NULL ? already : "", feature) < 0) err(EXIT_FAILURE, "asprintf");
  setenv("INTEROP_DISABLE", features, 1);
  free(features);
}

/* Starting a driver takes a second, so a child keeps going until a row needs a process of its own. */
static void run_child(struct progress *progress) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const char *disabled = rows[progress->running].disable;
  if (disabled != NULL) disable_feature(disabled);
  for (;;) {
    alarm(ROW_TIMEOUT_SECONDS);
    run_row(&rows[progress->running], latest_run(progress));
    end_run(progress);
    const size_t next = next_unfinished(progress, progress->running + 1);
    if (disabled != NULL || next == row_count || rows[next].disable != NULL) return;
    begin_run(progress, next);
  }
}

/* Unless the child ended well, the row that it was running has failed. */
static void await_child(pid_t child, struct progress *progress) {
  int status;
  if (child < 0 || waitpid(child, &status, 0) < 0) err(EXIT_FAILURE, "running a child process");
  struct result *result = latest_run(progress);
  if (status == 0 && result->outcome != NOT_RUN) return;
  if (result->outcome != FAILED) {
    result->outcome = FAILED;
    snprintf(result->reason, sizeof result->reason, "its process ended: %s",
             !WIFSIGNALED(status)          ? "unexpected exit"
             : WTERMSIG(status) == SIGALRM ? "timed out"
                                           : strsignal(WTERMSIG(status)));
  }
  end_run(progress);
}

const struct result *run_in_processes(bool (*is_requested)(size_t row)) {
  struct progress *progress = shared_with_children(sizeof *progress + row_count * sizeof *progress->runs);
  progress->results = shared_with_children(row_count * sizeof *progress->results);
  for (size_t row = 0; row < row_count; row++)
    if (is_requested(row)) progress->runs[row].wanted = processes_of(&rows[row]);
  for (size_t row; (row = next_unfinished(progress, 0)) < row_count;) {
    begin_run(progress, row);
    const pid_t child = fork();
    if (child == 0) {
      run_child(progress);
      exit(EXIT_SUCCESS);
    }
    await_child(child, progress);
  }
  return progress->results;
}
