/* A view, in the form that the stages read. */
#ifndef RS_RENDER_FRAME_SETUP_H
#define RS_RENDER_FRAME_SETUP_H

#include "render/upload.h"

/* Fills in all but the buffers. The view is resolved and its camera placed. */
void rs_frame_set_up(rs_frame *frame, const rs_resident *resident, const rs_view *view);

void rs_frame_set_samples(rs_frame *frame, uint32_t samples);

#endif
