/* Plans the top of the culling hierarchy: which instances go into groups, and at which BVH level
 * the traversal of the others starts. */
#ifndef RS_RENDER_SCENE_HIERARCHY_H
#define RS_RENDER_SCENE_HIERARCHY_H

#include "kernels/scene/tables.h"
#include "scene/bounds.h"

typedef struct rs_hierarchy {
    uint32_t root_level; /* as rs_root_level takes it */
    /* All instances: first the ungrouped ones in scene order, then the grouped ones in Morton
     * order. */
    uint32_t *order;
    uint32_t ungrouped_count;
} rs_hierarchy;

/* The caller frees `order`, after a failure too. */
bool rs_hierarchy_plan(const rs_scene *scene, const rs_box *bounds, rs_hierarchy *hierarchy,
                       rs_error *err);

/* The number of traversal roots that all instances would have, if roots were at this BVH level. */
uint64_t rs_count_nodes(const rs_scene *scene, uint32_t level);

#endif
