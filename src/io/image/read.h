/* Image files to textures. */
#ifndef RS_IO_IMAGE_READ_H
#define RS_IO_IMAGE_READ_H

#include "base/file.h"
#include "scene/scene.h"

typedef struct rs_image_job {
    rs_bytes encoded; /* the whole file */
    bool linear;
    bool intermediate;   /* the scene may get only something that is made of it */
    rs_image_data image; /* the result, for rs_scene_adopt_image; zero on failure */
    rs_error error;      /* why it failed, else RS_OK */
} rs_image_job;

/* Sets the width and the height, from the header alone. */
bool rs_read_image_size(rs_bytes file, rs_image_data *image, rs_error *err);

/* Decodes one image of colours, and makes no mip levels. The caller frees its texels. */
bool rs_decode_first_level(rs_bytes file, rs_image_data *image, rs_error *err);

/* Rough nanoseconds that decoding takes on one core, from the images' headers. */
double rs_images_cost(const rs_image_job *jobs, size_t count);

/* Decodes images and makes their mip levels, on all cores, and announces each but the intermediate
 * ones to `scene`, unless that is NULL. It fails only if it is cancelled, and even then the caller
 * discards what was decoded. */
bool rs_decode_images(rs_scene *scene, rs_image_job *jobs, size_t count, rs_progress progress,
                      rs_error *err);

#endif
