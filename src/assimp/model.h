/* The steps that turn what Assimp imports into messages for the library. */
#ifndef RS_ASSIMP_MODEL_H
#define RS_ASSIMP_MODEL_H

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>
#include <string.h>

#include "parent.h"

/* What a camera states, in COLLADA's terms: whole angles in degrees, or half of an orthographic
 * view's size. The rest is 0. */
typedef struct rs_assimp_optics {
    double xfov, yfov, xmag, ymag, aspect_ratio, znear, zfar;
} rs_assimp_optics;

typedef struct rs_assimp_node {
    const struct aiNode *source;
    uint32_t number, parent; /* from 1; the root's parent is 0 */
    rs_transform local, world;
    bool moves;                      /* in some animation, by itself or with an ancestor */
    struct rs_assimp_node *namesake; /* the next that has its name */
    /* Of the first with a name: the last that was given a channel, and by which animation. */
    struct rs_assimp_node *driven;
    const struct aiAnimation *driver;
    const struct aiAnimation *morpher; /* the latest that drives its meshes' morph targets */
    /* Of its camera or light, where they were found in the file. */
    const rs_assimp_optics *collada_optics;
    const struct rs_fbx_list *fbx_properties;
} rs_assimp_node;

/* A mesh of Assimp's may mix triangles, lines and points, so it has a part for each rs_topology. */
typedef struct rs_assimp_mesh {
    uint32_t parts[RS_POINTS + 1]; /* their numbers; 0 if there is nothing of the kind */
    uint32_t material;
    const rs_assimp_node *first_place; /* NULL if no node has it */
    bool skinned;                      /* so its node does not place it */
    uint32_t first_weight;             /* 0 unless an animation drives its morph targets */
} rs_assimp_mesh;

/* As rs_morphs. */
typedef struct rs_assimp_morphs {
    uint32_t *starts;
    RS_LIST(rs_displacement) displacements;
} rs_assimp_morphs;

/* What moves the vertices of one of Assimp's meshes. All of its arrays are owned. */
typedef struct rs_assimp_deformer {
    RS_LIST(rs_assimp_bone) bones;
    uint32_t influence_count; /* to a vertex */
    rs_influence *influences;
    rs_assimp_morphs morphs[RS_ASSIMP_MORPHED];
    uint32_t skin, first_weight, target_count;
    uint64_t *hashes; /* of all that moves each vertex; NULL if the library is to move none */
} rs_assimp_deformer;

typedef struct rs_x3d_texture {
    char *url;
    rs_wrap wrap_u, wrap_v;
} rs_x3d_texture;

typedef struct rs_assimp_model {
    rs_error *err;
    const struct aiScene *source;
    bool is_amf; /* in which a material's colour is sRGB */
    bool z_up;   /* and Assimp leaves it so */
    bool is_fbx, is_x3d, is_collada;
    bool has_one_animation; /* of which Assimp's are the parts */
    RS_LIST(rs_assimp_optics) collada_optics;
    RS_LIST(rs_x3d_texture) x3d_textures;
    int fbx_bind_guess;            /* see fbx_skins.c */
    rs_assimp_mesh *meshes;        /* one for each of the source's */
    RS_LIST(rs_assimp_node) nodes; /* depth first */
    struct json_t *node_numbers;   /* by name, counted from 1 */
    uint32_t nodes_sent, weights_sent, skins_sent;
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

/* These read what Assimp loses of a file that it has imported, once the nodes are listed. */
bool rs_assimp_scan_collada(rs_assimp_model *model, rs_bytes file);
bool rs_assimp_read_fbx_attributes(const rs_assimp_model *model, rs_bytes file);

/* A number of the node's camera or light. */
double rs_assimp_fbx_property(const rs_assimp_node *node, const char *name, double otherwise);

/* Assimp splits an FBX node with pivots, a pre-rotation or a geometric transform into a chain of
 * nodes above it. Returns the name of the part if `link` is in the chain of `node`, else NULL. */
const char *rs_assimp_fbx_part(const struct aiNode *link, const struct aiNode *node);

/* Puts a new node above `*child` if the chain lacks a link there that an animation may drive. */
bool rs_assimp_complete_fbx_chain(const struct aiNode *parent, const struct aiNode **child,
                                  rs_error *err);

/* The steps, in their order. */
bool rs_assimp_list_nodes(rs_assimp_model *model);
bool rs_assimp_send_animations(rs_assimp_model *model);
bool rs_assimp_send_meshes(rs_assimp_model *model);
bool rs_assimp_send_materials(const rs_assimp_model *model);
void rs_assimp_send_instances(const rs_assimp_model *model);
void rs_assimp_send_cameras(rs_assimp_model *model);
void rs_assimp_send_lights(rs_assimp_model *model);

/* The first node of that name, or NULL. */
rs_assimp_node *rs_assimp_find_node(const rs_assimp_model *model, const char *name);

/* The place of something that is turned within its node. */
rs_assimp_place rs_assimp_place_in(rs_assimp_model *model, const rs_assimp_node *node,
                                   const rs_transform *turn);

bool rs_assimp_is_from_blender(const rs_assimp_model *model);

/* The length of the file's unit. */
double rs_assimp_metres(const rs_assimp_model *model);

/* Fills a zeroed deformer for mesh `index`, and sends its skin. It must be freed even on failure.
 */
bool rs_assimp_make_deformer(rs_assimp_model *model, size_t index, rs_assimp_deformer *deformer);
void rs_assimp_free_deformer(rs_assimp_deformer *deformer);

/* Sends what follows a mesh's attributes. `sources` has Assimp's index for each of its vertices. */
void rs_assimp_send_deformer(const rs_assimp_deformer *deformer, const uint32_t *sources,
                             size_t count);

/* Fills in the deformer's bones and influences. */
bool rs_assimp_read_skin(const rs_assimp_model *model, size_t index, rs_assimp_deformer *deformer);

/* Moves a copy of the mesh's vertices to where its bones hold them in the world. */
void rs_assimp_pose(const rs_assimp_model *model, const rs_assimp_deformer *deformer,
                    rs_mesh_data *mesh);

/* Joins the vertices that are the same in every bit, and in `hashes` unless that is NULL. Assimp
 * gives each corner its own, and its step for joining them has a tolerance that collapses a small
 * model. `sources` gets the former index of each that is left. */
bool rs_assimp_weld(rs_mesh_data *mesh, const uint64_t *hashes, uint32_t *sources, rs_error *err);

static inline uint64_t rs_assimp_hash(uint64_t hash, const void *words, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t bits;
        memcpy(&bits, (const char *)words + at, sizeof bits);
        const uint64_t mixed = (hash ^ bits) * UINT64_C(0x9E3779B97F4A7C15);
        hash = mixed ^ mixed >> 32;
    }
    return hash;
}

static inline bool rs_assimp_is_animated(const rs_assimp_model *model) {
    return model->source->mNumAnimations > 0;
}

static inline rs_transform rs_assimp_transform(const struct aiMatrix4x4 *m) {
    return (rs_transform){{m->a1, m->b1, m->c1, 0, m->a2, m->b2, m->c2, 0, m->a3, m->b3, m->c3, 0,
                           m->a4, m->b4, m->c4, 1}};
}

/* Assimp's strings have a fixed size. This is "" for one that does not end within it. */
static inline const char *rs_assimp_text(const struct aiString *string) {
    return memchr(string->data, 0, sizeof string->data) ? string->data : "";
}

#endif
