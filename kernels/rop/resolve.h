/* Multisample resolve. Samples are averaged after tone mapping and sRGB encoding, so that a very
 * bright surface still has a smooth edge. */
#ifndef RS_ROP_RESOLVE_H
#define RS_ROP_RESOLVE_H

#include "kernels/core/color.h"
#include "kernels/core/rays.h"
#include "kernels/light/environment.h"
#include "kernels/rop/rop.h"

/* Sums over a pixel's samples, with premultiplied alpha. */
typedef struct rs_pixel_sum {
    rs_vec4 display, radiance;
} rs_pixel_sum;

RS_SHARED rs_vec3 rs_encode(rs_vec3 light) {
    return rs_v3(rs_srgb_encode(light.x), rs_srgb_encode(light.y), rs_srgb_encode(light.z));
}

RS_SHARED rs_vec3 rs_tone_map(const rs_resolve_args *resolve, rs_vec3 light) {
    return rs_apply_tonemap(resolve->display.tonemap, rs_scale(light, resolve->display.exposure));
}

/* A pixel beyond a lens's domain has no ray, and so shows the plain background. */
RS_SHARED bool rs_shows_environment(const rs_resolve_args *resolve, rs_pixel at) {
    const rs_target *target = &resolve->draw.target;
    return resolve->display.shows_environment &&
           (!rs_has_lens(target) || rs_central_ray(target, at).exists);
}

RS_SHARED rs_vec3 rs_environment_behind(const rs_resolve_args *resolve, rs_pixel at) {
    const rs_projection *camera = rs_camera_of(&resolve->draw, at.view);
    rs_vec3 ray = rs_pinhole_ray(&resolve->draw.target, camera, at);
    if (rs_has_lens(&resolve->draw.target)) {
        const rs_vec3 v = rs_central_ray(&resolve->draw.target, at).center;
        ray = rs_combine(camera->right, camera->up, camera->backward, rs_v3(v.x, -v.y, -v.z));
    }
    return rs_environment_background(&resolve->environment, rs_normalize_or(ray, camera->backward));
}

RS_SHARED rs_vec4 rs_background_at(const rs_resolve_args *resolve, rs_pixel at) {
    if (!resolve->display.backdrop) return resolve->display.background;
    const uint32_t bytes = resolve->display.backdrop[rs_pixel_index(&resolve->draw.target, at)];
    const rs_vec3 code =
        rs_v3((float)(bytes & 255), (float)(bytes >> 8 & 255), (float)(bytes >> 16));
    return rs_extend(rs_scale(code, 1.0F / 255), 1);
}

RS_SHARED rs_pixel_sum rs_opaque_sample(const rs_resolve_args *resolve, rs_vec3 light) {
    const rs_pixel_sum sample = {rs_extend(rs_encode(rs_tone_map(resolve, light)), 1),
                                 rs_extend(light, 1)};
    return sample;
}

RS_SHARED void rs_add_samples(rs_pixel_sum *sum, const rs_pixel_sum *sample, float count) {
    sum->display = rs_add_scaled4(sum->display, sample->display, count);
    sum->radiance = rs_add_scaled4(sum->radiance, sample->radiance, count);
}

RS_SHARED void rs_add_opaque(const rs_resolve_args *resolve, rs_pixel_sum *sum, rs_vec3 light,
                             float samples) {
    const rs_pixel_sum sample = rs_opaque_sample(resolve, light);
    rs_add_samples(sum, &sample, samples);
}

/* Adds samples where the background shows through `front`, which has premultiplied alpha. An
 * environment is composited before tone mapping, and a background colour after it. */
RS_SHARED void rs_add_background(const rs_resolve_args *resolve, rs_pixel_sum *sum, rs_pixel at,
                                 rs_vec4 front, float samples) {
    if (resolve->display.ground_shadow)
        front.w = rs_mix(front.w, 1,
                         resolve->display.ground_shadow[rs_pixel_index(&resolve->draw.target, at)]);
    sum->radiance = rs_add_scaled4(sum->radiance, front, samples);
    rs_vec4 shown = rs_background_at(resolve, at);
    if (rs_shows_environment(resolve, at)) {
        const rs_vec3 light =
            rs_add_scaled(rs_xyz(front), rs_environment_behind(resolve, at), 1 - front.w);
        shown = rs_extend(rs_encode(rs_tone_map(resolve, light)), 1);
    } else if (front.w > 0) {
        const rs_vec3 mapped = rs_tone_map(resolve, rs_scale(rs_xyz(front), 1 / front.w));
        const rs_vec3 behind =
            rs_v3(rs_srgb_decode(shown.x), rs_srgb_decode(shown.y), rs_srgb_decode(shown.z));
        shown = shown.w > 0 ? rs_extend(rs_encode(rs_mix3(behind, mapped, front.w)), 1)
                            : rs_extend(rs_scale(rs_encode(mapped), front.w), front.w);
    }
    sum->display = rs_add_scaled4(sum->display, shown, samples);
}

RS_SHARED uint32_t rs_to_byte(float value) {
    return (uint32_t)fmaf(rs_min(value, 1), 255, 0.5F);
}

RS_SHARED void rs_store_pixel(const rs_resolve_args *resolve, rs_pixel at,
                              const rs_pixel_sum *sum) {
    if (at.y < resolve->outputs.first_row) return;
    const uint32_t pixel = rs_pixel_index(&resolve->draw.target, at);
    const float share = 1 / (float)resolve->draw.target.samples, alpha = sum->display.w;
    if (resolve->outputs.radiance)
        resolve->outputs.radiance[pixel] = rs_add_scaled4(rs_v4(0, 0, 0, 0), sum->radiance, share);
    if (!resolve->outputs.color) return;
    const rs_vec3 straight = rs_scale(rs_xyz(sum->display), alpha > 0 ? 1 / alpha : 0);
    resolve->outputs.color[pixel] = rs_to_byte(straight.x) | rs_to_byte(straight.y) << 8 |
                                    rs_to_byte(straight.z) << 16 | rs_to_byte(alpha * share) << 24;
}

RS_SHARED rs_vec4 rs_premultiplied_glass(rs_fragment fragment) {
    const float alpha = (float)(65535 - fragment.transparency) * (1.0F / 65535);
    return rs_extend(rs_scale(fragment.light, alpha), alpha);
}

/* Resolves the opaque fragments. The blend pass then rewrites pixels that have blended ones.
 * `glass` is a constant, which may be false if no fragment has any transparency. */
RS_SHARED void rs_resolve_pixel(const rs_resolve_args *resolve, bool glass, rs_pixel at) {
    rs_pixel_sum sum = {{0, 0, 0, 0}, {0, 0, 0, 0}};
    int32_t uncovered = resolve->draw.target.samples;
    for (int32_t nth = 0;; nth++) {
        const rs_fragment fragment =
            resolve->fragments[rs_sample_index(&resolve->draw.target, at, nth)];
        const int32_t count = rs_bit_count(fragment.samples);
        if (glass && fragment.transparency)
            rs_add_background(resolve, &sum, at, rs_premultiplied_glass(fragment), (float)count);
        else if (count)
            rs_add_opaque(resolve, &sum, fragment.light, (float)count);
        uncovered -= count;
        if (!fragment.later_samples) break;
    }
    if (uncovered) rs_add_background(resolve, &sum, at, rs_v4(0, 0, 0, 0), (float)uncovered);
    rs_store_pixel(resolve, at, &sum);
}

#endif
