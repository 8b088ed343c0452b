/* The thread that renders, so that a slow frame never holds up the window. It is given work through
 * slots of one item each, in which a newer item replaces one that still waits. */
#ifndef RASTRUM_VIEWER_RENDER_RENDER_THREAD_H
#define RASTRUM_VIEWER_RENDER_RENDER_THREAD_H

#include "app/viewer/display/picture.h"
#include "app/viewer/render/offscreen.h"

typedef struct painter painter;

painter *painter_start(void);     /* reports a failure */
void painter_stop(painter *self); /* accepts NULL; it finishes errands first */

/* Hands over a model, which the caller may go on reading until it hands over another. Returns the
 * number that its frames will carry. */
uint64_t painter_set_model(painter *self, model *next);

void painter_draw(painter *self, const rs_view *view, uint32_t coarseness);
void painter_send(painter *self, const errand *task);

/* Then the caller may change the model, until it asks for something. */
bool painter_is_idle(painter *self);

/* Each is true if it had something new. A picture is exchanged for the caller's old one. */
bool painter_take_picture(painter *self, picture *shown, frame_facts *facts);
bool painter_take_errand(painter *self, errand *done);
bool painter_take_error(painter *self, rs_error *err);

#endif
