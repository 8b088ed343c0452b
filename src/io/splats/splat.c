/* antimatter15's .splat: records of 32 bytes, with no header. */
#include "io/common/little_endian.h"
#include "io/splats/decode.h"

enum { POSITION = 0, SCALE = 12, COLOR = 24, OPACITY = 27, ROTATION = 28, RECORD_BYTES = 32 };

static void decode(const void *source, size_t index, rs_splat_values *values) {
    const uint8_t *record = (const uint8_t *)source + index * RECORD_BYTES;
    for (int i = 0; i < 3; i++) {
        values->position[i] = rs_le_float(record + POSITION + 4 * i);
        values->scale[i] = rs_le_float(record + SCALE + 4 * i);
        values->harmonics[0][i] = rs_harmonic_of_color(record[COLOR + i] / 255.0F);
    }
    values->opacity = record[OPACITY] / 255.0F;
    for (int i = 0; i < 4; i++) values->rotation[i] = record[ROTATION + i] - 128;
}

bool rs_read_splat(const rs_reader *reader) {
    const rs_bytes file = reader->bytes;
    if (file.size >= 16 && memcmp(file.data, "ply", 3) == 0 && memmem(file.data, 16, "format", 6))
        return rs_fail(reader->err, RS_ERR_FORMAT, "this is a PLY file; name it .ply");
    if (file.size % RECORD_BYTES)
        return rs_fail(reader->err, RS_ERR_FORMAT,
                       "its %zu bytes are not a whole number of splats of %d; it may have been cut "
                       "off (truncated), or be of another kind",
                       file.size, RECORD_BYTES);
    rs_splat_set *set = rs_begin_splats(reader, file.size / RECORD_BYTES, 0);
    if (!set) return false;
    set->up = RS_Y_DOWN;
    return rs_finish_splats(reader, set, decode, file.data);
}
