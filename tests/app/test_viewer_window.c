/* The viewer as a user meets it: a real window, a mouse and a keyboard. */
#include <jansson.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/desktop.h"
#include "support/moving_model.h"
#include "support/process.h"
#include "support/saved.h"

enum { WIDTH = 400, HEIGHT = 300, NOTICE_HEIGHT = 70 };

#define SIZE "--size 400x300"
#define FROM_THE_FRONT "--eye 0,0,5 --target 0,0,0"
#define PYRAMID(apex)                                                                              \
    "mtllib model.mtl\nusemtl paint\no spire\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nv " apex     \
    "\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\nf 4 3 2 1\n"

static int write_model(void **state) {
    (void)state;
    scratch_text("model.obj", PYRAMID("0 0 1"));
    scratch_text("model.mtl", "newmtl paint\nKd 0.9 0.3 0.1\n");
    write_moving_model();
    return 0;
}

/* Notices come and go along the bottom. */
static bool screen_matches(const uint8_t *rgba, int width, int height) {
    for (int y = 0; y < height - NOTICE_HEIGHT; y++)
        for (int x = 0; x < width; x++) {
            const uint8_t *shown = screen_pixels() + 4 * (y * SCREEN_WIDTH + x);
            const uint8_t *wanted = rgba + 4 * (y * width + x);
            if (shown[0] != wanted[2] || shown[1] != wanted[1] || shown[2] != wanted[0])
                return false;
        }
    return true;
}

static uint8_t *render_model(const char *flags, int width, int height) {
    assert_status(run_rastrum("render model.obj -o expected.png %s", flags), 0);
    return read_saved_png("expected.png", width, height);
}

static void await_picture(const char *flags, int width, int height) {
    uint8_t *expected = render_model(flags, width, height);
    for (int tries = 0; !screen_matches(expected, width, height);) pause_or_fail(&tries, flags);
    free(expected);
}

/* With the figures out of the way. */
static pid_t open_model(void) {
    const pid_t viewer = open_viewer("model.obj " SIZE " " FROM_THE_FRONT);
    xdotool("key Tab");
    await_picture(SIZE " " FROM_THE_FRONT, WIDTH, HEIGHT);
    return viewer;
}

static void quit(void) {
    xdotool("key Escape");
    assert_int_equal(await_viewer(), 0);
}

static void assert_point(const char *flags, const char *flag, double x, double y, double z) {
    char *at = strstr(flags, flag);
    assert_non_null(at);
    at += strlen(flag);
    const double expected[] = {x, y, z};
    for (int i = 0; i < 3; i++) assert_near(strtod(at + 1, &at), expected[i], 1e-4);
}

static void a_picture_appears_and_escape_ends_with_status_0(void **state) {
    (void)state;
    (void)open_viewer("model.obj " SIZE);
    xdotool("key Tab");
    await_picture(SIZE, WIDTH, HEIGHT);
    quit();
}

static void a_drag_of_half_the_height_turns_a_quarter(void **state) {
    (void)state;
    (void)open_model();
    xdotool("mousedown 1 mousemove 180 100 mousemove 250 100 mouseup 1");
    const char *flags = ask_for_flags();
    assert_point(flags, "--eye", -5, 0, 0);
    await_picture(flags, WIDTH, HEIGHT);
    quit();
}

static void a_drag_turns_about_the_up_of_a_scene_file(void **state) {
    (void)state;
    scratch_text(
        "z_up.json",
        "{\"version\": 1, \"cameras\": {\"main\": {\"eye\": [5, 0, 0], \"up\": [0, 0, 1]}}}");
    (void)open_viewer("model.obj z_up.json " SIZE);
    xdotool("mousedown 1 mousemove 180 100 mousemove 250 100 mouseup 1");
    assert_point(ask_for_flags(), "--eye", 0, -5, 0);
    quit();
}

static void a_middle_drag_pans_and_the_wheel_zooms_to_the_pointer(void **state) {
    (void)state;
    (void)open_model();
    xdotool("mousedown 2 mousemove 100 250 mouseup 2 mousemove 200 225 click 4");
    const double half_height = 5 * tan(M_PI / 8);
    assert_point(ask_for_flags(), "--eye", 0, half_height - 0.15 * half_height / 2, 5 * 0.85);
    quit();
}

static void a_double_click_names_the_object_and_centres_on_the_point(void **state) {
    (void)state;
    (void)open_model();
    xdotool("mousemove 240 140 click --repeat 2 --delay 1 1");
    await_messages("spire: instance 0, triangle 1, material paint", 1);
    /* The ray through that pixel's centre meets the face x + z = 1. */
    const double per_pixel = 2 * tan(M_PI / 8) / HEIGHT, dx = 40.5 * per_pixel,
                 dy = 9.5 * per_pixel;
    const double depth = 4 / (1 - dx);
    assert_point(ask_for_flags(), "--target", dx * depth, dy * depth, 5 - depth);
    quit();
}

static void the_tree_hides_a_part_and_escape_closes_its_panel(void **state) {
    (void)state;
    (void)open_viewer("model.obj --size 700x400 " FROM_THE_FRONT);
    xdotool("key i mousemove 600 83 click 1 key s p i Return mousemove 421 140 click 1");
    assert_contains(ask_for_flags(), "--size 360x400");
    await_picture(ask_for_flags(), 360, 400);
    xdotool("key Escape");
    assert_contains(ask_for_flags(), "--size 700x400 --samples 4 --shading pbr --hide 0");
    quit();
}

static void a_held_key_flies_forward(void **state) {
    (void)state;
    (void)open_model();
    xdotool("key g keydown w");
    for (int tries = 0; strstr(ask_for_flags(), "--eye 0,0,5 ");) pause_or_fail(&tries, "flight");
    xdotool("keyup w");
    const char *flags = ask_for_flags();
    assert_contains(flags, "--eye 0,0,");
    assert_true(strtod(flags + strlen("--eye 0,0,"), NULL) < 5);
    quit();
}

static void a_resized_window_is_filled(void **state) {
    (void)state;
    (void)open_model();
    xdotool("windowsize %1 531 417");
    await_picture("--size 531x417 " FROM_THE_FRONT, 531, 417);
    xdotool("windowsize %1 201 150");
    await_picture("--size 201x150 " FROM_THE_FRONT, 201, 150);
    quit();
}

static void a_screenshot_equals_render_with_the_printed_flags(void **state) {
    (void)state;
    (void)open_viewer("model.obj " SIZE " --exposure 1.3 --background 203040");
    scratch_text("rastrum-0001.png", "taken");
    xdotool("key u");
    for (int tries = 0; !strstr(ask_for_flags(), "--model-up z");) pause_or_fail(&tries, "Z up");
    xdotool("mousedown 1 mousemove 137 121 mouseup 1 click 4 key o m F12");
    const char *flags = ask_for_flags();
    assert_contains(flags, "--ortho");
    assert_contains(flags, "--samples 8");
    await_messages("saved rastrum-0002.png", 1);
    uint8_t *saved = read_saved_png("rastrum-0002.png", WIDTH, HEIGHT);
    uint8_t *expected = render_model(flags, WIDTH, HEIGHT);
    assert_memory_equal(saved, expected, 4 * WIDTH * HEIGHT);
    assert_saved_text("rastrum-0001.png", "taken");
    free(saved);
    free(expected);
    quit();
}

static void digits_choose_the_shading(void **state) {
    (void)state;
    (void)open_model();
    const char *const names[] = {"pbr", "unlit",     "normals", "depth",
                                 "ids", "wireframe", "overdraw"};
    for (int i = 6; i >= 0; i--) {
        char text[128];
        (void)snprintf(text, sizeof text, "key %d", i + 1);
        xdotool(text);
        (void)snprintf(text, sizeof text, SIZE " " FROM_THE_FRONT " --shading %s", names[i]);
        await_picture(text, WIDTH, HEIGHT);
    }
    quit();
}

static void any_changed_file_reloads_and_keeps_the_camera(void **state) {
    (void)state;
    (void)open_model();
    xdotool("mousedown 1 mousemove 120 110 mouseup 1");
    const char *flags = ask_for_flags();
    assert_int_equal(rename(scratch_text("new", PYRAMID("0.5 0 2")), scratch_path("model.obj")), 0);
    await_picture(flags, WIDTH, HEIGHT);
    scratch_text("model.mtl", "newmtl paint\nKd 0.1 0.3 0.9\n");
    await_picture(flags, WIDTH, HEIGHT);
    quit();
}

static void a_file_that_no_longer_loads_leaves_the_old_scene(void **state) {
    (void)state;
    (void)open_model();
    uint8_t *old = render_model(SIZE " " FROM_THE_FRONT, WIDTH, HEIGHT);
    assert_int_equal(unlink(scratch_path("model.obj")), 0);
    await_messages("No such file", 1);
    const uint8_t *corner = screen_pixels() + 4 * ((HEIGHT - 14) * SCREEN_WIDTH + 14);
    for (int tries = 0; corner[2] < 2 * corner[1];) pause_or_fail(&tries, "a red message");
    assert_true(screen_matches(old, WIDTH, HEIGHT - 30));
    free(old);
    scratch_text("model.obj", PYRAMID("0 0.5 2"));
    await_picture(SIZE " " FROM_THE_FRONT, WIDTH, HEIGHT);
    quit();
}

static void assert_screenshot_has_flags(const char *file, const char *flags) {
    await_messages("saved rastrum-", 1);
    assert_status(run_rastrum("render %s -o expected.png %s", file, flags), 0);
    uint8_t *saved = read_saved_png("rastrum-0001.png", WIDTH, HEIGHT);
    uint8_t *expected = read_saved_png("expected.png", WIDTH, HEIGHT);
    assert_memory_equal(saved, expected, 4 * WIDTH * HEIGHT);
    free(saved);
    free(expected);
}

static void keys_and_the_time_bar_choose_a_moment_that_the_flags_repeat(void **state) {
    (void)state;
    (void)unlink(scratch_path("rastrum-0001.png"));
    (void)open_viewer("moving.gltf " SIZE " --env-rotation 40");
    assert_null(strstr(ask_for_flags(), "--time"));
    xdotool("key Right Right Right Right Left");
    assert_contains(ask_for_flags(), "--animation 0 --time 0.1 ");
    xdotool("key n mousemove 380 280 mousedown 1 mousemove 270 100 mouseup 1 key l b Tab F12");
    const char *flags = ask_for_flags();
    assert_contains(flags, "--animation 1 --time 0.5 --env-rotation 40 --shadows --background env");
    assert_screenshot_has_flags("moving.gltf", flags);
    xdotool("key n");
    assert_null(strstr(ask_for_flags(), "--time"));
    quit();
}

static double printed_time(void) {
    const char *flag = strstr(ask_for_flags(), "--time ");
    assert_non_null(flag);
    return strtod(flag + strlen("--time "), NULL);
}

static void space_plays_and_pauses(void **state) {
    (void)state;
    (void)open_viewer("moving.gltf " SIZE " --time 0 --variant jo's");
    assert_contains(ask_for_flags(), "--variant 'jo'\\''s'");
    xdotool("key space");
    for (int tries = 0; printed_time() == 0;) pause_or_fail(&tries, "play");
    xdotool("key space");
    const double paused = printed_time();
    xdotool("sleep 0.1");
    assert_near(printed_time(), paused, 0);
    quit();
}

static void the_report_spares_the_files_of_the_scene(void **state) {
    (void)state;
    (void)open_viewer("model.obj --size 64x48"); /* which starts the desktop */
    quit();
    scratch_text("named.obj", "mtllib paint.json\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    scratch_text("paint.json", "newmtl paint\n");
    assert_refused(run_rastrum("view named.obj --frames 1 --json paint.json"), 1, "overwrite");
    assert_saved_text("paint.json", "newmtl paint\n");
}

static void an_unchanged_view_draws_no_more_frames(void **state) {
    (void)state;
    const pid_t viewer = open_viewer("model.obj moving.gltf --time 0.5 " SIZE " --json still.json");
    xdotool("key k sleep 0.5 key k");
    assert_int_equal(kill(viewer, SIGINT), 0);
    assert_int_equal(await_viewer(), 0);
    json_t *report = json_load_file(scratch_path("still.json"), 0, NULL);
    assert_in_range(json_integer_value(json_object_get(report, "frames")), 1, 2);
    json_decref(report);
}

static void frames_are_counted_paced_and_measured(void **state) {
    (void)state;
    (void)open_viewer("model.obj --size 64x48 --orbit --frames 40 --json times.json");
    assert_int_equal(await_viewer(), 0);
    json_t *report = json_load_file(scratch_path("times.json"), 0, NULL);
    int frames;
    json_int_t host, device;
    double fps, median, max;
    assert_int_equal(json_unpack(report, "{si sF s{sFsF} s{s{sIsI}}}", "frames", &frames, "fps",
                                 &fps, "work_ms", "median", &median, "max", &max, "memory", "end",
                                 "host_bytes", &host, "device_bytes", &device),
                     0);
    json_decref(report);
    assert_int_equal(frames, 40);
    assert_true(fps > 0 && fps < 70);
    assert_true(median > 0 && median <= max);
    assert_true(host > 0 && device >= 4 * 64 * 48);
}

static void a_first_file_that_does_not_load_is_a_failure(void **state) {
    (void)state;
    (void)open_model(); /* for the display */
    assert_refused(run_rastrum("view missing.obj"), 1, "missing.obj");
}

static void without_a_display_it_points_to_render(void **state) {
    (void)state;
    assert_refused(run_rastrum("view model.obj"), 1, "rastrum render");
}

#define WINDOW_TEST(test) cmocka_unit_test_setup_teardown(test, write_model, close_viewer)

int main(void) {
    /* The desktop that runs the tests stays out of them. */
    if (unsetenv("DISPLAY") | unsetenv("WAYLAND_DISPLAY") | unsetenv("SDL_VIDEODRIVER") |
        setenv("XDG_RUNTIME_DIR", scratch_path(""), 1) |
        setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", 1))
        return 1;
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(without_a_display_it_points_to_render), /* first, before there is one */
        WINDOW_TEST(a_picture_appears_and_escape_ends_with_status_0),
        WINDOW_TEST(a_drag_of_half_the_height_turns_a_quarter),
        WINDOW_TEST(a_drag_turns_about_the_up_of_a_scene_file),
        WINDOW_TEST(a_middle_drag_pans_and_the_wheel_zooms_to_the_pointer),
        WINDOW_TEST(a_double_click_names_the_object_and_centres_on_the_point),
        WINDOW_TEST(the_tree_hides_a_part_and_escape_closes_its_panel),
        WINDOW_TEST(a_held_key_flies_forward),
        WINDOW_TEST(a_resized_window_is_filled),
        WINDOW_TEST(a_screenshot_equals_render_with_the_printed_flags),
        WINDOW_TEST(digits_choose_the_shading),
        WINDOW_TEST(any_changed_file_reloads_and_keeps_the_camera),
        WINDOW_TEST(a_file_that_no_longer_loads_leaves_the_old_scene),
        WINDOW_TEST(keys_and_the_time_bar_choose_a_moment_that_the_flags_repeat),
        WINDOW_TEST(space_plays_and_pauses),
        WINDOW_TEST(the_report_spares_the_files_of_the_scene),
        WINDOW_TEST(an_unchanged_view_draws_no_more_frames),
        WINDOW_TEST(frames_are_counted_paced_and_measured),
        WINDOW_TEST(a_first_file_that_does_not_load_is_a_failure)};
    return cmocka_run_group_tests(tests, NULL, close_desktop);
}
