/* Changes of the session that both keys and panels make. They need a model. */
#ifndef RASTRUM_VIEWER_ACTIONS_H
#define RASTRUM_VIEWER_ACTIONS_H

#include "app/viewer/display/overlay.h"
#include "app/viewer/session.h"

void action_frame_scene(session *self);
void action_frame_from(session *self, double azimuth, double elevation);
void action_frame_part(session *self, part node);
void action_toggle_ortho(session *self);

/* Returns the camera's name, or NULL if the scene has no such camera. */
const char *action_take_camera(session *self, uint32_t index);

bool shows_shadows(const session *self); /* of lights, or of the environment */
void action_set_shadows(session *self, bool on);

/* In the order in which B goes through them. */
typedef enum background_choice {
    BACKGROUND_PLAIN,
    BACKGROUND_ENVIRONMENT,
    BACKGROUND_TRANSPARENT,
    BACKGROUND_CHOICES
} background_choice;

background_choice current_background(const session *self);
const char *background_name(const session *self, background_choice choice);
void action_set_background(session *self, background_choice choice);

void action_toggle_ruler(session *self);

/* Selects what a pick found, and moves the ruler or the camera to it. */
void action_take_pick(session *self, overlay *text, const offscreen_request *done);

#endif
