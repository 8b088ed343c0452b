/* What the readers of Gaussian splats share. Each decodes a splat at a time, straight from its
 * file's bytes into the scene's packed form. docs/splats.md says what is read. */
#ifndef RS_IO_SPLATS_DECODE_H
#define RS_IO_SPLATS_DECODE_H

#include "io/reader.h"
#include "scene/splats/splat_set.h"

/* Of a file's progress. What comes before decoding has the rest. */
enum { RS_SPLATS_DECODE_PERCENT = 35, RS_SPLATS_CLUSTER_PERCENT = 45 };

/* The frame of COLMAP, and so of most trainers. */
#define RS_Y_DOWN ((rs_dvec3){0, -1, 0})

/* Coefficients of one channel, from degree 1 to `degree`. */
static inline uint32_t rs_higher_coefficients(uint32_t degree) {
    return degree * (degree + 2);
}

/* The degree, up to 4, that has so many of those. */
bool rs_degree_for(size_t coefficients, uint32_t *degree);

static inline float rs_sigmoid(float logit) {
    return 1 / (1 + expf(-logit));
}

/* The coefficient of degree 0 that gives a channel this value. */
static inline float rs_harmonic_of_color(float color) {
    return (color - 0.5F) / RS_HARMONIC_0;
}

/* A unit quaternion from its three smallest components, in order, and the place of the fourth. */
static inline void rs_complete_quaternion(const float three[3], uint32_t omitted, float out[4]) {
    for (uint32_t i = 0; i < 3; i++) out[i + (i >= omitted)] = three[i];
    out[omitted] =
        sqrtf(rs_max(1 - three[0] * three[0] - three[1] * three[1] - three[2] * three[2], 0));
}

/* Refuses data that unpacks to far more than any capture does. */
bool rs_check_expansion(uint64_t unpacked, uint64_t packed, rs_error *err);

/* A set for a file's splats. Harmonics past degree 3 are left out, with a warning. */
rs_splat_set *rs_begin_splats(const rs_reader *reader, uint64_t count, uint32_t degree);

/* No file stores the filter that it was trained with. This is Mip-Splatting's (Yu et al. 2024),
 * which the SOG and SPZ specifications name. */
static inline void rs_mark_antialiased(rs_splat_set *set) {
    set->antialiased = true;
    set->blur = 0.1F;
}

/* Gives splat `index`, on any thread. `values` starts zeroed, and then holds an earlier splat. */
typedef void rs_splat_decoder(const void *source, size_t index, rs_splat_values *values);

/* Fills the set on all cores. */
bool rs_decode_splats(const rs_reader *reader, rs_splat_set *set, rs_splat_decoder *decode,
                      const void *source, rs_progress progress);

/* Warns of the splats that rs_splat_set_put refused, and fails if that was all of them. */
bool rs_report_undefined_splats(const rs_reader *reader, const rs_splat_set *set, size_t undefined);

/* Takes over the set, even on failure, and gives it an instance unless it is empty. */
bool rs_place_splats(const rs_reader *reader, rs_splat_set *set);

/* The last steps for a file that holds one set: rs_decode_splats, and then rs_place_splats. The
 * file's own bytes are given back in between. */
bool rs_finish_splats(const rs_reader *reader, rs_splat_set *set, rs_splat_decoder *decode,
                      const void *source);

#endif
