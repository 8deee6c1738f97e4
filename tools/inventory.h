/* What interop-info finds, and its two ways of printing it. */
#ifndef TOOLS_INVENTORY_H
#define TOOLS_INVENTORY_H

#include <interop/interop.h>

enum { BACKEND_COUNT = 3 };

struct backend_entry {
  interop_backend backend;
  size_t device_count;
  char *reason; /* why it is missing, or NULL */
};

struct device_entry {
  interop_device *device;
  const interop_device_info *info;
  const char *kind, *platform;
  char uuid[37];        /* empty if the driver doesn't tell */
  interop_queue *queue; /* for asking about routes */
  char *error;          /* why it has no queue, or NULL */
};

struct route_entry {
  const char *from, *to, *ordinary, *shareable;
};

struct inventory {
  char version[32];
  struct backend_entry backends[BACKEND_COUNT];
  size_t device_count, route_count;
  struct device_entry *devices;
  struct route_entry *routes;
  const interop_device *default_device; /* or NULL, with the reason below */
  char *default_error;
};

void format_library_version(char *text, size_t size);

/* Exits with a message if the library can't start at all. */
void inventory_take(struct inventory *inventory);
void inventory_free(struct inventory *inventory);

/* Whether they are two different entries for one piece of hardware. */
static inline bool are_twins(const struct device_entry *first, const struct device_entry *second) {
  return first != second && interop_device_is_same_hardware(first->device, second->device);
}

void print_as_text(const struct inventory *inventory);
void print_as_json(const struct inventory *inventory);

#endif
