#include "app/profile/counters.h"

#include <string.h>

#define AT(field) offsetof(rs_work, field)

const counter counters[] = {{"clusters", "submitted", "submitted", AT(clusters.submitted)},
                            {"clusters", "outside", "outside the view", AT(clusters.outside)},
                            {"clusters", "facing_away", "facing away", AT(clusters.facing_away)},
                            {"clusters", "no_sample", "between samples", AT(clusters.no_sample)},
                            {"clusters", "hidden", "hidden", AT(clusters.hidden)},
                            {"clusters", "kept", "kept", AT(clusters.kept)},
                            {"triangles", "submitted", "submitted", AT(triangles.submitted)},
                            {"triangles", "outside", "outside the view", AT(triangles.outside)},
                            {"triangles", "facing_away", "facing away", AT(triangles.facing_away)},
                            {"triangles", "no_sample", "between samples", AT(triangles.no_sample)},
                            {"triangles", "hidden", "hidden", AT(triangles.hidden)},
                            {"triangles", "kept", "kept", AT(triangles.kept)},
                            {"drawn", "tiny", "tiny", AT(tiny)},
                            {"drawn", "medium", "medium", AT(medium)},
                            {"drawn", "large", "large", AT(large)},
                            {"drawn", "clipped", "clipped", AT(clipped)},
                            {"lines", "submitted", "submitted", AT(lines_submitted)},
                            {"lines", "kept", "kept", AT(lines_kept)},
                            {"points", "submitted", "submitted", AT(points_submitted)},
                            {"points", "kept", "kept", AT(points_kept)},
                            {"shaded", "pixels", "pixels", AT(pixels_shaded)},
                            {"shaded", "fragments", "fragments", AT(fragments_shaded)},
                            {0}};

uint64_t counter_value(const counter *which, const rs_work *work) {
    uint64_t value;
    memcpy(&value, (const char *)work + which->offset, sizeof value);
    return value;
}

bool counter_is_shown(const counter *which, const rs_work *work) {
    if (strcmp(which->group, "lines") == 0) return work->lines_submitted;
    return strcmp(which->group, "points") != 0 || work->points_submitted;
}

rs_work mean_work(const rs_work *works, size_t count) {
    rs_work mean = {0};
    for (const counter *each = counters; count && each->key; each++) {
        uint64_t sum = 0;
        for (size_t i = 0; i < count; i++) sum += counter_value(each, &works[i]);
        const uint64_t value = (sum + count / 2) / count;
        memcpy((char *)&mean + each->offset, &value, sizeof value);
    }
    return mean;
}
