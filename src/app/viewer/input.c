#include "app/viewer/input.h"

#include <math.h>

static const double ORBIT_DEGREES_PER_HEIGHT = 180, LOOK_DEGREES_PER_HEIGHT = 100;
static const double TURN_DEGREES_PER_SECOND = 30, FAST = 4, STEPS_PER_DOUBLING = 4.265;
static const double CLICK_POINTS = 4; /* a press that moves farther is a drag */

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

static void pan(session *self, const event *motion) {
    const rs_view shown = session_view(self);
    controls_drag(&self->controls, &shown, motion->dx, motion->dy);
}

static void zoom_to_pointer(session *self, const event *wheel) {
    const rs_camera *camera = &self->controls.camera;
    const double per_pixel = camera->lens ? 0 : session_height_per_pixel(self);
    const double down = wheel->y - self->area.height * (0.5 + camera->shift[1]);
    const double right =
        wheel->x - self->area.width * (0.5 + camera->shift[0]) - camera->skew * down;
    controls_zoom_at(&self->controls, wheel->dy, right * per_pixel / camera->stretch,
                     -down * per_pixel);
}

static void on_drag(session *self, const event *motion) {
    self->dragged += hypot(motion->dx, motion->dy);
    const double per_pixel = 1.0 / self->area.height;
    const double right = motion->dx * per_pixel, up = -motion->dy * per_pixel;
    const bool left = motion->held & BUTTON_LEFT;
    if (motion->held & BUTTON_MIDDLE || (left && self->shift_is_down && !self->held_keys))
        pan(self, motion);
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
        zoom_to_pointer(self, wheel);
    session_reset_planes(self);
    session_camera_moved(self);
}

static void on_pinch(session *self, const event *pinch) {
    self->dragged = INFINITY;
    pan(self, pinch);
    on_wheel(self,
             &(event){.x = pinch->x, .y = pinch->y, .dy = STEPS_PER_DOUBLING * log2(pinch->scale)});
}

/* A click picks when it ends, and a double click when its second press begins. */
static bool on_button(session *self, const event *button, offscreen_request *pick) {
    if (button->button != BUTTON_LEFT) return false;
    const bool twice = button->down && button->clicks == 2;
    const bool once = !button->down && self->dragged <= CLICK_POINTS * self->scale;
    self->dragged = button->down && !twice ? 0 : INFINITY;
    const double x = button->x, y = button->y;
    if (!(once || twice) || !(x >= 0 && y >= 0 && x < self->area.width && y < self->area.height))
        return false;
    *pick = (offscreen_request){.kind = OFFSCREEN_PICK,
                                .view = session_view(self),
                                .x = (uint32_t)x,
                                .y = (uint32_t)y,
                                .centers = twice};
    return true;
}

bool input_mouse(session *self, const event *mouse, offscreen_request *pick) {
    if (mouse->kind == EVENT_POINTER_MOVE) on_drag(self, mouse);
    if (mouse->kind == EVENT_WHEEL) on_wheel(self, mouse);
    if (mouse->kind == EVENT_PINCH) on_pinch(self, mouse);
    return mouse->kind == EVENT_BUTTON && on_button(self, mouse, pick);
}
