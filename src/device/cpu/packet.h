/* Fragments of one material, shaded side by side.
 *
 * Each value is an array with a lane for each fragment, so that a loop that calls the stage maths
 * for one lane becomes vector code. Loops that follow pointers stay scalar, and are kept apart.
 * No lane reads another, so a fragment's colour does not depend on the bundle that it falls in. */
#ifndef RS_DEVICE_CPU_PACKET_H
#define RS_DEVICE_CPU_PACKET_H

#include "device/cpu/passes.h"
#include "kernels/shade/surface.h"

/* Two vectors, so that each has the other's work to wait behind. With 8 or 32, a batch of models
 * took over a tenth longer. */
enum { RS_PACKET = 2 * RS_LANES };

/* Lanes past the bundle's count hold zeros or earlier fragments, and their results go unread. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare
#define RS_EACH_LANE(lane) RS_IN_LANES for (int lane = 0; lane < RS_PACKET; lane++)

typedef struct __attribute__((aligned(32))) rs_lanes2 {
    float x[RS_PACKET], y[RS_PACKET];
} rs_lanes2;

typedef struct __attribute__((aligned(32))) rs_lanes3 {
    float x[RS_PACKET], y[RS_PACKET], z[RS_PACKET];
} rs_lanes3;

typedef struct rs_lanes4 {
    rs_lanes3 xyz;
    float w[RS_PACKET];
} rs_lanes4;

RS_SHARED rs_vec2 rs_get2(const rs_lanes2 *lanes, int lane) {
    return rs_v2(lanes->x[lane], lanes->y[lane]);
}

RS_SHARED rs_vec3 rs_get3(const rs_lanes3 *lanes, int lane) {
    return rs_v3(lanes->x[lane], lanes->y[lane], lanes->z[lane]);
}

RS_SHARED rs_vec4 rs_get4(const rs_lanes4 *lanes, int lane) {
    return rs_extend(rs_get3(&lanes->xyz, lane), lanes->w[lane]);
}

RS_SHARED void rs_put2(rs_lanes2 *lanes, int lane, rs_vec2 value) {
    lanes->x[lane] = value.x, lanes->y[lane] = value.y;
}

RS_SHARED void rs_put3(rs_lanes3 *lanes, int lane, rs_vec3 value) {
    lanes->x[lane] = value.x, lanes->y[lane] = value.y, lanes->z[lane] = value.z;
}

RS_SHARED void rs_put4(rs_lanes4 *lanes, int lane, rs_vec4 value) {
    rs_put3(&lanes->xyz, lane, rs_xyz(value));
    lanes->w[lane] = value.w;
}

/* Where the fragments lie. All are of triangles, not strokes. */
typedef struct rs_spots {
    const rs_material_record *material;
    int32_t count;
    uint64_t keys[RS_PACKET];
    int32_t x[RS_PACKET], y[RS_PACKET]; /* on the screen */
} rs_spots;

typedef struct rs_uv_lanes {
    rs_lanes2 at, per_x, per_y;
} rs_uv_lanes;

typedef struct rs_packet {
    rs_spots spots;
    rs_source sources[RS_PACKET];

    /* What the vector loops need of the sources. */
    rs_lanes3 corners[3], axes[3], origin;
    rs_lanes4 to_screen[3];
    int32_t front[RS_PACKET], mirrored[RS_PACKET];

    rs_lanes3 barycentrics, weights_per_x, weights_per_y;
    rs_lanes2 corner_uvs[3];
    rs_lanes4 tangent;

    /* As in rs_surface. */
    rs_lanes3 position, normal, to_eye, emissive;
    rs_lanes4 base_color;
    float metallic[RS_PACKET], roughness[RS_PACKET], occlusion[RS_PACKET];

    rs_lanes3 light;
} rs_packet;

RS_SHARED rs_barycentrics rs_lane_weights(const rs_packet *packet, int lane) {
    return (rs_barycentrics){rs_get3(&packet->barycentrics, lane),
                             rs_get3(&packet->weights_per_x, lane),
                             rs_get3(&packet->weights_per_y, lane)};
}

/* For scalar loops. */
RS_SHARED rs_hit rs_lane_hit(const rs_packet *packet, int lane) {
    return (rs_hit){packet->sources[lane], rs_lane_weights(packet, lane), packet->front[lane]};
}

/* The steps, in order. Together they do what rs_shade_hit does. */
void rs_find_hits(const rs_shade_args *shade, rs_packet *packet);
void rs_apply_maps(rs_packet *packet, bool lit);
void rs_light_packet(const rs_shade_args *shade, rs_packet *packet);

/* rs_sample, for the first `count` lanes. */
void rs_sample_lanes(const rs_texture_record *texture, const rs_uv_lanes *uvs, int32_t count,
                     rs_lanes4 *texels);

#endif
