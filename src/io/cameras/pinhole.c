/* The ways in which transforms.json asks for a lens other than a pinhole. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "io/cameras/views.h"

#define PINHOLES_ONLY "only pinhole cameras can be drawn"

/* A value of null states nothing. */
static bool states(const rs_json *member) {
    return member->json && !json_is_null(member->json);
}

static bool is_off(const json_t *value) {
    return json_is_false(value) || (json_is_number(value) && json_number_value(value) == 0);
}

static bool is_all_off(const json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_off(json_array_get(value, i))) return false;
    return json_is_array(value) || is_off(value);
}

/* These are pinholes as long as their coefficients are 0. */
static bool check_model(const rs_json *node, const char *key) {
    static const char *const models[] = {"OPENCV", "FULL_OPENCV",   "PINHOLE",    "SIMPLE_PINHOLE",
                                         "RADIAL", "SIMPLE_RADIAL", "PERSPECTIVE"};
    const rs_json member = rs_json_member(node, key);
    if (!states(&member)) return true;
    const char *model = json_string_value(member.json);
    if (!model) return rs_json_fail(&member, "expected the name of a camera model");
    for (size_t i = 0; i < RS_COUNT_OF(models); i++)
        if (strcasecmp(model, models[i]) == 0) return true;
    return rs_json_fail(&member, "the camera model is %.80s, and " PINHOLES_ONLY, model);
}

/* Instant NGP takes each of these keys for a lens, whatever its value. */
static bool check_projection(const rs_json *node) {
    static const char *const keys[] = {"latlong",   "equirectangular", "orthographic",
                                       "ftheta",    "ftheta_p0",       "ftheta_p1",
                                       "ftheta_p2", "ftheta_p3",       "ftheta_p4"};
    for (size_t i = 0; i < RS_COUNT_OF(keys); i++) {
        const rs_json member = rs_json_member(node, keys[i]);
        if (member.json)
            return rs_json_fail(&member, "this key selects another lens, whatever its value, "
                                         "and " PINHOLES_ONLY "; remove it if the camera is one");
    }
    const rs_json fisheye = rs_json_member(node, "is_fisheye");
    return !states(&fisheye) || is_off(fisheye.json) ||
           rs_json_fail(&fisheye, "the camera is a fisheye, and " PINHOLES_ONLY);
}

static bool check_distortion(const rs_json *node) {
    static const char *const keys[] = {"k1",
                                       "k2",
                                       "k3",
                                       "k4",
                                       "k5",
                                       "k6",
                                       "p1",
                                       "p2",
                                       "s1",
                                       "s2",
                                       "s3",
                                       "s4",
                                       "sx1",
                                       "sy1",
                                       "distortion_params",
                                       "rolling_shutter"};
    const char *first = NULL;
    char names[128] = ""; /* room for all */
    for (size_t i = 0; i < RS_COUNT_OF(keys); i++) {
        const rs_json member = rs_json_member(node, keys[i]);
        if (!states(&member) || is_all_off(member.json)) continue;
        const size_t used = strlen(names);
        (void)snprintf(names + used, sizeof names - used, "%s%s", first ? ", " : "", keys[i]);
        if (!first) first = keys[i];
    }
    if (!first) return true;
    const rs_json member = rs_json_member(node, first);
    return rs_json_fail(&member,
                        "this is distortion, and " PINHOLES_ONLY
                        "; to draw undistorted images, remove %s from the file",
                        names);
}

bool rs_check_pinhole(const rs_json *node) {
    return check_model(node, "camera_model") && check_model(node, "camera_type") &&
           check_projection(node) && check_distortion(node);
}
