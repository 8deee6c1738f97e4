#include "fault.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { CAPACITY = 4096 };

/* One entry for each reference. The lock guards both; nothing is locked under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *references[CAPACITY];
static long count;

void opencl_count_reference(void *handle, int change, const char *call) {
  pthread_mutex_lock(&lock);
  long index = count - 1;
  while (change < 0 && index >= 0 && references[index] != handle) index--;
  if (change < 0 ? index < 0 : count == CAPACITY) {
    fprintf(stderr, "%s(%p): %s\n", call, handle, change < 0 ? "no reference is held" : "too many references");
    abort();
  }
  if (change < 0)
    references[index] = references[--count];
  else
    references[count++] = handle;
  pthread_mutex_unlock(&lock);
}

long live_opencl_references(void) {
  pthread_mutex_lock(&lock);
  const long result = count;
  pthread_mutex_unlock(&lock);
  return result;
}
