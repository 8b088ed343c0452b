/* Lighting glTF's material extensions. From the outside in: a clear coat, a sheen, the specular
 * lobe with its thin film, and the diffuse lobe, which transmission replaces in part. */
#ifndef RS_SHADE_LAYERS_H
#define RS_SHADE_LAYERS_H

#include "kernels/light/transmission.h"
#include "kernels/shade/extensions.h"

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

RS_SHARED rs_lobe_weights rs_layered_weights(const rs_surface *surface, const rs_layers *layers,
                                             rs_reflectances fresnel) {
    if (layers->iridescence > 0) {
        fresnel.dielectric =
            rs_mix3(fresnel.dielectric, layers->dielectric_film, layers->iridescence);
        fresnel.metal = rs_mix3(fresnel.metal, layers->metal_film, layers->iridescence);
    }
    return rs_mix_metallic(surface, fresnel);
}

/* The specular and diffuse lobes times n.l, for a light in front of the surface. */
RS_SHARED rs_vec3 rs_base_brdf(const rs_surface *surface, const rs_layers *layers, rs_vec3 l) {
    const float n_l = rs_dot(surface->normal, l);
    if (n_l <= 0) return rs_splat(0);
    const rs_lobe_weights weights =
        rs_layered_weights(surface, layers, rs_punctual_fresnel(surface, l));
    const float specular = layers->anisotropy.strength > 0
                               ? rs_anisotropic_brdf(surface, layers->anisotropy, l)
                               : rs_specular_brdf(surface->normal, surface->to_eye, l,
                                                  rs_alpha_of(surface->roughness));
    const float opacity = (1 - layers->transmission) * (1 - layers->diffuse_transmission);
    return rs_add_scaled(rs_scale(weights.specular, specular), surface->base_color,
                         weights.diffuse * opacity * n_l * (1 / RS_PI));
}

/* The colour of the diffuse lobe on the far side. */
RS_SHARED rs_vec3 rs_diffuse_transmittance(const rs_layers *layers) {
    return rs_scale(rs_mul(layers->diffuse_transmission_color, layers->transmittance),
                    layers->diffuse_transmission * (1 - layers->transmission));
}

/* The BTDF times |n.l|: the same lobes, with the light reflected to the front of the surface. */
RS_SHARED rs_vec3 rs_btdf(const rs_surface *surface, const rs_layers *layers, rs_vec3 l) {
    const rs_vec3 n = surface->normal, reflected = rs_scale(rs_reflect(n, l), -1);
    const float alpha = rs_alpha_of(surface->roughness * sqrtf(layers->scattering));
    const float entering =
        rs_layered_weights(surface, layers, rs_punctual_fresnel(surface, reflected)).diffuse;
    const rs_vec3 clear = rs_scale(rs_mul(surface->base_color, layers->transmittance),
                                   layers->transmission * entering *
                                       rs_specular_brdf(n, surface->to_eye, reflected, alpha));
    if (layers->diffuse_transmission == 0) return clear;
    return rs_add_scaled(clear, rs_diffuse_transmittance(layers),
                         entering * -rs_dot(n, l) * (1 / RS_PI));
}

/* All the layers' BSDF times n.l. */
RS_SHARED rs_vec3 rs_layered_bsdf(const rs_shade_args *shade, const rs_surface *surface,
                                  const rs_layers *layers, rs_vec3 l) {
    const rs_vec3 n = surface->normal, v = surface->to_eye;
    const float n_l = rs_dot(n, l), sheen = rs_largest(layers->sheen_color);
    rs_vec3 light = rs_base_brdf(surface, layers, l);
    if (n_l < 0 && (layers->transmission > 0 || layers->diffuse_transmission > 0))
        light = rs_btdf(surface, layers, l);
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

/* Light, and the share of a transparent background that would add to it. */
typedef struct rs_layered_light {
    rs_vec3 light, background;
} rs_layered_light;

/* What the transmission buffer holds where the eye's ray leaves the volume. With dispersion, red
 * and blue have rays of their own. */
RS_SHARED rs_layered_light rs_light_behind(const rs_shade_args *shade, const rs_surface *surface,
                                           const rs_layers *layers) {
    rs_layered_light behind = {{0, 0, 0}, {0, 0, 0}};
    const int rays = layers->ior_spread > 0 ? 3 : 1; /* green, red, blue */
    RS_ROLLED
    for (int ray = 0; ray < rays; ray++) {
        rs_vec3 path = layers->path;
        if (ray > 0) {
            const float ior = layers->ior + (ray == 1 ? -layers->ior_spread : layers->ior_spread);
            path = rs_scale(rs_refract(surface->normal, surface->to_eye, 1 / rs_max(ior, 1)),
                            layers->path_length);
        }
        const rs_vec4 seen = rs_transmitted_light(&shade->draw, &shade->lighting.transmission,
                                                  surface->view, rs_add(surface->position, path),
                                                  surface->roughness * layers->scattering);
        const float uncovered = layers->see_through ? 1 - seen.w : 0;
        if (ray == 0) behind.light.y = seen.y, behind.background.y = uncovered;
        if (ray != 2) behind.light.x = seen.x, behind.background.x = uncovered;
        if (ray != 1) behind.light.z = seen.z, behind.background.z = uncovered;
    }
    return behind;
}

/* The specular and diffuse lobes, under the environment and before the transmission buffer. */
RS_SHARED rs_layered_light rs_base_environment(const rs_shade_args *shade,
                                               const rs_surface *surface, const rs_layers *layers) {
    const rs_environment_tables *tables = &shade->lighting.environment;
    const rs_vec3 n = surface->normal, v = surface->to_eye;
    rs_vec3 diffuse_light =
        rs_scale(rs_in_shadow(rs_environment_diffuse(tables, n), surface->sky_shadow.diffuse),
                 1 - layers->diffuse_transmission);
    rs_vec3 background = rs_splat(0);
    if (layers->transmission > 0 && shade->lighting.transmission.texels) {
        const rs_layered_light behind = rs_light_behind(shade, surface, layers);
        diffuse_light = rs_mix3(diffuse_light, rs_mul(behind.light, layers->transmittance),
                                layers->transmission);
        background =
            rs_scale(rs_mul(behind.background, layers->transmittance), layers->transmission);
    }
    const float n_v = rs_view_cosine(n, v);
    const rs_lobe_weights weights = rs_layered_weights(
        surface, layers,
        rs_environment_fresnel(surface, n_v, rs_lobe_albedos(tables, n_v, surface->roughness)));
    const rs_vec3 mirror =
        layers->anisotropy.strength > 0 ? rs_bent_normal(surface, layers->anisotropy) : n;
    const rs_vec3 specular_light =
        rs_in_shadow(rs_environment_specular(tables, rs_reflect(mirror, v), surface->roughness),
                     surface->sky_shadow.specular);
    rs_layered_light sum = {rs_sum_lobes(surface, weights, specular_light, diffuse_light),
                            rs_scale(rs_mul(background, surface->base_color), weights.diffuse)};
    if (layers->diffuse_transmission > 0) {
        const rs_vec3 far_side = rs_environment_diffuse(tables, rs_scale(n, -1));
        sum.light = rs_add_scaled(sum.light, rs_mul(far_side, rs_diffuse_transmittance(layers)),
                                  weights.diffuse);
    }
    return sum;
}

/* The light from the environment and from the transmission buffer, through all the layers. */
RS_SHARED rs_layered_light rs_layered_environment(const rs_shade_args *shade,
                                                  const rs_surface *surface,
                                                  const rs_layers *layers) {
    const rs_vec3 n = surface->normal, v = surface->to_eye;
    rs_layered_light sum = rs_base_environment(shade, surface, layers);
    const float sheen = rs_largest(layers->sheen_color);
    if (sheen > 0) {
        const float albedo = rs_sheen_albedo(shade, layers, rs_view_cosine(n, v));
        const rs_vec3 sheen_light = rs_in_shadow(
            rs_environment_sheen(&shade->lighting.environment, n, v, layers->sheen_roughness),
            surface->sky_shadow.diffuse);
        sum.light = rs_add_scaled(rs_scale(sum.light, 1 - sheen * albedo),
                                  rs_mul(sheen_light, layers->sheen_color), albedo);
        sum.background = rs_scale(sum.background, 1 - sheen * albedo);
    }
    if (layers->coat == 0) return sum;
    const rs_vec3 specular_light = rs_environment_specular(
        &shade->lighting.environment, rs_reflect(layers->coat_normal, v), layers->coat_roughness);
    sum.light = rs_mix3(sum.light, rs_in_shadow(specular_light, surface->sky_shadow.specular),
                        layers->coat);
    sum.background = rs_scale(sum.background, 1 - layers->coat);
    return sum;
}

#endif
