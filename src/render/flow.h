/* The other moment of optical flow, and the pass that writes that output. */
#ifndef RS_RENDER_FLOW_H
#define RS_RENDER_FLOW_H

#include "render/scene/pose.h"
#include "render/worlds/worlds.h"

/* It starts zeroed. */
typedef struct rs_flow_state {
    rs_arena arena; /* of the snapshot */
    const rs_instance_record *instances;
    const rs_poses *poses; /* NULL if meshes keep their pose */
    rs_pose pose;

    bool has_worlds, has_cameras;
    bool has_lenses; /* among `cameras` */
    rs_world_set worlds;
    rs_volume_list cameras; /* of the whole call, without worlds */
    rs_run_views views;
} rs_flow_state;

/* Checks and sends the view's `flow`, for a call with so many views. `worlds` may be NULL. */
bool rs_flow_bind(rs_flow_state *self, rs_context *context, const rs_scene *scene,
                  const rs_poses *poses, const rs_view *view, const rs_worlds *worlds,
                  uint32_t views, rs_error *err);

/* Builds the other moment of a run's views. */
bool rs_flow_build(rs_flow_state *self, rs_context *context, const rs_view *view, uint32_t first,
                   uint32_t count, uint32_t *faults, rs_error *err);

/* For a frame of those views that has just been drawn. */
bool rs_flow_write(const rs_flow_state *self, rs_context *context, const rs_frame *frame,
                   rs_error *err);
void rs_flow_release(rs_flow_state *self, rs_allocator *allocator);

#endif
