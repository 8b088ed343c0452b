/* rs_hit_at and rs_surface_at, for a bundle. */
#include "device/cpu/packet.h"

/* A lane's hit for vector loops, which cannot follow its pointers. It points to the caller's own
 * records instead, and the compiler dissolves those into registers. */
RS_SHARED rs_hit loosen(const rs_bundle *bundle, int lane, rs_instance_record *instance,
                        rs_placement *placement) {
    rs_hit hit;
    hit.source.instance = instance;
    hit.source.placement = placement;
    for (int i = 0; i < 3; i++) {
        hit.source.positions[i] = rs_get3(&bundle->corners[i], lane);
        instance->axes[i] = rs_get3(&bundle->axes[i], lane);
    }
    placement->x = rs_get4(&bundle->to_screen[0], lane);
    placement->y = rs_get4(&bundle->to_screen[1], lane);
    placement->d = rs_get4(&bundle->to_screen[2], lane);
    placement->origin = rs_get3(&bundle->origin, lane);
    placement->mirrored = bundle->mirrored[lane];
    placement->primitive = RS_PRIMITIVE_TRIANGLE;
    hit.weights = rs_lane_weights(bundle, lane);
    hit.front = bundle->front[lane];
    return hit;
}

RS_SHARED void load_source(const rs_frame *frame, rs_bundle *bundle, int lane) {
    const uint64_t key = bundle->spots.keys[lane];
    const rs_source source = rs_source_of(frame, key);
    const rs_placement *placement = source.placement;
    bundle->front[lane] = rs_key_is_front(frame, key);
    for (int i = 0; i < 3; i++) rs_put3(&bundle->corners[i], lane, source.positions[i]);
    if (placement != bundle->sources[lane].placement) {
        for (int i = 0; i < 3; i++) rs_put3(&bundle->axes[i], lane, source.instance->axes[i]);
        rs_put4(&bundle->to_screen[0], lane, placement->x);
        rs_put4(&bundle->to_screen[1], lane, placement->y);
        rs_put4(&bundle->to_screen[2], lane, placement->d);
        rs_put3(&bundle->origin, lane, placement->origin);
        bundle->mirrored[lane] = placement->mirrored;
    }
    bundle->sources[lane] = source;
}

RS_SHARED void weigh_corners(const rs_frame *frame, rs_bundle *restrict bundle) {
    RS_EACH_LANE(lane) {
        rs_instance_record instance;
        rs_placement placement;
        rs_hit hit = loosen(bundle, lane, &instance, &placement);
        const rs_basis basis = rs_basis_of(frame, &hit.source);
        hit.weights = rs_weights_at(frame, &basis, bundle->spots.x[lane], bundle->spots.y[lane]);
        rs_put3(&bundle->weights, lane, hit.weights.at);
        rs_put3(&bundle->weights_per_x, lane, hit.weights.per_x);
        rs_put3(&bundle->weights_per_y, lane, hit.weights.per_y);
        rs_put3(&bundle->position, lane, rs_hit_from_eye(&hit));
    }
}

RS_CPU_HOT static void find_hits(const rs_frame *frame, rs_bundle *restrict bundle) {
    for (int lane = 0; lane < bundle->spots.count; lane++) load_source(frame, bundle, lane);
    // NOLINTNEXTLINE(bugprone-branch-clone): each copy knows its projection, and so is vectorised
    if (frame->perspective) {
        weigh_corners(frame, bundle);
    } else {
        weigh_corners(frame, bundle);
    }
    for (int lane = 0; lane < bundle->spots.count; lane++) {
        const rs_hit hit = rs_lane_hit(bundle, lane);
        rs_put3(&bundle->normal, lane, rs_given_normal(&hit));
        rs_put4(&bundle->base_color, lane, rs_tint_of(&hit));
    }
    RS_EACH_LANE(lane) {
        rs_instance_record instance;
        rs_placement placement;
        const rs_hit hit = loosen(bundle, lane, &instance, &placement);
        const rs_vec3 normal = rs_normal_to_world(&hit.source, rs_get3(&bundle->normal, lane));
        rs_put3(&bundle->normal, lane, rs_scale(normal, rs_facing(&hit)));
    }
}

void rs_find_hits(const rs_frame *frame, rs_bundle *bundle) {
    find_hits(frame, bundle);
}

typedef struct map_reader {
    rs_uv_lanes uvs;
    rs_lanes4 texels;
    int uv_set; /* that `uvs` holds, or -1 */
} map_reader;

RS_SHARED void interpolate_uvs(rs_bundle *restrict bundle, int set, rs_uv_lanes *restrict out) {
    for (int lane = 0; lane < bundle->spots.count; lane++) {
        rs_vec2 uvs[3];
        rs_load_uvs(&bundle->sources[lane], set, uvs);
        for (int i = 0; i < 3; i++) rs_put2(&bundle->corner_uvs[i], lane, uvs[i]);
    }
    RS_EACH_LANE(lane) {
        const rs_lanes2 *corners = bundle->corner_uvs;
        const rs_vec2 uvs[3] = {rs_get2(&corners[0], lane), rs_get2(&corners[1], lane),
                                rs_get2(&corners[2], lane)};
        const rs_weights weights = rs_lane_weights(bundle, lane);
        const rs_uv uv = rs_interpolate_uv(uvs, &weights);
        rs_put2(&out->at, lane, uv.at);
        rs_put2(&out->per_x, lane, uv.per_x);
        rs_put2(&out->per_y, lane, uv.per_y);
    }
}

/* A missing map is white. */
RS_BULKY void read_map(rs_bundle *bundle, map_reader *reader, rs_map map) {
    const rs_texture_record *texture = bundle->spots.material->maps[map];
    if (!texture) {
        RS_EACH_LANE(lane) rs_put4(&reader->texels, lane, rs_v4(1, 1, 1, 1));
        return;
    }
    if (reader->uv_set != texture->uv_set) interpolate_uvs(bundle, texture->uv_set, &reader->uvs);
    reader->uv_set = texture->uv_set;
    rs_sample_lanes(texture, &reader->uvs, bundle->spots.count, &reader->texels);
}

RS_SHARED void bend_normals(rs_bundle *restrict bundle, map_reader *restrict reader) {
    const rs_material_record *material = bundle->spots.material;
    const rs_shader shader = material->extended ? RS_SHADER_EXTENDED : RS_SHADER_PLAIN;
    const float scale = material->normal_scale;
    read_map(bundle, reader, RS_MAP_NORMAL);
    for (int lane = 0; lane < bundle->spots.count; lane++) {
        const rs_hit hit = rs_lane_hit(bundle, lane);
        rs_put4(&bundle->tangent, lane, rs_tangent_of(shader, &hit, material->maps[RS_MAP_NORMAL]));
    }
    RS_EACH_LANE(lane) {
        rs_instance_record instance;
        rs_placement placement;
        const rs_hit hit = loosen(bundle, lane, &instance, &placement);
        rs_tangent_space space = {.normal = rs_get3(&bundle->normal, lane)};
        rs_set_tangent(&space, &hit, rs_get4(&bundle->tangent, lane));
        rs_put3(&bundle->normal, lane,
                rs_bend_normal(&space, rs_get4(&reader->texels, lane), scale));
    }
}

RS_CPU_HOT static void apply_maps(rs_bundle *restrict bundle, bool lit) {
    const rs_material_record *material = bundle->spots.material;
    map_reader reader;
    reader.uv_set = -1;
    const rs_lanes3 *rgb = &reader.texels.xyz;
    read_map(bundle, &reader, RS_MAP_BASE_COLOR);
    RS_EACH_LANE(lane) {
        rs_put4(&bundle->base_color, lane,
                rs_mul4(rs_get4(&bundle->base_color, lane), rs_get4(&reader.texels, lane)));
    }
    if (!lit) return;
    read_map(bundle, &reader, RS_MAP_METALLIC_ROUGHNESS);
    RS_EACH_LANE(lane) {
        bundle->metallic[lane] = rs_saturate(material->metallic * rgb->z[lane]);
        bundle->roughness[lane] = rs_saturate(material->roughness * rgb->y[lane]);
    }
    if (!material->packs_occlusion) read_map(bundle, &reader, RS_MAP_OCCLUSION);
    RS_EACH_LANE(lane) {
        bundle->occlusion[lane] = rs_mix(1, rgb->x[lane], material->occlusion_strength);
    }
    read_map(bundle, &reader, RS_MAP_EMISSIVE);
    RS_EACH_LANE(lane) {
        rs_put3(&bundle->emissive, lane, rs_mul(material->emissive, rs_get3(rgb, lane)));
    }
    if (material->maps[RS_MAP_NORMAL]) bend_normals(bundle, &reader);
}

void rs_apply_maps(rs_bundle *bundle, bool lit) {
    apply_maps(bundle, lit);
}
