/* The viewer's state, which belongs to the main thread. Times are those of clock_ms. */
#ifndef RASTRUM_VIEWER_VIEWER_H
#define RASTRUM_VIEWER_VIEWER_H

#include "app/viewer/controls.h"
#include "app/viewer/display/overlay.h"
#include "app/viewer/display/window.h"
#include "app/viewer/meter.h"
#include "app/viewer/model/loader.h"
#include "app/viewer/model/watch.h"
#include "app/viewer/render/render_thread.h"

typedef struct viewer {
    options opts; /* keys change them too, so that a choice outlasts a reload */
    window *window;
    window_shape shape;
    painter *painter;
    loader loader;
    overlay overlay;
    meter meter;
    bool done, failed;

    model *model; /* NULL until the first load ends; the painter owns it */
    uint64_t model_number;
    watch watch;
    path_list dropped;

    rs_environment *environment;       /* of --env, or NULL */
    rs_view settings;                  /* but for the camera and the size */
    background_value plain_background; /* of --background, for B to come back to */
    controls controls;
    uint32_t next_camera; /* of the file's */
    bool flying, turning;
    unsigned held_keys; /* a bit for each key of flight */

    moment moment;
    bool playing, scrubbing;

    picture picture;
    bool needs_frame, needs_present, needs_screenshot;
    bool provisional;    /* the last frame asked for was a draft, or lacked the overlay's details */
    uint32_t coarseness; /* for the next draft */
    double advanced_at, moved_at, shown_at, present_ms;
    double frame_due, details_due, watch_due, progress_due, notice_ends;
} viewer;

/* Opens a window and serves it until it closes. */
bool viewer_run(const options *opts);

rs_view viewer_view(const viewer *self);
double viewer_aspect(const viewer *self);
void viewer_camera_moved(viewer *self);
void viewer_save_screenshot(viewer *self); /* now, or once the scene can be posed */

/* A notice shows for a few seconds. An error shows until the next load, and is reported too. */
__attribute__((format(printf, 2, 3))) void viewer_notice(viewer *self, const char *format, ...);
void viewer_error(viewer *self, const char *message);

#endif
