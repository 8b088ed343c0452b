/* A frame's times, and counts of its work. rastrum.h includes this. */
#ifndef RASTRUM_TIMING_H
#define RASTRUM_TIMING_H

typedef enum rs_stage {
    RS_STAGE_GEOMETRY,
    RS_STAGE_RASTER,
    RS_STAGE_SHADE,
    RS_STAGE_ROP,
    RS_STAGE_COUNT
} rs_stage;

/* The passes of a frame, each of which goes through the stages. */
typedef enum rs_phase {
    RS_PHASE_OPAQUE,       /* with all culling, and the shading of masked surfaces too */
    RS_PHASE_MASKED,       /* the geometry and raster of alpha masks */
    RS_PHASE_TRANSPARENCY, /* its ROP stage shades and blends */
    RS_PHASE_SHADOWS,      /* fitting and drawing their maps */
    RS_PHASE_TRANSMISSION, /* drawing the picture behind transmissive materials */
    RS_PHASE_POSING,       /* skins and morph targets */
    RS_PHASE_SPLATS,       /* culling, binning and blending them */
    RS_PHASE_COUNT,
    RS_PHASE_CAPACITY = 12
} rs_phase;

typedef struct rs_phase_times {
    float ms[RS_PHASE_CAPACITY][RS_STAGE_COUNT];
} rs_phase_times;

typedef struct rs_kernel_time {
    const char *name; /* static; one that ran several times has their sum */
    rs_stage stage;
    float ms;
    uint64_t reserved[2];
} rs_kernel_time;

/* Of those submitted, each is culled for one cause, the first that applies, or is kept. */
typedef struct rs_tally {
    uint64_t submitted;
    uint64_t outside;     /* of the view */
    uint64_t facing_away; /* and one-sided */
    uint64_t no_sample;   /* too small or thin to hold one */
    uint64_t kept;
    uint64_t hidden; /* behind others */
    uint64_t reserved[2];
} rs_tally;

typedef struct rs_work {
    rs_tally clusters;
    rs_tally triangles; /* those of culled clusters count under the cluster's cause */
    /* The kept triangles: drawn by a thread, by a warp or by tiles, or cut at the near plane or
     * the guard band first. */
    uint64_t tiny, medium, large, clipped;
    uint64_t pixels_shaded;    /* that some triangle covers */
    uint64_t fragments_shaded; /* one for each triangle that is visible in each pixel */
    /* Lines and points are culled with their clusters, and are not among the triangles. */
    uint64_t lines_submitted, lines_kept, points_submitted, points_kept;
    uint64_t reserved[6];
} rs_work;

typedef struct rs_frame_report {
    double frame_ms; /* on the device, without upload or read-back; 0 after a GPU's async frame */
    /* With rs_view.time_kernels: every kernel, in order. They last until the next frame. */
    const rs_kernel_time *kernels;
    uint32_t kernel_count;
    rs_work work; /* with rs_view.count_work; of the colour, where that has a run of its own */
    const rs_phase_times *phases; /* the kernels' times again, by phase; they last as long */
    uint64_t reserved[12];
} rs_frame_report;

RS_API rs_frame_report rs_renderer_report(const rs_renderer *renderer); /* of the last frame */

#endif
