/* Colours of vertices and faces. They are sRGB, in whatever range the writer liked. */
#include "io/common/vertex_colors.h"
#include "io/ply/geometry.h"

static const double HARMONIC_0 = 0.28209479177387814; /* the constant one, 1 / (2 sqrt(pi)) */

rs_ply_role rs_ply_color_role(const rs_ply_element *element) {
    if (rs_ply_has(element, RS_PLY_RED, 3)) return RS_PLY_RED;
    if (rs_ply_has(element, RS_PLY_SPLAT_RED, 3)) return RS_PLY_SPLAT_RED;
    const rs_ply_property *packed = rs_ply_property_for(element, RS_PLY_PACKED_COLOR);
    return packed && packed->type == RS_PLY_UINT32 ? RS_PLY_PACKED_COLOR : RS_PLY_UNUSED;
}

void rs_ply_store_color(const rs_ply_cursor *cursor, rs_ply_role role, float color[4]) {
    const double *values = cursor->values + role;
    if (role == RS_PLY_PACKED_COLOR) {
        const uint32_t bits = *values >= 0 && *values <= UINT32_MAX ? (uint32_t)*values : 0;
        for (int i = 0; i < 3; i++) color[i] = (float)(bits >> (16 - 8 * i) & 255);
    } else {
        for (int i = 0; i < 3; i++)
            color[i] = rs_ply_finite_or_zero(role == RS_PLY_RED ? values[i]
                                                                : 0.5 + HARMONIC_0 * values[i]);
    }
    color[3] = 1;
}

bool rs_ply_convert_colors(const rs_ply_element *element, float *colors, size_t count,
                           rs_error *err) {
    const rs_ply_role role = rs_ply_color_role(element);
    const rs_ply_type type = rs_ply_property_for(element, role)->type;
    const bool is_in_doubt = role == RS_PLY_RED && rs_ply_size_of(type) > 1;
    const float brightest = is_in_doubt ? rs_brightest_channel(colors, count) : 0;
    return rs_decode_colors(colors, count, rs_white_for(brightest, type >= RS_PLY_FLOAT32), err);
}
