#include "render/light/ground.h"

#include "kernels/shade/ground_jobs.h"
#include "render/arguments.h"

bool rs_enqueue_ground(rs_device *device, const rs_frame *frame, rs_error *err) {
    if (!frame->display.ground_shadow) return true;
    const rs_ground_args args = {rs_shade_args_of(frame), frame->ground,
                                 frame->display.ground_shadow};
    return device->enqueue_job(device, &rs_shade_ground_job, &args,
                               rs_pixel_count(&frame->draw.target), RS_STAGE_SHADE, err);
}
