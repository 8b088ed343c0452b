#include "device/cpu/queue_writer.h"

#include "device/cpu/bands.h"
#include "kernels/core/atomics.h"

void rs_outbox_open(rs_outbox *box, const rs_frame *shared, rs_outbox_kind kind) {
    rs_frame *own = &box->frame;
    *own = *shared;
    box->shared = shared;
    box->kind = kind;
    box->counters = (rs_counters){0};
    own->counters = &box->counters;
    for (int queue = 0; queue < RS_QUEUE_COUNT; queue++) own->capacities[queue] = RS_OUTBOX_ENTRIES;
    if (kind == RS_OUTBOX_TRIANGLES) {
        for (int size = 0; size <= RS_QUEUE_HUGE; size++)
            own->triangles[size] = box->triangles[size];
        own->to_clip = box->to_clip;
        return;
    }
    for (int layer = 0; layer < RS_LAYER_COUNT; layer++) {
        if (layer <= RS_LAYER_LATE) own->seeds[layer] = box->seeds[layer];
        own->clusters[layer] = box->clusters[layer];
        own->strokes[layer] = box->strokes[layer];
    }
}

typedef struct places {
    uint32_t first, end;
} places;

/* What does not fit is left out, and the frame is then drawn again with more room. */
static places append(const rs_frame *frame, rs_layer layer, rs_queue queue, void *to,
                     const void *from, uint64_t count, size_t size) {
    if (count == 0) return (places){0};
    const uint64_t capacity = frame->capacities[queue];
    const uint64_t first =
        __atomic_fetch_add(&frame->counters->lengths[layer][queue], count, __ATOMIC_RELAXED);
    if (first >= capacity) return (places){0};
    const uint64_t end = first + count < capacity ? first + count : capacity;
    memcpy((char *)to + first * size, from, (end - first) * size);
    return (places){(uint32_t)first, (uint32_t)end};
}

static void post_triangles(const rs_outbox *box, rs_layer layer) {
    const rs_frame *frame = box->shared;
    const uint64_t *lengths = box->counters.lengths[layer];
    for (int size = 0; size <= RS_QUEUE_HUGE; size++) {
        const places taken =
            append(frame, layer, RS_QUEUE_MEDIUM, frame->triangles[RS_QUEUE_MEDIUM],
                   box->triangles[size], lengths[size], sizeof(rs_triangle));
        if (taken.end) rs_list_in_bands(frame, taken.first, taken.end);
    }
    append(frame, layer, RS_QUEUE_CLIP, frame->to_clip, box->to_clip, lengths[RS_QUEUE_CLIP],
           sizeof(rs_cluster_ref));
}

static void post_nodes(const rs_outbox *box, rs_layer layer) {
    const rs_frame *frame = box->shared;
    const uint64_t *lengths = box->counters.lengths[layer];
    if (layer <= RS_LAYER_LATE)
        append(frame, layer, RS_QUEUE_SEEDS, frame->seeds[layer], box->seeds[layer],
               lengths[RS_QUEUE_SEEDS], sizeof(rs_seed));
    append(frame, layer, RS_QUEUE_CLUSTERS, frame->clusters[layer], box->clusters[layer],
           lengths[RS_QUEUE_CLUSTERS], sizeof(rs_cluster_ref));
    append(frame, layer, RS_QUEUE_STROKES, frame->strokes[layer], box->strokes[layer],
           lengths[RS_QUEUE_STROKES], sizeof(rs_cluster_ref));
}

void rs_outbox_post(rs_outbox *box) {
    for (rs_layer layer = 0; layer < RS_LAYER_COUNT; layer++)
        (box->kind == RS_OUTBOX_TRIANGLES ? post_triangles : post_nodes)(box, layer);
    if (box->counters.hidden) rs_accumulate(&box->shared->counters->hidden, box->counters.hidden);
    box->counters = (rs_counters){0};
}
