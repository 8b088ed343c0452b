/* Drawing splats in tests, and comparing the frames with the reference. */
#ifndef RS_TESTS_SPLAT_FRAMES_H
#define RS_TESTS_SPLAT_FRAMES_H

#include "splat_reference.h"

rs_view splat_view(uint32_t width, uint32_t height);
rs_scene *scene_of_clouds(const splat_cloud *clouds, uint32_t count);
/* Rounding may move the point at which a pixel's alpha reaches one half to the next splat. */
void check_frame(const frame *image, const reference_pixel *wanted, const rs_view *view,
                 bool linear);

#endif
