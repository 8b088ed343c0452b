/* Boxes and text over a picture. Places are in points, of font->scale pixels each, and whatever
 * falls outside is clipped. Colours are 0xAARRGGBB. */
#ifndef RASTRUM_VIEWER_DISPLAY_CANVAS_H
#define RASTRUM_VIEWER_DISPLAY_CANVAS_H

#include "app/viewer/display/font.h"

typedef struct canvas {
    uint32_t *pixels;          /* premultiplied */
    int width, height, stride; /* in pixels */
    const font *font;
} canvas;

void canvas_box(const canvas *self, int x, int y, int width, int height, uint32_t color);

/* One line. A character that the font lacks shows as '?'. */
__attribute__((format(printf, 5, 6))) void canvas_text(const canvas *self, int x, int y,
                                                       uint32_t color, const char *format, ...);

/* `over` on `under`, by an alpha from 0 to 255. */
static inline uint32_t blend(uint32_t under, uint32_t over, uint32_t alpha) {
    const uint32_t share = alpha + (alpha >> 7), rest = 256 - share;
    return (((over & 0xFF00FF) * share + (under & 0xFF00FF) * rest) >> 8 & 0xFF00FF) |
           ((((over >> 8 & 0xFF) | 0xFF0000) * share + (under >> 8 & 0xFF00FF) * rest) &
            0xFF00FF00);
}

#endif
