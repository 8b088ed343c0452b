/* Niantic's SPZ: a header, and an array of bytes for each property. Versions 2 and 3 come here
 * unpacked from their gzip stream. Version 4 has a Zstandard stream for each array. */
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/parallel.h"
#include "io/common/little_endian.h"
#include "io/splats/decode.h"

enum { POSITIONS, OPACITIES, COLORS, SCALES, ROTATIONS, HARMONICS, ARRAYS };
enum { OLDEST_VERSION = 2, ZSTD_VERSION = 4, SHORT_HEADER = 16, LONG_HEADER = 32 };
enum { MAX_DEGREE = 4, MAX_FRACTION_BITS = 24, TABLE_ENTRY_BYTES = 16 };
enum { ANTIALIASED = 1, HAS_EXTENSIONS = 2 };

#define COORDINATE_SYSTEM_EXTENSION 0xADBE0003U

typedef struct spz_array {
    size_t stride;
    const uint8_t *data;
    rs_bytes packed; /* in version 4 */
    uint8_t *allocation;
    size_t result; /* of ZSTD_decompress */
} spz_array;

typedef struct spz_file {
    rs_bytes bytes;
    rs_error *err;
    uint32_t version, count, degree, flags;
    float unit; /* of a position */
    spz_array arrays[ARRAYS];
    rs_bytes extensions;
} spz_file;

static bool truncated(const spz_file *file, const char *what) {
    return rs_fail(file->err, RS_ERR_FORMAT,
                   "the file ends within %s; it may have been cut off (truncated)", what);
}

static bool read_header(spz_file *file) {
    const uint8_t *header = file->bytes.data;
    if (file->bytes.size < SHORT_HEADER) return truncated(file, "its header");
    if (memcmp(header, "NGSP", 4) != 0)
        return rs_fail(file->err, RS_ERR_FORMAT,
                       "the file does not start with \"NGSP\", as SPZ does; it is of another kind");
    file->version = rs_le32(header + 4);
    file->count = rs_le32(header + 8);
    file->degree = header[12];
    file->flags = header[14];
    if (file->version < OLDEST_VERSION || file->version > ZSTD_VERSION)
        return rs_fail(file->err, RS_ERR_FORMAT, "this is SPZ version %u; %d to %d are read",
                       file->version, OLDEST_VERSION, ZSTD_VERSION);
    if (file->degree > MAX_DEGREE || header[13] > MAX_FRACTION_BITS)
        return rs_fail(file->err, RS_ERR_FORMAT,
                       "the header is damaged: it has degree %u, and %u fractional bits",
                       file->degree, header[13]);
    file->unit = ldexpf(1, -header[13]);
    const size_t strides[ARRAYS] = {
        9, 1, 3, 3, file->version == 2 ? 3 : 4, 3 * (size_t)rs_higher_coefficients(file->degree)};
    for (int i = 0; i < ARRAYS; i++) file->arrays[i].stride = strides[i];
    return true;
}

static size_t size_of(const spz_file *file, size_t array) {
    return file->arrays[array].stride * file->count;
}

static bool lacks_splats(const spz_file *file) {
    return rs_fail(file->err, RS_ERR_FORMAT,
                   "the header promises %u splats, which the file does not hold; it may have been "
                   "cut off (truncated)",
                   file->count);
}

static bool locate_arrays(spz_file *file) {
    size_t at = SHORT_HEADER;
    for (size_t i = 0; i < ARRAYS; i++) {
        if (size_of(file, i) > file->bytes.size - at) return lacks_splats(file);
        file->arrays[i].data = file->bytes.data + at;
        at += size_of(file, i);
    }
    file->extensions = (rs_bytes){file->bytes.data + at, file->bytes.size - at};
    return true;
}

/* An empty array has no stream. Any streams after ours belong to extensions. */
static bool locate_streams(spz_file *file) {
    const rs_bytes bytes = file->bytes;
    if (bytes.size < LONG_HEADER) return truncated(file, "its header");
    const size_t streams = bytes.data[15], table = rs_le32(bytes.data + 16);
    size_t at = table + streams * TABLE_ENTRY_BYTES, unpacked = 0;
    if (table < LONG_HEADER || at > bytes.size) return truncated(file, "its table of streams");
    file->extensions = (rs_bytes){bytes.data + LONG_HEADER, table - LONG_HEADER};
    for (size_t i = 0; i < ARRAYS && size_of(file, i); i++) {
        const uint8_t *entry = bytes.data + table + i * TABLE_ENTRY_BYTES;
        if (i >= streams || rs_le64(entry + 8) != size_of(file, i)) return lacks_splats(file);
        if (rs_le64(entry) > bytes.size - at) return truncated(file, "a stream");
        file->arrays[i].packed = (rs_bytes){bytes.data + at, rs_le64(entry)};
        at += rs_le64(entry);
        unpacked += size_of(file, i);
    }
    return rs_check_expansion(unpacked, bytes.size, file->err);
}

/* The harmonics come last and take longest, so they are started first. */
static void unpack_stream(void *context, size_t task) {
    spz_file *file = context;
    const size_t index = ARRAYS - 1 - task;
    spz_array *array = &file->arrays[index];
    if (size_of(file, index))
        array->result = ZSTD_decompress(array->allocation, size_of(file, index), array->packed.data,
                                        array->packed.size);
}

static bool unpack_streams(spz_file *file, rs_progress progress) {
    for (size_t i = 0; i < ARRAYS; i++) {
        spz_array *array = &file->arrays[i];
        array->data = array->allocation = rs_alloc(size_of(file, i), 1, file->err);
        if (!array->data) return false;
    }
    if (!rs_parallel_step(0, ARRAYS, unpack_stream, file, progress, file->err)) return false;
    for (size_t i = 0; i < ARRAYS; i++) {
        const size_t result = file->arrays[i].result;
        if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
            return rs_fail(file->err, RS_ERR_MEMORY, "out of memory");
        if (result != size_of(file, i))
            return rs_fail(file->err, RS_ERR_FORMAT, "stream %zu is damaged: %s", i,
                           ZSTD_isError(result) ? ZSTD_getErrorName(result) : "it is too short");
    }
    return true;
}

/* Extensions are records of a type, a length and a payload. The coordinate systems count from 1:
 * bit 1 tells up from down, and bit 3 puts that on Z. */
static bool find_stated_up(const spz_file *file, rs_dvec3 *up) {
    rs_bytes rest = file->flags & HAS_EXTENSIONS ? file->extensions : (rs_bytes){0};
    while (rest.size >= 8 && rs_le32(rest.data + 4) <= rest.size - 8) {
        const size_t length = rs_le32(rest.data + 4);
        if (rs_le32(rest.data) == COORDINATE_SYSTEM_EXTENSION && length == 4) {
            const uint32_t system = rs_le32(rest.data + 8) - 1;
            const double sign = system & 2 ? 1 : -1;
            *up = system & 8 ? (rs_dvec3){0, 0, sign} : (rs_dvec3){0, sign, 0};
            return system < 16;
        }
        rest = (rs_bytes){rest.data + 8 + length, rest.size - 8 - length};
    }
    return false;
}

/* SPZ has Y up, but converters leave a trainer's axes as they are, and say nothing. What gives such
 * a capture away is that it hangs from the plane y = 0, on which it was made to stand. */
static rs_dvec3 guess_up(const rs_box *subject) {
    const double height = subject->high[1] - subject->low[1];
    return fabs(subject->high[1]) < 0.1 * height ? RS_Y_DOWN : (rs_dvec3){0, 1, 0};
}

/* As x, y, z and w. From version 3 on, the last of three fields is in the lowest bits. */
static void decode_rotation(const spz_file *file, const uint8_t *bytes, float out[4]) {
    float three[3];
    if (file->version == 2) {
        for (int i = 0; i < 3; i++) three[i] = bytes[i] / 127.5F - 1;
        rs_complete_quaternion(three, 3, out);
        return;
    }
    const uint32_t bits = rs_le32(bytes);
    for (int i = 0; i < 3; i++) {
        const uint32_t field = bits >> (20 - 10 * i);
        three[i] = (float)(field & 511) * (float)(M_SQRT1_2 / 511) * (field & 512 ? -1 : 1);
    }
    rs_complete_quaternion(three, bits >> 30, out);
}

static void decode(const void *source, size_t index, rs_splat_values *values) {
    const spz_file *file = source;
    const uint8_t *at[ARRAYS];
    for (int i = 0; i < ARRAYS; i++) at[i] = file->arrays[i].data + index * file->arrays[i].stride;
    for (int i = 0; i < 3; i++) {
        const uint8_t *fixed = at[POSITIONS] + 3 * i;
        values->position[i] = (float)(rs_le16(fixed) + 65536 * (int8_t)fixed[2]) * file->unit;
        values->scale[i] = expf(at[SCALES][i] / 16.0F - 10);
        values->harmonics[0][i] = (at[COLORS][i] / 255.0F - 0.5F) / 0.15F;
    }
    values->opacity = *at[OPACITIES] / 255.0F;
    float xyzw[4];
    decode_rotation(file, at[ROTATIONS], xyzw);
    for (int i = 0; i < 4; i++) values->rotation[(i + 1) % 4] = xyzw[i];
    const uint32_t higher = rs_higher_coefficients(rs_umin(file->degree, RS_MAX_SPLAT_DEGREE));
    for (uint32_t k = 0; k < higher; k++)
        for (int i = 0; i < 3; i++)
            values->harmonics[k + 1][i] = (at[HARMONICS][3 * k + i] - 128) / 128.0F;
}

static bool add_splats(const rs_reader *reader, const spz_file *file) {
    rs_splat_set *set = rs_begin_splats(reader, file->count, file->degree);
    if (!set) return false;
    if (file->flags & ANTIALIASED) rs_mark_antialiased(set);
    const bool is_up_stated = find_stated_up(file, &set->up);
    if (!rs_finish_splats(reader, set, decode, file)) return false;
    if (is_up_stated || file->count == 0) return true;
    rs_splat_set *added = reader->scene->meshes.items[reader->scene->meshes.count - 1].splats;
    added->up = guess_up(&added->subject);
    return true;
}

bool rs_read_spz(const rs_reader *reader) {
    spz_file file = {.bytes = reader->bytes, .err = reader->err};
    const bool ok =
        read_header(&file) &&
        (file.version < ZSTD_VERSION
             ? locate_arrays(&file)
             : locate_streams(&file) && unpack_streams(&file, rs_percent(reader->progress, 20))) &&
        add_splats(reader, &file);
    for (int i = 0; i < ARRAYS; i++) rs_free_large(file.arrays[i].allocation);
    return ok;
}
