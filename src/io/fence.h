/* Keeps a model's references inside its folder, for rs_load_options.confine. */
#ifndef RS_IO_FENCE_H
#define RS_IO_FENCE_H

#include "base/error.h"

typedef struct rs_fence {
    size_t folder_length; /* the folder is the start of every path that is checked */
    rs_error refusal;     /* the first; it fails the load, though a reader may shrug it off */
} rs_fence;

/* Whether the way to `path` stays inside at every step, symbolic links included. The file need not
 * exist, and nothing outside is looked at. With no fence, all is allowed. */
bool rs_fence_allows(const rs_fence *fence, const char *path);

/* Records that `reference` was refused, and fails. `err` is not NULL. */
bool rs_fence_refuse(rs_fence *fence, const char *reference, rs_error *err);

static inline bool rs_fence_has_refused(const rs_fence *fence) {
    return fence && fence->refusal.status != RS_OK;
}

#endif
