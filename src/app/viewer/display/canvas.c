#include "app/viewer/display/canvas.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/param.h>

typedef struct area {
    int left, top, right, bottom;
} area;

static area clip(const canvas *self, int x, int y, int width, int height) {
    const int scale = self->font->scale;
    return (area){MAX(x * scale, 0), MAX(y * scale, 0), MIN((x + width) * scale, self->width),
                  MIN((y + height) * scale, self->height)};
}

void canvas_box(const canvas *self, int x, int y, int width, int height, uint32_t color) {
    const area box = clip(self, x, y, width, height);
    for (int row = box.top; row < box.bottom; row++) {
        uint32_t *pixels = self->pixels + (size_t)row * self->stride;
        for (int i = box.left; i < box.right; i++) pixels[i] = blend(pixels[i], color, color >> 24);
    }
}

static void draw_glyph(const canvas *self, int x, int y, uint32_t color, int glyph) {
    const area cell = clip(self, x, y, FONT_WIDTH, FONT_HEIGHT);
    const int scale = self->font->scale;
    for (int row = cell.top; row < cell.bottom; row++) {
        uint32_t *pixels = self->pixels + (size_t)row * self->stride;
        const uint8_t *coverage = self->font->coverage[glyph][row - y * scale];
        for (int i = cell.left; i < cell.right; i++)
            pixels[i] = blend(pixels[i], color, coverage[i - x * scale]);
    }
}

void canvas_text(const canvas *self, int x, int y, uint32_t color, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if ((*c & 0xC0) == 0x80) continue; /* the rest of a UTF-8 character */
        if (*c != ' ') draw_glyph(self, x, y, color, (*c > ' ' && *c <= '~' ? *c : '?') - ' ');
        x += FONT_WIDTH;
    }
}
