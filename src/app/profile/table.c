/* The report for a terminal. */
#include <inttypes.h>
#include <string.h>

#include "app/profile/counters.h"
#include "app/profile/reports.h"

enum { SHOWN_CAUSES = 5 };

static void print_heading(const record *run) {
    printf("%s: ", run->title);
    print_primitives(stdout, run);
    printf(" on %s\n", run->renderer.device.name);
    print_settings(stdout, run);
    putchar('\n');
}

static void print_frame(const summary *frame) {
    printf("\n%-20s%10s%10s%10s%10s   within %g ms\n", "ms", "median", "p95", "p99", "max",
           FRAME_BUDGET_MS);
    printf("%-20s%10.3f%10.3f%10.3f%10.3f%16.1f%%\n", "frame", frame->median, frame->p95,
           frame->p99, frame->max, 100 * frame->within_budget);
}

static void print_stages(const record *run) {
    const double *stage_ms = run->whole.stage_ms;
    double total_ms = 0;
    for (int stage = 0; stage < RS_STAGE_COUNT; stage++) total_ms += stage_ms[stage];
    printf("\n%-20s%10s%10s\n", "stages, timed", "median", "share");
    for (rs_stage stage = 0; stage < RS_STAGE_COUNT; stage++) {
        printf("%-20s%10.3f%9.1f%%\n", stage_names[stage], stage_ms[stage],
               total_ms > 0 ? 100 * stage_ms[stage] / total_ms : 0);
        for (size_t i = 0; i < run->kernel_count; i++)
            if (run->kernels[i].stage == stage)
                printf("  %-18s%10.3f\n", run->kernels[i].name, run->kernels[i].median_ms);
    }
    printf("%-20s%10.3f\n", "all stages", total_ms);
}

static void print_counters(const rs_work *work) {
    printf("\n%-28s%12s\n", "work", "a frame");
    for (const counter *each = counters; each->key; each++) {
        if (!counter_is_shown(each, work)) continue;
        const bool opens_group = each == counters || strcmp(each->group, each[-1].group) != 0;
        printf("%-11s%-17s%12" PRIu64 "\n", opens_group ? each->group : "", each->label,
               counter_value(each, work));
    }
}

static void print_costs(const record *run) {
    printf("\n%-20s%10.3f ms\n", "load", run->load_ms);
    printf("%-20s%10.3f ms\n", "upload", run->upload_ms);
    if (run->view.pass == RS_PASS_FULL) printf("%-20s%10.3f ms\n", "read-back", run->read_back_ms);
    printf("%-20s%10.1f MiB\n", "peak device memory", (double)run->renderer.peak_bytes / MEBIBYTE);
    printf("%-20s%10.1f MiB\n", "peak host memory", (double)run->host_peak_bytes / MEBIBYTE);
}

static double percent_of(double ms, double total_ms) {
    return total_ms > 0 ? 100 * ms / total_ms : 0;
}

static void print_phases(const record *run) {
    double total_ms = 0;
    for (int phase = 0; phase < RS_PHASE_COUNT; phase++) total_ms += run->phase_ms[phase];
    printf("\n%-20s%10s%10s%14s\n", "passes, timed", "median", "share", "worst frame");
    for (int phase = 0; phase < RS_PHASE_COUNT; phase++)
        if (run->phase_ms[phase] > 0 || run->worst.phase_ms[phase] > 0)
            printf("%-20s%10.3f%9.1f%%%14.3f\n", phase_names[phase], run->phase_ms[phase],
                   percent_of(run->phase_ms[phase], total_ms), run->worst.phase_ms[phase]);
}

static const char *largest_part(const rs_cost *cost) {
    static const char *const names[] = {"geometry", "raster", "shade", "shadows", "transmission"};
    const double parts[] = {cost->geometry_ms, cost->raster_ms, cost->shade_ms, cost->shadows_ms,
                            cost->transmission_ms};
    size_t largest = 0;
    for (size_t i = 1; i < sizeof parts / sizeof *parts; i++)
        if (parts[i] > parts[largest]) largest = i;
    return names[largest];
}

static void print_causes(const record *run) {
    const worst_frame *worst = &run->worst;
    printf("\nThe worst frame: %s\n", worst->flags);
    print_worst(stdout, run);
    putchar('\n');
    for (cause_kind kind = 0; kind < CAUSE_KINDS; kind++) {
        const ranking *list = &worst->causes[kind];
        if (list->count)
            printf("\n%10s%8s  %-14sits costliest %s, estimated from counters\n", "ms", "share",
                   "mostly", cause_titles[kind]);
        for (size_t i = 0; i < list->count && i < SHOWN_CAUSES; i++) {
            const cause *item = &list->items[i];
            printf("%10.3f%7.1f%%  %-14s%s\n", item->cost.ms,
                   percent_of(item->cost.ms, worst->kernels_ms), largest_part(&item->cost),
                   item->label);
        }
    }
}

void print_comparison(FILE *out, const comparison *compared) {
    if (!compared->count) return;
    emit(out, "\n%-20s%10s%10s%10s\n", "ms", "baseline", "now", "change");
    for (const change *row = compared->rows; row < compared->rows + compared->count; row++) {
        const double ms = row->now_ms - row->before_ms;
        emit(out, "%-20s%10.3f%10.3f%+10.3f", row->name, row->before_ms, row->now_ms, ms);
        if (row->before_ms > 0) emit(out, "%+9.1f%%", 100 * ms / row->before_ms);
        if (row->verdict)
            emit(out, "%*s%s", row->before_ms > 0 ? 2 : 12, "", verdict_names[row->verdict]);
        emit(out, "\n");
    }
    print_noise(out, compared);
    emit(out, "\n");
    (void)fflush(out); /* so that the warnings follow it */
}

void print_table(const record *run) {
    if (run->snapshot_count) putchar('\n');
    print_heading(run);
    print_frame(&run->whole.frame_ms);
    print_stages(run);
    print_counters(&run->work);
    print_costs(run);
    print_phases(run);
    print_causes(run);
}

void print_latest_snapshot(const record *run) {
    if (run->snapshot_count == 1) {
        printf("%8s%9s%10s%10s%10s%10s", "from s", "frames", "median", "p95", "p99", "max");
        for (int stage = 0; stage < RS_STAGE_COUNT; stage++) printf("%10s", stage_names[stage]);
        putchar('\n');
    }
    const span *latest = &run->snapshots[run->snapshot_count - 1];
    const summary *frame = &latest->frame_ms;
    printf("%8.2f%9zu%10.3f%10.3f%10.3f%10.3f", latest->start_ms / 1e3, latest->count,
           frame->median, frame->p95, frame->p99, frame->max);
    for (int stage = 0; stage < RS_STAGE_COUNT; stage++) printf("%10.3f", latest->stage_ms[stage]);
    putchar('\n');
    (void)fflush(stdout); /* main checks the stream at the end */
}
