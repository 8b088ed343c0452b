/* Primitive assembly: one triangle of a cluster is dropped, drawn on the spot, clipped or queued.
 * `pass` is a constant, which selects a variant. The late pass uses the opaque one's. */
#ifndef RS_GEOMETRY_ASSEMBLE_H
#define RS_GEOMETRY_ASSEMBLE_H

#include "kernels/geometry/geometry.h"
#include "kernels/material/alpha_test.h"
#include "kernels/raster/clip.h"
#include "kernels/raster/small.h"

RS_SHARED rs_vec3 rs_project_corner(const rs_view_instance *instance, const rs_cluster *cluster,
                                    uint32_t slot, int corner) {
    return rs_project(instance, rs_cluster_position(cluster, cluster->corners[corner][slot]));
}

/* Blended triangles are all binned, whatever their size. */
RS_SHARED rs_size rs_queue_for(rs_render_pass pass, rs_size size) {
    return pass == RS_PASS_BLENDED ? RS_SIZE_LARGE : size;
}

RS_SHARED void rs_queue_in_pass(const rs_raster_args *raster, rs_render_pass pass, rs_size size,
                                const rs_triangle *triangle) {
    (void)rs_queue_triangle(raster, rs_queue_for(pass, size), triangle);
}

RS_SHARED void rs_send_triangle(const rs_assembly_args *assembly, rs_render_pass pass, rs_size size,
                                const rs_triangle *triangle) {
    const rs_raster_args *raster = &assembly->raster;
    if (size != RS_SIZE_TINY || pass == RS_PASS_BLENDED || raster->queues_tiny) {
        rs_queue_in_pass(raster, pass, size, triangle);
    } else if (pass == RS_PASS_MASKED) {
        rs_mask mask;
        rs_mask_load(&assembly->draw, triangle->tag, &mask);
        rs_draw_small(raster, rs_mask_keeps, &mask, triangle);
    } else {
        rs_draw_small(raster, NULL, NULL, triangle);
    }
}

/* `corners` and `vertices` are the cluster's, the latter snapped, and `ref.slot` is the triangle.
 * False if it is dropped, or left to the clip pass. The face has no id yet. */
RS_SHARED bool rs_pick_face(const rs_assembly_args *assembly, const rs_view_instance *instance,
                            rs_cluster_ref ref, const uint8_t (*corners)[RS_CLUSTER_TRIANGLES],
                            const rs_vertex *vertices, rs_face *face) {
    const int first = corners[0][ref.slot], second = corners[1][ref.slot];
    face->reversed = instance->mirrored;
    face->a = vertices[first];
    face->b = vertices[second];
    face->c = vertices[corners[2][ref.slot]];
    if (face->a.inside & face->b.inside & face->c.inside)
        return instance->two_sided | !rs_shows_back(face);
    uint32_t index;
    if (first != second && rs_queue_claim(&assembly->to_clip, &index))
        ((rs_cluster_ref *)assembly->to_clip.entries)[index] = ref;
    return false;
}

RS_SHARED void rs_assemble(const rs_assembly_args *assembly, rs_render_pass pass,
                           const rs_view_instance *instance, rs_cluster_ref ref,
                           const rs_vertex *vertices) {
    rs_face face;
    if (!rs_pick_face(assembly, instance, ref, ref.cluster->corners, vertices, &face)) return;
    face.id = instance->first_id + rs_triangle_in_slot(ref.cluster, instance->packed, ref.slot);
    rs_triangle triangle;
    rs_size size;
    if (rs_set_up_face(&assembly->raster, &face, &triangle, &size) == RS_VISIBLE)
        rs_send_triangle(assembly, pass, size, &triangle);
}

/* Clips a triangle and queues the pieces, which keep its id. */
RS_SHARED void rs_clip(const rs_assembly_args *assembly, rs_cluster_ref ref) {
    const rs_raster_args *raster = &assembly->raster;
    const rs_view_instance *instance = &assembly->draw.view_instances[ref.view_instance];
    rs_vec3 corners[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++) corners[i] = rs_project_corner(instance, ref.cluster, ref.slot, i);
    rs_polygon polygon;
    rs_clip_triangle(&raster->target, corners, instance->mirrored, &polygon);
    const uint64_t id =
        instance->first_id + rs_triangle_in_slot(ref.cluster, instance->packed, ref.slot);
    for (int i = 2; i < polygon.count; i++) {
        const rs_face face = rs_fan_face(&polygon, i, id);
        rs_triangle piece;
        rs_size size;
        if (rs_set_up(raster, &face, instance->two_sided, &piece, &size) == RS_VISIBLE)
            rs_queue_in_pass(raster, assembly->pass, size, &piece);
    }
}

#endif
