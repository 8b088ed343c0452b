/* A renderer's own copy of a mesh, which takes new vertices on the device. */
#ifndef RS_RENDER_SCENE_DYNAMIC_MESH_H
#define RS_RENDER_SCENE_DYNAMIC_MESH_H

#include "kernels/geometry/normal_pass.h"
#include "kernels/geometry/spacing.h"
#include "render/scene/pose.h"
#include "scene/mesh/moved_meshes.h"

typedef struct rs_dynamic_mesh {
    rs_moved_mesh moved; /* first, so that a pointer to it is one to the whole */
    rs_poses copy;
    rs_posed_mesh posed;
    rs_arena arena; /* of the rest */

    const uint32_t *numbers;                        /* as in rs_dynamic_plan */
    uint32_t vertex_count, own_vertices, fan_count; /* all 0 for an empty mesh */
    uint32_t first_number, last_number;             /* the least and the greatest of `numbers` */
    rs_normal_pass normal_pass;
    rs_spacing_pass spacing_pass; /* it has no samples unless the mesh is a cloud */
    rs_mesh_record unindexed;     /* indices, texture coordinates and colours, or zero */

    bool has_normals, has_spacing; /* the latter is whether its record has that of these vertices */
    uint64_t upload;               /* whose record of the mesh is up to date; 0 if none is */
} rs_dynamic_mesh;

rs_dynamic_mesh *rs_dynamic_mesh_create(rs_allocator *allocator, const rs_scene *scene,
                                        const rs_mesh_data *stored, rs_error *err);
void rs_dynamic_mesh_destroy(rs_dynamic_mesh *mesh, rs_allocator *allocator); /* accepts NULL */

/* Vertices from the host wait in `staging` to be checked. A bad one changes nothing. */
bool rs_dynamic_mesh_set(rs_dynamic_mesh *mesh, rs_allocator *allocator, rs_arena *staging,
                         const rs_vertices_desc *desc, rs_error *err);

/* The record that draws it, from that of the stored mesh. */
rs_mesh_record rs_dynamic_mesh_record(const rs_dynamic_mesh *mesh, rs_mesh_record stored);

/* Shadow maps go by a cloud's spacing even where the picture does not. */
static inline bool rs_uses_spacing(const rs_view *view) {
    return view->point_size == 0 || view->shadows || view->environment_shadows || view->ground;
}

/* Enqueues the passes that give a cloud's record, on the device, the spacing of its vertices. */
bool rs_dynamic_mesh_find_spacing(const rs_dynamic_mesh *mesh, rs_device *device,
                                  rs_mesh_record *record, rs_error *err);

#endif
