#include "io/cameras/blender.h"

#include <math.h>

#include "io/cameras/views.h"

/* The sensor spans one side of the image, which is also the unit of both shifts. With AUTO that is
 * the longer side, and the sensor's size is its width either way. */
void rs_intrinsics_from_blender(const rs_blender_lens *lens, rs_opencv_camera *opencv) {
    const double tallness = lens->pixel_aspect[1] / lens->pixel_aspect[0];
    const double width = opencv->width, height = opencv->height * tallness; /* in pixel widths */
    double side = fmax(width, height);
    if (lens->sensor_fit != RS_FIT_AUTO)
        side = lens->sensor_fit == RS_FIT_VERTICAL ? height : width;
    opencv->orthographic = lens->orthographic;
    opencv->fx = lens->orthographic
                     ? side / lens->ortho_scale
                     : side * lens->lens / lens->sensor[lens->sensor_fit == RS_FIT_VERTICAL];
    opencv->fy = opencv->fx / tallness;
    opencv->cx = (opencv->width - 1) / 2.0 - lens->shift[0] * side;
    opencv->cy = (opencv->height - 1) / 2.0 + lens->shift[1] * side / tallness;
}

rs_blender_lens rs_intrinsics_to_blender(const rs_opencv_camera *opencv) {
    const double width = opencv->width, tallness = opencv->fx / opencv->fy;
    rs_blender_lens lens = RS_BLENDER_DEFAULTS;
    lens.orthographic = opencv->orthographic;
    lens.sensor_fit = RS_FIT_HORIZONTAL;
    lens.lens = opencv->fx / width * lens.sensor[0];
    lens.ortho_scale = width / opencv->fx;
    lens.shift[0] = ((opencv->width - 1) / 2.0 - opencv->cx) / width;
    lens.shift[1] = (opencv->cy - (opencv->height - 1) / 2.0) * tallness / width;
    lens.pixel_aspect[0] = fmax(1, 1 / tallness); /* Blender takes none below 1 */
    lens.pixel_aspect[1] = fmax(1, tallness);
    return lens;
}

/* OpenCV's y and z are the opposites of Blender's. */
static double sign_of_column(int column) {
    return column == 1 || column == 2 ? -1 : 1;
}

void rs_pose_from_blender(const double matrix_world[16], double world_to_camera[16]) {
    double camera_to_world[16] = {[15] = 1};
    for (int i = 0; i < 4; i++) {
        const double *from = matrix_world + 4 * i, sign = sign_of_column(i);
        camera_to_world[4 * i] = sign * from[0];
        camera_to_world[4 * i + 1] = sign * from[2];
        camera_to_world[4 * i + 2] = sign * -from[1];
    }
    rs_invert_pose(camera_to_world, world_to_camera);
}

void rs_pose_to_blender(const double world_to_camera[16], double matrix_world[16]) {
    double camera_to_world[16];
    rs_invert_pose(world_to_camera, camera_to_world);
    for (int i = 0; i < 4; i++) {
        const double *from = camera_to_world + 4 * i, sign = sign_of_column(i);
        const double column[4] = {from[0], -from[2], from[1], from[3]};
        for (int j = 0; j < 4; j++) matrix_world[4 * i + j] = sign * column[j] + 0.0; /* no -0 */
    }
}
