/* The raster stage's arguments. It takes snapped triangles, and writes the visibility buffer. */
#ifndef RS_RASTER_RASTER_H
#define RS_RASTER_RASTER_H

#include "kernels/core/launch.h"
#include "kernels/core/queue.h"
#include "kernels/core/target.h"

/* A triangle's size class, which decides who draws it. */
typedef enum rs_size {
    RS_SIZE_MEDIUM, /* a lane to each pixel of its box */
    RS_SIZE_LARGE,  /* the tiles to which it is binned */
    RS_SIZE_HUGE,   /* every tile, as binning would cost more */
    RS_SIZE_TINY    /* the thread that set it up, with no queue */
} rs_size;

enum {
    RS_TRIANGLE_QUEUES = RS_SIZE_TINY,
    /* Medium triangles are binned too, where there is one to so many pixels. That is about four
     * layers of them, from which on atomics cost more than bins. */
    RS_PIXELS_PER_BINNED = 8,
    RS_MEDIUM_BIN = 2048,
    RS_MOST_PARTS = 32, /* of a tile */
    /* Atomics on the same 32 bytes wait for each other, so tiles' lengths lie this far apart. */
    RS_BIN_LENGTHS_STRIDE = 4
};

/* Depth over a triangle, from its first vertex, which is its farthest. Greater is nearer. */
typedef struct RS_ALIGNED rs_depth_plane {
    float farthest, nearest, per_x, per_y;
} rs_depth_plane;

/* Snapped, and clockwise on the screen. */
typedef struct RS_ALIGNED rs_triangle {
    int32_t x[3], y[3];
    uint64_t tag; /* the low bits of its keys: facing, view and id */
    rs_depth_plane plane;
} rs_triangle;

typedef struct rs_bin_lengths {
    uint32_t large, medium;
} rs_bin_lengths;

typedef struct __attribute__((aligned(8))) rs_bin_entry {
    uint32_t index, depth; /* the triangle's index in its queue, and what bins are sorted by */
} rs_bin_entry;

/* On a GPU, the triangles that touch each tile. */
typedef struct rs_bins {
    rs_bin_lengths *lengths;
    union {                    /* [view][tile][capacity] */
        uint32_t *large;       /* indices in the large queue */
        rs_bin_entry *blended; /* the same, for sorting */
    };
    rs_bin_entry *medium; /* [view][tile][RS_MEDIUM_BIN], or NULL */
    uint32_t capacity;
    uint64_t *longest; /* receives the length of the longest that overflowed */
} rs_bins;

/* On the CPU, a linked list of triangles for each band of rows. */
typedef struct rs_band_lists {
    uint32_t *heads, *links;
} rs_band_lists;

typedef struct rs_raster_args {
    rs_target target;
    rs_queue triangles[RS_TRIANGLE_QUEUES]; /* of rs_triangle, by rs_size */
    rs_bins bins;
    rs_band_lists bands;
    /* Where `tiles` clears the keys, it leaves here the upper half of the least in each part. */
    uint32_t *farthest_in_parts;
    uint64_t clear_key;    /* for `tiles_clear` and `counts_hits` */
    int32_t tiny_samples;  /* the most in the box of a tiny triangle */
    int32_t medium_pixels; /* likewise, of a medium one */
    bool queues_tiny;      /* tiny triangles are queued as medium ones */
    bool tiles_clear;      /* the tile kernel runs first, and clears the keys as it writes them */
    bool binned;           /* the large triangles are, before the medium kernel */
    bool counts_hits;      /* alpha-tested triangles add one to each key, to show overdraw */
} rs_raster_args;

RS_SHARED rs_triangle *rs_queued_triangles(const rs_raster_args *raster, rs_size size) {
    return (rs_triangle *)raster->triangles[size].entries;
}

RS_SHARED rs_bin_lengths *rs_lengths_of_bin(const rs_bins *bins, uint32_t tile) {
    return bins->lengths + (size_t)tile * RS_BIN_LENGTHS_STRIDE;
}

RS_LAUNCHER(rs_bin_launch);
RS_LAUNCHER(rs_medium_launch);
RS_LAUNCHER(rs_sorted_bins_launch);
RS_LAUNCHER(rs_tiles_launch);
RS_LAUNCHER(rs_blended_bin_launch);
RS_LAUNCHER(rs_blended_sort_launch);

#endif
