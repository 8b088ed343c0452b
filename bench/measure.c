#include "measure.h"

#include <stdlib.h>

#include "app/profile/orbit.h"
#include "base/clock.h"

enum {
    WARM_UP_MS = 100,      /* for an idle GPU's clocks to rise */
    WARM_UP_FRAMES = 3,    /* for its queues to grow */
    TIME_BUDGET_MS = 1000, /* past this, MIN_FRAMES are enough */
    MIN_FRAMES = 3,
    ENVIRONMENT_TRIALS = 5,
    STRAY_PIXELS = 100 /* that a peer may differ in, away from any outline */
};

static const double JITTER = 1e-4;   /* scene units */
static const double PAN_DEGREES = 1; /* to each side */

/* Of a turn: the golden angle, so that however few the frames, they see all sides. */
static const double ORBIT_STEP = 0.381966;

/* Draws one frame, and gives the times that it measures: always the same number of them. */
typedef bool draw_function(void *context, double *times, rs_error *err);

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
    const double end = rs_clock_ms() + WARM_UP_MS;
    for (int i = 0; i < WARM_UP_FRAMES || rs_clock_ms() < end; i++)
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
    moved.m[12] += job->drawn % 2 ? -JITTER : JITTER;
    return rs_scene_set_transform(job->scene, 0, moved.m, err);
}

/* Returns how many there are. */
static uint32_t place_cameras(const frame_job *job, rs_camera cameras[MAX_VIEWS]) {
    double turns = job->drawn * ORBIT_STEP;
    if (job->frontal || !job->orbit)
        turns = (2 * fmod(turns, 1) - 1) * (job->orbit ? SWING_DEGREES : PAN_DEGREES) / 360;
    cameras[0] = job->orbit || job->pans ? orbit_camera(job->view.camera, turns) : job->view.camera;
    for (uint32_t i = 1; i < job->views; i++)
        cameras[i] = orbit_camera(cameras[0], (double)i / job->views);
    return job->views ? job->views : 1;
}

static bool draw_frame(void *context, double times[MAX_KERNELS], rs_error *err) {
    frame_job *job = context;
    if (job->jitter && !tremble(job, err)) return false;
    rs_camera cameras[MAX_VIEWS];
    const uint32_t count = place_cameras(job, cameras);
    const double start = rs_clock_ms();
    if (!rs_render_views(job->renderer, job->scene, &job->view, cameras, count, err)) return false;
    const double call_ms = rs_clock_ms() - start;
    job->drawn++;
    const rs_frame_report report = rs_renderer_report(job->renderer);
    if (!job->view.time_kernels)
        times[0] = job->views && job->view.pass == RS_PASS_FULL ? call_ms : report.frame_ms;
    for (uint32_t i = 0; i < report.kernel_count && i < MAX_KERNELS; i++)
        times[i] = report.kernels[i].ms;
    return true;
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

static bool draw_once(frame_job job, rs_error *err) {
    double ignored[MAX_KERNELS];
    return draw_frame(&job, ignored, err);
}

bool measure_work(const frame_job *job, rs_work *work, rs_error *err) {
    frame_job counted = *job;
    counted.view.pass = RS_PASS_FULL;
    /* The first frame gives the second the hints for culling that a timed one has. */
    if (!draw_once(counted, err)) return false;
    counted.view.count_work = true;
    counted.drawn++;
    if (!draw_once(counted, err)) return false;
    *work = rs_renderer_report(job->renderer).work;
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

/* A peer that snaps to 1/n pixel moves an outline by less than that, so it may differ in one pixel
 * to n of the outline's length. */
static disagreement compare_ids(int32_t (*ours)[2], int32_t (*theirs)[2], size_t pixels,
                                size_t width, uint32_t subpixels) {
    disagreement differs = {0};
    size_t outline = 0;
    for (size_t i = 0; i < pixels; i++) {
        const bool empty = ours[i][0] < 0;
        outline += i >= 1 && empty != (ours[i - 1][0] < 0);
        outline += i >= width && empty != (ours[i - width][0] < 0);
        if (empty != (theirs[i][0] < 0))
            differs.coverage++;
        else if (ours[i][0] != theirs[i][0] || ours[i][1] != theirs[i][1])
            differs.triangle++;
    }
    differs.allowed = STRAY_PIXELS + outline / subpixels;
    return differs;
}

static bool check_peer(const frame_job *job, const peer_driver *driver, void *peer,
                       disagreement *differs, rs_error *err) {
    frame_job alike = *job;
    alike.view.pass = RS_PASS_FULL;
    alike.view.outputs = RS_OUTPUT_IDS;
    if (!driver->culls) alike.view.cull = RS_CULL_NONE;
    const size_t pixels =
        (size_t)job->view.width * job->view.height * (job->views ? job->views : 1);
    int32_t(*ours)[2] = rs_alloc(pixels, sizeof *ours, err);
    int32_t(*theirs)[2] = rs_alloc(pixels, sizeof *theirs, err);
    uint32_t *numbers = rs_alloc(pixels, sizeof *numbers, err);
    const bool ok =
        ours && theirs && numbers && driver->read(peer, numbers, err) &&
        peer_find_ids(job->scene, numbers, pixels, theirs, err) && draw_once(alike, err) &&
        rs_renderer_read(job->renderer, RS_OUTPUT_IDS, ours, pixels * sizeof *ours, err);
    if (ok) *differs = compare_ids(ours, theirs, pixels, job->view.width, driver->subpixels);
    free(ours);
    free(theirs);
    free(numbers);
    return ok;
}

bool measure_peer(const frame_job *job, const peer_driver *driver, void *peer, double *median_ms,
                  disagreement *differs, rs_error *err) {
    rs_camera cameras[MAX_VIEWS];
    const peer_frame frame = {job->scene, &job->view, cameras, place_cameras(job, cameras)};
    return driver->load(peer, &frame, err) &&
           measure(driver->draw, peer, job->frames, median_ms, 1, err) &&
           check_peer(job, driver, peer, differs, err);
}
