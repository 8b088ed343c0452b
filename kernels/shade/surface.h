/* A point of a triangle, with its material's textures applied. Vectors are in world space. */
#ifndef RS_SHADE_SURFACE_H
#define RS_SHADE_SURFACE_H

#include "shade/sampler.h"

/* Where on which triangle. */
typedef struct rs_hit {
    rs_source source;
    rs_weights weights;
    bool front;
} rs_hit;

typedef struct rs_surface {
    rs_vec3 position; /* from the eye */
    rs_vec3 normal, to_eye;
    rs_vec3 base_color, emissive;
    float metallic, roughness, occlusion;
} rs_surface;

RS_SHARED rs_hit rs_hit_at(const rs_frame *frame, uint64_t key, int32_t x, int32_t y) {
    rs_hit hit;
    hit.source = rs_source_of(frame, key);
    const rs_basis basis = rs_basis_of(frame, &hit.source);
    hit.weights = rs_weights_at(frame, &basis, x, y);
    hit.front = rs_key_is_front(frame, key);
    return hit;
}

RS_SHARED rs_vec3 rs_hit_position(const rs_hit *hit) { /* in the mesh's space */
    const rs_vec3 *corners = hit->source.positions;
    return rs_combine(corners[0], corners[1], corners[2], hit->weights.at);
}

/* Along the view axis. */
RS_SHARED float rs_hit_distance(const rs_frame *frame, const rs_hit *hit) {
    const float d = rs_max(rs_affine(hit->source.placement->d, rs_hit_position(hit)), 1);
    return fmaf(d, frame->camera.distance_per_d, frame->camera.distance_at_zero);
}

RS_SHARED rs_vec3 rs_to_world(const rs_source *source, rs_vec3 direction) {
    const rs_vec3 *axes = source->instance->axes;
    return rs_combine(axes[0], axes[1], axes[2], direction);
}

/* Of the front side: interpolated, or flat where the mesh's normals are missing or cancel. */
RS_SHARED rs_vec3 rs_front_normal(const rs_hit *hit) {
    const rs_source *source = &hit->source;
    rs_vec3 local = rs_splat(0);
    if (source->mesh->normals)
        local = rs_interpolate3(source->mesh->normals, source, hit->weights.at);
    if (!(rs_dot(local, local) > 1e-12F))
        local = rs_cross(rs_rescale(rs_sub(source->positions[1], source->positions[0])),
                         rs_rescale(rs_sub(source->positions[2], source->positions[0])));

    /* The cofactors are the inverse transpose times the determinant, and exist when it is zero. */
    const rs_vec3 *axes = source->instance->axes;
    const float scale = 1 / rs_max(rs_largest(rs_add(rs_abs(axes[0]), rs_abs(axes[1]))), 1e-36F);
    const rs_vec3 u = rs_scale(axes[0], scale), v = rs_scale(axes[1], scale),
                  w = rs_scale(axes[2], scale);
    const rs_vec3 world = rs_combine(rs_cross(v, w), rs_cross(w, u), rs_cross(u, v), local);
    return rs_normalize_or(source->placement->mirrored ? rs_scale(world, -1) : world,
                           rs_v3(0, 1, 0));
}

/* Where u grows, with the bitangent's side in w, as glTF stores tangents. */
RS_SHARED rs_vec4 rs_tangent_of(const rs_hit *hit, int uv_set) {
    const rs_source *source = &hit->source;
    if (source->mesh->tangents && source->mesh->normals)
        return rs_interpolate4(source->mesh->tangents, source, hit->weights.at);
    rs_vec2 uvs[3];
    rs_load_uvs(source, uv_set, uvs);
    const rs_vec3 first = rs_sub(source->positions[1], source->positions[0]);
    const rs_vec3 second = rs_sub(source->positions[2], source->positions[0]);
    const float turn = uvs[1].x * uvs[2].y < uvs[2].x * uvs[1].y ? -1.0F : 1.0F;
    const rs_vec3 along_u = rs_add_scaled(rs_scale(first, uvs[2].y), second, -uvs[1].y);
    return rs_extend(rs_scale(along_u, turn), -turn); /* v runs down the image, and a map's +Y up */
}

RS_SHARED rs_uv rs_hit_uv(const rs_hit *hit, int set) {
    rs_vec2 uvs[3];
    rs_load_uvs(&hit->source, set, uvs);
    return rs_interpolate_uv(uvs, &hit->weights);
}

/* `first_set` is rs_hit_uv(hit, 0), which nearly every map reads. A missing map is white. */
RS_SHARED rs_vec4 rs_read_map(const rs_hit *hit, rs_uv first_set, rs_map map) {
    const rs_texture_record *texture = hit->source.instance->material->maps[map];
    if (!texture) return rs_v4(1, 1, 1, 1);
    return rs_sample(texture, texture->uv_set == 0 ? first_set : rs_hit_uv(hit, 1));
}

RS_SHARED rs_vec3 rs_bend_normal(const rs_hit *hit, rs_vec3 normal, rs_vec3 texel, float scale,
                                 int uv_set) {
    const rs_vec4 stored = rs_tangent_of(hit, uv_set);
    const rs_vec3 along_u = rs_rescale(rs_to_world(&hit->source, rs_xyz(stored)));
    const rs_vec3 tangent =
        rs_normalize_or(rs_add_scaled(along_u, normal, -rs_dot(along_u, normal)), rs_splat(0));
    const float side = (stored.w < 0) != hit->source.placement->mirrored ? -1.0F : 1.0F;
    const rs_vec3 bend =
        rs_mul(rs_add_scaled(rs_splat(-1), texel, 2), rs_v3(scale, scale * side, 1));
    return rs_normalize_or(rs_combine(tangent, rs_cross(normal, tangent), normal, bend), normal);
}

/* Of the side that is seen, with the normal map. */
RS_SHARED rs_vec3 rs_shading_normal(const rs_hit *hit, rs_uv uv) {
    const rs_material_record *material = hit->source.instance->material;
    rs_vec3 normal = rs_front_normal(hit);
    if (material->maps[RS_MAP_NORMAL])
        normal = rs_bend_normal(hit, normal, rs_xyz(rs_read_map(hit, uv, RS_MAP_NORMAL)),
                                material->normal_scale, material->maps[RS_MAP_NORMAL]->uv_set);
    return hit->front ? normal : rs_scale(normal, -1);
}

RS_SHARED rs_vec4 rs_base_color(const rs_hit *hit, rs_uv uv) {
    const rs_source *source = &hit->source;
    const rs_vec4 color =
        rs_mul4(source->instance->material->base_color, rs_read_map(hit, uv, RS_MAP_BASE_COLOR));
    if (!source->mesh->colors) return color;
    return rs_mul4(color, rs_interpolate4(source->mesh->colors, source, hit->weights.at));
}

RS_SHARED rs_surface rs_surface_at(const rs_frame *frame, const rs_hit *hit, rs_uv uv,
                                   rs_vec3 base_color) {
    const rs_material_record *material = hit->source.instance->material;
    const rs_vec3 backward = frame->camera.backward;
    rs_surface surface;
    surface.position =
        rs_add(hit->source.placement->origin, rs_to_world(&hit->source, rs_hit_position(hit)));
    surface.to_eye = frame->camera.perspective
                         ? rs_normalize_or(rs_scale(surface.position, -1), backward)
                         : backward;
    surface.normal = rs_shading_normal(hit, uv);
    surface.base_color = base_color;
    surface.emissive = rs_mul(material->emissive, rs_xyz(rs_read_map(hit, uv, RS_MAP_EMISSIVE)));
    const rs_vec4 packed = rs_read_map(hit, uv, RS_MAP_METALLIC_ROUGHNESS);
    surface.metallic = rs_saturate(material->metallic * packed.z);
    surface.roughness = rs_saturate(material->roughness * packed.y);
    surface.occlusion =
        rs_mix(1, rs_read_map(hit, uv, RS_MAP_OCCLUSION).x, material->occlusion_strength);
    return surface;
}

#endif
