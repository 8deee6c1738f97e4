/* The functions behind the table in rows.c. */
#ifndef BENCH_ROWS_H
#define BENCH_ROWS_H

/* cuda_launch.c */
void row_noise(void);
void row_launch(void);
void row_launch_no_context(void);
void row_launch_portable(void);
void row_launch_event(void);
void row_launch_wait(void);
void row_hop(void);
void row_event_floor(void);
void row_hop_floor(void);
void row_get_native(void);
void row_replay(void);
void row_replay_gain(void);

/* cuda_native.c */
void row_launch_native(void);
void row_launch_native_kept(void);
void row_native_floor(void);

/* cuda_wrap.c */
void row_wrap(void);
void row_wrap_portable(void);
void row_wrap_floor(void);
void row_wrap_floor_event(void);

/* cuda_chain.c */
void row_chain(void);
void row_chain_by_hand(void);

/* cuda_branches.c */
void row_branches_gain(void);
void row_branches(void);
void row_branches_regions(void);
void row_branches_empty(void);
void row_branches_full(void);
void row_branches_single(void);
void row_branches_apart(void);
void row_branches_diamonds(void);
void row_branches_diamonds_10(void);
void row_branches_stencil(void);

/* cuda_memory.c */
void row_allocate(void);
void row_allocate_gain(void);
void row_upload(void);
void row_download(void);
void row_upload_pageable(void);
void row_download_pageable(void);

/* cuda_threads.c */
void row_threads(void);

/* opencl_launch.c */
void row_opencl_gpu_launch(void);
void row_opencl_cpu_launch(void);
void row_opencl_cpu_noise(void);

/* round_trip.c */
void row_trip_shareable(void);
void row_trip_ordinary(void);
void row_trip_adopted(void);
void row_trip_staged(void);
void row_trip_cpu(void);
void row_trip_small(void);
void row_trip_small_ordinary(void);

/* region_chunks.c */
void row_chunks(void);
void row_chunks_by_stage(void);
void row_opencl_cpu_chunks(void);
void row_opencl_cpu_by_stage(void);

/* host_task.c */
void row_host_task(void);
void row_host_task_small(void);
void row_host_task_memory(void);
void row_opencl_cpu_host_task(void);

/* region_stream.c */
void row_stream_pinned(void);
void row_stream_pageable(void);
void row_opencl_cpu_stream(void);

/* kernel_speed.c */
void row_kernel_triad(void);
void row_kernel_dot(void);
void row_kernel_stencil(void);
void row_kernel_nbody(void);
void row_kernel_histogram(void);
void row_opencl_cpu_triad(void);
void row_opencl_cpu_dot(void);
void row_opencl_cpu_stencil(void);
void row_opencl_cpu_nbody(void);
void row_opencl_cpu_histogram(void);
void row_exact_to_fused(void);
void row_exact_to_fast(void);

/* automatic_group.c */
void row_range_odd(void);
void row_range_prime(void);
void row_range_2d(void);
void row_opencl_gpu_odd(void);
void row_opencl_gpu_prime(void);
void row_opencl_gpu_2d(void);
void row_opencl_cpu_odd(void);
void row_opencl_cpu_prime(void);
void row_opencl_cpu_2d(void);

/* build_cache.c */
void row_build_first(void);
void row_build_cached(void);

/* growth.c */
void row_live_buffers(void);
void row_backlog(void);
void row_memory(void);

/* Starts the definition of two rows, whose shared body gets a `factor` of 10 or 100. */
#define GROWTH_ROWS(name)                                                                                              \
  static void grow_##name(size_t factor);                                                                              \
  void row_##name##_10x(void) { grow_##name(10); }                                                                     \
  void row_##name##_100x(void) { grow_##name(100); }                                                                   \
  static void grow_##name(size_t factor)

/* growth_releases.c */
void row_releases_10x(void);
void row_releases_100x(void);
void row_spread_releases_10x(void);
void row_spread_releases_100x(void);

/* growth_waiters.c */
void row_waiters_10x(void);
void row_waiters_100x(void);

/* growth_contexts.c */
void row_copies_10x(void);
void row_copies_100x(void);
void row_migrations_10x(void);
void row_migrations_100x(void);

/* growth_views.c */
void row_views_10x(void);
void row_views_100x(void);

/* growth_regions.c */
void row_live_regions(void);
void row_regions_10x(void);
void row_regions_100x(void);
void row_windows_10x(void);
void row_windows_100x(void);
void row_streamed_10x(void);
void row_streamed_100x(void);

/* footprint.c */
void row_size(void);
void row_startup(void);

#endif
