/* glTF's material extensions. From the outside in: a clear coat, a sheen, the specular lobe, and
 * the diffuse lobe, which transmission replaces in part. */
#ifndef RS_SHADE_EXTENSIONS_H
#define RS_SHADE_EXTENSIONS_H

#include "kernels/light/brdf.h"
#include "kernels/light/transmission.h"
#include "kernels/shade/surface.h"

/* The extensions' parameters at one point, for one view direction. */
typedef struct rs_layers {
    float coat; /* the clear coat's factor times its Fresnel term */
    float coat_roughness;
    rs_vec3 coat_normal;
    rs_vec3 sheen_color;
    float sheen_roughness;
    float transmission, scattering;
    rs_vec3 path;          /* of the eye's ray through the volume */
    rs_vec3 transmittance; /* along that path */
} rs_layers;

RS_SHARED void rs_apply_extension_map(rs_map map, rs_vec4 texel, rs_material_extensions *extensions,
                                      rs_surface *surface) {
    switch (map) {
    case RS_MAP_SPECULAR: extensions->specular *= texel.w; break;
    case RS_MAP_SPECULAR_COLOR: extensions->f0 = rs_mul(extensions->f0, rs_xyz(texel)); break;
    case RS_MAP_COAT: extensions->coat *= texel.x; break;
    case RS_MAP_COAT_ROUGHNESS: extensions->coat_roughness *= texel.y; break;
    case RS_MAP_SHEEN_COLOR:
        extensions->sheen_color = rs_mul(extensions->sheen_color, rs_xyz(texel));
        break;
    case RS_MAP_SHEEN_ROUGHNESS: extensions->sheen_roughness *= texel.w; break;
    case RS_MAP_TRANSMISSION: extensions->transmission *= texel.x; break;
    case RS_MAP_THICKNESS: extensions->thickness *= texel.y; break;
    case RS_MAP_SPECULAR_GLOSSINESS:
        extensions->f0 = rs_mul(extensions->f0, rs_xyz(texel));
        surface->roughness = rs_saturate(1 - (1 - surface->roughness) * texel.w);
        break;
    default: break;
    }
}

/* Snell's law, into a denser medium. */
RS_SHARED rs_vec3 rs_refract(rs_vec3 n, rs_vec3 v, float inverse_ior) {
    const float outside = rs_dot(n, v);
    const float inside =
        sqrtf(rs_saturate(1 - inverse_ior * inverse_ior * (1 - outside * outside)));
    return rs_add_scaled(rs_scale(v, -inverse_ior), n, inverse_ior * outside - inside);
}

/* The world-space length of one mesh unit along a direction. */
RS_SHARED float rs_unit_along(const rs_instance_record *instance, rs_vec3 direction) {
    float squared = 0;
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const rs_vec3 axis = instance->axes[i];
        const float local = rs_dot(direction, axis) / rs_max(rs_dot(axis, axis), 1e-36F);
        squared = fmaf(local, local, squared);
    }
    return squared > 0 ? 1 / sqrtf(squared) : 0;
}

RS_SHARED void rs_apply_volume(const rs_hit *hit, const rs_surface *surface,
                               const rs_material_extensions *extensions, rs_layers *layers) {
    const rs_vec3 direction = rs_refract(surface->normal, surface->to_eye, extensions->inverse_ior);
    const float length =
        rs_min(extensions->thickness * rs_unit_along(hit->source.instance, direction), 1e30F);
    const rs_vec3 optical_depth = rs_scale(extensions->absorption, length);
    layers->path = rs_scale(direction, length);
    layers->transmittance =
        rs_v3(exp2f(-optical_depth.x), exp2f(-optical_depth.y), exp2f(-optical_depth.z));
}

/* Reads the extensions' maps, and sets the surface's f0 and specular from them. */
RS_SHARED rs_layers rs_apply_extensions(const rs_hit *hit, const rs_map_reader *maps,
                                        rs_surface *surface) {
    rs_material_extensions extensions = maps->material->extensions;
    RS_ROLLED
    for (int map = RS_MAP_SPECULAR; map < RS_MAP_COUNT; map++)
        if (maps->material->maps[map] && map != RS_MAP_COAT_NORMAL)
            rs_apply_extension_map((rs_map)map, rs_read_map(maps, (rs_map)map), &extensions,
                                   surface);
    surface->f0 = rs_clamp3(extensions.f0, 0, 1);
    surface->specular = extensions.specular;

    rs_layers layers = {.coat = 0,
                        .coat_roughness = extensions.coat_roughness,
                        .coat_normal = surface->normal,
                        .sheen_color = extensions.sheen_color,
                        .sheen_roughness = extensions.sheen_roughness,
                        .transmission = extensions.transmission,
                        .scattering = extensions.scattering,
                        .path = {0, 0, 0},
                        .transmittance = {1, 1, 1}};
    if (extensions.coat > 0) {
        layers.coat_normal =
            rs_shading_normal(hit, maps, RS_MAP_COAT_NORMAL, extensions.coat_normal_scale);
        const float grazing =
            rs_schlick_weight(rs_view_cosine(layers.coat_normal, surface->to_eye));
        layers.coat = extensions.coat * rs_mix(RS_DIELECTRIC_F0, 1, grazing);
    }
    if (extensions.transmission > 0 && extensions.thickness > 0)
        rs_apply_volume(hit, surface, &extensions, &layers);
    return layers;
}

/* A white sheen's BRDF times n.l: Estevez and Kulla's distribution (2017), with Ashikhmin's
 * visibility, as rs_lobe_albedos integrates it. */
RS_SHARED float rs_sheen_brdf(rs_vec3 n, rs_vec3 v, rs_vec3 l, float alpha) {
    const float n_v = rs_view_cosine(n, v), n_l = rs_saturate(rs_dot(n, l));
    const float n_h = rs_dot(n, rs_normalize_or(rs_add(v, l), n));
    const float charlie =
        (2 + 1 / alpha) * powf(rs_max(1 - n_h * n_h, 1e-12F), 0.5F / alpha) * (0.5F / RS_PI);
    return charlie * n_l / (4 * (n_l + n_v - n_l * n_v));
}

/* The directional albedo of a white sheen. */
RS_SHARED float rs_sheen_albedo(const rs_shade_args *shade, const rs_layers *layers, float cosine) {
    return rs_saturate(
        rs_lobe_albedos(&shade->lighting.environment, cosine, layers->sheen_roughness).z);
}

/* The BTDF times |n.l|: the specular BRDF, with the light reflected to the front of the surface. */
RS_SHARED rs_vec3 rs_btdf(const rs_surface *surface, const rs_layers *layers, rs_vec3 l) {
    const rs_vec3 reflected = rs_scale(rs_reflect(surface->normal, l), -1);
    const float alpha = rs_alpha_of(surface->roughness * sqrtf(layers->scattering));
    return rs_scale(rs_mul(surface->base_color, layers->transmittance),
                    layers->transmission * rs_punctual_weights(surface, reflected).diffuse *
                        rs_specular_brdf(surface->normal, surface->to_eye, reflected, alpha));
}

/* All the layers' BSDF times n.l. */
RS_SHARED rs_vec3 rs_layered_bsdf(const rs_shade_args *shade, const rs_surface *surface,
                                  const rs_layers *layers, rs_vec3 l) {
    const rs_vec3 n = surface->normal, v = surface->to_eye;
    const float n_l = rs_dot(n, l), sheen = rs_largest(layers->sheen_color);
    rs_vec3 light = rs_brdf(surface, l, 1 - layers->transmission);
    if (n_l < 0 && layers->transmission > 0) light = rs_btdf(surface, layers, l);
    if (sheen > 0) {
        const float albedo = rs_max(rs_sheen_albedo(shade, layers, rs_view_cosine(n, v)),
                                    rs_sheen_albedo(shade, layers, rs_saturate(fabsf(n_l))));
        const float charlie = rs_sheen_brdf(n, v, l, rs_alpha_of(layers->sheen_roughness));
        light = rs_add_scaled(rs_scale(light, 1 - sheen * albedo), layers->sheen_color, charlie);
    }
    if (layers->coat == 0) return light;
    const float specular =
        rs_specular_brdf(layers->coat_normal, v, l, rs_alpha_of(layers->coat_roughness));
    return rs_mix3(light, rs_splat(specular), layers->coat);
}

/* The light from the environment and from the transmission buffer, through all the layers. */
RS_SHARED rs_vec3 rs_layered_environment(const rs_shade_args *shade, const rs_surface *surface,
                                         const rs_layers *layers) {
    const rs_vec3 n = surface->normal, v = surface->to_eye;
    rs_vec3 diffuse_light = rs_in_shadow(rs_environment_diffuse(&shade->lighting.environment, n),
                                         surface->sky_shadow.diffuse);
    if (layers->transmission > 0 && shade->lighting.transmission.texels) {
        const rs_vec3 behind = rs_transmitted_light(
            &shade->draw, &shade->lighting.transmission, surface->view,
            rs_add(surface->position, layers->path), surface->roughness * layers->scattering);
        diffuse_light =
            rs_mix3(diffuse_light, rs_mul(behind, layers->transmittance), layers->transmission);
    }
    rs_vec3 light = rs_reflect_environment(&shade->lighting.environment, surface, diffuse_light);
    const float sheen = rs_largest(layers->sheen_color);
    if (sheen > 0) {
        const float albedo = rs_sheen_albedo(shade, layers, rs_view_cosine(n, v));
        const rs_vec3 sheen_light = rs_in_shadow(
            rs_environment_sheen(&shade->lighting.environment, n, v, layers->sheen_roughness),
            surface->sky_shadow.diffuse);
        light = rs_add_scaled(rs_scale(light, 1 - sheen * albedo),
                              rs_mul(sheen_light, layers->sheen_color), albedo);
    }
    if (layers->coat == 0) return light;
    const rs_vec3 specular_light = rs_environment_specular(
        &shade->lighting.environment, rs_reflect(layers->coat_normal, v), layers->coat_roughness);
    return rs_mix3(light, rs_in_shadow(specular_light, surface->sky_shadow.specular), layers->coat);
}

#endif
