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

/* Gives `color`, which may have no image, the alpha that `opacity` holds: its own if it has any,
 * else its grey level. */
bool rs_import_opacity(rs_import *import, rs_texture opacity, rs_texture *color);

void rs_import_free_images(rs_import *import);

#endif
