/* What the five kernels and the host agree on. The build puts this in front of each file of kernels. */
#ifndef BENCH_KERNELS_SHAPES_H
#define BENCH_KERNELS_SHAPES_H

#define LARGEST_GROUP 1024
#define DOT_VECTORS 4 /* of four floats, for each work-item */
#define NBODY_TILE 512
#define NBODY_SOFTENING 0.01f
#define HISTOGRAM_BINS 256
#define HISTOGRAM_VECTORS 32 /* of 16 bytes, for each work-item */

#endif
