/* How large a point is drawn. */
#ifndef RS_GEOMETRY_POINT_SIZE_H
#define RS_GEOMETRY_POINT_SIZE_H

#include "kernels/core/rays.h"
#include "kernels/geometry/geometry.h"

/* Half of the side of a point's square, in screen coordinates. `point` is as rs_project gives it.
 */
RS_SHARED int32_t rs_point_reach(const rs_target *target, const rs_draw_state *state,
                                 const rs_view_instance *instance, rs_vec3 point) {
    if (!state->sizes_points) return state->point_reach;
    float reach = instance->point_reach, distance = target->perspective ? point.z : 1;
    if (rs_has_lens(target)) {
        const rs_optics *optics =
            rs_optics_in(target, rs_view_of(&target->layout, instance->first_id));
        reach *= optics->focal_y;
        distance = optics->spherical ? rs_exact_sqrt(rs_dot(point, point)) : distance;
    }
    return (int32_t)rs_clamp(rs_exact_quotient(reach, distance), 0.5F * RS_PIXEL,
                             (float)state->point_reach);
}

#endif
