#include "lens_rays.h"

#include "scene/camera.h"

static screen_point with_tangential(screen_point base, screen_point v, double p1, double p2,
                                    const double s[4]) {
    const double r2 = v.x * v.x + v.y * v.y;
    return (screen_point){
        base.x + 2 * p1 * v.x * v.y + p2 * (r2 + 2 * v.x * v.x) + s[0] * r2 + s[1] * r2 * r2,
        base.y + 2 * p2 * v.x * v.y + p1 * (r2 + 2 * v.y * v.y) + s[2] * r2 + s[3] * r2 * r2};
}

static screen_point times(screen_point v, double factor) {
    return (screen_point){v.x * factor, v.y * factor};
}

/* 1 + k[0] r^2 + k[1] r^4 + ... */
static double even_series(const double *k, int count, double r) {
    double sum = 1, power = 1;
    for (int i = 0; i < count; i++) sum += k[i] * (power *= r * r);
    return sum;
}

static double f_theta_radius(const double *p, double angle) {
    double r = angle / p[1];
    for (int i = 0; i < 20; i++)
        r -= (r * (p[1] + r * (p[2] + r * (p[3] + r * p[4]))) - angle) /
             (p[1] + r * (2 * p[2] + r * (3 * p[3] + r * 4 * p[4])));
    return r;
}

/* `turn` points away from the axis, and its length is the ray's angle from that. */
static screen_point bend(const rs_lens *lens, screen_point turn) {
    static const double no_prism[4] = {0};
    const double *k = lens->parameters, t = fmax(hypot(turn.x, turn.y), 1e-30), r = tan(t);
    const screen_point unit = times(turn, 1 / t), flat = times(unit, t < M_PI / 2 ? r : NAN);
    switch (lens->model) {
    case RS_LENS_OPENCV: {
        const double above = even_series((double[]){k[0], k[1], k[4]}, 3, r);
        return with_tangential(times(flat, above / even_series(k + 5, 3, r)), flat, k[2], k[3],
                               k + 8);
    }
    case RS_LENS_POLYNOMIAL:
        return with_tangential(times(flat, even_series(k, 4, r)), flat, k[4], k[5], no_prism);
    case RS_LENS_FISHEYE: return times(turn, even_series(k, 4, t));
    case RS_LENS_THIN_PRISM_FISHEYE:
        return with_tangential(times(turn, even_series((double[]){k[0], k[1], k[4], k[5]}, 4, t)),
                               turn, k[2], k[3], (double[]){k[6], 0, k[7], 0});
    case RS_LENS_FISHEYE_624: {
        const screen_point radial = times(turn, even_series(k, 6, t));
        return with_tangential(radial, radial, k[7], k[6], k + 8);
    }
    case RS_LENS_FOV: return times(unit, atan2(2 * sin(t) * tan(k[0] / 2), cos(t)) / k[0]);
    case RS_LENS_DIVISION:
        return times(unit,
                     2 * sin(t) / (cos(t) + sqrt(pow(cos(t), 2) - 4 * k[0] * pow(sin(t), 2))));
    case RS_LENS_EUCM:
        return times(unit, sin(t) / (k[0] * sqrt(k[1] * pow(sin(t), 2) + pow(cos(t), 2)) +
                                     (1 - k[0]) * cos(t)));
    case RS_LENS_F_THETA: return times(unit, f_theta_radius(k, t));
    default: return flat;
    }
}

/* Follows the straight path to a point from the principal point, so that it stops at a fold. */
static screen_point unbend(const rs_lens *lens, screen_point wanted) {
    enum { STEPS = 8, ITERATIONS = 40 };
    const screen_point none = {NAN, NAN};
    const double h = 1e-7;
    screen_point turn = {0, 0};
    for (int step = 1, iteration = 0; step <= STEPS; iteration++) {
        const screen_point at = bend(lens, turn), goal = times(wanted, (double)step / STEPS);
        const double dx = goal.x - at.x, dy = goal.y - at.y;
        if (hypot(dx, dy) < (step < STEPS ? 1e-2 : 1e-11)) {
            step++, iteration = 0;
            continue;
        }
        const screen_point u = bend(lens, (screen_point){turn.x + h, turn.y});
        const screen_point v = bend(lens, (screen_point){turn.x, turn.y + h});
        const double a = u.x - at.x, b = v.x - at.x, c = u.y - at.y, d = v.y - at.y;
        if (!(a * d > b * c) || iteration == ITERATIONS) return none;
        const screen_point move =
            times((screen_point){d * dx - b * dy, a * dy - c * dx}, h / (a * d - b * c));
        const double share = fmin(1, 0.2 / hypot(move.x, move.y));
        turn = (screen_point){turn.x + share * move.x, turn.y + share * move.y};
    }
    return hypot(turn.x, turn.y) < M_PI ? turn : none;
}

static double focal_length(const rs_view *view) {
    return view->height / 2.0 / tan(rs_radians(view->camera.fov_degrees) / 2);
}

static double stretch_of(const rs_camera *camera) {
    return camera->stretch ? camera->stretch : 1;
}

screen_point project_through_lens(const rs_view *view, rs_dvec3 point) {
    const rs_camera *camera = &view->camera;
    const rs_camera_axes axes = rs_camera_axes_of(camera);
    const rs_dvec3 v = rs_dnormalize(rs_dsub(point, rs_dvec3_load(camera->eye)));
    const double x = rs_ddot(v, axes.right), y = -rs_ddot(v, axes.up), z = rs_ddot(v, axes.forward);
    if (camera->lens->model >= RS_LENS_EQUIRECTANGULAR) {
        const double down = camera->lens->model == RS_LENS_EQUAL_AREA ? y / 2 : asin(y) / M_PI;
        return (screen_point){view->width * (0.5 + atan2(x, z) / (2 * M_PI)),
                              view->height * (0.5 + down)};
    }
    const double aside = fmax(hypot(x, y), 1e-30);
    const screen_point p =
        times(bend(camera->lens, times((screen_point){x, y}, atan2(aside, z) / aside)),
              focal_length(view));
    return (screen_point){view->width * (0.5 + camera->shift[0]) + p.x * stretch_of(camera) +
                              camera->skew * p.y,
                          view->height * (0.5 + camera->shift[1]) + p.y};
}

rs_dvec3 direction_through_lens(const rs_view *view, double x, double y) {
    const rs_camera *camera = &view->camera;
    rs_dvec3 v;
    if (camera->lens->model >= RS_LENS_EQUIRECTANGULAR) {
        const double around = 2 * M_PI * (x / view->width - 0.5), rows = y / view->height - 0.5;
        const double down =
            camera->lens->model == RS_LENS_EQUAL_AREA ? asin(2 * rows) : M_PI * rows;
        v = (rs_dvec3){sin(around) * cos(down), sin(down), cos(around) * cos(down)};
    } else {
        const double down = y - view->height * (0.5 + camera->shift[1]);
        const double right = x - view->width * (0.5 + camera->shift[0]) - camera->skew * down;
        const screen_point turn =
            unbend(camera->lens,
                   times((screen_point){right / stretch_of(camera), down}, 1 / focal_length(view)));
        const double t = hypot(turn.x, turn.y), share = t > 0 ? sin(t) / t : 1;
        v = (rs_dvec3){turn.x * share, turn.y * share, cos(t)};
    }
    if (!rs_camera_has_ray_depth(camera, view->width, view->height)) v = rs_dscale(v, 1 / v.z);
    const rs_camera_axes axes = rs_camera_axes_of(camera);
    return rs_dadd_scaled(rs_dadd_scaled(rs_dscale(axes.forward, v.z), axes.right, v.x), axes.up,
                          -v.y);
}
