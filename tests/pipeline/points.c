/* A point is a square on the screen, centred on its snapped position and flat at its own depth. */
#include <string.h>

#include "groups.h"
#include "random_scene.h"
#include "ray_cast.h"

enum { WIDTH = 64, HEIGHT = 48 };

static rs_scene *point_at(rs_dvec3 at, rs_material_desc material) {
    return scene_of(loose_points((float[3]){at.x, at.y, at.z}, 1), material);
}

static bool square_holds(screen_point centre, double size, double x, double y) {
    return x >= centre.x - size / 2 && x < centre.x + size / 2 && y >= centre.y - size / 2 &&
           y < centre.y + size / 2;
}

/* The point is drawn a little off `centre`, by less than snapping takes away. */
static void check_square(screen_point centre, float size, uint32_t samples) {
    const double nudge = 0.3 / 256;
    rs_view view = pixel_view(WIDTH, HEIGHT);
    view.samples = samples;
    view.outputs = RS_OUTPUT_COLOR;
    view.point_size = size;
    const rs_dvec3 at = {centre.x + nudge - WIDTH / 2.0, HEIGHT / 2.0 - centre.y - nudge, 0};
    const frame image = draw(point_at(at, unlit(1, 1, 1)), view);
    for (uint32_t p = 0; p < image.pixels; p++) {
        const uint32_t x = p % WIDTH, y = p / WIDTH;
        uint32_t wanted = 0;
        for (uint32_t s = 0; s < samples; s++) {
            const screen_point offset = sample_position(samples, s);
            wanted += square_holds(centre, size, x + offset.x, y + offset.y);
        }
        if (covered_samples(&image, p, samples) != wanted)
            fail_msg("a point of %g at (%g, %g) has %u of %u samples in pixel (%u, %u), not %u",
                     size, centre.x, centre.y, covered_samples(&image, p, samples), samples, x, y,
                     wanted);
    }
}

/* Every other square has its top and left edges on a sample. */
static void a_point_is_a_square_under_the_top_left_rule(void **state) {
    (void)state;
    static const float sizes[] = {0.5F, 1, 2, 3.25F, 9, 40, RS_MAX_STROKE};
    uint64_t seed = 1;
    for (uint32_t i = 0; i < 6 * RS_COUNT_OF(sizes); i++) {
        const uint32_t samples = SAMPLE_COUNTS[i % 3];
        const float size = sizes[i / 6];
        screen_point corner = sample_position(samples, random_bits(&seed) % samples);
        if (i % 2) corner.x += random_bits(&seed) % 256 / 256.0;
        if (i % 2) corner.y += random_bits(&seed) % 256 / 256.0;
        check_square((screen_point){17 + corner.x + size / 2, 5 + corner.y + size / 2}, size,
                     samples);
    }
}

static void a_large_point_shows_though_its_centre_is_off_the_image(void **state) {
    (void)state;
    static const screen_point centres[] = {
        {-9, 20}, {WIDTH + 9, 20}, {30, -9}, {30, HEIGHT + 9}, {-9, -9}};
    for (size_t i = 0; i < RS_COUNT_OF(centres); i++) {
        check_square(centres[i], 21, SAMPLE_COUNTS[i % 3]);

        rs_view view = plain_view(WIDTH, HEIGHT);
        view.point_size = 22;
        const ray sight = ray_through(&view, centres[i].x, centres[i].y);
        const rs_dvec3 at = rs_dadd(sight.origin, rs_dscale(sight.direction, 3));
        const frame image = draw(point_at(at, unlit(1, 1, 1)), view);
        assert_int_equal(covered_pixels(&image), i < 4 ? 2 * 22 : 2 * 2);
    }
}

static void a_point_keeps_its_size_and_has_one_depth_at_any_distance(void **state) {
    (void)state;
    static const double distances[] = {1.01, 4, 5000};
    rs_view view = plain_view(WIDTH, HEIGHT);
    view.point_size = 6;
    view.camera.near_distance = 1;
    for (size_t i = 0; i < RS_COUNT_OF(distances); i++) {
        const double d = distances[i];
        const frame image = draw(point_at((rs_dvec3){0.2 * d, 0.1 * d, 4 - d}, two_sided()), view);
        assert_int_equal(covered_pixels(&image), 36);
        for (size_t p = 0; p < image.pixels; p++)
            assert_near(image.depth[p], image.ids[p].instance < 0 ? 0 : d, 1e-5 * d);
    }
}

static void a_point_before_the_near_plane_or_past_the_far_one_is_dropped(void **state) {
    (void)state;
    static const float positions[] = {0, 0, 3.01F, 0, 0, 4, 0, 0, 6, 0, 0, -1.01F, 0, 0, -0.99F};
    rs_view view = plain_view(WIDTH, HEIGHT);
    view.point_size = 10;
    view.camera.near_distance = 1;
    view.camera.far_distance = 5;
    for (uint32_t count = 4; count <= 5; count++) {
        const frame image = draw(scene_of(loose_points(positions, count), two_sided()), view);
        assert_int_equal(covered_pixels(&image), count == 5 ? 100 : 0);
        for (size_t p = 0; p < image.pixels; p++)
            if (image.ids[p].instance == 0) assert_int_equal(image.ids[p].triangle, 4);
    }
}

/* The wall leans, and passes through the point's centre. */
static void a_surface_cuts_a_point_where_their_depths_cross(void **state) {
    (void)state;
    rs_scene *scene = point_at((rs_dvec3){0}, unlit(1, 0, 0));
    const float wall[] = {-99, -99, -1, 99, -99, 1, 0, 99, 0};
    place(scene, add_mesh(scene, loose_triangles(wall, 1)), two_sided(), RS_IDENTITY);
    rs_view view = pixel_view(8, 8);
    view.point_size = 8;
    const frame image = draw(scene, view);
    for (size_t p = 0; p < image.pixels; p++) assert_int_equal(image.ids[p].instance, p % 8 >= 4);
}

static void points_are_numbered_and_coloured_through_their_indices(void **state) {
    (void)state;
    static const float positions[] = {-1, 0, 0, 0, 0, 0, 1, 0, 0};
    static const float colors[] = {1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1};
    static const uint32_t indices[] = {2, 0, 1, 0};
    static const int32_t wanted[] = {3, 2, 0}; /* of two in one place, the later */
    rs_scene *scene = point_at((rs_dvec3){9, 9, 0}, two_sided());
    const rs_mesh_desc desc = {3, 4, indices, positions, .colors = colors, .topology = RS_POINTS};
    place(scene, add_mesh(scene, desc), unlit(0.5F, 0.5F, 0.5F), RS_IDENTITY);
    const frame image = draw(scene, pixel_view(3, 1));
    for (size_t p = 0; p < RS_COUNT_OF(wanted); p++) {
        assert_int_equal(image.ids[p].instance, 1);
        assert_int_equal(image.ids[p].triangle, wanted[p]);
        assert_color(&image, p, rs_dscale((rs_dvec3){p == 0, p == 1, p == 2}, 0.5), 0.5);
    }
}

/* Each pixel has points well inside it and no others, so the nearest of its own must win. */
static void a_dense_cloud_loses_no_point_to_culling(void **state) {
    (void)state;
    enum { PIXELS = 40 * 30, EACH = 24, STRIDE = 7919 }; /* coprime with their product */
    uint64_t seed = 2;
    float(*positions)[3] = test_array(PIXELS * EACH, sizeof *positions);
    int32_t *nearest = test_array(PIXELS, sizeof *nearest);
    const rs_view view = plain_view(40, 30);
    for (int32_t i = 0; i < PIXELS * EACH; i++) {
        const int32_t slot = i * STRIDE % (PIXELS * EACH), pixel = slot % PIXELS;
        const int32_t rank = slot / PIXELS, row = pixel / 40;
        const double x = pixel % 40 + random_between(&seed, 0.02, 0.98);
        const ray sight = ray_through(&view, x, row + random_between(&seed, 0.02, 0.98));
        const rs_dvec3 at = rs_dadd(sight.origin, rs_dscale(sight.direction, 4 + rank * 1e-3));
        memcpy(positions[i], (float[3]){at.x, at.y, at.z}, sizeof *positions);
        if (rank == 0) nearest[pixel] = i;
    }
    const rs_scene *scene = scene_of(loose_points((float *)positions, PIXELS * EACH), two_sided());
    const frame image = draw(scene, view);
    for (size_t p = 0; p < PIXELS; p++) assert_int_equal(image.ids[p].triangle, nearest[p]);
}

/* Its bounds hold no sample, which would be cause to cull triangles. */
static void a_cloud_far_smaller_than_a_pixel_still_shows(void **state) {
    (void)state;
    uint64_t seed = 3;
    const rs_mesh_desc specks = random_triangles(&seed, 3000, 1e-3, 1e-4);
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, loose_points(specks.positions, specks.vertex_count)), two_sided(),
          moved(0.2, 0.2, 0));
    for (uint32_t size = 1; size <= 3; size++) {
        rs_view view = pixel_view(8, 8);
        view.point_size = (float)size;
        const frame image = draw(scene, view);
        assert_int_equal(covered_pixels(&image), size * size);
    }
}

int test_points(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(a_point_is_a_square_under_the_top_left_rule),
        PIPELINE_TEST(a_large_point_shows_though_its_centre_is_off_the_image),
        PIPELINE_TEST(a_point_keeps_its_size_and_has_one_depth_at_any_distance),
        PIPELINE_TEST(a_point_before_the_near_plane_or_past_the_far_one_is_dropped),
        PIPELINE_TEST(a_surface_cuts_a_point_where_their_depths_cross),
        PIPELINE_TEST(points_are_numbered_and_coloured_through_their_indices),
        PIPELINE_TEST(a_dense_cloud_loses_no_point_to_culling),
        PIPELINE_TEST(a_cloud_far_smaller_than_a_pixel_still_shows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
