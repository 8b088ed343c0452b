#include "app/scene/lens.h"

#include <math.h>

void lens_from_flags(const options *opts, rs_camera *camera) {
    const bool *given = opts->given;
    if (given[FLAG_RAY_DEPTH]) camera->depth_along_ray = true;
    if (given[FLAG_FOV] || given[FLAG_ORTHO]) camera->lens = NULL;
    if (given[FLAG_LENS] || given[FLAG_DISTORTION] || given[FLAG_FISHEYE] || given[FLAG_PANORAMA])
        camera->lens = opts->lens.model == RS_LENS_PINHOLE ? NULL : &opts->lens;
    if (camera->lens) camera->ortho_height = 0;
    if (!given[FLAG_FISHEYE]) return;
    /* An equidistant fisheye has the focal length of a pinhole whose slope is its angle. */
    camera->fov_degrees = atan(opts->fisheye_degrees * (M_PI / 360)) * (360 / M_PI);
    camera->min_aspect = 0;
}

bool is_panorama(const rs_camera *camera) {
    return camera->lens && (camera->lens->model == RS_LENS_EQUIRECTANGULAR ||
                            camera->lens->model == RS_LENS_EQUAL_AREA);
}
