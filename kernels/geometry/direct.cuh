/* The direct path: from the scene to the triangles of a few pixels, with no queue. It is slow, and
 * is taken only in a run whose queues overflowed. Its triangles are the queues' own, to the bit. */
#ifndef RS_GEOMETRY_DIRECT_CUH
#define RS_GEOMETRY_DIRECT_CUH

#include "kernels/core/kernel.cuh"
#include "kernels/geometry/group.h"
#include "kernels/geometry/lens/assemble.h"
#include "kernels/geometry/stroke.h"
#include "kernels/geometry/traverse.h"

/* What to look for. */
struct rs_region {
    rs_rect pixels;
    uint32_t view;
    uint32_t passes; /* a mask of rs_render_pass; the late pass counts as the opaque one */
};

/* Whether any queue overflowed. All lanes call it together. */
RS_SHARED bool rs_overflowed(const rs_counters *counters,
                             const uint32_t capacities[RS_QUEUE_KINDS]) {
    static_assert(RS_RENDER_PASSES * RS_QUEUE_KINDS <= RS_WARP, "a lane reads each length");
    const uint32_t pass = rs_lane() / RS_QUEUE_KINDS, kind = rs_lane() % RS_QUEUE_KINDS;
    return __any_sync(RS_ALL_LANES,
                      pass < RS_RENDER_PASSES && counters->lengths[pass][kind] > capacities[kind]);
}

RS_SHARED bool rs_touches(const rs_region *region, rs_rect pixels) {
    return !rs_rect_is_empty(rs_rect_overlap(pixels, region->pixels));
}

RS_SHARED bool rs_node_touches(const rs_cull_args *cull, const rs_region *region, rs_subtree node) {
    const rs_view_instance *instance = &cull->draw.view_instances[node.view_instance];
    rs_screen_box outline;
    return region->passes >> instance->pass & 1 &&
           rs_cull_subtree(cull, RS_PASS_LATE, instance, node, &outline) == RS_VISIBLE &&
           rs_touches(region, rs_pixels_of_box(&cull->draw.target, &outline));
}

/* A view's subtrees are the fixed roots, and then the whole BVH of each member of a group. */
RS_SHARED uint32_t rs_subtrees_of_view(const rs_scene_tables *scene) {
    return scene->root_count + scene->member_count;
}

RS_SHARED rs_subtree rs_subtree_of_view(const rs_draw *draw, uint32_t view, uint32_t index) {
    const rs_scene_tables *scene = &draw->scene;
    if (index < scene->root_count) return rs_fixed_root(draw, view, index);
    rs_subtree root = rs_member_root(draw, view, scene->members[index - scene->root_count]);
    root.level = root.bvh->levels - 1;
    return root;
}

/* The members of a culled group were never set up, so their group is tested first. */
RS_SHARED bool rs_subtree_touches(const rs_cull_args *cull, const rs_region *region,
                                  uint32_t index) {
    const rs_scene_tables *scene = &cull->draw.scene;
    const uint32_t group = (index - scene->root_count) / RS_GROUP;
    return (index < scene->root_count ||
            rs_touches(region, cull->group_bounds[region->view * scene->group_count + group])) &&
           rs_node_touches(cull, region, rs_subtree_of_view(&cull->draw, region->view, index));
}

/* Calls `take` with each triangle, or piece of one, that a slot of a cluster gives. */
template <typename sink>
RS_SHARED void rs_triangles_of_slot(const rs_cull_args *cull, const rs_raster_args *raster,
                                    const rs_view_instance *instance, const rs_cluster *cluster,
                                    uint32_t slot, sink take) {
    const rs_target *target = &raster->target;
    const uint64_t id = instance->first_id + rs_triangle_in_slot(cluster, instance->packed, slot);
    const bool is_stroke = instance->primitive != RS_PRIMITIVE_TRIANGLE;
    rs_quad quad;
    rs_polygon polygon;
    if (is_stroke) {
        polygon.count =
            rs_quad_of_stroke(target, &cull->state, instance, cluster, slot, &quad) ? 4 : 0;
    } else {
        rs_vec3 corners[3];
        polygon.count = 3;
        polygon.reversed = instance->mirrored;
        bool inside = true;
        for (int i = 0; i < 3; i++) {
            corners[i] = rs_project_corner(instance, cluster, slot, i);
            polygon.vertices[i] = rs_snap_vertex(target, corners[i]);
            inside &= polygon.vertices[i].inside;
        }
        if (!inside) rs_clip_triangle(target, corners, instance->mirrored, &polygon);
    }
    RS_ROLLED
    for (int i = 2; i < polygon.count; i++) {
        const rs_face face = is_stroke ? rs_face{} : rs_fan_face(&polygon, i, id);
        rs_triangle triangle;
        rs_size size;
        if (is_stroke
                ? rs_set_up_half(raster, &quad, i - 2, id, &triangle, &size)
                : rs_set_up(raster, &face, instance->two_sided, &triangle, &size) == RS_VISIBLE)
            take(&triangle, (rs_render_pass)instance->pass);
    }
}

/* The same through a lens, where a slot gives one entry. */
template <typename sink>
RS_SHARED void rs_entry_of_slot(const rs_cull_args *cull, const rs_raster_args *raster,
                                const rs_view_instance *instance, rs_cluster_ref ref, uint32_t slot,
                                sink take) {
    rs_view_shape shape;
    rs_size size;
    ref.slot = slot;
    if (rs_set_up_slot(raster, &cull->state, instance, ref, &shape, &size) != RS_VISIBLE) return;
    const rs_triangle entry = rs_entry_for(&shape, ref);
    take(&entry, (rs_render_pass)instance->pass);
}

/* False if a triangle, or a lens's entry, has no sample in a region, which is a block of `level`.
 */
RS_SHARED bool rs_may_show_in(const rs_cull_args *cull, const rs_triangle *triangle,
                              const rs_region *region, rs_cone_level level) {
    const rs_target *target = &cull->draw.target;
    if (!rs_has_lens(target)) return rs_may_cover(triangle, region->pixels);
    const rs_view_shape shape = rs_shape_of_entry(&cull->draw, &cull->state, triangle);
    const rs_silhouette silhouette = rs_silhouette_of(target, &shape);
    return rs_meets_pixels(target, &silhouette, region->view, level, region->pixels);
}

/* Calls `take` with the triangles of each cluster of a subtree that touches the region. */
template <typename sink>
RS_SHARED void rs_triangles_of_subtree(const rs_cull_args *cull, const rs_raster_args *raster,
                                       const rs_region *region, uint32_t index, sink take) {
    const rs_subtree root = rs_subtree_of_view(&cull->draw, region->view, index);
    const rs_view_instance *instance = &cull->draw.view_instances[root.view_instance];
    rs_subtree node = root;
    bool touches;
    do {
        touches = rs_node_touches(cull, region, node);
        const uint32_t slots = touches && node.level == 0 ? rs_slots_in_use(node) : 0;
        RS_ROLLED
        for (uint32_t slot = 0; slot < slots; slot++) {
            if (rs_has_lens(&raster->target)) {
                rs_entry_of_slot(cull, raster, instance, rs_cluster_of(node), slot, take);
            } else {
                rs_triangles_of_slot(cull, raster, instance, rs_cluster_of(node).cluster, slot,
                                     take);
            }
        }
    } while (rs_next_node(root, touches && node.level > 0, &node));
}

#endif
