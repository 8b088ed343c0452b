/* What the pages should show, with a record of what has changed. It belongs to the server's thread.
 * A version is the value of `version` when that thing last changed. */
#ifndef RASTRUM_VIEWER_WEB_SCREEN_H
#define RASTRUM_VIEWER_WEB_SCREEN_H

#include "app/viewer/web/mailbox.h"

enum { OVERLAY_TILE = 128 };

typedef struct screen {
    picture picture, overlay;
    page_state state;
    uint64_t version, picture_version, overlay_size_version;
    double picture_changed_at; /* by clock_ms */
    uint32_t tile_columns, tile_rows;
    uint64_t *tile_versions; /* 0 for one that has been clear since the overlay took its size */
    posted_frame spare;
} screen;

/* Takes what the viewer has posted. False if nothing differs. */
bool screen_update(screen *self, mailbox *mail);

rectangle screen_tile(const screen *self, uint32_t column, uint32_t row);
void screen_free(screen *self);

#endif
