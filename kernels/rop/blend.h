/* A pixel's veils, blended front to back in linear light, in exact depth order at every sample.
 *
 * Every sample checks the order that it is given against its own keys. The first order tried is the
 * list's own, which is right for large layers; the next is by depth at the pixel's centre. Only
 * where surfaces cross within the pixel does a sample sort for itself. */
#ifndef RS_ROP_BLEND_H
#define RS_ROP_BLEND_H

#include "kernels/raster/veil.h"
#include "kernels/rop/resolve.h"

/* Veils are sorted this many at a time, nearest first, so there may be any number. */
enum { RS_WINDOW = 32 };
enum { RS_ALL_SAMPLES = (1 << RS_MAX_SAMPLES) - 1 };

/* Room for RS_WINDOW ranks. A rank is the upper half of a veil's key, and then its place. */
typedef struct rs_window {
    uint64_t *ranks;
    uint32_t stride;
} rs_window;

/* What has been blended at each sample: light times alpha, and alpha. */
typedef struct rs_blended {
    rs_vec4 fronts[RS_MAX_SAMPLES];
    uint64_t last_keys[RS_MAX_SAMPLES];
    uint32_t out_of_order; /* a mask */
} rs_blended;

RS_SHARED bool rs_is_nearer(const rs_frame *frame, uint64_t rank, uint64_t other) {
    if (rank >> 32 != other >> 32) return rank > other;
    const uint64_t tag = rs_triangle_at(frame, frame->veils[(uint32_t)rank].triangle)->tag;
    const uint64_t other_tag = rs_triangle_at(frame, frame->veils[(uint32_t)other].triangle)->tag;
    /* Equal tags are pieces of one triangle, which share no sample. */
    return (uint32_t)tag != (uint32_t)other_tag ? (uint32_t)tag > (uint32_t)other_tag
                                                : rank > other;
}

/* Fills the window with the nearest veils, at point (x, y), that have any of `samples` and lie
 * behind the rank `after`. Returns how many such veils there are, which may be more. */
RS_SHARED uint32_t rs_fill_window(const rs_frame *frame, rs_window window, uint32_t first,
                                  int32_t x, int32_t y, uint32_t samples, uint64_t after) {
    uint32_t count = 0;
    for (uint32_t link = first; link;) {
        const rs_veil veil = frame->veils[link - 1];
        const uint64_t key = rs_triangle_key(frame, rs_triangle_at(frame, veil.triangle), x, y);
        const uint64_t rank = key >> 32 << 32 | (link - 1);
        link = veil.next;
        if (!(veil.samples & samples) || !rs_is_nearer(frame, after, rank)) continue;
        uint32_t slot = count < RS_WINDOW ? count : (uint32_t)RS_WINDOW;
        for (count++; slot > 0; slot--) {
            const uint64_t ahead = window.ranks[(slot - 1) * window.stride];
            if (!rs_is_nearer(frame, rank, ahead)) break;
            if (slot < RS_WINDOW) window.ranks[slot * window.stride] = ahead;
        }
        if (slot < RS_WINDOW) window.ranks[slot * window.stride] = rank;
    }
    return count;
}

RS_SHARED void rs_blend_veil(const rs_frame *frame, rs_blended *blended, uint32_t place,
                             rs_pixel at, uint32_t samples) {
    const rs_veil veil = frame->veils[place];
    const rs_vec4 color = frame->veil_colors[place];
    const rs_triangle triangle = *rs_triangle_at(frame, veil.triangle);
    RS_UNROLL
    for (int32_t i = 0; i < RS_MAX_SAMPLES; i++) {
        if (!((veil.samples & samples) >> i & 1)) continue;
        const uint64_t key =
            rs_triangle_key(frame, &triangle, at.x * RS_PIXEL + rs_sample_x(frame, i),
                            at.y * RS_PIXEL + rs_sample_y(frame, i));
        blended->out_of_order |= (uint32_t)(key > blended->last_keys[i]) << i;
        blended->last_keys[i] = key;
        blended->fronts[i] = rs_add_scaled4(blended->fronts[i], color, 1 - blended->fronts[i].w);
    }
}

RS_SHARED void rs_start_afresh(rs_blended *blended, uint32_t samples) {
    blended->out_of_order &= ~samples;
    RS_UNROLL
    for (int32_t i = 0; i < RS_MAX_SAMPLES; i++) {
        if (!(samples >> i & 1)) continue;
        blended->fronts[i] = rs_v4(0, 0, 0, 0);
        blended->last_keys[i] = UINT64_MAX;
    }
}

/* Gives up at the first veil that is out of order. */
RS_SHARED bool rs_blend_as_listed(const rs_frame *frame, rs_blended *blended, rs_pixel at) {
    blended->out_of_order = 0;
    rs_start_afresh(blended, RS_ALL_SAMPLES);
    for (uint32_t link = rs_first_veil(frame, at); link && !blended->out_of_order;
         link = frame->veils[link - 1].next)
        rs_blend_veil(frame, blended, link - 1, at, RS_ALL_SAMPLES);
    return !blended->out_of_order;
}

/* Blends some samples in the order of depth at one position in the pixel. */
RS_SHARED void rs_blend_samples(const rs_frame *frame, rs_window window, rs_blended *blended,
                                rs_pixel at, uint32_t samples, int32_t offset_x, int32_t offset_y) {
    rs_start_afresh(blended, samples);
    uint64_t last = UINT64_MAX;
    for (bool more = true; more;) {
        const uint32_t count =
            rs_fill_window(frame, window, rs_first_veil(frame, at), at.x * RS_PIXEL + offset_x,
                           at.y * RS_PIXEL + offset_y, samples, last);
        for (uint32_t i = 0; i < count && i < RS_WINDOW; i++) {
            last = window.ranks[i * window.stride];
            rs_blend_veil(frame, blended, (uint32_t)last, at, samples);
        }
        more = count > RS_WINDOW;
    }
}

/* The opaque fragment that has a sample, or else the pixel's last, which has not. */
RS_SHARED rs_fragment rs_fragment_behind(const rs_frame *frame, rs_pixel at, int32_t sample) {
    for (int32_t place = 0;; place++) {
        const rs_fragment fragment = frame->fragments[rs_sample_index(frame, at, place)];
        if (!(fragment.later_samples >> sample & 1)) return fragment;
    }
}

RS_SHARED void rs_blend_pixel(const rs_frame *frame, rs_window window, rs_pixel at) {
    if (!rs_first_veil(frame, at)) return;
    rs_blended blended;
    /* Turn -1 is all samples together. */
    for (int32_t turn = rs_blend_as_listed(frame, &blended, at) ? 0 : -1; turn < frame->samples;
         turn++) {
        if (turn >= 0 && !(blended.out_of_order >> turn & 1)) continue;
        rs_blend_samples(frame, window, &blended, at,
                         turn < 0 ? (uint32_t)RS_ALL_SAMPLES : 1U << turn,
                         turn < 0 ? RS_PIXEL / 2 : rs_sample_x(frame, turn),
                         turn < 0 ? RS_PIXEL / 2 : rs_sample_y(frame, turn));
    }

    rs_pixel_sum sum = {{0, 0, 0, 0}, {0, 0, 0, 0}};
    RS_UNROLL
    for (int32_t i = 0; i < RS_MAX_SAMPLES; i++) {
        if (i >= frame->samples) break;
        const rs_vec4 front = blended.fronts[i];
        const rs_fragment behind = rs_fragment_behind(frame, at, i);
        if (behind.samples >> i & 1) {
            rs_add_opaque(frame, &sum, rs_add_scaled(rs_xyz(front), behind.light, 1 - front.w), 1);
        } else {
            rs_add_open(frame, &sum, at, front, 1);
        }
    }
    rs_store_pixel(frame, at, &sum);
}

#endif
