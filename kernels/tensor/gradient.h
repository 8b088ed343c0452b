/* A gradient that many pixels add to.
 *
 * Floats sum differently in each order. For the same bits on every run, the backward pass runs
 * twice: once to find each element's largest term, and again to add the terms in fixed point at
 * that scale. */
#ifndef RS_TENSOR_GRADIENT_H
#define RS_TENSOR_GRADIENT_H

#include "kernels/core/atomics.h"
#include "kernels/tensor/channels.h"

typedef enum rs_summation { RS_SUM_FLOATS, RS_FIND_LARGEST, RS_SUM_FIXED } rs_summation;

typedef struct rs_gradient {
    float *values;  /* starts zeroed; NULL if it is not wanted */
    uint64_t *sums; /* one for each value, for RS_SUM_FIXED */
    rs_summation summation;
} rs_gradient;

/* The largest term becomes about 2^30, which leaves room for 2^32 terms. */
RS_SHARED double rs_fixed_point_scale(float largest) {
    const uint64_t bits = (uint64_t)(1023 + 127 + 29 - (rs_float_bits(largest) >> 23)) << 52;
    double scale;
    memcpy(&scale, &bits, sizeof scale);
    return scale;
}

RS_RARE void rs_add_reproducibly(rs_gradient gradient, size_t first, uint32_t count,
                                 rs_vec4 terms) {
    const float each[4] = {terms.x, terms.y, terms.z, terms.w};
    for (uint32_t i = 0; i < count && i < 4; i++) {
        float *value = &gradient.values[first + i];
        if (each[i] == 0) continue;
        if (gradient.summation == RS_FIND_LARGEST) {
            rs_atomic_max32((uint32_t *)value, rs_float_bits(fabsf(each[i])));
        } else if (*value < INFINITY) {
            const double scaled = each[i] * rs_fixed_point_scale(*value);
            rs_atomic_add(&gradient.sums[first + i], (uint64_t)(int64_t)rint(scaled));
        }
    }
}

/* Turns a sum back into a float. One with a term that was not finite becomes NaN. */
RS_SHARED void rs_finish_sum(const rs_gradient *gradient, uint32_t item) {
    const float largest = gradient->values[item];
    const double sum = (double)(int64_t)gradient->sums[item];
    gradient->values[item] =
        largest < INFINITY ? (float)(sum / rs_fixed_point_scale(largest)) : NAN;
}

#ifdef __CUDACC__
/* Adds the terms of the lane `distance` on, if this lane `takes` them. */
RS_SHARED void rs_take_terms(uint32_t active, uint32_t distance, bool takes, uint32_t components,
                             rs_vec4 *terms) {
    float *each = &terms->x;
    RS_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        if (!(components >> i & 1)) continue;
        const float next = __shfl_down_sync(active, each[i], distance);
        if (takes) each[i] += next;
    }
}
#endif

/* Neighbouring pixels mostly add to the same rows, so neighbouring lanes that have the same `keys`
 * sum their `count` terms in the first of them. False for the others. `components` is a mask of
 * those of x, y, z and w that may not be 0. */
// NOLINTNEXTLINE(readability-non-const-parameter): only a GPU writes the terms
RS_SHARED bool rs_merge_neighbours(const rs_gradient *gradient, const uint32_t *keys, int key_count,
                                   rs_vec4 *terms, int count, uint32_t components) {
#ifdef __CUDACC__
    if (gradient->summation != RS_SUM_FLOATS) return true;
    const uint32_t active = __activemask(), lane = threadIdx.x % 32;
    bool follows = active << 1 >> lane & 1;
    RS_UNROLL
    for (int i = 0; i < key_count; i++) follows &= __shfl_up_sync(active, keys[i], 1) == keys[i];
    /* Bit n of `reaching` is set while lanes n + 1 to n + distance all follow lane n. */
    uint32_t reaching = __ballot_sync(active, follows) >> 1;
    for (uint32_t distance = 1; reaching; reaching &= reaching >> distance, distance *= 2) {
        RS_UNROLL
        for (int i = 0; i < count; i++)
            rs_take_terms(active, distance, reaching >> lane & 1, components, &terms[i]);
    }
    return !follows;
#else
    (void)gradient, (void)keys, (void)key_count, (void)terms, (void)count, (void)components;
    return true;
#endif
}

/* Those that the groups of four of a row can have. */
RS_SHARED uint32_t rs_components_of(uint32_t channels) {
    return channels < 4 ? (1U << channels) - 1 : 15;
}

/* Adds to channels `first` to `first + 3` of a row, as far as it has them. */
RS_SHARED void rs_add_to_row(const rs_gradient *gradient, size_t row, uint32_t channels,
                             uint32_t first, rs_vec4 terms) {
    if (rs_is_zero4(terms)) return;
    const uint32_t left = channels - first;
    if (gradient->summation != RS_SUM_FLOATS) {
        rs_add_reproducibly(*gradient, row * channels + first, left, terms);
        return;
    }
    float *to = gradient->values + row * channels + first;
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010
    /* These GPUs add a whole vector with one atomic. */
    if (channels % 4 == 0)
        return (void)atomicAdd((float4 *)to, {terms.x, terms.y, terms.z, terms.w});
    if (channels == 2) return (void)atomicAdd((float2 *)to, {terms.x, terms.y});
#endif
    rs_atomic_add_float(to, terms.x);
    if (left > 1) rs_atomic_add_float(to + 1, terms.y);
    if (left > 2 && terms.z != 0) rs_atomic_add_float(to + 2, terms.z);
    if (left > 3) rs_atomic_add_float(to + 3, terms.w);
}

/* Adds to the rows of the three vertices of triangle `id` in an image. */
RS_SHARED void rs_add_to_vertices(const rs_gradient *gradient, uint32_t image, uint32_t id,
                                  const size_t vertices[3], uint32_t channels, uint32_t first,
                                  rs_vec4 terms[3], uint32_t components) {
    const uint32_t keys[3] = {image, id, first};
    if (!rs_merge_neighbours(gradient, keys, 3, terms, 3, components)) return;
    RS_UNROLL
    for (int i = 0; i < 3; i++) rs_add_to_row(gradient, vertices[i], channels, first, terms[i]);
}

#endif
