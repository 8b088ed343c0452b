/* The parts of the reader that converts what Assimp imports. Nothing in it is trusted. */
#ifndef RS_IO_ASSIMP_MODEL_H
#define RS_IO_ASSIMP_MODEL_H

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>
#include <string.h>

#include "io/map_origin.h"
#include "io/reader.h"

/* The functions of the library, which is opened at run time. */
typedef struct rs_assimp_api {
    __typeof__(aiImportFileEx) *import;
    __typeof__(aiReleaseImport) *release;
    __typeof__(aiGetErrorString) *last_error;
    __typeof__(aiAttachLogStream) *attach_log;
    __typeof__(aiDetachLogStream) *detach_log;
    __typeof__(aiGetMaterialFloatArray) *floats;
    __typeof__(aiGetMaterialString) *string;
    __typeof__(aiGetMaterialTexture) *texture;
} rs_assimp_api;

/* A mesh of Assimp's may mix triangles, lines and points, so it has a part for each rs_topology. */
typedef struct rs_assimp_mesh {
    struct rs_assimp_part {
        rs_mesh mesh; /* none if there is nothing of the kind */
        bool at_map_origin;
    } parts[RS_POINTS + 1];
    rs_material material;
    const rs_transform *first_place; /* NULL if no node has it */
    bool posed;                      /* by its bones, and so already in the world's coordinates */
} rs_assimp_mesh;

typedef struct rs_assimp_node {
    const struct aiNode *source;
    rs_transform world;
} rs_assimp_node;

typedef struct rs_assimp_model {
    const rs_reader *reader;
    rs_assimp_api api;
    const struct aiScene *source;
    bool for_printing;             /* 3MF and AMF, in which a material's colour is sRGB */
    bool z_up;                     /* and Assimp leaves it so */
    rs_assimp_mesh *meshes;        /* one for each of the source's */
    RS_LIST(rs_assimp_node) nodes; /* depth first */
    struct json_t *node_numbers;   /* by name, counted from 1 */
    rs_map_origin map_origin;
} rs_assimp_model;

/* Imports the reader's file and runs the steps below, in their order. */
bool rs_assimp_import(const rs_reader *reader);

bool rs_assimp_list_nodes(rs_assimp_model *model);
bool rs_assimp_add_meshes(rs_assimp_model *model);
bool rs_assimp_add_materials(const rs_assimp_model *model);
bool rs_assimp_add_instances(const rs_assimp_model *model);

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
