#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/mesh/polygon.h"
#include "support/obj.h"

static const float *position(const rs_mesh_data *mesh, size_t corner) {
    return obj_corner(mesh, mesh->positions, 3, corner);
}

static const float *normal(const rs_mesh_data *mesh, size_t corner) {
    return obj_corner(mesh, mesh->normals, 3, corner);
}

static void assert_unit_triangle(obj_load load) {
    const rs_mesh_data *mesh = obj_mesh(load, 0);
    assert_int_equal(rs_scene_describe(load.scene).triangles, 1);
    assert_xyz(position(mesh, 0), 0, 0, 0);
    assert_xyz(position(mesh, 1), 1, 0, 0);
    assert_xyz(position(mesh, 2), 0, 1, 0);
    assert_xyz(normal(mesh, 0), 0, 0, 1);
    assert_true(obj_material(load, 0)->two_sided);
}

static void every_spelling_gives_the_same_triangle(void **state) {
    (void)state;
    static const char *const spellings[] = {
        (OBJ_TRIANGLE "f 1 2 3\n"),
        "\xEF\xBB\xBFv 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nf 1 2 3",
        "v 0 0 0\rv 1 0 0\rv 0 1 0\rf 1 2 3\r\x1A",
        "  v\t0  0 0 \n\n\tv +1. -0 .0 1.0\nv 0e5 10E-1 0 # top\nf 1 2 3# face\n",
        "v 0,0 0,0 0,0\nv 1,0 0,0 0,0\nv 0,0 1,0 0,0\nf 1 2 3\n",
        "v 0 \\\n0 0\nv 1 0\\ \r\n 0\nv 0 1 0\nf 1 \\\r\n2\\\r3\n",
        ("# from C:\\models\\\n" OBJ_TRIANGLE "f 1 2 3\n"),
        ("v 9 9 9\n" OBJ_TRIANGLE "f -3 -2 -1\nv 8 8 8\n"),
        ("f 1 2 3\n" OBJ_TRIANGLE),
        (OBJ_TRIANGLE "f 1// 2/ 3/0/0\n"),
        (OBJ_TRIANGLE "vn 0 0 7\nf 1//1 2//-1 3//1\n"),
        (OBJ_TRIANGLE "vn 0 0 0\nvn nan 0 0\nf 1//1 2//2 3\n"),
        (OBJ_TRIANGLE "g\nusemtl (null)\nusemap x\nvp 1\nf 1 2 3\n"),
    };
    for (size_t i = 0; i < RS_COUNT_OF(spellings); i++)
        assert_unit_triangle(obj_expect(spellings[i], 0));
}

static void what_is_left_out_gets_one_warning(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {OBJ_TRIANGLE "cstype bezier\nsurf 0 1 0 1 1 2 3\nend\nf 1 2 3\n", "free-form"},
        {"My model\nby me\n" OBJ_TRIANGLE "f 1 2 3\n", "line 1: \"My model\""},
        {OBJ_TRIANGLE "f 1/1/1 2/2/2 3/3/3\n", "the file has none"},
        {OBJ_TRIANGLE "v -nan(ind) 0 0\nv 0 1.#INF 0\nv 0 0 3.402823e38\n"
                      "f 1 2 4\nf 1 2 3 5\nf 1 2 3\nf 6 1 2\n",
         "dropped 3 faces with a NaN"},
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        const obj_load load = obj_expect(cases[i][0], 1);
        assert_contains(load.last_warning.message, cases[i][1]);
        assert_unit_triangle(load);
    }
}

static void assert_stroke(const rs_mesh_data *mesh, size_t number, double from_x, double to_x) {
    for (size_t i = 0; i < 3; i++)
        assert_near(obj_corner(mesh, mesh->positions, 3, 3 * number + i)[0], i ? to_x : from_x, 0);
}

static void lines_and_points_are_instances_of_their_own(void **state) {
    (void)state;
    const obj_load load =
        obj_expect("v 1 0 0\nv 2 1 0\nv 3 0 0\nl 1 2 -1\nf 1 2 3\np 3 1\nf 3 1\nl 2\n", 0);
    assert_int_equal(load.scene->instances.count, 3);
    const rs_mesh_data *lines = obj_mesh(load, 0), *points = obj_mesh(load, 2);
    assert_true(lines->topology == RS_LINES && lines->triangle_count == 3 && !lines->normals);
    assert_stroke(lines, 0, 1, 2);
    assert_stroke(lines, 1, 2, 3);
    assert_stroke(lines, 2, 3, 1);
    assert_xyz(obj_mesh(load, 1)->normals, 0, 0, -1);
    assert_true(points->topology == RS_POINTS && points->triangle_count == 3 && !points->normals);
    assert_stroke(points, 0, 3, 3);
    assert_stroke(points, 1, 1, 1);
    assert_stroke(points, 2, 2, 2);
}

static void vertices_alone_are_a_point_cloud(void **state) {
    (void)state;
    obj_load load = obj_expect("vn 0 2 0\nv 1 0 0 1 0 0\nvn 1 0 0\nv 2 0 0 0 1 0\n", 1);
    assert_contains(load.last_warning.message, "drawn as points");
    const rs_mesh_data *cloud = obj_mesh(load, 0);
    assert_true(cloud->topology == RS_POINTS && cloud->triangle_count == 2);
    assert_stroke(cloud, 1, 2, 2);
    assert_xyz(obj_corner(cloud, cloud->normals, 3, 0), 0, 1, 0);
    assert_xyz(obj_corner(cloud, cloud->colors, 4, 3), 0, 1, 0);
    load = obj_expect(OBJ_TRIANGLE "vn 0 0 1\n", 1);
    assert_null(obj_mesh(load, 0)->normals);
}

static void errors_give_the_line_the_value_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {OBJ_TRIANGLE "f 0 1 2\n", "line 4: a face uses vertex 0", "counts from 1"},
        {OBJ_TRIANGLE "f 1 2 \\\n4\n", "line 5: a face uses index 4", "only 3 \"v\""},
        {OBJ_TRIANGLE "f 1 2 -4\nv 0 0 1\n", "line 4: a face uses index -4", "before it"},
        {OBJ_TRIANGLE "f 1 2 4294967299\n", "index 4294967299", "only 3"},
        {OBJ_TRIANGLE "vt 0 0\nf 1/1 2/2 3/1\n", "line 5", "only 1 \"vt\""},
        {OBJ_TRIANGLE "f 1 2 3.5\n", "line 4: \"3.5\"", "1/2/3"},
        {OBJ_TRIANGLE "f 1 2 3\nf 1 2", "line 5: \"f 1 2\"", "cut off"},
        {"\r\n\r\nv 1 2 x\r\n", "line 3: \"x\" is not a number", "spaces"},
        {"\r\rv 1,2,3\r", "line 3: \"1,2,3\"", "spaces"},
        {"v 1 2", "line 1: \"v 1 2\"", "cut off"},
        {"# empty\no shed\n", "no geometry", "nothing selected"},
        {OBJ_TRIANGLE "curv 0 1 1 2 3\n", "3 vertices but no faces", "curves"},
        {OBJ_TRIANGLE "l 1 4\n", "line 4", "only 3 \"v\""},
        {"v nan 0 0\nf 1 1 1\n", "no geometry", "NaN"},
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        const obj_load load = obj_try(cases[i][0]);
        assert_null(load.scene);
        assert_int_equal(load.error.status, RS_ERR_FORMAT);
        assert_contains(load.error.message, "model.obj: ");
        assert_contains(load.error.message, cases[i][1]);
        assert_contains(load.error.message, cases[i][2]);
    }
}

static void corners_share_a_vertex_only_if_all_their_indices_agree(void **state) {
    (void)state;
    const rs_mesh_data *mesh =
        obj_mesh(obj_expect(OBJ_TRIANGLE "v 1 1 0\nvt 0.25 0.125\nvt 0.5\nvn 1 0 0\n"
                                         "f 1/1/1 2/1/1 3/1/1\nf 3/1/1 2/2/1 4/1/1\n",
                            0),
                 0);
    assert_int_equal(mesh->vertex_count, 5);
    assert_memory_equal(obj_corner(mesh, mesh->uvs[0], 2, 1), ((float[]){0.25F, 0.875F}), 8);
    assert_memory_equal(obj_corner(mesh, mesh->uvs[0], 2, 4), ((float[]){0.5F, 1}), 8);
    assert_xyz(normal(mesh, 4), 1, 0, 0);
}

static void concave_faces_keep_their_notch(void **state) {
    (void)state;
    const rs_mesh_data *mesh =
        obj_mesh(obj_expect("v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 3 4\n", 0), 0);
    assert_int_equal(mesh->triangle_count, 2);
    for (size_t i = 0; i < 6; i++) assert_xyz(normal(mesh, i), 0, 0, 1); /* a fan flips one */
}

static void each_object_and_material_is_one_instance_in_file_order(void **state) {
    (void)state;
    scratch_text("parts.mtl", "newmtl Material #1\nnewmtl Material #2\n");
    obj_load load = obj_expect("mtllib parts.mtl\n" OBJ_TRIANGLE
                               "o unused\no left wing \nusemtl Material #1\nf 1 2 3\ng tip\n"
                               "usemtl Material #2 # trim\nf 1 2 3\nusemtl Material #1\nf 2 3 1\n"
                               "o tail\nf 1 2 3\n",
                               0);
    static const char *const expected[][2] = {
        {"left wing", "Material #1"}, {"left wing", "Material #2"}, {"tail", "Material #1"}};
    assert_int_equal(load.scene->instances.count, 3);
    assert_int_equal(load.scene->materials.count, 2);
    for (size_t i = 0; i < 3; i++) {
        assert_string_equal(load.scene->instances.items[i].name, expected[i][0]);
        assert_string_equal(obj_material(load, i)->name, expected[i][1]);
    }
    assert_xyz(position(obj_mesh(load, 0), 0), 0, 0, 0);
    assert_xyz(position(obj_mesh(load, 0), 3), 1, 0, 0);

    load = obj_expect(OBJ_TRIANGLE "g a\nf 1 2 3\ng b\nf 1 2 3\ng a\nf 1 2 3\n", 0);
    assert_int_equal(load.scene->instances.count, 2);
    assert_string_equal(load.scene->instances.items[1].name, "b");
}

static void smoothing_groups_override_the_crease_angle(void **state) {
    (void)state;
    /* A roof along z whose sides slope by 45 degrees, or by atan(0.1). */
    static const struct {
        const char *first, *second;
        double drop;
        bool smooth;
    } cases[] = {
        {"", "", 1, false},        {"", "", 0.1, true},     {"", "o other", 0.1, true},
        {"s 1", "", 1, true},      {"s on", "", 1, true},   {"s 1", "s 2", 0.1, false},
        {"s off", "", 0.1, false}, {"s 0", "", 0.1, false},
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        char text[256];
        const double drop = cases[i].drop, x = cases[i].smooth ? 0 : drop / hypot(drop, 1);
        (void)snprintf(text, sizeof text,
                       "v 0 0 0\nv 0 0 1\nv 1 %g 0\nv -1 %g 0\n%s\nf 1 2 3\n%s\nf 2 1 4\n", -drop,
                       -drop, cases[i].first, cases[i].second);
        assert_xyz(normal(obj_mesh(obj_expect(text, 0), 0), 0), x, sqrt(1 - x * x), 0);
    }
}

static void vertex_colours_are_srgb_in_either_range(void **state) {
    (void)state;
    static const char *const files[] = {"v 0 0 0 1 0.2 0\nv 1 0 0\nv 0 1 0 0 0 1 1\nf 1 2 3\n",
                                        "v 0 0 0 255 51 0\nv 1 0 0\nv 0 1 0 0 0 255\nf 1 2 3\n"};
    for (size_t i = 0; i < RS_COUNT_OF(files); i++) {
        const obj_load load = obj_expect(files[i], 0);
        const rs_mesh_data *mesh = obj_mesh(load, 0);
        assert_xyz(obj_corner(mesh, mesh->colors, 4, 0), 1, pow(0.255 / 1.055, 2.4), 0);
        assert_xyz(obj_corner(mesh, mesh->colors, 4, 1), 1, 1, 1);
        assert_xyz(obj_corner(mesh, mesh->colors, 4, 2), 0, 0, 1);
        assert_xyz(obj_material(load, 0)->base_color, 1, 1, 1);
    }
}

static void map_coordinates_keep_their_millimetres(void **state) {
    (void)state;
    const obj_load load = obj_expect("v 0 0 0\nv 512345.001 5412345.002 312\n"
                                     "v 512346.001 5412345.002 312\nv 512345.001 5412345.005 312\n"
                                     "f 2 3 4\n",
                                     0);
    rs_mesh_info info;
    assert_true(rs_scene_mesh(load.scene, (rs_mesh){1}, &info, NULL));
    const rs_dvec3 placed = rs_dvec3_load(info.precise_positions + 9);
    assert_near(placed.x, 512345.001, 1e-6);
    assert_near(placed.y, 5412345.005, 1e-6);
    assert_near(placed.z, 312, 1e-6);
}

static void normals_are_right_at_any_scale(void **state) {
    (void)state;
    static const char *const files[] = {"v 0 0 0\nv 0 1e-30 0\nv 0 0 1e-30\nf 1 2 3\n",
                                        "v 0 0 0\nv 0 1e30 0\nv 0 0 1e30\nf 1 2 3\n"};
    for (size_t i = 0; i < RS_COUNT_OF(files); i++)
        assert_xyz(normal(obj_mesh(obj_expect(files[i], 0), 0), 0), 1, 0, 0);
}

/* Many times a chunk's size, with wrapped lines and relative indices across every boundary. */
static void a_long_file_reads_as_one(void **state) {
    (void)state;
    enum { FACES = 30000 };
    const char *path = scratch_path("long.obj");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs("v 0 0 0\r\nv 1 1 0\r\n", file) >= 0);
    for (int i = 0; i < FACES; i++)
        assert_true(fprintf(file, "v %d \\\r\n%d 0\r\no part %d\r\nf -3 \\\r\n-2 \\\r\n-1\r\n",
                            i + 2, i % 2, i % 3) > 0);
    assert_int_equal(fflush(file), 0);
    const obj_load load = obj_try_path(path);
    assert_ok(load.scene, &load.error);
    assert_int_equal(load.warnings, 0);
    for (size_t i = 0; i < FACES; i++)
        for (size_t j = 0; j < 3; j++)
            assert_xyz(position(obj_mesh(load, i % 3), i / 3 * 3 + j), i + j, (i + j) % 2, 0);

    assert_true(fputs("v oops\r\n", file) >= 0);
    assert_int_equal(fclose(file), 0);
    assert_contains(obj_try_path(path).error.message, "line 180003: \"oops\"");
}

static void a_face_past_the_limit_is_refused(void **state) {
    (void)state;
    const char *path = scratch_text("wide_face.obj", OBJ_TRIANGLE "f");
    FILE *file = fopen(path, "a");
    assert_non_null(file);
    for (int i = 0; i <= RS_MAX_POLYGON_CORNERS; i++) assert_true(fputs(" 1", file) >= 0);
    assert_int_equal(fclose(file), 0);
    assert_int_equal(obj_try_path(path).error.status, RS_ERR_LIMIT);
}

static void a_file_cut_anywhere_loads_its_start_or_says_why_not(void **state) {
    (void)state;
    static const char whole[] = "\xEF\xBB\xBF# box\r\nmtllib \"a b.mtl\"\r\no lid\r\n"
                                "v 0 0 0 1 0 0\r\nv 2.5e0 1 0\r\nv 4 0 \\\r\n-0.0\r\nv 2 3 0\r\n"
                                "vt 0.5 0.5\r\nvn 0 0 1\r\nusemtl red\r\ns 1\r\n"
                                "f 1/1/1 2/1/1 3/1/1 4/1/1\r\nf -1//-1 -2//-1 -3//-1\r\n";
    scratch_text("a b.mtl", "newmtl red\nKd 1 0 0\n");
    uint64_t triangles = 0;
    for (size_t size = 0; size < sizeof whole; size++) {
        const obj_load load = obj_try_path(scratch_file("cut.obj", whole, size));
        if (load.scene) {
            assert_in_range(rs_scene_describe(load.scene).triangles, triangles, 3);
            triangles = rs_scene_describe(load.scene).triangles;
        } else {
            assert_int_equal(load.error.status, RS_ERR_FORMAT);
            assert_contains(load.error.message, "cut.obj: ");
        }
    }
    assert_int_equal(triangles, 3);
}

static void corpus_models_have_their_published_counts(void **state) {
    (void)state;
    static const struct {
        const char *name;
        uint32_t triangles, images;
    } models[] = {{"meshes/stanford-bunny.obj", 69451, 0}, {"meshes/spot.obj", 5856, 0},
                  {"meshes/suzanne.ply", 968, 0},          {"meshes/reference.ply", 1610, 0},
                  {"meshes/teapot.stl", 894, 0},           {"meshes/angle_block.STL", 704, 0},
                  {"meshes/multibody.stl", 32, 0},         {"meshes/fuze/fuze.obj", 1000, 1}};
    for (size_t i = 0; i < RS_COUNT_OF(models); i++) {
        const obj_load load = obj_try_path(corpus_path(models[i].name));
        assert_ok(load.scene, &load.error);
        assert_int_equal(rs_scene_describe(load.scene).triangles, models[i].triangles);
        assert_int_equal(rs_scene_describe(load.scene).images, models[i].images);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_triangle),
        cmocka_unit_test(what_is_left_out_gets_one_warning),
        cmocka_unit_test(errors_give_the_line_the_value_and_the_cause),
        cmocka_unit_test(corners_share_a_vertex_only_if_all_their_indices_agree),
        cmocka_unit_test(concave_faces_keep_their_notch),
        cmocka_unit_test(each_object_and_material_is_one_instance_in_file_order),
        cmocka_unit_test(smoothing_groups_override_the_crease_angle),
        cmocka_unit_test(vertex_colours_are_srgb_in_either_range),
        cmocka_unit_test(map_coordinates_keep_their_millimetres),
        cmocka_unit_test(normals_are_right_at_any_scale),
        cmocka_unit_test(lines_and_points_are_instances_of_their_own),
        cmocka_unit_test(vertices_alone_are_a_point_cloud),
        cmocka_unit_test(a_long_file_reads_as_one),
        cmocka_unit_test(a_face_past_the_limit_is_refused),
        cmocka_unit_test(a_file_cut_anywhere_loads_its_start_or_says_why_not),
        cmocka_unit_test(corpus_models_have_their_published_counts),
    };
    return cmocka_run_group_tests(tests, NULL, obj_tear_down);
}
