#include "io/points/las.h"

#include <inttypes.h>

#include "base/parallel.h"
#include "io/common/little_endian.h"

enum { BLOCK = RS_CHUNK_SIZE(1 << 16) }; /* points to a task */

/* Offsets in the header. */
enum {
    VERSION = 24,
    HEADER_SIZE = 94,
    FIRST_POINT = 96,
    VARIABLE_RECORDS = 100,
    POINT_FORMAT = 104,
    RECORD_SIZE = 105,
    LEGACY_POINTS = 107,
    SCALE = 131,
    OFFSET = 155,
    END_OF_1_2 = 227,
    FIRST_WAVEFORM = 227,
    END_OF_1_3 = 235,
    FIRST_EXTENDED_RECORD = 235,
    POINTS = 247,
    END_OF_1_4 = 375
};

enum { COMPRESSION_BITS = 0xC0 }; /* of the point format */

static const struct {
    uint8_t size, color_offset;
} POINT_FORMATS[] = {{20, 0}, {28, 0},  {26, 20}, {34, 28}, {57, 0}, {63, 28},
                     {30, 0}, {36, 30}, {38, 30}, {59, 0},  {67, 30}};

static bool read_extent(rs_bytes file, rs_las_header *header, rs_error *err) {
    if (memcmp(file.data, "LASF", file.size < 4 ? file.size : 4) != 0)
        return rs_fail(err, RS_ERR_FORMAT,
                       "this is not a LAS point cloud: it does not start with LASF. Well logs are "
                       "not read");
    if (file.size < END_OF_1_2 || rs_le32(file.data + FIRST_POINT) > file.size)
        return rs_fail(
            err, RS_ERR_FORMAT,
            "the file ends before its first point; it may have been cut off (truncated)");
    const uint8_t major = file.data[VERSION], minor = file.data[VERSION + 1];
    if (major != 1 || minor > 4)
        return rs_fail(err, RS_ERR_FORMAT, "byte %d: this is LAS %d.%d; 1.0 to 1.4 are read",
                       VERSION, major, minor);
    header->size = rs_le16(file.data + HEADER_SIZE);
    header->first_point = rs_le32(file.data + FIRST_POINT);
    if (header->size < END_OF_1_2 || header->size > header->first_point)
        return rs_fail(err, RS_ERR_FORMAT,
                       "byte %d: the header has %zu bytes, and the points start at byte %zu; the "
                       "file is damaged",
                       HEADER_SIZE, header->size, header->first_point);
    header->variable_records = rs_le32(file.data + VARIABLE_RECORDS);
    if (minor == 4 && header->size >= END_OF_1_4) header->points = rs_le64(file.data + POINTS);
    if (!header->points) header->points = rs_le32(file.data + LEGACY_POINTS);
    return true;
}

static bool read_point_format(const uint8_t *bytes, rs_las_header *header, rs_error *err) {
    const unsigned format = bytes[POINT_FORMAT] & ~(unsigned)COMPRESSION_BITS;
    if (format >= RS_COUNT_OF(POINT_FORMATS))
        return rs_fail(err, RS_ERR_FORMAT, "byte %d: the point format is %u; 0 to 10 are read",
                       POINT_FORMAT, format);
    header->compressed = bytes[POINT_FORMAT] & COMPRESSION_BITS;
    header->color_offset = POINT_FORMATS[format].color_offset;
    header->record_size = rs_le16(bytes + RECORD_SIZE);
    return header->record_size >= POINT_FORMATS[format].size ||
           rs_fail(err, RS_ERR_FORMAT, "byte %d: a point has %zu bytes, but format %u needs %d",
                   RECORD_SIZE, header->record_size, format, POINT_FORMATS[format].size);
}

static bool read_grid(const uint8_t *bytes, rs_raw_grid *grid, rs_error *err) {
    for (size_t axis = 0; axis < 3; axis++) {
        const double scale = grid->scale[axis] = rs_le_double(bytes + SCALE + 8 * axis);
        const double offset = grid->offset[axis] = rs_le_double(bytes + OFFSET + 8 * axis);
        if (!isnormal(scale) || !isfinite(offset))
            return rs_fail(err, RS_ERR_FORMAT,
                           "byte %zu: %c has the scale %g and the offset %g; the header is damaged",
                           SCALE + 8 * axis, "xyz"[axis], scale, offset);
    }
    return true;
}

bool rs_las_allocate(const rs_las_header *header, rs_raw_mesh *cloud, rs_error *err) {
    rs_mesh_data *mesh = &cloud->mesh;
    cloud->grid = header->grid;
    mesh->vertex_count = (uint32_t)header->points;
    return rs_cloud_check_count(header->points, err) &&
           rs_raw_allocate(true, &mesh->positions, header->points, 3, err) &&
           rs_raw_allocate(header->color_offset, &mesh->colors, header->points, 4, err);
}

typedef struct decoding {
    const rs_las_header *header;
    const uint8_t *records;
    const rs_mesh_data *mesh;
} decoding;

static void decode_block(void *context, size_t block) {
    const decoding *job = context;
    const rs_las_header header = *job->header;
    for (size_t i = block * BLOCK; i < (block + 1) * BLOCK && i < header.points; i++) {
        const uint8_t *record = job->records + i * header.record_size;
        const uint8_t *color = record + header.color_offset;
        rs_las_store(job->mesh, i,
                     (int32_t[]){(int32_t)rs_le32(record), (int32_t)rs_le32(record + 4),
                                 (int32_t)rs_le32(record + 8)},
                     (uint16_t[]){rs_le16(color), rs_le16(color + 2), rs_le16(color + 4)});
    }
}

/* Waveforms and extended records may follow the points. */
static size_t count_records(rs_bytes file, const rs_las_header *header) {
    const uint8_t minor = file.data[VERSION + 1];
    const uint64_t starts[] = {
        minor >= 3 && header->size >= END_OF_1_3 ? rs_le64(file.data + FIRST_WAVEFORM) : 0,
        minor >= 4 && header->size >= END_OF_1_4 ? rs_le64(file.data + FIRST_EXTENDED_RECORD) : 0};
    size_t end = file.size;
    for (size_t i = 0; i < RS_COUNT_OF(starts); i++)
        if (starts[i] >= header->first_point && starts[i] < end) end = starts[i];
    return (end - header->first_point) / header->record_size;
}

static bool read_points(const rs_reader *reader, rs_las_header *header, rs_raw_mesh *cloud) {
    const size_t held = (reader->bytes.size - header->first_point) / header->record_size;
    if (held < header->points)
        return rs_fail(reader->err, RS_ERR_FORMAT,
                       "the header promises %" PRIu64 " points, but the file holds only %zu; it "
                       "may have been cut off (truncated)",
                       header->points, held);
    /* A writer that was interrupted leaves the count at zero. */
    const size_t records = count_records(reader->bytes, header);
    if (records > header->points)
        rs_warn(reader, "the header promises %" PRIu64 " points, but there is room for %zu; %s",
                header->points, records, header->points ? "the rest is ignored" : "all are read");
    if (!header->points) header->points = records;
    decoding job = {header, reader->bytes.data + header->first_point, &cloud->mesh};
    return rs_las_allocate(header, cloud, reader->err) &&
           rs_parallel_step(0, (header->points + BLOCK - 1) / BLOCK, decode_block, &job,
                            rs_percent(reader->progress, 10), reader->err);
}

bool rs_read_las(const rs_reader *reader) {
    rs_las_header header = {0};
    rs_raw_mesh cloud = {0};
    const bool ok = read_extent(reader->bytes, &header, reader->err) &&
                    read_point_format(reader->bytes.data, &header, reader->err) &&
                    read_grid(reader->bytes.data, &header.grid, reader->err) &&
                    (header.compressed ? rs_laz_read_points(reader, &header, &cloud)
                                       : read_points(reader, &header, &cloud)) &&
                    rs_cloud_add(reader, &cloud, false);
    rs_raw_mesh_free(&cloud);
    return ok;
}
