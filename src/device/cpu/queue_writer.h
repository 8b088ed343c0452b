/* Queues of a thread's own. The stage maths claims a queue's places one at a time, and cores that
 * did so on one counter would spend their time passing its cache line around. So a task works on a
 * copy of the frame whose queues are these, and posts their entries in bulk. */
#ifndef RS_DEVICE_CPU_QUEUE_WRITER_H
#define RS_DEVICE_CPU_QUEUE_WRITER_H

#include "kernels/core/frame.h"

enum {
    /* The most that may be queued between two calls of rs_outbox_make_room: two triangles for each
     * stroke of a cluster. */
    RS_OUTBOX_BURST = 2 * RS_CLUSTER_TRIANGLES,
    RS_OUTBOX_ENTRIES = RS_OUTBOX_BURST + 128
};

typedef enum rs_outbox_kind { RS_OUTBOX_NODES, RS_OUTBOX_TRIANGLES } rs_outbox_kind;

typedef struct rs_outbox {
    rs_frame frame; /* to give to the stage maths */
    const rs_frame *shared;
    rs_outbox_kind kind;
    rs_counters counters;
    union {
        struct {
            rs_seed seeds[RS_LAYER_LATE + 1][RS_OUTBOX_ENTRIES];
            rs_cluster_ref clusters[RS_LAYER_COUNT][RS_OUTBOX_ENTRIES];
            rs_cluster_ref strokes[RS_LAYER_COUNT][RS_OUTBOX_ENTRIES];
        };
        struct {
            rs_triangle triangles[RS_QUEUE_HUGE + 1][RS_OUTBOX_ENTRIES];
            rs_cluster_ref to_clip[RS_OUTBOX_ENTRIES];
        };
    };
} rs_outbox;

void rs_outbox_open(rs_outbox *box, const rs_frame *shared, rs_outbox_kind kind);

/* Empties it into the shared queues. A task ends with this. */
void rs_outbox_post(rs_outbox *box);

static inline void rs_outbox_make_room(rs_outbox *box) {
    uint64_t held = 0;
    for (int layer = 0; layer < RS_LAYER_COUNT; layer++)
        for (int queue = 0; queue < RS_QUEUE_COUNT; queue++)
            held += box->counters.lengths[layer][queue];
    if (held > RS_OUTBOX_ENTRIES - RS_OUTBOX_BURST) rs_outbox_post(box);
}

#endif
