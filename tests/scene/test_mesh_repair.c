/* Generated normals, and faces with undefined vertices. */
#include <string.h>

#include "scene/mesh/normals.h"
#include "scene/mesh/repair.h"
#include "support/obj.h"

static rs_mesh_data make_mesh(const float *positions, uint32_t vertices, const uint32_t *indices,
                              uint32_t triangles) {
    const rs_mesh_data mesh = {
        .vertex_count = vertices,
        .triangle_count = triangles,
        .positions = rs_duplicate(positions, vertices, 3 * sizeof *positions, NULL),
        .indices = rs_duplicate(indices, triangles, 3 * sizeof *indices, NULL)};
    assert_true(mesh.positions && mesh.indices);
    return mesh;
}

static void generate(rs_mesh_data *mesh, float crease_degrees) {
    rs_error err;
    assert_ok(rs_mesh_generate_normals(mesh, crease_degrees, RS_NO_PROGRESS, &err), &err);
}

static const float cube_positions[] = {-1, -1, -1, 1, -1, -1, -1, 1, -1, 1, 1, -1,
                                       -1, -1, 1,  1, -1, 1,  -1, 1, 1,  1, 1, 1};

/* The sides -x, +x, -y, +y, -z and +z. */
static const uint32_t cube_indices[] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                        2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};

static void a_cube_is_split_into_its_sides_with_its_attributes(void **state) {
    (void)state;
    rs_mesh_data mesh = make_mesh(cube_positions, 8, cube_indices, 12);
    mesh.uvs[1] = rs_alloc(8, 2 * sizeof(float), NULL);
    assert_non_null(mesh.uvs[1]);
    for (size_t i = 0; i < 8; i++) mesh.uvs[1][2 * i + 1] = (float)i;
    generate(&mesh, RS_DEFAULT_CREASE_DEGREES);
    assert_int_equal(mesh.vertex_count, 24);
    for (size_t i = 0; i < 36; i++) {
        const size_t axis = i / 12;
        const double sign = i / 6 % 2 ? 1 : -1;
        assert_xyz(obj_corner(&mesh, mesh.normals, 3, i), sign * (axis == 0), sign * (axis == 1),
                   sign * (axis == 2));
        assert_memory_equal(obj_corner(&mesh, mesh.positions, 3, i),
                            cube_positions + 3 * cube_indices[i], 3 * sizeof(float));
        assert_near(obj_corner(&mesh, mesh.uvs[1], 2, i)[1], cube_indices[i], 0);
    }
    rs_mesh_data_free(&mesh);
}

static void normals_do_not_depend_on_how_quads_were_cut(void **state) {
    (void)state;
    rs_mesh_data mesh = make_mesh(cube_positions, 8, cube_indices, 12);
    generate(&mesh, 100);
    assert_int_equal(mesh.vertex_count, 8);
    for (size_t i = 0; i < 24; i++) assert_near(mesh.normals[i], cube_positions[i] / sqrt(3), 1e-6);
    rs_mesh_data_free(&mesh);
}

/* Its seam and poles repeat positions, and the triangles at the poles have no area. */
static void a_sphere_is_smooth_across_its_seam_and_gains_no_vertex(void **state) {
    (void)state;
    enum { N = 128, VERTICES = (N + 1) * (N + 1) };
    static float positions[VERTICES][3];
    static uint32_t indices[N * N][6];
    for (uint32_t i = 0; i < VERTICES; i++) {
        const uint32_t row = i / (N + 1), column = i % (N + 1);
        const double down = M_PI * row / N, around = 2 * M_PI * (column % N) / N;
        const double ring = row % N ? sin(down) : 0;
        positions[i][0] = (float)(ring * cos(around));
        positions[i][1] = (float)(ring * sin(around));
        positions[i][2] = (float)cos(down);
        const uint32_t quad[6] = {i, i + N + 1, i + N + 2, i, i + N + 2, i + 1};
        if (row < N && column < N) memcpy(indices[row * N + column], quad, sizeof quad);
    }
    rs_mesh_data mesh = make_mesh((float *)positions, VERTICES, (uint32_t *)indices, 2 * N * N);
    generate(&mesh, RS_DEFAULT_CREASE_DEGREES);
    assert_int_equal(mesh.vertex_count, VERTICES);
    assert_memory_equal(mesh.indices, indices, sizeof indices);
    for (size_t i = 0; i < 3 * (size_t)VERTICES; i++)
        assert_near(mesh.normals[i], mesh.positions[i], 0.01);
    for (size_t row = 0; row <= N; row++)
        assert_memory_equal(mesh.normals + 3 * row * (N + 1),
                            mesh.normals + 3 * (row * (N + 1) + N), 3 * sizeof(float));
    rs_mesh_data_free(&mesh);
}

/* Enough cubes for many tasks. Every corner has a vertex of its own or shares one with its cube. */
static void each_of_many_cubes_keeps_its_edges(void **state) {
    (void)state;
    enum { CUBES = 5000 };
    static float positions[CUBES * 36][3];
    static uint32_t indices[CUBES * 36];
    for (int shared = 0; shared < 2; shared++) {
        for (uint32_t i = 0; i < CUBES * 36; i++) {
            const uint32_t cube = i / 36, corner = cube_indices[i % 36];
            indices[i] = (shared ? corner : i % 36) * CUBES + cube;
            memcpy(positions[indices[i]], cube_positions + 3 * corner, sizeof *positions);
            positions[indices[i]][0] += (float)(4 * cube);
        }
        rs_mesh_data mesh = make_mesh(*positions, CUBES * (shared ? 8 : 36), indices, CUBES * 12);
        generate(&mesh, RS_DEFAULT_CREASE_DEGREES);
        assert_int_equal(mesh.vertex_count, CUBES * (shared ? 24 : 36));
        for (size_t i = 0; i < RS_COUNT_OF(indices); i++) {
            assert_near(obj_corner(&mesh, mesh.normals, 3, i)[i % 36 / 12], i / 6 % 2 ? 1 : -1,
                        1e-6);
            assert_memory_equal(obj_corner(&mesh, mesh.positions, 3, i), positions[indices[i]],
                                sizeof *positions);
        }
        rs_mesh_data_free(&mesh);
    }
}

static void faces_back_to_back_do_not_cancel(void **state) {
    (void)state;
    const uint32_t indices[] = {4, 5, 7, 4, 7, 6, 4, 7, 5, 4, 6, 7};
    rs_mesh_data mesh = make_mesh(cube_positions, 8, indices, 4);
    generate(&mesh, 180);
    for (size_t i = 0; i < 12; i++)
        assert_xyz(obj_corner(&mesh, mesh.normals, 3, i), 0, 0, i < 6 ? 1 : -1);
    rs_mesh_data_free(&mesh);
}

static void undefined_vertices_take_their_faces_and_leave_the_bounds_alone(void **state) {
    (void)state;
    const float positions[] = {NAN, 0, 0, 5, 5, 5, 6, 5, 5, 5, 6, 5, 0, -INFINITY, 0};
    const uint32_t indices[] = {0, 1, 2, 1, 2, 3, 2, 3, 4, 3, 2, 1};
    rs_mesh_data mesh = make_mesh(positions, 5, indices, 4);
    uint32_t dropped;
    assert_true(rs_mesh_drop_undefined(&mesh, &dropped));
    assert_int_equal(dropped, 2);
    assert_int_equal(mesh.triangle_count, 2);
    assert_memory_equal(mesh.indices, ((uint32_t[]){1, 2, 3, 3, 2, 1}), 6 * sizeof(uint32_t));
    for (size_t i = 0; i < 15; i++) assert_near(mesh.positions[i], 5.5, 0.5);
    rs_mesh_data_free(&mesh);

    mesh = make_mesh(positions, 5, indices, 1);
    assert_false(rs_mesh_drop_undefined(&mesh, &dropped));
    assert_int_equal(dropped, 1);
    rs_mesh_data_free(&mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cube_is_split_into_its_sides_with_its_attributes),
        cmocka_unit_test(normals_do_not_depend_on_how_quads_were_cut),
        cmocka_unit_test(a_sphere_is_smooth_across_its_seam_and_gains_no_vertex),
        cmocka_unit_test(each_of_many_cubes_keeps_its_edges),
        cmocka_unit_test(faces_back_to_back_do_not_cancel),
        cmocka_unit_test(undefined_vertices_take_their_faces_and_leave_the_bounds_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
