/* Queues of a thread's own. The stage maths claims entries one at a time, and cores that did so on
 * one counter would spend their time passing its cache line around. So a task redirects the queues
 * in its copy of the arguments to these, and appends their entries in bulk. */
#ifndef RS_DEVICE_CPU_QUEUE_WRITER_H
#define RS_DEVICE_CPU_QUEUE_WRITER_H

#include "kernels/geometry/geometry.h"

enum {
    /* The most that may be queued between two calls of rs_queue_writer_make_room: two triangles for
     * each stroke of a cluster. */
    RS_WRITER_BURST = 2 * RS_CLUSTER_TRIANGLES,
    RS_WRITER_ENTRIES = RS_WRITER_BURST + 128,
    RS_WRITER_QUEUES = 2 * RS_RENDER_PASSES + 1
};

typedef struct rs_queue_writer {
    struct rs_redirected {
        rs_queue shared;
        uint8_t *held;
        size_t entry_bytes;
        uint64_t length;
    } queues[RS_WRITER_QUEUES];
    uint32_t count;
    const rs_raster_args *raster; /* unless NULL, the first queue is its triangles */
    size_t used;
    _Alignas(
        16) uint8_t memory[(size_t)RS_WRITER_QUEUES * RS_WRITER_ENTRIES * sizeof(rs_cluster_ref)];
} rs_queue_writer;

/* These start a writer, and redirect the queues that a pass fills. `shared` must outlast it. */
void rs_queue_writer_for_groups(rs_queue_writer *writer, rs_cull_args *own);
void rs_queue_writer_for_cull(rs_queue_writer *writer, rs_cull_args *own);
void rs_queue_writer_for_assembly(rs_queue_writer *writer, const rs_assembly_args *shared,
                                  rs_assembly_args *own);

/* Empties it into the shared queues. A task ends with this. */
void rs_queue_writer_flush(rs_queue_writer *writer);

static inline void rs_queue_writer_make_room(rs_queue_writer *writer) {
    uint64_t held = 0;
    for (uint32_t i = 0; i < writer->count; i++) held += writer->queues[i].length;
    if (held > RS_WRITER_ENTRIES - RS_WRITER_BURST) rs_queue_writer_flush(writer);
}

#endif
