/* OFF. */
#include <stdio.h>
#include <string.h>

#include "support/gltf_fixture.h"
#include "support/obj.h"

#define VERTICES "0 0 0\n1.5 0 0\n0 1 0\n"
#define FACE "3 0 1 2\n"
#define EACH(more) "3 1 0\n0 0 0 " more "\n1.5 0 0 " more "\n0 1 0 " more "\n" FACE

static const double LINEAR_0_2 = 0.033105; /* of sRGB's 0.2, or 51 */

static obj_load expect(const char *text) {
    return obj_expect_path(scratch_text("model.OFF", text), 0);
}

static const float *color_of(obj_load load, size_t instance, size_t corner) {
    const rs_mesh_data *mesh = obj_mesh(load, instance);
    assert_non_null(mesh->colors);
    assert_xyz(obj_material(load, instance)->base_color, 1, 1, 1);
    return obj_corner(mesh, mesh->colors, 4, corner);
}

static void every_spelling_gives_the_same_triangle(void **state) {
    (void)state;
    static const char *const texts[] = {"OFF\n3 1 0\n" VERTICES FACE,
                                        "OFF3 1 0\n" VERTICES FACE,
                                        "OFF 3 1\n" VERTICES "3 0 1 2",
                                        "3 1 3\n" VERTICES FACE "0 1\n1 2\n2 0\n",
                                        "\xef\xbb\xbf# first\r\noff # 9 9\r\n\r\n3 1 0\r\n0 0 "
                                        "0\r\n# 5\r\n1,5 0 0#x\r0 1 0\r\n" FACE,
                                        "OFF\n3 1 0\n" VERTICES "3.0e+00 0.0e+00 1.0e+00 2.0e+00\n",
                                        "4OFF\n3 1 0\n0 0 0 1\n3 0 0 2\n0 4 0 4\n" FACE,
                                        "nOFF\n2\n3 1 0\n0 0\n1.5 0\n0 1\n" FACE,
                                        "4nOFF 2\n3 1 0\n0 0 1\n3 0 2\n0 1 1\n" FACE,
                                        "STOFF\n" EACH("0.5 0.5"),
                                        "NOFF\n" EACH("0 0 0")};
    for (size_t i = 0; i < RS_COUNT_OF(texts); i++) {
        const obj_load load = expect(texts[i]);
        const rs_mesh_data *mesh = obj_mesh(load, 0);
        assert_int_equal(mesh->triangle_count, 1);
        assert_xyz(obj_corner(mesh, mesh->positions, 3, 1), 1.5, 0, 0);
        assert_xyz(obj_corner(mesh, mesh->positions, 3, 2), 0, 1, 0);
        assert_xyz(mesh->normals, 0, 0, 1);
        assert_null(mesh->colors);
        assert_true(obj_material(load, 0)->two_sided);
    }
}

static void vertex_colours_read_the_same_in_any_range_and_order(void **state) {
    (void)state;
    static const char *const texts[] = {"COFF\n" EACH("255 51 0"),
                                        "COFF\n" EACH("255.0 51.0 0.0 255.0"),
                                        "COFF\n" EACH("1 0.2 0 1"),
                                        "STCOFF\n" EACH("1 0.2 0 0.5 0.5"),
                                        "CNOFF\n" EACH("0 1 0 1 0.2 0 1"),
                                        "STCNOFF\n" EACH("0 1 0 255 51 0 255 0.5 0.5"),
                                        "NCOFF\n" EACH("0 1 0 255 51 0 255"),  /* Open3D */
                                        "NCOFF\n" EACH("255 51 0 255 0 6 0")}; /* MeshLab */
    for (size_t i = 0; i < RS_COUNT_OF(texts); i++) {
        const obj_load load = expect(texts[i]);
        assert_xyz(color_of(load, 0, 2), 1, LINEAR_0_2, 0);
        if (strchr(texts[i], 'N')) assert_xyz(obj_mesh(load, 0)->normals, 0, 1, 0);
    }
}

static void each_face_has_its_own_colour_or_the_default(void **state) {
    (void)state;
    const obj_load load = expect("OFF\n4 5 0\n" VERTICES "1 1 0\n" FACE "4 0 1 3 2 255 51 0\n"
                                 "3 0 1 2 0.0 0.2 1.0 0.5\n3 0 1 2 0 0 1\n" FACE);
    assert_floats(color_of(load, 0, 0), rs_default_material().base_color, 3);
    assert_xyz(color_of(load, 0, 8), 1, LINEAR_0_2, 0);
    assert_xyz(color_of(load, 0, 9), 0, LINEAR_0_2, 1);
    assert_xyz(color_of(load, 0, 12), 0, 0, 1 / 255.0 / 12.92);
    assert_floats(color_of(load, 0, 15), rs_default_material().base_color, 3);
    assert_xyz(color_of(expect("OFF\n3 1 0\n" VERTICES "3 0 1 2 1 0 0\n"), 0, 0), 1, 0, 0);
}

static void polygons_lines_and_points_are_an_instance_each(void **state) {
    (void)state;
    const obj_load load = expect("OFF\n3 3 0\n" VERTICES "1 1 0 0 255\n2 0 2\n" FACE);
    assert_int_equal(load.scene->instances.count, 3);
    for (size_t i = 0; i < 3; i++) assert_int_equal(obj_mesh(load, i)->topology, i);
    assert_xyz(color_of(load, 2, 0), 0, 0, 1);

    const rs_mesh_data *cloud = obj_mesh(expect("OFF\n3 0 0\n" VERTICES), 0);
    assert_int_equal(cloud->topology, RS_POINTS);
    assert_int_equal(cloud->triangle_count, 3);
}

static void a_large_concave_face_keeps_its_area(void **state) {
    (void)state;
    enum { CORNERS = 100 };
    char text[8192] = "OFF\n100 1 0\n", *end = strchr(text, 0);
    for (int i = 0; i < CORNERS; i++) {
        const double radius = 1 + i % 2, angle = 2 * M_PI * i / CORNERS;
        end += snprintf(end, 40, "%.8f %.8f 0\n", radius * cos(angle), radius * sin(angle));
    }
    for (int i = -1; i < CORNERS; i++)
        end += snprintf(end, 8, "%d%c", i < 0 ? CORNERS : i, i % 20 == 19 ? '\n' : ' ');
    const rs_mesh_data *mesh = obj_mesh(expect(text), 0);
    assert_int_equal(mesh->triangle_count, CORNERS - 2);
    double area = 0;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i += 3) {
        const float *a = obj_corner(mesh, mesh->positions, 3, i);
        const float *b = obj_corner(mesh, mesh->positions, 3, i + 1);
        const float *c = obj_corner(mesh, mesh->positions, 3, i + 2);
        area += fabsf((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
    }
    assert_near(area, CORNERS * sin(2 * M_PI / CORNERS), 1e-4);
}

static void errors_give_the_line_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"These are only words.\n", "line 1: expected the number of vertices, but found \"These\""},
        {"OFF BINARY\n", "line 1: binary OFF"},
        {"nOFF\n5\n", "line 2: vertices have 5 dimensions"},
        {"OFF\n3 1 0\n0 0 0\n1 x 0\n", "line 4: expected a number, but found \"x\""},
        {"OFF\n3 1 0\n0 0 0\n1 0\n", "line 4: expected a number, but the line ends"},
        {"OFF\n3 2 0\n" VERTICES FACE, "ends before face 2 of 2"},
        {"OFF\n3 1 0\n" VERTICES "3 1 2 3\n", "line 6: index 3 is out of range"},
        {"OFF\n3 1 0\n" VERTICES "3 0 1 -2\n", "line 6: expected a vertex index"},
        {"OFF\n3 1 0\n" VERTICES FACE FACE, "line 7: more follows"},
        {"OFF\n0 0 0\n", "no geometry"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        assert_load_fails(scratch_text("bad.off", cases[i][0]), cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_triangle),
        cmocka_unit_test(vertex_colours_read_the_same_in_any_range_and_order),
        cmocka_unit_test(each_face_has_its_own_colour_or_the_default),
        cmocka_unit_test(polygons_lines_and_points_are_an_instance_each),
        cmocka_unit_test(a_large_concave_face_keeps_its_area),
        cmocka_unit_test(errors_give_the_line_and_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, obj_tear_down);
}
