/* One triangle of a cluster, sent on its way: dropped, drawn on the spot, or queued. */
#ifndef RS_GEOMETRY_ASSEMBLE_H
#define RS_GEOMETRY_ASSEMBLE_H

#include "kernels/raster/small.h"

/* A veil refers to its triangle's place in a queue, so blended triangles are all queued. */
RS_SHARED void rs_send_triangle(const rs_frame *frame, rs_render_pass pass, rs_size size,
                                const rs_triangle *triangle) {
    if (size == RS_SIZE_TINY && pass != RS_PASS_BLENDED && !frame->queues_tiny) {
        rs_draw_small(frame, pass, triangle);
    } else {
        rs_queue_triangle(frame, pass, size, triangle);
    }
}

/* `vertices` are the cluster's, snapped, and `ref.slot` is the triangle. False if it is dropped, or
 * left to clipping. The face has no id yet. */
RS_SHARED bool rs_pick_face(const rs_frame *frame, rs_render_pass pass,
                            const rs_view_instance *view_instance, rs_cluster_ref ref,
                            const rs_vertex *vertices, rs_face *face) {
    const rs_cluster *cluster = ref.cluster;
    const int first = cluster->corners[0][ref.slot], second = cluster->corners[1][ref.slot];
    face->reversed = view_instance->mirrored;
    face->a = vertices[first];
    face->b = vertices[second];
    face->c = vertices[cluster->corners[2][ref.slot]];
    if (face->a.inside & face->b.inside & face->c.inside)
        return view_instance->two_sided | !rs_shows_back(face);
    uint32_t place;
    if (first != second && rs_queue_claim(frame, pass, RS_QUEUE_CLIP, &place))
        frame->to_clip[place] = ref;
    return false;
}

RS_SHARED void rs_send_face(const rs_frame *frame, rs_render_pass pass, const rs_face *face) {
    rs_triangle triangle;
    rs_size size;
    if (rs_set_up_face(frame, face, &triangle, &size) == RS_VISIBLE)
        rs_send_triangle(frame, pass, size, &triangle);
}

RS_SHARED void rs_assemble(const rs_frame *frame, rs_render_pass pass,
                           const rs_view_instance *view_instance, rs_cluster_ref ref,
                           const rs_vertex *vertices) {
    rs_face face;
    if (!rs_pick_face(frame, pass, view_instance, ref, vertices, &face)) return;
    face.id = view_instance->first_id + ref.cluster->triangles[ref.slot];
    rs_send_face(frame, pass, &face);
}

#endif
