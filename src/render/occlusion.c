#include "render/occlusion.h"

enum {
    /* The pyramid and the late pass take about as long as one cluster to so many samples. */
    SAMPLES_PER_CLUSTER = 64,
    TESTS_PER_CLUSTER = 8, /* likewise, of the nodes that turn out to be visible */
    TRIALS = 2,            /* one from a flat guess, and one from that run's pyramid */
    REST = 120
};

static const double SMALL_TURN = 0.995;  /* the cosine of 6 degrees */
static const double SMALL_STEP = 0.02;   /* of the distance to the scene's far side */
static const float BACKING_ROOM = 1.02F; /* or a camera that backs away would find all hidden */

static uint64_t cost_in_clusters(const rs_frame *frame) {
    return (uint64_t)rs_pixel_count(frame) * (uint64_t)frame->samples / SAMPLES_PER_CLUSTER;
}

static bool is_much_like(const rs_frame *last, const rs_frame *frame) {
    const rs_projection *then = &last->camera, *now = &frame->camera;
    const double step = rs_dlength(rs_dsub(rs_dvec3_load(then->eye), rs_dvec3_load(now->eye)));
    return last->pyramid && last->width == frame->width && last->height == frame->height &&
           last->center_y == frame->center_y && last->views == frame->views &&
           last->samples == frame->samples && last->perspective == frame->perspective &&
           rs_dot(then->backward, now->backward) > SMALL_TURN &&
           step <= SMALL_STEP * now->farthest_distance;
}

void rs_occlusion_choose(rs_occlusion_hints *hints, const rs_resident *resident,
                         rs_occlusion wanted, rs_frame *frame) {
    if (hints->upload != resident->uploads)
        *hints = (rs_occlusion_hints){.upload = resident->uploads};
    const bool promising =
        hints->rest == 0 && resident->clusters * frame->views > 4 * cost_in_clusters(frame);
    const bool used = rs_draws_in(frame, frame->scene.passes, RS_PASS_OPAQUE) &&
                      (wanted == RS_OCCLUSION_AUTO ? promising : wanted == RS_OCCLUSION_ON);
    frame->guess = !used                               ? RS_PREDICT_NONE
                   : is_much_like(&hints->last, frame) ? RS_PREDICT_BY_LAST_HIZ
                                                       : RS_PREDICT_BY_DEPTH;
    frame->to_last_depth = 0;
    if (frame->guess != RS_PREDICT_BY_LAST_HIZ) return;
    const float rescale = hints->last.camera.distance_per_d / frame->camera.distance_per_d;
    frame->to_last_depth = BACKING_ROOM * (frame->perspective ? rescale : 1);
}

void rs_occlusion_learn(rs_occlusion_hints *hints, const rs_frame *frame,
                        const rs_counters *counters) {
    hints->last = *frame;
    if (!frame->guess) {
        hints->rest -= hints->rest > 0;
        return;
    }
    const uint64_t drawn = counters->lengths[RS_PASS_OPAQUE][RS_QUEUE_CLUSTERS] +
                           counters->lengths[RS_PASS_LATE][RS_QUEUE_CLUSTERS];
    const bool paid = counters->hidden > cost_in_clusters(frame) + drawn / TESTS_PER_CLUSTER;
    hints->losses = paid ? 0 : hints->losses + 1;
    if (hints->losses < TRIALS) return;
    hints->losses = 0;
    hints->rest = REST;
}
