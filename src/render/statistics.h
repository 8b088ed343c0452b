/* Counts of what a frame did. */
#ifndef RS_RENDER_STATISTICS_H
#define RS_RENDER_STATISTICS_H

#include "device/device.h"

/* Of a frame that has just run, with no queue overflowing. */
bool rs_count_work(rs_device *device, const rs_frame *frame, const rs_counters *counters,
                   rs_work *work, rs_error *err);

#endif
