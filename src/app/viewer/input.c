#include "app/viewer/input.h"

#include <math.h>

static const double ORBIT_DEGREES_PER_HEIGHT = 180, LOOK_DEGREES_PER_HEIGHT = 100;
static const double TURN_DEGREES_PER_SECOND = 30, FAST = 4, STEPS_PER_DOUBLING = 4.265;

/* Positions, so that the layout does not matter: for each axis of a heading, its two directions. */
enum { FLIGHT_KEYS = 6 };
static const uint32_t flight_keys[FLIGHT_KEYS] = {'d', 'a', 'e', 'q', 'w', 's'};

void input_advance(session *self, double seconds) {
    if (!session_is_animated(self)) return;
    if (self->turning) controls_orbit(&self->controls, TURN_DEGREES_PER_SECOND * seconds, 0);
    playback_advance(&self->playback, self->model->scene, seconds);
    double heading[3] = {0};
    for (int i = 0; i < FLIGHT_KEYS; i++)
        if (self->held_keys >> i & 1) heading[i / 2] += i % 2 ? -1 : 1;
    controls_fly(&self->controls, heading, seconds * (self->shift_is_down ? FAST : 1));
    session_camera_moved(self);
}

key_action input_key(session *self, overlay *text, const event *key) {
    const bool down = key->down;
    for (int i = 0; i < FLIGHT_KEYS && self->flying; i++) {
        if (key->position != flight_keys[i]) continue;
        self->held_keys = down ? self->held_keys | 1U << i : self->held_keys & ~(1U << i);
        return ACTION_NONE;
    }
    const bool steps = key->key == KEY_LEFT || key->key == KEY_RIGHT;
    return down && (steps || !key->repeat) ? keys_press(self, text, key) : ACTION_NONE;
}

static void on_drag(session *self, const event *motion) {
    const double per_pixel = 1.0 / self->shape.height;
    const double right = motion->dx * per_pixel, up = -motion->dy * per_pixel;
    const bool left = motion->held & BUTTON_LEFT;
    if (motion->held & BUTTON_MIDDLE || (left && self->shift_is_down && !self->held_keys))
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

static void on_wheel(session *self, const event *wheel) {
    if (self->flying)
        controls_fly(&self->controls, (double[]){0, 0, wheel->dy}, 0.1);
    else
        controls_zoom(&self->controls, wheel->dy);
    session_reset_planes(self);
    session_camera_moved(self);
}

static void on_pinch(session *self, const event *pinch) {
    controls_pan(&self->controls, pinch->dx / self->shape.height, -pinch->dy / self->shape.height);
    on_wheel(self, &(event){.dy = STEPS_PER_DOUBLING * log2(pinch->scale)});
}

static bool on_click(const session *self, const event *click, offscreen_request *pick) {
    const double x = click->x, y = click->y;
    if (click->button != BUTTON_LEFT || click->clicks != 2 || x < 0 || y < 0 ||
        x >= self->shape.width || y >= self->shape.height)
        return false;
    *pick = (offscreen_request){
        .kind = OFFSCREEN_PICK, .view = session_view(self), .x = (uint32_t)x, .y = (uint32_t)y};
    return true;
}

/* True if the time bar took the event. A drag that starts on it stays with it. */
static bool on_time_bar(session *self, const overlay *text, const event *mouse) {
    if (mouse->kind == EVENT_BUTTON && mouse->button == BUTTON_LEFT)
        self->playback.scrubbing =
            mouse->down && overlay_is_on_time_bar(text, self->shape.height, mouse->y);
    else if (mouse->kind != EVENT_POINTER_MOVE)
        return false;
    if (self->playback.scrubbing)
        playback_seek(&self->playback, self->model->scene,
                      overlay_time_at(text, self->shape.width, mouse->x));
    return self->playback.scrubbing;
}

bool input_mouse(session *self, const overlay *text, const event *mouse, offscreen_request *pick) {
    if (on_time_bar(self, text, mouse)) return false;
    if (mouse->kind == EVENT_POINTER_MOVE) on_drag(self, mouse);
    if (mouse->kind == EVENT_WHEEL) on_wheel(self, mouse);
    if (mouse->kind == EVENT_PINCH) on_pinch(self, mouse);
    return mouse->kind == EVENT_BUTTON && mouse->down && on_click(self, mouse, pick);
}
