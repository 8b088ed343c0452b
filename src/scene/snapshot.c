#include "scene/snapshot.h"

#include <stdlib.h>

rs_snapshot *rs_snapshot_create(const rs_scene *scene, rs_error *err) {
    rs_snapshot *snapshot = rs_given(scene, err) ? rs_alloc(1, sizeof *snapshot, err) : NULL;
    if (!snapshot) return NULL;
    const rs_rig *rig = &scene->rig;
    *snapshot = (rs_snapshot){
        .scene = scene,
        .identity = scene->identity,
        .instance_count = scene->instances.count,
        .transforms = rs_alloc(scene->instances.count, sizeof(rs_transform), err),
        .joints = rs_duplicate(rig->joints.items, rig->joints.count, sizeof(rs_joint), err),
        .weights = rs_duplicate(rig->weights.items, rig->weights.count, sizeof(float), err)};
    if (!snapshot->transforms || !snapshot->joints || !snapshot->weights) {
        rs_snapshot_destroy(snapshot);
        return NULL;
    }
    for (size_t i = 0; i < scene->instances.count; i++)
        snapshot->transforms[i] = scene->instances.items[i].transform;
    return snapshot;
}

void rs_snapshot_destroy(rs_snapshot *snapshot) {
    if (!snapshot) return;
    free(snapshot->transforms);
    free(snapshot->joints);
    free(snapshot->weights);
    free(snapshot);
}

bool rs_snapshot_check(const rs_snapshot *snapshot, const rs_scene *scene, rs_error *err) {
    if (snapshot->scene != scene || snapshot->identity != scene->identity)
        return rs_fail(err, RS_ERR_ARGUMENT, "the snapshot is of another scene");
    return snapshot->instance_count == scene->instances.count ||
           rs_fail(err, RS_ERR_ARGUMENT,
                   "the scene has gained instances since the snapshot was taken");
}
