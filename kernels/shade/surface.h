/* A point of a triangle, with its material's textures applied. Vectors are in world space. */
#ifndef RS_SHADE_SURFACE_H
#define RS_SHADE_SURFACE_H

#include "kernels/light/shadow.h"
#include "kernels/material/maps.h"
#include "kernels/shade/shade.h"

/* Where on which triangle. */
typedef struct rs_hit {
    rs_source source;
    rs_barycentrics barycentrics;
    bool front;
} rs_hit;

typedef struct rs_surface {
    uint32_t view;
    rs_vec3 position; /* from the eye */
    rs_vec3 normal, to_eye;
    rs_vec3 face_normal; /* only where lights cast shadows */
    rs_vec3 base_color, emissive;
    float alpha, metallic, roughness, occlusion;
    rs_vec3 f0; /* as rs_material_extensions has them */
    float specular;
} rs_surface;

RS_SHARED rs_hit rs_hit_at(const rs_draw *draw, uint64_t key, int32_t x, int32_t y) {
    rs_hit hit;
    hit.source = rs_source_of(draw, key);
    const rs_basis basis = rs_basis_of(&draw->target, &hit.source);
    hit.barycentrics = rs_barycentrics_at(&draw->target, &basis, x, y);
    hit.front = rs_key_is_front(&draw->target.layout, key);
    return hit;
}

RS_SHARED rs_vec3 rs_hit_position(const rs_hit *hit) { /* in the mesh's space */
    const rs_vec3 *corners = hit->source.positions;
    return rs_combine(corners[0], corners[1], corners[2], hit->barycentrics.at);
}

/* Along the view axis. */
RS_SHARED float rs_hit_distance(const rs_draw *draw, const rs_hit *hit) {
    const float d = rs_max(rs_affine(hit->source.view_instance->d, rs_hit_position(hit)), 1);
    const rs_projection *camera = rs_camera_of(draw, hit->source.view);
    return fmaf(d, camera->distance_per_d, camera->distance_at_zero);
}

RS_SHARED rs_vec3 rs_to_world(const rs_source *source, rs_vec3 direction) {
    const rs_vec3 *axes = source->instance->axes;
    return rs_combine(axes[0], axes[1], axes[2], direction);
}

RS_SHARED rs_vec3 rs_hit_from_eye(const rs_hit *hit) {
    return rs_add(hit->source.view_instance->origin,
                  rs_to_world(&hit->source, rs_hit_position(hit)));
}

/* Whether an interpolated attribute is of use: not zero, infinite or NaN. */
RS_SHARED bool rs_has_direction(rs_vec3 v) {
    const float squared = rs_dot(v, v);
    return squared > 1e-12F && squared < 1e30F;
}

/* The flat triangle's, on either side. */
RS_SHARED rs_vec3 rs_face_normal(const rs_source *source) {
    const rs_vec3 *corners = source->positions;
    const rs_vec3 first = rs_rescale(rs_to_world(source, rs_sub(corners[1], corners[0])));
    const rs_vec3 second = rs_rescale(rs_to_world(source, rs_sub(corners[2], corners[0])));
    return rs_normalize_or(rs_cross(first, second), rs_v3(0, 1, 0));
}

/* In the mesh's space, and zero if it has none. */
RS_SHARED rs_vec3 rs_given_normal(const rs_hit *hit) {
    const rs_source *source = &hit->source;
    rs_vec3 local = rs_splat(0);
    if (source->mesh->normals)
        local = rs_interpolate3(source->mesh->normals, source, hit->barycentrics.at);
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

/* Of the front side: interpolated, or flat where the mesh's normals are missing or cancel. */
RS_SHARED rs_vec3 rs_front_normal(const rs_hit *hit) {
    return rs_normal_to_world(&hit->source, rs_given_normal(hit));
}

/* Where the map's u grows, with the bitangent's side in w, as glTF stores tangents. No plain
 * material has a transform that changes either. */
RS_SHARED rs_vec4 rs_tangent_of(rs_shader shader, const rs_hit *hit, const rs_texture_record *map) {
    const rs_source *source = &hit->source;
    if (source->mesh->tangents && source->mesh->normals) {
        const rs_vec4 given = rs_interpolate4(source->mesh->tangents, source, hit->barycentrics.at);
        if (rs_has_direction(rs_xyz(given))) return given;
    }
    rs_vec2 uvs[3];
    rs_load_uvs(source, map->uv_set, uvs);
    if (shader != RS_SHADER_PLAIN) {
        uvs[1] = rs_transform_uv(map, uvs[1], 0);
        uvs[2] = rs_transform_uv(map, uvs[2], 0);
    }
    const rs_vec3 first = rs_sub(source->positions[1], source->positions[0]);
    const rs_vec3 second = rs_sub(source->positions[2], source->positions[0]);
    const float turn = uvs[1].x * uvs[2].y < uvs[2].x * uvs[1].y ? -1.0F : 1.0F;
    const rs_vec3 along_u = rs_add_scaled(rs_scale(first, uvs[2].y), second, -uvs[1].y);
    return rs_extend(rs_scale(along_u, turn), -turn); /* v runs down the image, and a map's +Y up */
}

/* The axes of a normal map, on the side that is seen. */
typedef struct rs_tangent_space {
    rs_vec3 normal, tangent; /* the tangent is zero where there is none */
    float side;              /* the bitangent over normal x tangent */
} rs_tangent_space;

RS_SHARED float rs_facing(const rs_hit *hit) {
    return hit->front ? 1.0F : -1.0F;
}

RS_SHARED void rs_set_tangent(rs_tangent_space *space, const rs_hit *hit, rs_vec4 stored) {
    const float facing = rs_facing(hit);
    const rs_vec3 along_u = rs_scale(rs_rescale(rs_to_world(&hit->source, rs_xyz(stored))), facing);
    space->tangent = rs_normalize_or(
        rs_add_scaled(along_u, space->normal, -rs_dot(along_u, space->normal)), rs_splat(0));
    space->side = (stored.w < 0) != hit->source.view_instance->mirrored ? -facing : facing;
}

/* Without the map there is only a normal. */
RS_SHARED rs_tangent_space rs_tangent_space_of(rs_shader shader, const rs_hit *hit, rs_map map) {
    const rs_texture_record *texture = hit->source.instance->material->maps[map];
    rs_tangent_space space = {rs_scale(rs_front_normal(hit), rs_facing(hit)), {0, 0, 0}, 0};
    if (texture) rs_set_tangent(&space, hit, rs_tangent_of(shader, hit, texture));
    return space;
}

/* A texel that points into the surface, as black does, would put out every light. */
RS_SHARED rs_vec3 rs_bend_normal(const rs_tangent_space *space, rs_vec4 texel, float scale) {
    const rs_vec3 bend =
        rs_v3(fmaf(texel.x, 2, -1) * scale, fmaf(texel.y, 2, -1) * scale * space->side,
              fabsf(fmaf(texel.z, 2, -1)));
    return rs_normalize_or(
        rs_combine(space->tangent, rs_cross(space->normal, space->tangent), space->normal, bend),
        space->normal);
}

RS_SHARED rs_uv rs_hit_uv(const rs_hit *hit, int set) {
    rs_vec2 uvs[3];
    rs_load_uvs(&hit->source, set, uvs);
    return rs_interpolate_uv(uvs, &hit->barycentrics);
}

/* The plain shader has one UV set, and so can forget the hit before it reads any map. */
RS_SHARED rs_map_reader rs_maps_at(rs_shader shader, const rs_hit *hit) {
    const rs_footprint none = {{0, 0}, {0, 0}, 0, 1};
    const rs_uv uv = rs_hit_uv(hit, 0);
    rs_map_reader reader = {hit->source.instance->material, uv, uv, none};
    if (shader != RS_SHADER_PLAIN && reader.material->extended)
        reader.second_set = rs_hit_uv(hit, 1);
    return reader;
}

/* Of the side that is seen, bent by the normal map or by the coat's. */
RS_SHARED rs_vec3 rs_shading_normal(const rs_hit *hit, const rs_map_reader *maps, rs_map map,
                                    float scale) {
    const rs_tangent_space space = rs_tangent_space_of(RS_SHADER_EXTENDED, hit, map);
    if (!maps->material->maps[map]) return space.normal;
    return rs_bend_normal(&space, rs_read_map(maps, map), scale);
}

/* The base colour, but for its map. */
RS_SHARED rs_vec4 rs_tint_of(const rs_hit *hit) {
    const rs_source *source = &hit->source;
    const rs_vec4 factor = source->instance->material->base_color;
    if (!source->mesh->colors) return factor;
    return rs_mul4(factor, rs_interpolate4(source->mesh->colors, source, hit->barycentrics.at));
}

RS_SHARED rs_vec4 rs_base_color_of(const rs_hit *hit, const rs_map_reader *maps) {
    const rs_vec4 tint = rs_tint_of(hit);
    return rs_mul4(tint, rs_read_map(maps, RS_MAP_BASE_COLOR));
}

/* With the core of glTF alone. All that needs the triangle comes first, to free its registers. */
RS_SHARED rs_surface rs_surface_at(const rs_shade_args *shade, rs_shader shader, const rs_hit *hit,
                                   rs_map_reader *maps) {
    const rs_material_record *material = maps->material;
    rs_surface surface;
    surface.view = hit->source.view;
    surface.position = rs_hit_from_eye(hit);
    const rs_tangent_space space = rs_tangent_space_of(shader, hit, RS_MAP_NORMAL);

    surface.face_normal =
        rs_casts_shadows(&shade->lighting.shadows) ? rs_face_normal(&hit->source) : rs_splat(0);
    const rs_vec4 tint = rs_tint_of(hit);
    const rs_vec4 color = rs_mul4(tint, rs_next_map(maps, RS_MAP_BASE_COLOR));
    surface.base_color = rs_xyz(color);
    surface.alpha = color.w;
    const rs_vec4 packed = rs_next_map(maps, RS_MAP_METALLIC_ROUGHNESS);
    surface.metallic = rs_saturate(material->metallic * packed.z);
    surface.roughness = rs_saturate(material->roughness * packed.y);
    surface.normal = space.normal;
    if (material->maps[RS_MAP_NORMAL])
        surface.normal =
            rs_bend_normal(&space, rs_next_map(maps, RS_MAP_NORMAL), material->normal_scale);
    const float open = material->packs_occlusion ? packed.x : rs_next_map(maps, RS_MAP_OCCLUSION).x;
    surface.occlusion = rs_mix(1, open, material->occlusion_strength);
    surface.emissive = rs_mul(material->emissive, rs_xyz(rs_next_map(maps, RS_MAP_EMISSIVE)));
    surface.f0 = rs_splat(RS_DIELECTRIC_F0);
    surface.specular = 1;

    surface.to_eye = shade->draw.target.perspective
                         ? rs_normalize_or(rs_scale(surface.position, -1), surface.normal)
                         : rs_camera_of(&shade->draw, surface.view)->backward;
    return surface;
}

#endif
