/* The caller's pictures, resampled to the pixels of a run. */
#ifndef RS_ROP_BACKDROP_JOBS_H
#define RS_ROP_BACKDROP_JOBS_H

#include "kernels/core/array.h"
#include "kernels/core/job.h"
#include "kernels/rop/resolve.h"

/* An item is a pixel. */
typedef struct rs_backdrop_args {
    rs_target target;
    rs_array_ref pixels;
    uint32_t width, height;
    uint32_t first_view, views_per_picture;
    uint32_t *background; /* for rs_display */
} rs_backdrop_args;

/* The part of one of the picture's axes that a pixel covers. It is a texel wide at least, which
 * makes the mean of it a bilinear filter where the picture is enlarged. */
typedef struct rs_span {
    double from, to;
} rs_span;

RS_SHARED rs_span rs_span_under(int32_t pixel, int32_t pixels, uint32_t texels) {
    const double scale = (double)texels / pixels, middle = (pixel + 0.5) * scale,
                 reach = fmax(scale, 1.0) / 2;
    const rs_span span = {fmax(middle - reach, 0.0), fmin(middle + reach, (double)texels)};
    return span;
}

RS_SHARED float rs_share_of_span(rs_span span, uint32_t texel) {
    return (float)((fmin(texel + 1.0, span.to) - fmax((double)texel, span.from)) /
                   (span.to - span.from));
}

RS_SHARED void rs_resample_backdrop(const rs_backdrop_args *args, uint32_t pixel) {
    const rs_target *target = &args->target;
    const rs_pixel at = rs_nth_pixel(target, pixel);
    const uint32_t picture = (args->first_view + at.view) / args->views_per_picture;
    const rs_span across = rs_span_under(at.x, target->width, args->width);
    const rs_span down =
        rs_span_under(rs_first_row(target) + at.y, target->whole_height, args->height);
    float sums[3] = {0, 0, 0};
    for (uint32_t y = (uint32_t)down.from; y < down.to; y++)
        for (uint32_t x = (uint32_t)across.from; x < across.to; x++) {
            const float weight = rs_share_of_span(down, y) * rs_share_of_span(across, x);
            for (uint32_t i = 0; i < 3; i++)
                sums[i] = fmaf(rs_saturate(rs_channel_at(&args->pixels, picture, y, x, i)), weight,
                               sums[i]);
        }
    args->background[pixel] =
        rs_to_byte(sums[0]) | rs_to_byte(sums[1]) << 8 | rs_to_byte(sums[2]) << 16;
}

RS_JOB(resample_backdrop, rs_backdrop_args)

#endif
