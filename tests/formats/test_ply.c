/* PLY, in each of its encodings. */
#include <stdio.h>
#include <string.h>

#include "support/gltf_fixture.h"
#include "support/obj.h"

#define START "ply\nformat ascii 1.0\n"
#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define CORNERS "property list uchar int vertex_indices\n"
#define RGB(type) "property " type " red\nproperty " type " green\nproperty " type " blue\n"
#define TRIANGLE_HEADER START "element vertex 3\n" XYZ "element face 1\n" CORNERS "end_header\n"
#define SQUARE "0 0 0\n1 0 0\n1 1 0\n0 1 0\n"

static const double LINEAR_OF_51 = 0.0331048; /* sRGB's 0.2 */

static obj_load expect(const char *text, int warnings) {
    return obj_expect_path(scratch_text("model.ply", text), warnings);
}

static const float *position(const rs_mesh_data *mesh, size_t corner) {
    return obj_corner(mesh, mesh->positions, 3, corner);
}

/* ---- Encodings ------------------------------------------------------------------------------ */

typedef enum encoding { TEXT, LITTLE, BIG, ENCODINGS } encoding;

typedef struct type {
    const char *name;
    size_t size;
} type;

static const type uchar_type = {"uchar", 1}, int_type = {"int", 4}, float_type = {"float", 4};

static FILE *begin_file(encoding form, const char *line_end) {
    static const char *const names[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    FILE *file = fopen(scratch_path("written.ply"), "wb");
    assert_non_null(file);
    assert_true(fprintf(file, "ply%sformat %s 1.0%s", line_end, names[form], line_end) > 0);
    return file;
}

static obj_load finish_file(FILE *file) {
    assert_int_equal(fclose(file), 0);
    return obj_expect_path(scratch_path("written.ply"), 0);
}

static void put(FILE *file, encoding form, type as, int value) {
    if (form == TEXT) {
        (void)fprintf(file, "%d ", value);
        return;
    }
    uint64_t bits = (uint64_t)value;
    const bool real = as.name[0] == 'f' || as.name[0] == 'd';
    if (real && as.size == 4) memcpy(&bits, &(float){(float)value}, 4);
    if (real && as.size == 8) memcpy(&bits, &(double){value}, 8);
    for (size_t i = 0; i < as.size; i++)
        (void)fputc((int)(bits >> 8 * (form == BIG ? as.size - 1 - i : i) & 255), file);
}

static void put_record(FILE *file, encoding form, type as, const int *values, size_t count) {
    for (size_t i = 0; i < count; i++) put(file, form, as, values[i]);
    if (form == TEXT) (void)fputc('\n', file);
}

static void every_type_reads_alike_in_every_encoding_and_order(void **state) {
    (void)state;
    static const type types[] = {
        {"char", 1},  {"uchar", 1},  {"short", 2}, {"ushort", 2}, {"int", 4},     {"uint", 4},
        {"float", 4}, {"double", 8}, {"int8", 1},  {"uint8", 1},  {"int16", 2},   {"uint16", 2},
        {"int32", 4}, {"uint32", 4}, {"int64", 8}, {"uint64", 8}, {"float32", 4}, {"float64", 8}};
    for (size_t i = 0; i < ENCODINGS * RS_COUNT_OF(types); i++) {
        const encoding form = (encoding)(i % ENCODINGS);
        const type as = types[i / ENCODINGS];
        const char *name = as.name;
        const int far = name[0] == 'u' ? 200 : -100;
        FILE *file = begin_file(form, "\n");
        (void)fprintf(file,
                      "element extra 2\nproperty list %s %s junk\n"
                      "element face 1\nproperty %s flags\nproperty list %s %s vertex_index\n"
                      "element vertex 3\nproperty %s z\nproperty %s quality\nproperty %s X\n"
                      "property %s y\nend_header\n",
                      name, name, name, name, name, name, name, name, name);
        put_record(file, form, as, (int[]){2, 9, 9}, 3);
        put_record(file, form, as, (int[]){0}, 1);
        put_record(file, form, as, (int[]){9, 3, 2, 0, 1}, 5);
        put_record(file, form, as, (int[]){3, 9, 1, 2}, 4);
        put_record(file, form, as, (int[]){0, 9, far, 0}, 4);
        put_record(file, form, as, (int[]){6, 9, 4, 5}, 4);
        const rs_mesh_data *mesh = obj_mesh(finish_file(file), 0);
        assert_int_equal(mesh->triangle_count, 1);
        assert_xyz(position(mesh, 0), 4, 5, 6);
        assert_xyz(position(mesh, 1), 1, 2, 3);
        assert_xyz(position(mesh, 2), far, 0, 0);
    }
}

static void binary_data_may_start_with_a_line_feed_after_any_line_end(void **state) {
    (void)state;
    const char *const ends[] = {"\n", "\r\n", "\r"};
    for (size_t i = 0; i < RS_COUNT_OF(ends); i++) {
        const char *end = ends[i];
        FILE *file = begin_file(LITTLE, end);
        (void)fprintf(
            file,
            "element vertex 2%sproperty uchar x%sproperty uchar y%sproperty uchar z%send_header%s",
            end, end, end, end, end);
        put_record(file, LITTLE, uchar_type, (int[]){'\n', '\r', ' ', 0, 0, 0}, 6);
        const rs_mesh_data *mesh = obj_mesh(finish_file(file), 0);
        assert_xyz(position(mesh, 0), '\n', '\r', ' ');
    }
}

static void text_may_be_laid_out_in_any_way(void **state) {
    (void)state;
    const char *const texts[] = {
        TRIANGLE_HEADER "0 0 0\n1.5 0 0\n0 1 0\n3 0 1 2",
        TRIANGLE_HEADER "\n0\t0 0 \r\n\r\n 15e-1 0 0\r0 +1 0\n3 0 1 2\n\n\x1a",
        TRIANGLE_HEADER "0 0 0 1,5 0 0 0\n1 0 3\n0\n1\n2\n",
        "\xef\xbb\xbfPLY\nFORMAT ASCII 1.0\nMade by a scanner\ncomment end_header\nobj_info a\n"
        "element vertex 3\n" XYZ "element edge 0\nelement face 1\n" CORNERS
        "end_header \n0 0 0\n1.5 0 0\n0 1 0\n3 0 1 2\n"};
    for (size_t i = 0; i < RS_COUNT_OF(texts); i++) {
        const obj_load load = expect(texts[i], 0);
        const rs_mesh_data *mesh = obj_mesh(load, 0);
        assert_xyz(position(mesh, 1), 1.5, 0, 0);
        assert_xyz(obj_corner(mesh, mesh->normals, 3, 0), 0, 0, 1);
        assert_true(obj_material(load, 0)->two_sided);
    }
}

/* Long enough for several threads. The one quad, if any, comes after a chunk of triangles. */
static void a_long_file_keeps_its_order(void **state) {
    (void)state;
    enum { FACES = 40000, LATE = 35000 };
    for (int i = 0; i < 2 * ENCODINGS; i++) {
        const encoding form = (encoding)(i % ENCODINGS);
        const int quad = i < ENCODINGS ? LATE : FACES;
        FILE *file = begin_file(form, "\n");
        (void)fprintf(file, "element vertex %d\n" XYZ "element face %d\n" CORNERS "end_header\n",
                      FACES + 3, FACES);
        for (int j = 0; j < FACES + 3; j++)
            put_record(file, form, float_type, (int[]){j, j % 2, 0}, 3);
        for (int j = 0; j < FACES; j++) {
            put(file, form, uchar_type, j == quad ? 4 : 3);
            put_record(file, form, int_type, (int[]){j, j + 1, j + 3, j + 2}, j == quad ? 4 : 3);
        }
        const rs_mesh_data *mesh = obj_mesh(finish_file(file), 0);
        assert_int_equal(mesh->triangle_count, FACES + (quad < FACES));
        for (int j = 0; j < FACES; j++)
            if (j != quad) assert_xyz(position(mesh, 3 * (size_t)(j + (j > quad))), j, j % 2, 0);
    }
}

/* ---- Geometry ------------------------------------------------------------------------------- */

/* Twice the area, counted positive for a triangle that faces +Z. */
static double facing_area(const rs_mesh_data *mesh, size_t triangle) {
    const float *a = position(mesh, 3 * triangle), *b = position(mesh, 3 * triangle + 1),
                *c = position(mesh, 3 * triangle + 2);
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

static void a_concave_face_keeps_its_notch(void **state) {
    (void)state;
    const rs_mesh_data *mesh =
        obj_mesh(expect(START "element vertex 4\n" XYZ "element face 1\n" CORNERS
                              "end_header\n0 0 0\n2 1 0\n4 0 0\n2 3 0\n4 0 1 2 3\n",
                        0),
                 0);
    assert_int_equal(mesh->triangle_count, 2);
    for (size_t i = 0; i < 2; i++) assert_near(facing_area(mesh, i), 4, 0);
}

static void strips_restart_and_keep_their_winding(void **state) {
    (void)state;
    const rs_mesh_data *mesh = obj_mesh(
        expect(START
               "element vertex 4\n" XYZ
               "element tristrips 1\nproperty list int int vertex_indices\nend_header\n" SQUARE
               "9 0 1 3 2 -1 0 1 2 2\n",
               0),
        0);
    assert_int_equal(mesh->triangle_count, 3);
    for (size_t i = 0; i < 3; i++) assert_near(facing_area(mesh, i), 1, 0);
}

static void vertices_alone_are_points_and_edges_are_lines(void **state) {
    (void)state;
    const rs_mesh_data *mesh =
        obj_mesh(expect(START "element vertex 2\n" XYZ
                              "property float normal_x\nproperty float normal_y\nproperty float "
                              "normal_z\nelement face 0\nend_header\n0 0 0 0 3 4\n1 2 3 1 0 0\n",
                        0),
                 0);
    assert_int_equal(mesh->topology, RS_POINTS);
    assert_int_equal(mesh->triangle_count, 2);
    assert_xyz(mesh->normals, 0, 0.6, 0.8);

    mesh = obj_mesh(
        expect(START
               "element vertex 4\n" XYZ
               "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n" SQUARE
               "0 2\n",
               0),
        0);
    assert_int_equal(mesh->topology, RS_LINES);
    assert_xyz(position(mesh, 1), 1, 1, 0);
}

static void an_undefined_face_takes_its_colour_with_it(void **state) {
    (void)state;
    const obj_load load =
        expect(START "element vertex 5\n" XYZ "element face 2\n" CORNERS RGB(
                   "uchar") "end_header\n" SQUARE "nan 0 0\n3 0 1 4 255 0 0\n3 0 1 2 0 255 0\n",
               1);
    assert_contains(load.last_warning.message, "dropped 1 triangle with a NaN");
    const rs_mesh_data *mesh = obj_mesh(load, 0);
    assert_int_equal(mesh->triangle_count, 1);
    assert_xyz(obj_corner(mesh, mesh->colors, 4, 0), 0, 1, 0);
}

static void map_coordinates_keep_their_millimetres(void **state) {
    (void)state;
    const obj_load load =
        expect(TRIANGLE_HEADER
               "500000.001 5400000 0\n500000.003 5400000 0\n500000.001 5400000.001 0\n3 0 1 2\n",
               0);
    const double *origin = obj_mesh(load, 0)->origin;
    const float *corner = position(obj_mesh(load, 0), 2);
    assert_near(origin[0] + corner[0], 500000.001, 1e-7);
    assert_near(origin[1] + corner[1], 5400000.001, 1e-7);
}

/* ---- Colours and textures ------------------------------------------------------------------- */

static void vertex_colours_are_srgb_under_any_name_and_range(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {RGB("uchar") "property uchar alpha\n", "255 51 0 0"},
        {RGB("float"), "1 0.2 0"},
        {RGB("double"), "255 51 0"},
        {RGB("ushort"), "65535 13107 0"},
        {RGB("int"), "255 51 0"},
        {"property uchar b\nproperty uchar g\nproperty uchar r\n", "0 51 255"},
        {"property uchar diffuse_red\nproperty uchar diffuse_green\nproperty uchar diffuse_blue\n",
         "255 51 0"},
        {"property uint rgba\n", "4294914816"},
        {"property float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2\n",
         "9 -1.0634723 -9"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        char text[512];
        (void)snprintf(text, sizeof text, START "element vertex 1\n" XYZ "%send_header\n0 0 0 %s\n",
                       cases[i][0], cases[i][1]);
        const obj_load load = expect(text, 0);
        assert_xyz(obj_mesh(load, 0)->colors, 1, LINEAR_OF_51, 0);
        assert_near(obj_mesh(load, 0)->colors[3], 1, 0);
        assert_xyz(obj_material(load, 0)->base_color, 1, 1, 1);
    }
}

static void face_colours_do_not_bleed_through_shared_vertices(void **state) {
    (void)state;
    const rs_mesh_data *mesh =
        obj_mesh(expect(START "element vertex 4\n" XYZ "element face 2\n" CORNERS RGB(
                            "uchar") "end_header\n" SQUARE "3 0 1 2 255 0 0\n3 0 2 3 0 0 255\n",
                        0),
                 0);
    for (size_t i = 0; i < 6; i++)
        assert_xyz(obj_corner(mesh, mesh->colors, 4, i), i < 3, 0, i >= 3);
}

static const uint8_t *first_texel(obj_load load, size_t instance) {
    const rs_image image = obj_material(load, instance)->textures[RS_SLOT_BASE_COLOR].image;
    assert_true(image.id);
    return load.scene->images.items[image.id - 1].texels;
}

static void each_face_has_its_own_coordinates_and_texture(void **state) {
    (void)state;
    static const uint8_t red[] = {0, 0, 2, [12] = 1, 0, 1, 0, 24, 0, 0, 0, 255},
                         blue[] = {0, 0, 2, [12] = 1, 0, 1, 0, 24, 0, 255, 0, 0};
    scratch_file("maps/red one.tga", red, sizeof red);
    scratch_file("blue.tga", blue, sizeof blue);
    const obj_load load = expect(
        START "comment TextureFile Maps\\Red One.tga\ncomment TextureFile blue.tga\n"
              "element vertex 4\n" XYZ "element face 2\n" CORNERS
              "property list uchar float texcoord\nproperty int texnumber\nend_header\n" SQUARE
              "3 0 1 2 6 0.5 0.25 1 0 1 1 1\n3 0 2 3 6 0.75 1 1 1 0 1 0\n",
        0);
    assert_memory_equal(first_texel(load, 0), "\xff\0\0", 3);
    assert_memory_equal(first_texel(load, 1), "\0\0\xff", 3);
    const rs_mesh_data *first = obj_mesh(load, 0), *second = obj_mesh(load, 1);
    assert_floats(obj_corner(first, first->uvs[0], 2, 0), (float[]){0.75F, 0}, 2);
    assert_floats(obj_corner(second, second->uvs[0], 2, 0), (float[]){0.5F, 0.75F}, 2);
}

static void a_missing_texture_is_a_warning(void **state) {
    (void)state;
    const obj_load load =
        expect(START "comment TextureFile absent.png\nelement vertex 3\n" XYZ
                     "property float s\nproperty float t\nelement face 1\n" CORNERS
                     "end_header\n0 0 0 0.5 0.25\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n",
               1);
    assert_contains(load.last_warning.message, "absent.png");
    assert_floats(obj_mesh(load, 0)->uvs[0], (float[]){0.5F, 0.75F}, 2);
}

/* ---- Errors --------------------------------------------------------------------------------- */

static void errors_give_the_place_the_value_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"solid a\n", "line 1: the file starts with \"solid\"", "another kind"},
        {"ply\nformat binary 1.0\nend_header\n", "line 2: the format is \"binary\"", "must be"},
        {START "element vertex -1\nend_header\n", "line 3: element \"vertex\" has the count \"-1\"",
         "whole number"},
        {START "element vertex 1\nproperty real x\nend_header\n", "line 4: \"real\"",
         "not a PLY type"},
        {START "element vertex 1\n" XYZ "0 0 0\n\n", "line 7", "\"end_header\" is missing"},
        {START "element vertex 0\n" XYZ "end_header\n", "no geometry", "nothing selected"},
        {START "element vertex 1\nproperty float x\nend_header\n0\n", "line 3", "x, y and z"},
        {START "element vertex 900\n" XYZ "end_header\n0 0 0\n", "line 3: the header promises 900",
         "cut off"},
        {TRIANGLE_HEADER "0 0 0\n1 O 0\n0 1 0\n3 0 1 2\n", "line 11: vertex 2 of 3 has \"O\"",
         "not a number"},
        {TRIANGLE_HEADER "0 0 0\n1 0 0\n0 1 0\n3 1 2 3\n", "line 13: face 1 of 1 uses index 3",
         "counts from 0"},
        {TRIANGLE_HEADER "0 0 0\n1 0 0\n0 1 0\n3 0 1 -1\n", "line 13: face 1 of 1 uses index -1",
         "damaged"},
        {TRIANGLE_HEADER "0 0 0\n1 0 0\n0 1 0\n3 0 1", "line 13: face 1 of 1 is incomplete",
         "cut off"},
        {"ply\nformat binary_big_endian 1.0\nelement vertex 1\n" XYZ "element face 1\n" CORNERS
         "end_header\nxxxxyyyyzzzz\3aaaabbbbcccc",
         "byte 178: face 1 of 1 uses index 1633771873", "damaged"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        for (size_t part = 1; part < 3; part++)
            assert_load_fails(scratch_text("bad.ply", cases[i][0]), cases[i][part]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_reads_alike_in_every_encoding_and_order),
        cmocka_unit_test(binary_data_may_start_with_a_line_feed_after_any_line_end),
        cmocka_unit_test(text_may_be_laid_out_in_any_way),
        cmocka_unit_test(a_long_file_keeps_its_order),
        cmocka_unit_test(a_concave_face_keeps_its_notch),
        cmocka_unit_test(strips_restart_and_keep_their_winding),
        cmocka_unit_test(vertices_alone_are_points_and_edges_are_lines),
        cmocka_unit_test(an_undefined_face_takes_its_colour_with_it),
        cmocka_unit_test(map_coordinates_keep_their_millimetres),
        cmocka_unit_test(vertex_colours_are_srgb_under_any_name_and_range),
        cmocka_unit_test(face_colours_do_not_bleed_through_shared_vertices),
        cmocka_unit_test(each_face_has_its_own_coordinates_and_texture),
        cmocka_unit_test(a_missing_texture_is_a_warning),
        cmocka_unit_test(errors_give_the_place_the_value_and_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, obj_tear_down);
}
