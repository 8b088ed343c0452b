/* The arguments of the geometry stage's passes: from instances, through clusters, to triangles. */
#ifndef RS_GEOMETRY_GEOMETRY_H
#define RS_GEOMETRY_GEOMETRY_H

#include "kernels/raster/raster.h"
#include "kernels/scene/draw.h"

/* Each render pass has its own length of each. The first three are rs_size's. */
typedef enum rs_queue_kind {
    RS_QUEUE_CLIP = RS_TRIANGLE_QUEUES, /* triangles that cross the near plane or guard band */
    RS_QUEUE_CLUSTERS,
    RS_QUEUE_STROKES, /* clusters of points and lines */
    RS_QUEUE_ROOTS,   /* BVH roots: of groups in the frustum; in the late pass, those deferred */
    RS_QUEUE_KINDS
} rs_queue_kind;

/* All that a run of the pipeline counts. The begin pass clears it. */
typedef struct rs_counters {
    uint64_t lengths[RS_RENDER_PASSES][RS_QUEUE_KINDS];
    uint64_t longest_bin;     /* of those that overflowed */
    uint64_t occluded;        /* about how many clusters occlusion culling saved */
    uint64_t a_buffer_claims; /* the fragments that warps have claimed of its shared half */
    uint64_t blended_fragments, blended_pixels; /* for the profiler */
} rs_counters;

/* A cluster that survived culling, or one slot whose triangle must be clipped. */
typedef struct RS_ALIGNED rs_cluster_ref {
    const rs_cluster *cluster;
    uint32_t view_instance;
    union {
        uint32_t slot;    /* with strokes, the number of those that are in use */
        uint32_t central; /* with triangles: 1 if it is known to lie in snap.h's central square */
    };
} rs_cluster_ref;

typedef enum rs_faces { RS_FACES_AS_MATERIAL, RS_FACES_FRONT, RS_FACES_BOTH } rs_faces;

/* What a frame draws of its scene, and how. */
typedef struct rs_draw_state {
    rs_faces faces;
    int32_t point_reach, line_reach; /* half their widths, in screen coordinates */
    bool sizes_points;               /* by their spacing, up to `point_reach` */
    bool blends; /* if not, blended materials are masks that keep alpha >= 0.5 */
    bool hides_transmissive;
    bool shows_overdraw; /* everything goes to the masked pass, which then counts hits */
    bool masks_opaque;   /* for a clipping plane */
} rs_draw_state;

/* The pass in which a frame draws what its material puts in `pass`. */
RS_EVERYWHERE rs_render_pass rs_drawn_pass(const rs_draw_state *state, rs_render_pass pass) {
    const bool masked = state->shows_overdraw || (pass == RS_PASS_BLENDED && !state->blends) ||
                        (pass == RS_PASS_OPAQUE && state->masks_opaque);
    return masked ? RS_PASS_MASKED : pass;
}

/* How the first pass of occlusion culling predicts what is occluded. */
typedef enum rs_occlusion_predictor {
    RS_PREDICT_NONE,       /* there is only one pass */
    RS_PREDICT_BY_DEPTH,   /* all that is beyond a depth */
    RS_PREDICT_BY_LAST_HIZ /* by the last frame's Hi-Z buffer */
} rs_occlusion_predictor;

typedef struct rs_occlusion_state {
    rs_occlusion_predictor predictor;
    float to_last_depth; /* turns this frame's depths into the last one's */
    uint32_t *hiz;       /* NULL without a predictor */
} rs_occlusion_state;

typedef struct rs_begin_args {
    rs_draw draw; /* whose view instances it writes */
    rs_draw_state state;
    rs_vec4 *light_positions; /* [view][light], from the eye */
    rs_counters *counters;
    rs_bin_lengths *bin_lengths; /* of all render passes */
    uint32_t *band_heads;        /* likewise */
} rs_begin_args;

/* For the groups, cull and Hi-Z passes. */
typedef struct rs_cull_args {
    rs_draw draw;
    rs_draw_state state;
    rs_occlusion_state occlusion;
    rs_render_pass pass; /* opaque or late */
    rs_queue roots;      /* of rs_subtree: the groups pass fills it, and the cull pass reads it */
    rs_queue deferred;   /* likewise: what the first pass leaves to the late one */
    rs_queue clusters[RS_RENDER_PASSES], strokes[RS_RENDER_PASSES]; /* of rs_cluster_ref */
    struct rs_rect *group_bounds; /* [view][group]: the pixels in which each can show */
    uint64_t *occluded;
    bool clears_keys, far_planes_differ; /* on a GPU, the first cull pass clears the keys */
} rs_cull_args;

/* For the clusters, strokes and clip passes of one render pass. */
typedef struct rs_assembly_args {
    rs_draw draw;
    rs_draw_state state;
    rs_render_pass pass;
    rs_queue clusters, strokes, to_clip; /* of rs_cluster_ref */
    rs_raster_args raster;               /* which takes the triangles */
} rs_assembly_args;

/* What a visibility buffer is cleared to. */
RS_SHARED uint64_t rs_empty_key(const rs_cull_args *cull, uint32_t view) {
    return cull->state.shows_overdraw ? 0 : rs_camera_of(&cull->draw, view)->far_key;
}

/* What the host learns from finished runs, without waiting for any. The device writes it in host
 * memory. It only sizes and tunes later frames, so stale values do no harm. */
typedef struct rs_feedback {
    uint64_t lengths[RS_RENDER_PASSES][RS_QUEUE_KINDS]; /* written where a queue overflowed */
    uint64_t longest_bin;
    uint64_t occluded; /* clusters, in the last run with occlusion culling */
    uint64_t drawn;    /* likewise, plus one; the host clears it once it has read both */
} rs_feedback;

typedef struct rs_overflow_args {
    rs_cull_args cull;
    rs_raster_args raster; /* of the blended pass */
    rs_counters *counters;
    uint32_t capacities[RS_QUEUE_KINDS];
    rs_feedback *feedback;
} rs_overflow_args;

RS_LAUNCHER(rs_begin_launch);
RS_LAUNCHER(rs_groups_launch);
RS_LAUNCHER(rs_cull_launch);
RS_LAUNCHER(rs_hiz_launch);
RS_LAUNCHER(rs_clusters_launch);
RS_LAUNCHER(rs_strokes_launch);
RS_LAUNCHER(rs_clip_launch);
RS_LAUNCHER(rs_overflow_launch);

RS_LAUNCHER(rs_lens_groups_launch);
RS_LAUNCHER(rs_lens_cull_launch);
RS_LAUNCHER(rs_lens_clusters_launch);
RS_LAUNCHER(rs_lens_strokes_launch);
RS_LAUNCHER(rs_lens_medium_launch);
RS_LAUNCHER(rs_lens_tiles_launch);
RS_LAUNCHER(rs_lens_overflow_launch);

#endif
