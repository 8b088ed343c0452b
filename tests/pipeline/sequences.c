/* What lasts from frame to frame: copies on their way, the peak of memory, and moved scenes. */
#include "groups.h"
#include "random_scene.h"
#include "scene/camera.h"

static void a_copy_keeps_its_frame_while_others_are_drawn(void **state) {
    (void)state;
    static const uint32_t widths[] = {40, 200, 17, 17, 90};
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_scene *scene = busy_scene(3);
    frame last = draw_with(renderer, scene, plain_view(64, 48));
    for (uint32_t i = 0; i < RS_COUNT_OF(widths); i++) {
        rs_error err;
        rs_buffer copy;
        rs_view view = plain_view(widths[i], 48);
        view.camera.eye[0] = 1 + i;
        assert_ok(rs_renderer_start_copy(renderer, &err), &err);
        draw_with(renderer, scene, view);
        assert_ok(rs_renderer_finish_copy(renderer, &copy, &err), &err);
        const frame next = draw_with(renderer, scene, view);
        assert_true(copy.width == last.width && copy.height == last.height && !copy.on_device);
        assert_int_equal(copy.bytes, 4 * last.pixels);
        assert_memory_equal(copy.data, last.color, copy.bytes);
        last = next;
    }
}

static void a_copy_needs_colour_to_start_and_a_start_to_finish(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_scene *scene = scene_of(square(), two_sided());
    rs_error err;
    rs_buffer copy;
    assert_false(rs_renderer_start_copy(renderer, &err));
    assert_int_equal(err.status, RS_ERR_ARGUMENT);
    rs_view view = square_view(8);
    draw_with(renderer, scene, view);
    assert_false(rs_renderer_finish_copy(renderer, &copy, &err));
    assert_int_equal(err.status, RS_ERR_ARGUMENT);
    view.outputs = RS_OUTPUT_DEPTH;
    draw_with(renderer, scene, view);
    assert_false(rs_renderer_start_copy(renderer, &err));
}

static void the_peak_of_memory_outlasts_a_large_scene(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    rs_scene *large = new_scene();
    place(large, add_dense_sphere(large, 60), two_sided(), RS_IDENTITY);
    draw_with(renderer, large, square_view(256));
    const rs_renderer_info before = rs_renderer_describe(renderer);
    assert_true(before.frame_bytes >= 4 * 256 * 256);
    assert_true(before.peak_bytes >= before.scene_bytes + before.frame_bytes);
    draw_with(renderer, scene_of(square(), two_sided()), square_view(8));
    const rs_renderer_info later = rs_renderer_describe(renderer);
    assert_true(later.scene_bytes < before.scene_bytes && later.peak_bytes >= before.peak_bytes);
}

static frame draw_from_its_camera(rs_renderer *renderer, const rs_scene *scene) {
    rs_view view = plain_view(48, 48);
    assert_true(rs_scene_camera(scene, 0, &view.camera, NULL, NULL));
    const rs_view wanted = rs_scene_view(scene);
    assert_memory_equal(&wanted.camera, &view.camera, sizeof view.camera);
    return draw_with(renderer, scene, view);
}

/* A floor that fills the view, in uneven light. The second camera looks along its own `up`. */
static void a_moved_scene_looks_the_same_from_its_own_camera(void **state) {
    (void)state;
    const rs_camera cameras[] = {{.eye = {0.5, 3, 1}}, {.eye = {0, 3, 0}}};
    const rs_transform floor = {{9, 0, 0, 0, 0, 0, -9, 0, 0, 9, 0, 0, 0, 0, 0, 1}};
    for (uint64_t i = 0, seed = 5; i < RS_COUNT_OF(cameras); i++) {
        rs_error err;
        rs_scene *scene = new_scene();
        place(scene, add_mesh(scene, square()), rs_default_material(), floor);
        add_light(scene, (rs_light_desc){RS_LIGHT_POINT, {3, 0, 0}, .position = {1, 1, 0.5}});
        add_light(scene, (rs_light_desc){RS_LIGHT_DIRECTIONAL, {0, 1, 0}, .direction = {1, -1, 0}});
        assert_ok(rs_scene_add_camera(scene, &cameras[i], NULL, &err), &err);
        scene->view.camera = cameras[i];
        rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
        const frame before = draw_from_its_camera(renderer, scene);
        const uint64_t uploads = rs_renderer_describe(renderer).uploads;

        const rs_transform motion = after(moved(7, -2, 3), random_rotation(&seed));
        assert_ok(rs_scene_move(scene, motion.m, &err), &err);
        const frame later = draw_from_its_camera(renderer, scene);
        assert_int_equal(rs_renderer_describe(renderer).uploads, uploads);
        assert_int_equal(covered_pixels(&later), later.pixels);
        for (size_t p = 0; p < later.pixels; p++) {
            assert_near(later.depth[p], before.depth[p], 1e-3);
            assert_near(later.normals[p][0], motion.m[4], 1e-3);
            for (int c = 0; c < 3; c++) assert_near(later.color[p][c], before.color[p][c], 1);
        }
    }
}

static void only_a_rigid_motion_moves_a_scene(void **state) {
    (void)state;
    rs_scene *scene = scene_of(square(), two_sided());
    const rs_transform refused[] = {scaled(2, 2, 2), scaled(1, 1, -1), moved(NAN, 0, 0)};
    rs_error err;
    for (size_t i = 0; i < RS_COUNT_OF(refused); i++) {
        assert_false(rs_scene_move(scene, refused[i].m, &err));
        assert_int_equal(err.status, RS_ERR_ARGUMENT);
    }
    assert_ok(rs_scene_move(scene, moved(3, 0, 0).m, &err), &err);
    assert_near(rs_scene_describe(scene).bounds_max[0], 4, 1e-6);
    assert_false(rs_camera_is_placed(&scene->view.camera));
}

int test_sequences(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(a_copy_keeps_its_frame_while_others_are_drawn),
        PIPELINE_TEST(a_copy_needs_colour_to_start_and_a_start_to_finish),
        PIPELINE_TEST(the_peak_of_memory_outlasts_a_large_scene),
        PIPELINE_TEST(a_moved_scene_looks_the_same_from_its_own_camera),
        PIPELINE_TEST(only_a_rigid_motion_moves_a_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
