/* Choosing a light's cascades from a histogram of the resolution that visible points need, after
 * sample distribution shadow maps (Lauritzen et al. 2011). The choice depends on the scene and the
 * view alone, and changes in coarse steps, so that most movements of the camera change nothing. */
#ifndef RS_LIGHT_SHADOW_CASCADES_H
#define RS_LIGHT_SHADOW_CASCADES_H

#include "kernels/core/bounds.h"
#include "kernels/light/shadow_frustum.h"

enum {
    RS_SHADOW_BASES = 6,     /* the most of a light */
    RS_SHADOW_CASCADES = 3,  /* likewise */
    RS_SHADOW_LEVELS = 7,    /* level 0 is the base map; a float cannot address finer texels */
    RS_SHADOW_ZOOM_BITS = 2, /* each level is 4 times as fine as the one before */
    RS_SHADOW_BLURRIEST = 4, /* pixels that a texel may span before a finer level is needed */
    RS_SHADOW_STEPS = 8,     /* a cascade moves by this fraction of its width */
    RS_SHADOW_RAREST = 200   /* a level is drawn if one in so many samples needs it */
};

/* The slots of a light's base maps, for each world, or of its cascades, for each view. */
typedef struct rs_slot_range {
    uint32_t count, side;
    uint32_t first, stride; /* the first's index for the first owner, and the step to the next's */
    float *depths;          /* of that slot; later ones follow */
} rs_slot_range;

/* What the host decides for a light. */
typedef struct rs_shadow_plan {
    rs_slot_range bases, cascades;
    double limit; /* of a base map's plane, from its axis */
    double range;
} rs_shadow_plan;

/* Base maps cover all that a light reaches. Cascades magnify parts of one of them. */
typedef struct rs_shadow_light {
    rs_shadow_frustum bases[RS_SHADOW_BASES];
    double range;
    uint32_t base_count, cascade_count;
} rs_shadow_light;

/* A point that the camera sees, and the size of a pixel there. */
typedef struct rs_receiver_sample {
    rs_dvec3 point;
    double pixel;
} rs_receiver_sample;

/* The samples that need one level of one base map. Zero is an empty bin. */
typedef struct rs_shadow_bin {
    uint64_t count;
    uint64_t bounds[4]; /* the greatest x, y, -x and -y on the plane, from rs_sortable */
} rs_shadow_bin;

typedef struct rs_shadow_histogram {
    uint64_t samples; /* of the whole view */
    rs_shadow_bin bins[RS_SHADOW_BASES][RS_SHADOW_LEVELS];
} rs_shadow_histogram;

RS_SHARED double rs_texel_at_level(double base_texel, uint32_t level) {
    return base_texel / (1U << RS_SHADOW_ZOOM_BITS * level);
}

/* The level of a base map that a sample needs, or 0 if it is outside the map. */
RS_SHARED uint32_t rs_level_needed(const rs_shadow_frustum *base, double range, rs_dvec3 flat,
                                   double pixel) {
    if (base->perspective && (!(flat.z > 0) || (range > 0 && flat.z > range))) return 0;
    if (!(2 * fabs(flat.x / base->texel - base->center_x) < base->width &&
          2 * fabs(flat.y / base->texel - base->center_y) < base->height))
        return 0;
    const double texel = base->texel * (base->perspective ? flat.z : 1);
    uint32_t level = 0;
    while (level + 1 < RS_SHADOW_LEVELS && texel > RS_SHADOW_BLURRIEST * pixel) {
        pixel *= 1 << RS_SHADOW_ZOOM_BITS;
        level++;
    }
    return level;
}

/* Sums and maxima do not depend on the order of the threads. */
RS_SHARED void rs_histogram_add(rs_shadow_histogram *histogram, const rs_shadow_light *light,
                                rs_receiver_sample sample) {
    rs_atomic_add(&histogram->samples, 1);
    for (uint32_t i = 0; i < light->base_count; i++) {
        const rs_shadow_frustum *base = &light->bases[i];
        const rs_dvec3 flat = rs_shadow_on_plane(base, rs_shadow_local(base, sample.point));
        const uint32_t level = rs_level_needed(base, light->range, flat, sample.pixel);
        if (level == 0) continue;
        rs_shadow_bin *bin = &histogram->bins[i][level];
        rs_atomic_add(&bin->count, 1);
        rs_atomic_max(&bin->bounds[0], rs_sortable(flat.x));
        rs_atomic_max(&bin->bounds[1], rs_sortable(flat.y));
        rs_atomic_max(&bin->bounds[2], rs_sortable(-flat.x));
        rs_atomic_max(&bin->bounds[3], rs_sortable(-flat.y));
    }
}

typedef struct rs_cascade_choice {
    uint32_t base;
    uint32_t levels; /* a bit for each that is drawn */
} rs_cascade_choice;

/* The successive levels of one base map that most samples need, less those that few do. */
RS_SHARED rs_cascade_choice rs_choose_cascades(const rs_shadow_histogram *histogram,
                                               const rs_shadow_light *light) {
    rs_cascade_choice best = {0, 0};
    uint64_t most = 0;
    for (uint32_t base = 0; base < light->base_count; base++)
        for (uint32_t first = 1; first + light->cascade_count <= RS_SHADOW_LEVELS; first++) {
            uint64_t sum = 0;
            uint32_t levels = 0;
            for (uint32_t level = first; level < first + light->cascade_count; level++) {
                const uint64_t count = histogram->bins[base][level].count;
                sum += count;
                if (count * RS_SHADOW_RAREST >= histogram->samples) levels |= 1U << level;
            }
            if (sum <= most) continue;
            most = sum;
            best.base = base;
            best.levels = levels;
        }
    return best;
}

/* The middle, along an axis, of the samples that need `level` or a finer one. */
RS_SHARED double rs_middle_of_samples(const rs_shadow_bin *bins, uint32_t level, int axis) {
    uint64_t high = 0, minus_low = 0;
    for (; level < RS_SHADOW_LEVELS; level++) {
        const uint64_t *bounds = bins[level].bounds;
        high = bounds[axis] > high ? bounds[axis] : high;
        minus_low = bounds[2 + axis] > minus_low ? bounds[2 + axis] : minus_low;
    }
    return (rs_from_sortable(high) - rs_from_sortable(minus_low)) / 2;
}

/* `bins` are those of `base`, and `side` is the cascade's width in texels. */
RS_SHARED rs_shadow_frustum rs_cascade_frustum(const rs_shadow_frustum *base,
                                               const rs_shadow_bin *bins, uint32_t level,
                                               uint32_t side) {
    rs_shadow_frustum cascade = *base;
    cascade.texel = rs_texel_at_level(base->texel, level);
    cascade.width = cascade.height = side;
    const double step = (double)side / RS_SHADOW_STEPS;
    cascade.center_x = round(rs_middle_of_samples(bins, level, 0) / cascade.texel / step) * step;
    cascade.center_y = round(rs_middle_of_samples(bins, level, 1) / cascade.texel / step) * step;
    return cascade;
}

/* All the shadow state of a run's views, in the device's memory. */
typedef struct rs_shadow_buffers {
    rs_shadow_plan *plans;           /* for each light */
    rs_shadow_light *lights;         /* [world][light] */
    rs_shadow_histogram *histograms; /* [view][light] */
    rs_shadow_slot *slots;
    rs_projection *cameras;  /* for each slot; idle unless this run draws it */
    rs_shadow_map *maps;     /* [view][light][RS_MAPS_PER_LIGHT] */
    rs_shadow_range *ranges; /* [view][light] */
} rs_shadow_buffers;

/* A light's base maps have fixed places, and the cascades in use come just before them. */
enum { RS_MAPS_PER_LIGHT = RS_SHADOW_CASCADES + RS_SHADOW_BASES };

/* `view_light` counts the lights of all views. */
RS_SHARED uint32_t rs_first_base_map(uint32_t view_light) {
    return view_light * RS_MAPS_PER_LIGHT + RS_SHADOW_CASCADES;
}

#endif
