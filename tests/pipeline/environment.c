/* Balls under environments whose light is known in closed form. */
#include <string.h>

#include "base/clock.h"
#include "groups.h"
#include "harness.h"
#include "scene/environment.h"
#include "scene/mesh/shapes.h"

enum { SIZE = 32, PIXELS = SIZE * SIZE };

typedef rs_dvec3 sky_function(rs_dvec3 direction);

static rs_dvec3 grey_sky(rs_dvec3 direction) {
    (void)direction;
    return (rs_dvec3){0.5, 0.5, 0.5};
}

/* Red towards +X, green towards +Y and blue towards +Z. */
static rs_dvec3 compass(rs_dvec3 direction) {
    return rs_dadd(grey_sky(direction), rs_dscale(direction, 0.4));
}

static rs_dvec3 sunny_sky(rs_dvec3 direction) {
    const bool sun = rs_ddot(direction, rs_dnormalize((rs_dvec3){1, 1, 1})) > cos(0.0047);
    return sun ? (rs_dvec3){69120, 60000, 50000} : rs_dscale(compass(direction), 0.2);
}

static rs_environment *new_sky(sky_function *light_from, uint32_t width) {
    const uint32_t height = (width + 1) / 2;
    float *rgb = test_array((size_t)width * height, 3 * sizeof *rgb), *next = rgb;
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++) {
            const double around = 2 * M_PI * ((x + 0.5) / width - 0.5);
            const double down = M_PI * (y + 0.5) / height;
            const rs_dvec3 light =
                light_from((rs_dvec3){cos(around) * sin(down), cos(down), sin(around) * sin(down)});
            *next++ = (float)light.x;
            *next++ = (float)light.y;
            *next++ = (float)light.z;
        }
    }
    rs_error err;
    rs_environment *sky = rs_environment_create(width, height, rgb, &err);
    assert_ok(sky, &err);
    return sky;
}

static rs_scene *white_ball(float metallic, float roughness, float specular) {
    rs_error err;
    rs_scene *scene = new_scene();
    rs_mesh_data sphere = {0};
    assert_ok(rs_shape_create(&(rs_shape_desc){.shape = RS_SHAPE_SPHERE}, &sphere, &err), &err);
    const rs_mesh mesh = rs_scene_adopt_mesh(scene, &sphere, &err);
    assert_ok(mesh.id && rs_scene_finish(scene, &err), &err);
    rs_material_desc material = rs_default_material();
    for (int i = 0; i < 3; i++) material.base_color[i] = 1;
    material.metallic = metallic;
    material.roughness = roughness;
    material.specular = specular;
    place(scene, mesh, material, RS_IDENTITY);
    return scene;
}

static rs_view view_under(const rs_environment *sky) {
    rs_view view = square_view(SIZE);
    view.environment = sky;
    return view;
}

/* In square_view. False off the ball, and at its rim, where the mesh is not quite a sphere. */
static bool ball_normal(size_t pixel, rs_dvec3 *normal) {
    const size_t column = pixel % SIZE, row = pixel / SIZE;
    const double x = (2 * (double)column + 1) / SIZE - 1, y = 1 - (2 * (double)row + 1) / SIZE;
    *normal = (rs_dvec3){x, y, sqrt(fmax(1 - x * x - y * y, 0))};
    return normal->z > 0.4;
}

static rs_dvec3 mirrored(rs_dvec3 normal) {
    return rs_dsub(rs_dscale(normal, 2 * normal.z), (rs_dvec3){0, 0, 1});
}

static void a_white_ball_vanishes_in_a_white_furnace(void **state) {
    (void)state;
    rs_environment *sky = new_sky(grey_sky, 1);
    rs_view view = view_under(sky);
    view.background = RS_BACKGROUND_ENVIRONMENT;
    for (int metallic = 0; metallic <= 1; metallic++) {
        for (int step = 0; step <= 3; step++) {
            const frame image = draw(white_ball((float)metallic, (float)step / 3, 1), view);
            assert_true(covered_pixels(&image) > PIXELS / 2);
            for (size_t i = 0; i < PIXELS; i++)
                assert_color(&image, i, (rs_dvec3){0.5, 0.5, 0.5}, 1);
        }
    }
    rs_environment_destroy(sky);
}

static void a_mirror_ball_shows_each_direction_and_turns_with_the_environment(void **state) {
    (void)state;
    rs_environment *sky = new_sky(compass, 128);
    const rs_scene *ball = white_ball(1, 0, 1);
    rs_view view = view_under(sky);
    const frame plain = draw(ball, view);
    view.environment_degrees = 90 - 720; /* what was at +Z goes to +X, and +X to -Z */
    view.lighting_intensity = 0.5F;
    const frame turned = draw(ball, view);
    rs_dvec3 normal;
    for (size_t i = 0; i < PIXELS; i++) {
        if (!ball_normal(i, &normal)) continue;
        const rs_dvec3 ray = mirrored(normal);
        assert_color(&plain, i, compass(ray), 2);
        assert_color(&turned, i, rs_dscale(compass((rs_dvec3){-ray.z, ray.y, ray.x}), 0.5), 2);
    }
    rs_environment_destroy(sky);
}

static void a_matte_ball_keeps_two_thirds_of_a_gradient(void **state) {
    (void)state;
    rs_environment *sky = new_sky(compass, 128);
    const frame image = draw(white_ball(0, 1, 0), view_under(sky));
    rs_dvec3 normal;
    for (size_t i = 0; i < PIXELS; i++)
        if (ball_normal(i, &normal))
            assert_color(&image, i, compass(rs_dscale(normal, 2.0 / 3)), 1);
    rs_environment_destroy(sky);
}

static void the_background_is_the_light_along_each_ray(void **state) {
    (void)state;
    rs_environment *sky = new_sky(compass, 128);
    rs_view view = plain_view(SIZE, SIZE);
    view.camera.fov_degrees = 90;
    view.environment = sky;
    view.environment_degrees = 90; /* which brings +X before the camera */
    view.background = RS_BACKGROUND_ENVIRONMENT;
    const frame image = draw(new_scene(), view);
    for (size_t i = 0; i < PIXELS; i++) {
        rs_dvec3 place;
        (void)ball_normal(i, &place);
        assert_color(&image, i, compass(rs_dnormalize((rs_dvec3){1, place.y, place.x})), 1);
    }
    rs_environment_destroy(sky);
}

static void a_new_environment_at_an_old_address_is_noticed(void **state) {
    (void)state;
    const rs_scene *ball = white_ball(1, 0, 1);
    rs_environment *first = new_sky(grey_sky, 1), *second = new_sky(compass, 1);
    const frame before = draw(ball, view_under(first));
    memcpy(first, second, sizeof *first + 3 * sizeof *first->rgb); /* as an allocator may have it */
    const frame now = draw(ball, view_under(first));
    assert_color(&before, PIXELS / 2 + SIZE / 2, (rs_dvec3){0.5, 0.5, 0.5}, 1);
    assert_color(&now, PIXELS / 2 + SIZE / 2, compass((rs_dvec3){1, 0, 0}), 1);
    rs_environment_destroy(first);
    rs_environment_destroy(second);
}

static void the_studio_shows_a_ball_from_every_side_without_burning_it(void **state) {
    (void)state;
    const rs_scene *ball = white_ball(0, 1, 0);
    rs_view view = square_view(SIZE);
    view.lighting = RS_LIGHTING_STUDIO;
    view.exposure = 0.8F; /* so it is light grey */
    for (int quarter = 0; quarter < 4; quarter++) {
        view.environment_degrees = 90 * (float)quarter;
        const frame image = draw(ball, view);
        assert_in_range(image.color[PIXELS / 2 + SIZE / 2][1], 140, 230);
        rs_dvec3 normal;
        for (size_t i = 0; i < PIXELS; i++)
            if (ball_normal(i, &normal)) assert_in_range(image.color[i][1], 90, 254);
    }
}

static double time_to_draw(rs_renderer *renderer, const rs_scene *scene, rs_view view) {
    const double start = rs_clock_ms();
    (void)draw_with(renderer, scene, view);
    return rs_clock_ms() - start;
}

/* The first environment takes the costs that a renderer has only once. */
static void a_1k_environment_is_prepared_once_and_outside_the_frame(void **state) {
    (void)state;
    const rs_scene *ball = white_ball(1, 0.3F, 1);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    rs_environment *first = new_sky(grey_sky, 1024), *second = new_sky(sunny_sky, 1024);
    const double cold_ms = time_to_draw(renderer, ball, view_under(first));
    const uint64_t allocations = rs_renderer_describe(renderer).allocations;
    rs_view view = view_under(second);
    view.time_kernels = true;
    const double new_ms = time_to_draw(renderer, ball, view);
    const uint32_t kernels = rs_renderer_report(renderer).kernel_count;
    const frame before = draw_with(renderer, ball, view);
    assert_int_equal(rs_renderer_report(renderer).kernel_count, kernels);

    /* Tables that were made again would now be black. */
    memset(second->rgb, 0, (size_t)3 * second->width * second->height * sizeof *second->rgb);
    view.environment_degrees = 360;
    view.lighting_intensity = 2;
    view.exposure = 0.5F;
    const frame now = draw_with(renderer, ball, view);
    assert_same_frame(&before, &now);
    assert_int_equal(rs_renderer_describe(renderer).allocations, allocations);
    print_message("a frame with a new 1k environment: %.2f ms (a renderer's first: %.2f; a later "
                  "frame: %.2f)\n",
                  new_ms, cold_ms, time_to_draw(renderer, ball, view));
    rs_environment_destroy(first);
    rs_environment_destroy(second);
}

static void a_sun_lights_alike_on_the_cpu_with_one_thread(void **state) {
    (void)state;
    rs_environment *sky = new_sky(sunny_sky, 1024);
    rs_renderer *cpu = new_renderer((rs_renderer_desc){.backend = RS_BACKEND_CPU, .threads = 1});
    rs_view view = view_under(sky);
    view.background = RS_BACKGROUND_ENVIRONMENT;
    view.tonemap = RS_TONEMAP_NEUTRAL;
    const double tolerance = backend_under_test() == RS_BACKEND_CPU ? 0 : 2;
    for (int studio = 0; studio <= 1; studio++) {
        view.environment = studio ? NULL : sky;
        view.lighting = RS_LIGHTING_STUDIO;
        for (int step = 0; step <= 5; step++) {
            const rs_scene *ball = white_ball(0.7F, (float)step / 5, 1);
            const frame expected = draw_with(cpu, ball, view), image = draw(ball, view);
            for (size_t i = 0; i < PIXELS; i++)
                for (int c = 0; c < 4; c++)
                    assert_near(image.color[i][c], expected.color[i][c], tolerance);
        }
    }
    rs_environment_destroy(sky);
}

/* The camera looks along +Y with +Z up, so the picture's X, Y and Z are the sky's own. */
static void the_environment_stands_as_the_camera_does(void **state) {
    (void)state;
    rs_environment *sky = new_sky(compass, 128);
    rs_view view = view_under(sky);
    rs_dvec3_store(view.camera.eye, (rs_dvec3){0, -4, 0});
    rs_dvec3_store(view.camera.up, (rs_dvec3){0, 0, 2});
    view.environment_degrees = 90;
    const rs_scene *ball = white_ball(1, 0, 1);
    const frame upright = draw(ball, view);
    view.camera.environment_up[1] = 1;
    const frame sideways = draw(ball, view);
    rs_dvec3 normal;
    for (size_t i = 0; i < PIXELS; i++) {
        if (!ball_normal(i, &normal)) continue;
        const rs_dvec3 ray = mirrored(normal);
        assert_color(&upright, i, compass((rs_dvec3){-ray.z, ray.y, ray.x}), 3);
        assert_color(&sideways, i, compass((rs_dvec3){-ray.y, -ray.z, ray.x}), 3);
    }
    rs_environment_destroy(sky);
}

static void each_view_of_a_batch_has_its_own_environment_up(void **state) {
    (void)state;
    rs_environment *sky = new_sky(compass, 128);
    const rs_view view = {.width = 1, .height = 1, .outputs = RS_OUTPUT_LINEAR, .environment = sky};
    const rs_camera cameras[] = {{.eye = {0, 0, 4}},
                                 {.eye = {0, 0, 4}, .up = {1, 1, 0}}, /* which is only rolled */
                                 {.eye = {0, 0, 4}, .up = {0, -1, 0}}};
    const double blue[] = {0.9, 0.9, 0.1};
    rs_scene *mirror = new_scene();
    rs_material_desc metal = unlit(1, 1, 1);
    metal.unlit = false;
    metal.metallic = 1;
    metal.roughness = 0;
    place(mirror, add_mesh(mirror, square()), metal, scaled(9, 9, 1));
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    rs_error err;
    float light[3][4] = {0};
    assert_ok(rs_render_views(renderer, mirror, &view, cameras, 3, &err) &&
                  rs_renderer_read(renderer, RS_OUTPUT_LINEAR, light, sizeof light, &err),
              &err);
    for (int i = 0; i < 3; i++) assert_near(light[i][2], blue[i], 0.03);
    rs_environment_destroy(sky);
}

int test_environment(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(a_white_ball_vanishes_in_a_white_furnace),
        PIPELINE_TEST(a_mirror_ball_shows_each_direction_and_turns_with_the_environment),
        PIPELINE_TEST(a_matte_ball_keeps_two_thirds_of_a_gradient),
        PIPELINE_TEST(the_background_is_the_light_along_each_ray),
        PIPELINE_TEST(a_new_environment_at_an_old_address_is_noticed),
        PIPELINE_TEST(the_studio_shows_a_ball_from_every_side_without_burning_it),
        PIPELINE_TEST(a_1k_environment_is_prepared_once_and_outside_the_frame),
        PIPELINE_TEST(a_sun_lights_alike_on_the_cpu_with_one_thread),
        PIPELINE_TEST(the_environment_stands_as_the_camera_does),
        PIPELINE_TEST(each_view_of_a_batch_has_its_own_environment_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
