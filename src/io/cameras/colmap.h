/* COLMAP's models: a file of cameras and one of images, as text or binary. The images hold each
 * whole pose, so the files of rigs and frames are not needed. */
#ifndef RS_IO_CAMERAS_COLMAP_H
#define RS_IO_CAMERAS_COLMAP_H

#include <limits.h>

#include "io/cameras/list.h"
#include "io/common/text.h"

enum { RS_COLMAP_MAX_PARAMETERS = 16 };

/* The images file of the model that is in a folder, or in the usual places below it. */
bool rs_find_colmap_model(const char *folder, char images[PATH_MAX], rs_error *err);

/* Reads any file of cameras, with its text in UTF-8. */
bool rs_read_camera_file(const char *path, rs_bytes *file, rs_error *err);

/* Whether it is a model's cameras or images. If so, `partner` is the path of the other. */
bool rs_is_colmap_file(const char *path, rs_bytes file, char partner[PATH_MAX]);

/* Messages name the file. `views` points to both paths afterwards. */
bool rs_read_colmap(const char *path, rs_bytes file, const char *partner, rs_views *views,
                    rs_error *err);

/* The rest is for the readers of the two encodings. */

typedef struct rs_colmap_camera {
    uint32_t id;
    rs_opencv_camera opencv; /* with no pose, and not pointing to the lens */
    rs_lens lens;
} rs_colmap_camera;

typedef struct rs_colmap_image {
    uint32_t id, camera;
    double pose[7]; /* world to camera: a quaternion from w, and a translation */
    rs_text name;
} rs_colmap_image;

typedef struct rs_colmap {
    RS_LIST(rs_colmap_camera) cameras;
    RS_LIST(rs_colmap_image) images;
    rs_views *views;
} rs_colmap;

/* The model that has this number in binary files, or NULL. */
const char *rs_colmap_model_name(uint32_t id, size_t *parameter_count);

bool rs_colmap_add_camera(rs_colmap *self, uint32_t id, const char *model, const uint64_t size[2],
                          const double *parameters, size_t count, rs_error *err);
bool rs_colmap_add_image(rs_colmap *self, rs_colmap_image image, rs_error *err);

bool rs_read_colmap_text_cameras(rs_bytes file, rs_colmap *self, rs_error *err);
bool rs_read_colmap_text_images(rs_bytes file, rs_colmap *self, rs_error *err);
bool rs_read_colmap_binary_cameras(rs_bytes file, rs_colmap *self, rs_error *err);
bool rs_read_colmap_binary_images(rs_bytes file, rs_colmap *self, rs_error *err);

#endif
