#include "app/viewer/session.h"

#include <math.h>
#include <string.h>

#include "app/cli/destinations.h"
#include "app/scene/hiding.h"
#include "app/scene/settings.h"
#include "app/scene/setup.h"
#include "app/util/clock.h"

static bool same_point(const double a[3], const double b[3]) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static bool holds_ground(const session *self) {
    return self->settings.ground == RS_GROUND_UNDER &&
           self->playback.moment.animation != RS_REST_POSE;
}

static bool ground_is_stale(const session *self) {
    const held_ground *held = &self->ground;
    return holds_ground(self) &&
           !(held->is_current && held->animation == self->playback.moment.animation &&
             same_point(held->up, self->controls.camera.environment_up));
}

rs_view session_view(const session *self) {
    rs_view view = self->settings;
    if (holds_ground(self) && !ground_is_stale(self) && !isnan(self->ground.height)) {
        view.ground = RS_GROUND_AT_HEIGHT;
        view.ground_height = self->ground.height;
    }
    view.camera = self->controls.camera;
    if (view.camera.ortho_height > 0) view.camera.lens = NULL;
    view.width = self->area.width;
    view.height = self->area.height;
    if (self->area.width < self->shape.width)
        view.camera.min_aspect =
            fmax(view.camera.min_aspect, session_aspect(self) / view.camera.stretch);
    return view;
}

void session_set_area(session *self, rectangle area) {
    if (area.width != self->area.width || area.height != self->area.height)
        session_camera_moved(self);
    self->area = area;
}

double session_height_per_pixel(const session *self) {
    const rs_camera camera = session_view(self).camera;
    return fmax(1.0 / self->area.height, camera.min_aspect * camera.stretch / self->area.width);
}

void session_apply_flags(session *self) {
    /* A control can take these flags back, and then the scene file speaks again. */
    const rs_view own = rs_scene_view(self->model->scene);
    self->settings.ground = own.ground;
    self->settings.environment_shadows = own.environment_shadows;
    self->settings.point_size = own.point_size;
    settings_override_look(&self->opts, &self->around, &self->settings);
    session_camera_moved(self); /* a slider may be moving, so drafts serve */
}

void session_select(session *self, part node) {
    self->selected = node;
    self->hit.found = false;
    self->box_is_stale = true;
    self->needs_frame |= self->guides.has_selection;
}

const box *session_selection_box(session *self) {
    box *around = &self->guides.selection;
    if (!self->selected.count || playback_is_running(&self->playback)) return NULL;
    if (self->box_is_stale)
        (void)rs_scene_instance_bounds(self->model->scene, self->selected.first,
                                       self->selected.count, around->low, around->high, NULL);
    self->box_is_stale = false;
    return around;
}

double session_ruler_length(const session *self) {
    const double *a = self->guides.ruler[0], *b = self->guides.ruler[1];
    return hypot(hypot(b[0] - a[0], b[1] - a[1]), b[2] - a[2]);
}

void session_free(session *self) {
    parts_free(&self->parts);
    surroundings_free(&self->around);
}

double session_aspect(const session *self) {
    return (double)self->shape.width / self->shape.height;
}

void session_camera_moved(session *self) {
    self->needs_frame = true;
    self->moved_at = clock_ms();
}

bool session_is_animated(const session *self) {
    return self->model &&
           (self->turning || self->held_keys || playback_is_running(&self->playback));
}

void session_reset_planes(session *self) {
    const options *opts = &self->opts;
    const rs_camera own = rs_scene_view(self->model->scene).camera;
    rs_camera *camera = &self->controls.camera;
    camera->near_distance = opts->given[FLAG_NEAR] ? opts->camera.near_distance : own.near_distance;
    camera->far_distance = opts->given[FLAG_FAR] ? opts->camera.far_distance : own.far_distance;
}

/* The flags placed the first camera. Later files are framed afresh, in the window as it is then. */
static void forget_camera_flags(session *self) {
    options *opts = &self->opts;
    const flag_id spent[] = {FLAG_EYE, FLAG_TARGET, FLAG_ORTHO, FLAG_TIME, FLAG_PLAY};
    for (size_t i = 0; i < sizeof spent / sizeof *spent; i++) opts->given[spent[i]] = false;
    opts->camera_name = opts->animation_name = NULL;
    opts->given[FLAG_SIZE] = true;
    opts->size[0] = self->shape.width;
    opts->size[1] = self->shape.height;
}

static void measure_scene(session *self, const rs_scene *scene, const rs_scene_info *info) {
    guides *lines = &self->guides;
    memcpy(lines->scene.low, info->bounds_min, sizeof info->bounds_min);
    memcpy(lines->scene.high, info->bounds_max, sizeof info->bounds_max);
    if (info->splats) { /* whose strays would set the scale of the grid and of flight */
        const rs_subject subject = rs_scene_subject(scene);
        memcpy(lines->scene.low, subject.bounds_min, sizeof subject.bounds_min);
        memcpy(lines->scene.high, subject.bounds_max, sizeof subject.bounds_max);
    }
    const double *axis = self->controls.axis, diagonal = box_diagonal(&lines->scene);
    self->controls.scene_size = diagonal > 0 ? diagonal : 1;
    lines->vertical = 1;
    for (int i = 0; i < 3; i++)
        if (fabs(axis[i]) > fabs(axis[lines->vertical])) lines->vertical = i;
    lines->is_inverted = axis[lines->vertical] < 0;
    self->box_is_stale = true;
}

/* After the scene has been replaced or turned, points that were picked mean nothing. */
static void start_afresh(session *self, const rs_scene *scene, const rs_scene_info *info) {
    measure_scene(self, scene, info);
    self->guides.ruler_points = 0;
    self->hit.found = false;
    self->ground.is_current = false;
}

/* The tree is of the scene as it is now, with what the user has opened and hidden in the last. */
static void replace_parts(session *self, parts *tree, bool inherits) {
    if (!inherits || !parts_inherit(tree, &self->parts)) session_select(self, (part){0});
    parts_free(&self->parts);
    self->parts = *tree;
}

void session_scene_changed(session *self) {
    self->info = rs_scene_describe(self->model->scene);
    /* Finding the ground takes many poses, which is too much for every small change. */
    if (self->info.instances != self->parts.instances) self->ground.is_current = false;
    parts tree;
    if (!parts_build(&tree, self->model->scene, self->info.instances)) parts_free(&tree);
    self->parts.edited = self->parts.pending; /* else the owner's choice of what to hide holds */
    replace_parts(self, &tree, true);
    measure_scene(self, self->model->scene, &self->info);
    session_camera_moved(self);
}

static void take_camera(session *self, const rs_scene *scene) {
    controls *control = &self->controls;
    *control = (controls){.camera = self->settings.camera, .axis = {0, 1, 0}};
    /* The up of a model's own camera tilts with it, and --model-up says what the vertical is. */
    const options *opts = &self->opts;
    if (opts->given[FLAG_UP] || (!opts->camera_name && opts->model_up == UP_AXIS_Y))
        memcpy(control->axis, control->camera.up, sizeof control->axis);
    uint32_t index;
    const bool named = opts->camera_name && settings_find_camera(scene, opts->camera_name, &index);
    self->next_camera = named ? index + 1 : 0;
}

/* A lens of the file goes with the scene that is replaced, so the new one's takes its place. */
static void renew_lens(session *self, const rs_scene *scene) {
    rs_camera *camera = &self->controls.camera, own = self->settings.camera;
    if (!camera->lens || camera->lens == &self->opts.lens) return;
    if (self->next_camera > 0)
        (void)rs_scene_camera(scene, self->next_camera - 1, &own, NULL, NULL);
    camera->lens = own.lens;
}

bool session_set_model(session *self, model *loaded) {
    if (self->model) forget_camera_flags(self);
    if (self->model && !loaded->reloaded) { /* these were meant for the earlier files */
        self->opts.hide.count = 0;
        self->opts.given[FLAG_CLIP] = false;
    }
    const rs_scene *scene = loaded->scene;
    const destination report = {.flag = "--json", .path = self->opts.json_path};
    rs_view settings;
    moment start;
    parts tree = {0};
    if (!destinations_spare_scene(&report, 1, scene) ||
        !hide_instances(&self->opts, loaded->scene) ||
        !moment_from_flags(&self->opts, loaded->scene, &start) ||
        !settings_to_window_view(&self->opts, loaded->scene, start, &self->around, &settings) ||
        !parts_build(&tree, scene, rs_scene_describe(scene).instances)) {
        parts_free(&tree);
        return false;
    }
    replace_parts(self, &tree, loaded->reloaded);
    self->info = rs_scene_describe(scene);
    self->settings = settings;
    if (loaded->reloaded)
        renew_lens(self, scene);
    else
        take_camera(self, scene);
    if (!loaded->reloaded || self->playback.moment.animation >= self->info.animations)
        self->playback =
            (playback){.moment = start,
                       .playing = self->opts.given[FLAG_PLAY] && start.animation != RS_REST_POSE};
    start_afresh(self, loaded->scene, &self->info);
    self->model = loaded;
    self->needs_frame = true;
    return true;
}

/* The file's camera that was last taken, in the scene's current pose. */
static bool taken_camera(const session *self, rs_camera *camera) {
    return self->next_camera > 0 &&
           rs_scene_camera(self->model->scene, self->next_camera - 1, camera, NULL, NULL);
}

/* The same, and whether the user has left the view where that camera is. */
static bool follows_camera(const session *self, rs_camera *own) {
    const rs_camera *view = &self->controls.camera;
    return taken_camera(self, own) && same_point(view->eye, own->eye) &&
           same_point(view->target, own->target);
}

/* Only what the animation changes, so that the user's choice of the rest stays. */
static void follow_lens(const bool *given, const rs_camera *before, const rs_camera *now,
                        rs_camera *view) {
    const bool zooms = now->fov_degrees != before->fov_degrees ||
                       now->ortho_height != before->ortho_height ||
                       now->min_aspect != before->min_aspect;
    if (zooms && !given[FLAG_FOV] && !given[FLAG_FISHEYE] && !given[FLAG_ORTHO]) {
        if (now->fov_degrees > 0) view->fov_degrees = now->fov_degrees;
        if (now->ortho_height > 0 && view->ortho_height > 0) view->ortho_height = now->ortho_height;
        view->min_aspect = now->min_aspect;
    }
    if (now->near_distance != before->near_distance && !given[FLAG_NEAR])
        view->near_distance = now->near_distance;
    if (now->far_distance != before->far_distance && !given[FLAG_FAR])
        view->far_distance = now->far_distance;
}

static void follow_camera(session *self, const rs_camera *before) {
    rs_camera own, *view = &self->controls.camera;
    if (!taken_camera(self, &own)) return;
    memcpy(view->eye, own.eye, sizeof own.eye);
    memcpy(view->target, own.target, sizeof own.target);
    if (!self->opts.given[FLAG_UP]) memcpy(view->up, own.up, sizeof own.up);
    follow_lens(self->opts.given, before, &own, view);
}

/* A capture's own up holds only while it is not turned. True if the vertical has changed. */
static bool follow_capture(session *self) {
    const rs_scene *scene = self->model->scene;
    controls *control = &self->controls;
    const rs_view own = rs_scene_view(scene);
    if (!self->info.splats || self->opts.given[FLAG_UP] ||
        !same_point(own.camera.up, (double[3]){0}))
        return false;
    const rs_subject subject = rs_scene_subject(scene);
    if (same_point(subject.up, control->axis)) return false;
    memcpy(control->axis, subject.up, sizeof subject.up);
    if (!self->opts.given[FLAG_ENV_UP])
        memcpy(control->camera.environment_up, subject.up, sizeof subject.up);
    return true;
}

static bool update_up_axis(session *self, rs_error *err) {
    model *shown = self->model;
    const up_axis wanted = (up_axis)self->opts.model_up;
    if (shown->up == wanted) return true;
    if (!change_up_axis(shown->scene, shown->up, wanted, err)) {
        self->opts.model_up = shown->up;
        return false;
    }
    shown->up = wanted;
    const rs_scene_info turned = rs_scene_describe(shown->scene);
    if (follow_capture(self))
        controls_frame(&self->controls, shown->scene, session_aspect(self), self->opts.azimuth,
                       self->opts.elevation);
    else
        controls_refit(&self->controls, shown->scene, session_aspect(self));
    start_afresh(self, shown->scene, &turned);
    session_camera_moved(self);
    return true;
}

static bool is_posed(const session *self) {
    const moment posed = self->model->posed, wanted = self->playback.moment;
    return posed.animation == wanted.animation && posed.seconds == wanted.seconds;
}

/* It loses the scene's pose. */
static void find_ground(session *self) {
    rs_view view = session_view(self);
    const moment wanted = self->playback.moment;
    const bool found = settings_hold_ground(self->model->scene, wanted, &view);
    self->ground =
        (held_ground){true, wanted.animation, .height = found ? view.ground_height : NAN};
    memcpy(self->ground.up, view.camera.environment_up, sizeof self->ground.up);
    self->model->posed = (moment){RS_REST_POSE, 0};
}

static bool update_pose(session *self, rs_error *err) {
    if (is_posed(self) && !ground_is_stale(self)) return true;
    model *shown = self->model;
    const moment wanted = self->playback.moment;
    rs_camera before;
    const bool follows = follows_camera(self, &before);
    if (ground_is_stale(self)) find_ground(self);
    if (!rs_scene_animate(shown->scene, wanted.animation, wanted.seconds, err)) {
        self->playback.moment = shown->posed;
        self->playback.playing = false;
        return false;
    }
    shown->posed = wanted;
    self->box_is_stale = true;
    parts_follow(&self->parts, shown->scene);
    if (follows) follow_camera(self, &before);
    session_camera_moved(self);
    return true;
}

bool session_scene_is_stale(const session *self) {
    return self->model->up != (up_axis)self->opts.model_up || !is_posed(self) ||
           self->parts.pending || ground_is_stale(self);
}

bool session_update_scene(session *self, rs_error *err) {
    self->needs_frame |= self->parts.pending;
    if (self->parts.pending) self->ground.is_current = false;
    parts_apply(&self->parts, self->model->scene);
    const bool upright = update_up_axis(self, err);
    return update_pose(self, err) && upright;
}
