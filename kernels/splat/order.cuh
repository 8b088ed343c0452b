/* Puts a tile's splats in order, a chunk at a time, so that those behind the point at which their
 * cells turn opaque are never sorted. All threads of a block call each function together. */
#ifndef RS_SPLAT_ORDER_CUH
#define RS_SPLAT_ORDER_CUH

#include "kernels/core/kernel.cuh"
#include "kernels/splat/bin.h"

enum {
    RS_ORDER_THREADS = RS_SPLAT_TILE * RS_SPLAT_TILE,
    RS_ORDER_WARPS = RS_ORDER_THREADS / RS_WARP,
    RS_KEYS_PER_THREAD = 4,
    RS_CHUNK = RS_ORDER_THREADS * RS_KEYS_PER_THREAD, /* splats that are sorted at once */
    RS_BUCKETS = RS_CHUNK
};

/* In shared memory. */
struct rs_order_memory {
    uint64_t keys[RS_CHUNK];
    uint32_t slots[RS_CHUNK];
    uint32_t chunk_buckets[RS_BUCKETS + 4]; /* where each starts, and then the end */
    uint32_t list_buckets[RS_BUCKETS];      /* where each ends, among the tile's refs */
    uint32_t lows[RS_ORDER_WARPS], highs[RS_ORDER_WARPS], sums[RS_ORDER_WARPS];
    uint64_t pivot;
    uint32_t gathered; /* it counts on past RS_CHUNK */
};

/* Cuts a range of keys evenly. The first and the last bucket also take what lies beyond. */
struct rs_bucketing {
    uint64_t low;
    float scale;
};

RS_SHARED uint32_t rs_bucket_of(rs_bucketing buckets, uint64_t key) {
    const uint64_t offset = key > buckets.low ? key - buckets.low : 0;
    return (uint32_t)fminf((float)offset * buckets.scale, RS_BUCKETS - 1);
}

/* For the range of all threads' depths, as the upper halves of keys. It clears `counts`, and is a
 * barrier. */
RS_SHARED rs_bucketing rs_begin_buckets(const rs_splat_args *splats, rs_order_memory *memory,
                                        uint32_t *counts, uint32_t low, uint32_t high) {
    low = rs_warp_min(low);
    high = rs_warp_max(high);
    if (rs_lane() == 0) {
        memory->lows[threadIdx.x / RS_WARP] = low;
        memory->highs[threadIdx.x / RS_WARP] = high;
    }
    RS_UNROLL
    for (uint32_t i = 0; i < RS_KEYS_PER_THREAD; i++)
        counts[i * RS_ORDER_THREADS + threadIdx.x] = 0;
    __syncthreads();
    low = rs_warp_min(memory->lows[rs_lane() % RS_ORDER_WARPS]);
    high = rs_warp_max(memory->highs[rs_lane() % RS_ORDER_WARPS]);
    /* Splats at one depth are so spread by their numbers. */
    const float slots = (float)splats->draw.scene.splats.cluster_count * RS_CLUSTER_SPLATS;
    return {(uint64_t)low << 32,
            rs_rough_quotient(RS_BUCKETS, fmaf((float)(high - low), 0x1p32F, slots))};
}

/* Turns counts into where each bucket starts. It begins and ends with a barrier. */
RS_SHARED void rs_scan_buckets(rs_order_memory *memory, uint32_t *counts) {
    __syncthreads();
    uint32_t *own = counts + threadIdx.x * RS_KEYS_PER_THREAD, before[RS_KEYS_PER_THREAD], sum = 0;
    RS_UNROLL
    for (uint32_t i = 0; i < RS_KEYS_PER_THREAD; i++) {
        before[i] = sum;
        sum += own[i];
    }
    const uint32_t end = rs_warp_inclusive_sum(sum), warp = threadIdx.x / RS_WARP;
    if (rs_lane() == RS_WARP - 1) memory->sums[warp] = end;
    __syncthreads();
    uint32_t start = end - sum;
    RS_UNROLL
    for (uint32_t i = 0; i < RS_ORDER_WARPS; i++) start += i < warp ? memory->sums[i] : 0;
    RS_UNROLL
    for (uint32_t i = 0; i < RS_KEYS_PER_THREAD; i++) own[i] = start + before[i];
    __syncthreads();
}

/* Sorts the slots of the first `count` gathered splats: into buckets, and by counting within each.
 * The key at `pivot_rank` becomes the pivot. It ends with a barrier. */
RS_SHARED void rs_sort_chunk(const rs_splat_args *splats, rs_order_memory *memory, uint32_t count,
                             uint32_t pivot_rank) {
    uint64_t keys[RS_KEYS_PER_THREAD] = {};
    uint32_t slots[RS_KEYS_PER_THREAD] = {}, places[RS_KEYS_PER_THREAD] = {};
    uint32_t low = UINT32_MAX, high = 0;
    const auto for_each_own = [&](auto visit) {
        RS_UNROLL
        for (uint32_t i = 0; i < RS_KEYS_PER_THREAD; i++)
            if (i * RS_ORDER_THREADS + threadIdx.x < count) visit(i);
    };
    for_each_own([&](uint32_t i) {
        keys[i] = memory->keys[i * RS_ORDER_THREADS + threadIdx.x];
        slots[i] = memory->slots[i * RS_ORDER_THREADS + threadIdx.x];
        low = min(low, rs_key_high(keys[i]));
        high = max(high, rs_key_high(keys[i]));
    });
    uint32_t *starts = memory->chunk_buckets;
    if (threadIdx.x == 0) starts[RS_BUCKETS] = count;
    const rs_bucketing buckets = rs_begin_buckets(splats, memory, starts, low, high);
    for_each_own([&](uint32_t i) {
        const uint32_t bucket = rs_bucket_of(buckets, keys[i]);
        places[i] = bucket * RS_CHUNK + atomicAdd(&starts[bucket], 1);
    });
    rs_scan_buckets(memory, starts);
    for_each_own([&](uint32_t i) {
        memory->keys[starts[places[i] / RS_CHUNK] + places[i] % RS_CHUNK] = keys[i];
    });
    __syncthreads();
    for_each_own([&](uint32_t i) {
        const uint32_t start = starts[places[i] / RS_CHUNK], end = starts[places[i] / RS_CHUNK + 1];
        uint32_t rank = start;
#pragma unroll 2
        for (uint32_t j = start; j < end; j++) rank += memory->keys[j] < keys[i];
        memory->slots[rank] = slots[i];
        if (rank == pivot_rank) memory->pivot = keys[i];
    });
    __syncthreads();
}

/* A tile's list. With no entries, it found no room. */
struct rs_tile_list {
    const rs_splat_entry *entries;
    rs_entry_ref *refs; /* NULL if it is one chunk or less */
    uint32_t length;
};

/* Calls visit(index, entry) for each entry that has cells. Each thread has several loads in flight,
 * as a long list is read by one block. */
template <typename Visit>
RS_SHARED void rs_for_each_entry(const rs_tile_list *list, Visit visit) {
    for (uint32_t first = threadIdx.x; first < list->length; first += RS_CHUNK) {
        rs_splat_entry entries[RS_KEYS_PER_THREAD];
        RS_UNROLL
        for (uint32_t i = 0; i < RS_KEYS_PER_THREAD; i++)
            entries[i] = list->entries[min(first + i * RS_ORDER_THREADS, list->length - 1)];
        RS_UNROLL
        for (uint32_t i = 0; i < RS_KEYS_PER_THREAD; i++)
            if (first + i * RS_ORDER_THREADS < list->length && entries[i].cells)
                visit(first + i * RS_ORDER_THREADS, entries[i]);
    }
}

/* Fills a long list's refs, bucket by bucket, and returns how many there are. The range comes from
 * a sample, which saves a pass. It ends with a barrier. */
RS_SHARED uint32_t rs_bucket_list(const rs_splat_args *splats, rs_order_memory *memory,
                                  const rs_tile_list *list) {
    const uint64_t sample = (uint64_t)list->length * threadIdx.x / RS_ORDER_THREADS;
    const uint32_t depth = rs_key_high(list->entries[sample].key);
    uint32_t *cursors = memory->list_buckets;
    const rs_bucketing buckets = rs_begin_buckets(splats, memory, cursors, depth, depth);
    rs_for_each_entry(list, [&](uint32_t, const rs_splat_entry &entry) {
        atomicAdd(&cursors[rs_bucket_of(buckets, entry.key)], 1);
    });
    rs_scan_buckets(memory, cursors);
    rs_for_each_entry(list, [&](uint32_t index, const rs_splat_entry &entry) {
        list->refs[atomicAdd(&cursors[rs_bucket_of(buckets, entry.key)], 1)] = {index, entry.cells};
    });
    __syncthreads();
    return cursors[RS_BUCKETS - 1];
}

/* Where the last bucket ends that is within `most` refs of `begin`; or else the next that has any.
 */
RS_SHARED uint32_t rs_end_of_buckets(const rs_order_memory *memory, uint32_t begin, uint32_t most) {
    const uint32_t *ends = memory->list_buckets;
    uint32_t within = 0;
    RS_UNROLL
    for (uint32_t step = RS_BUCKETS / 2; step; step /= 2)
        if (ends[within + step - 1] <= begin + most) within += step;
    const bool next = ends[within] <= begin + most || !within || ends[within - 1] == begin;
    return ends[next ? within : within - 1];
}

/* The splats that are wanted for a chunk. */
struct rs_selection {
    uint32_t begin, end;  /* among the refs, if there are any */
    uint64_t after, last; /* keys */
    uint32_t live;        /* the cells that are not yet opaque */
};

RS_SHARED void rs_offer(rs_order_memory *memory, const rs_selection *wanted,
                        const rs_splat_entry &entry) {
    if (!(entry.cells & wanted->live) || entry.key <= wanted->after || entry.key > wanted->last)
        return;
    const uint32_t place = atomicAdd(&memory->gathered, 1);
    if (place >= RS_CHUNK) return;
    memory->keys[place] = entry.key;
    memory->slots[place] = entry.slot;
}

/* As a call, it costs the usual path no registers. */
static __device__ __noinline__ void rs_gather_unlisted(const rs_splat_args *splats,
                                                       rs_order_memory *memory, rs_pixel tile,
                                                       const rs_selection wanted) {
    const uint32_t count = splats->draw.scene.splats.cluster_count, base = tile.view * count;
    /* Neighbouring clusters touch the same tiles, so they go to different warps. */
    for (uint32_t first = rs_warp_in_block(); first < count; first += RS_ORDER_THREADS) {
        const uint32_t own = first + rs_lane() * RS_ORDER_WARPS;
        const bool touches =
            own < count && rs_cluster_may_touch(&splats->clusters[base + own], tile);
        for (uint32_t lanes = __ballot_sync(RS_ALL_LANES, touches); lanes; lanes &= lanes - 1) {
            const uint32_t cluster = base + first + rs_lowest_bit(lanes) * RS_ORDER_WARPS;
            RS_ROLLED
            for (uint32_t i = rs_lane(); i < RS_CLUSTER_SPLATS; i += RS_WARP)
                rs_offer(memory, &wanted, rs_unlisted_entry(splats, tile, cluster, i));
        }
    }
}

RS_SHARED void rs_gather_refs(rs_order_memory *memory, const rs_tile_list *list,
                              const rs_selection *wanted) {
    for (uint32_t first = wanted->begin + threadIdx.x; first < wanted->end; first += RS_CHUNK) {
        rs_entry_ref refs[RS_KEYS_PER_THREAD];
        rs_splat_entry entries[RS_KEYS_PER_THREAD] = {};
        RS_UNROLL
        for (uint32_t i = 0; i < RS_KEYS_PER_THREAD; i++)
            refs[i] = list->refs[min(first + i * RS_ORDER_THREADS, wanted->end - 1)];
        RS_UNROLL
        for (uint32_t i = 0; i < RS_KEYS_PER_THREAD; i++)
            if (first + i * RS_ORDER_THREADS < wanted->end && refs[i].cells & wanted->live)
                entries[i] = list->entries[refs[i].index];
        RS_UNROLL
        for (uint32_t i = 0; i < RS_KEYS_PER_THREAD; i++) rs_offer(memory, wanted, entries[i]);
    }
}

/* Returns how many are wanted. If that is more than a chunk, it keeps some of them. It begins and
 * ends with a barrier. */
RS_SHARED uint32_t rs_gather_chunk(const rs_splat_args *splats, rs_order_memory *memory,
                                   rs_pixel tile, const rs_tile_list *list,
                                   const rs_selection *wanted) {
    __syncthreads();
    if (threadIdx.x == 0) memory->gathered = 0;
    __syncthreads();
    if (list->refs) {
        rs_gather_refs(memory, list, wanted);
    } else if (list->entries) {
        rs_for_each_entry(
            list, [&](uint32_t, const rs_splat_entry &entry) { rs_offer(memory, wanted, entry); });
    } else {
        rs_gather_unlisted(splats, memory, tile, *wanted);
    }
    __syncthreads();
    return memory->gathered;
}

#endif
