/* Rectangles of integers. */
#ifndef RS_CORE_RECT_H
#define RS_CORE_RECT_H

#include "kernels/core/shared.h"

typedef struct rs_rect {
    int32_t left, top, right, bottom; /* the last two are excluded */
} rs_rect;

RS_SHARED rs_rect rs_rect_overlap(rs_rect a, rs_rect b) {
    const rs_rect both = {rs_imax(a.left, b.left), rs_imax(a.top, b.top), rs_imin(a.right, b.right),
                          rs_imin(a.bottom, b.bottom)};
    return both;
}

RS_SHARED rs_rect rs_rect_within(rs_rect rect, int32_t width, int32_t height) {
    const rs_rect whole = {0, 0, width, height};
    return rs_rect_overlap(rect, whole);
}

RS_SHARED rs_rect rs_rect_moved(rs_rect rect, int32_t dx, int32_t dy) {
    const rs_rect moved = {rect.left + dx, rect.top + dy, rect.right + dx, rect.bottom + dy};
    return moved;
}

RS_SHARED bool rs_rect_is_empty(rs_rect rect) {
    return rect.left >= rect.right || rect.top >= rect.bottom;
}

RS_SHARED int64_t rs_rect_area(rs_rect rect) {
    return (int64_t)(rect.right - rect.left) * (rect.bottom - rect.top);
}

RS_SHARED rs_rect rs_rect_around(const int32_t x[3], const int32_t y[3]) {
    const rs_rect box = {rs_imin(rs_imin(x[0], x[1]), x[2]), rs_imin(rs_imin(y[0], y[1]), y[2]),
                         rs_imax(rs_imax(x[0], x[1]), x[2]), rs_imax(rs_imax(y[0], y[1]), y[2])};
    return box;
}

#endif
