/* rastrum render: one frame, or numbered frames of an animation, to files. */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "app/commands.h"
#include "app/destinations.h"
#include "app/pattern.h"
#include "app/settings.h"
#include "app/setup.h"
#include "app/text.h"

enum { OUTPUT_COUNT = 4, MAX_IMAGES = 1000000 };

static const rs_output outputs[OUTPUT_COUNT] = {RS_OUTPUT_COLOR, RS_OUTPUT_DEPTH, RS_OUTPUT_NORMALS,
                                                RS_OUTPUT_IDS};

/* Where one frame goes, in the order of `outputs`. */
typedef struct frame_files {
    destination list[OUTPUT_COUNT];
    char paths[OUTPUT_COUNT][PATH_MAX];
} frame_files;

static bool is_numbered(const options *opts) {
    return opts->given[FLAG_IMAGES] || opts->given[FLAG_FPS];
}

/* Fills `list` with the names as typed, and returns the bits of those that were asked for. */
static uint32_t list_destinations(const options *opts, destination list[OUTPUT_COUNT]) {
    list[0] = (destination){"-o", opts->color_path, ".png", .binary = true};
    list[1] = (destination){"--depth", opts->depth_path, ".npy", .binary = true};
    list[2] = (destination){"--normals", opts->normals_path, ".npy", .binary = true};
    list[3] = (destination){"--ids", opts->ids_path, ".npy", .binary = true};
    uint32_t wanted = 0;
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (list[i].path) wanted |= outputs[i];
    return wanted;
}

static bool name_files(const options *opts, uint32_t frame, frame_files *files) {
    (void)list_destinations(opts, files->list);
    for (int i = 0; i < OUTPUT_COUNT && is_numbered(opts); i++) {
        destination *output = &files->list[i];
        if (!output->path || is_standard_output(output->path)) continue;
        if (!pattern_has(output->path, "frame"))
            return fail("%s %s would be overwritten by each frame; put {frame} or {frame:04} in "
                        "the name",
                        output->flag, output->path);
        if (!pattern_fill(output->path, &(pattern_field){"frame", frame}, 1, files->paths[i]))
            return false;
        output->path = files->paths[i];
    }
    return true;
}

static bool check_usage(const options *opts) {
    frame_files first;
    if (!list_destinations(opts, first.list))
        return fail("render needs an output: -o OUT.png, --depth, --normals or --ids");
    return settings_check(opts) && name_files(opts, 0, &first) &&
           destinations_check_usage(first.list, OUTPUT_COUNT, opts);
}

/* With --fps alone, as many frames as last until the animation ends. Its keys' times are floats, so
 * an end just past a frame's time is taken to be on it. */
static bool count_frames(const options *opts, const setup *job, uint32_t *count) {
    *count = opts->given[FLAG_IMAGES] ? opts->images : 1;
    if (opts->given[FLAG_IMAGES] || !opts->given[FLAG_FPS]) return true;
    const double end = moment_duration(job->start, job->scene) * (1 - 1e-6);
    const double frames = fmax(1, ceil((end - job->start.seconds) * opts->fps));
    if (frames > MAX_IMAGES)
        return fail("the animation takes %g frames at --fps %g; the limit is %d", frames, opts->fps,
                    MAX_IMAGES);
    *count = (uint32_t)frames;
    return true;
}

static bool check_every_frame(const options *opts, const rs_scene *scene, uint32_t count) {
    frame_files files;
    for (uint32_t frame = 0; frame < count; frame++)
        if (!name_files(opts, frame, &files) ||
            !destinations_check_usage(files.list, OUTPUT_COUNT, opts) ||
            !destinations_spare_scene(files.list, OUTPUT_COUNT, scene) ||
            !destinations_check_access(files.list, OUTPUT_COUNT))
            return false;
    return true;
}

static bool render_frame(const options *opts, setup *job, uint32_t frame) {
    frame_files files;
    if (frame > 0 && !setup_pose(job, job->start.seconds + frame / opts->fps)) return false;
    if (!name_files(opts, frame, &files) || !setup_draw(job)) return false;
    rs_error err;
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        const char *path = files.list[i].path;
        if (path && !rs_renderer_save(job->renderer, outputs[i], path, &err))
            return fail("%s", err.message);
    }
    return true;
}

/* The cursor waits at the start of the progress line, where a message would replace it. */
static bool render_frames(const options *opts, setup *job, uint32_t count) {
    const bool with_progress = count > 1 && isatty(STDERR_FILENO);
    for (uint32_t frame = 0; frame < count; frame++) {
        if (!render_frame(opts, job, frame)) return false;
        if (with_progress)
            (void)fprintf(stderr, "%u of %u frames%c", frame + 1, count,
                          frame + 1 < count ? '\r' : '\n');
    }
    return true;
}

static bool run(const options *opts) {
    frame_files first;
    const uint32_t wanted = list_destinations(opts, first.list);
    if (!name_files(opts, 0, &first) || !destinations_check_access(first.list, OUTPUT_COUNT))
        return false;

    setup job;
    uint32_t count;
    const bool ready = setup_open(opts, &job) && count_frames(opts, &job, &count) &&
                       check_every_frame(opts, job.scene, count);
    job.view.outputs = wanted;
    const bool ok = ready && render_frames(opts, &job, count);
    setup_close(&job);
    return ok;
}

const command render_command = {.name = "render",
                                .arguments = "FILE... -o OUT.png",
                                .summary = "a picture, and depth, normals or ids",
                                .takes_files = true,
                                .groups = GROUP(OUTPUTS) | DRAWING_GROUPS,
                                .check_usage = check_usage,
                                .run = run};
