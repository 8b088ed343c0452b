/* Files of cameras, which docs/views.md describes. */
#ifndef RS_IO_CAMERAS_VIEWS_H
#define RS_IO_CAMERAS_VIEWS_H

#include "io/cameras/list.h"
#include "io/scene_file/fields.h"

enum { RS_VIEWS_VERSION = 1 };

bool rs_read_native_views(const rs_json *root, rs_views *views);
bool rs_read_nerf_views(const rs_json *root, rs_views *views);
bool rs_read_splatting_views(const rs_json *root, rs_views *views);

/* Three or four rows of four numbers, to a column-major matrix. */
bool rs_read_rows(const rs_field *field, const rs_json *node);

/* Stores the members that are fields and not null. Other programs add keys of their own. */
bool rs_read_known_fields(const rs_json *object, const rs_field *fields, size_t count);

/* Whether a vector or a matrix holds NaN or an infinity, or the null that JavaScript writes for
 * those. */
bool rs_has_undefined_number(const json_t *array);

/* The pose of a camera whose axes and place are the columns of `camera_to_world`. */
void rs_invert_pose(const double camera_to_world[16], double world_to_camera[16]);

#endif
