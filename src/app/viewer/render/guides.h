/* Lines that are drawn over a finished frame: a grid, axes, the selection's box and the ruler. They
 * are no part of the scene, so they change neither its bounds nor a screenshot. */
#ifndef RASTRUM_VIEWER_RENDER_GUIDES_H
#define RASTRUM_VIEWER_RENDER_GUIDES_H

#include "app/viewer/display/picture.h"

typedef struct box {
    double low[3], high[3];
} box;

typedef struct guides {
    bool grid, axes, has_selection;
    int vertical;     /* the axis that the grid lies across */
    bool is_inverted; /* up is against that axis, as in most captures */
    box scene, selection;
    uint32_t ruler_points;
    double ruler[2][3];
    double scale; /* the picture's pixels to a point */
} guides;

double box_diagonal(const box *self);

/* The distance between the grid's lines: 1, 2 or 5 times a power of ten. */
double guides_grid_step(const box *scene);

/* The scene hides the grid and the axes, so they need the frame's depth. */
static inline bool guides_need_depth(const guides *self) {
    return self->grid || self->axes;
}

/* Through a lens, only the axes in the corner are drawn. */
void guides_draw(const guides *self, const rs_view *view, const float *depth, picture *onto);

/* The point of the scene at a pixel's centre and a depth along the view axis, through a pinhole. */
bool unproject(const rs_view *view, uint32_t x, uint32_t y, double depth, double point[3],
               rs_error *err);

#endif
