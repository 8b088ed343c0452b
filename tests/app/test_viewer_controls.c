/* The viewer's camera, pacing and file watching, with no window. */
#include <math.h>
#include <stdlib.h>

#include "app/viewer/controls.h"
#include "app/viewer/display/picture.h"
#include "app/viewer/model/watch.h"
#include "app/viewer/render/pacing.h"
#include "support/test.h"

#define assert_point(p, x, y, z)                                                                   \
    (assert_near((p)[0], x, 1e-9), assert_near((p)[1], y, 1e-9), assert_near((p)[2], z, 1e-9))

enum { WIDTH = 400, HEIGHT = 300 };

/* At the target, the view is 10 units high. */
static controls from_the_front(void) {
    return (controls){.camera = {.eye = {0, 0, 5}, .up = {0, 1, 0}, .fov_degrees = 90},
                      .axis = {0, 1, 0},
                      .scene_size = 20};
}

static void an_orbit_keeps_the_target_and_the_distance(void **state) {
    (void)state;
    controls hand = from_the_front();
    controls_orbit(&hand, 90, 30);
    assert_point(hand.camera.eye, 2.5 * sqrt(3), 2.5, 0);
    assert_point(hand.camera.target, 0, 0, 0);
}

static void an_orbit_stops_short_of_the_pole_and_can_leave_it(void **state) {
    (void)state;
    controls hand = from_the_front();
    controls_orbit(&hand, 0, 170);
    assert_true(hand.camera.eye[1] > 4.99 && hand.camera.eye[2] > 0);
    hand.camera = (rs_camera){.eye = {0, 5, 0}, .up = {0, 1, 0}};
    controls_orbit(&hand, 0, -90);
    assert_point(hand.camera.eye, 0, 0, 5);
}

static void looking_around_keeps_the_eye(void **state) {
    (void)state;
    controls hand = from_the_front();
    controls_look(&hand, 90, 0);
    assert_point(hand.camera.eye, 0, 0, 5);
    assert_point(hand.camera.target, 5, 0, 5);
}

static void a_pan_keeps_the_scene_under_the_pointer(void **state) {
    (void)state;
    controls hand = from_the_front();
    controls_pan(&hand, 0.1, 0.2);
    assert_point(hand.camera.eye, -1, -2, 5);
    hand.camera.ortho_height = 100;
    controls_pan(&hand, -0.1, 0);
    assert_point(hand.camera.target, 9, -2, 0);
}

/* Where the renderer draws a small ball at the origin: the mean of its pixels. */
static void find_ball(const rs_view *view, double place[2]) {
    static float depth[HEIGHT][WIDTH];
    rs_scene *scene = rs_scene_load(
        scratch_text("ball.json",
                     "{\"version\": 1, \"objects\": [{\"shape\": \"sphere\", \"scale\": 0.4}]}"),
        NULL, NULL);
    rs_renderer *renderer =
        rs_renderer_create(&(rs_renderer_desc){.backend = RS_BACKEND_CPU}, NULL);
    assert_true(rs_render(renderer, scene, view, NULL));
    assert_true(rs_renderer_read(renderer, RS_OUTPUT_DEPTH, depth, sizeof depth, NULL));
    double count = place[0] = place[1] = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            if (depth[y][x] == 0) continue;
            count++;
            place[0] += x + 0.5;
            place[1] += y + 0.5;
        }
    for (int i = 0; i < 2; i++) place[i] /= count;
    rs_renderer_destroy(renderer);
    rs_scene_destroy(scene);
}

static void a_drag_moves_the_picture_as_far_as_the_pointer_through_any_lens(void **state) {
    (void)state;
    static const rs_lens lenses[] = {
        {.model = RS_LENS_PINHOLE},       {.model = RS_LENS_EQUIRECTANGULAR},
        {.model = RS_LENS_EQUAL_AREA},    {.model = RS_LENS_FISHEYE},
        {RS_LENS_FOV, .parameters = {2}}, {RS_LENS_F_THETA, .parameters = {0, 0.5}}};
    for (size_t i = 0; i <= sizeof lenses / sizeof *lenses; i++) {
        controls hand = from_the_front();
        if (i == 0) hand.camera.ortho_height = 7;
        if (i > 1) hand.camera.lens = &lenses[i - 1];
        hand.camera.stretch = 1.5;
        hand.camera.skew = 0.3;
        hand.camera.min_aspect = 2;
        rs_view view = {hand.camera, .width = WIDTH, .height = HEIGHT, .samples = 1,
                        .outputs = RS_OUTPUT_DEPTH};
        controls_drag(&hand, &view, 10, -8);
        view.camera = hand.camera;
        double place[2];
        find_ball(&view, place);
        assert_near(place[0], WIDTH / 2.0 + 10, 1);
        assert_near(place[1], HEIGHT / 2.0 - 8, 1);
    }
}

static void a_zoom_can_be_undone_and_never_reaches_the_target(void **state) {
    (void)state;
    controls hand = from_the_front();
    controls_zoom(&hand, 7);
    assert_true(hand.camera.eye[2] < 5);
    controls_zoom(&hand, -7);
    assert_point(hand.camera.eye, 0, 0, 5);
    controls_zoom(&hand, 1e6);
    assert_true(hand.camera.eye[2] > 0);
    controls_zoom(&hand, -1e6);
    assert_true(isfinite(hand.camera.eye[2]));
}

static void flight_follows_the_clock_and_the_scene_size(void **state) {
    (void)state;
    controls slow = from_the_front(), quick = slow, large = slow;
    const double forward[3] = {0, 0, 1};
    large.scene_size *= 10;
    controls_fly(&slow, forward, 1);
    for (int i = 0; i < 144; i++) controls_fly(&quick, forward, 1.0 / 144);
    controls_fly(&large, forward, 0.1);
    assert_true(slow.camera.eye[2] < 5);
    assert_point(quick.camera.eye, 0, 0, slow.camera.eye[2]);
    assert_point(large.camera.eye, 0, 0, slow.camera.eye[2]);
}

static void changing_the_projection_keeps_the_size_at_the_target(void **state) {
    (void)state;
    controls hand = from_the_front();
    controls_toggle_ortho(&hand);
    assert_near(hand.camera.ortho_height, 10, 1e-9);
    hand.camera.ortho_height = 4;
    controls_toggle_ortho(&hand);
    assert_true(hand.camera.ortho_height == 0);
    assert_point(hand.camera.eye, 0, 0, 2);
}

static void centring_looks_at_the_point_from_the_same_direction(void **state) {
    (void)state;
    controls hand = from_the_front();
    controls_center(&hand, 0.25, -0.5, 2);
    assert_point(hand.camera.target, 1, -2, 3);
    assert_point(hand.camera.eye, 1, -2, 5);
}

static void refitting_keeps_the_direction_about_any_axis(void **state) {
    (void)state;
    rs_scene *scene = rs_scene_load(
        scratch_text("centred.obj", "v -1 -1 -1\nv 1 1 1\nv 1 0 0\nf 1 2 3\n"), NULL, NULL);
    assert_non_null(scene);
    for (int up = 0; up < 3; up++) {
        controls hand = {.camera = {.eye = {1, -2, 3}, .fov_degrees = 45}};
        hand.axis[up] = 1;
        controls_refit(&hand, scene, 1);
        const double scale = hand.camera.eye[0];
        assert_true(scale > 0);
        assert_point(hand.camera.eye, scale, -2 * scale, 3 * scale);
    }
    rs_scene_destroy(scene);
}

static void pacing_neither_drifts_nor_rushes_after_a_stall(void **state) {
    (void)state;
    double due = 0;
    int frames = 0;
    for (int ms = 0; ms < 10000; ms += 3) frames += pacing_is_due(&due, ms, 1000.0 / 60);
    assert_int_equal(frames, 600);
    assert_true(pacing_is_due(&due, 20000, 1000.0 / 60));
    assert_false(pacing_is_due(&due, 20010, 1000.0 / 60));
}

static void drafts_settle_on_a_size_that_is_quick_enough(void **state) {
    (void)state;
    assert_int_equal(pacing_downscale(0, 10), 0);
    uint32_t downscale = pacing_downscale(0, 1e6);
    for (int i = 0; i < 4; i++)
        downscale = pacing_downscale(downscale, 400.0 / (downscale * downscale));
    assert_int_equal(downscale, 4); /* 25 ms, where 3 would take 44 */
}

static void a_draft_keeps_the_size_of_the_chequerboard(void **state) {
    (void)state;
    uint32_t clear[64] = {0};
    picture full = {0}, draft = {0};
    rs_buffer row = {.data = clear, .bytes = sizeof clear, .width = 64, .height = 1};
    assert_true(picture_fill(&full, &row, true, 0));
    assert_true(picture_fill(&draft, &row, true, 4));
    for (size_t x = 0; x < 64; x++) assert_int_equal(draft.pixels[x / 4], full.pixels[x]);
    free(full.pixels);
    free(draft.pixels);
}

static void a_file_that_is_still_being_written_is_left_alone(void **state) {
    (void)state;
    const struct timespec before = watch_clock();
    const char *path = scratch_text("model.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    rs_error err;
    rs_scene *scene = rs_scene_load(path, NULL, &err);
    assert_ok(scene, &err);
    watch files;
    watch_start(&files, scene, before);
    assert_true(watch_poll(&files, scene)); /* it was written after that load began */
    assert_false(watch_poll(&files, scene));
    for (size_t size = 1; size < 5; size++) {
        scratch_file("model.obj", "#####", size);
        assert_false(watch_poll(&files, scene));
    }
    assert_true(watch_poll(&files, scene));
    assert_false(watch_poll(&files, scene));
    rs_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_orbit_keeps_the_target_and_the_distance),
        cmocka_unit_test(an_orbit_stops_short_of_the_pole_and_can_leave_it),
        cmocka_unit_test(looking_around_keeps_the_eye),
        cmocka_unit_test(a_pan_keeps_the_scene_under_the_pointer),
        cmocka_unit_test(a_drag_moves_the_picture_as_far_as_the_pointer_through_any_lens),
        cmocka_unit_test(a_zoom_can_be_undone_and_never_reaches_the_target),
        cmocka_unit_test(flight_follows_the_clock_and_the_scene_size),
        cmocka_unit_test(changing_the_projection_keeps_the_size_at_the_target),
        cmocka_unit_test(centring_looks_at_the_point_from_the_same_direction),
        cmocka_unit_test(refitting_keeps_the_direction_about_any_axis),
        cmocka_unit_test(pacing_neither_drifts_nor_rushes_after_a_stall),
        cmocka_unit_test(drafts_settle_on_a_size_that_is_quick_enough),
        cmocka_unit_test(a_draft_keeps_the_size_of_the_chequerboard),
        cmocka_unit_test(a_file_that_is_still_being_written_is_left_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
