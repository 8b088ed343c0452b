/* Creates and destroys a scene, with all that it owns. */
#include <search.h>
#include <stdlib.h>
#include <time.h>

#include "scene/mesh/moved_meshes.h"
#include "scene/mesh/vertex_list.h"

rs_scene *rs_scene_create(rs_error *err) {
    rs_scene *scene = rs_alloc(1, sizeof *scene, err);
    if (scene) scene->shared = rs_shared_state_create(err);
    if (!scene || !scene->shared) {
        free(scene);
        return NULL;
    }
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    scene->identity = (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
    scene->current_file = "";
    return scene;
}

static void leave_name(void *name) {
    (void)name; /* it belongs to the scene's strings */
}

void rs_scene_destroy(rs_scene *scene) {
    if (!scene) return;
    for (size_t i = 0; i < scene->meshes.count; i++) rs_mesh_data_free(&scene->meshes.items[i]);
    for (size_t i = 0; i < scene->images.count; i++) free(scene->images.items[i].texels);
    for (size_t i = 0; i < scene->strings.count; i++) free(scene->strings.items[i]);
    for (size_t i = 0; i < scene->vertex_lists.count; i++)
        rs_vertex_list_destroy(scene->vertex_lists.items[i]);
    free(scene->meshes.items);
    free((void *)scene->vertex_lists.items);
    free(scene->images.items);
    free(scene->materials.items);
    free(scene->instances.items);
    free(scene->lights.items);
    free(scene->cameras.items);
    for (size_t i = 0; i < scene->lenses.count; i++) free(scene->lenses.items[i]);
    free((void *)scene->lenses.items);
    free(scene->references.items);
    free(scene->files.items);
    free((void *)scene->variants.items);
    free((void *)scene->gltf_scenes.items);
    free(scene->strings.items);
    tdestroy(scene->edited_names, leave_name);
    rs_rig_free(&scene->rig);
    rs_environment_destroy(scene->environment);
    scene->shared->scene_destroyed = true;
    rs_shared_state_release(scene->shared);
    free(scene);
}
