/* Bins the blended triangles, whatever their size, and sorts each bin nearest first. */
#include "kernels/raster/bin.cuh"
#include "kernels/raster/blended.h"

enum { BIN_THREADS = 128, SORT_THREADS = 256 };

static __global__ void __launch_bounds__(BIN_THREADS) bin_kernel(RS_ARGS rs_raster_args raster) {
    rs_bin_large_triangles<true>(&raster);
}

RS_SHARED bool is_nearer(const rs_triangle *triangles, rs_bin_entry a, rs_bin_entry b) {
    return a.depth != b.depth ? a.depth > b.depth : triangles[a.index].tag > triangles[b.index].tag;
}

/* A block to a bin. This form of bitonic sort (Batcher 1968) always moves the nearer entry down, so
 * it needs no padding to a power of two. */
RS_SHARED void sort_bin(const rs_triangle *triangles, rs_bin_entry *bin, uint32_t length) {
    for (uint32_t run = 1; run < length; run *= 2) {
        for (uint32_t distance = run; distance > 0; distance /= 2) {
            for (uint32_t pair = threadIdx.x;; pair += SORT_THREADS) {
                const uint32_t low = pair + (pair & -distance);
                const uint32_t high = low ^ (distance == run ? 2 * run - 1 : distance);
                if (low >= length) break;
                if (high >= length) continue;
                const rs_bin_entry first = bin[low], second = bin[high];
                if (is_nearer(triangles, second, first)) bin[low] = second, bin[high] = first;
            }
            __syncthreads();
        }
    }
}

static __global__ void __launch_bounds__(SORT_THREADS) sort_kernel(RS_ARGS rs_raster_args raster) {
    const rs_bins *bins = &raster.bins;
    for (uint32_t tile = blockIdx.x; tile < rs_tile_count(&raster.target); tile += gridDim.x) {
        const uint32_t length = rs_lengths_of_bin(bins, tile)->large;
        if (length <= bins->capacity) {
            sort_bin(rs_queued_triangles(&raster, RS_SIZE_LARGE),
                     bins->blended + tile * bins->capacity, length);
        } else if (threadIdx.x == 0) {
            rs_atomic_max(bins->longest, length);
        }
    }
}

rs_launch rs_blended_bin_launch(const void *) {
    return {(const void *)bin_kernel, BIN_THREADS, {}};
}

rs_launch rs_blended_sort_launch(const void *) {
    return {(const void *)sort_kernel, SORT_THREADS, {}};
}
