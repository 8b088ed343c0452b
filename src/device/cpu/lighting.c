/* rs_light_plain and rs_light_layers, for a bundle. */
#include "device/cpu/packet.h"
#include "kernels/shade/light.h"

RS_SHARED rs_surface surface_in(const rs_packet *packet, int lane) {
    return (rs_surface){.position = rs_get3(&packet->position, lane),
                        .normal = rs_get3(&packet->normal, lane),
                        .to_eye = rs_get3(&packet->to_eye, lane),
                        .base_color = rs_get3(&packet->base_color.xyz, lane),
                        .emissive = rs_get3(&packet->emissive, lane),
                        .metallic = packet->metallic[lane],
                        .roughness = packet->roughness[lane],
                        .occlusion = packet->occlusion[lane],
                        .f0 = rs_splat(RS_DIELECTRIC_F0),
                        .specular = 1};
}

RS_SHARED rs_surface whole_surface_in(const rs_shade_args *shade, const rs_packet *packet,
                                      int lane) {
    rs_surface surface = surface_in(packet, lane);
    surface.view = packet->sources[lane].view;
    if (rs_casts_shadows(&shade->lighting.shadows))
        surface.face_normal = rs_face_normal(&packet->sources[lane]);
    return surface;
}

RS_SHARED void find_eye(const rs_shade_args *shade, rs_packet *restrict packet) {
    if (!shade->draw.target.perspective) {
        for (int lane = 0; lane < packet->spots.count; lane++)
            rs_put3(&packet->to_eye, lane,
                    rs_camera_of(&shade->draw, packet->sources[lane].view)->backward);
        return;
    }
    RS_EACH_LANE(lane) {
        rs_put3(&packet->to_eye, lane,
                rs_normalize_or(rs_scale(rs_get3(&packet->position, lane), -1),
                                rs_get3(&packet->normal, lane)));
    }
}

/* Adds a share of the light from one level of the environment. */
RS_BULKY void add_level(const rs_environment_tables *tables, int32_t level,
                        const rs_lanes3 *directions, const float *shares,
                        rs_lanes3 *restrict sums) {
    const rs_octahedron map = tables->levels[level];
    int32_t places[3][RS_PACKET];
    rs_lanes3 weights, texels[3];
    RS_EACH_LANE(lane) {
        const rs_facet facet = rs_facet_at(
            map.steps, rs_octant_point_of(rs_into_environment(tables, rs_get3(directions, lane))));
        for (int i = 0; i < 3; i++) places[i][lane] = facet.texels[i];
        rs_put3(&weights, lane, rs_scale(facet.weights, shares[lane] * tables->intensity));
    }
    for (int i = 0; i < 3; i++)
        for (int lane = 0; lane < RS_PACKET; lane++)
            rs_put3(&texels[i], lane, rs_xyz(map.texels[places[i][lane]]));
    RS_EACH_LANE(lane) {
        const rs_vec3 light = rs_combine(rs_get3(&texels[0], lane), rs_get3(&texels[1], lane),
                                         rs_get3(&texels[2], lane), rs_get3(&weights, lane));
        rs_put3(sums, lane, rs_add(rs_get3(sums, lane), light));
    }
}

/* rs_environment_specular. A vector loop reads one map, so it takes the levels in turn. */
RS_SHARED void add_blurred(const rs_environment_tables *tables, const rs_lanes3 *directions,
                           const float *roughness, int32_t count, rs_lanes3 *restrict sums) {
    for (int32_t level = 0; level < RS_ENVIRONMENT_LEVELS; level++) {
        float shares[RS_PACKET];
        int32_t wanted = 0;
        RS_EACH_LANE(lane) {
            const float place = roughness[lane] * (RS_ENVIRONMENT_LEVELS - 1);
            shares[lane] = rs_max(1 - fabsf(place - (float)level), 0);
            wanted |= (lane < count) & (shares[lane] > 0);
        }
        if (wanted) add_level(tables, level, directions, shares, sums);
    }
}

RS_SHARED void light_plain(const rs_shade_args *shade, rs_packet *restrict packet) {
    const int32_t count = packet->spots.count;
    rs_lanes3 mirrors, mirrored, diffuse, albedos;
    float whole[RS_PACKET], n_v[RS_PACKET];
    RS_EACH_LANE(lane) {
        const rs_vec3 n = rs_get3(&packet->normal, lane), v = rs_get3(&packet->to_eye, lane);
        n_v[lane] = rs_view_cosine(n, v);
        rs_put3(&mirrors, lane, rs_mirror(n, v));
        rs_put3(&mirrored, lane, rs_splat(0));
        rs_put3(&diffuse, lane, rs_splat(0));
        whole[lane] = 1;
    }
    if (shade->lighting.environment.intensity != 0) {
        add_level(&shade->lighting.environment, RS_ENVIRONMENT_LEVELS - 1, &packet->normal, whole,
                  &diffuse);
        add_blurred(&shade->lighting.environment, &mirrors, packet->roughness, count, &mirrored);
    }
    for (int lane = 0; lane < RS_PACKET; lane++)
        rs_put3(&albedos, lane,
                rs_lobe_albedos(&shade->lighting.environment, n_v[lane], packet->roughness[lane]));
    RS_EACH_LANE(lane) {
        const rs_surface surface = surface_in(packet, lane);
        const rs_split split = rs_split_environment(&surface, n_v[lane], rs_get3(&albedos, lane));
        const rs_vec3 ambient =
            rs_join(&surface, split, rs_get3(&mirrored, lane), rs_get3(&diffuse, lane));
        rs_put3(&packet->light, lane, rs_add_scaled(surface.emissive, ambient, surface.occlusion));
    }
    for (int lane = 0; shade->draw.scene.light_count && lane < count; lane++) {
        const rs_surface surface = whole_surface_in(shade, packet, lane);
        rs_put3(&packet->light, lane,
                rs_add_punctual(shade, &surface, NULL, rs_get3(&packet->light, lane)));
    }
}

RS_BULKY void light_layers(const rs_shade_args *shade, rs_packet *restrict packet) {
    for (int lane = 0; lane < packet->spots.count; lane++) {
        const rs_hit hit = rs_lane_hit(packet, lane);
        const rs_map_reader maps = rs_maps_at(RS_SHADER_EXTENDED, &hit);
        rs_surface surface = whole_surface_in(shade, packet, lane);
        const rs_layers layers = rs_apply_extensions(&hit, &maps, &surface);
        rs_put3(&packet->light, lane, rs_light_layers(shade, &surface, &layers));
    }
}

RS_CPU_HOT static void light_bundle(const rs_shade_args *shade, rs_packet *restrict packet) {
    find_eye(shade, packet);
    packet->spots.material->extended ? light_layers(shade, packet) : light_plain(shade, packet);
}

void rs_light_packet(const rs_shade_args *shade, rs_packet *packet) {
    light_bundle(shade, packet);
}
