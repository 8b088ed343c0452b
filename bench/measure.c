#include "measure.h"

#include <stdlib.h>

#include "app/profile/orbit.h"
#include "base/clock.h"

enum {
    WARM_UP_MS = 100,      /* for an idle GPU's clocks to rise */
    TIME_BUDGET_MS = 1500, /* past this, MIN_FRAMES are enough */
    MIN_FRAMES = 3,
    ENVIRONMENT_TRIALS = 5
};

static const double TREMOR = 1e-4; /* scene units */

/* Of a turn: the golden angle, so that however few the frames, they see all sides. */
static const double ORBIT_STEP = 0.381966;

/* Draws one frame, and gives the times that it measures: always the same number of them. */
typedef bool draw_function(void *context, double times[MAX_KERNELS], rs_error *err);

static int compare_doubles(const void *a, const void *b) {
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double median(double *values, uint32_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static bool warm_up(draw_function *draw, void *context, rs_error *err) {
    double ignored[MAX_KERNELS];
    if (!draw(context, ignored, err)) return false; /* this one uploads and compiles */
    for (const double end = rs_clock_ms() + WARM_UP_MS; rs_clock_ms() < end;)
        if (!draw(context, ignored, err)) return false;
    return true;
}

/* The medians of the first `count` times that `draw` gives. */
static bool measure(draw_function *draw, void *context, uint32_t frames, double *medians,
                    uint32_t count, rs_error *err) {
    double(*series)[MAX_FRAMES] = rs_alloc(count, sizeof *series, err);
    bool ok = series && warm_up(draw, context, err);
    const double end = rs_clock_ms() + TIME_BUDGET_MS;
    uint32_t drawn = 0;
    for (; ok && drawn < frames && (drawn < MIN_FRAMES || rs_clock_ms() < end); drawn++) {
        double times[MAX_KERNELS] = {0};
        ok = draw(context, times, err);
        for (uint32_t i = 0; i < count; i++) series[i][drawn] = times[i];
    }
    for (uint32_t i = 0; ok && i < count; i++) medians[i] = median(series[i], drawn);
    free(series);
    return ok;
}

static bool tremble(const frame_job *job, rs_error *err) {
    rs_transform moved = job->scene->instances.items[0].transform;
    moved.m[12] += job->drawn % 2 ? -TREMOR : TREMOR;
    return rs_scene_set_transform(job->scene, 0, moved.m, err);
}

static bool draw_frame(void *context, double times[MAX_KERNELS], rs_error *err) {
    frame_job *job = context;
    rs_view view = job->view;
    if (job->orbit) view.camera = orbit_camera(view.camera, job->drawn * ORBIT_STEP);
    if (job->restless && !tremble(job, err)) return false;
    rs_camera cameras[MAX_VIEWS];
    cameras[0] = view.camera;
    for (uint32_t i = 1; i < job->views; i++)
        cameras[i] = orbit_camera(view.camera, (double)i / job->views);
    const double start = rs_clock_ms();
    if (!rs_render_views(job->renderer, job->scene, &view, cameras, job->views ? job->views : 1,
                         err))
        return false;
    const double call_ms = rs_clock_ms() - start;
    job->drawn++;
    const rs_frame_report report = rs_renderer_report(job->renderer);
    if (!job->view.time_kernels)
        times[0] = job->views && view.pass == RS_PASS_FULL ? call_ms : report.frame_ms;
    for (uint32_t i = 0; i < report.kernel_count && i < MAX_KERNELS; i++)
        times[i] = report.kernels[i].ms;
    return true;
}

static bool draw_peer(void *context, double times[MAX_KERNELS], rs_error *err) {
    return gl_peer_draw(context, times, err);
}

bool measure_rastrum(const frame_job *job, double *median_ms, rs_error *err) {
    frame_job whole = *job;
    return measure(draw_frame, &whole, job->frames, median_ms, 1, err);
}

bool measure_kernels(const frame_job *job, kernel_medians *medians, rs_error *err) {
    frame_job timed = *job;
    timed.view.time_kernels = true;
    if (!measure(draw_frame, &timed, job->frames, medians->ms, MAX_KERNELS, err)) return false;
    const rs_frame_report report = rs_renderer_report(job->renderer);
    if (report.kernel_count > MAX_KERNELS)
        return rs_fail(err, RS_ERR_LIMIT, "a frame has more than %d kernels", MAX_KERNELS);
    medians->count = report.kernel_count;
    for (uint32_t i = 0; i < medians->count; i++) medians->names[i] = report.kernels[i].name;
    return true;
}

static bool clock_frame(const frame_job *job, double *ms, rs_error *err) {
    const double start = rs_clock_ms();
    const bool ok = rs_render(job->renderer, job->scene, &job->view, err);
    *ms = rs_clock_ms() - start;
    return ok;
}

static bool clock_environment(frame_job job, const char *path, double *ms, rs_error *err) {
    rs_environment *fresh = rs_environment_load(path, err);
    job.view.environment = fresh;
    double first = 0, second = 0;
    const bool ok = fresh && clock_frame(&job, &first, err) && clock_frame(&job, &second, err);
    rs_environment_destroy(fresh);
    *ms = first - second;
    return ok;
}

bool measure_environment(const rs_renderer_desc *desc, const char *path, double *median_ms,
                         rs_error *err) {
    static const float positions[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    const rs_mesh_desc lit = {3, 1, .positions = positions};
    frame_job job = {.scene = rs_scene_create(err), .view = {.width = 16, .height = 16}};
    if (!job.scene) return false;
    const rs_instance_desc instance = {.mesh = rs_scene_add_mesh(job.scene, &lit, err)};
    if (instance.mesh.id && rs_scene_add_instance(job.scene, &instance, err))
        job.renderer = rs_renderer_create(desc, err);

    double trials[ENVIRONMENT_TRIALS];
    bool ok = job.renderer != NULL;
    for (int i = 0; ok && i < ENVIRONMENT_TRIALS; i++)
        ok = clock_environment(job, path, &trials[i], err);
    if (ok) *median_ms = median(trials, ENVIRONMENT_TRIALS);
    rs_renderer_destroy(job.renderer);
    rs_scene_destroy(job.scene);
    return ok;
}

static bool compare_ids(const frame_job *job, gl_peer *peer, disagreement *differs, rs_error *err) {
    rs_view view = job->view;
    view.pass = RS_PASS_FULL;
    view.outputs = RS_OUTPUT_IDS;
    const size_t pixels = (size_t)view.width * view.height;
    int32_t(*ours)[2] = rs_alloc(2 * pixels, sizeof *ours, err);
    if (!ours) return false;
    int32_t(*theirs)[2] = ours + pixels;

    const bool ok =
        rs_render(job->renderer, job->scene, &view, err) &&
        rs_renderer_read(job->renderer, RS_OUTPUT_IDS, ours, pixels * sizeof *ours, err) &&
        gl_peer_read(peer, (int32_t *)theirs, NULL, err);
    *differs = (disagreement){0};
    for (size_t i = 0; i < pixels; i++) {
        if ((ours[i][0] < 0) != (theirs[i][0] < 0))
            differs->coverage++;
        else if (ours[i][0] != theirs[i][0] || ours[i][1] != theirs[i][1])
            differs->triangle++;
    }
    free(ours);
    return ok;
}

bool measure_peer(const frame_job *job, gl_peer *peer, double *median_ms, disagreement *differs,
                  rs_error *err) {
    return gl_peer_load(peer, job->scene, &job->view, err) &&
           measure(draw_peer, peer, job->frames, median_ms, 1, err) &&
           compare_ids(job, peer, differs, err);
}
