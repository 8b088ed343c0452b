#include "app/viewer/render/render_thread.h"

#include <pthread.h>
#include <stdlib.h>

#include "app/util/clock.h"
#include "app/util/text.h"
#include "app/viewer/display/window.h"

typedef enum errand_state { ERRAND_NONE, ERRAND_WAITING, ERRAND_DONE } errand_state;

typedef struct frame {
    rs_view view;
    frame_facts facts;
} frame;

struct painter {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t work_came;

    /* Under the lock. */
    bool stopping, working;
    model *next_model;
    uint64_t model_count;
    bool has_request, has_picture, has_error;
    frame request;
    errand errands[ERRAND_KINDS];
    errand_state errand_states[ERRAND_KINDS];
    picture ready;
    frame_facts ready_facts;
    rs_error error;

    /* The thread's own. */
    model *current;
    bool copying;
    frame copied;
    picture spare;
};

static void swap_pictures(picture *a, picture *b) {
    const picture first = *a;
    *a = *b;
    *b = first;
}

static void post_error(painter *self, const rs_error *err) {
    pthread_mutex_lock(&self->lock);
    self->error = *err;
    self->has_error = true;
    pthread_mutex_unlock(&self->lock);
    window_wake();
}

static void finish_copy(painter *self) {
    if (!self->copying) return;
    self->copying = false;
    const double start = clock_ms();
    rs_error err = {RS_ERR_MEMORY, "out of memory for the window's picture"};
    rs_buffer rgba;
    if (!rs_renderer_finish_copy(self->current->renderer, &rgba, &err) ||
        !picture_fill(&self->spare, &rgba,
                      self->copied.view.background == RS_BACKGROUND_TRANSPARENT)) {
        post_error(self, &err);
        return;
    }
    self->copied.facts.copy_ms += clock_ms() - start;

    pthread_mutex_lock(&self->lock);
    swap_pictures(&self->spare, &self->ready);
    self->ready_facts = self->copied.facts;
    self->has_picture = true;
    pthread_mutex_unlock(&self->lock);
    window_wake();
}

static void gather_facts(const rs_renderer *renderer, frame_facts *facts) {
    const rs_renderer_info info = rs_renderer_describe(renderer);
    const rs_frame_report report = rs_renderer_report(renderer);
    facts->device_bytes = info.scene_bytes + info.frame_bytes;
    facts->triangles = report.work.triangles;
    for (uint32_t i = 0; i < report.kernel_count; i++)
        facts->stage_ms[report.kernels[i].stage] += report.kernels[i].ms;
}

/* On a GPU, the last frame's copy travels while this one is drawn. */
static void draw(painter *self, frame *next) {
    rs_renderer *renderer = self->current->renderer;
    if (rs_renderer_describe(renderer).backend == RS_BACKEND_CPU) finish_copy(self);
    rs_error err;
    const double start = clock_ms();
    const bool drawn = rs_render(renderer, self->current->scene, &next->view, &err);
    next->facts.render_ms = clock_ms() - start;
    finish_copy(self);

    const double copy_start = clock_ms();
    self->copying = drawn && rs_renderer_start_copy(renderer, &err);
    if (!self->copying) post_error(self, &err);
    next->facts.copy_ms = clock_ms() - copy_start;
    gather_facts(renderer, &next->facts);
    self->copied = *next;
}

/* The steps below are entered and left with the lock held, and work without it. */

static bool step_errand(painter *self) {
    for (int kind = 0; kind < ERRAND_KINDS; kind++) {
        if (self->errand_states[kind] != ERRAND_WAITING) continue;
        errand task = self->errands[kind];
        self->errand_states[kind] = ERRAND_NONE;
        pthread_mutex_unlock(&self->lock);
        finish_copy(self);
        errand_run(&task, self->current);
        pthread_mutex_lock(&self->lock);
        if (self->errand_states[kind] == ERRAND_NONE) {
            self->errands[kind] = task;
            self->errand_states[kind] = ERRAND_DONE;
        }
        window_wake();
        return true;
    }
    return false;
}

static bool step_model(painter *self) {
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

static bool step_frame(painter *self) {
    const bool wanted = self->has_request && !self->stopping;
    if (!wanted && !self->copying) return false;
    frame next = self->request;
    next.facts.model_number = self->model_count;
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
    painter *self = argument;
    pthread_mutex_lock(&self->lock);
    for (;;) {
        if (step_model(self) || step_errand(self) || step_frame(self)) continue;
        if (self->stopping) break;
        self->working = false;
        pthread_cond_wait(&self->work_came, &self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void unlock_with_work(painter *self) {
    self->working = true;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_signal(&self->work_came);
}

painter *painter_start(void) {
    painter *self = malloc(sizeof *self);
    if (self)
        *self = (painter){.lock = PTHREAD_MUTEX_INITIALIZER, .work_came = PTHREAD_COND_INITIALIZER};
    if (self && pthread_create(&self->thread, NULL, serve, self) == 0) return self;
    free(self);
    say("cannot start a thread");
    return NULL;
}

void painter_stop(painter *self) {
    if (!self) return;
    pthread_mutex_lock(&self->lock);
    self->stopping = true;
    unlock_with_work(self);
    pthread_join(self->thread, NULL);
    model_destroy(self->current);
    free(self->ready.pixels);
    free(self->spare.pixels);
    free(self);
}

uint64_t painter_set_model(painter *self, model *next) {
    pthread_mutex_lock(&self->lock);
    model *never_drawn = self->next_model;
    self->next_model = next;
    self->has_request = false;
    const uint64_t number = ++self->model_count;
    unlock_with_work(self);
    model_destroy(never_drawn);
    return number;
}

void painter_draw(painter *self, const rs_view *view, uint32_t coarseness) {
    frame request = {*view, {.coarseness = coarseness, .detailed = view->time_kernels}};
    if (coarseness) {
        request.view.width = (view->width + coarseness - 1) / coarseness;
        request.view.height = (view->height + coarseness - 1) / coarseness;
        request.view.samples = 1;
    }
    pthread_mutex_lock(&self->lock);
    self->request = request;
    self->has_request = true;
    unlock_with_work(self);
}

void painter_send(painter *self, const errand *task) {
    pthread_mutex_lock(&self->lock);
    self->errands[task->kind] = *task;
    self->errand_states[task->kind] = ERRAND_WAITING;
    unlock_with_work(self);
}

bool painter_is_idle(painter *self) {
    pthread_mutex_lock(&self->lock);
    const bool idle = !self->working;
    pthread_mutex_unlock(&self->lock);
    return idle;
}

bool painter_take_picture(painter *self, picture *shown, frame_facts *facts) {
    pthread_mutex_lock(&self->lock);
    const bool found = self->has_picture;
    if (found) swap_pictures(shown, &self->ready);
    *facts = self->ready_facts;
    self->has_picture = false;
    pthread_mutex_unlock(&self->lock);
    return found;
}

bool painter_take_errand(painter *self, errand *done) {
    bool found = false;
    pthread_mutex_lock(&self->lock);
    for (int kind = 0; kind < ERRAND_KINDS && !found; kind++) {
        found = self->errand_states[kind] == ERRAND_DONE;
        if (!found) continue;
        *done = self->errands[kind];
        self->errand_states[kind] = ERRAND_NONE;
    }
    pthread_mutex_unlock(&self->lock);
    return found;
}

bool painter_take_error(painter *self, rs_error *err) {
    pthread_mutex_lock(&self->lock);
    const bool found = self->has_error;
    if (found) *err = self->error;
    self->has_error = false;
    pthread_mutex_unlock(&self->lock);
    return found;
}
