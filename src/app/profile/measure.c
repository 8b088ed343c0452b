/* A run is a series of rounds. Each times whole frames, then draws some of them again to time their
 * kernels, which slows a frame. So a run that ends after any round has both. */
#include "app/profile/measure.h"

#include <signal.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "app/profile/counters.h"
#include "app/profile/shot.h"
#include "app/profile/worst.h"
#include "app/util/clock.h"
#include "app/util/text.h"

enum {
    /* The first frames grow queues and build graphs, and an idle GPU takes a while to clock up. */
    MIN_WARM_FRAMES = 2,
    MAX_WARM_FRAMES = 1000,
    WARM_MS = 100,
    ROUND_MS = 1000,
    ROUND_BREAKDOWNS = 100,
    COUNTED_CAMERAS = 8,
    READ_BACKS = 5
};

static volatile sig_atomic_t stop_requested;

static void request_stop(int signal_number) {
    (void)signal_number;
    stop_requested = 1;
}

static bool time_upload(setup *job, record *run) {
    rs_error err;
    const double start_ms = clock_ms();
    if (!rs_renderer_upload(job->renderer, job->scene, &err)) return fail("%s", err.message);
    run->upload_ms = clock_ms() - start_ms;
    return true;
}

static bool warm_up(setup *job, const record *run) {
    rs_frame_report report;
    job->view.time_kernels = true; /* the first such frame sets up its timers */
    if (!shot_draw(job, run, 0, &report)) return false;
    job->view.time_kernels = false;

    /* Steps of the golden angle meet all sides of an orbit early, so queues grow before the run. */
    const double stride = 0.381966 * (double)shot_period(run);
    double spent_ms = 0;
    for (size_t i = 0; i < MAX_WARM_FRAMES && (i < MIN_WARM_FRAMES || spent_ms < WARM_MS); i++) {
        if (!shot_draw(job, run, (size_t)((double)i * stride), &report)) return false;
        spent_ms += report.frame_ms;
        if (stop_requested) break;
    }
    return true;
}

static bool has_all_frames(const record *run) {
    return run->frame_count == run->wanted_frames;
}

/* Stops in time for the round's breakdowns to end near `end_ms`, which counts from `origin_ms`. */
static bool time_frames(setup *job, record *run, double origin_ms, double end_ms) {
    const double round_start_ms = clock_ms() - origin_ms;
    double now_ms = round_start_ms;
    for (size_t count = 1;; count++) {
        rs_frame_report report;
        if (!shot_draw(job, run, run->frame_count, &report) ||
            !record_add_frame(run, (timed_frame){now_ms, report.frame_ms}))
            return false;
        now_ms = clock_ms() - origin_ms;
        const double spent_ms = now_ms - round_start_ms;
        const double owed_ms = spent_ms * (double)MIN(count, ROUND_BREAKDOWNS) / (double)count;
        if (stop_requested || has_all_frames(run) || spent_ms >= ROUND_MS ||
            now_ms + owed_ms >= end_ms)
            return true;
    }
}

/* Of frames spread evenly from `first` to the latest. */
static bool time_kernels(setup *job, record *run, double origin_ms, size_t first) {
    const size_t frames = run->frame_count - first, count = MIN(frames, ROUND_BREAKDOWNS);
    job->view.time_kernels = true;
    for (size_t i = 0; i < count; i++) {
        /* Even steps could meet the same view each time. */
        const size_t nudge = run->views->list.count ? i % (frames / count) : 0;
        const size_t frame = first + i * frames / count + nudge;
        const double start_ms = clock_ms() - origin_ms;
        rs_frame_report report;
        if (!shot_draw(job, run, frame, &report) ||
            !record_add_breakdown(run, frame, start_ms, &report))
            return false;
    }
    job->view.time_kernels = false;
    return true;
}

static bool run_rounds(setup *job, record *run, void (*on_snapshot)(const record *run)) {
    const options *opts = run->opts;
    const bool in_snapshots = opts->given[FLAG_INTERVAL];
    const double end_ms = opts->given[FLAG_SECONDS] ? opts->seconds * 1e3 : INFINITY;
    const double interval_ms = in_snapshots ? opts->interval * 1e3 : INFINITY;
    const double origin_ms = clock_ms();
    double snapshot_ms = interval_ms;
    for (bool done = false; !done;) {
        const size_t first = run->frame_count;
        if (!time_frames(job, run, origin_ms, fmin(end_ms, snapshot_ms)) ||
            !time_kernels(job, run, origin_ms, first))
            return false;
        const double now_ms = clock_ms() - origin_ms;
        run->interrupted = stop_requested;
        done = run->interrupted || has_all_frames(run) || now_ms >= end_ms;
        if (!in_snapshots || (!done && now_ms < snapshot_ms)) continue;
        if (!record_add_snapshot(run)) return false;
        if (on_snapshot) on_snapshot(run);
        snapshot_ms = (floor(now_ms / interval_ms) + 1) * interval_ms;
    }
    return true;
}

static bool time_read_back(setup *job, record *run) {
    if (job->view.pass == RS_PASS_VISIBILITY) return true; /* it has no outputs */
    const size_t bytes = (size_t)job->view.width * job->view.height * 4;
    void *pixels = malloc(bytes);
    if (!pixels) return fail("out of memory");
    rs_error err;
    double ms[READ_BACKS] = {0};
    bool ok = true;
    for (int i = 0; ok && i < READ_BACKS; i++) {
        const double start_ms = clock_ms();
        ok = rs_renderer_read(job->renderer, RS_OUTPUT_COLOR, pixels, bytes, &err);
        ms[i] = clock_ms() - start_ms;
    }
    free(pixels);
    run->read_back_ms = summarize(ms, READ_BACKS).median;
    return ok || fail("%s", err.message);
}

static bool count_work(setup *job, record *run) {
    const size_t seen = shot_count(run), cameras = MIN(seen, COUNTED_CAMERAS);
    rs_work works[COUNTED_CAMERAS];
    job->view.count_work = true;
    for (size_t i = 0; i < cameras; i++) {
        rs_frame_report report;
        if (!shot_draw(job, run, i * seen / cameras, &report)) return false;
        works[i] = report.work;
    }
    job->view.count_work = false;
    run->work = mean_work(works, cameras);
    return true;
}

static bool read_peak_memory(const setup *job, record *run) {
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) != 0) return fail("cannot read the process's memory use");
    run->host_peak_bytes = (uint64_t)usage.ru_maxrss * 1024;
    run->renderer = rs_renderer_describe(job->renderer);
    return true;
}

static void say_what_is_left_out(const setup *job, const record *run) {
    const double played = (double)run->frame_count / PLAY_FPS;
    const double duration = moment_duration(job->start, job->scene);
    if (run->interrupted) say("interrupted after %zu frames", run->frame_count);
    if (run->frame_count == MAX_FRAMES) say("stopped at the limit of %d frames", MAX_FRAMES);
    if (run->frame_count < run->views->list.count)
        say("only the first %zu of %u views were drawn", run->frame_count, run->views->list.count);
    if (run->opts->given[FLAG_PLAY] && played < duration * (1 - 1e-6))
        say("only %.3g s of the animation's %.3g were played; --frames %.0f plays it all", played,
            duration, ceil(duration * (1 - 1e-6) * PLAY_FPS));
}

bool measure(setup *job, record *run, void (*on_snapshot)(const record *run)) {
    job->view.pass = (rs_pass)run->opts->pass;
    if (run->views->list.count && !shot_set_up(job, run, 0)) return false;
    run->view = job->view;
    run->load_ms = job->load_ms;
    const rs_scene_info scene = rs_scene_describe(job->scene);
    run->triangles = scene.triangles;
    run->lines = scene.lines;
    run->points = scene.points;
    run->splats = scene.splats;
    if (!time_upload(job, run)) return false;

    (void)signal(SIGINT, request_stop);
    (void)signal(SIGTERM, request_stop);
    (void)signal(SIGPIPE, request_stop); /* Ctrl+C also ends whatever reads the snapshots */
    if (!warm_up(job, run) || !run_rounds(job, run, on_snapshot)) return false;
    say_what_is_left_out(job, run);
    return read_peak_memory(job, run) && time_read_back(job, run) && count_work(job, run) &&
           record_finish(run) && worst_examine(job, run);
}
