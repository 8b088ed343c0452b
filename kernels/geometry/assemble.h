/* One triangle of a cluster, sent on its way: dropped, drawn on the spot, or queued. */
#ifndef RS_GEOMETRY_ASSEMBLE_H
#define RS_GEOMETRY_ASSEMBLE_H

#include "raster/small.h"

/* A veil refers to its triangle's place in a queue, so blended triangles are all queued. */
RS_SHARED void rs_send_triangle(const rs_frame *frame, rs_layer layer, rs_size size,
                                const rs_triangle *triangle) {
    if (size == RS_SIZE_TINY && layer != RS_LAYER_BLENDED) {
        rs_draw_small(frame, layer, triangle);
    } else {
        rs_queue_triangle(frame, layer, size, triangle);
    }
}

/* `vertices` are the cluster's, snapped, and `ref.slot` is the triangle. */
RS_SHARED void rs_assemble(const rs_frame *frame, rs_layer layer, const rs_placement *placement,
                           rs_cluster_ref ref, const rs_vertex *vertices) {
    const rs_cluster *cluster = ref.cluster;
    const uint64_t id = placement->first_id + cluster->triangles[ref.slot];
    const int first = cluster->corners[0][ref.slot], second = cluster->corners[1][ref.slot];
    const rs_vertex a = vertices[first], b = vertices[second];
    const rs_vertex c = vertices[cluster->corners[2][ref.slot]];
    if (!(a.inside & b.inside & c.inside)) {
        uint32_t place;
        if (first != second && rs_queue_claim(frame, layer, RS_QUEUE_CLIP, &place))
            frame->to_clip[place] = ref;
        return;
    }

    rs_triangle triangle;
    rs_size size;
    if (rs_set_up(frame, a, b, c, placement->mirrored, placement->two_sided, id, &triangle,
                  &size) != RS_FATE_KEPT)
        return;
    rs_send_triangle(frame, layer, size, &triangle);
}

#endif
