/* Rectangles of a picture as JPEG or PNG files, in parallel. */
#ifndef RASTRUM_VIEWER_WEB_ENCODE_H
#define RASTRUM_VIEWER_WEB_ENCODE_H

#include "app/viewer/display/display.h"

typedef enum part_kind {
    PART_JPEG,
    PART_PNG,
    PART_OVERLAY, /* a PNG with alpha, of premultiplied pixels */
} part_kind;

typedef struct part {
    part_kind kind;
    const picture *source;
    rectangle place;    /* in the source as it is when scaled down */
    uint32_t downscale; /* each pixel is the mean of a square this wide */
    int quality;        /* of a JPEG */

    char *data; /* the caller frees it, after a failure too */
    size_t size;
    bool ok;
} part;

uint32_t encode_thread_count(void);

/* False if memory is exhausted. */
bool encode_parts(part *parts, uint32_t count);

#endif
