/* Median frame times, and how two rasterizers' pictures differ. */
#ifndef RS_BENCH_MEASURE_H
#define RS_BENCH_MEASURE_H

#include "peer.h"

enum { MAX_FRAMES = 1000, MAX_KERNELS = 64, MAX_VIEWS = 1024 };

/* To each side. Every jump is then too far for the last frame's depths to be of use, and the eye
 * stays in Sponza's nave. */
enum { SWING_DEGREES = 8 };

typedef struct frame_job {
    rs_renderer *renderer;
    rs_scene *scene;
    rs_view view;
    uint32_t frames; /* to time after warming up; fewer if they are slow */
    bool jitter;     /* the first instance moves a little in each frame */
    bool pans;       /* without an orbit, the eye still swings a little */
    bool orbit;      /* the eye goes around the target */
    bool frontal;    /* or rather swings from side to side */
    uint32_t views;  /* of a turntable, or 0 for the view's camera alone */
    uint32_t drawn;  /* so far */
} frame_job;

typedef struct kernel_medians {
    uint32_t count;
    const char *names[MAX_KERNELS];
    double ms[MAX_KERNELS];
} kernel_medians;

/* Counts of pixels. */
typedef struct disagreement {
    size_t coverage; /* that only one of the two covers */
    size_t triangle; /* that both cover, with different triangles */
    size_t allowed;  /* of `coverage`, that the peer's rounding of vertices explains */
} disagreement;

bool measure_rastrum(const frame_job *job, double *median_ms, rs_error *err);
bool measure_kernels(const frame_job *job, kernel_medians *medians, rs_error *err);

/* The renderer's counters for one frame, which is shaded so that its pixels are counted too. */
bool measure_work(const frame_job *job, rs_work *work, rs_error *err);

/* By the clock: how much longer a tiny frame takes when its environment is new to the renderer. */
bool measure_environment(const rs_renderer_desc *desc, const char *path, double *median_ms,
                         rs_error *err);

/* Loads the job into the peer, times it there, and compares the ids with rastrum's. */
bool measure_peer(const frame_job *job, const peer_driver *driver, void *peer, double *median_ms,
                  disagreement *differs, rs_error *err);

#endif
