/* Shadows, against the same frame without them and against rays worked out by hand. */
#include <string.h>

/* These name parameters `frame`, so they come before the harness's type of that name. */
#include "render/frame_setup.h"
#include "render/light/shadows.h"
#include "render/renderer.h"

/* The harness. */
#include "groups.h"
#include "harness.h"
#include "scene/mesh/shapes.h"

enum { SIZE = 64 };

/* A stage is built at unit scale around the origin, with its floor at z = 0, and then put here. */
typedef struct site {
    double scale;
    rs_dvec3 origin;
} site;

static const site HOME = {1, {0, 0, 0}};
static const site SITES[] = {
    {1, {0, 0, 0}}, {1e-6, {0, 0, 0}}, {1e6, {0, 0, 0}}, {1, {452000.3, 5411000.7, 310}}};
static const rs_light_type TYPES[] = {RS_LIGHT_DIRECTIONAL, RS_LIGHT_POINT, RS_LIGHT_SPOT};
static const rs_dvec3 LAMP = {0.9, 0.5, 2.5}; /* every light shines from here towards the origin */

static rs_transform to_site(site at) {
    return after(moved(at.origin.x, at.origin.y, at.origin.z),
                 scaled(at.scale, at.scale, at.scale));
}

static void store_point(double out[3], site at, rs_dvec3 point) {
    rs_dvec3_store(out, rs_dadd(at.origin, rs_dscale(point, at.scale)));
}

static rs_light_desc light_from(site at, rs_light_type type, rs_dvec3 from) {
    const double distance = rs_dlength(from) * at.scale;
    const float strength = type == RS_LIGHT_DIRECTIONAL ? 2 : (float)(2 * distance * distance);
    rs_light_desc light = {
        type, {strength, strength, strength}, .inner_degrees = 45, .outer_degrees = 55};
    store_point(light.position, at, from);
    rs_dvec3_store(light.direction, rs_dscale(from, -1));
    return light;
}

static rs_scene *floor_at(site at, double reach) {
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, square()), rs_default_material(),
          after(to_site(at), scaled(reach, reach, reach)));
    return scene;
}

/* Over the origin and facing the floor, so that the camera sees through it. */
static void add_tile(rs_scene *scene, site at, double reach, double z, rs_material_desc material) {
    place(scene, add_mesh(scene, square()), material,
          after(to_site(at), after(moved(0, 0, z), scaled(reach, -reach, -reach))));
}

static rs_scene *tile_over_floor(rs_material_desc material) {
    rs_scene *scene = floor_at(HOME, 2);
    add_tile(scene, HOME, 0.4, 1, material);
    add_light(scene, light_from(HOME, RS_LIGHT_DIRECTIONAL, LAMP));
    return scene;
}

/* From above; it shows the floor from -1 to 1. */
static rs_view view_at(site at) {
    rs_view view = plain_view(SIZE, SIZE);
    view.camera.fov_degrees = 2 * atan(0.25) / rs_radians(1);
    store_point(view.camera.eye, at, (rs_dvec3){0, 0, 4});
    store_point(view.camera.target, at, (rs_dvec3){0, 0, 0});
    view.shadows = true;
    return view;
}

static rs_dvec3 floor_point(size_t pixel) {
    const size_t column = pixel % SIZE, row = pixel / SIZE;
    return (rs_dvec3){((double)column + 0.5) * 2 / SIZE - 1, 1 - ((double)row + 0.5) * 2 / SIZE, 0};
}

/* Where the ray from a pixel's floor to the light crosses a height. */
static rs_dvec3 crossing(size_t pixel, rs_light_type type, rs_dvec3 from, double z) {
    const rs_dvec3 start = floor_point(pixel);
    const rs_dvec3 ray = type == RS_LIGHT_DIRECTIONAL ? from : rs_dsub(from, start);
    return rs_dadd(start, rs_dscale(ray, z / ray.z));
}

typedef struct pair {
    frame with, without;
} pair;

static pair draw_pair(const rs_scene *scene, rs_view view) {
    const frame with = draw(scene, view);
    view.shadows = false;
    return (pair){with, draw(scene, view)};
}

static void assert_lit(const pair *images, size_t pixel) {
    assert_near(images->with.color[pixel][1], images->without.color[pixel][1], 1);
}

static void assert_dark(const pair *images, size_t pixel) {
    assert_true(images->without.color[pixel][1] > 20);
    assert_int_equal(images->with.color[pixel][1], 0);
}

/* `outside` is how far the pixel's ray passes from the caster. True if the pixel is dark. */
static bool check_pixel(const pair *images, size_t pixel, double outside, double blur) {
    if (outside > blur) assert_lit(images, pixel);
    if (outside < -blur) assert_dark(images, pixel);
    return outside < -blur;
}

static void check_tile(const pair *images, rs_light_type type, rs_dvec3 from, double reach,
                       double z, double blur) {
    size_t dark = 0;
    for (size_t p = 0; p < images->with.pixels; p++) {
        const rs_dvec3 hit = crossing(p, type, from, z);
        dark += check_pixel(images, p, fmax(fabs(hit.x), fabs(hit.y)) - reach, blur);
    }
    assert_true(dark > 100);
}

static void a_shadow_has_its_analytic_outline_for_every_light_scale_and_place(void **state) {
    (void)state;
    for (size_t s = 0; s < RS_COUNT_OF(SITES); s++)
        for (size_t t = 0; t < RS_COUNT_OF(TYPES); t++) {
            rs_scene *scene = floor_at(SITES[s], 2);
            add_tile(scene, SITES[s], 0.4, 1, rs_default_material());
            add_light(scene, light_from(SITES[s], TYPES[t], LAMP));
            const pair images = draw_pair(scene, view_at(SITES[s]));
            check_tile(&images, TYPES[t], LAMP, 0.4, 1, 0.04);
        }
}

static void a_caster_that_nearly_touches_the_floor_still_shadows_it(void **state) {
    (void)state;
    for (size_t s = 0; s < RS_COUNT_OF(SITES); s++) {
        const rs_light_type type = TYPES[s % RS_COUNT_OF(TYPES)];
        rs_scene *scene = floor_at(SITES[s], 1);
        add_tile(scene, SITES[s], 0.4, 0.04, rs_default_material());
        add_light(scene, light_from(SITES[s], type, LAMP));
        const pair images = draw_pair(scene, view_at(SITES[s]));
        check_tile(&images, type, LAMP, 0.4, 0.04, 0.03);
    }
}

static void a_small_caster_on_a_vast_floor_has_a_sharp_shadow(void **state) {
    (void)state;
    const rs_dvec3 far_lamp = rs_dscale(LAMP, 100);
    for (size_t t = 0; t < RS_COUNT_OF(TYPES); t++) {
        rs_scene *scene = floor_at(HOME, 1000);
        add_tile(scene, HOME, 0.5, 1, rs_default_material());
        add_light(scene, light_from(HOME, TYPES[t], far_lamp));
        const pair images = draw_pair(scene, view_at(HOME));
        check_tile(&images, TYPES[t], far_lamp, 0.5, 1, 0.25);
    }
}

static void a_floor_does_not_shadow_itself_under_grazing_light(void **state) {
    (void)state;
    for (size_t s = 0; s < RS_COUNT_OF(SITES); s++) {
        rs_scene *scene = floor_at(SITES[s], 2);
        for (size_t t = 0; t < RS_COUNT_OF(TYPES); t++)
            add_light(scene, light_from(SITES[s], TYPES[t], (rs_dvec3){3, 1.3, 0.15}));
        const pair images = draw_pair(scene, view_at(SITES[s]));
        for (size_t p = 0; p < images.with.pixels; p++) assert_lit(&images, p);
    }
}

static void a_ball_does_not_shadow_itself(void **state) {
    (void)state;
    const rs_dvec3 from = {3, 1, 1};
    rs_scene *scene = new_scene();
    rs_error err;
    rs_mesh_data sphere = {0};
    assert_ok(rs_shape_create(&(rs_shape_desc){.shape = RS_SHAPE_SPHERE}, &sphere, &err), &err);
    const rs_mesh ball = rs_scene_adopt_mesh(scene, &sphere, &err);
    assert_ok(ball.id && rs_scene_finish(scene, &err), &err);
    place(scene, ball, rs_default_material(), scaled(0.9, 0.9, 0.9));
    add_light(scene, light_from(HOME, RS_LIGHT_DIRECTIONAL, from));
    const pair images = draw_pair(scene, view_at(HOME));
    size_t checked = 0;
    for (size_t p = 0; p < images.with.pixels; p++) {
        const float *n = images.with.normals[p];
        if (rs_ddot((rs_dvec3){n[0], n[1], n[2]}, rs_dnormalize(from)) < 0.25) continue;
        assert_lit(&images, p);
        checked++;
    }
    assert_true(checked > 500);
}

/* The light is so low that five of its faces meet the floor, inside the shadow and outside it. */
static void a_point_light_has_no_seams(void **state) {
    (void)state;
    const rs_dvec3 from = {0.02, 0.03, 0.5};
    for (int i = 0; i < 2; i++) {
        const double reach = i ? 0.4 : 0.15;
        rs_scene *scene = floor_at(HOME, 2);
        add_tile(scene, HOME, reach, 0.25, rs_default_material());
        add_light(scene, light_from(HOME, RS_LIGHT_POINT, from));
        const pair images = draw_pair(scene, view_at(HOME));
        check_tile(&images, RS_LIGHT_POINT, from, reach, 0.25, 0.02);
    }
}

static void masked_and_blended_surfaces_cast_where_alpha_keeps_them(void **state) {
    (void)state;
    static const uint8_t texels[] = {255, 255, 255, 0, 255, 255, 255, 255}; /* the right half */
    for (size_t t = 0; t < RS_COUNT_OF(TYPES); t++) {
        rs_scene *scene = floor_at(HOME, 2);
        rs_material_desc leaf = rs_default_material();
        leaf.alpha_mode = t == 1 ? RS_ALPHA_BLEND : RS_ALPHA_MASK;
        rs_texture *texture = &leaf.textures[RS_SLOT_BASE_COLOR];
        *texture = add_texture(scene, (rs_image_desc){2, 1, .rgba = texels});
        texture->wrap_u = RS_WRAP_CLAMP;
        add_tile(scene, HOME, 0.4, 1, leaf);
        add_light(scene, light_from(HOME, TYPES[t], LAMP));
        const pair images = draw_pair(scene, view_at(HOME));
        size_t dark = 0;
        for (size_t p = 0; p < images.with.pixels; p++) {
            const rs_dvec3 hit = crossing(p, TYPES[t], LAMP, 1);
            dark += check_pixel(&images, p, fmax(fabs(hit.x - 0.2) - 0.2, fabs(hit.y) - 0.4), 0.04);
        }
        assert_true(dark > 100);
    }
}

static void glass_casts_no_shadow(void **state) {
    (void)state;
    rs_material_desc glass = rs_default_material();
    glass.transmission = 1;
    const pair images = draw_pair(tile_over_floor(glass), view_at(HOME));
    for (size_t p = 0; p < images.with.pixels; p++) assert_lit(&images, p);
}

/* Updates `shadows` as a frame would, and counts the maps that the device chose to draw. */
static int maps_drawn(rs_renderer *renderer, rs_shadows *shadows, const rs_scene *scene,
                      rs_view view) {
    rs_error err;
    rs_context *context = rs_renderer_context(renderer);
    rs_device *device = context->allocator.device;
    assert_ok(rs_view_resolve(&view, &err) && rs_renderer_upload(renderer, scene, &err), &err);
    const bool stale = shadows->changes != context->resident.changes;
    const rs_view_volume volume = rs_volume_of(&view);
    rs_run_views views = {0};
    rs_frame frame_of_view;
    rs_frame_set_up(&frame_of_view, &context->resident, &view);
    const rs_frame_lights lights = rs_frame_lights_of(scene, &view);
    assert_ok(rs_run_views_send(&views, context, &volume, 1, &err) &&
                  rs_shadows_update(shadows, context, &lights, &view, &views, 1 << 24,
                                    &frame_of_view, &err),
              &err);
    rs_arena_release(&views.arena, &context->allocator);
    int count = 0;
    for (uint32_t i = 0; i < (stale ? shadows->batches[0].count : shadows->cascades[0]);
         i++) { /* the suns' */
        rs_projection camera;
        assert_ok(device->read(device, &camera, shadows->buffers.cameras + i, sizeof camera, &err),
                  &err);
        count += !camera.idle;
    }
    return count;
}

static void maps_are_kept_until_the_scene_moves(void **state) {
    (void)state;
    rs_error err;
    rs_scene *scene = tile_over_floor(rs_default_material());
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    rs_shadows shadows = {0};
    rs_view view = view_at(HOME);
    draw_with(renderer, scene, view);
    assert_int_equal(maps_drawn(renderer, &shadows, scene, view), 1);
    assert_int_equal(maps_drawn(renderer, &shadows, scene, view), 0);
    view.camera.eye[0] = 1;
    assert_int_equal(maps_drawn(renderer, &shadows, scene, view), 0);

    const rs_transform smaller = after(moved(0.2, 0, 1), scaled(0.3, -0.3, -0.3));
    assert_ok(rs_scene_set_transform(scene, 1, smaller.m, &err), &err);
    assert_int_equal(maps_drawn(renderer, &shadows, scene, view), 1);
    const uint64_t allocations = rs_renderer_describe(renderer).allocations;
    const frame kept = draw_with(renderer, scene, view), fresh = draw(scene, view);
    assert_int_equal(rs_renderer_describe(renderer).allocations, allocations);
    assert_same_frame(&kept, &fresh);
    rs_shadows_release(&shadows, &rs_renderer_context(renderer)->allocator);
}

static void a_walking_camera_seldom_redraws_and_leaves_no_trace(void **state) {
    (void)state;
    enum { STEPS = 12 };
    rs_scene *scene = floor_at(HOME, 200);
    add_tile(scene, HOME, 0.4, 1, rs_default_material());
    add_light(scene, light_from(HOME, RS_LIGHT_DIRECTIONAL, LAMP));
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    rs_shadows shadows = {0};
    int count = 0;
    for (int step = STEPS - 1; step >= 0; step--) {
        const rs_view view = view_at((site){1, {0.5 * step, 0, 0}});
        draw_with(renderer, scene, view);
        count += maps_drawn(renderer, &shadows, scene, view) > 0;
    }
    assert_in_range(count, 2, STEPS / 3);
    const frame walked = draw_with(renderer, scene, view_at(HOME));
    const frame fresh = draw(scene, view_at(HOME));
    assert_same_frame(&walked, &fresh);
    rs_shadows_release(&shadows, &rs_renderer_context(renderer)->allocator);
}

/* The floor is so large that every light has a cascade. */
static rs_scene *vast_floor_under_all_types(void) {
    rs_scene *scene = floor_at(HOME, 1000);
    add_tile(scene, HOME, 0.5, 1, rs_default_material());
    for (size_t t = 0; t < RS_COUNT_OF(TYPES); t++)
        add_light(scene, light_from(HOME, TYPES[t], (rs_dvec3){90, 50 * ((double)t - 1), 250}));
    return scene;
}

static void maps_drawn_together_equal_maps_drawn_one_by_one(void **state) {
    (void)state;
    const rs_scene *scene = vast_floor_under_all_types();
    rs_view view = view_at(HOME);
    view.exposure = 0.4F;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.tile_samples = 1 << 16});
    const frame alone = draw_with(renderer, scene, view), together = draw(scene, view);
    assert_same_frame(&alone, &together);
}

static void shadows_survive_full_queues_and_views_in_between(void **state) {
    (void)state;
    const rs_scene *scene = vast_floor_under_all_types();
    rs_view view = view_at(HOME);
    view.exposure = 0.4F;
    const frame fresh = draw(scene, view);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.queue_capacity = 1});
    const site others[] = {{1, {40, 0, 0}}, {300, {0, 0, 0}}, {1, {5000, 0, 0}}, {0.05, {0, 0, 0}}};
    for (size_t i = 0; i < RS_COUNT_OF(others); i++) {
        const frame again = draw_with(renderer, scene, view);
        assert_same_frame(&again, &fresh);
        draw_with(renderer, scene, view_at(others[i]));
    }
    const frame last = draw_with(renderer, scene, view);
    assert_same_frame(&last, &fresh);
}

/* They shine away from the floor, so that memory is set aside but their maps stay idle. */
static void many_lights_keep_to_the_budget_and_too_many_are_refused(void **state) {
    (void)state;
    rs_error err;
    rs_scene *scene = floor_at(HOME, 1);
    rs_light_desc light = light_from(HOME, RS_LIGHT_SPOT, LAMP);
    rs_dvec3_store(light.direction, LAMP);
    for (int i = 0; i < RS_MAX_SHADOW_LIGHTS; i++) add_light(scene, light);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.memory_limit = 300 << 20});
    rs_view view = view_at(HOME);
    view.width = 2048;
    view.height = 1;
    assert_ok(rs_render(renderer, scene, &view, &err), &err);

    add_light(scene, light);
    assert_false(rs_render(renderer, scene, &view, &err));
    assert_int_equal(err.status, RS_ERR_LIMIT);
    assert_non_null(strstr(err.message, "256"));
}

static void a_renderer_without_room_for_shadows_says_so_and_carries_on(void **state) {
    (void)state;
    rs_error err;
    const rs_scene *scene = tile_over_floor(rs_default_material());
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.memory_limit = 32 << 20});
    rs_view view = view_at(HOME);
    view.width = 2048;
    assert_false(rs_render(renderer, scene, &view, &err));
    assert_int_equal(err.status, RS_ERR_MEMORY);
    assert_non_null(strstr(err.message, "shadows"));
    const frame later = draw_with(renderer, scene, view_at(HOME));
    const frame fresh = draw(scene, view_at(HOME));
    assert_same_frame(&later, &fresh);
}

static void cuda_casts_the_shadows_that_the_cpu_does(void **state) {
    (void)state;
    rs_scene *scene = floor_at(HOME, 50);
    place(scene, add_dense_sphere(scene, 12), rs_default_material(),
          after(moved(0.3, 0.2, 0.5), scaled(0.5, 0.5, 0.5)));
    for (size_t t = 0; t < RS_COUNT_OF(TYPES); t++)
        add_light(scene, light_from(HOME, TYPES[t], (rs_dvec3){2, (double)t - 1, 2}));
    rs_view view = view_at(HOME);
    view.exposure = 0.4F;
    const frame gpu = draw(scene, view);
    const frame cpu =
        draw_with(new_renderer((rs_renderer_desc){.backend = RS_BACKEND_CPU}), scene, view);
    double squared = 0;
    for (size_t p = 0; p < gpu.pixels; p++) squared += pow(gpu.color[p][1] - cpu.color[p][1], 2);
    assert_true(squared / (double)gpu.pixels < 255.0 * 255 / 1e4); /* 40 dB */
}

int test_shadows(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(a_shadow_has_its_analytic_outline_for_every_light_scale_and_place),
        PIPELINE_TEST(a_caster_that_nearly_touches_the_floor_still_shadows_it),
        PIPELINE_TEST(a_small_caster_on_a_vast_floor_has_a_sharp_shadow),
        PIPELINE_TEST(a_floor_does_not_shadow_itself_under_grazing_light),
        PIPELINE_TEST(a_ball_does_not_shadow_itself),
        PIPELINE_TEST(a_point_light_has_no_seams),
        PIPELINE_TEST(masked_and_blended_surfaces_cast_where_alpha_keeps_them),
        PIPELINE_TEST(glass_casts_no_shadow),
        PIPELINE_TEST(maps_are_kept_until_the_scene_moves),
        PIPELINE_TEST(a_walking_camera_seldom_redraws_and_leaves_no_trace),
        PIPELINE_TEST(maps_drawn_together_equal_maps_drawn_one_by_one),
        PIPELINE_TEST(shadows_survive_full_queues_and_views_in_between),
        PIPELINE_TEST(many_lights_keep_to_the_budget_and_too_many_are_refused),
        PIPELINE_TEST(a_renderer_without_room_for_shadows_says_so_and_carries_on)};
    const struct CMUnitTest comparisons[] = {
        PIPELINE_TEST(cuda_casts_the_shadows_that_the_cpu_does)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (backend_under_test() == RS_BACKEND_CUDA)
        failures += cmocka_run_group_tests(comparisons, NULL, NULL);
    return failures;
}
