/* A large mesh, packed without loss. It has no index or vertex arrays. Each cluster ends in columns
 * of its triangles' numbers and its vertices' attributes, and a map finds a triangle's cluster.
 *
 * A column holds 32-bit values as offsets from their least, in as few bits as the greatest needs
 * (frame of reference; Goldstein et al. 1998). Floats go by their bits, which lie close together in
 * a small patch of surface. */
#ifndef RS_SCENE_PACKED_H
#define RS_SCENE_PACKED_H

#include "kernels/scene/cluster.h"

/* These headers stand where a plain cluster has `triangles`: first that of the triangles' numbers,
 * and then one for each component of each attribute that the mesh has. The values follow. */
typedef struct __attribute__((aligned(8))) rs_column {
    uint32_t least;
    uint16_t first_word; /* from the first header */
    uint8_t bits;
    union {
        uint8_t count; /* of the triangles */
        uint8_t flags; /* of an attribute */
    };
} rs_column;

enum {
    RS_BY_CORNER = 1, /* and not by vertex, where corners that share one differ in this column */
    RS_PREDICTED = 2  /* its values are the bits less rs_predicted_bits */
};

/* Two components of a unit vector give the third, if that is the largest, to a few units in the
 * last place. It rounds alike everywhere. The offset keeps small differences from wrapping. */
RS_SHARED uint32_t rs_predicted_bits(float a, float b) {
    return rs_float_bits(rs_exact_sqrt(rs_max(fmaf(-b, b, fmaf(-a, a, 1)), 0.125F))) + (1U << 30);
}

enum { RS_MAP_RUN = 128 }; /* triangles, whose bits so fill whole words */

/* For a run of triangles, the least of their places, and where their offsets from it start. */
typedef struct __attribute__((aligned(8))) rs_map_run {
    uint32_t least;
    uint32_t bits_before; /* of one offset from each earlier run */
} rs_map_run;

/* Each triangle's place: its cluster times RS_CLUSTER_TRIANGLES, plus its slot. */
typedef struct rs_triangle_map {
    const rs_map_run *runs; /* and one more */
    const uint32_t *words;
} rs_triangle_map;

/* Value `index` of some that have `bits` each. It may read a word beyond them, or two if 0. */
RS_SHARED uint32_t rs_unpack(const uint32_t *words, uint32_t bits, uint32_t index) {
    const uint32_t *pair = words + index * bits / 32;
    const uint64_t both = (uint64_t)pair[1] << 32 | pair[0];
    return (uint32_t)(both >> index * bits % 32 & (((uint64_t)1 << bits) - 1));
}

RS_SHARED const rs_column *rs_columns_of(const rs_cluster *cluster) {
    return (const rs_column *)((const uint8_t *)cluster + offsetof(rs_cluster, triangles));
}

RS_SHARED uint32_t rs_column_value(const rs_cluster *cluster, rs_column column, uint32_t index) {
    const uint32_t *words = (const uint32_t *)rs_columns_of(cluster) + column.first_word;
    return column.least + rs_unpack(words, column.bits, index);
}

RS_SHARED uint32_t rs_place_of_triangle(const rs_triangle_map *map, uint32_t triangle) {
    const rs_map_run run = map->runs[triangle / RS_MAP_RUN];
    const uint32_t bits = map->runs[triangle / RS_MAP_RUN + 1].bits_before - run.bits_before;
    return run.least + rs_unpack(map->words + (size_t)run.bits_before * (RS_MAP_RUN / 32), bits,
                                 triangle % RS_MAP_RUN);
}

/* The number in its mesh of a cluster's triangle. */
RS_SHARED uint32_t rs_triangle_in_slot(const rs_cluster *cluster, bool packed, uint32_t slot) {
    return packed ? rs_column_value(cluster, *rs_columns_of(cluster), slot)
                  : cluster->triangles[slot];
}

RS_SHARED uint32_t rs_triangles_in_cluster(const rs_cluster_bvh *bvh, const rs_cluster *cluster) {
    if (bvh->packed) return rs_columns_of(cluster)->count;
    const uint32_t *before = bvh->triangles_before + (cluster - bvh->clusters);
    return before[1] - before[0];
}

#endif
