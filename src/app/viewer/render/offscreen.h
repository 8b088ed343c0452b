/* Frames that are drawn for something other than the window. */
#ifndef RASTRUM_VIEWER_RENDER_OFFSCREEN_H
#define RASTRUM_VIEWER_RENDER_OFFSCREEN_H

#include "app/viewer/model/model.h"

typedef enum errand_kind { ERRAND_SCREENSHOT, ERRAND_PICK, ERRAND_KINDS } errand_kind;

typedef struct errand {
    errand_kind kind;
    rs_view view;
    uint32_t x, y; /* the pixel to pick */

    bool ok;
    rs_error outcome; /* its message is for the user, after success too */
    double depth;     /* of what was picked, or 0 */
} errand;

void errand_run(errand *self, const model *shown);

#endif
