/* The built-in shapes, against their geometry. */
#include "scene/mesh/shapes.h"
#include "support/test.h"

static rs_mesh_data create(rs_shape shape, uint32_t segments) {
    rs_error err;
    rs_mesh_data mesh;
    assert_ok(rs_shape_create(&(rs_shape_desc){shape, .segments = segments}, &mesh, &err), &err);
    return mesh;
}

static rs_dvec3 vector_at(const float *array, size_t index) {
    return (rs_dvec3){array[3 * index], array[3 * index + 1], array[3 * index + 2]};
}

static rs_dvec3 corner(const rs_mesh_data *mesh, size_t triangle, size_t which) {
    return vector_at(mesh->positions, mesh->indices[3 * triangle + which % 3]);
}

static rs_dvec3 face_normal(const rs_mesh_data *mesh, size_t triangle) {
    const rs_dvec3 a = corner(mesh, triangle, 0);
    return rs_dnormalize(
        rs_dcross(rs_dsub(corner(mesh, triangle, 1), a), rs_dsub(corner(mesh, triangle, 2), a)));
}

static bool same_point(rs_dvec3 a, rs_dvec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static size_t count_edges(const rs_mesh_data *mesh, rs_dvec3 from, rs_dvec3 to) {
    size_t count = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (size_t i = 0; i < 3; i++)
            count += same_point(corner(mesh, t, i), from) && same_point(corner(mesh, t, i + 1), to);
    return count;
}

static void every_edge_of_a_solid_has_exactly_one_opposite(void **state) {
    (void)state;
    for (rs_shape shape = RS_SHAPE_BOX; shape <= RS_SHAPE_BUMPY_SPHERE; shape++) {
        for (uint32_t segments = 3; segments <= 9; segments += 3) {
            rs_mesh_data mesh = create(shape, segments);
            for (size_t t = 0; t < mesh.triangle_count; t++)
                for (size_t i = 0; i < 3; i++)
                    assert_int_equal(
                        count_edges(&mesh, corner(&mesh, t, i + 1), corner(&mesh, t, i)), 1);
            rs_mesh_data_free(&mesh);
        }
    }
}

static void solids_enclose_the_volumes_of_their_formulas(void **state) {
    (void)state;
    const double volumes[] = {[RS_SHAPE_BOX] = 8,
                              [RS_SHAPE_SPHERE] = 4 * M_PI / 3,
                              [RS_SHAPE_CYLINDER] = 2 * M_PI,
                              [RS_SHAPE_CONE] = 2 * M_PI / 3,
                              [RS_SHAPE_TORUS] = 2 * M_PI * M_PI * 0.75 * 0.25 * 0.25};
    for (rs_shape shape = RS_SHAPE_BOX; shape <= RS_SHAPE_TORUS; shape++) {
        rs_mesh_data mesh = create(shape, 128);
        double volume = 0;
        for (size_t t = 0; t < mesh.triangle_count; t++)
            volume +=
                rs_ddot(corner(&mesh, t, 0), rs_dcross(corner(&mesh, t, 1), corner(&mesh, t, 2)));
        assert_near(volume / 6, volumes[shape], 0.003 * volumes[shape]);
        rs_mesh_data_free(&mesh);
    }
}

static void normals_have_unit_length_and_agree_with_the_faces(void **state) {
    (void)state;
    for (rs_shape shape = RS_SHAPE_PLANE; shape <= RS_SHAPE_BUMPY_SPHERE; shape++) {
        rs_mesh_data mesh = create(shape, shape == RS_SHAPE_BUMPY_SPHERE ? 287 : 160);
        for (size_t i = 0; i < 3 * (size_t)mesh.triangle_count; i += 2) {
            const rs_dvec3 normal = vector_at(mesh.normals, mesh.indices[i]);
            assert_near(rs_dlength(normal), 1, 1e-6);
            assert_near(rs_ddot(normal, face_normal(&mesh, i / 3)), 1, 0.01);
        }
        rs_mesh_data_free(&mesh);
    }
}

static void an_image_on_a_shape_is_never_mirrored(void **state) {
    (void)state;
    for (rs_shape shape = RS_SHAPE_PLANE; shape <= RS_SHAPE_KNOT; shape++) {
        rs_mesh_data mesh = create(shape, 12);
        for (size_t t = 0; t < mesh.triangle_count; t++) {
            const uint32_t *at = mesh.indices + 3 * t;
            const float *a = mesh.uvs[0] + 2 * at[0], *b = mesh.uvs[0] + 2 * at[1];
            const float *c = mesh.uvs[0] + 2 * at[2];
            /* With v down, a counter-clockwise triangle has a negative area. */
            assert_true((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]) < 0);
            assert_true(a[0] >= 0 && a[0] <= 1 && a[1] >= 0 && a[1] <= 1);
        }
        rs_mesh_data_free(&mesh);
    }
}

static void the_dense_sphere_follows_its_formula(void **state) {
    (void)state;
    for (uint32_t n = 1; n <= 27; n *= 3) {
        rs_mesh_data mesh = create(RS_SHAPE_BUMPY_SPHERE, n);
        assert_int_equal(mesh.triangle_count, 12 * n * n);
        assert_int_equal(mesh.vertex_count, 6 * n * n + 2); /* Euler's formula */
        assert_null(mesh.uvs[0]);
        for (size_t i = 0; i < mesh.vertex_count; i++) {
            const rs_dvec3 point = vector_at(mesh.positions, i), d = rs_dnormalize(point);
            assert_near(rs_dlength(point), 1 + 0.04 * sin(17 * d.x) * sin(19 * d.y) * sin(23 * d.z),
                        1e-6);
        }
        rs_mesh_data_free(&mesh);
    }
}

static void too_many_or_too_few_segments_are_refused(void **state) {
    (void)state;
    rs_error err;
    rs_mesh_data mesh;
    for (rs_shape shape = RS_SHAPE_PLANE; shape <= RS_SHAPE_BUMPY_SPHERE; shape++) {
        assert_false(rs_shape_create(&(rs_shape_desc){shape, .segments = UINT32_MAX}, &mesh, &err));
        assert_int_equal(err.status, RS_ERR_LIMIT);
        assert_null(mesh.positions);
    }
    assert_false(rs_shape_dense_sphere(9460, &mesh, &err)); /* the first with 12 n^2 > 2^30 */
    assert_false(rs_shape_dense_sphere(0, &mesh, &err));
    assert_false(rs_shape_create(&(rs_shape_desc){RS_SHAPE_SPHERE, .segments = 2}, &mesh, &err));
    assert_contains(err.message, "at least 3 segments");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_edge_of_a_solid_has_exactly_one_opposite),
        cmocka_unit_test(solids_enclose_the_volumes_of_their_formulas),
        cmocka_unit_test(normals_have_unit_length_and_agree_with_the_faces),
        cmocka_unit_test(an_image_on_a_shape_is_never_mirrored),
        cmocka_unit_test(the_dense_sphere_follows_its_formula),
        cmocka_unit_test(too_many_or_too_few_segments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
