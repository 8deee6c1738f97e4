/* A window is a replica of some of a storage's bytes, for a region that is used away from its home.
 *
 * It gets its memory only when a command is about to need it. Regions, graphs, captures and maps hold it, and commands
 * just leave their points in it. After its last release and those points, the courier sends home what only the window
 * has, and frees it. */
#ifndef CORE_MEMORY_WINDOW_H
#define CORE_MEMORY_WINDOW_H

#include "core/memory/room.h"
#include "core/memory/storage.h"
#include "core/timeline/courier.h"

struct window {
  struct lifetime lifetime; /* strong references are added only under the storage's lock */
  struct replica replica;
  struct storage *storage; /* held */
  struct place *near;      /* its place, or the one that may pin the host's; NULL for none */
  struct range_node listing;
  struct directory *directory; /* where it is listed, or NULL */
  struct tenant tenant;
  struct errand errand;
  struct pending_release release; /* only for its claim */
};

/* NULL for a whole replica. */
static inline struct window *window_of(struct replica *replica) {
  return replica && replica_is_window(replica) ? CONTAINER_OF(replica, struct window, replica) : NULL;
}

/* A region's hold on a window. */
struct holding {
  struct holding *next;
  struct window *window;
  bool is_pinned; /* the user has its handle, so it stays until the region's release */
};

/* Call these with the storage unlocked. Memory is got first and installed afterwards, so that a command can have all
 * its windows' or none. Another thread may have installed some meanwhile. */
interop_status window_obtain_memory(const struct window *window, struct memory *memory);
void window_install_memory(struct window *window, struct memory *memory);
bool window_lacks_memory(const struct window *window);
/* Both steps at once, if it has no memory, with no wait for room. */
interop_status window_fill(struct window *window);

/* One buffer of the region has been released. After the last, the region lets go of its windows. */
void region_leave(struct storage *storage, struct scope *region);

/* The rest need the storage's lock. */

/* It has one reference, and no memory yet. `base` is at most the start of the range. */
interop_status window_create(struct storage *storage, struct place *place, struct place *near, size_t base,
                             struct range range, struct window **window);

/* Lets other regions use it. A window that isn't listed only costs them a copy, so this can't fail. */
void window_list(struct window *window);

/* Some region's window with all these bytes, or NULL. */
struct window *window_find(struct storage *storage, const struct place *place, struct range range);

/* Takes a reference for the region. It replaces the region's other window there, unless that is pinned, and the caller
 * gets that reference in `replaced`. */
interop_status region_hold(struct scope *region, struct window *window, bool pins, struct window **replaced);

/* The user keeps the region's handle in this replica. `replaced` is as above. */
interop_status region_pin(struct scope *region, struct replica *replica, struct window **replaced);
/* Whether the user has the region's handle in another replica of that place. */
bool region_is_pinned_elsewhere(struct storage *storage, const struct scope *region, const struct replica *replica);

#endif
