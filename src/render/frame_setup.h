/* Converts a view to the frame's parameters, which the passes read. */
#ifndef RS_RENDER_FRAME_SETUP_H
#define RS_RENDER_FRAME_SETUP_H

#include "kernels/scene/projection.h"
#include "render/frame.h"
#include "render/scene/upload.h"

/* Fills in all but the buffers, for the whole image. The view is resolved and its camera placed. */
void rs_frame_set_up(rs_frame *frame, const rs_resident *resident, const rs_view *view);
rs_view_volume rs_volume_of(const rs_view *view);
rs_projection rs_project_view(const rs_resident *resident, const rs_view *view);

void rs_frame_set_rows(rs_frame *frame, int32_t top, int32_t count);

void rs_frame_set_views(rs_frame *frame, uint32_t count);

/* The most views that one run of the frame can have: at least one. */
uint32_t rs_frame_room_for_views(const rs_frame *frame, uint32_t tile_samples);

/* Gives the frame `count` views, whose cameras an earlier pass writes. They may be idle, if the
 * frame has no outputs. */
void rs_frame_use_device_cameras(rs_frame *frame, rs_projection *cameras, uint32_t count);

/* Notes what a further view needs of the frame. */
void rs_frame_allow_for(rs_frame *frame, const rs_resident *resident, const rs_projection *camera);

/* It depends on whether anything in the frame's scene is lit. */
rs_tonemap_operator rs_tonemap_for(const rs_frame *frame, const rs_view *view);

#endif
