/* Vertices that lie at the same position. */
#ifndef RS_SCENE_TWINS_H
#define RS_SCENE_TWINS_H

#include "scene/scene.h"

/* For each vertex, how far back the first at its position is. If no two are twins, `*gaps` is NULL;
 * otherwise it is the caller's to free, even after a failure. */
bool rs_find_twins(const rs_mesh_data *mesh, uint32_t **gaps, rs_progress progress, rs_error *err);

static inline uint32_t rs_first_twin(const uint32_t *gaps, uint32_t vertex) {
    return gaps ? vertex - gaps[vertex] : vertex;
}

#endif
