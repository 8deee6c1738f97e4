/* A storage is one allocation as users see it: its replicas, and who has used it. Buffers are views of storages. */
#ifndef CORE_MEMORY_STORAGE_H
#define CORE_MEMORY_STORAGE_H

#include "base/range_map.h"
#include "core/timeline/point_set.h"

/* memory/slice.c, under the storage's `slices_lock`. */
struct slice_stack {
  _Atomic(struct slice *) newest;
  void *tree; /* of the same slices, for tsearch */
  unsigned count;
  bool import_is_retained; /* a user kept a slice of shared memory */
};

/* The storage's bytes in one place. A whole replica stays where it is until the storage ends, so its native handles
 * never change. A window has only some of the bytes, and goes with its regions; memory/window.h. */
struct replica {
  struct place *place;      /* NULL for the host */
  size_t slice_mask;        /* all ones where memory is a handle, so that any offset takes a slice; else 0 */
  uintptr_t origin;         /* the address that the storage's byte 0 would have here */
  size_t base;              /* the storage's byte at which the memory starts */
  struct range range;       /* the bytes that it serves */
  struct memory memory;     /* `memory.place` is NULL for plain host memory */
  struct replica *alias_of; /* the first of the replicas that map the same bytes; often this one */
  struct context_claim claim;
  struct slice_stack slices;    /* a window's own; the home has those of all the whole replicas */
  uint32_t argument_kind;       /* of its memory */
  atomic_bool handle_given_out; /* users have seen its handle, or a slice's */

  /* Of a window. */
  bool is_leaving, lacks_memory;
  bool freed;             /* of a whole replica */
  struct point_set *uses; /* each queue's last; NULL in a whole replica */

  /* Of a whole replica. */
  _Atomic(struct replica *) next, branches[2]; /* in order of age; and in a tree by place */
  size_t age;                                  /* how many came before it */
  interop_context *joined; /* the context that it keeps from ending until the storage is released, or NULL */
};

static inline bool replica_is_window(const struct replica *replica) { return replica->uses != NULL; }

static inline bool replica_is_in(const struct replica *replica, const struct place *place) {
  return replica->place == place || (replica->place && place && places_share_memory(replica->place, place) &&
                                     place_reaches(place, &replica->memory));
}

enum { FOR_READING = 0, FOR_WRITING = INTEROP_WRITE, PURPOSES }; /* so that masking an access gives the index */

/* The bytes by which a buffer and its views are ordered: all of a storage's, or a region's. */
struct scope {
  /* These let one queue use them with no lock of the storage's; memory/hazard.[ch] and follow.[ch]. */
  _Atomic(interop_queue *) allows[PURPOSES]; /* the owner, for reading and for writing */
  uint64_t stamps[PURPOSES];                 /* its last such uses, which the hazard doesn't have yet */
  struct replica *replica;                   /* in its place */
  interop_queue *owner;
  _Atomic(interop_queue *) second_reader; /* may stamp its reads too, while the owner may only read */
  uint64_t second_stamp;
  uint32_t last_user;        /* the low half of a queue's id */
  uint16_t uses_until_owned; /* because it has changed queues lately, and may again */
  bool is_pinned_to_whole;   /* of a region whose handle in some whole replica the user has; memory/window.c */
  struct hazard *hazard;     /* the one of exactly these bytes, or NULL */

  struct range range;
  char *name; /* memory/name.c */

  /* Of a region. */
  atomic_size_t live_buffers, buffers; /* those with a strong reference, and those with any */
  struct holding *holdings;            /* its windows; memory/window.c */
};

/* What a new use of some bytes must come after, as of the commands submitted so far; memory/hazard.[ch]. */
struct hazard {
  struct range_node node;
  struct point write;        /* held */
  struct point_set reads;    /* since that write, and so after it */
  struct scope *scope;       /* whose `hazard` this is, or NULL */
  bool is_written;           /* false while `write` is only the allocation */
  bool write_is_over;        /* a release has seen it finish, or be lost */
  uint8_t eager_checkpoints; /* uses left that get a marker at once, because another queue may follow them */
  int32_t maps;              /* how many are open for reading, or -1 for one that writes */
};

struct hazards {
  struct range_map map;
  struct hazard first;
  size_t tidy_count; /* of the map, when it was last tidied */
};

/* Where the newest contents of some bytes are, as of the commands issued so far; memory/residency.[ch]. So a command
 * that is skipped leaves no replica wrongly current. */
struct extent {
  struct range_node node;
  struct replica *written; /* the replica that was written last; NULL while the contents are undefined */
  struct failure *poison;  /* why a write that readers depend on didn't happen */
  bool is_spoiled_whole;   /* with the whole buffer, so that overwriting just these bytes doesn't mend them */
  unsigned count, capacity;
  struct replica **holders; /* the `alias_of` of each current replica, by address; `few`, or on the heap */
  struct replica *few[3];
};

struct residency {
  struct range_map map;
  struct extent first;
};

/* The moves that are under way; memory/migration.[ch]. */
struct migrations {
  LIST_HEAD(, flight) flights;
  pthread_cond_t landed;
};

struct deleter {
  struct deleter *next;
  void (*run)(void *data);
  void *data;
};

struct storage {
  struct lifetime lifetime; /* the strong references are those of buffers, and of captured commands */
  struct scope whole;       /* adopted bytes before its start belong to somebody else, and are never moved */
  struct replica home;      /* and through it the other whole replicas */
  interop_queue *origin;    /* the queue it was made on, held; NULL for wrapped host memory */
  struct mover *mover;      /* how contents come home, if not whole; or NULL */
  uint8_t access, flags;    /* the latter as in interop_buffer_create */
  bool adopted, kept_by_deleter;
  atomic_bool is_external;           /* its home has been exported or imported */
  bool is_released, is_in_use_again; /* api/storage_release.c, under the lock */
  bool home_is_closed;               /* nothing may be sent home any more; memory/migration.c, under the lock */

  struct lock lock; /* guards the scopes, the replicas' changing parts, and what follows, up to the slices */
  struct replica *newest_replica;
  size_t window_count;
  struct directory *directories; /* memory/window.c */
  struct hazards hazards;
  struct residency residency;
  struct migrations migrations;
  struct lock slices_lock;
  _Atomic(struct deleter *) deleters;
  struct pending_release release;
};

#if defined(NDEBUG) && defined(__x86_64__)
_Static_assert(sizeof(struct storage) <= 1032,
               "past this, glibc's malloc takes ten times as long, for each wrapped pointer");
#endif

/* Routes are chosen among a storage's oldest replicas, so that their number doesn't set the cost of a command. */
enum { NEAR_REPLICAS = 16 };

#define FOR_EACH_REPLICA(each, storage)                                                                                \
  for (struct replica * (each) = &(storage)->home; (each); (each) = replica_next(each))
#define FOR_EACH_NEAR_REPLICA(each, storage)                                                                           \
  for (struct replica * (each) = &(storage)->home; (each) && (each)->age < NEAR_REPLICAS; (each) = replica_next(each))

static inline size_t storage_size(const struct storage *storage) { return storage->home.memory.size; }

static inline struct replica *replica_next(const struct replica *replica) {
  return atomic_load_explicit(&replica->next, memory_order_acquire);
}

struct replica *storage_search_replicas(struct storage *storage, const struct place *place);

/* NULL if the place has no replica yet. A NULL place is the host. Needs no lock. */
static inline struct replica *storage_find_replica(struct storage *storage, const struct place *place) {
  return LIKELY(storage->home.place == place) ? &storage->home : storage_search_replicas(storage, place);
}

/* Needs the lock, unless the storage is new. Gives `replica`. */
struct replica *storage_add_replica(struct storage *storage, struct replica *replica);

/* Once it has its memory. */
static inline void replica_note_memory(struct replica *replica) {
  const bool is_handle = replica->place && replica->place->backend->memory_is_handle && !replica->memory.address_kind;
  replica->slice_mask = is_handle ? SIZE_MAX : 0;
  replica->argument_kind = memory_argument_kind(&replica->memory);
  replica->origin = (uintptr_t)replica->memory.native - replica->base;
}

/* Whether its memory in the place has an address, where other storages' is a handle. */
static inline bool storage_has_pointers_in(const struct storage *storage, const struct place *place) {
  return storage->flags == INTEROP_BUFFER_POINTER && place && place->device->address_kind;
}

/* A kernel's argument must start at a multiple of this in its replica. */
static inline size_t storage_alignment_in(const struct storage *storage, const struct place *place) {
  return storage_has_pointers_in(storage, place) ? 1 : place->device->info.view_alignment;
}

/* Ordinary memory for some of the storage's bytes, yet to be allocated. */
static inline struct memory storage_plan_memory(const struct storage *storage, struct place *place, size_t size) {
  const bool is_pointer = size > 0 && storage_has_pointers_in(storage, place);
  return (struct memory){.place = place,
                         .size = size,
                         .owned = true,
                         .is_confined = is_pointer && place->device->confines_addresses,
                         .address_kind = is_pointer ? place->device->address_kind : 0};
}

static inline void scope_forbid_stamps(struct scope *scope) {
  atomic_store(&scope->allows[FOR_READING], NULL);
  atomic_store(&scope->allows[FOR_WRITING], NULL);
}

/* Whether it has memory anywhere but at home. Needs the lock. */
static inline bool storage_is_spread(const struct storage *storage) {
  return replica_next(&storage->home) || storage->window_count > 0;
}

/* The driver moves an allocation between the devices of such a context whole, so its parts can't be used side by side.
 */
static inline bool place_moves_whole(const struct place *place) {
  return place && place->backend->memory_spans_context && place->context->place_count > 1;
}

/* Whether the caller takes the memory back as soon as the last release returns. */
static inline bool storage_is_borrowed(const struct storage *storage) {
  return storage->adopted && !storage->home.memory.owned && !storage->kept_by_deleter;
}

/* Drops a weak reference. Runs no user code. */
void storage_drop(struct storage *storage);

interop_status storage_add_deleter(struct storage *storage, void (*run)(void *data), void *data);

#endif
