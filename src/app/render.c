/* rastrum render: one image, or many views and frames of an animation, to files. */
#include <math.h>
#include <stdio.h>

#include "app/cameras.h"
#include "app/commands.h"
#include "app/instances.h"
#include "app/progress_bar.h"
#include "app/render_files.h"
#include "app/settings.h"
#include "app/setup.h"
#include "app/text.h"

enum { MAX_FRAMES = 1000000, BYTES_AT_ONCE = 128 << 20 };

typedef struct rendering {
    const options *opts;
    setup job;
    rs_camera_list cameras;
    uint32_t frames;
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

static bool render_frame(rendering *self, uint32_t frame, rs_error *err) {
    const options *opts = self->opts;
    const setup *job = &self->job;
    if (frame > 0 && job->start.animation != RS_REST_POSE &&
        !rs_scene_animate(job->scene, job->start.animation, job->start.seconds + frame / opts->fps,
                          err))
        return false;
    const shot_names names = render_names(opts, frame);
    const uint32_t views = self->cameras.count,
                   threads = render_streams(opts) ? 1 : rs_core_count();
    for (uint32_t first = 0, count; first < views; first += count) {
        count = shots_that_fit(&job->view, views - first, BYTES_AT_ONCE);
        if (!shots_draw(&self->shots, job->renderer, job->scene, &job->view, self->cameras.cameras,
                        first, count, err) ||
            !shots_save(&self->shots, &names, opts, threads, err))
            return false;
        progress_bar_update(&self->bar, (frame + (double)(first + count) / views) / self->frames);
    }
    return true;
}

static bool render_all(rendering *self) {
    const side_files sides = render_side_files(self->opts);
    rs_error err;
    bool ok = true;
    self->bar = progress_bar_begin("rendering");
    for (uint32_t frame = 0; ok && frame < self->frames; frame++)
        ok = render_frame(self, frame, &err);
    progress_bar_erase(&self->bar);
    ok = ok && (!*sides.cameras || rs_camera_list_save(&self->cameras, sides.cameras, &err)) &&
         (!*sides.instances || instances_save(self->job.scene, sides.instances, &err));
    return ok || fail("%s", err.message);
}

static bool run(const options *opts) {
    rendering self = {.opts = opts};
    rs_camera_list from_file = {0};
    const bool ready = render_files_check_early(opts) && cameras_read(opts, &from_file) &&
                       setup_open(opts, &self.job) &&
                       cameras_choose(opts, &from_file, &self.job.view, &self.cameras) &&
                       count_frames(opts, &self.job, &self.frames) &&
                       render_files_prepare(opts, self.job.scene, self.frames, self.cameras.count);
    self.job.view.outputs = outputs_named(opts->paths);
    const bool ok = ready && render_all(&self);
    shots_free(&self.shots);
    cameras_release(&self.cameras, &from_file);
    rs_camera_list_free(&from_file);
    setup_close(&self.job);
    return ok;
}

const command render_command = {.name = "render",
                                .arguments = "FILE... -o OUT.png",
                                .summary = "pictures, and depth, normals or ids",
                                .takes_files = true,
                                .groups = GROUP(OUTPUTS) | GROUP(SHOTS) | DRAWING_GROUPS,
                                .check_usage = check_usage,
                                .run = run};
