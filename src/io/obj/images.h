/* The image files of MTL maps, and the textures that are made of them. */
#ifndef RS_IO_OBJ_IMAGES_H
#define RS_IO_OBJ_IMAGES_H

#include "io/image/read.h"
#include "io/obj/mtl.h"

typedef enum rs_mtl_method {
    RS_MTL_AS_IT_IS,     /* the first source */
    RS_MTL_WITH_OPACITY, /* the first's colour, and alpha from the second */
    RS_MTL_FROM_HEIGHTS, /* normals of the first's heights */
    RS_MTL_PACKED        /* the first in green and the second in blue */
} rs_mtl_method;

/* How to make a texture. A source that is none counts as white. */
typedef struct rs_mtl_conversion {
    uint32_t method;
    uint32_t sources[2];
    uint32_t channels[2]; /* read from a source that gives one number: 0 to 3 */
} rs_mtl_conversion;

typedef struct rs_mtl_source {
    char *name;
    bool missing;
    bool has_alpha, is_grey;
    bool adopted; /* the scene owns its texels */
} rs_mtl_source;

/* Starts zeroed but for `reader` and `cluster_cost`. */
typedef struct rs_mtl_images {
    const rs_reader *reader;
    double cluster_cost; /* of the work that comes after the images */

    RS_LIST(rs_image_job) jobs;
    RS_LIST(rs_mtl_source) sources; /* one for each job */
    RS_LIST(rs_image) textures;     /* one for each conversion */
    rs_names source_numbers, conversion_numbers;
} rs_mtl_images;

/* Decodes each file once, on all cores, and sets every map's `source`. A file that cannot be read
 * is a warning, and leaves its maps with none. */
bool rs_mtl_images_load(rs_mtl_images *images, const rs_mtl_set *set);

/* Adds a texture to the scene, unless the same conversion made it before. Zero on failure. */
rs_image rs_mtl_images_make(rs_mtl_images *images, rs_mtl_conversion conversion);

void rs_mtl_images_free(rs_mtl_images *images);

#endif
