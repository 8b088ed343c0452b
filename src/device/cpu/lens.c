/* The geometry and raster stages through a lens, on the CPU. */
#include "device/cpu/bands.h"
#include "device/cpu/passes.h"
#include "device/cpu/queue_writer.h"
#include "kernels/geometry/lens/assemble.h"

#define RS_PACKET RS_LANES
#include "kernels/shade/lanes.h"

enum { FEW_PIXELS = 64 }; /* that are quicker to draw than to test against cones */

RS_SHARED void draw_cluster(const rs_assembly_args *assembly, rs_cluster_ref ref) {
    const rs_target *target = &assembly->raster.target;
    const rs_view_instance instance = assembly->draw.view_instances[ref.view_instance];
    const rs_optics *optics = rs_optics_in(target, rs_view_of(&target->layout, instance.first_id));
    const rs_cluster *cluster = ref.cluster;
    rs_lens_vertices vertices;
    for (int i = 0; i < RS_CLUSTER_VERTICES; i++)
        rs_project_vertex(optics, &instance, cluster, i, &vertices);
    const rs_render_pass pass = assembly->pass == RS_PASS_LATE ? RS_PASS_OPAQUE : assembly->pass;
    for (ref.slot = 0; ref.slot < RS_CLUSTER_TRIANGLES; ref.slot++)
        if (rs_survives(target, optics, &vertices, cluster->corners[0][ref.slot],
                        cluster->corners[1][ref.slot], cluster->corners[2][ref.slot]))
            rs_assemble_shape(assembly, pass, &instance, ref, &vertices);
}

RS_CPU_HOT static void draw_clusters(const void *arguments, uint32_t first, uint32_t end) {
    rs_assembly_args assembly = *(const rs_assembly_args *)arguments;
    rs_queue_writer writer;
    rs_queue_writer_for_assembly(&writer, arguments, &assembly);
    for (uint32_t i = first; i < end; i++) {
        draw_cluster(&assembly, ((const rs_cluster_ref *)assembly.clusters.entries)[i]);
        rs_queue_writer_make_room(&writer);
    }
    rs_queue_writer_flush(&writer);
}

RS_CPU_HOT static void draw_strokes(const void *arguments, uint32_t first, uint32_t end) {
    rs_assembly_args assembly = *(const rs_assembly_args *)arguments;
    const rs_render_pass pass = assembly.pass == RS_PASS_LATE ? RS_PASS_OPAQUE : assembly.pass;
    rs_queue_writer writer;
    rs_queue_writer_for_assembly(&writer, arguments, &assembly);
    for (uint32_t i = first; i < end; i++) {
        rs_cluster_ref ref = ((const rs_cluster_ref *)assembly.strokes.entries)[i];
        const uint32_t count = ref.slot;
        for (ref.slot = 0; ref.slot < count; ref.slot++)
            rs_assemble_stroke(&assembly, pass, &assembly.draw.view_instances[ref.view_instance],
                               ref);
        rs_queue_writer_make_room(&writer);
    }
    rs_queue_writer_flush(&writer);
}

void rs_cpu_lens_clusters(rs_cpu_threads *threads, const void *arguments) {
    const rs_assembly_args *assembly = arguments;
    rs_cpu_for(threads, draw_clusters, assembly, rs_queue_length(&assembly->clusters), RS_FEW);
}

void rs_cpu_lens_strokes(rs_cpu_threads *threads, const void *arguments) {
    const rs_assembly_args *assembly = arguments;
    rs_cpu_for(threads, draw_strokes, assembly, rs_queue_length(&assembly->strokes), RS_FEW);
}

/* The rays of a short row of pixels. Lanes beyond its end keep what they held. */
typedef struct ray_lanes {
    rs_lanes3 center, per_x, per_y;
    int32_t exists[RS_PACKET];
} ray_lanes;

RS_SHARED rs_pixel_ray ray_in(const ray_lanes *rays, int lane) {
    return (rs_pixel_ray){rs_get3(&rays->center, lane), rs_get3(&rays->per_x, lane),
                          rs_get3(&rays->per_y, lane), true};
}

RS_SHARED void load_rays(const rs_target *target, const rs_view_shape *shape, rs_pixel at,
                         int32_t count, ray_lanes *restrict rays) {
    for (int lane = 0; lane < count; lane++, at.x++) {
        const rs_pixel_ray ray = rs_ray_for(target, shape, at);
        rs_put3(&rays->center, lane, ray.center);
        rs_put3(&rays->per_x, lane, ray.per_x);
        rs_put3(&rays->per_y, lane, ray.per_y);
        rays->exists[lane] = ray.exists;
    }
}

/* A triangle's depths by the steps of rs_shape_key, with no branch. They are 0 where it misses, and
 * -1 on an edge, which is left to that function. `spherical` is the shape's, as a constant. */
RS_SHARED void intersect_lanes(const rs_view_shape *restrict shape, bool spherical,
                               const ray_lanes *restrict rays, int32_t dx, int32_t dy,
                               float *restrict depths) {
    RS_EACH_LANE(lane) {
        const rs_pixel_ray pixel = ray_in(rays, lane);
        const rs_vec3 ray = rs_ray_within(&pixel, dx, dy);
        const rs_vec3 areas = rs_view_along(shape->corners, ray).areas;
        const rs_vec3 hit = rs_point_between(shape->corners, areas);
        const float depth = rs_depth_of_hit(shape->scale, spherical, hit);
        const float in_front = rs_dot(hit, ray) > 0 ? depth : 0;
        const float inside = rs_passes_outside(areas) ? 0 : in_front;
        depths[lane] = rs_is_on_edge(areas) ? -1 : inside;
    }
}

RS_BULKY uint64_t key_alone(const rs_target *target, const rs_view_shape *shape, rs_pixel at,
                            int32_t sample) {
    const rs_pixel_ray ray = rs_ray_for(target, shape, at);
    return rs_shape_key(target, shape, &ray, at, sample);
}

/* The thread owns these pixels, so it needs no atomics. `mask` is NULL for an opaque shape. */
RS_SHARED void draw_lanes(const rs_raster_args *raster, const rs_target *target,
                          const rs_mask *mask, const rs_view_shape *shape, const ray_lanes *rays,
                          rs_pixel at, int32_t count, int32_t sample) {
    const int32_t dx = rs_sample_x(target, sample), dy = rs_sample_y(target, sample);
    float depths[RS_PACKET];
    if (shape->primitive != RS_PRIMITIVE_TRIANGLE) {
        RS_EACH_LANE(lane) depths[lane] = -1;
    } else if (shape->spherical) {
        intersect_lanes(shape, true, rays, dx, dy, depths);
    } else {
        intersect_lanes(shape, false, rays, dx, dy, depths);
    }
    uint32_t lanes = 0;
    RS_EACH_LANE(lane) {
        const bool within =
            rs_box_holds(shape->box, (at.x + lane) * RS_PIXEL + dx, at.y * RS_PIXEL + dy);
        lanes |= (uint32_t)(within & (lane < count) & rays->exists[lane] & (depths[lane] != 0))
                 << lane;
    }
    uint64_t *keys = rs_key_slot(target, at, sample);
    for (; lanes; lanes &= lanes - 1) {
        const int lane = rs_lowest_bit(lanes);
        const uint64_t key = depths[lane] > 0
                                 ? rs_key(&target->layout, depths[lane], shape->tag)
                                 : key_alone(&raster->target, shape,
                                             rs_pixel_at(at.view, at.x + lane, at.y), sample);
        if (!mask) {
            keys[lane] = key > keys[lane] ? key : keys[lane];
        } else if (raster->counts_hits) {
            keys[lane] += key != 0;
        } else if (key > keys[lane] &&
                   rs_mask_keeps(&raster->target, mask, at.x + lane, at.y, sample, key)) {
            keys[lane] = key;
        }
    }
}

RS_BULKY void draw_pixels(const rs_raster_args *raster, const rs_mask *mask,
                          const rs_view_shape *restrict shape, rs_rect pixels) {
    const rs_target target = raster->target; /* a copy, which writes to the keys cannot alias */
    ray_lanes rays = {0};
    for (rs_pixel at = {0, pixels.top, rs_view_of(&target.layout, shape->tag)};
         at.y < pixels.bottom; at.y++)
        for (at.x = pixels.left; at.x < pixels.right; at.x += RS_PACKET) {
            const int32_t count = rs_imin(RS_PACKET, pixels.right - at.x);
            load_rays(&target, shape, at, count, &rays);
            for (int32_t sample = 0; sample < target.samples; sample++)
                draw_lanes(raster, &target, mask, shape, &rays, at, count, sample);
        }
}

/* Draws those of some pixels that are in the blocks, of a level, whose cones the shape meets. */
// NOLINTNEXTLINE(misc-no-recursion): each call is a level lower
RS_CPU_HOT static void draw_blocks(const rs_raster_args *raster, const rs_mask *mask,
                                   const rs_view_shape *shape, const rs_silhouette *silhouette,
                                   int level, rs_rect pixels) {
    const rs_target *target = &raster->target;
    const rs_vec4 *cones = rs_cones_of(target, rs_view_of(&target->layout, shape->tag), level);
    const rs_rect blocks = rs_blocks_touched(level, pixels);
    for (int32_t y = blocks.top; y < blocks.bottom; y++)
        for (int32_t x = blocks.left; x < blocks.right; x++) {
            if (!rs_meets_cone(silhouette, cones[y * rs_cones_across(target, level) + x])) continue;
            const rs_rect part = rs_rect_overlap(rs_pixels_of_block(target, level, x, y), pixels);
            if (level == RS_CONES_OF_REGIONS) {
                draw_pixels(raster, mask, shape, part);
            } else {
                draw_blocks(raster, mask, shape, silhouette, level - 1, part);
            }
        }
}

RS_CPU_HOT static void draw_bands(const void *arguments, uint32_t first, uint32_t end) {
    const rs_assembly_args *assembly = arguments;
    const rs_raster_args *raster = &assembly->raster;
    for (uint32_t band = first; band < end; band++) {
        rs_band_cursor cursor = {band, 0, 0};
        for (const rs_triangle *entry; (entry = rs_next_in_band(raster, &cursor));) {
            const rs_rect pixels = rs_rect_overlap(rs_pixel_box(&raster->target, entry),
                                                   rs_band_pixels(&raster->target, band));
            if (rs_rect_is_empty(pixels)) continue;
            const rs_view_shape shape = rs_shape_of_entry(&assembly->draw, &assembly->state, entry);
            rs_mask loaded;
            const rs_mask *mask = assembly->pass == RS_PASS_MASKED ? &loaded : NULL;
            if (mask) rs_mask_load(&assembly->draw, shape.tag, &loaded);
            if (rs_rect_area(pixels) <= FEW_PIXELS) {
                draw_pixels(raster, mask, &shape, pixels);
            } else {
                const rs_silhouette silhouette = rs_silhouette_of(&raster->target, &shape);
                draw_blocks(raster, mask, &shape, &silhouette, RS_CONES_OF_TILES, pixels);
            }
        }
    }
}

void rs_cpu_lens_bands(rs_cpu_threads *threads, const void *arguments) {
    const rs_assembly_args *assembly = arguments;
    rs_cpu_for(threads, draw_bands, assembly, rs_bands_to_draw(&assembly->raster), 1);
}
