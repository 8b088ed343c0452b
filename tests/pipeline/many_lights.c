/* Light adds up. So many lights, which are culled, must give the sum of groups too small for that.
 */
#include "groups.h"
#include "world_frames.h"

enum { SIDE = 64, VALUES = 4 * SIDE * SIDE, LIGHTS = 150, GROUP = 10 };

typedef struct lit_sheet {
    rs_material_desc material;
    double offset; /* of everything, along X */
    rs_light_desc lights[LIGHTS];
} lit_sheet;

/* Small lights over a tilted sheet, with some that reach everything and one that is far off. */
static lit_sheet *make_sheet(rs_material_desc material, double offset, uint64_t seed) {
    lit_sheet *sheet = test_array(1, sizeof *sheet);
    sheet->material = material;
    sheet->offset = offset;
    for (int i = 0; i < LIGHTS; i++) {
        const rs_dvec3 at = random_point(&seed, 1);
        sheet->lights[i] =
            (rs_light_desc){.type = i % 3 ? RS_LIGHT_POINT : RS_LIGHT_SPOT,
                            .color = {0.02F, 0.01F, 0.03F},
                            .position = {offset + at.x, at.y, at.x / 2 + 0.2 + at.z / 10},
                            .direction = {0, 0, -1},
                            .range = (float)random_between(&seed, 0.15, 0.5),
                            .outer_degrees = 60};
    }
    sheet->lights[63].range = 0;
    sheet->lights[64].type = RS_LIGHT_DIRECTIONAL;
    sheet->lights[128].range = 50;
    sheet->lights[LIGHTS - 1].position[1] = 5;
    return sheet;
}

static rs_scene *scene_with(const lit_sheet *sheet, int first, int count) {
    rs_scene *scene = new_scene();
    rs_transform tilted = moved(sheet->offset, 0, 0);
    tilted.m[2] = 0.5;
    place(scene, add_mesh(scene, square()), sheet->material, tilted);
    for (int i = first; i < first + count; i++) add_light(scene, sheet->lights[i]);
    return scene;
}

static const float *light_of(rs_renderer *renderer, const rs_scene *scene, rs_view view) {
    rs_error err;
    view.outputs = RS_OUTPUT_LINEAR;
    assert_ok(rs_render(renderer, scene, &view, &err), &err);
    return read_all(renderer, RS_OUTPUT_LINEAR);
}

static void assert_adds_up(const lit_sheet *sheet, rs_view view) {
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    view.camera.eye[0] += sheet->offset;
    view.camera.target[0] += sheet->offset;
    double *sum = test_array(VALUES, sizeof *sum), total = 0;
    for (int first = 0; first < LIGHTS; first += GROUP) {
        const float *part = light_of(renderer, scene_with(sheet, first, GROUP), view);
        for (int i = 0; i < VALUES; i++) sum[i] += part[i];
    }
    const float *whole = light_of(renderer, scene_with(sheet, 0, LIGHTS), view);
    for (int i = 0; i < VALUES; i++) {
        if (i % 4 == 3) continue;
        assert_near(whole[i], sum[i], 1e-7 + 1e-5 * sum[i]);
        total += sum[i];
    }
    assert_true(total > 10);
}

static rs_material_desc plaster(void) {
    rs_material_desc material = rs_default_material();
    material.metallic = 0;
    return material;
}

static void culling_loses_no_light_on_any_material(void **state) {
    (void)state;
    rs_material_desc materials[] = {plaster(), plaster(), plaster()};
    materials[1].clearcoat = 1;
    materials[1].clearcoat_roughness = 0.5F;
    materials[2].alpha_mode = RS_ALPHA_BLEND;
    materials[2].base_color[3] = 0.5F;
    for (size_t i = 0; i < RS_COUNT_OF(materials); i++)
        assert_adds_up(make_sheet(materials[i], 0, i + 1), plain_view(SIDE, SIDE));
}

static void culling_loses_no_light_for_any_camera_or_far_from_the_origin(void **state) {
    (void)state;
    static const rs_lens fisheye = {.model = RS_LENS_FISHEYE};
    rs_view curved = plain_view(SIDE, SIDE);
    curved.camera.lens = &fisheye;
    curved.samples = 4;
    assert_adds_up(make_sheet(plaster(), 0, 4), curved);
    assert_adds_up(make_sheet(plaster(), 0, 5), square_view(SIDE));
    assert_adds_up(make_sheet(plaster(), 6.4e6, 6), plain_view(SIDE, SIDE));
}

static void each_world_culls_its_own_lights(void **state) {
    (void)state;
    enum { WORLDS = 3 };
    lit_sheet *sheets[WORLDS];
    float(*positions)[LIGHTS][3] = test_array(WORLDS, sizeof *positions);
    for (int world = 0; world < WORLDS; world++) {
        sheets[world] = make_sheet(plaster(), 0, 7);
        for (int i = 0; i < LIGHTS; i++)
            for (int axis = 0; axis < 3; axis++) {
                double *coordinate = &sheets[world]->lights[i].position[axis];
                *coordinate = positions[world][i][axis] =
                    (float)(*coordinate + (axis == 1 ? 0.4 * world : 0));
            }
    }
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_view view = plain_view(SIDE, SIDE);
    const rs_worlds worlds = {.count = WORLDS, .light_positions = floats(positions)};
    const world_frames drawn =
        draw_worlds(renderer, scene_with(sheets[0], 0, LIGHTS), view, &worlds);
    for (int world = 0; world < WORLDS; world++) {
        const frame alone = draw_with(renderer, scene_with(sheets[world], 0, LIGHTS), view);
        assert_same_frame(&drawn.views[world], &alone);
    }
}

int test_many_lights(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(culling_loses_no_light_on_any_material),
        PIPELINE_TEST(culling_loses_no_light_for_any_camera_or_far_from_the_origin),
        PIPELINE_TEST(each_world_culls_its_own_lights),
    };
    return cmocka_run_group_tests_name("many lights", tests, NULL, NULL);
}
