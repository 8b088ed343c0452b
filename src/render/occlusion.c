#include "render/occlusion.h"

enum {
    /* Hi-Z and the late pass take about as long as one cluster to so many samples. */
    SAMPLES_PER_CLUSTER = 64,
    TESTS_PER_CLUSTER = 8, /* likewise, of the nodes that turn out to be visible */
    TRIALS = 2,            /* one that predicts by depth, and one by that run's Hi-Z buffer */
    REST = 120
};

static const double SMALL_TURN = 0.995;  /* the cosine of 6 degrees */
static const double SMALL_STEP = 0.02;   /* of the distance to the scene's far side */
static const float BACKING_ROOM = 1.02F; /* or a camera that backs away would find all occluded */

static uint64_t cost_in_clusters(const rs_target *target) {
    return (uint64_t)rs_pixel_count(target) * (uint64_t)target->samples / SAMPLES_PER_CLUSTER;
}

static bool is_much_like_last(const rs_occlusion_hints *hints, const rs_draw *draw) {
    const rs_target *last = &hints->target, *target = &draw->target;
    const rs_projection *then = &hints->camera, *now = &draw->camera;
    const double step = rs_dlength(rs_dsub(rs_dvec3_load(then->eye), rs_dvec3_load(now->eye)));
    return last->width == target->width && last->height == target->height &&
           last->center_y == target->center_y && last->views == target->views &&
           last->positions == target->positions && last->perspective == target->perspective &&
           rs_dot(then->backward, now->backward) > SMALL_TURN &&
           step <= SMALL_STEP * now->farthest_distance;
}

static void learn(rs_occlusion_hints *hints, rs_feedback *feedback) {
    const uint64_t drawn = __atomic_exchange_n(&feedback->drawn, 0, __ATOMIC_RELAXED);
    if (drawn == 0) return;
    const bool paid = rs_atomic_load(&feedback->occluded) >
                      cost_in_clusters(&hints->target) + drawn / TESTS_PER_CLUSTER;
    hints->losses = paid ? 0 : hints->losses + 1;
    if (hints->losses < TRIALS) return;
    hints->losses = 0;
    hints->rest = REST;
}

void rs_occlusion_choose(rs_occlusion_hints *hints, rs_feedback *feedback,
                         const rs_resident *resident, rs_occlusion wanted, rs_frame *frame) {
    const rs_draw *draw = &frame->draw;
    learn(hints, feedback);
    if (hints->upload != resident->uploads)
        *hints = (rs_occlusion_hints){.upload = resident->uploads};
    const bool promising = hints->rest == 0 && resident->clusters * draw->target.views >
                                                   4 * cost_in_clusters(&draw->target);
    const bool used = rs_draws_in(frame, RS_PASS_OPAQUE) &&
                      (wanted == RS_OCCLUSION_AUTO ? promising : wanted == RS_OCCLUSION_ON);
    frame->occlusion =
        (rs_occlusion_state){.predictor = used ? RS_PREDICT_BY_DEPTH : RS_PREDICT_NONE};
    if (used && hints->made_hiz && is_much_like_last(hints, draw)) {
        const float rescale = hints->camera.distance_per_d / draw->camera.distance_per_d;
        frame->occlusion.predictor = RS_PREDICT_BY_LAST_HIZ;
        frame->occlusion.to_last_depth = BACKING_ROOM * (draw->target.perspective ? rescale : 1);
    }
    hints->target = draw->target;
    hints->camera = draw->camera;
    hints->made_hiz = used;
    if (!used) hints->rest -= hints->rest > 0;
}
