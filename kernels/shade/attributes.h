/* The outputs that describe the surface at a pixel's centre. docs/outputs.md defines them. */
#ifndef RS_SHADE_ATTRIBUTES_H
#define RS_SHADE_ATTRIBUTES_H

#include "kernels/shade/surface.h"

/* A point or a line without normals, which is taken to face the camera. */
RS_SHARED bool rs_is_bare_stroke(const rs_source *source) {
    return source->view_instance->primitive != RS_PRIMITIVE_TRIANGLE && !source->mesh->normals;
}

RS_SHARED rs_vec3 rs_to_camera(const rs_projection *camera, rs_vec3 direction) {
    return rs_v3(rs_dot(camera->right, direction), rs_dot(camera->up, direction),
                 rs_dot(camera->backward, direction));
}

/* Not from the eye, whose distance would cost it digits. */
RS_SHARED rs_vec3 rs_world_position(const rs_hit *hit) {
    const double *origin = hit->source.instance->origin;
    const rs_vec3 offset = rs_to_world(&hit->source, rs_hit_position(hit));
    return rs_v3((float)(origin[0] + offset.x), (float)(origin[1] + offset.y),
                 (float)(origin[2] + offset.z));
}

/* Interpolates differences, so that a value which the three vertices share comes out exactly. */
RS_SHARED void rs_interpolate_attribute(const rs_hit *hit, uint32_t channels, float *result) {
    const rs_mesh_attribute attribute = *hit->source.mesh->attribute;
    if (!attribute.values) {
        for (uint32_t i = 0; i < channels; i++) result[i] = 0;
        return;
    }
    const uint32_t *corners = attribute.indices + (size_t)hit->source.triangle * 3;
    const float *a = attribute.values + (size_t)corners[0] * channels,
                *b = attribute.values + (size_t)corners[1] * channels,
                *c = attribute.values + (size_t)corners[2] * channels;
    const rs_vec3 weights = hit->barycentrics.at;
    for (uint32_t i = 0; i < channels; i++)
        result[i] = fmaf(b[i] - a[i], weights.y, fmaf(c[i] - a[i], weights.z, a[i]));
}

RS_SHARED void rs_write_geometry(const rs_attribute_args *attributes, const rs_hit *hit,
                                 size_t pixel) {
    const rs_attribute_outputs *out = &attributes->outputs;
    if (out->position) out->position[pixel] = rs_world_position(hit);
    if (out->barycentrics) {
        rs_vec3 weights = hit->barycentrics.at;
        if (hit->source.view_instance->primitive != RS_PRIMITIVE_TRIANGLE) weights.z = 0;
        out->barycentrics[pixel] = weights;
    }
    if (out->uv) out->uv[pixel] = rs_hit_uv(hit, 0).at;
    if (out->attribute)
        rs_interpolate_attribute(hit, out->channels, out->attribute + pixel * out->channels);
    if (out->normals || out->camera_normals) {
        const rs_projection *camera = rs_camera_of(&attributes->draw, hit->source.view);
        const rs_vec3 normal = rs_is_bare_stroke(&hit->source)
                                   ? camera->backward
                                   : rs_scale(rs_front_normal(hit), rs_facing(hit));
        if (out->normals) out->normals[pixel] = normal;
        if (out->camera_normals) out->camera_normals[pixel] = rs_to_camera(camera, normal);
    }
}

/* Specular-glossiness materials keep 1 - roughness in the alpha of a map of their own. */
RS_SHARED float rs_mapped_roughness(const rs_map_reader *maps, float texel) {
    const float roughness = rs_saturate(maps->material->roughness * texel);
    if (!maps->material->maps[RS_MAP_SPECULAR_GLOSSINESS]) return roughness;
    return rs_saturate(1 - (1 - roughness) * rs_read_map(maps, RS_MAP_SPECULAR_GLOSSINESS).w);
}

RS_BULKY void rs_write_material(const rs_attribute_args *attributes, const rs_hit *hit,
                                size_t pixel) {
    const rs_attribute_outputs *out = &attributes->outputs;
    const rs_map_reader maps = rs_maps_at(RS_SHADER_EXTENDED, hit);
    const rs_material_record *material = maps.material;
    if (out->mapped_normals || out->camera_mapped_normals) {
        const rs_projection *camera = rs_camera_of(&attributes->draw, hit->source.view);
        const rs_vec3 normal =
            rs_is_bare_stroke(&hit->source)
                ? camera->backward
                : rs_shading_normal(hit, &maps, RS_MAP_NORMAL, material->normal_scale);
        if (out->mapped_normals) out->mapped_normals[pixel] = normal;
        if (out->camera_mapped_normals)
            out->camera_mapped_normals[pixel] = rs_to_camera(camera, normal);
    }
    if (out->albedo)
        out->albedo[pixel] =
            rs_xyz(rs_mul4(rs_base_color_factor(hit), rs_read_map(&maps, RS_MAP_BASE_COLOR)));
    if (out->roughness || out->metallic) {
        const rs_vec4 texel = rs_read_map(&maps, RS_MAP_METALLIC_ROUGHNESS);
        if (out->roughness) out->roughness[pixel] = rs_mapped_roughness(&maps, texel.y);
        if (out->metallic) out->metallic[pixel] = rs_saturate(material->metallic * texel.z);
    }
    if (out->emission)
        out->emission[pixel] =
            material->unlit
                ? rs_splat(0)
                : rs_mul(material->emissive, rs_xyz(rs_read_map(&maps, RS_MAP_EMISSIVE)));
}

RS_SHARED void rs_clear_geometry(const rs_attribute_outputs *out, size_t pixel) {
    if (out->position) out->position[pixel] = rs_splat(0);
    if (out->barycentrics) out->barycentrics[pixel] = rs_splat(0);
    if (out->normals) out->normals[pixel] = rs_splat(0);
    if (out->camera_normals) out->camera_normals[pixel] = rs_splat(0);
    if (out->uv) out->uv[pixel] = rs_v2(0, 0);
    if (out->attribute)
        for (uint32_t i = 0; i < out->channels; i++) out->attribute[pixel * out->channels + i] = 0;
}

RS_SHARED void rs_clear_material(const rs_attribute_outputs *out, size_t pixel) {
    if (out->albedo) out->albedo[pixel] = rs_splat(0);
    if (out->emission) out->emission[pixel] = rs_splat(0);
    if (out->mapped_normals) out->mapped_normals[pixel] = rs_splat(0);
    if (out->camera_mapped_normals) out->camera_mapped_normals[pixel] = rs_splat(0);
    if (out->roughness) out->roughness[pixel] = 0;
    if (out->metallic) out->metallic[pixel] = 0;
}

/* From rs_hit_distance at a pixel's centre, or from 0. */
RS_SHARED float rs_output_depth(const rs_draw *draw, rs_pixel at, float distance) {
    const rs_target *target = &draw->target;
    const rs_projection *camera = rs_camera_of(draw, at.view);
    if (distance == 0 || !camera->ray_depth) return distance;
    if (!rs_has_lens(target)) return distance * rs_length(rs_pinhole_ray(target, camera, at));
    return rs_optics_in(target, at.view)->spherical
               ? distance
               : distance / rs_central_ray(target, at).center.z;
}

/* `level` is that of the outputs, as a constant. */
RS_SHARED void rs_write_attributes_up_to(const rs_attribute_args *attributes,
                                         rs_attribute_level level, rs_pixel at) {
    const rs_draw *draw = &attributes->draw;
    const rs_attribute_outputs *out = &attributes->outputs;
    const size_t pixel = rs_pixel_index(&draw->target, at);
    const uint64_t key = rs_center_key(&draw->target, at);
    int32_t instance = -1, triangle = -1;
    float distance = 0;
    if (rs_key_id(&draw->target.layout, key)) {
        const rs_hit hit =
            rs_hit_at(draw, key, at.x * RS_PIXEL + RS_PIXEL / 2, at.y * RS_PIXEL + RS_PIXEL / 2);
        instance = (int32_t)hit.source.instance_index;
        triangle = (int32_t)hit.source.triangle;
        /* From the triangle, not the key, whose depth was snapped and may have lost bits to ids. */
        distance = rs_hit_distance(draw, &hit);
        if (level >= RS_ATTRIBUTES_GEOMETRY) rs_write_geometry(attributes, &hit, pixel);
        if (level >= RS_ATTRIBUTES_MATERIAL) rs_write_material(attributes, &hit, pixel);
    } else {
        if (level >= RS_ATTRIBUTES_GEOMETRY) rs_clear_geometry(out, pixel);
        if (level >= RS_ATTRIBUTES_MATERIAL) rs_clear_material(out, pixel);
    }
    if (out->depth) out->depth[pixel] = rs_output_depth(draw, at, distance);
    if (out->mask) out->mask[pixel] = instance >= 0;
    if (out->ids) {
        out->ids[2 * pixel] = instance;
        out->ids[2 * pixel + 1] = triangle;
    }
}

RS_SHARED void rs_write_attributes(const rs_attribute_args *attributes, rs_pixel at) {
    if (attributes->outputs.level == RS_ATTRIBUTES_VISIBILITY)
        rs_write_attributes_up_to(attributes, RS_ATTRIBUTES_VISIBILITY, at);
    else if (attributes->outputs.level == RS_ATTRIBUTES_GEOMETRY)
        rs_write_attributes_up_to(attributes, RS_ATTRIBUTES_GEOMETRY, at);
    else
        rs_write_attributes_up_to(attributes, RS_ATTRIBUTES_MATERIAL, at);
}

#endif
