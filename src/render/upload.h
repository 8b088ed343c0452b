/* A scene in the back end's memory. */
#ifndef RS_RENDER_UPLOAD_H
#define RS_RENDER_UPLOAD_H

#include "render/pool.h"
#include "scene/bounds.h"

typedef struct rs_resident {
    rs_scene_tables tables;
    rs_box bounds;             /* loose */
    uint64_t clusters;         /* as drawn */
    uint64_t uploads, changes; /* ever: whole uploads, and updates of any kind */

    rs_pool pool;
    uint64_t image_bytes; /* that the texture units hold */
    uint8_t *layers;      /* of each instance, on the host */
    rs_mesh_record *meshes;
    rs_material_record *materials;

    /* Which scene, as of when. It is only compared, since it may have been destroyed. */
    const rs_scene *scene;
    uint64_t identity, content_revision, transform_revision;
} rs_resident;

/* Sends what differs: nothing, the instances' transforms, or all. */
bool rs_resident_update(rs_resident *resident, rs_heap *heap, const rs_scene *scene, rs_error *err);
void rs_resident_release(rs_resident *resident, rs_heap *heap);

#endif
