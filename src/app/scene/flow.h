/* The other moment of a frame's optical flow, as --flow-to asks. Failures are reported. */
#ifndef RASTRUM_APP_SCENE_FLOW_H
#define RASTRUM_APP_SCENE_FLOW_H

#include "app/scene/setup.h"

typedef struct flow_target {
    rs_snapshot *snapshot;
    rs_camera *cameras;
    rs_flow flow;
} flow_target;

/* `wanted` says whether flow is among the outputs. */
bool flow_check_usage(const options *opts, bool wanted);

/* If the job's view has flow among its outputs, points it into `self`, which starts zeroed. The
 * scene is posed at `seconds`, before and after. Call flow_free in the end either way. */
bool flow_aim(flow_target *self, const options *opts, setup *job, const rs_camera_list *cameras,
              double seconds);
void flow_free(flow_target *self);

#endif
