/* Counts of what a frame did. */
#ifndef RS_RENDER_WORK_H
#define RS_RENDER_WORK_H

#include "render/backend.h"

/* Of a frame that has just run, with no queue overflowing. */
bool rs_count_work(rs_device *device, const rs_frame *frame, const rs_counters *counters,
                   rs_work *work, rs_error *err);

#endif
