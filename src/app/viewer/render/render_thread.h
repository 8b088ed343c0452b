/* The thread that renders, so that a slow frame never holds up the window. It is given work through
 * slots of one item each, in which a newer item replaces one that still waits. */
#ifndef RASTRUM_VIEWER_RENDER_RENDER_THREAD_H
#define RASTRUM_VIEWER_RENDER_RENDER_THREAD_H

#include "app/viewer/render/guides.h"
#include "app/viewer/render/offscreen.h"

typedef struct render_thread render_thread;

render_thread *render_thread_start(void); /* reports a failure */
/* Accepts NULL; it finishes offscreen requests first. */
void render_thread_stop(render_thread *self);

/* Hands over a model, which the caller may go on reading until it hands over another. Returns the
 * number that its frames will carry. */
uint64_t render_thread_set_model(render_thread *self, model *next);

void render_thread_draw(render_thread *self, const rs_view *view, const guides *lines,
                        uint32_t downscale);
void render_thread_request_offscreen(render_thread *self, const offscreen_request *task);

/* While the thread is idle the caller may change the model, until it next requests something. */
bool render_thread_is_idle(render_thread *self);
void render_thread_wait(render_thread *self); /* until it is */

/* Each is true if it had something new. A picture is exchanged for the caller's old one. */
bool render_thread_take_picture(render_thread *self, picture *shown, frame_stats *stats);
bool render_thread_take_offscreen(render_thread *self, offscreen_request *done);
bool render_thread_take_error(render_thread *self, rs_error *err);

#endif
