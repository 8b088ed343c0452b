/* How a scene's culling is shared out: which instances go into groups, and where the others' seeds
 * lie. */
#ifndef RS_RENDER_SCENE_HIERARCHY_H
#define RS_RENDER_SCENE_HIERARCHY_H

#include "kernels/scene/tables.h"
#include "scene/bounds.h"

typedef struct rs_hierarchy {
    uint32_t root_level; /* as rs_root_level takes it */
    /* Of all instances: the loose ones as the scene has them, then the members, neighbours
     * together. */
    uint32_t *order;
    uint32_t ungrouped_count;
} rs_hierarchy;

/* The caller frees `order`, after a failure too. */
bool rs_hierarchy_plan(const rs_scene *scene, const rs_box *bounds, rs_hierarchy *hierarchy,
                       rs_error *err);

/* In the trees of all instances, at the level where a seed that wants this one would lie. */
uint64_t rs_count_nodes(const rs_scene *scene, uint32_t level);

#endif
