/* rastrum profile: the time of a frame, and of its stages. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/commands.h"
#include "app/destinations.h"
#include "app/settings.h"
#include "app/setup.h"
#include "app/text.h"

/* The first frames grow queues and build graphs, and an idle GPU takes a while to clock up. */
enum { MIN_WARM_FRAMES = 2, MAX_WARM_FRAMES = 1000, WARM_MS = 100, MAX_STAGE_FRAMES = 100 };

static const char *const stage_names[RS_STAGE_COUNT] = {"geometry", "raster", "shade", "rop"};

typedef struct summary {
    double median, p95, p99, max;
} summary;

typedef struct timings {
    uint32_t frames;
    summary frame_ms;
    double stage_ms[RS_STAGE_COUNT]; /* medians */
} timings;

static int compare_times(const void *a, const void *b) {
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* By nearest rank, so that it is a time that some frame took. */
static double percentile(const double *sorted, uint32_t count, uint32_t percent) {
    return sorted[(count * percent + 99) / 100 - 1];
}

static summary summarize(double *ms, uint32_t count) {
    qsort(ms, count, sizeof *ms, compare_times);
    return (summary){(ms[(count - 1) / 2] + ms[count / 2]) / 2, percentile(ms, count, 95),
                     percentile(ms, count, 99), ms[count - 1]};
}

static bool warm_up(setup *job) {
    double spent_ms = 0;
    for (int i = 0; i < MAX_WARM_FRAMES && (i < MIN_WARM_FRAMES || spent_ms < WARM_MS); i++) {
        if (!setup_draw(job)) return false;
        spent_ms += rs_renderer_report(job->renderer).frame_ms;
    }
    return true;
}

static bool time_frames(setup *job, timings *times) {
    double *ms = calloc(times->frames, sizeof *ms);
    if (!ms) return fail("out of memory");
    bool ok = warm_up(job);
    for (uint32_t i = 0; ok && i < times->frames; i++) {
        ok = setup_draw(job);
        ms[i] = rs_renderer_report(job->renderer).frame_ms;
    }
    if (ok) times->frame_ms = summarize(ms, times->frames);
    free(ms);
    return ok;
}

/* In frames of their own, because timing each kernel slows the frame. */
static bool time_stages(setup *job, timings *times) {
    const uint32_t frames = times->frames < MAX_STAGE_FRAMES ? times->frames : MAX_STAGE_FRAMES;
    double ms[RS_STAGE_COUNT][MAX_STAGE_FRAMES] = {0};
    job->view.time_kernels = true;
    if (!setup_draw(job)) return false; /* the first one sets up its timers */
    for (uint32_t i = 0; i < frames; i++) {
        if (!setup_draw(job)) return false;
        const rs_frame_report report = rs_renderer_report(job->renderer);
        for (uint32_t k = 0; k < report.kernel_count; k++)
            ms[report.kernels[k].stage][i] += report.kernels[k].ms;
    }
    for (int stage = 0; stage < RS_STAGE_COUNT; stage++)
        times->stage_ms[stage] = summarize(ms[stage], frames).median;
    return true;
}

static const char *pass_name(const rs_view *view) {
    return view->pass == RS_PASS_FULL ? "full" : "visibility";
}

static void print_table(const setup *job, const timings *times) {
    const rs_renderer_info renderer = rs_renderer_describe(job->renderer);
    const summary *frame = &times->frame_ms;
    printf("%s: %" PRIu64 " triangles, %ux%u, samples %u, %s pass, frames %u\n\n",
           renderer.device.name, rs_scene_describe(job->scene).triangles, job->view.width,
           job->view.height, job->view.samples, pass_name(&job->view), times->frames);
    printf("%-10s%10s%10s%10s%10s\n", "ms", "median", "p95", "p99", "max");
    printf("%-10s%10.3f%10.3f%10.3f%10.3f\n", "frame", frame->median, frame->p95, frame->p99,
           frame->max);
    for (int stage = 0; stage < RS_STAGE_COUNT; stage++)
        printf("  %-8s%10.3f\n", stage_names[stage], times->stage_ms[stage]);
}

static json_t *stages_to_json(const timings *times) {
    json_t *stages = json_array();
    for (int stage = 0; stage < RS_STAGE_COUNT; stage++) {
        json_t *entry =
            json_pack("{ss sf}", "name", stage_names[stage], "median_ms", times->stage_ms[stage]);
        if (json_array_append_new(stages, entry) != 0) {
            json_decref(stages);
            return NULL;
        }
    }
    return stages;
}

static json_t *timings_to_json(const setup *job, const timings *times) {
    const rs_renderer_info renderer = rs_renderer_describe(job->renderer);
    const summary *frame = &times->frame_ms;
    /* clang-format off */
    return json_pack("{ss so sI si si si ss si s{sf sf sf sf} so}",
        "backend", renderer.backend == RS_BACKEND_CUDA ? "cuda" : "cpu",
        "device", name_to_json(renderer.device.name),
        "triangles", (json_int_t)rs_scene_describe(job->scene).triangles,
        "width", (int)job->view.width,
        "height", (int)job->view.height,
        "samples", (int)job->view.samples,
        "pass", pass_name(&job->view),
        "frames", (int)times->frames,
        "frame_ms", "median", frame->median, "p95", frame->p95, "p99", frame->p99,
                    "max", frame->max,
        "stages", stages_to_json(times));
    /* clang-format on */
}

static bool write_line(const char *path, const char *text) {
    if (is_standard_output(path)) return puts(text) >= 0;
    FILE *file = fopen(path, "w");
    if (!file) return false;
    const bool written = fprintf(file, "%s\n", text) >= 0;
    return fclose(file) == 0 && written;
}

static bool write_json(const char *path, const setup *job, const timings *times) {
    json_t *document = timings_to_json(job, times);
    char *text = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    json_decref(document);
    if (!text) return fail("out of memory");
    const bool ok = write_line(path, text) || fail("cannot write %s: %s", path, strerror(errno));
    free(text);
    return ok;
}

static destination json_destination(const options *opts) {
    return (destination){"--json", opts->json_path, ".json", .binary = false};
}

static bool check_usage(const options *opts) {
    const destination json = json_destination(opts);
    return settings_check(opts) && destinations_check_usage(&json, 1, opts);
}

static bool profile(const options *opts, setup *job) {
    timings times = {.frames = opts->frames};
    job->view.pass = (rs_pass)opts->pass;
    if (!time_frames(job, &times) || !time_stages(job, &times)) return false;
    if (!opts->json_path || !is_standard_output(opts->json_path)) print_table(job, &times);
    return !opts->json_path || write_json(opts->json_path, job, &times);
}

static bool run(const options *opts) {
    const destination json = json_destination(opts);
    if (!destinations_check_access(&json, 1)) return false;
    setup job;
    const bool ok = setup_open(opts, &job) && profile(opts, &job);
    setup_close(&job);
    return ok;
}

const command profile_command = {.name = "profile",
                                 .arguments = "FILE...",
                                 .summary = "frame times by stage",
                                 .takes_files = true,
                                 .groups = GROUP(TIMING) | GROUP(PROFILE) | DRAWING_GROUPS,
                                 .check_usage = check_usage,
                                 .run = run};
