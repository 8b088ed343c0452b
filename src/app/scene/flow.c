#include "app/scene/flow.h"

#include <stdlib.h>

#include "app/scene/cameras.h"
#include "app/scene/lens.h"
#include "app/scene/settings.h"
#include "app/util/text.h"

static flow_goal goal_of(const options *opts) {
    if (opts->given[FLAG_FLOW_TO]) return opts->flow_to.goal;
    return has_many_frames(opts) ? FLOW_NEXT_FRAME : FLOW_NEXT_VIEW;
}

bool flow_check_usage(const options *opts, bool wanted) {
    const bool chosen = opts->given[FLAG_FLOW_TO];
    if (!wanted) return !chosen || fail("--flow-to applies only to the flow output");
    if (!flows_to_view(goal_of(opts)) || has_many_views(opts)) return true;
    return chosen ? fail("--flow-to %s needs --turntable or --views", opts->typed[FLAG_FLOW_TO])
                  : fail("flow needs a second moment: --flow-to SECONDS, or many frames or views");
}

/* Flow takes the other camera's image to be of the view's own size. With the same intrinsics at
 * that size, every point keeps its pixel. */
static bool match_size(rs_camera *camera, const rs_camera_info *own, const rs_camera_info *view) {
    if (own->width == view->width && own->height == view->height) return true;
    if (is_panorama(camera))
        return fail("flow cannot lead from view %u to %u, a panorama of another size", view->number,
                    own->number);
    rs_opencv_camera opencv;
    rs_error err;
    if (!rs_camera_to_opencv(camera, own->width, own->height, &opencv, &err))
        return fail("%s", err.message);
    opencv.width = view->width;
    opencv.height = view->height;
    return rs_camera_from_opencv(&opencv, camera, &err) || fail("%s", err.message);
}

/* The views form a ring, as those of a turntable do. */
static bool aim_at_views(flow_target *self, const rs_camera_list *cameras, bool forward) {
    const uint32_t count = cameras->count, step = forward ? 1 : count - 1;
    self->flow.cameras = self->cameras;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t other = (i + step) % count;
        self->cameras[i] = cameras->cameras[other];
        if (cameras->info &&
            !match_size(&self->cameras[i], &cameras->info[other], &cameras->info[i]))
            return false;
    }
    return true;
}

static bool aim_at_time(flow_target *self, const options *opts, setup *job, uint32_t views,
                        double seconds) {
    rs_error err;
    rs_view then = job->view;
    if (!setup_pose(job, seconds) || !settings_follow_camera(opts, job->scene, &then)) return false;
    self->flow.snapshot = self->snapshot = rs_snapshot_create(job->scene, &err);
    if (!self->snapshot) return fail("%s", err.message);
    if (!opts->camera_name) return true;
    self->flow.cameras = self->cameras;
    return rs_camera_turntable(&then.camera, views, self->cameras, &err) || fail("%s", err.message);
}

bool flow_aim(flow_target *self, const options *opts, setup *job, const rs_camera_list *cameras,
              double seconds) {
    if (!(job->view.outputs & RS_OUTPUT_FLOW)) return true;
    job->view.flow = NULL;
    flow_free(self);
    self->cameras = calloc(cameras->count, sizeof *self->cameras);
    if (!self->cameras) return fail("there is no memory for %u cameras", cameras->count);
    const flow_goal goal = goal_of(opts);
    const double step = (goal == FLOW_NEXT_FRAME ? 1 : -1) / opts->fps;
    const double then = goal == FLOW_TIME ? opts->flow_to.seconds : seconds + step;
    const bool aimed = flows_to_view(goal) ? aim_at_views(self, cameras, goal == FLOW_NEXT_VIEW)
                                           : aim_at_time(self, opts, job, cameras->count, then) &&
                                                 setup_pose(job, seconds);
    if (!aimed) return false;
    job->view.flow = &self->flow;
    return true;
}

void flow_free(flow_target *self) {
    rs_snapshot_destroy(self->snapshot);
    free(self->cameras);
    *self = (flow_target){0};
}
