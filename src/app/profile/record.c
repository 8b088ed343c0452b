#include "app/profile/record.h"

#include <string.h>

#include "app/util/text.h"

const char *const stage_names[RS_STAGE_COUNT] = {"geometry", "raster", "shade", "rop"};
const char *const phase_names[RS_PHASE_COUNT] = {
    "opaque", "masked", "transparency", "shadows", "transmission", "posing", "splats"};
const char *const verdict_names[] = {"", "noise", "faster", "slower"};

static char *join_names(const options *opts) {
    size_t size = 1;
    for (size_t i = 0; i < opts->file_count; i++) size += strlen(opts->files[i]) + strlen(", ");
    char *joined = calloc(size, 1), *end = joined;
    for (size_t i = 0; joined && i < opts->file_count; i++)
        end = stpcpy(stpcpy(end, i ? ", " : ""), opts->files[i]);
    return joined;
}

/* Unless the user gives a number, every view is drawn equally often. */
static size_t count_frames(const options *opts, size_t views) {
    if (opts->given[FLAG_SECONDS]) return MAX_FRAMES;
    if (opts->given[FLAG_FRAMES] || !views) return opts->frames;
    return (opts->frames + views - 1) / views * views;
}

bool record_open(record *run, const options *opts, const views_file *views) {
    char *names = join_names(opts);
    *run = (record){opts, views, count_frames(opts, views->list.count),
                    .title = names ? printable_copy(names) : NULL};
    free(names);
    return run->title || fail("out of memory");
}

void record_close(record *run) {
    free(run->title);
    free(run->frames);
    free(run->breakdowns);
    free(run->snapshots);
    free(run->worst.flags);
    free(run->worst.picture);
    rs_costs_free(&run->worst.costs);
    causes_free(run->worst.causes);
    json_decref(run->compared.differences);
    *run = (record){0};
}

/* Room for one more item. An array is full whenever its count is zero or a power of two. */
static void *grow(void *items, size_t count, size_t item_size) {
    if (count & (count - 1)) return items;
    void *grown = reallocarray(items, count ? 2 * count : 1, item_size);
    if (!grown) say("out of memory");
    return grown;
}

bool record_add_frame(record *run, timed_frame frame) {
    timed_frame *frames = grow(run->frames, run->frame_count, sizeof frame);
    if (!frames) return false;
    run->frames = frames;
    frames[run->frame_count++] = frame;
    return true;
}

/* MAX_KERNELS if it is new and there is no room. */
static size_t find_kernel(record *run, const rs_kernel_time *time) {
    for (size_t i = 0; i < run->kernel_count; i++)
        if (run->kernels[i].stage == time->stage && strcmp(run->kernels[i].name, time->name) == 0)
            return i;
    if (run->kernel_count == MAX_KERNELS) return MAX_KERNELS;
    run->kernels[run->kernel_count] = (kernel_row){.name = time->name, .stage = time->stage};
    return run->kernel_count++;
}

bool record_add_breakdown(record *run, size_t frame, double start_ms,
                          const rs_frame_report *report) {
    breakdown parts = {.frame = frame, .start_ms = start_ms};
    for (uint32_t i = 0; i < report->kernel_count; i++) {
        const rs_kernel_time *time = &report->kernels[i];
        const size_t row = find_kernel(run, time);
        if (row == MAX_KERNELS) return fail("cannot time more than %d kernels", MAX_KERNELS);
        parts.kernel_ms[row] += time->ms;
        parts.stage_ms[time->stage] += time->ms;
    }
    for (int phase = 0; phase < RS_PHASE_COUNT; phase++)
        for (int stage = 0; stage < RS_STAGE_COUNT; stage++)
            parts.phase_ms[phase] += report->phases->ms[phase][stage];
    breakdown *breakdowns = grow(run->breakdowns, run->breakdown_count, sizeof parts);
    if (!breakdowns) return false;
    run->breakdowns = breakdowns;
    breakdowns[run->breakdown_count++] = parts;
    return true;
}

static size_t breakdowns_before(const record *run, size_t frame) {
    size_t low = 0, high = run->breakdown_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (run->breakdowns[middle].frame < frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool record_summarize(const record *run, size_t first, size_t count, span *result) {
    double *ms = calloc(count, sizeof *ms);
    if (!ms) return fail("out of memory");
    for (size_t i = 0; i < count; i++) ms[i] = run->frames[first + i].ms;
    const size_t skipped = breakdowns_before(run, first);
    *result = (span){.first = first,
                     .count = count,
                     .start_ms = run->frames[first].start_ms,
                     .frame_ms = summarize(ms, count),
                     .breakdowns = breakdowns_before(run, first + count) - skipped};
    for (int stage = 0; stage < RS_STAGE_COUNT; stage++) {
        for (size_t i = 0; i < result->breakdowns; i++)
            ms[i] = run->breakdowns[skipped + i].stage_ms[stage];
        result->stage_ms[stage] = summarize(ms, result->breakdowns).median;
    }
    free(ms);
    return true;
}

bool record_add_snapshot(record *run) {
    span *snapshots = grow(run->snapshots, run->snapshot_count, sizeof *snapshots);
    if (!snapshots) return false;
    run->snapshots = snapshots;
    span *next = &snapshots[run->snapshot_count];
    const size_t first = run->snapshot_count ? next[-1].first + next[-1].count : 0;
    if (!record_summarize(run, first, run->frame_count - first, next)) return false;
    run->snapshot_count++;
    return true;
}

/* A frame's two times are its own and the sum of its kernels. On a GPU, timing those slows them. */
static double measure_noise(const record *run, double *ratios) {
    size_t count = 0;
    for (size_t i = 0; i < run->breakdown_count; i++) {
        const breakdown *parts = &run->breakdowns[i];
        double again_ms = 0;
        for (int stage = 0; stage < RS_STAGE_COUNT; stage++) again_ms += parts->stage_ms[stage];
        const double first_ms = run->frames[parts->frame].ms;
        if (first_ms > 0 && again_ms > 0) ratios[count++] = again_ms / first_ms;
    }
    return noise_of(ratios, count, run->renderer.backend == RS_BACKEND_CPU);
}

bool record_finish(record *run) {
    double *ms = calloc(run->breakdown_count, sizeof *ms);
    if (!ms) return fail("out of memory");
    for (size_t row = 0; row < run->kernel_count; row++) {
        for (size_t i = 0; i < run->breakdown_count; i++) ms[i] = run->breakdowns[i].kernel_ms[row];
        run->kernels[row].median_ms = summarize(ms, run->breakdown_count).median;
    }
    for (int phase = 0; phase < RS_PHASE_COUNT; phase++) {
        for (size_t i = 0; i < run->breakdown_count; i++)
            ms[i] = run->breakdowns[i].phase_ms[phase];
        run->phase_ms[phase] = summarize(ms, run->breakdown_count).median;
    }
    run->noise = measure_noise(run, ms);
    free(ms);
    return record_summarize(run, 0, run->frame_count, &run->whole);
}
