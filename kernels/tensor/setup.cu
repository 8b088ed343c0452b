/* A warp takes up to 128 triangles of one image. Most of a dense mesh's hold no sample, so it first
 * lists the others, and then sets those up with all lanes busy. */
#include "kernels/raster/medium.cuh"
#include "kernels/raster/tiles.cuh"
#include "kernels/raster/tiny.cuh"
#include "kernels/tensor/setup.h"

enum { THREADS = 128, RESIDENT_BLOCKS = 8 };

RS_SHARED bool may_show(const rs_tensor_setup_args *setup, uint32_t view, uint32_t id) {
    const rs_target *target = &setup->peel.raster.target;
    rs_face face;
    if (!rs_load_face(setup, view, id, &face)) return false;
    const rs_rect lines = rs_lattice_lines(target, rs_face_bounds(&face));
    return rs_needs_clipping(&face) |
           !rs_rect_is_empty(rs_rect_within(lines, target->width, target->height));
}

/* As a call, it costs the tiny triangles' path no registers. */
static __device__ __noinline__ void send_face(const rs_tensor_setup_args *setup,
                                              const rs_face face) {
    rs_send_face(setup, &face);
}

template <uint32_t TRIANGLES_PER_LANE>
static __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    setup_kernel(RS_ARGS rs_tensor_setup_args setup) {
    constexpr uint32_t TRIANGLES_PER_WARP = TRIANGLES_PER_LANE * RS_WARP;
    __shared__ uint32_t lists[THREADS / RS_WARP][TRIANGLES_PER_WARP];
    /* Nothing is really copied: this lets the compiler see the sample count. */
    rs_raster_args raster = setup.peel.raster;
    rs_target_set_samples(&raster.target, 1);
    const uint32_t warp = rs_warp_in_block(), view = blockIdx.y;
    const rs_triangle_range range = rs_range_of(&setup, view);
    const uint32_t first =
        (blockIdx.x * (THREADS / RS_WARP) + warp) * TRIANGLES_PER_WARP + rs_lane();

    bool shows[TRIANGLES_PER_LANE];
    RS_UNROLL
    for (uint32_t i = 0; i < TRIANGLES_PER_LANE; i++) {
        const uint32_t index = first + i * RS_WARP;
        shows[i] = index < range.count && may_show(&setup, view, range.first + index + 1);
    }
    uint32_t *ids = lists[warp], count = 0;
    RS_UNROLL
    for (uint32_t i = 0; i < TRIANGLES_PER_LANE; i++) {
        const uint32_t lanes = __ballot_sync(RS_ALL_LANES, shows[i]);
        if (shows[i]) ids[count + rs_rank_among(lanes)] = range.first + first + i * RS_WARP + 1;
        count += __popc(lanes);
    }
    __syncwarp();

    RS_ROLLED
    for (uint32_t done = 0; done < count; done += RS_WARP) {
        const uint32_t id = done + rs_lane() < count ? ids[done + rs_lane()] : 0;
        rs_face face = {};
        const bool holds = rs_load_face(&setup, view, id, &face);
        const rs_rect bounds = rs_face_bounds(&face);
        const bool tiny = holds & !rs_needs_clipping(&face) & !setup.peel.previous_keys &
                          rs_is_tiny(&raster, rs_lattice_lines(&raster.target, bounds));
        if (__any_sync(RS_ALL_LANES, tiny)) rs_draw_tiny(&raster.target, tiny, &face, bounds);
        if (holds && !tiny)
            rs_needs_clipping(&face) ? rs_clip_and_send(&setup, view, id) : send_face(&setup, face);
        __syncwarp();
    }
}

struct peel_test {
    static constexpr bool ENABLED = true;
    struct mask {};
    const rs_peel_args *peel;

    __device__ __forceinline__ void load(uint64_t, mask *) const {}
    __device__ __forceinline__ bool keeps(const mask *, int32_t x, int32_t y, int32_t sample,
                                          uint64_t key) const {
        return rs_is_behind_previous(&peel->raster.target, peel->previous_keys, x, y, sample, key);
    }
};

static __global__ void __launch_bounds__(RS_MEDIUM_THREADS)
    peel_medium_kernel(RS_ARGS rs_peel_args peel) {
    rs_draw_medium<1>(&peel.raster, peel_test{&peel});
}

static __global__ void __launch_bounds__(RS_TILE_THREADS, 3)
    peel_tiles_kernel(RS_ARGS rs_peel_args peel) {
    rs_draw_tiles<1>(&peel.raster, peel_test{&peel});
}

rs_launch rs_tensor_setup_launch(const void *arguments) {
    const rs_tensor_setup_args *setup = (const rs_tensor_setup_args *)arguments;
    const rs_target *target = &setup->peel.raster.target;
    const uint32_t views = target->views;
    /* Unless there is about one to a pixel, most triangles show, and a lane has enough with one. */
    const bool many = setup->longest_range > rs_image_area(target) / 4 * 3;
    return {many ? (const void *)setup_kernel<4> : (const void *)setup_kernel<1>,
            THREADS,
            {rs_blocks_for(setup->longest_range, many ? 4 * THREADS : THREADS), views, 1}};
}

rs_launch rs_peel_medium_launch(const void *) {
    return {(const void *)peel_medium_kernel, RS_MEDIUM_THREADS, {}};
}

rs_launch rs_peel_tiles_launch(const void *arguments) {
    return rs_launch_over_strips<1, peel_test>((const void *)peel_tiles_kernel,
                                               &((const rs_peel_args *)arguments)->raster.target);
}
