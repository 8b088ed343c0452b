/* A time in one of a scene's animations. */
#ifndef RASTRUM_APP_SCENE_MOMENT_H
#define RASTRUM_APP_SCENE_MOMENT_H

#include "app/cli/options.h"

typedef struct moment {
    uint32_t animation; /* or RS_REST_POSE */
    double seconds;
} moment;

bool has_many_frames(const options *opts);

/* Reports an --animation that the scene lacks. Flags that only imply one get a warning. */
bool moment_from_flags(const options *opts, const rs_scene *scene, moment *start);

/* How long its animation lasts, which is 0 at rest. */
double moment_duration(moment at, const rs_scene *scene);

/* The moment `seconds` later. The animation loops. */
moment moment_advance(moment at, const rs_scene *scene, double seconds);

/* A scene of two points that span a box, for a camera to frame. Reports a failure. */
rs_scene *scene_of_box(const double low[3], const double high[3]);

/* The same for the bounds of the whole animation, so that one camera can frame
 * all of it. Leaves `scene` at rest, and reports a failure. */
rs_scene *moment_extent(moment at, rs_scene *scene);

#endif
