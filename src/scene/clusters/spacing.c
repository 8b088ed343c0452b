#include "scene/clusters/spacing.h"

#include "kernels/geometry/spacing.h"

/* A sample comes from each of so many even runs of points, at a scattered place in its run, or it
 * could keep to the edge of a grid. */
uint32_t rs_sample_cloud(const rs_mesh_data *mesh, uint32_t *vertices) {
    const uint64_t points = mesh->triangle_count;
    const uint32_t samples =
        rs_umin(rs_umin(15 + mesh->triangle_count / 8, mesh->triangle_count), RS_SPACING_SAMPLES);
    for (uint32_t i = 0; i < samples; i++) {
        const uint64_t first = i * points / samples, end = (i + 1) * points / samples;
        const uint32_t golden = (i + 1) * 0x9E3779B9U;
        vertices[i] = mesh->indices[3 * (first + ((end - first) * golden >> 32))];
    }
    return samples;
}

RS_CPU_HOT static void measure(const rs_spacing_pass *pass) {
    for (uint32_t i = 0; i < pass->samples; i++) {
        rs_guess_neighbours(pass, i);
        rs_search_neighbours(pass, i);
        rs_merge_neighbours(pass, i);
    }
    for (uint32_t i = 0; i < pass->samples; i++) rs_choose_spacing(pass, i);
}

float rs_cloud_spacing(const rs_mesh_data *mesh, const rs_cluster_bvh *bvh) {
    uint32_t vertices[RS_SPACING_SAMPLES];
    rs_neighbours found[2 * RS_SPACING_SAMPLES];
    float distances[RS_SPACING_SAMPLES], spacing = 0;
    measure(&(rs_spacing_pass){.bvh = bvh,
                               .positions = (const rs_vec3 *)mesh->positions,
                               .vertices = vertices,
                               .samples = rs_sample_cloud(mesh, vertices),
                               .slices = 1,
                               .found = found,
                               .distances = distances,
                               .spacing = &spacing});
    return spacing;
}
