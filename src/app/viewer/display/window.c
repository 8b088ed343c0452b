#include "app/viewer/display/window.h"

#include <math.h>
#include <sys/param.h>

#include "app/util/clock.h"
#include "app/util/text.h"
#include "app/viewer/display/window_events.h"

enum { DEFAULT_HZ = 60, LONGEST_WAIT_MS = 60000 };

typedef struct window {
    display base;
    SDL_Window *handle;
    SDL_Surface *staging; /* drawn on where the screen has another format */
    SDL_Event taken;      /* the last event's text lies in it */
    bool pending;         /* the wait has put the next event there */
} window;

static bool driver_is(const char *name) {
    return strcmp(SDL_GetCurrentVideoDriver(), name) == 0;
}

/* With no display, SDL starts a driver whose windows nobody can see. */
static bool start_video(void) {
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    if (SDL_Init(SDL_INIT_VIDEO) != 0 || driver_is("offscreen") || driver_is("dummy") ||
        driver_is("evdev"))
        return fail("there is no display to open a window on; --web shows the viewer in a browser, "
                    "and 'rastrum render FILE -o OUT.png' needs none");
    /* Shared memory is the fastest path to an X server. OpenGL, on a machine that needs rastrum, is
     * likely to be a second software rasterizer. */
    if (driver_is("x11")) SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    SDL_StopTextInput(); /* keys are commands, and no input method should take them */
    return true;
}

static SDL_Window *handle_of(display *base) {
    return ((window *)base)->handle;
}

static void release_event(window *self) {
    if (self->taken.type == SDL_DROPFILE || self->taken.type == SDL_DROPTEXT)
        SDL_free(self->taken.drop.file);
    self->taken.type = SDL_FIRSTEVENT;
}

/* The window itself is left to the program's exit. SDL wakes its own wait with messages over a
 * second X connection, and one that reaches a destroyed window makes Xlib exit with status 1. */
static void close_window(display *base) {
    window *self = (window *)base;
    release_event(self);
    SDL_FreeSurface(self->staging);
    free(self);
}

static display_shape measure(display *base) {
    SDL_Window *handle = handle_of(base);
    int units, width, height;
    SDL_GetWindowSize(handle, &width, &height);
    units = width;
#if SDL_VERSION_ATLEAST(2, 26, 0) /* before that, a window's surface had a pixel to a unit */
    SDL_GetWindowSizeInPixels(handle, &width, &height);
#endif
    SDL_DisplayMode mode = {0};
    (void)SDL_GetCurrentDisplayMode(SDL_GetWindowDisplayIndex(handle), &mode);
    return (display_shape){
        .width = (uint32_t)MIN(MAX(width, 1), RS_MAX_IMAGE_SIZE),
        .height = (uint32_t)MIN(MAX(height, 1), RS_MAX_IMAGE_SIZE),
        .pixel_ratio = (double)width / MAX(units, 1),
        .refresh_ms = 1000.0 / (mode.refresh_rate > 0 ? mode.refresh_rate : DEFAULT_HZ),
        .visible = !(SDL_GetWindowFlags(handle) & (SDL_WINDOW_HIDDEN | SDL_WINDOW_MINIMIZED))};
}

static void resize(display *base, uint32_t width, uint32_t height) {
    SDL_SetWindowSize(handle_of(base), (int)width, (int)height);
}

static void set_title(display *base, const char *name) {
    char title[512];
    (void)snprintf(title, sizeof title, "%s - rastrum", name);
    SDL_SetWindowTitle(handle_of(base), title);
}

static void toggle_full_screen(display *base) {
    const bool full = SDL_GetWindowFlags(handle_of(base)) & SDL_WINDOW_FULLSCREEN;
    if (SDL_SetWindowFullscreen(handle_of(base), full ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP) != 0)
        say("cannot change to or from full screen: %s", SDL_GetError());
}

static void want_text(display *base, bool wanted) {
    (void)base;
    if (wanted && !SDL_IsTextInputActive()) SDL_StartTextInput();
    if (!wanted && SDL_IsTextInputActive()) SDL_StopTextInput();
}

static void hide(display *base) {
    SDL_HideWindow(handle_of(base));
}

static SDL_Surface *surface_to_draw_on(window *self, SDL_Surface *screen) {
    if (!screen || screen->format->format == SDL_PIXELFORMAT_RGB888) return screen;
    if (!self->staging || self->staging->w != screen->w || self->staging->h != screen->h) {
        SDL_FreeSurface(self->staging);
        self->staging =
            SDL_CreateRGBSurfaceWithFormat(0, screen->w, screen->h, 32, SDL_PIXELFORMAT_RGB888);
    }
    return self->staging;
}

static bool stretch(const picture *shown, rectangle area, SDL_Surface *target) {
    SDL_Rect to = {(int)area.x, (int)area.y, (int)area.width, (int)area.height};
    const bool covers = shown->pixels && !to.x && !to.y && to.w >= target->w && to.h >= target->h;
    if (!covers && SDL_FillRect(target, NULL, DISPLAY_EMPTY_COLOR) != 0) return false;
    if (!shown->pixels) return true;
    SDL_Surface *source =
        SDL_CreateRGBSurfaceWithFormatFrom(shown->pixels, (int)shown->width, (int)shown->height, 32,
                                           4 * (int)shown->width, SDL_PIXELFORMAT_RGB888);
    const bool ok = source && SDL_BlitScaled(source, NULL, target, &to) == 0;
    SDL_FreeSurface(source);
    return ok;
}

/* SDL's surfaces have no blend mode for premultiplied colours. */
static void composite(const layer *overlay, SDL_Surface *target) {
    if (!overlay->pixels) return;
    const uint32_t width = MIN(overlay->width, (uint32_t)target->w);
    for (uint32_t y = 0; y < MIN(overlay->height, (uint32_t)target->h); y++) {
        const uint32_t *over = overlay->pixels + (size_t)y * overlay->width;
        uint32_t *under = (uint32_t *)target->pixels + (size_t)y * (target->pitch / 4);
        for (uint32_t x = 0; x < width; x++) {
            if (!over[x]) continue;
            const uint32_t alpha = over[x] >> 24, rest = 256 - alpha - (alpha >> 7);
            under[x] = over[x] + ((under[x] & 0xFF00FF) * rest >> 8 & 0xFF00FF) +
                       ((under[x] & 0xFF00) * rest >> 8 & 0xFF00);
        }
    }
}

static bool present(display *base, const display_frame *frame) {
    window *self = (window *)base;
    SDL_Surface *screen = SDL_GetWindowSurface(self->handle);
    SDL_Surface *target = surface_to_draw_on(self, screen);
    if (!target || !stretch(frame->picture, frame->area, target))
        return fail("cannot draw in the window: %s", SDL_GetError());
    composite(frame->overlay, target);
    /* These fail only when the size has just changed, and then another picture follows. */
    if (target != screen) (void)SDL_BlitSurface(target, NULL, screen, NULL);
    (void)SDL_UpdateWindowSurface(self->handle);
    return true;
}

static void wait_for_event(display *base, double until) {
    window *self = (window *)base;
    if (self->pending) return;
    release_event(self);
    const double ms = fmin(fmax(0, until - clock_ms()), LONGEST_WAIT_MS);
    self->pending = SDL_WaitEventTimeout(&self->taken, (int)ceil(ms));
}

static bool take_event(display *base, event *next) {
    window *self = (window *)base;
    do {
        if (!self->pending) {
            release_event(self);
            if (!SDL_PollEvent(&self->taken)) return false;
        }
        self->pending = false;
    } while (!window_translate_event(&self->taken, measure(base), next));
    return true;
}

static void wake(display *base) {
    (void)base;
    (void)SDL_PushEvent(&(SDL_Event){.type = SDL_USEREVENT});
}

display *window_open(uint32_t width, uint32_t height) {
    window *self = calloc(1, sizeof *self);
    if (!self) {
        say("out of memory");
    } else if (start_video()) {
        self->base = (display){.measure = measure,
                               .present = present,
                               .wait = wait_for_event,
                               .take_event = take_event,
                               .wake = wake,
                               .set_title = set_title,
                               .toggle_full_screen = toggle_full_screen,
                               .resize = resize,
                               .want_text = want_text,
                               .hide = hide,
                               .is_local = true,
                               .close = close_window};
        self->handle =
            SDL_CreateWindow("rastrum", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, (int)width,
                             (int)height, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
        if (self->handle) return display_register(&self->base);
        say("cannot open a window: %s", SDL_GetError());
    }
    free(self);
    return NULL;
}
