/* The points of a LAZ file. Its chunks are compressed apart, so each task has a decoder of its own.
 * The sizes that LASzip would allocate by are checked first. */
#include "io/points/las.h"

#ifdef RS_WITH_LASZIP
#include <inttypes.h>

#include "base/parallel.h"
#include "io/common/little_endian.h"
#include "io/points/laszip_shim.h"

/* A variable length record's header, and the start of LASzip's record. */
enum { USER_ID = 2, RECORD_ID = 18, RECORD_LENGTH = 20, RECORD_HEADER_BYTES = 54 };
enum { LASZIP_RECORD_ID = 22204, CHUNK_POINTS = 12, ITEM_COUNT = 32, ITEMS = 34, ITEM_BYTES = 6 };
enum { FIRST_CHUNKED_COMPRESSOR = 2, TABLE_OFFSET_BYTES = 8, TABLE_HEADER_BYTES = 8 };

/* A file may hold so many points, and so many for each of its bytes. A scan has about 0.2. */
enum { FREE_POINTS = 1 << 24, MAX_POINTS_PER_BYTE = 16 };
enum { MIN_TASK_POINTS = 200000, MAX_TASKS = 256 };

bool rs_built_with_laszip(void) {
    return true;
}

/* Returns NULL if the records are damaged, or if none is LASzip's. */
static const uint8_t *find_settings(rs_bytes file, const rs_las_header *header) {
    static const char user[] = "laszip encoded";
    const uint8_t *at = file.data + header->size, *end = file.data + header->first_point;
    const uint8_t *found = NULL;
    for (uint32_t i = 0; i < header->variable_records; i++) {
        if (end - at < RECORD_HEADER_BYTES) return NULL;
        const uint8_t *data = at + RECORD_HEADER_BYTES;
        const ptrdiff_t length = rs_le16(at + RECORD_LENGTH);
        if (length > end - data) return NULL;
        if (memcmp(at + USER_ID, user, sizeof user) == 0) {
            if (found || rs_le16(at + RECORD_ID) != LASZIP_RECORD_ID || length < ITEMS ||
                length < ITEMS + ITEM_BYTES * rs_le16(data + ITEM_COUNT))
                return NULL;
            found = data;
        }
        at = data + length;
    }
    return found;
}

/* The table of chunks follows them, and a writer that cannot seek puts its offset at the very end.
 * Returns 0 if it is not there. */
static size_t count_chunks(rs_bytes file, const rs_las_header *header) {
    const size_t first_chunk = header->first_point + TABLE_OFFSET_BYTES;
    if (file.size < first_chunk + TABLE_HEADER_BYTES) return 0;
    uint64_t table = rs_le64(file.data + header->first_point);
    if (table == UINT64_MAX) table = rs_le64(file.data + file.size - TABLE_OFFSET_BYTES);
    if (table < first_chunk || table > file.size - TABLE_HEADER_BYTES) return 0;
    const size_t count = rs_le32(file.data + table + 4);
    return count <= (table - first_chunk) / header->record_size + 1 ? count : 0;
}

/* A task that starts within a chunk must decode the points before its own. */
static bool choose_task_size(rs_bytes file, const rs_las_header *header, size_t *size,
                             rs_error *err) {
    const uint8_t *settings = find_settings(file, header);
    if (!settings || rs_le16(settings) == 0)
        return rs_fail(err, RS_ERR_FORMAT,
                       "the points are compressed, but the record that says how is missing or "
                       "damaged");
    *size = header->points;
    if (rs_le16(settings) < FIRST_CHUNKED_COMPRESSOR) return true;
    const size_t chunks = count_chunks(file, header);
    size_t unit = rs_le32(settings + CHUNK_POINTS);
    if (!chunks || chunks * unit < header->points)
        return rs_fail(err, RS_ERR_FORMAT,
                       "the file has no table of chunks for its %" PRIu64 " points; it may have "
                       "been cut off (truncated)",
                       header->points);
    if (unit == UINT32_MAX) unit = 4 * (header->points / chunks + 1); /* they vary, as in COPC */
    const size_t even = header->points / MAX_TASKS;
    *size = ((even > MIN_TASK_POINTS ? even : MIN_TASK_POINTS) + unit - 1) / unit * unit;
    return true;
}

typedef struct decoding {
    rs_bytes file;
    const rs_mesh_data *mesh;
    size_t task_size;
    _Atomic rs_status failure;
} decoding;

typedef struct task {
    const rs_mesh_data *mesh;
    size_t end;
} task;

static void store_point(void *context, size_t point, const int32_t position[3],
                        const uint16_t color[3]) {
    const task *own = context;
    if (point < own->end) rs_las_store(own->mesh, point, position, color);
}

/* It reads one point more, since LASzip checks a chunk only as it starts the next. */
static void decode_task(void *context, size_t index) {
    decoding *job = context;
    if (job->failure != RS_OK) return;
    const size_t first = index * job->task_size, count = job->mesh->vertex_count;
    task own = {job->mesh, first + job->task_size};
    const rs_status status =
        rs_laszip_decode(job->file.data, job->file.size, first,
                         own.end < count ? own.end + 1 : count, store_point, &own);
    if (status != RS_OK) job->failure = status;
}

bool rs_laz_read_points(const rs_reader *reader, const rs_las_header *header, rs_raw_mesh *cloud) {
    rs_error *err = reader->err;
    decoding job = {.file = reader->bytes, .mesh = &cloud->mesh};
    if (!rs_cloud_check_count(header->points, err) ||
        !choose_task_size(job.file, header, &job.task_size, err))
        return false;
    const size_t limit = FREE_POINTS + MAX_POINTS_PER_BYTE * job.file.size;
    if (header->points > limit)
        return rs_fail(err, RS_ERR_LIMIT,
                       "the header promises %" PRIu64 " points; the limit is %zu for a LAZ file "
                       "of this size",
                       header->points, limit);
    if (!rs_las_allocate(header, cloud, err) ||
        !rs_parallel_step(0, (header->points - 1) / job.task_size + 1, decode_task, &job,
                          rs_percent(reader->progress, 70), err))
        return false;
    if (job.failure == RS_ERR_MEMORY) return rs_fail(err, RS_ERR_MEMORY, "out of memory");
    return job.failure == RS_OK ||
           rs_fail(err, RS_ERR_FORMAT,
                   "the compressed points are damaged, or have been cut off (truncated)");
}
#else
bool rs_built_with_laszip(void) {
    return false;
}

bool rs_laz_read_points(const rs_reader *reader, const rs_las_header *header, rs_raw_mesh *cloud) {
    (void)header, (void)cloud;
    return rs_fail(reader->err, RS_ERR_FORMAT,
                   "LAZ needs LASzip, and rastrum was built without it; use the wheel, build it "
                   "again with LASzip, or convert the file to LAS");
}
#endif
