/* $INTEROP_TRACE: a Chrome trace-event file with one track per queue. Thread-safe. Never fails a caller.
 * Times are from clock_now. */
#ifndef BASE_TRACE_H
#define BASE_TRACE_H

#include "base/clock.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Test it before calling anything below. Only trace_start writes it. */
extern __attribute__((visibility("hidden"))) bool trace_is_on;

/* Opens the file, if the variable is set. Called once, before the first device exists. Returns 0 or an errno. */
int trace_start(void);

/* Names a queue's track. Queue ids start at 1; track 0 holds what happens on no queue. */
void trace_queue(uint64_t queue, const char *selector, const char *device_name);

/* A command's time on the host, from `start` until now: its issue, or the whole of a host task. `name` is a kernel's
 * name, which is user text, or NULL. */
void trace_command(uint64_t queue, uint64_t sequence, const char *kind, const char *name, uint64_t start);

/* The queue was ordered after a point of another one, by the device or by a wait of its thread. */
void trace_dependency(uint64_t queue, uint64_t on_queue, uint64_t on_sequence, bool on_host, uint64_t start);

/* Contents moved, from `start` until now. `from` and `to` are selectors or "host". */
void trace_migration(uint64_t queue, const char *from, const char *to, const char *route, size_t bytes, uint64_t start);

#endif
