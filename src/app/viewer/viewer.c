/* The main loop, which sleeps until an event comes or something is due. It connects the parts:
 * input changes the session, files supplies its model, and frames draws it. */
#include "app/viewer/viewer.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "app/scene/settings.h"
#include "app/scene/setup.h"
#include "app/util/clock.h"
#include "app/util/text.h"
#include "app/viewer/files.h"
#include "app/viewer/frames.h"
#include "app/viewer/input.h"
#include "app/viewer/panels/panels.h"

enum { EARLY_FRAME = 100, LARGE_BLOCK = 1 << 20 };

struct viewer {
    display *display;
    overlay overlay;
    session session;
    files files;
    frames frames;
    panels panels;
    double advanced_at, due; /* by clock_ms */
    bool borrows, was_empty; /* its scene */
    bool done, failed;
};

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

static void show_error(void *text, const char *message) {
    say_to(NULL, NULL);
    overlay_error(text, message);
    say_to(show_error, text);
}

static bool show_model(viewer *self, model *loaded) {
    const bool first = !self->session.model;
    if (!loaded->borrowed) say_to(show_error, &self->overlay); /* else its owner listens */
    const bool suits = session_set_model(&self->session, loaded);
    if (!loaded->borrowed) say_to(NULL, NULL);
    if (!suits) return false;
    if (first) adopt_first_model(self);
    self->overlay.error[0] = '\0';
    self->overlay.needs_layout = true;
    if (loaded->warnings.count)
        overlay_notice(&self->overlay, "warning: %s", loaded->warnings.items[0]);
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
    }
    const bool may_step_on =
        self->files.playlist.folder_was_named && !self->session.opts.given[FLAG_FRAMES];
    if (!self->session.model && !may_step_on) self->failed = true;
}

static void cancel_load(viewer *self) {
    if (!self->files.loader.loading) return;
    loader_cancel(&self->files.loader);
    overlay_notice(&self->overlay,
                   self->session.model ? "cancelled" : "cancelled; drop a file here to open it");
}

static void on_key(viewer *self, const event *key) {
    const key_action action = input_key(&self->session, &self->overlay, key);
    switch (action) {
    case ACTION_NONE: break;
    case ACTION_QUIT: self->done = true; break;
    case ACTION_FULL_SCREEN: self->display->toggle_full_screen(self->display); break;
    case ACTION_CANCEL_LOAD: cancel_load(self); break;
    case ACTION_SCREENSHOT: frames_save_screenshot(&self->frames, &self->session); break;
    case ACTION_RELOAD:
        if (!files_reload(&self->files, self->session.model, chosen_up(self))) self->failed = true;
        break;
    case ACTION_NEXT_FILE:
    case ACTION_PREVIOUS_FILE:
        if (!files_open_next(&self->files, &self->overlay, chosen_up(self),
                             action == ACTION_PREVIOUS_FILE))
            self->failed = true;
        break;
    }
}

static void on_event(viewer *self, const event *next) {
    offscreen_request pick;
    self->session.shift_is_down = next->modifiers & MODIFIER_SHIFT;
    if (panels_take_event(&self->panels, next)) return;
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
        if (self->session.model && input_mouse(&self->session, next, &pick))
            render_thread_request_offscreen(self->frames.render_thread, &pick);
    }
}

static void take_events(viewer *self) {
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

bool viewer_update(viewer *self) {
    take_events(self);
    if (!self->done && !self->failed) {
        follow_display(self);
        overlay_expire_notice(&self->overlay, clock_ms());
        collect_model(self);
        if (!files_reload_if_changed(&self->files, self->session.model, chosen_up(self)))
            self->failed = true;
        files_show_progress(&self->files, &self->overlay);
        panels_update(&self->panels);
        const double frame_due = frames_update(&self->frames, &self->session);
        self->due = fmin(fmin(files_due(&self->files), frame_due), panels_due(&self->panels));
    }
    if (self->borrows) render_thread_wait(self->frames.render_thread);
    self->failed |= self->frames.failed || self->panels.failed;
    return !self->done && !self->failed && !self->frames.done;
}

void viewer_wait(viewer *self) {
    self->display->wait(self->display, self->due);
}

static bool is_empty(const rs_scene *scene) {
    return rs_scene_describe(scene).instances == 0;
}

/* A scene that was shown before it had anything in it is framed once it has. */
void viewer_scene_changed(viewer *self) {
    session *shown = &self->session;
    session_scene_changed(shown);
    self->overlay.needs_layout = true;
    if (!self->was_empty || is_empty(shown->model->scene)) return;
    self->was_empty = false;
    if (!shown->opts.given[FLAG_EYE])
        controls_refit(&shown->controls, shown->model->scene, session_aspect(shown));
}

static bool borrow_scene(viewer *self, rs_scene *scene) {
    model *lent = model_borrow(scene, &self->files.loader.device);
    self->was_empty = is_empty(scene);
    if (lent && show_model(self, lent)) return true;
    model_destroy(lent);
    return false;
}

static bool start(viewer *self, const options *opts, display *shown_on, rs_scene *borrowed) {
    const bool counted = opts->given[FLAG_FRAMES];
    *self =
        (viewer){.display = shown_on,
                 .borrows = borrowed != NULL,
                 .overlay = {.hidden = counted, .needs_layout = true, .needs_present = true},
                 .session = {.opts = *opts,
                             .plain_background = opts->background,
                             .environment_path = opts->environment.path,
                             .environment_casts = opts->given[FLAG_ENV_SHADOWS],
                             .turning = opts->given[FLAG_ORBIT]},
                 .files.loader = {.options = options_for_loading(opts),
                                  .device = {.backend = (rs_backend)opts->backend,
                                             .device = opts->device,
                                             .threads = opts->threads}},
                 .frames.frame_log.early_frame =
                     counted && opts->frames < 2 * EARLY_FRAME ? opts->frames / 2 : EARLY_FRAME};
    if (!surroundings_load(opts, &self->session.around)) return false;
    self->session.shape = self->display->measure(self->display);
    self->frames.display = self->display;
    self->frames.overlay = &self->overlay;
    self->frames.layer = &self->panels.layer;
    if (!panels_start(&self->panels, self->display, &self->session, &self->overlay, &self->files))
        return false;
    self->frames.render_thread = render_thread_start();
    if (!self->frames.render_thread) return false;
    if (borrowed) return borrow_scene(self, borrowed);
    /* Left to raise this threshold by itself, glibc keeps much of every model that is freed. */
    (void)mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
    return files_open_named(&self->files, opts, !self->display->is_local);
}

viewer *viewer_open(const options *opts, display *shown_on, rs_scene *borrowed) {
    if (!shown_on) return NULL;
    viewer *self = malloc(sizeof *self);
    if (!self) {
        say("out of memory");
        display_close(shown_on);
        return NULL;
    }
    if (start(self, opts, shown_on, borrowed)) return self;
    self->failed = true;
    (void)viewer_close(self);
    return NULL;
}

bool viewer_close(viewer *self) {
    if (!self) return false;
    bool ok = !self->failed;
    const char *report = self->session.opts.json_path;
    if (ok && report) {
        const rs_view view = session_view(&self->session);
        ok = frame_log_save(&self->frames.frame_log, self->overlay.device, &view, report);
    }
    self->display->hide(self->display); /* the threads may need a moment */
    files_free(&self->files);
    frames_free(&self->frames);
    panels_free(&self->panels);
    session_free(&self->session);
    display_close(self->display);
    free(self);
    return ok;
}
