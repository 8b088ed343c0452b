/* The alpha test. It decides ids, so it reads texels through the software sampler on both back
 * ends. It is made at every sample, which also smooths the edges of a cut-out. */
#ifndef RS_MATERIAL_ALPHA_TEST_H
#define RS_MATERIAL_ALPHA_TEST_H

#include "kernels/material/interpolate.h"
#include "kernels/material/sampler.h"

typedef struct rs_mask {
    rs_basis basis;
    rs_vec3 alphas; /* the material's factor, times each vertex's own */
    rs_vec2 uvs[3];
    float cutoff;
    const rs_texture_record *texture; /* or NULL */
} rs_mask;

/* Other layers have no mask, and the compiler drops every use of this one. */
RS_SHARED void rs_mask_load(const rs_frame *frame, rs_render_pass pass, uint64_t tag,
                            rs_mask *mask) {
    if (pass != RS_PASS_MASKED) return;
    const rs_source source = rs_source_of(frame, tag);
    const rs_material_record *material = source.instance->material;
    const rs_vec4 *colors = source.mesh->colors;
    mask->basis = rs_basis_of(frame, &source);
    mask->cutoff = material->alpha_cutoff;
    mask->texture = material->maps[RS_MAP_BASE_COLOR];
    mask->alphas = rs_splat(material->base_color.w);
    if (colors)
        mask->alphas =
            rs_mul(mask->alphas, rs_v3(colors[source.vertices[0]].w, colors[source.vertices[1]].w,
                                       colors[source.vertices[2]].w));
    rs_load_uvs(&source, mask->texture ? mask->texture->uv_set : 0, mask->uvs);
}

RS_BULKY bool rs_mask_keeps(const rs_frame *frame, const rs_mask *mask, int32_t x, int32_t y,
                            int32_t sample) {

    const rs_barycentrics barycentrics =
        rs_barycentrics_at(frame, &mask->basis, x * RS_PIXEL + rs_sample_x(frame, sample),
                           y * RS_PIXEL + rs_sample_y(frame, sample));
    /* From one corner's value, so that a constant alpha equal to the cutoff stays equal. */
    const rs_vec3 alphas = mask->alphas;
    float alpha = alphas.x + rs_dot(rs_sub(alphas, rs_splat(alphas.x)), barycentrics.at);
    if (mask->texture)
        alpha *= rs_sample_alpha(mask->texture, rs_interpolate_uv(mask->uvs, &barycentrics));
    return alpha >= mask->cutoff;
}

#endif
