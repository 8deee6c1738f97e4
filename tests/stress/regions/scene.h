/* Random programs over parts of arrays. Each step is drawn, submitted, and then applied to a model of every byte. */
#ifndef STRESS_REGIONS_SCENE_H
#define STRESS_REGIONS_SCENE_H

#include "../native.h"

enum { ARRAYS = 2, MOST_BYTES = 1024, QUEUES = 4, PARTS = 10, MAPS = 3, GRAPH_COMMANDS = 96, MOST_STEPS = 400 };
enum { HOST = MAX_SITES, LOCATIONS, WHOLE = 0 };

/* The most bytes of one array that may arrive at each location. */
struct allowance {
  uint32_t bytes[LOCATIONS];
};

struct array {
  size_t size, home;
  uint8_t *wrapped;       /* or NULL */
  bool host_may_use_home; /* if it is pinned or managed */
  bool is_pointer;        /* made with INTEROP_BUFFER_POINTER */
  uint8_t model[MOST_BYTES];
  /* Where a byte is sure to be current: in the whole copy, and in the memory of which region. */
  bool in_whole[LOCATIONS][MOST_BYTES];
  uint16_t in_region[LOCATIONS][MOST_BYTES];
  struct allowance *allowance;
};

struct bytes {
  size_t start, end;
};

/* A buffer, view or region. Its scope is what it is ordered by: the whole array, or a numbered region. */
struct part {
  interop_buffer *buffer;
  struct array *array;
  struct bytes own, scope;
  uint16_t region;
  bool has_given_handle;
};

/* Up to KERNEL, they can be recorded. */
enum kind { FILL, COPY, BOX, NATIVE, KERNEL, HOST_TASK, WRITE, READ, RAW, KINDS };

struct side {
  struct part part; /* with no array if the command has no such side */
  uint32_t access;
  interop_box box; /* within the part, with its pitches spelt out */
};

struct command {
  enum kind kind;
  struct side to, from;
  size_t extent[3];
  uint8_t salt;
  uint32_t delay;
  const struct native_api *native; /* in a callback */
};

static inline size_t length_of(struct bytes bytes) { return bytes.end - bytes.start; }
static inline bool bytes_overlap(struct bytes a, struct bytes b) { return a.start < b.end && b.start < a.end; }
static inline bool is_transfer(enum kind kind) { return kind <= BOX || kind == WRITE || kind == READ; }
/* Whether kernels there need no alignment of the array's parts. Level Zero always wants whole words. */
static inline bool takes_any_offset(const struct world *world, const struct array *array, size_t location) {
  return array->is_pointer && location != HOST && world->sites[location].has_pointers &&
         interop_device_get_backend(world->sites[location].device) != INTEROP_BACKEND_LEVEL_ZERO;
}

/* A number below `limit`. */
size_t draw(size_t limit);
void draw_from_seed(uint64_t seed);

/* commands.c. Returns false if the parts don't suit the kind. */
bool command_draw(enum kind kind, struct part to, struct part from, struct command *command);
/* Sets the bytes of the array that the command counts as using on this side. */
void command_footprint(const struct command *command, const struct side *side, bool marks[MOST_BYTES]);
/* `host` has room for a part, and lives until the queue has finished. */
interop_status command_submit(const struct command *command, const struct site *site, interop_kernel *kernel,
                              interop_queue *queue, uint8_t *host);
void command_apply_to_model(const struct command *command);
interop_kernel *command_build_kernel(interop_context *context);

/* allowance.c adds what docs/regions.md lets each step move. */
void allow_commands(const struct world *world, size_t site, size_t count, const struct command *commands,
                    bool is_graph);
/* For commands that were given memory but have not run. */
void allow_new_memory(const struct world *world, size_t site, size_t count, const struct command *commands);
void allow_map(const struct world *world, const struct part *part, uint32_t access);
/* For each end of a hold on a part. */
void allow_release(const struct part *part);
void allow_write_back(struct array *array);

/* scene.c runs one program, and dies if a byte is wrong. It names its arrays "SEED ARRAY". */
void scene_run(const struct world *world, interop_kernel *const *kernels, uint64_t seed, size_t steps,
               struct allowance allowances[ARRAYS]);
extern bool scene_prints_steps;

#endif
