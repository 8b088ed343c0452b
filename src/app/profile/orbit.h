/* The camera's path under --orbit. */
#ifndef RASTRUM_APP_PROFILE_ORBIT_H
#define RASTRUM_APP_PROFILE_ORBIT_H

#include <math.h>

#include "rastrum.h"

/* Carries the eye around the line that runs upward through the target, counter-clockwise from
 * above, by Rodrigues' formula. The camera is resolved, so its `up` is not zero. */
static inline rs_camera orbit_camera(rs_camera camera, double turns) {
    const double sine = sin(2 * M_PI * turns), cosine = cos(2 * M_PI * turns);
    const double length = hypot(hypot(camera.up[0], camera.up[1]), camera.up[2]);
    double axis[3], arm[3], height = 0;
    for (int i = 0; i < 3; i++) {
        axis[i] = camera.up[i] / length;
        arm[i] = camera.eye[i] - camera.target[i];
        height += axis[i] * arm[i];
    }
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        const double across = axis[j] * arm[k] - axis[k] * arm[j];
        camera.eye[i] =
            camera.target[i] + arm[i] * cosine + across * sine + axis[i] * height * (1 - cosine);
    }
    return camera;
}

#endif
