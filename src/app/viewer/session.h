/* What the viewer shows: the model, the settings, the camera and the animation time. Input changes
 * it, and frames.c draws it. It belongs to the main thread. */
#ifndef RASTRUM_VIEWER_SESSION_H
#define RASTRUM_VIEWER_SESSION_H

#include "app/scene/surroundings.h"
#include "app/viewer/controls.h"
#include "app/viewer/display/display.h"
#include "app/viewer/model/model.h"
#include "app/viewer/playback.h"

typedef struct session {
    options opts; /* keys change them too, so that a choice outlasts a reload */
    surroundings around;
    background_value plain_background; /* of --background, for the B key to return to */
    display_shape shape;

    model *model;     /* NULL until the first load ends; the render thread owns it */
    rs_view settings; /* all but the camera and the size */
    controls controls;
    uint32_t next_camera; /* index among the scene's cameras */
    bool flying, turning;
    bool shift_is_down;
    unsigned held_keys; /* a bit for each key that flies the camera */
    playback playback;

    bool needs_frame;
    double moved_at; /* when the camera or the pose last changed, by clock_ms */
} session;

/* Applies the flags to a model that has just loaded, and makes it the current one. If they do not
 * suit it, this prints why and keeps the old model. */
bool session_set_model(session *self, model *loaded);

rs_view session_view(const session *self);
double session_aspect(const session *self);
void session_camera_moved(session *self);
void session_scene_changed(session *self); /* by the program that lent it */

/* Whether the picture changes with no further input. */
bool session_is_animated(const session *self);

/* Restores the near and far planes of the flags and the scene file. Those of a model's own camera
 * suit only that camera's position. */
void session_reset_planes(session *self);

/* Whether the scene lags behind the chosen up axis or animation time. */
bool session_scene_is_stale(const session *self);

/* Applies both to the scene, which no other thread may be reading. A failure undoes the choice. */
bool session_update_scene(session *self, rs_error *err);

#endif
