/* Runs a command once for every device present, with INTEROP_DEVICE set. Fails if any run does. */
#include <interop/interop.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_DEVICES = 64 };

static bool passes_on(const interop_device_info *device, char **command) {
  printf("== %s (%s)\n", device->selector, device->name);
  if (fflush(stdout) != 0 || setenv("INTEROP_DEVICE", device->selector, 1) != 0) return false;
  pid_t child = 0;
  int status = 0;
  if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) != 0) {
    printf("can't run %s\n", command[0]);
    return false;
  }
  return waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

int main(int argc, char **argv) {
  if (argc < 2) {
    puts("usage: each_device COMMAND [ARGUMENT...]");
    return 2;
  }
  interop_device *devices[MOST_DEVICES];
  size_t total = 0;
  if (interop_device_list(MOST_DEVICES, devices, &total) != INTEROP_OK || total == 0) {
    printf("no device to test on. %s\n", interop_last_error()->message);
    return 1;
  }
  bool passed = true;
  for (size_t i = 0; i < total && i < MOST_DEVICES; i++)
    passed &= passes_on(interop_device_get_info(devices[i]), argv + 1);
  return !passed;
}
