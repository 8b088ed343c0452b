/* The photographs' names, made fit to be part of the name of an output. */
#ifndef RASTRUM_APP_SCENE_PHOTO_NAMES_H
#define RASTRUM_APP_SCENE_PHOTO_NAMES_H

#include "rastrum.h"

/* One for each view of a loaded list, as one block to be freed. They have no extension, slash or
 * control character, start with no dot, and differ in more than case. Reports a failure. */
char **photo_names_make(const rs_camera_list *list);

#endif
