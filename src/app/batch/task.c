#include "app/batch/task.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/batch/file_set.h"
#include "app/batch/locks.h"
#include "app/batch/manifest_line.h"
#include "app/batch/output_dir.h"
#include "app/output/instances.h"
#include "app/output/shots.h"
#include "app/scene/cameras.h"
#include "app/scene/flow.h"
#include "app/scene/vertex_values.h"
#include "app/util/text.h"

#define WARNING "warning: "

enum { MAX_WARNINGS = 20, LOAD_ATTEMPTS = 4 };

typedef struct task {
    batch_context *context;
    int fatal_signal;
    output_dir dir;
    setup job; /* owns the scene alone */
    loaded_model source;
    char values_path[PATH_MAX];
    rs_camera_list cameras;
    flow_target flow;
    task_result result;
} task;

static void keep_warning(void *user, const char *message) {
    json_t *warnings = ((task *)user)->result.warnings;
    const size_t count = json_array_size(warnings);
    if (count <= MAX_WARNINGS)
        (void)json_array_append_new(warnings,
                                    name_to_json(count < MAX_WARNINGS ? message : "and more"));
}

static void keep_message(void *user, const char *message) {
    if (strncmp(message, WARNING, strlen(WARNING)) == 0)
        keep_warning(user, message + strlen(WARNING));
    else
        describe_failure(&((task *)user)->result.err, RS_ERR_ARGUMENT, "%s", message);
}

static bool should_continue(void *user, double fraction) {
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

static bool is_allowed(task *self) {
    return !self->dir.item->refused || fail_with(&self->result.err, RS_ERR_ARGUMENT, LINK_REFUSAL);
}

static bool load(task *self) {
    const options *opts = self->context->opts;
    rs_load_options loading = options_for_loading(opts);
    loading.on_warning = keep_warning;
    loading.on_progress = should_continue;
    loading.user = self;
    rs_error *err = &self->result.err;
    for (int attempt = 0; attempt < LOAD_ATTEMPTS; attempt++) {
        (void)clock_gettime(CLOCK_REALTIME_COARSE, &self->source.began);
        rs_scene *scene = rs_scene_load(self->dir.item->path, &loading, err);
        if (!scene || sources_are_as_opened(scene)) {
            self->job.scene = scene;
            self->source.scene = scene;
            return scene && change_up_axis(scene, UP_AXIS_Y, (up_axis)opts->model_up, err);
        }
        rs_scene_destroy(scene);
        (void)json_array_clear(self->result.warnings);
    }
    return fail_with(err, RS_ERR_FORMAT, "its files kept changing while they were read");
}

static bool load_values(task *self) {
    const options *opts = self->context->opts;
    if (!opts->values_path) return true;
    npy_table table;
    char *path = self->values_path;
    if (!batch_values_path(opts, self->dir.item->name, path) || !npy_read(path, &table))
        return false;
    self->source.values_path = path;
    self->source.values_status = table.status;
    const bool ok = set_vertex_values(self->job.scene, &table, path);
    free(table.values);
    return ok;
}

static bool stage(task *self) {
    const options *opts = self->context->opts;
    const batch_config *config = &self->context->config;
    setup *job = &self->job;
    job->around = config->around;
    if (!load_values(self) || !setup_stage(opts, job)) return false;
    job->view.outputs = outputs_named(config->patterns);
    return cameras_choose(opts, &config->views, &job->view, &self->cameras) &&
           flow_aim(&self->flow, opts, job, &self->cameras, job->start.seconds);
}

/* An earlier run's picture may serve as the background, say. */
static bool spares_inputs(task *self) {
    rs_error *err = &self->result.err;
    return output_dir_spares(&self->dir, self->context->opts->background.path, err) &&
           output_dir_spares(&self->dir, self->source.values_path, err);
}

/* The renderer goes back before the images are encoded, which takes far longer on a GPU's host. */
static bool draw(task *self, const shot_source *source, shots *images, uint32_t first,
                 uint32_t count, renderer_slot **slot, bool alone) {
    renderer_pool *pool = &self->context->renderers;
    rs_error *err = &self->result.err;
    *slot = renderer_pool_borrow(pool, *slot, alone, err);
    if (!*slot) return false;
    const bool ok = should_continue(self, 0) &&
                    shots_draw(images, (*slot)->renderer, source, first, count, err) &&
                    shots_keep(images, err);
    renderer_pool_return(pool, *slot, alone);
    return ok;
}

/* Out of device memory, it tries again with the device to itself before the model fails. */
static bool draw_and_save(task *self) {
    const batch_context *context = self->context;
    rs_error *err = &self->result.err;
    const views_file *file = &context->config.views;
    const shot_names names = {self->dir.draft, context->config.patterns, .views = file};
    const shot_source source = {self->job.scene, &self->job.view, &self->cameras, file};
    shots images = {0};
    renderer_slot *slot = NULL;
    bool ok = true;
    for (uint32_t first = 0, count; ok && first < self->cameras.count; first += count) {
        count = shots_that_fit(&source, first, TASK_IMAGE_BYTES);
        ok = (draw(self, &source, &images, first, count, &slot, false) ||
              (err->status == RS_ERR_MEMORY &&
               draw(self, &source, &images, first, count, &slot, true))) &&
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

static line_subject subject_of(const task *self) {
    const model *item = self->dir.item;
    return (line_subject){item->name, item->path, self->context->config.settings,
                          self->result.warnings};
}

/* Whether the load read the same files as the stamped one, and missed the same ones. */
static bool is_as_stamped(const task *self) {
    const output_dir *dir = &self->dir;
    json_t *warnings = self->result.warnings,
           *stamped = line_value(dir->stamp.line, "\"warnings\":");
    const bool same = stamped ? json_equal(stamped, warnings) : !json_array_size(warnings);
    json_decref(stamped);
    return same && stamp_fits_model(&dir->stamp, dir->config, &self->source, dir->outputs);
}

static task_end end_of_failure(const rs_error *err, bool writing) {
    if (err->status == RS_ERR_CANCELLED) return TASK_CANCELLED;
    return err->status == RS_ERR_DEVICE || (writing && err->status == RS_ERR_IO) ? TASK_HALTED
                                                                                 : TASK_FAILED;
}

/* `line` receives that of a success, and is to be freed either way. */
static task_end bring_up_to_date(task *self, output_dir_state state, char **line) {
    const output_dir *dir = &self->dir;
    rs_error *err = &self->result.err;
    const bool uncertain = state == OUTPUT_DIR_UNCERTAIN;
    if (!is_harmless(self) || !(uncertain || output_dir_check_replaceable(dir, err)) ||
        !load(self) || !stage(self) || !spares_inputs(self))
        return end_of_failure(err, false);
    const line_subject subject = subject_of(self);
    *line = line_for_success(&subject, &self->job, self->cameras.count,
                             self->context->opts->given[FLAG_NORMALIZE]);
    if (!*line) {
        describe_failure(err, RS_ERR_MEMORY, "out of memory");
        return TASK_FAILED;
    }
    if (uncertain && is_as_stamped(self)) {
        /* Without the new stamp, the next run only has to load it again. */
        (void)stamp_write(dir->path, dir->config, &self->source, dir->outputs, *line, err);
        (void)json_array_clear(self->result.warnings);
        return TASK_WAS_DONE;
    }
    if (output_dir_start_draft(dir, err) && draw_and_save(self) && describe_shots(self) &&
        output_dir_publish(dir, &self->source, *line, err))
        return TASK_RENDERED;
    output_dir_sweep(dir);
    return end_of_failure(err, true);
}

static void record(task *self, const char *line) {
    if (!manifest_add(&self->context->manifest, self->dir.item, line, &self->result.err))
        self->result.end = TASK_HALTED;
}

static void record_failure(task *self) {
    const line_subject subject = subject_of(self);
    char *line = line_for_failure(&subject, self->result.err.message, self->dir.stamp.text);
    if (line) record(self, line);
    free(line);
}

static void record_success(task *self, const char *line) {
    self->result.flags = (uint8_t)((line_has_warnings(line) ? TASK_HAS_WARNINGS : 0) |
                                   (line_is_incomplete(line) ? TASK_INCOMPLETE : 0));
    record(self, line);
}

static void run_locked(task *self) {
    task_result *result = &self->result;
    output_dir_sweep(&self->dir);
    const output_dir_state state = output_dir_inspect(&self->dir);
    if (state == OUTPUT_DIR_TAKEN) return; /* the line of this name is the other model's */
    char *line = NULL;
    if (is_allowed(self))
        result->end =
            state == OUTPUT_DIR_DONE ? TASK_WAS_DONE : bring_up_to_date(self, state, &line);
    if (result->end == TASK_FAILED)
        record_failure(self);
    else if (result->end == TASK_RENDERED || result->end == TASK_WAS_DONE)
        record_success(self, line ? line : self->dir.stamp.line);
    free(line);
}

task_result task_run(batch_context *context, const model *item, int fatal_signal) {
    task self = {context, fatal_signal, .source.path = item->path,
                 .result = {TASK_FAILED, .warnings = json_array()}};
    say_to(keep_message, &self);
    const bool located = output_dir_locate(&self.dir, context->folder, context->device, item,
                                           &context->config, &self.result.err);
    if (!lock_take(context->locks, self.dir.key, context->stop))
        self.result.end = TASK_CANCELLED;
    else if (located)
        run_locked(&self);
    else
        record_failure(&self);
    lock_release(context->locks, self.dir.key);
    say_to(NULL, NULL);
    output_dir_close(&self.dir);
    flow_free(&self.flow);
    cameras_release(&self.cameras, &context->config.views);
    rs_scene_destroy(self.job.scene);
    return self.result;
}
