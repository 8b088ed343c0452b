/* The lens that the flags ask for. */
#ifndef RASTRUM_APP_SCENE_LENS_H
#define RASTRUM_APP_SCENE_LENS_H

#include "app/cli/options.h"

/* Applies them to a camera, which may then point into `opts`. */
void lens_from_flags(const options *opts, rs_camera *camera);

bool is_panorama(const rs_camera *camera);

#endif
