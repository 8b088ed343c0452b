/* A scene's meshes and images in the back end's memory. They do not change once the scene has
 * them, so each is sent once, and may be sent while the rest of the scene loads. */
#ifndef RS_RENDER_SCENE_RESOURCE_CACHE_H
#define RS_RENDER_SCENE_RESOURCE_CACHE_H

#include "kernels/scene/tables.h"
#include "render/arena.h"

typedef struct rs_resource_cache {
    RS_LIST(rs_mesh_record) meshes; /* by id, from 1; zero where a part has not been sent */
    RS_LIST(void *) images;         /* the back end's, by serial, from 1; likewise */
    RS_LIST(rs_arena) blocks;       /* one for each time that meshes were added */
    uint64_t image_bytes;
} rs_resource_cache;

/* These two upload what is not in the cache yet. A mesh may come without its BVH, or as its BVH
 * alone. After a failure the cache can only be released. */
bool rs_resource_cache_add_meshes(rs_resource_cache *cache, rs_allocator *allocator,
                                  const rs_mesh_data *meshes, size_t count, rs_error *err);
bool rs_resource_cache_add_images(rs_resource_cache *cache, rs_allocator *allocator,
                                  const rs_image_data *images, size_t count, rs_error *err);

uint64_t rs_resource_cache_bytes(const rs_resource_cache *cache);
void rs_resource_cache_release(rs_resource_cache *cache, rs_allocator *allocator);

#endif
