/* Runs a kernel on the default device, with no vendor header or library. */
#include "job.h"

int main(void) {
  job job;
  job_start(&job, NULL);
  job_launch(&job);
  job_finish(&job);
  return 0;
}
