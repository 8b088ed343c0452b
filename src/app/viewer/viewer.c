/* The main loop, which sleeps until an event comes or something is due. It connects the parts:
 * input changes the session, files supplies its model, and frames draws it. */
#include "app/viewer/viewer.h"

#include <malloc.h>
#include <math.h>
#include <string.h>

#include "app/scene/settings.h"
#include "app/scene/setup.h"
#include "app/util/clock.h"
#include "app/viewer/display/window.h"
#include "app/viewer/files.h"
#include "app/viewer/frames.h"
#include "app/viewer/input.h"

enum { EARLY_FRAME = 100, LARGE_BLOCK = 1 << 20 };

typedef struct viewer {
    display *display;
    overlay overlay;
    session session;
    files files;
    frames frames;
    double advanced_at; /* by clock_ms */
    bool done, failed;
} viewer;

static up_axis chosen_up(const viewer *self) {
    return (up_axis)self->session.opts.model_up;
}

/* The first model settles the back end and the window's size. */
static void adopt_first_model(viewer *self) {
    session *shown = &self->session;
    say_why_cpu(shown->model->renderer);
    const rs_renderer_info info = rs_renderer_describe(shown->model->renderer);
    memcpy(self->overlay.device, info.device.name, sizeof self->overlay.device);
    self->files.loader.device.backend = info.backend; /* a reload must not fall back in silence */
    self->frames.uses_drafts = info.backend == RS_BACKEND_CPU;

    const bool scene_has_size = rs_scene_view(shown->model->scene).width > 0;
    if (scene_has_size && !shown->opts.given[FLAG_SIZE]) {
        self->display->resize(self->display, shown->settings.width, shown->settings.height);
        shown->shape = self->display->measure(self->display);
    }
}

static bool show_model(viewer *self, model *loaded) {
    const bool first = !self->session.model;
    if (!session_set_model(&self->session, loaded)) return false;
    if (first) adopt_first_model(self);
    self->overlay.error[0] = '\0';
    self->overlay.time_bar.shown = rs_scene_describe(loaded->scene).animations > 0;
    self->display->set_title(self->display, basename(loaded->paths.items[0]));
    watch_start(&self->files.watch, loaded->scene, loaded->load_began);
    self->frames.model_number = render_thread_set_model(self->frames.render_thread, loaded);
    return true;
}

static void collect_model(viewer *self) {
    model *loaded;
    rs_error err;
    if (!loader_collect(&self->files.loader, &loaded, &err)) return;
    if (!loaded) {
        overlay_error(&self->overlay, err.message);
    } else if (!show_model(self, loaded)) {
        model_destroy(loaded);
        overlay_notice(&self->overlay, "the flags do not suit that scene");
    }
    if (!self->session.model) self->failed = true;
}

static void cancel_load(viewer *self) {
    if (!self->files.loader.loading) return;
    loader_cancel(&self->files.loader);
    overlay_notice(&self->overlay,
                   self->session.model ? "cancelled" : "cancelled; drop a file here to open it");
}

static void on_key(viewer *self, const event *key) {
    switch (input_key(&self->session, &self->overlay, key)) {
    case ACTION_NONE: break;
    case ACTION_QUIT: self->done = true; break;
    case ACTION_FULL_SCREEN: self->display->toggle_full_screen(self->display); break;
    case ACTION_CANCEL_LOAD: cancel_load(self); break;
    case ACTION_SCREENSHOT: frames_save_screenshot(&self->frames, &self->session); break;
    case ACTION_RELOAD:
        if (!files_reload(&self->files, self->session.model, chosen_up(self))) self->failed = true;
        break;
    case ACTION_TOGGLE_FIGURES:
        self->overlay.show_figures = !self->overlay.show_figures;
        if (self->overlay.show_figures) self->frames.provisional = true;
        break;
    }
}

static void on_event(viewer *self, const event *next) {
    offscreen_request pick;
    self->session.shift_is_down = next->modifiers & MODIFIER_SHIFT;
    switch (next->kind) {
    case EVENT_QUIT: self->done = true; break;
    case EVENT_REDRAW: self->overlay.needs_present = true; break;
    case EVENT_BLUR: self->session.held_keys = 0; break;
    case EVENT_KEY: on_key(self, next); break;
    case EVENT_DROP_FILE:
        if (!path_list_add(&self->files.dropped, next->text)) self->failed = true;
        break;
    case EVENT_DROP_END:
        if (!files_open_dropped(&self->files, chosen_up(self))) self->failed = true;
        break;
    default:
        if (self->session.model && input_mouse(&self->session, &self->overlay, next, &pick))
            render_thread_request_offscreen(self->frames.render_thread, &pick);
    }
}

/* Sleeps until there are events or the time is `until`, then acts on them. */
static void wait_for_events(viewer *self, double until) {
    self->display->wait(self->display, until);
    const double now = clock_ms();
    if (self->frames.picture.pixels)
        input_advance(&self->session, (now - self->advanced_at) / 1000);
    self->advanced_at = now;
    for (event next; self->display->take_event(self->display, &next);) on_event(self, &next);
}

static void follow_display(viewer *self) {
    session *shown = &self->session;
    const display_shape shape = self->display->measure(self->display);
    if (shape.width != shown->shape.width || shape.height != shown->shape.height)
        session_camera_moved(shown);
    shown->shape = shape;
}

static bool serve(viewer *self) {
    while (!self->done && !self->failed) {
        follow_display(self);
        overlay_expire_notice(&self->overlay, clock_ms());
        collect_model(self);
        if (!files_reload_if_changed(&self->files, self->session.model, chosen_up(self)))
            return false;
        files_show_progress(&self->files, &self->overlay);
        const double frame_due = frames_update(&self->frames, &self->session);
        if (self->failed || self->frames.failed) return false;
        if (self->frames.done) return true;
        wait_for_events(self, fmin(files_due(&self->files), frame_due));
    }
    return !self->failed;
}

static bool start(viewer *self, const options *opts) {
    const bool sized = opts->given[FLAG_SIZE], counted = opts->given[FLAG_FRAMES];
    *self =
        (viewer){.overlay = {.show_figures = true, .needs_present = true},
                 .session = {.opts = *opts,
                             .plain_background = opts->background,
                             .turning = opts->given[FLAG_ORBIT]},
                 .files.loader = {.options = options_for_loading(opts),
                                  .device = {.backend = (rs_backend)opts->backend,
                                             .device = opts->device,
                                             .threads = opts->threads}},
                 .frames.frame_log.early_frame =
                     counted && opts->frames < 2 * EARLY_FRAME ? opts->frames / 2 : EARLY_FRAME};
    if (!surroundings_load(opts, &self->session.around)) return false;
    self->display =
        window_open(sized ? opts->size[0] : WINDOW_WIDTH, sized ? opts->size[1] : WINDOW_HEIGHT);
    if (!self->display) return false;
    self->session.shape = self->display->measure(self->display);
    self->frames.display = self->display;
    self->frames.overlay = &self->overlay;
    self->frames.render_thread = render_thread_start();
    return self->frames.render_thread &&
           loader_start(&self->files.loader, opts->files, opts->file_count, chosen_up(self),
                        (model_choices){opts->variant, opts->scene_name}, false);
}

static void stop(viewer *self) {
    if (self->display) self->display->hide(self->display); /* the threads may need a moment */
    files_free(&self->files);
    frames_free(&self->frames);
    surroundings_free(&self->session.around);
    display_close(self->display);
}

bool viewer_run(const options *opts) {
    /* Left to raise this threshold by itself, glibc keeps much of every model that is freed. */
    (void)mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
    viewer self;
    bool ok = start(&self, opts) && serve(&self);
    if (ok && opts->json_path) {
        const rs_view view = session_view(&self.session);
        ok = frame_log_save(&self.frames.frame_log, self.overlay.device, &view, opts->json_path);
    }
    stop(&self);
    return ok;
}
