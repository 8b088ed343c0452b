#include "app/viewer/actions.h"

#include <string.h>

#include "app/util/text.h"

static void frame(session *self, const rs_scene *scene) {
    session_reset_planes(self);
    controls_refit(&self->controls, scene, session_aspect(self));
    session_camera_moved(self);
}

void action_frame_scene(session *self) {
    frame(self, self->model->scene);
}

void action_frame_from(session *self, double azimuth, double elevation) {
    session_reset_planes(self);
    controls_frame(&self->controls, self->model->scene, session_aspect(self), azimuth, elevation);
    session_camera_moved(self);
}

void action_frame_part(session *self, part node) {
    box around;
    if (!rs_scene_instance_bounds(self->model->scene, node.first, node.count, around.low,
                                  around.high, NULL))
        return;
    rs_scene *corners = scene_of_box(around.low, around.high);
    if (corners) frame(self, corners);
    rs_scene_destroy(corners);
}

void action_toggle_ortho(session *self) {
    controls_toggle_ortho(&self->controls);
    session_camera_moved(self);
}

const char *action_take_camera(session *self, uint32_t index) {
    const rs_scene *scene = self->model->scene;
    rs_view view = {.width = self->shape.width, .height = self->shape.height};
    const char *name;
    if (!rs_scene_camera(scene, index, &view.camera, &name, NULL) || !rs_view_resolve(&view, NULL))
        return NULL;
    rs_camera *camera = &view.camera;
    if (camera->eye[0] == camera->target[0] && camera->eye[1] == camera->target[1] &&
        camera->eye[2] == camera->target[2])
        rs_camera_frame(camera, scene, session_aspect(self), RS_DEFAULT_AZIMUTH,
                        RS_DEFAULT_ELEVATION);
    session_reset_planes(self);
    if (camera->near_distance == 0) camera->near_distance = self->controls.camera.near_distance;
    if (camera->far_distance == 0) camera->far_distance = self->controls.camera.far_distance;
    self->controls.camera = *camera;
    self->next_camera = index + 1;
    session_camera_moved(self);
    return name;
}

bool shows_shadows(const session *self) {
    return self->settings.shadows || self->settings.environment_shadows;
}

void action_set_shadows(session *self, bool on) {
    bool *given = self->opts.given;
    given[FLAG_ENV_SHADOWS] = on && self->environment_casts;
    given[FLAG_SHADOWS] = on && !self->environment_casts;
    given[FLAG_NO_SHADOWS] = !on;
    self->settings.shadows = on && rs_scene_view(self->model->scene).shadows;
    session_apply_flags(self);
}

/* The colour or the photograph of the flags, else that of the scene file, else grey. */
static background_value plain_background(const session *self) {
    if (self->plain_background.kind == RS_BACKGROUND_COLOR || self->plain_background.path)
        return self->plain_background;
    const rs_view own = rs_scene_view(self->model->scene);
    const uint8_t *color = own.background_color;
    if (own.background == RS_BACKGROUND_DEFAULT || own.background == RS_BACKGROUND_COLOR)
        return (background_value){own.background, .color = {color[0], color[1], color[2]}};
    return (background_value){RS_BACKGROUND_COLOR, .color = {0x30, 0x30, 0x30}};
}

background_choice current_background(const session *self) {
    if (self->settings.background == RS_BACKGROUND_ENVIRONMENT) return BACKGROUND_ENVIRONMENT;
    return self->settings.background == RS_BACKGROUND_TRANSPARENT ? BACKGROUND_TRANSPARENT
                                                                  : BACKGROUND_PLAIN;
}

const char *background_name(const session *self, background_choice choice) {
    if (choice == BACKGROUND_PLAIN) return self->plain_background.path ? "photograph" : "plain";
    return choice == BACKGROUND_ENVIRONMENT ? "environment" : "transparent";
}

void action_set_background(session *self, background_choice choice) {
    background_value next = plain_background(self);
    if (choice == BACKGROUND_ENVIRONMENT)
        next = (background_value){.kind = RS_BACKGROUND_ENVIRONMENT};
    if (choice == BACKGROUND_TRANSPARENT)
        next = (background_value){.kind = RS_BACKGROUND_TRANSPARENT};
    self->opts.given[FLAG_BACKGROUND] = next.kind != RS_BACKGROUND_DEFAULT;
    self->opts.background = next;
    self->settings.background = next.kind;
    memcpy(self->settings.background_color, next.color, sizeof next.color);
    self->needs_frame = true;
}

void action_toggle_ruler(session *self) {
    self->measuring = !self->measuring;
    self->needs_frame |= self->guides.ruler_points > 0;
    self->guides.ruler_points = 0;
}

static void center_on_pick(session *self, const offscreen_request *done) {
    rs_camera *camera = &self->controls.camera;
    const rs_camera present = *camera;
    *camera = done->view.camera;
    camera->lens = present.lens;
    camera->min_aspect = present.min_aspect;
    if (done->view.outputs & RS_OUTPUT_POSITION) {
        controls_center_on(&self->controls, done->position);
    } else {
        const double per_pixel = session_height_per_pixel(self);
        controls_center(&self->controls, (done->x + 0.5 - done->view.width / 2.0) * per_pixel,
                        (done->view.height / 2.0 - done->y - 0.5) * per_pixel, done->depth);
    }
    session_camera_moved(self);
}

static void extend_ruler(session *self, const double point[3]) {
    guides *lines = &self->guides;
    lines->ruler_points %= 2;
    memcpy(lines->ruler[lines->ruler_points++], point, sizeof *lines->ruler);
    self->needs_frame = true;
    if (lines->ruler_points == 2) say("distance: %.6g", session_ruler_length(self));
}

void action_take_pick(session *self, overlay *text, const offscreen_request *done) {
    if (done->ok) {
        session_select(self, (part){done->hit.instance, done->hit.found, LEVEL_INSTANCE});
        self->hit = done->hit;
        self->reveals_hit = done->hit.found;
    }
    text->needs_layout = true;
    if (done->centers || !done->ok) say("%s", done->outcome.message);
    const bool told_elsewhere = self->measuring || overlay_shown_panel(text) == PANEL_SCENE;
    if (done->centers || !done->ok || (done->hit.found && !told_elsewhere))
        overlay_notice(text, "%s", done->outcome.message);
    if (!done->ok || !done->hit.found) return;
    if (done->centers)
        center_on_pick(self, done);
    else if (self->measuring)
        extend_ruler(self, done->hit.point);
}
