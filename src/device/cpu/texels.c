/* The CPU's texture unit: rs_sample for a SIMD packet. */
#include "device/cpu/packet.h"

#define RS_PACKET RS_CPU_PACKET
#include "kernels/material/sampler.h"
#include "kernels/shade/lanes.h"

typedef struct footprints {
    rs_lanes2 first, step;
    float level[RS_PACKET];
    int32_t taps[RS_PACKET];
} footprints;

/* One of the two mip levels of each lane. */
typedef struct levels {
    int32_t start[RS_PACKET], width[RS_PACKET], height[RS_PACKET];
    float weight[RS_PACKET]; /* of each tap */
} levels;

typedef struct texel_pairs {
    int32_t first[RS_PACKET], second[RS_PACKET];
    float blend[RS_PACKET];
} texel_pairs;

/* A bilinear tap in each lane. */
typedef struct quads {
    texel_pairs u, v;
    uint32_t texels[4][RS_PACKET];
    float weight[RS_PACKET];
} quads;

RS_SHARED void find_footprints(const rs_texture_record *texture, const rs_uv_lanes *uvs,
                               footprints *restrict out) {
    RS_EACH_LANE(lane) {
        const rs_uv uv = {rs_get2(&uvs->at, lane), rs_get2(&uvs->per_x, lane),
                          rs_get2(&uvs->per_y, lane)};
        const rs_footprint footprint = rs_footprint_of(texture, uv, RS_MAX_ANISOTROPY);
        rs_put2(&out->first, lane, footprint.first);
        rs_put2(&out->step, lane, footprint.step);
        out->level[lane] = footprint.level;
        out->taps[lane] = footprint.taps;
    }
}

/* Selects the finer or the coarser level. Returns the largest tap count of any lane at it. */
RS_SHARED int32_t find_levels(const rs_texture_record *texture, const footprints *footprint_lanes,
                              int32_t count, int32_t coarse, levels *restrict out) {
    const int32_t last = texture->levels - 1;
    const uint32_t width = (uint32_t)texture->to_u.w, height = (uint32_t)texture->to_v.w;
    int32_t max_taps = 0;
    RS_EACH_LANE(lane) {
        const int32_t fine = (int32_t)footprint_lanes->level[lane],
                      level = rs_imin(fine + coarse, last);
        const float level_fraction = footprint_lanes->level[lane] - (float)fine;
        const float share = coarse ? level_fraction : 1 - level_fraction;
        out->start[lane] = (int32_t)texture->level_start[level];
        out->width[lane] = (int32_t)rs_mip_size(width, (uint32_t)level);
        out->height[lane] = (int32_t)rs_mip_size(height, (uint32_t)level);
        out->weight[lane] = share / (float)footprint_lanes->taps[lane];
        max_taps = rs_imax(max_taps, footprint_lanes->taps[lane] & -((lane < count) & (share > 0)));
    }
    return max_taps;
}

RS_SHARED void find_pairs(int address, const float *firsts, const float *steps,
                          const int32_t *sizes, int32_t tap, texel_pairs *restrict out) {
    RS_EACH_LANE(lane) {
        const rs_texel_pair pair =
            rs_texel_pair_at(fmaf(steps[lane], (float)tap, firsts[lane]), sizes[lane], address);
        out->first[lane] = pair.first;
        out->second[lane] = pair.second;
        out->blend[lane] = pair.blend;
    }
}

/* With the address as a constant, the loop has few enough branches to be vectorised. */
RS_SHARED void along_axis(int address, const float *firsts, const float *steps,
                          const int32_t *sizes, int32_t tap, texel_pairs *restrict out) {
    switch (address) {
    case RS_ADDRESS_REPEAT: find_pairs(RS_ADDRESS_REPEAT, firsts, steps, sizes, tap, out); break;
    case RS_ADDRESS_CLAMP: find_pairs(RS_ADDRESS_CLAMP, firsts, steps, sizes, tap, out); break;
    default: find_pairs(RS_ADDRESS_MIRROR, firsts, steps, sizes, tap, out); break;
    }
}

RS_SHARED void fetch_quads(const rs_texture_record *texture, const footprints *footprint_lanes,
                           const levels *level, int32_t tap, quads *restrict out) {
    const uint32_t *texels = texture->texels;
    along_axis(texture->address_u, footprint_lanes->first.x, footprint_lanes->step.x, level->width,
               tap, &out->u);
    along_axis(texture->address_v, footprint_lanes->first.y, footprint_lanes->step.y, level->height,
               tap, &out->v);
    RS_EACH_LANE(lane) {
        const int32_t upper = level->start[lane] + out->v.first[lane] * level->width[lane];
        const int32_t lower = level->start[lane] + out->v.second[lane] * level->width[lane];
        const float weight = level->weight[lane];
        out->texels[0][lane] = texels[upper + out->u.first[lane]];
        out->texels[1][lane] = texels[upper + out->u.second[lane]];
        out->texels[2][lane] = texels[lower + out->u.first[lane]];
        out->texels[3][lane] = texels[lower + out->u.second[lane]];
        out->weight[lane] = tap < footprint_lanes->taps[lane] ? weight : 0;
    }
}

RS_SHARED void keep_nearest(const rs_texture_record *texture, const footprints *footprint_lanes,
                            quads *restrict quad) {
    RS_EACH_LANE(lane) {
        if (!rs_takes_nearest_texel(texture, footprint_lanes->level[lane])) continue;
        quad->u.blend[lane] = rs_nearer_texel(quad->u.blend[lane]);
        quad->v.blend[lane] = rs_nearer_texel(quad->v.blend[lane]);
    }
}

RS_SHARED float decode(bool encoded, uint32_t texel, int channel) {
    const int32_t code = (int32_t)(texel >> 8 * channel & 255);
    return encoded ? rs_srgb_table[code] : (float)code * (1.0F / 255);
}

RS_SHARED void add_channel(const quads *quad, bool encoded, int channel, float *restrict sums) {
    RS_EACH_LANE(lane) {
        const float upper =
            rs_mix(decode(encoded, quad->texels[0][lane], channel),
                   decode(encoded, quad->texels[1][lane], channel), quad->u.blend[lane]);
        const float lower =
            rs_mix(decode(encoded, quad->texels[2][lane], channel),
                   decode(encoded, quad->texels[3][lane], channel), quad->u.blend[lane]);
        sums[lane] =
            fmaf(rs_mix(upper, lower, quad->v.blend[lane]), quad->weight[lane], sums[lane]);
    }
}

RS_SHARED void add_quads(const quads *quad, bool encoded, rs_lanes4 *restrict sums) {
    add_channel(quad, encoded, 0, sums->xyz.x);
    add_channel(quad, encoded, 1, sums->xyz.y);
    add_channel(quad, encoded, 2, sums->xyz.z);
    add_channel(quad, false, 3, sums->w);
}

RS_CPU_HOT static void sample_lanes(const rs_texture_record *texture, const rs_uv_lanes *uvs,
                                    int32_t count, rs_lanes4 *restrict sums) {
    footprints footprint_lanes;
    levels level;
    quads quad;
    // NOLINTNEXTLINE(bugprone-branch-clone): the first copy knows these, and so is vectorised
    if (texture->anisotropic && !texture->nearest) {
        find_footprints(texture, uvs, &footprint_lanes);
    } else {
        find_footprints(texture, uvs, &footprint_lanes);
    }
    RS_EACH_LANE(lane) rs_put4(sums, lane, rs_v4(0, 0, 0, 0));
    for (int32_t coarse = 0; coarse < 2; coarse++) {
        const int32_t taps = find_levels(texture, &footprint_lanes, count, coarse, &level);
        for (int32_t tap = 0; tap < taps; tap++) {
            fetch_quads(texture, &footprint_lanes, &level, tap, &quad);
            if (texture->nearest & RS_NEAREST_MINIFY)
                keep_nearest(texture, &footprint_lanes, &quad);
            texture->linear ? add_quads(&quad, false, sums) : add_quads(&quad, true, sums);
        }
    }
}

void rs_sample_lanes(const rs_texture_record *texture, const rs_uv_lanes *uvs, int32_t count,
                     rs_lanes4 *texels) {
    sample_lanes(texture, uvs, count, texels);
}
