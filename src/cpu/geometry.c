/* The geometry stage on the CPU. */
#include "cpu/steps.h"

#include "geometry/stroke.h"

void rs_cpu_clear_row(void *run, size_t row) {
    const rs_frame *frame = ((const rs_cpu_run *)run)->frame;
    const uint64_t empty =
        rs_empty_key(frame, (uint32_t)row / (uint32_t)(frame->height * frame->samples));
    uint64_t *keys = frame->keys + row * (size_t)frame->width;
    for (int32_t x = 0; x < frame->width; x++) keys[x] = empty;
    if (frame->first_veils && row < (size_t)frame->height * frame->views)
        memset(frame->first_veils + row * (size_t)frame->width, 0,
               (size_t)frame->width * sizeof(uint32_t));
}

RS_SHARED void draw_cluster(const rs_frame *frame, rs_layer layer, rs_cluster_ref ref) {
    const rs_placement placement = frame->placements[ref.placement];
    const rs_cluster *cluster = ref.cluster;
    rs_vertex vertices[RS_CLUSTER_VERTICES];
    uint32_t cells[RS_CLUSTER_VERTICES];
    bool cells_fit = true;
    for (int i = 0; i < RS_CLUSTER_VERTICES; i++) {
        vertices[i] =
            rs_snap_vertex(frame, rs_project(&placement, rs_cluster_position(cluster, i)));
        cells[i] = rs_vertex_cell(frame, &vertices[i], &cells_fit);
    }
    for (ref.slot = 0; ref.slot < RS_CLUSTER_TRIANGLES; ref.slot++)
        if (!cells_fit || rs_cells_may_hold_sample(cells[cluster->corners[0][ref.slot]],
                                                   cells[cluster->corners[1][ref.slot]],
                                                   cells[cluster->corners[2][ref.slot]]))
            rs_assemble(frame, layer, &placement, ref, vertices);
}

RS_CPU_HOT static void draw_clusters(const rs_cpu_run *run, size_t batch) {
    const rs_frame frame = *run->frame; /* a copy, which writes to the keys cannot alias */
    for (size_t i = batch * RS_CPU_BATCH; i < rs_cpu_batch_end(run, batch); i++)
        RS_CALL_IN_LAYER(draw_cluster, &frame, run->layer, frame.clusters[run->layer][i]);
}

void rs_cpu_clusters(void *run, size_t batch) {
    draw_clusters(run, batch);
}

RS_CPU_HOT static void draw_strokes(const rs_cpu_run *run, size_t batch) {
    const rs_frame frame = *run->frame;
    for (size_t i = batch * RS_CPU_BATCH; i < rs_cpu_batch_end(run, batch); i++) {
        const rs_cluster_ref ref = frame.strokes[run->layer][i];
        for (uint32_t slot = 0; slot < ref.slot; slot++)
            RS_CALL_IN_LAYER(rs_draw_stroke, &frame, run->layer, &frame.placements[ref.placement],
                             ref.cluster, slot);
    }
}

void rs_cpu_strokes(void *run, size_t batch) {
    draw_strokes(run, batch);
}

void rs_cpu_clip(void *run, size_t batch) {
    const rs_cpu_run *step = run;
    for (size_t i = batch * RS_CPU_BATCH; i < rs_cpu_batch_end(run, batch); i++)
        rs_clip(step->frame, step->layer, step->frame->to_clip[i]);
}
