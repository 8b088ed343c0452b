/* rastrum render: one image, or many views and frames of an animation, to files. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/commands/commands.h"
#include "app/output/instances.h"
#include "app/output/render_files.h"
#include "app/output/side_files.h"
#include "app/scene/cameras.h"
#include "app/scene/flow.h"
#include "app/scene/settings.h"
#include "app/scene/vertex_values.h"
#include "app/util/progress_bar.h"
#include "app/util/text.h"

enum { MAX_FRAMES = 1000000, BYTES_AT_ONCE = 128 << 20 };

typedef struct rendering {
    const options *opts;
    setup job;
    views_file file;
    rs_camera_list cameras; /* of the current frame */
    rs_camera *path;        /* those of every frame, if they move and are to be saved */
    uint32_t frames;
    flow_target flow;
    shots shots;
    progress_bar bar;
} rendering;

static bool check_usage(const options *opts) {
    return render_files_check_usage(opts) && settings_check(opts);
}

/* With --fps alone, as many frames as last until the animation ends. Its keys' times are floats, so
 * an end just past a frame's time is taken to be on it. */
static bool count_frames(const options *opts, const setup *job, uint32_t *count) {
    *count = opts->given[FLAG_IMAGES] ? opts->images : 1;
    if (opts->given[FLAG_IMAGES] || !opts->given[FLAG_FPS]) return true;
    const double end = moment_duration(job->start, job->scene) * (1 - 1e-6);
    const double frames = fmax(1, ceil((end - job->start.seconds) * opts->fps));
    if (frames > MAX_FRAMES)
        return fail("the animation takes %g frames at --fps %g; the limit is %d", frames, opts->fps,
                    MAX_FRAMES);
    *count = (uint32_t)frames;
    return true;
}

/* Called once the camera has moved. Until this frame it was where `cameras` still has it. */
static bool start_path(rendering *self, uint32_t frame) {
    const size_t views = self->cameras.count;
    if ((uint64_t)self->frames * views > RS_MAX_VIEWS)
        return fail("%u frames of %zu moving cameras are past the limit of %d in a views file",
                    self->frames, views, RS_MAX_VIEWS);
    self->path = calloc(self->frames * views, sizeof *self->path);
    if (!self->path) return fail("there is no memory for the cameras of %u frames", self->frames);
    for (size_t i = 0; i < frame * views; i++) self->path[i] = self->cameras.cameras[i % views];
    return true;
}

static bool same_place(const rs_camera *a, const rs_camera *b) {
    for (int i = 0; i < 3; i++)
        if (a->eye[i] != b->eye[i] || a->target[i] != b->target[i] || a->up[i] != b->up[i])
            return false;
    return true;
}

static double time_of(const rendering *self, uint32_t frame) {
    return self->job.start.seconds + frame / self->opts->fps;
}

/* Poses the scene and its camera for a frame after the first. */
static bool advance(rendering *self, uint32_t frame, bool saves_cameras) {
    setup *job = &self->job;
    rs_camera_list *list = &self->cameras;
    const rs_camera before = job->view.camera;
    if (!setup_pose(job, time_of(self, frame)) ||
        !settings_follow_camera(self->opts, job->scene, &job->view))
        return false;
    if (!same_place(&before, &job->view.camera)) {
        if (saves_cameras && !self->path && !start_path(self, frame)) return false;
        rs_error err;
        if (!rs_camera_turntable(&job->view.camera, list->count, list->cameras, &err))
            return fail("%s", err.message);
    }
    if (self->path)
        memcpy(self->path + (size_t)frame * list->count, list->cameras,
               list->count * sizeof *self->path);
    return true;
}

static bool save_cameras(const rendering *self, const char *path, rs_error *err) {
    rs_camera_list used = self->cameras;
    if (self->path) {
        used.cameras = self->path;
        used.count *= self->frames;
    }
    return rs_camera_list_save(&used, path, err);
}

static bool render_frame(rendering *self, uint32_t frame, rs_error *err) {
    const options *opts = self->opts;
    const setup *job = &self->job;
    const shot_names names = render_names(opts, &self->file, frame);
    const shot_source source = {job->scene, &job->view, &self->cameras, &self->file};
    const uint32_t views = self->cameras.count,
                   threads = render_streams(opts) ? 1 : rs_core_count();
    for (uint32_t first = 0, count; first < views; first += count) {
        count = shots_that_fit(&source, first, BYTES_AT_ONCE);
        if (!shots_draw(&self->shots, job->renderer, &source, first, count, err) ||
            !shots_save(&self->shots, &names, opts, threads, err))
            return false;
        progress_bar_update(&self->bar, (frame + (double)(first + count) / views) / self->frames);
    }
    return true;
}

static bool render_all(rendering *self) {
    const side_files sides = side_files_name(self->opts);
    rs_error err;
    bool ok = true;
    self->bar = progress_bar_begin("rendering");
    for (uint32_t frame = 0; ok && frame < self->frames; frame++) {
        if (frame > 0 && !advance(self, frame, *sides.cameras)) return false;
        if (!flow_aim(&self->flow, self->opts, &self->job, &self->cameras, time_of(self, frame)))
            return false;
        ok = render_frame(self, frame, &err);
    }
    progress_bar_erase(&self->bar);
    if (ok && !side_files_spare_others(self->opts)) return false; /* one may have come since */
    ok = ok && (!*sides.cameras || save_cameras(self, sides.cameras, &err)) &&
         (!*sides.instances || instances_save(self->job.scene, sides.instances, &err));
    return ok || fail("%s", err.message);
}

/* The table is read first, so that a fault in it does not wait for a long load. */
static bool open_job(const options *opts, setup *job) {
    const char *path = opts->values_path;
    if (!path) return setup_open(opts, job);
    npy_table table;
    const bool ok = npy_read(path, &table) && setup_open(opts, job) &&
                    set_vertex_values(job->scene, &table, path);
    free(table.values);
    return ok;
}

static bool run(const options *opts) {
    rendering self = {.opts = opts};
    const bool ready =
        render_files_check_early(opts) &&
        views_file_read(opts, render_uses_photo_names(opts), !render_streams(opts), &self.file) &&
        open_job(opts, &self.job) &&
        cameras_choose(opts, &self.file, &self.job.view, &self.cameras) &&
        count_frames(opts, &self.job, &self.frames) &&
        render_files_prepare(opts, self.job.scene, &self.file, self.frames, self.cameras.count);
    self.job.view.outputs = outputs_named(opts->paths);
    const bool ok = ready && render_all(&self);
    shots_free(&self.shots);
    flow_free(&self.flow);
    free(self.path);
    cameras_release(&self.cameras, &self.file);
    views_file_free(&self.file);
    setup_close(&self.job);
    return ok;
}

const command render_command = {.name = "render",
                                .arguments = "FILE... -o OUT.png",
                                .summary = "pictures, and depth, ids and other outputs",
                                .takes_files = true,
                                .groups =
                                    GROUP(OUTPUTS) | GROUP(VIEWS) | GROUP(SHOTS) | DRAWING_GROUPS,
                                .check_usage = check_usage,
                                .run = run};
