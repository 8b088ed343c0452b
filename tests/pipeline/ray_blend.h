/* What transparent layers should show, from first principles: a ray through each sample, its hits
 * sorted by distance, and "over" in linear light. */
#ifndef RS_TESTS_RAY_BLEND_H
#define RS_TESTS_RAY_BLEND_H

#include "ray_cast.h"

/* Draws unlit, untextured, two-sided triangles of one colour each, with no tone mapping, and checks
 * the pixels that snapping cannot change: those where each sample sees the same from 1/64 pixel
 * around it. They must be most of the image. */
void check_blend_by_rays(const rs_scene *scene, rs_view view);

#endif
