/* Makes one of the library's requests fail. These live in a copy of the library that is linked with --wrap, so the
 * test's own requests and those of drivers are left alone. */
#ifndef FAULTS_FAULT_H
#define FAULTS_FAULT_H

#include <stdbool.h>
#include <stddef.h>

enum fault_kind { FAULT_ALLOCATION, FAULT_THREAD, FAULT_DRIVER, FAULT_CALLBACK, FAULT_KINDS };

/* Fails request number `nth` of that kind from now, counted from 1. */
void fault_arm(enum fault_kind kind, long nth);
/* Gives the name of what was failed, or NULL if the request never came. */
const char *fault_disarm(void);
bool fault_has_struck(void);
/* Counts a request, and tells whether to fail it. */
bool fault_strikes(enum fault_kind kind, const char *name);

long live_allocations(void);
long live_threads(void);

/* Stands between a caller and a driver function. The test's own calls are `immune`: counted, but never failed. */
void *driver_intercept(const char *name, void *function, bool immune);

/* References to OpenCL objects, since a leak or a second release there goes unnoticed otherwise. */
void opencl_count_reference(void *handle, int change, const char *call);
long live_opencl_references(void);

#endif
