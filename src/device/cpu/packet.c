/* The shader, compiled for a SIMD packet: how the lanes are loaded, and how they read memory. */
#include "device/cpu/packet.h"

#define RS_PACKET RS_CPU_PACKET
#include "kernels/shade/shader.h"

struct rs_packet {
    int count;
    const rs_source *sources;

    /* What the vector loops need of the sources. */
    rs_lanes3 corners[3], axes[3], origin;
    rs_lanes4 to_screen[3];
    int32_t front[RS_PACKET], mirrored[RS_PACKET];
    rs_lanes3 at, per_x, per_y; /* the barycentrics */
    float ambient_visibility[RS_PACKET];

    rs_uv_lanes uvs;
    int uv_set; /* that `uvs` holds, or -1 */
};

RS_SHARED int rs_packet_count(const rs_packet *packet) {
    return packet->count;
}

RS_SHARED rs_barycentrics barycentrics_in(const rs_packet *packet, int lane) {
    return (rs_barycentrics){rs_get3(&packet->at, lane), rs_get3(&packet->per_x, lane),
                             rs_get3(&packet->per_y, lane)};
}

RS_SHARED rs_hit rs_packet_hit(const rs_packet *packet, int lane) {
    return (rs_hit){packet->sources[lane], barycentrics_in(packet, lane), packet->front[lane],
                    packet->ambient_visibility[lane]};
}

/* The compiler turns `records` into registers, so the loop is left with no pointer to follow. */
RS_SHARED rs_hit rs_lane_hit(const rs_packet *packet, int lane, rs_hit_records *records) {
    rs_view_instance *view_instance = &records->view_instance;
    rs_hit hit;
    hit.source.instance = &records->instance;
    hit.source.view_instance = view_instance;
    for (int i = 0; i < 3; i++) {
        hit.source.positions[i] = rs_get3(&packet->corners[i], lane);
        records->instance.axes[i] = rs_get3(&packet->axes[i], lane);
    }
    view_instance->x = rs_get4(&packet->to_screen[0], lane);
    view_instance->y = rs_get4(&packet->to_screen[1], lane);
    view_instance->d = rs_get4(&packet->to_screen[2], lane);
    view_instance->origin = rs_get3(&packet->origin, lane);
    view_instance->mirrored = packet->mirrored[lane];
    view_instance->primitive = RS_PRIMITIVE_TRIANGLE;
    hit.barycentrics = barycentrics_in(packet, lane);
    hit.front = packet->front[lane];
    hit.ambient_visibility = packet->ambient_visibility[lane];
    return hit;
}

RS_SHARED void put_transforms(rs_packet *restrict packet, int lane, const rs_source *source) {
    const rs_view_instance *view_instance = source->view_instance;
    for (int i = 0; i < 3; i++) rs_put3(&packet->axes[i], lane, source->instance->axes[i]);
    rs_put4(&packet->to_screen[0], lane, view_instance->x);
    rs_put4(&packet->to_screen[1], lane, view_instance->y);
    rs_put4(&packet->to_screen[2], lane, view_instance->d);
    rs_put3(&packet->origin, lane, view_instance->origin);
    packet->mirrored[lane] = view_instance->mirrored;
}

RS_SHARED void put_barycentrics(rs_packet *restrict packet, int lane, rs_barycentrics found) {
    rs_put3(&packet->at, lane, found.at);
    rs_put3(&packet->per_x, lane, found.per_x);
    rs_put3(&packet->per_y, lane, found.per_y);
}

RS_SHARED void find_barycentrics(const rs_target *target, const rs_fragment_batch *batch,
                                 rs_packet *restrict packet) {
    RS_EACH_LANE(lane) {
        rs_hit_records records;
        const rs_hit hit = rs_lane_hit(packet, lane, &records);
        const rs_basis basis = rs_pinhole_basis_of(target, &hit.source);
        const rs_barycentrics found = rs_barycentrics_from(
            &basis, rs_center_x(target) - batch->x[lane], rs_center_y(target) - batch->y[lane]);
        put_barycentrics(packet, lane, found);
    }
}

/* rs_hit_at, in each lane. Most packets are of one instance, so all lanes start with the first's.
 */
RS_SHARED void find_hits(const rs_draw *draw, const rs_fragment_batch *batch,
                         rs_source *restrict sources, rs_packet *restrict packet) {
    const rs_source first = rs_source_of(draw, batch->keys[0]);
    RS_EACH_LANE(lane) put_transforms(packet, lane, &first);
    RS_EACH_FRAGMENT(lane, packet) {
        const rs_source source = sources[lane] = rs_source_of(draw, batch->keys[lane]);
        packet->front[lane] = rs_key_is_front(&draw->target.layout, batch->keys[lane]);
        for (int i = 0; i < 3; i++) rs_put3(&packet->corners[i], lane, source.positions[i]);
        if (source.view_instance != first.view_instance) put_transforms(packet, lane, &source);
    }
    if (rs_has_lens(&draw->target)) {
        RS_EACH_FRAGMENT(lane, packet) {
            const rs_basis basis = rs_basis_of(&draw->target, &sources[lane]);
            put_barycentrics(packet, lane,
                             rs_lens_barycentrics(&draw->target, &basis, sources[lane].view,
                                                  batch->x[lane], batch->y[lane]));
        }
        return;
    }
    // NOLINTNEXTLINE(bugprone-branch-clone): each copy knows its projection, and so is vectorised
    if (draw->target.perspective) {
        find_barycentrics(&draw->target, batch, packet);
    } else {
        find_barycentrics(&draw->target, batch, packet);
    }
}

RS_SHARED rs_map_reader rs_packet_maps(const rs_packet *packet, int lane) {
    const rs_hit hit = rs_packet_hit(packet, lane);
    return rs_maps_at(RS_SHADER_EXTENDED, &hit);
}

RS_BULKY void interpolate_uvs(rs_packet *restrict packet, int set) {
    rs_lanes2 corners[3] = {0};
    RS_EACH_FRAGMENT(lane, packet) {
        rs_vec2 uvs[3];
        rs_load_uvs(&packet->sources[lane], set, uvs);
        for (int i = 0; i < 3; i++) rs_put2(&corners[i], lane, uvs[i]);
    }
    RS_EACH_LANE(lane) {
        const rs_vec2 uvs[3] = {rs_get2(&corners[0], lane), rs_get2(&corners[1], lane),
                                rs_get2(&corners[2], lane)};
        const rs_barycentrics barycentrics = barycentrics_in(packet, lane);
        const rs_uv uv = rs_interpolate_uv(uvs, &barycentrics);
        rs_put2(&packet->uvs.at, lane, uv.at);
        rs_put2(&packet->uvs.per_x, lane, uv.per_x);
        rs_put2(&packet->uvs.per_y, lane, uv.per_y);
    }
    packet->uv_set = set;
}

RS_SHARED void rs_sample_map(rs_packet *packet, rs_map map, rs_lanes4 *texels) {
    const rs_texture_record *texture = packet->sources[0].instance->material->maps[map];
    if (!texture) {
        RS_EACH_LANE(lane) rs_put4(texels, lane, rs_v4(1, 1, 1, 1));
        return;
    }
    if (packet->uv_set != texture->uv_set) interpolate_uvs(packet, texture->uv_set);
    rs_sample_lanes(texture, &packet->uvs, packet->count, texels);
}

RS_SHARED void rs_sample_main_maps(rs_packet *packet, int count, rs_lanes4 texels[RS_MAIN_MAPS]) {
    for (int map = 0; map < count; map++) rs_sample_map(packet, (rs_map)map, &texels[map]);
}

/* Adds a share of the light from one level of the environment. */
RS_BULKY void add_level(const rs_environment_tables *tables, int32_t level,
                        const rs_lanes3 *directions, const float *shares,
                        rs_lanes3 *restrict sums) {
    const rs_octahedron map = tables->levels[level];
    int32_t indices[3][RS_PACKET];
    rs_lanes3 weights, texels[3];
    RS_EACH_LANE(lane) {
        const rs_facet facet = rs_facet_at(
            map.steps, rs_octant_point_of(rs_into_environment(tables, rs_get3(directions, lane))));
        for (int i = 0; i < 3; i++) indices[i][lane] = facet.texels[i];
        rs_put3(&weights, lane, rs_scale(facet.weights, shares[lane] * tables->intensity));
    }
    for (int i = 0; i < 3; i++)
        for (int lane = 0; lane < RS_PACKET; lane++)
            rs_put3(&texels[i], lane, rs_xyz(map.texels[indices[i][lane]]));
    RS_EACH_LANE(lane) {
        const rs_vec3 light = rs_combine(rs_get3(&texels[0], lane), rs_get3(&texels[1], lane),
                                         rs_get3(&texels[2], lane), rs_get3(&weights, lane));
        rs_put3(sums, lane, rs_add(rs_get3(sums, lane), light));
    }
}

RS_SHARED void rs_gather_diffuse(const rs_environment_tables *tables, const rs_lanes3 *normals,
                                 rs_lanes3 *light) {
    float whole[RS_PACKET];
    RS_EACH_LANE(lane) whole[lane] = 1, rs_put3(light, lane, rs_splat(0));
    if (tables->intensity != 0) add_level(tables, RS_ENVIRONMENT_LEVELS - 1, normals, whole, light);
}

/* A vector loop reads one map, so this takes the levels in turn. */
RS_SHARED void rs_gather_specular(const rs_environment_tables *tables, const rs_lanes3 *directions,
                                  const float *roughness, int count, rs_lanes3 *light) {
    RS_EACH_LANE(lane) rs_put3(light, lane, rs_splat(0));
    if (tables->intensity == 0) return;
    for (int32_t level = 0; level < RS_ENVIRONMENT_LEVELS; level++) {
        float shares[RS_PACKET];
        int32_t wanted = 0;
        RS_EACH_LANE(lane) {
            const float place = roughness[lane] * (RS_ENVIRONMENT_LEVELS - 1);
            shares[lane] = rs_max(1 - fabsf(place - (float)level), 0);
            wanted |= (lane < count) & (shares[lane] > 0);
        }
        if (wanted) add_level(tables, level, directions, shares, light);
    }
}

RS_CPU_HOT static void shade_batch(const rs_shade_args *shade, const rs_fragment_batch *batch,
                                   rs_vec4 *colors) {
    rs_source sources[RS_PACKET];
    rs_packet packet = {.count = batch->count, .sources = sources, .uv_set = -1};
    rs_lanes4 shaded = {0};
    find_hits(&shade->draw, batch, sources, &packet);
    RS_EACH_LANE(lane) packet.ambient_visibility[lane] = 1;
    for (int lane = 0; shade->lighting.ao.texels && lane < batch->count; lane++)
        packet.ambient_visibility[lane] =
            rs_ambient_visibility(&shade->lighting.ao, &shade->draw.target, batch->keys[lane],
                                  batch->x[lane], batch->y[lane]);
    const rs_shader own = batch->material->extended ? RS_SHADER_FULL : RS_SHADER_PLAIN;
    rs_shade_packet(shade, shade->lighting.sky_shadows.count ? RS_SHADER_SKY_SHADOWS : own, &packet,
                    &shaded);
    RS_EACH_FRAGMENT(lane, &packet) colors[lane] = rs_get4(&shaded, lane);
}

void rs_shade_batch(const rs_shade_args *shade, const rs_fragment_batch *batch, rs_vec4 *colors) {
    shade_batch(shade, batch, colors);
}
