/* Where a light's shadow maps look. It follows from the scene and the view alone, never from
 * earlier frames, and in coarse steps, so that most movements of the camera change nothing. */
#ifndef RS_RENDER_LIGHT_SHADOW_PLAN_H
#define RS_RENDER_LIGHT_SHADOW_PLAN_H

#include "scene/bounds.h"
#include "scene/camera.h"

enum { RS_SHADOW_DETAILS = 3, RS_SHADOW_BASES = 6 };

/* A grid of texels in the plane that rs_shadow_map describes. */
typedef struct rs_shadow_window {
    rs_camera_axes axes;
    rs_dvec3 origin; /* of the light's space: the light, or the world's origin for a sun */
    double texel;
    double center_x, center_y; /* in whole texels */
    uint32_t width, height;    /* 0 where there is no window */
    bool perspective;
} rs_shadow_window;

/* Bases hold all that the light reaches. Details magnify what the camera sees closely; each keeps
 * its place here for as long as it is wanted. */
typedef struct rs_shadow_plan {
    rs_shadow_window bases[RS_SHADOW_BASES], details[RS_SHADOW_DETAILS];
} rs_shadow_plan;

/* A point that the camera sees, and the size of a pixel there. */
typedef struct rs_receiver_sample {
    rs_dvec3 point;
    double pixel;
} rs_receiver_sample;

/* Whether a light's bases are the six faces of a cube, each half as wide as other maps. */
bool rs_shadow_is_cube(const rs_light_desc *light);

/* Starts a plan with its bases. `side` is a map's width in texels, a power of two. */
rs_shadow_plan rs_shadow_plan_bases(const rs_light_desc *light, const rs_box *bounds,
                                    uint32_t side);

/* Fills in up to the first `slots` details. */
void rs_shadow_plan_details(rs_shadow_plan *plan, const rs_light_desc *light, uint32_t side,
                            uint32_t slots, const rs_receiver_sample *receivers, size_t count);

/* A point of the world in the light's space. */
static inline rs_dvec3 rs_shadow_local(const rs_shadow_window *window, rs_dvec3 point) {
    const rs_dvec3 offset = rs_dsub(point, window->origin);
    return (rs_dvec3){rs_ddot(offset, window->axes.right), -rs_ddot(offset, window->axes.up),
                      rs_ddot(offset, window->axes.forward)};
}

#endif
