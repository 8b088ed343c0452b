/* What only C callers meet in the tensor calls, and arbitrary bits under the sanitizers.
 * python/tests checks the values and the gradients. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/test.h"

enum { SIDE = 12, PIXELS = SIDE * SIDE, VERTICES = 16, TRIANGLES = 24, TEXELS = 6 * 5 * 5 };

/* Measures, and then runs with exactly that much scratch memory. */
#define RUN(function, call, ...)                                                                   \
    do {                                                                                           \
        rs_error run_error;                                                                        \
        (call).measure = true;                                                                     \
        assert_ok(function(&(call), __VA_ARGS__, &run_error), &run_error);                         \
        (call).measure = false;                                                                    \
        (call).scratch = (call).scratch_bytes ? malloc((call).scratch_bytes) : NULL;               \
        const bool ran = function(&(call), __VA_ARGS__, &run_error);                               \
        free((call).scratch);                                                                      \
        (call).scratch = NULL;                                                                     \
        assert_ok(ran, &run_error);                                                                \
    } while (0)

static _Alignas(16) const float corners[] = {3, -1, 0, 1, -1, 3, 0, 1, -1, -1, 0, 1, 0};
static _Alignas(16) const int32_t one_triangle[] = {0, 1, 2};
static const rs_tensor_geometry covering = {1, SIDE, SIDE, 1, 3, .triangles = one_triangle};

static void one_triangle_has_the_barycentrics_of_its_geometry(void **state) {
    (void)state;
    _Alignas(16) float rast[SIDE][SIDE][4];
    const rs_rasterize_desc desc = {.positions = corners, .rast = &rast[0][0][0]};
    rs_tensor_call call = {0};
    RUN(rs_tensor_rasterize, call, &covering, &desc);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            assert_near(rast[y][x][0], (x + 0.5) / (2 * SIDE), 1e-6);
            assert_near(rast[y][x][1], (y + 0.5) / (2 * SIDE), 1e-6);
            assert_near(rast[y][x][3], 1, 0);
        }
}

static void missing_short_and_misaligned_memory_is_refused(void **state) {
    (void)state;
    _Alignas(16) float rast[4 * PIXELS], scratch[4];
    rs_error err;
    rs_tensor_call call = {.scratch = scratch, .scratch_bytes = sizeof scratch};
    const struct {
        rs_rasterize_desc desc;
        const char *cause;
    } cases[] = {{{.positions = corners, .rast = rast}, "scratch_bytes is 16"},
                 {{.positions = corners}, "rast is NULL"},
                 {{.positions = corners + 1, .rast = rast}, "positions does not start"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_false(rs_tensor_rasterize(&call, &covering, &cases[i].desc, &err));
        assert_int_equal(err.status, RS_ERR_ARGUMENT);
        assert_contains(err.message, cases[i].cause);
    }
    assert_false(rs_tensor_rasterize(&call, NULL, &cases[0].desc, &err));
}

/* Mostly ordinary values, so that the others get far. */
static void fill_wildly(float *values, size_t count, double reach, uint64_t *seed) {
    const float special[] = {0, 1, -1, INFINITY, -INFINITY, NAN, 3e38F, 1e-44F};
    for (size_t i = 0; i < count; i++) {
        const uint32_t kind = random_bits(seed) % 16, bits = random_bits(seed);
        values[i] = kind == 0 ? special[bits % 8] : (float)random_between(seed, -reach, reach);
        if (kind == 1) memcpy(&values[i], &bits, sizeof bits);
    }
}

static void draw_wildly(rs_tensor_call call, bool forges_ids, uint64_t *seed) {
    _Alignas(16) float positions[4 * VERTICES], grad_positions[4 * VERTICES];
    _Alignas(16) float rast[4 * PIXELS], color[4 * PIXELS], out[4 * PIXELS];
    _Alignas(16) int32_t triangles[3 * TRIANGLES];
    _Alignas(16) uint32_t adjacency[3 * TRIANGLES];
    _Alignas(16) uint8_t marks[PIXELS];
    fill_wildly(positions, sizeof positions / sizeof(float), 2, seed);
    fill_wildly(color, sizeof color / sizeof(float), 2, seed);
    for (int i = 0; i < 3 * TRIANGLES; i++)
        triangles[i] = (int32_t)(random_bits(seed) % (VERTICES + 2)) - 1;
    const rs_tensor_geometry geometry = {1,         SIDE,     SIDE,
                                         TRIANGLES, VERTICES, .triangles = triangles};
    const rs_rasterize_desc raster = {positions, .rast = rast, .grad_rast = color,
                                      .grad_positions = grad_positions};
    RUN(rs_tensor_rasterize, call, &geometry, &raster);
    for (size_t pixel = 0; pixel < PIXELS; pixel++) {
        const float *at = &rast[4 * pixel];
        assert_true(at[0] >= 0 && at[1] >= 0 && at[0] + at[1] < 1.001F && fabsf(at[2]) <= 1);
        assert_in_range((size_t)at[3], 0, TRIANGLES);
        for (size_t i = 0; at[3] > 0 && i < 3; i++)
            assert_in_range(triangles[3 * ((size_t)at[3] - 1) + i], 0, VERTICES - 1);
    }
    if (forges_ids) fill_wildly(rast, sizeof rast / sizeof(float), 2 * TRIANGLES, seed);
    RUN(rs_tensor_rasterize_backward, call, &geometry, &raster);

    const rs_interpolate_desc across = {
        4, positions, rast, .out = out, .grad_out = color, .grad_attributes = grad_positions};
    RUN(rs_tensor_interpolate, call, &geometry, &across);
    RUN(rs_tensor_interpolate_backward, call, &geometry, &across);

    const rs_silhouette_desc edges = {4,   color, rast, positions,      adjacency, marks,
                                      out, color, out,  grad_positions, .boost = 1};
    RUN(rs_tensor_find_adjacency, call, &geometry, adjacency, NULL);
    RUN(rs_tensor_antialias, call, &geometry, &edges);
    RUN(rs_tensor_antialias_backward, call, &geometry, &edges);
    RUN(rs_tensor_edge_gradients, call, &geometry, &edges);
}

/* Any weighted mean of a texture of ones is 1, or less where it reaches beyond the edge. */
static void sample_wildly(rs_tensor_call call, rs_boundary boundary, uint64_t *seed) {
    _Alignas(16) float texels[TEXELS], mip[TEXELS], grad_texels[TEXELS];
    _Alignas(16) float uv[3 * PIXELS], uv_da[6 * PIXELS], bias[PIXELS], out[PIXELS];
    _Alignas(16) float grad_uv[3 * PIXELS];
    for (int i = 0; i < TEXELS; i++) texels[i] = 1;
    fill_wildly(uv, sizeof uv / sizeof(float), 3, seed);
    fill_wildly(uv_da, sizeof uv_da / sizeof(float), 1, seed);
    fill_wildly(bias, PIXELS, 3, seed);
    const rs_tensor_texture texture = {1,
                                       5,
                                       5,
                                       1,
                                       .cube = boundary == RS_BOUNDARY_CUBE,
                                       .texels = texels,
                                       .mip = mip,
                                       .grad_texels = grad_texels};
    const rs_sample_desc desc = {1,
                                 SIDE,
                                 SIDE,
                                 (rs_lookup_filter)(random_bits(seed) % 4),
                                 boundary,
                                 uv,
                                 uv_da,
                                 bias,
                                 out,
                                 .grad_out = bias,
                                 .grad_uv = grad_uv};
    RUN(rs_tensor_build_mip, call, &texture);
    RUN(rs_tensor_sample, call, &texture, &desc);
    for (int i = 0; i < PIXELS; i++) assert_near(out[i], 0.5, 0.5001);
    RUN(rs_tensor_sample_backward, call, &texture, &desc);
}

static void arbitrary_bits_give_results_in_range(void **state) {
    (void)state;
    uint64_t seed = 14;
    for (uint32_t round = 0; round < 800; round++) {
        const rs_tensor_call call = {.deterministic = round & 4, .threads = 1};
        draw_wildly(call, round & 1, &seed);
        sample_wildly(call, (rs_boundary)(round % 4), &seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_triangle_has_the_barycentrics_of_its_geometry),
        cmocka_unit_test(missing_short_and_misaligned_memory_is_refused),
        cmocka_unit_test(arbitrary_bits_give_results_in_range)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
