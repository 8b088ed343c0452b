/* PlayCanvas's SOG: a meta.json, and images in which splat i is pixel i. */
#ifndef RS_IO_SPLATS_SOG_H
#define RS_IO_SPLATS_SOG_H

#include <jansson.h>

#include "base/file.h"

typedef enum rs_sog_image {
    RS_SOG_MEANS_LOW,
    RS_SOG_MEANS_HIGH,
    RS_SOG_SCALES,
    RS_SOG_ROTATIONS,
    RS_SOG_COLORS,
    RS_SOG_PALETTE, /* these two hold the higher harmonics, if there are any */
    RS_SOG_LABELS,
    RS_SOG_IMAGES
} rs_sog_image;

/* What meta.json says, in the same terms for every version. */
typedef struct rs_sog_meta {
    uint32_t version, count, image_count;
    bool antialiased, flat;
    const char *files[RS_SOG_IMAGES]; /* they point into the JSON */
    double low[3], high[3];           /* of the positions' logarithms */
    /* What each byte stands for: deviations, coefficients and opacity. */
    float scales[3][256], colors[3][256], opacities[256], harmonics[256];
} rs_sog_meta;

bool rs_sog_read_meta(json_t *json, rs_sog_meta *meta, rs_error *err);

#endif
