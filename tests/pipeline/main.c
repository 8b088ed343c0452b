/* The pipeline's tests. The build makes one program of them for each TEST_BACKEND. */
#include "groups.h"
#include "harness.h"

static int run_groups(void) {
    static int (*const groups[])(void) = {
        test_coverage,     test_projection,      test_faces,       test_masks,
        test_textures,     test_lighting,        test_many_lights, test_materials,
        test_finishes,     test_transmission,    test_environment, test_shadows,
        test_sky_shadows,  test_shape,           test_color,       test_outputs,
        test_renderer,     test_arguments,       test_inspection,  test_work,
        test_sequences,    test_poses,           test_vertices,    test_views,
        test_culling,      test_sample_filter,   test_blend_order, test_blend_alpha,
        test_points,       test_lines,           test_uploads,     test_streaming,
        test_overflow,     test_surface_outputs, test_edits,       test_empty_meshes,
        test_worlds,       test_world_arrays,    test_flow,        test_backdrops,
        test_lenses,       test_costs,           test_splats,      test_splat_arrays,
        test_packed_meshes};
    int failures = 0;
    for (size_t i = 0; i < RS_COUNT_OF(groups); i++) failures += groups[i]();
    if (backend_under_test() == RS_BACKEND_CUDA)
        failures += test_cuda_equals_cpu() + test_schedules();
    return failures;
}

int main(int argc, char **argv) {
    return run_on_backend(TEST_BACKEND, run_groups, argc, argv);
}
