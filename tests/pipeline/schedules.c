/* Whichever kernels a GPU gives the triangles to, every sample is the CPU's. */
#include "render/renderer.h" /* first, since its parameters are named like the harness's types */

#include "groups.h"
#include "random_scene.h"

static rs_device *device_of(rs_renderer *renderer) {
    return rs_renderer_context(renderer)->allocator.device;
}

/* Each triangle has a colour of its own, so one wrong sample shows. The last round draws four
 * samples with no centre. */
static void assert_samples_agree(rs_renderer *renderer, const rs_scene *scene, rs_view view) {
    rs_renderer *cpu = new_renderer((rs_renderer_desc){.backend = RS_BACKEND_CPU});
    view.shading = RS_SHADING_IDS;
    for (size_t i = 0; i <= RS_COUNT_OF(SAMPLE_COUNTS); i++) {
        const bool has_ids = i < RS_COUNT_OF(SAMPLE_COUNTS);
        view.samples = has_ids ? SAMPLE_COUNTS[i] : 4;
        view.outputs = has_ids ? ALL_OUTPUTS : RS_OUTPUT_COLOR;
        const frame expected = draw_with(cpu, scene, view);
        (void)draw_with(renderer, scene, view); /* the next one replays a graph */
        const frame image = draw_with(renderer, scene, view);
        if (has_ids) assert_same_geometry(&image, &expected);
        for (size_t byte = 0; byte < 4 * image.pixels; byte++)
            assert_in_range(
                image.color[byte / 4][byte % 4] - expected.color[byte / 4][byte % 4] + 1, 0, 2);
    }
}

static bool ran(rs_renderer *renderer, const rs_scene *scene, rs_view view, const char *kernel) {
    view.time_kernels = true;
    (void)draw_with(renderer, scene, view);
    const rs_frame_report report = rs_renderer_report(renderer);
    for (uint32_t i = 0; i < report.kernel_count; i++)
        if (strcmp(report.kernels[i].name, kernel) == 0) return true;
    return false;
}

static void tiles_that_clear_hide_only_what_is_behind_them(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    device_of(renderer)->cached_samples = 0;
    for (uint64_t seed = 0; seed < 3; seed++) {
        const rs_scene *scene = busy_scene(seed);
        rs_view view = busy_view(seed);
        view.width = 3 * view.width + 2;
        view.height = 3 * view.height + 2;
        assert_samples_agree(renderer, scene, view);
        assert_true(ran(renderer, scene, view, "bin"));
    }
}

static void threads_draw_the_tiny_triangles_of_a_busy_frame(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    device_of(renderer)->busy_clusters = 0;
    uint64_t seed = 4;
    for (int i = 0; i < 4; i++) {
        const rs_mesh_desc mesh = random_triangles(&seed, 20000, 1.8, 0.01 * (1 << i));
        assert_samples_agree(renderer, scene_of(mesh, two_sided()), plain_view(163, 121));
    }
    assert_samples_agree(renderer, busy_scene(1), busy_view(1));
}

/* The larger count fills some bins, and the larger size gives boxes that span three tiles. */
static void deep_medium_triangles_go_through_sorted_bins(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    uint64_t seed = 5;
    for (int i = 0; i < 2; i++) {
        rs_scene *scene = new_scene();
        const rs_mesh mesh = add_mesh(scene, random_triangles(&seed, i ? 70000 : 12000, 1.2, 0.12));
        place(scene, mesh, two_sided(), RS_IDENTITY);
        if (i == 0) place(scene, mesh, two_sided(), scaled(9, 0.1, 1));
        assert_samples_agree(renderer, scene, plain_view(171, 139));
        assert_true(ran(renderer, scene, plain_view(171, 139), "sorted bins"));
    }
}

/* A transparent sheet, even out of view, makes the frame keep its fragments. */
static void resolving_in_the_shader_gives_the_colours_of_a_separate_pass(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    for (size_t i = 0; i < RS_COUNT_OF(SAMPLE_COUNTS); i++) {
        uint64_t seed = i;
        const rs_mesh_desc mesh = random_triangles(&seed, 3000, 1.5, 0.1);
        rs_scene *opaque = scene_of(mesh, rs_default_material()),
                 *mixed = scene_of(mesh, rs_default_material());
        place(opaque, add_mesh(opaque, square()), two_sided(), moved(0, 9, 0));
        place(mixed, add_mesh(mixed, square()), blended(1, 1, 1, 0.1F), moved(0, 9, 0));
        rs_view view = plain_view(83, 59);
        view.samples = SAMPLE_COUNTS[i];
        view.lighting = RS_LIGHTING_STUDIO;
        view.background = i == 2 ? RS_BACKGROUND_ENVIRONMENT : RS_BACKGROUND_TRANSPARENT;
        assert_true(ran(renderer, opaque, view, "shade and resolve"));
        assert_true(ran(renderer, mixed, view, "resolve"));
        const frame fused = draw_with(renderer, opaque, view),
                    apart = draw_with(renderer, mixed, view);
        assert_true(covered_pixels(&fused) > fused.pixels / 4);
        assert_same_frame(&fused, &apart);
    }
}

int test_schedules(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(tiles_that_clear_hide_only_what_is_behind_them),
        PIPELINE_TEST(threads_draw_the_tiny_triangles_of_a_busy_frame),
        PIPELINE_TEST(deep_medium_triangles_go_through_sorted_bins),
        PIPELINE_TEST(resolving_in_the_shader_gives_the_colours_of_a_separate_pass),
    };
    return cmocka_run_group_tests_name("schedules", tests, NULL, NULL);
}
