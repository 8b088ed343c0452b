/* The worlds of one call. Meshes, BVHs and textures stay shared. What differs is built on the
 * device from the caller's arrays, for a part of the worlds at a time. */
#ifndef RS_RENDER_WORLDS_WORLDS_H
#define RS_RENDER_WORLDS_WORLDS_H

#include "render/view_table.h"
#include "render/worlds/varying.h"

/* It starts zeroed. */
typedef struct rs_world_set {
    rs_varying varying;
    rs_world_meshes meshes;
    rs_volume_list cameras; /* the host's */

    /* Of the call. */
    const rs_scene *scene;
    uint32_t views_per_world;
    bool has_far_planes, camera_to_world, opengl_axes;
    bool has_lenses, rays_differ; /* the latter is among views with lenses */
    bool is_other_moment; /* of flow: it is not drawn, and adds to the faults of the frame's set */
    bool finds_subjects;  /* for a ground under each world */
    rs_dvec3 up;
    rs_arena inputs;
    rs_array_ref transforms, visible, colors, materials;
    rs_array_ref light_colors, light_positions, light_directions;
    rs_array_ref camera_poses, intrinsics;
    const rs_view_volume *volumes; /* `cameras`, as sent */

    /* Of the current part. */
    rs_arena storage;
    rs_world_part part;
    rs_instance_record *instances;
    rs_material_record *tinted;
    rs_light_record *lights;
    rs_atomic_box *subjects;
    rs_scene_tables tables; /* what its views draw; the pointers are null until there is a part */
} rs_world_set;

/* Checks the numbers of worlds and cameras, and gives that of views. */
bool rs_count_world_views(const rs_worlds *worlds, uint32_t *views, rs_error *err);

/* Checks and sends a call's arrays. The view's camera becomes the first of the worlds'. Instances
 * have their transforms in `snapshot`, unless that is NULL. */
bool rs_world_set_bind(rs_world_set *self, rs_context *context, const rs_scene *scene,
                       const rs_worlds *worlds, const rs_snapshot *snapshot, rs_view *view,
                       rs_error *err);

/* The views of a run that starts at `first` and can have `most`: whole worlds that fit in `bytes`,
 * and at least one; or some of the views of one world. */
uint32_t rs_world_set_run_length(rs_world_set *self, uint32_t first, uint32_t most, uint64_t bytes);

/* Builds the worlds of such a run, unless the last had them, and its cameras. `faults` are the
 * call's. */
bool rs_world_set_build(rs_world_set *self, rs_context *context, const rs_view *view,
                        uint32_t first, uint32_t count, uint32_t *faults, rs_run_views *views,
                        rs_error *err);
void rs_world_set_release(rs_world_set *self, rs_allocator *allocator);

#endif
