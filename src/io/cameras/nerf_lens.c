/* nerfstudio names a camera model, and Instant NGP has a key for each lens. */
#include "io/cameras/nerf_lens.h"

#include <string.h>
#include <strings.h>

typedef enum projection {
    PERSPECTIVE,
    RATIONAL,
    FISHEYE,
    FISHEYE_624,
    F_THETA,
    EQUIRECTANGULAR,
    EQUAL_AREA,
    ORTHOGRAPHIC
} projection;

/* clang-format off */
enum { K1, K2, K3, K4, K5, K6, P1, P2, S1, S2, S3, S4, SX1, SY1, FTHETA_P0 };
static const char *const coefficient_keys[RS_NERF_COEFFICIENTS] = {
    "k1", "k2", "k3", "k4", "k5", "k6", "p1", "p2", "s1", "s2", "s3", "s4", "sx1", "sy1",
    "ftheta_p0", "ftheta_p1", "ftheta_p2", "ftheta_p3", "ftheta_p4"};
/* clang-format on */

/* The coefficient that is each parameter of a model. */
static const uint8_t orders[][RS_NERF_LISTED] = {
    [RS_LENS_OPENCV] = {K1, K2, P1, P2, K3, K4, K5, K6, S1, S2, S3, S4},
    [RS_LENS_POLYNOMIAL] = {K1, K2, K3, K4, P1, P2},
    [RS_LENS_FISHEYE] = {K1, K2, K3, K4},
    [RS_LENS_THIN_PRISM_FISHEYE] = {K1, K2, P1, P2, K3, K4, SX1, SY1},
    [RS_LENS_FISHEYE_624] = {K1, K2, K3, K4, K5, K6, P1, P2, S1, S2, S3, S4},
    [RS_LENS_F_THETA] = {FTHETA_P0, FTHETA_P0 + 1, FTHETA_P0 + 2, FTHETA_P0 + 3, FTHETA_P0 + 4}};

typedef struct named_projection {
    const char *name;
    projection kind;
} named_projection;

/* A value of null states nothing. */
static bool states(const rs_json *member) {
    return member->json && !json_is_null(member->json);
}

static bool is_off(const json_t *value) {
    return json_is_false(value) || (json_is_number(value) && json_number_value(value) == 0);
}

static bool read_model(const rs_json *node, const char *key, rs_nerf_lens *stated) {
    static const named_projection models[] = {{"PERSPECTIVE", PERSPECTIVE},
                                              {"SIMPLE_PINHOLE", PERSPECTIVE},
                                              {"PINHOLE", PERSPECTIVE},
                                              {"SIMPLE_RADIAL", PERSPECTIVE},
                                              {"RADIAL", PERSPECTIVE},
                                              {"OPENCV", PERSPECTIVE},
                                              {"FULL_OPENCV", RATIONAL},
                                              {"FISHEYE", FISHEYE},
                                              {"SIMPLE_FISHEYE", FISHEYE},
                                              {"SIMPLE_RADIAL_FISHEYE", FISHEYE},
                                              {"RADIAL_FISHEYE", FISHEYE},
                                              {"OPENCV_FISHEYE", FISHEYE},
                                              {"THIN_PRISM_FISHEYE", FISHEYE},
                                              {"FISHEYE624", FISHEYE_624},
                                              {"EQUIRECTANGULAR", EQUIRECTANGULAR},
                                              {"ORTHOPHOTO", ORTHOGRAPHIC}};
    const rs_json member = rs_json_member(node, key);
    if (!states(&member)) return true;
    const char *name = json_string_value(member.json);
    if (!name) return rs_json_fail(&member, "expected the name of a camera model");
    for (size_t i = 0; i < RS_COUNT_OF(models); i++) {
        if (strcasecmp(name, models[i].name) != 0) continue;
        stated->projection = models[i].kind;
        stated->named = true;
        return true;
    }
    if (strcasestr(name, "OMNIDIRECTIONAL") || strcasestr(name, "VR180"))
        return rs_json_fail(&member,
                            "%.80s is a stereo panorama, whose rays have no single centre; it "
                            "cannot be drawn",
                            name);
    return rs_json_fail(&member, "unknown camera model \"%.80s\"", name);
}

/* Instant NGP takes each of these keys for a lens, whatever its value. */
static bool read_projection_keys(const rs_json *node, rs_nerf_lens *stated) {
    static const named_projection keys[] = {{"ftheta", F_THETA},
                                            {"latlong", EQUIRECTANGULAR},
                                            {"equirectangular", EQUAL_AREA},
                                            {"orthographic", ORTHOGRAPHIC}};
    if (rs_json_has(node, "ftheta_p0")) stated->projection = F_THETA;
    for (size_t i = 0; i < RS_COUNT_OF(keys); i++) {
        const rs_json member = rs_json_member(node, keys[i].name);
        if (!member.json) continue;
        if (!states(&member) || is_off(member.json))
            return rs_json_fail(&member, "Instant NGP takes this key for its lens whatever its "
                                         "value; make it true, or remove it");
        stated->projection = keys[i].kind;
    }
    const rs_json fisheye = rs_json_member(node, "is_fisheye");
    if (states(&fisheye)) stated->is_fisheye = !is_off(fisheye.json);
    return true;
}

static bool read_coefficients(const rs_json *node, rs_nerf_lens *stated) {
    for (size_t i = 0; i < RS_NERF_COEFFICIENTS; i++) {
        const rs_field field = RS_DOUBLE(coefficient_keys[i], &stated->coefficients[i], RS_ANY);
        if (!rs_read_known_fields(node, &field, 1)) return false;
    }
    const rs_json list = rs_json_member(node, "distortion_params");
    if (!states(&list)) return true;
    const size_t count = stated->listed_count = json_array_size(list.json);
    if (!json_is_array(list.json) || count > RS_NERF_LISTED)
        return rs_json_fail(&list, "expected an array of 6 numbers, or 12 for FISHEYE624");
    const rs_field numbers = {.to.doubles = stated->listed, .range = RS_ANY, .count = count};
    return count == 0 || rs_read_doubles(&numbers, &list);
}

static bool check_shutter(const rs_json *node) {
    const rs_json shutter = rs_json_member(node, "rolling_shutter");
    bool off = !states(&shutter) || is_off(shutter.json) || json_is_array(shutter.json);
    for (size_t i = 0; i < json_array_size(shutter.json); i++)
        off &= is_off(json_array_get(shutter.json, i));
    return off || rs_json_fail(&shutter, "a rolling shutter cannot be drawn; remove this key to "
                                         "draw each frame at one instant");
}

bool rs_read_nerf_lens(const rs_json *node, rs_nerf_lens *stated) {
    return read_model(node, "camera_type", stated) && read_model(node, "camera_model", stated) &&
           read_projection_keys(node, stated) && read_coefficients(node, stated) &&
           check_shutter(node);
}

static bool any(const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i] != 0) return true;
    return false;
}

/* The list takes the place of the keys. One of another length may be in OpenCV's order. */
static bool take_list(const rs_json *frame, const rs_nerf_lens *stated, double *k) {
    if (stated->listed_count == 0) return true;
    const rs_lens_model order =
        stated->projection == FISHEYE_624 ? RS_LENS_FISHEYE_624 : RS_LENS_POLYNOMIAL;
    uint32_t count = 0;
    (void)rs_lens_model_name(order, &count);
    memset(k, 0, FTHETA_P0 * sizeof *k);
    if (!any(stated->listed, stated->listed_count)) return true;
    if (stated->listed_count != count)
        return rs_json_fail(
            frame, "\"distortion_params\" has %zu numbers; it needs %s", stated->listed_count,
            order == RS_LENS_POLYNOMIAL ? "k1, k2, k3, k4, p1 and p2" : "12 for FISHEYE624");
    for (uint32_t i = 0; i < count; i++) k[orders[order][i]] = stated->listed[i];
    return true;
}

/* Instant NGP keeps p1 and p2 in the places of k3 and k4. Its converter writes zeros for them
 * beside the calibrated k3 and k4, which are what the photographs have. */
static rs_lens_model settle_ngp_fisheye(double *k, rs_views *views) {
    for (int i = 0; i < 2; i++) {
        if (k[P1 + i] != 0) k[K3 + i] = k[P1 + i];
        k[P1 + i] = 0;
    }
    if (any(k, FTHETA_P0)) return RS_LENS_FISHEYE;
    rs_views_warn(views, "\"is_fisheye\" with no distortion is a pinhole, as in Instant NGP; for a "
                         "fisheye, add \"camera_model\": \"OPENCV_FISHEYE\"");
    return RS_LENS_PINHOLE;
}

static rs_lens_model choose_model(const rs_nerf_lens *stated, double *k, rs_views *views) {
    switch ((projection)stated->projection) {
    case EQUIRECTANGULAR: return RS_LENS_EQUIRECTANGULAR;
    case EQUAL_AREA: return RS_LENS_EQUAL_AREA;
    case ORTHOGRAPHIC: return RS_LENS_PINHOLE;
    case F_THETA: return RS_LENS_F_THETA;
    case FISHEYE_624: return RS_LENS_FISHEYE_624;
    case FISHEYE:
        return any(k + P1, 2) || any(k + SX1, 2) ? RS_LENS_THIN_PRISM_FISHEYE : RS_LENS_FISHEYE;
    case PERSPECTIVE:
    case RATIONAL: break;
    }
    if (stated->is_fisheye) return settle_ngp_fisheye(k, views);
    /* In nerfstudio k4 goes with r^8, and in OpenCV's rational model it is in the divisor. */
    const bool rational = (stated->projection == RATIONAL && stated->listed_count == 0) ||
                          any(k + K5, 2) || any(k + S1, 4);
    return k[K4] != 0 && !rational ? RS_LENS_POLYNOMIAL : RS_LENS_OPENCV;
}

bool rs_convert_nerf_lens(const rs_json *frame, const rs_nerf_lens *stated, rs_views *views,
                          rs_lens *lens, bool *orthographic) {
    double k[RS_NERF_COEFFICIENTS];
    memcpy(k, stated->coefficients, sizeof k);
    if (!take_list(frame, stated, k)) return false;
    *orthographic = stated->projection == ORTHOGRAPHIC;
    *lens = (rs_lens){.model = choose_model(stated, k, views)};
    if (lens->model == RS_LENS_F_THETA && !any(k + FTHETA_P0, 5))
        return rs_json_fail(frame, "an f-theta lens needs \"ftheta_p0\" to \"ftheta_p4\"");
    uint32_t count = 0;
    const char *model = rs_lens_model_name(lens->model, &count);
    for (uint32_t i = 0; i < count; i++) {
        lens->parameters[i] = k[orders[lens->model][i]];
        k[orders[lens->model][i]] = 0;
    }
    if (stated->projection >= F_THETA) return true; /* both programs ignore distortion in these */
    for (size_t i = 0; i < RS_NERF_COEFFICIENTS; i++)
        if (k[i] != 0)
            return rs_json_fail(frame, "\"%s\" is not 0, and the lens, \"%s\", has no such term",
                                coefficient_keys[i], model);
    return true;
}
