/* What the viewer shows: the model, the settings, the camera and the animation time. Input changes
 * it, and frames.c draws it. It belongs to the main thread. */
#ifndef RASTRUM_VIEWER_SESSION_H
#define RASTRUM_VIEWER_SESSION_H

#include "app/scene/surroundings.h"
#include "app/viewer/controls.h"
#include "app/viewer/display/display.h"
#include "app/viewer/model/parts.h"
#include "app/viewer/playback.h"
#include "app/viewer/render/guides.h"
#include "app/viewer/render/offscreen.h"

/* The ground under a whole animation. */
typedef struct held_ground {
    bool is_current; /* for the scene as it stands and shows */
    uint32_t animation;
    double up[3];
    double height; /* NAN if it could not be found */
} held_ground;

typedef struct session {
    options opts; /* keys change them too, so that a choice outlasts a reload */
    surroundings around;
    background_value plain_background; /* of --background, for the B key to return to */
    const char *environment_path;      /* likewise, of --env */
    bool environment_casts;            /* likewise, for the L key, --env-shadows */
    display_shape shape;
    rectangle area; /* of the picture: what the panels leave of the display, from its top left */
    double scale;   /* pixels to a point of the panels and guides */

    model *model;       /* NULL until the first load ends; the render thread owns it */
    rs_view settings;   /* all but the camera and the size */
    rs_scene_info info; /* of the model as loaded; it takes too long to ask for in every frame */
    controls controls;
    uint32_t next_camera; /* index among the scene's cameras */
    bool flying, turning;
    bool shift_is_down;
    unsigned held_keys; /* a bit for each key that flies the camera */
    double dragged;     /* pixels, since the button went down */
    playback playback;
    held_ground ground;

    parts parts;
    part selected;
    pick_hit hit;      /* found only if the selection came from a pick */
    bool reveals_hit;  /* the tree has yet to scroll to it */
    bool box_is_stale; /* the selection's, in `guides` */
    bool measuring;
    guides guides;

    bool needs_frame;
    double moved_at; /* when the camera or the pose last changed, by clock_ms */
} session;

/* Applies the flags to a model that has just loaded, and makes it the current one. If they do not
 * suit it, this prints why and keeps the old model. */
bool session_set_model(session *self, model *loaded);

void session_free(session *self);

/* Beside a panel, the view widens to keep all that the whole display would show. */
rs_view session_view(const session *self);
void session_set_area(session *self, rectangle area);
double session_aspect(const session *self); /* of the display */

/* A pixel of the picture, as a fraction of the height that the camera's field of view spans. */
double session_height_per_pixel(const session *self);

/* Makes the settings follow `opts`, after a change of it. */
void session_apply_flags(session *self);

void session_select(session *self, part node);
const box *session_selection_box(session *self); /* NULL without one, or during an animation */
double session_ruler_length(const session *self);

void session_camera_moved(session *self);
void session_scene_changed(session *self); /* by the program that lent it */

/* Whether the picture changes with no further input. */
bool session_is_animated(const session *self);

/* Restores the near and far planes of the flags and the scene file. Those of a model's own camera
 * suit only that camera's position. */
void session_reset_planes(session *self);

/* Whether the scene lags behind the chosen up axis, animation time, hidden parts or ground. */
bool session_scene_is_stale(const session *self);

/* Applies them to the scene, which no other thread may be reading. A failure undoes the choice. */
bool session_update_scene(session *self, rs_error *err);

#endif
