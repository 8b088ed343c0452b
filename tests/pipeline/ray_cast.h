/* What a pixel should show, from first principles: rays and planes in double precision. */
#ifndef RS_TESTS_RAY_CAST_H
#define RS_TESTS_RAY_CAST_H

#include "harness.h"

/* A step of `direction` is one unit of depth. It is NaN beyond a lens's domain. */
typedef struct ray {
    rs_dvec3 origin, direction;
} ray;

typedef struct triangle {
    rs_dvec3 corners[3];
} triangle;

/* Where a ray meets a triangle's plane. A negative weight is outside the triangle. */
typedef struct plane_hit {
    double weights[3], depth;
} plane_hit;

ray ray_through(const rs_view *view, double x, double y);
ray ray_of_pixel(const rs_view *view, size_t pixel); /* through its centre */
plane_hit hit_plane(ray sight, const triangle *face);
triangle world_triangle(const rs_scene *scene, pixel_id id);

/* Draws an opaque scene and checks each pixel's ids and depth. Snapping moves edges a little, so a
 * pixel may show whatever a ray within 1/64 pixel of its centre sees. */
frame draw_and_check_by_rays(const rs_scene *scene, rs_view view);

#endif
