#include "app/viewer/keys.h"

#include <string.h>

#include "app/viewer/flags.h"

static void frame_scene(session *self) {
    session_reset_planes(self);
    controls_refit(&self->controls, self->model->scene, session_aspect(self));
    session_camera_moved(self);
}

static void frame_from(session *self, double azimuth, double elevation) {
    session_reset_planes(self);
    controls_frame(&self->controls, self->model->scene, session_aspect(self), azimuth, elevation);
    session_camera_moved(self);
}

static void toggle_ortho(session *self, overlay *text) {
    controls_toggle_ortho(&self->controls);
    overlay_notice(text, self->controls.camera.ortho_height > 0 ? "orthographic" : "perspective");
    session_camera_moved(self);
}

static void take_next_camera(session *self, overlay *text) {
    const rs_scene *scene = self->model->scene;
    const uint32_t count = rs_scene_describe(scene).cameras;
    const uint32_t index = self->next_camera < count ? self->next_camera : 0;
    rs_view view = {.width = self->shape.width, .height = self->shape.height};
    const char *name;
    if (!rs_scene_camera(scene, index, &view.camera, &name, NULL) ||
        !rs_view_resolve(&view, NULL)) {
        overlay_notice(text, "the scene has no cameras");
        return;
    }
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
    overlay_notice(text, "camera %u%s%s", index, *name ? ": " : "", name);
    session_camera_moved(self);
}

static void toggle_flight(session *self, overlay *text) {
    self->flying = !self->flying;
    self->held_keys = 0;
    overlay_notice(text, self->flying ? "flying: W A S D move, Q and E sink and rise, a drag looks"
                                      : "orbiting");
}

static void set_shading(session *self, overlay *text, rs_shading shading) {
    self->opts.given[FLAG_SHADING] = true;
    self->opts.shading = self->settings.shading = shading;
    self->needs_frame = true;
    overlay_notice(text, "shading: %s", shading_name(shading));
}

static void cycle_samples(session *self, overlay *text) {
    const uint32_t samples = self->settings.samples;
    self->opts.given[FLAG_SAMPLES] = true;
    self->opts.samples = self->settings.samples = samples == 1 ? 4 : samples == 4 ? 8 : 1;
    self->needs_frame = true;
    overlay_notice(text, "samples: %u", self->settings.samples);
}

static void toggle_up_axis(session *self, overlay *text) {
    self->opts.model_up = self->opts.model_up == UP_AXIS_Y ? UP_AXIS_Z : UP_AXIS_Y;
    overlay_notice(text, self->opts.model_up == UP_AXIS_Y ? "Y is up" : "Z is up");
}

static void print_view(session *self, overlay *text) {
    const rs_view view = session_view(self);
    options shown = self->opts;
    shown.model_up = self->model->up;
    shown.variant = self->model->choices.variant;
    shown.scene_name = self->model->choices.scene;
    print_flags(&view, self->playback.moment, &shown);
    overlay_notice(text, "the view's flags are on standard output");
}

static void toggle_shadows(session *self, overlay *text) {
    const bool on = self->settings.shadows = !self->settings.shadows;
    self->opts.given[FLAG_SHADOWS] = on;
    self->opts.given[FLAG_NO_SHADOWS] = !on;
    self->needs_frame = true;
    const bool has_lights = rs_scene_describe(self->model->scene).lights > 0;
    overlay_notice(text, "shadows: %s%s", on ? "on" : "off",
                   on && !has_lights ? ", but the scene has no lights to cast them" : "");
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

static void cycle_background(session *self, overlay *text) {
    background_value next = {.kind = RS_BACKGROUND_ENVIRONMENT};
    const char *name = "environment";
    if (self->settings.background == RS_BACKGROUND_ENVIRONMENT) {
        next.kind = RS_BACKGROUND_TRANSPARENT;
        name = "transparent";
    } else if (self->settings.background == RS_BACKGROUND_TRANSPARENT) {
        next = plain_background(self);
        name = next.path ? "photograph" : "plain";
    }
    self->opts.given[FLAG_BACKGROUND] = next.kind != RS_BACKGROUND_DEFAULT;
    self->opts.background = next;
    self->settings.background = next.kind;
    memcpy(self->settings.background_color, next.color, sizeof next.color);
    self->needs_frame = true;
    overlay_notice(text, "background: %s", name);
}

static void control_playback(session *self, overlay *text, const event *key) {
    playback *player = &self->playback;
    const rs_scene *scene = self->model->scene;
    const bool shift = key->modifiers & MODIFIER_SHIFT;
    switch (key->key) {
    case ' ': playback_toggle(player, scene); break;
    case 'n': playback_choose_next(player, scene, shift); break;
    case KEY_LEFT: playback_step(player, scene, shift ? -10 : -1); break;
    case KEY_RIGHT: playback_step(player, scene, shift ? 10 : 1); break;
    case KEY_HOME: playback_seek(player, scene, 0); break;
    default: return;
    }
    if (rs_scene_describe(scene).animations == 0) {
        overlay_notice(text, "the scene has no animations");
    } else if (key->key == 'n' && !text->show_figures) {
        playback_describe(player, scene, &text->time_bar);
        overlay_notice(text, "%s", text->time_bar.name);
    }
}

static key_action press_in_scene(session *self, overlay *text, const event *key) {
    const bool opposite = key->modifiers & MODIFIER_SHIFT;
    /* By position, since some layouts have their digits under Shift. */
    const unsigned digit = key->position - '1';
    if (digit <= RS_SHADING_OVERDRAW) set_shading(self, text, (rs_shading)digit);
    switch (key->key) {
    case 'f': frame_scene(self); break;
    case 'z': frame_from(self, opposite ? 180 : 0, 0); break;
    case 'x': frame_from(self, opposite ? -90 : 90, 0); break;
    case 'y': frame_from(self, 0, opposite ? -90 : 90); break;
    case 'o': toggle_ortho(self, text); break;
    case 'c': take_next_camera(self, text); break;
    case 't': self->turning = !self->turning; break;
    case 'g': toggle_flight(self, text); break;
    case 'w':
    case 'a':
    case 's':
    case 'd': overlay_notice(text, "press G to fly"); break;
    case 'm': cycle_samples(self, text); break;
    case 'u': toggle_up_axis(self, text); break;
    case 'r': return ACTION_RELOAD;
    case 'p': print_view(self, text); break;
    case KEY_F12: return ACTION_SCREENSHOT;
    case 'l': toggle_shadows(self, text); break;
    case 'b': cycle_background(self, text); break;
    default: control_playback(self, text, key);
    }
    return ACTION_NONE;
}

key_action keys_press(session *self, overlay *text, const event *key) {
    if (key->modifiers & (MODIFIER_CTRL | MODIFIER_ALT | MODIFIER_SUPER))
        return key->modifiers & MODIFIER_CTRL && key->key == 'c' ? ACTION_QUIT : ACTION_NONE;
    text->needs_present = true;
    switch (key->key) {
    case KEY_ESCAPE: return ACTION_QUIT;
    case 'h': text->show_help = !text->show_help; return ACTION_NONE;
    case KEY_TAB: return ACTION_TOGGLE_FIGURES;
    case KEY_F11: return ACTION_FULL_SCREEN;
    case KEY_BACKSPACE: return ACTION_CANCEL_LOAD;
    default: return self->model ? press_in_scene(self, text, key) : ACTION_NONE;
    }
}
