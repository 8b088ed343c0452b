/* Congestion control for one page. Like BBR (Cardwell et al. 2016), it estimates the link's round
 * trip and rate from acknowledgements, and paces what it sends so that no queue forms. Times are
 * those of clock_ms. */
#ifndef RASTRUM_VIEWER_WEB_CONGESTION_H
#define RASTRUM_VIEWER_WEB_CONGESTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_IN_FLIGHT = 32, RATE_SAMPLES = 24 };

typedef struct sent_update {
    double sent_at;
    size_t bytes;
} sent_update;

typedef struct rate_sample {
    double taken_at, rate; /* bytes a millisecond */
} rate_sample;

typedef struct congestion {
    sent_update in_flight[MAX_IN_FLIGHT]; /* oldest first */
    uint32_t in_flight_count;
    uint32_t probes;      /* updates of no size to speak of, that were timed on an idle link */
    double round_trip_ms; /* of those */
    rate_sample samples[RATE_SAMPLES]; /* newest first */
    double arrived_at;                 /* the last acknowledgement */
    double free_at;                    /* when the link should have carried all that was sent */
} congestion;

/* Until this is false, updates must be empty. */
bool congestion_needs_probe(const congestion *self);

/* When the next update may go; infinity until an acknowledgement comes. */
double congestion_ready_at(const congestion *self);

/* The time between frames that suits the link, and the bytes that a frame may take. */
double congestion_period_ms(const congestion *self);
double congestion_budget(const congestion *self);

void congestion_sent(congestion *self, size_t bytes, double now);

/* The page has shown the oldest update, which it held for `held_ms`. False if there was none. */
bool congestion_acknowledged(congestion *self, double held_ms, double now);

#endif
