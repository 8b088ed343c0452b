/* Which faces are drawn, and which wins a tie: culling, mirroring and instancing. */
#include <string.h>

#include "groups.h"
#include "random_scene.h"
#include "ray_cast.h"

static bool square_shows(rs_transform transform, bool is_two_sided, rs_cull cull) {
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, square()), is_two_sided ? two_sided() : unlit(1, 1, 1), transform);
    rs_view view = plain_view(16, 16);
    view.cull = cull;
    const frame image = draw(scene, view);
    return covered_pixels(&image) > 0;
}

static void back_faces_follow_the_material_unless_the_view_overrides_it(void **state) {
    (void)state;
    const rs_transform turned = scaled(-1, 1, -1);
    for (int sides = 0; sides < 2; sides++) {
        assert_true(square_shows(RS_IDENTITY, sides, RS_CULL_AUTO));
        assert_true(square_shows(RS_IDENTITY, sides, RS_CULL_BACK));
        assert_int_equal(square_shows(turned, sides, RS_CULL_AUTO), sides);
        assert_false(square_shows(turned, sides, RS_CULL_BACK));
        assert_true(square_shows(turned, sides, RS_CULL_NONE));
    }
}

static void a_mirror_image_keeps_its_front(void **state) {
    (void)state;
    assert_true(square_shows(scaled(-1, 1, 1), false, RS_CULL_AUTO));
    assert_true(square_shows(scaled(-1, -1, 1), false, RS_CULL_AUTO));
    assert_false(square_shows(scaled(1, 1, -1), false, RS_CULL_AUTO));
    assert_false(square_shows(scaled(-1, -1, -1), false, RS_CULL_AUTO));
}

static void an_instance_flattened_along_its_normal_still_shows(void **state) {
    (void)state;
    assert_true(square_shows(scaled(1, 1, 0), false, RS_CULL_AUTO));
    assert_false(square_shows(scaled(0, 0, 0), true, RS_CULL_AUTO));
}

/* A gently waved sheet, whose clusters have narrow cones of normals. */
static rs_mesh_desc waved_sheet(void) {
    enum { CELLS = 12, SIDE = CELLS + 1 };
    float(*positions)[3] = test_array(SIDE * SIDE, sizeof *positions);
    uint32_t(*indices)[6] = test_array(CELLS * CELLS, sizeof *indices);
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        const uint32_t row = i / SIDE, column = i % SIDE;
        const float x = 2.0F * column / CELLS - 1, y = 2.0F * row / CELLS - 1;
        memcpy(positions[i], (float[3]){x, y, 0.2F * sinf(2 * x + y)}, sizeof positions[i]);
        if (row < CELLS && column < CELLS)
            memcpy(indices[row * CELLS + column],
                   (uint32_t[6]){i, i + 1, i + SIDE, i + 1, i + SIDE + 1, i + SIDE},
                   sizeof *indices);
    }
    return (rs_mesh_desc){SIDE * SIDE, 2 * CELLS * CELLS, (uint32_t *)indices,
                          .positions = (float *)positions};
}

/* Whole clusters are culled by their bounds and cones, which must survive any affine transform. */
static void stretched_and_mirrored_instances_lose_no_visible_face(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 4; round++) {
        rs_scene *scene = new_scene();
        const rs_mesh sheet = add_mesh(scene, waved_sheet());
        for (int i = 0; i < 5; i++) {
            const rs_dvec3 at = random_point(&seed, 1.5);
            const rs_transform shape =
                after(scaled(i % 2 ? -1.5 : 1.5, 0.3, 0.9), random_rotation(&seed));
            const rs_transform turned = after(random_rotation(&seed), shape);
            place(scene, sheet, unlit(1, 1, 1), after(moved(at.x, at.y, at.z), turned));
        }
        rs_view view = plain_view(41, 31);
        if (round % 2) view.camera.ortho_height = 3;
        view.camera.near_distance = 0.1;
        const frame image = draw_and_check_by_rays(scene, view);
        assert_true(covered_pixels(&image) > 0);
    }
}

/* So many that culling works on several levels; most are out of view or cover no sample. */
static void a_field_of_instances_shows_each_under_its_own_id(void **state) {
    (void)state;
    enum { SIDE = 48, SIZE = 40 };
    rs_scene *scene = new_scene();
    const rs_mesh mesh = add_mesh(scene, square());
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            place(scene, mesh, unlit(1, 1, 1),
                  after(moved(x + 0.5 - SIDE / 2.0, SIDE / 2.0 - y - 0.5, 0), scaled(0.2, 0.2, 1)));
    rs_view view = plain_view(SIZE, SIZE);
    view.camera.ortho_height = SIZE;
    const frame image = draw(scene, view);
    const size_t margin = (SIDE - SIZE) / 2;
    for (size_t p = 0; p < image.pixels; p++)
        assert_int_equal(image.ids[p].instance, (p / SIZE + margin) * SIDE + p % SIZE + margin);
}

/* Ids then take bits from the key's depth. All the spheres are out of view. */
static void ids_and_depth_hold_past_2_to_the_33_triangles(void **state) {
    (void)state;
    enum { SPHERES = 1 << 15 };
    rs_scene *scene = new_scene();
    rs_instance_desc unseen = {.mesh = add_dense_sphere(scene, 148)};
    memcpy(unseen.transform, moved(0, 0, 9).m, sizeof unseen.transform);
    rs_error err;
    for (int i = 0; i < SPHERES; i++) assert_ok(rs_scene_add_instance(scene, &unseen, &err), &err);
    assert_true(rs_scene_describe(scene).triangles > 1ULL << 33);
    const rs_mesh mesh = add_mesh(scene, square());
    place(scene, mesh, unlit(0, 1, 0), after(moved(0, 0, 0.001), scaled(3, 3, 1)));
    place(scene, mesh, unlit(1, 0, 0), scaled(3, 3, 1));
    const frame image = draw(scene, plain_view(8, 8));
    for (size_t p = 0; p < image.pixels; p++) {
        assert_int_equal(image.ids[p].instance, SPHERES);
        assert_int_equal(image.ids[p].triangle, p / 8 + p % 8 >= 7);
        assert_near(image.depth[p], 3.999, 1e-5);
        assert_color(&image, p, (rs_dvec3){0, 1, 0}, 0.5);
    }
}

/* Clusters reorder triangles; ids must not show it. */
static void ids_number_triangles_in_the_order_given(void **state) {
    (void)state;
    uint64_t seed = 2;
    rs_scene *scene = new_scene();
    const rs_mesh first = add_mesh(scene, random_triangles(&seed, 400, 1, 0.15));
    const rs_mesh second = add_mesh(scene, random_triangles(&seed, 7, 1, 0.5));
    place(scene, second, two_sided(), RS_IDENTITY);
    place(scene, first, two_sided(), RS_IDENTITY);
    place(scene, second, two_sided(), random_rotation(&seed));
    const frame image = draw_and_check_by_rays(scene, plain_view(48, 48));
    for (int32_t i = 0; i < 3; i++) assert_true(pixels_of_instance(&image, i) > 0);
}

/* Triangles of every size, some across the near plane, as meshes with corners in these orders. */
static frame draw_copies(const int orders[][3], int copies, const rs_scene **scene_out,
                         const rs_view *view) {
    static const struct {
        uint32_t count;
        double size;
    } classes[] = {{200, 0.06}, {40, 0.3}, {5, 2}};
    rs_scene *scene = new_scene();
    for (int copy = 0; copy < copies; copy++) {
        uint64_t seed = 3;
        for (size_t c = 0; c < RS_COUNT_OF(classes); c++) {
            rs_mesh_desc mesh = random_triangles(&seed, classes[c].count, 1.5, classes[c].size);
            uint32_t *indices = test_array(mesh.vertex_count, sizeof *indices);
            for (uint32_t i = 0; i < mesh.vertex_count; i++)
                indices[i] = i / 3 * 3 + orders[copy][i % 3];
            mesh.indices = indices;
            place(scene, add_mesh(scene, mesh), two_sided(), RS_IDENTITY);
        }
    }
    *scene_out = scene;
    return draw(scene, *view);
}

static rs_view view_among_copies(void) {
    rs_view view = plain_view(97, 75);
    view.camera.eye[2] = 2;
    view.camera.fov_degrees = 70;
    view.camera.near_distance = 1;
    return view;
}

static void of_equal_faces_the_later_wins(void **state) {
    (void)state;
    const rs_view view = view_among_copies();
    const rs_scene *scene = NULL;
    const frame image =
        draw_copies((const int[][3]){{0, 1, 2}, {2, 0, 1}, {1, 2, 0}}, 3, &scene, &view);
    for (int32_t i = 0; i < 9; i++) assert_int_equal(pixels_of_instance(&image, i) > 0, i >= 6);

    rs_mesh_desc twice = square();
    twice.indices = (const uint32_t[]){0, 2, 1, 2, 1, 0};
    const frame single = draw(scene_of(twice, unlit(1, 1, 1)), square_view(8));
    assert_int_equal(single.ids[0].triangle, 1);
}

static void of_coincident_faces_the_one_turned_to_the_camera_wins(void **state) {
    (void)state;
    const rs_view view = view_among_copies();
    const rs_scene *scene = NULL;
    const frame image = draw_copies((const int[][3]){{0, 1, 2}, {2, 1, 0}}, 2, &scene, &view);
    assert_true(covered_pixels(&image) > image.pixels / 10);
    for (size_t p = 0; p < image.pixels; p++) {
        if (image.ids[p].instance < 0) continue;
        const triangle face = world_triangle(scene, image.ids[p]);
        const rs_dvec3 *c = face.corners;
        const rs_dvec3 normal = rs_dcross(rs_dsub(c[1], c[0]), rs_dsub(c[2], c[0]));
        assert_true(rs_ddot(normal, ray_of_pixel(&view, p).direction) < 0);
    }
}

static void triangles_without_area_draw_nothing(void **state) {
    (void)state;
    const float corners[] = {0, 0, 0, 0, 0,  0,  0, 0, 0, -1, 0, 0, 1, 0,
                             0, 1, 0, 0, -1, -1, 0, 0, 0, 0,  1, 1, 0};
    const frame image = draw(scene_of(loose_triangles(corners, 3), two_sided()), square_view(33));
    assert_int_equal(covered_pixels(&image), 0);
}

int test_faces(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(back_faces_follow_the_material_unless_the_view_overrides_it),
        PIPELINE_TEST(a_mirror_image_keeps_its_front),
        PIPELINE_TEST(an_instance_flattened_along_its_normal_still_shows),
        PIPELINE_TEST(stretched_and_mirrored_instances_lose_no_visible_face),
        PIPELINE_TEST(a_field_of_instances_shows_each_under_its_own_id),
        PIPELINE_TEST(ids_and_depth_hold_past_2_to_the_33_triangles),
        PIPELINE_TEST(ids_number_triangles_in_the_order_given),
        PIPELINE_TEST(of_equal_faces_the_later_wins),
        PIPELINE_TEST(of_coincident_faces_the_one_turned_to_the_camera_wins),
        PIPELINE_TEST(triangles_without_area_draw_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
