#include "app/viewer/display/picture.h"

#include <stdlib.h>

enum { SQUARE = 16, DARK_SQUARE = 0x505050, LIGHT_SQUARE = 0x707070 };

static void swap_red_and_blue(uint32_t *restrict to, const uint32_t *restrict from, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = (from[i] & 0xFF00FF00) | (from[i] >> 16 & 0xFF) | (from[i] << 16 & 0xFF0000);
}

static void lay_on_chequerboard(picture *self, uint32_t scale) {
    uint32_t *pixel = self->pixels;
    for (uint32_t y = 0; y < self->height; y++)
        for (uint32_t x = 0; x < self->width; x++, pixel++)
            *pixel =
                picture_blend(((x * scale) ^ (y * scale)) & SQUARE ? LIGHT_SQUARE : DARK_SQUARE,
                              *pixel, *pixel >> 24);
}

bool picture_fill(picture *self, const rs_buffer *rgba, bool transparent, uint32_t downscale) {
    if (rgba->bytes > self->capacity) {
        free(self->pixels);
        *self = (picture){.pixels = malloc(rgba->bytes)};
        if (!self->pixels) return false;
        self->capacity = rgba->bytes;
    }
    self->width = rgba->width;
    self->height = rgba->height;
    swap_red_and_blue(self->pixels, rgba->data, (size_t)self->width * self->height);
    if (transparent) lay_on_chequerboard(self, downscale ? downscale : 1);
    return true;
}
