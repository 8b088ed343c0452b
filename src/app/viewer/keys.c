#include "app/viewer/keys.h"

#include <stdlib.h>

#include "app/viewer/actions.h"
#include "app/viewer/flags.h"

static void toggle_ortho(session *self, overlay *text) {
    action_toggle_ortho(self);
    overlay_notice(text, self->controls.camera.ortho_height > 0 ? "orthographic" : "perspective");
}

static void take_next_camera(session *self, overlay *text) {
    const uint32_t index = self->next_camera < self->info.cameras ? self->next_camera : 0;
    const char *name = action_take_camera(self, index);
    if (name)
        overlay_notice(text, "camera %u%s%s", index, *name ? ": " : "", name);
    else
        overlay_notice(text, "the scene has no cameras");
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
    char *hidden = parts_hidden_ranges(&self->parts);
    if (!hidden) {
        overlay_notice(text, "out of memory");
        return;
    }
    if (self->parts.edited) shown.hide = (text_list){{hidden}, *hidden != '\0'};
    print_flags(&view, self->playback.moment, &shown);
    free(hidden);
    overlay_notice(text, "the view's flags are on standard output");
}

static void toggle_shadows(session *self, overlay *text) {
    const bool on = !shows_shadows(self);
    action_set_shadows(self, on);
    const bool has_lights =
        self->settings.environment_shadows || self->info.lights > 0 || self->settings.sun_lux > 0 ||
        (!self->settings.environment && self->settings.lighting == RS_LIGHTING_STUDIO);
    overlay_notice(text, "shadows: %s%s", on ? "on" : "off",
                   on && !has_lights ? ", but the scene has no lights to cast them" : "");
}

static void cycle_background(session *self, overlay *text) {
    const background_choice next = (current_background(self) + 1) % BACKGROUND_CHOICES;
    action_set_background(self, next);
    overlay_notice(text, "background: %s", background_name(self, next));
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
    if (self->info.animations == 0) {
        overlay_notice(text, "the scene has no animations");
    } else if (key->key == 'n' && text->hidden) {
        char name[OVERLAY_MESSAGE_SIZE];
        overlay_notice(text, "%s",
                       playback_name(scene, player->moment.animation, name, sizeof name));
    }
}

static key_action press_in_scene(session *self, overlay *text, const event *key) {
    const bool opposite = key->modifiers & MODIFIER_SHIFT;
    /* By position, since some layouts have their digits under Shift. */
    const unsigned digit = key->position - '1';
    if (digit <= RS_SHADING_OVERDRAW) set_shading(self, text, (rs_shading)digit);
    switch (key->key) {
    case 'f': action_frame_scene(self); break;
    case 'z': action_frame_from(self, opposite ? 180 : 0, 0); break;
    case 'x': action_frame_from(self, opposite ? -90 : 90, 0); break;
    case 'y': action_frame_from(self, 0, opposite ? -90 : 90); break;
    case 'o': toggle_ortho(self, text); break;
    case 'c': take_next_camera(self, text); break;
    case 't': self->turning = !self->turning; break;
    case 'k': action_toggle_ruler(self); break;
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

static key_action escape(session *self, overlay *text) {
    if (overlay_shown_panel(text) != PANEL_NONE)
        text->open_panel = PANEL_NONE;
    else if (self->measuring)
        action_toggle_ruler(self);
    else
        return ACTION_QUIT;
    return ACTION_NONE;
}

key_action keys_press(session *self, overlay *text, const event *key) {
    if (key->modifiers & (MODIFIER_CTRL | MODIFIER_ALT | MODIFIER_SUPER))
        return key->modifiers & MODIFIER_CTRL && key->key == 'c' ? ACTION_QUIT : ACTION_NONE;
    text->needs_layout = true;
    switch (key->key) {
    case KEY_ESCAPE: return escape(self, text);
    case 'h': overlay_toggle_panel(text, PANEL_HELP); return ACTION_NONE;
    case 'i': overlay_toggle_panel(text, PANEL_SCENE); return ACTION_NONE;
    case 'v': overlay_toggle_panel(text, PANEL_VIEW); return ACTION_NONE;
    case 'j': overlay_toggle_panel(text, PANEL_FIGURES); return ACTION_NONE;
    case KEY_TAB: text->hidden = !text->hidden; return ACTION_NONE;
    case KEY_PAGE_DOWN: return ACTION_NEXT_FILE;
    case KEY_PAGE_UP: return ACTION_PREVIOUS_FILE;
    case KEY_F11: return ACTION_FULL_SCREEN;
    case KEY_BACKSPACE: return ACTION_CANCEL_LOAD;
    default: return self->model ? press_in_scene(self, text, key) : ACTION_NONE;
    }
}
