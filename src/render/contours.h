/* Edges and eye-dome lighting, between shading and the resolve. */
#ifndef RS_RENDER_CONTOURS_H
#define RS_RENDER_CONTOURS_H

#include "device/device.h"
#include "render/frame.h"

/* Sets `frame->contours` for a view's picture. */
void rs_contours_choose(rs_frame *frame, const rs_view *view);

/* How many rows they read above and below a pixel. Bands must overlap by that. */
int32_t rs_contours_reach(const rs_frame *frame);
bool rs_enqueue_contours(rs_device *device, const rs_frame *frame, rs_error *err);

#endif
