/* The alpha test. It decides ids, so it reads texels through the software sampler on both back
 * ends. It is made at every sample, which also smooths the edges of a cut-out. */
#ifndef RS_MATERIAL_ALPHA_TEST_H
#define RS_MATERIAL_ALPHA_TEST_H

#include "kernels/material/clip_plane.h"
#include "kernels/material/sampler.h"
#include "kernels/raster/raster.h"

/* The arguments of the masked pass's raster kernels. */
typedef struct rs_masked_args {
    rs_raster_args raster;
    rs_draw draw;
} rs_masked_args;

RS_LAUNCHER(rs_masked_medium_launch);
RS_LAUNCHER(rs_masked_tiles_launch);

/* The alpha test's inputs for one triangle. */
typedef struct rs_mask {
    rs_basis basis;
    rs_vec3 alphas;         /* the material's factor, times each vertex's own */
    rs_vec3 clip_distances; /* zero without a clipping plane */
    rs_vec2 uvs[3];
    float cutoff;
    const rs_texture_record *texture; /* or NULL */
} rs_mask;

RS_SHARED void rs_mask_load(const rs_draw *draw, uint64_t tag, rs_mask *mask) {

    const rs_source source = rs_source_of(draw, tag);
    const rs_material_record *material = source.instance->material;
    mask->basis = rs_basis_of(&draw->target, &source);
    mask->cutoff = material->alpha_cutoff;
    mask->texture = material->maps[RS_MAP_BASE_COLOR];
    mask->alphas = rs_splat(material->base_color.w);
    if (source.mesh->colors) {
        rs_vec4 colors[3];
        rs_load_corners(&source, RS_COLORS, colors);
        mask->alphas = rs_mul(mask->alphas, rs_v3(colors[0].w, colors[1].w, colors[2].w));
    }
    mask->clip_distances = rs_splat(0);
    if (draw->has_clip_plane) {
        mask->clip_distances = rs_clip_distances(draw, &source);
        if (source.instance->pass == RS_PASS_OPAQUE) {
            mask->cutoff = -INFINITY;
            mask->texture = NULL;
        }
    }
    rs_load_uvs(&source, mask->texture ? mask->texture->uv_set : 0, mask->uvs);
}

/* Whether a sample passes the alpha test. `loaded` is an rs_mask. */
RS_BULKY bool rs_mask_keeps(const rs_target *target, const void *loaded, int32_t x, int32_t y,
                            int32_t sample, uint64_t key) {
    const rs_mask *mask = (const rs_mask *)loaded;
    const rs_barycentrics barycentrics = rs_barycentrics_at(
        target, &mask->basis, rs_view_of(&target->layout, key),
        x * RS_PIXEL + rs_sample_x(target, sample), y * RS_PIXEL + rs_sample_y(target, sample));
    /* Interpolates differences, so that a constant alpha equal to the cutoff stays equal. */
    const rs_vec3 alphas = mask->alphas;
    float alpha = alphas.x + rs_dot(rs_sub(alphas, rs_splat(alphas.x)), barycentrics.at);
    if (mask->texture)
        alpha *= rs_sample_alpha(mask->texture, rs_interpolate_uv(mask->uvs, &barycentrics));
    return alpha >= mask->cutoff && !rs_is_clipped(mask->clip_distances, &barycentrics);
}

#endif
