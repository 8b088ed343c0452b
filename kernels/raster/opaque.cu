/* The raster kernels for triangles that need no alpha test. */
#include "kernels/raster/medium.cuh"
#include "kernels/raster/tiles.cuh"

static __global__ void __launch_bounds__(RS_MEDIUM_THREADS)
    bin_kernel(RS_ARGS rs_raster_args raster) {
    rs_bin_large_triangles<false>(&raster);
}

template <int POSITIONS>
static __global__ void __launch_bounds__(RS_MEDIUM_THREADS)
    medium_kernel(RS_ARGS rs_raster_args raster) {
    rs_draw_medium<POSITIONS>(&raster, rs_no_alpha_test{});
}

template <int POSITIONS>
static __global__ void __launch_bounds__(RS_TILE_THREADS, 4)
    tiles_kernel(RS_ARGS rs_raster_args raster) {
    rs_draw_tiles<POSITIONS>(&raster, rs_no_alpha_test{});
}

rs_launch rs_bin_launch(const void *) {
    return {(const void *)bin_kernel, RS_MEDIUM_THREADS, {}};
}

rs_launch rs_medium_launch(const void *arguments) {
    const rs_target *target = &((const rs_raster_args *)arguments)->target;
    return {RS_FOR_POSITIONS(target, (const void *)medium_kernel), RS_MEDIUM_THREADS, {}};
}

template <int POSITIONS>
static rs_launch launch_tiles(const rs_target *target) {
    return rs_launch_over_strips<POSITIONS, rs_no_alpha_test>((const void *)tiles_kernel<POSITIONS>,
                                                              target);
}

rs_launch rs_tiles_launch(const void *arguments) {
    const rs_target *target = &((const rs_raster_args *)arguments)->target;
    return RS_FOR_POSITIONS(target, launch_tiles)(target);
}
