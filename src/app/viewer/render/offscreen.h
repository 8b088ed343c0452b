/* Offscreen requests: frames that are drawn for a screenshot or a pick, and not for the window. */
#ifndef RASTRUM_VIEWER_RENDER_OFFSCREEN_H
#define RASTRUM_VIEWER_RENDER_OFFSCREEN_H

#include "app/viewer/model/model.h"

typedef enum offscreen_kind {
    OFFSCREEN_SCREENSHOT,
    OFFSCREEN_PICK,
    OFFSCREEN_KINDS
} offscreen_kind;

typedef struct pick_hit {
    bool found;
    uint32_t instance, triangle;
    double point[3];
} pick_hit;

typedef struct offscreen_request {
    offscreen_kind kind;
    rs_view view;
    uint32_t x, y; /* the pixel to pick */
    bool centers;  /* the camera is to go there */

    uint64_t model_number; /* that it ran on */
    bool ok;
    pick_hit hit;
    rs_error outcome;  /* its message is for the user, after success too */
    double depth;      /* of what was picked, or 0 */
    float position[3]; /* of it, if the view has that output */
} offscreen_request;

void offscreen_run(offscreen_request *self, const model *shown);

#endif
