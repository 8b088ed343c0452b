/* What a scene is made of, in words. */
#ifndef RASTRUM_APP_SCENE_PRIMITIVES_H
#define RASTRUM_APP_SCENE_PRIMITIVES_H

#include "rastrum.h"

enum { PRIMITIVES_TEXT_SIZE = 128 };

/* Such as "12 triangles, 300 points": the kinds that it has, or else "0 triangles". */
const char *describe_primitives(const rs_scene_info *scene, char text[PRIMITIVES_TEXT_SIZE]);

/* "triangle", "line", "point" or "splat"; "primitive" if the counts leave a choice. */
const char *primitive_name(const rs_scene_info *scene, const rs_instance_info *instance);

#endif
