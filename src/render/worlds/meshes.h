/* The meshes to which each world gives its own vertices. */
#ifndef RS_RENDER_WORLDS_MESHES_H
#define RS_RENDER_WORLDS_MESHES_H

#include "kernels/geometry/worlds/part.h"
#include "render/scene/dynamic_mesh.h"
#include "render/scene/packer.h"

typedef struct rs_world_mesh {
    uint32_t index; /* in the scene */
    rs_array_ref positions, normals;
    bool has_normals; /* from the caller */
    uint8_t *memory;  /* of the part's worlds */
} rs_world_mesh;

/* It starts zeroed. */
typedef struct rs_world_meshes {
    RS_LIST(rs_world_mesh) used; /* by this call, in its order, but for empty ones */
    rs_mesh_record *records;     /* [world][mesh] */
    bool finds_spacing;          /* of clouds */

    /* The tables that all worlds share, by a mesh's index, once a call has used it. */
    RS_LIST(rs_dynamic_mesh *) shared;
    const rs_scene *scene; /* only compared, like the next two */
    uint64_t identity, mesh_revision;
} rs_world_meshes;

/* Checks the call's meshes, and makes the tables that they lack. */
bool rs_world_meshes_choose(rs_world_meshes *self, rs_context *context, const rs_scene *scene,
                            const rs_worlds *worlds, bool finds_spacing, rs_error *err);
void rs_world_meshes_pack(rs_world_meshes *self, rs_packer *out, const rs_scene *scene,
                          const rs_worlds *worlds);

/* Takes the memory of so many worlds. */
void rs_world_meshes_lay_out(rs_world_meshes *self, rs_arena *arena, uint32_t worlds);

/* Enqueues the passes that fill it. */
bool rs_world_meshes_build(const rs_world_meshes *self, rs_context *context, const rs_scene *scene,
                           rs_world_part part, uint32_t worlds, rs_error *err);
void rs_world_meshes_release(rs_world_meshes *self, rs_allocator *allocator);

/* What the floats of a mesh's vertices are relative to, in every world. */
rs_dvec3 rs_mesh_origin(const rs_scene *scene, const rs_resident *resident, uint32_t index);

#endif
