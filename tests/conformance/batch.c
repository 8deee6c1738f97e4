#include "batch.h"

#include <fnmatch.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static struct test *first, **last = &first;

/* Those that need a fresh process go first, so that all the rest can share one. */
void batch_add(struct test *test) {
  struct test **link = test->needs_fresh_process ? &first : last;
  test->next = *link;
  *link = test;
  if (!test->next) last = &test->next;
}

/* Shared with the workers, so that the batch goes on after the test that ended one. NULL under Criterion. */
static struct progress {
  const struct test *next, *running;
  int passed, skipped, failed;
} * progress;
static jmp_buf after_test;

void skip_test(const char *reason) {
  if (!progress) cr_skip_test("%s", reason);
  printf("skipped %s: %s\n", progress->running->name, reason);
  progress->skipped++;
  longjmp(after_test, 1);
}

void run_test(const struct test *test) {
  if (test->set_up) test->set_up();
  test->run();
  if (test->tear_down) test->tear_down();
}

static void run_or_skip(const struct test *test) {
  if (setjmp(after_test) != 0) return;
  run_test(test);
  progress->passed++;
}

static void work(const char *pattern) {
  for (const struct test *test; (test = progress->next);) {
    progress->next = test->next;
    if (fnmatch(pattern, test->name, FNM_EXTMATCH) != 0) continue;
    progress->running = test;
    alarm(SECONDS_UNTIL_HUNG);
    run_or_skip(test);
    progress->running = NULL;
    if (test->needs_fresh_process) break;
  }
  release_shared();
}

static int run_batch(const char *pattern) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  progress = mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(progress != MAP_FAILED);
  for (progress->next = first; progress->next; progress->running = NULL) {
    const pid_t worker = fork();
    if (worker == 0) {
      work(pattern);
      exit(0);
    }
    int status = 0;
    CHECK(worker > 0 && waitpid(worker, &status, 0) == worker);
    if (status == 0 && !progress->running) continue;
    printf("FAILED %s, with status 0x%x\n", progress->running ? progress->running->name : "a process's exit", status);
    progress->failed++;
  }
  printf("%d passed, %d skipped, %d failed\n", progress->passed, progress->skipped, progress->failed);
  return progress->failed > 0 || progress->passed == 0;
}

int main(int argc, char **argv) {
  if (argc > 1 && argc <= 3 && strcmp(argv[1], "--batch") == 0) return run_batch(argc == 3 ? argv[2] : "*");
  struct criterion_test_set *tests = criterion_initialize();
  const bool failed = criterion_handle_args(argc, argv, true) && !criterion_run_all_tests(tests);
  criterion_finalize(tests);
  return failed;
}
