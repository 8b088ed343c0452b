/* Meshes with no triangles, whose instances keep their numbers and draw nothing. */
#include <string.h>

#include "groups.h"
#include "harness.h"

static rs_error err;

/* With no vertices, with vertices that nothing uses, and of points. */
static rs_mesh_desc empty_mesh(int kind) {
    rs_mesh_desc unused = square();
    unused.triangle_count = 0;
    return kind == 1 ? unused : (rs_mesh_desc){.topology = kind == 2 ? RS_POINTS : RS_TRIANGLES};
}

static rs_view shadowed_view(void) {
    rs_view view = plain_view(32, 24);
    view.camera = (rs_camera){0};
    view.shadows = view.count_work = true;
    return view;
}

/* Two squares, each after `count` empty instances, and as many at the end. */
static rs_scene *squares_among(int kind, uint32_t count) {
    rs_scene *scene = new_scene();
    rs_instance_desc empty = {.mesh = add_mesh(scene, empty_mesh(kind))};
    memcpy(empty.transform, moved(50, 0, 0).m, sizeof empty.transform);
    const rs_mesh mesh = add_mesh(scene, square());
    for (int i = 0; i < 3; i++) {
        for (uint32_t k = 0; k < count; k++)
            assert_ok(rs_scene_add_instance(scene, &empty, &err), &err);
        if (i < 2) place(scene, mesh, rs_default_material(), moved(i, 0, i));
    }
    add_light(scene, (rs_light_desc){RS_LIGHT_DIRECTIONAL, {2, 2, 2}, .direction = {-1, 0, -4}});
    return scene;
}

static void assert_draws_the_squares(rs_renderer *renderer, const rs_scene *scene, uint32_t count) {
    const frame image = draw_with(renderer, scene, shadowed_view());
    assert_int_equal(rs_renderer_report(renderer).work.triangles.submitted, 4);
    const frame expected = draw(squares_among(0, 0), shadowed_view());
    assert_true(pixels_of_instance(&expected, 0) > 0 && pixels_of_instance(&expected, 1) > 0);
    for (size_t p = 0; p < expected.pixels; p++)
        expected.ids[p].instance += (int32_t)count * (expected.ids[p].instance + 1);
    assert_same_frame(&image, &expected);
    const rs_scene_info info = rs_scene_describe(scene);
    assert_true(info.instances == 3 * count + 2 && info.bounds_min[0] == -1 &&
                info.bounds_max[0] == 2);
}

static void empty_instances_keep_their_numbers_and_leave_the_bounds_alone(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    for (int kind = 0; kind < 3; kind++)
        assert_draws_the_squares(renderer, squares_among(kind, 2), 2);
    assert_draws_the_squares(renderer, squares_among(0, 1500), 1500); /* enough for groups */
}

static void a_scene_of_empty_meshes_alone_is_empty(void **state) {
    (void)state;
    for (int kind = 0; kind < 3; kind++) {
        rs_scene *scene = scene_of(empty_mesh(kind), blended(1, 1, 1, 0.5F));
        add_light(scene, (rs_light_desc){RS_LIGHT_POINT, .color = {1, 1, 1}});
        rs_mesh_info info;
        assert_ok(rs_scene_mesh(scene, (rs_mesh){1}, &info, &err) &&
                      rs_scene_normalize(scene, NULL, NULL, &err),
                  &err);
        assert_true(info.triangle_count == 0 && info.vertex_count == empty_mesh(kind).vertex_count);
        const frame image = draw(scene, shadowed_view());
        assert_int_equal(covered_pixels(&image), 0);
    }
}

static void an_empty_mesh_takes_new_vertices_and_an_attribute(void **state) {
    (void)state;
    static const float values[4] = {0};
    for (int kind = 0; kind < 3; kind++) {
        rs_scene *scene = squares_among(kind, 1);
        rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
        const rs_mesh_desc desc = empty_mesh(kind);
        const rs_vertices_desc vertices = {{1}, desc.vertex_count, .positions = desc.positions};
        assert_ok(
            rs_scene_make_dynamic(scene, vertices.mesh, &err) &&
                rs_renderer_set_vertices(renderer, scene, &vertices, &err) &&
                rs_scene_set_attribute(scene, vertices.mesh, desc.vertex_count, 1, values, &err),
            &err);
        assert_draws_the_squares(renderer, scene, 1);
    }
}

static void triangles_without_vertices_and_vertices_without_positions_are_refused(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    assert_int_equal(rs_scene_add_mesh(scene, &(rs_mesh_desc){.triangle_count = 1}, &err).id, 0);
    assert_contains(err.message, "there are 0 vertices");
    assert_int_equal(rs_scene_add_mesh(scene, &(rs_mesh_desc){.vertex_count = 3}, &err).id, 0);
    assert_contains(err.message, "needs positions");
}

int test_empty_meshes(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(empty_instances_keep_their_numbers_and_leave_the_bounds_alone),
        PIPELINE_TEST(a_scene_of_empty_meshes_alone_is_empty),
        PIPELINE_TEST(an_empty_mesh_takes_new_vertices_and_an_attribute),
        PIPELINE_TEST(triangles_without_vertices_and_vertices_without_positions_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
