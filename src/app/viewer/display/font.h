/* The overlay's letters: printable ASCII, smooth at any size. */
#ifndef RASTRUM_VIEWER_DISPLAY_FONT_H
#define RASTRUM_VIEWER_DISPLAY_FONT_H

#include <stdint.h>

enum { FONT_WIDTH = 9, FONT_HEIGHT = 18, FONT_MAX_SCALE = 4, FONT_GLYPHS = '~' - ' ' + 1 };

typedef struct font {
    int scale; /* a glyph's cell is FONT_WIDTH by FONT_HEIGHT times this */
    uint8_t coverage[FONT_GLYPHS][FONT_HEIGHT * FONT_MAX_SCALE][FONT_WIDTH * FONT_MAX_SCALE];
} font;

void font_build(font *self, int scale);

#endif
