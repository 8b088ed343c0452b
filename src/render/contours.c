#include "render/contours.h"

#include "kernels/shade/contour_jobs.h"

void rs_contours_choose(rs_frame *frame, const rs_view *view) {
    const rs_scene_tables *scene = &frame->draw.scene;
    if (frame->mode > RS_MODE_UNLIT) return;
    const bool all_points = view->eye_dome == RS_SWITCH_ON && scene->has_points;
    const bool by_default = view->eye_dome == RS_SWITCH_AUTO && frame->mode == RS_MODE_PBR &&
                            scene->has_featureless_points;
    frame->contours = (rs_frame_contours){
        .edge_width = view->edges ? rs_imax((int32_t)lrintf(view->line_width), 1) : 0,
        .eye_dome = all_points || by_default,
        .all_points = all_points};
}

int32_t rs_contours_reach(const rs_frame *frame) {
    const int32_t point_size = 2 * frame->state.point_reach / RS_PIXEL + 1;
    return rs_imax(frame->contours.edge_width,
                   frame->contours.eye_dome ? RS_EYE_DOME_RINGS * point_size : 0);
}

bool rs_enqueue_contours(rs_device *device, const rs_frame *frame, rs_error *err) {
    const rs_frame_contours *wanted = &frame->contours;
    if (!rs_has_color(frame) || !(wanted->eye_dome || wanted->edge_width)) return true;
    const rs_contour_args args = {frame->draw, frame->state, frame->buffers.fragments,
                                  wanted->edge_width, wanted->all_points};
    const uint32_t pixels = rs_pixel_count(&frame->draw.target);
    return (!wanted->eye_dome ||
            device->enqueue_job(device, &rs_eye_dome_job, &args, pixels, RS_STAGE_SHADE, err)) &&
           (!wanted->edge_width ||
            device->enqueue_job(device, &rs_draw_edges_job, &args, pixels, RS_STAGE_SHADE, err));
}
