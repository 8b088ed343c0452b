/* XYZ, PTS, PCD, LAS and LAZ. */
#include <stdio.h>
#include <string.h>

#include "support/gltf_fixture.h"
#include "support/obj.h"
#include "support/samples.h"

#define EACH(more) "0 0 0 " more "\n1.5 0 0 " more "\n0 1 -2 " more "\n"
#define POINTS EACH("")
#define PCD(fields, sizes, types, data)                                                            \
    "FIELDS " fields "\nSIZE " sizes "\nTYPE " types "\nWIDTH 3\nHEIGHT 1\nDATA " data "\n"

static const double LINEAR_0_2 = 0.033105; /* of sRGB's 0.2, or 51 */

static void assert_point(const rs_mesh_data *mesh, size_t point, double x, double y, double z) {
    const double expected[] = {x, y, z};
    const float *position = obj_corner(mesh, mesh->positions, 3, 3 * point);
    for (int axis = 0; axis < 3; axis++)
        assert_near(mesh->origin[axis] + position[axis], expected[axis], 1e-6);
}

static const rs_mesh_data *load_cloud(const char *path, size_t count, int warnings) {
    const rs_mesh_data *mesh = obj_mesh(obj_expect_path(path, warnings), 0);
    assert_int_equal(mesh->topology, RS_POINTS);
    assert_int_equal(mesh->triangle_count, count);
    return mesh;
}

/* The text holds POINTS. */
static const rs_mesh_data *expect(const char *name, const char *text, int warnings) {
    const rs_mesh_data *mesh = load_cloud(scratch_text(name, text), 3, warnings);
    assert_point(mesh, 0, 0, 0, 0);
    assert_point(mesh, 1, 1.5, 0, 0);
    assert_point(mesh, 2, 0, 1, -2);
    return mesh;
}

/* ---- Text ----------------------------------------------------------------------------------- */

static void every_spelling_gives_the_same_points(void **state) {
    (void)state;
    static const char *const texts[] = {
        POINTS,
        "3\n" POINTS,
        "1\n0 0 0\n2\n1.5 0 0\n0 1 -2",
        "\xef\xbb\xbf# a scan\r\n\r\n0\t0\t0\r\n  1,5  0 0 # 7\r\n0 1 -2e0\r\n\r\n",
        "0,0,0\n1.5,0,0 # 1,2\n0,1,-2\n,,\n",
        "0, 0, 0\n1.5, 0, 0\n0, 1, -2\n",
        "0;0;0\n1,5;0;0\n0;1;-2\n",
        "Survey of 12 May\n\"X\",\"Y\",\"Z\"\n\"0\",\"0\",\"0\"\n1.5,0,0\n0,1,-2\n",
        "id,Northing (m),Easting (m),Elevation (m),code\nA,0,0,0,a\nB,0,1.5,0,b\nC,1,0,-2,c\n",
        "x y z\n0 0 0\nx y z\n1.5 0 0\n0 1 -2\n",
        EACH("0.25"),
        EACH("0 0 0")};
    for (size_t i = 0; i < RS_COUNT_OF(texts); i++) {
        const rs_mesh_data *mesh = expect("a.XYZ", texts[i], 0);
        assert_null(mesh->colors);
        assert_null(mesh->normals);
    }
}

static void colours_and_normals_are_found_by_name_or_by_value(void **state) {
    (void)state;
    static const struct {
        const char *name, *text;
        bool has_normals;
    } cases[] = {
        {"a.xyz", EACH("255 51 0"), false},
        {"a.xyz", EACH("255 51 0 255"), false},
        {"a.xyz", EACH("65535 13107 0"), false},
        {"a.xyz", EACH("0.37 255 51 0"), false},
        {"a.xyz", EACH("255 51 0 0 0.6 0.8"), true},
        {"a.xyz", EACH("0 0.6 0.8 255 51 0"), true},
        {"a.xyz", "//X Y Z B G R\n" EACH("0 51 255"), false},
        {"a.xyzrgb", EACH("1 0.2 0"), false},
        {"a.pts", "3\n" EACH("-2047 255 51 0"), false},
        {"a.pts", "3\n" EACH("17 255 51 0"), false},
        {"a.pcd", PCD("x y z rgb", "4 4 4 4", "F F F U", "ascii") EACH("16724736"), false},
        {"a.pcd", PCD("x y z rgb", "4 4 4 4", "F F F F", "ascii") EACH("2.34363469e-38"), false},
        {"a.pcd",
         PCD("x y z normal_x normal_y normal_z rgba", "4 4 4 4 4 4 4", "F F F F F F U", "ascii")
             EACH("0 3 4 4294914816"),
         true}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        const rs_mesh_data *mesh = expect(cases[i].name, cases[i].text, 0);
        assert_non_null(mesh->colors);
        assert_xyz(mesh->colors + 8, 1, LINEAR_0_2, 0);
        assert_int_equal(mesh->normals != NULL, cases[i].has_normals);
        if (mesh->normals) assert_xyz(mesh->normals + 6, 0, 0.6, 0.8);
    }
    assert_null(expect("a.xyz", EACH("17 255 51 0"), 1)->colors);
}

static void map_coordinates_keep_their_millimetres_beside_a_missing_point(void **state) {
    (void)state;
    const char *text = "500000.001 5000000.002 9\n0 0 0\n500000.003 5000000.005 9\nnan nan nan\n";
    const rs_mesh_data *mesh = load_cloud(scratch_text("a.xyz", text), 3, 1);
    assert_point(mesh, 0, 500000.001, 5000000.002, 9);
    assert_point(mesh, 2, 500000.003, 5000000.005, 9);
    (void)load_cloud(scratch_text("a.xyz", "1,2,3\n1.#QNAN,2,3\n"), 1, 1);
}

static void a_long_text_keeps_its_order_and_its_line_numbers(void **state) {
    (void)state;
    enum { COUNT = 60000 };
    const char *path = scratch_text("long.pts", "60000\n");
    FILE *file = fopen(path, "a");
    assert_non_null(file);
    for (int i = 0; i < COUNT; i++) assert_true(fprintf(file, "%d %d 0.5\r\n", i, i % 9) > 0);
    assert_int_equal(fflush(file), 0);
    const rs_mesh_data *mesh = load_cloud(path, COUNT, 0);
    for (int i = 0; i < COUNT; i++) assert_point(mesh, (size_t)i, i, i % 9, 0.5);
    assert_true(fputs("1 2 x\n", file) >= 0);
    assert_int_equal(fclose(file), 0);
    assert_load_fails(path, "line 60002: column 3 is \"x\"");
}

static void errors_in_text_give_the_cause(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"a.xyz", "Only words.\n", "no geometry"},
        {"a.xyz", POINTS "1 2", "line 4: there are only 2 of the 3 values"},
        {"a.xyz", POINTS "1 2 3 4\n", "line 4: there are more than the 3 values"},
        {"a.xyz", "0,0,0\n#DIV/0!,1,2\n", "line 2: column 1 is \"#DIV/0!\""},
        {"a.xyz", "2\nwater\nO 0 0 0\nH 1 0 0\n", "Molecules"},
        {"a.xyz", "id,a,b,c\n1,0,0,0\n", "name them x, y and z"},
        {"a.pts", "4\n" POINTS, "promises 4 points, but holds only 3"},
        {"a.pcd", POINTS, "no FIELDS line"},
        {"a.pcd", PCD("x y", "4 4", "F F", "ascii"), "lacks one of x, y and z"},
        {"a.pcd", PCD("x y z", "4 4 3", "F F F", "ascii"), "no TYPE F of SIZE 3"},
        {"a.pcd", PCD("x y z", "4 4 4", "F F F", "zipped"), "line 6: DATA has \"zipped\""},
        {"a.las", "~VERSION INFORMATION\n", "Well logs"},
        {"a.e57", "ASTM-E57", "convert it"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        assert_load_fails(scratch_text(cases[i][0], cases[i][1]), cases[i][2]);
}

/* ---- Binary --------------------------------------------------------------------------------- */

/* As generate_points.py describes it. */
static void assert_is_generated_cloud(const char *path, size_t count) {
    const rs_mesh_data *mesh = load_cloud(path, count, 0);
    for (size_t i = 0; i < count; i++) {
        const size_t row = i / 1000;
        assert_point(mesh, i, 5e5 + (double)(i % 1000) / 1e3, 5e6 + (double)row / 1e3,
                     100 + (double)(i % 7) / 1e3);
        const double blue = (double)(i % 256) / 255;
        assert_xyz(mesh->colors + 4 * i, 1, LINEAR_0_2,
                   blue <= 0.04045 ? blue / 12.92 : pow((blue + 0.055) / 1.055, 2.4));
    }
}

static void pcd_and_las_of_other_programs_are_read(void **state) {
    (void)state;
    assert_is_generated_cloud(sample_path("binary.pcd"), 8);
    assert_is_generated_cloud(sample_path("packed.pcd"), 8);
    assert_is_generated_cloud(sample_path("format7.las"), 8);
}

static void laz_of_another_program_is_read(void **state) {
    (void)state;
    if (!rs_can_load("a.laz")) {
        assert_load_fails(sample_path("format7.laz"), "needs LASzip");
        skip();
    }
    assert_is_generated_cloud(sample_path("format3.laz"), 8);
    assert_is_generated_cloud(sample_path("format7.laz"), 8);
    assert_is_generated_cloud("tests/data/chunks.laz", 210000);
}

static void pcd_fields_have_any_type_count_and_padding(void **state) {
    (void)state;
    static const char file[] = "FIELDS _ z x bins y\nSIZE 1 1 2 2 4\nTYPE U I I U U\n"
                               "COUNT 3 1 1 2 1\nPOINTS 1\nDATA binary\n"
                               "\n\n\n\xfe\x00\x80....\x01\x01\0\0";
    assert_point(load_cloud(scratch_file("a.pcd", file, sizeof file), 1, 0), 0, -32768, 257, -2);
}

/* Of the specification's point formats, in bytes. */
static const uint8_t RECORD_SIZES[] = {20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
static const uint8_t COLOR_OFFSETS[] = {0, 0, 20, 28, 0, 28, 0, 30, 30, 0, 30};

/* Two points, each with five extra bytes, and a gap before them. */
static const char *write_las(uint8_t minor, uint8_t format, uint16_t white, uint8_t promised) {
    enum { FIRST_POINT = 400 };
    const uint16_t header_size = minor < 3 ? 227 : minor == 3 ? 235 : 375, first = FIRST_POINT;
    const size_t size = RECORD_SIZES[format] + 5U;
    uint8_t file[600] = {'L', 'A', 'S', 'F', [24] = 1, minor, [104] = format, (uint8_t)size};
    memcpy(file + 94, &header_size, sizeof header_size);
    memcpy(file + 96, &first, sizeof first);
    file[minor == 4 ? 247 : 107] = promised;
    memcpy(file + 131, (double[]){0.001, 0.01, 0.25, 4e5, -6e6, 10}, sizeof(double[6]));
    uint8_t *second = file + FIRST_POINT + size;
    memcpy(second, (int32_t[]){1, -3, 2}, sizeof(int32_t[3]));
    if (COLOR_OFFSETS[format])
        memcpy(second + COLOR_OFFSETS[format], (uint16_t[]){white, white / 5, 0},
               sizeof(uint16_t[3]));
    return scratch_file("a.las", file, FIRST_POINT + 2 * size);
}

static void every_version_and_point_format_of_las_is_read(void **state) {
    (void)state;
    static const uint8_t last_formats[] = {1, 1, 3, 5, 10};
    for (uint8_t minor = 0; minor <= 4; minor++) {
        for (uint8_t format = 0; format <= last_formats[minor]; format++) {
            const rs_mesh_data *mesh = load_cloud(write_las(minor, format, 65535, 2), 2, 0);
            assert_point(mesh, 0, 4e5, -6e6, 10);
            assert_point(mesh, 1, 400000.001, -6000000.03, 10.5);
            assert_int_equal(mesh->colors != NULL, COLOR_OFFSETS[format] != 0);
            if (mesh->colors) assert_xyz(mesh->colors + 4, 1, LINEAR_0_2, 0);
        }
    }
}

static void las_may_have_byte_colours_no_colours_or_no_count(void **state) {
    (void)state;
    const rs_mesh_data *mesh = load_cloud(write_las(2, 2, 255, 2), 2, 0);
    assert_xyz(mesh->colors + 4, 1, LINEAR_0_2, 0);
    assert_null(load_cloud(write_las(2, 2, 0, 2), 2, 0)->colors);
    (void)load_cloud(write_las(2, 2, 255, 0), 2, 1);
    assert_load_fails(write_las(4, 6, 0, 3), "promises 3 points, but the file holds only 2");
    assert_load_fails(write_las(5, 6, 0, 2), "LAS 1.5");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_points),
        cmocka_unit_test(colours_and_normals_are_found_by_name_or_by_value),
        cmocka_unit_test(map_coordinates_keep_their_millimetres_beside_a_missing_point),
        cmocka_unit_test(a_long_text_keeps_its_order_and_its_line_numbers),
        cmocka_unit_test(errors_in_text_give_the_cause),
        cmocka_unit_test(pcd_and_las_of_other_programs_are_read),
        cmocka_unit_test(laz_of_another_program_is_read),
        cmocka_unit_test(pcd_fields_have_any_type_count_and_padding),
        cmocka_unit_test(every_version_and_point_format_of_las_is_read),
        cmocka_unit_test(las_may_have_byte_colours_no_colours_or_no_count),
    };
    return cmocka_run_group_tests(tests, NULL, obj_tear_down);
}
