#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "scene/mesh/polygon.h"
#include "scene/mesh/polygon_sweep.h"
#include "support/test.h"

static void add_point(rs_polygon *polygon, double x, double y) {
    assert_true(RS_LIST_PUSH(&polygon->points, ((rs_dvec3){x, y, 0}), NULL));
}

static void triangulate(rs_polygon *polygon) {
    rs_error err;
    assert_ok(rs_polygon_triangulate(polygon, &err), &err);
    assert_int_equal(polygon->triangles.count, 3 * (polygon->points.count - 2));
}

/* The sweep must manage any outline in the XY plane alone, however few its corners. */
static void assert_sweep_covers(const rs_polygon *polygon, double signed_area) {
    const uint32_t count = (uint32_t)polygon->points.count;
    rs_point2 *points = rs_alloc(count, sizeof *points, NULL);
    uint32_t *triangles = rs_alloc(count, 3 * sizeof *triangles, NULL);
    assert_true(points && triangles);
    for (uint32_t i = 0; points && i < count; i++)
        points[i] = (rs_point2){polygon->points.items[i].x * copysign(1, signed_area),
                                polygon->points.items[i].y};
    bool covered = false;
    assert_true(rs_sweep_polygon(points, count, triangles, &covered, NULL));
    assert_true(covered);
    free(points);
    free(triangles);
}

/* Triangles that all face the polygon's way and add up to its area cover it exactly once. */
static void assert_covers(rs_polygon *polygon) {
    const rs_dvec3 *points = polygon->points.items;
    rs_dvec3 area = {0};
    for (size_t i = 0; i < polygon->points.count; i++)
        area = rs_dadd(area, rs_dcross(points[i], points[(i + 1) % polygon->points.count]));
    if (area.x == 0 && area.y == 0) assert_sweep_covers(polygon, area.z);
    triangulate(polygon);
    double sum = 0;
    for (size_t i = 0; i < polygon->triangles.count; i += 3) {
        const uint32_t *t = polygon->triangles.items + i;
        sum += rs_dlength(
            rs_dcross(rs_dsub(points[t[1]], points[t[0]]), rs_dsub(points[t[2]], points[t[0]])));
    }
    assert_near(sum, rs_dlength(area), 1e-9 * sum);
}

static void a_convex_polygon_is_a_fan_from_its_first_corner(void **state) {
    (void)state;
    rs_polygon polygon = {0};
    for (int i = 0; i < 5; i++) add_point(&polygon, cos(i), sin(i));
    triangulate(&polygon);
    const uint32_t fan[] = {0, 1, 2, 0, 2, 3, 0, 3, 4};
    assert_memory_equal(polygon.triangles.items, fan, sizeof fan);
    rs_polygon_free(&polygon);
}

static void stars_in_any_plane_are_covered_once(void **state) {
    (void)state;
    uint64_t seed = 2;
    rs_polygon polygon = {0};
    for (int round = 0; round < 300; round++) {
        const int count = round ? 4 + round % 60 : 5000;
        const double turn[4] = {random_between(&seed, -1, 1), random_between(&seed, -1, 1),
                                random_between(&seed, -1, 1), random_between(&seed, -1, 1)};
        const rs_transform tilt =
            rs_transform_compose((double[]){1, 2, 3}, turn, (double[]){1, 1, 1});
        polygon.points.count = 0;
        for (int i = 0; i < count; i++) {
            const double radius = random_between(&seed, 0.1, 1), angle = 2 * M_PI * i / count;
            add_point(&polygon, radius * cos(angle), radius * sin(angle));
            polygon.points.items[i] = rs_transform_point(&tilt, polygon.points.items[i]);
        }
        assert_covers(&polygon);
    }
    rs_polygon_free(&polygon);
}

static void holes_repeats_and_straight_corners_are_covered_from_any_start(void **state) {
    (void)state;
    static const int outlines[][12][2] = {
        {{0, 0},
         {1, 1},
         {1, 2},
         {2, 2},
         {2, 1},
         {1, 1},
         {0, 0},
         {3, 0},
         {3, 1},
         {3, 3},
         {1, 3},
         {0, 3}},
        {{0, 0},
         {1, 0},
         {2, 0},
         {2, 0},
         {2, 1},
         {1, 1},
         {1, 1},
         {1, 2},
         {0, 2},
         {0, 1},
         {0, 0},
         {0, 0}},
        {{1, 0},
         {2, 0},
         {2, 1},
         {3, 1},
         {3, 2},
         {2, 2},
         {2, 3},
         {1, 3},
         {1, 2},
         {0, 2},
         {0, 1},
         {1, 1}},
    };
    rs_polygon polygon = {0};
    for (size_t shape = 0; shape < RS_COUNT_OF(outlines); shape++) {
        for (int start = 0; start < 24; start++) {
            polygon.points.count = 0;
            for (int i = 0; i < 12; i++) {
                const int *point = outlines[shape][(start + (start < 12 ? i : -i)) % 12];
                add_point(&polygon, point[0], point[1]);
            }
            assert_covers(&polygon);
        }
    }
    rs_polygon_free(&polygon);
}

/* Pushes an edge of a counter-clockwise outline outwards around a free cell of a grid. */
static void grow(rs_polygon *polygon, size_t edge, bool taken[8][8]) {
    const size_t count = polygon->points.count;
    const rs_dvec3 a = polygon->points.items[edge], b = polygon->points.items[(edge + 1) % count];
    const rs_dvec3 out = {b.y - a.y, a.x - b.x, 0};
    const int x = (int)fmin(a.x, b.x + out.x), y = (int)fmin(a.y, b.y + out.y);
    if (x < 0 || y < 0 || x >= 8 || y >= 8 || taken[x][y]) return;
    taken[x][y] = true;
    add_point(polygon, 0, 0);
    add_point(polygon, 0, 0);
    rs_dvec3 *after = polygon->points.items + edge + 1;
    memmove(after + 2, after, (count - edge - 1) * sizeof *after);
    after[0] = rs_dadd(a, out);
    after[1] = rs_dadd(b, out);
}

static void outlines_that_touch_themselves_are_covered_once(void **state) {
    (void)state;
    uint64_t seed = 4;
    rs_polygon polygon = {0};
    for (int round = 0; round < 500; round++) {
        bool taken[8][8] = {[3][3] = true};
        polygon.points.count = 0;
        for (int i = 0; i < 4; i++) add_point(&polygon, 3 + (i == 1 || i == 2), 3 + (i >= 2));
        for (int i = 0; i < 60; i++)
            grow(&polygon, random_bits(&seed) % polygon.points.count, taken);
        assert_covers(&polygon);
    }
    rs_polygon_free(&polygon);
}

static void a_spiral_with_few_ears_is_covered_once(void **state) {
    (void)state;
    enum { SIDE = 500 };
    rs_polygon polygon = {0};
    for (int i = 0; i < 2 * SIDE; i++) {
        const double angle = 0.1 * (i < SIDE ? i : 2 * SIDE - 1 - i);
        const double radius = angle + (i < SIDE ? 3 : 1);
        add_point(&polygon, radius * cos(angle), radius * sin(angle));
    }
    assert_covers(&polygon);
    rs_polygon_free(&polygon);
}

static void a_tangle_still_gives_its_count_of_triangles(void **state) {
    (void)state;
    uint64_t seed = 3;
    rs_polygon polygon = {0};
    for (int round = 0; round < 500; round++) {
        polygon.points.count = 0;
        for (int i = 0; i < 3 + round % 250; i++)
            add_point(&polygon, random_bits(&seed) % (1 + round % 7), random_bits(&seed) % 5);
        triangulate(&polygon);
        for (size_t i = 0; i < polygon.triangles.count; i++)
            assert_true(polygon.triangles.items[i] < polygon.points.count);
    }
    rs_polygon_free(&polygon);
}

/* Shears by small whole numbers keep touching exact, and have the sweep meet it from every side. */
static void corners_that_touch_edges_and_spikes_are_covered_once(void **state) {
    (void)state;
    static const int outlines[][10][2] = {
        /* A corner on an edge from inside, and from outside. */
        {{0, 0}, {4, 0}, {8, 0}, {8, 4}, {6, 4}, {2, 0}, {2, 4}, {1, 4}, {0, 4}, {0, 2}},
        {{0, 0}, {8, 0}, {8, 8}, {0, 8}, {0, 6}, {3, 2}, {4, 6}, {6, 6}, {6, 2}, {0, 2}},
        /* A slit whose sides have other corners, and a spike. */
        {{0, 0}, {8, 0}, {8, 8}, {1, 8}, {1, 4}, {3, 4}, {6, 4}, {2, 4}, {0, 4}, {0, 2}},
        {{0, 0}, {4, 0}, {4, 2}, {9, 2}, {6, 2}, {4, 2}, {4, 4}, {2, 3}, {0, 4}, {0, 2}}};
    rs_polygon polygon = {0};
    for (size_t shape = 0; shape < RS_COUNT_OF(outlines); shape++) {
        for (int code = 0; code < 2 * 625; code++) {
            const int m[4] = {code % 5 - 2, code / 5 % 5 - 2, code / 25 % 5 - 2,
                              code / 125 % 5 - 2};
            const int repeats = code < 625 ? 1 : 13; /* of each corner */
            if (m[0] * m[3] == m[1] * m[2]) continue;
            polygon.points.count = 0;
            for (int i = 0; i < 10 * repeats; i++) {
                const int *p = outlines[shape][i / repeats];
                add_point(&polygon, m[0] * p[0] + m[1] * p[1], m[2] * p[0] + m[3] * p[1]);
            }
            assert_covers(&polygon);
        }
    }
    rs_polygon_free(&polygon);
}

static double seconds_for_comb(int teeth, double angle) {
    rs_polygon polygon = {0};
    for (int i = 0; i < 4 * teeth + 2; i++) {
        const int place = (i + 1) / 2;
        const double x = i < 4 * teeth ? (i % 4 < 2 ? teeth : 1) : 0,
                     y = i <= 4 * teeth ? place : 0;
        add_point(&polygon, x * cos(angle) - y * sin(angle), x * sin(angle) + y * cos(angle));
    }
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        const clock_t start = clock();
        triangulate(&polygon);
        least = fmin(least, (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    assert_covers(&polygon);
    rs_polygon_free(&polygon);
    return least;
}

static void ten_times_the_teeth_of_a_comb_cost_far_less_than_a_hundred_times(void **state) {
    (void)state;
    const double angles[] = {0, 0.7, M_PI / 2};
    for (size_t i = 0; i < RS_COUNT_OF(angles); i++) {
        const double ratio = seconds_for_comb(16000, angles[i]) / seconds_for_comb(1600, angles[i]);
        assert_in_range((uintmax_t)ratio, 0, 35);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_convex_polygon_is_a_fan_from_its_first_corner),
        cmocka_unit_test(stars_in_any_plane_are_covered_once),
        cmocka_unit_test(holes_repeats_and_straight_corners_are_covered_from_any_start),
        cmocka_unit_test(outlines_that_touch_themselves_are_covered_once),
        cmocka_unit_test(a_spiral_with_few_ears_is_covered_once),
        cmocka_unit_test(a_tangle_still_gives_its_count_of_triangles),
        cmocka_unit_test(corners_that_touch_edges_and_spikes_are_covered_once),
        cmocka_unit_test(ten_times_the_teeth_of_a_comb_cost_far_less_than_a_hundred_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
