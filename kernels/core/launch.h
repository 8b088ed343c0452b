/* How each kernel is launched. All take one argument: the rs_frame, by value. */
#ifndef RS_CORE_LAUNCH_H
#define RS_CORE_LAUNCH_H

#include "kernels/core/frame.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rs_launch {
    const void *kernel;
    uint32_t threads;
    /* All zero for a kernel that drains a queue, whose length only the device knows. It gets as
     * many blocks as the device runs at once. */
    uint32_t blocks[3];
} rs_launch;

rs_launch rs_begin_launch(const rs_frame *frame);
rs_launch rs_groups_launch(void);
rs_launch rs_cull_launch(rs_render_pass pass);
rs_launch rs_hiz_launch(const rs_frame *frame);
rs_launch rs_clusters_launch(const rs_frame *frame, rs_render_pass pass);
rs_launch rs_strokes_launch(rs_render_pass pass);
rs_launch rs_clip_launch(rs_render_pass pass);
rs_launch rs_bin_launch(void);
rs_launch rs_medium_launch(rs_render_pass pass);
rs_launch rs_tiles_launch(const rs_frame *frame, rs_render_pass pass);
rs_launch rs_medium_veils_launch(void);
rs_launch rs_tile_veils_launch(const rs_frame *frame);
rs_launch rs_attributes_launch(const rs_frame *frame);
rs_launch rs_shade_launch(const rs_frame *frame);
rs_launch rs_shade_veils_launch(const rs_frame *frame);
rs_launch rs_resolve_launch(const rs_frame *frame);
rs_launch rs_blend_launch(const rs_frame *frame);

#ifdef __cplusplus
}
#endif

#endif
