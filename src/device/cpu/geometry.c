/* The geometry stage on the CPU. */
#include "device/cpu/queue_writer.h"
#include "device/cpu/steps.h"
#include "kernels/geometry/stroke.h"

enum { CACHE_LINE = 64 };

/* Returns whether the cells describe every vertex. */
RS_SHARED bool snap_vertices(const rs_frame *frame, bool perspective,
                             const rs_view_instance *view_instance, const rs_cluster *cluster,
                             rs_vertex *vertices, uint32_t *cells) {
    uint32_t misfits = 0;
    RS_IN_LANES
    for (int i = 0; i < RS_CLUSTER_VERTICES; i++) {
        const rs_vertex vertex = rs_snap_in(
            frame, perspective, rs_project(view_instance, rs_cluster_position(cluster, i)));
        cells[i] = rs_vertex_cell(frame, &vertex);
        misfits |= (uint32_t)!vertex.inside | rs_off_center(frame, &vertex) >> RS_CENTRAL_BITS;
        vertices[i] = vertex;
    }
    return !misfits;
}

/* Without a branch, which would go either way at random. Returns the number of survivors. */
RS_SHARED uint32_t sift_triangles(const rs_cluster *cluster, const uint32_t *cells, bool cells_fit,
                                  uint8_t *survivors) {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < RS_CLUSTER_TRIANGLES; slot++) {
        survivors[count] = (uint8_t)slot;
        count += rs_cells_may_hold_sample(cells[cluster->corners[0][slot]],
                                          cells[cluster->corners[1][slot]],
                                          cells[cluster->corners[2][slot]]) |
                 !cells_fit;
    }
    return count;
}

RS_SHARED void draw_cluster(const rs_frame *frame, rs_render_pass pass, rs_cluster_ref ref) {
    const rs_view_instance view_instance = frame->view_instances[ref.view_instance];
    rs_vertex vertices[RS_CLUSTER_VERTICES];
    uint32_t cells[RS_CLUSTER_VERTICES];
    uint8_t survivors[RS_CLUSTER_TRIANGLES];
    /* Each copy knows its projection, and so is vectorised. */
    const bool cells_fit =
        frame->perspective
            ? snap_vertices(frame, true, &view_instance, ref.cluster, vertices, cells)
            : snap_vertices(frame, false, &view_instance, ref.cluster, vertices, cells);
    const uint32_t count = sift_triangles(ref.cluster, cells, cells_fit, survivors);
    for (uint32_t i = 0; i < count; i++) {
        ref.slot = survivors[i];
        rs_assemble(frame, pass, &view_instance, ref, vertices);
    }
}

RS_SHARED void prefetch(const rs_cluster *cluster) {
    for (size_t byte = 0; byte < sizeof *cluster; byte += CACHE_LINE)
        __builtin_prefetch((const char *)cluster + byte);
}

RS_CPU_HOT static void draw_clusters(const rs_cpu_run *run, uint32_t first, uint32_t end) {
    const rs_cluster_ref *queue = run->frame->clusters[run->pass];
    rs_queue_writer box;
    rs_queue_writer_open(&box, run->frame, RS_WRITER_TRIANGLES);
    for (uint32_t i = first; i < end; i++) {
        if (i + 1 < end) prefetch(queue[i + 1].cluster);
        RS_CALL_IN_LAYER(draw_cluster, &box.frame, run->pass, queue[i]);
        rs_queue_writer_make_room(&box);
    }
    rs_queue_writer_post(&box);
}

void rs_cpu_clusters(const void *run, uint32_t first, uint32_t end) {
    draw_clusters(run, first, end);
}

RS_CPU_HOT static void draw_strokes(const rs_cpu_run *run, uint32_t first, uint32_t end) {
    rs_queue_writer box;
    rs_queue_writer_open(&box, run->frame, RS_WRITER_TRIANGLES);
    for (uint32_t i = first; i < end; i++) {
        const rs_cluster_ref ref = run->frame->strokes[run->pass][i];
        for (uint32_t slot = 0; slot < ref.slot; slot++)
            RS_CALL_IN_LAYER(rs_draw_stroke, &box.frame, run->pass,
                             &box.frame.view_instances[ref.view_instance], ref.cluster, slot);
        rs_queue_writer_make_room(&box);
    }
    rs_queue_writer_post(&box);
}

void rs_cpu_strokes(const void *run, uint32_t first, uint32_t end) {
    draw_strokes(run, first, end);
}

void rs_cpu_clip(const void *run, uint32_t first, uint32_t end) {
    const rs_cpu_run *step = run;
    rs_queue_writer box;
    rs_queue_writer_open(&box, step->frame, RS_WRITER_TRIANGLES);
    for (uint32_t i = first; i < end; i++) {
        rs_clip(&box.frame, step->pass, step->frame->to_clip[i]);
        rs_queue_writer_make_room(&box);
    }
    rs_queue_writer_post(&box);
}
