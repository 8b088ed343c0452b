/* The counts of what a frame culled, drew and shaded. */
#include "groups.h"
#include "random_scene.h"

enum { SIZE = 128, SEEDS = 4 };

static rs_work count_with(rs_renderer_desc desc, const rs_scene *scene, rs_view view) {
    rs_renderer *renderer = new_renderer(desc);
    view.count_work = true;
    draw_with(renderer, scene, view);
    return rs_renderer_report(renderer).work;
}

static rs_work count(const rs_scene *scene, rs_view view) {
    return count_with((rs_renderer_desc){0}, scene, view);
}

static void assert_adds_up(rs_tally tally) {
    assert_int_equal(tally.submitted, tally.outside + tally.facing_away + tally.no_sample +
                                          tally.hidden + tally.kept);
}

static void every_cluster_and_triangle_is_counted_once(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const rs_scene *scene = busy_scene(seed);
        const rs_work work = count(scene, busy_view(seed));
        assert_adds_up(work.clusters);
        assert_adds_up(work.triangles);
        assert_int_equal(work.triangles.submitted, rs_scene_describe(scene).triangles);
        assert_int_equal(work.triangles.kept, work.tiny + work.medium + work.large + work.clipped);
        assert_true(work.pixels_shaded > 0 && work.fragments_shaded >= work.pixels_shaded);
    }
}

/* So many right triangles, placed and sized in pixels from the centre of square_view(SIZE). A
 * negative width faces away. */
typedef struct batch {
    uint32_t count;
    float x, y, width, height;
} batch;

static rs_mesh_desc mesh_of(const batch *batches, size_t batch_count) {
    float(*corners)[3][3] = test_array(64, sizeof *corners);
    uint32_t total = 0;
    for (const batch *b = batches; b < batches + batch_count; b++)
        for (uint32_t i = 0; i < b->count; i++, total++)
            for (int corner = 0; corner < 3; corner++) {
                corners[total][corner][0] = (b->x + (corner == 1 ? b->width : 0)) * 2 / SIZE;
                corners[total][corner][1] = (b->y + (corner == 2 ? b->height : 0)) * 2 / SIZE;
            }
    return loose_triangles(corners[0][0], total);
}

static void each_cause_and_size_has_its_own_count(void **state) {
    (void)state;
    static const batch batches[] = {
        {1, 200, 0, 10, 10},           /* outside */
        {2, 0, 0, -10, 10},            /* facing away */
        {3, 0.6F, 0.6F, 0.3F, 0.3F},   /* between samples */
        {4, 20.2F, 20.2F, 1.5F, 1.5F}, /* tiny */
        {5, -30, 30, 10, 10},          /* medium */
        {6, -60, -60, 40, 40},         /* large */
        {7, 0, -50, 1e7F, 10},         /* past the guard band */
    };
    const rs_scene *scene = scene_of(mesh_of(batches, RS_COUNT_OF(batches)), unlit(1, 1, 1));
    const rs_work work = count(scene, square_view(SIZE));
    const uint64_t counts[] = {work.triangles.outside,
                               work.triangles.facing_away,
                               work.triangles.no_sample,
                               work.tiny,
                               work.medium,
                               work.large,
                               work.clipped};
    for (size_t i = 0; i < RS_COUNT_OF(batches); i++) assert_int_equal(counts[i], batches[i].count);
    assert_true(work.clusters.submitted == 1 && work.clusters.kept == 1);
}

static void a_culled_cluster_takes_its_triangles_with_it(void **state) {
    (void)state;
    const double pixel = 2.0 / SIZE;
    const rs_transform places[] = {moved(5, 0, 0), scaled(-1, 1, -1),
                                   scaled(pixel / 8, pixel / 8, 1), RS_IDENTITY};
    rs_scene *scene = new_scene();
    const rs_mesh mesh = add_mesh(scene, square());
    for (size_t i = 0; i < RS_COUNT_OF(places); i++)
        for (size_t copy = 0; copy <= i; copy++) place(scene, mesh, unlit(1, 1, 1), places[i]);
    const rs_work work = count(scene, square_view(SIZE));
    assert_memory_equal(&work.clusters, (&(rs_tally){10, 1, 2, 3, .kept = 4}), sizeof(rs_tally));
    assert_memory_equal(&work.triangles, (&(rs_tally){20, 2, 4, 6, .kept = 8}), sizeof(rs_tally));
}

/* With four samples, each pixel on the square's diagonal shows both of its triangles. */
static void a_pixel_is_shaded_once_for_each_triangle_in_it(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, square()), unlit(1, 1, 1), scaled(0.5, 0.5, 1));
    rs_view view = square_view(SIZE);
    for (view.samples = 1; view.samples <= 4; view.samples *= 4) {
        const rs_work work = count(scene, view);
        assert_int_equal(work.pixels_shaded, SIZE * SIZE / 4);
        assert_int_equal(work.fragments_shaded,
                         SIZE * SIZE / 4 + (view.samples > 1 ? SIZE / 2 : 0));
    }
}

static void points_and_lines_are_not_triangles(void **state) {
    (void)state;
    static const float ends[] = {0, 0, 0, 0.5F, 0, 0, 0, 0.5F, 0, 0.5F, 0.5F, 0};
    rs_scene *scene = scene_of(square(), unlit(1, 1, 1));
    const rs_mesh points = add_mesh(scene, loose_points(ends, 3)),
                  lines = add_mesh(scene, loose_lines(ends, 2));
    for (int outside = 0; outside < 2; outside++) {
        place(scene, points, unlit(1, 0, 0), moved(9 * outside, 0, 1));
        place(scene, lines, unlit(1, 0, 0), moved(9 * outside, 0, 1));
    }
    const rs_work work = count(scene, square_view(SIZE));
    assert_memory_equal(&work.triangles, (&(rs_tally){2, .kept = 2}), sizeof(rs_tally));
    assert_int_equal(work.tiny, 0);
    assert_true(work.points_submitted == 6 && work.points_kept == 3);
    assert_true(work.lines_submitted == 4 && work.lines_kept == 2);
}

static void counting_changes_no_pixel_and_is_zero_when_off(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_scene *scene = busy_scene(2);
    rs_view view = busy_view(2);
    view.count_work = true;
    const frame counted = draw_with(renderer, scene, view);
    const frame plain = draw_with(renderer, scene, busy_view(2));
    assert_same_frame(&counted, &plain);
    const rs_work work = rs_renderer_report(renderer).work;
    assert_memory_equal(&work, &(rs_work){0}, sizeof work);
}

static void counts_depend_on_neither_the_back_end_nor_the_queues(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const rs_scene *scene = busy_scene(seed);
        const rs_view view = busy_view(seed);
        const rs_work work = count(scene, view);
        const rs_work cramped = count_with((rs_renderer_desc){.queue_capacity = 1}, scene, view);
        const rs_work serial =
            count_with((rs_renderer_desc){.backend = RS_BACKEND_CPU, .threads = 1}, scene, view);
        assert_memory_equal(&work, &cramped, sizeof work);
        assert_memory_equal(&work, &serial, sizeof work);
    }
}

int test_work(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(every_cluster_and_triangle_is_counted_once),
        PIPELINE_TEST(each_cause_and_size_has_its_own_count),
        PIPELINE_TEST(a_culled_cluster_takes_its_triangles_with_it),
        PIPELINE_TEST(a_pixel_is_shaded_once_for_each_triangle_in_it),
        PIPELINE_TEST(points_and_lines_are_not_triangles),
        PIPELINE_TEST(counting_changes_no_pixel_and_is_zero_when_off),
        PIPELINE_TEST(counts_depend_on_neither_the_back_end_nor_the_queues),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
