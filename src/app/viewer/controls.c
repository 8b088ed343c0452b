#include "app/viewer/controls.h"

#include <math.h>
#include <string.h>

static const double DEGREE = M_PI / 180;
static const double STEEPEST = 89.9; /* at the pole itself, left and right have no meaning */
static const double ZOOM_PER_STEP = 0.85;
static const double CLOSEST = 1e-6, FARTHEST = 1e3; /* in scene sizes */
static const double SCENE_SIZES_PER_SECOND = 0.15;

typedef struct vector {
    double x, y, z;
} vector;

typedef struct basis {
    vector right, up, forward;
} basis;

static vector load(const double v[3]) {
    return (vector){v[0], v[1], v[2]};
}

static void store(double to[3], vector v) {
    memcpy(to, (double[]){v.x, v.y, v.z}, 3 * sizeof *to);
}

static vector scaled(vector v, double factor) {
    return (vector){v.x * factor, v.y * factor, v.z * factor};
}

static vector along(vector from, vector direction, double distance) {
    const vector step = scaled(direction, distance);
    return (vector){from.x + step.x, from.y + step.y, from.z + step.z};
}

static double dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static double length(vector v) {
    return sqrt(dot(v, v));
}

static vector unit(vector v) {
    return scaled(v, 1 / length(v));
}

static double degrees_of_sine(double sine) {
    return asin(fmax(-1, fmin(1, sine))) / DEGREE;
}

static vector sight_of(const rs_camera *camera) {
    return along(load(camera->target), load(camera->eye), -1);
}

/* Looking along `up`, it picks the same right as the renderer does. */
static basis basis_of(const rs_camera *camera, const double up[3]) {
    const vector forward = unit(sight_of(camera));
    vector right = cross(forward, unit(load(up)));
    if (length(right) < 1e-9)
        right =
            cross(forward, fabs(forward.y) > 0.5 ? (vector){0, 0, forward.y} : (vector){0, 1, 0});
    right = unit(right);
    return (basis){right, cross(right, forward), forward};
}

static double height_at(const rs_camera *camera, double depth) {
    return camera->ortho_height > 0 ? camera->ortho_height
                                    : 2 * depth * tan(camera->fov_degrees * DEGREE / 2);
}

static void shift(rs_camera *camera, vector by) {
    store(camera->eye, along(load(camera->eye), by, 1));
    store(camera->target, along(load(camera->target), by, 1));
}

static void set_distance(rs_camera *camera, double distance) {
    /* Far from the origin, too short a distance would round the eye onto the target. */
    const vector target = load(camera->target);
    store(camera->eye,
          along(target, unit(sight_of(camera)), -fmax(distance, 1e-10 * length(target))));
}

/* Levels the camera, and returns its line of sight turned to the right and upwards. */
static vector turn_sight(controls *self, double right, double up) {
    const basis now = basis_of(&self->camera, self->axis);
    const vector axis = unit(load(self->axis)), ahead = cross(axis, now.right);
    const double pitch =
        DEGREE * fmax(-STEEPEST, fmin(STEEPEST, degrees_of_sine(dot(now.forward, axis)) + up));
    const vector level = along(scaled(ahead, cos(right * DEGREE)), now.right, sin(right * DEGREE));
    store(self->camera.up, load(self->axis));
    return scaled(along(scaled(level, cos(pitch)), axis, sin(pitch)),
                  length(sight_of(&self->camera)));
}

void controls_orbit(controls *self, double right, double up) {
    store(self->camera.eye, along(load(self->camera.target), turn_sight(self, -right, -up), -1));
}

void controls_look(controls *self, double right, double up) {
    store(self->camera.target, along(load(self->camera.eye), turn_sight(self, right, up), 1));
}

static vector across(const rs_camera *camera, double right, double up, double depth) {
    const basis axes = basis_of(camera, camera->up);
    return scaled(along(scaled(axes.right, right), axes.up, up), height_at(camera, depth));
}

void controls_pan(controls *self, double right, double up) {
    shift(&self->camera, across(&self->camera, -right, -up, length(sight_of(&self->camera))));
}

/* Makes the intrinsics those of the pinhole that agrees with the lens around its axis. */
static void flatten_lens(rs_opencv_camera *optics) {
    const rs_lens_model model = optics->lens->model;
    const double *p = optics->lens->parameters;
    double scale = 1;
    if (model == RS_LENS_FOV && p[0] != 0) scale = 2 * tan(p[0] / 2) / p[0];
    if (model == RS_LENS_F_THETA) scale = 1 / p[1];
    optics->fx *= scale;
    optics->fy *= scale;
    optics->skew *= scale;
    if (model != RS_LENS_EQUIRECTANGULAR && model != RS_LENS_EQUAL_AREA) return;
    optics->fx = optics->width / (2 * M_PI);
    optics->fy = optics->height / (model == RS_LENS_EQUAL_AREA ? 2 : M_PI);
    optics->skew = 0;
}

void controls_drag(controls *self, const rs_view *shown, double right, double down) {
    rs_opencv_camera optics;
    if (!rs_camera_to_opencv(&shown->camera, shown->width, shown->height, &optics, NULL)) return;
    if (optics.lens) flatten_lens(&optics);
    const double y = down / optics.fy, x = (right - optics.skew * y) / optics.fx;
    const double height = height_at(&self->camera, 1);
    controls_pan(self, x / height, -y / height);
}

/* A camera that starts beyond a limit may still come back from it. */
static double zoomed(const controls *self, double size, double steps) {
    return fmax(fmin(size, CLOSEST * self->scene_size),
                fmin(fmax(size, FARTHEST * self->scene_size), size * pow(ZOOM_PER_STEP, steps)));
}

void controls_zoom(controls *self, double steps) {
    rs_camera *camera = &self->camera;
    if (camera->ortho_height > 0)
        camera->ortho_height = zoomed(self, camera->ortho_height, steps);
    else
        set_distance(camera, zoomed(self, length(sight_of(camera)), steps));
}

void controls_zoom_at(controls *self, double steps, double right, double up) {
    controls_pan(self, -right, -up);
    controls_zoom(self, steps);
    controls_pan(self, right, up);
}

void controls_fly(controls *self, const double heading[3], double seconds) {
    const basis axes = basis_of(&self->camera, self->camera.up);
    vector way = scaled(axes.right, heading[0]);
    way = along(along(way, unit(load(self->axis)), heading[1]), axes.forward, heading[2]);
    shift(&self->camera, scaled(way, SCENE_SIZES_PER_SECOND * self->scene_size * seconds));
}

void controls_toggle_ortho(controls *self) {
    rs_camera *camera = &self->camera;
    const double height = height_at(camera, length(sight_of(camera)));
    camera->ortho_height = camera->ortho_height > 0 ? 0 : height;
    if (camera->ortho_height == 0) set_distance(camera, height / height_at(camera, 1));
}

void controls_center(controls *self, double right, double up, double depth) {
    rs_camera *camera = &self->camera;
    store(camera->target, along(load(camera->eye), unit(sight_of(camera)),
                                fmax(depth, CLOSEST * self->scene_size)));
    shift(camera, across(camera, right, up, depth));
}

void controls_center_on(controls *self, const float point[3]) {
    rs_camera *camera = &self->camera;
    const vector goal = load((double[]){point[0], point[1], point[2]});
    const double distance = length(along(goal, load(camera->eye), -1));
    shift(camera, along(goal, load(camera->target), -1));
    set_distance(camera, fmax(distance, CLOSEST * self->scene_size));
}

void controls_frame(controls *self, const rs_scene *scene, double aspect, double azimuth,
                    double elevation) {
    const bool ortho = self->camera.ortho_height > 0;
    self->camera.ortho_height = 0;
    store(self->camera.up, load(self->axis));
    rs_camera_frame(&self->camera, scene, aspect, azimuth, elevation);
    if (ortho) controls_toggle_ortho(self);
}

void controls_refit(controls *self, const rs_scene *scene, double aspect) {
    const vector back = scaled(unit(sight_of(&self->camera)), -1);
    controls_frame(self, scene, aspect, 0, 0); /* to learn where the angles count from */
    const basis front = basis_of(&self->camera, self->axis);
    controls_frame(self, scene, aspect,
                   atan2(dot(back, front.right), -dot(back, front.forward)) / DEGREE,
                   degrees_of_sine(dot(back, front.up)));
}
