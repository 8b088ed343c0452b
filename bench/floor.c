#include "floor.h"

#ifdef RS_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

#include "kernels/scene/cluster.h"

enum { KEY_BYTES = 8, ID_BYTES = 4, COLOR_BYTES = 4 };

/* Both as measured on an H100: a graph of eight empty kernels, and scattered 64-bit atomics. */
static const double LAUNCH_MS = 0.007;
static const double ATOMICS_PER_SECOND = 80e9;

double floor_bandwidth(uint32_t device) {
    int kilohertz = 0, bits = 0;
#ifdef RS_WITH_CUDA
    if (cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, (int)device) !=
            cudaSuccess ||
        cudaDeviceGetAttribute(&bits, cudaDevAttrGlobalMemoryBusWidth, (int)device) != cudaSuccess)
        return 0;
#else
    (void)device;
#endif
    return 2 * 1e3 * kilohertz * bits / 8; /* two transfers to a cycle */
}

frame_floor floor_of(const rs_view *view, uint32_t views, const rs_work *work, double bandwidth) {
    if (bandwidth <= 0) return (frame_floor){0};
    const double pixels = (double)view->width * view->height * views;
    const double samples = pixels * view->samples;
    const double covered = (double)work->pixels_shaded * view->samples;

    const uint64_t strokes = work->lines_kept + work->points_kept;

    /* Every visibility buffer entry is cleared, and written again if it is covered. A cluster that
     * survives culling is read, but for the ids of the triangles that are then dropped. */
    frame_floor least = {LAUNCH_MS, "launch",
                         .bytes = KEY_BYTES * (samples + covered) +
                                  (double)(offsetof(rs_cluster, triangles) * work->clusters.kept) +
                                  (double)(ID_BYTES * (work->triangles.kept + strokes))};
    if (view->pass == RS_PASS_FULL) least.bytes += KEY_BYTES * samples + COLOR_BYTES * pixels;

    /* One for each triangle that is too small for the tiles, up to one for each covered sample. */
    least.atomics = fmin((double)(work->tiny + work->medium + strokes), covered);

    const double bytes_ms = 1e3 * least.bytes / bandwidth;
    const double atomics_ms = 1e3 * least.atomics / ATOMICS_PER_SECOND;
    if (fmax(bytes_ms, atomics_ms) > least.ms) {
        least.ms = fmax(bytes_ms, atomics_ms);
        least.bound = bytes_ms >= atomics_ms ? "bytes" : "atomics";
    }
    return least;
}
