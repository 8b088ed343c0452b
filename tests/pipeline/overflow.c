/* Queues that are too small lose nothing, in the frame that overflows and in those that follow. */
#include "groups.h"
#include "random_scene.h"

/* Each frame finds other queues full, as they grow one after another. */
static void check_while_queues_grow(const rs_scene *scene, rs_view view, uint32_t capacity) {
    const frame expected = draw(scene, view);
    assert_true(covered_pixels(&expected) > expected.pixels / 20);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.queue_capacity = capacity});
    for (int i = 0; i < FRAMES_TO_SETTLE; i++) {
        const frame actual = draw_with(renderer, scene, view);
        assert_same_frame(&actual, &expected);
    }
}

static void every_kind_of_primitive_survives_full_queues(void **state) {
    for (uint64_t seed = 0; seed < 3; seed++) {
        rs_view view = mixed_view(seed);
        view.shading = RS_SHADING_UNLIT;
        view.occlusion = seed % 2 ? RS_OCCLUSION_ON : RS_OCCLUSION_OFF;
        check_while_queues_grow(mixed_scene(seed), view, seed == 2 ? 50 : 1);
        release_test_objects(state);
    }
}

static void overdraw_counts_each_hit_once(void **state) {
    (void)state;
    rs_view view = mixed_view(1);
    view.shading = RS_SHADING_OVERDRAW;
    check_while_queues_grow(mixed_scene(1), view, 20);
}

/* So many that they are put in groups, of which some are out of view. */
static void grouped_instances_survive_full_queues(void **state) {
    (void)state;
    uint64_t seed = 3;
    rs_scene *scene = new_scene();
    const rs_mesh ball = add_dense_sphere(scene, 1);
    for (int i = 0; i < 5000; i++) {
        const rs_dvec3 at = random_point(&seed, 3);
        place(scene, ball, i % 7 ? unlit(1, 0.5F, 0) : blended(0, 0.5F, 1, 0.5F),
              after(moved(at.x, at.y, at.z), scaled(0.06, 0.06, 0.06)));
    }
    rs_view view = plain_view(97, 65);
    view.samples = 4;
    check_while_queues_grow(scene, view, 1);
}

static void shadow_maps_survive_full_queues(void **state) {
    (void)state;
    rs_view view = busy_view(4);
    view.shadows = true;
    check_while_queues_grow(busy_scene(4), view, 1);
}

int test_overflow(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(every_kind_of_primitive_survives_full_queues),
        PIPELINE_TEST(overdraw_counts_each_hit_once),
        PIPELINE_TEST(grouped_instances_survive_full_queues),
        PIPELINE_TEST(shadow_maps_survive_full_queues),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
