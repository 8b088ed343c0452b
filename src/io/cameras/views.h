/* Files of cameras, which docs/views.md describes. */
#ifndef RS_IO_CAMERAS_VIEWS_H
#define RS_IO_CAMERAS_VIEWS_H

#include "io/scene_file/fields.h"

enum { RS_VIEWS_VERSION = 1 };

/* Each appends to a list that has room, and that takes the file's size if it has none. */
bool rs_read_native_views(const rs_json *root, rs_camera_list *list);
bool rs_read_nerf_views(const rs_json *root, rs_camera_list *list);

/* Three or four rows of four numbers, to a column-major matrix. */
bool rs_read_rows(const rs_field *field, const rs_json *node);

/* The pose of a camera whose axes and place are the columns of `camera_to_world`. */
void rs_invert_pose(const double camera_to_world[16], double world_to_camera[16]);

/* Appends a camera, whose image the list's size must be a scaled copy of. */
bool rs_add_opencv_view(const rs_json *node, const rs_opencv_camera *opencv, rs_camera_list *list);

/* Fails, with the cause, if an object of transforms.json states a lens that is not drawn. */
bool rs_check_pinhole(const rs_json *node);

#endif
