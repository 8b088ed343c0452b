/* A block lists the fragments of its pixels, and its warps then take them from the list, a lane to
 * each. A pixel on an edge has several, and a loop over those would hold up its whole warp. */
#ifndef RS_SHADE_FRAGMENT_LIST_CUH
#define RS_SHADE_FRAGMENT_LIST_CUH

#include "kernels/core/kernel.cuh"
#include "kernels/shade/fragment.h"

enum { RS_SHADE_THREADS = 128, RS_SHADE_PIXELS = RS_SHADE_WIDTH * RS_SHADE_HEIGHT };

/* A pixel's fragments follow one another. An empty pixel has one, with no samples. */
struct rs_listed_fragment {
    uint32_t bits;
    __device__ uint32_t later_samples() const {
        return bits & 255;
    }
    __device__ uint32_t samples() const {
        return bits >> 8 & 255;
    }
    __device__ uint32_t nth() const {
        return bits >> 16 & 15;
    }
    __device__ uint32_t pixel() const {
        return bits >> 20;
    }
};

struct rs_block_fragments {
    rs_listed_fragment items[RS_SHADE_PIXELS * RS_MAX_SAMPLES + RS_WARP];
    uint32_t count;
};

/* Each 32 are 8x4 pixels, and so mostly of one material. */
RS_SHARED rs_pixel rs_pixel_of_block(uint32_t pixel) {
    const uint32_t column = pixel / (8 * RS_SHADE_HEIGHT) * 8 + pixel % 8,
                   row = pixel / 8 % RS_SHADE_HEIGHT;
    return rs_pixel_at(blockIdx.z, blockIdx.x * RS_SHADE_WIDTH + column,
                       blockIdx.y * RS_SHADE_HEIGHT + row);
}

template <int SAMPLES>
RS_SHARED void rs_list_pixel(const uint64_t ids[SAMPLES], uint32_t pixel, bool in_image,
                             rs_block_fragments *list) {
    uint32_t alike[SAMPLES], firsts = 0, covered = 0; /* masks of samples */
    RS_UNROLL
    for (int i = 0; i < SAMPLES; i++) {
        bool is_first = ids[i] != 0;
        covered |= is_first << i;
        alike[i] = 1U << i;
        RS_UNROLL
        for (int j = 0; j < i; j++)
            if (ids[j] == ids[i]) alike[j] |= 1U << i, is_first = false;
        firsts |= is_first << i;
    }
    const uint32_t count = in_image ? max(__popc(firsts), 1) : 0;
    rs_listed_fragment *items = list->items + atomicAdd(&list->count, count);
    if (!in_image) return;
    uint32_t place = pixel << 20;
    if (!covered) *items = {place};
    RS_UNROLL
    for (int i = 0; i < SAMPLES; i++) {
        if (!(firsts >> i & 1)) continue;
        covered -= alike[i];
        *items++ = {place + (alike[i] << 8) + covered};
        place += 1 << 16;
    }
}

template <int SAMPLES>
RS_SHARED void rs_list_pixels(const rs_target *target, rs_block_fragments *list) {
    constexpr int ROUNDS = RS_SHADE_PIXELS / RS_SHADE_THREADS;
    uint64_t ids[ROUNDS][SAMPLES];
    RS_UNROLL
    for (int round = 0; round < ROUNDS; round++) {
        const rs_pixel at = rs_pixel_of_block(round * RS_SHADE_THREADS + threadIdx.x);
        const rs_pixel inside = {min(at.x, target->width - 1), min(at.y, target->height - 1),
                                 at.view};
        RS_UNROLL
        for (int i = 0; i < SAMPLES; i++)
            ids[round][i] = rs_key_id(&target->layout, *rs_key_slot(target, inside, i));
    }
    if (threadIdx.x == 0) list->count = 0;
    __syncthreads();
    RS_UNROLL
    for (int round = 0; round < ROUNDS; round++) {
        const uint32_t pixel = round * RS_SHADE_THREADS + threadIdx.x;
        const rs_pixel at = rs_pixel_of_block(pixel);
        rs_list_pixel<SAMPLES>(ids[round], pixel, rs_in_image(target, at.x, at.y), list);
    }
    __syncthreads();
}

RS_SHARED void rs_list_fragments(const rs_target *target, rs_block_fragments *list) {
    switch (target->samples) {
    case 1: rs_list_pixels<1>(target, list); break;
    case 4: rs_list_pixels<4>(target, list); break;
    default: rs_list_pixels<RS_MAX_SAMPLES>(target, list);
    }
}

/* The list is cut into runs of as many whole pixels as a warp has lanes for, which the warps take
 * in turn. Calls `visit` with the index of each of this warp's runs, and its length. */
template <typename function>
RS_SHARED void rs_for_each_run(const rs_block_fragments *list, function visit) {
    constexpr uint32_t WARPS = RS_SHADE_THREADS / RS_WARP;
    const uint32_t count = list->count, own_turn = rs_lane() * WARPS + threadIdx.x / RS_WARP;
    uint32_t run = 0; /* lane n has the warp's nth: its index times 64, plus its length */
    for (uint32_t first = 0, turn = 0; first < count; turn++) {
        const uint32_t lasts =
            __ballot_sync(RS_ALL_LANES, !list->items[first + rs_lane()].later_samples());
        const uint32_t length = min(RS_WARP - __clz(lasts), count - first);
        if (turn == own_turn) run = first * 64 + length;
        first += length;
    }
    for (uint32_t next; (next = __shfl_sync(RS_ALL_LANES, run, 0));
         run = __shfl_down_sync(RS_ALL_LANES, run, 1))
        visit(next / 64, next % 64);
}

/* All lanes call it together. One whose fragment is not `wanted` shades another's, as that keeps
 * the warp whole. `has_ao` is as in rs_shade_fragment. */
RS_SHARED rs_fragment rs_shade_listed(const rs_shade_args *shade, rs_shader shader, bool has_ao,
                                      rs_listed_fragment own, bool wanted) {
    const uint32_t lanes = __ballot_sync(RS_ALL_LANES, wanted);
    if (!lanes) return {};
    own.bits = __shfl_sync(RS_ALL_LANES, own.bits, wanted ? rs_lane() : 31 - __clz(lanes));
    return rs_shade_fragment(shade, shader, has_ao, rs_pixel_of_block(own.pixel()), own.samples(),
                             own.later_samples());
}

/* Lane n has fragment `first` + n, or none beyond the run's length. */
RS_SHARED rs_listed_fragment rs_fragment_of_lane(const rs_block_fragments *list, uint32_t first,
                                                 uint32_t length) {
    __syncwarp(); /* so that a second call reads it again, and saves the shader registers */
    return rs_lane() < length ? list->items[first + rs_lane()] : rs_listed_fragment{};
}

static inline rs_launch rs_launch_over_fragments(const void *kernel, const rs_target *target) {
    return {kernel,
            RS_SHADE_THREADS,
            {rs_blocks_for(target->width, RS_SHADE_WIDTH),
             rs_blocks_for(target->height, RS_SHADE_HEIGHT), target->views}};
}

#endif
