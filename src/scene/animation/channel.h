/* What a reader checks of a channel before the rig may have it. */
#ifndef RS_SCENE_ANIMATION_CHANNEL_H
#define RS_SCENE_ANIMATION_CHANNEL_H

#include "scene/animation/rig.h"

/* How many `values` it has. */
uint64_t rs_channel_numbers(const rs_channel *channel);

/* Whether it has keys, and they are as rs_channel requires. */
bool rs_channel_is_sound(const rs_channel *channel);

#endif
