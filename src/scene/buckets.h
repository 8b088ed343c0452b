/* A counting sort, on all cores, that gives each later task items of its own. */
#ifndef RS_SCENE_BUCKETS_H
#define RS_SCENE_BUCKETS_H

#include "base/progress.h"

/* Gives the bucket of each of `count` items, from item `first` on. */
typedef void rs_bucket_finder(const void *context, size_t first, size_t count, uint32_t *buckets);

typedef struct rs_buckets {
    uint32_t *items;  /* their numbers, which rise within a bucket */
    uint32_t *starts; /* in `items`, of each bucket and one more */
} rs_buckets;

/* Free the result whether this succeeds or not. */
bool rs_buckets_fill(rs_buckets *result, uint32_t item_count, size_t bucket_count,
                     rs_bucket_finder *find, const void *context, rs_progress progress,
                     rs_error *err);
void rs_buckets_free(rs_buckets *buckets);

#endif
