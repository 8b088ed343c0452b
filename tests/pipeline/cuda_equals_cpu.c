/* The back ends give identical ids and depth, and colour within 40 dB. */
#include <glob.h>

#include "groups.h"
#include "random_scene.h"

static double peak_signal_to_noise(const frame *a, const frame *b, int first, int channels) {
    double squares = 0;
    for (size_t p = 0; p < a->pixels; p++)
        for (int c = first; c < first + channels; c++)
            squares += pow(a->color[p][c] - b->color[p][c], 2);
    return 10 * log10(255.0 * 255 * channels * (double)a->pixels / squares);
}

static bool has_blending(const rs_scene *scene) {
    for (size_t i = 0; i < scene->materials.count; i++)
        if (scene->materials.items[i].alpha_mode == RS_ALPHA_BLEND) return true;
    return false;
}

/* Coverage is exact, but a blended surface's alpha is filtered like its colour. */
static void check_back_ends(const char *name, const rs_scene *scene, rs_view view) {
    view.outputs = ALL_OUTPUTS;
    const frame cuda = draw(scene, view);
    const frame cpu =
        draw_with(new_renderer((rs_renderer_desc){.backend = RS_BACKEND_CPU}), scene, view);
    const double decibels = peak_signal_to_noise(&cuda, &cpu, 0, 3);
    print_message("%s, %ux%u, %u samples: %.1f dB\n", name, view.width, view.height, view.samples,
                  decibels);
    assert_true(covered_pixels(&cpu) > cpu.pixels / 20);
    assert_same_geometry(&cuda, &cpu);
    assert_true(peak_signal_to_noise(&cuda, &cpu, 3, 1) >= (has_blending(scene) ? 40 : INFINITY));
    assert_true(decibels >= 40);
}

static void back_ends_agree_on_random_scenes(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 9; seed++) {
        rs_view view = busy_view(seed);
        if (seed % 2) view.background = RS_BACKGROUND_TRANSPARENT;
        check_back_ends("random", busy_scene(seed), view);
    }
}

static void back_ends_agree_on_blending_points_and_lines(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 9; seed++) {
        rs_view view = mixed_view(seed);
        if (seed % 2) view.background = RS_BACKGROUND_TRANSPARENT;
        if (seed % 4 == 2) view.background = RS_BACKGROUND_ENVIRONMENT;
        check_back_ends("mixed", mixed_scene(seed), view);
    }
}

/* Most clusters are smaller than a pixel, so the BVH traversal decides what is drawn. */
static void back_ends_agree_on_distant_dense_meshes(void **state) {
    (void)state;
    uint64_t seed = 1;
    rs_scene *scene = new_scene();
    const rs_mesh sphere = add_dense_sphere(scene, 110); /* three levels of nodes */
    for (int i = 0; i < 6; i++)
        place(scene, sphere, rs_default_material(),
              after(moved(i * i - 1, 0, -4.0 * i * i), random_rotation(&seed)));
    rs_view view = plain_view(61, 45);
    view.lighting = RS_LIGHTING_STUDIO;
    check_back_ends("dense", scene, view);
}

/* Only with clusters enough to fill a GPU do its threads draw their own tiny triangles. Most of
 * these are out of view; the rest range from a pixel or two to slivers, and cross the image's
 * sides. */
static void back_ends_agree_on_tiny_triangles_of_a_large_scene(void **state) {
    (void)state;
    uint64_t seed = 2;
    rs_scene *scene = new_scene();
    const rs_mesh sphere = add_dense_sphere(scene, 30);
    for (int i = 0; i < 64; i++) {
        const rs_transform shape = after(random_rotation(&seed), scaled(i % 2 ? -2 : 1, 1, 0.2));
        place(scene, sphere, rs_default_material(), after(moved(0, 1.5 * (i - 1), -i), shape));
    }
    static const uint32_t samples[] = {1, 4, 8};
    for (size_t i = 0; i < RS_COUNT_OF(samples); i++) {
        rs_view view = plain_view(211, 157);
        view.samples = samples[i];
        view.shading = RS_SHADING_IDS;
        view.cull = i == 1 ? RS_CULL_NONE : RS_CULL_BACK;
        check_back_ends("tiny", scene, view);
    }
}

/* With over 2^22 samples, a GPU leaves the clear to its tile kernel. The second frame would show
 * any key that is left from the first. */
static void back_ends_agree_on_a_large_image_of_a_small_scene(void **state) {
    (void)state;
    for (uint64_t seed = 3; seed < 5; seed++) {
        rs_view view = busy_view(seed);
        view.width = 2311;
        view.height = 1831;
        view.samples = 1;
        view.shading = RS_SHADING_IDS;
        check_back_ends("large", busy_scene(seed), view);
    }
}

static rs_view small_view(rs_view view) {
    view.width = 321;
    view.height = 181;
    view.samples = 4;
    return view;
}

static void back_ends_agree_on_the_example_scenes(void **state) {
    glob_t found;
    assert_int_equal(glob("scenes/*.json", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const rs_scene *scene = load_scene(found.gl_pathv[i]);
        check_back_ends(found.gl_pathv[i], scene, small_view(rs_scene_view(scene)));
        release_test_objects(state);
    }
    globfree(&found);
}

static void back_ends_agree_on_sponza(void **state) {
    (void)state;
    const rs_view view = {.camera = {{7.5, 1.6, -0.3}, {0, 2.6, 0}, .fov_degrees = 60}};
    check_back_ends("Sponza", load_scene(corpus_path("gltf/Sponza.glb")), small_view(view));
}

static void back_ends_agree_on_the_damaged_helmet(void **state) {
    (void)state;
    check_back_ends("DamagedHelmet", load_scene(corpus_path("gltf/DamagedHelmet.glb")),
                    small_view((rs_view){0}));
}

static void back_ends_agree_on_material_extensions(void **state) {
    static const char *const models[] = {"gltf/ClearCoatTest.glb", "gltf/SheenChair.glb",
                                         "gltf/SpecularTest.glb", "gltf/AttenuationTest.glb",
                                         "gltf/TransmissionRoughnessTest.glb"};
    for (size_t i = 0; i < RS_COUNT_OF(models); i++) {
        const rs_view view = {.width = 161, .height = 161};
        check_back_ends(models[i], load_scene(corpus_path(models[i])), view);
        release_test_objects(state);
    }
}

static uint64_t clusters_drawn(rs_renderer *renderer, const rs_scene *scene, rs_view view) {
    view.count_work = true;
    (void)draw_with(renderer, scene, view);
    return rs_renderer_report(renderer).work.clusters.kept;
}

/* So many instances have their roots high in the BVH, and a GPU then filters their clusters. */
static void back_ends_agree_on_a_field_of_tiny_instances(void **state) {
    (void)state;
    uint64_t seed = 2;
    rs_scene *scene = new_scene();
    const rs_mesh sphere = add_dense_sphere(scene, 110);
    for (int i = 0; i < 4200; i++) {
        const rs_dvec3 at = random_point(&seed, 1.3);
        const double size = i % 500 ? 0.02 : 0.2;
        place(scene, sphere, i % 7 ? unlit(1, 0, 0) : two_sided(),
              after(moved(at.x, at.y, at.z),
                    after(random_rotation(&seed), scaled(size, size, size))));
    }
    for (int i = 0; i < 4; i++) {
        rs_view view = i == 3 ? square_view(65) : plain_view(97, 64);
        view.samples = i == 1 ? 4 : 1;
        view.occlusion = i == 2 ? RS_OCCLUSION_ON : RS_OCCLUSION_OFF;
        check_back_ends("field", scene, view);
        if (view.occlusion == RS_OCCLUSION_ON) continue;
        assert_int_equal(clusters_drawn(new_renderer((rs_renderer_desc){0}), scene, view),
                         clusters_drawn(new_renderer((rs_renderer_desc){.backend = RS_BACKEND_CPU}),
                                        scene, view));
    }
}

int test_cuda_equals_cpu(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(back_ends_agree_on_random_scenes),
        PIPELINE_TEST(back_ends_agree_on_blending_points_and_lines),
        PIPELINE_TEST(back_ends_agree_on_distant_dense_meshes),
        PIPELINE_TEST(back_ends_agree_on_a_field_of_tiny_instances),
        PIPELINE_TEST(back_ends_agree_on_tiny_triangles_of_a_large_scene),
        PIPELINE_TEST(back_ends_agree_on_a_large_image_of_a_small_scene),
        PIPELINE_TEST(back_ends_agree_on_the_example_scenes),
        PIPELINE_TEST(back_ends_agree_on_material_extensions),
        PIPELINE_TEST(back_ends_agree_on_sponza),
        PIPELINE_TEST(back_ends_agree_on_the_damaged_helmet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
