/* Blending a tile's splats into one of its pixels, front to back. A pixel's result depends on its
 * own splats alone, and not on how they were culled or batched. */
#ifndef RS_SPLAT_BLEND_H
#define RS_SPLAT_BLEND_H

#include "kernels/splat/bounds.h"
#include "kernels/splat/color.h"

/* A pixel takes no more splats once less than this shows of them: half a step of a byte. */
#define RS_LEAST_VISIBILITY 0x1p-9F

/* A splat, set up for one tile. At (x, y) from the tile's corner, log2 of its alpha is
 * log_opacity - u^2 - v^2. */
typedef struct RS_ALIGNED rs_tile_splat {
    float u_per_x, u_per_y, u, v_per_y;
    float v, log_opacity, depth;
    uint32_t slot;
    rs_vec4 color;
} rs_tile_splat;

/* Returns those of the `live` cells that it touches. With none, `out` means nothing. */
RS_SHARED uint32_t rs_set_up_splat(const rs_splat_args *splats, rs_splat_job job, rs_pixel tile,
                                   uint32_t slot, uint32_t live, rs_tile_splat *out) {
    const rs_splat_placement *placement = rs_placement_of(splats, tile.view, slot);
    const rs_gaussian gaussian = rs_load_gaussian(placement, slot);
    rs_screen_gaussian footprint;
    if (!rs_project_gaussian(&splats->draw.target, tile.view, placement, &gaussian, &footprint))
        return 0;
    const rs_ellipse ellipse = rs_ellipse_of(&footprint);
    const rs_vec2 center = rs_center_in_tile(splats, tile, footprint.x, footprint.y);
    const uint32_t cells = rs_cells_touched(&ellipse, center) & live;
    if (!cells) return 0;
    const float to_base_2 = 0.8493218F; /* sqrt(log2(e) / 2) */
    out->u_per_x = to_base_2 / footprint.across;
    out->u_per_y = -footprint.slope * out->u_per_x;
    out->u = fmaf(footprint.slope, center.y, -center.x) * out->u_per_x;
    out->v_per_y = to_base_2 / footprint.down;
    out->v = -center.y * out->v_per_y;
    out->log_opacity = footprint.log_opacity;
    out->depth = footprint.depth;
    out->slot = slot;
    out->color = rs_v4(0, 0, 0, 0);
    if (job != RS_SPLATS_SURFACE)
        out->color = rs_extend(rs_splat_color(splats, placement, slot, &gaussian, out->depth), 0);
    return cells;
}

/* From -100 to 0, within 3e-6, and with the same bits on both back ends. */
RS_SHARED float rs_exact_exp2(float power) {
    const float magic = 0x1.8p23F, rounded = power + magic, f = power - (rounded - magic);
    const float high = fmaf(fmaf(0.0013333558F, f, 0.0096181291F), f, 0.055504109F);
    const float fraction = fmaf(fmaf(fmaf(high, f, 0.24022651F), f, 0.69314718F), f, 1);
    return rs_bits_float(rs_float_bits(fraction) + (rs_float_bits(rounded) << 23));
}

/* The share of a pixel that a splat takes, of the `visibility` that nearer ones have left. */
RS_SHARED float rs_splat_weight(rs_splat_job job, const rs_tile_splat *splat, float x, float y,
                                float visibility) {
    const float u = fmaf(splat->u_per_x, x, fmaf(splat->u_per_y, y, splat->u));
    const float v = fmaf(splat->v_per_y, y, splat->v);
    const float power = fmaf(-u, u, fmaf(-v, v, splat->log_opacity));
    float alpha = rs_exact_exp2(power); /* which is not used where it is out of range */
#ifdef __CUDA_ARCH__
    if (job != RS_SPLATS_SURFACE) asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(alpha) : "f"(power));
#else
    (void)job;
#endif
    const float weight = rs_min(alpha, RS_GREATEST_ALPHA) * visibility;
    return (power >= RS_LEAST_POWER) & (visibility >= RS_LEAST_VISIBILITY) ? weight : 0;
}

/* ---- Meshes among the splats ---------------------------------------------------------------- */

enum { RS_BLENDED_LAYER = RS_MAX_SAMPLES };

/* What the meshes have in a pixel: a surface or the background at each sample, and all blended
 * fragments as one layer at the nearest of them. On the way back, each sample takes its share of
 * the visibility that is left, so the edges of meshes stay smooth. */
typedef struct rs_mesh_layers {
    float values[RS_MAX_SAMPLES + 1]; /* a distance while it is ahead, and then a sample's share */
    uint32_t ahead;                   /* a mask */
    uint32_t next;
    float passed;  /* the sum of the shares */
    rs_vec4 front; /* the splats before the blended layer, and their weight */
} rs_mesh_layers;

typedef struct rs_splat_pixel {
    rs_vec3 color;
    float visibility;
    float limit;   /* the distance of the next layer */
    uint32_t slot; /* of the splat that is its surface, whose depth is then `color.x` */
} rs_splat_pixel;

RS_SHARED float rs_distance_of_key(const rs_draw *draw, uint32_t view, uint64_t key) {
    const rs_projection *camera = rs_camera_of(draw, view);
    const float depth = rs_key_depth(&draw->target.layout, key);
    return fmaf(draw->target.perspective ? 1 / depth : 2 - depth, camera->distance_per_d,
                camera->distance_at_zero);
}

RS_SHARED float rs_distance_of_sample(const rs_draw *draw, rs_pixel at, int32_t sample) {
    const uint64_t key = *rs_key_slot(&draw->target, at, sample);
    return rs_key_id(&draw->target.layout, key) ? rs_distance_of_key(draw, at.view, key) : INFINITY;
}

/* Returns its distance. */
RS_SHARED float rs_find_next_layer(rs_mesh_layers *layers) {
    float nearest = INFINITY;
    RS_ROLLED
    for (uint32_t left = layers->ahead; left; left &= left - 1) {
        const uint32_t i = (uint32_t)rs_lowest_bit(left);
        if (layers->values[i] > nearest) continue;
        nearest = layers->values[i];
        layers->next = i;
    }
    return nearest;
}

RS_SHARED void rs_pass_layer(rs_mesh_layers *layers, rs_splat_pixel *pixel) {
    if (layers->next == RS_BLENDED_LAYER) {
        layers->front = rs_extend(pixel->color, 1 - layers->passed - pixel->visibility);
    } else {
        const uint32_t samples = layers->ahead & ~(1U << RS_BLENDED_LAYER);
        const float share = pixel->visibility / (float)rs_bit_count(samples);
        layers->values[layers->next] = share;
        layers->passed += share;
        pixel->visibility -= share;
    }
    layers->ahead &= ~(1U << layers->next);
    pixel->limit = rs_find_next_layer(layers);
}

/* Pixels of a tile may lie beyond the band, or a lens's domain. */
RS_SHARED bool rs_takes_splats(const rs_target *target, rs_pixel at) {
    return at.y >= 0 && rs_in_image(target, at.x, at.y) &&
           (!rs_has_lens(target) || rs_central_ray(target, at).exists);
}

RS_SHARED rs_pixel rs_pixel_of_tile(const rs_splat_args *splats, rs_pixel tile, int32_t x,
                                    int32_t y) {
    return rs_pixel_at(tile.view, tile.x * RS_SPLAT_TILE + x,
                       rs_top_of_tile(splats, tile.y) + y - splats->first_row);
}

RS_SHARED bool rs_has_blended_layer(const rs_splat_blend_args *blend, rs_pixel at) {
    return blend->layer.nearest &&
           blend->layer.nearest[rs_pixel_index(&blend->splats.draw.target, at)];
}

RS_SHARED rs_splat_pixel rs_begin_pixel(const rs_splat_blend_args *blend, rs_splat_job job,
                                        rs_pixel at, rs_mesh_layers *layers) {
    const rs_draw *draw = &blend->splats.draw;
    rs_splat_pixel pixel = {{0, 0, 0}, 0, INFINITY, UINT32_MAX};
    if (!rs_takes_splats(&draw->target, at)) return pixel;
    pixel.visibility = 1;
    if (job == RS_SPLATS_SURFACE) pixel.limit = rs_distance_of_sample(draw, at, 0);
    if (job != RS_SPLATS_MIXED) return pixel;
    layers->ahead = (1U << draw->target.samples) - 1;
    layers->passed = 0;
    RS_ROLLED
    for (int32_t i = 0; i < draw->target.samples; i++)
        layers->values[i] = rs_distance_of_sample(draw, at, i);
    if (rs_has_blended_layer(blend, at)) {
        const uint32_t high = blend->layer.nearest[rs_pixel_index(&draw->target, at)];
        layers->values[RS_BLENDED_LAYER] = rs_distance_of_key(draw, at.view, (uint64_t)high << 32);
        layers->ahead |= 1U << RS_BLENDED_LAYER;
    }
    pixel.limit = rs_find_next_layer(layers);
    return pixel;
}

/* ---- One splat ------------------------------------------------------------------------------ */

/* The caller has passed the layers before it. A pixel's surface is the splat at which its alpha
 * reaches one half. */
RS_SHARED void rs_blend_splat(rs_splat_job job, const rs_tile_splat *splat, float x, float y,
                              rs_splat_pixel *pixel) {
    const float weight = rs_splat_weight(job, splat, x, y, pixel->visibility);
    const float after = pixel->visibility - weight;
    if (job != RS_SPLATS_SURFACE) {
        pixel->color = rs_add_scaled(pixel->color, rs_xyz(splat->color), weight);
        pixel->visibility = after;
        return;
    }
    const bool shows = splat->depth <= pixel->limit;
    const bool reaches = shows & (after > 0) & (after <= 0.5F);
    pixel->visibility = shows & (after > 0.5F) ? after : 0;
    pixel->slot = reaches ? splat->slot : pixel->slot;
    pixel->color.x = reaches ? splat->depth : pixel->color.x;
}

#endif
