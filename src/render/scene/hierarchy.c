#include "render/scene/hierarchy.h"

#include <stdlib.h>

enum {
    /* The most traversal roots. Roots lie as low in the BVHs as this allows: enough to give every
     * warp of a large GPU several, and few enough that testing each is cheap. */
    ROOT_BUDGET = 1 << 16,
    SMALL_SCENE = 4096, /* clusters; testing them all at once is quicker than a walk */
    MIN_GROUPED = 4096, /* with fewer instances, groups cost more than they save */
    CELL_BITS = 13,     /* along an axis; three of them and an instance's number fit 64 bits */
    INSTANCE_BITS = 25
};
_Static_assert(RS_MAX_INSTANCES <= 1 << INSTANCE_BITS, "an instance's number must fit");

static const rs_cluster_bvh *bvh_of(const rs_scene *scene, size_t instance) {
    return &rs_mesh_of(scene, &scene->instances.items[instance])->bvh;
}

uint64_t rs_count_nodes(const rs_scene *scene, uint32_t level) {
    uint64_t count = 0;
    for (size_t i = 0; i < scene->instances.count; i++)
        count += rs_bvh_level_size(bvh_of(scene, i), rs_root_level(bvh_of(scene, i), level));
    return count;
}

/* An instance joins a group only if its traversal root is the top of its BVH. With lower roots, a
 * single lane would have to queue many. */
static bool can_be_grouped(const rs_cluster_bvh *bvh, uint32_t level) {
    return rs_root_level(bvh, level) == rs_root_level(bvh, RS_BVH_MAX_LEVELS);
}

/* The Morton code of an instance's centre within the scene's bounds. */
static uint64_t morton_code(const rs_scene *scene, const rs_box *bounds, size_t instance) {
    const float *center = rs_bvh_root(bvh_of(scene, instance))->center;
    double at[3];
    const rs_transform world = rs_instance_to_world(scene, NULL, &scene->instances.items[instance]);
    rs_dvec3_store(at, rs_transform_point(&world, (rs_dvec3){center[0], center[1], center[2]}));
    const double size = rs_box_diagonal(bounds);
    uint64_t code = 0;
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t cell = (uint64_t)(fmin(fmax((at[axis] - bounds->low[axis]) / size, 0), 1) *
                                         ((1 << CELL_BITS) - 1));
        for (int bit = 0; bit < CELL_BITS; bit++) code |= (cell >> bit & 1) << (3 * bit + axis);
    }
    return code;
}

static int compare_ranks(const void *a, const void *b) {
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

bool rs_hierarchy_plan(const rs_scene *scene, const rs_box *bounds, rs_hierarchy *hierarchy,
                       rs_error *err) {
    const size_t count = scene->instances.count;
    uint32_t level = rs_count_nodes(scene, 0) <= SMALL_SCENE ? 0 : 1;
    while (rs_count_nodes(scene, level) > ROOT_BUDGET + rs_count_nodes(scene, RS_BVH_MAX_LEVELS))
        level++;
    size_t grouped = 0;
    for (size_t i = 0; i < count; i++) grouped += can_be_grouped(bvh_of(scene, i), level);
    if (grouped < MIN_GROUPED) grouped = 0;

    *hierarchy = (rs_hierarchy){level, rs_alloc(count, sizeof *hierarchy->order, err), 0};
    uint64_t *ranks = hierarchy->order ? rs_alloc(grouped, sizeof *ranks, err) : NULL;
    if (!ranks) return false;
    for (uint32_t i = 0; i < count; i++) {
        if (grouped && can_be_grouped(bvh_of(scene, i), level))
            ranks[i - hierarchy->ungrouped_count] =
                morton_code(scene, bounds, i) << INSTANCE_BITS | i;
        else
            hierarchy->order[hierarchy->ungrouped_count++] = i;
    }
    qsort(ranks, grouped, sizeof *ranks, compare_ranks);
    for (size_t i = 0; i < grouped; i++)
        hierarchy->order[hierarchy->ungrouped_count + i] =
            (uint32_t)(ranks[i] % (1 << INSTANCE_BITS));
    free(ranks);
    return true;
}
