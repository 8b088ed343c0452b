/* A scene's meshes, images and materials in the back end's memory. Meshes and images do not change
 * once the scene has them, so each is sent once, and may be sent while the rest of the scene loads.
 * Materials and vertex attributes are sent again after an edit. */
#ifndef RS_RENDER_SCENE_RESOURCE_CACHE_H
#define RS_RENDER_SCENE_RESOURCE_CACHE_H

#include "kernels/scene/tables.h"
#include "render/scene/streaming.h"
#include "render/scene/versioned_buffer.h"

typedef struct rs_mesh_block {
    rs_arena arena;
    uint32_t packed_mesh; /* the id of the one whose part it holds, or 0 */
} rs_mesh_block;

typedef struct rs_resource_cache {
    RS_LIST(rs_mesh_record) meshes;    /* by id, from 1; zero where a part has not been sent */
    RS_LIST(rs_splat_instance) splats; /* likewise; only their arrays are set */
    RS_LIST(void *) images;            /* the back end's, by serial, from 1; likewise */
    RS_LIST(rs_mesh_block) blocks;
    rs_streamed_arrays streamed;
    uint64_t image_bytes;

    /* A GPU's alpha tests cannot use its texture units, and read these copies of the images. */
    RS_LIST(rs_arena) alpha_images; /* by id, from 1; zero for those that no test has needed */
    rs_versioned_buffer materials, textures;
    RS_LIST(rs_material_record) host_materials;
    RS_LIST(rs_versioned_buffer) attributes; /* by mesh */
} rs_resource_cache;

/* These two upload what is not in the cache yet. A mesh may come without its BVH, or without its
 * arrays; a large one then waits until it comes whole, to be packed. After a failure the cache can
 * only be released. */
bool rs_resource_cache_add_meshes(rs_resource_cache *cache, rs_allocator *allocator,
                                  const rs_mesh_data *meshes, size_t count, rs_error *err);
bool rs_resource_cache_add_images(rs_resource_cache *cache, rs_allocator *allocator,
                                  const rs_image_data *images, size_t count, rs_error *err);

/* Only such a mesh is ever packed, whatever the memory limit. */
bool rs_is_large_mesh(const rs_device *device, const rs_mesh_data *mesh);

/* Whether a packed mesh has become dynamic. rs_resource_cache_add_meshes then sends it plain. */
bool rs_resource_cache_must_unpack(const rs_resource_cache *cache, const rs_scene *scene);

/* Brings `materials` up to date, once the cache has the scene's images. Unless textures have
 * changed or an alpha test needs another image, it neither allocates nor waits. */
bool rs_resource_cache_update_materials(rs_resource_cache *cache, rs_allocator *allocator,
                                        const rs_scene *scene, rs_error *err);

/* Finds where the back end reads a mesh's attribute, which it sends if that is new. */
bool rs_resource_cache_find_attribute(rs_resource_cache *cache, rs_allocator *allocator,
                                      const rs_mesh_data *mesh, uint32_t channels,
                                      rs_mesh_attribute *found, rs_error *err);

uint64_t rs_resource_cache_bytes(const rs_resource_cache *cache);
void rs_resource_cache_release(rs_resource_cache *cache, rs_allocator *allocator);

#endif
