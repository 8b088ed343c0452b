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
    uint64_t uploads, changes; /* running counts of full uploads, and of all updates */

    rs_resource_cache cache;
    rs_arena arena; /* of the tables, which are made again whenever the scene gains something */
    /* On the host; NULL while there are no tables. A hidden instance has the pass that would draw
     * it. */
    uint8_t *instance_passes;
    rs_mesh_record *meshes;
    rs_mesh_attribute *attributes; /* of each mesh */
    rs_material_record *materials; /* the cache's, which an edit may move */
    const rs_moved_meshes *moved;  /* as given to the last update, for the frame after it */

    /* Identifies the scene and its revisions. The pointer is only compared, since the scene may
     * have been destroyed. */
    const rs_scene *scene;
    uint64_t identity, mesh_revision, content_revision, transform_revision;
    uint64_t assignment_revision, material_revision, light_revision, attribute_revision;
} rs_resident;

/* Releases everything, unless the cache belongs to this scene. It may be called while the scene
 * loads. */
void rs_resident_claim(rs_resident *resident, rs_allocator *allocator, const rs_scene *scene);

/* Whether an update would only send what has moved or was edited. */
bool rs_resident_has_tables(const rs_resident *resident, const rs_scene *scene);

/* Sends what differs: nothing, what has moved or was edited, or the tables and what the cache
 * lacks. `moved`, which may be NULL, has the origins and bounds of the meshes with new vertices. */
bool rs_resident_update(rs_resident *resident, rs_allocator *allocator, const rs_scene *scene,
                        const rs_moved_meshes *moved, rs_error *err);
void rs_resident_release(rs_resident *resident, rs_allocator *allocator);

#endif
