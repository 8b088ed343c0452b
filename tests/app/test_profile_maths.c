/* The profiler's statistics and orbit, against values worked by hand. */
#include "app/profile/change.h"
#include "app/profile/orbit.h"
#include "app/profile/statistics.h"
#include "support/test.h"

static void assert_summary(summary got, double median, double p95, double p99, double max) {
    assert_near(got.median, median, 0);
    assert_near(got.p95, p95, 0);
    assert_near(got.p99, p99, 0);
    assert_near(got.max, max, 0);
}

/* Of 1 to `count`, shuffled. 37 divides none of the counts. */
static summary summarize_whole_numbers(size_t count) {
    double ms[200];
    for (size_t i = 0; i < count; i++) ms[i] = (double)(i * 37 % count + 1);
    return summarize(ms, count);
}

static void percentiles_are_by_nearest_rank(void **state) {
    (void)state;
    assert_summary(summarize_whole_numbers(1), 1, 1, 1, 1);
    assert_summary(summarize_whole_numbers(2), 1.5, 2, 2, 2);
    assert_summary(summarize_whole_numbers(20), 10.5, 19, 20, 20);
    assert_summary(summarize_whole_numbers(21), 11, 20, 21, 21); /* ranks 19.95 and 20.79 */
    assert_summary(summarize_whole_numbers(100), 50.5, 95, 99, 100);
    assert_summary(summarize_whole_numbers(101), 51, 96, 100, 101); /* 95.95 and 99.99 */
    assert_summary(summarize_whole_numbers(200), 100.5, 190, 198, 200);
    assert_summary(summarize_whole_numbers(0), 0, 0, 0, 0);
}

static void frame_on_the_budget_is_within_it(void **state) {
    (void)state;
    assert_near(summarize((double[]){40, 16.7, 16.71, 2}, 4).within_budget, 0.5, 0);
    assert_near(summarize((double[]){17}, 1).within_budget, 0, 0);
    assert_near(summarize_whole_numbers(100).within_budget, 0.16, 1e-15);
}

static void noise_is_the_spread_and_the_drift_of_repeated_frames(void **state) {
    (void)state;
    assert_true(isnan(noise_of((double[]){1, 1, 1, 1}, 4, true)));
    assert_near(noise_of((double[]){1, 1, 9, 1, 1}, 5, true), 0.02, 0); /* one stall is not noise */
    assert_near(noise_of((double[]){1.1, 0.5, 1, 3, 0.9}, 5, true), 0.2, 1e-12);
    assert_near(noise_of((double[]){2, 2, 2, 2, 2}, 5, true), M_LN2, 1e-12);
    assert_near(noise_of((double[]){2, 2, 2, 2, 2}, 5, false), 0.02, 0);
}

static void a_change_is_what_passes_the_noise(void **state) {
    (void)state;
    assert_int_equal(judge(10, 10.9, 0.1, 0), VERDICT_NOISE);
    assert_int_equal(judge(10, 11.1, 0.1, 0), VERDICT_SLOWER);
    assert_int_equal(judge(11.1, 10, 0.1, 0), VERDICT_FASTER);
    assert_int_equal(judge(0, 0.1, 0.1, 0.2), VERDICT_NOISE);
    assert_int_equal(judge(0, 0.3, 0.1, 0.2), VERDICT_SLOWER);
    assert_int_equal(judge(1, 100, NAN, 0), VERDICT_NONE);
}

static void assert_eye(rs_camera camera, double x, double y, double z) {
    assert_near(camera.eye[0], x, 1e-12);
    assert_near(camera.eye[1], y, 1e-12);
    assert_near(camera.eye[2], z, 1e-12);
}

static void orbit_circles_the_target_at_one_height(void **state) {
    (void)state;
    const rs_camera upright = {.eye = {1, 5, 7}, .target = {1, 2, 3}, .up = {0, 2, 0}};
    assert_eye(orbit_camera(upright, 0), 1, 5, 7);
    assert_eye(orbit_camera(upright, 0.25), 5, 5, 3);
    assert_eye(orbit_camera(upright, 0.5), 1, 5, -1);
    const rs_camera z_up = {.eye = {3, 0, 1}, .up = {0, 0, 1}};
    assert_eye(orbit_camera(z_up, 0.25), 0, 3, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_by_nearest_rank),
        cmocka_unit_test(frame_on_the_budget_is_within_it),
        cmocka_unit_test(noise_is_the_spread_and_the_drift_of_repeated_frames),
        cmocka_unit_test(a_change_is_what_passes_the_noise),
        cmocka_unit_test(orbit_circles_the_target_at_one_height),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
