/* A counting sort, on all cores, that gives each later task items of its own. */
#ifndef RS_SCENE_MESH_BUCKETS_H
#define RS_SCENE_MESH_BUCKETS_H

#include "base/progress.h"

enum { RS_MAX_ITEM_BUCKETS = 3 }; /* that one item goes into */

typedef struct rs_bucket_entry {
    uint32_t item, bucket;
} rs_bucket_entry;

/* Lists the buckets of `count` items in order, from item `first` on. Returns the list's length. */
typedef size_t rs_bucket_finder(const void *context, uint32_t first, uint32_t count,
                                rs_bucket_entry *entries);

typedef struct rs_buckets {
    uint32_t *items;  /* their numbers, which rise within a bucket */
    uint32_t *starts; /* in `items`, of each bucket and one more */
} rs_buckets;

/* There are fewer than 2^32 entries in all. Free the result whether this succeeds or not. */
bool rs_buckets_fill(rs_buckets *result, uint32_t item_count, size_t bucket_count,
                     rs_bucket_finder *find, const void *context, rs_progress progress,
                     rs_error *err);
void rs_buckets_free(rs_buckets *buckets);

#endif
