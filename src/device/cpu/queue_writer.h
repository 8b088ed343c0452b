/* Queues of a thread's own. The stage maths claims a queue's places one at a time, and cores that
 * did so on one counter would spend their time passing its cache line around. So a task works on a
 * copy of the frame whose queues are these, and posts their entries in bulk. */
#ifndef RS_DEVICE_CPU_QUEUE_WRITER_H
#define RS_DEVICE_CPU_QUEUE_WRITER_H

#include "kernels/core/frame.h"

enum {
    /* The most that may be queued between two calls of rs_queue_writer_make_room: two triangles for
     * each stroke of a cluster. */
    RS_WRITER_BURST = 2 * RS_CLUSTER_TRIANGLES,
    RS_WRITER_ENTRIES = RS_WRITER_BURST + 128
};

typedef enum rs_queue_writer_kind { RS_WRITER_NODES, RS_WRITER_TRIANGLES } rs_queue_writer_kind;

typedef struct rs_queue_writer {
    rs_frame frame; /* to give to the stage maths */
    const rs_frame *shared;
    rs_queue_writer_kind kind;
    rs_counters counters;
    union {
        struct {
            rs_subtree roots[RS_PASS_LATE + 1][RS_WRITER_ENTRIES];
            rs_cluster_ref clusters[RS_RENDER_PASSES][RS_WRITER_ENTRIES];
            rs_cluster_ref strokes[RS_RENDER_PASSES][RS_WRITER_ENTRIES];
        };
        struct {
            rs_triangle triangles[RS_QUEUE_HUGE + 1][RS_WRITER_ENTRIES];
            rs_cluster_ref to_clip[RS_WRITER_ENTRIES];
        };
    };
} rs_queue_writer;

void rs_queue_writer_open(rs_queue_writer *box, const rs_frame *shared, rs_queue_writer_kind kind);

/* Empties it into the shared queues. A task ends with this. */
void rs_queue_writer_post(rs_queue_writer *box);

static inline void rs_queue_writer_make_room(rs_queue_writer *box) {
    uint64_t held = 0;
    for (int pass = 0; pass < RS_RENDER_PASSES; pass++)
        for (int queue = 0; queue < RS_QUEUE_COUNT; queue++)
            held += box->counters.lengths[pass][queue];
    if (held > RS_WRITER_ENTRIES - RS_WRITER_BURST) rs_queue_writer_post(box);
}

#endif
