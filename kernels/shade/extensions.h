/* The parameters of glTF's material extensions at a point. layers.h lights them. */
#ifndef RS_SHADE_EXTENSIONS_H
#define RS_SHADE_EXTENSIONS_H

#include "kernels/light/anisotropy.h"
#include "kernels/light/iridescence.h"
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

    /* Only the full shader sets these. In the other they are constant, and their code drops out. */
    float iridescence;
    rs_vec3 dielectric_film, metal_film; /* the thin film's Fresnel term on each base */
    rs_anisotropy anisotropy;
    float diffuse_transmission;
    rs_vec3 diffuse_transmission_color;
    float ior_spread; /* from green to blue, and from red to green */
    float ior, path_length;
    bool see_through; /* the background is transparent */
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

/* The maps of the full shader alone. */
RS_SHARED void rs_apply_full_map(rs_map map, rs_vec4 texel, rs_material_extensions *extensions) {
    switch (map) {
    case RS_MAP_IRIDESCENCE: extensions->iridescence *= texel.x; break;
    case RS_MAP_IRIDESCENCE_THICKNESS:
        extensions->film_thickness =
            rs_mix(extensions->thinnest_film, extensions->film_thickness, texel.y);
        break;
    case RS_MAP_ANISOTROPY: {
        const rs_vec2 turn = extensions->anisotropy_direction;
        const float x = fmaf(texel.x, 2, -1), y = fmaf(texel.y, 2, -1);
        extensions->anisotropy_direction = rs_v2(turn.x * x - turn.y * y, turn.y * x + turn.x * y);
        extensions->anisotropy *= texel.z;
        break;
    }
    case RS_MAP_DIFFUSE_TRANSMISSION: extensions->diffuse_transmission *= texel.w; break;
    case RS_MAP_DIFFUSE_TRANSMISSION_COLOR:
        extensions->diffuse_transmission_color =
            rs_mul(extensions->diffuse_transmission_color, rs_xyz(texel));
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
    layers->path_length = length;
    layers->transmittance =
        rs_v3(exp2f(-optical_depth.x), exp2f(-optical_depth.y), exp2f(-optical_depth.z));
}

/* The film is evaluated once, at the view angle, as in the Khronos renderer. That is the angle of
 * the half vector at the peak of every highlight. */
RS_SHARED void rs_apply_iridescence(const rs_surface *surface,
                                    const rs_material_extensions *extensions, rs_layers *layers) {
    const rs_thin_film film = rs_thin_film_at(extensions->film_ior, extensions->film_thickness,
                                              rs_view_cosine(surface->normal, surface->to_eye));
    layers->iridescence = extensions->iridescence;
    if (surface->metallic < 1)
        layers->dielectric_film =
            rs_iridescent_fresnel(&film, rs_scale(surface->f0, surface->specular));
    if (surface->metallic > 0)
        layers->metal_film = rs_iridescent_fresnel(&film, surface->base_color);
}

/* It shares the normal map's tangents. Where there are none, the surface is isotropic. */
RS_SHARED rs_anisotropy rs_anisotropy_at(const rs_hit *hit, rs_vec3 mapped_normal,
                                         const rs_material_extensions *extensions) {
    const rs_texture_record *const *maps = hit->source.instance->material->maps;
    const rs_texture_record *map = maps[maps[RS_MAP_NORMAL] ? RS_MAP_NORMAL : RS_MAP_ANISOTROPY];
    const rs_vec3 normal = rs_scale(rs_front_normal(hit), rs_facing(hit));
    const rs_vec4 tangent =
        rs_tangent_to_world(hit, normal, rs_tangent_of(RS_SHADER_FULL, hit, map));
    const rs_vec2 turn = extensions->anisotropy_direction;
    const rs_vec3 along = rs_add_scaled(rs_scale(rs_xyz(tangent), turn.x),
                                        rs_cross(normal, rs_xyz(tangent)), turn.y * tangent.w);
    const rs_vec3 flat = rs_add_scaled(along, mapped_normal, -rs_dot(along, mapped_normal));
    const rs_anisotropy anisotropy = {rs_has_direction(flat) ? extensions->anisotropy : 0,
                                      rs_normalize_or(flat, rs_splat(0))};
    return anisotropy;
}

RS_SHARED void rs_apply_full_extensions(const rs_shade_args *shade, const rs_hit *hit,
                                        const rs_surface *surface,
                                        const rs_material_extensions *extensions,
                                        rs_layers *layers) {
    if (extensions->iridescence > 0 && extensions->film_thickness > 0)
        rs_apply_iridescence(surface, extensions, layers);
    if (extensions->anisotropy > 0)
        layers->anisotropy = rs_anisotropy_at(hit, surface->normal, extensions);
    layers->diffuse_transmission = extensions->diffuse_transmission;
    layers->diffuse_transmission_color = extensions->diffuse_transmission_color;
    layers->ior_spread = extensions->ior_spread;
    if (extensions->ior_spread > 0) layers->ior = 1 / extensions->inverse_ior;
    layers->see_through = rs_is_see_through(&shade->lighting.transmission);
}

/* Reads the extensions' maps, and sets the surface's f0 and specular from them. */
RS_SHARED rs_layers rs_apply_extensions(const rs_shade_args *shade, rs_shader shader,
                                        const rs_hit *hit, const rs_map_reader *maps,
                                        rs_surface *surface) {
    const bool full = rs_is_full(shader);
    rs_material_extensions extensions = maps->material->extensions;
    RS_ROLLED
    for (int map = RS_MAP_SPECULAR; map < (full ? RS_MAP_COUNT : RS_MAP_IRIDESCENCE); map++) {
        if (!maps->material->maps[map] || map == RS_MAP_COAT_NORMAL) continue;
        const rs_vec4 texel = rs_read_map(maps, (rs_map)map);
        rs_apply_extension_map((rs_map)map, texel, &extensions, surface);
        if (full) rs_apply_full_map((rs_map)map, texel, &extensions);
    }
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
    if (full) rs_apply_full_extensions(shade, hit, surface, &extensions, &layers);
    if (extensions.coat > 0) {
        layers.coat_normal =
            rs_shading_normal(hit, maps, RS_MAP_COAT_NORMAL, extensions.coat_normal_scale);
        const float grazing =
            rs_schlick_weight(rs_view_cosine(layers.coat_normal, surface->to_eye));
        layers.coat = extensions.coat * rs_mix(RS_DIELECTRIC_F0, 1, grazing);
    }
    if ((layers.transmission > 0 || layers.diffuse_transmission > 0) && extensions.thickness > 0)
        rs_apply_volume(hit, surface, &extensions, &layers);
    return layers;
}

#endif
