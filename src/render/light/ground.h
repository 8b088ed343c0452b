/* The pass that finds the ground's shadow behind each pixel. */
#ifndef RS_RENDER_LIGHT_GROUND_H
#define RS_RENDER_LIGHT_GROUND_H

#include "device/device.h"
#include "render/frame.h"

/* For a frame that has its buffers and cameras. It does nothing without a ground. */
bool rs_enqueue_ground(rs_device *device, const rs_frame *frame, rs_error *err);

#endif
