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

/* A bright sky over a dim floor. `blur` widens the horizon, up to 1 for diffuse light. */
RS_SHARED float rs_sky(float height, float blur) {
    return rs_mix(0.18F, 0.85F, rs_saturate(0.5F + 0.5F * height / rs_max(blur, 0.03F)));
}

RS_SHARED rs_vec3 rs_ambient(const rs_surface *surface) {
    const float n_v = rs_view_cosine(surface), roughness = surface->roughness;
    const float mirror_height = 2 * n_v * surface->normal.y - surface->to_eye.y;
    const float grazing = rs_grazing(n_v) * (1 - roughness);
    const rs_vec3 specular = rs_mix3(rs_reflectance(surface), rs_splat(1), grazing);
    const float diffuse = (1 - surface->metallic) * (1 - rs_mix(RS_DIELECTRIC_F0, 1, grazing));
    const float lobe_height = rs_mix(mirror_height, surface->normal.y, roughness * roughness);
    return rs_add_scaled(rs_scale(specular, rs_sky(lobe_height, roughness)), surface->base_color,
                         diffuse * rs_sky(surface->normal.y, 1));
}

RS_SHARED rs_vec3 rs_light_surface(const rs_frame *frame, const rs_surface *surface) {
    rs_vec3 light = rs_add_scaled(surface->emissive, rs_ambient(surface), surface->occlusion);

    for (uint32_t i = 0; i < frame->scene.light_count; i++)
        light = rs_add(light, rs_punctual(frame, surface, i));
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
    return rs_extend(rs_light_surface(frame, &surface), base_color.w);
}

#endif
