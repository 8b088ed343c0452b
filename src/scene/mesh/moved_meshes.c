#include "scene/mesh/moved_meshes.h"

#include <stdlib.h>

rs_shared_state *rs_shared_state_create(rs_error *err) {
    rs_shared_state *shared = rs_alloc(1, sizeof *shared, err);
    if (shared) *shared = (rs_shared_state){.mutex = PTHREAD_MUTEX_INITIALIZER, .references = 1};
    return shared;
}

void rs_shared_state_release(rs_shared_state *shared) {
    if (--shared->references) return;
    pthread_mutex_destroy(&shared->mutex);
    free((void *)shared->latest.meshes.items);
    free(shared);
}

bool rs_moved_meshes_extend(rs_moved_meshes *moved, size_t index, rs_error *err) {
    while (moved->meshes.count <= index)
        if (!RS_LIST_PUSH(&moved->meshes, NULL, err)) return false;
    return true;
}

rs_transform rs_instance_to_world(const rs_scene *scene, const rs_moved_meshes *moved,
                                  const rs_instance_data *instance) {
    const rs_moved_mesh *mesh = rs_find_moved(moved, instance->mesh.id - 1);
    const double *origin = mesh ? mesh->origin : rs_mesh_of(scene, instance)->origin;
    rs_transform world = instance->transform;
    if (rs_has_origin(origin))
        rs_dvec3_store(world.m + 12, rs_transform_point(&world, rs_dvec3_load(origin)));
    return world;
}
