#include "io/splats/decode.h"

#include <inttypes.h>

#include "base/parallel.h"

enum { BLOCK = RS_CHUNK_SIZE(1 << 14) }; /* splats to a task */
enum { HIGHEST_STORED_DEGREE = 4 };
enum { FREE_BYTES = 64 << 20, MAX_RATIO = 200 }; /* as for gzip; captures pack by 2 to 5 */

bool rs_degree_for(size_t coefficients, uint32_t *degree) {
    for (*degree = 0; *degree <= HIGHEST_STORED_DEGREE; ++*degree)
        if (rs_higher_coefficients(*degree) == coefficients) return true;
    return false;
}

bool rs_check_expansion(uint64_t unpacked, uint64_t packed, rs_error *err) {
    const uint64_t limit = FREE_BYTES + MAX_RATIO * packed;
    return unpacked <= limit ||
           rs_fail(err, RS_ERR_LIMIT,
                   "it unpacks to %.0f MB; the limit for its %" PRIu64 " bytes is %.0f MB",
                   (double)unpacked / 1e6, packed, (double)limit / 1e6);
}

rs_splat_set *rs_begin_splats(const rs_reader *reader, uint64_t count, uint32_t degree) {
    if (degree > RS_MAX_SPLAT_DEGREE) {
        rs_warn(reader, "harmonics of degree %u are left out; those up to %d are drawn", degree,
                RS_MAX_SPLAT_DEGREE);
        degree = RS_MAX_SPLAT_DEGREE;
    }
    /* The allocations could succeed, and filling them would have the process killed. Sorting the
     * splats into clusters takes a second copy. */
    const uint64_t each = sizeof(rs_gaussian) + rs_color_blocks(degree) * sizeof(rs_color_block);
    if (count <= RS_MAX_SPLATS && 2 * each * count > rs_host_memory_bytes()) {
        rs_error_set(reader->err, RS_ERR_MEMORY, "its %" PRIu64 " splats do not fit in memory",
                     count);
        return NULL;
    }
    return rs_splat_set_create(count, degree, reader->err);
}

typedef struct decoding {
    rs_splat_set *set;
    rs_splat_decoder *decode;
    const void *source;
    atomic_size_t undefined;
} decoding;

static void decode_block(void *context, size_t block) {
    decoding *job = context;
    const uint32_t first = (uint32_t)block * BLOCK, end = rs_umin(first + BLOCK, job->set->count);
    rs_splat_values values = {0};
    size_t undefined = 0;
    for (uint32_t i = first; i < end; i++) {
        job->decode(job->source, i, &values);
        undefined += !rs_splat_set_put(job->set, i, &values);
    }
    job->undefined += undefined;
}

bool rs_decode_splats(const rs_reader *reader, rs_splat_set *set, rs_splat_decoder *decode,
                      const void *source, rs_progress progress) {
    decoding job = {set, decode, source, 0};
    return rs_parallel_step(0, (set->count + BLOCK - 1) / BLOCK, decode_block, &job, progress,
                            reader->err) &&
           rs_report_undefined_splats(reader, set, job.undefined);
}

bool rs_report_undefined_splats(const rs_reader *reader, const rs_splat_set *set,
                                size_t undefined) {
    if (undefined == 0) return true;
    if (undefined == set->count)
        return rs_fail(reader->err, RS_ERR_FORMAT,
                       "every splat has a non-finite value (NaN or infinity); the file is damaged, "
                       "or its training diverged");
    rs_warn(reader, "dropped %zu splat%s with a non-finite value (NaN or infinity)", undefined,
            undefined == 1 ? "" : "s");
    return true;
}

bool rs_place_splats(const rs_reader *reader, rs_splat_set *set) {
    if (set->count == 0) {
        rs_splat_set_destroy(set);
        return true;
    }
    const rs_progress progress = rs_percent(reader->progress, RS_SPLATS_CLUSTER_PERCENT);
    const rs_instance_desc instance = {
        .mesh = rs_scene_adopt_splats(reader->scene, set, progress, reader->err)};
    return instance.mesh.id && rs_scene_add_instance(reader->scene, &instance, reader->err);
}

bool rs_finish_splats(const rs_reader *reader, rs_splat_set *set, rs_splat_decoder *decode,
                      const void *source) {
    if (!rs_decode_splats(reader, set, decode, source,
                          rs_percent(reader->progress, RS_SPLATS_DECODE_PERCENT))) {
        rs_splat_set_destroy(set);
        return false;
    }
    rs_file_release(reader->bytes, reader->bytes.data, reader->bytes.data + reader->bytes.size);
    return rs_place_splats(reader, set);
}
