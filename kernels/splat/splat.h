/* The arguments of the passes that draw Gaussian splats (Kerbl et al. 2023). They list each tile's
 * splats, and then blend as many of those as show, nearest first, over the finished picture. */
#ifndef RS_SPLAT_SPLAT_H
#define RS_SPLAT_SPLAT_H

#include "kernels/rop/rop.h"

enum {
    /* Tiles lie on the whole image's grid, so that a band rounds as the whole image does. */
    RS_SPLAT_TILE_BITS = 4,
    RS_SPLAT_TILE = 1 << RS_SPLAT_TILE_BITS,
    /* A tile is 4x4 cells of 4x4 pixels. A mask of them has a bit for each, in reading order. */
    RS_SPLAT_CELL = 4,
    RS_LARGE_SPLAT_TILES = 24, /* a splat whose box has more is binned by a warp */
    /* Tiles are drawn by class, the longest lists first. Class 0 found no room for its lists. */
    RS_TILE_CLASSES = 12
};

/* A splat instance as one view's camera sees it. */
typedef struct RS_ALIGNED rs_splat_placement {
    /* These give a centre's depth, and its pixels from the image's centre, in perspective times
     * that depth. With a lens they give view space. */
    rs_vec4 x, y, z;
    rs_vec4 eye;  /* in the set's space; w is 0 for an eye at infinity */
    rs_vec4 clip; /* a row that is negative behind the clipping plane; zero without one */
    const rs_gaussian *gaussians;
    const rs_color_block *colors;
    float near_distance, far_distance; /* the former is infinite if it is hidden */
    float blur;
    uint32_t first_slot; /* slots number a view's splats, with every cluster taken as full */
    uint32_t instance, degree;
    float white_distance, black_distance; /* for RS_MODE_DEPTH */
    bool antialiased;
    bool recolors;        /* it has a tint, or `encodes` */
    bool linear, encodes; /* the latter takes linear colours to sRGB */
    rs_vec3 tint;         /* of linear light */
} rs_splat_placement;

/* A cluster as one view's camera sees it. */
typedef struct RS_ALIGNED rs_placed_cluster {
    uint16_t left, top, right, bottom; /* the tiles of its splats, once they are counted */
    uint32_t placement;
    uint32_t count; /* of its splats; 0 if none shows */
} rs_placed_cluster;

/* A splat in a tile's list. */
typedef struct RS_ALIGNED rs_splat_entry {
    uint64_t key; /* its depth's bits, and below them its place in the order of the files */
    uint32_t slot;
    uint32_t cells; /* that it may touch */
} rs_splat_entry;

typedef struct __attribute__((aligned(8))) rs_entry_ref {
    uint32_t index, cells;
} rs_entry_ref;

/* The ellipse within which a splat shows, in the whole image's pixels. */
typedef struct rs_ellipse {
    float x, y, half_width, half_height;
    float slope; /* of the line through the middles of its rows, in x for each y */
    float ratio; /* of its middle row's length to its height */
    float peak;  /* how far below the centre its rightmost point is */
} rs_ellipse;

/* A splat on its way into lists. */
typedef struct RS_ALIGNED rs_binned_splat {
    rs_rect tiles;
    uint64_t key;
    uint32_t slot, view;
    rs_ellipse ellipse;
} rs_binned_splat;

typedef struct rs_splat_counters {
    uint64_t entries;
    uint64_t large[2]; /* the queue's length, when counting and when listing */
    uint32_t tiles[RS_TILE_CLASSES];
} rs_splat_counters;

typedef struct rs_splat_args {
    rs_draw draw;
    rs_shading_mode mode;
    int32_t first_row, tiles_x, tiles_y; /* the first is rs_first_row */
    rs_splat_placement *placements;      /* [view][instance] */
    rs_placed_cluster *clusters;         /* [view][cluster] */
    rs_splat_counters *counters;
    uint32_t *starts;  /* of each tile's list; `capacity` if it found no room */
    uint32_t *cursors; /* first their lengths at most, and in the end where they end */
    uint32_t *classes; /* [class][place]: tiles */
    rs_splat_entry *entries;
    rs_entry_ref *refs; /* as many, where a GPU puts long lists roughly in order */
    rs_binned_splat *large;
    uint32_t capacity, large_capacity;
    uint64_t *feedback; /* the entries that a run has called for, in host memory */
} rs_splat_args;

/* What a blend pass writes, and so which code it holds. */
typedef enum rs_splat_job {
    RS_SPLATS_ALONE, /* colour, in a scene with no triangles */
    RS_SPLATS_MIXED, /* colour */
    RS_SPLATS_SURFACE
} rs_splat_job;

typedef struct rs_splat_blend_args {
    rs_splat_args splats;
    rs_splat_job job;
    rs_resolve_args resolve;
    rs_blended_layer layer;
    rs_attribute_outputs attributes;
    bool for_glass; /* its radiance is the transmission buffer */
} rs_splat_blend_args;

RS_EVERYWHERE uint32_t rs_splat_tile_count(const rs_splat_args *splats) {
    return (uint32_t)(splats->tiles_x * splats->tiles_y) * splats->draw.target.views;
}

RS_EVERYWHERE uint32_t rs_placed_cluster_count(const rs_splat_args *splats) {
    return splats->draw.scene.splats.cluster_count * splats->draw.target.views;
}

RS_SHARED uint32_t rs_splat_tile_index(const rs_splat_args *splats, uint32_t view, int32_t x,
                                       int32_t y) {
    return (view * (uint32_t)splats->tiles_y + (uint32_t)y) * (uint32_t)splats->tiles_x +
           (uint32_t)x;
}

/* Its x and y count tiles. */
RS_SHARED rs_pixel rs_nth_splat_tile(const rs_splat_args *splats, uint32_t index) {
    const uint32_t across = (uint32_t)splats->tiles_x, down = (uint32_t)splats->tiles_y;
    const uint32_t row = index / across;
    return rs_pixel_at(row / down, (int32_t)(index % across), (int32_t)(row % down));
}

/* The whole image's row at which a row of tiles starts. */
RS_SHARED int32_t rs_top_of_tile(const rs_splat_args *splats, int32_t y) {
    return ((splats->first_row >> RS_SPLAT_TILE_BITS) + y) * RS_SPLAT_TILE;
}

RS_SHARED const rs_splat_placement *rs_placement_of(const rs_splat_args *splats, uint32_t view,
                                                    uint32_t slot) {
    const rs_splat_tables *tables = &splats->draw.scene.splats;
    if (tables->instance_count == 1) return &splats->placements[view];
    const uint32_t cluster = view * tables->cluster_count + slot / RS_CLUSTER_SPLATS;
    return &splats->placements[splats->clusters[cluster].placement];
}

/* A GPU would load the members one by one. */
RS_SHARED rs_gaussian rs_load_gaussian(const rs_splat_placement *placement, uint32_t slot) {
    const rs_gaussian *stored = &placement->gaussians[slot - placement->first_slot];
#ifdef __CUDA_ARCH__
    const uint4 halves[2] = {__ldg((const uint4 *)stored), __ldg((const uint4 *)stored + 1)};
    rs_gaussian gaussian;
    memcpy(&gaussian, halves, sizeof gaussian);
    return gaussian;
#else
    return *stored;
#endif
}

RS_LAUNCHER(rs_splat_count_launch);
RS_LAUNCHER(rs_splat_count_large_launch);
RS_LAUNCHER(rs_splat_allot_launch);
RS_LAUNCHER(rs_splat_list_launch);
RS_LAUNCHER(rs_splat_list_large_launch);
RS_LAUNCHER(rs_splat_blend_launch);
RS_LAUNCHER(rs_lens_splat_count_launch);
RS_LAUNCHER(rs_lens_splat_count_large_launch);
RS_LAUNCHER(rs_lens_splat_list_launch);
RS_LAUNCHER(rs_lens_splat_list_large_launch);
RS_LAUNCHER(rs_lens_splat_blend_launch);

#endif
