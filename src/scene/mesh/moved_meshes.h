/* Meshes whose vertices were updated through a renderer. The new vertices stay in that renderer's
 * memory, and the scene reads what it needs of them to measure its bounds. */
#ifndef RS_SCENE_MESH_MOVED_MESHES_H
#define RS_SCENE_MESH_MOVED_MESHES_H

#include <pthread.h>

#include "scene/scene.h"

typedef struct rs_moved_mesh {
    double origin[3];
    rs_node root;
    rs_cluster_bvh bvh; /* in a device's memory, which any thread may `read` */
    uint32_t device;
    bool (*read)(uint32_t device, void *to, const void *from, size_t bytes, rs_error *err);
} rs_moved_mesh;

typedef struct rs_moved_meshes {
    RS_LIST(rs_moved_mesh *) meshes; /* by index in the scene; NULL for the others */
    uint64_t origin_revision;
} rs_moved_meshes;

/* What a scene shares with those renderers. Either may be destroyed first. */
typedef struct rs_shared_state {
    pthread_mutex_t mutex;  /* of `latest`, its BVHs, and what a const scene makes on first use */
    rs_moved_meshes latest; /* each mesh as it was last set, by any renderer */
    atomic_size_t references;
    atomic_bool scene_destroyed;
} rs_shared_state;

rs_shared_state *rs_shared_state_create(rs_error *err); /* with one reference */
void rs_shared_state_release(rs_shared_state *shared);

/* Makes `index` valid in the list. */
bool rs_moved_meshes_extend(rs_moved_meshes *moved, size_t index, rs_error *err);

/* NULL if the mesh has its stored vertices, as all do if `moved` is NULL. */
static inline rs_moved_mesh *rs_find_moved(const rs_moved_meshes *moved, size_t index) {
    return moved && index < moved->meshes.count ? moved->meshes.items[index] : NULL;
}

/* From an instance's float positions to the world: its transform, after its mesh's origin. */
rs_transform rs_instance_to_world(const rs_scene *scene, const rs_moved_meshes *moved,
                                  const rs_instance_data *instance);

#endif
