/* Writes a pixel again, once it has all its splats. One that they leave clear keeps its bytes. */
#ifndef RS_SPLAT_OUTPUT_H
#define RS_SPLAT_OUTPUT_H

#include "kernels/rop/blend.h"
#include "kernels/shade/attributes.h"
#include "kernels/splat/blend.h"
#include "kernels/splat/glass.h"
#include "kernels/splat/surface.h"

/* Weights are never this small, but for rounding. */
#define RS_NO_WEIGHT 1e-6F

RS_RARE rs_vec3 rs_encode_clamped(rs_vec3 light) {
    return rs_encode(rs_clamp3(light, 0, 1));
}

RS_RARE rs_vec3 rs_decode_display(rs_vec3 values) {
    return rs_from_display(values);
}

/* Between sRGB and linear light, with premultiplied alpha. */
RS_SHARED rs_vec4 rs_recode(rs_vec4 color, bool encodes) {
    const rs_vec3 straight = rs_scale(rs_xyz(color), color.w > 0 ? 1 / color.w : 0);
    const rs_vec3 recoded = encodes ? rs_encode_clamped(straight) : rs_decode_display(straight);
    return rs_extend(rs_scale(recoded, color.w), color.w);
}

RS_SHARED bool rs_blends_linearly(const rs_splat_args *splats) {
    return splats->draw.scene.splats.linear && splats->mode != RS_MODE_IDS &&
           splats->mode != RS_MODE_DEPTH;
}

/* Adds the splats that are behind the blended layer, as a background would show through it. */
RS_SHARED void rs_add_behind_layer(const rs_splat_blend_args *blend, rs_pixel_sum *sum,
                                   rs_vec4 layer, rs_vec4 behind) {
    if (behind.w < RS_NO_WEIGHT) return;
    const rs_vec3 straight = rs_scale(rs_xyz(behind), 1 / behind.w);
    const rs_vec3 light =
        rs_blends_linearly(&blend->splats) ? straight : rs_decode_display(straight);
    const rs_vec3 own = rs_scale(rs_xyz(layer), layer.w > 0 ? 1 / layer.w : 0);
    const rs_vec3 shown = rs_mix3(light, rs_tone_map(&blend->resolve, own), layer.w);
    sum->display = rs_add_scaled4(sum->display, rs_extend(rs_encode_clamped(shown), 1), behind.w);
    sum->radiance = rs_add_scaled4(
        sum->radiance, rs_extend(rs_add_scaled(rs_xyz(layer), light, 1 - layer.w), 1), behind.w);
}

/* Sums what shows of the meshes and the background. Returns the splats that are before it all. */
RS_SHARED rs_vec4 rs_add_layers(const rs_splat_blend_args *blend, rs_pixel_sum *sum, rs_pixel at,
                                const rs_mesh_layers *layers, rs_vec4 splats) {
    const rs_target *target = &blend->splats.draw.target;
    const bool blended = rs_has_blended_layer(blend, at);
    rs_vec4 mean = {0, 0, 0, 0};
    RS_ROLLED
    for (int32_t i = 0; i < target->samples; i++) {
        const rs_vec4 front =
            blended ? blend->layer.colors[rs_sample_index(target, at, i)] : rs_v4(0, 0, 0, 0);
        mean = rs_add_scaled4(mean, front, 1 / (float)target->samples);
        rs_add_sample(&blend->resolve, true, sum, at, i, front, layers->values[i]);
    }
    if (!blended) return splats;
    rs_add_behind_layer(blend, sum, mean, rs_add_scaled4(splats, layers->front, -1));
    return layers->front;
}

RS_SHARED void rs_write_splat_color(const rs_splat_blend_args *blend, rs_splat_job job, rs_pixel at,
                                    rs_mesh_layers *layers, rs_splat_pixel pixel) {
    const rs_resolve_args *resolve = &blend->resolve;
    while (job == RS_SPLATS_MIXED && layers->ahead) rs_pass_layer(layers, &pixel);
    rs_vec4 splats =
        rs_extend(pixel.color, 1 - (job == RS_SPLATS_MIXED ? layers->passed : pixel.visibility));
    if (splats.w < RS_NO_WEIGHT) return;
    rs_pixel_sum sum = {{0, 0, 0, 0}, {0, 0, 0, 0}};
    if (job == RS_SPLATS_MIXED) {
        splats = rs_add_layers(blend, &sum, at, layers, splats);
    } else {
        rs_add_background(resolve, &sum, at, rs_v4(0, 0, 0, 0), pixel.visibility);
    }
    const bool linear = rs_blends_linearly(&blend->splats);
    const rs_vec4 shown =
        linear ? rs_recode(rs_add_scaled4(splats, rs_recode(sum.display, false), 1), true)
               : rs_add_scaled4(splats, sum.display, 1);
    if (job == RS_SPLATS_MIXED && blend->for_glass)
        sum.radiance = rs_light_for_glass(resolve, at, shown, &sum, splats.w);
    else if (resolve->outputs.radiance)
        sum.radiance = rs_add_scaled4(sum.radiance, linear ? splats : rs_recode(splats, false), 1);
    const float samples = (float)resolve->draw.target.samples; /* by which the store divides */
    sum.display = rs_add_scaled4(rs_v4(0, 0, 0, 0), shown, samples);
    sum.radiance = rs_add_scaled4(rs_v4(0, 0, 0, 0), sum.radiance, samples);
    rs_store_pixel(resolve, at, &sum);
}

RS_SHARED void rs_write_splat_surface(const rs_splat_blend_args *blend, rs_pixel at,
                                      rs_splat_pixel pixel) {
    if (pixel.slot == UINT32_MAX) return;
    const rs_draw *draw = &blend->splats.draw;
    const rs_attribute_outputs *out = &blend->attributes;
    const size_t index = rs_pixel_index(&draw->target, at);
    rs_clear_geometry(out, index);
    rs_clear_material(out, index);
    if (out->flow) {
        const uint32_t instance = rs_placement_of(&blend->splats, at.view, pixel.slot)->instance;
        draw->target.keys[index] = rs_splat_key(&draw->target.layout);
        out->flow[index] = rs_v2(pixel.color.x, rs_bits_float(instance));
    }
    if (out->depth) out->depth[index] = rs_output_depth(draw, at, pixel.color.x);
    if (out->mask) out->mask[index] = 1;
    if (out->ids) {
        const rs_splat_placement *placement = rs_placement_of(&blend->splats, at.view, pixel.slot);
        out->ids[2 * index] = (int32_t)placement->instance;
        out->ids[2 * index + 1] = (int32_t)rs_load_gaussian(placement, pixel.slot).number;
    }
    if (out->position) {
        const double *eye = rs_camera_of(draw, at.view)->eye;
        const rs_vec3 offset = rs_offset_at_depth(draw, at, pixel.color.x);
        out->position[index] = rs_v3((float)(eye[0] + offset.x), (float)(eye[1] + offset.y),
                                     (float)(eye[2] + offset.z));
    }
}

RS_SHARED void rs_finish_pixel(const rs_splat_blend_args *blend, rs_splat_job job, rs_pixel at,
                               rs_mesh_layers *layers, rs_splat_pixel pixel) {
    if (!rs_takes_splats(&blend->splats.draw.target, at)) return;
    if (job == RS_SPLATS_SURFACE) {
        rs_write_splat_surface(blend, at, pixel);
    } else {
        rs_write_splat_color(blend, job, at, layers, pixel);
    }
}

#endif
