/* The shader for a packet of one fragment: a GPU's thread, or a point or line on the CPU. */
#ifndef RS_SHADE_SCALAR_H
#define RS_SHADE_SCALAR_H

#include "kernels/shade/shader.h"

struct rs_packet {
    const rs_hit *hit;
    rs_map_reader maps;
    bool whole_warp;
};

RS_SHARED int rs_packet_count(const rs_packet *packet) {
    (void)packet;
    return 1;
}

RS_SHARED rs_hit rs_packet_hit(const rs_packet *packet, int lane) {
    return packet->hit[lane];
}

RS_SHARED rs_hit rs_lane_hit(const rs_packet *packet, int lane, rs_hit_records *records) {
    (void)records;
    return packet->hit[lane];
}

RS_SHARED rs_map_reader rs_packet_maps(const rs_packet *packet, int lane) {
    (void)lane;
    return packet->maps;
}

RS_SHARED void rs_sample_map(rs_packet *packet, rs_map map, rs_lanes4 *texels) {
    rs_put4(texels, 0, rs_next_map(&packet->maps, map));
}

RS_SHARED void rs_sample_main_maps(rs_packet *packet, int count, rs_lanes4 texels[RS_MAIN_MAPS]) {
    rs_vec4 own[RS_MAIN_MAPS];
    rs_read_main_maps(&packet->maps, count, packet->whole_warp, own);
    RS_UNROLL
    for (int map = 0; map < RS_MAIN_MAPS; map++) rs_put4(&texels[map], 0, own[map]);
}

RS_SHARED void rs_gather_diffuse(const rs_environment_tables *tables, const rs_lanes3 *normals,
                                 rs_lanes3 *light) {
    rs_put3(light, 0, rs_environment_diffuse(tables, rs_get3(normals, 0)));
}

RS_SHARED void rs_gather_specular(const rs_environment_tables *tables, const rs_lanes3 *directions,
                                  const float *roughness, int count, rs_lanes3 *light) {
    (void)count;
    rs_put3(light, 0, rs_environment_specular(tables, rs_get3(directions, 0), roughness[0]));
}

/* The light that leaves a hit, and its alpha. `shader` is a constant, and so is whether all
 * lanes of a GPU's warp call this together, which makes textures quicker. */
RS_SHARED rs_vec4 rs_shade_hit(const rs_shade_args *shade, rs_shader shader, bool whole_warp,
                               const rs_hit *hit) {
    rs_packet packet = {hit, rs_maps_at(shader, hit), whole_warp};
    rs_lanes4 color;
    rs_shade_packet(shade, shader, &packet, &color);
    return rs_get4(&color, 0);
}

#endif
