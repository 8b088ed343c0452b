/* Cameras as Blender has them. Its world has +Z up, and its point (x, y, z) is a scene's (x, z,
 * -y), as in the glTF files that it exports. A camera looks down its own -Z, with +Y up. */
#ifndef RS_IO_CAMERAS_BLENDER_H
#define RS_IO_CAMERAS_BLENDER_H

#include "rastrum.h"

typedef enum rs_sensor_fit { RS_FIT_AUTO, RS_FIT_HORIZONTAL, RS_FIT_VERTICAL } rs_sensor_fit;

/* The properties of bpy.types.Camera, and the render settings' pixel aspect. */
typedef struct rs_blender_lens {
    uint32_t orthographic, sensor_fit;
    double lens, sensor[2]; /* millimetres */
    double ortho_scale;
    double shift[2], pixel_aspect[2];
} rs_blender_lens;

#define RS_BLENDER_DEFAULTS ((rs_blender_lens){.sensor = {36, 24}, .pixel_aspect = {1, 1}})

/* Sets the intrinsics of a camera that has a size, all but its skew. */
void rs_intrinsics_from_blender(const rs_blender_lens *lens, rs_opencv_camera *opencv);
rs_blender_lens rs_intrinsics_to_blender(const rs_opencv_camera *opencv);

/* Between an object's matrix_world and OpenCV's pose in the scene. Both are column-major. */
void rs_pose_from_blender(const double matrix_world[16], double world_to_camera[16]);
void rs_pose_to_blender(const double world_to_camera[16], double matrix_world[16]);

#endif
