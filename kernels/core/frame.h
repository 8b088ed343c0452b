/* All that the stages know of a frame. Every kernel takes this one struct, by value. */
#ifndef RS_CORE_FRAME_H
#define RS_CORE_FRAME_H

#include "kernels/light/environment_tables.h"
#include "kernels/light/shadow_tables.h"
#include "kernels/light/transmission_tables.h"
#include "kernels/scene/tables.h"

enum {
    /* Screen coordinates are integers, in 1/256 pixel from the image's top-left corner. */
    RS_SUBPIXEL_BITS = 8,
    RS_PIXEL = 1 << RS_SUBPIXEL_BITS,
    /* Triangles are clipped this far from the image's centre, which is twice the largest image's
     * half width. Differences of coordinates so stay under 2^23, and are exact as floats. */
    RS_GUARD_BAND = (1 << 22) - RS_PIXEL,
    RS_TILE_BITS = 5,
    RS_TILE = 1 << RS_TILE_BITS,
    RS_MAX_SAMPLES = 8,
    /* Medium triangles are binned too, where there is one to so many pixels. That is about four
       layers of them, from which on atomics cost more than bins. */
    RS_PIXELS_PER_BINNED = 8,
    RS_MEDIUM_BIN = 2048
};

typedef enum rs_queue {
    RS_QUEUE_MEDIUM, /* triangles that a warp draws */
    RS_QUEUE_LARGE,  /* triangles that are binned to tiles */
    RS_QUEUE_HUGE,   /* triangles that every tile looks at, as binning would cost more */
    RS_QUEUE_CLIP,
    RS_QUEUE_CLUSTERS,
    RS_QUEUE_STROKES, /* clusters of points and lines */
    RS_QUEUE_ROOTS,   /* opaque: of the groups in view; late: all that was put off */
    RS_QUEUE_VEILS,   /* of the blended layer alone */
    RS_QUEUE_COUNT
} rs_queue;

/* A length counts on past its queue's capacity, which tells the host how much to grow it. */
typedef struct rs_counters {
    uint64_t lengths[RS_RENDER_PASSES][RS_QUEUE_COUNT];
    uint64_t longest_bin; /* of those that overflowed */
    uint64_t hidden;      /* about how many clusters occlusion culling saved */
} rs_counters;

/* An instance as one view's camera sees it. Its vertices project to (x, y, d): x and y are
 * screen coordinates from the image's centre, times w. In perspective w is d, and otherwise 1.
 * The near plane is d = 1. */
typedef struct RS_ALIGNED rs_view_instance {
    rs_vec4 x, y, d;
    uint64_t first_id; /* with the view in its upper bits */
    bool mirrored, two_sided;
    uint8_t pass; /* RS_RENDER_PASSES if it is left out */
    uint8_t primitive;
    float slack_d;  /* a bound on the rounding error of d */
    rs_vec4 eye;    /* in the mesh's space; w is 0 for an eye at infinity */
    rs_vec3 origin; /* in the world, from the eye */
    float slack_xy;
} rs_view_instance;

/* A cluster that survived culling, with the number of its slots that are in use if it has strokes;
 * or one slot whose triangle must be clipped. */
typedef struct RS_ALIGNED rs_cluster_ref {
    const rs_cluster *cluster;
    uint32_t view_instance, slot;
} rs_cluster_ref;

/* Depth over a triangle, from its first vertex, which is its farthest. Greater is nearer. */
typedef struct RS_ALIGNED rs_depth_plane {
    float farthest, nearest, per_x, per_y;
} rs_depth_plane;

/* Snapped, and clockwise on the screen. */
typedef struct RS_ALIGNED rs_triangle {
    int32_t x[3], y[3];
    uint64_t tag; /* its keys, less their depth */
    rs_depth_plane plane;
} rs_triangle;

/* Of one tile's bin. Atomics on the same 32 bytes wait for each other, so tiles share none. */
typedef struct rs_bin_lengths {
    uint32_t large[RS_RENDER_PASSES], medium[RS_RENDER_PASSES];
} rs_bin_lengths;

typedef struct __attribute__((aligned(8))) rs_bin_entry {
    uint32_t place, depth; /* in the medium queue, and the bits of its nearest vertex's */
} rs_bin_entry;

typedef struct rs_projection {
    double eye[3];
    double to_x[3], to_y[3], to_d[3], d_at_eye; /* from the world, relative to the eye */
    rs_vec4 screen_x, screen_y, screen_d; /* the same in floats, as rs_view_instance has them */
    rs_vec3 backward;
    rs_vec3 ray, ray_per_x,
        ray_per_y;                /* through the image's centre, and over a unit of the screen */
    float far_d, predicted_depth; /* the latter is for RS_PREDICT_BY_DEPTH */
    float distance_per_d, distance_at_zero;
    float nearest_distance, farthest_distance; /* of the scene's box */
    uint64_t far_key;                          /* the far plane's depth, and no id */
} rs_projection;

typedef struct rs_pixel {
    int32_t x, y;
    uint32_t view;
} rs_pixel;

/* How occlusion culling's first pass guesses what is hidden. */
typedef enum rs_occlusion_predictor {
    RS_PREDICT_NONE,       /* there is only one pass */
    RS_PREDICT_BY_DEPTH,   /* all that is beyond a depth */
    RS_PREDICT_BY_LAST_HIZ /* by the last frame's pyramid */
} rs_occlusion_predictor;

typedef enum rs_faces { RS_FACES_AS_MATERIAL, RS_FACES_FRONT, RS_FACES_BOTH } rs_faces;
typedef enum rs_shading_mode {
    RS_MODE_PBR,
    RS_MODE_UNLIT,
    RS_MODE_NORMALS,
    RS_MODE_DEPTH,
    RS_MODE_IDS,
    RS_MODE_WIREFRAME,
    RS_MODE_OVERDRAW
} rs_shading_mode;
typedef enum rs_tonemap_operator {
    RS_OPERATOR_NEUTRAL,
    RS_OPERATOR_ACES,
    RS_OPERATOR_NONE
} rs_tonemap_operator;

/* Which code a shading kernel holds, so that plain materials do not pay for the others. */
typedef enum rs_shader { RS_SHADER_PLAIN, RS_SHADER_EXTENDED, RS_SHADER_INSPECT } rs_shader;

/* The light that leaves one triangle through some samples of one pixel. */
typedef struct RS_ALIGNED rs_fragment {
    rs_vec3 light;
    uint16_t samples, later_samples; /* masks: its own, and those of the pixel's next fragments */
} rs_fragment;

/* The part of a blended triangle that shows in one pixel. A pixel's veils form a list. */
typedef struct RS_ALIGNED rs_veil {
    uint32_t pixel;    /* y, then x, in 16 bits each */
    uint32_t triangle; /* its queue in the top two bits, and its place there */
    uint32_t samples;  /* a mask */
    uint32_t next;     /* its place plus one, or 0 */
} rs_veil;

typedef struct rs_frame {
    rs_scene_tables scene;
    rs_projection camera; /* of the first view */
    bool perspective;     /* as all of them are, or none */
    uint32_t views;
    /* Of what is drawn: each view's whole image, or some rows of one that is `whole_height` high.
     */
    int32_t width, height, tiles_x, tiles_y;
    int32_t whole_height, center_y; /* the latter is the whole image's, on the screen */
    int32_t samples, sample_bits;
    uint32_t pattern_x, pattern_y; /* a nibble to a sample, in 1/16 pixel */
    rs_faces faces;
    int32_t tiny_samples;            /* in the box of a triangle that one thread draws */
    int32_t point_reach, line_reach; /* half their widths */
    rs_occlusion_predictor guess;
    float to_last_depth; /* turns this frame's depths into the last one's */

    bool may_clip, far_planes_differ; /* among the views */
    bool queues_tiny; /* with the medium triangles, rather than drawing them at once */
    bool tiles_clear; /* the opaque tile kernel writes the keys first, so nothing else need clear
                         them */
    bool blends;      /* if not, blended materials are masks that keep alpha >= 0.5 */
    bool hides_transmissive; /* as the backdrop does */

    /* A key is depth, then a bit for facing the camera, then an id. The greatest wins. */
    uint32_t depth_mask; /* clears the low bits of depth that ids have taken */
    uint32_t view_shift; /* where the view's number starts in an id; 32 if there is only one */
    uint64_t id_mask;    /* of the rest */

    rs_shading_mode mode;
    rs_environment_tables environment;
    rs_shadow_tables shadows;
    rs_transmission_buffer transmission;
    rs_tonemap_operator tonemap;
    float exposure;
    rs_vec4 background;     /* sRGB, and an alpha of 0 or 1 */
    bool shows_environment; /* instead of that */

    uint32_t capacities[RS_QUEUE_COUNT], bin_capacity;

    /* Outputs; NULL when not wanted. The last four need a frame of one sample. */
    uint32_t *color;
    rs_vec4 *radiance; /* the samples' mean light before exposure, times alpha, and alpha */
    float *depth;
    rs_vec3 *normals, *albedo;
    int32_t *ids;

    /* From here on, all are the workspace's buffers. */
    rs_counters *counters;
    rs_projection *cameras; /* if there are several */
    struct rs_statistics *statistics;
    rs_view_instance *view_instances; /* [view][instance] */
    rs_vec4 *light_positions;         /* [view][light], from the eye */

    rs_triangle *triangles[RS_QUEUE_HUGE + 1];
    rs_cluster_ref *to_clip, *clusters[RS_RENDER_PASSES], *strokes[RS_RENDER_PASSES];

    rs_subtree *roots[RS_PASS_LATE + 1];

    rs_bin_lengths *bin_lengths; /* [view][tile] */
    uint32_t *bins;              /* [view][tile][bin_capacity]: places in the large queue */
    rs_bin_entry *medium_bins;   /* [view][tile][RS_MEDIUM_BIN]; NULL unless they may be needed */
    uint32_t *band_heads, *band_links; /* the CPU has these lists instead of bins */

    /* One whole image for each sample of each view, so that rasterizing a sample is rasterizing an
     * image. */
    uint64_t *keys;
    rs_fragment *fragments; /* likewise; most pixels use only the first */
    uint32_t *pyramid;

    uint32_t *first_veils; /* of each pixel, as rs_veil.next */
    rs_veil *veils;
    rs_vec4 *veil_colors; /* light times alpha, and alpha */
} rs_frame;

RS_SHARED bool rs_is_opaque(rs_render_pass pass) {
    return pass <= RS_PASS_LATE;
}

/* To show overdraw, everything goes to the masked layer, where keys then count hits instead. */
RS_SHARED bool rs_counts_hits(const rs_frame *frame, rs_render_pass pass) {
    return pass == RS_PASS_MASKED && frame->mode == RS_MODE_OVERDRAW;
}

/* Where this frame draws what a material puts in `layer`. */
RS_EVERYWHERE rs_render_pass rs_drawn_pass(const rs_frame *frame, rs_render_pass pass) {
    const bool masked =
        frame->mode == RS_MODE_OVERDRAW || (pass == RS_PASS_BLENDED && !frame->blends);
    return masked ? RS_PASS_MASKED : pass;
}

/* Whether any of a mask of the scene's layers is drawn in `layer`. */
RS_EVERYWHERE bool rs_draws_in(const rs_frame *frame, uint32_t layers, rs_render_pass pass) {
    if (pass == RS_PASS_LATE) return frame->guess && layers >> RS_PASS_OPAQUE & 1;
    for (int own = 0; own < RS_RENDER_PASSES; own++)
        if (layers >> own & 1 && rs_drawn_pass(frame, (rs_render_pass)own) == pass) return true;
    return false;
}

RS_EVERYWHERE rs_shader rs_shader_of(const rs_frame *frame) {
    if (frame->mode > RS_MODE_UNLIT) return RS_SHADER_INSPECT;
    return frame->scene.has_extended ? RS_SHADER_EXTENDED : RS_SHADER_PLAIN;
}

RS_EVERYWHERE bool rs_has_color(const rs_frame *frame) {
    return frame->color || frame->radiance;
}

RS_EVERYWHERE bool rs_has_attributes(const rs_frame *frame) {
    return frame->depth || frame->normals || frame->albedo || frame->ids;
}

/* Of one view. */
RS_EVERYWHERE uint32_t rs_image_area(const rs_frame *frame) {
    return (uint32_t)frame->width * (uint32_t)frame->height;
}

/* Of all views. Their samples, too, fit 32 bits. */
RS_EVERYWHERE uint32_t rs_pixel_count(const rs_frame *frame) {
    return rs_image_area(frame) * frame->views;
}

RS_EVERYWHERE uint32_t rs_tile_count(const rs_frame *frame) {
    return (uint32_t)(frame->tiles_x * frame->tiles_y) * frame->views;
}

RS_SHARED const rs_projection *rs_camera_of(const rs_frame *frame, uint32_t view) {
    return view ? &frame->cameras[view] : &frame->camera;
}

RS_SHARED rs_pixel rs_pixel_at(uint32_t view, int32_t x, int32_t y) {
    const rs_pixel pixel = {x, y, view};
    return pixel;
}

RS_SHARED rs_pixel rs_nth_pixel(const rs_frame *frame, uint32_t index) {
    const uint32_t row = index / (uint32_t)frame->width, view = row / (uint32_t)frame->height;
    return rs_pixel_at(view, (int32_t)(index % (uint32_t)frame->width),
                       (int32_t)(row % (uint32_t)frame->height));
}

RS_SHARED bool rs_in_image(const rs_frame *frame, int32_t x, int32_t y) {
    return x < frame->width && y < frame->height;
}

RS_SHARED uint32_t rs_index_in(const rs_frame *frame, uint32_t image, rs_pixel pixel) {
    return (image * (uint32_t)frame->height + (uint32_t)pixel.y) * (uint32_t)frame->width +
           (uint32_t)pixel.x;
}

RS_SHARED uint32_t rs_pixel_index(const rs_frame *frame, rs_pixel pixel) {
    return rs_index_in(frame, pixel.view, pixel);
}

RS_SHARED uint32_t rs_sample_index(const rs_frame *frame, rs_pixel pixel, int32_t sample) {
    return rs_index_in(frame, pixel.view * (uint32_t)frame->samples + (uint32_t)sample, pixel);
}

/* What keys are cleared to. */
RS_SHARED uint64_t rs_empty_key(const rs_frame *frame, uint32_t view) {
    return frame->mode == RS_MODE_OVERDRAW ? 0 : rs_camera_of(frame, view)->far_key;
}

/* Vulkan's standard sample locations; the first sample is the lowest nibble. */
RS_SHARED void rs_frame_set_samples(rs_frame *frame, uint32_t samples) {
    frame->samples = (int32_t)samples;
    frame->sample_bits = samples == 8 ? 3 : samples == 4 ? 2 : 0;
    frame->pattern_x = samples == 8 ? 0xFB135D79 : samples == 4 ? 0xA2E6 : 0x8;
    frame->pattern_y = samples == 8 ? 0x1F7D39B5 : samples == 4 ? 0xEA62 : 0x8;
}

/* Where a sample lies in its pixel. */
RS_SHARED int32_t rs_sample_x(const rs_frame *frame, int32_t sample) {
    return (int32_t)(frame->pattern_x >> 4 * sample & 15) * (RS_PIXEL / 16);
}

RS_SHARED int32_t rs_sample_y(const rs_frame *frame, int32_t sample) {
    return (int32_t)(frame->pattern_y >> 4 * sample & 15) * (RS_PIXEL / 16);
}

RS_SHARED int32_t rs_center_x(const rs_frame *frame) {
    return frame->width * (RS_PIXEL / 2);
}

RS_SHARED int32_t rs_center_y(const rs_frame *frame) {
    return frame->center_y;
}

/* 0 where nothing was drawn. */
RS_SHARED uint64_t rs_key_id(const rs_frame *frame, uint64_t key) {
    return key & frame->id_mask;
}

/* A triangle carries its view in its id, so that all views can share the queues. */
RS_SHARED uint32_t rs_view_of(const rs_frame *frame, uint64_t key) {
    return (uint32_t)((key & UINT32_MAX) >> frame->view_shift);
}

RS_SHARED bool rs_key_is_front(const rs_frame *frame, uint64_t key) {
    return (key >> frame->scene.id_bits & 1) != 0;
}

RS_SHARED uint64_t rs_tag(const rs_frame *frame, bool front, uint64_t id) {
    return (uint64_t)front << frame->scene.id_bits | id;
}

/* Depth is in (0, 1], where a float's bits sort as it does and the top two are clear. */
RS_SHARED uint64_t rs_key(const rs_frame *frame, float depth, uint64_t tag) {
    return (uint64_t)((rs_float_bits(depth) & frame->depth_mask) << 2) << 32 | tag;
}

#endif
