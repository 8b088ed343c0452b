/* What render's flags do to its outputs. The model is a rectangle from (0, 0, 0) to (2, 1, 0). */
#include <math.h>
#include <stdlib.h>

#include "support/process.h"
#include "support/saved.h"

/* A pixel is one unit, and the rectangle covers columns 4 and 5 of row 1. */
#define FLAT_VIEW "--size 8x4 --ortho 4 --eye 0,0,5 --target 0,0,0"
enum { WIDTH = 8, HEIGHT = 4, PIXELS = WIDTH * HEIGHT, LEFT = WIDTH + 4, RIGHT = WIDTH + 5 };

static int write_inputs(void **state) {
    (void)state;
    scratch_text("rectangle.obj", "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n");
    const float corners[] = {0, 0, 0, 2, 0, 0, 2, 1, 0, 0, 0, 0, 2, 1, 0, 0, 1, 0};
    scratch_file("rectangle.bin", corners, sizeof corners);
    scratch_text(
        "rectangle.gltf",
        "{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{\"nodes\": [0, 1, 2]}],"
        " \"nodes\": [{\"mesh\": 0},"
        "   {\"name\": \"close\", \"camera\": 0, \"translation\": [1, 0.5, 3]},"
        "   {\"name\": \"distant\", \"camera\": 1, \"translation\": [1, 0.5, 7]}],"
        " \"cameras\": ["
        "   {\"type\": \"perspective\", \"perspective\": {\"yfov\": 1, \"znear\": 0.1}},"
        "   {\"type\": \"perspective\", \"perspective\": {\"yfov\": 1, \"znear\": 0.1}}],"
        " \"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}, \"material\": 0}]}],"
        " \"materials\": [{\"pbrMetallicRoughness\": {\"baseColorFactor\": [0.5, 0.25, 0, 1]}}],"
        " \"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 6,"
        "   \"type\": \"VEC3\", \"min\": [0, 0, 0], \"max\": [2, 1, 0]}],"
        " \"bufferViews\": [{\"buffer\": 0, \"byteLength\": 72}],"
        " \"buffers\": [{\"uri\": \"rectangle.bin\", \"byteLength\": 72}]}");
    return 0;
}

/* Of the one pixel of a 1x1 image, which lies on the view axis. */
static double axis_depth(const char *arguments) {
    assert_status(run_rastrum("render %s --size 1x1 --depth axis.npy", arguments), 0);
    float *depth = read_saved_npy("axis.npy", "'<f4'", "(1, 1)", 1);
    const double value = *depth;
    free(depth);
    return value;
}

static void assert_pixel(const char *flags, int pixel, const uint8_t expected[4]) {
    assert_status(run_rastrum("render rectangle.gltf " FLAT_VIEW " %s -o a.png", flags), 0);
    uint8_t *rgba = read_saved_png("a.png", WIDTH, HEIGHT);
    assert_memory_equal(rgba + 4 * pixel, expected, 4);
    free(rgba);
}

static void outputs_follow_the_geometry(void **state) {
    (void)state;
    assert_status(run_rastrum("render rectangle.obj " FLAT_VIEW " --background transparent -o a.png"
                              " --depth d.npy --normals n.npy --ids i.npy"),
                  0);
    uint8_t *rgba = read_saved_png("a.png", WIDTH, HEIGHT);
    float *depth = read_saved_npy("d.npy", "'<f4'", "(4, 8)", PIXELS);
    float *normals = read_saved_npy("n.npy", "'<f4'", "(4, 8, 3)", 3 * PIXELS);
    int32_t *ids = read_saved_npy("i.npy", "'<i4'", "(4, 8, 2)", 2 * PIXELS);
    for (int i = 0; i < PIXELS; i++) {
        const bool covered = i == LEFT || i == RIGHT;
        assert_int_equal(rgba[4 * i + 3], covered ? 255 : 0);
        assert_near(depth[i], covered ? 5 : 0, 1e-5);
        for (int k = 0; k < 3; k++) assert_near(normals[3 * i + k], covered && k == 2, 1e-6);
        assert_int_equal(ids[2 * i], covered ? 0 : -1);
        assert_int_equal(ids[2 * i + 1], covered ? i == LEFT : -1);
    }
    free(rgba);
    free(depth);
    free(normals);
    free(ids);
}

/* In sRGB, 0.125, 0.25 and 0.5 are 99, 137 and 188. */
static void picture_flags_reach_the_pixels(void **state) {
    (void)state;
    assert_pixel("--shading unlit --tonemap none", LEFT, (uint8_t[]){188, 137, 0, 255});
    assert_pixel("--shading=unlit --tonemap=none --exposure=0.5", LEFT,
                 (uint8_t[]){137, 99, 0, 255});
    assert_pixel("--env none", LEFT, (uint8_t[]){0, 0, 0, 255});
    assert_pixel("--background #1a2B3c", 0, (uint8_t[]){0x1A, 0x2B, 0x3C, 255});
    assert_pixel("--background 1a2B3c", 0, (uint8_t[]){0x1A, 0x2B, 0x3C, 255});
}

/* The rectangle's left edge halves the only pixel. No sample lies on it but the centre. */
static void samples_share_a_pixel_on_an_edge(void **state) {
    (void)state;
    const int cases[][2] = {{1, 255}, {4, 128}, {8, 128}};
    for (int i = 0; i < 3; i++) {
        assert_status(run_rastrum("render rectangle.obj --size 1x1 --ortho 0.5 --eye 0,0.5,1 "
                                  "--target 0,0.5,0 --background transparent --samples %d -o a.png",
                                  cases[i][0]),
                      0);
        uint8_t *rgba = read_saved_png("a.png", 1, 1);
        assert_near(rgba[3], cases[i][1], 1);
        free(rgba);
    }
}

static void eye_alone_looks_at_the_centre(void **state) {
    (void)state;
    assert_near(axis_depth("rectangle.obj --eye 4,0.5,4"), 5, 1e-4);
    assert_near(axis_depth("rectangle.obj --eye -2,0.5,4"), 5, 1e-4);
}

static void planes_and_culling_remove_the_face(void **state) {
    (void)state;
    assert_near(axis_depth("rectangle.gltf --eye 1,0.5,4 --near 3.9 --far 4.1"), 4, 1e-4);
    assert_near(axis_depth("rectangle.gltf --eye 1,0.5,4 --near 4.1"), 0, 0);
    assert_near(axis_depth("rectangle.gltf --eye 1,0.5,4 --far 3.9"), 0, 0);
    assert_near(axis_depth("rectangle.gltf --eye 1,0.5,-4"), 0, 0);
    assert_near(axis_depth("rectangle.gltf --eye 1,0.5,-4 --cull none"), 4, 1e-4);
}

static void angles_frame_the_scene_or_circle_the_target(void **state) {
    (void)state;
    assert_true(axis_depth("rectangle.gltf") > 0);
    assert_near(axis_depth("rectangle.gltf --azimuth 180"), 0, 0); /* the back is culled */
    assert_near(axis_depth("rectangle.gltf --azimuth 0 --elevation 0 --target 1,0.5,2"),
                axis_depth("rectangle.gltf --azimuth 0 --elevation 0") + 2, 1e-4);
}

static void assert_seen_from(const char *arguments, double x, double y, double z) {
    assert_status(run_rastrum("render %s --size 1x1 -o a.png --save-cameras a.json", arguments), 0);
    rs_camera_list list;
    assert_true(rs_camera_list_load(scratch_path("a.json"), 0, 0, &list, NULL));
    double back[3];
    for (int i = 0; i < 3; i++) back[i] = list.cameras->eye[i] - list.cameras->target[i];
    const double length = hypot(hypot(back[0], back[1]), back[2]);
    for (int i = 0; i < 3; i++) assert_near(back[i] / length, ((double[]){x, y, z})[i], 1e-9);
    rs_camera_list_free(&list);
}

static void angles_follow_the_upward_direction(void **state) {
    (void)state;
    const double cosine = sqrt(3) / 2;
    assert_seen_from("rectangle.obj --up 0,0,2 --azimuth 0 --elevation 30", 0, -cosine, 0.5);
    assert_seen_from("rectangle.obj --up 0,0,1 --azimuth 90 --elevation 0", 1, 0, 0);
    assert_seen_from("rectangle.obj --up 0,-1,0 --azimuth 0 --elevation 30", 0, -0.5, -cosine);
    assert_seen_from("rectangle.obj --up 1,0,0 --azimuth 0 --elevation 30", 0.5, 0, cosine);
#define Z_UP "{\"up\": [0, 0, 1], \"distance\": 2, \"azimuth\": 0, \"elevation\": 30}"
    scratch_text("z_up.json", "{\"version\": 1, \"cameras\": {\"main\": " Z_UP "}}");
    assert_seen_from("rectangle.obj z_up.json", 0, -cosine, 0.5);
    scratch_text("z_views.json", "{\"version\": 1, \"views\": [" Z_UP "]}");
    assert_seen_from("rectangle.obj --views z_views.json", 0, -cosine, 0.5);
}

static void camera_is_chosen_by_index_or_name(void **state) {
    (void)state;
    assert_near(axis_depth("rectangle.gltf --camera 0"), 3, 1e-4);
    assert_near(axis_depth("rectangle.gltf --camera 1"), 7, 1e-4);
    assert_near(axis_depth("rectangle.gltf --camera distant"), 7, 1e-4);
    assert_refused(run_rastrum("render rectangle.gltf --camera 2 -o a.png"), 1, "no camera '2'");
}

static void flags_override_a_scene_file_field_by_field(void **state) {
    (void)state;
    scratch_text("scene.json",
                 "{\"version\": 1, \"objects\": [{\"model\": \"rectangle.gltf\"}],"
                 " \"render\": {\"size\": \"8x4\", \"background\": \"#010203\","
                 "   \"shading\": \"unlit\", \"tonemap\": \"none\", \"cull\": \"none\"},"
                 " \"cameras\": {\"main\": {\"eye\": [0.5, 0.5, -2], \"target\": [0.5, 0.5, 0],"
                 "   \"ortho\": 40}}}");
    assert_near(axis_depth("scene.json"), 2, 1e-4);
    assert_near(axis_depth("scene.json --cull auto"), 0, 0);
    assert_near(axis_depth("scene.json --eye 3.5,0.5,4 --fov 30"), 5, 1e-4);
    assert_near(axis_depth("scene.json --target 2,0.5,0"), 2.5, 1e-3);
    assert_true(axis_depth("scene.json --cull auto --azimuth 0") > 0);

    assert_status(run_rastrum("render scene.json --ortho 4 --eye 0,0,5 --target 0,0,0 "
                              "--exposure 0.5 -o a.png"),
                  0);
    uint8_t *rgba = read_saved_png("a.png", WIDTH, HEIGHT);
    assert_memory_equal(rgba, ((uint8_t[]){1, 2, 3, 255}), 4);
    assert_memory_equal(rgba + 4 * LEFT, ((uint8_t[]){137, 99, 0, 255}), 4);
    free(rgba);
}

/* At 90 degrees from 2 units away, the view is 4 units high, as FLAT_VIEW is. Upside down, the
 * rectangle lies opposite. */
static void fov_and_up_shape_the_view(void **state) {
    (void)state;
    assert_status(run_rastrum("render rectangle.obj --size 8x4 --fov 90 --eye 0,0,2 --target 0,0,0"
                              " --up 0,-1,0 --depth d.npy"),
                  0);
    float *depth = read_saved_npy("d.npy", "'<f4'", "(4, 8)", PIXELS);
    for (int i = 0; i < PIXELS; i++)
        assert_near(depth[PIXELS - 1 - i], i == LEFT || i == RIGHT ? 2 : 0, 1e-5);
    free(depth);
}

static void standard_output_gets_the_same_bytes_at_any_thread_count(void **state) {
    (void)state;
    const char *start = "render --backend cpu --size 64x48";
    assert_status(run_rastrum("%s rectangle.obj --threads 1 -o a.png", start), 0);
    const outcome piped = run_rastrum("%s --threads 3 -o - -- rectangle.obj", start);
    assert_status(piped, 0);
    assert_string_equal(piped.err, "");
    size_t size;
    char *png = read_saved("a.png", &size);
    assert_int_equal(piped.out_size, size);
    assert_memory_equal(piped.out, png, size);
    free(png);
}

static void auto_says_in_one_line_why_it_took_the_cpu(void **state) {
    (void)state;
    const outcome result = run_rastrum("render rectangle.obj -o a.png");
    assert_status(result, 0);
    if (rs_device_count(NULL) > 0)
        assert_string_equal(result.err, "");
    else
        assert_refused(result, 0, "on the CPU: ");
    free(read_saved_png("a.png", 1920, 1080));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outputs_follow_the_geometry),
        cmocka_unit_test(picture_flags_reach_the_pixels),
        cmocka_unit_test(samples_share_a_pixel_on_an_edge),
        cmocka_unit_test(eye_alone_looks_at_the_centre),
        cmocka_unit_test(planes_and_culling_remove_the_face),
        cmocka_unit_test(angles_frame_the_scene_or_circle_the_target),
        cmocka_unit_test(angles_follow_the_upward_direction),
        cmocka_unit_test(camera_is_chosen_by_index_or_name),
        cmocka_unit_test(flags_override_a_scene_file_field_by_field),
        cmocka_unit_test(fov_and_up_shape_the_view),
        cmocka_unit_test(standard_output_gets_the_same_bytes_at_any_thread_count),
        cmocka_unit_test(auto_says_in_one_line_why_it_took_the_cpu),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
