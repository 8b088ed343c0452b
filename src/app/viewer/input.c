#include "app/viewer/input.h"

#include <SDL.h>
#include <math.h>

static const double ORBIT_DEGREES_PER_HEIGHT = 180, LOOK_DEGREES_PER_HEIGHT = 100;
static const double TURN_DEGREES_PER_SECOND = 30, FAST = 4;

/* Scancodes, so that the layout does not matter: for each axis of a heading, its two directions. */
enum { FLIGHT_KEYS = 6 };
static const SDL_Scancode flight_keys[FLIGHT_KEYS] = {
    SDL_SCANCODE_D, SDL_SCANCODE_A, SDL_SCANCODE_E, SDL_SCANCODE_Q, SDL_SCANCODE_W, SDL_SCANCODE_S};

static bool shift_is_down(void) {
    return SDL_GetModState() & KMOD_SHIFT;
}

void input_advance(session *self, double seconds) {
    if (!session_is_animated(self)) return;
    if (self->turning) controls_orbit(&self->controls, TURN_DEGREES_PER_SECOND * seconds, 0);
    playback_advance(&self->playback, self->model->scene, seconds);
    double heading[3] = {0};
    for (int i = 0; i < FLIGHT_KEYS; i++)
        if (self->held_keys >> i & 1) heading[i / 2] += i % 2 ? -1 : 1;
    controls_fly(&self->controls, heading, seconds * (shift_is_down() ? FAST : 1));
    session_camera_moved(self);
}

key_action input_key(session *self, overlay *text, const SDL_KeyboardEvent *key) {
    const bool down = key->state == SDL_PRESSED;
    for (int i = 0; i < FLIGHT_KEYS && self->flying; i++) {
        if (key->keysym.scancode != flight_keys[i]) continue;
        self->held_keys = down ? self->held_keys | 1U << i : self->held_keys & ~(1U << i);
        return ACTION_NONE;
    }
    const bool steps = key->keysym.sym == SDLK_LEFT || key->keysym.sym == SDLK_RIGHT;
    return down && (steps || !key->repeat) ? keys_press(self, text, &key->keysym) : ACTION_NONE;
}

static void on_drag(session *self, const SDL_MouseMotionEvent *motion) {
    const double per_unit = self->shape.pixels_per_unit / self->shape.height;
    const double right = motion->xrel * per_unit, up = -motion->yrel * per_unit;
    const bool left = motion->state & SDL_BUTTON_LMASK;
    if (motion->state & SDL_BUTTON_MMASK || (left && shift_is_down() && !self->held_keys))
        controls_pan(&self->controls, right, up);
    else if (left && self->flying)
        controls_look(&self->controls, LOOK_DEGREES_PER_HEIGHT * right,
                      LOOK_DEGREES_PER_HEIGHT * up);
    else if (left)
        controls_orbit(&self->controls, -ORBIT_DEGREES_PER_HEIGHT * right,
                       -ORBIT_DEGREES_PER_HEIGHT * up);
    else
        return;
    session_camera_moved(self);
}

static void on_wheel(session *self, const SDL_MouseWheelEvent *wheel) {
    if (self->flying)
        controls_fly(&self->controls, (double[]){0, 0, wheel->preciseY}, 0.1);
    else
        controls_zoom(&self->controls, wheel->preciseY);
    session_reset_planes(self);
    session_camera_moved(self);
}

static bool on_click(const session *self, const SDL_MouseButtonEvent *click,
                     offscreen_request *pick) {
    const double x = click->x * self->shape.pixels_per_unit,
                 y = click->y * self->shape.pixels_per_unit;
    if (click->button != SDL_BUTTON_LEFT || click->clicks != 2 || x < 0 || y < 0 ||
        x >= self->shape.width || y >= self->shape.height)
        return false;
    *pick = (offscreen_request){
        .kind = OFFSCREEN_PICK, .view = session_view(self), .x = (uint32_t)x, .y = (uint32_t)y};
    return true;
}

static void scrub_to(session *self, const overlay *text, int x) {
    playback_seek(&self->playback, self->model->scene,
                  overlay_time_at(text, self->shape.width, x * self->shape.pixels_per_unit));
}

/* True if the time bar took the event. A drag that starts on it stays with it. */
static bool on_time_bar(session *self, const overlay *text, const SDL_Event *event) {
    if (event->type == SDL_MOUSEBUTTONDOWN && event->button.button == SDL_BUTTON_LEFT) {
        self->playback.scrubbing = overlay_is_on_time_bar(
            text, self->shape.height, event->button.y * self->shape.pixels_per_unit);
        if (self->playback.scrubbing) scrub_to(self, text, event->button.x);
        return self->playback.scrubbing;
    }
    if (event->type == SDL_MOUSEBUTTONUP && event->button.button == SDL_BUTTON_LEFT)
        self->playback.scrubbing = false;
    if (event->type != SDL_MOUSEMOTION || !self->playback.scrubbing) return false;
    scrub_to(self, text, event->motion.x);
    return true;
}

bool input_mouse(session *self, const overlay *text, const SDL_Event *event,
                 offscreen_request *pick) {
    if (on_time_bar(self, text, event)) return false;
    if (event->type == SDL_MOUSEMOTION) on_drag(self, &event->motion);
    if (event->type == SDL_MOUSEWHEEL) on_wheel(self, &event->wheel);
    return event->type == SDL_MOUSEBUTTONDOWN && on_click(self, &event->button, pick);
}
