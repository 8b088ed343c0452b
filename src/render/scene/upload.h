/* A scene in the back end's memory. */
#ifndef RS_RENDER_SCENE_UPLOAD_H
#define RS_RENDER_SCENE_UPLOAD_H

#include "kernels/scene/tables.h"
#include "render/scene/resource_cache.h"
#include "scene/bounds.h"

typedef struct rs_resident {
    rs_scene_tables tables;
    rs_box bounds;             /* loose */
    uint64_t clusters;         /* as drawn */
    uint64_t uploads, changes; /* ever: uploads of all tables, and updates of any kind */

    rs_resource_cache cache;
    rs_pool pool; /* of the tables, which are made again whenever the scene gains something */
    uint8_t *instance_passes; /* of each instance, on the host; NULL while there are no tables */
    rs_mesh_record *meshes;
    rs_material_record *materials;
    const rs_moved_meshes *moved; /* as given to the last update, for the frame after it */

    /* Which scene, as of when. It is only compared, since it may have been destroyed. */
    const rs_scene *scene;
    uint64_t identity, mesh_revision, content_revision, transform_revision;
} rs_resident;

/* Releases all, unless the stock is this scene's. It reads nothing that a load changes. */
void rs_resident_claim(rs_resident *resident, rs_heap *heap, const rs_scene *scene);

/* Sends what differs: nothing, the instances' transforms, or the tables and what the stock lacks.
 * `moved`, which may be NULL, has the origins and bounds of the meshes with new vertices. */
bool rs_resident_update(rs_resident *resident, rs_heap *heap, const rs_scene *scene,
                        const rs_moved_meshes *moved, rs_error *err);
void rs_resident_release(rs_resident *resident, rs_heap *heap);

#endif
