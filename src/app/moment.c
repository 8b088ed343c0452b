#include "app/moment.h"

#include <math.h>
#include <string.h>

#include "app/text.h"

/* A number is an index where there is such an animation, and otherwise a name. */
static bool find_animation(const rs_scene *scene, const char *wanted, uint32_t *index) {
    rs_animation_info info;
    if (index_type.parse(wanted, index) && rs_scene_animation(scene, *index, &info, NULL))
        return true;
    for (*index = 0; rs_scene_animation(scene, *index, &info, NULL); ++*index)
        if (strcmp(info.name, wanted) == 0) return true;
    if (*index == 0) return fail("there is no animation '%s': the scene has no animations", wanted);
    return fail("there is no animation '%s': the scene has %u, from 0, which 'rastrum info' lists",
                wanted, *index);
}

bool moment_from_flags(const options *opts, const rs_scene *scene, moment *start) {
    *start = (moment){RS_REST_POSE, opts->time};
    if (opts->animation_name) return find_animation(scene, opts->animation_name, &start->animation);
    const bool *given = opts->given;
    if (!given[FLAG_TIME] && !given[FLAG_PLAY] && !given[FLAG_IMAGES] && !given[FLAG_FPS])
        return true;
    rs_animation_info first;
    if (rs_scene_animation(scene, 0, &first, NULL))
        start->animation = 0;
    else
        say("warning: the scene has no animations, so it stands still");
    return true;
}

double moment_duration(moment at, const rs_scene *scene) {
    rs_animation_info info;
    return rs_scene_animation(scene, at.animation, &info, NULL) ? info.seconds : 0;
}

moment moment_advance(moment at, const rs_scene *scene, double seconds) {
    const double duration = moment_duration(at, scene);
    return (moment){at.animation, duration > 0 ? fmod(at.seconds + seconds, duration) : 0};
}
