/* The normals at one block of a mesh's positions. Blocks can be smoothed at the same time. */
#ifndef RS_SCENE_MESH_BLOCK_NORMALS_H
#define RS_SCENE_MESH_BLOCK_NORMALS_H

#include "scene/mesh/fan.h"

typedef struct rs_position_block {
    size_t first, size;        /* of vertices; fewer than 2^16 */
    const uint32_t *triangles; /* all that have a corner at one of those positions */
    size_t triangle_count;
} rs_position_block;

typedef struct rs_vertex_copy {
    uint32_t source;
    float normal[3];
} rs_vertex_copy;

/* A corner that is to use one of its block's copies. */
typedef struct rs_corner_move {
    uint32_t corner, copy;
} rs_corner_move;

typedef struct rs_vertex_copies {
    RS_LIST(rs_vertex_copy) copies;
    RS_LIST(rs_corner_move) moves;
} rs_vertex_copies;

/* A vertex takes the normal of its first corner, and is copied for corners that have another. `own`
 * starts zeroed, and is the caller's to free. False without memory. */
bool rs_smooth_block(const rs_smoothing *rules, rs_position_block block, float *normals,
                     rs_vertex_copies *own);

#endif
