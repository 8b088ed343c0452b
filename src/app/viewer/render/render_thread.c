#include "app/viewer/render/render_thread.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "app/util/clock.h"
#include "app/util/text.h"
#include "app/viewer/display/display.h"

typedef enum request_state { REQUEST_NONE, REQUEST_WAITING, REQUEST_DONE } request_state;

typedef struct frame {
    rs_view view;
    frame_stats stats;
    guides lines;
} frame;

struct render_thread {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t has_work, is_idle;

    /* Under the lock. */
    bool stopping, working;
    model *next_model;
    uint64_t model_count;
    bool has_request, has_picture, has_error;
    frame request;
    offscreen_request offscreen[OFFSCREEN_KINDS];
    request_state offscreen_states[OFFSCREEN_KINDS];
    picture ready;
    frame_stats ready_stats;
    rs_error error;

    /* The thread's own. */
    model *current;
    bool copying;
    frame copied;
    float *depth; /* of that frame, if its guides need it */
    picture spare;
};

static void swap_pictures(picture *a, picture *b) {
    const picture first = *a;
    *a = *b;
    *b = first;
}

static void post_error(render_thread *self, const rs_error *err) {
    pthread_mutex_lock(&self->lock);
    self->error = *err;
    self->has_error = true;
    pthread_mutex_unlock(&self->lock);
    display_wake();
}

static void finish_copy(render_thread *self) {
    if (!self->copying) return;
    self->copying = false;
    const double start = clock_ms();
    rs_error err = {RS_ERR_MEMORY, "out of memory for the window's picture"};
    rs_buffer rgba;
    if (!rs_renderer_finish_copy(self->current->renderer, &rgba, &err) ||
        !picture_fill(&self->spare, &rgba,
                      self->copied.view.background == RS_BACKGROUND_TRANSPARENT,
                      self->copied.stats.downscale)) {
        post_error(self, &err);
        return;
    }
    guides_draw(&self->copied.lines, &self->copied.view, self->depth, &self->spare);
    self->copied.stats.copy_ms += clock_ms() - start;

    pthread_mutex_lock(&self->lock);
    swap_pictures(&self->spare, &self->ready);
    self->ready_stats = self->copied.stats;
    self->has_picture = true;
    pthread_mutex_unlock(&self->lock);
    display_wake();
}

static void gather_stats(const rs_renderer *renderer, frame_stats *stats) {
    const rs_renderer_info info = rs_renderer_describe(renderer);
    const rs_frame_report report = rs_renderer_report(renderer);
    stats->device_bytes = info.scene_bytes + info.frame_bytes;
    stats->triangles = report.work.triangles;
    for (uint32_t i = 0; i < report.kernel_count; i++)
        stats->stage_ms[report.kernels[i].stage] += report.kernels[i].ms;
}

static bool read_depth(render_thread *self, const rs_view *view, rs_error *err) {
    const size_t bytes = sizeof *self->depth * view->width * view->height;
    float *depth = realloc(self->depth, bytes);
    if (!depth) return fail_with(err, RS_ERR_MEMORY, "out of memory for the picture's depth");
    self->depth = depth;
    return rs_renderer_read(self->current->renderer, RS_OUTPUT_DEPTH, depth, bytes, err);
}

/* On a GPU, the previous frame is copied to the host while this one is drawn. */
static void draw(render_thread *self, frame *next) {
    rs_renderer *renderer = self->current->renderer;
    if (rs_renderer_describe(renderer).backend == RS_BACKEND_CPU) finish_copy(self);
    rs_error err;
    const double start = clock_ms();
    const bool drawn = rs_render(renderer, self->current->scene, &next->view, &err);
    next->stats.render_ms = clock_ms() - start;
    finish_copy(self);

    const double copy_start = clock_ms();
    self->copying = drawn &&
                    (!guides_need_depth(&next->lines) || read_depth(self, &next->view, &err)) &&
                    rs_renderer_start_copy(renderer, &err);
    if (!self->copying) post_error(self, &err);
    next->stats.copy_ms = clock_ms() - copy_start;
    gather_stats(renderer, &next->stats);
    self->copied = *next;
}

/* The steps below are entered and left with the lock held, and work without it. */

static bool step_offscreen(render_thread *self) {
    for (int kind = 0; kind < OFFSCREEN_KINDS; kind++) {
        if (self->offscreen_states[kind] != REQUEST_WAITING) continue;
        offscreen_request task = self->offscreen[kind];
        task.model_number = self->model_count;
        self->offscreen_states[kind] = REQUEST_NONE;
        pthread_mutex_unlock(&self->lock);
        finish_copy(self);
        offscreen_run(&task, self->current);
        pthread_mutex_lock(&self->lock);
        if (self->offscreen_states[kind] == REQUEST_NONE) {
            self->offscreen[kind] = task;
            self->offscreen_states[kind] = REQUEST_DONE;
        }
        display_wake();
        return true;
    }
    return false;
}

static bool step_model(render_thread *self) {
    model *next = self->next_model;
    if (!next) return false;
    self->next_model = NULL;
    pthread_mutex_unlock(&self->lock);
    finish_copy(self);
    model_destroy(self->current);
    self->current = next;
    pthread_mutex_lock(&self->lock);
    return true;
}

static bool step_frame(render_thread *self) {
    const bool wanted = self->has_request && !self->stopping;
    if (!wanted && !self->copying) return false;
    frame next = self->request;
    next.stats.model_number = self->model_count;
    self->has_request = false;
    pthread_mutex_unlock(&self->lock);
    if (wanted)
        draw(self, &next);
    else
        finish_copy(self);
    pthread_mutex_lock(&self->lock);
    return true;
}

static void *serve(void *argument) {
    render_thread *self = argument;
    pthread_mutex_lock(&self->lock);
    for (;;) {
        if (step_model(self) || step_offscreen(self) || step_frame(self)) continue;
        if (self->stopping) break;
        self->working = false;
        pthread_cond_signal(&self->is_idle);
        pthread_cond_wait(&self->has_work, &self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void unlock_with_work(render_thread *self) {
    self->working = true;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_signal(&self->has_work);
}

render_thread *render_thread_start(void) {
    render_thread *self = malloc(sizeof *self);
    if (self)
        *self = (render_thread){.lock = PTHREAD_MUTEX_INITIALIZER,
                                .has_work = PTHREAD_COND_INITIALIZER,
                                .is_idle = PTHREAD_COND_INITIALIZER};
    if (self && pthread_create(&self->thread, NULL, serve, self) == 0) return self;
    free(self);
    say("cannot start a thread");
    return NULL;
}

void render_thread_stop(render_thread *self) {
    if (!self) return;
    pthread_mutex_lock(&self->lock);
    self->stopping = true;
    unlock_with_work(self);
    pthread_join(self->thread, NULL);
    model_destroy(self->current);
    free(self->ready.pixels);
    free(self->spare.pixels);
    free(self->depth);
    free(self);
}

uint64_t render_thread_set_model(render_thread *self, model *next) {
    pthread_mutex_lock(&self->lock);
    model *never_drawn = self->next_model;
    self->next_model = next;
    self->has_request = false;
    const uint64_t number = ++self->model_count;
    unlock_with_work(self);
    model_destroy(never_drawn);
    return number;
}

void render_thread_draw(render_thread *self, const rs_view *view, const guides *lines,
                        uint32_t downscale) {
    frame request = {*view, {.downscale = downscale, .detailed = view->time_kernels}, *lines};
    if (guides_need_depth(lines)) {
        request.view.outputs = RS_OUTPUT_COLOR | RS_OUTPUT_DEPTH;
        request.view.camera.depth_along_ray = false;
    }
    if (downscale) {
        request.view.width = (view->width + downscale - 1) / downscale;
        request.view.height = (view->height + downscale - 1) / downscale;
        request.view.samples = 1;
        if (view->point_size > 1)
            request.view.point_size = fmaxf(view->point_size / (float)downscale, 1);
        if (view->line_width > 1)
            request.view.line_width = fmaxf(view->line_width / (float)downscale, 1);
        request.lines.scale /= downscale;
    }
    pthread_mutex_lock(&self->lock);
    self->request = request;
    self->has_request = true;
    unlock_with_work(self);
}

void render_thread_request_offscreen(render_thread *self, const offscreen_request *task) {
    pthread_mutex_lock(&self->lock);
    self->offscreen[task->kind] = *task;
    self->offscreen_states[task->kind] = REQUEST_WAITING;
    unlock_with_work(self);
}

bool render_thread_is_idle(render_thread *self) {
    pthread_mutex_lock(&self->lock);
    const bool idle = !self->working;
    pthread_mutex_unlock(&self->lock);
    return idle;
}

void render_thread_wait(render_thread *self) {
    pthread_mutex_lock(&self->lock);
    while (self->working) pthread_cond_wait(&self->is_idle, &self->lock);
    pthread_mutex_unlock(&self->lock);
}

bool render_thread_take_picture(render_thread *self, picture *shown, frame_stats *stats) {
    pthread_mutex_lock(&self->lock);
    const bool found = self->has_picture;
    if (found) swap_pictures(shown, &self->ready);
    *stats = self->ready_stats;
    self->has_picture = false;
    pthread_mutex_unlock(&self->lock);
    return found;
}

bool render_thread_take_offscreen(render_thread *self, offscreen_request *done) {
    bool found = false;
    pthread_mutex_lock(&self->lock);
    for (int kind = 0; kind < OFFSCREEN_KINDS && !found; kind++) {
        found = self->offscreen_states[kind] == REQUEST_DONE;
        if (!found) continue;
        *done = self->offscreen[kind];
        self->offscreen_states[kind] = REQUEST_NONE;
    }
    pthread_mutex_unlock(&self->lock);
    return found;
}

bool render_thread_take_error(render_thread *self, rs_error *err) {
    pthread_mutex_lock(&self->lock);
    const bool found = self->has_error;
    if (found) *err = self->error;
    self->has_error = false;
    pthread_mutex_unlock(&self->lock);
    return found;
}
