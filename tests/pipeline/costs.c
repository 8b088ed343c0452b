/* Estimates of cost: planted causes come first, and the times are shared out whole.
 *
 * A planted cause does at least as much of every kind of work as its rivals, so it must win with
 * any times that the machine gives. */
#include <math.h>
#include <string.h>

#include "groups.h"
#include "random_scene.h"

enum { SIZE = 128, GRID = 4, CELL = SIZE / GRID, CELLS = GRID * GRID, PLANTED = 6, SHEETS = 12 };

/* Its arrays last as long as the test. */
static rs_costs estimate_with(rs_renderer *renderer, const rs_scene *scene, rs_view view,
                              const rs_phase_times *times) {
    rs_error err;
    rs_costs made;
    assert_ok(rs_estimate_costs(renderer, scene, &view, times, &made, &err), &err);
    rs_costs kept = made;
#define KEEP(list, count)                                                                          \
    kept.list =                                                                                    \
        memcpy(test_array((count) + 1, sizeof *made.list), made.list, (count) * sizeof *made.list)
    KEEP(instances, (size_t)made.instance_count);
    KEEP(materials, (size_t)made.material_count);
    KEEP(lights, (size_t)made.light_count);
    KEEP(pixel_ms, (size_t)made.width * made.height);
    rs_costs_free(&made);
    return kept;
}

static rs_phase_times time_with(rs_renderer *renderer, const rs_scene *scene, rs_view view) {
    view.time_kernels = true;
    view.outputs = RS_OUTPUT_COLOR;
    draw_with(renderer, scene, view);
    return *rs_renderer_report(renderer).phases;
}

static rs_costs estimate(const rs_scene *scene, rs_view view) {
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_phase_times times = time_with(renderer, scene, view);
    return estimate_with(renderer, scene, view, &times);
}

static uint32_t costliest(const rs_cost *list, uint32_t count) {
    uint32_t first = 0;
    for (uint32_t i = 1; i < count; i++)
        if (list[i].ms > list[first].ms) first = i;
    return first;
}

static uint32_t hottest_cell(const rs_costs *costs) {
    rs_cost cells[CELLS] = {0};
    for (int i = 0; i < SIZE * SIZE; i++)
        cells[i / SIZE / CELL * GRID + i % SIZE / CELL].ms += costs->pixel_ms[i];
    return costliest(cells, CELLS);
}

/* Fits what reaches from -1 to 1 into a cell of square_view, in reading order. */
static rs_transform in_cell(int cell, double z, double size) {
    const int column = cell % GRID, row = cell / GRID;
    return after(moved((2.0 * column + 1) / GRID - 1, 1 - (2.0 * row + 1) / GRID, z),
                 scaled(size / GRID, size / GRID, size / GRID));
}

static rs_scene *tiles(rs_material_desc planted) {
    rs_scene *scene = new_scene();
    const rs_mesh tile = add_mesh(scene, square());
    for (int i = 0; i < CELLS; i++)
        place(scene, tile, i == PLANTED ? planted : rs_default_material(), in_cell(i, 0, 1));
    return scene;
}

static uint32_t material_of(const rs_scene *scene, uint32_t instance) {
    rs_error err;
    rs_instance_info info;
    assert_ok(rs_scene_instance(scene, instance, &info, &err), &err);
    return info.material_handle.id - 1;
}

static void planted_dense_mesh_comes_first(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    const rs_mesh coarse = add_dense_sphere(scene, 4), dense = add_dense_sphere(scene, 80);
    for (int i = 0; i < CELLS; i++)
        place(scene, i == PLANTED ? dense : coarse, rs_default_material(),
              in_cell(i, 0, i == PLANTED ? 0.9 : 0.8));
    const rs_costs costs = estimate(scene, square_view(SIZE));
    assert_int_equal(costliest(costs.instances, costs.instance_count), PLANTED);
    assert_int_equal(hottest_cell(&costs), PLANTED);
}

static void planted_costly_material_comes_first(void **state) {
    (void)state;
    rs_material_desc velvet = rs_default_material();
    velvet.clearcoat = velvet.sheen_color[0] = velvet.sheen_roughness = 0.5F;
    const rs_scene *scene = tiles(velvet);
    const rs_costs costs = estimate(scene, square_view(SIZE));
    assert_int_equal(costliest(costs.materials, costs.material_count), material_of(scene, PLANTED));
    assert_int_equal(costliest(costs.instances, costs.instance_count), PLANTED);
    assert_int_equal(hottest_cell(&costs), PLANTED);
}

/* One mesh of SHEETS squares, one behind another. */
static rs_mesh add_stack(rs_scene *scene) {
    static const float corners[6][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
    float(*positions)[3] = test_array((size_t)6 * SHEETS, sizeof *positions);
    for (int i = 0; i < 6 * SHEETS; i++) {
        const int sheet = i / 6;
        memcpy(positions[i], corners[i % 6], sizeof corners[0]);
        positions[i][2] = (float)sheet / SHEETS;
    }
    return add_mesh(scene, loose_triangles(positions[0], 2 * SHEETS));
}

/* Every cell has a transparent sheet, so that the stack's rivals share its phase. */
static void planted_stack_of_sheets_comes_first(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    const rs_mesh sheet = add_mesh(scene, square()), stack = add_stack(scene);
    for (int i = 0; i < CELLS; i++)
        place(scene, i == PLANTED ? stack : sheet, blended(1, 1, 1, 0.1F), in_cell(i, 0, 1));
    const rs_costs costs = estimate(scene, square_view(SIZE));
    assert_int_equal(costliest(costs.instances, costs.instance_count), PLANTED);
    assert_int_equal(costliest(costs.materials, costs.material_count), material_of(scene, PLANTED));
    assert_int_equal(hottest_cell(&costs), PLANTED);
    assert_int_equal(costs.instances[PLANTED].fragments, SHEETS * CELL * CELL);
    assert_int_equal(costs.instances[0].fragments, CELL * CELL);
}

static void planted_far_reaching_light_comes_first(void **state) {
    (void)state;
    rs_scene *scene = tiles(rs_default_material());
    /* They reach a disc of radius 0.4, everything, and only the backs. */
    add_light(scene, (rs_light_desc){RS_LIGHT_POINT, {1, 1, 1}, {0, 0, 0.3}, .range = 0.5F});
    add_light(scene, (rs_light_desc){RS_LIGHT_POINT, {1, 1, 1}, .position = {0, 0, 1}});
    add_light(scene, (rs_light_desc){RS_LIGHT_POINT, {1, 1, 1}, .position = {0, 0, -1}});
    rs_view view = square_view(SIZE);
    for (int shadows = 0; shadows < 2; shadows++) {
        view.shadows = shadows;
        const rs_costs costs = estimate(scene, view);
        assert_int_equal(costliest(costs.lights, costs.light_count), 1);
        assert_near((double)costs.lights[0].fragments, M_PI * pow(0.4 * SIZE / 2, 2), 30);
        assert_int_equal(costs.lights[1].fragments, SIZE * SIZE);
        assert_int_equal(costs.lights[2].fragments, 0);
        assert_int_equal(costs.lights[1].shadows_ms > 0, shadows);
    }
}

static unsigned phases_timed(const rs_scene *scene, rs_view view) {
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_phase_times times = time_with(renderer, scene, view);
    const rs_frame_report report = rs_renderer_report(renderer);
    double by_phase = 0, by_kernel = 0;
    unsigned phases = 0;
    for (int phase = 0; phase < RS_PHASE_COUNT; phase++)
        for (int stage = 0; stage < RS_STAGE_COUNT; stage++) {
            by_phase += times.ms[phase][stage];
            if (times.ms[phase][stage] > 0) phases |= 1U << phase;
        }
    for (uint32_t i = 0; i < report.kernel_count; i++) by_kernel += report.kernels[i].ms;
    assert_near(by_phase, by_kernel, 1e-4 * by_kernel);
    return phases & ~(1U << RS_PHASE_OPAQUE | 1U << RS_PHASE_POSING);
}

static void each_phase_is_timed_only_when_it_runs(void **state) {
    (void)state;
    rs_view view = square_view(SIZE);
    view.shadows = true;
    rs_material_desc glass = rs_default_material();
    glass.transmission = 1;
    rs_scene *plain = tiles(rs_default_material()), *glazed = tiles(glass);
    assert_int_equal(phases_timed(plain, view), 0);
    assert_int_equal(phases_timed(tiles(blended(1, 1, 1, 0.5F)), view), 1 << RS_PHASE_TRANSPARENCY);
    assert_int_equal(phases_timed(glazed, view), 1 << RS_PHASE_TRANSMISSION);
    add_light(plain, (rs_light_desc){RS_LIGHT_POINT, {1, 1, 1}, .position = {0, 0, 1}});
    assert_int_equal(phases_timed(plain, view), 1 << RS_PHASE_SHADOWS);

    const rs_costs costs = estimate(glazed, view);
    for (uint32_t i = 0; i < CELLS; i++)
        assert_int_equal(costs.instances[i].transmission_ms > 0, i == PLANTED);
}

static void equal_tiles_get_equal_shares_in_one_band_or_many(void **state) {
    (void)state;
    const rs_scene *scene = tiles(rs_default_material());
    const rs_phase_times times = {.ms[RS_PHASE_OPAQUE] = {16, 32}};
    for (uint32_t rows = SIZE; rows >= CELL; rows /= GRID) {
        rs_renderer *renderer = new_renderer((rs_renderer_desc){.tile_samples = SIZE * rows});
        const rs_costs costs = estimate_with(renderer, scene, square_view(SIZE), &times);
        for (int i = 0; i < CELLS; i++) {
            assert_near(costs.instances[i].raster_ms, 2, 1e-9);
            assert_int_equal(costs.instances[i].fragments, CELL * CELL);
            if (rows == SIZE) assert_near(costs.instances[i].geometry_ms, 1, 1e-9);
        }
        for (int i = 0; rows == SIZE && i < SIZE * SIZE; i++)
            assert_near(costs.pixel_ms[i] * SIZE * SIZE, 48, 1);
        for (int i = 0; i < SIZE * SIZE; i++) assert_true(costs.pixel_ms[i] * SIZE * SIZE > 31);
    }
}

static void costs_count_what_the_frame_shades_and_change_no_pixel(void **state) {
    (void)state;
    const rs_lens fisheye = {.model = RS_LENS_FISHEYE};
    for (uint64_t seed = 0; seed < 4; seed++) {
        rs_scene *scene = busy_scene(seed);
        place(scene, add_stack(scene), blended(1, 0, 0, 0.2F), scaled(2, 1, 1));
        rs_view view = busy_view(seed);
        view.outputs = RS_OUTPUT_COLOR;
        if (seed % 2 && view.camera.ortho_height == 0) view.camera.lens = &fisheye;
        rs_renderer *renderer = new_renderer((rs_renderer_desc){.queue_capacity = 1});
        const rs_phase_times times = time_with(renderer, scene, view);
        const rs_costs costs = estimate_with(renderer, scene, view, &times);
        uint8_t *color = test_array((size_t)view.width * view.height, 4);
        const size_t bytes = (size_t)view.width * view.height * 4;
        rs_error err;
        assert_ok(rs_renderer_read(renderer, RS_OUTPUT_COLOR, color, bytes, &err), &err);

        view.count_work = true;
        assert_memory_equal(draw_with(renderer, scene, view).color, color, bytes);
        uint64_t fragments = 0;
        for (uint32_t i = 0; i < costs.instance_count; i++)
            fragments += costs.instances[i].fragments;
        assert_int_equal(fragments, rs_renderer_report(renderer).work.fragments_shaded);
    }
}

static void costs_of_an_empty_scene_are_zero_and_bad_times_are_refused(void **state) {
    (void)state;
    const rs_scene *scene = new_scene();
    const rs_costs costs = estimate(scene, square_view(8));
    for (int i = 0; i < 8 * 8; i++) assert_near(costs.pixel_ms[i], 0, 0);
    rs_error err;
    rs_costs none;
    assert_false(rs_estimate_costs(new_renderer((rs_renderer_desc){0}), scene, NULL,
                                   &(rs_phase_times){.ms = {{NAN}}}, &none, &err));
    assert_contains(err.message, "a time is nan");
}

int test_costs(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(planted_dense_mesh_comes_first),
        PIPELINE_TEST(planted_costly_material_comes_first),
        PIPELINE_TEST(planted_stack_of_sheets_comes_first),
        PIPELINE_TEST(planted_far_reaching_light_comes_first),
        PIPELINE_TEST(each_phase_is_timed_only_when_it_runs),
        PIPELINE_TEST(equal_tiles_get_equal_shares_in_one_band_or_many),
        PIPELINE_TEST(costs_count_what_the_frame_shades_and_change_no_pixel),
        PIPELINE_TEST(costs_of_an_empty_scene_are_zero_and_bad_times_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
