/* Cameras, clipping, depth and interpolation, against ray casting. */
#include "groups.h"
#include "random_scene.h"
#include "ray_cast.h"

enum { WIDTH = 71, HEIGHT = 53 };

static void check_triangles(uint64_t seed, uint32_t count, double reach, double size,
                            rs_view view) {
    const rs_scene *scene = scene_of(random_triangles(&seed, count, reach, size), two_sided());
    const frame image = draw_and_check_by_rays(scene, view);
    assert_true(covered_pixels(&image) > image.pixels / 50);
}

static void the_nearest_triangle_wins_at_every_size(void **state) {
    (void)state;
    rs_view view = plain_view(WIDTH, HEIGHT);
    view.camera = (rs_camera){{2, 1, 3}, {0.1, 0, -0.2}, {0.3, 1, 0}, .fov_degrees = 40};
    check_triangles(1, 300, 1, 0.1, view);
    check_triangles(2, 80, 1, 0.4, view);
    check_triangles(3, 20, 0.5, 1.3, view);
}

/* Large triangles behind others are where a tile may skip work. */
static void many_layers_of_large_triangles_sort_by_depth(void **state) {
    (void)state;
    check_triangles(4, 300, 0.6, 1.5, plain_view(WIDTH, HEIGHT));
}

static void triangles_are_cut_at_the_near_plane(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 4; seed++) {
        rs_view view = plain_view(WIDTH, HEIGHT);
        view.camera.eye[2] = 0.5;
        view.camera.fov_degrees = 90;
        view.camera.near_distance = seed < 2 ? 0.8 : 0.02;
        check_triangles(seed, seed % 2 ? 12 : 150, 1, seed % 2 ? 2 : 0.3, view);
    }
}

static void triangles_are_cut_at_the_far_plane(void **state) {
    (void)state;
    rs_view view = plain_view(WIDTH, HEIGHT);
    view.camera.near_distance = 3.6;
    view.camera.far_distance = 4.2;
    check_triangles(5, 15, 1, 1.5, view);
    check_triangles(6, 200, 1, 0.25, view);
}

/* Wedges with a corner in view, and the others up to a million pixels outside it. */
static void triangles_far_past_the_guard_band_keep_their_edges(void **state) {
    (void)state;
    enum { COUNT = 8 };
    static const double lengths[] = {100, 3e3, 6e4};
    uint64_t seed = 7;
    for (size_t i = 0; i < RS_COUNT_OF(lengths); i++) {
        float(*corners)[3] = test_array(3 * COUNT, sizeof *corners);
        for (int k = 0; k < 3 * COUNT; k++) {
            const int wedge = k / 3;
            const double angle = wedge * 2 * M_PI / COUNT + random_between(&seed, -0.4, 0.4);
            const double length = k % 3 == 0 ? -0.3 : lengths[i];
            corners[k][0] = (float)(length * cos(angle));
            corners[k][1] = (float)(length * sin(angle));
            corners[k][2] = -0.1F * (float)wedge;
        }
        const rs_scene *scene = scene_of(loose_triangles((float *)corners, COUNT), two_sided());
        rs_view view = plain_view(WIDTH, HEIGHT);
        view.camera.near_distance = 1;
        const frame image = draw_and_check_by_rays(scene, view);
        assert_true(covered_pixels(&image) > image.pixels / 10);
    }
}

static const rs_transform GROUND = {{1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1}};

/* Neither the automatic near plane nor the absent far plane may take any of it. */
static void a_wide_floor_reaches_from_the_feet_to_the_horizon(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, square()), unlit(1, 1, 1), after(scaled(500, 1, 500), GROUND));
    rs_view view = plain_view(WIDTH, HEIGHT);
    view.camera = (rs_camera){{3, 1.7, 2}, {0, 1, -4}, {0, 1, 0}, .fov_degrees = 70};
    const frame image = draw_and_check_by_rays(scene, view);
    assert_true(covered_pixels(&image) > image.pixels / 2);
}

static void orthographic_views_have_parallel_rays_and_clip_too(void **state) {
    (void)state;
    rs_view view = plain_view(WIDTH, HEIGHT);
    view.camera = (rs_camera){{3, 2, 4}, {0, 0, 0}, {0, 1, 0}, .ortho_height = 2.5};
    check_triangles(8, 60, 1, 0.7, view);
    view.camera.near_distance = 5;
    view.camera.far_distance = 5.8;
    check_triangles(9, 60, 1, 0.7, view);
}

static void the_far_plane_cuts_a_floor_that_runs_far_beyond_it(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    const rs_mesh mesh = add_mesh(scene, square());
    place(scene, mesh, unlit(1, 1, 1), after(scaled(100, 1, 100), GROUND));
    place(scene, mesh, unlit(1, 1, 1), RS_IDENTITY);
    for (int orthographic = 0; orthographic < 2; orthographic++) {
        rs_view view = plain_view(WIDTH, HEIGHT);
        view.camera.eye[1] = 2;
        view.camera.ortho_height = orthographic ? 3 : 0;
        view.camera.far_distance = 6;
        const frame image = draw_and_check_by_rays(scene, view);
        assert_true(pixels_of_instance(&image, 0) > 0 && pixels_of_instance(&image, 1) > 0);
    }
}

static void a_flat_scene_has_depth_in_an_orthographic_view(void **state) {
    (void)state;
    const frame image = draw_and_check_by_rays(scene_of(square(), unlit(1, 1, 1)), square_view(16));
    assert_int_equal(covered_pixels(&image), image.pixels);
}

static void thin_images_work(void **state) {
    (void)state;
    static const uint32_t sizes[][2] = {{1, 1}, {1, 67}, {67, 1}, {RS_MAX_IMAGE_SIZE, 2}};
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, square()), unlit(1, 1, 1), scaled(9000, 1, 1));
    for (size_t i = 0; i < RS_COUNT_OF(sizes); i++) {
        const frame image = draw_and_check_by_rays(scene, plain_view(sizes[i][0], sizes[i][1]));
        assert_true(covered_pixels(&image) > 0);
    }
}

/* The camera and the instance move together, so the picture should not change. */
static void check_placed(rs_transform to_world, double near) {
    uint64_t seed = 10;
    rs_scene *scene = new_scene();
    rs_material_desc plastic = rs_default_material();
    plastic.two_sided = true;
    const rs_mesh_desc triangles = random_triangles(&seed, 40, 1, 0.6);
    place(scene, add_mesh(scene, triangles), plastic, to_world);
    rs_view view = plain_view(WIDTH, HEIGHT);
    view.lighting = RS_LIGHTING_STUDIO;
    const frame at_home = draw(scene_of(triangles, plastic), view);

    rs_dvec3_store(view.camera.eye, rs_transform_point(&to_world, (rs_dvec3){0, 0, 4}));
    rs_dvec3_store(view.camera.target, rs_transform_point(&to_world, (rs_dvec3){0, 0, 0}));
    view.camera.near_distance = near;
    const frame image = draw_and_check_by_rays(scene, view);
    assert_true(covered_pixels(&image) > image.pixels / 10);
    for (size_t p = 0; p < image.pixels; p++)
        for (int c = 0; c < 3 && image.ids[p].triangle == at_home.ids[p].triangle; c++)
            assert_near(image.color[p][c], at_home.color[p][c], 1);
}

static void a_scene_far_from_the_origin_keeps_its_precision(void **state) {
    (void)state;
    check_placed(moved(4.5e6 + 0.123, -6.4e7, 3e8 + 0.77), 0);
}

static void tiny_and_huge_scenes_look_like_any_other(void **state) {
    (void)state;
    check_placed(scaled(1e-9, 1e-9, 1e-9), 0);
    check_placed(scaled(1e-4, 1e-4, 1e-4), 1e-5);
    check_placed(scaled(1e9, 1e9, 1e9), 0);
}

static void the_units_of_the_vertices_do_not_matter(void **state) {
    (void)state;
    static const double units[] = {1e-9, 1e9};
    for (size_t i = 0; i < RS_COUNT_OF(units); i++) {
        rs_view view = plain_view(WIDTH, HEIGHT);
        view.camera.eye[2] *= units[i];
        check_triangles(11, 40, units[i], 0.6 * units[i], view);
    }
}

static void check_interpolation(const float corners[9], rs_view view) {
    static const float primaries[] = {1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1};
    rs_mesh_desc mesh = loose_triangles(corners, 1);
    mesh.colors = primaries;
    const rs_scene *scene = scene_of(mesh, two_sided());
    const frame image = draw_and_check_by_rays(scene, view);
    assert_true(covered_pixels(&image) > image.pixels / 10);
    const triangle face = world_triangle(scene, (pixel_id){0, 0});
    for (size_t p = 0; p < image.pixels; p++) {
        if (image.ids[p].instance < 0) continue;
        assert_color(&image, p, rs_dvec3_load(hit_plane(ray_of_pixel(&view, p), &face).weights), 1);
    }
}

static void attributes_are_perspective_correct(void **state) {
    (void)state;
    rs_view view = plain_view(WIDTH, HEIGHT);
    const float receding[] = {-0.6F, -0.4F, 3, 3, -2, -3, -1, 7, -15};
    check_interpolation(receding, view);
    view.camera.ortho_height = 6;
    check_interpolation(receding, view);
}

static void attributes_are_right_with_vertices_behind_the_eye(void **state) {
    (void)state;
    const float one_behind[] = {0, -1, 9, 6, -0.5F, -8, -6, -1, -8};
    const float two_behind[] = {-5, -1, 6, 5, -0.5F, 7, 0, -0.2F, -9};
    const float one_beside[] = {0.2F, -1, 4, 6, -0.5F, -8, -6, -1, -8};
    check_interpolation(one_behind, plain_view(WIDTH, HEIGHT));
    check_interpolation(two_behind, plain_view(WIDTH, HEIGHT));
    check_interpolation(one_beside, plain_view(WIDTH, HEIGHT));
}

static void a_zero_camera_frames_the_whole_scene(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place(scene, add_dense_sphere(scene, 6), unlit(1, 1, 1),
          after(moved(50, -9, 3), scaled(7, 2, 3)));
    for (int portrait = 0; portrait < 2; portrait++) {
        rs_view view = portrait ? plain_view(HEIGHT, 2 * WIDTH) : plain_view(WIDTH, HEIGHT);
        view.camera = (rs_camera){0};
        const frame image = draw(scene, view);
        assert_true(covered_pixels(&image) > image.pixels / 50);
        for (size_t p = 0; p < image.pixels; p++) {
            const size_t x = p % image.width, y = p / image.width;
            if (x == 0 || y == 0 || x == image.width - 1 || y == image.height - 1)
                assert_int_equal(image.ids[p].instance, -1);
        }
    }
}

int test_projection(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(the_nearest_triangle_wins_at_every_size),
        PIPELINE_TEST(many_layers_of_large_triangles_sort_by_depth),
        PIPELINE_TEST(triangles_are_cut_at_the_near_plane),
        PIPELINE_TEST(triangles_are_cut_at_the_far_plane),
        PIPELINE_TEST(triangles_far_past_the_guard_band_keep_their_edges),
        PIPELINE_TEST(a_wide_floor_reaches_from_the_feet_to_the_horizon),
        PIPELINE_TEST(orthographic_views_have_parallel_rays_and_clip_too),
        PIPELINE_TEST(the_far_plane_cuts_a_floor_that_runs_far_beyond_it),
        PIPELINE_TEST(a_flat_scene_has_depth_in_an_orthographic_view),
        PIPELINE_TEST(thin_images_work),
        PIPELINE_TEST(a_scene_far_from_the_origin_keeps_its_precision),
        PIPELINE_TEST(tiny_and_huge_scenes_look_like_any_other),
        PIPELINE_TEST(the_units_of_the_vertices_do_not_matter),
        PIPELINE_TEST(attributes_are_perspective_correct),
        PIPELINE_TEST(attributes_are_right_with_vertices_behind_the_eye),
        PIPELINE_TEST(a_zero_camera_frames_the_whole_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
