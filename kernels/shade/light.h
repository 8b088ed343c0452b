/* The light that reaches a surface, and what of it goes on to the eye. */
#ifndef RS_SHADE_LIGHT_H
#define RS_SHADE_LIGHT_H

#include "shade/brdf.h"
#include "shade/environment.h"
#include "shade/shadow.h"

/* KHR_lights_punctual. */
RS_SHARED rs_vec3 rs_punctual(const rs_frame *frame, const rs_surface *surface, uint32_t index) {
    const rs_light_record *light = &frame->scene.lights[index];
    rs_vec3 to_light = rs_scale(light->direction, -1);
    float strength = 1;
    if (!light->directional) {
        const rs_vec3 offset = rs_sub(rs_xyz(frame->light_positions[index]), surface->position);
        const float squared = rs_max(rs_dot(offset, offset), 1e-30F); /* a light on the surface */
        to_light = rs_scale(offset, 1 / sqrtf(squared));
        const float reach = squared * light->inverse_range * light->inverse_range;
        const float cone = rs_saturate(
            fmaf(-rs_dot(light->direction, to_light), light->cone_scale, light->cone_offset));
        strength = rs_saturate(1 - reach * reach) * cone * cone / squared;
        if (strength == 0) return rs_splat(0);
    }
    return rs_mul(rs_reflect_light(surface, to_light), rs_scale(light->color, strength));
}

/* What a GGX lobe reflects of white light over all its bounces (Fdez-Aguera, 2019). */
RS_SHARED float rs_all_bounces(rs_vec3 albedos, float f0) {
    const float once = fmaf(f0, albedos.x, albedos.y), lost = 1 - albedos.x - albedos.y;
    const float again = lost * rs_mix(f0, 1, 1.0F / 21);
    return once / (1 - again);
}

RS_SHARED rs_vec3 rs_ambient(const rs_frame *frame, const rs_surface *surface) {
    const float n_v = rs_view_cosine(surface);
    const rs_vec3 albedos = rs_lobe_albedos(frame, n_v, surface->roughness);
    const rs_vec3 color = surface->base_color;
    const rs_vec3 metal = rs_v3(rs_all_bounces(albedos, color.x), rs_all_bounces(albedos, color.y),
                                rs_all_bounces(albedos, color.z));
    const float gloss = rs_all_bounces(albedos, RS_DIELECTRIC_F0);
    const rs_vec3 mirror = rs_normalize_or(
        rs_sub(rs_scale(surface->normal, 2 * n_v), surface->to_eye), surface->normal);
    return rs_add_scaled(rs_mul(rs_environment_specular(frame, mirror, surface->roughness),
                                rs_mix3(rs_splat(gloss), metal, surface->metallic)),
                         rs_mul(rs_environment_diffuse(frame, surface->normal), color),
                         (1 - surface->metallic) * (1 - gloss));
}

RS_SHARED rs_vec3 rs_light_surface(const rs_frame *frame, const rs_hit *hit,
                                   const rs_surface *surface) {
    rs_vec3 light =
        rs_add_scaled(surface->emissive, rs_ambient(frame, surface), surface->occlusion);
    const rs_vec3 *corners = hit->source.positions;
    const rs_vec3 face = rs_normalize_or(
        rs_cross(rs_rescale(rs_to_world(&hit->source, rs_sub(corners[1], corners[0]))),
                 rs_rescale(rs_to_world(&hit->source, rs_sub(corners[2], corners[0])))),
        surface->normal);
    for (uint32_t i = 0; i < frame->scene.light_count; i++)
        light = rs_add_scaled(light, rs_punctual(frame, surface, i),
                              rs_light_reaching(frame, i, surface->position, face));
    return light;
}

/* The light that leaves a hit, and its alpha. `shader` is a constant: plain or extended. */
RS_SHARED rs_vec4 rs_shade_hit(const rs_frame *frame, rs_shader shader, const rs_hit *hit) {
    (void)shader;
    const rs_uv uv = rs_hit_uv(hit, 0);
    const rs_vec4 base_color = rs_base_color(hit, uv);
    const bool bare_stroke =
        hit->source.instance->primitive != RS_PRIMITIVE_TRIANGLE && !hit->source.mesh->normals;
    if (frame->look == RS_LOOK_UNLIT || hit->source.instance->material->unlit || bare_stroke)
        return base_color;
    const rs_surface surface = rs_surface_at(frame, hit, uv, rs_xyz(base_color));
    return rs_extend(rs_light_surface(frame, hit, &surface), base_color.w);
}

#endif
