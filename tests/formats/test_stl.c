/* STL, binary and text. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/gltf_fixture.h"
#include "support/obj.h"

#define LOOP "outer loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 1 0\nendloop\n"
#define FACET "facet normal 0 0 1\n" LOOP "endfacet\n"

typedef struct facet {
    float corners[3][3];
} facet;

static const facet flat = {{{0, 0, 0}, {1.5F, 0, 0}, {0, 1, 0}}};

/* Its normals are zero, and its header starts as a text file does. */
static const char *write_binary(const facet *facets, size_t count, uint32_t stated, size_t spare) {
    const size_t size = 84 + 50 * count + spare;
    char *bytes = calloc(size, 1);
    assert_non_null(bytes);
    (void)snprintf(bytes, 81, "%-80s", "solid part\nfacet normal");
    memcpy(bytes + 80, &stated, sizeof stated);
    for (size_t i = 0; i < count; i++) memcpy(bytes + 84 + 50 * i + 12, &facets[i], sizeof *facets);
    const char *path = scratch_file("binary.STL", bytes, size);
    free(bytes);
    return path;
}

static const char *write_text(const facet *facets, size_t count) {
    const char *path = scratch_path("text.stl");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs("solid\n", file) >= 0);
    for (size_t i = 0; i < count; i++) {
        assert_true(fputs("facet normal 0 0 0\nouter loop\n", file) >= 0);
        for (size_t j = 0; j < 3; j++) {
            const float *p = facets[i].corners[j];
            assert_true(fprintf(file, "vertex %.9g %.9g %.9g\n", p[0], p[1], p[2]) > 0);
        }
        assert_true(fputs("endloop\nendfacet\n", file) >= 0);
    }
    assert_true(fputs("endsolid\n", file) >= 0);
    assert_int_equal(fclose(file), 0);
    return path;
}

static obj_load expect_flat(const char *path, int warnings) {
    const obj_load load = obj_expect_path(path, warnings);
    const rs_mesh_data *mesh = obj_mesh(load, 0);
    assert_int_equal(mesh->triangle_count, 1);
    assert_xyz(obj_corner(mesh, mesh->positions, 3, 1), 1.5, 0, 0);
    assert_xyz(obj_corner(mesh, mesh->normals, 3, 1), 0, 0, 1);
    assert_true(obj_material(load, 0)->two_sided);
    return load;
}

static void every_spelling_of_text_gives_the_same_triangle(void **state) {
    (void)state;
    const char *const texts[] = {
        "solid\n" FACET "endsolid",
        "\xef\xbb\xbf\n solid a b\r\nfacet normal -1.#IND nan 0\r" LOOP "endfacet\r\nendsolid c\n",
        "SOLID A\nCOLOR 1 0 0\nFACET NORMAL 0 0 -1\nOUTER LOOP\nVERTEX 0 0 0\nVERTEX 1,5E+000 0 "
        "0\nVERTEX 0 1 0\nEND LOOP\nEND FACET\nEND SOLID\n",
        "solid a facet normal 0 0 1 outer loop vertex 0 0 0 vertex 1.5 0 0 vertex 0 1 0 endloop "
        "endfacet endsolid a"};
    for (size_t i = 0; i < RS_COUNT_OF(texts); i++) expect_flat(scratch_text("a.stl", texts[i]), 0);
    assert_contains(expect_flat(scratch_text("a.stl", "solid\n" FACET), 1).last_warning.message,
                    "cut off");
}

static void binary_is_known_whatever_its_header_and_padding(void **state) {
    (void)state;
    expect_flat(write_binary(&flat, 1, 1, 0), 0);
    expect_flat(write_binary(&flat, 1, 1, 2), 0);
    assert_contains(expect_flat(write_binary(&flat, 1, 0, 0), 1).last_warning.message,
                    "all are read");
    assert_contains(expect_flat(write_binary(&flat, 1, 1, 50), 1).last_warning.message, "ignored");
}

static void facets_past_the_count_are_read(void **state) {
    (void)state;
    const obj_load load = obj_expect_path(write_binary((facet[]){flat, flat}, 2, 1, 50), 1);
    assert_int_equal(obj_mesh(load, 0)->triangle_count, 2);
}

static void spare_bytes_are_colours_only_by_a_convention(void **state) {
    (void)state;
    enum { GREY, RED, GREEN, BLUE, DARK };
    const rs_material_desc plain = rs_default_material();
    const float *grey = plain.base_color;
    const float colors[][3] = {
        {grey[0], grey[1], grey[2]}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0.229481F, 0, 0}};
    static const struct {
        char header[16];
        uint16_t spare[2];
        int expected[2];
    } cases[] = {{"COLOR=\0\xff\0\xff", {0x001f, 0x8000}, {RED, GREEN}},
                 {"x COLOR=\0\xff\0\xff", {0x7c00, 0x0010}, {BLUE, DARK}},
                 {"COLOR=\0\xff\0\xff", {0x001f, 0x001f}, {RED, RED}},
                 {"COLOR=\0\xff\0\xff", {0, 0}, {GREEN, GREEN}},
                 {"COLOR=\0\xff\0\xff", {0xffff, 0xffff}, {GREEN, GREEN}},
                 {"COLOR=\x7f\x7f\x7f ", {0x801f, 0xfc00}, {RED, BLUE}}, /* MeshLab */
                 {"COLOR=none", {0, 0}, {GREY, GREY}},
                 {"", {0x801f, 0xfc00}, {BLUE, RED}},
                 {"", {0, 0x83e0}, {GREY, GREEN}},
                 {"VCG", {0xfc00, 0xfc00}, {RED, RED}},
                 {"", {0xcccc, 0xcccc}, {GREY, GREY}},
                 {"", {0x2020, 0x2020}, {GREY, GREY}},
                 {"", {0x9a41, 0x17c3}, {GREY, GREY}}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        char bytes[84 + 2 * 50] = {[80] = 2};
        memcpy(bytes, cases[i].header, sizeof cases[i].header);
        for (size_t j = 0; j < 2; j++) {
            memcpy(bytes + 84 + 50 * j + 12, &flat, sizeof flat);
            memcpy(bytes + 84 + 50 * j + 48, &cases[i].spare[j], 2);
        }
        const obj_load load = obj_expect_path(scratch_file("colors.stl", bytes, sizeof bytes), 0);
        const rs_mesh_data *mesh = obj_mesh(load, 0);
        for (size_t j = 0; j < 2; j++)
            for (size_t k = 0; k < 3; k++)
                assert_near(obj_material(load, 0)->base_color[k] *
                                (mesh->colors ? obj_corner(mesh, mesh->colors, 4, 3 * j)[k] : 1),
                            colors[cases[i].expected[j]][k], 1e-3);
    }
}

static void each_solid_with_facets_is_a_named_instance(void **state) {
    (void)state;
    const obj_load load = obj_expect_path(
        scratch_text("a.stl",
                     "solid left arm\n" FACET
                     "endsolid\nsolid hollow\nendsolid\nsolid leg\n" FACET FACET "endsolid leg\n"),
        0);
    assert_int_equal(load.scene->instances.count, 2);
    assert_string_equal(load.scene->instances.items[0].name, "left arm");
    assert_string_equal(load.scene->instances.items[1].name, "leg");
    assert_int_equal(obj_mesh(load, 1)->triangle_count, 2);
}

/* Two facets of one shape, each tilted by the angle away from the ridge that they share. */
static void gentle_edges_are_smooth_and_steep_ones_sharp_at_any_scale(void **state) {
    (void)state;
    const float sizes[] = {1e-12F, 1, 1e12F};
    for (size_t i = 0; i < 2 * RS_COUNT_OF(sizes); i++) {
        const bool steep = i % 2;
        const float size = sizes[i / 2], tilt = (float)rs_radians(steep ? 45 : 10);
        const float x = size * cosf(tilt), z = -size * sinf(tilt);
        const facet roof[] = {{{{0, 0, 0}, {x, 0, z}, {0, size, 0}}},
                              {{{0, 0, 0}, {0, size, 0}, {-x, 0, z}}}};
        const rs_mesh_data *mesh = obj_mesh(obj_expect_path(write_binary(roof, 2, 2, 0), 0), 0);
        assert_xyz(obj_corner(mesh, mesh->normals, 3, 0), steep ? M_SQRT1_2 : 0, 0,
                   steep ? M_SQRT1_2 : 1);
    }
}

static void a_long_file_keeps_its_order_and_shares_vertices(void **state) {
    (void)state;
    enum { COUNT = 70000 }; /* three binary chunks, the last of them short */
    static facet strip[COUNT];
    for (int i = 0; i < COUNT; i++) {
        for (int j = 0; j < 3; j++) {
            const int step = i + (i % 2 ? j : (3 - j) % 3);
            strip[i].corners[j][0] = (float)step;
            strip[i].corners[j][1] = (float)(step % 2);
        }
    }
    const char *const paths[] = {write_binary(strip, COUNT, COUNT, 0), write_text(strip, COUNT)};
    for (size_t i = 0; i < RS_COUNT_OF(paths); i++) {
        const rs_mesh_data *mesh = obj_mesh(obj_expect_path(paths[i], 0), 0);
        assert_int_equal(mesh->triangle_count, COUNT);
        assert_true(mesh->vertex_count < COUNT * 1.1);
        for (size_t j = 0; j < 3 * (size_t)COUNT; j++)
            assert_floats(obj_corner(mesh, mesh->positions, 3, j), strip[j / 3].corners[j % 3], 3);
    }
}

/* The roof's halves are read by different tasks, and one has its ridge at minus zero. */
static void an_edge_is_smooth_however_far_apart_the_file_has_its_facets(void **state) {
    (void)state;
    enum { COUNT = 40000 };
    static facet facets[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const float height = (float)(i + 1);
        facets[i] = (facet){{{0, 0, height}, {1, 0, height}, {0, 1, height}}};
    }
    facets[0] = (facet){{{0, 0, 0}, {1, 0, -0.2F}, {0, 1, 0}}};
    facets[COUNT - 1] = (facet){{{-0.0F, 0, 0}, {-0.0F, 1, 0}, {-1, 0, -0.2F}}};
    const rs_mesh_data *mesh =
        obj_mesh(obj_expect_path(write_binary(facets, COUNT, COUNT, 0), 0), 0);
    assert_xyz(obj_corner(mesh, mesh->normals, 3, 0), 0, 0, 1);
    assert_xyz(obj_corner(mesh, mesh->normals, 3, 3 * (size_t)(COUNT - 1)), 0, 0, 1);
}

static void undefined_facets_are_dropped_with_a_warning(void **state) {
    (void)state;
    const facet facets[] = {{{{NAN}}}, flat, {{{0}, {0, INFINITY}}}};
    assert_contains(expect_flat(write_binary(facets, 3, 3, 0), 1).last_warning.message,
                    "dropped 2");
    assert_contains(expect_flat(write_text(facets, 3), 1).last_warning.message, "dropped 2");
    assert_load_fails(write_text(facets, 1), "every triangle has a NaN");
}

static void errors_give_the_place_the_value_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"ply\n", "line 1: found \"ply\" where \"solid\" should be"},
        {"solid a\nendsolid a\n", "nothing selected"},
        {"solid\nfacet normal 0 0 1\nouter loop\nvertex 0 x 0\nvertex",
         "line 4: found \"x\" where a number should be"},
        {"solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nendloop\nendfacet\n",
         "line 5: found \"endloop\" where \"vertex\" should be"},
        {"solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0",
         "line 4: the file ends where a number should be; it may have been cut off"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        assert_load_fails(scratch_text("bad.stl", cases[i][0]), cases[i][1]);
    assert_load_fails(write_binary(&flat, 1, 7, 0), "byte 80: the header promises 7 triangles");
    assert_load_fails(write_binary(NULL, 0, 0, 0), "nothing selected");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_text_gives_the_same_triangle),
        cmocka_unit_test(binary_is_known_whatever_its_header_and_padding),
        cmocka_unit_test(facets_past_the_count_are_read),
        cmocka_unit_test(spare_bytes_are_colours_only_by_a_convention),
        cmocka_unit_test(each_solid_with_facets_is_a_named_instance),
        cmocka_unit_test(gentle_edges_are_smooth_and_steep_ones_sharp_at_any_scale),
        cmocka_unit_test(a_long_file_keeps_its_order_and_shares_vertices),
        cmocka_unit_test(an_edge_is_smooth_however_far_apart_the_file_has_its_facets),
        cmocka_unit_test(undefined_facets_are_dropped_with_a_warning),
        cmocka_unit_test(errors_give_the_place_the_value_and_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, obj_tear_down);
}
