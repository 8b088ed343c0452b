/* rastrum batch: many models, each on one of several workers. A worker loads its model, borrows a
 * renderer, and encodes, so the steps of different models overlap. */
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/batch/deleted_models.h"
#include "app/batch/locks.h"
#include "app/batch/supervisor.h"
#include "app/batch/tally.h"
#include "app/cli/destinations.h"
#include "app/commands/commands.h"
#include "app/output/shots.h"
#include "app/util/text.h"
#include "app/util/threads.h"

enum {
    SPARE_WORKERS = 2,       /* for those that wait for a disk or a device */
    BYTES_PER_FILE_BYTE = 8, /* that a loaded model is taken to need */
    COPIES_OF_AN_IMAGE = 3,  /* as drawn, filtered and compressed */
    USUAL_CHANNELS = 4,      /* of an attribute, which is read with its model */
    KEPT_BLOCK = 32 << 20
};

static const uint64_t MAX_BYTES_IN_WORK = (uint64_t)8 << 30;

typedef struct batch {
    batch_context context;
    model_list models;
    task_state *states;
    atomic_size_t next;
    uint64_t image_bytes; /* that each model in progress needs */

    pthread_mutex_t admission; /* held while waiting, so small models cannot jump the queue */
    pthread_mutex_t mutex;     /* guards the rest */
    pthread_cond_t finished;
    uint64_t bytes_in_work, most_bytes;
    tally tally;
} batch;

/* Waits until the model fits beside those in progress, or is the only one. Returns what it
 * takes. */
static uint64_t admit(batch *self, const model *item) {
    struct stat status;
    const uint64_t file_bytes = stat(item->path, &status) == 0 ? (uint64_t)status.st_size : 0;
    const uint64_t bytes = file_bytes * BYTES_PER_FILE_BYTE + self->image_bytes;
    pthread_mutex_lock(&self->admission);
    pthread_mutex_lock(&self->mutex);
    while (self->bytes_in_work > 0 && self->bytes_in_work + bytes > self->most_bytes)
        pthread_cond_wait(&self->finished, &self->mutex);
    self->bytes_in_work += bytes;
    pthread_mutex_unlock(&self->mutex);
    pthread_mutex_unlock(&self->admission);
    return bytes;
}

static void take_model(batch *self, size_t index) {
    const model *item = &self->models.items[index];
    task_state *state = &self->states[index];
    const uint64_t bytes = admit(self, item);
    task_state_begin(state);
    const task_result result = task_run(&self->context, item, state->signal);
    if (result.end == TASK_HALTED) *self->context.stop = true;
    pthread_mutex_lock(&self->mutex);
    tally_add(&self->tally, item, &result);
    task_state_finish(state, (uint8_t)result.end, result.flags);
    self->bytes_in_work -= bytes;
    pthread_cond_signal(&self->finished);
    pthread_mutex_unlock(&self->mutex);
    json_decref(result.warnings);
}

static void *work(void *argument) {
    batch *self = argument;
    for (size_t index; !*self->context.stop && (index = self->next++) < self->models.count;)
        if (self->states[index].stage == STAGE_WAITING) take_model(self, index);
    return NULL;
}

/* After a crash, counts the models that were finished, and retries those in progress one at a
 * time. */
static void recover_tasks(batch *self) {
    for (size_t i = 0; i < self->models.count; i++)
        if (self->states[i].stage == STAGE_FINISHED)
            tally_count(&self->tally, self->states[i].end, self->states[i].flags);
    for (size_t i = 0; i < self->models.count && !*self->context.stop; i++)
        if (self->states[i].stage == STAGE_SUSPECT || self->states[i].stage == STAGE_FATAL)
            take_model(self, i);
}

static void plan_memory(batch *self) {
    const batch_config *config = &self->context.config;
    const uint32_t *size = self->context.opts->size;
    rs_view view = {.width = size[0], .height = size[1]};
    for (uint32_t i = 0; i < config->views.list.count; i++) {
        const rs_view own = view_sized(&config->views, i, &view);
        if ((uint64_t)own.width * own.height > (uint64_t)view.width * view.height) view = own;
    }
    if (!view.width) {
        view.width = config->around.photograph.width;
        view.height = config->around.photograph.height;
    }
    (void)rs_view_resolve(&view, NULL);
    view.outputs = outputs_named(config->patterns);
    self->image_bytes = TASK_IMAGE_BYTES + COPIES_OF_AN_IMAGE * shot_bytes(&view, USUAL_CHANNELS);
    const uint64_t quarter = rs_host_memory_bytes() / 4;
    self->most_bytes = quarter < MAX_BYTES_IN_WORK ? quarter : MAX_BYTES_IN_WORK;
}

/* Each model asks for much the same blocks, and fresh pages cost more than filling them. With an
 * arena for each thread, every one would creep up to the size of the largest model. */
static void tune_allocator(void) {
    (void)mallopt(M_MMAP_THRESHOLD, KEPT_BLOCK);
    (void)mallopt(M_TRIM_THRESHOLD, 2 * KEPT_BLOCK);
    (void)mallopt(M_ARENA_MAX, 1);
}

static bool run_workers(batch *self) {
    const uint32_t cores = rs_core_count(), jobs = self->context.opts->jobs;
    uint32_t workers = jobs ? jobs : cores + SPARE_WORKERS;
    if (workers > self->models.count) workers = (uint32_t)self->models.count;
    self->context.encoders = workers > 0 && workers < cores && !jobs ? cores / workers : 1;
    plan_memory(self);
    json_object_seed(0); /* before threads race to seed it */
    recover_tasks(self);
    run_on_threads(workers, work, self);
    return tally_end(&self->tally) && !self->models.unreadable;
}

static bool open_folder(batch *self) {
    batch_context *context = &self->context;
    const char *typed = context->opts->folder, *slash = typed[strlen(typed) - 1] == '/' ? "" : "/";
    struct stat status;
    errno = ENAMETOOLONG;
    if (snprintf(context->folder, PATH_MAX, "%s%s", typed, slash) > PATH_MAX / 2 ||
        !make_folders_for(context->folder) || stat(context->folder, &status) != 0)
        return fail("cannot make the folder %s: %s", typed, strerror(errno));
    context->device = status.st_dev;
    context->locks = locks_open(context->folder);
    rs_error err;
    return context->locks >= 0 && (manifest_open(&context->manifest, context->folder,
                                                 context->locks, &self->models, &err) ||
                                   fail("%s", err.message));
}

static bool check_usage(const options *opts) {
    if (opts->file_count > 1)
        return fail("batch takes one folder or list, but was also given '%s'", opts->files[1]);
    if (!opts->folder || is_standard_output(opts->folder))
        return fail("batch needs a folder for its outputs: -o DIR");
    return batch_config_check_usage(opts);
}

static bool run_in_child(void *argument, shared_state *shared) {
    batch *self = argument;
    batch_context *context = &self->context;
    context->stop = &shared->stop;
    self->states = shared->states;
    const bool ready = batch_config_open(context->opts, &context->config) &&
                       renderer_pool_open(&context->renderers, context->opts) && open_folder(self);
    bool ok = ready && run_workers(self);
    rs_error err;
    if (ready && !shared->stop &&
        !(deleted_models_mark(context, &self->models, &err) &&
          manifest_tidy(&context->manifest, &err)))
        ok = fail("%s", err.message);
    manifest_close(&context->manifest);
    if (context->locks >= 0) close(context->locks);
    renderer_pool_close(&context->renderers);
    batch_config_close(&context->config);
    return ok;
}

static bool run(const options *opts) {
    batch self = {.context = {opts, .locks = -1, .manifest.file = -1},
                  .admission = PTHREAD_MUTEX_INITIALIZER,
                  .mutex = PTHREAD_MUTEX_INITIALIZER,
                  .finished = PTHREAD_COND_INITIALIZER};
    tune_allocator();
    bool ok = models_find(opts, &self.models);
    self.tally = tally_begin(&self.models);
    ok = ok && supervise(self.models.count, run_in_child, &self);
    models_free(&self.models);
    return ok;
}

const command batch_command = {
    .name = "batch",
    .arguments = "FOLDER|LIST -o DIR",
    .summary = "images of many models, each in a folder",
    .takes_files = true,
    .groups = (GROUP(BATCH) | GROUP(VIEWS) | GROUP(SHOTS) | DRAWING_GROUPS) & ~GROUP(GPU),
    .check_usage = check_usage,
    .run = run};
