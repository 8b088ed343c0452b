/* Punctual lights, and the lighting of materials with extensions. */
#ifndef RS_SHADE_LIGHT_H
#define RS_SHADE_LIGHT_H

#include "kernels/shade/layers.h"

typedef struct rs_light_sample {
    rs_vec3 to_light;
    float strength; /* attenuation by distance and cone; it multiplies the light's colour */
} rs_light_sample;

RS_SHARED rs_light_cell rs_light_cell_of(const rs_shade_args *shade, const rs_surface *surface) {
    return rs_light_cell_at(&shade->draw, &shade->lighting.light_grid, surface->view,
                            surface->position);
}

/* A loop over the lights that may reach a cell, in the scene's order. */
// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare
#define RS_EACH_LIGHT(light, shade, cell)                                                          \
    for (uint32_t light = 0; (light = rs_next_light(&(shade)->lighting.light_grid, cell, light)) < \
                             (shade)->draw.scene.light_count;                                      \
         light++)
// NOLINTEND(bugprone-macro-parentheses)

/* KHR_lights_punctual. */
RS_SHARED rs_light_sample rs_sample_light(const rs_shade_args *shade, const rs_light_record *lights,
                                          uint32_t index, const rs_surface *surface) {
    const rs_light_record *light = &lights[index];
    rs_light_sample sample = {rs_scale(light->direction, -1), 1};
    if (light->directional) return sample;
    const rs_vec4 source =
        shade->lighting.light_positions[surface->view * shade->draw.scene.light_count + index];
    const rs_vec3 offset = rs_sub(rs_xyz(source), surface->position);
    const float squared = rs_max(rs_dot(offset, offset), 1e-30F); /* it is a divisor */
    sample.to_light = rs_scale(offset, 1 / sqrtf(squared));
    const float relative_squared = squared * light->inverse_range * light->inverse_range;
    const float cone = rs_saturate(
        fmaf(-rs_dot(light->direction, sample.to_light), light->cone_scale, light->cone_offset));
    sample.strength = rs_saturate(1 - relative_squared * relative_squared) * cone * cone / squared;
    return sample;
}

/* A light that comes through a translucent surface is looked up where it enters, or the surface
 * would shadow itself. */
RS_SHARED float rs_unshadowed(const rs_shade_args *shade, const rs_surface *surface,
                              const rs_layers *layers, uint32_t light, rs_vec3 to_light) {
    rs_vec3 position = surface->position;
    rs_vec3 side = rs_visible_side(&shade->draw, surface->view, position, surface->face_normal);
    if (layers && layers->diffuse_transmission > 0 && rs_dot(side, to_light) < 0) {
        position = rs_add_scaled(position, to_light, layers->path_length);
        side = rs_scale(side, -1);
    }
    return rs_light_reaching(&shade->draw, &shade->lighting.shadows, surface->view, light, position,
                             side);
}

/* Adds every punctual light to `sum`. `layers` is NULL for a plain material. */
RS_SHARED rs_vec3 rs_add_punctual(const rs_shade_args *shade, const rs_surface *surface,
                                  const rs_layers *layers, rs_vec3 sum) {
    const rs_light_record *lights = rs_lights_in(&shade->draw, surface->view);
    const rs_light_cell cell = rs_light_cell_of(shade, surface);
    RS_EACH_LIGHT(i, shade, cell) {
        rs_light_sample sample = rs_sample_light(shade, lights, i, surface);
        if (sample.strength == 0 || (!layers && rs_dot(surface->normal, sample.to_light) <= 0))
            continue;
        if (rs_casts_shadows(&shade->lighting.shadows))
            sample.strength *= rs_unshadowed(shade, surface, layers, i, sample.to_light);
        const rs_vec3 bsdf = layers ? rs_layered_bsdf(shade, surface, layers, sample.to_light)
                                    : rs_brdf(surface, sample.to_light);
        sum = rs_add_scaled(sum, rs_mul(bsdf, lights[i].color), sample.strength);
    }
    return sum;
}

/* Glass over a transparent background, as straight colour and alpha. One alpha cannot hold a tint,
 * so what passes beyond the dimmest channel is added as if the background were white. Alpha rises
 * with the light, or a highlight on clear glass would be clipped to a faint white. */
RS_SHARED rs_vec4 rs_see_through(rs_vec3 light, rs_vec3 background, float white) {
    const float passing = rs_smallest(background);
    light = rs_add_scaled(light, rs_sub(background, rs_splat(passing)), white);
    const float alpha = rs_saturate(rs_max(1 - passing, rs_largest(light) / white));
    return rs_extend(rs_scale(light, alpha > 1e-6F ? 1 / alpha : 0), alpha);
}

/* The light that leaves a surface whose material has extensions, and in w the share of a
 * transparent background that it hides. */
RS_BULKY rs_vec4 rs_light_layers(const rs_shade_args *shade, rs_shader shader, const rs_hit *hit,
                                 const rs_map_reader *maps, rs_surface *surface) {
    const rs_layers layers = rs_apply_extensions(shade, shader, hit, maps, surface);
    const rs_layered_light ambient = rs_layered_environment(shade, surface, &layers);
    const rs_vec3 emission = rs_scale(surface->emissive, 1 - layers.coat);
    const rs_vec3 light = rs_add_punctual(
        shade, surface, &layers, rs_add_scaled(emission, ambient.light, surface->occlusion));
    if (!layers.see_through || layers.transmission == 0) return rs_extend(light, 1);
    return rs_see_through(light, rs_scale(ambient.background, surface->occlusion),
                          shade->lighting.transmission.white);
}

#endif
