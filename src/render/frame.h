/* One run of the pipeline, as the host describes it. render/passes.c gives each pass its part. */
#ifndef RS_RENDER_FRAME_H
#define RS_RENDER_FRAME_H

#include "kernels/light/ao_tables.h"
#include "kernels/rop/rop.h"
#include "kernels/scene/view_table.h"
#include "rastrum.h"

/* Who draws which triangles; see rs_raster_args. */
typedef struct rs_schedule {
    int32_t tiny_samples;
    bool queues_tiny, tiles_clear;
    bool masks_beside; /* the masked pass runs beside the opaque one, with queues of its own */
} rs_schedule;

typedef struct rs_triangle_buffers {
    rs_cluster_ref *to_clip;
    rs_triangle *triangles[RS_TRIANGLE_QUEUES];
    rs_bins bins;
} rs_triangle_buffers;

/* What the workspace gives a frame, beside the buffers that its other parts point to. */
typedef struct rs_frame_buffers {
    uint32_t capacities[RS_QUEUE_KINDS];
    rs_counters *counters;
    rs_feedback *feedback;
    struct rs_statistics *statistics;
    rs_subtree *roots[RS_PASS_LATE + 1];
    rs_rect *group_bounds;
    rs_cluster_ref *clusters[RS_RENDER_PASSES], *strokes[RS_RENDER_PASSES];
    rs_triangle_buffers in_turn; /* shared by the render passes */
    rs_triangle_buffers masked;  /* only with `masks_beside` */
    uint32_t *farthest_in_parts;
    rs_band_lists bands;
    rs_fragment *fragments;
    bool *extended_blocks;
    rs_a_buffer a_buffer;
    rs_blended_layer layer; /* from the splats' workspace */
} rs_frame_buffers;

/* What a frame's ray tables are made from. */
typedef struct rs_frame_lenses {
    bool used;
    rs_view_volume volume;          /* of a view with the rays that all have, */
    const rs_view_table *differing; /* unless this is set */
} rs_frame_lenses;

/* What fills `lighting.ao`. */
typedef struct rs_frame_ao {
    rs_ao_cells cells;
    const rs_ao_taps *taps;
    bool filled; /* by earlier runs */
} rs_frame_ao;

typedef struct rs_frame_contours {
    int32_t edge_width; /* in pixels; 0 draws none */
    bool eye_dome, all_points;
} rs_frame_contours;

typedef struct rs_frame {
    rs_draw draw;
    rs_draw_state state;
    bool may_clip, far_planes_differ; /* among the views */
    bool device_cameras;              /* an earlier pass writes `draw.cameras` */
    rs_frame_lenses lenses;
    rs_occlusion_state occlusion;
    rs_schedule schedule;

    rs_shading_mode mode;
    rs_lighting_tables lighting;
    rs_frame_ao ao;
    rs_frame_contours contours;
    rs_ground_tables ground;
    rs_display display;
    rs_color_outputs colors;
    rs_attribute_outputs attributes;
    bool counts_work;

    rs_frame_buffers buffers;
} rs_frame;

/* Whether any of a mask of the scene's render passes is drawn in `pass`. */
static inline bool rs_draws_any(const rs_frame *frame, uint32_t passes, rs_render_pass pass) {
    if (pass == RS_PASS_LATE) return frame->occlusion.predictor && passes >> RS_PASS_OPAQUE & 1;
    for (int own = 0; own < RS_RENDER_PASSES; own++)
        if (passes >> own & 1 && rs_drawn_pass(&frame->state, (rs_render_pass)own) == pass)
            return true;
    return false;
}

static inline bool rs_draws_in(const rs_frame *frame, rs_render_pass pass) {
    return rs_draws_any(frame, frame->draw.scene.passes, pass);
}

static inline bool rs_draws_strokes_in(const rs_frame *frame, rs_render_pass pass) {
    return rs_draws_any(frame, frame->draw.scene.stroke_passes, pass);
}

static inline rs_phase rs_phase_of(rs_render_pass pass) {
    return pass == RS_PASS_BLENDED  ? RS_PHASE_TRANSPARENCY
           : pass == RS_PASS_MASKED ? RS_PHASE_MASKED
                                    : RS_PHASE_OPAQUE;
}

static inline bool rs_has_color(const rs_frame *frame) {
    return frame->colors.color || frame->colors.radiance;
}

static inline uint64_t rs_sample_count(const rs_frame *frame) {
    return (uint64_t)rs_pixel_count(&frame->draw.target) * (uint64_t)frame->draw.target.samples;
}

#endif
