#include "scene/lens.h"

#include "base/error.h"
#include "base/memory.h"
#include "kernels/core/dvec3.h"
#include "kernels/core/lens_inverse.h"

enum {
    RADIUS_STEPS = 2048, /* in the search for a fold */
    ANGLE_STEPS = 64,    /* in the search for the end of the smooth part */
    TURNS = 8,           /* around the axis, and of a line's direction on the screen */
    REMEMBERED = 8       /* lenses, since those searches take longer than a small frame */
};

static const double MAX_PARAMETER = 1e9;
static const double MAX_RADIUS = 1000;          /* 89.94 degrees, in perspective */
static const double MAX_ANGLE = M_PI - 2e-3;    /* the point behind the eye has no one place */
static const double SHORT_OF_A_FOLD = 1 - 1e-6; /* where a square root would be of less than 0 */
static const double SAMPLED_CURVATURE = 0.8 * RS_SMOOTH_CURVATURE; /* it may peak between samples */

static const struct {
    const char *name, *parameters[12];
} MODELS[] = {
    [RS_LENS_PINHOLE] = {"pinhole", {0}},
    [RS_LENS_OPENCV] = {"OpenCV",
                        {"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6", "s1", "s2", "s3", "s4"}},
    [RS_LENS_POLYNOMIAL] = {"polynomial", {"k1", "k2", "k3", "k4", "p1", "p2"}},
    [RS_LENS_FISHEYE] = {"fisheye", {"k1", "k2", "k3", "k4"}},
    [RS_LENS_THIN_PRISM_FISHEYE] = {"thin prism fisheye",
                                    {"k1", "k2", "p1", "p2", "k3", "k4", "sx1", "sy1"}},
    [RS_LENS_FISHEYE_624] = {"fisheye 624",
                             {"k0", "k1", "k2", "k3", "k4", "k5", "p0", "p1", "s0", "s1", "s2",
                              "s3"}},
    [RS_LENS_FOV] = {"FOV", {"omega"}},
    [RS_LENS_DIVISION] = {"division", {"k"}},
    [RS_LENS_EUCM] = {"EUCM", {"alpha", "beta"}},
    [RS_LENS_F_THETA] = {"f-theta", {"p0", "p1", "p2", "p3", "p4"}},
    [RS_LENS_EQUIRECTANGULAR] = {"equirectangular", {0}},
    [RS_LENS_EQUAL_AREA] = {"equal-area", {0}}};

static bool require(const rs_lens *lens, int index, bool holds, const char *use, rs_error *err) {
    return holds ||
           rs_fail(err, RS_ERR_ARGUMENT, "the %s lens's %s is %g; use %s", MODELS[lens->model].name,
                   MODELS[lens->model].parameters[index], lens->parameters[index], use);
}

bool rs_lens_check(const rs_lens *lens, rs_error *err) {
    if (!lens) return true;
    if ((unsigned)lens->model >= RS_COUNT_OF(MODELS))
        return rs_fail(err, RS_ERR_ARGUMENT, "the lens's model is %u; the choices end at %u",
                       (unsigned)lens->model, (unsigned)RS_COUNT_OF(MODELS) - 1);
    const double *p = lens->parameters;
    for (int i = 0; i < (int)RS_COUNT_OF(lens->parameters); i++) {
        if (p[i] == 0) continue;
        if (!MODELS[lens->model].parameters[i])
            return rs_fail(err, RS_ERR_ARGUMENT, "the %s lens has no parameters[%d], which is %g",
                           MODELS[lens->model].name, i, p[i]);
        if (!require(lens, i, fabs(p[i]) <= MAX_PARAMETER, "a number from -1e9 to 1e9", err))
            return false;
    }
    switch (lens->model) {
    case RS_LENS_FOV: return require(lens, 0, fabs(p[0]) < M_PI, "radians, less than pi", err);
    case RS_LENS_EUCM:
        return require(lens, 0, p[0] >= 0 && p[0] <= 1, "a number from 0 to 1", err) &&
               require(lens, 1, p[1] >= 1e-9, "a positive number", err);
    case RS_LENS_F_THETA:
        return require(lens, 0, p[0] == 0, "0, so that the principal point has a ray", err) &&
               require(lens, 1, p[1] >= 1e-9, "a positive number", err);
    default: return true;
    }
}

/* ---- Terms ---------------------------------------------------------------------------------- */

static bool has_any(const float *terms, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (terms[i] != 0) return true;
    return false;
}

static rs_lens_record terms_of(const rs_lens *lens) {
    float p[12];
    for (int i = 0; i < 12; i++) p[i] = (float)lens->parameters[i];
    const double omega = fabs(lens->parameters[0]);
    switch (lens->model) {
    case RS_LENS_OPENCV:
        return (rs_lens_record){RS_MAPPING_PERSPECTIVE, .numerator = {p[0], p[1], p[4]},
                                .denominator = {p[5], p[6], p[7]}, .tangential = {p[2], p[3]},
                                .prism = {p[8], p[9], p[10], p[11]}};
    case RS_LENS_POLYNOMIAL:
        return (rs_lens_record){RS_MAPPING_PERSPECTIVE, .numerator = {p[0], p[1], p[2], p[3]},
                                .tangential = {p[4], p[5]}};
    case RS_LENS_FISHEYE:
        return (rs_lens_record){RS_MAPPING_EQUIDISTANT, .numerator = {p[0], p[1], p[2], p[3]}};
    case RS_LENS_THIN_PRISM_FISHEYE:
        return (rs_lens_record){RS_MAPPING_EQUIDISTANT, .numerator = {p[0], p[1], p[4], p[5]},
                                .tangential = {p[2], p[3]}, .prism = {p[6], 0, p[7], 0}};
    case RS_LENS_FISHEYE_624:
        return (rs_lens_record){RS_MAPPING_EQUIDISTANT,
                                .numerator = {p[0], p[1], p[2], p[3], p[4], p[5]},
                                .tangential = {p[7], p[6]}, .prism = {p[8], p[9], p[10], p[11]}};
    case RS_LENS_FOV:
        return (rs_lens_record){omega < 1e-6 ? RS_MAPPING_PERSPECTIVE : RS_MAPPING_FOV,
                                .terms = {(float)omega, (float)(2 * tan(omega / 2))}};
    case RS_LENS_DIVISION:
        return (rs_lens_record){p[0] == 0 ? RS_MAPPING_PERSPECTIVE : RS_MAPPING_DIVISION,
                                .terms = {p[0]}};
    case RS_LENS_EUCM:
        return (rs_lens_record){p[0] == 0 ? RS_MAPPING_PERSPECTIVE : RS_MAPPING_EUCM,
                                .terms = {p[0], p[1]}};
    case RS_LENS_F_THETA:
        return (rs_lens_record){RS_MAPPING_F_THETA, .terms = {p[1], p[2], p[3], p[4]}};
    case RS_LENS_EQUIRECTANGULAR: return (rs_lens_record){.mapping = RS_MAPPING_EQUIRECTANGULAR};
    case RS_LENS_EQUAL_AREA: return (rs_lens_record){.mapping = RS_MAPPING_EQUAL_AREA};
    default: return (rs_lens_record){.mapping = RS_MAPPING_PERSPECTIVE};
    }
}

static rs_distortion distortion_of(const rs_lens_record *lens, rs_lens_model model) {
    if (has_any(lens->tangential, 2) || has_any(lens->prism, 4))
        return model == RS_LENS_FISHEYE_624 ? RS_DISTORTION_CHAINED : RS_DISTORTION_SUMMED;
    return has_any(lens->numerator, 6) || has_any(lens->denominator, 3) ? RS_DISTORTION_RADIAL
                                                                        : RS_DISTORTION_NONE;
}

/* ---- The domain ----------------------------------------------------------------------------- */

/* The sum of terms[i] x^(i + 1), and x times its derivative. */
static double series(const float *terms, int count, double x, double *scaled_slope) {
    double sum = 0;
    *scaled_slope = 0;
    for (int i = count; i > 0; i--) {
        sum = (sum + terms[i - 1]) * x;
        *scaled_slope = (*scaled_slope + (double)i * terms[i - 1]) * x;
    }
    return sum;
}

/* Whether a ray's angle and its radius in the image still rise together, at a radius before
 * distortion. */
static bool rises_at(const rs_lens_record *lens, double radius) {
    double above_slope, below_slope;
    if (lens->mapping == RS_MAPPING_F_THETA)
        return series(lens->terms, 4, radius, &above_slope) < MAX_ANGLE && above_slope > 0;
    const double above = 1 + series(lens->numerator, 6, radius * radius, &above_slope);
    const double below = 1 + series(lens->denominator, 3, radius * radius, &below_slope);
    return above > 0 && below > 0 && (above + 2 * above_slope) * below > 2 * below_slope * above;
}

static double end_of_mapping(const rs_lens_record *lens) {
    const double first = lens->terms[0];
    if (lens->mapping == RS_MAPPING_EQUIDISTANT) return MAX_ANGLE;
    if (lens->mapping == RS_MAPPING_FOV) return MAX_ANGLE / first;
    if (lens->mapping == RS_MAPPING_DIVISION && first > 0) return SHORT_OF_A_FOLD / sqrt(first);
    if (lens->mapping == RS_MAPPING_EUCM && first > 0.5)
        return SHORT_OF_A_FOLD / sqrt(lens->terms[1] * (2 * first - 1));
    return MAX_RADIUS;
}

static double find_max_radius(const rs_lens_record *lens) {
    const double end = fmin(end_of_mapping(lens), MAX_RADIUS);
    double low = 0, high = 0;
    for (int i = 1; low == high && low < end; i++) { /* the steps grow with the radius */
        high = i < RADIUS_STEPS ? fmin((double)i / (RADIUS_STEPS - i), end) : end;
        if (rises_at(lens, high)) low = high;
    }
    for (int i = 0; i < 40 && low < high; i++) {
        const double middle = (low + high) / 2;
        *(rises_at(lens, middle) ? &low : &high) = middle;
    }
    return low * SHORT_OF_A_FOLD;
}

/* ---- The smooth part ------------------------------------------------------------------------ */

static rs_dvec3 image_of(const rs_lens_record *lens, rs_dvec3 direction) {
    const rs_vec2 at = rs_lens_project(lens, rs_narrow(direction));
    return rs_dv3(at.x, at.y, 0);
}

/* Tests the second derivatives of straight lines through a direction, found by differences. */
static bool is_smooth_at(const rs_lens_record *lens, double angle, double azimuth, double step) {
    const rs_dvec3 out = {cos(azimuth), sin(azimuth), 0}, axis = {0, 0, 1};
    const rs_dvec3 ray = rs_dadd_scaled(rs_dscale(axis, cos(angle)), out, sin(angle));
    const rs_dvec3 around = rs_dscale(rs_dcross(axis, out), step), away = rs_dcross(around, ray);
    const rs_dvec3 ways[3] = {away, around, rs_dadd(away, around)}, middle = image_of(lens, ray);
    rs_dvec3 first[3], second[3];
    for (int i = 0; i < 3; i++) {
        const rs_dvec3 ahead = image_of(lens, rs_dadd(ray, ways[i]));
        const rs_dvec3 behind = image_of(lens, rs_dsub(ray, ways[i]));
        first[i] = rs_dscale(rs_dsub(ahead, behind), 0.5);
        second[i] = rs_dadd_scaled(rs_dadd(ahead, behind), middle, -2);
    }
    const rs_dvec3 mixed = rs_dsub(second[2], rs_dadd(second[0], second[1]));
    const double determinant = rs_dcross(first[0], first[1]).z;
    rs_dvec3 heading = out;
    for (int i = 0; i < TURNS; i++) {
        const double a = rs_dcross(heading, first[1]).z / determinant;
        const double b = rs_dcross(first[0], heading).z / determinant;
        const rs_dvec3 acceleration = rs_dadd_scaled(
            rs_dadd_scaled(rs_dscale(second[0], a * a), mixed, a * b), second[1], b * b);
        if (!(determinant > 0 && rs_dlength(acceleration) <= SAMPLED_CURVATURE)) return false;
        heading = rs_dadd_scaled(rs_dscale(heading, cos(M_PI / TURNS)), rs_dcross(axis, heading),
                                 sin(M_PI / TURNS));
    }
    return true;
}

static double find_smooth_angle(const rs_lens_record *lens, double max_angle) {
    const int azimuths = lens->distortion > RS_DISTORTION_RADIAL ? TURNS : 1;
    const double step = max_angle / ANGLE_STEPS;
    for (int i = 1; i < ANGLE_STEPS; i++)
        for (int j = 0; j < azimuths; j++)
            if (!is_smooth_at(lens, i * step, 2 * M_PI * j / TURNS, step / 2))
                return (i - 1) * step;
    return max_angle - step;
}

static void find_limits(rs_lens_record *lens) {
    if (rs_maps_all_directions(lens)) {
        /* At latitude t, lines accelerate by tan t; in equal area, by 1.16 sin t / cos^2 t. */
        lens->smooth_cosine = lens->mapping == RS_MAPPING_EQUIRECTANGULAR ? 0.988F : 0.913F;
        lens->least_cosine = -2;
        return;
    }
    lens->max_radius = (float)find_max_radius(lens);
    const rs_vec2 last = rs_unmap(lens, lens->max_radius);
    const double max_angle = fmin(atan2(fabs((double)last.x), last.y), MAX_ANGLE);
    lens->least_cosine = (float)cos(max_angle);
    lens->smooth_cosine = (float)cos(find_smooth_angle(lens, max_angle));
    lens->right_angle_radius = INFINITY;
    if (max_angle < M_PI / 2) return;
    const float radius = rs_mapping_factor(lens, rs_v3(1, 0, 0));
    lens->right_angle_radius = radius * rs_radial_factor(lens, radius * radius);
}

static bool is_same_lens(const rs_lens *a, const rs_lens *b) {
    bool same = a->model == b->model;
    for (size_t i = 0; i < RS_COUNT_OF(a->parameters); i++)
        same &= a->parameters[i] == b->parameters[i];
    return same;
}

rs_lens_record rs_lens_record_of(const rs_lens *lens) {
    static _Thread_local struct {
        rs_lens lenses[REMEMBERED];
        rs_lens_record records[REMEMBERED];
        uint32_t next;
    } recent;
    if (!lens) return (rs_lens_record){0};
    for (int i = 0; i < REMEMBERED; i++)
        if (is_same_lens(lens, &recent.lenses[i])) return recent.records[i];
    rs_lens_record record = terms_of(lens);
    record.distortion = distortion_of(&record, lens->model);
    if (record.mapping == RS_MAPPING_PERSPECTIVE && record.distortion == RS_DISTORTION_NONE)
        return (rs_lens_record){0};
    find_limits(&record);
    const uint32_t place = recent.next++ % REMEMBERED;
    recent.lenses[place] = *lens;
    return recent.records[place] = record;
}

rs_lens_record rs_straight_lens(void) {
    return (rs_lens_record){RS_MAPPING_PERSPECTIVE, .max_radius = (float)MAX_RADIUS,
                            .least_cosine = (float)(1 / MAX_RADIUS), .smooth_cosine = 0.02F,
                            .right_angle_radius = INFINITY};
}
