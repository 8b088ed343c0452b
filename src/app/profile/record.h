/* Everything that a run of the profiler measured. */
#ifndef RASTRUM_APP_PROFILE_RECORD_H
#define RASTRUM_APP_PROFILE_RECORD_H

#include "app/cli/options.h"
#include "app/profile/statistics.h"

enum { MAX_KERNELS = 32, MAX_FRAMES = 10000000 };

extern const char *const stage_names[RS_STAGE_COUNT];

/* A frame that ran with nothing between its kernels. */
typedef struct timed_frame {
    double start_ms; /* since the run began */
    double ms;
} timed_frame;

/* A frame drawn again from the same camera, with each kernel timed. */
typedef struct breakdown {
    size_t frame;
    double start_ms;
    float stage_ms[RS_STAGE_COUNT];
    float kernel_ms[MAX_KERNELS]; /* in the order of record.kernels */
} breakdown;

/* The launches of one name within a stage, added up. */
typedef struct kernel_row {
    const char *name;
    rs_stage stage;
    double median_ms;
} kernel_row;

/* Consecutive frames: the whole run, a snapshot, or a column of the plot. */
typedef struct span {
    size_t first, count;
    double start_ms;
    summary frame_ms;
    size_t breakdowns;               /* of its frames */
    double stage_ms[RS_STAGE_COUNT]; /* their medians */
} span;

typedef struct record {
    const options *opts;
    char *title; /* the files' names, as UTF-8 with no control characters */
    rs_view view;
    rs_renderer_info renderer;
    uint64_t triangles, host_peak_bytes;
    double load_ms, upload_ms, read_back_ms;
    bool interrupted;

    timed_frame *frames;
    breakdown *breakdowns; /* in the order of their frames */
    span *snapshots;
    size_t frame_count, breakdown_count, snapshot_count;
    kernel_row kernels[MAX_KERNELS];
    size_t kernel_count;
    span whole;
    rs_work work; /* the mean of a frame */
} record;

/* These report their failure. */
bool record_open(record *run, const options *opts);
bool record_add_frame(record *run, timed_frame frame);
bool record_add_breakdown(record *run, size_t frame, double start_ms,
                          const rs_frame_report *report);
bool record_add_snapshot(record *run); /* of the frames since the last */
bool record_summarize(const record *run, size_t first, size_t count, span *result);
bool record_finish(record *run); /* fills in `whole` and the kernels' medians */

void record_close(record *run);

#endif
