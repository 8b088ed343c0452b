/* Counts of what a frame did. */
#ifndef RS_RENDER_STATISTICS_H
#define RS_RENDER_STATISTICS_H

#include "device/device.h"
#include "render/frame.h"

/* Of a frame that has just been enqueued, and whose queues did not overflow. It waits. */
bool rs_count_work(rs_device *device, const rs_frame *frame, rs_work *work, rs_error *err);

#endif
