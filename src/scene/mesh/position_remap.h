/* A position remap: from each vertex to the first vertex at the same position. */
#ifndef RS_SCENE_MESH_POSITION_REMAP_H
#define RS_SCENE_MESH_POSITION_REMAP_H

#include "scene/scene.h"

/* Each entry is the distance back to that first vertex. `*remap` is NULL if all positions differ.
 * Otherwise the caller frees it, even after a failure. */
bool rs_build_position_remap(const rs_mesh_data *mesh, uint32_t **remap, rs_progress progress,
                             rs_error *err);

static inline uint32_t rs_remap_vertex(const uint32_t *remap, uint32_t vertex) {
    return remap ? vertex - remap[vertex] : vertex;
}

#endif
