#include "app/viewer/session.h"

#include <math.h>
#include <string.h>

#include "app/cli/destinations.h"
#include "app/scene/hiding.h"
#include "app/scene/settings.h"
#include "app/scene/setup.h"
#include "app/util/clock.h"

rs_view session_view(const session *self) {
    rs_view view = self->settings;
    view.camera = self->controls.camera;
    if (view.camera.ortho_height > 0) view.camera.lens = NULL;
    view.width = self->shape.width;
    view.height = self->shape.height;
    return view;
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

static double size_of(const rs_scene *scene) {
    const rs_scene_info info = rs_scene_describe(scene);
    const double *low = info.bounds_min, *high = info.bounds_max;
    const double diagonal = hypot(hypot(high[0] - low[0], high[1] - low[1]), high[2] - low[2]);
    return diagonal > 0 ? diagonal : 1;
}

void session_scene_changed(session *self) {
    self->controls.scene_size = size_of(self->model->scene);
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
    if (self->model && !loaded->reloaded) self->opts.hide.count = 0; /* of the first files */
    const rs_scene *scene = loaded->scene;
    const destination report = {.flag = "--json", .path = self->opts.json_path};
    rs_view settings;
    moment start;
    if (!destinations_spare_scene(&report, 1, scene) ||
        !hide_instances(&self->opts, loaded->scene) ||
        !moment_from_flags(&self->opts, loaded->scene, &start) ||
        !settings_to_window_view(&self->opts, loaded->scene, start, &self->around, &settings))
        return false;
    self->settings = settings;
    if (loaded->reloaded)
        renew_lens(self, scene);
    else
        take_camera(self, scene);
    if (!loaded->reloaded || self->playback.moment.animation >= rs_scene_describe(scene).animations)
        self->playback =
            (playback){.moment = start,
                       .playing = self->opts.given[FLAG_PLAY] && start.animation != RS_REST_POSE};
    self->controls.scene_size = size_of(scene);
    self->model = loaded;
    self->needs_frame = true;
    return true;
}

/* The file's camera that was last taken, in the scene's current pose. */
static bool taken_camera(const session *self, rs_camera *camera) {
    return self->next_camera > 0 &&
           rs_scene_camera(self->model->scene, self->next_camera - 1, camera, NULL, NULL);
}

/* Whether the user has left the view where that camera is. */
static bool follows_camera(const session *self) {
    const rs_camera *view = &self->controls.camera;
    rs_camera own;
    if (!taken_camera(self, &own)) return false;
    for (int i = 0; i < 3; i++)
        if (view->eye[i] != own.eye[i] || view->target[i] != own.target[i]) return false;
    return true;
}

static void follow_camera(session *self) {
    rs_camera own, *view = &self->controls.camera;
    if (!taken_camera(self, &own)) return;
    memcpy(view->eye, own.eye, sizeof own.eye);
    memcpy(view->target, own.target, sizeof own.target);
    if (!self->opts.given[FLAG_UP]) memcpy(view->up, own.up, sizeof own.up);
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
    controls_refit(&self->controls, shown->scene, session_aspect(self));
    session_camera_moved(self);
    return true;
}

static bool is_posed(const session *self) {
    const moment posed = self->model->posed, wanted = self->playback.moment;
    return posed.animation == wanted.animation && posed.seconds == wanted.seconds;
}

static bool update_pose(session *self, rs_error *err) {
    if (is_posed(self)) return true;
    model *shown = self->model;
    const moment wanted = self->playback.moment;
    const bool follows = follows_camera(self);
    if (!rs_scene_animate(shown->scene, wanted.animation, wanted.seconds, err)) {
        self->playback.moment = shown->posed;
        self->playback.playing = false;
        return false;
    }
    shown->posed = wanted;
    if (follows) follow_camera(self);
    session_camera_moved(self);
    return true;
}

bool session_scene_is_stale(const session *self) {
    return self->model->up != (up_axis)self->opts.model_up || !is_posed(self);
}

bool session_update_scene(session *self, rs_error *err) {
    const bool upright = update_up_axis(self, err);
    return update_pose(self, err) && upright;
}
