/* A scene's transforms and animation at one moment, for optical flow. */
#ifndef RS_SCENE_SNAPSHOT_H
#define RS_SCENE_SNAPSHOT_H

#include "scene/scene.h"

struct rs_snapshot {
    const rs_scene *scene; /* only compared, as is `identity` */
    uint64_t identity;
    size_t instance_count;
    rs_transform *transforms;
    rs_joint *joints;
    float *weights;
};

/* Fails unless it is of this scene, with the instances that it has now. */
bool rs_snapshot_check(const rs_snapshot *snapshot, const rs_scene *scene, rs_error *err);

#endif
