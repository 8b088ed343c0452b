/* Vertex attributes at a point of a triangle. Vectors are in world space unless noted. */
#ifndef RS_SHADE_SURFACE_H
#define RS_SHADE_SURFACE_H

#include "kernels/light/shadow.h"
#include "kernels/material/maps.h"
#include "kernels/shade/shade.h"

/* A point on a triangle, and which face is seen. */
typedef struct rs_hit {
    rs_source source;
    rs_barycentrics barycentrics;
    bool front;
    float ambient_visibility; /* 1 without ambient occlusion */
} rs_hit;

RS_SHARED rs_hit rs_hit_at(const rs_draw *draw, uint64_t key, int32_t x, int32_t y) {
    rs_hit hit;
    hit.source = rs_source_of(draw, key);
    const rs_basis basis = rs_basis_of(&draw->target, &hit.source);
    hit.barycentrics = rs_barycentrics_at(&draw->target, &basis, hit.source.view, x, y);
    hit.front = rs_key_is_front(&draw->target.layout, key);
    hit.ambient_visibility = 1;
    return hit;
}

RS_SHARED rs_vec3 rs_hit_position(const rs_hit *hit) { /* in the mesh's space */
    const rs_vec3 *corners = hit->source.positions;
    return rs_combine(corners[0], corners[1], corners[2], hit->barycentrics.at);
}

RS_SHARED rs_vec3 rs_to_world(const rs_source *source, rs_vec3 direction) {
    const rs_vec3 *axes = source->instance->axes;
    return rs_combine(axes[0], axes[1], axes[2], direction);
}

RS_SHARED rs_vec3 rs_hit_from_eye(const rs_hit *hit) {
    return rs_add(hit->source.view_instance->origin,
                  rs_to_world(&hit->source, rs_hit_position(hit)));
}

RS_SHARED float rs_distance_along_ray(const rs_hit *hit) {
    const rs_vec3 offset = rs_hit_from_eye(hit);
    const float scale = rs_inverse_binade(rs_largest(rs_abs(offset)));
    return rs_length(rs_scale(offset, scale)) / scale;
}

/* The distance from the eye, as the near and far planes measure it. */
RS_SHARED float rs_hit_distance(const rs_draw *draw, const rs_hit *hit) {
    if (rs_has_lens(&draw->target) && rs_optics_in(&draw->target, hit->source.view)->spherical)
        return rs_distance_along_ray(hit);
    const float d = rs_max(rs_affine(hit->source.view_instance->d, rs_hit_position(hit)), 1);
    const rs_projection *camera = rs_camera_of(draw, hit->source.view);
    return fmaf(d, camera->distance_per_d, camera->distance_at_zero);
}

/* Whether an interpolated vector can be normalised: it is not zero, infinite or NaN. */
RS_SHARED bool rs_has_direction(rs_vec3 v) {
    const float squared = rs_dot(v, v);
    return squared > 1e-12F && squared < 1e30F;
}

/* The geometric normal. It may point to either side. */
RS_SHARED rs_vec3 rs_face_normal(const rs_source *source) {
    const rs_vec3 *corners = source->positions;
    const rs_vec3 first = rs_rescale(rs_to_world(source, rs_sub(corners[1], corners[0])));
    const rs_vec3 second = rs_rescale(rs_to_world(source, rs_sub(corners[2], corners[0])));
    return rs_normalize_or(rs_cross(first, second), rs_v3(0, 1, 0));
}

/* The interpolated vertex normal in mesh space, or zero if the mesh has no normals. */
RS_SHARED rs_vec3 rs_vertex_normal(const rs_hit *hit) {
    const rs_source *source = &hit->source;
    rs_vec3 local = rs_splat(0);
    if (source->mesh->normals)
        local = rs_xyz(rs_interpolate(source, RS_NORMALS, hit->barycentrics.at));
    return local;
}

RS_SHARED rs_vec3 rs_normal_to_world(const rs_source *source, rs_vec3 local) {
    if (!rs_has_direction(local))
        local = rs_cross(rs_rescale(rs_sub(source->positions[1], source->positions[0])),
                         rs_rescale(rs_sub(source->positions[2], source->positions[0])));

    /* The cofactors v x w, w x u and u x v are the inverse transpose times the determinant, and
     * exist when it is zero. */
    const rs_vec3 *axes = source->instance->axes;
    const float scale = 1 / rs_max(rs_largest(rs_add(rs_abs(axes[0]), rs_abs(axes[1]))), 1e-36F);
    const rs_vec3 u = rs_scale(axes[0], scale), v = rs_scale(axes[1], scale),
                  w = rs_scale(axes[2], scale);
    const rs_vec3 world = rs_add_scaled(
        rs_cross(w, rs_add_scaled(rs_scale(u, local.y), v, -local.x)), rs_cross(u, v), local.z);
    return rs_normalize_or(source->view_instance->mirrored ? rs_scale(world, -1) : world,
                           rs_v3(0, 1, 0));
}

/* The front face's normal: interpolated, or flat where vertex normals are missing or cancel. */
RS_SHARED rs_vec3 rs_front_normal(const rs_hit *hit) {
    return rs_normal_to_world(&hit->source, rs_vertex_normal(hit));
}

/* The mesh-space tangent, along the map's u, with the bitangent's sign in w as glTF stores it.
 * A plain material has no second set, and no texture transform that would change either. With no
 * map, u is that of the first set. */
RS_SHARED rs_vec4 rs_tangent_of(rs_shader shader, const rs_hit *hit, const rs_texture_record *map) {
    const rs_source *source = &hit->source;
    if (source->mesh->tangents && source->mesh->normals) {
        const rs_vec4 given = rs_interpolate(source, RS_TANGENTS, hit->barycentrics.at);
        if (rs_has_direction(rs_xyz(given))) return given;
    }
    rs_vec2 uvs[3];
    rs_load_uvs(source, shader != RS_SHADER_PLAIN && map ? map->uv_set : 0, uvs);
    if (shader != RS_SHADER_PLAIN && map) {
        uvs[1] = rs_transform_uv(map, uvs[1], 0);
        uvs[2] = rs_transform_uv(map, uvs[2], 0);
    }
    const rs_vec3 first = rs_sub(source->positions[1], source->positions[0]);
    const rs_vec3 second = rs_sub(source->positions[2], source->positions[0]);
    const float turn = uvs[1].x * uvs[2].y < uvs[2].x * uvs[1].y ? -1.0F : 1.0F;
    const rs_vec3 along_u = rs_add_scaled(rs_scale(first, uvs[2].y), second, -uvs[1].y);
    return rs_extend(rs_scale(along_u, turn), -turn); /* v runs down the image, and a map's +Y up */
}

RS_SHARED float rs_facing(const rs_hit *hit) {
    return hit->front ? 1.0F : -1.0F;
}

/* The unit tangent at right angles to `normal`, on the side that is seen, or zero if there is none.
 * The bitangent is w times normal x tangent. */
RS_SHARED rs_vec4 rs_tangent_to_world(const rs_hit *hit, rs_vec3 normal, rs_vec4 stored) {
    const float facing = rs_facing(hit);
    const rs_vec3 along_u = rs_scale(rs_rescale(rs_to_world(&hit->source, rs_xyz(stored))), facing);
    const rs_vec3 tangent =
        rs_normalize_or(rs_add_scaled(along_u, normal, -rs_dot(along_u, normal)), rs_splat(0));
    return rs_extend(tangent,
                     (stored.w < 0) != hit->source.view_instance->mirrored ? -facing : facing);
}

/* Takes the texel's |z|: a normal that points into the surface, as black does, would get no light.
 */
RS_SHARED rs_vec3 rs_apply_normal_map(rs_vec3 normal, rs_vec4 tangent, rs_vec4 texel, float scale) {
    const rs_vec3 bend =
        rs_v3(fmaf(texel.x, 2, -1) * scale, fmaf(texel.y, 2, -1) * scale * tangent.w,
              fabsf(fmaf(texel.z, 2, -1)));
    return rs_normalize_or(
        rs_combine(rs_xyz(tangent), rs_cross(normal, rs_xyz(tangent)), normal, bend), normal);
}

RS_SHARED rs_uv rs_hit_uv(const rs_hit *hit, int set) {
    rs_vec2 uvs[3];
    rs_load_uvs(&hit->source, set, uvs);
    return rs_interpolate_uv(uvs, &hit->barycentrics);
}

/* The plain shader interpolates only the first UV set. */
RS_SHARED rs_map_reader rs_maps_at(rs_shader shader, const rs_hit *hit) {
    const rs_footprint none = {{0, 0}, {0, 0}, 0, 1};
    const rs_uv uv = rs_hit_uv(hit, 0);
    rs_map_reader reader = {hit->source.instance->material, uv, uv, none};
    if (shader != RS_SHADER_PLAIN && reader.material->extended)
        reader.second_set = rs_hit_uv(hit, 1);
    return reader;
}

/* The visible face's normal, with `map` applied: the normal map, or the clear coat's. */
RS_SHARED rs_vec3 rs_shading_normal(const rs_hit *hit, const rs_map_reader *maps, rs_map map,
                                    float scale) {
    const rs_vec3 normal = rs_scale(rs_front_normal(hit), rs_facing(hit));
    const rs_texture_record *texture = maps->material->maps[map];
    if (!texture) return normal;
    const rs_vec4 tangent =
        rs_tangent_to_world(hit, normal, rs_tangent_of(RS_SHADER_EXTENDED, hit, texture));
    return rs_apply_normal_map(normal, tangent, rs_read_map(maps, map), scale);
}

/* baseColorFactor times the vertex colour. */
RS_SHARED rs_vec4 rs_base_color_factor(const rs_hit *hit) {
    const rs_source *source = &hit->source;
    const rs_vec4 factor = source->instance->material->base_color;
    if (!source->mesh->colors) return factor;
    return rs_mul4(factor, rs_interpolate(source, RS_COLORS, hit->barycentrics.at));
}

#endif
