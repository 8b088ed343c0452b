/* Arrays for which a GPU has no room. They stay in page-locked host memory, and kernels read from
 * there, over the bus, only the clusters that survive culling and the vertices that show. */
#ifndef RS_RENDER_SCENE_STREAMING_H
#define RS_RENDER_SCENE_STREAMING_H

#include "render/arena.h"

typedef struct rs_streamed_arrays {
    RS_LIST(void *) blocks;
    uint64_t bytes;
} rs_streamed_arrays;

/* How many of `wanted` more bytes can go to the device, beside the `held` that the scene has
 * there, and still leave room for frames. */
bool rs_room_on_device(const rs_allocator *allocator, uint64_t held, uint64_t wanted,
                       uint64_t *room, rs_error *err);

/* As rs_arena_fit, for an empty arena. The memory lasts until rs_streamed_arrays_release. */
bool rs_streamed_arrays_fit(rs_streamed_arrays *self, rs_arena *arena, rs_device *device,
                            rs_error *err);
void rs_streamed_arrays_release(rs_streamed_arrays *self, rs_device *device);

#endif
