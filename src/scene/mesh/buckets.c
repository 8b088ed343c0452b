#include "scene/mesh/buckets.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/parallel.h"

enum {
    SLICE_ITEMS = 1 << 17, /* at least, to be worth a thread */
    MAX_SLICES = 128,
    BATCH = 512,
    LINE_CURSORS = 16 /* between two slices' cursors, so that they share no cache line */
};

typedef struct sorter {
    rs_bucket_finder *find;
    const void *context;
    size_t item_count, slice_count, row_length;
    uint32_t *cursors; /* a row for each slice */
    uint32_t *items;   /* NULL while they are only counted */
} sorter;

static void scatter_slice(void *context, size_t slice) {
    const sorter *job = context;
    uint32_t *cursors = job->cursors + slice * job->row_length, *items = job->items;
    const size_t end = job->item_count * (slice + 1) / job->slice_count;
    for (size_t first = job->item_count * slice / job->slice_count; first < end; first += BATCH) {
        const uint32_t size = end - first < BATCH ? (uint32_t)(end - first) : BATCH;
        rs_bucket_entry entries[RS_MAX_ITEM_BUCKETS * BATCH];
        const size_t count = job->find(job->context, (uint32_t)first, size, entries);
        if (items)
            for (size_t i = 0; i < count; i++)
                items[cursors[entries[i].bucket]++] = entries[i].item;
        else
            for (size_t i = 0; i < count; i++) cursors[entries[i].bucket]++;
    }
}

static void counts_to_cursors(const sorter *job, size_t bucket_count, uint32_t *starts) {
    uint32_t total = 0;
    for (size_t bucket = 0; bucket < bucket_count; bucket++) {
        for (size_t slice = 0; slice < job->slice_count; slice++) {
            uint32_t *cursor = &job->cursors[slice * job->row_length + bucket];
            total += *cursor;
            *cursor = total - *cursor;
        }
        starts[bucket + 1] = total;
    }
}

bool rs_buckets_fill(rs_buckets *result, uint32_t item_count, size_t bucket_count,
                     rs_bucket_finder *find, const void *context, rs_progress progress,
                     rs_error *err) {
    const size_t wanted = item_count / SLICE_ITEMS + 1;
    sorter job = {.find = find,
                  .context = context,
                  .item_count = item_count,
                  .slice_count = wanted < MAX_SLICES ? wanted : MAX_SLICES,
                  .row_length = bucket_count + LINE_CURSORS};
    job.cursors = rs_alloc(job.slice_count, job.row_length * sizeof *job.cursors, err);
    *result = (rs_buckets){.starts = rs_alloc(bucket_count + 1, sizeof *result->starts, err)};
    bool ok =
        job.cursors && result->starts &&
        rs_parallel_step(0, job.slice_count, scatter_slice, &job, rs_percent(progress, 35), err);
    if (ok) {
        counts_to_cursors(&job, bucket_count, result->starts);
        job.items = result->items = rs_alloc(result->starts[bucket_count], sizeof *job.items, err);
        ok = job.items && rs_parallel_step(0, job.slice_count, scatter_slice, &job,
                                           rs_percent(progress, 65), err);
    }
    free(job.cursors);
    return ok;
}

void rs_buckets_free(rs_buckets *buckets) {
    rs_free_large(buckets->items);
    free(buckets->starts);
    *buckets = (rs_buckets){0};
}
