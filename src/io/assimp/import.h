/* Builds the scene from the messages of the process that runs Assimp. None of them is trusted. */
#ifndef RS_IO_ASSIMP_IMPORT_H
#define RS_IO_ASSIMP_IMPORT_H

#include "io/assimp/child.h"
#include "io/assimp/protocol.h"
#include "io/common/map_origin.h"
#include "io/common/names.h"
#include "io/image/read.h"

typedef struct rs_imported_mesh {
    rs_mesh handle; /* none if no face was left */
    uint32_t skin;  /* its number, or 0 */
} rs_imported_mesh;

typedef struct rs_imported_image {
    char *name;
    rs_assimp_image header;
    uint8_t *embedded;
    rs_bytes file;
    char *path; /* of `file` */
    bool missing;
    rs_image handle;
} rs_imported_image;

typedef struct rs_import {
    const rs_reader *reader;
    rs_child child;
    rs_assimp_message message; /* the latest, and its text */
    char text[RS_ASSIMP_MAX_TEXT + 1];
    rs_error refusal; /* of the first reference that could not be opened */
    rs_map_origin map_origin;
    uint64_t dropped_faces;
    size_t nodes_before, weights_before, skins_before, animations_before; /* of other files */
    bool has_bad_keys;
    RS_LIST(rs_imported_mesh) meshes;
    RS_LIST(rs_imported_image) images;
    RS_LIST(rs_image_job) jobs; /* one for each image */
    RS_LIST(rs_image) merged;   /* of a colour map and an opacity map */
    rs_names merged_numbers;
    RS_LIST(rs_material) materials;
} rs_import;

bool rs_assimp_import(const rs_reader *reader);

/* Each takes the latest message, which is of its kind. */
bool rs_import_image(rs_import *import);
bool rs_import_material(rs_import *import);
bool rs_import_node(rs_import *import);
bool rs_import_weight(rs_import *import);
bool rs_import_skin(rs_import *import);
bool rs_import_animation(rs_import *import);
bool rs_import_channel(rs_import *import);
bool rs_import_camera(rs_import *import);
bool rs_import_light(rs_import *import);

/* Receives what follows the attributes of the latest mesh, which has its normals by now. */
bool rs_import_deformer(rs_import *import, rs_mesh_data *mesh);

/* Has something of the scene follow a node or, if it is skinned, a skin. A number of 0 is none. */
bool rs_import_binding(rs_import *import, rs_follower follower, size_t index, uint64_t number);

/* Gives `color`, which may have no image, the alpha that `opacity` holds: its own if it has any,
 * else its grey level. */
bool rs_import_opacity(rs_import *import, rs_texture opacity, rs_texture *color);

void rs_import_free_images(rs_import *import);

#endif
