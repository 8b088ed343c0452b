/* Optical flow, against motions whose image is known. */
#include "groups.h"
#include "support/gltf_arrays.h"
#include "world_frames.h"

enum { SIDE = 32, PIXELS = SIDE * SIDE };

/* Eight pixels to a unit. */
static rs_view flow_view(const rs_flow *flow) {
    rs_view view = plain_view(SIDE, SIDE);
    view.camera.ortho_height = 4;
    view.outputs = RS_OUTPUT_FLOW | RS_OUTPUT_IDS | RS_OUTPUT_COLOR;
    view.samples = 4;
    view.flow = flow;
    return view;
}

/* Covered pixels of a view go from p to p * (1 + growth) + shift, measured from its centre. */
static void assert_flow(rs_renderer *renderer, size_t view, double growth, screen_point shift) {
    const rs_vec2 *flow = (const rs_vec2 *)read_all(renderer, RS_OUTPUT_FLOW) + view * PIXELS;
    const pixel_id *ids = (const pixel_id *)read_all(renderer, RS_OUTPUT_IDS) + view * PIXELS;
    size_t covered = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            const bool hit = ids[y * SIDE + x].instance >= 0;
            covered += hit;
            assert_near(flow[y * SIDE + x].x, hit ? growth * (x + 0.5 - SIDE / 2.0) + shift.x : 0,
                        2e-3);
            assert_near(flow[y * SIDE + x].y, hit ? growth * (y + 0.5 - SIDE / 2.0) + shift.y : 0,
                        2e-3);
        }
    assert_in_range(covered, 20, PIXELS - 20);
}

static void flow_leads_to_the_snapshot(void **state) {
    (void)state;
    rs_error err;
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, square()), two_sided(),
          after(moved(0.5, 0.25, 0), scaled(1.5, 1.5, 1)));
    rs_snapshot *snapshot = rs_snapshot_create(scene, &err);
    assert_ok(snapshot && rs_scene_set_transform(scene, 0, RS_IDENTITY.m, &err), &err);
    const rs_flow flow = {.snapshot = snapshot};
    const rs_view view = flow_view(&flow);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.tile_samples = 300});
    assert_ok(rs_render(renderer, scene, &view, &err), &err);
    assert_flow(renderer, 0, 0.5, (screen_point){4, -2});
    assert_ok(rs_render_worlds(renderer, scene, &view,
                               &(rs_worlds){2, .visible = floats((float[2]){1, 1})}, &err),
              &err);
    assert_flow(renderer, 1, 0.5, (screen_point){4, -2});

    assert_false(rs_render(renderer, scene_of(square(), two_sided()), &view, &err));
    assert_contains(err.message, "another scene");
    place(scene, (rs_mesh){1}, two_sided(), RS_IDENTITY);
    assert_false(rs_render(renderer, scene, &view, &err));
    assert_contains(err.message, "gained");
    rs_snapshot_destroy(snapshot);
}

static void flow_follows_skins_and_morph_targets(void **state) {
    (void)state;
    gltf_arrays arrays = {0};
    ADD_FLOATS(&arrays, 3, -1, -1, 0, 1, -1, 0, 0, 1, 0);
    ADD_FLOATS(&arrays, 3, -1, -1, 0, 1, -1, 0, 0, 1, 0); /* the target doubles its size */
    add_array(&arrays, GLTF_BYTES, 4, (uint8_t[12]){1, 0, 0, 0, 1, 0, 0, 0, 1}, 12);
    ADD_FLOATS(&arrays, 4, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0);
    ADD_FLOATS(&arrays, 1, 0, 1);
    ADD_FLOATS(&arrays, 3, 0, 0, 0, 0, 0.5F, 0);
    rs_scene *scene = load_scene(write_with_arrays(
        &arrays,
        "'nodes':[{'mesh':0,'skin':0},{'children':[2]},{}],'skins':[{'joints':[1,2]}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':1,'JOINTS_0':3,'WEIGHTS_0':4},"
        "'targets':[{'POSITION':2}]}]}],"
        "'animations':[{'channels':[{'sampler':0,'target':{'node':2,'path':'translation'}},"
        "{'sampler':1,'target':{'node':0,'path':'weights'}}],"
        "'samplers':[{'input':5,'output':6},{'input':5,'output':5}]}]"));
    rs_error err;
    assert_ok(rs_scene_animate(scene, 0, 1, &err), &err);
    rs_snapshot *snapshot = rs_snapshot_create(scene, &err);
    const rs_flow flow = {.snapshot = snapshot};
    const rs_view view = flow_view(&flow);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const bool ok =
        snapshot && rs_scene_animate(scene, 0, 0, &err) && rs_render(renderer, scene, &view, &err);
    rs_snapshot_destroy(snapshot);
    assert_ok(ok, &err);
    assert_flow(renderer, 0, 1, (screen_point){0, -4});
}

static void flow_leads_to_other_cameras(void **state) {
    (void)state;
    const rs_camera now = {.eye = {0, 0, 4}}, cameras[4] = {now, now, now, now};
    const rs_camera others[4] = {now,
                                 {.eye = {0, 0, 2}},
                                 {.eye = {1, 0, 4}, .target = {1, 0, 0}},
                                 {.eye = {0, 0, -1}, .target = {0, 0, -2}}};
    const rs_flow flow = {.cameras = others};
    const rs_view view = flow_view(&flow);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.tile_samples = 3 * 4 * PIXELS});
    rs_error err;
    assert_ok(rs_render_views(renderer, scene_of(square(), two_sided()), &view, cameras, 4, &err),
              &err);
    assert_flow(renderer, 1, 1, (screen_point){0, 0});
    assert_flow(renderer, 2, 0, (screen_point){-SIDE / 2.0 / tan(rs_radians(22.5)) / 4, 0});
    const rs_vec2 *vectors = read_all(renderer, RS_OUTPUT_FLOW);
    for (int i = 0; i < PIXELS; i++) assert_true(vectors[i].x == 0 && vectors[i].y == 0);
    assert_true(isnan(vectors[3 * PIXELS + PIXELS / 2 + SIDE / 2].x));
}

static void flow_leads_to_other_worlds(void **state) {
    (void)state;
    enum { COUNT = 3 };
    rs_scene *scene = scene_of(square(), two_sided());
    assert_true(rs_scene_make_dynamic(scene, (rs_mesh){1}, NULL));
    float transforms[2][COUNT][16], points[2][COUNT][12];
    for (int moment = 0; moment < 2; moment++)
        for (int i = 0; i < COUNT; i++) {
            rs_transform pose = moved(0.25 * i * moment, 0, 0);
            store_matrix(transforms[moment][i], &pose);
            for (int k = 0; k < 12; k++)
                points[moment][i][k] = square().positions[k] * (float)(1 + i * moment);
        }
    const rs_world_vertices vertices[2] = {{{1}, 4, .positions = floats(points[0])},
                                           {{1}, 4, .positions = floats(points[1])}};
    const rs_worlds worlds[2] = {
        {COUNT, .transforms = floats(transforms[0]), .vertices = &vertices[0], .vertices_count = 1},
        {COUNT, .transforms = floats(transforms[1]), .vertices = &vertices[1],
         .vertices_count = 1}};
    const rs_flow flow = {.worlds = &worlds[1]};
    const rs_view view = flow_view(&flow);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.tile_samples = 2 * 4 * PIXELS});
    rs_error err;
    assert_ok(rs_render_worlds(renderer, scene, &view, &worlds[0], &err), &err);
    for (int i = 0; i < COUNT; i++) assert_flow(renderer, (size_t)i, i, (screen_point){2 * i, 0});

    assert_false(rs_render_worlds(renderer, scene, &view, &(rs_worlds){.count = 2}, &err));
    assert_contains(err.message, "as many");
    assert_false(rs_render(renderer, scene, &view, &err));
    assert_contains(err.message, "worlds");
}

int test_flow(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(flow_leads_to_the_snapshot),
        PIPELINE_TEST(flow_follows_skins_and_morph_targets),
        PIPELINE_TEST(flow_leads_to_other_cameras),
        PIPELINE_TEST(flow_leads_to_other_worlds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
