/* $INTEROP_TRACE: a Chrome trace-event file with one track per queue. Thread-safe. Never fails a caller.
 * Times are from clock_now. */
#ifndef BASE_TRACE_H
#define BASE_TRACE_H

#include "base/clock.h"
#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Test it before calling anything below. Only trace_start writes it. */
extern __attribute__((visibility("hidden"))) bool trace_is_on;

/* Opens the file, if the variable is set. Called once, before the first device exists. Returns 0 or an errno. */
int trace_start(void);

/* Names a queue's track. Queue ids start at 1; track 0 holds what happens on no queue. */
COLD void trace_queue(uint64_t queue, const char *selector, const char *device_name);

/* A command's time on the host, from `start` until now: its issue, or the whole of a host task. `name` is a kernel's
 * name, or NULL. `buffers` has the names of buffers, each ended by a NUL, and an empty one last, in at most
 * TRACE_MAX_NAMES bytes. All those are user text. */
enum { TRACE_MAX_NAMES = 1024 };
COLD void trace_command(uint64_t queue, uint64_t sequence, const char *kind, const char *name, const char *buffers,
                        uint64_t start);

/* The queue was ordered after a point of another one, by the device or by a wait of its thread. */
COLD void trace_dependency(uint64_t queue, uint64_t on_queue, uint64_t on_sequence, bool on_host, uint64_t start);

struct traced_migration {
  uint64_t queue;
  const char *from, *to; /* selectors, or "host" */
  const char *route;
  const char *buffer; /* its name, which is user text and may be empty */
  size_t offset, bytes;
};

/* Contents moved, from `start` until now. */
COLD void trace_migration(const struct traced_migration *migration, uint64_t start);

#endif
