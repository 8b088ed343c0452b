/* Values with a lane for each fragment of a packet. A packet has one lane, and the arrays become
 * plain registers, unless the source file defines RS_PACKET first. */
#ifndef RS_SHADE_LANES_H
#define RS_SHADE_LANES_H

#include "kernels/core/vector.h"

#ifndef RS_PACKET
#define RS_PACKET 1
#endif

/* A vector loop, which must not follow a pointer that differs by lane. It also runs over the lanes
 * that hold no fragment, whose results are not read. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare
#define RS_EACH_LANE(lane) RS_IN_LANES for (int lane = 0; lane < RS_PACKET; lane++)

#define RS_LANE_ALIGNED __attribute__((aligned(RS_PACKET == 1 ? 4 : 32)))

typedef struct RS_LANE_ALIGNED rs_lanes2 {
    float x[RS_PACKET], y[RS_PACKET];
} rs_lanes2;

typedef struct RS_LANE_ALIGNED rs_lanes3 {
    float x[RS_PACKET], y[RS_PACKET], z[RS_PACKET];
} rs_lanes3;

typedef struct rs_uv_lanes {
    rs_lanes2 at, per_x, per_y;
} rs_uv_lanes;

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

#endif
