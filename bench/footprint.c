/* The size and start-up time of the library that this program loaded. */
#include "raw.h"
#include "rows.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STARTUP_SAMPLES = 7 };

struct stripped_copy {
  char path[sizeof P_tmpdir "/interop-bench-XXXXXX"];
};

static struct stripped_copy strip_library(void) {
  Dl_info library;
  if (dladdr(interop_status_name(INTEROP_OK), &library) == 0) fail("can't find the library's file");
  struct stripped_copy copy = {P_tmpdir "/interop-bench-XXXXXX"};
  const int file = mkstemp(copy.path);
  if (file < 0) fail("%s: %s", copy.path, strerror(errno));
  close(file);

  char *const command[] = {"strip", "-o", copy.path, (char *)library.dli_fname, NULL};
  pid_t child;
  int status;
  const int error = posix_spawnp(&child, command[0], NULL, NULL, command, environ);
  if (error == 0 && waitpid(child, &status, 0) == child && status == 0) return copy;
  unlink(copy.path);
  if (error == ENOENT) skip("strip is missing: install binutils");
  fail("strip failed on %s", library.dli_fname);
}

void row_size(void) {
  const struct stripped_copy copy = strip_library();
  struct stat file;
  raw_check("stat", stat(copy.path, &file));
  unlink(copy.path);
  report_bytes((double)file.st_size);
}

#define STARTUP_FUNCTIONS(X) X(interop_device_select) X(interop_queue_create) X(interop_queue_release)
#define FIND(name) RAW_FIND(fresh, library, name)

/* A copy of the file loads as a library of its own, which starts from nothing while the driver is already running. */
static size_t start_a_copy(void *device) {
  const struct stripped_copy copy = strip_library();
  restart_clock();
  void *library = raw_open(copy.path);
  struct {
    STARTUP_FUNCTIONS(RAW_MEMBER)
  } fresh;
  STARTUP_FUNCTIONS(FIND)
  interop_device *found;
  interop_queue *queue;
  raw_check("interop_device_select",
            (int)fresh.interop_device_select(interop_device_get_info(device)->selector, &found));
  raw_check("interop_queue_create", (int)fresh.interop_queue_create(NULL, found, 0, &queue));
  fresh.interop_queue_release(queue);
  stop_clock();
  unlink(copy.path);
  if (found == device) fail("the copy shares its state with the original");
  return 1;
}

void row_startup(void) {
  interop_device *device = need_device(NULL);
  interop_queue *warm;
  CHECK(interop_queue_create(NULL, device, 0, &warm));
  interop_queue_release(warm);
  unsetenv("INTEROP_TRACE"); /* each copy would start the file afresh */
  time_rounds(start_a_copy, device, STARTUP_SAMPLES);
}
