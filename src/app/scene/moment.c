#include "app/scene/moment.h"

#include <math.h>
#include <string.h>

#include "app/util/text.h"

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

bool has_many_frames(const options *opts) {
    return opts->given[FLAG_IMAGES] || opts->given[FLAG_FPS];
}

bool moment_from_flags(const options *opts, const rs_scene *scene, moment *start) {
    *start = (moment){RS_REST_POSE, opts->time};
    if (opts->animation_name) return find_animation(scene, opts->animation_name, &start->animation);
    const bool *given = opts->given;
    const bool flows = given[FLAG_FLOW_TO] && !flows_to_view(opts->flow_to.goal);
    if (!given[FLAG_TIME] && !given[FLAG_PLAY] && !has_many_frames(opts) && !flows) return true;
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

static bool find_reach(moment at, rs_scene *scene, double low[3], double high[3], rs_error *err) {
    enum { STEPS = 24 };
    const double duration = moment_duration(at, scene);
    for (int step = 0; step <= STEPS; step++) {
        if (!rs_scene_animate(scene, at.animation, duration * step / STEPS, err)) return false;
        const rs_subject info = rs_scene_subject(scene);
        for (int i = 0; i < 3; i++) {
            low[i] = step ? fmin(low[i], info.bounds_min[i]) : info.bounds_min[i];
            high[i] = step ? fmax(high[i], info.bounds_max[i]) : info.bounds_max[i];
        }
    }
    return rs_scene_animate(scene, RS_REST_POSE, 0, err);
}

static bool add_corners(rs_scene *scene, const double low[3], const double high[3], rs_error *err) {
    float corners[6] = {0};
    rs_instance_desc instance = {.transform = {[0] = 1, [5] = 1, [10] = 1, [15] = 1}};
    for (int i = 0; i < 3; i++) {
        instance.transform[12 + i] = low[i];
        corners[3 + i] = (float)(high[i] - low[i]);
    }
    const rs_mesh_desc mesh = {
        .vertex_count = 2, .triangle_count = 2, .positions = corners, .topology = RS_POINTS};
    instance.mesh = rs_scene_add_mesh(scene, &mesh, err);
    return instance.mesh.id && rs_scene_add_instance(scene, &instance, err);
}

rs_scene *scene_of_box(const double low[3], const double high[3]) {
    rs_error err;
    rs_scene *scene = rs_scene_create(&err);
    if (scene && add_corners(scene, low, high, &err)) return scene;
    rs_scene_destroy(scene);
    say("%s", err.message);
    return NULL;
}

rs_scene *moment_extent(moment at, rs_scene *scene) {
    rs_error err;
    double low[3], high[3];
    if (find_reach(at, scene, low, high, &err)) return scene_of_box(low, high);
    say("%s", err.message);
    return NULL;
}
