/* What the parts of the generator share. */
#ifndef STRESS_GENERATOR_H
#define STRESS_GENERATOR_H

#include "native.h"
#include "program.h"

enum { LONG_DELAY = 16 };

struct generator {
  struct program *program;
  const struct shape *shape;
  uint64_t random;
  bool homely;      /* buffers mostly stay with the queue that made them, where the library takes short cuts */
  uint64_t live;    /* objects that are created and not released */
  uint64_t awaited; /* queues whose work touches the test's own memory */
  int last_download[MAX_OBJECTS]; /* by queue */
  unsigned delegation_odds;       /* one submission or release in so many is left to a task or a deleter */
  int large_queue, large_release; /* of the latest large buffer, or NONE */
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
int pick_from(struct generator *generator, uint64_t set);

/* The test makes native objects only in the shared contexts, which outlive them. */
static inline bool is_in_shared_context(const struct object *queue) { return queue->parent == NONE; }

struct step *add_step(struct generator *generator, enum action action, int queue, int object);
struct step *add_object(struct generator *generator, struct object object);
struct step *add_command(struct generator *generator, int queue, const struct command *command);
struct step *add_release(struct generator *generator, int index);
int add_event(struct generator *generator, int queue);

/* In generate_ending.c: who does a step, and moves that chance alone would seldom make. */
void delegate_by_chance(struct generator *generator, struct step *step);
void choose_watchers(struct generator *generator);
void hand_on(struct generator *generator);
void use_context_briefly(struct generator *generator);
void use_large_buffer(struct generator *generator);

/* Whether a buffer or view can be a kernel's argument on that queue. */
bool kernel_takes(const struct program *program, int queue, int buffer);
/* Fails if the dice gave something that the queue or the buffers can't do. */
bool command_generate(struct generator *generator, int queue, bool recorded, struct command *command);
void command_claim(const struct program *program, const struct command *command, struct claims *claims);
/* The roots that a buffer or a graph holds, and what it does with them. */
struct claims claim_contents(const struct program *program, const struct object *object);

#endif
