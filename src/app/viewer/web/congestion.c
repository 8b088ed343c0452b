#include "app/viewer/web/congestion.h"

#include <math.h>
#include <string.h>

enum { FIRST_PROBES = 3, SMALL_BYTES = 1500 }; /* the second is one packet */

/* The first leaves room for a frame that is dropped now and then, at 60 a second. */
static const double FAST_PERIOD_MS = 16, SLOW_PERIOD_MS = 1000.0 / 40;
static const double FAST_RATE = 6250, FIRST_RATE = 1250; /* bytes a ms: 50 and 10 Mbit/s */
static const double LINK_SHARE = 0.7; /* the rest absorbs frames that turn out larger */
static const double RATE_MEMORY_MS = 600, MOST_GROWTH = 2, EARLY_MS = 2;

/* Jitter and queues only ever delay an update, so the fastest recent one tells the rate. */
static double rate_of(const congestion *self) {
    const rate_sample *samples = self->samples;
    double rate = 0;
    for (int i = 0; i < RATE_SAMPLES && samples[i].taken_at >= samples[0].taken_at - RATE_MEMORY_MS;
         i++)
        rate = fmax(rate, samples[i].rate);
    return rate > 0 ? rate : FIRST_RATE;
}

bool congestion_needs_probe(const congestion *self) {
    return self->probes < FIRST_PROBES;
}

double congestion_period_ms(const congestion *self) {
    return rate_of(self) >= FAST_RATE ? FAST_PERIOD_MS : SLOW_PERIOD_MS;
}

double congestion_budget(const congestion *self) {
    return LINK_SHARE * rate_of(self) * congestion_period_ms(self);
}

/* The window is what a round trip holds, one update in transfer and one being decoded. */
double congestion_ready_at(const congestion *self) {
    const double on_the_way = ceil((self->round_trip_ms - EARLY_MS) / congestion_period_ms(self));
    const double window = congestion_needs_probe(self) ? 1 : on_the_way + 2;
    if (self->in_flight_count >= fmin(window, MAX_IN_FLIGHT)) return INFINITY;
    return self->in_flight_count ? self->free_at - EARLY_MS : 0;
}

void congestion_sent(congestion *self, size_t bytes, double now) {
    const double start = self->in_flight_count ? fmax(self->free_at, now) : now;
    self->free_at = start + (double)bytes / rate_of(self);
    self->in_flight[self->in_flight_count++] = (sent_update){now, bytes};
}

bool congestion_acknowledged(congestion *self, double held_ms, double now) {
    if (!self->in_flight_count) return false;
    const sent_update update = self->in_flight[0];
    memmove(self->in_flight, self->in_flight + 1, --self->in_flight_count * sizeof update);
    const double arrived_at = now - held_ms, delay = fmax(arrived_at - update.sent_at, 0.01);
    if (update.bytes <= SMALL_BYTES && update.sent_at >= self->arrived_at) {
        /* It had the link to itself. The estimate may rise, as routes change, but only in steps. */
        const double most = self->probes++ ? 1.25 * self->round_trip_ms + 1 : INFINITY;
        self->round_trip_ms = fmin(delay, most);
    }
    self->round_trip_ms = fmin(self->round_trip_ms, delay);
    if (update.bytes > SMALL_BYTES) {
        const double rate = (double)update.bytes / fmax(delay - self->round_trip_ms, 0.1);
        const rate_sample sample = {now, fmin(rate, MOST_GROWTH * rate_of(self))};
        memmove(self->samples + 1, self->samples, sizeof self->samples - sizeof sample);
        self->samples[0] = sample;
    }
    self->arrived_at = arrived_at;
    return true;
}
