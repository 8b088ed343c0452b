/* Binary STL: 80 bytes of anything, a count, and for each facet a normal, three corners and two
 * spare bytes. */
#include <endian.h>

#include "base/parallel.h"
#include "io/files/utf16.h"
#include "io/stl/model.h"

enum {
    HEADER_BYTES = RS_STL_HEADER_BYTES,
    FACET_BYTES = RS_STL_FACET_BYTES,
    NORMAL_BYTES = 12,
    CORNER_BYTES = 12,
    CHUNK_FACETS = RS_CHUNK_SIZE(1 << 15),
    HASH_BITS = 16, /* four slots to each vertex of a chunk of a closed surface */
    LOOKAHEAD = 64  /* facets; the processor's own prefetch stops at every page */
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
    if (rs_has_utf16_mark(file)) return false;
    /* The top byte of a count, and a facet's spare bytes, are nearly always zero. */
    const size_t sample = HEADER_BYTES + FACET_BYTES;
    return memchr(file.data, 0, file.size < sample ? file.size : sample);
}

/* Tells a facet from padding or a comment: its normal has unit length, or is zero beside corners
 * that are not. */
static bool is_facet(const uint8_t *bytes) {
    double squares[4] = {0};
    for (size_t i = 0; i < 12; i++) {
        const uint32_t word = word_at(bytes + 4 * i);
        float value;
        memcpy(&value, &word, sizeof value);
        squares[i / 3] += (double)value * value;
    }
    return fabs(squares[0] - 1) < 0.01 ||
           (squares[0] == 0 && isnormal(squares[1] + squares[2] + squares[3]));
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
    /* Others count only the first solid, or in 16 bits. */
    for (size_t i = *count; i < held && (size - HEADER_BYTES) % FACET_BYTES == 0; i++)
        if (is_facet(reader->bytes.data + HEADER_BYTES + i * FACET_BYTES)) *count = i + 1;
    if (promised < held)
        rs_warn(reader, "byte 80: the header counts %zu triangles, but there is room for %zu; %s",
                promised, held,
                *count > promised ? "all are read" : "the rest holds none and is ignored");
    return true;
}

/* The facets are read twice, so that indices and positions go straight to the mesh. That is quicker
 * than the fresh memory that each chunk would need to hold them in between. */
typedef struct facet_job {
    rs_bytes file;
    const uint8_t *corners; /* of the first facet */
    rs_mesh_data *mesh;
    uint32_t *vertices; /* in each chunk, and then before each */
    atomic_bool out_of_memory, any_spare_bits;
} facet_job;

static size_t facets_in(const facet_job *job, size_t chunk) {
    const size_t left = job->mesh->triangle_count - chunk * CHUNK_FACETS;
    return left < CHUNK_FACETS ? left : CHUNK_FACETS;
}

static uint32_t hash_corner(const uint8_t *corner) {
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = (word_at(corner) | (uint64_t)word_at(corner + 4) << 32) * odd;
    hash = (hash ^ hash >> 32 ^ word_at(corner + 8)) * odd;
    return (uint32_t)(hash >> (64 - HASH_BITS));
}

/* Numbers a chunk's vertices in the order of their first use. Like rs_weld it remembers only the
 * last corner with each hash, but it compares with the file itself. */
static void weld_chunk(void *context, size_t chunk) {
    facet_job *job = context;
    uint32_t *recent = rs_alloc(1 << HASH_BITS, sizeof *recent, NULL); /* 4 facet + corner + 1 */
    if (!recent) {
        job->out_of_memory = true;
        return;
    }
    const uint8_t *corners = job->corners + chunk * CHUNK_FACETS * FACET_BYTES;
    uint32_t(*indices)[3] = (uint32_t(*)[3])job->mesh->indices + chunk * CHUNK_FACETS;
    const size_t facets = facets_in(job, chunk);
    uint32_t count = 0, spare_bits = 0;
    for (size_t facet = 0; facet < facets; facet++) {
        if (facet + LOOKAHEAD < facets)
            __builtin_prefetch(corners + (facet + LOOKAHEAD) * FACET_BYTES);
        spare_bits |= rs_stl_spare_bytes(job->file, chunk * CHUNK_FACETS + facet);
        for (size_t i = 0; i < 3; i++) {
            const uint8_t *corner = corners + facet * FACET_BYTES + i * CORNER_BYTES;
            uint32_t *slot = &recent[hash_corner(corner)];
            const size_t last = *slot / 4, last_i = *slot % 4 - 1;
            if (*slot && memcmp(corner, corners + last * FACET_BYTES + last_i * CORNER_BYTES,
                                CORNER_BYTES) == 0) {
                indices[facet][i] = indices[last][last_i];
            } else {
                indices[facet][i] = count++;
                *slot = (uint32_t)(4 * facet + i + 1);
            }
        }
    }
    job->vertices[chunk] = count;
    if (spare_bits) job->any_spare_bits = true;
    free(recent);
}

static void gather_chunk(void *context, size_t chunk) {
    const facet_job *job = context;
    const uint8_t *corners = job->corners + chunk * CHUNK_FACETS * FACET_BYTES;
    uint32_t(*indices)[3] = (uint32_t(*)[3])job->mesh->indices + chunk * CHUNK_FACETS;
    const size_t facets = facets_in(job, chunk);
    const uint32_t first = job->vertices[chunk];
    size_t next = first;
    for (size_t facet = 0; facet < facets; facet++) {
        if (facet + LOOKAHEAD < facets)
            __builtin_prefetch(corners + (facet + LOOKAHEAD) * FACET_BYTES);
        for (size_t i = 0; i < 3; i++) {
            if ((indices[facet][i] += first) != next) continue;
            const uint8_t *corner = corners + facet * FACET_BYTES + i * CORNER_BYTES;
            const uint32_t words[3] = {word_at(corner), word_at(corner + 4), word_at(corner + 8)};
            memcpy(job->mesh->positions + 3 * next++, words, sizeof words);
        }
    }
}

static bool read_facets(const rs_reader *reader, facet_job *job, size_t chunks) {
    const rs_progress progress = rs_percent(reader->progress, RS_RAW_READ_PERCENT);
    if (!rs_parallel_step(0, chunks, weld_chunk, job, rs_percent(progress, 70), reader->err))
        return false;
    if (job->out_of_memory)
        return rs_fail(reader->err, RS_ERR_MEMORY, "out of memory for joining vertices");
    rs_mesh_data *mesh = job->mesh;
    for (size_t i = 0; i < chunks; i++) {
        const uint32_t own = job->vertices[i];
        job->vertices[i] = mesh->vertex_count;
        mesh->vertex_count += own;
    }
    mesh->positions = rs_alloc(mesh->vertex_count, sizeof(float[3]), reader->err);
    return mesh->positions &&
           rs_parallel_step(0, chunks, gather_chunk, job, rs_percent(progress, 30), reader->err);
}

bool rs_stl_read_binary(rs_stl_model *model) {
    const rs_reader *reader = model->reader;
    rs_mesh_data *mesh = &model->raw.mesh;
    size_t count;
    if (!count_facets(reader, &count) || !rs_stl_check_count(count, reader->err)) return false;
    const size_t chunks = (count + CHUNK_FACETS - 1) / CHUNK_FACETS;
    mesh->triangle_count = (uint32_t)count;
    mesh->indices = rs_alloc(count, sizeof(uint32_t[3]), reader->err);
    facet_job job = {.file = reader->bytes,
                     .corners = reader->bytes.data + HEADER_BYTES + NORMAL_BYTES,
                     .mesh = mesh,
                     .vertices = rs_alloc(chunks, sizeof(uint32_t), reader->err)};
    const bool ok = mesh->indices && job.vertices && read_facets(reader, &job, chunks) &&
                    rs_stl_read_colors(model, job.any_spare_bits);
    free(job.vertices);
    rs_file_release(reader->bytes, reader->bytes.data, reader->bytes.data + reader->bytes.size);
    return ok;
}
