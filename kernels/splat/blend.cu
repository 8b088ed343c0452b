/* A block takes a tile, a warp two cells of it, and a thread a pixel. The block sorts a chunk of
 * the nearest splats that touch live cells. Each thread then sets one up, and each warp blends
 * those that touch its own cells. So only splats that show have their harmonics read. */
#include "kernels/splat/order.cuh"
#include "kernels/splat/output.h"

enum {
    THREADS = RS_ORDER_THREADS,
    WARPS = RS_ORDER_WARPS,
    WARP_WIDTH = 2 * RS_SPLAT_CELL,
    UNROLL = 4, /* splats that a warp blends at once */
    RESIDENT_BLOCKS = RS_CAMERAS == RS_PINHOLES ? 4 : 2,
    LONGEST_STRIDE = 64 * RS_CHUNK /* refs that are read for one chunk, where few are live */
};

struct __align__(2 * UNROLL) offset_group {
    uint16_t offsets[UNROLL]; /* of splats, in bytes */
};

struct batch_memory {
    rs_tile_splat splats[THREADS + 1]; /* the last is clear, and pads the warps' lists */
    offset_group lists[WARPS][THREADS / UNROLL + 1];
    uint16_t cells[THREADS];
    uint32_t live[WARPS];
};

/* A thread's pixel. */
struct own_pixel {
    float x, y; /* its centre, in the tile */
    rs_splat_pixel sum;
};

/* The warp's live cells, in the tile's mask. */
RS_SHARED uint32_t live_in_warp(const own_pixel *own) {
    const uint32_t lanes = __ballot_sync(RS_ALL_LANES, own->sum.visibility >= RS_LEAST_VISIBILITY);
    const uint32_t cells = (lanes & 0x0F0F0F0F ? 1 : 0) | (lanes & 0xF0F0F0F0 ? 2 : 0);
    return cells << threadIdx.x / RS_WARP * 2;
}

/* It is a barrier, and another must come before the next call. */
RS_SHARED uint32_t live_in_tile(batch_memory *batch, const own_pixel *own) {
    const uint32_t cells = live_in_warp(own);
    if (rs_lane() == 0) batch->live[threadIdx.x / RS_WARP] = cells;
    __syncthreads();
    uint32_t live = 0;
    RS_UNROLL
    for (uint32_t i = 0; i < WARPS; i++) live |= batch->live[i];
    return live;
}

/* Lists those of a batch's splats that touch some cells, and returns how many there are. */
RS_SHARED uint32_t list_for_warp(const batch_memory *batch, uint32_t count, uint32_t cells,
                                 offset_group *list) {
    uint16_t *offsets = (uint16_t *)list;
    uint32_t length = 0;
    for (uint32_t first = 0; first < count; first += RS_WARP) {
        const uint32_t index = first + rs_lane();
        const bool touches = batch->cells[index] & cells;
        const uint32_t lanes = __ballot_sync(RS_ALL_LANES, touches);
        if (touches) offsets[length + rs_rank_among(lanes)] = index * sizeof(rs_tile_splat);
        length += __popc(lanes);
    }
    if (rs_lane() < UNROLL) offsets[length + rs_lane()] = THREADS * sizeof(rs_tile_splat);
    __syncwarp();
    return length;
}

RS_SHARED rs_tile_splat splat_at(const batch_memory *batch, uint32_t offset) {
    return *(const rs_tile_splat *)((const char *)batch->splats + offset);
}

template <rs_splat_job JOB>
RS_SHARED void blend_batch(batch_memory *batch, uint32_t count, uint32_t live, own_pixel *own,
                           rs_mesh_layers *layers) {
    const uint32_t warp = rs_warp_in_block(), cells = live & 3U << 2 * warp;
    if (!cells) return;
    offset_group *list = batch->lists[warp];
    const uint16_t *offsets = (const uint16_t *)list;
    const uint32_t length = list_for_warp(batch, count, cells, list);
    if (JOB == RS_SPLATS_MIXED && length &&
        __any_sync(RS_ALL_LANES, splat_at(batch, offsets[length - 1]).depth > own->sum.limit)) {
        RS_ROLLED
        for (uint32_t i = 0; i < length && live_in_warp(own); i++) { /* a mesh is among them */
            const rs_tile_splat splat = splat_at(batch, offsets[i]);
            while (splat.depth > own->sum.limit) rs_pass_layer(layers, &own->sum);
            rs_blend_splat(JOB, &splat, own->x, own->y, &own->sum);
        }
        return;
    }
    RS_ROLLED
    for (const offset_group *end = list + (length + UNROLL - 1) / UNROLL; list < end; list++) {
        const offset_group group = *list;
        RS_UNROLL
        for (uint32_t i = 0; i < UNROLL; i++) {
            const rs_tile_splat splat = splat_at(batch, group.offsets[i]);
            rs_blend_splat(JOB, &splat, own->x, own->y, &own->sum);
        }
        if (!__any_sync(RS_ALL_LANES, own->sum.visibility >= RS_LEAST_VISIBILITY)) break;
    }
}

RS_SHARED void prefetch_colors(const rs_splat_placement *placement, uint32_t slot) {
    const rs_color_block *blocks = rs_colors_of(placement, slot);
    rs_prefetch(blocks);
    if (placement->degree == RS_MAX_SPLAT_DEGREE) rs_prefetch(blocks + 2);
}

/* Blends `count` sorted splats, and returns the cells that are still live. */
template <rs_splat_job JOB>
RS_SHARED uint32_t blend_chunk(const rs_splat_args *splats, rs_pixel tile, const uint32_t *slots,
                               uint32_t count, uint32_t live, batch_memory *batch, own_pixel *own,
                               rs_mesh_layers *layers) {
    for (uint32_t first = 0; first < count && live; first += THREADS) {
        uint32_t cells = 0;
        if (first + threadIdx.x < count) {
            const uint32_t slot = slots[first + threadIdx.x];
            if (JOB != RS_SPLATS_SURFACE)
                prefetch_colors(rs_placement_of(splats, tile.view, slot), slot);
            cells = rs_set_up_splat(splats, JOB, tile, slot, live, &batch->splats[threadIdx.x]);
        }
        batch->cells[threadIdx.x] = cells;
        __syncthreads();
        blend_batch<JOB>(batch, min(count - first, (uint32_t)THREADS), live, own, layers);
        live = live_in_tile(batch, own);
    }
    return live;
}

RS_SHARED rs_tile_list list_of(const rs_splat_args *splats, uint32_t tile) {
    const uint32_t start = splats->starts[tile], length = splats->cursors[tile] - start;
    if (start == splats->capacity) return {nullptr, nullptr, 1};
    return {splats->entries + start, length > RS_CHUNK ? splats->refs + start : nullptr, length};
}

/* Every value that steers these loops is the same in all threads. */
template <rs_splat_job JOB>
RS_SHARED void blend_tile(const rs_splat_args *splats, uint32_t index, rs_pixel tile,
                          own_pixel *own, rs_mesh_layers *layers) {
    __shared__ rs_order_memory order;
    __shared__ batch_memory batch;
    if (threadIdx.x == 0) batch.splats[THREADS] = {0, 0, 0, 0, 0, -100, 0, 0, {0, 0, 0, 0}};
    const rs_tile_list list = list_of(splats, index);
    rs_selection wanted = {0, 0, 0, UINT64_MAX, live_in_tile(&batch, own)};
    const uint32_t total = list.refs ? rs_bucket_list(splats, &order, &list) : list.length;
    uint32_t stride = RS_CHUNK;
    RS_ROLLED
    while (wanted.live && wanted.begin < total) {
        if (wanted.end == wanted.begin)
            wanted.end = list.refs ? rs_end_of_buckets(&order, wanted.begin, stride) : total;
        const uint32_t count = rs_gather_chunk(splats, &order, tile, &list, &wanted);
        /* If they are too many, those that were kept are a sample. It gives a key below which about
         * three quarters of a chunk lie, and which is always less than the last. */
        if (count)
            rs_sort_chunk(splats, &order, min(count, (uint32_t)RS_CHUNK),
                          RS_CHUNK * RS_CHUNK / 4 * 3 / count);
        if (count > RS_CHUNK) {
            wanted.last = order.pivot;
            stride = max(stride / 2, (uint32_t)RS_CHUNK);
            continue;
        }
        wanted.live =
            blend_chunk<JOB>(splats, tile, order.slots, count, wanted.live, &batch, own, layers);
        if (wanted.last == UINT64_MAX) {
            wanted.begin = wanted.end;
            if (count < RS_CHUNK * 3 / 8) stride = min(2 * stride, (uint32_t)LONGEST_STRIDE);
        } else {
            wanted.after = wanted.last;
            wanted.last = UINT64_MAX;
        }
    }
}

template <rs_splat_job JOB>
static __global__ void __launch_bounds__(THREADS, RS_BLOCKS_AT_MOST(THREADS, RESIDENT_BLOCKS))
    blend_kernel(RS_ARGS rs_splat_blend_args blend) {
    const rs_splat_args *splats = &blend.splats;
    if (rs_thread_in_grid() == 0) rs_report_splats(splats);
    uint32_t index;
    if (!rs_tile_to_draw(splats, blockIdx.x, &index)) return;
    const rs_pixel tile = rs_nth_splat_tile(splats, index);
    const uint32_t warp = threadIdx.x / RS_WARP;
    const int32_t x = warp % 2 * WARP_WIDTH + rs_lane() % WARP_WIDTH;
    const int32_t y = warp / 2 * RS_SPLAT_CELL + rs_lane() / WARP_WIDTH;
    rs_mesh_layers layers;
    own_pixel own = {(float)x + 0.5F, (float)y + 0.5F,
                     rs_begin_pixel(&blend, JOB, rs_pixel_of_tile(splats, tile, x, y), &layers)};
    blend_tile<JOB>(splats, index, tile, &own, &layers);
    rs_finish_pixel(&blend, JOB, rs_pixel_of_tile(splats, tile, x, y), &layers, own.sum);
}

rs_launch RS_VARIANT_LAUNCH(splat_blend)(const void *arguments) {
    const rs_splat_blend_args *blend = (const rs_splat_blend_args *)arguments;
    const void *const kernels[] = {(const void *)blend_kernel<RS_SPLATS_ALONE>,
                                   (const void *)blend_kernel<RS_SPLATS_MIXED>,
                                   (const void *)blend_kernel<RS_SPLATS_SURFACE>};
    return {kernels[blend->job], THREADS, {rs_splat_tile_count(&blend->splats), 1, 1}};
}
