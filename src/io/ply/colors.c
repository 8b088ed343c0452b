/* Colours of vertices and faces. They are sRGB, in whatever range the writer liked. */
#include "base/parallel.h"
#include "io/ply/geometry.h"
#include "kernels/core/color.h"

enum { BLOCK = 1 << 16 }; /* colours to a task */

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

typedef struct conversion {
    float *colors;
    size_t count;
    atomic_bool past_one, past_byte;
    float white, from_byte[256];
} conversion;

static void measure_block(void *context, size_t block) {
    conversion *job = context;
    float brightest = 0;
    for (size_t i = 4 * block * BLOCK; i < 4 * (block + 1) * BLOCK && i < 4 * job->count; i++)
        brightest = job->colors[i] > brightest ? job->colors[i] : brightest;
    if (brightest >= 2) job->past_one = true;
    if (brightest > 256) job->past_byte = true;
}

static float to_linear(const conversion *job, float written) {
    if (written <= 0) return 0;
    if (written >= job->white) return 1;
    const bool is_byte = job->white == 255 && written == (float)(int)written;
    return is_byte ? job->from_byte[(int)written] : rs_srgb_decode(written / job->white);
}

static void convert_block(void *context, size_t block) {
    const conversion *job = context;
    for (size_t i = block * BLOCK; i < (block + 1) * BLOCK && i < job->count; i++)
        for (size_t j = 4 * i; j < 4 * i + 3; j++) job->colors[j] = to_linear(job, job->colors[j]);
}

void rs_ply_convert_colors(const rs_ply_element *element, float *colors, size_t count) {
    const rs_ply_role role = rs_ply_color_role(element);
    const rs_ply_type type = rs_ply_property_for(element, role)->type;
    const size_t blocks = (count + BLOCK - 1) / BLOCK;
    conversion job = {.count = count, .white = 255};
    job.colors = colors;
    for (int i = 0; i < 256; i++) job.from_byte[i] = rs_srgb_decode((float)i / 255);
    /* A wide type does not tell the range: floats hold bytes too, and so do shorts. */
    if (role == RS_PLY_RED && rs_ply_size_of(type) > 1)
        rs_parallel_for(0, blocks, measure_block, &job);
    if (job.past_byte) job.white = 65535;
    if (type >= RS_PLY_FLOAT32 && !job.past_one) job.white = 1;
    rs_parallel_for(0, blocks, convert_block, &job);
}
