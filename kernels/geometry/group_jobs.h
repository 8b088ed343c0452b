/* Fits each group's box to its members, after they move or deform. */
#ifndef RS_GEOMETRY_GROUP_JOBS_H
#define RS_GEOMETRY_GROUP_JOBS_H

#include "kernels/core/job.h"
#include "kernels/geometry/fit.h"
#include "kernels/scene/tables.h"

RS_SHARED void rs_fit_group(const rs_scene_tables *scene, uint32_t group) {
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    bool varies = false;
    for (uint32_t i = group * RS_GROUP; i < (group + 1) * RS_GROUP && i < scene->member_count;
         i++) {
        const rs_instance_record *instance = &scene->instances[scene->members[i]];
        varies |= scene->worlds.slots && scene->worlds.slots[scene->members[i]] != RS_NOT_VARYING;
        const rs_node *root = rs_bvh_root(&instance->mesh->bvh);
        double center[3], extent[3] = {0, 0, 0}, reach = 0;
        for (int row = 0; row < 3; row++) {
            center[row] = instance->origin[row] - scene->group_origin[row];
            for (int column = 0; column < 3; column++) {
                const rs_vec3 axis = instance->axes[column];
                const double factor = row == 0 ? axis.x : row == 1 ? axis.y : axis.z;
                center[row] += factor * root->center[column];
                extent[row] += fabs(factor) * root->extent[column];
                reach += fabs(factor) * (fabsf(root->center[column]) + root->extent[column]);
            }
        }
        /* A mesh far from its own origin rounds more than its box in the world suggests. */
        for (int row = 0; row < 3; row++) {
            low[row] = fmin(low[row], center[row] - extent[row] - 0x1p-19 * reach);
            high[row] = fmax(high[row], center[row] + extent[row] + 0x1p-19 * reach);
        }
    }
    rs_node box = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, RS_CONE_ONE};
    for (int axis = 0; axis < 3; axis++) rs_fit_span(&box, axis, low[axis], high[axis]);
    if (varies) box.extent[0] = INFINITY;
    scene->groups[group] = box;
}

RS_JOB(fit_group, rs_scene_tables)

#endif
