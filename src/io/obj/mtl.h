/* Materials as MTL files state them, and their conversion for a scene. */
#ifndef RS_IO_OBJ_MTL_H
#define RS_IO_OBJ_MTL_H

#include "io/obj/model.h"

typedef enum rs_mtl_map_kind {
    RS_MAP_DIFFUSE,
    RS_MAP_OPACITY,
    RS_MAP_EMISSION,
    RS_MAP_BUMP, /* heights, or normals under the wrong keyword */
    RS_MAP_NORMAL,
    RS_MAP_ROUGHNESS,
    RS_MAP_METALNESS,
    RS_MAP_KINDS
} rs_mtl_map_kind;

typedef struct rs_mtl_map {
    char *file; /* owned; NULL if there is no such map */
    float scale[3], offset[3], strength;
    bool clamp;
    char channel;    /* of -imfchan, or 0 */
    uint32_t source; /* its image among the rs_mtl_images, or none */
} rs_mtl_map;

/* A number that the file does not give is NaN. */
typedef struct rs_mtl {
    const char *library; /* the path of the file that defines it, or NULL if none does */
    float diffuse[3], specular[3], emission[3];
    float shininess, dissolve, transparency, roughness, metalness;
    rs_mtl_map maps[RS_MAP_KINDS];
} rs_mtl;

typedef struct rs_mtl_set {
    rs_mtl *materials; /* one for each of the model's */
    size_t count;
    RS_LIST(char *) libraries;
} rs_mtl_set;

/* Reads the model's libraries. What is missing or malformed in them is only a warning. */
bool rs_mtl_read(const rs_obj_model *model, rs_mtl_set *set);
void rs_mtl_set_free(rs_mtl_set *set); /* accepts a zeroed value */

/* Adds the model's materials and their textures to the scene. `handles` gets one for each part. */
bool rs_obj_add_materials(const rs_obj_model *model, rs_material *handles);

#endif
