/* Transparent surfaces blend in depth order at each sample, whatever order they come in. */
#include <string.h>
#include <time.h>

#include "groups.h"
#include "random_scene.h"
#include "ray_blend.h"

static const rs_dvec3 RED = {1, 0, 0}, GREEN = {0, 1, 0}, BLUE = {0, 0, 1};

/* Gives each triangle a colour of its own. */
static rs_mesh_desc tinted(rs_mesh_desc mesh, uint64_t *seed, double least_alpha,
                           double most_alpha) {
    float(*colors)[4] = test_array(mesh.vertex_count, sizeof *colors);
    for (uint32_t i = 0; i < mesh.vertex_count; i += 3) {
        for (int c = 0; c < 3; c++) colors[i][c] = (float)random_between(seed, 0, 1);
        colors[i][3] = (float)random_between(seed, least_alpha, most_alpha);
        for (int corner = 1; corner < 3; corner++)
            memcpy(colors[i + corner], colors[i], sizeof *colors);
    }
    mesh.colors = (float *)colors;
    return mesh;
}

static rs_scene *shards(uint64_t seed, uint32_t count, double reach, double size) {
    const rs_mesh_desc mesh = random_triangles(&seed, count, reach, size);
    return scene_of(tinted(mesh, &seed, 0.2, 0.9), blended(1, 1, 1, 1));
}

static rs_view over_grey(rs_view view) {
    view.background = RS_BACKGROUND_COLOR;
    memset(view.background_color, 100, sizeof view.background_color);
    return view;
}

static void check_every_sample_count(const rs_scene *scene, rs_view view) {
    view.outputs = RS_OUTPUT_COLOR;
    for (size_t s = 0; s < RS_COUNT_OF(SAMPLE_COUNTS); s++) {
        view.samples = SAMPLE_COUNTS[s];
        check_blend_by_rays(scene, view);
    }
}

static void interpenetrating_layers_blend_in_each_samples_order(void **state) {
    (void)state;
    const rs_scene *scene = shards(1, 12, 0.3, 2);
    check_every_sample_count(scene, over_grey(plain_view(53, 41)));
    check_every_sample_count(scene, plain_view(41, 37));
    check_every_sample_count(scene, over_grey(square_view(37)));
}

static void blended_triangles_of_every_size_keep_their_order(void **state) {
    (void)state;
    check_every_sample_count(shards(2, 120, 0.7, 0.25), over_grey(plain_view(19, 17)));
    check_every_sample_count(shards(3, 30, 0.8, 0.7), over_grey(plain_view(35, 33)));
    check_every_sample_count(shards(4, 5, 0.3, 2.5), over_grey(plain_view(101, 71)));
}

static void clipped_blended_triangles_blend_once_and_in_order(void **state) {
    (void)state;
    rs_view view = over_grey(plain_view(45, 35));
    view.camera.near_distance = 3.8;
    check_every_sample_count(shards(5, 10, 0.3, 2), view);

    /* These pass behind the eye, and far beyond the guard band. */
    static const float floors[] = {-900, -1,   50,  900, -2,   50,  0, 30,  -900,
                                   -900, 2,    50,  900, 1,    50,  0, -40, -900,
                                   -9e4, -9e4, -20, 9e4, -9e4, -20, 0, 9e4, -20};
    uint64_t seed = 6;
    view.camera.near_distance = 0.01;
    check_every_sample_count(
        scene_of(tinted(loose_triangles(floors, 3), &seed, 0.3, 0.6), blended(1, 1, 1, 1)), view);
}

/* So faint that the farthest still count, and banded by depth so that the order shows. */
static void hundreds_of_shuffled_layers_all_blend_in_order(void **state) {
    (void)state;
    enum { LAYERS = 701, STRIDE = 263 }; /* coprime */
    rs_scene *scene = new_scene();
    const rs_mesh sheet =
        add_mesh(scene, loose_triangles((float[]){-9, -9, 0, 9, -9, 0, 0, 9, 0}, 1));
    for (int i = 0; i < LAYERS; i++) {
        const int rank = i * STRIDE % LAYERS, band = 3 * rank / LAYERS;
        place(scene, sheet, blended(band == 0, band == 1, band == 2, 0.004F),
              moved(0, 0, (double)rank / LAYERS));
    }
    check_every_sample_count(scene, plain_view(5, 3));
}

/* Sheets through one line are in one order to its left and in the reverse to its right, so no
 * order of triangles serves a whole tile. */
static rs_scene *fan_of_sheets(int count) {
    rs_scene *scene = new_scene();
    const rs_mesh sheet =
        add_mesh(scene, loose_triangles((float[]){-9, -9, 0, 9, -9, 0, 0, 9, 0}, 1));
    for (int i = 0; i < count; i++) {
        const int rank = i * 263 % count, band = 3 * rank / count;
        rs_transform sheared = moved(0, 0, 0);
        sheared.m[2] = 0.6 * rank / count - 0.3;
        place(scene, sheet, blended(band == 0, band == 1, band == 2, 3.0F / (float)count), sheared);
    }
    return scene;
}

static void a_small_a_buffer_changes_no_pixel(void **state) {
    (void)state;
    const rs_scene *scene = fan_of_sheets(300);
    rs_view view = square_view(40);
    view.samples = 4;
    const frame roomy = draw(scene, view);
    const frame cramped =
        draw_with(new_renderer((rs_renderer_desc){.memory_limit = 16 << 20}), scene, view);
    assert_same_frame(&roomy, &cramped);
    /* On the right the blue sheets are nearest, and on the left the red. */
    const uint8_t *left = roomy.color[20 * 40 + 5], *right = roomy.color[20 * 40 + 34];
    assert_true(left[0] > left[1] && left[1] > left[2] && right[2] > right[1] &&
                right[1] > right[0]);
}

static double least_ms_for_sheets(int count) {
    const rs_scene *scene = fan_of_sheets(count);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.threads = 1});
    rs_view view = square_view(4);
    view.outputs = RS_OUTPUT_COLOR;
    double least = INFINITY;
    for (int i = 0; i < 5; i++) {
        const clock_t start = clock(); /* which other processes do not disturb */
        draw_with(renderer, scene, view);
        least = fmin(least, backend_under_test() == RS_BACKEND_CPU
                                ? 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC
                                : rs_renderer_report(renderer).frame_ms);
    }
    return least;
}

/* A quadratic cost would be a hundred times. */
static void ten_times_the_layers_cost_about_ten_times(void **state) {
    (void)state;
    const double few = least_ms_for_sheets(1000), many = least_ms_for_sheets(10000);
    print_message("1,000 layers: %.2f ms; 10,000: %.2f ms\n", few, many);
    assert_true(many < 30 * few);
}

static void opaque_surfaces_hide_the_layers_behind_them(void **state) {
    (void)state;
    uint64_t seed = 7;
    rs_scene *scene = shards(8, 10, 0.4, 2);
    place(scene, add_mesh(scene, tinted(random_triangles(&seed, 6, 0.6, 1.5), &seed, 0, 1)),
          two_sided(), RS_IDENTITY);
    check_every_sample_count(scene, over_grey(plain_view(47, 39)));
    check_every_sample_count(scene, plain_view(33, 31));
}

/* A closed convex surface covers each sample once from the front and once from behind, or never. */
static void the_shared_edges_of_a_blended_mesh_do_not_show(void **state) {
    (void)state;
    static const uint32_t details[] = {1, 4, 40};
    for (size_t i = 0; i < 3 * RS_COUNT_OF(details); i++) {
        rs_scene *scene = new_scene();
        place(scene, add_dense_sphere(scene, details[i / 3]), blended(1, 1, 1, 0.25F),
              scaled(4, 4, 4));
        rs_view view = square_view(48);
        view.camera.eye[2] = 9;
        view.samples = SAMPLE_COUNTS[i % 3];
        view.cull = i % 2 ? RS_CULL_BACK : RS_CULL_NONE;
        const frame image = draw(scene, view);
        for (size_t p = 0; p < image.pixels; p++)
            assert_near(image.color[p][3], 255 * (i % 2 ? 0.25 : 1 - 0.75 * 0.75), 0.5);
    }
}

/* Three half-transparent copies of a slanted square, of which `turned` faces away. */
static void check_coplanar(int turned, rs_dvec3 front, rs_dvec3 middle, rs_dvec3 back) {
    static const uint32_t reversed[] = {0, 1, 2, 1, 3, 2};
    rs_scene *scene = new_scene();
    for (int i = 0; i < 3; i++) {
        rs_mesh_desc mesh = square();
        if (i == turned) mesh.indices = reversed;
        place(scene, add_mesh(scene, mesh), blended(i == 0, i == 1, i == 2, 0.5F), scaled(3, 3, 1));
    }
    const rs_dvec3 sum = rs_dadd(rs_dadd(rs_dscale(front, 4), rs_dscale(middle, 2)), back);
    rs_view view = plain_view(23, 23);
    view.camera.eye[0] = 1;
    for (size_t s = 0; s < RS_COUNT_OF(SAMPLE_COUNTS); s++) {
        view.samples = SAMPLE_COUNTS[s];
        const frame image = draw(scene, view);
        for (size_t p = 0; p < image.pixels; p++)
            assert_color(&image, p, rs_dscale(sum, 1.0 / 7), 0.75);
    }
}

static void of_coplanar_layers_front_faces_lead_and_then_later_triangles(void **state) {
    (void)state;
    check_coplanar(-1, BLUE, GREEN, RED);
    check_coplanar(2, GREEN, RED, BLUE);
    check_coplanar(1, BLUE, RED, GREEN);
}

static void blended_frames_are_the_same_whatever_the_queues_threads_or_history(void **state) {
    (void)state;
    static const rs_renderer_desc others[] = {
        {.queue_capacity = 1}, {.threads = 1}, {.threads = 7}};
    for (uint64_t seed = 0; seed < 3; seed++) {
        const rs_scene *scene = mixed_scene(seed);
        rs_view view = mixed_view(seed);
        view.lighting = RS_LIGHTING_NONE; /* which each new renderer would have to prepare */
        const frame usual = draw(scene, view), again = draw(scene, view);
        assert_same_frame(&usual, &again);
        for (size_t i = 0; i < RS_COUNT_OF(others); i++) {
            const frame other = draw_with(new_renderer(others[i]), scene, view);
            assert_same_frame(&usual, &other);
        }
    }
}

static void a_steady_blended_frame_allocates_nothing(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.queue_capacity = 1});
    const rs_scene *scene = mixed_scene(1);
    for (int i = 0; i < FRAMES_TO_SETTLE; i++) draw_with(renderer, scene, mixed_view(1));
    const uint64_t allocations = rs_renderer_describe(renderer).allocations;
    draw_with(renderer, scene, mixed_view(1));
    assert_int_equal(rs_renderer_describe(renderer).allocations, allocations);
}

int test_blend_order(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(interpenetrating_layers_blend_in_each_samples_order),
        PIPELINE_TEST(blended_triangles_of_every_size_keep_their_order),
        PIPELINE_TEST(clipped_blended_triangles_blend_once_and_in_order),
        PIPELINE_TEST(hundreds_of_shuffled_layers_all_blend_in_order),
        PIPELINE_TEST(a_small_a_buffer_changes_no_pixel),
        PIPELINE_TEST(ten_times_the_layers_cost_about_ten_times),
        PIPELINE_TEST(opaque_surfaces_hide_the_layers_behind_them),
        PIPELINE_TEST(the_shared_edges_of_a_blended_mesh_do_not_show),
        PIPELINE_TEST(of_coplanar_layers_front_faces_lead_and_then_later_triangles),
        PIPELINE_TEST(blended_frames_are_the_same_whatever_the_queues_threads_or_history),
        PIPELINE_TEST(a_steady_blended_frame_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
