/* Prefilters an environment with GGX. It takes no random samples, and so has no noise.
 *
 * The image is gathered into a quadtree of patches, each of which keeps its exact power and the
 * direction that this mostly comes from. A texel then sums the whole sphere, taking small patches
 * where its lobe changes quickly and large ones elsewhere (Barnes and Hut, 1986). A sun is counted
 * once, in full, and in its place. */
#ifndef RS_LIGHT_ENVIRONMENT_FILTER_H
#define RS_LIGHT_ENVIRONMENT_FILTER_H

#include "kernels/light/environment_maps.h"

enum { RS_PATCH_DEPTHS = 5 };

typedef struct rs_filter_pass {
    rs_panorama image;
    rs_sky_patch *patches[RS_PATCH_DEPTHS]; /* the children of patch i are 4i to 4i + 3 */
    int32_t depth;                          /* the quadtree level that is being built */
    rs_sheen_lights *sheen;

    rs_octahedron target;
    float alpha_squared;
    /* A patch is replaced by its children if it is this near the lobe's axis or horizon. */
    float axis_cosines[RS_PATCH_DEPTHS], horizon_sines[RS_PATCH_DEPTHS];
} rs_filter_pass;

/* Accumulates weighted sums. rs_sky_patch_normalize turns them into means. */
RS_SHARED void rs_sky_patch_add(rs_sky_patch *sum, rs_sky_patch part) {
    sum->center = rs_add_scaled(sum->center, part.center, part.area);
    sum->area += part.area;
    sum->power = rs_add(sum->power, part.power);
    sum->source = rs_add_scaled(sum->source, part.source, rs_dot(part.power, rs_splat(1)));
}

RS_SHARED rs_sky_patch rs_sky_patch_normalize(rs_sky_patch sum) {
    const float light = rs_dot(sum.power, rs_splat(1));
    sum.center = rs_scale(sum.center, 1 / sum.area);
    sum.source = light > 1e-30F ? rs_scale(sum.source, 1 / light) : sum.center;
    return sum;
}

RS_SHARED rs_sky_patch rs_no_sky_patch(void) {
    const rs_sky_patch none = {rs_splat(0), 0, rs_splat(0), rs_splat(0)};
    return none;
}

/* The middle and the length of what pixel `pixel` of `pixels` shares with cell `cell` of `cells`,
 * as fractions of the whole. */
RS_SHARED rs_vec2 rs_overlap(int32_t pixel, int32_t pixels, int32_t cell, int32_t cells) {
    const int32_t from = rs_imax(pixel * cells, cell * pixels);
    const int32_t to = rs_imin((pixel + 1) * cells, (cell + 1) * pixels);
    const float unit = 1 / (float)(pixels * cells);
    return rs_v2((float)(from + to) * 0.5F * unit, (float)(to - from) * unit);
}

/* Builds a leaf patch from the pixels, and parts of pixels, that it covers. */
RS_SHARED void rs_gather_patch(const rs_filter_pass *pass, uint32_t item) {
    const rs_panorama *image = &pass->image;
    const int32_t root = (int32_t)item >> 2 * pass->depth;
    int32_t column = root % (2 * RS_ROOT_ROWS), row = root / (2 * RS_ROOT_ROWS);
    for (int32_t shift = 2 * pass->depth - 2; shift >= 0; shift -= 2) {
        column = 2 * column + (int32_t)(item >> shift & 1);
        row = 2 * row + (int32_t)(item >> shift >> 1 & 1);
    }
    const int32_t rows = RS_ROOT_ROWS << pass->depth, columns = 2 * rows;
    rs_sky_patch sum = rs_no_sky_patch();
    for (int32_t y = row * image->height / rows; y * rows < (row + 1) * image->height; y++) {
        const rs_vec2 v = rs_overlap(y, image->height, row, rows);
        const float level = sinf(RS_PI * v.x), up = cosf(RS_PI * v.x);
        for (int32_t x = column * image->width / columns; x * columns < (column + 1) * image->width;
             x++) {
            const rs_vec2 u = rs_overlap(x, image->width, column, columns);
            const rs_vec2 heading = rs_heading(u.x);
            const rs_vec3 direction = rs_v3(heading.x * level, up, heading.y * level);
            const float area = 2 * RS_PI * RS_PI * level * u.y * v.y;
            const rs_sky_patch part = {
                direction, area, rs_scale(image->pixels[y * image->width + x], area), direction};
            rs_sky_patch_add(&sum, part);
        }
    }
    pass->patches[pass->depth][item] = rs_sky_patch_normalize(sum);
}

RS_SHARED void rs_merge_patches(const rs_filter_pass *pass, uint32_t item) {
    rs_sky_patch sum = rs_no_sky_patch();
    for (uint32_t child = 4 * item; child < 4 * item + 4; child++)
        rs_sky_patch_add(&sum, pass->patches[pass->depth + 1][child]);
    pass->patches[pass->depth][item] = rs_sky_patch_normalize(sum);
}

/* Root patches are narrow near the poles, so a light takes four of them in the top and bottom rows,
 * and two in the rows next to those. */
RS_SHARED void rs_merge_sheen_light(const rs_filter_pass *pass, uint32_t item) {
    uint32_t first = 0, count = 0;
    for (uint32_t i = 0; i <= item; i++) {
        first += count;
        const uint32_t row = first / (2 * RS_ROOT_ROWS);
        count = rs_umax(4U >> rs_umin(row, RS_ROOT_ROWS - 1 - row), 1);
    }
    rs_sky_patch sum = rs_no_sky_patch();
    for (uint32_t i = first; i < first + count; i++) rs_sky_patch_add(&sum, pass->patches[0][i]);
    sum = rs_sky_patch_normalize(sum);
    rs_sheen_lights *lights = pass->sheen;
    lights->x[item] = sum.source.x, lights->y[item] = sum.source.y, lights->z[item] = sum.source.z;
    lights->red[item] = sum.power.x, lights->green[item] = sum.power.y;
    lights->blue[item] = sum.power.z, lights->area[item] = sum.area;
}

/* GGX times the cosine, up to a factor, for an eye on the normal and light at `cosine` to it. */
RS_SHARED float rs_ggx_filter_weight(float alpha_squared, float cosine) {
    const float spread = fmaf(alpha_squared - 1, cosine, alpha_squared + 1);
    return rs_max(cosine, 0) / (spread * spread);
}

RS_SHARED void rs_blur_texel(const rs_filter_pass *pass, uint32_t item) {
    const rs_vec3 axis = rs_octahedron_direction(&pass->target, item);
    rs_vec3 light = rs_splat(0);
    float area = 0;
    for (uint32_t depth = 0, index = 0; depth > 0 || index < RS_ROOT_PATCHES;) {
        const rs_sky_patch *patch = &pass->patches[depth][index];
        const float cosine = rs_dot(axis, patch->center);
        if (cosine > pass->axis_cosines[depth] || fabsf(cosine) < pass->horizon_sines[depth]) {
            depth++;
            index *= 4;
            continue;
        }
        if (cosine > -0.2F) { /* else all of it is under the horizon */
            const float weight =
                rs_ggx_filter_weight(pass->alpha_squared, rs_dot(axis, patch->source));
            light = rs_add_scaled(light, patch->power, weight);
            area = fmaf(patch->area, rs_ggx_filter_weight(pass->alpha_squared, cosine), area);
        }
        for (index++; depth > 0 && index % 4 == 0; depth--) index /= 4;
    }
    pass->target.texels[item] = rs_extend(rs_scale(light, 1 / area), 0);
}

/* Roughness 0 is the image itself, averaged over the texel where the image is the finer. */
RS_SHARED void rs_mirror_texel(const rs_filter_pass *pass, uint32_t item) {
    const rs_vec3 axis = rs_octahedron_direction(&pass->target, item);
    const int32_t taps = (pass->image.width - 1) / (2 * pass->target.steps) + 1;
    const rs_vec3 east = rs_normalize_or(rs_v3(-axis.z, 0, axis.x), rs_v3(1, 0, 0));
    const rs_vec3 north = rs_cross(east, axis);
    const float pitch = 2 / (float)(pass->target.steps * taps), middle = 0.5F * (float)(taps - 1);
    rs_vec3 sum = rs_splat(0);
    for (int32_t y = 0; y < taps; y++) {
        for (int32_t x = 0; x < taps; x++) {
            const rs_vec3 place =
                rs_v3(1, ((float)x - middle) * pitch, ((float)y - middle) * pitch);
            sum = rs_add(sum, rs_panorama_at(&pass->image, rs_combine(axis, east, north, place)));
        }
    }
    pass->target.texels[item] = rs_extend(rs_scale(sum, 1 / (float)(taps * taps)), 0);
}

#endif
