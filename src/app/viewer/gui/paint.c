#include "app/viewer/gui/paint.h"

#include <math.h>
#include <stdbool.h>
#include <sys/param.h>

#include "app/viewer/display/picture.h"

enum { SUBPIXELS = 256 };
static const float FARTHEST = 1 << 20; /* pixels; it keeps edge functions within 64 bits */

static uint32_t opaque_of(uint32_t color) {
    return 0xFF000000 | (color & 0xFF00) | (color >> 16 & 0xFF) | (color << 16 & 0xFF0000);
}

static void lay_over(uint32_t *pixel, uint32_t opaque, uint32_t alpha) {
    const uint32_t covered = alpha + (*pixel >> 24) * (255 - alpha) / 255;
    *pixel = covered << 24 | picture_blend(*pixel, opaque, alpha);
}

/* The first pixel whose centre is at or past `edge`, within a range. */
static int first_pixel(float edge, int low, int high) {
    return (int)fmaxf((float)low, fminf((float)high, ceilf(edge - 0.5F)));
}

/* From its top-left to its bottom-right corner. */
static void paint_rectangle(const paint_target *target, const paint_mask *atlas,
                            const paint_vertex *a, const paint_vertex *c) {
    const int left = first_pixel(a->x, target->left, target->right),
              right = first_pixel(c->x, target->left, target->right),
              top = first_pixel(a->y, target->top, target->bottom),
              bottom = first_pixel(c->y, target->top, target->bottom);
    const uint32_t opaque = opaque_of(a->color), alpha = a->color >> 24;
    const float du = (c->u - a->u) / (c->x - a->x), dv = (c->v - a->v) / (c->y - a->y);
    for (int y = top; y < bottom; y++) {
        uint32_t *row = target->pixels + (size_t)y * target->stride;
        if (du == 0 && alpha == 255) {
            for (int x = left; x < right; x++) row[x] = opaque;
            continue;
        }
        const float v = (a->v + dv * ((float)y + 0.5F - a->y)) * (float)atlas->height;
        const uint8_t *texels =
            atlas->alpha + (size_t)MIN((int)v, atlas->height - 1) * atlas->stride;
        for (int x = left; x < right; x++) {
            const float u = (a->u + du * ((float)x + 0.5F - a->x)) * (float)atlas->width;
            lay_over(&row[x], opaque, alpha * texels[MIN((int)u, atlas->width - 1)] / 255);
        }
    }
}

static bool is_rectangle(const paint_vertex *vertices, const uint16_t index[6]) {
    const paint_vertex *a = &vertices[index[0]], *b = &vertices[index[1]], *c = &vertices[index[2]],
                       *d = &vertices[index[5]];
    return index[3] == index[0] && index[4] == index[2] && a->y == b->y && b->x == c->x &&
           c->y == d->y && d->x == a->x && a->x < c->x && a->y < c->y && a->color == b->color &&
           a->color == c->color && a->color == d->color;
}

/* An edge function: per_x * x + per_y * y + at_zero, at the centre of pixel (x, y). */
typedef struct edge {
    int64_t per_x, per_y, at_zero;
} edge;

static int64_t snap(float coordinate) {
    return lrintf(fmaxf(-FARTHEST, fminf(FARTHEST, coordinate)) * SUBPIXELS);
}

static edge edge_between(const paint_vertex *from, const paint_vertex *to) {
    const int64_t x = snap(from->x), y = snap(from->y), dx = snap(to->x) - x, dy = snap(to->y) - y;
    return (edge){-dy * SUBPIXELS, dx * SUBPIXELS,
                  dx * (SUBPIXELS / 2 - y) - dy * (SUBPIXELS / 2 - x)};
}

static int64_t floor_divide(int64_t a, int64_t positive) {
    return a / positive - (a % positive < 0);
}

/* Narrows a row's span to the inside of an edge, by the top-left rule. */
static void narrow_span(edge side, int y, int64_t *left, int64_t *right) {
    const bool top_left = side.per_x > 0 || (side.per_x == 0 && side.per_y > 0);
    const int64_t at_row = side.per_y * y + side.at_zero - !top_left;
    if (side.per_x > 0)
        *left = MAX(*left, -floor_divide(at_row, side.per_x));
    else if (side.per_x < 0)
        *right = MIN(*right, floor_divide(at_row, -side.per_x) + 1);
    else if (at_row < 0)
        *right = 0;
}

static void paint_triangle(const paint_target *target, const paint_vertex *const corner[3]) {
    edge edges[3]; /* each opposite its corner */
    for (int i = 0; i < 3; i++) edges[i] = edge_between(corner[(i + 1) % 3], corner[(i + 2) % 3]);
    const int64_t area = edges[0].at_zero + edges[1].at_zero + edges[2].at_zero;
    if (area == 0) return;
    double per_x = 0, per_y = 0, at_zero = 0.5; /* of alpha */
    for (int i = 0; i < 3; i++) {
        const double weight = (corner[i]->color >> 24) / (double)area;
        per_x += weight * (double)edges[i].per_x;
        per_y += weight * (double)edges[i].per_y;
        at_zero += weight * (double)edges[i].at_zero;
        if (area < 0) edges[i] = (edge){-edges[i].per_x, -edges[i].per_y, -edges[i].at_zero};
    }
    const float low = fminf(corner[0]->y, fminf(corner[1]->y, corner[2]->y)),
                high = fmaxf(corner[0]->y, fmaxf(corner[1]->y, corner[2]->y));
    const int bottom = first_pixel(high + 1, target->top, target->bottom);
    const uint32_t opaque = opaque_of(corner[0]->color);
    for (int y = first_pixel(low - 1, target->top, target->bottom); y < bottom; y++) {
        int64_t left = target->left, right = target->right;
        for (int i = 0; i < 3; i++) narrow_span(edges[i], y, &left, &right);
        for (int64_t x = left; x < right; x++) {
            const double alpha = per_x * (double)x + per_y * y + at_zero;
            lay_over(&target->pixels[(size_t)y * target->stride + (size_t)x], opaque,
                     (uint32_t)MAX(0, MIN(255, alpha)));
        }
    }
}

void paint_triangles(const paint_target *target, const paint_mask *atlas,
                     const paint_vertex *vertices, const uint16_t *indices, size_t index_count) {
    for (size_t i = 0; i < index_count; i += 3) {
        const paint_vertex *const corners[3] = {&vertices[indices[i]], &vertices[indices[i + 1]],
                                                &vertices[indices[i + 2]]};
        if (i + 6 <= index_count && is_rectangle(vertices, &indices[i])) {
            paint_rectangle(target, atlas, corners[0], corners[2]);
            i += 3;
        } else {
            paint_triangle(target, corners);
        }
    }
}

void paint_glyph(const paint_target *target, const paint_mask *glyph, int x, int y,
                 uint32_t color) {
    for (int row = MAX(y, target->top); row < MIN(y + glyph->height, target->bottom); row++) {
        const uint8_t *alpha = glyph->alpha + (ptrdiff_t)(row - y) * glyph->stride;
        for (int i = MAX(x, target->left); i < MIN(x + glyph->width, target->right); i++)
            lay_over(&target->pixels[(size_t)row * target->stride + (size_t)i], opaque_of(color),
                     (color >> 24) * alpha[i - x] / 255);
    }
}
