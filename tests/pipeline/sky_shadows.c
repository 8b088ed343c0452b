/* The environment's shadows, the ground, the sun and the studio's key, against form factors and
 * rays that are worked out by hand. Z is up. */
#include "groups.h"
#include "world_frames.h"

enum { SIZE = 24, MIDDLE = SIZE / 2 * (SIZE + 1), FEW_SAMPLES = 12 };

static const double REACH = 0.5, HEIGHT = 0.6; /* of the tile */

static rs_environment *white_sky;

static int create_sky(void **state) {
    (void)state;
    white_sky = rs_environment_create(1, 1, (const float[]){1, 1, 1}, NULL);
    return !white_sky;
}

static int destroy_sky(void **state) {
    (void)state;
    rs_environment_destroy(white_sky);
    return 0;
}

static rs_material_desc matte(void) {
    rs_material_desc material = rs_default_material();
    material.specular = 0;
    return material;
}

/* It faces down, so that a camera above sees through it. */
static void add_tile(rs_scene *scene, rs_transform site) {
    rs_material_desc material = matte();
    material.two_sided = false;
    place(scene, add_mesh(scene, square()), material,
          after(site, after(moved(0, 0, HEIGHT), scaled(REACH, -REACH, -REACH))));
}

static rs_scene *tile_alone(rs_transform site) {
    rs_scene *scene = new_scene();
    add_tile(scene, site);
    return scene;
}

static rs_scene *tile_over_floor(rs_material_desc floor) {
    rs_scene *scene = scene_of(square(), floor);
    add_tile(scene, moved(0, 0, 0));
    return scene;
}

/* It shows z = 0 from -1 to 1. */
static rs_view from_above(bool perspective) {
    rs_view view = square_view(SIZE);
    if (perspective) view.camera.ortho_height = 0;
    view.camera.fov_degrees = 2 * atan(0.25) / rs_radians(1);
    view.camera.environment_up[2] = 1;
    view.environment = white_sky;
    return view;
}

static rs_view with_ground(rs_view view) {
    view.ground = RS_GROUND_AT_HEIGHT;
    return view;
}

static screen_point floor_point(size_t pixel) {
    const size_t column = pixel % SIZE, row = pixel / SIZE;
    return (screen_point){((double)column + 0.5) * 2 / SIZE - 1,
                          1 - ((double)row + 0.5) * 2 / SIZE};
}

/* The form factor from a point to a parallel rectangle that has one corner 1 above it. */
static double corner_factor(double x, double y) {
    const double a = hypot(1, x), b = hypot(1, y);
    return (x / a * atan(y / a) + y / b * atan(x / b)) / (2 * M_PI);
}

static double hidden_by_tile(size_t pixel) {
    const screen_point at = floor_point(pixel);
    double sum = 0;
    for (int x = -1; x <= 1; x += 2)
        for (int y = -1; y <= 1; y += 2)
            sum += x * y * corner_factor((x * REACH - at.x) / HEIGHT, (y * REACH - at.y) / HEIGHT);
    return sum;
}

static double light_at(const frame *image, size_t pixel) {
    return srgb_decode(image->color[pixel][1]);
}

static void a_floor_loses_the_form_factor_of_what_is_over_it(void **state) {
    (void)state;
    rs_material_desc floors[] = {matte(), matte()};
    floors[1].alpha_mode = RS_ALPHA_BLEND;
    for (size_t i = 0; i < RS_COUNT_OF(floors); i++) {
        const rs_scene *scene = tile_over_floor(floors[i]);
        rs_view view = from_above(i);
        const frame open = draw(scene, view);
        view.environment_shadows = true;
        const frame shaded = draw(scene, view);
        assert_same_geometry(&open, &shaded);
        for (size_t p = 0; p < open.pixels; p++)
            assert_near(1 - light_at(&shaded, p) / light_at(&open, p), hidden_by_tile(p), 0.05);
    }
}

static void a_mirror_is_dark_where_it_would_show_the_caster(void **state) {
    (void)state;
    rs_material_desc mirror = rs_default_material();
    mirror.metallic = 1;
    mirror.roughness = 0;
    const rs_scene *scene = tile_over_floor(mirror);
    rs_view view = from_above(false);
    const frame open = draw(scene, view);
    view.environment_shadows = true;
    const frame shaded = draw(scene, view);
    assert_true(light_at(&shaded, MIDDLE) < 0.1 * light_at(&open, MIDDLE));
    assert_true(light_at(&shaded, 0) > 0.95 * light_at(&open, 0));
}

static void a_plane_does_not_shadow_itself_at_any_slope(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 4; i++) {
        rs_scene *scene = new_scene();
        place(scene, add_mesh(scene, square()), matte(), random_rotation(&seed));
        rs_view view = from_above(true);
        view.cull = RS_CULL_NONE;
        view.shadow_samples = 64;
        const frame open = draw(scene, view);
        view.environment_shadows = true;
        const frame shaded = draw(scene, view);
        assert_true(covered_pixels(&open) > 0);
        for (size_t p = 0; p < open.pixels; p++)
            assert_near(shaded.color[p][1], open.color[p][1], 1);
    }
}

static void the_grounds_alpha_is_that_form_factor_at_any_scale_and_place(void **state) {
    (void)state;
    const double scales[] = {1, 1e-6, 1e6, 1}, shifts[] = {0, 0, 0, 5411000.7};
    for (int i = 0; i < 4; i++) {
        const double scale = scales[i], shift = shifts[i];
        const rs_scene *scene =
            tile_alone(after(moved(shift, 0, shift), scaled(scale, scale, scale)));
        rs_view view = with_ground(from_above(i));
        view.camera.eye[0] = view.camera.target[0] = view.camera.target[2] = shift;
        view.camera.eye[2] = shift + 4 * scale;
        view.ground_height = shift;
        const frame image = draw(scene, view);
        assert_int_equal(covered_pixels(&image), 0);
        for (size_t p = 0; p < image.pixels; p++) {
            assert_near(image.color[p][3] / 255.0, hidden_by_tile(p), 0.03);
            assert_int_equal(image.color[p][1], 0);
        }
    }
}

static void the_ground_dims_a_background_and_changes_nothing_else(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place(scene, add_dense_sphere(scene, 4), matte(), scaled(0.5, 0.5, 0.5));
    rs_view view = from_above(true);
    view.background = RS_BACKGROUND_COLOR;
    view.background_color[1] = 255;
    view.shadow_samples = 32;
    const frame bare = draw(scene, view);
    view.ground = RS_GROUND_UNDER;
    const frame grounded = draw(scene, view);
    view.background = RS_BACKGROUND_TRANSPARENT;
    const frame clear = draw(scene, view);
    assert_same_geometry(&bare, &grounded);
    double darkest = 1;
    for (size_t p = 0; p < bare.pixels; p++) {
        if (bare.ids[p].instance >= 0) {
            assert_memory_equal(grounded.color[p], bare.color[p], 4);
            continue;
        }
        assert_near(light_at(&grounded, p), 1 - clear.color[p][3] / 255.0, 0.01);
        darkest = fmin(darkest, light_at(&grounded, p));
    }
    assert_true(darkest < 0.85);

    view.camera.eye[2] = -4;
    const frame below = draw(scene, view);
    for (size_t p = 0; p < below.pixels; p++)
        assert_int_equal(below.color[p][3], below.ids[p].instance >= 0 ? 255 : 0);
}

/* From +X, at 45 degrees. */
static rs_view with_sun(rs_view view) {
    view.sun_azimuth = 90;
    view.sun_elevation = 45;
    view.sun_lux = 2;
    return view;
}

/* White's light is limited behind glass, so only its darker shadows can be the same. */
static void the_grounds_shadow_is_the_same_through_clear_glass(void **state) {
    (void)state;
    rs_material_desc glass = matte();
    for (int c = 0; c < 3; c++) glass.base_color[c] = 1;
    glass.roughness = 0;
    glass.transmission = 1;
    glass.two_sided = false;
    rs_scene *bare = tile_alone(moved(0, 0, 0)), *glazed = tile_alone(moved(0, 0, 0));
    place(glazed, add_mesh(glazed, square()), glass, moved(0, 0, 0.1));
    /* This one faces away. It gives the scene the same bounds, and so the same shadow maps. */
    place(bare, add_mesh(bare, square()), glass, after(moved(0, 0, 0.1), scaled(1, -1, -1)));
    static const uint8_t greys[] = {255, 128};
    static const rs_background kinds[] = {RS_BACKGROUND_COLOR, RS_BACKGROUND_IMAGE,
                                          RS_BACKGROUND_ENVIRONMENT};
    for (size_t i = 0; i < RS_COUNT_OF(greys) * RS_COUNT_OF(kinds); i++) {
        const uint8_t grey = greys[i % 2], texel[3] = {grey, grey, grey};
        const rs_backdrop photograph = {1, 1, 1, .pixels = {texel, .type = RS_SCALAR_UINT8}};
        rs_view view = with_sun(with_ground(from_above(true)));
        view.tonemap = RS_TONEMAP_NEUTRAL;
        view.shadow_samples = FEW_SAMPLES;
        view.background = kinds[i / 2];
        view.backdrop = &photograph;
        for (int c = 0; c < 3; c++) view.background_color[c] = grey;
        const frame beside = draw(bare, view), through = draw(glazed, view);
        assert_int_equal(covered_pixels(&beside), 0);
        assert_int_equal(covered_pixels(&through), through.pixels);
        int darkest = 255;
        for (size_t p = 0; p < beside.pixels; p++) {
            const int shown = beside.color[p][1];
            if (shown < 240) assert_near(through.color[p][1], shown, 1);
            if (shown < darkest) darkest = shown;
        }
        assert_true(darkest < 200);
    }
}

static void a_sun_is_a_directional_light(void **state) {
    (void)state;
    rs_scene *scene = tile_over_floor(matte());
    add_light(scene, (rs_light_desc){RS_LIGHT_POINT, {0.2F, 0, 0}, .position = {0, 1, 2}});
    rs_view view = from_above(true);
    view.environment = NULL;
    view.shadows = true;
    rs_view other = with_sun(view);
    other.sun_azimuth = 0;
    (void)draw(scene, other); /* whose maps must not be kept */
    const frame sunny = draw(scene, with_sun(view));
    add_light(scene, (rs_light_desc){RS_LIGHT_DIRECTIONAL, {2, 2, 2}, .direction = {-1, 0, -1}});
    const frame lit = draw(scene, view);
    for (size_t p = 0; p < lit.pixels; p++)
        for (int c = 0; c < 3; c++) assert_near(sunny.color[p][c], lit.color[p][c], 1);
}

static void the_ground_catches_a_suns_shadow_through_any_lens(void **state) {
    (void)state;
    const rs_scene *scene = tile_alone(moved(0, 0, 0));
    const rs_lens lens = {RS_LENS_OPENCV, .parameters = {1e-4}};
    for (int camera = 0; camera < 3; camera++) {
        rs_view view = with_sun(with_ground(from_above(camera)));
        view.environment = NULL;
        if (camera == 2) view.camera.lens = &lens;
        const frame image = draw(scene, view);
        for (size_t p = 0; p < image.pixels; p++) {
            const screen_point at = floor_point(p);
            const double outside = fmax(fabs(at.x + HEIGHT), fabs(at.y)) - REACH;
            if (fabs(outside) > 0.02) assert_int_equal(image.color[p][3], outside < 0 ? 255 : 0);
        }
    }
}

static void the_studios_key_casts_in_a_scene_with_no_lights(void **state) {
    (void)state;
    const rs_scene *scene = tile_over_floor(matte());
    rs_view view = from_above(false);
    view.environment = NULL;
    view.lighting = RS_LIGHTING_STUDIO;
    const frame open = draw(scene, view);
    view.shadows = true;
    const frame shaded = draw(scene, view);
    /* The key is at the front left, which is towards -X and -Y here. */
    const size_t behind = SIZE * (SIZE / 4) + SIZE * 2 / 3, before = SIZE * (SIZE - 1);
    assert_true(light_at(&shaded, behind) < 0.6 * light_at(&open, behind));
    assert_near(light_at(&shaded, before), light_at(&open, before), 0.03);
}

static rs_view everything(void) {
    rs_view view = with_sun(with_ground(from_above(true)));
    view.camera.eye[0] = 2;
    view.camera.fov_degrees = 50;
    view.samples = 4;
    view.ground_height = -0.3;
    view.environment_shadows = true;
    view.shadow_samples = FEW_SAMPLES;
    view.environment = NULL;
    view.lighting = RS_LIGHTING_STUDIO;
    return view;
}

static void bands_batches_and_full_queues_change_no_byte(void **state) {
    (void)state;
    const rs_scene *scene = tile_over_floor(rs_default_material());
    rs_view view = everything();
    const frame whole = draw(scene, view);
    const frame banded = draw_with(
        new_renderer((rs_renderer_desc){.tile_samples = 500, .queue_capacity = 1}), scene, view);
    assert_same_frame(&whole, &banded);

    rs_camera cameras[] = {view.camera, view.camera, view.camera};
    cameras[0].eye[1] = 1;
    cameras[2].environment_up[1] = 0.5;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    rs_error err;
    assert_ok(rs_render_views(renderer, scene, &view, cameras, 3, &err), &err);
    const uint32_t *colors = read_all(renderer, RS_OUTPUT_COLOR);
    for (size_t i = 0; i < 3; i++) {
        view.camera = cameras[i];
        assert_memory_equal(colors + i * whole.pixels, draw(scene, view).color, 4 * whole.pixels);
    }
}

static void kept_maps_leave_no_trace(void **state) {
    (void)state;
    rs_scene *scene = tile_over_floor(rs_default_material());
    rs_view view = everything();
    rs_error err;
    for (int change = 0; change < 7; change++) {
        const frame before = draw(scene, view);
        if (change == 0) view.environment_degrees = 70;
        if (change == 1) view.shadow_samples++;
        if (change == 2) view.ground_height = -0.6;
        if (change == 3) view.ground = RS_GROUND_UNDER;
        if (change == 4) view.lighting = RS_LIGHTING_EVEN;
        if (change == 5)
            assert_ok(rs_scene_set_transform(scene, 0, moved(0.5, 0, -0.2).m, &err), &err);
        if (change == 6) view.environment_shadows = false;
        const frame kept = draw(scene, view);
        const frame fresh = draw_with(new_renderer((rs_renderer_desc){0}), scene, view);
        assert_same_frame(&kept, &fresh);
        assert_memory_not_equal(kept.color, before.color, 4 * kept.pixels);
    }
}

static void each_world_has_its_own_shadows(void **state) {
    (void)state;
    rs_scene *scene = tile_over_floor(rs_default_material());
    rs_light_desc lamp = {RS_LIGHT_POINT, {1, 1, 1}, .position = {0, 1, 2}};
    add_light(scene, lamp);
    const rs_view view = everything();
    rs_transform places[] = {moved(0, 0, 0), moved(0.5, 0.25, -0.25)};
    const float colors[2][3] = {{1, 1, 1}, {3, 0, 0}};
    float matrices[2][16];
    for (int i = 0; i < 2; i++) store_matrix(matrices[i], &places[i]);
    const rs_worlds worlds = {.count = 2,
                              .instances = (const uint32_t[]){0},
                              .instance_count = 1,
                              .transforms = floats(matrices),
                              .light_colors = floats(colors),
                              .cameras = &view.camera,
                              .camera_count = 1};
    const world_frames drawn =
        draw_worlds(new_renderer((rs_renderer_desc){0}), scene, view, &worlds);
    rs_error err;
    for (int i = 0; i < 2; i++) {
        for (int c = 0; c < 3; c++) lamp.color[c] = colors[i][c];
        assert_ok(rs_scene_set_light(scene, 0, &lamp, &err), &err);
        assert_ok(rs_scene_set_transform(scene, 0, places[i].m, &err), &err);
        const frame alone = draw(scene, view);
        assert_same_frame(&drawn.views[i], &alone);
    }
}

static void scenes_with_no_extent_or_no_light_are_drawn(void **state) {
    (void)state;
    const rs_scene *scenes[] = {new_scene(),
                                scene_of(loose_points((const float[3]){0}, 1), matte())};
    for (int i = 0; i < 4; i++) {
        rs_view view = everything();
        view.ground = RS_GROUND_UNDER;
        if (i / 2) view.lighting = RS_LIGHTING_NONE, view.sun_lux = 0;
        assert_int_equal(draw(scenes[i % 2], view).color[0][3], 0);
    }
}

static void cuda_casts_what_the_cpu_does(void **state) {
    (void)state;
    rs_scene *scene = tile_over_floor(rs_default_material());
    place(scene, add_dense_sphere(scene, 8), matte(), scaled(0.3, 0.3, 0.3));
    rs_view view = everything();
    view.width = view.height = 128;
    view.shadow_samples = 0;
    const frame gpu = draw(scene, view);
    const frame cpu =
        draw_with(new_renderer((rs_renderer_desc){.backend = RS_BACKEND_CPU}), scene, view);
    double squared = 0;
    for (size_t p = 0; p < gpu.pixels; p++)
        for (int c = 1; c < 4; c += 2) squared += pow(gpu.color[p][c] - cpu.color[p][c], 2);
    assert_true(squared / (double)gpu.pixels < 255.0 * 255 / 1e4); /* 40 dB */
}

int test_sky_shadows(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(a_floor_loses_the_form_factor_of_what_is_over_it),
        PIPELINE_TEST(a_mirror_is_dark_where_it_would_show_the_caster),
        PIPELINE_TEST(a_plane_does_not_shadow_itself_at_any_slope),
        PIPELINE_TEST(the_grounds_alpha_is_that_form_factor_at_any_scale_and_place),
        PIPELINE_TEST(the_ground_dims_a_background_and_changes_nothing_else),
        PIPELINE_TEST(the_grounds_shadow_is_the_same_through_clear_glass),
        PIPELINE_TEST(a_sun_is_a_directional_light),
        PIPELINE_TEST(the_ground_catches_a_suns_shadow_through_any_lens),
        PIPELINE_TEST(the_studios_key_casts_in_a_scene_with_no_lights),
        PIPELINE_TEST(bands_batches_and_full_queues_change_no_byte),
        PIPELINE_TEST(kept_maps_leave_no_trace),
        PIPELINE_TEST(each_world_has_its_own_shadows),
        PIPELINE_TEST(scenes_with_no_extent_or_no_light_are_drawn)};
    const struct CMUnitTest comparisons[] = {PIPELINE_TEST(cuda_casts_what_the_cpu_does)};
    int failures = cmocka_run_group_tests(tests, create_sky, destroy_sky);
    if (backend_under_test() == RS_BACKEND_CUDA)
        failures += cmocka_run_group_tests(comparisons, NULL, NULL);
    return failures;
}
