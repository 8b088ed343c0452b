#include "device/cpu/queue_writer.h"

#include "device/cpu/bands.h"

_Static_assert(sizeof(rs_subtree) == sizeof(rs_cluster_ref) &&
                   sizeof(rs_triangle) < (RS_WRITER_QUEUES - 1) * sizeof(rs_cluster_ref),
               "a writer's memory must hold the queues of any pass");

static void start(rs_queue_writer *writer, const rs_raster_args *raster) {
    writer->count = 0;
    writer->used = 0;
    writer->raster = raster;
}

static void redirect(rs_queue_writer *writer, rs_queue *queue, size_t entry_bytes) {
    struct rs_redirected *own = &writer->queues[writer->count++];
    *own = (struct rs_redirected){*queue, writer->memory + writer->used, entry_bytes, 0};
    *queue = (rs_queue){own->held, &own->length, RS_WRITER_ENTRIES};
    writer->used += RS_WRITER_ENTRIES * entry_bytes;
}

void rs_queue_writer_for_groups(rs_queue_writer *writer, rs_cull_args *own) {
    start(writer, NULL);
    redirect(writer, &own->roots, sizeof(rs_subtree));
}

void rs_queue_writer_for_cull(rs_queue_writer *writer, rs_cull_args *own) {
    start(writer, NULL);
    redirect(writer, &own->deferred, sizeof(rs_subtree));
    for (int pass = 0; pass < RS_RENDER_PASSES; pass++) {
        redirect(writer, &own->clusters[pass], sizeof(rs_cluster_ref));
        redirect(writer, &own->strokes[pass], sizeof(rs_cluster_ref));
    }
}

void rs_queue_writer_for_assembly(rs_queue_writer *writer, const rs_assembly_args *shared,
                                  rs_assembly_args *own) {
    start(writer, &shared->raster);
    rs_queue *triangles = own->raster.triangles;
    redirect(writer, &triangles[RS_SIZE_MEDIUM], sizeof(rs_triangle));
    triangles[RS_SIZE_LARGE] = triangles[RS_SIZE_HUGE] = triangles[RS_SIZE_MEDIUM];
    redirect(writer, &own->to_clip, sizeof(rs_cluster_ref));
}

/* What does not fit is left out, and the run is then done again with more room. */
void rs_queue_writer_flush(rs_queue_writer *writer) {
    for (uint32_t i = 0; i < writer->count; i++) {
        struct rs_redirected *own = &writer->queues[i];
        const uint64_t count = own->length, capacity = own->shared.capacity;
        own->length = 0;
        if (count == 0) continue;
        const uint64_t first = __atomic_fetch_add(own->shared.length, count, __ATOMIC_RELAXED);
        if (first >= capacity) continue;
        const uint64_t end = first + count < capacity ? first + count : capacity;
        memcpy((char *)own->shared.entries + first * own->entry_bytes, own->held,
               (end - first) * own->entry_bytes);
        if (i == 0 && writer->raster)
            rs_list_in_bands(writer->raster, (uint32_t)first, (uint32_t)end);
    }
}
