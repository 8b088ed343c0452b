/* rs_hit_at and rs_surface_at, for a bundle. */
#include "device/cpu/packet.h"

/* A lane's hit for vector loops, which cannot follow its pointers. It points to the caller's own
 * records instead, and the compiler dissolves those into registers. */
RS_SHARED rs_hit loosen(const rs_packet *packet, int lane, rs_instance_record *instance,
                        rs_view_instance *view_instance) {
    rs_hit hit;
    hit.source.instance = instance;
    hit.source.view_instance = view_instance;
    for (int i = 0; i < 3; i++) {
        hit.source.positions[i] = rs_get3(&packet->corners[i], lane);
        instance->axes[i] = rs_get3(&packet->axes[i], lane);
    }
    view_instance->x = rs_get4(&packet->to_screen[0], lane);
    view_instance->y = rs_get4(&packet->to_screen[1], lane);
    view_instance->d = rs_get4(&packet->to_screen[2], lane);
    view_instance->origin = rs_get3(&packet->origin, lane);
    view_instance->mirrored = packet->mirrored[lane];
    view_instance->primitive = RS_PRIMITIVE_TRIANGLE;
    hit.barycentrics = rs_lane_weights(packet, lane);
    hit.front = packet->front[lane];
    return hit;
}

RS_SHARED void load_source(const rs_shade_args *shade, rs_packet *packet, int lane) {
    const uint64_t key = packet->spots.keys[lane];
    const rs_source source = rs_source_of(&shade->draw, key);
    const rs_view_instance *view_instance = source.view_instance;
    packet->front[lane] = rs_key_is_front(&shade->draw.target.layout, key);
    for (int i = 0; i < 3; i++) rs_put3(&packet->corners[i], lane, source.positions[i]);
    if (view_instance != packet->sources[lane].view_instance) {
        for (int i = 0; i < 3; i++) rs_put3(&packet->axes[i], lane, source.instance->axes[i]);
        rs_put4(&packet->to_screen[0], lane, view_instance->x);
        rs_put4(&packet->to_screen[1], lane, view_instance->y);
        rs_put4(&packet->to_screen[2], lane, view_instance->d);
        rs_put3(&packet->origin, lane, view_instance->origin);
        packet->mirrored[lane] = view_instance->mirrored;
    }
    packet->sources[lane] = source;
}

RS_SHARED void weigh_corners(const rs_shade_args *shade, rs_packet *restrict packet) {
    RS_EACH_LANE(lane) {
        rs_instance_record instance;
        rs_view_instance view_instance;
        rs_hit hit = loosen(packet, lane, &instance, &view_instance);
        const rs_basis basis = rs_basis_of(&shade->draw.target, &hit.source);
        hit.barycentrics = rs_barycentrics_at(&shade->draw.target, &basis, packet->spots.x[lane],
                                              packet->spots.y[lane]);
        rs_put3(&packet->barycentrics, lane, hit.barycentrics.at);
        rs_put3(&packet->weights_per_x, lane, hit.barycentrics.per_x);
        rs_put3(&packet->weights_per_y, lane, hit.barycentrics.per_y);
        rs_put3(&packet->position, lane, rs_hit_from_eye(&hit));
    }
}

RS_CPU_HOT static void find_hits(const rs_shade_args *shade, rs_packet *restrict packet) {
    for (int lane = 0; lane < packet->spots.count; lane++) load_source(shade, packet, lane);
    // NOLINTNEXTLINE(bugprone-branch-clone): each copy knows its projection, and so is vectorised
    if (shade->draw.target.perspective) {
        weigh_corners(shade, packet);
    } else {
        weigh_corners(shade, packet);
    }
    for (int lane = 0; lane < packet->spots.count; lane++) {
        const rs_hit hit = rs_lane_hit(packet, lane);
        rs_put3(&packet->normal, lane, rs_given_normal(&hit));
        rs_put4(&packet->base_color, lane, rs_tint_of(&hit));
    }
    RS_EACH_LANE(lane) {
        rs_instance_record instance;
        rs_view_instance view_instance;
        const rs_hit hit = loosen(packet, lane, &instance, &view_instance);
        const rs_vec3 normal = rs_normal_to_world(&hit.source, rs_get3(&packet->normal, lane));
        rs_put3(&packet->normal, lane, rs_scale(normal, rs_facing(&hit)));
    }
}

void rs_find_hits(const rs_shade_args *shade, rs_packet *packet) {
    find_hits(shade, packet);
}

typedef struct map_reader {
    rs_uv_lanes uvs;
    rs_lanes4 texels;
    int uv_set; /* that `uvs` holds, or -1 */
} map_reader;

RS_SHARED void interpolate_uvs(rs_packet *restrict packet, int set, rs_uv_lanes *restrict out) {
    for (int lane = 0; lane < packet->spots.count; lane++) {
        rs_vec2 uvs[3];
        rs_load_uvs(&packet->sources[lane], set, uvs);
        for (int i = 0; i < 3; i++) rs_put2(&packet->corner_uvs[i], lane, uvs[i]);
    }
    RS_EACH_LANE(lane) {
        const rs_lanes2 *corners = packet->corner_uvs;
        const rs_vec2 uvs[3] = {rs_get2(&corners[0], lane), rs_get2(&corners[1], lane),
                                rs_get2(&corners[2], lane)};
        const rs_barycentrics barycentrics = rs_lane_weights(packet, lane);
        const rs_uv uv = rs_interpolate_uv(uvs, &barycentrics);
        rs_put2(&out->at, lane, uv.at);
        rs_put2(&out->per_x, lane, uv.per_x);
        rs_put2(&out->per_y, lane, uv.per_y);
    }
}

/* A missing map is white. */
RS_BULKY void read_map(rs_packet *packet, map_reader *reader, rs_map map) {
    const rs_texture_record *texture = packet->spots.material->maps[map];
    if (!texture) {
        RS_EACH_LANE(lane) rs_put4(&reader->texels, lane, rs_v4(1, 1, 1, 1));
        return;
    }
    if (reader->uv_set != texture->uv_set) interpolate_uvs(packet, texture->uv_set, &reader->uvs);
    reader->uv_set = texture->uv_set;
    rs_sample_lanes(texture, &reader->uvs, packet->spots.count, &reader->texels);
}

RS_SHARED void bend_normals(rs_packet *restrict packet, map_reader *restrict reader) {
    const rs_material_record *material = packet->spots.material;
    const rs_shader shader = material->extended ? RS_SHADER_EXTENDED : RS_SHADER_PLAIN;
    const float scale = material->normal_scale;
    read_map(packet, reader, RS_MAP_NORMAL);
    for (int lane = 0; lane < packet->spots.count; lane++) {
        const rs_hit hit = rs_lane_hit(packet, lane);
        rs_put4(&packet->tangent, lane, rs_tangent_of(shader, &hit, material->maps[RS_MAP_NORMAL]));
    }
    RS_EACH_LANE(lane) {
        rs_instance_record instance;
        rs_view_instance view_instance;
        const rs_hit hit = loosen(packet, lane, &instance, &view_instance);
        rs_tangent_space space = {.normal = rs_get3(&packet->normal, lane)};
        rs_set_tangent(&space, &hit, rs_get4(&packet->tangent, lane));
        rs_put3(&packet->normal, lane,
                rs_bend_normal(&space, rs_get4(&reader->texels, lane), scale));
    }
}

RS_CPU_HOT static void apply_maps(rs_packet *restrict packet, bool lit) {
    const rs_material_record *material = packet->spots.material;
    map_reader reader;
    reader.uv_set = -1;
    const rs_lanes3 *rgb = &reader.texels.xyz;
    read_map(packet, &reader, RS_MAP_BASE_COLOR);
    RS_EACH_LANE(lane) {
        rs_put4(&packet->base_color, lane,
                rs_mul4(rs_get4(&packet->base_color, lane), rs_get4(&reader.texels, lane)));
    }
    if (!lit) return;
    read_map(packet, &reader, RS_MAP_METALLIC_ROUGHNESS);
    RS_EACH_LANE(lane) {
        packet->metallic[lane] = rs_saturate(material->metallic * rgb->z[lane]);
        packet->roughness[lane] = rs_saturate(material->roughness * rgb->y[lane]);
    }
    if (!material->packs_occlusion) read_map(packet, &reader, RS_MAP_OCCLUSION);
    RS_EACH_LANE(lane) {
        packet->occlusion[lane] = rs_mix(1, rgb->x[lane], material->occlusion_strength);
    }
    read_map(packet, &reader, RS_MAP_EMISSIVE);
    RS_EACH_LANE(lane) {
        rs_put3(&packet->emissive, lane, rs_mul(material->emissive, rs_get3(rgb, lane)));
    }
    if (material->maps[RS_MAP_NORMAL]) bend_normals(packet, &reader);
}

void rs_apply_maps(rs_packet *packet, bool lit) {
    apply_maps(packet, lit);
}
