/* What the parts of the reader share of KHR_animation_pointer. Animations are read first, and make
 * a set of parameters for each thing that they drive. The reader of that thing then fills in the
 * set's rest values, and binds it. */
#ifndef RS_IO_GLTF_POINTER_H
#define RS_IO_GLTF_POINTER_H

#include "io/gltf/gltf.h"

/* Sets what a channel whose path is "pointer" drives. Its width stays 0 if that is nothing in the
 * scene. `role` is set for morph weights. */
bool rs_gltf_read_pointer(rs_gltf *gltf, const json_t *target, rs_channel *channel,
                          rs_gltf_role **role);

/* The same for a node's transform or weights. False if `path` names none of them. */
bool rs_gltf_target_node(rs_gltf *gltf, rs_gltf_item node, const char *path, rs_channel *channel,
                         rs_gltf_role **role);

/* The set of a light, a camera or a part of a material, counted from 1 in the scene's rig. The
 * first gives 0 if there is none, and the second makes it. */
size_t rs_gltf_find_parameters(const rs_gltf *gltf, const json_t *owner, size_t part);
bool rs_gltf_use_parameters(rs_gltf *gltf, const json_t *owner, size_t part, size_t *set);

typedef struct rs_gltf_material_pointer {
    const char *path; /* within a material: of a factor or a texture, or "" for the emission */
    rs_material_field field;
} rs_gltf_material_pointer;

/* A part of a material is an index into this. The last has no path. */
extern const rs_gltf_material_pointer RS_GLTF_MATERIAL_POINTERS[];

/* Binds the animated parts of a material that is in the scene. */
bool rs_gltf_bind_material(rs_gltf *gltf, const rs_gltf_material *material);

/* As the file states them. `use` is a textureInfo, or NULL. */
bool rs_gltf_read_emission(const rs_gltf *gltf, const json_t *material,
                           rs_emission_parameters *emission);
bool rs_gltf_read_uv_transform(const rs_gltf *gltf, const json_t *use, rs_uv_parameters *uv);

#endif
