/* What shading reads of an environment, against direct integration in doubles. */
#include <stdlib.h>

#include "kernels/light/environment.h"
#include "render/light/environment.h"
#include "scene/environment.h"
#include "support/test.h"

enum { DIRECTIONS = 100 };

typedef struct fixture {
    rs_context context;
    rs_environment_cache cache;
    rs_environment *sky;
    rs_environment_tables tables;
} fixture;

static int open_fixture(void **state) {
    static fixture shared;
    shared = (fixture){.context.allocator.device = rs_cpu_open(0, NULL)};
    *state = &shared;
    return !shared.context.allocator.device;
}

static int close_fixture(void **state) {
    fixture *self = *state;
    rs_environment_cache_release(&self->cache, &self->context.allocator);
    rs_environment_destroy(self->sky);
    self->context.allocator.device->destroy(self->context.allocator.device);
    return 0;
}

static const rs_environment_tables *prepare(fixture *self, rs_lighting lighting) {
    rs_error err;
    const rs_view view = {.lighting = lighting,
                          .environment = self->sky,
                          .lighting_intensity = 1,
                          .outputs = RS_OUTPUT_COLOR};
    assert_ok(
        rs_environment_cache_update(&self->cache, &self->context.allocator, &view, false, &err),
        &err);
    self->tables = rs_environment_for(&self->cache, &view);
    return &self->tables;
}

static rs_vec3 direction_at(double u, double v) {
    const double around = 2 * M_PI * (u - 0.5), level = sin(M_PI * v);
    return rs_v3((float)(cos(around) * level), (float)cos(M_PI * v), (float)(sin(around) * level));
}

/* Evenly over the sphere, along a Fibonacci spiral. */
static rs_vec3 spread_direction(int index) {
    return direction_at(index * 0.381966, acos(1 - (2 * index + 1.0) / DIRECTIONS) / M_PI);
}

static double ggx(double n_h_squared, double roughness) {
    const double alpha2 = pow(roughness, 4), root = n_h_squared * (alpha2 - 1) + 1;
    return alpha2 / (M_PI * root * root);
}

/* The mean of green over every pixel, weighted by GGX and the cosine. */
static double integrate(const rs_panorama *image, const rs_vec3 *directions, rs_vec3 axis,
                        double roughness) {
    double light = 0, total = 0;
    for (int32_t y = 0; y < image->height; y++) {
        const double area = sin(M_PI * (y + 0.5) / image->height);
        for (int32_t i = y * image->width; i < (y + 1) * image->width; i++) {
            const double cosine = rs_dot(axis, directions[i]);
            if (cosine <= 0) continue;
            const double weight = ggx((1 + cosine) / 2, roughness) * cosine * area;
            light += weight * image->pixels[i].y;
            total += weight;
        }
    }
    return light / total;
}

/* The squared difference of two lights as a screen shows them, from 0 to 1. */
static double shown_error(double a, double b) {
    double shown[] = {fmin(a, 1), fmin(b, 1)};
    for (int i = 0; i < 2; i++)
        shown[i] = shown[i] < 0.0031308 ? 12.92 * shown[i] : 1.055 * pow(shown[i], 1 / 2.4) - 0.055;
    return (shown[0] - shown[1]) * (shown[0] - shown[1]);
}

static void check_mirror(const rs_environment_tables *tables, const char *name) {
    enum { RAYS = 50000 };
    uint64_t seed = 1;
    double shown = 0;
    for (int i = 0; i < RAYS; i++) {
        const double u = random_between(&seed, 0, 1);
        const rs_vec3 ray = direction_at(u, acos(random_between(&seed, -1, 1)) / M_PI);
        shown += shown_error(rs_environment_specular(tables, ray, 0).y,
                             rs_environment_background(tables, ray).y);
    }
    const double decibels = -10 * log10(shown / RAYS);
    print_message("%s, mirror: %.0f dB\n", name, decibels);
    assert_true(decibels > 40);
}

/* The mean of green over every pixel, weighted by the sheen's BRDF and the cosine. */
static double integrate_sheen(const rs_panorama *image, rs_vec3 normal, rs_vec3 eye,
                              double roughness) {
    const double n_v = rs_dot(normal, eye);
    double light = 0, total = 0;
    for (int32_t y = 0; y < image->height; y++) {
        const double v = (y + 0.5) / image->height, area = sin(M_PI * v);
        for (int32_t x = 0; x < image->width; x++) {
            const rs_vec3 ray = direction_at((x + 0.5) / image->width, v);
            const double n_l = rs_dot(normal, ray);
            if (n_l <= 0) continue;
            const double n_h = rs_dot(normal, rs_normalize_or(rs_add(eye, ray), normal));
            const double charlie = pow(fmax(1 - n_h * n_h, 0), 0.5 / (roughness * roughness));
            const double weight = charlie / (n_l + n_v - n_l * n_v) * n_l * area;
            light += weight * image->pixels[y * image->width + x].y;
            total += weight;
        }
    }
    return light / total;
}

/* Errors are shares of the light in all views together, as one that misses a sun has almost none.
 */
static void check_sheen(const rs_environment_tables *tables, const char *name) {
    enum { VIEWS = 20 };
    for (int level = 1; level <= 4; level++) {
        const float roughness = (float)level / 4;
        double error = 0, total = 0;
        for (int i = 0; i < VIEWS; i++) {
            const rs_vec3 normal = spread_direction(i * DIRECTIONS / VIEWS);
            const rs_vec3 other = spread_direction((37 * i + 11) % DIRECTIONS);
            const rs_vec3 eye = rs_dot(normal, other) < 0 ? rs_scale(other, -1) : other;
            const double expected = integrate_sheen(&tables->image, normal, eye, roughness);
            error += fabs(rs_environment_sheen(tables, normal, eye, roughness).y - expected);
            total += expected;
        }
        print_message("%s, sheen of roughness %.2f: %.1f%%\n", name, roughness,
                      100 * error / total);
        assert_true(error / total < (level == 1 ? 0.1 : 0.05));
    }
}

static void check_levels(const rs_environment_tables *tables, const char *name) {
    const double tolerance = 0.04;
    const rs_panorama *image = &tables->image;
    rs_vec3 *directions = test_calloc((size_t)image->width * image->height, sizeof *directions);
    for (int32_t y = 0; y < image->height; y++)
        for (int32_t x = 0; x < image->width; x++)
            directions[y * image->width + x] =
                direction_at((x + 0.5) / image->width, (y + 0.5) / image->height);
    for (int level = 1; level <= 4; level++) {
        const float roughness = (float)level / 4;
        double squares = 0, worst = 0, shown = 0;
        for (int i = 0; i < DIRECTIONS; i++) {
            const rs_vec3 axis = spread_direction(i);
            const double expected = integrate(image, directions, axis, roughness);
            const double ratio = rs_environment_specular(tables, axis, roughness).y / expected;
            assert_near(ratio, 1, tolerance);
            if (level == 4)
                assert_near(rs_environment_diffuse(tables, axis).y / expected, 1, tolerance);
            shown += shown_error(ratio * expected, expected);
            squares += (ratio - 1) * (ratio - 1);
            worst = fmax(worst, fabs(ratio - 1));
        }
        print_message("%s, roughness %.2f: %.2f%% rms, %.2f%% at worst, %.0f dB\n", name, roughness,
                      100 * sqrt(squares / DIRECTIONS), 100 * worst,
                      -10 * log10(shown / DIRECTIONS));
    }
    test_free(directions);
    check_mirror(tables, name);
    check_sheen(tables, name);
}

static void the_studio_is_blurred_as_direct_integration_has_it(void **state) {
    check_levels(prepare(*state, RS_LIGHTING_STUDIO), "studio");
}

static void photographs_are_blurred_as_direct_integration_has_it(void **state) {
    static const char *const names[] = {"env/studio_small_09_512.hdr", "env/rooitou_park_1k.hdr"};
    fixture *self = *state;
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        rs_error err;
        const char *path = corpus_path(names[i]);
        rs_environment_destroy(self->sky);
        self->sky = rs_environment_load(path, &err);
        assert_ok(self->sky, &err);
        check_levels(prepare(self, RS_LIGHTING_NONE), names[i]);
    }
}

/* The image's size divides nothing evenly, so patches share the pixel. */
static void one_pixel_of_sun_lights_by_the_cosine_and_leaves_the_far_side_black(void **state) {
    enum { WIDTH = 700, HEIGHT = 333, COLUMN = 421, ROW = 130, SUN = 69120 };
    fixture *self = *state;
    self->sky = rs_environment_blank(WIDTH, HEIGHT, NULL);
    assert_non_null(self->sky);
    self->sky->rgb[(size_t)3 * (ROW * WIDTH + COLUMN)] = SUN;
    const rs_environment_tables *tables = prepare(self, RS_LIGHTING_NONE);
    const rs_vec3 sun = direction_at((COLUMN + 0.5) / WIDTH, (ROW + 0.5) / HEIGHT);
    const double peak = SUN * 2 * M_PI / WIDTH / HEIGHT * sin(M_PI * (ROW + 0.5) / HEIGHT);
    for (int i = 0; i < DIRECTIONS; i++) {
        const rs_vec3 normal = spread_direction(i), light = rs_environment_diffuse(tables, normal);
        const double cosine = rs_dot(normal, sun);
        assert_near(light.x, peak * fmax(cosine, 0), cosine < -0.05 ? 0 : 0.01 * peak);
        assert_near(light.y, 0, 0);
    }
}

/* Light that is linear in the direction stays so, and a Lambertian surface keeps 2/3 of its slope.
 */
static void a_gradient_has_no_seam_at_any_edge_or_pole(void **state) {
    enum { WIDTH = 128, HEIGHT = 64 };
    fixture *self = *state;
    self->sky = rs_environment_blank(WIDTH, HEIGHT, NULL);
    assert_non_null(self->sky);
    for (size_t y = 0; y < HEIGHT; y++) {
        for (size_t x = 0; x < WIDTH; x++) {
            const rs_vec3 light = rs_add(
                direction_at(((double)x + 0.5) / WIDTH, ((double)y + 0.5) / HEIGHT), rs_splat(1));
            memcpy(&self->sky->rgb[3 * (y * WIDTH + x)], &light, sizeof light);
        }
    }
    const rs_environment_tables *tables = prepare(self, RS_LIGHTING_NONE);
    for (int y = 0; y <= 60; y++) {
        for (int x = 0; x <= 120; x++) {
            const rs_vec3 d = direction_at(x / 120.0, y / 60.0), sharp = rs_add(d, rs_splat(1));
            const rs_vec3 soft = rs_add_scaled(rs_splat(1), d, 2.0F / 3);
            const double half_pixel = y % 60 ? 0.002 : 0.026; /* no row is on a pole */
            assert_near(rs_length(rs_sub(rs_environment_background(tables, d), sharp)), 0,
                        half_pixel);
            assert_near(rs_length(rs_sub(rs_environment_specular(tables, d, 0), sharp)), 0,
                        half_pixel);
            assert_near(rs_length(rs_sub(rs_environment_diffuse(tables, d), soft)), 0, 0.01);
        }
    }
}

static void a_direction_that_is_not_one_still_gives_finite_light(void **state) {
    const rs_environment_tables *tables = prepare(*state, RS_LIGHTING_STUDIO);
    const float values[] = {0, NAN, INFINITY, -INFINITY};
    for (size_t i = 0; i < RS_COUNT_OF(values); i++) {
        const rs_vec3 direction = rs_splat(values[i]);
        assert_true(isfinite(rs_environment_diffuse(tables, direction).x));
        assert_true(isfinite(rs_environment_specular(tables, direction, values[i]).x));
        assert_true(isfinite(rs_environment_sheen(tables, direction, direction, values[i]).x));
        assert_true(isfinite(rs_environment_background(tables, direction).x));
        assert_true(isfinite(rs_lobe_albedos(tables, values[i], values[i]).x));
    }
}

/* The BRDFs times the cosine, over a fine grid of the light's directions. */
static void integrate_lobes(double n_v, double roughness, double albedos[3]) {
    enum { STEPS = 300 };
    const double alpha = roughness * roughness, a2 = alpha * alpha;
    const rs_vec3 eye = rs_v3((float)sqrt(1 - n_v * n_v), (float)n_v, 0);
    for (int y = 0; y < STEPS; y++) {
        for (int x = 0; x < STEPS; x++) {
            const double v = (y + 0.5) / STEPS / 2, n_l = cos(M_PI * v);
            const rs_vec3 half =
                rs_normalize_or(rs_add(eye, direction_at((x + 0.5) / STEPS / 2, v)), eye);
            const double weight = n_l * sin(M_PI * v) * M_PI * M_PI / STEPS / STEPS;
            const double n_h2 = half.y * half.y, grazing = pow(1 - rs_dot(eye, half), 5);
            const double gloss =
                ggx(n_h2, roughness) * 0.5 /
                (n_v * sqrt(a2 + (1 - a2) * n_l * n_l) + n_l * sqrt(a2 + (1 - a2) * n_v * n_v));
            const double charlie =
                (2 + 1 / alpha) * pow(fmax(1 - n_h2, 0), 0.5 / alpha) / (2 * M_PI);
            albedos[0] += weight * gloss * (1 - grazing);
            albedos[1] += weight * gloss * grazing;
            albedos[2] += weight * charlie / (4 * (n_l + n_v - n_l * n_v));
        }
    }
}

static void the_lobes_reflect_what_their_brdfs_integrate_to(void **state) {
    const rs_environment_tables *tables = prepare(*state, RS_LIGHTING_NONE);
    assert_near(rs_environment_diffuse(tables, rs_v3(0, 1, 0)).x, 0, 0);
    uint64_t seed = 4;
    for (int i = 0; i < 20; i++) {
        const float n_v = (float)random_between(&seed, 0.1, 1);
        const float roughness = (float)random_between(&seed, 0.25, 1);
        double expected[3] = {0};
        integrate_lobes(n_v, roughness, expected);
        const rs_vec3 albedos = rs_lobe_albedos(tables, n_v, roughness);
        assert_near(albedos.x, expected[0], 0.005);
        assert_near(albedos.y, expected[1], 0.005);
        assert_near(albedos.z, expected[2], 0.005);
        const rs_vec3 mirror = rs_lobe_albedos(tables, n_v, 0);
        assert_near(mirror.y, pow(1 - n_v, 5), 0.002);
        assert_near(mirror.x + mirror.y, 1, 0.001);
    }
}

#define TABLE_TEST(function) cmocka_unit_test_setup_teardown(function, open_fixture, close_fixture)

int main(void) {
    const struct CMUnitTest tests[] = {
        TABLE_TEST(the_studio_is_blurred_as_direct_integration_has_it),
        TABLE_TEST(photographs_are_blurred_as_direct_integration_has_it),
        TABLE_TEST(one_pixel_of_sun_lights_by_the_cosine_and_leaves_the_far_side_black),
        TABLE_TEST(a_gradient_has_no_seam_at_any_edge_or_pole),
        TABLE_TEST(a_direction_that_is_not_one_still_gives_finite_light),
        TABLE_TEST(the_lobes_reflect_what_their_brdfs_integrate_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
