/* What the two halves of the generator share. */
#ifndef STRESS_GENERATOR_H
#define STRESS_GENERATOR_H

#include "native.h"
#include "program.h"

struct generator {
  struct program *program;
  const struct shape *shape;
  uint64_t random;
  bool homely;      /* buffers mostly stay with the queue that made them, where the library takes short cuts */
  uint64_t live;    /* objects that are created and not released */
  uint64_t awaited; /* queues whose work touches the test's own memory */
  int last_download[MAX_OBJECTS]; /* by queue */
};

/* SplitMix64, so that a seed gives the same program with every C library. */
static inline uint32_t random_word(struct generator *generator) {
  uint64_t mixed = generator->random += UINT64_C(0x9e3779b97f4a7c15);
  mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
  return (uint32_t)(mixed ^ mixed >> 31);
}
static inline uint32_t below(struct generator *generator, size_t limit) {
  return limit ? (uint32_t)(random_word(generator) % limit) : 0;
}
static inline bool one_in(struct generator *generator, unsigned odds) { return odds && below(generator, odds) == 0; }

static inline bool stays_home(struct generator *generator) { return generator->homely && !one_in(generator, 12); }

/* A live object of that kind, or NONE. */
int pick_object(struct generator *generator, enum object_kind kind);

/* Fails if the dice gave something that the queue or the buffers can't do. */
bool command_generate(struct generator *generator, int queue, bool recorded, struct command *command);
void command_claim(const struct program *program, const struct command *command, struct claims *claims);

#endif
