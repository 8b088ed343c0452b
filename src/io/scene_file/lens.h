/* The keys that give a camera its lens, in scene files and views files. */
#ifndef RS_IO_SCENE_FILE_LENS_H
#define RS_IO_SCENE_FILE_LENS_H

#include "io/scene_file/fields.h"

/* For the table of an object that rs_read_lens reads. */
#define RS_LENS_FIELDS                                                                             \
    RS_NESTED("lens_model"), RS_NESTED("distortion"), RS_NESTED("fisheye"), RS_NESTED("depth")

/* Stores what the object states, over what was there. It does not point the camera to the lens. */
bool rs_read_lens(const rs_json *node, rs_camera *camera, rs_lens *lens);

/* What a camera points to: nothing for a pinhole, or for distortion that bends no ray. */
const rs_lens *rs_lens_or_null(const rs_lens *lens);

static inline bool rs_is_panorama_model(rs_lens_model model) {
    return model == RS_LENS_EQUIRECTANGULAR || model == RS_LENS_EQUAL_AREA;
}

#endif
