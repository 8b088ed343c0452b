/* The cameras of a run: one, a turntable, or those of a file. Failures are reported. */
#ifndef RASTRUM_APP_SCENE_CAMERAS_H
#define RASTRUM_APP_SCENE_CAMERAS_H

#include "app/cli/options.h"

bool has_many_views(const options *opts);

/* Reads --views, and applies the flags to it. Without that flag the list is zero. Either way, it is
 * released with rs_camera_list_free. */
bool cameras_read(const options *opts, rs_camera_list *from_file);

/* The cameras for a resolved view, which takes the file's size, if that has one. `list` is released
 * with cameras_release, whether this succeeds or not. */
bool cameras_choose(const options *opts, const rs_camera_list *from_file, rs_view *view,
                    rs_camera_list *list);
void cameras_release(rs_camera_list *list, const rs_camera_list *from_file);

#endif
