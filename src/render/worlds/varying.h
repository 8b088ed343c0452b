/* Which instances differ from world to world. The tables are made again only when the scene or that
 * choice changes, so a steady step does no work for each instance. */
#ifndef RS_RENDER_WORLDS_VARYING_H
#define RS_RENDER_WORLDS_VARYING_H

#include "kernels/geometry/worlds/varying.h"
#include "render/worlds/meshes.h"

/* It starts zeroed. */
typedef struct rs_varying {
    rs_varying_tables tables;
    rs_scene_tables scene;       /* the resident one, with the slots and all that worlds may draw */
    rs_atomic_box shared_bounds; /* of the other instances */
    rs_atomic_box shared_subject; /* their exact box, with splats, if it was asked for */
    rs_arena arena;
    RS_LIST(uint64_t)
    key, next_key; /* what the tables were made for; empty if they are not to be kept */
} rs_varying;

/* The instances that the caller's arrays are about. */
static inline uint32_t rs_named_count(const rs_scene *scene, const rs_worlds *worlds) {
    return worlds->instances ? worlds->instance_count : (uint32_t)scene->instances.count;
}

/* Checks a count that comes with no list against the scene's. */
bool rs_check_instance_count(const rs_scene *scene, const rs_worlds *worlds, rs_error *err);

/* Instances have their transforms in `snapshot`, unless that is NULL. */
bool rs_varying_update(rs_varying *self, rs_context *context, const rs_scene *scene,
                       const rs_worlds *worlds, const rs_world_meshes *meshes,
                       const rs_snapshot *snapshot, bool with_subject, rs_error *err);
void rs_varying_release(rs_varying *self, rs_allocator *allocator);

#endif
