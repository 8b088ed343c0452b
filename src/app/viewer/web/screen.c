#include "app/viewer/web/screen.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "app/util/clock.h"

static bool same_size(const picture *a, const picture *b) {
    return a->width == b->width && a->height == b->height;
}

static void swap_pictures(picture *a, picture *b) {
    const picture first = *a;
    *a = *b;
    *b = first;
}

static bool update_picture(screen *self, picture *next) {
    const size_t bytes = sizeof *next->pixels * next->width * next->height;
    if (same_size(next, &self->picture) &&
        (!bytes || memcmp(next->pixels, self->picture.pixels, bytes) == 0))
        return false;
    swap_pictures(next, &self->picture);
    self->picture_version = self->version + 1;
    self->picture_changed_at = clock_ms();
    return true;
}

rectangle screen_tile(const screen *self, uint32_t column, uint32_t row) {
    const uint32_t x = column * OVERLAY_TILE, y = row * OVERLAY_TILE;
    return (rectangle){x, y, MIN(OVERLAY_TILE, self->overlay.width - x),
                       MIN(OVERLAY_TILE, self->overlay.height - y)};
}

/* With no `old`, it is compared with a clear one. */
static bool tile_differs(const picture *now, const picture *old, rectangle tile) {
    static const uint32_t clear[OVERLAY_TILE];
    for (uint32_t y = tile.y; y < tile.y + tile.height; y++) {
        const size_t start = (size_t)y * now->width + tile.x;
        if (memcmp(now->pixels + start, old ? old->pixels + start : clear,
                   tile.width * sizeof *clear) != 0)
            return true;
    }
    return false;
}

static void reset_tiles(screen *self) {
    self->tile_columns = howmany(self->overlay.width, OVERLAY_TILE);
    self->tile_rows = howmany(self->overlay.height, OVERLAY_TILE);
    free(self->tile_versions);
    self->tile_versions =
        calloc((size_t)self->tile_columns * self->tile_rows + 1, sizeof(uint64_t));
    if (!self->tile_versions) /* the next overlay then has another size, and tries again */
        self->overlay.width = self->overlay.height = self->tile_columns = self->tile_rows = 0;
    self->overlay_size_version = self->version + 1;
}

static bool update_overlay(screen *self, picture *next) {
    swap_pictures(next, &self->overlay);
    const picture *old = same_size(next, &self->overlay) ? next : NULL;
    if (!old) reset_tiles(self);
    bool changed = !old;
    for (uint32_t row = 0; row < self->tile_rows; row++)
        for (uint32_t column = 0; column < self->tile_columns; column++) {
            if (!tile_differs(&self->overlay, old, screen_tile(self, column, row))) continue;
            self->tile_versions[row * self->tile_columns + column] = self->version + 1;
            changed = true;
        }
    return changed;
}

bool screen_update(screen *self, mailbox *mail) {
    posted_frame *next = &self->spare;
    mailbox_take_frame(mail, next);
    bool changed = memcmp(&next->state, &self->state, sizeof self->state) != 0;
    self->state = next->state;
    if (next->has_picture) changed |= update_picture(self, &next->picture);
    if (next->has_overlay) changed |= update_overlay(self, &next->overlay);
    self->version += changed;
    return changed;
}

void screen_free(screen *self) {
    free(self->picture.pixels);
    free(self->overlay.pixels);
    free(self->spare.picture.pixels);
    free(self->spare.overlay.pixels);
    free(self->tile_versions);
}
