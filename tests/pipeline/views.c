/* Many views in one call, huge images in tiles, off-centre lenses, and outputs that are taken away.
 */
#include "groups.h"
#include "random_scene.h"

enum { EVERY_OUTPUT = 2 * RS_OUTPUT_ALBEDO - 1, KINDS = 6, CAMERAS = 7 };

typedef struct images {
    uint8_t *bytes[KINDS];
    size_t per_view[KINDS];
} images;

static images draw_views(rs_renderer *renderer, const rs_scene *scene, rs_view view,
                         const rs_camera *cameras, uint32_t count) {
    rs_error err;
    images result;
    view.outputs = EVERY_OUTPUT;
    if (!rs_render_views(renderer, scene, &view, cameras, count, &err)) fail_msg("%s", err.message);
    for (int kind = 0; kind < KINDS; kind++) {
        rs_buffer buffer;
        assert_true(rs_renderer_output(renderer, 1 << kind, &buffer, NULL));
        assert_int_equal(buffer.views, count);
        result.bytes[kind] = test_array(buffer.bytes, 1);
        result.per_view[kind] = buffer.bytes / count;
        assert_true(rs_renderer_read(renderer, 1 << kind, result.bytes[kind], buffer.bytes, NULL));
    }
    return result;
}

static void assert_view_equals(const images *many, size_t index, const images *one) {
    for (int kind = 0; kind < KINDS; kind++)
        if (memcmp(many->bytes[kind] + index * one->per_view[kind], one->bytes[kind],
                   one->per_view[kind]) != 0)
            fail_msg("output %d of view %zu differs", 1 << kind, index);
}

static void check_batch(rs_renderer_desc desc, const rs_scene *scene, rs_view view, uint64_t seed) {
    rs_camera cameras[CAMERAS];
    for (uint32_t i = 0; i < CAMERAS; i++) cameras[i] = busy_view(seed + i).camera;
    const images many = draw_views(new_renderer(desc), scene, view, cameras, CAMERAS);
    rs_renderer *alone = new_renderer((rs_renderer_desc){0});
    for (uint32_t i = 0; i < CAMERAS; i++) {
        const images one = draw_views(alone, scene, view, &cameras[i], 1);
        assert_view_equals(&many, i, &one);
    }
}

static rs_view small(rs_view view) {
    view.width /= 2;
    view.height /= 2;
    return view;
}

static rs_scene *glassy_scene(uint64_t seed) {
    rs_scene *scene = busy_scene(seed);
    rs_material_desc glass = rs_default_material();
    glass.transmission = 1;
    glass.roughness = 0.4F;
    glass.thickness = 0.5F;
    place(scene, add_dense_sphere(scene, 4), glass, RS_IDENTITY);
    return scene;
}

static void each_view_of_a_batch_equals_that_view_alone(void **state) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        rs_view view = small(mixed_view(seed));
        if (seed == 1) view.background = RS_BACKGROUND_ENVIRONMENT;
        if (seed == 3) view.shading = RS_SHADING_DEPTH;
        check_batch((rs_renderer_desc){0}, mixed_scene(seed), view, seed);
        release_test_objects(state);
    }
}

static void batches_survive_full_queues_and_little_room(void **state) {
    (void)state;
    const rs_renderer_desc cramped = {.queue_capacity = 1, .tile_samples = 3 * 96 * 64};
    check_batch(cramped, mixed_scene(6), small(mixed_view(6)), 4);
}

static void views_with_shadows_and_glass_equal_those_alone(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    rs_material_desc glass = rs_default_material();
    glass.transmission = 1;
    place(scene, add_dense_sphere(scene, 4), glass, RS_IDENTITY);
    place(scene, add_mesh(scene, square()), rs_default_material(), moved(0, 0, 1.2));
    add_light(scene, (rs_light_desc){RS_LIGHT_DIRECTIONAL, {3, 3, 3}, .direction = {1, -1, -2}});
    rs_view view = small(busy_view(0));
    view.shadows = true;
    check_batch((rs_renderer_desc){0}, scene, view, 0);
}

static void tiles_leave_no_seam(void **state) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        const rs_scene *scene = seed < 4 ? mixed_scene(seed) : glassy_scene(seed);
        rs_view view = mixed_view(seed);
        if (seed % 2) view.background = RS_BACKGROUND_ENVIRONMENT;
        const uint32_t rows = 3 + 7 * (uint32_t)seed;
        const rs_renderer_desc desc = {.tile_samples = rows * view.width * view.samples};
        const images tiled = draw_views(new_renderer(desc), scene, view, &view.camera, 1);
        const images whole =
            draw_views(new_renderer((rs_renderer_desc){0}), scene, view, &view.camera, 1);
        assert_view_equals(&tiled, 0, &whole);
        release_test_objects(state);
    }
}

/* Whole, its visibility buffer and fragments alone would take 50 MB. */
static void tiles_keep_within_the_memory_limit(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.memory_limit = 16 << 20});
    rs_view view = square_view(512);
    view.samples = 8;
    view.outputs = RS_OUTPUT_COLOR;
    view.shading = RS_SHADING_UNLIT;
    const frame image = draw_with(renderer, scene_of(square(), unlit(1, 1, 1)), view);
    for (size_t pixel = 0; pixel < image.pixels; pixel++)
        assert_int_equal(image.color[pixel][3], 255);
}

static void a_shifted_lens_puts_its_axis_where_it_says(void **state) {
    (void)state;
    /* The square is 4 away, and the focal length 40 pixels down and 60 across. */
    rs_view view = plain_view(100, 80);
    view.camera.fov_degrees = 90;
    view.camera.stretch = 1.5;
    view.camera.shift[0] = 0.2;
    view.camera.shift[1] = -0.25;
    const frame image = draw(scene_of(square(), unlit(1, 1, 1)), view);
    for (int y = 0; y < 80; y++)
        for (int x = 0; x < 100; x++)
            assert_int_equal(image.ids[y * 100 + x].instance == 0,
                             fabs(x + 0.5 - 70) < 15 && fabs(y + 0.5 - 20) < 10);
}

static void linear_colour_and_albedo_are_not_encoded(void **state) {
    (void)state;
    rs_view view = square_view(4);
    view.exposure = 3;
    rs_material_desc material = rs_default_material();
    material.base_color[1] = 0.125F;
    material.emissive[0] = 7;
    const images drawn = draw_views(new_renderer((rs_renderer_desc){0}),
                                    scene_of(square(), material), view, &view.camera, 1);
    const float unlit_glow[4] = {7, 0, 0, 1};
    assert_memory_equal(drawn.bytes[rs_lowest_bit(RS_OUTPUT_LINEAR)], unlit_glow,
                        sizeof unlit_glow);
    assert_memory_equal(drawn.bytes[rs_lowest_bit(RS_OUTPUT_ALBEDO)], material.base_color,
                        3 * sizeof(float));
}

static float depth_in(const rs_outputs *outputs) {
    float depth = 0;
    assert_true(rs_outputs_read(outputs, RS_OUTPUT_DEPTH, &depth, sizeof depth, NULL));
    return depth;
}

static rs_outputs *take_from(rs_renderer *renderer, double distance, const rs_scene *scene,
                             rs_outputs *spent) {
    rs_view view = square_view(1);
    view.camera.eye[2] = distance;
    assert_true(rs_render(renderer, scene, &view, NULL));
    return rs_renderer_take(renderer, spent, NULL);
}

static void taken_outputs_outlive_later_frames_and_their_renderer(void **state) {
    (void)state;
    const rs_scene *scene = scene_of(square(), unlit(1, 1, 1));
    rs_renderer *renderer =
        rs_renderer_create(&(rs_renderer_desc){.backend = backend_under_test()}, NULL);
    rs_outputs *first = take_from(renderer, 2, scene, NULL);
    rs_outputs *later = take_from(renderer, 3, scene, take_from(renderer, 4, scene, NULL));
    const uint64_t allocations = rs_renderer_describe(renderer).allocations;
    for (int i = 5; i <= 8; i++) later = take_from(renderer, i, scene, later);
    assert_int_equal(rs_renderer_describe(renderer).allocations, allocations);
    assert_null(rs_renderer_take(renderer, NULL, NULL));
    rs_renderer_destroy(renderer);
    assert_float_equal(depth_in(first), 2, 1e-4);
    assert_float_equal(depth_in(later), 8, 1e-4);
    rs_outputs_destroy(first);
    rs_outputs_destroy(later);
}

static void some_views_can_be_read_or_copied_by_themselves(void **state) {
    (void)state;
    const rs_camera cameras[3] = {{.eye = {0, 0, 2}}, {.eye = {0, 0, 3}}, {.eye = {0, 0, 4}}};
    const rs_view view = plain_view(1, 1);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    assert_true(
        rs_render_views(renderer, scene_of(square(), unlit(1, 1, 1)), &view, cameras, 3, NULL));
    rs_outputs *all = rs_renderer_take(renderer, NULL, NULL);
    float depths[2];
    assert_true(rs_outputs_read_views(all, RS_OUTPUT_DEPTH, 1, 2, depths, sizeof depths, NULL));
    assert_near(depths[0], 3, 1e-4);
    assert_near(depths[1], 4, 1e-4);
    assert_false(rs_outputs_read_views(all, RS_OUTPUT_DEPTH, 0, 3, depths, sizeof depths, NULL));
    assert_null(rs_outputs_copy_views(all, RS_OUTPUT_DEPTH, UINT32_MAX, 2, NULL));

    rs_outputs *middle = rs_outputs_copy_views(all, RS_OUTPUT_DEPTH, 1, 1, NULL);
    rs_outputs_destroy(all);
    assert_near(depth_in(middle), 3, 1e-4);
    rs_outputs_destroy(middle);
}

static void a_bad_camera_is_named_by_its_number(void **state) {
    (void)state;
    const rs_camera cameras[3] = {{.eye = {0, 0, 1}}, {.eye = {0, 0, 2}}, {.fov_degrees = 200}};
    const rs_view view = plain_view(8, 8);
    rs_error err;
    assert_false(
        rs_render_views(new_renderer((rs_renderer_desc){0}), new_scene(), &view, cameras, 3, &err));
    assert_non_null(strstr(err.message, "view 2"));
}

int test_views(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(each_view_of_a_batch_equals_that_view_alone),
        PIPELINE_TEST(batches_survive_full_queues_and_little_room),
        PIPELINE_TEST(views_with_shadows_and_glass_equal_those_alone),
        PIPELINE_TEST(tiles_leave_no_seam),
        PIPELINE_TEST(tiles_keep_within_the_memory_limit),
        PIPELINE_TEST(a_shifted_lens_puts_its_axis_where_it_says),
        PIPELINE_TEST(linear_colour_and_albedo_are_not_encoded),
        PIPELINE_TEST(taken_outputs_outlive_later_frames_and_their_renderer),
        PIPELINE_TEST(some_views_can_be_read_or_copied_by_themselves),
        PIPELINE_TEST(a_bad_camera_is_named_by_its_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
