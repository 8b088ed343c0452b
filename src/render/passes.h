/* The order of the pipeline's passes, which both back ends run. */
#ifndef RS_RENDER_PASSES_H
#define RS_RENDER_PASSES_H

#include "device/device.h"
#include "render/frame.h"

/* From the scene to the visibility buffer, and to the bins of the blended triangles. */
bool rs_enqueue_visibility(rs_device *device, const rs_frame *frame, rs_error *err);

/* From those to the outputs that the frame has. */
bool rs_enqueue_outputs(rs_device *device, const rs_frame *frame, rs_error *err);

#endif
