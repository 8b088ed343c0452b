/* PlayCanvas's compressed PLY. A splat is four words, whose fields are shares of the ranges that
 * its "chunk" has. The higher harmonics are bytes, in the element "sh". */
#include "io/ply/records.h"
#include "io/ply/splats.h"

enum { CHUNK_SPLATS = 256 };

typedef struct packed_file {
    const rs_ply_element *ranges, *vertices, *harmonics;
    uint32_t per_channel, higher; /* coefficients: stored, and kept */
    bool swapped, flat, has_color_ranges;
} packed_file;

static const char *value_at(const rs_ply_element *element, size_t index, size_t role) {
    return element->chunks.items->source.at + index * element->stride +
           rs_ply_property_for(element, (rs_ply_role)role)->offset;
}

static uint32_t word_of(const packed_file *file, size_t index, rs_ply_role role) {
    return (uint32_t)rs_ply_bits_at(value_at(file->vertices, index, role), 4, file->swapped);
}

static float unorm(uint32_t word, int shift, int bits) {
    const uint32_t greatest = (1U << bits) - 1;
    return (float)(word >> shift & greatest) / (float)greatest;
}

/* A range is three roles for its least values, and three for its greatest. */
static float within(const packed_file *file, size_t index, rs_ply_role range, size_t axis,
                    float share) {
    const size_t chunk = index / CHUNK_SPLATS;
    const float low = rs_ply_float_at(value_at(file->ranges, chunk, range + axis), file->swapped);
    const float high =
        rs_ply_float_at(value_at(file->ranges, chunk, range + 3 + axis), file->swapped);
    return low == high ? low : low + share * (high - low); /* a disc's may both be infinite */
}

static void decode(const void *source, size_t index, rs_splat_values *values) {
    static const int shifts[3] = {21, 11, 0}, widths[3] = {11, 10, 11};
    const packed_file *file = source;
    const uint32_t position = word_of(file, index, RS_PLY_PACKED_POSITION);
    const uint32_t rotation = word_of(file, index, RS_PLY_PACKED_ROTATION);
    const uint32_t scale = word_of(file, index, RS_PLY_PACKED_SCALE);
    const uint32_t color = word_of(file, index, RS_PLY_PACKED_RGBA);
    float three[3];
    for (int i = 0; i < 3; i++) {
        values->position[i] =
            within(file, index, RS_PLY_POSITION_RANGE, i, unorm(position, shifts[i], widths[i]));
        values->scale[i] =
            expf(within(file, index, RS_PLY_SCALE_RANGE, i, unorm(scale, shifts[i], widths[i])));
        const float share = unorm(color, 24 - 8 * i, 8);
        values->harmonics[0][i] = rs_harmonic_of_color(
            file->has_color_ranges ? within(file, index, RS_PLY_COLOR_RANGE, i, share) : share);
        three[i] = (unorm(rotation, 20 - 10 * i, 10) - 0.5F) * (float)M_SQRT2;
    }
    if (file->flat) values->scale[2] = 0;
    values->opacity = unorm(color, 0, 8);
    rs_complete_quaternion(three, rotation >> 30, values->rotation);
    for (size_t k = 0; k < file->higher; k++)
        for (size_t i = 0; i < 3; i++) {
            const size_t role = RS_PLY_HARMONICS + i * file->per_channel + k;
            values->harmonics[k + 1][i] =
                (uint8_t)*value_at(file->harmonics, index, role) * (8.0F / 255) - 4;
        }
}

/* Whether there are enough records of one size, with `count` roles in a row of one type. */
static bool holds(const rs_ply_element *element, size_t records, rs_ply_role first, size_t count,
                  rs_ply_type type) {
    if (!element || !element->stride || element->count < records ||
        !rs_ply_has(element, first, count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (rs_ply_property_for(element, (rs_ply_role)(first + i))->type != type) return false;
    return true;
}

static bool needs(const rs_ply_file *file, size_t records, const char *element, const char *what) {
    return rs_fail(file->reader->err, RS_ERR_FORMAT,
                   "these compressed splats need %zu of element \"%s\", in binary, with %s; the "
                   "header is damaged",
                   records, element, what);
}

bool rs_ply_add_packed_splats(const rs_ply_file *file, const rs_ply_element *vertices) {
    packed_file packed = {rs_ply_find_element(file, "chunk"), vertices,
                          rs_ply_find_element(file, "sh"), .swapped = file->swapped,
                          .flat = file->training == RS_PLY_FLAT};
    const size_t count = vertices->count, chunks = (count + CHUNK_SPLATS - 1) / CHUNK_SPLATS;
    if (!holds(vertices, count, RS_PLY_PACKED_POSITION, 4, RS_PLY_UINT32))
        return needs(file, count, "vertex",
                     "packed_position, packed_rotation, packed_scale and packed_color as uint");
    packed.has_color_ranges = packed.ranges && rs_ply_has(packed.ranges, RS_PLY_COLOR_RANGE, 1);
    if (!holds(packed.ranges, chunks, RS_PLY_POSITION_RANGE, packed.has_color_ranges ? 18 : 12,
               RS_PLY_FLOAT32))
        return needs(file, chunks, "chunk", "min_x and the other ranges as float");
    rs_splat_set *set = rs_ply_begin_splats(file, count, packed.harmonics, &packed.per_channel);
    if (!set) return false;
    packed.higher = rs_higher_coefficients(set->degree);
    if (!packed.higher ||
        holds(packed.harmonics, count, RS_PLY_HARMONICS, 3 * packed.per_channel, RS_PLY_UINT8))
        return rs_finish_splats(file->reader, set, decode, &packed);
    rs_splat_set_destroy(set);
    return needs(file, count, "sh", "f_rest_N as uchar");
}
