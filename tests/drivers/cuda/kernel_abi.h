/* How the driver double calls kernels that the NVRTC double compiled for the host. It includes nothing, because
 * kernels see it and NVRTC has no standard headers. */
#ifndef KERNEL_ABI_H
#define KERNEL_ABI_H

/* An image names its shared library between these. */
#define IMAGE_OPENING "<host-kernels "
#define IMAGE_CLOSING " host-kernels>"

enum { MAX_SHARED_SIZE = 96 << 10, WARP_SIZE = 32 };

struct kernel_index {
  unsigned x, y, z;
};

/* What the lanes of a warp brought to a shuffle or a vote. */
struct kernel_meeting {
  unsigned lanes; /* a bit for each one that came */
  unsigned long long values[WARP_SIZE];
};

/* One for each library and host thread. */
struct kernel_state {
  struct kernel_index thread, block, block_size, grid_size;
  void (*barrier)(void);
  void (*grid_barrier)(void);
  void (*trap)(void);
  /* Waits for the lanes in `mask` that exist and haven't ended. The result lasts until the caller next waits. */
  const struct kernel_meeting *(*meet)(unsigned mask, unsigned long long value);
};

struct kernel_parameter {
  unsigned size, alignment;
  int is_pointer;
};

/* A library exports one for each kernel, as describe_<name>. */
struct kernel_description {
  struct kernel_state *(*state)(void);
  void (*run_item)(void *const *arguments);
  const struct kernel_parameter *parameters;
  unsigned parameter_count;
};

/* Runs every block. Returns 0 if a work-item trapped. */
int grid_run(const struct kernel_description *kernel, struct kernel_index grid_size, struct kernel_index block_size,
             void *const *arguments);
/* The same with a thread for each block, so that they can wait for each other. */
int grid_run_together(const struct kernel_description *kernel, struct kernel_index grid_size,
                      struct kernel_index block_size, void *const *arguments);

#endif
