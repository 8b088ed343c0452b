/* The points of a PCD file. */
#include <inttypes.h>
#include <lzf.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "io/common/little_endian.h"
#include "io/points/pcd_header.h"
#include "io/points/table.h"

enum {
    BLOCK = RS_CHUNK_SIZE(1 << 15), /* points to a task */
    SIZES_BYTES = 8,                /* before compressed data: its size, and the size unpacked */
    MAX_LZF_RATIO = 88              /* three bytes stand for at most 264 */
};

static bool read_text(const rs_reader *reader, const rs_pcd_header *header, rs_raw_mesh *cloud) {
    rs_table table = {.reader = reader,
                      .whole = header->whole,
                      .body = header->body,
                      .separator = ' ',
                      .columns = header->width,
                      .layout = header->layout,
                      .promised = header->points};
    const bool ok = rs_table_scan(&table) && rs_table_read(&table, true, cloud);
    free(table.chunks.items);
    return ok;
}

static double value_at(const uint8_t *bytes, const rs_point_field *field) {
    if (field->role == RS_POINT_PACKED_COLOR) return rs_le32(bytes);
    if (field->type == 'F') return field->size == 4 ? rs_le_float(bytes) : rs_le_double(bytes);
    const bool is_negative = field->type == 'I' && bytes[field->size - 1] >> 7;
    uint64_t bits = is_negative ? UINT64_MAX : 0;
    for (size_t i = field->size; i-- > 0;) bits = bits << 8 | bytes[i];
    return is_negative ? (double)(int64_t)bits : (double)bits;
}

typedef struct decoding {
    const rs_pcd_header *header;
    const uint8_t *data;
    const rs_raw_mesh *cloud;
} decoding;

/* Compressed data holds one field of all points, and then the next field. */
static void decode_block(void *context, size_t block) {
    const decoding *job = context;
    const rs_pcd_header *header = job->header;
    const rs_point_layout *layout = &header->layout;
    double values[RS_POINT_ROLES] = {0};
    for (size_t i = block * BLOCK; i < (block + 1) * BLOCK && i < header->points; i++) {
        for (const rs_point_field *each = layout->fields; each < layout->fields + layout->count;
             each++) {
            const size_t offset =
                header->encoding == RS_PCD_COMPRESSED
                    ? each->place * header->points + i * header->field_bytes[each->role]
                    : each->place + i * header->width;
            values[each->role] = value_at(job->data + offset, each);
        }
        rs_cloud_store(job->cloud, i, layout, values);
    }
}

static bool decode(const rs_reader *reader, const rs_pcd_header *header, const uint8_t *data,
                   rs_raw_mesh *cloud) {
    return rs_cloud_allocate(cloud, header->points, &header->layout, reader->err) &&
           rs_parallel_step(0, (header->points + BLOCK - 1) / BLOCK, decode_block,
                            &(decoding){header, data, cloud},
                            rs_percent(reader->progress, RS_RAW_READ_PERCENT), reader->err);
}

/* The Point Cloud Library pads the data with zeros, to a whole page. */
static bool read_binary(const rs_reader *reader, const rs_pcd_header *header, rs_raw_mesh *cloud) {
    const size_t held = rs_text_size(header->body) / header->width;
    if (held < header->points)
        return rs_fail(reader->err, RS_ERR_FORMAT,
                       "the header promises %" PRIu64 " points, but the file holds only %zu; it "
                       "may have been cut off (truncated)",
                       header->points, held);
    return decode(reader, header, (const uint8_t *)header->body.at, cloud);
}

static bool read_compressed(const rs_reader *reader, const rs_pcd_header *header,
                            rs_raw_mesh *cloud) {
    rs_error *err = reader->err;
    const uint8_t *body = (const uint8_t *)header->body.at;
    const size_t held = rs_text_size(header->body);
    if (!rs_cloud_check_count(header->points, err)) return false;
    if (held < SIZES_BYTES || rs_le32(body) > held - SIZES_BYTES)
        return rs_fail(err, RS_ERR_FORMAT, "the compressed data has been cut off (truncated)");
    const uint32_t packed = rs_le32(body), size = rs_le32(body + 4);
    if (size != header->points * header->width || size > (uint64_t)packed * MAX_LZF_RATIO)
        return rs_fail(err, RS_ERR_FORMAT,
                       "the compressed data does not hold the %" PRIu64 " points that the header "
                       "promises; the file is damaged",
                       header->points);
    uint8_t *data = rs_alloc(size, 1, err);
    const bool ok = data &&
                    (lzf_decompress(body + SIZES_BYTES, packed, data, size) == size ||
                     rs_fail(err, RS_ERR_FORMAT, "the compressed data is damaged")) &&
                    decode(reader, header, data, cloud);
    rs_free_large(data);
    return ok;
}

bool rs_read_pcd(const rs_reader *reader) {
    static bool (*const read_body[])(const rs_reader *, const rs_pcd_header *,
                                     rs_raw_mesh *) = {[RS_PCD_ASCII] = read_text,
                                                       [RS_PCD_BINARY] = read_binary,
                                                       [RS_PCD_COMPRESSED] = read_compressed};
    rs_pcd_header header;
    if (!rs_pcd_read_header(reader->bytes, &header, reader->err)) return false;
    const rs_point_field *red = rs_layout_find(&header.layout, RS_POINT_RED);
    rs_raw_mesh cloud = {0};
    const bool ok = read_body[header.encoding](reader, &header, &cloud) &&
                    rs_cloud_add(reader, &cloud, red && red->type == 'F');
    rs_raw_mesh_free(&cloud);
    return ok;
}
