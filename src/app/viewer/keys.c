#include "app/viewer/keys.h"

#include <string.h>

#include "app/viewer/files.h"
#include "app/viewer/flags.h"
#include "app/viewer/playback.h"

static void frame_scene(viewer *self) {
    files_reset_planes(self);
    controls_refit(&self->controls, self->model->scene, viewer_aspect(self));
    viewer_camera_moved(self);
}

static void frame_from(viewer *self, double azimuth, double elevation) {
    files_reset_planes(self);
    controls_frame(&self->controls, self->model->scene, viewer_aspect(self), azimuth, elevation);
    viewer_camera_moved(self);
}

static void toggle_ortho(viewer *self) {
    controls_toggle_ortho(&self->controls);
    viewer_notice(self, self->controls.camera.ortho_height > 0 ? "orthographic" : "perspective");
    viewer_camera_moved(self);
}

static void take_next_camera(viewer *self) {
    const rs_scene *scene = self->model->scene;
    const uint32_t count = rs_scene_describe(scene).cameras;
    const uint32_t index = self->next_camera < count ? self->next_camera : 0;
    rs_view view = {.width = self->shape.width, .height = self->shape.height};
    const char *name;
    if (!rs_scene_camera(scene, index, &view.camera, &name, NULL) ||
        !rs_view_resolve(&view, NULL)) {
        viewer_notice(self, "the scene has no cameras");
        return;
    }
    rs_camera *camera = &view.camera;
    if (camera->eye[0] == camera->target[0] && camera->eye[1] == camera->target[1] &&
        camera->eye[2] == camera->target[2])
        rs_camera_frame(camera, scene, viewer_aspect(self), RS_DEFAULT_AZIMUTH,
                        RS_DEFAULT_ELEVATION);
    files_reset_planes(self);
    if (camera->near_distance == 0) camera->near_distance = self->controls.camera.near_distance;
    if (camera->far_distance == 0) camera->far_distance = self->controls.camera.far_distance;
    self->controls.camera = *camera;
    self->next_camera = index + 1;
    viewer_notice(self, "camera %u%s%s", index, *name ? ": " : "", name);
    viewer_camera_moved(self);
}

static void toggle_flight(viewer *self) {
    self->flying = !self->flying;
    self->held_keys = 0;
    viewer_notice(self, self->flying ? "flying: W A S D move, Q and E sink and rise, a drag looks"
                                     : "orbiting");
}

static void set_shading(viewer *self, rs_shading shading) {
    self->opts.given[FLAG_SHADING] = true;
    self->opts.shading = self->settings.shading = shading;
    self->needs_frame = true;
    viewer_notice(self, "shading: %s", shading_name(shading));
}

static void cycle_samples(viewer *self) {
    const uint32_t samples = self->settings.samples;
    self->opts.given[FLAG_SAMPLES] = true;
    self->opts.samples = self->settings.samples = samples == 1 ? 4 : samples == 4 ? 8 : 1;
    self->needs_frame = true;
    viewer_notice(self, "samples: %u", self->settings.samples);
}

static void toggle_up_axis(viewer *self) {
    self->opts.model_up = self->opts.model_up == UP_AXIS_Y ? UP_AXIS_Z : UP_AXIS_Y;
    viewer_notice(self, self->opts.model_up == UP_AXIS_Y ? "Y is up" : "Z is up");
}

static void print_view(viewer *self) {
    const rs_view view = viewer_view(self);
    options shown = self->opts;
    shown.model_up = self->model->up;
    shown.variant = self->model->variant;
    print_flags(&view, self->moment, &shown);
    viewer_notice(self, "the view's flags are on standard output");
}

static void toggle_shadows(viewer *self) {
    const bool on = self->settings.shadows = !self->settings.shadows;
    self->opts.given[FLAG_SHADOWS] = on;
    self->opts.given[FLAG_NO_SHADOWS] = !on;
    self->needs_frame = true;
    const bool has_lights = rs_scene_describe(self->model->scene).lights > 0;
    viewer_notice(self, "shadows: %s%s", on ? "on" : "off",
                  on && !has_lights ? ", but the scene has no lights to cast them" : "");
}

/* The colour of the flags, else that of the scene file, else grey. */
static background_value plain_background(const viewer *self) {
    if (self->plain_background.kind == RS_BACKGROUND_COLOR) return self->plain_background;
    const rs_view own = rs_scene_view(self->model->scene);
    const uint8_t *color = own.background_color;
    if (own.background == RS_BACKGROUND_DEFAULT || own.background == RS_BACKGROUND_COLOR)
        return (background_value){own.background, {color[0], color[1], color[2]}};
    return (background_value){RS_BACKGROUND_COLOR, {0x30, 0x30, 0x30}};
}

static void cycle_background(viewer *self) {
    background_value next = {.kind = RS_BACKGROUND_ENVIRONMENT};
    const char *name = "environment";
    if (self->settings.background == RS_BACKGROUND_ENVIRONMENT) {
        next.kind = RS_BACKGROUND_TRANSPARENT;
        name = "transparent";
    } else if (self->settings.background == RS_BACKGROUND_TRANSPARENT) {
        next = plain_background(self);
        name = "plain";
    }
    self->opts.given[FLAG_BACKGROUND] = next.kind != RS_BACKGROUND_DEFAULT;
    self->opts.background = next;
    self->settings.background = next.kind;
    memcpy(self->settings.background_color, next.color, sizeof next.color);
    self->needs_frame = true;
    viewer_notice(self, "background: %s", name);
}

static void press_in_scene(viewer *self, const SDL_Keysym *key) {
    const bool opposite = key->mod & KMOD_SHIFT;
    /* By place, since some layouts have their digits under Shift. */
    const unsigned digit = (unsigned)key->scancode - SDL_SCANCODE_1;
    if (digit <= RS_SHADING_OVERDRAW) set_shading(self, (rs_shading)digit);
    switch (key->sym) {
    case SDLK_f: frame_scene(self); break;
    case SDLK_z: frame_from(self, opposite ? 180 : 0, 0); break;
    case SDLK_x: frame_from(self, opposite ? -90 : 90, 0); break;
    case SDLK_y: frame_from(self, 0, opposite ? -90 : 90); break;
    case SDLK_o: toggle_ortho(self); break;
    case SDLK_c: take_next_camera(self); break;
    case SDLK_t: self->turning = !self->turning; break;
    case SDLK_g: toggle_flight(self); break;
    case SDLK_w:
    case SDLK_a:
    case SDLK_s:
    case SDLK_d: viewer_notice(self, "press G to fly"); break;
    case SDLK_m: cycle_samples(self); break;
    case SDLK_u: toggle_up_axis(self); break;
    case SDLK_r: files_reload(self); break;
    case SDLK_p: print_view(self); break;
    case SDLK_F12: viewer_save_screenshot(self); break;
    case SDLK_l: toggle_shadows(self); break;
    case SDLK_b: cycle_background(self); break;
    case SDLK_SPACE: playback_toggle(self); break;
    case SDLK_n: playback_choose_next(self, opposite); break;
    case SDLK_LEFT: playback_step(self, opposite ? -10 : -1); break;
    case SDLK_RIGHT: playback_step(self, opposite ? 10 : 1); break;
    case SDLK_HOME: playback_seek(self, 0); break;
    default: break;
    }
}

static void cancel_load(viewer *self) {
    if (!self->loader.loading) return;
    loader_cancel(&self->loader);
    viewer_notice(self, self->model ? "cancelled" : "cancelled; drop a file here to open it");
}

static void toggle_figures(viewer *self) {
    self->overlay.show_figures = !self->overlay.show_figures;
    self->provisional = self->provisional || self->overlay.show_figures;
}

void keys_press(viewer *self, const SDL_Keysym *key) {
    if (key->mod & (KMOD_CTRL | KMOD_ALT | KMOD_GUI)) {
        if (key->mod & KMOD_CTRL && key->sym == SDLK_c) self->done = true;
        return;
    }
    self->needs_present = true;
    switch (key->sym) {
    case SDLK_ESCAPE: self->done = true; break;
    case SDLK_h: self->overlay.show_help = !self->overlay.show_help; break;
    case SDLK_TAB: toggle_figures(self); break;
    case SDLK_F11: window_toggle_full_screen(self->window); break;
    case SDLK_BACKSPACE: cancel_load(self); break;
    default:
        if (self->model) press_in_scene(self, key);
    }
}
