/* A BVH node holds a fixed number of consecutive clusters, so one extra cluster in a chunk would
 * make every later node span two regions. Median splits at the nodes' boundaries prevent that. */
#include "scene/clusters/order.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "kernels/scene/cluster.h"
#include "scene/clusters/median_split.h"

enum { WINDOW = RS_BVH_FANOUT * RS_BVH_FANOUT * RS_BVH_FANOUT }; /* clusters to a task */

_Static_assert(WINDOW - RS_MAX_SPLIT_POINTS <= 0, "a window is split");

typedef struct ordering {
    rs_cluster_range *ranges;
    uint32_t count;
    atomic_bool out_of_memory;
} ordering;

// NOLINTNEXTLINE(misc-no-recursion): at most a dozen deep
static void split(const rs_splitter *splitter, rs_split_item *items, uint32_t count) {
    if (count <= RS_BVH_FANOUT) return;
    uint32_t node = RS_BVH_FANOUT;
    while (node * RS_BVH_FANOUT < count) node *= RS_BVH_FANOUT;
    const uint32_t first = rs_split_point(count, node);
    rs_median_split(splitter, items, count, first);
    split(splitter, items, first);
    split(splitter, items + first, count - first);
}

static void order_window(void *context, size_t window) {
    ordering *job = context;
    rs_cluster_range *ranges = job->ranges + window * WINDOW;
    const size_t left = job->count - window * WINDOW, count = left < WINDOW ? left : WINDOW;
    rs_splitter splitter;
    rs_cluster_range *before = rs_splitter_create(&splitter, count, sizeof *before);
    if (!before) {
        job->out_of_memory = true;
        return;
    }
    memcpy(before, ranges, count * sizeof *before);
    for (size_t i = 0; i < count; i++)
        memcpy(splitter.points[i], ranges[i].center, sizeof ranges->center);
    split(&splitter, splitter.items, (uint32_t)count);
    for (size_t i = 0; i < count; i++) ranges[i] = before[rs_split_number(splitter.items[i])];
    rs_splitter_destroy(&splitter);
}

bool rs_order_clusters(rs_cluster_range *ranges, uint32_t count, uint32_t threads, rs_error *err) {
    if (count <= RS_BVH_FANOUT) return true;
    ordering job = {.ranges = ranges, .count = count};
    rs_parallel_for(threads, (count + WINDOW - 1) / WINDOW, order_window, &job);
    return !job.out_of_memory || rs_fail(err, RS_ERR_MEMORY, "out of memory for clusters");
}
