/* A warp to a cluster, through a lens. It projects each vertex once, and sifts out the triangles
 * that hold no sample. The lanes then share the rest. */
#define RS_CAMERAS RS_LENSES
#include "kernels/geometry/lens/assemble.h"
#include "kernels/geometry/variants.cuh"

enum { THREADS = 128, PREFETCHED_BYTES = 64, TRIANGLES_PER_LANE = RS_CLUSTER_TRIANGLES / RS_WARP };

struct lens_scratch {
    rs_lens_vertices vertices;
    uint8_t survivors[RS_CLUSTER_TRIANGLES];
};

/* Returns the number of survivors. */
RS_SHARED uint32_t open_cluster(const rs_target *target, const rs_view_instance *instance,
                                const rs_cluster *cluster, lens_scratch *scratch) {
    const rs_optics *optics = rs_optics_in(target, rs_view_of(&target->layout, instance->first_id));
    __builtin_assume(__isGlobal(optics));
    uint32_t corners[3]; /* a byte for each of this lane's triangles */
    RS_UNROLL
    for (int i = 0; i < 3; i++) corners[i] = ((const uint32_t *)cluster->corners[i])[rs_lane()];
    RS_UNROLL
    for (uint32_t first = 0; first < RS_CLUSTER_VERTICES; first += RS_WARP)
        rs_project_vertex(optics, instance, cluster, first + rs_lane(), &scratch->vertices);
    __syncwarp();

    bool survives[TRIANGLES_PER_LANE];
    RS_UNROLL
    for (int i = 0; i < TRIANGLES_PER_LANE; i++)
        survives[i] = rs_survives(target, optics, &scratch->vertices, corners[0] >> 8 * i & 255,
                                  corners[1] >> 8 * i & 255, corners[2] >> 8 * i & 255);
    uint32_t count = 0;
    RS_UNROLL
    for (int i = 0; i < TRIANGLES_PER_LANE; i++) {
        const uint32_t lanes = __ballot_sync(RS_ALL_LANES, survives[i]);
        if (survives[i])
            scratch->survivors[count + rs_rank_among(lanes)] = rs_lane() * TRIANGLES_PER_LANE + i;
        count += __popc(lanes);
    }
    __syncwarp();
    return count;
}

template <rs_render_pass PASS>
static __global__ void __launch_bounds__(THREADS, PASS == RS_PASS_MASKED ? 4 : 7)
    lens_clusters_kernel(RS_ARGS rs_assembly_args assembly) {
    __shared__ lens_scratch scratches[THREADS / RS_WARP];
    lens_scratch *scratch = &scratches[rs_warp_in_block()];
    const rs_cluster_ref *queue = (const rs_cluster_ref *)assembly.clusters.entries;
    const uint32_t length = rs_queue_length(&assembly.clusters), warps = rs_warps_in_grid();
    for (uint32_t index = rs_warp_in_grid(); index < length; index += warps) {
        rs_cluster_ref ref = queue[index];
        const rs_cluster *next = queue[index + warps < length ? index + warps : index].cluster;
        __builtin_assume(__isGlobal(ref.cluster));
        rs_view_instance instance = assembly.draw.view_instances[ref.view_instance];
        instance.primitive = RS_PRIMITIVE_TRIANGLE; /* as it is; this lets the compiler see it */
        const uint32_t count =
            open_cluster(&assembly.raster.target, &instance, ref.cluster, scratch);
        rs_prefetch((const char *)next + rs_lane() * PREFETCHED_BYTES);
        RS_ROLLED
        for (uint32_t first = 0; first < count; first += RS_WARP) {
            if (first + rs_lane() < count) {
                ref.slot = scratch->survivors[first + rs_lane()];
                rs_assemble_shape(&assembly, PASS, &instance, ref, &scratch->vertices);
            }
            __syncwarp();
        }
    }
}

template <rs_render_pass PASS>
static __global__ void __launch_bounds__(THREADS, PASS == RS_PASS_MASKED ? 3 : 5)
    lens_strokes_kernel(RS_ARGS rs_assembly_args assembly) {
    const uint32_t length = rs_queue_length(&assembly.strokes);
    for (uint32_t index = rs_warp_in_grid(); index < length; index += rs_warps_in_grid()) {
        rs_cluster_ref ref = ((const rs_cluster_ref *)assembly.strokes.entries)[index];
        __builtin_assume(__isGlobal(ref.cluster));
        rs_prefetch((const char *)ref.cluster + rs_lane() * PREFETCHED_BYTES);
        const rs_view_instance *instance = &assembly.draw.view_instances[ref.view_instance];
        const uint32_t count = ref.slot;
        RS_ROLLED
        for (uint32_t first = 0; first < count; first += RS_WARP) {
            ref.slot = first + rs_lane();
            if (ref.slot < count) rs_assemble_stroke(&assembly, PASS, instance, ref);
            __syncwarp();
        }
    }
}

static_assert(RS_WARP * PREFETCHED_BYTES == sizeof(rs_cluster), "a warp prefetches a cluster");

rs_launch rs_lens_clusters_launch(const void *arguments) {
    const rs_render_pass pass = ((const rs_assembly_args *)arguments)->pass;
    return {RS_FOR_RENDER_PASS(lens_clusters_kernel, pass), THREADS, {}};
}

rs_launch rs_lens_strokes_launch(const void *arguments) {
    const rs_render_pass pass = ((const rs_assembly_args *)arguments)->pass;
    return {RS_FOR_RENDER_PASS(lens_strokes_kernel, pass), THREADS, {}};
}
