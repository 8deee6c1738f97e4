/* What a command does with one of its buffers, and which replica that happens in. */
#ifndef CORE_MEMORY_USE_H
#define CORE_MEMORY_USE_H

#include "core/memory/buffer.h"
#include "core/memory/residency.h"
#include "core/memory/window.h"

struct use {
  struct storage *storage;
  interop_buffer *buffer; /* NULL where it stands for several */
  struct range order;     /* by which it is ordered, and which its failure spoils */
  struct footprint bytes; /* which it may read and write */
  uint32_t access;        /* READ and WRITE */
  enum overwrite overwrite;
  bool is_on_host;
  bool needs_alignment; /* the buffer must be able to be a kernel's argument */
  bool pins;            /* the user keeps the handle */
  bool is_done_outside; /* by another API or process, so it is too late to bring contents */
  bool leaves_stale;    /* as in struct refresh */
  size_t position;      /* of its argument */
  struct replica *replica;
  struct replica *stand_in;              /* as in submit/stand_in.h; only in a graph's commands */
  struct window *to_release;             /* by whoever has placed it, once it holds no lock */
  size_t first_conflict, conflict_count; /* in its plan */
};

/* Of all the buffer's scope, as by a kernel. `access` is an argument's. */
struct use use_of_buffer(interop_buffer *buffer, uint32_t access);

static inline bool use_writes(const struct use *use) { return use->access & INTEROP_WRITE; }

static inline bool use_needs_contents(const struct use *use) {
  return (use->overwrite == KEEPS_SOME || use->access & INTEROP_READ) && !use->is_done_outside;
}

/* By storage, which is the order of locks, then by side, then by first byte. For qsort. */
int use_compare(const void *first, const void *second);

/* Uses that must be in one replica, as they overlap and one of them writes; or a single use. Whole scopes count, even
 * for a transfer, because those are what a user claims with get_native before launching a graph's handle. */
struct cluster {
  struct use *first, *end;
  struct place *place; /* NULL for the host */
  struct range range;
  bool are_regions;
};

/* Calls `visit` for each cluster of sorted uses, until that fails. `near` is as for uses_place. */
interop_status uses_visit_clusters(struct use *uses, size_t count, struct place *near,
                                   interop_status (*visit)(const struct cluster *cluster, void *data), void *data);

/* The rest need the storages' locks. */

/* Whether all are aligned in a replica that starts at this byte. */
bool cluster_is_aligned_for(const struct cluster *cluster, size_t base);
/* Where a window for it should start. If that doesn't align all of it, nothing does. */
size_t cluster_choose_base(const struct cluster *cluster);

/* A new reference to the failure that spoiled what the use reads, which then names the buffer; or NULL. */
struct failure *use_find_poison(const struct use *use);

/* Fails if a reset has taken its replica, or contents that it needs. */
static inline interop_status use_check_places(const struct use *use) {
  return residency_check_places(use->storage, &use->bytes, use->replica, use_needs_contents(use));
}

/* The replica that a region has in the place, or NULL. */
struct replica *use_find_replica(struct use *use, struct place *place);

/* Finds or makes a replica for each cluster of sorted uses. A new window has no memory yet. `near` is the queue's
 * place, or for the host alone one that may pin. */
interop_status uses_place(struct use *uses, size_t count, struct place *near);

/* For a placed use in a graph that the user launches: a region's get_native must bring its contents to where that has
 * them. `replaced` is as for region_hold. */
interop_status use_pin_for_graph(const struct use *use, struct window **replaced);

/* With no lock held. */
void uses_release_windows(struct use *uses, size_t count);

#endif
