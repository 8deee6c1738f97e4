/* Functions that stand in for driver functions of any signature.
 *
 * Drivers take only integers and pointers, and on 64-bit Linux each of those has a register or a stack word of its own,
 * which the caller cleans up. So a relay passes on a fixed number of words, of which the callee reads its share. */
#ifndef STRESS_RELAY_H
#define STRESS_RELAY_H

#include <stddef.h>
#include <stdint.h>

enum { RELAY_COUNT = 512 };

typedef void relayed_function(void);
typedef uintptr_t relay_handler(size_t index, const uintptr_t *arguments);

/* Gives relay number `index`, whose calls go to `handler`. */
void *relay_make(size_t index, relay_handler *handler);
uintptr_t relay_call(relayed_function *function, const uintptr_t *arguments);

#endif
