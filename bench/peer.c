#include "peer.h"

#include <stdlib.h>

rs_transform peer_world_to_clip(const rs_view *view, const rs_camera *camera, double depth_scale,
                                double depth_offset) {
    const rs_dvec3 eye = rs_dvec3_load(camera->eye);
    const rs_dvec3 forward = rs_dnormalize(rs_dsub(rs_dvec3_load(camera->target), eye));
    const rs_dvec3 right = rs_dnormalize(rs_dcross(forward, rs_dvec3_load(camera->up)));
    const double zoom = 1 / tan(rs_radians(camera->fov_degrees) / 2);
    const rs_dvec3 rows[4] = {rs_dscale(right, zoom * view->height / view->width),
                              rs_dscale(rs_dcross(forward, right), zoom),
                              rs_dscale(forward, -depth_offset), forward};
    rs_transform matrix;
    for (int i = 0; i < 4; i++) {
        matrix.m[i] = rows[i].x;
        matrix.m[4 + i] = rows[i].y;
        matrix.m[8 + i] = rows[i].z;
        matrix.m[12 + i] = -rs_ddot(rows[i], eye);
    }
    matrix.m[14] += depth_scale;
    return matrix;
}

static size_t instance_of(const uint64_t *before, size_t instances, uint32_t number) {
    size_t low = 0, high = instances;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        if (before[middle] < number)
            low = middle;
        else
            high = middle;
    }
    return low;
}

bool peer_find_ids(const rs_scene *scene, const uint32_t *numbers, size_t pixels, int32_t (*ids)[2],
                   rs_error *err) {
    const size_t instances = scene->instances.count;
    uint64_t *before = rs_alloc(instances + 1, sizeof *before, err);
    if (!before) return false;
    for (size_t i = 0; i < instances; i++)
        before[i + 1] = before[i] + rs_mesh_of(scene, &scene->instances.items[i])->triangle_count;
    for (size_t i = 0; i < pixels; i++) {
        ids[i][0] = ids[i][1] = -1;
        if (numbers[i] == 0) continue;
        const size_t instance = instance_of(before, instances, numbers[i]);
        ids[i][0] = (int32_t)instance;
        ids[i][1] = (int32_t)(numbers[i] - 1 - before[instance]);
    }
    free(before);
    return true;
}
