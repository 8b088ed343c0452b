/* Asks the render thread for frames of a session, and shows them. Times are those of clock_ms. */
#ifndef RASTRUM_VIEWER_FRAMES_H
#define RASTRUM_VIEWER_FRAMES_H

#include "app/viewer/display/overlay.h"
#include "app/viewer/frame_log.h"
#include "app/viewer/render/render_thread.h"
#include "app/viewer/session.h"

typedef struct frames {
    display *display; /* not owned */
    overlay *overlay; /* not owned */
    render_thread *render_thread;
    uint64_t model_number;
    picture picture;
    const layer *layer; /* not owned; the panels, drawn */
    panel drawn_for;    /* which was open when the last frame was asked for */
    frame_log frame_log;
    bool done, failed; /* --frames is reached, or the viewer cannot go on */

    bool uses_drafts; /* lowers the resolution while the camera moves */
    bool provisional; /* the last frame asked for was a draft, or lacked the overlay's details */
    bool needs_screenshot;
    uint32_t downscale; /* for the next draft */
    double shown_at, present_ms, frame_due, details_due;
} frames;

/* Returns when to call it again, if no event comes before. */
double frames_update(frames *self, session *shown);

void frames_save_screenshot(frames *self, session *shown); /* now, or once the scene is posed */

void frames_free(frames *self);

#endif
