/* The shading modes that show a frame's data. */
#include <string.h>

#include "groups.h"
#include "random_scene.h"

enum { SIZE = 64, CENTER = SIZE / 2 * SIZE + SIZE / 2 };

static frame draw_as(const rs_scene *scene, rs_shading shading) {
    rs_view view = square_view(SIZE);
    view.shading = shading;
    return draw(scene, view);
}

static void assert_shown(const uint8_t *pixel, double red, double green, double blue) {
    assert_near(pixel[0], 255 * red, 1);
    assert_near(pixel[1], 255 * green, 1);
    assert_near(pixel[2], 255 * blue, 1);
}

static void normals_are_shown_in_world_space(void **state) {
    (void)state;
    const rs_transform turned = {{0.8, 0, -0.6, 0, 0, 1, 0, 0, 0.6, 0, 0.8, 0, 0, 0, 0, 1}};
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, square()), rs_default_material(), turned);
    rs_view view = plain_view(SIZE, SIZE);
    view.camera.eye[1] = 2;
    view.shading = RS_SHADING_NORMALS;
    assert_shown(draw(scene, view).color[CENTER], 0.8, 0.5, 0.9);
}

static void shown_normals_follow_the_normal_map(void **state) {
    (void)state;
    static const uint8_t leaning[] = {204, 128, 229, 255}; /* (0.6, 0, 0.8) */
    rs_scene *scene = new_scene();
    rs_material_desc material = rs_default_material();
    material.textures[RS_SLOT_NORMAL] =
        add_texture(scene, (rs_image_desc){1, 1, leaning, .linear = true});
    place(scene, add_mesh(scene, square()), material, RS_IDENTITY);
    assert_shown(draw_as(scene, RS_SHADING_NORMALS).color[CENTER], 0.8, 0.5, 0.9);
}

static void depth_falls_evenly_from_the_nearest_point_to_the_farthest(void **state) {
    (void)state;
    static const float ramp[] = {-1, 1, 1, 1, 1, -2, -1, -1, 1, 1, -1, -2};
    rs_mesh_desc mesh = square();
    mesh.positions = ramp;
    const frame drawn = draw_as(scene_of(mesh, two_sided()), RS_SHADING_DEPTH);
    for (size_t p = 0; p < drawn.pixels; p++) {
        const double grey = 1 - ((double)(p % SIZE) + 0.5) / SIZE;
        assert_shown(drawn.color[p], grey, grey, grey);
    }
}

/* The colour with its brightness divided out. */
static rs_dvec3 hue_of(const uint8_t *pixel) {
    return rs_dnormalize((rs_dvec3){pixel[0], pixel[1], pixel[2]});
}

static void ids_give_instances_hues_and_triangles_shades(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    const rs_mesh mesh = add_mesh(scene, square());
    for (int i = 0; i < 2; i++)
        place(scene, mesh, two_sided(), after(moved(i - 0.5, 0, 0), scaled(0.5, 1, 1)));
    const frame drawn = draw_as(scene, RS_SHADING_IDS);
    uint8_t colors[2][2][4] = {0};
    for (size_t p = 0; p < drawn.pixels; p++)
        memcpy(colors[drawn.ids[p].instance][drawn.ids[p].triangle], drawn.color[p], 4);
    for (size_t p = 0; p < drawn.pixels; p++)
        assert_memory_equal(colors[drawn.ids[p].instance][drawn.ids[p].triangle], drawn.color[p],
                            4);
    for (int i = 0; i < 2; i++) {
        assert_memory_not_equal(colors[i][0], colors[i][1], 3);
        assert_near(rs_dlength(rs_dsub(hue_of(colors[i][0]), hue_of(colors[i][1]))), 0, 0.02);
    }
    assert_true(rs_dlength(rs_dsub(hue_of(colors[0][0]), hue_of(colors[1][0]))) > 0.2);
}

static void a_wireframe_marks_the_edges_of_visible_triangles_alone(void **state) {
    (void)state;
    rs_scene *scene = scene_of(square(), unlit(1, 0, 0));
    place(scene, add_mesh(scene, square()), two_sided(),
          after(moved(0, 0, -1), scaled(0.5, 0.3, 1)));
    const frame drawn = draw_as(scene, RS_SHADING_WIREFRAME);
    const uint8_t *clay = drawn.color[SIZE / 4 * SIZE + SIZE / 4];
    assert_true(clay[0] > 128 && clay[0] == clay[1] && clay[0] == clay[2]);
    for (size_t p = 0; p < drawn.pixels; p++) {
        const size_t row = p / SIZE;
        const double x = (double)(p % SIZE) + 0.5, y = (double)row + 0.5;
        const double from_edge =
            fmin(fmin(fmin(x, SIZE - x), fmin(y, SIZE - y)), fabs(x + y - SIZE) / sqrt(2));
        if (from_edge <= 0.5) assert_true(drawn.color[p][0] < 0.8 * clay[0]);
        if (from_edge >= 2) assert_memory_equal(drawn.color[p], clay, 4);
    }
}

/* Hidden layers count, in either order, and the shared diagonal counts once. */
static void overdraw_runs_from_blue_for_one_layer_to_white_for_32(void **state) {
    (void)state;
    for (int direction = -1; direction <= 1; direction += 2) {
        rs_scene *scene = new_scene();
        const rs_mesh mesh = add_mesh(scene, square());
        for (int layers = 1; layers <= 40; layers++) {
            place(scene, mesh, two_sided(), moved(0, 0, 0.05 * direction * layers));
            const frame drawn = draw_as(scene, RS_SHADING_OVERDRAW);
            const uint8_t *first = drawn.color[0];
            for (size_t p = 0; p < drawn.pixels; p++) assert_memory_equal(drawn.color[p], first, 4);
            assert_int_equal(first[0] + first[1] == 0 && first[2] == 255, layers == 1);
            assert_int_equal(first[0] + first[1] + first[2] == 3 * 255, layers >= 32);
        }
    }
}

static void inspection_ignores_exposure_and_changes_no_other_output(void **state) {
    (void)state;
    const rs_scene *scene = busy_scene(1);
    const frame picture = draw(scene, busy_view(1));
    for (int shading = RS_SHADING_NORMALS; shading <= RS_SHADING_OVERDRAW; shading++) {
        rs_view view = busy_view(1);
        view.shading = (rs_shading)shading;
        view.background = RS_BACKGROUND_TRANSPARENT;
        view.tonemap = RS_TONEMAP_NONE;
        const frame plain = draw(scene, view);
        assert_same_geometry(&plain, &picture);
        view.tonemap = RS_TONEMAP_ACES;
        view.exposure = 3;
        const frame exposed = draw(scene, view);
        assert_same_frame(&plain, &exposed);
    }
}

int test_inspection(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(normals_are_shown_in_world_space),
        PIPELINE_TEST(shown_normals_follow_the_normal_map),
        PIPELINE_TEST(depth_falls_evenly_from_the_nearest_point_to_the_farthest),
        PIPELINE_TEST(ids_give_instances_hues_and_triangles_shades),
        PIPELINE_TEST(a_wireframe_marks_the_edges_of_visible_triangles_alone),
        PIPELINE_TEST(overdraw_runs_from_blue_for_one_layer_to_white_for_32),
        PIPELINE_TEST(inspection_ignores_exposure_and_changes_no_other_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
