/* Groups of instances, occlusion culling and depth-sorted bins save time, and change no pixel. */
#include <stdlib.h>

#include "groups.h"
#include "random_scene.h"

static frame draw_as(rs_renderer *renderer, const rs_scene *scene, rs_view view,
                     rs_occlusion occlusion) {
    view.occlusion = occlusion;
    view.count_work = true;
    return draw_with(renderer, scene, view);
}

static uint64_t hidden_clusters(const rs_renderer *renderer) {
    return rs_renderer_report(renderer).work.clusters.hidden;
}

static rs_scene *thicket(uint64_t seed) {
    rs_scene *scene = mixed_scene(seed);
    const rs_mesh sphere = add_dense_sphere(scene, 20);
    for (int i = 0; i < 40; i++) {
        const rs_dvec3 at = random_point(&seed, 2);
        place(scene, sphere, rs_default_material(),
              after(moved(at.x, at.y, at.z), scaled(0.4, 0.4, 0.4)));
    }
    return scene;
}

/* The camera holds still, creeps, jumps, and creeps again. */
static void occlusion_culling_changes_no_pixel(void **state) {
    uint64_t hidden = 0;
    for (uint64_t seed = 0; seed < 5; seed++) {
        const rs_scene *scene = thicket(seed);
        rs_renderer *renderer =
            new_renderer((rs_renderer_desc){.queue_capacity = seed == 1 ? 3 : 0});
        rs_view view = mixed_view(seed);
        view.shading = RS_SHADING_UNLIT;
        for (int step = 0; step < 5; step++) {
            if (step == 2 || step == 4) view.camera.eye[0] += 0.05;
            if (step == 3) view.camera = busy_view(seed + 20).camera;
            const frame with = draw_as(renderer, scene, view, RS_OCCLUSION_ON);
            hidden += hidden_clusters(renderer);
            view.occlusion = RS_OCCLUSION_OFF;
            const frame without = draw(scene, view);
            assert_same_frame(&with, &without);
        }
        release_test_objects(state);
    }
    assert_true(hidden > 1000);
}

static void what_is_behind_a_wall_is_hidden_until_the_wall_moves(void **state) {
    (void)state;
    rs_scene *scene = scene_of(square(), unlit(1, 1, 1));
    place(scene, add_dense_sphere(scene, 30), unlit(1, 0, 0), moved(0, 0, -9));
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_view view = plain_view(200, 200);
    for (int frames = 0; frames < 3; frames++) { /* the first has no history */
        draw_as(renderer, scene, view, RS_OCCLUSION_ON);
        assert_int_equal(rs_renderer_report(renderer).work.triangles.kept, 2);
        assert_true(hidden_clusters(renderer) > 0);
    }
    assert_true(rs_scene_set_transform(scene, 0, moved(9, 0, 0).m, NULL));
    const frame after_the_move = draw_as(renderer, scene, view, RS_OCCLUSION_ON),
                plain = draw(scene, view);
    assert_true(pixels_of_instance(&plain, 1) > 1000);
    assert_same_frame(&after_the_move, &plain);
}

static void a_face_at_the_same_depth_is_not_hidden(void **state) {
    (void)state;
    rs_scene *scene = scene_of(square(), unlit(1, 1, 1));
    rs_material_desc decal = unlit(1, 0, 0);
    decal.alpha_mode = RS_ALPHA_MASK;
    decal.textures[RS_SLOT_BASE_COLOR] = alpha_ramp(scene);
    place(scene, add_mesh(scene, square()), decal, RS_IDENTITY);
    const frame image =
        draw_as(new_renderer((rs_renderer_desc){0}), scene, square_view(64), RS_OCCLUSION_ON);
    assert_int_equal(image.ids[64 * 32 + 44].instance, 1);
}

enum { SIDE = 72, CELL = 4 }; /* enough instances for groups, and pixels to each */

static rs_transform cell_of(int index) {
    const int row = index / SIDE, column = index % SIDE;
    return moved((column + 0.5 - SIDE / 2.0) * CELL, (SIDE / 2.0 - row - 0.5) * CELL, 0);
}

/* Squares two pixels wide, in an order that is not the grid's. */
static rs_scene *grid_of_squares(void) {
    rs_scene *scene = new_scene();
    rs_instance_desc desc = {.mesh = add_mesh(scene, square())};
    for (int i = 0; i < SIDE * SIDE; i++) {
        memcpy(desc.transform, cell_of(i * 25 % (SIDE * SIDE)).m, sizeof desc.transform);
        assert_true(rs_scene_add_instance(scene, &desc, NULL));
    }
    return scene;
}

static void grouped_instances_are_drawn_where_they_stand(void **state) {
    (void)state;
    rs_scene *scene = grid_of_squares();
    const frame image = draw(scene, pixel_view(SIDE * CELL, SIDE * CELL));
    assert_int_equal(covered_pixels(&image), 4 * SIDE * SIDE);
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int cell = i * 25 % (SIDE * SIDE);
        assert_int_equal(
            image.ids[(cell / SIDE * CELL + 1) * SIDE * CELL + cell % SIDE * CELL + 1].instance, i);
    }
}

static void a_group_follows_a_member_that_moves_into_view(void **state) {
    (void)state;
    rs_scene *scene = grid_of_squares();
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_view view = pixel_view(2 * CELL, 2 * CELL);
    const frame before = draw_as(renderer, scene, view, RS_OCCLUSION_AUTO);
    const rs_tally clusters = rs_renderer_report(renderer).work.clusters;
    assert_int_equal(covered_pixels(&before), 4 * 4);
    assert_int_equal(clusters.kept, 4);
    assert_int_equal(clusters.outside, SIDE * SIDE - 4);
    assert_true(rs_scene_set_transform(scene, 0, moved(0, 0, 1).m, NULL));
    const frame later = draw_with(renderer, scene, view);
    assert_int_equal(pixels_of_instance(&later, 0), 4);
}

/* A GPU bins these, and the CPU does not. */
static void sorted_bins_of_medium_triangles_equal_those_drawn_one_by_one(void **state) {
    for (uint64_t round = 0; round < 4; round++) {
        uint64_t seed = round;
        rs_view view = plain_view(75, 61);
        view.samples = SAMPLE_COUNTS[round % 3];
        view.shading = RS_SHADING_IDS;
        /* The last fills some bins. */
        const rs_mesh_desc medium = random_triangles(&seed, round < 3 ? 6000 : 30000, 1.2, 0.25);
        const frame binned = draw(scene_of(medium, two_sided()), view);
        rs_renderer *cpu =
            new_renderer((rs_renderer_desc){.backend = RS_BACKEND_CPU, .tile_samples = 75 * 8});
        const frame plain = draw_with(cpu, scene_of(medium, two_sided()), view);
        assert_true(covered_pixels(&plain) > plain.pixels / 2);
        assert_same_geometry(&binned, &plain);
        for (size_t i = 0; i < 4 * plain.pixels; i++)
            assert_true(abs(binned.color[i / 4][i % 4] - plain.color[i / 4][i % 4]) <= 1);
        release_test_objects(state);
    }
}

int test_culling(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(occlusion_culling_changes_no_pixel),
        PIPELINE_TEST(what_is_behind_a_wall_is_hidden_until_the_wall_moves),
        PIPELINE_TEST(a_face_at_the_same_depth_is_not_hidden),
        PIPELINE_TEST(grouped_instances_are_drawn_where_they_stand),
        PIPELINE_TEST(a_group_follows_a_member_that_moves_into_view),
        PIPELINE_TEST(sorted_bins_of_medium_triangles_equal_those_drawn_one_by_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
