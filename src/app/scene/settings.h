/* The view of a frame: what the scene file asks for, overridden by the flags. */
#ifndef RASTRUM_APP_SCENE_SETTINGS_H
#define RASTRUM_APP_SCENE_SETTINGS_H

#include "app/scene/moment.h"
#include "app/scene/surroundings.h"

enum { WINDOW_WIDTH = 1280, WINDOW_HEIGHT = 720 };

/* Reports flags that could make no view of any scene. */
bool settings_check(const options *opts);

/* Makes a resolved view, or reports why not. It points into `around`. The
 * scene is at rest, before and after; framing takes in all of the animation of `start`. */
bool settings_to_view(const options *opts, rs_scene *scene, moment start,
                      const surroundings *around, rs_view *view);

/* The same for a window, which is 1280x720 unless a flag or the scene file says otherwise. Its
 * animation can change, so its ground is not held yet. */
bool settings_to_window_view(const options *opts, rs_scene *scene, moment start,
                             const surroundings *around, rs_view *view);

/* Puts a ground that follows the scene under the whole animation, or it would jump when the model
 * does. That leaves the scene at rest. Reports a failure. */
bool settings_hold_ground(rs_scene *scene, moment start, rs_view *view);

/* Applies the flags again, all but those of the camera. */
void settings_override_look(const options *opts, const surroundings *around, rs_view *view);

/* Takes the view's camera to where the scene's current pose has the one that --camera names. */
bool settings_follow_camera(const options *opts, const rs_scene *scene, rs_view *view);

/* A number is an index where there is such a camera, and otherwise a name. Reports a failure. */
bool settings_find_camera(const rs_scene *scene, const char *wanted, uint32_t *index);

#endif
