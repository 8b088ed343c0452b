/* Each of many worlds equals the same scene, edited to match and drawn alone. */
#include "groups.h"
#include "random_scene.h"
#include "world_frames.h"

enum { WORLDS = 5, CAMERAS = 2, NAMED = 6, LIGHTS = 3 };

typedef struct variation {
    uint32_t instances[NAMED];
    rs_transform exact[WORLDS][NAMED];
    float transforms[WORLDS][NAMED][16], colors[WORLDS][NAMED][4];
    uint8_t visible[WORLDS][NAMED];
    uint32_t materials[WORLDS][NAMED];
    float light_colors[WORLDS][LIGHTS][3], light_positions[WORLDS][LIGHTS][3],
        light_directions[WORLDS][LIGHTS][3];
    rs_camera cameras[WORLDS][CAMERAS];
} variation;

static void vary_world(variation *made, int world, const rs_scene_info *info, uint64_t *seed) {
    for (int i = 0; i < NAMED; i++) {
        const rs_dvec3 at = random_point(seed, 1);
        made->exact[world][i] =
            after(moved(at.x, at.y, at.z),
                  after(random_rotation(seed), scaled(i % 2 ? -0.7 : 1.1, 0.8, 1)));
        store_matrix(made->transforms[world][i], &made->exact[world][i]);
        made->visible[world][i] = random_bits(seed) % 4 != 0;
        made->materials[world][i] =
            random_bits(seed) % 2 ? 0 : 1 + random_bits(seed) % info->materials;
        for (int k = 0; k < 4; k++)
            made->colors[world][i][k] = (float)random_between(seed, 0.6, 0.99);
    }
    for (int i = 0; i < LIGHTS; i++)
        for (int k = 0; k < 3; k++) {
            made->light_colors[world][i][k] = (float)random_between(seed, 0.5, 4);
            made->light_positions[world][i][k] = (float)random_between(seed, -3, 3);
            made->light_directions[world][i][k] = -made->light_positions[world][i][k];
        }
}

static variation *vary(const rs_scene *scene, rs_camera lens, uint64_t seed) {
    const rs_scene_info info = rs_scene_describe(scene);
    variation *made = test_array(1, sizeof *made);
    for (uint32_t i = 0; i < NAMED; i++)
        made->instances[i] = info.instances - 1 - i * (info.instances / NAMED);
    for (int world = 0; world < WORLDS; world++) {
        vary_world(made, world, &info, &seed);
        for (int i = 0; i < CAMERAS; i++) {
            made->cameras[world][i] = lens;
            rs_dvec3_store(made->cameras[world][i].eye,
                           rs_dscale(rs_dnormalize(random_point(&seed, 1)), 3));
        }
    }
    return made;
}

static rs_worlds worlds_of(const variation *made) {
    return (rs_worlds){.count = WORLDS,
                       .cameras_per_world = CAMERAS,
                       .instances = made->instances,
                       .instance_count = NAMED,
                       .transforms = floats(made->transforms),
                       .visible = {made->visible, .type = RS_SCALAR_UINT8},
                       .colors = floats(made->colors),
                       .materials = {made->materials, .type = RS_SCALAR_UINT32},
                       .light_colors = floats(made->light_colors),
                       .light_positions = floats(made->light_positions),
                       .light_directions = floats(made->light_directions),
                       .cameras = &made->cameras[0][0],
                       .camera_count = WORLDS * CAMERAS};
}

static void edit_to_match(rs_scene *scene, const variation *made, int world) {
    rs_error err;
    for (int i = 0; i < NAMED; i++) {
        const uint32_t index = made->instances[i], chosen = made->materials[world][i];
        rs_instance_info instance;
        rs_material_desc material = {0};
        assert_ok(rs_scene_instance(scene, index, &instance, &err) &&
                      rs_scene_material(scene,
                                        chosen ? (rs_material){chosen} : instance.material_handle,
                                        &material, &err),
                  &err);
        for (int k = 0; k < 4; k++) material.base_color[k] *= made->colors[world][i][k];
        assert_ok(rs_scene_set_instance_material(
                      scene, index, rs_scene_add_material(scene, &material, &err), &err) &&
                      rs_scene_set_transform(scene, index, made->exact[world][i].m, &err) &&
                      rs_scene_set_visible(scene, index, made->visible[world][i], &err),
                  &err);
    }
    for (uint32_t i = 0; i < LIGHTS; i++) {
        rs_light_desc light;
        assert_ok(rs_scene_light(scene, i, &light, &err), &err);
        for (int k = 0; k < 3; k++) {
            light.color[k] = made->light_colors[world][i][k];
            light.position[k] = made->light_positions[world][i][k];
            light.direction[k] = made->light_directions[world][i][k];
        }
        assert_ok(rs_scene_set_light(scene, i, &light, &err), &err);
    }
}

/* A GPU's plain and extended shaders may round differently, and worlds can need the latter. */
static void assert_alike(const frame *world, const frame *alone) {
    assert_same_geometry(world, alone);
    assert_memory_equal(world->normals, alone->normals, world->pixels * sizeof *world->normals);
    for (size_t i = 0; i < world->pixels; i++)
        for (int k = 0; k < 4; k++) assert_near(world->color[i][k], alone->color[i][k], 1);
}

static void check_worlds(rs_renderer_desc desc, rs_scene *(*make)(uint64_t), rs_view view,
                         uint64_t seed) {
    view.width /= 3;
    view.height /= 3;
    const rs_scene *scene = make(seed);
    const variation *made = vary(scene, view.camera, seed);
    const rs_worlds worlds = worlds_of(made);
    const world_frames drawn = draw_worlds(new_renderer(desc), scene, view, &worlds);
    for (int world = 0; world < WORLDS; world++) {
        rs_scene *edited = make(seed);
        edit_to_match(edited, made, world);
        assert_int_equal(drawn.faults[world], 0);
        for (int i = 0; i < CAMERAS; i++) {
            view.camera = made->cameras[world][i];
            const frame alone = draw(edited, view);
            assert_true(covered_pixels(&alone) > 0);
            assert_alike(&drawn.views[world * CAMERAS + i], &alone);
        }
    }
}

static void each_world_equals_its_scene_alone(void **state) {
    for (uint64_t seed = 2; seed < 5; seed++) {
        rs_view view = mixed_view(seed);
        view.occlusion = seed % 2 ? RS_OCCLUSION_ON : RS_OCCLUSION_OFF;
        if (seed == 2) view.background = RS_BACKGROUND_ENVIRONMENT;
        check_worlds((rs_renderer_desc){0}, mixed_scene, view, seed);
        release_test_objects(state);
    }
}

static rs_scene *glass_and_lamps(uint64_t seed) {
    rs_scene *scene = new_scene();
    rs_material_desc plain = rs_default_material(), glass = plain;
    plain.two_sided = true;
    glass.transmission = 1;
    glass.roughness = 0.3F;
    const rs_mesh ball = add_dense_sphere(scene, 3), card = add_mesh(scene, square());
    place(scene, card, plain,
          after(moved(0, 0, -1), scaled(40, 40, 1))); /* which calls for cascades */
    for (int i = 0; i < NAMED; i++)
        place(scene, i % 2 ? ball : card, i == 3 ? glass : plain, random_rotation(&seed));
    for (rs_light_type type = RS_LIGHT_DIRECTIONAL; type <= RS_LIGHT_SPOT; type++)
        add_light(scene, (rs_light_desc){type, {1, 1, 1}, .direction = {0, 0, -1}});
    return scene;
}

static void worlds_have_their_own_shadows_and_glass(void **state) {
    for (uint64_t seed = 0; seed < 4; seed += 3) {
        rs_view view = busy_view(seed);
        view.shadows = true;
        check_worlds((rs_renderer_desc){0}, glass_and_lamps, view, seed);
        release_test_objects(state);
    }
}

/* The sizes give two worlds to a run, one view to a run, and several bands to a view. */
static void a_batch_too_large_is_drawn_in_parts(void **state) {
    const uint32_t room[] = {5 * 64 * 32, 64 * 32, 500};
    for (size_t i = 0; i < RS_COUNT_OF(room); i++) {
        check_worlds((rs_renderer_desc){.queue_capacity = i == 0, .tile_samples = room[i]},
                     busy_scene, busy_view(6), 6);
        release_test_objects(state);
    }
}

static rs_scene *crowd(uint64_t seed) {
    rs_scene *scene = new_scene();
    const rs_mesh card = add_mesh(scene, square());
    place(scene, card, two_sided(), scaled(0.1, 0.1, 0.1));
    for (int i = 0; i < 4200; i++) {
        const rs_transform at = after(moved(50 + i % 70, i % 61, 0), random_rotation(&seed));
        rs_instance_desc desc = {card, .material = {1}};
        memcpy(desc.transform, at.m, sizeof at.m);
        assert_true(rs_scene_add_instance(scene, &desc, NULL));
    }
    for (int i = 0; i < LIGHTS; i++)
        add_light(scene, (rs_light_desc){RS_LIGHT_POINT, .color = {1, 1, 1}});
    return scene;
}

static void an_instance_can_leave_its_group(void **state) {
    (void)state;
    check_worlds((rs_renderer_desc){0}, crowd, busy_view(0), 1);
}

static void check_vertices(rs_scene *scene, rs_mesh mesh, bool gives_normals,
                           uint32_t tile_samples) {
    rs_error err;
    rs_mesh_info info = {0};
    place(scene, mesh, rs_default_material(), moved(-0.8, 0, 0));
    place(scene, mesh, rs_default_material(), after(moved(1, 0, -1), scaled(-1, 1, 1)));
    add_light(scene, (rs_light_desc){RS_LIGHT_DIRECTIONAL, {2, 2, 2}, .direction = {2, -1, -2}});
    assert_ok(rs_scene_make_dynamic(scene, mesh, &err) && rs_scene_mesh(scene, mesh, &info, &err),
              &err);
    const size_t count = (size_t)3 * info.vertex_count;
    float *points = test_array(WORLDS * count, sizeof *points);
    for (size_t i = 0; i < WORLDS * count; i++) {
        const size_t world = i / count;
        const float *rest = info.positions + i % count / 3 * 3;
        points[i] = rest[i % 3] + 0.1F * (float)world * sinf(3 * rest[(i + 1) % 3]);
    }
    const rs_world_vertices vertices = {mesh, info.vertex_count, floats(points),
                                        .normals = floats(gives_normals ? points : NULL)};
    rs_view view = plain_view(48, 32);
    view.shadows = true;
    const world_frames drawn =
        draw_worlds(new_renderer((rs_renderer_desc){.tile_samples = tile_samples}), scene, view,
                    &(rs_worlds){WORLDS, .vertices = &vertices, .vertices_count = 1});
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    for (size_t world = 0; world < WORLDS; world++) {
        const float *own = points + world * count;
        const rs_vertices_desc desc = {mesh, info.vertex_count, own,
                                       .normals = gives_normals ? own : NULL};
        assert_ok(rs_renderer_set_vertices(renderer, scene, &desc, &err), &err);
        const frame alone = draw_with(renderer, scene, view);
        assert_true(covered_pixels(&alone) > 100);
        assert_same_frame(&drawn.views[world], &alone);
    }
}

static void each_world_has_its_own_vertices_and_normals(void **state) {
    (void)state;
    for (int gives_normals = 0; gives_normals < 2; gives_normals++) {
        rs_scene *scene = new_scene();
        check_vertices(scene, add_dense_sphere(scene, 20), gives_normals, gives_normals ? 4096 : 0);
        scene = new_scene();
        check_vertices(scene, add_mesh(scene, square()), gives_normals, 0);
        /* An OBJ with no normals has them generated. */
        scene =
            load_scene(scratch_text("pyramid.obj", "v 1 0 0\nv 0 1 0\nv -1 0 0\nv 0 -1 0\nv 0 0 "
                                                   "0.2\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n"));
        check_vertices(scene, (rs_mesh){1}, gives_normals, 0);
    }
}

/* The first ball is the same in all worlds, and is the lowest in those that hide the second. */
static void the_ground_rests_under_each_worlds_vertices(void **state) {
    (void)state;
    static const double ups[][3] = {{0, 1, 0}, {0, -1, 0}, {0.3, 1, -0.2}};
    rs_scene *scene = new_scene();
    const rs_mesh ball = add_dense_sphere(scene, 20);
    uint64_t seed = 1;
    place(scene, ball, rs_default_material(), after(random_rotation(&seed), scaled(0.5, 0.3, 0.4)));
    place(scene, ball, rs_default_material(), RS_IDENTITY);
    rs_transform poses[WORLDS];
    float matrices[WORLDS][16];
    const uint8_t visible[WORLDS] = {1, 1, 0, 1, 1};
    for (int i = 0; i < WORLDS; i++) {
        poses[i] = after(moved(1, 0, 0), after(random_rotation(&seed), scaled(-0.9, 0.6, 0.7)));
        store_matrix(matrices[i], &poses[i]);
    }
    const rs_worlds worlds = {WORLDS, .instances = (const uint32_t[]){1}, .instance_count = 1,
                              .transforms = floats(matrices),
                              .visible = {visible, .type = RS_SCALAR_UINT8}};
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    (void)draw_worlds(renderer, scene, plain_view(4, 4), &worlds); /* tables without a ground */
    for (size_t u = 0; u < RS_COUNT_OF(ups); u++) {
        rs_view view = over_ground(plain_view(48, 48));
        view.camera.eye[1] = 2 * ups[u][1];
        memcpy(view.camera.environment_up, ups[u], sizeof ups[u]);
        const world_frames drawn = draw_worlds(renderer, scene, view, &worlds);
        for (int i = 0; i < WORLDS; i++) {
            assert_true(rs_scene_set_transform(scene, 1, poses[i].m, NULL) &&
                        rs_scene_set_visible(scene, 1, visible[i], NULL));
            const frame alone = draw(scene, view);
            assert_same_ground(&drawn.views[i], &alone);
        }
    }
}

/* The points are in no order, so the clusters that are made of zeros hold no neighbours. */
static void a_cloud_has_the_spacing_of_its_new_vertices(void **state) {
    (void)state;
    enum { POINTS = 7000, SHAPES = 3 };
    rs_vec3(*points)[POINTS] = test_array(SHAPES, sizeof *points);
    uint64_t seed = 1;
    for (int i = 0; i < POINTS; i++) {
        points[0][i] = rs_narrow(rs_dnormalize(random_point(&seed, 1)));
        points[1][i] = rs_narrow(random_point(&seed, 0.25));
        if (i % 4 == 0) points[2][i] = points[0][i]; /* as from a depth camera with holes */
    }
    rs_scene *scene = scene_of(loose_points(test_array(1, sizeof *points), POINTS), two_sided());
    assert_true(rs_scene_make_dynamic(scene, (rs_mesh){1}, NULL));
    rs_view view = plain_view(32, 512);
    view.point_size = 0;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_world_vertices vertices = {{1}, POINTS, .positions = floats(points)};
    const world_frames drawn = draw_worlds(
        renderer, scene, view, &(rs_worlds){SHAPES, .vertices = &vertices, .vertices_count = 1});
    for (int i = 0; i < SHAPES; i++) {
        const frame built = draw(scene_of(loose_points(&points[i]->x, POINTS), two_sided()), view);
        assert_same_geometry(&drawn.views[i], &built);
        const rs_vertices_desc desc = {{1}, POINTS, .positions = &points[i]->x};
        assert_true(rs_renderer_set_vertices(renderer, scene, &desc, NULL));
        (void)draw_with(renderer, scene, plain_view(4, 4)); /* which needs no spacing */
        for (int uploads = 0; uploads < 2; uploads++) {
            const frame set = draw_with(renderer, scene, view);
            assert_same_geometry(&set, &built);
            if (i == 1) (void)add_mesh(scene, square());
        }
    }
}

static void a_grid_that_was_zeros_has_its_pitch_for_a_spacing(void **state) {
    (void)state;
    enum { SIDE = 70, POINTS = SIDE * SIDE };
    rs_vec3 *points = test_array(POINTS, sizeof *points);
    rs_scene *scene = scene_of(loose_points(&points->x, POINTS), two_sided());
    assert_true(rs_scene_make_dynamic(scene, (rs_mesh){1}, NULL));
    for (int i = 0; i < POINTS; i++) {
        const int place = i * 1013 % POINTS, row = place / SIDE;
        points[i] = rs_v3((float)(4 * (place % SIDE) - 138), (float)(4 * row - 138), 0);
    }
    rs_view view = pixel_view(300, 512);
    view.point_size = 0;
    const rs_world_vertices vertices = {{1}, POINTS, .positions = floats(points)};
    const world_frames drawn =
        draw_worlds(new_renderer((rs_renderer_desc){0}), scene, view,
                    &(rs_worlds){1, .vertices = &vertices, .vertices_count = 1});
    const int side = 4 * (SIDE - 1) + 6; /* with squares of 1.5 times the pitch */
    assert_int_equal(covered_pixels(drawn.views), side * side);
}

static void a_steady_step_allocates_and_uploads_nothing(void **state) {
    (void)state;
    const rs_scene *scene = glass_and_lamps(1);
    const rs_worlds worlds = worlds_of(vary(scene, (rs_camera){0}, 1));
    const rs_view view = {.width = 16, .height = 16, .shadows = true};
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    rs_renderer_info settled = {0};
    for (int step = 0; step < FRAMES_TO_SETTLE + 2; step++) {
        if (step == FRAMES_TO_SETTLE) settled = rs_renderer_describe(renderer);
        rs_error err;
        assert_ok(rs_render_worlds(renderer, scene, &view, &worlds, &err), &err);
    }
    assert_int_equal(rs_renderer_describe(renderer).allocations, settled.allocations);
    assert_int_equal(rs_renderer_describe(renderer).uploads, 1);
}

static void worlds_leave_the_scene_as_it_was(void **state) {
    (void)state;
    const rs_scene *scene = glass_and_lamps(2);
    const rs_worlds worlds = worlds_of(vary(scene, (rs_camera){0}, 2));
    rs_view view = plain_view(24, 24);
    view.shadows = true;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const frame before = draw_with(renderer, scene, view);
    (void)draw_worlds(renderer, scene, view, &worlds);
    const frame later = draw_with(renderer, scene, view);
    assert_same_frame(&before, &later);
    assert_same_frame(&before,
                      &draw_worlds(renderer, scene, view, &(rs_worlds){.count = 2}).views[1]);
}

int test_worlds(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(each_world_equals_its_scene_alone),
        PIPELINE_TEST(worlds_have_their_own_shadows_and_glass),
        PIPELINE_TEST(a_batch_too_large_is_drawn_in_parts),
        PIPELINE_TEST(an_instance_can_leave_its_group),
        PIPELINE_TEST(each_world_has_its_own_vertices_and_normals),
        PIPELINE_TEST(the_ground_rests_under_each_worlds_vertices),
        PIPELINE_TEST(a_cloud_has_the_spacing_of_its_new_vertices),
        PIPELINE_TEST(a_grid_that_was_zeros_has_its_pitch_for_a_spacing),
        PIPELINE_TEST(a_steady_step_allocates_and_uploads_nothing),
        PIPELINE_TEST(worlds_leave_the_scene_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
