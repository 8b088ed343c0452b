/* Binary STL: 80 bytes of anything, a count, and for each facet a normal, three corners and two
 * spare bytes. */
#include <endian.h>

#include "base/parallel.h"
#include "io/stl/model.h"

enum {
    HEADER_BYTES = 84,
    FACET_BYTES = 50,
    NORMAL_BYTES = 12,
    CHUNK_FACETS = RS_CHUNK_SIZE(1 << 14)
};

static uint32_t word_at(const void *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

static size_t promised_facets(rs_bytes file) {
    return word_at(file.data + HEADER_BYTES - 4);
}

/* The first word cannot tell: SolidWorks and others start a binary header with "solid". */
bool rs_stl_is_binary(rs_bytes file) {
    if (file.size >= HEADER_BYTES &&
        file.size == HEADER_BYTES + FACET_BYTES * promised_facets(file))
        return true;
    const bool utf16 = file.size >= 2 && ((file.data[0] == 0xff && file.data[1] == 0xfe) ||
                                          (file.data[0] == 0xfe && file.data[1] == 0xff));
    if (utf16) return false; /* to be refused by name */
    /* The top byte of a count, and a facet's spare bytes, are nearly always zero. */
    const size_t sample = HEADER_BYTES + FACET_BYTES;
    return memchr(file.data, 0, file.size < sample ? file.size : sample);
}

static bool count_facets(const rs_reader *reader, size_t *count) {
    const size_t size = reader->bytes.size;
    if (size < HEADER_BYTES)
        return rs_fail(reader->err, RS_ERR_FORMAT,
                       "byte %zu: the file ends within the %d bytes of its header; it may have "
                       "been cut off",
                       size, HEADER_BYTES);
    const size_t promised = promised_facets(reader->bytes);
    const size_t held = (size - HEADER_BYTES) / FACET_BYTES;
    if (promised > held)
        return rs_fail(reader->err, RS_ERR_FORMAT,
                       "byte 80: the header promises %zu triangles, but the file's %zu bytes hold "
                       "only %zu; it may have been cut off (truncated), or is not STL",
                       promised, size, held);
    /* A program that writes to a pipe cannot go back to fill in the count. */
    const bool uncounted = promised == 0 && (size - HEADER_BYTES) % FACET_BYTES == 0;
    *count = uncounted ? held : promised;
    if (promised < held)
        rs_warn(reader, "byte 80: the header counts %zu triangles, but there is room for %zu; %s",
                promised, held, uncounted ? "all are read" : "the rest is ignored");
    return *count <= RS_MAX_TRIANGLES ||
           rs_fail(reader->err, RS_ERR_LIMIT, "there are %zu triangles; the limit is %d", *count,
                   RS_MAX_TRIANGLES);
}

bool rs_stl_split_binary(rs_stl_model *model) {
    size_t count;
    if (!count_facets(model->reader, &count)) return false;
    const char *facets = (const char *)model->reader->bytes.data + HEADER_BYTES;
    for (size_t first = 0; first < count; first += CHUNK_FACETS) {
        const size_t end = first + CHUNK_FACETS < count ? first + CHUNK_FACETS : count;
        const rs_stl_chunk chunk = {
            .source = {facets + first * FACET_BYTES, facets + end * FACET_BYTES}};
        if (!RS_LIST_PUSH(&model->chunks, chunk, model->reader->err)) return false;
    }
    return true;
}

static double float_at(const char *bytes) {
    const uint32_t word = word_at(bytes);
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

bool rs_stl_read_binary(rs_stl_chunk *chunk) {
    const size_t corners = 3 * (rs_text_size(chunk->source) / FACET_BYTES);
    if (!rs_welder_begin(&chunk->welder, corners, &chunk->error) ||
        !RS_LIST_RESERVE(&chunk->indices, corners, &chunk->error))
        return false;
    for (const char *facet = chunk->source.at; facet < chunk->source.end; facet += FACET_BYTES) {
        for (size_t corner = 0; corner < 3; corner++) {
            const char *at = facet + NORMAL_BYTES + 12 * corner;
            if (!rs_stl_add_corner(chunk,
                                   (rs_dvec3){float_at(at), float_at(at + 4), float_at(at + 8)}))
                return false;
        }
    }
    return true;
}
