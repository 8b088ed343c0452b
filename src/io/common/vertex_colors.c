#include "io/common/vertex_colors.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "kernels/core/color.h"

enum { BLOCK = 1 << 16 }; /* colours to a task */

static size_t block_end(size_t block, size_t count) {
    return (block + 1) * BLOCK < count ? (block + 1) * BLOCK : count;
}

typedef struct measurement {
    const float *colors;
    size_t count;
    _Atomic float brightest;
} measurement;

static void measure_block(void *context, size_t block) {
    measurement *job = context;
    float most[4] = {0};
    for (size_t i = block * BLOCK, end = block_end(block, job->count); i < end; i++)
        for (size_t j = 0; j < 4; j++)
            most[j] = job->colors[4 * i + j] > most[j] ? job->colors[4 * i + j] : most[j];
    const float own = fmaxf(most[0], fmaxf(most[1], most[2]));
    float known = job->brightest;
    while (own > known && !atomic_compare_exchange_weak(&job->brightest, &known, own)) {
    }
}

float rs_brightest_channel(const float *colors, size_t count) {
    measurement job = {.colors = colors, .count = count};
    rs_parallel_for(0, (count + BLOCK - 1) / BLOCK, measure_block, &job);
    return job.brightest;
}

typedef struct conversion {
    float *colors;
    size_t count;
    float white;
    float *table; /* for each whole number up to white, or NULL */
} conversion;

static float to_linear(const conversion *job, float written) {
    if (!(written >= 0)) return 0;
    if (written >= job->white) return 1;
    return job->table && written == (float)(int)written ? job->table[(int)written]
                                                        : rs_srgb_decode(written / job->white);
}

static void convert_block(void *context, size_t block) {
    const conversion job = *(const conversion *)context;
    for (size_t i = block * BLOCK, end = block_end(block, job.count); i < end; i++)
        for (size_t j = 4 * i; j < 4 * i + 3; j++) job.colors[j] = to_linear(&job, job.colors[j]);
}

bool rs_decode_colors(float *colors, size_t count, float white, rs_error *err) {
    conversion job = {.count = count, .white = white};
    job.colors = colors;
    const size_t codes = (size_t)white;
    if (3 * count > codes) {
        job.table = rs_alloc(codes, sizeof *job.table, err);
        if (!job.table) return false;
        for (size_t i = 0; i < codes; i++) job.table[i] = rs_srgb_decode((float)i / white);
    }
    rs_parallel_for(0, (count + BLOCK - 1) / BLOCK, convert_block, &job);
    free(job.table);
    return true;
}
