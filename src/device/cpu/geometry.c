/* The geometry stage on the CPU, from the clusters on. */
#include "device/cpu/passes.h"
#include "device/cpu/queue_writer.h"
#include "kernels/geometry/stroke.h"

enum { CACHE_LINE = 64 };

/* Returns whether the cells describe every vertex. */
RS_SHARED bool snap_vertices(const rs_target *target, bool perspective,
                             const rs_view_instance *view_instance, const rs_cluster *cluster,
                             rs_vertex *vertices, uint32_t *cells) {
    uint32_t misfits = 0;
    RS_IN_LANES
    for (int i = 0; i < RS_CLUSTER_VERTICES; i++) {
        const rs_vertex vertex = rs_snap_in(
            target, perspective, rs_project(view_instance, rs_cluster_position(cluster, i)));
        cells[i] = rs_vertex_cell(target, &vertex);
        misfits |= (uint32_t)!vertex.inside | rs_off_center(target, &vertex) >> RS_CENTRAL_BITS;
        vertices[i] = vertex;
    }
    return !misfits;
}

/* Without a branch, which would go either way at random. Returns the number of survivors. */
RS_SHARED uint32_t cull_triangles(const rs_cluster *cluster, const uint32_t *cells, bool cells_fit,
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

RS_SHARED void draw_cluster(const rs_assembly_args *assembly, rs_render_pass pass,
                            rs_cluster_ref ref) {
    const rs_target *target = &assembly->raster.target;
    const rs_view_instance instance = assembly->draw.view_instances[ref.view_instance];
    rs_vertex vertices[RS_CLUSTER_VERTICES];
    uint32_t cells[RS_CLUSTER_VERTICES];
    uint8_t survivors[RS_CLUSTER_TRIANGLES];
    /* Each copy knows its projection, and so is vectorised. */
    const bool cells_fit =
        target->perspective ? snap_vertices(target, true, &instance, ref.cluster, vertices, cells)
                            : snap_vertices(target, false, &instance, ref.cluster, vertices, cells);
    const uint32_t count = cull_triangles(ref.cluster, cells, cells_fit, survivors);
    for (uint32_t i = 0; i < count; i++) {
        ref.slot = survivors[i];
        rs_assemble(assembly, pass, &instance, ref, vertices);
    }
}

RS_SHARED void prefetch(const rs_cluster *cluster) {
    for (size_t byte = 0; byte < sizeof *cluster; byte += CACHE_LINE)
        __builtin_prefetch((const char *)cluster + byte);
}

/* Calls function(assembly, pass, ...) with the pass as a constant, which selects its variant. */
#define CALL_VARIANT(function, assembly, ...)                                                      \
    ((assembly)->pass == RS_PASS_BLENDED  ? function(assembly, RS_PASS_BLENDED, __VA_ARGS__)       \
     : (assembly)->pass == RS_PASS_MASKED ? function(assembly, RS_PASS_MASKED, __VA_ARGS__)        \
                                          : function(assembly, RS_PASS_OPAQUE, __VA_ARGS__))

RS_CPU_HOT static void draw_clusters(const void *arguments, uint32_t first, uint32_t end) {
    rs_assembly_args assembly = *(const rs_assembly_args *)arguments;
    const rs_cluster_ref *queue = assembly.clusters.entries;
    rs_queue_writer writer;
    rs_queue_writer_for_assembly(&writer, arguments, &assembly);
    for (uint32_t i = first; i < end; i++) {
        if (i + 1 < end) prefetch(queue[i + 1].cluster);
        CALL_VARIANT(draw_cluster, &assembly, queue[i]);
        rs_queue_writer_make_room(&writer);
    }
    rs_queue_writer_flush(&writer);
}

RS_CPU_HOT static void draw_strokes(const void *arguments, uint32_t first, uint32_t end) {
    rs_assembly_args assembly = *(const rs_assembly_args *)arguments;
    rs_queue_writer writer;
    rs_queue_writer_for_assembly(&writer, arguments, &assembly);
    for (uint32_t i = first; i < end; i++) {
        const rs_cluster_ref ref = ((const rs_cluster_ref *)assembly.strokes.entries)[i];
        for (uint32_t slot = 0; slot < ref.slot; slot++)
            CALL_VARIANT(rs_draw_stroke, &assembly,
                         &assembly.draw.view_instances[ref.view_instance], ref.cluster, slot);
        rs_queue_writer_make_room(&writer);
    }
    rs_queue_writer_flush(&writer);
}

static void clip(const void *arguments, uint32_t first, uint32_t end) {
    rs_assembly_args assembly = *(const rs_assembly_args *)arguments;
    const rs_cluster_ref *queue = assembly.to_clip.entries;
    rs_queue_writer writer;
    rs_queue_writer_for_assembly(&writer, arguments, &assembly);
    for (uint32_t i = first; i < end; i++) {
        rs_clip(&assembly, queue[i]);
        rs_queue_writer_make_room(&writer);
    }
    rs_queue_writer_flush(&writer);
}

void rs_cpu_clusters(rs_cpu_threads *threads, const void *arguments) {
    const rs_assembly_args *assembly = arguments;
    rs_cpu_for(threads, draw_clusters, assembly, rs_queue_length(&assembly->clusters), RS_FEW);
}

void rs_cpu_strokes(rs_cpu_threads *threads, const void *arguments) {
    const rs_assembly_args *assembly = arguments;
    rs_cpu_for(threads, draw_strokes, assembly, rs_queue_length(&assembly->strokes), RS_FEW);
}

void rs_cpu_clip(rs_cpu_threads *threads, const void *arguments) {
    const rs_assembly_args *assembly = arguments;
    rs_cpu_for(threads, clip, assembly, rs_queue_length(&assembly->to_clip), RS_MANY);
}
