/* The back end's copy of an array that the caller can edit between frames. */
#ifndef RS_RENDER_SCENE_VERSIONED_BUFFER_H
#define RS_RENDER_SCENE_VERSIONED_BUFFER_H

#include "render/arena.h"

/* It starts zeroed, and ends with the release of its arena. */
typedef struct rs_versioned_buffer {
    rs_arena arena;
    uint64_t revision; /* that it holds; 0 is none */
    uint64_t captures; /* that the device had made when it was written */
} rs_versioned_buffer;

/* The write lands between frames. The buffer moves only if it must grow, or if a captured frame may
 * read it: replays then keep the old contents. */
bool rs_versioned_buffer_write(rs_versioned_buffer *self, rs_allocator *allocator,
                               uint64_t revision, const void *items, size_t count, size_t item_size,
                               rs_error *err);

#endif
