#include "app/viewer/display/window.h"

#include <SDL.h>
#include <sys/param.h>

#include "app/util/text.h"

enum { EMPTY_COLOR = 0x1C1E22, PIXELS_PER_FONT_SCALE = 1000, DEFAULT_HZ = 60 };

struct window {
    SDL_Window *handle;
    SDL_Surface *screen;  /* SDL's own, between begin and present */
    SDL_Surface *staging; /* drawn on where the screen has another format */
    font font;
};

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
        return fail("there is no display to open a window on; 'rastrum render FILE -o OUT.png' "
                    "needs none");
    /* Shared memory is the fastest path to an X server. OpenGL, on a machine that needs rastrum, is
     * likely to be a second software rasterizer. */
    if (driver_is("x11")) SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    SDL_StopTextInput(); /* keys are commands, and no input method should take them */
    return true;
}

window *window_open(uint32_t width, uint32_t height) {
    window *self = calloc(1, sizeof *self);
    if (!self) {
        say("out of memory");
    } else if (start_video()) {
        self->handle =
            SDL_CreateWindow("rastrum", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, (int)width,
                             (int)height, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
        if (self->handle) return self;
        say("cannot open a window: %s", SDL_GetError());
    }
    window_close(self);
    return NULL;
}

/* The window itself is left to the program's exit. SDL wakes its own wait with messages over a
 * second X connection, and one that reaches a destroyed window makes Xlib exit with status 1. */
void window_close(window *self) {
    if (!self) return;
    SDL_FreeSurface(self->staging);
    free(self);
}

window_shape window_measure(const window *self) {
    int units, width, height;
    SDL_GetWindowSize(self->handle, &width, &height);
    units = width;
#if SDL_VERSION_ATLEAST(2, 26, 0) /* before that, a window's surface had a pixel to a unit */
    SDL_GetWindowSizeInPixels(self->handle, &width, &height);
#endif
    SDL_DisplayMode mode = {0};
    (void)SDL_GetCurrentDisplayMode(SDL_GetWindowDisplayIndex(self->handle), &mode);
    return (window_shape){
        .width = (uint32_t)MIN(MAX(width, 1), RS_MAX_IMAGE_SIZE),
        .height = (uint32_t)MIN(MAX(height, 1), RS_MAX_IMAGE_SIZE),
        .pixels_per_unit = (double)width / MAX(units, 1),
        .refresh_ms = 1000.0 / (mode.refresh_rate > 0 ? mode.refresh_rate : DEFAULT_HZ),
        .visible =
            !(SDL_GetWindowFlags(self->handle) & (SDL_WINDOW_HIDDEN | SDL_WINDOW_MINIMIZED))};
}

void window_resize(window *self, uint32_t width, uint32_t height) {
    SDL_SetWindowSize(self->handle, (int)width, (int)height);
}

void window_set_title(window *self, const char *name) {
    char title[512];
    (void)snprintf(title, sizeof title, "%s - rastrum", name);
    SDL_SetWindowTitle(self->handle, title);
}

void window_toggle_full_screen(window *self) {
    const bool full = SDL_GetWindowFlags(self->handle) & SDL_WINDOW_FULLSCREEN;
    if (SDL_SetWindowFullscreen(self->handle, full ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP) != 0)
        say("cannot change to or from full screen: %s", SDL_GetError());
}

void window_hide(window *self) {
    SDL_HideWindow(self->handle);
}

static SDL_Surface *surface_to_draw_on(window *self) {
    self->screen = SDL_GetWindowSurface(self->handle);
    if (!self->screen || self->screen->format->format == SDL_PIXELFORMAT_RGB888)
        return self->screen;
    if (!self->staging || self->staging->w != self->screen->w ||
        self->staging->h != self->screen->h) {
        SDL_FreeSurface(self->staging);
        self->staging = SDL_CreateRGBSurfaceWithFormat(0, self->screen->w, self->screen->h, 32,
                                                       SDL_PIXELFORMAT_RGB888);
    }
    return self->staging;
}

static bool stretch(const picture *shown, SDL_Surface *target) {
    if (!shown->pixels) return SDL_FillRect(target, NULL, EMPTY_COLOR) == 0;
    SDL_Surface *source =
        SDL_CreateRGBSurfaceWithFormatFrom(shown->pixels, (int)shown->width, (int)shown->height, 32,
                                           4 * (int)shown->width, SDL_PIXELFORMAT_RGB888);
    const bool ok = source && SDL_BlitScaled(source, NULL, target, NULL) == 0;
    SDL_FreeSurface(source);
    return ok;
}

/* X11 tells nothing of density, so a very tall window counts as a dense one. */
static void fit_font(window *self) {
    const window_shape shape = window_measure(self);
    const int wanted =
        MAX((int)(shape.pixels_per_unit + 0.5), (int)shape.height / PIXELS_PER_FONT_SCALE);
    const int scale = MIN(MAX(wanted, 1), FONT_MAX_SCALE);
    if (scale != self->font.scale) font_build(&self->font, scale);
}

bool window_begin(window *self, const picture *shown, canvas *surface) {
    SDL_Surface *target = surface_to_draw_on(self);
    if (!target || !stretch(shown, target))
        return fail("cannot draw in the window: %s", SDL_GetError());
    fit_font(self);
    *surface = (canvas){target->pixels, target->w, target->h, target->pitch / 4, &self->font};
    return true;
}

/* These fail only when the size has just changed, and then another picture follows. */
void window_present(window *self) {
    if (self->screen->format->format != SDL_PIXELFORMAT_RGB888)
        (void)SDL_BlitSurface(self->staging, NULL, self->screen, NULL);
    (void)SDL_UpdateWindowSurface(self->handle);
}

void window_wake(void) {
    (void)SDL_PushEvent(&(SDL_Event){.type = SDL_USEREVENT});
}
