/* The steps that turn what Assimp imports into messages for the library. */
#ifndef RS_ASSIMP_MODEL_H
#define RS_ASSIMP_MODEL_H

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>
#include <string.h>

#include "parent.h"

typedef struct rs_assimp_node {
    const struct aiNode *source;
    rs_transform world;
} rs_assimp_node;

/* A mesh of Assimp's may mix triangles, lines and points, so it has a part for each rs_topology. */
typedef struct rs_assimp_mesh {
    uint32_t parts[RS_POINTS + 1]; /* their numbers; 0 if there is nothing of the kind */
    uint32_t material;
    const rs_assimp_node *first_place; /* NULL if no node has it */
    bool posed;                        /* by its bones, and so already in the world's coordinates */
} rs_assimp_mesh;

typedef struct rs_x3d_texture {
    char *url;
    rs_wrap wrap_u, wrap_v;
} rs_x3d_texture;

typedef struct rs_assimp_model {
    rs_error *err;
    const struct aiScene *source;
    bool is_amf; /* in which a material's colour is sRGB */
    bool z_up;   /* and Assimp leaves it so */
    bool is_fbx, is_x3d;
    RS_LIST(rs_x3d_texture) x3d_textures;
    int fbx_bind_guess;            /* see fbx_skins.c */
    rs_assimp_mesh *meshes;        /* one for each of the source's */
    RS_LIST(rs_assimp_node) nodes; /* depth first */
    struct json_t *node_numbers;   /* by name, counted from 1 */
    uint64_t dropped_faces;
} rs_assimp_model;

/* Gives Assimp the model, and any other file through the parent. */
struct aiFileIO *rs_assimp_files(const char *model_name, rs_bytes model);

/* Rewrites an FBX file in place, before it is imported, if rs_assimp_fbx_offset needs that. */
bool rs_assimp_prepare_fbx(rs_assimp_model *model, rs_bytes bytes);

/* Replaces an X3D file with one whose textures and faces Assimp can read. */
bool rs_assimp_prepare_x3d(rs_assimp_model *model, rs_bytes *file);

/* The texture that a name in such a file stands for, or NULL. */
const rs_x3d_texture *rs_assimp_x3d_texture(const rs_assimp_model *model, const char *name);

/* From the vertices of a mesh of `node` to the bone, as they were bound. */
rs_transform rs_assimp_fbx_offset(const rs_assimp_model *model, const struct aiNode *node,
                                  const struct aiBone *bone);

/* The steps, in their order. */
bool rs_assimp_list_nodes(rs_assimp_model *model);
bool rs_assimp_send_meshes(rs_assimp_model *model);
bool rs_assimp_send_materials(const rs_assimp_model *model);
void rs_assimp_send_instances(const rs_assimp_model *model);

/* Moves a copy of the vertices of mesh `index` to where its bones hold them in the world. */
bool rs_assimp_pose(const rs_assimp_model *model, size_t index, rs_mesh_data *mesh);

/* Joins the vertices that are the same in every bit. Assimp gives each corner its own, and its step
 * for joining them has a tolerance that collapses a small model. */
bool rs_assimp_weld(rs_mesh_data *mesh, rs_error *err);

static inline rs_transform rs_assimp_transform(const struct aiMatrix4x4 *m) {
    return (rs_transform){{m->a1, m->b1, m->c1, 0, m->a2, m->b2, m->c2, 0, m->a3, m->b3, m->c3, 0,
                           m->a4, m->b4, m->c4, 1}};
}

/* Assimp's strings have a fixed size. This is "" for one that does not end within it. */
static inline const char *rs_assimp_text(const struct aiString *string) {
    return memchr(string->data, 0, sizeof string->data) ? string->data : "";
}

#endif
