/* Fills the overlay's pixels with the triangles and glyphs that the widgets are made of. */
#ifndef RASTRUM_VIEWER_GUI_PAINT_H
#define RASTRUM_VIEWER_GUI_PAINT_H

#include <stddef.h>
#include <stdint.h>

typedef struct paint_target {
    uint32_t *pixels; /* 0xAARRGGBB, premultiplied */
    size_t stride;
    int left, top, right, bottom; /* nothing is painted outside */
} paint_target;

/* One byte of alpha to a pixel. */
typedef struct paint_mask {
    const uint8_t *alpha;
    int width, height, stride;
} paint_mask;

/* The layout of ImDrawVert. Colours are 0xAABBGGRR, with straight alpha. */
typedef struct paint_vertex {
    float x, y, u, v;
    uint32_t color;
} paint_vertex;

/* Only upright rectangles, which every glyph is, read the atlas. Only alpha is interpolated. */
void paint_triangles(const paint_target *target, const paint_mask *atlas,
                     const paint_vertex *vertices, const uint16_t *indices, size_t index_count);

void paint_glyph(const paint_target *target, const paint_mask *glyph, int x, int y, uint32_t color);

#endif
