/* Cameras: their defaults, checks and axes. */
#ifndef RS_SCENE_CAMERA_H
#define RS_SCENE_CAMERA_H

#include "kernels/core/axes.h"
#include "scene/bounds.h"

/* Fills in the fixed defaults and checks every field. */
bool rs_camera_resolve(rs_camera *camera, rs_error *err);

/* The same on a copy, for a caller's camera that must have a place. */
bool rs_camera_resolve_placed(const rs_camera *camera, rs_camera *resolved, rs_error *err);

/* Widens a resolved camera until an image of this size shows all that its `min_aspect` asks. */
void rs_camera_fit(rs_camera *camera, uint32_t width, uint32_t height);

/* Of a resolved camera, in an image of this size. */
struct rs_view_volume rs_camera_volume(const rs_camera *camera, uint32_t width, uint32_t height);

/* Its `environment_up`, or the default for that, as a unit vector. */
rs_dvec3 rs_camera_environment_up(const rs_camera *camera);

/* Rotates a vector by the shortest rotation from +Y to `up`. An `up` of zero is +Y. */
rs_dvec3 rs_turn_upright(rs_dvec3 v, rs_dvec3 up);

/* Whether the camera has an explicit position. One that has none frames the scene. */
bool rs_camera_is_placed(const rs_camera *camera);

/* Chooses an `up` for a placed camera that has none, or that looks along it. */
void rs_camera_settle_up(rs_camera *camera);

/* Sets the eye, target and up to those of a node. If that is scaled to nothing, the result is false
 * and the camera faces as an unturned one does. */
bool rs_camera_mount(rs_camera *camera, const rs_transform *node);

/* For a camera that is to frame the scene: an `up` of zero becomes that of its splats. */
void rs_camera_choose_up(rs_camera *camera, const rs_scene *scene);

/* rs_camera_frame for given bounds, from the default side. */
void rs_camera_frame_box(rs_camera *camera, rs_box box, double aspect);

/* From a target to its eye, by the angles of rs_camera_frame. An `up` of zero is +Y. */
rs_dvec3 rs_orbit_direction(double azimuth, double elevation, const double up[3]);

/* The axes of a placed and resolved camera. */
rs_camera_axes rs_camera_axes_of(const rs_camera *camera);

#endif
