/* Congestion control against a simulated link: a queue of no limit, a rate and a delay. */
#include <math.h>

#include "app/viewer/web/congestion.h"
#include "support/test.h"

enum { STEPS_PER_MS = 10, PROBE_BYTES = 200, MOST_FRAME_BYTES = 500000 };

typedef struct simulation {
    congestion control;
    double now, free_at, frame_due, jitter_ms;
    double acknowledged_at[MAX_IN_FLIGHT];
    uint32_t sent, acknowledged;
} simulation;

typedef struct outcome {
    double fps, longest_ms, mbit; /* the second is from sending a frame until it has arrived */
} outcome;

static const double HELD_MS = 8;

/* Frames come out from 25% below their budget to 25% above it. */
static outcome run(simulation *self, double mbit, double round_trip_ms, int duration_ms) {
    outcome result = {0};
    for (int step = 0; step < duration_ms * STEPS_PER_MS; step++) {
        self->now += 1.0 / STEPS_PER_MS;
        while (self->acknowledged < self->sent &&
               self->acknowledged_at[self->acknowledged % MAX_IN_FLIGHT] <= self->now) {
            assert_true(congestion_acknowledged(&self->control, HELD_MS, self->now));
            self->acknowledged++;
        }
        if (self->now < fmax(self->frame_due, congestion_ready_at(&self->control))) continue;
        const double budget = fmin(congestion_budget(&self->control), MOST_FRAME_BYTES);
        const double bytes = congestion_needs_probe(&self->control)
                                 ? PROBE_BYTES
                                 : budget * (1 + 0.25 * sin(self->sent));
        const double jitter = self->jitter_ms * pow(sin(1.7 * self->sent), 2);
        congestion_sent(&self->control, (size_t)bytes, self->now);
        self->frame_due = self->now + congestion_period_ms(&self->control) - 0.5 / STEPS_PER_MS;
        self->free_at = fmax(self->free_at, self->now) + bytes / (125 * mbit);
        self->acknowledged_at[self->sent++ % MAX_IN_FLIGHT] =
            self->free_at + round_trip_ms + jitter + HELD_MS;
        result.fps += 1000.0 / duration_ms;
        result.mbit += bytes / 125 / duration_ms;
        result.longest_ms = fmax(result.longest_ms, self->free_at + round_trip_ms / 2 - self->now);
    }
    return result;
}

static void any_link_is_well_used_and_no_queue_forms(void **state) {
    (void)state;
    const double links[][2] = {{2, 40}, {20, 40}, {20, 1}, {20, 200}, {100, 20}, {200, 100}};
    for (size_t i = 0; i < sizeof links / sizeof *links; i++) {
        const double mbit = links[i][0], round_trip_ms = links[i][1];
        simulation link = {0};
        (void)run(&link, mbit, round_trip_ms, 2000);
        const outcome steady = run(&link, mbit, round_trip_ms, 3000);
        assert_near(steady.fps, mbit < 50 ? 40 : 1000.0 / 16, 1);
        assert_true(steady.mbit > 0.6 * mbit && steady.mbit < 0.8 * mbit);
        assert_true(steady.longest_ms < round_trip_ms / 2 + 25);
    }
}

static void it_follows_a_link_that_slows_and_recovers(void **state) {
    (void)state;
    simulation link = {0};
    (void)run(&link, 100, 40, 2000);
    (void)run(&link, 10, 40, 1500);
    const outcome slow = run(&link, 10, 40, 1000);
    assert_true(slow.fps > 35 && slow.longest_ms < 50);
    (void)run(&link, 100, 40, 1500);
    assert_true(run(&link, 100, 40, 1000).mbit > 60);
}

static void jitter_is_not_taken_for_a_slow_link(void **state) {
    (void)state;
    simulation link = {.jitter_ms = 40};
    (void)run(&link, 20, 40, 2000);
    const outcome steady = run(&link, 20, 40, 3000);
    assert_true(steady.fps > 30 && steady.mbit > 10 && steady.longest_ms < 70);
}

static void an_acknowledgement_of_nothing_is_refused(void **state) {
    (void)state;
    assert_false(congestion_acknowledged(&(congestion){0}, 0, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_link_is_well_used_and_no_queue_forms),
                                       cmocka_unit_test(it_follows_a_link_that_slows_and_recovers),
                                       cmocka_unit_test(jitter_is_not_taken_for_a_slow_link),
                                       cmocka_unit_test(an_acknowledgement_of_nothing_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
