/* The blended layer's medium and tile kernels. They take all the samples of a pixel together. */
#include "kernels/raster/bin.cuh"
#include "kernels/raster/tile_list.cuh"

enum { MEDIUM_THREADS = 128 };

static __global__ void __launch_bounds__(MEDIUM_THREADS) medium_veils_kernel(RS_FRAME frame) {
    rs_bin_large_triangles<RS_PASS_BLENDED>(&frame);
    const uint32_t length = rs_queue_length(&frame, RS_PASS_BLENDED, RS_QUEUE_MEDIUM);
    for (uint32_t place = rs_warp_in_grid(); place < length; place += rs_warps_in_grid()) {
        const rs_triangle triangle = frame.triangles[RS_QUEUE_MEDIUM][place];
        const rs_rect box = rs_pixel_box(&frame, &triangle);
        const uint32_t width = box.right - box.left, pixels = (uint32_t)rs_rect_area(box);
        for (uint32_t i = rs_lane(); i < pixels; i += RS_WARP)
            rs_draw_veil(&frame, &triangle, rs_triangle_handle(RS_QUEUE_MEDIUM, place),
                         box.left + i % width, box.top + i / width);
    }
}

/* One triangle over a warp's part. A single atomic finds room for all its veils, as atomics on one
 * address would otherwise bound a frame of many layers. `firsts` are the lane's own lists. */
RS_SHARED void draw_part(const rs_frame *frame, uint32_t name, int32_t x, int32_t y,
                         uint32_t firsts[RS_ROWS_PER_LANE]) {
    const rs_triangle triangle = *rs_triangle_at(frame, name);
    uint32_t samples[RS_ROWS_PER_LANE], ranks[RS_ROWS_PER_LANE], total = 0;
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++) {
        samples[i] =
            rs_in_image(frame, x, y + i) ? rs_visible_samples(frame, &triangle, x, y + i) : 0;
        const uint32_t lanes = __ballot_sync(RS_ALL_LANES, samples[i]);
        ranks[i] = total + rs_rank_among(lanes);
        total += __popc(lanes);
    }
    if (total == 0) return;
    unsigned long long *length =
        (unsigned long long *)&frame->counters->lengths[RS_PASS_BLENDED][RS_QUEUE_VEILS];
    const uint64_t first =
        __shfl_sync(RS_ALL_LANES, rs_lane() == 0 ? atomicAdd(length, total) : 0, 0);
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++) {
        if (!samples[i] || first + ranks[i] >= frame->capacities[RS_QUEUE_VEILS]) continue;
        frame->veils[first + ranks[i]] = {rs_pack_pixel(x, y + i), name, samples[i], firsts[i]};
        firsts[i] = (uint32_t)first + ranks[i] + 1;
    }
}

/* Puts a batch of the list in `names`, farthest first at the tile's centre. Veils then mostly come
 * off their lists nearest first, and the ROP need not sort them. */
RS_SHARED void sort_batch(const rs_frame *frame, const rs_tile_list *list, uint32_t first,
                          uint32_t count, uint32_t *names) {
    __shared__ uint64_t ranks[RS_TILE_THREADS];
    uint32_t name = 0, farther = 0;
    __syncthreads();
    if (threadIdx.x < count) {
        name = rs_handle_on_list(list, first + threadIdx.x);
        const uint64_t key = rs_triangle_key(frame, rs_triangle_at(frame, name),
                                             (2 * blockIdx.x + 1) * RS_TILE * RS_PIXEL / 2,
                                             (2 * blockIdx.y + 1) * RS_TILE * RS_PIXEL / 2);
        ranks[threadIdx.x] = key >> 32 << 32 | threadIdx.x;
    }
    __syncthreads();
    if (threadIdx.x < count) {
        for (uint32_t i = 0; i < count; i++) farther += ranks[i] < ranks[threadIdx.x];
        names[farther] = name;
    }
    __syncthreads();
}

/* Up to a warp's worth of triangles. */
RS_SHARED void draw_group(const rs_frame *frame, const uint32_t *names, uint32_t count,
                          rs_rect part, uint32_t firsts[RS_ROWS_PER_LANE]) {
    const rs_triangle *own = rs_lane() < count ? rs_triangle_at(frame, names[rs_lane()]) : NULL;
    const bool touches =
        own && rs_view_of(frame, own->tag) == blockIdx.z && rs_may_cover(own, part);
    for (uint32_t lanes = __ballot_sync(RS_ALL_LANES, touches); lanes; lanes &= lanes - 1)
        draw_part(frame, names[rs_lowest_bit(lanes)], rs_column_of_lane(part), rs_row_of_lane(part),
                  firsts);
}

static __global__ void __launch_bounds__(RS_TILE_THREADS) tile_veils_kernel(RS_FRAME frame) {
    __shared__ uint32_t names[RS_TILE_THREADS];
    const rs_tile_list list = rs_list_of_tile(&frame, RS_PASS_BLENDED, blockIdx.z);
    if (list.length == 0) return;
    const rs_rect part =
        rs_rect_moved(rs_part_of_warp(), blockIdx.x * RS_TILE, blockIdx.y * RS_TILE);
    const int32_t x = rs_column_of_lane(part), y = rs_row_of_lane(part);
    uint32_t firsts[RS_ROWS_PER_LANE];
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++)
        firsts[i] = rs_in_image(&frame, x, y + i)
                        ? frame.first_veils[rs_pixel_index(&frame, {x, y + i, blockIdx.z})]
                        : 0;

    for (uint32_t first = 0; first < list.length; first += RS_TILE_THREADS) {
        const uint32_t count = min(list.length - first, (uint32_t)RS_TILE_THREADS);
        sort_batch(&frame, &list, first, count, names);
        for (uint32_t i = 0; i < count; i += RS_WARP)
            draw_group(&frame, &names[i], count - i, part, firsts);
    }
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++)
        if (rs_in_image(&frame, x, y + i))
            frame.first_veils[rs_pixel_index(&frame, {x, y + i, blockIdx.z})] = firsts[i];
}

rs_launch rs_medium_veils_launch(void) {
    return {(const void *)medium_veils_kernel, MEDIUM_THREADS, {}};
}

rs_launch rs_tile_veils_launch(const rs_frame *frame) {
    return {(const void *)tile_veils_kernel,
            RS_TILE_THREADS,
            {(uint32_t)frame->tiles_x, (uint32_t)frame->tiles_y, frame->views}};
}
