#include "app/profile/heat_map.h"

#include <math.h>

#include "app/profile/statistics.h"
#include "app/util/text.h"

enum { MOST_SAMPLED = 1 << 18 };

/* Lightness rises throughout, so it reads in grey and to colour-blind eyes. */
const uint8_t heat_colors[HEAT_STOPS][3] = {{0, 0, 0},     {56, 20, 110},  {150, 40, 110},
                                            {225, 85, 55}, {250, 170, 20}, {255, 255, 190}};

/* The pixels that cost anything, ranked: the scale ends at the 999th of each thousand. */
static bool find_top(const float *ms, size_t count, double *top_ms) {
    double *sampled = calloc(MOST_SAMPLED, sizeof *sampled);
    if (!sampled) return false;
    size_t costly = 0, seen = 0, taken = 0;
    for (size_t i = 0; i < count; i++) costly += ms[i] > 0;
    const size_t step = costly / MOST_SAMPLED + 1;
    for (size_t i = 0; i < count; i++)
        if (ms[i] > 0 && seen++ % step == 0) sampled[taken++] = ms[i];
    qsort(sampled, taken, sizeof *sampled, compare_times);
    *top_ms = sampled[taken * 999 / 1000];
    free(sampled);
    return true;
}

uint8_t *heat_map_paint(const rs_costs *costs, double *top_ms) {
    const size_t count = (size_t)costs->width * costs->height;
    uint8_t *rgba = find_top(costs->pixel_ms, count, top_ms) ? malloc(4 * count) : NULL;
    for (size_t i = 0; rgba && i < count; i++) {
        const double share = *top_ms > 0 ? fmin(costs->pixel_ms[i] / *top_ms, 1) : 0;
        const double place = share * (HEAT_STOPS - 1);
        const int below = (int)fmin(place, HEAT_STOPS - 2);
        const uint8_t *low = heat_colors[below], *high = heat_colors[below + 1];
        for (size_t c = 0; c < 3; c++)
            rgba[4 * i + c] = (uint8_t)lround(low[c] + (place - below) * (high[c] - low[c]));
        rgba[4 * i + 3] = UINT8_MAX;
    }
    return rgba;
}

bool heat_map_save(const rs_costs *costs, const char *path) {
    double top_ms;
    uint8_t *rgba = costs->pixel_ms ? heat_map_paint(costs, &top_ms) : NULL;
    if (!rgba) return fail("cannot write %s: out of memory", path);
    const rs_buffer picture = picture_buffer(costs, rgba);
    rs_error err;
    const bool saved = rs_buffer_save(&picture, RS_OUTPUT_COLOR, path, NULL, &err);
    free(rgba);
    return saved || fail("%s", err.message);
}
