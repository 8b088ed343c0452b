/* The updates that bring one page up to date with the screen. A moving picture goes as JPEG, as
 * fine as the link allows. One at rest follows as PNG, in bands small enough that new motion need
 * not wait for them. Times are those of clock_ms. */
#ifndef RASTRUM_VIEWER_WEB_STREAM_H
#define RASTRUM_VIEWER_WEB_STREAM_H

#include "app/viewer/web/congestion.h"
#include "app/viewer/web/screen.h"

typedef struct stream {
    congestion link;
    uint64_t version, picture_version; /* of the screen, as the page has it */
    uint32_t exact_rows;               /* of that picture, from the top */
    bool probed;                       /* the round trip was measured since the picture changed */
    uint32_t full_screen_toggles;      /* that were sent, or were another page's */

    uint32_t level;                   /* of the last JPEG */
    double jpeg_density, png_density; /* bytes to a pixel, lately; 0 until they are known */
    size_t overlay_bytes;             /* in the last update with a JPEG */
} stream;

typedef struct update {
    unsigned char *memory; /* the caller frees it */
    size_t size;           /* past the headroom */
} update;

/* When there is next something to send; infinity if that waits for news or an acknowledgement. */
double stream_due(const stream *self, const screen *shown);

/* Makes the update that is due, after `headroom` bytes. False if memory is exhausted. */
bool stream_next(stream *self, const screen *shown, size_t headroom, update *next);

#endif
