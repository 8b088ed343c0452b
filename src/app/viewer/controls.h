/* Interactive camera controls. Every step is in proportion to the view, so any scale feels the
 * same. */
#ifndef RASTRUM_VIEWER_CONTROLS_H
#define RASTRUM_VIEWER_CONTROLS_H

#include "rastrum.h"

typedef struct controls {
    rs_camera camera; /* resolved and placed */
    double axis[3];   /* the vertical, about which it turns */
    double scene_size;
} controls;

/* Orbits the eye around the target, right and up, in degrees. It stops short of the poles. */
void controls_orbit(controls *self, double right, double up);

/* Turns the view direction, in degrees, and leaves the eye where it is. */
void controls_look(controls *self, double right, double up);

/* Slides the scene across the picture, by fractions of its height at the target's distance. */
void controls_pan(controls *self, double right, double up);

/* The same by pixels, right and down, of the view that shows the camera. The target's place in the
 * picture follows the pointer; through a lens it does so for short moves. */
void controls_drag(controls *self, const rs_view *shown, double right, double down);

/* Steps of the wheel; positive is closer. */
void controls_zoom(controls *self, double steps);

/* The same towards a point of the picture, which stays where it is. It is `right` and `up` from the
 * line of sight, in fractions of the picture's height. */
void controls_zoom_at(controls *self, double steps, double right, double up);

/* Flies for `seconds` along a heading: right, up the axis, and forward. */
void controls_fly(controls *self, const double heading[3], double seconds);

/* Keeps the size of what lies at the target. */
void controls_toggle_ortho(controls *self);

/* Makes a point the target, and keeps the direction of view. The point is `right` and `up` from
 * the picture's centre, in fractions of its height, and `depth` along the view axis. */
void controls_center(controls *self, double right, double up, double depth);

/* The same for a point of the scene, whose distance from the eye stays. */
void controls_center_on(controls *self, const float point[3]);

/* Shows the whole scene from the angles of rs_camera_frame. */
void controls_frame(controls *self, const rs_scene *scene, double aspect, double azimuth,
                    double elevation);

/* The same from the present direction. */
void controls_refit(controls *self, const rs_scene *scene, double aspect);

#endif
