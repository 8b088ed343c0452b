#include "app/viewer/input.h"

#include <SDL.h>
#include <math.h>

#include "app/util/clock.h"
#include "app/viewer/files.h"
#include "app/viewer/keys.h"
#include "app/viewer/playback.h"

static const double ORBIT_DEGREES_PER_HEIGHT = 180, LOOK_DEGREES_PER_HEIGHT = 100;
static const double TURN_DEGREES_PER_SECOND = 30, FAST = 4;

/* By their place, whatever the layout: for each axis of a heading, its two directions. */
enum { FLIGHT_KEYS = 6 };
static const SDL_Scancode flight_keys[FLIGHT_KEYS] = {
    SDL_SCANCODE_D, SDL_SCANCODE_A, SDL_SCANCODE_E, SDL_SCANCODE_Q, SDL_SCANCODE_W, SDL_SCANCODE_S};

static bool shift_is_down(void) {
    return SDL_GetModState() & KMOD_SHIFT;
}

bool input_keeps_moving(const viewer *self) {
    return self->model && (self->turning || self->held_keys || (self->playing && !self->scrubbing));
}

static void move_with_time(viewer *self, double now) {
    const double seconds = (now - self->advanced_at) / 1000;
    self->advanced_at = now;
    if (!input_keeps_moving(self) || !self->picture.pixels) return;
    if (self->turning) controls_orbit(&self->controls, TURN_DEGREES_PER_SECOND * seconds, 0);
    playback_advance(self, seconds);
    double heading[3] = {0};
    for (int i = 0; i < FLIGHT_KEYS; i++)
        if (self->held_keys >> i & 1) heading[i / 2] += i % 2 ? -1 : 1;
    controls_fly(&self->controls, heading, seconds * (shift_is_down() ? FAST : 1));
    viewer_camera_moved(self);
}

static void on_key(viewer *self, const SDL_KeyboardEvent *key) {
    const bool down = key->state == SDL_PRESSED;
    for (int i = 0; i < FLIGHT_KEYS && self->flying; i++) {
        if (key->keysym.scancode != flight_keys[i]) continue;
        self->held_keys = down ? self->held_keys | 1U << i : self->held_keys & ~(1U << i);
        return;
    }
    const bool steps = key->keysym.sym == SDLK_LEFT || key->keysym.sym == SDLK_RIGHT;
    if (down && (steps || !key->repeat)) keys_press(self, &key->keysym);
}

static void on_drag(viewer *self, const SDL_MouseMotionEvent *motion) {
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
    viewer_camera_moved(self);
}

static void on_wheel(viewer *self, const SDL_MouseWheelEvent *wheel) {
    if (self->flying)
        controls_fly(&self->controls, (double[]){0, 0, wheel->preciseY}, 0.1);
    else
        controls_zoom(&self->controls, wheel->preciseY);
    files_reset_planes(self);
    viewer_camera_moved(self);
}

static void on_click(viewer *self, const SDL_MouseButtonEvent *click) {
    const double x = click->x * self->shape.pixels_per_unit,
                 y = click->y * self->shape.pixels_per_unit;
    if (click->button != SDL_BUTTON_LEFT || click->clicks != 2 || x < 0 || y < 0 ||
        x >= self->shape.width || y >= self->shape.height)
        return;
    painter_send(self->painter, &(errand){.kind = ERRAND_PICK,
                                          .view = viewer_view(self),
                                          .x = (uint32_t)x,
                                          .y = (uint32_t)y});
}

static void scrub_to(viewer *self, int x) {
    playback_seek(
        self, overlay_time_at(&self->overlay, self->shape.width, x * self->shape.pixels_per_unit));
}

/* True if the time bar took the event. A drag that starts on it stays with it. */
static bool on_time_bar(viewer *self, const SDL_Event *event) {
    if (event->type == SDL_MOUSEBUTTONDOWN && event->button.button == SDL_BUTTON_LEFT) {
        self->scrubbing = overlay_is_on_time_bar(&self->overlay, self->shape.height,
                                                 event->button.y * self->shape.pixels_per_unit);
        if (self->scrubbing) scrub_to(self, event->button.x);
        return self->scrubbing;
    }
    if (event->type == SDL_MOUSEBUTTONUP && event->button.button == SDL_BUTTON_LEFT)
        self->scrubbing = false;
    if (event->type != SDL_MOUSEMOTION || !self->scrubbing) return false;
    scrub_to(self, event->motion.x);
    return true;
}

static void on_drop(viewer *self, char *path) {
    if (!path_list_add(&self->dropped, path)) self->failed = true;
    SDL_free(path);
}

static void on_event(viewer *self, const SDL_Event *event) {
    switch (event->type) {
    case SDL_QUIT: self->done = true; break; /* SDL also makes this of SIGINT and SIGTERM */
    case SDL_KEYDOWN:
    case SDL_KEYUP: on_key(self, &event->key); break;
    case SDL_DROPFILE: on_drop(self, event->drop.file); break;
    case SDL_DROPTEXT: SDL_free(event->drop.file); break;
    case SDL_DROPCOMPLETE: files_open_dropped(self); break;
    case SDL_WINDOWEVENT:
        if (event->window.event == SDL_WINDOWEVENT_EXPOSED ||
            event->window.event == SDL_WINDOWEVENT_SIZE_CHANGED)
            self->needs_present = true;
        break;
    default: break;
    }
    if (!self->model || on_time_bar(self, event)) return;
    if (event->type == SDL_MOUSEMOTION) on_drag(self, &event->motion);
    if (event->type == SDL_MOUSEWHEEL) on_wheel(self, &event->wheel);
    if (event->type == SDL_MOUSEBUTTONDOWN) on_click(self, &event->button);
}

void input_wait(viewer *self, double until) {
    SDL_Event event;
    bool pending = SDL_WaitEventTimeout(&event, (int)ceil(fmax(0, until - clock_ms())));
    move_with_time(self, clock_ms());
    for (; pending; pending = SDL_PollEvent(&event)) on_event(self, &event);
}
