/* The quick test that a GPU makes of tiny clusters must pass all that the full test does. */
#include "kernels/geometry/sample_filter.h"

#include "groups.h"
#include "harness.h"
#include "kernels/geometry/transform.h"

/* A mesh of radius 1 that spans about `pixels`, anywhere in an image. */
static rs_view_instance random_instance(const rs_target *target, const rs_node *root, double pixels,
                                        uint64_t *seed) {
    const rs_transform turn = random_rotation(seed);
    const double distance = target->perspective ? exp(random_between(seed, 1.5, 9)) : 1;
    const double near = 0.01, scale = pixels / 2 * RS_PIXEL * distance;
    const double offsets[] = {random_between(seed, -1, 1) * rs_center_x(target) * distance,
                              random_between(seed, -1, 1) * rs_center_y(target) * distance};
    rs_vec4 rows[3];
    for (int i = 0; i < 3; i++) {
        const double unit = target->perspective ? 1 / near : i < 2 ? 1 : 0.1;
        const rs_dvec3 axis = {turn.m[i], turn.m[4 + i], turn.m[8 + i]};
        rows[i] = rs_extend(rs_narrow(rs_dscale(axis, i < 2 ? scale * unit : unit)),
                            (float)(i < 2                 ? offsets[i] * unit
                                    : target->perspective ? distance * unit
                                                          : 1.5));
    }
    return (rs_view_instance){rows[0],
                              rows[1],
                              rows[2],
                              .two_sided = true,
                              .slack_d = rs_row_slack(rows[2], root),
                              .slack_xy =
                                  rs_max(rs_row_slack(rows[0], root), rs_row_slack(rows[1], root))};
}

static void the_sample_filter_drops_only_what_culling_would(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place(scene, add_dense_sphere(scene, 110), two_sided(), RS_IDENTITY);
    rs_error err;
    assert_ok(rs_scene_finish(scene, &err), &err);
    const rs_cluster_bvh *bvh = &scene->meshes.items[0].bvh;
    uint64_t seed = 1, visible = 0, passed = 0, tested = 0;
    for (uint32_t trial = 0; trial < 1200; trial++) {
        rs_cull_args cull = {.draw.camera.far_d = INFINITY};
        rs_target *target = &cull.draw.target;
        *target = (rs_target){.width = trial % 5 ? 1921 : 16384,
                              .height = 1079,
                              .center_y = 1079 * RS_PIXEL / 2,
                              .perspective = trial % 4 != 0,
                              .layout = rs_key_layout_for(1, 1)};
        rs_target_set_samples(target, SAMPLE_COUNTS[trial % 3]);
        const double pixels = random_between(&seed, 0.5, 6) / target->samples;
        const rs_view_instance instance = random_instance(target, rs_bvh_root(bvh), pixels, &seed);
        const rs_sample_filter filter = rs_sample_filter_for(&cull, &instance, rs_bvh_root(bvh));
        assert_true(isfinite(filter.samples));
        for (uint32_t i = 0; i < rs_bvh_level_size(bvh, 0); i++, tested++) {
            rs_screen_box outline;
            const rs_node *node = rs_bvh_node(bvh, 0, i);
            const bool shows = rs_cull_node(&cull, &instance, node, &outline) == RS_VISIBLE;
            const bool passes = rs_may_hold_sample(target, &filter, &instance, node);
            assert_true(passes || !shows);
            visible += shows;
            passed += passes;
        }
    }
    assert_true(visible > tested / 100 && passed < visible + visible / 4);
}

int test_sample_filter(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(the_sample_filter_drops_only_what_culling_would),
    };
    return cmocka_run_group_tests_name("sample filter", tests, NULL, NULL);
}
