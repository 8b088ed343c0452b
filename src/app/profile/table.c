/* The report for a terminal. */
#include <inttypes.h>
#include <string.h>

#include "app/profile/counters.h"
#include "app/profile/reports.h"

static const double MEBIBYTE = 1 << 20;

static void print_heading(const record *run) {
    const rs_view *view = &run->view;
    printf("%s: %" PRIu64 " triangles on %s\n", run->title, run->triangles,
           run->renderer.device.name);
    printf("%ux%u, samples %u, %s pass, %s camera, frames %zu\n", view->width, view->height,
           view->samples, view->pass == RS_PASS_FULL ? "full" : "visibility",
           run->opts->given[FLAG_ORBIT] ? "orbiting" : "still", run->frame_count);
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
    printf("\n%-20s%10s%10s\n", "ms", "median", "share");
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

void print_table(const record *run) {
    if (run->snapshot_count) putchar('\n');
    print_heading(run);
    print_frame(&run->whole.frame_ms);
    print_stages(run);
    print_counters(&run->work);
    print_costs(run);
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
