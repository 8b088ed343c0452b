#include "app/batch/task.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/batch/locks.h"
#include "app/batch/output_dir.h"
#include "app/cameras.h"
#include "app/instances.h"
#include "app/lost_pages.h"
#include "app/setup.h"
#include "app/shots.h"
#include "app/text.h"

#define WARNING "warning: "

enum { MOST_WARNINGS = 20, LOAD_ATTEMPTS = 4 };

typedef struct task {
    batch_context *context;
    int fatal_signal;
    output_dir dir;
    setup job; /* owns the scene alone */
    uint64_t sources;
    rs_camera_list cameras;
    task_result result;
} task;

static void keep_warning(void *user, const char *message) {
    json_t *warnings = ((task *)user)->result.warnings;
    const size_t count = json_array_size(warnings);
    if (count <= MOST_WARNINGS)
        (void)json_array_append_new(warnings,
                                    name_to_json(count < MOST_WARNINGS ? message : "and more"));
}

static void keep_message(void *user, const char *message) {
    if (strncmp(message, WARNING, strlen(WARNING)) == 0)
        keep_warning(user, message + strlen(WARNING));
    else
        describe_failure(&((task *)user)->result.err, RS_ERR_ARGUMENT, "%s", message);
}

static bool goes_on(void *user, double fraction) {
    (void)fraction;
    task *self = user;
    return !*self->context->stop || fail_with(&self->result.err, RS_ERR_CANCELLED, "stopped");
}

static bool is_harmless(task *self) {
    const int number = self->fatal_signal;
    return !number ||
           fail_with(&self->result.err, RS_ERR_FORMAT,
                     "the process died twice on this model, the second time alone: %s%s",
                     strsignal(number), number == SIGKILL ? "; memory may have run out" : "");
}

/* A lost page may be of any file that is being loaded, so all those are loaded again. */
static bool load(task *self) {
    const options *opts = self->context->opts;
    const rs_load_options loading = {keep_warning, self, goes_on, opts->variant,
                                     .confine = opts->given[FLAG_CONFINE]};
    rs_error *err = &self->result.err;
    for (int attempt = 0; attempt < LOAD_ATTEMPTS; attempt++) {
        const unsigned lost = lost_pages_seen();
        rs_scene *scene = rs_scene_load(self->dir.item->path, &loading, err);
        if (lost_pages_seen() == lost) {
            self->job.scene = scene;
            self->sources = scene ? sources_digest(scene) : 0;
            return scene && change_up_axis(scene, UP_AXIS_Y, (up_axis)opts->model_up, err);
        }
        rs_scene_destroy(scene);
        (void)json_array_clear(self->result.warnings);
    }
    return fail_with(err, RS_ERR_FORMAT, "files were shortened while they were read");
}

static bool stage(task *self) {
    const batch_context *context = self->context;
    self->job.environment = context->config.environment;
    if (!setup_stage(context->opts, &self->job)) return false;
    self->job.view.outputs = outputs_named(context->config.patterns);
    return cameras_choose(context->opts, &context->config.views, &self->job.view, &self->cameras);
}

/* The renderer goes back before the images are encoded, which takes far longer on a GPU's host. */
static bool draw(task *self, shots *images, uint32_t first, uint32_t count, renderer_slot **slot,
                 bool alone) {
    renderer_pool *pool = &self->context->renderers;
    rs_error *err = &self->result.err;
    *slot = renderers_borrow(pool, *slot, alone, err);
    if (!*slot) return false;
    const bool ok = goes_on(self, 0) &&
                    shots_draw(images, (*slot)->renderer, self->job.scene, &self->job.view,
                               self->cameras.cameras, first, count, err) &&
                    shots_keep(images, err);
    renderers_return(pool, *slot, alone);
    return ok;
}

/* A model is too large for the device only if it is so with the device to itself. */
static bool shoot(task *self) {
    const batch_context *context = self->context;
    rs_error *err = &self->result.err;
    const shot_names names = {self->dir.draft, .patterns = context->config.patterns};
    shots images = {0};
    renderer_slot *slot = NULL;
    bool ok = true;
    for (uint32_t first = 0, count; ok && first < self->cameras.count; first += count) {
        count = shots_that_fit(&self->job.view, self->cameras.count - first, TASK_IMAGE_BYTES);
        ok = (draw(self, &images, first, count, &slot, false) ||
              (err->status == RS_ERR_MEMORY && draw(self, &images, first, count, &slot, true))) &&
             shots_save(&images, &names, context->opts, context->encoders, err);
    }
    shots_free(&images);
    return ok;
}

static bool describe_shots(task *self) {
    char cameras[PATH_MAX + sizeof CAMERAS_FILE], instances[PATH_MAX + sizeof INSTANCES_FILE];
    (void)snprintf(cameras, sizeof cameras, "%s" CAMERAS_FILE, self->dir.draft);
    (void)snprintf(instances, sizeof instances, "%s" INSTANCES_FILE, self->dir.draft);
    rs_error *err = &self->result.err;
    return rs_camera_list_save(&self->cameras, cameras, err) &&
           (!self->context->config.patterns[OUTPUT_IDS] ||
            instances_save(self->job.scene, instances, err));
}

/* Takes over `details`. NULL if memory is exhausted. */
static char *make_line(const task *self, const char *status, json_t *details) {
    const model *item = self->dir.item;
    json_t *line = json_pack("{si ss so ss so}", "version", MANIFEST_VERSION, "name", item->name,
                             "file", name_to_json(item->path), "status", status, "settings",
                             name_to_json(self->dir.settings));
    json_t *warnings = self->result.warnings;
    const bool whole =
        json_object_update(line, details) == 0 &&
        (!json_array_size(warnings) || json_object_set(line, "warnings", warnings) == 0);
    char *text = whole ? json_dumps(line, 0) : NULL;
    json_decref(line);
    json_decref(details);
    return text;
}

static char *success_line(const task *self) {
    const json_int_t views = self->cameras.count;
    const json_int_t triangles = (json_int_t)rs_scene_describe(self->job.scene).triangles;
    const double *center = self->job.center;
    return make_line(self, "ok",
                     self->context->opts->given[FLAG_NORMALIZE]
                         ? json_pack("{sI sI s[fff] sf}", "views", views, "triangles", triangles,
                                     "center", center[0], center[1], center[2], "scale",
                                     self->job.scale)
                         : json_pack("{sI sI}", "views", views, "triangles", triangles));
}

static char *failure_line(const task *self, bool stale) {
    return make_line(self, "failed",
                     json_pack("{so so*}", "error", name_to_json(self->result.err.message), "stale",
                               stale ? json_true() : NULL));
}

/* The line, to be freed, or NULL and the way that it ended. */
static char *render(task *self) {
    rs_error *err = &self->result.err;
    const bool staged = is_harmless(self) && load(self) && stage(self);
    char *line = NULL;
    if (staged && output_dir_start_draft(&self->dir, err) && shoot(self) && describe_shots(self)) {
        line = success_line(self);
        if (line && output_dir_publish(&self->dir, self->job.scene, self->sources, line, err))
            return line;
        if (!line) describe_failure(err, RS_ERR_MEMORY, "out of memory");
    }
    free(line);
    if (err->status == RS_ERR_CANCELLED)
        self->result.end = TASK_CANCELLED;
    else if (err->status == RS_ERR_DEVICE || (staged && err->status == RS_ERR_IO))
        self->result.end = TASK_HALTED;
    else
        self->result.end = TASK_FAILED;
    return NULL;
}

static void run_locked(task *self) {
    task_result *result = &self->result;
    manifest *record = &self->context->manifest;
    char *line;
    output_dir_sweep(&self->dir);
    const output_dir_state state = output_dir_inspect(&self->dir, &line);
    if (state == OUTPUT_DIR_BLOCKED) return; /* the line that is there is true of what is there */
    result->end = state == OUTPUT_DIR_DONE ? TASK_WAS_DONE : TASK_RENDERED;
    if (state != OUTPUT_DIR_DONE) {
        line = render(self);
        output_dir_sweep(&self->dir);
    }
    if (result->end == TASK_FAILED) line = failure_line(self, state == OUTPUT_DIR_STALE);
    if (line &&
        !manifest_add(record, self->dir.item, line, result->end != TASK_RENDERED, &result->err))
        result->end = TASK_HALTED;
    free(line);
}

task_result task_run(batch_context *context, const model *item, int fatal_signal) {
    task self = {context, fatal_signal, .result = {TASK_FAILED, .warnings = json_array()}};
    say_to(keep_message, &self);
    if (output_dir_locate(&self.dir, context->folder, item, context->config.settings)) {
        if (lock_take(context->locks, self.dir.key, context->stop))
            run_locked(&self);
        else
            self.result.end = TASK_CANCELLED;
        lock_release(context->locks, self.dir.key);
    }
    say_to(NULL, NULL);
    cameras_release(&self.cameras, &context->config.views);
    rs_scene_destroy(self.job.scene);
    return self.result;
}
