/* Float textures: their mip levels, sampling, and the gradients of both. */
#include "kernels/tensor/mip_jobs.h"
#include "kernels/tensor/texture_jobs.h"
#include "tensor/call.h"

_Static_assert(RS_MAX_TENSOR_TEXTURE >> (RS_TENSOR_LEVELS - 1) == 1, "every level has an entry");
_Static_assert((int)RS_TRILINEAR == (int)RS_LOOKUP_LINEAR_MIPMAP_LINEAR &&
                   (int)RS_CUBE == (int)RS_BOUNDARY_CUBE,
               "the kernels' enums are the API's");

/* A texture's levels, as they lie one after another. */
typedef struct pyramid {
    rs_texture_shape shape;
    size_t starts[RS_TENSOR_LEVELS + 1]; /* in texels, and then the end */
} pyramid;

/* False if the texture is past a limit. */
static bool measure_levels(const rs_tensor_texture *texture, bool mipmapped, pyramid *levels) {
    const uint64_t layers = (uint64_t)texture->count * (texture->cube ? 6 : 1);
    *levels = (pyramid){
        .shape = {(uint32_t)layers, texture->height, texture->width, texture->channels, 1}};
    rs_texture_shape *shape = &levels->shape;
    if (shape->width > RS_MAX_TENSOR_TEXTURE || shape->height > RS_MAX_TENSOR_TEXTURE ||
        (double)layers * shape->width * shape->height > RS_MAX_TENSOR_ITEMS / 2.0 ||
        shape->channels > 1 << 24)
        return false;
    while (mipmapped && (shape->width | shape->height) >> shape->levels &&
           shape->levels != texture->levels)
        shape->levels++;
    for (uint32_t level = 0; level < shape->levels; level++)
        levels->starts[level + 1] = levels->starts[level] + rs_level_texels(shape, level);
    return true;
}

static pyramid check_texture(rs_tensor_run *run, const rs_tensor_texture *texture, bool mipmapped) {
    pyramid levels;
    rs_tensor_require(
        run, measure_levels(texture, mipmapped, &levels), RS_ERR_LIMIT,
        "the texture is %u of %u by %u by %u; the limits are %d texels a side and 2^30 in all",
        texture->count, texture->height, texture->width, texture->channels, RS_MAX_TENSOR_TEXTURE);
    rs_tensor_require(run, texture->height && texture->width, RS_ERR_ARGUMENT,
                      "the texture has no texels");
    rs_tensor_require(run, !texture->cube || texture->height == texture->width, RS_ERR_ARGUMENT,
                      "the cube map's faces are %u by %u, and must be square", texture->height,
                      texture->width);
    const bool has_texels = texture->count && texture->channels;
    RS_CHECK_ARRAY(run, texture, texels, has_texels);
    RS_CHECK_ARRAY(run, texture, mip, has_texels && levels.shape.levels > 1 && !texture->mip_list);
    for (uint32_t level = 1; texture->mip_list && level < levels.shape.levels; level++)
        rs_tensor_check_array(run, "a level of mip_list", texture->mip_list[level - 1], has_texels);
    return levels;
}

size_t rs_tensor_mip_floats(const rs_tensor_texture *texture) {
    pyramid levels;
    if (!texture || !measure_levels(texture, true, &levels)) return 0;
    return (levels.starts[levels.shape.levels] - levels.starts[1]) * texture->channels;
}

static const float *level_of(const rs_tensor_texture *texture, const pyramid *levels,
                             uint32_t level) {
    if (level == 0) return texture->texels;
    if (texture->mip_list) return texture->mip_list[level - 1];
    return texture->mip
               ? texture->mip + (levels->starts[level] - levels->starts[1]) * texture->channels
               : NULL;
}

static rs_texture_shape shape_of_level(const pyramid *levels, uint32_t level) {
    const rs_texture_shape *whole = &levels->shape;
    return (rs_texture_shape){whole->layers, rs_level_side(whole->height, level),
                              rs_level_side(whole->width, level), whole->channels, 0};
}

/* The shape of one level, with the number of coarser ones that a pass can collect into it. */
static rs_texture_shape pass_from(const pyramid *levels, uint32_t level, uint32_t most) {
    rs_texture_shape shape = shape_of_level(levels, level);
    most = rs_umin(most, levels->shape.levels - 1 - level);
    while (shape.levels < most && rs_halves_exactly(rs_level_side(shape.width, shape.levels),
                                                    rs_level_side(shape.height, shape.levels)))
        shape.levels++;
    if (shape.levels == 0) shape.levels = most > 0;
    return shape;
}

/* Builds one or more of the `left` levels that follow the arguments' own, and gives their number.
 */
static uint32_t build_levels(rs_tensor_run *run, rs_mip_args *args, uint32_t left) {
    rs_texture_shape *shape = &args->shape;
    shape->levels = rs_umin(rs_umin((uint32_t)rs_lowest_bit(shape->width | shape->height), left),
                            RS_MIP_TILE_LEVELS);
#ifdef RS_WITH_CUDA
    if (run->call->on_device && shape->levels > 1) {
        rs_tensor_launch(run, rs_build_mips_launch(args), args);
        return shape->levels;
    }
#endif
    rs_tensor_job(run, &rs_build_mip_job, args, rs_level_texels(shape, 1));
    return 1;
}

bool rs_tensor_build_mip(rs_tensor_call *call, const rs_tensor_texture *texture, rs_error *err) {
    rs_tensor_run run;
    if (!rs_tensor_open(&run, call, texture, texture, err)) return false;
    rs_tensor_require(&run, !texture->mip_list, RS_ERR_ARGUMENT,
                      "the texture has a mip_list already");
    const pyramid levels = check_texture(&run, texture, true);
    if (!rs_tensor_start(&run)) return rs_tensor_close(&run);
    for (uint32_t level = 0; level + 1 < levels.shape.levels;) {
        rs_mip_args args = {.shape = shape_of_level(&levels, level),
                            .fine = level_of(texture, &levels, level),
                            .coarse = (float *)level_of(texture, &levels, level + 1)};
        level += build_levels(&run, &args, levels.shape.levels - 1 - level);
    }
    return rs_tensor_close(&run);
}

static rs_texture_args check(rs_tensor_run *run, const rs_tensor_texture *texture,
                             const rs_sample_desc *desc, pyramid *levels, uint32_t *pixels) {
    *pixels = rs_tensor_check_images(run, desc->images, desc->height, desc->width);
    *levels = check_texture(run, texture, desc->filter >= RS_LOOKUP_LINEAR_MIPMAP_NEAREST);
    rs_tensor_require(run,
                      (unsigned)desc->filter <= RS_LOOKUP_LINEAR_MIPMAP_LINEAR &&
                          (unsigned)desc->boundary <= RS_BOUNDARY_CUBE,
                      RS_ERR_ARGUMENT, "filter or boundary is none of its choices");
    rs_tensor_require(run, texture->cube == (desc->boundary == RS_BOUNDARY_CUBE), RS_ERR_ARGUMENT,
                      "a cube map, and no other texture, takes the cube boundary");
    rs_tensor_require(run, texture->count == 1 || texture->count == desc->images, RS_ERR_ARGUMENT,
                      "there are %u textures for %u images", texture->count, desc->images);
    RS_CHECK_ARRAY(run, desc, uv, *pixels);
    RS_CHECK_ARRAY(run, desc, uv_da, false);
    RS_CHECK_ARRAY(run, desc, bias, false);
    rs_texture_args args = {.shape = levels->shape,
                            .layers_per_image = texture->count == 1 ? 0
                                                : texture->cube     ? 6
                                                                    : 1,
                            .image_width = desc->width,
                            .image_pixels = desc->height * desc->width,
                            .filter = (rs_texel_filter)desc->filter,
                            .boundary = (rs_boundary_mode)desc->boundary,
                            .uv = desc->uv,
                            .uv_da = levels->shape.levels > 1 ? desc->uv_da : NULL,
                            .bias = desc->bias,
                            .out = desc->out,
                            .grad_out = desc->grad_out,
                            .grad_uv = desc->grad_uv,
                            .grad_uv_da = desc->grad_uv_da,
                            .grad_bias = desc->grad_bias};
    for (uint32_t level = 0; level < levels->shape.levels; level++) {
        args.levels[level] = level_of(texture, levels, level);
        args.level_starts[level] = (uint32_t)levels->starts[level];
    }
    return args;
}

bool rs_tensor_sample(rs_tensor_call *call, const rs_tensor_texture *texture,
                      const rs_sample_desc *desc, rs_error *err) {
    rs_tensor_run run;
    if (!rs_tensor_open(&run, call, texture, desc, err)) return false;
    pyramid levels;
    uint32_t pixels;
    const rs_texture_args args = check(&run, texture, desc, &levels, &pixels);
    RS_CHECK_ARRAY(&run, desc, out, pixels && texture->channels);
    if (rs_tensor_start(&run))
        rs_tensor_job(&run, texture->cube ? &rs_sample_cube_job : &rs_sample_flat_job, &args,
                      pixels);
    return rs_tensor_close(&run);
}

/* Writes one level's gradient, with that of up to `most` coarser ones. `result` is NULL to leave it
 * among the `sums`. */
static void collect(rs_tensor_run *run, const pyramid *levels, const rs_texture_args *sums,
                    uint32_t level, uint32_t most, float *result) {
    float *values = sums->grad_texels.values,
          *own = values + levels->starts[level] * sums->grad_channels;
    float *to = result ? result : own;
    rs_mip_args args = {.shape = pass_from(levels, level, most),
                        .fine = own,
                        .coarse = values + levels->starts[level + 1] * sums->grad_channels,
                        .padded = sums->grad_channels,
                        .result = to,
                        .result_channels = result ? levels->shape.channels : sums->grad_channels};
    for (uint32_t i = 0; i < args.shape.levels; i++) {
        const rs_texture_shape coarse = shape_of_level(levels, level + 1 + i);
        args.parents[i] =
            (rs_mip_parent){(uint32_t)(levels->starts[level + 1 + i] - levels->starts[level + 1]),
                            coarse.width, coarse.height,
                            (float)coarse.width / (float)args.shape.width *
                                ((float)coarse.height / (float)args.shape.height)};
    }
    rs_tensor_job(run, &rs_collect_mip_job, &args, rs_level_texels(&levels->shape, level));
}

/* Built levels pass their gradients on to level 0, the coarsest first. Listed ones keep theirs. */
static void hand_out(rs_tensor_run *run, const rs_tensor_texture *texture, const pyramid *levels,
                     const rs_texture_args *sums) {
    const uint32_t most = texture->mip_list ? 0 : RS_TENSOR_LEVELS;
    uint32_t firsts[RS_TENSOR_LEVELS], count = 0;
    for (uint32_t level = 0; most && level + 1 < levels->shape.levels;
         level += pass_from(levels, level, most).levels)
        firsts[count++] = level;
    while (count > 1) collect(run, levels, sums, firsts[--count], most, NULL);
    if (texture->grad_texels) collect(run, levels, sums, 0, most, texture->grad_texels);
    for (uint32_t level = 1; !most && texture->grad_mip_list && level < levels->shape.levels;
         level++)
        if (texture->grad_mip_list[level - 1])
            collect(run, levels, sums, level, 0, texture->grad_mip_list[level - 1]);
}

bool rs_tensor_sample_backward(rs_tensor_call *call, const rs_tensor_texture *texture,
                               const rs_sample_desc *desc, rs_error *err) {
    rs_tensor_run run;
    if (!rs_tensor_open(&run, call, texture, desc, err)) return false;
    pyramid levels;
    uint32_t pixels;
    rs_texture_args args = check(&run, texture, desc, &levels, &pixels);
    RS_CHECK_ARRAY(&run, desc, grad_out, pixels && texture->channels);
    RS_CHECK_ARRAY(&run, desc, grad_uv, false);
    RS_CHECK_ARRAY(&run, desc, grad_uv_da, false);
    RS_CHECK_ARRAY(&run, desc, grad_bias, false);
    RS_CHECK_ARRAY(&run, texture, grad_texels, false);
    for (uint32_t level = 1; texture->grad_mip_list && level < levels.shape.levels; level++)
        rs_tensor_check_array(&run, "a level of grad_mip_list", texture->grad_mip_list[level - 1],
                              false);

    /* A fourth channel lets a GPU add a texel with one atomic, which pays for the copy. */
    const size_t texels = levels.starts[levels.shape.levels];
    const bool pads = call->on_device && texture->channels == 3 && pixels >= texels / 4;
    const bool copies = pads || levels.shape.levels > 1;
    args.grad_channels = pads ? 4 : texture->channels;
    const size_t floats = texels * args.grad_channels;
    float *sums = copies ? rs_tensor_take(&run, floats, sizeof *sums) : texture->grad_texels;
    const bool wanted =
        floats && (texture->grad_texels || (texture->mip_list && texture->grad_mip_list));
    args.grad_texels = rs_tensor_take_gradient(&run, wanted ? sums : NULL, floats);
    if (!rs_tensor_start(&run)) return rs_tensor_close(&run);
    rs_tensor_accumulate(
        &run, texture->cube ? &rs_sample_cube_backward_job : &rs_sample_flat_backward_job, &args,
        pixels, &args.grad_texels, floats);
    if (wanted && copies) hand_out(&run, texture, &levels, &args);
    return rs_tensor_close(&run);
}
