#include "app/viewer/render/pacing.h"

#include <math.h>

enum { COARSEST = 8 };

static const double DRAFT_MS = 1000.0 / 30;

bool pacing_is_due(double *due, double now, double period) {
    if (now < *due) return false;
    *due = (now - *due < period ? *due : now) + period;
    return true;
}

uint32_t pacing_downscale(uint32_t last, double last_ms) {
    if (last == 0 && last_ms <= DRAFT_MS) return 0;
    /* The cost is proportional to the area. Hysteresis keeps the size from flickering between two
     * values. */
    const double fitting = fmax(last, 1) * sqrt(last_ms / DRAFT_MS);
    if (fitting < last + 0.2 && fitting > last - 1.2) return last;
    return (uint32_t)fmin(COARSEST, fmax(1, ceil(fitting)));
}
