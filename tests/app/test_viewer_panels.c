/* The viewer's panels, and what their controls do to the picture. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/moving_model.h"
#include "support/process.h"
#include "support/saved.h"
#include "viewer_driver.h"

/* Whether just these of the three squares show. */
static bool shows(bool left, bool middle, bool right) {
    return is_sharp() && !!color_at(-4.2, 0.2) == left && !!color_at(0.2, 0.2) == middle &&
           !!color_at(4.2, 0.2) == right;
}

/* Squares 1 across, at x = -4, 0 and 4, and z = 0, 1 and 3. */
static void write_squares(const char *file, const char *first_name) {
    char text[1024];
    (void)snprintf(text, sizeof text,
                   "o %s\nv -4.5 -.5 0\nv -3.5 -.5 0\nv -3.5 .5 0\nv -4.5 .5 0\nf 1 2 3 4\n"
                   "o middle\nv -.5 -.5 1\nv .5 -.5 1\nv .5 .5 1\nv -.5 .5 1\nf 5 6 7 8\n"
                   "o right\nv 3.5 -.5 3\nv 4.5 -.5 3\nv 4.5 .5 3\nv 3.5 .5 3\nf 9 10 11 12\n",
                   first_name);
    scratch_text(file, text);
}

static void a_panel_takes_room_and_the_whole_view_stays_in_sight(void **state) {
    (void)state;
    open_panel("squares.obj " FLAT, 'v');
    assert_true(shows(true, true, true));
    for (size_t y = 0; y < HEIGHT; y++)
        for (size_t x = 0; x < WIDTH; x++)
            assert_int_equal(screen.overlay[y * WIDTH + x] >> 24, x < BESIDE_PANEL ? 0 : 255);
}

static void escape_closes_a_list_then_the_panel_then_quits(void **state) {
    (void)state;
    open_panel("squares.obj " FLAT, 'v');
    click(CONTROL_X, SHADING_Y);
    assert_true(press(KEY_ESCAPE));
    assert_int_equal(screen.area.width, BESIDE_PANEL);
    assert_true(press(KEY_ESCAPE));
    assert_int_equal(screen.area.width, WIDTH);
    assert_false(press(KEY_ESCAPE));
}

static void the_tree_hides_isolates_and_frames(void **state) {
    (void)state;
    open_panel("squares.obj " FLAT, 'i');
    click(CHECK_X, TREE_Y + 2 * ROW);
    await(shows(true, false, true));
    click(NAME_X, TREE_Y + 3 * ROW);
    click(ISOLATE_X, BUTTONS_Y);
    await(shows(false, false, true));
    assert_contains(printed_flags(), "--hide 0-1 ");
    click(SHOW_ALL_X, BUTTONS_Y);
    await(shows(true, true, true));
    assert_null(strstr(printed_flags(), "--hide"));
    click(FRAME_X, BUTTONS_Y);
    assert_near(printed_number("--target", 0), 4, 1e-3);
    assert_near(printed_number("--target", 2), 3, 1e-3);
}

static void what_is_hidden_outlasts_a_reload(void **state) {
    (void)state;
    open_panel("squares.obj " FLAT " --hide middle", 'i');
    click(CHECK_X, TREE_Y + ROW);
    *messages = '\0';
    assert_true(press('r'));
    await(strstr(messages, "showing"));
    await(shows(false, false, true));
}

static void the_filter_takes_the_keys_and_narrows_the_tree(void **state) {
    (void)state;
    open_panel("squares.obj " FLAT, 'i');
    click(NAME_X, FILTER_Y);
    assert_true(press('v') && send_event((event){.kind = EVENT_TEXT, .text = "RIGv"}) &&
                press(KEY_BACKSPACE) && press(KEY_ENTER));
    click(CHECK_X, TREE_Y + ROW);
    await(shows(true, true, false));
}

static void a_click_selects_and_two_measure(void **state) {
    (void)state;
    open_panel("squares.obj " FLAT, 'i');
    assert_true(press('k'));
    const uint64_t before = screen.overlay_version;
    click(66, 350); /* x = -4 */
    await(screen.overlay_version > before && is_sharp() && color_at(-4, 0) == 0xF2B84B);
    click(330, 350);
    await(strstr(messages, "distance: "));
    assert_near(strtod(strstr(messages, "distance: ") + strlen("distance: "), NULL), hypot(4, 1),
                1e-4);
    click(ISOLATE_X, BUTTONS_Y);
    await(shows(false, true, false));
}

static void the_wheel_keeps_the_point_under_the_pointer(void **state) {
    (void)state;
    open_panel("squares.obj " FLAT, 'v');
    assert_true(
        send_event((event){.kind = EVENT_WHEEL, .x = pixel_x(4), .y = pixel_y(-1), .dy = 2}));
    assert_near(printed_number("--target", 0), 4 * (1 - 0.85 * 0.85), 1e-9);
    assert_near(printed_number("--target", 1), -1 * (1 - 0.85 * 0.85), 1e-9);
    assert_true(send_event((event){.kind = EVENT_WHEEL, .x = CONTROL_X, .y = 300, .dy = 2}));
    assert_near(printed_number("--target", 0), 4 * (1 - 0.85 * 0.85), 1e-9);
}

static bool picture_equals(const uint8_t *rgba) {
    for (size_t i = 0; is_sharp() && i < (size_t)screen.area.width * screen.area.height;
         i++, rgba += 4)
        if ((screen.picture[i] & 0xFFFFFF) != (uint32_t)(rgba[0] << 16 | rgba[1] << 8 | rgba[2]))
            return false;
    return is_sharp();
}

static void await_what_the_flags_give(const char *file) {
    await(is_sharp());
    assert_status(run_rastrum("render %s -o expected.png --backend cpu %s", file, printed_flags()),
                  0);
    uint8_t *expected = read_saved_png("expected.png", screen.area.width, screen.area.height);
    await(picture_equals(expected));
    free(expected);
}

static void the_controls_give_a_picture_that_the_flags_repeat(void **state) {
    (void)state;
    open_panel("squares.obj " FLAT, 'v');
    choose(SHADING_Y, RS_SHADING_UNLIT);
    click(CONTROL_X - 30, EXPOSURE_Y);
    click(CONTROL_X, CLIP_Y);
    click(CONTROL_X, CLIP_Y - FIRST_ITEM); /* the last of a list that opens upwards */
    await(shows(true, true, false));       /* the plane is at z = 1.5 */
    assert_true(printed_number("--exposure", 0) < 1);
    assert_contains(printed_flags(), "--shading unlit --clip 0,0,1.5,0,0,-1");
    await_what_the_flags_give("squares.obj");
}

static void the_sun_lights_a_scene_without_an_environment(void **state) {
    (void)state;
    open_panel("squares.obj " FLAT, 'v');
    choose(ENVIRONMENT_Y, RS_LIGHTING_NONE);
    await(shows(false, false, false));
    click(BOX_X, SUN_Y);
    await(shows(true, true, true));
    click(BOX_X, SUN_Y);
    await(shows(false, false, false));
}

static void a_variant_is_loaded_in_place(void **state) {
    (void)state;
    open_panel("moving.gltf " FLAT, 'v');
    choose(SHADING_Y + 31, 1);
    await(strstr(printed_flags(), "--variant 'jo'"));
    assert_contains(printed_flags(), "--eye 0,0,5 ");
}

/* Seen from above, the grid has a line at x = 0, which a roof hides. */
static void the_scene_hides_the_grid(void **state) {
    (void)state;
    scratch_text("roof.obj", "v -1 1 -1\nv -1 1 1\nv 1 1 1\nv 1 1 -1\nf 1 2 3 4\n");
    open_panel("roof.obj --eye 0,5,0 --target 0,0,0 --up 0,1,0 --ortho 7 --background 000000", 'v');
    const uint32_t roof = color_at(0, 0.5);
    assert_int_equal(color_at(0, 1.5), 0);
    click(BOX_X, GUIDES_Y);
    await(is_sharp() && color_at(0, 1.5));
    assert_int_equal(color_at(0, 0.5), roof);
    assert_int_equal(color_at(0.1, 1.5), 0);
}

/* Triangles at x = -4, 0 and 4. After a second the left one is hidden, the right one has sunk by
 * 2, and the camera's view has narrowed from 1 radian to 0.5. */
static void write_changing_model(void) {
    const struct {
        float corners[9], times[2], places[6], angles[2];
        uint8_t visible[4];
    } data = {{-1, -1, 0, 1, -1, 0, 0, 1, 0}, {0, 1}, {4, 0, 0, 4, -2, 0}, {1, 0.5F}, {1, 0}};
    scratch_file("changing.bin", &data, sizeof data);
#define POINTER(to)                                                                                \
    "{'path': 'pointer', 'extensions': {'KHR_animation_pointer': {'pointer': '" to "'}}}"
    char text[] =
        "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0, 1, 2, 3]}],"
        " 'nodes': [{'mesh': 0, 'translation': [-4, 0, 0],"
        "   'extensions': {'KHR_node_visibility': {'visible': true}}}, {'mesh': 0},"
        "   {'mesh': 0, 'translation': [4, 0, 0]}, {'camera': 0, 'translation': [0, 0, 9]}],"
        " 'cameras': [{'type': 'perspective', 'perspective': {'yfov': 1, 'znear': 0.1}}],"
        " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]}],"
        " 'animations': [{'samplers': [{'input': 1, 'output': 2}, {'input': 1, 'output': 3},"
        "     {'input': 1, 'output': 4, 'interpolation': 'STEP'}],"
        "   'channels': [{'sampler': 0, 'target': {'node': 2, 'path': 'translation'}},"
        "     {'sampler': 1, 'target': " POINTER(
            "/cameras/0/perspective/yfov") "},"
                                           "     {'sampler': 2, 'target': " POINTER(
                                               "/nodes/0/extensions/KHR_node_visibility/"
                                               "visible") "}]}],"
                                                          " 'accessors': [{'bufferView': 0, "
                                                          "'componentType': 5126, 'count': 3, "
                                                          "'type': 'VEC3',"
                                                          "     'min': [-1, -1, 0], 'max': [1, "
                                                          "1, 0]},"
                                                          "   {'bufferView': 0, 'byteOffset': "
                                                          "36, 'componentType': 5126, 'count': "
                                                          "2,"
                                                          "     'type': 'SCALAR', 'min': [0], "
                                                          "'max': [1]},"
                                                          "   {'bufferView': 0, 'byteOffset': "
                                                          "44, 'componentType': 5126, 'count': "
                                                          "2, 'type': 'VEC3'},"
                                                          "   {'bufferView': 0, 'byteOffset': "
                                                          "68, 'componentType': 5126, 'count': "
                                                          "2,"
                                                          "     'type': 'SCALAR'},"
                                                          "   {'bufferView': 0, 'byteOffset': "
                                                          "76, 'componentType': 5121, 'count': "
                                                          "2,"
                                                          "     'type': 'SCALAR'}],"
                                                          " 'bufferViews': [{'buffer': 0, "
                                                          "'byteLength': 80}],"
                                                          " 'buffers': [{'uri': "
                                                          "'changing.bin', 'byteLength': 80}]}";
    for (char *at = text; *at; at++)
        if (*at == '\'') *at = '"';
    scratch_text("changing.gltf", text);
}

static void step_to_the_end(void) {
    for (int i = 0; i < 30; i++) assert_true(press(KEY_RIGHT));
}

static void the_view_follows_an_animated_field_of_view(void **state) {
    (void)state;
    open_on("changing.gltf --camera 0 --samples 1", DESKTOP, true);
    step_to_the_end();
    await(fabs(printed_number("--fov", 0) - 0.5 * 180 / M_PI) < 1e-4);
}

static void hiding_one_part_leaves_the_others_to_their_animation(void **state) {
    (void)state;
    open_panel("changing.gltf " FLAT, 'i');
    click(CHECK_X, TREE_Y + 2 * ROW);
    await(shows(true, false, true));
    step_to_the_end();
    await(shows(false, false, false));
    assert_contains(printed_flags(), "--hide 0-1 ");
    *messages = '\0';
    assert_true(press('r'));
    await(strstr(messages, "showing"));
    assert_true(press(KEY_HOME));
    await(shows(true, false, true));
}

#define FEW_SHADOWS "--samples 1 --shadow-samples 4 --background FFFFFF"

static void the_ground_lies_under_the_whole_animation_that_is_chosen(void **state) {
    (void)state;
    open_on("changing.gltf --ground " FEW_SHADOWS, (display_shape){320, 240, 1, 1, true}, true);
    assert_true(press('n'));
    await_what_the_flags_give("changing.gltf");
    assert_true(press('u'));
    await(strstr(printed_flags(), "--model-up z"));
    await_what_the_flags_give("changing.gltf");
}

static void the_shadows_key_switches_those_of_the_environment_too(void **state) {
    (void)state;
    scratch_text("porch.obj", "v -1 0 -1\nv 0 0 1\nv 1 0 -1\nv -1 1 -1\nv 0 1 1\nv 1 1 -1\n"
                              "f 1 2 3\nf 4 5 6\n");
    open_on("porch.obj --env-shadows " FEW_SHADOWS, (display_shape){320, 240, 1, 1, true}, true);
    assert_true(press('l'));
    assert_null(strstr(printed_flags(), "--env-shadows"));
    await_what_the_flags_give("porch.obj");
    assert_true(press('l'));
    assert_contains(printed_flags(), "--env-shadows");
    await_what_the_flags_give("porch.obj");
}

static void points_are_called_points_and_their_size_returns_to_auto(void **state) {
    (void)state;
    scratch_text("three.xyz", "-4 0 0\n0 0 0\n4 0 0\n");
    open_panel("three.xyz --point-size 9 " FLAT, 'v');
    assert_contains(messages, "three.xyz: 3 points, ");
    click(BOX_X - 6, POINT_SIZE_Y);
    assert_null(strstr(printed_flags(), "--point-size"));
    await_what_the_flags_give("three.xyz");
    assert_true(send_event((event){.kind = EVENT_BUTTON,
                                   .x = pixel_x(4),
                                   .y = pixel_y(0),
                                   .button = BUTTON_LEFT,
                                   .clicks = 2,
                                   .down = true}));
    await(strstr(messages, "instance 0, point 2"));
}

/* Two splats of a trainer's file, in which up is -Y. */
static void write_capture(void) {
    scratch_text("capture.ply",
                 "ply\nformat ascii 1.0\nelement vertex 2\n"
                 "property float x\nproperty float y\nproperty float z\n"
                 "property float scale_0\nproperty float scale_1\nproperty float scale_2\n"
                 "property float rot_0\nproperty float rot_1\nproperty float rot_2\n"
                 "property float rot_3\nend_header\n"
                 "-1 -1 -1 -5 -5 -5 1 0 0 0\n1 1 1 -5 -5 -5 1 0 0 0\n");
}

static void a_capture_that_is_turned_has_z_up_and_not_down(void **state) {
    (void)state;
    open_on("capture.ply", DESKTOP, true);
    assert_contains(printed_flags(), "--up 0,-1,0 --fov");
    assert_true(press('u'));
    await(strstr(printed_flags(), "--model-up z"));
    assert_contains(printed_flags(), "--up 0,1,0 --fov");
    assert_true(press('u'));
    await(strstr(printed_flags(), "--model-up y"));
    assert_contains(printed_flags(), "--up 0,-1,0 --fov");
}

static bool has_ink(size_t first_row, size_t end_row) {
    for (size_t y = first_row; y < end_row; y++)
        if (screen.picture[y * screen.picture_width + BESIDE_PANEL / 2] & 0xFFFFFF) return true;
    return false;
}

static void the_grid_lies_under_a_capture(void **state) {
    (void)state;
    open_panel("capture.ply --up 0,-1,0 " FLAT, 'v');
    click(BOX_X, GUIDES_Y);
    await(is_sharp() && has_ink(0, HEIGHT));
    assert_false(has_ink(0, HEIGHT / 2));
}

static void step_to(uint32_t key, const char *title) {
    assert_true(press(key));
    await(strcmp(screen.title, title) == 0);
}

static void a_folder_is_stepped_through_past_a_broken_file(void **state) {
    (void)state;
    start_viewer("folder", DESKTOP, false);
    await(strstr(messages, "part1.stl"));
    await(screen.overlay && (screen.overlay[(HEIGHT - 14) * WIDTH + 14] & 0xFF0000) > 0x600000);
    step_to(KEY_PAGE_DOWN, "part2.obj");
    step_to(KEY_PAGE_DOWN, "part10.obj");
    assert_true(press('i'));
    click(683, FILES_Y);
    await(strcmp(screen.title, "part2.obj") == 0);
}

static void one_file_leads_to_its_neighbours_only_in_a_window(void **state) {
    open_on("folder/part2.obj", DESKTOP, true);
    step_to(KEY_PAGE_DOWN, "part10.obj");
    (void)close_viewer(state);

    open_on("folder/part2.obj", DESKTOP, false);
    assert_true(press(KEY_PAGE_DOWN) && press('i'));
    click(714, FILES_Y);
    const double until = clock_ms() + 500;
    await(clock_ms() > until);
    assert_string_equal(screen.title, "part2.obj");
    (void)close_viewer(state);

    open_on("folder/part2.obj squares.obj", DESKTOP, false);
    step_to(KEY_PAGE_UP, "squares.obj");
    step_to(KEY_PAGE_DOWN, "part2.obj");
    step_to(KEY_PAGE_DOWN, "squares.obj");
}

static void a_still_viewer_presents_nothing(void **state) {
    (void)state;
    open_panel("squares.obj " FLAT, 'i');
    double until = clock_ms() + 1000;
    await(clock_ms() > until);
    const uint64_t presents = screen.presents;
    for (int x = 0; x < 50; x++)
        assert_true(send_event((event){.kind = EVENT_POINTER_MOVE, .x = x, .y = 300}));
    until = clock_ms() + 300;
    await(clock_ms() > until);
    assert_int_equal(screen.presents, presents);
}

static void a_dense_upright_display_has_a_large_panel_below(void **state) {
    (void)state;
    open_on("squares.obj --samples 1", (display_shape){720, 1400, 2, 1, true}, false);
    click(38, 38); /* the far corner of the menu button, which is 33 points across */
    await(screen.area.height == 700);
    assert_int_equal(screen.area.width, 720);
    click(335, 350 + 38);
    await(screen.area.height == 1400);
}

static void a_hundred_thousand_instances_cost_the_tree_nothing(void **state) {
    (void)state;
    FILE *file = fopen(scratch_path("many.obj"), "w");
    assert_non_null(file);
    assert_true(fputs("v 0 0 0\nv .01 0 0\nv 0 .01 0\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\n", file) >= 0);
    for (int i = 0; i < 100000; i++)
        assert_true(fprintf(file, "o part%d\nf %s\n", i, i < 99999 ? "1 2 3" : "4 5 6") > 0);
    assert_int_equal(fclose(file), 0);
    open_panel("many.obj " FLAT, 'i');
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (int i = 0; i < 20; i++)
        assert_true(send_event((event){.kind = EVENT_WHEEL, .x = NAME_X, .y = 300, .dy = -1}));
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    const double ms =
        ((double)(end.tv_sec - start.tv_sec) * 1e3 + (double)(end.tv_nsec - start.tv_nsec) / 1e6) /
        20;
    print_message("a step of scrolling takes %.1f ms\n", ms);
    assert_true(ms < 100);

    /* The last row is revealed, at the very bottom of the tree. */
    const uint64_t before = screen.overlay_version;
    click(330, 390);
    await(screen.overlay_version > before &&
          (screen.overlay[400 * WIDTH + 950] & 0xFF) > 0x60 /* blue */);
    click(CHECK_X, 396);
    assert_contains(printed_flags(), "--hide 99999 ");
}

static void any_size_and_any_input_is_survived(void **state) {
    (void)state;
    open_on("moving.gltf squares.obj --samples 1", DESKTOP, false);
    uint64_t seed = 17;
    for (int i = 0; i < 400; i++) {
        const double most = i % 80 < 40 ? 60 : 600;
        if (i % 20 == 0)
            screen.shape = (display_shape){(uint32_t)random_between(&seed, 1, most),
                                           (uint32_t)random_between(&seed, 1, most),
                                           1 + 0.75 * (i / 100 % 4), 1, true};
        if (i % 5 == 0) assert_true(press((uint32_t) "ivjhk"[random_bits(&seed) % 5]));
        const double points = screen.shape.pixel_ratio;
        click(random_between(&seed, 0, screen.shape.width / points),
              random_between(&seed, 0, screen.shape.height / points));
        assert_true(screen.area.width > 0 && screen.area.height > 0);
    }
}

#define PANEL_TEST(test) cmocka_unit_test_teardown(test, close_viewer)

int main(void) {
    char *program = getenv("RASTRUM_PROGRAM") ? realpath(getenv("RASTRUM_PROGRAM"), NULL) : NULL;
    if ((program && setenv("RASTRUM_PROGRAM", program, 1) != 0) || chdir(scratch_path("")) != 0)
        return 1;
    free(program);
    write_moving_model();
    write_changing_model();
    write_capture();
    write_squares("squares.obj", "\xE5\xB7\xA6 \xD9\x8A\xD8\xB3\xD8\xA7\xD8\xB1 %s%n##\xFF");
    scratch_text("folder/part1.stl", "solid\nfacet normal 0 0\n");
    scratch_text("folder/notes.txt", "");
    write_squares("folder/part2.obj", "left");
    write_squares("folder/part10.obj", "left");
    const struct CMUnitTest tests[] = {
        PANEL_TEST(a_panel_takes_room_and_the_whole_view_stays_in_sight),
        PANEL_TEST(escape_closes_a_list_then_the_panel_then_quits),
        PANEL_TEST(the_tree_hides_isolates_and_frames),
        PANEL_TEST(what_is_hidden_outlasts_a_reload),
        PANEL_TEST(the_filter_takes_the_keys_and_narrows_the_tree),
        PANEL_TEST(a_click_selects_and_two_measure),
        PANEL_TEST(the_wheel_keeps_the_point_under_the_pointer),
        PANEL_TEST(the_controls_give_a_picture_that_the_flags_repeat),
        PANEL_TEST(the_sun_lights_a_scene_without_an_environment),
        PANEL_TEST(a_variant_is_loaded_in_place),
        PANEL_TEST(the_scene_hides_the_grid),
        PANEL_TEST(the_view_follows_an_animated_field_of_view),
        PANEL_TEST(hiding_one_part_leaves_the_others_to_their_animation),
        PANEL_TEST(the_ground_lies_under_the_whole_animation_that_is_chosen),
        PANEL_TEST(the_shadows_key_switches_those_of_the_environment_too),
        PANEL_TEST(points_are_called_points_and_their_size_returns_to_auto),
        PANEL_TEST(a_capture_that_is_turned_has_z_up_and_not_down),
        PANEL_TEST(the_grid_lies_under_a_capture),
        PANEL_TEST(a_folder_is_stepped_through_past_a_broken_file),
        PANEL_TEST(one_file_leads_to_its_neighbours_only_in_a_window),
        PANEL_TEST(a_still_viewer_presents_nothing),
        PANEL_TEST(a_dense_upright_display_has_a_large_panel_below),
        PANEL_TEST(a_hundred_thousand_instances_cost_the_tree_nothing),
        PANEL_TEST(any_size_and_any_input_is_survived)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
