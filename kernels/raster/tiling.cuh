/* How the tile kernels divide a tile: into strips for blocks, and those into parts for warps. */
#ifndef RS_RASTER_TILING_CUH
#define RS_RASTER_TILING_CUH

#include "kernels/raster/alpha_tests.cuh"
#include "kernels/raster/tile_list.cuh"

enum { RS_TILE_WARPS = RS_TILE_THREADS / RS_WARP };

/* A lane has a short column of a part. With many positions, or alpha tests, it has fewer pixels. */
template <typename test, int POSITION_COUNT>
struct rs_tiling {
    using alpha_test = test;
    static constexpr bool MASKED = test::ENABLED;
    static constexpr int POSITIONS = POSITION_COUNT;
    static constexpr int ROWS = POSITIONS == 1 ? 4 : MASKED || POSITIONS == RS_MAX_SAMPLES ? 1 : 2;
    static constexpr int PART_WIDTH = POSITIONS == 1 ? 16 : 8;
    static constexpr int PART_HEIGHT = ROWS * RS_WARP / PART_WIDTH;
    static constexpr int ACROSS = RS_TILE / PART_WIDTH;
    static constexpr int PARTS = RS_TILE_WARPS * (POSITIONS == 1 ? 1 : 2); /* of a strip */
    static constexpr int STRIP_HEIGHT = PARTS / ACROSS * PART_HEIGHT;
    static constexpr uint32_t BATCH = MASKED ? 64 : POSITIONS == 1 ? 256 : 128;
};

/* The entry of `farthest_in_parts` for a pixel. */
template <int POSITIONS>
RS_SHARED uint32_t *rs_farthest_around(const rs_raster_args *raster, uint32_t x, uint32_t y) {
    using tiling = rs_tiling<rs_no_alpha_test, POSITIONS>;
    return raster->farthest_in_parts +
           (y / tiling::PART_HEIGHT * raster->target.tiles_x * tiling::ACROSS +
            x / tiling::PART_WIDTH);
}

/* True only if large triangles hide a box of pixels from all keys with this upper half. */
template <int POSITIONS>
RS_SHARED bool rs_is_behind_parts(const rs_raster_args *raster, rs_rect box, uint32_t high) {
    using tiling = rs_tiling<rs_no_alpha_test, POSITIONS>;
    constexpr int STEPS = 2; /* from part to part, each way */
    if (!raster->farthest_in_parts || box.right - box.left > STEPS * tiling::PART_WIDTH + 1 ||
        box.bottom - box.top > STEPS * tiling::PART_HEIGHT + 1)
        return false;
    uint32_t farthest = UINT32_MAX;
    RS_UNROLL
    for (int i = 0; i < (STEPS + 1) * (STEPS + 1); i++) {
        const int32_t x = min(box.left + i % (STEPS + 1) * tiling::PART_WIDTH, box.right - 1);
        const int32_t y = min(box.top + i / (STEPS + 1) * tiling::PART_HEIGHT, box.bottom - 1);
        farthest = min(farthest, *rs_farthest_around<POSITIONS>(raster, x, y));
    }
    return high < farthest;
}

#endif
