/* Lenses in double precision, straight from the formulas of OpenCV and COLMAP. */
#ifndef RS_TESTS_LENS_RAYS_H
#define RS_TESTS_LENS_RAYS_H

#include "harness.h"

/* Where a point of the world shows through a view's lens. */
screen_point project_through_lens(const rs_view *view, rs_dvec3 point);

/* The direction in the world that shows at a point of the image, or NaN if none does. A step of it
 * is one unit of the view's depth. */
rs_dvec3 direction_through_lens(const rs_view *view, double x, double y);

#endif
