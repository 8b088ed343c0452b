/* The slowest time of a run is often the machine's doing. Noise only ever adds time, so the worst
 * frame is the one whose best time is the longest. */
#include "app/profile/worst.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "app/profile/shot.h"
#include "app/util/text.h"

enum { CANDIDATES = 8, RETRIALS = 2, BREAKDOWNS = 5 };

typedef struct candidate {
    size_t shot;
    double best_ms;
} candidate;

/* Returns how many there are, slowest first. */
static size_t list_candidates(const record *run, candidate list[CANDIDATES + 1]) {
    const size_t shots = shot_count(run);
    size_t count = 0;
    for (size_t shot = 0; shot < shots; shot++) {
        double best_ms = INFINITY;
        for (size_t i = shot; i < run->frame_count; i += shots)
            best_ms = fmin(best_ms, run->frames[i].ms);
        size_t place = count;
        for (; place > 0 && list[place - 1].best_ms < best_ms; place--)
            list[place] = list[place - 1];
        list[place] = (candidate){shot, best_ms};
        count = MIN(count + 1, CANDIDATES);
    }
    return count;
}

static bool choose_shot(setup *job, const record *run, size_t *shot) {
    candidate list[CANDIDATES + 1] = {0};
    const size_t count = list_candidates(run, list);
    for (int trial = 0; count > 1 && !run->interrupted && trial < RETRIALS; trial++)
        for (size_t i = 0; i < count; i++) {
            rs_frame_report report;
            if (!shot_draw(job, run, list[i].shot, &report)) return false;
            list[i].best_ms = fmin(list[i].best_ms, report.frame_ms);
        }
    const candidate *worst = list;
    for (size_t i = 1; i < count; i++)
        if (list[i].best_ms > worst->best_ms) worst = &list[i];
    *shot = worst->shot;
    return true;
}

/* Poses and shadow maps are kept while nothing moves, so a frame follows its neighbour again. */
static bool lead_up_to(setup *job, const record *run, size_t shot) {
    rs_frame_report report;
    return (shot_count(run) == 1 || shot_draw(job, run, shot ? shot - 1 : 1, &report)) &&
           shot_set_up(job, run, shot);
}

/* The median of each stage of each phase. */
static bool time_phases(setup *job, record *run, size_t shot, rs_phase_times *times) {
    const size_t count = run->interrupted ? 1 : MIN(run->frame_count, BREAKDOWNS);
    rs_phase_times each[BREAKDOWNS];
    for (size_t i = 0; i < count; i++) {
        if (!lead_up_to(job, run, shot)) return false;
        job->view.time_kernels = true;
        if (!setup_draw(job)) return false;
        job->view.time_kernels = false;
        each[i] = *rs_renderer_report(job->renderer).phases;
    }
    for (int phase = 0; phase < RS_PHASE_COUNT; phase++)
        for (int stage = 0; stage < RS_STAGE_COUNT; stage++) {
            double ms[BREAKDOWNS];
            for (size_t i = 0; i < count; i++) ms[i] = each[i].ms[phase][stage];
            times->ms[phase][stage] = (float)summarize(ms, count).median;
            run->worst.phase_ms[phase] += times->ms[phase][stage];
            run->worst.kernels_ms += times->ms[phase][stage];
        }
    return true;
}

static bool keep_picture(const setup *job, record *run) {
    if (!run->opts->html_path || job->view.pass == RS_PASS_VISIBILITY) return true;
    const size_t bytes = (size_t)job->view.width * job->view.height * 4;
    run->worst.picture = malloc(bytes);
    if (!run->worst.picture) return fail("out of memory");
    rs_error err;
    return rs_renderer_read(job->renderer, RS_OUTPUT_COLOR, run->worst.picture, bytes, &err) ||
           fail("%s", err.message);
}

static bool find_causes(const setup *job, record *run, const rs_phase_times *times) {
    worst_frame *worst = &run->worst;
    rs_error err;
    if (rs_estimate_costs(job->renderer, job->scene, &job->view, times, &worst->costs, &err))
        return causes_rank(job->scene, &worst->costs, worst->causes) && keep_picture(job, run);
    /* A scene that only just fits keeps its times. */
    if (err.status != RS_ERR_MEMORY && err.status != RS_ERR_LIMIT) return fail("%s", err.message);
    say("warning: no causes are named: %s", err.message);
    return true;
}

bool worst_examine(setup *job, record *run) {
    worst_frame *worst = &run->worst;
    size_t shot;
    rs_phase_times times = {0};
    if (!choose_shot(job, run, &shot) || !time_phases(job, run, shot, &times) ||
        !lead_up_to(job, run, shot))
        return false;
    worst->frame = shot;
    for (size_t i = shot; i < run->frame_count; i += shot_count(run))
        if (run->frames[i].ms > run->frames[worst->frame].ms) worst->frame = i;
    worst->camera = job->view.camera;
    worst->at = (moment){job->start.animation, shot_seconds(job, run, shot)};
    worst->view = view_number(run->views, (uint32_t)(shot % shot_period(run)));
    worst->flags = worst_flags(run->opts, worst);
    return (worst->flags || fail("out of memory")) && find_causes(job, run, &times);
}
