/* Growing an axis-aligned bounding box. */
#ifndef RS_SCENE_BOX_H
#define RS_SCENE_BOX_H

#include "scene/transform.h"

#define RS_EMPTY_BOX rs_empty_box()

#endif
