/* Everything that a run of the profiler measured. */
#ifndef RASTRUM_APP_PROFILE_RECORD_H
#define RASTRUM_APP_PROFILE_RECORD_H

#include <jansson.h>

#include "app/profile/causes.h"
#include "app/profile/change.h"
#include "app/scene/cameras.h"
#include "app/scene/moment.h"

enum { MAX_KERNELS = 64, MAX_FRAMES = 10000000 };

extern const char *const stage_names[RS_STAGE_COUNT];
extern const char *const phase_names[RS_PHASE_COUNT]; /* users know them as passes */
extern const char *const verdict_names[];

/* A frame that ran with nothing between its kernels. */
typedef struct timed_frame {
    double start_ms; /* since the run began */
    double ms;
} timed_frame;

/* A frame drawn again from the same camera, with each kernel timed. */
typedef struct breakdown {
    size_t frame;
    double start_ms;
    float stage_ms[RS_STAGE_COUNT], phase_ms[RS_PHASE_COUNT];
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

typedef struct worst_frame {
    size_t frame;
    rs_camera camera;
    moment at;
    uint32_t view; /* its number in the file of --views */
    char *flags;
    double phase_ms[RS_PHASE_COUNT],
        kernels_ms; /* when it was drawn again; the latter is their sum */
    rs_costs costs; /* zero if they did not fit in memory */
    ranking causes[CAUSE_KINDS];
    uint8_t *picture; /* RGBA, if a report shows it */
} worst_frame;

/* With a baseline. Without one it is zero. */
typedef struct comparison {
    change rows[4 + RS_STAGE_COUNT + RS_PHASE_COUNT]; /* the median frame is first */
    size_t count;
    double noise;        /* of both runs, as a share; NAN if this one is too short */
    json_t *differences; /* an array of printable strings, one for each condition that differs */
    bool past_threshold, regressed; /* the latter is also beyond the noise */
} comparison;

typedef struct record {
    const options *opts;
    const views_file *views;
    size_t wanted_frames;
    char *title; /* the files' names, as UTF-8 with no control characters */
    rs_view view;
    rs_renderer_info renderer;
    uint64_t triangles, lines, points, splats, host_peak_bytes;
    double load_ms, upload_ms, read_back_ms;
    bool interrupted;

    timed_frame *frames;
    breakdown *breakdowns; /* in the order of their frames */
    span *snapshots;
    size_t frame_count, breakdown_count, snapshot_count;
    kernel_row kernels[MAX_KERNELS];
    size_t kernel_count;
    span whole;
    double phase_ms[RS_PHASE_COUNT]; /* medians */
    double noise;                    /* see noise_of */
    rs_work work;                    /* the mean of a frame */
    worst_frame worst;
    comparison compared;
} record;

/* These report their failure. */
bool record_open(record *run, const options *opts, const views_file *views);
bool record_add_frame(record *run, timed_frame frame);
bool record_add_breakdown(record *run, size_t frame, double start_ms,
                          const rs_frame_report *report);
bool record_add_snapshot(record *run); /* of the frames since the last */
bool record_summarize(const record *run, size_t first, size_t count, span *result);
bool record_finish(record *run); /* fills in `whole`, the other medians and the noise */

void record_close(record *run);

#endif
