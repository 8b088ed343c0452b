#include "device/cpu/queue_writer.h"

#include "device/cpu/bands.h"
#include "kernels/core/atomics.h"

void rs_queue_writer_open(rs_queue_writer *box, const rs_frame *shared, rs_queue_writer_kind kind) {
    rs_frame *own = &box->frame;
    *own = *shared;
    box->shared = shared;
    box->kind = kind;
    box->counters = (rs_counters){0};
    own->counters = &box->counters;
    for (int queue = 0; queue < RS_QUEUE_COUNT; queue++) own->capacities[queue] = RS_WRITER_ENTRIES;
    if (kind == RS_WRITER_TRIANGLES) {
        for (int size = 0; size <= RS_QUEUE_HUGE; size++)
            own->triangles[size] = box->triangles[size];
        own->to_clip = box->to_clip;
        return;
    }
    for (int pass = 0; pass < RS_RENDER_PASSES; pass++) {
        if (pass <= RS_PASS_LATE) own->roots[pass] = box->roots[pass];
        own->clusters[pass] = box->clusters[pass];
        own->strokes[pass] = box->strokes[pass];
    }
}

typedef struct places {
    uint32_t first, end;
} places;

/* What does not fit is left out, and the frame is then drawn again with more room. */
static places append(const rs_frame *frame, rs_render_pass pass, rs_queue queue, void *to,
                     const void *from, uint64_t count, size_t size) {
    if (count == 0) return (places){0};
    const uint64_t capacity = frame->capacities[queue];
    const uint64_t first =
        __atomic_fetch_add(&frame->counters->lengths[pass][queue], count, __ATOMIC_RELAXED);
    if (first >= capacity) return (places){0};
    const uint64_t end = first + count < capacity ? first + count : capacity;
    memcpy((char *)to + first * size, from, (end - first) * size);
    return (places){(uint32_t)first, (uint32_t)end};
}

static void post_triangles(const rs_queue_writer *box, rs_render_pass pass) {
    const rs_frame *frame = box->shared;
    const uint64_t *lengths = box->counters.lengths[pass];
    for (int size = 0; size <= RS_QUEUE_HUGE; size++) {
        const places taken = append(frame, pass, RS_QUEUE_MEDIUM, frame->triangles[RS_QUEUE_MEDIUM],
                                    box->triangles[size], lengths[size], sizeof(rs_triangle));
        if (taken.end) rs_list_in_bands(frame, taken.first, taken.end);
    }
    append(frame, pass, RS_QUEUE_CLIP, frame->to_clip, box->to_clip, lengths[RS_QUEUE_CLIP],
           sizeof(rs_cluster_ref));
}

static void post_nodes(const rs_queue_writer *box, rs_render_pass pass) {
    const rs_frame *frame = box->shared;
    const uint64_t *lengths = box->counters.lengths[pass];
    if (pass <= RS_PASS_LATE)
        append(frame, pass, RS_QUEUE_ROOTS, frame->roots[pass], box->roots[pass],
               lengths[RS_QUEUE_ROOTS], sizeof(rs_subtree));
    append(frame, pass, RS_QUEUE_CLUSTERS, frame->clusters[pass], box->clusters[pass],
           lengths[RS_QUEUE_CLUSTERS], sizeof(rs_cluster_ref));
    append(frame, pass, RS_QUEUE_STROKES, frame->strokes[pass], box->strokes[pass],
           lengths[RS_QUEUE_STROKES], sizeof(rs_cluster_ref));
}

void rs_queue_writer_post(rs_queue_writer *box) {
    for (rs_render_pass pass = 0; pass < RS_RENDER_PASSES; pass++)
        (box->kind == RS_WRITER_TRIANGLES ? post_triangles : post_nodes)(box, pass);
    if (box->counters.hidden) rs_atomic_add(&box->shared->counters->hidden, box->counters.hidden);
    box->counters = (rs_counters){0};
}
