/* Addressing, filtering and mip selection, against Vulkan's equations. */
#include <string.h>

#include "groups.h"
#include "ray_cast.h"
#include "scene/bounds.h"

enum { SIZE = 32 }; /* of the frames */

static rs_image_desc random_image(uint32_t width, uint32_t height, bool linear, uint64_t seed) {
    uint8_t *bytes = test_array(width * height, 4);
    for (uint32_t i = 0; i < 4 * width * height; i++) bytes[i] = 64 + random_bits(&seed) % 192;
    return (rs_image_desc){width, height, bytes, .linear = linear};
}

/* Upright black and white stripes. */
static rs_image_desc stripes(uint32_t size, uint32_t stripe_width) {
    uint8_t(*texels)[4] = test_array(size * size, sizeof *texels);
    for (uint32_t i = 0; i < size * size; i++)
        memset(texels[i], i % size / stripe_width % 2 ? 255 : 0, sizeof texels[i]);
    return (rs_image_desc){size, size, .rgba = (uint8_t *)texels};
}

static const rs_scene *textured(rs_mesh_desc mesh, rs_image_desc image, rs_texture sampler) {
    rs_scene *scene = new_scene();
    rs_material_desc material = unlit(1, 1, 1);
    sampler.image = add_texture(scene, image).image;
    material.textures[RS_SLOT_BASE_COLOR] = sampler;
    place(scene, add_mesh(scene, mesh), material, RS_IDENTITY);
    return scene;
}

static frame draw_textured(rs_image_desc image, rs_texture sampler) {
    return draw(textured(square(), image, sampler), square_view(SIZE));
}

static long wrap(long i, long size, rs_wrap mode) {
    if (mode == RS_WRAP_CLAMP) return i < 0 ? 0 : i < size ? i : size - 1;
    const long period = mode == RS_WRAP_MIRROR ? 2 * size : size;
    const long within = (i % period + period) % period;
    return within < size ? within : period - 1 - within;
}

static rs_dvec3 texel(const rs_image_desc *image, const rs_texture *sampler, long x, long y) {
    const uint8_t *bytes =
        &image->rgba[4 * (wrap(y, image->height, sampler->wrap_v) * image->width +
                          wrap(x, image->width, sampler->wrap_u))];
    double linear[3];
    for (int i = 0; i < 3; i++)
        linear[i] = image->linear ? bytes[i] / 255.0 : srgb_decode(bytes[i]);
    return rs_dvec3_load(linear);
}

/* A filtered colour, and the least and greatest of the texels that went into it. */
typedef struct blend {
    double value[3];
    rs_box texels;
} blend;

/* The full-size image at (u, v), before the sampler's transform. */
static blend magnified(const rs_image_desc *image, const rs_texture *sampler, double u, double v) {
    const float *t = sampler->transform;
    double x = (t[0] * u + t[2] * v + t[4]) * image->width;
    double y = (t[1] * u + t[3] * v + t[5]) * image->height;
    if (sampler->nearest) x = floor(x) + 0.5, y = floor(y) + 0.5;
    const double left = floor(x - 0.5), top = floor(y - 0.5);
    blend result = {.texels = RS_EMPTY_BOX};
    rs_dvec3 sum = {0};
    for (int i = 0; i < (sampler->nearest ? 1 : 4); i++) {
        const double column = left + (i & 1), row = top + (i >> 1);
        const double weight = (1 - fabs(x - 0.5 - column)) * (1 - fabs(y - 0.5 - row));
        const rs_dvec3 color = texel(image, sampler, lround(column), lround(row));
        sum = rs_dadd(sum, rs_dscale(color, weight));
        rs_box_add(&result.texels, color);
    }
    rs_dvec3_store(result.value, sum);
    return result;
}

/* Texture units blend with 8-bit weights. One that is 1/256 off, on each of two axes, moves the
 * light by that share of the texels' range. A code either way is for decoding and rounding. */
static void assert_blend(const uint8_t *pixel, blend wanted) {
    const double weight_error = backend_under_test() == RS_BACKEND_CUDA ? 1.0 / 256 : 0;
    for (int c = 0; c < 3; c++) {
        const double error = 2 * weight_error * (wanted.texels.high[c] - wanted.texels.low[c]);
        const double least = srgb_encode(wanted.value[c] - error);
        const double most = srgb_encode(wanted.value[c] + error);
        assert_near(pixel[c], (least + most) / 2, (most - least) / 2 + 1);
    }
}

static void check_magnified(rs_image_desc image, rs_texture sampler) {
    const frame drawn = draw_textured(image, sampler);
    for (size_t y = 0; y < SIZE; y++)
        for (size_t x = 0; x < SIZE; x++)
            assert_blend(drawn.color[y * SIZE + x],
                         magnified(&image, &sampler, (x + 0.5) / SIZE, (y + 0.5) / SIZE));
}

static void an_image_at_its_own_size_comes_back_unchanged(void **state) {
    (void)state;
    const rs_image_desc image = random_image(SIZE, SIZE, false, 1);
    const frame drawn = draw_textured(image, (rs_texture){0});
    for (size_t p = 0; p < drawn.pixels; p++)
        for (int c = 0; c < 3; c++) assert_near(drawn.color[p][c], image.rgba[4 * p + c], 1);
}

static void each_axis_wraps_by_its_own_mode(void **state) {
    (void)state;
    for (int i = 0; i < 6; i++) {
        const rs_texture sampler = {.wrap_u = (rs_wrap)(i % 3),
                                    .wrap_v = (rs_wrap)((i + 1) % 3),
                                    .transform = {4, 0, 0, 4, -2, -2},
                                    .nearest = i >= 3};
        check_magnified(random_image(4, 2, false, i), sampler);
    }
}

static void a_texture_transform_moves_turns_and_shears(void **state) {
    (void)state;
    const rs_texture sampler = {.transform = {0.9F, -0.5F, 0.3F, 1.2F, 0.15F, -0.4F}};
    check_magnified(random_image(5, 3, false, 2), sampler);
}

static void a_linear_image_is_not_decoded(void **state) {
    (void)state;
    check_magnified(random_image(3, 3, true, 3), (rs_texture){.transform = {1, 0, 0, 1}});
}

/* Filtering the bytes would give 128 half way, where light gives 188. */
static void srgb_is_decoded_before_filtering(void **state) {
    (void)state;
    check_magnified(stripes(2, 1), (rs_texture){.transform = {1, 0, 0, 1}});
    const frame far = draw_textured(stripes(2, 1), (rs_texture){.transform = {999, 0, 0, 999}});
    for (size_t p = 0; p < far.pixels; p++) assert_color(&far, p, (rs_dvec3){0.5, 0.5, 0.5}, 1.5);
}

static void a_texture_reads_the_set_that_it_names(void **state) {
    (void)state;
    static const float constant[] = {0.75F, 0.5F, 0.75F, 0.5F, 0.75F, 0.5F, 0.75F, 0.5F};
    rs_mesh_desc mesh = square();
    mesh.uvs[1] = constant;
    const frame drawn =
        draw(textured(mesh, stripes(2, 1), (rs_texture){.uv_set = 1}), square_view(SIZE));
    for (size_t p = 0; p < drawn.pixels; p++) assert_color(&drawn, p, (rs_dvec3){1, 1, 1}, 1);
}

static void texture_coordinates_are_perspective_correct(void **state) {
    (void)state;
    const rs_image_desc image = random_image(3, 4, false, 4);
    const rs_texture sampler = {.transform = {1, 0, 0, 1}};
    const rs_scene *scene = textured(square(), image, sampler);
    rs_view view = plain_view(128, 128);
    view.camera = (rs_camera){{1, 0.4, 1.2}, {0, 0, 0}, {0, 1, 0}, .fov_degrees = 60};
    const frame drawn = draw(scene, view);
    assert_true(covered_pixels(&drawn) > drawn.pixels / 2);
    const triangle plane = world_triangle(scene, (pixel_id){0, 0});
    for (size_t p = 0; p < drawn.pixels; p++) {
        if (drawn.ids[p].instance < 0) continue;
        const plane_hit hit = hit_plane(ray_of_pixel(&view, p), &plane);
        assert_blend(drawn.color[p], magnified(&image, &sampler, hit.weights[2], hit.weights[1]));
    }
}

enum { STRIPES_SIZE = 64 };

/* Steps so many texels for each pixel, with the first pixel's centre at texel coordinate `first`.
 */
static rs_texture stepping(double across, double down, double first) {
    const double scale = (double)SIZE / STRIPES_SIZE;
    return (rs_texture){
        .transform = {across * scale, 0, 0, down * scale, (first - across / 2) / STRIPES_SIZE, 0}};
}

/* Stripes 2^k wide are single texels in level k and plain grey in level k + 1. So their contrast
 * tells the level of detail: it falls from 1 at k to 0 at k + 1. */
static void check_contrast(const frame *drawn, double stripes_per_pixel, double contrast) {
    for (size_t p = 0; p < drawn->pixels; p++) {
        const double phase = fmod((double)(p % SIZE) * stripes_per_pixel, 2);
        const double sharp = 1 - fabs(phase - 1);
        assert_near(srgb_decode(drawn->color[p][0]), 0.5 + contrast * (sharp - 0.5), 0.04);
    }
}

static void the_mip_level_is_the_logarithm_of_texels_per_pixel(void **state) {
    (void)state;
    static const double ratios[] = {1, 1.25, 1.6, 2};
    for (uint32_t width = 1; width <= 16; width *= 4) {
        for (size_t i = 0; i < RS_COUNT_OF(ratios); i++) {
            const double step = ratios[i] * width;
            const frame drawn =
                draw_textured(stripes(STRIPES_SIZE, width), stepping(step, step, width / 2.0));
            check_contrast(&drawn, ratios[i], 1 - log2(ratios[i]));
        }
    }
}

static void a_texture_without_mipmaps_stays_sharp(void **state) {
    (void)state;
    rs_texture sampler = stepping(5, 5, 0.5);
    sampler.no_mipmaps = true;
    const frame drawn = draw_textured(stripes(STRIPES_SIZE, 1), sampler);
    check_contrast(&drawn, 5, 1);
}

static void nearest_magnification_still_minifies_through_mipmaps(void **state) {
    (void)state;
    rs_texture sampler = stepping(5, 5, 0.5);
    sampler.nearest = true;
    const frame drawn = draw_textured(stripes(STRIPES_SIZE, 1), sampler);
    check_contrast(&drawn, 5, 0);
}

/* An isotropic filter would take level 3, which is grey. */
static void anisotropic_filtering_keeps_detail_across_the_long_axis(void **state) {
    (void)state;
    const frame drawn = draw_textured(stripes(STRIPES_SIZE, 1), stepping(1, 8, 0.5));
    check_contrast(&drawn, 1, 1);
}

/* A single tap at level 0 would see black alone. */
static void anisotropic_filtering_averages_along_the_long_axis(void **state) {
    (void)state;
    const frame drawn = draw_textured(stripes(STRIPES_SIZE, 1), stepping(8, 1, 0.5));
    check_contrast(&drawn, 8, 0);
}

/* Rows of a floor are further away towards the top, so the level changes within a triangle. */
static void the_mip_level_follows_perspective(void **state) {
    (void)state;
    static const float floor_corners[] = {-64, -1, -124, 64, -1, -124, -64, -1, 4, 64, -1, 4};
    rs_mesh_desc mesh = square();
    mesh.positions = floor_corners;
    const rs_texture sampler = {.transform = {16, 0, 0, 16}}; /* stripes 1/4 unit wide */
    const rs_view view = plain_view(64, 64);
    const frame drawn = draw(textured(mesh, stripes(STRIPES_SIZE, 2), sampler), view);
    const size_t nearest_row = 63, distant_row = 33; /* 8 and 0.4 pixels to a stripe */
    double darkest = 1, lightest = 0;
    for (size_t x = 0; x < 64; x++) {
        darkest = fmin(darkest, srgb_decode(drawn.color[nearest_row * 64 + x][0]));
        lightest = fmax(lightest, srgb_decode(drawn.color[nearest_row * 64 + x][0]));
        assert_near(srgb_decode(drawn.color[distant_row * 64 + x][0]), 0.5, 0.04);
    }
    assert_true(darkest < 0.04 && lightest > 0.96);
}

/* The mean of the texels of the full-size image that lie under one texel of a level. */
static rs_dvec3 mip_texel(const rs_image_desc *image, int level, long x, long y) {
    const long side = 1L << level;
    rs_dvec3 sum = {0};
    for (long i = 0; i < side * side; i++)
        sum =
            rs_dadd(sum, texel(image, &(rs_texture){0}, x * side + i % side, y * side + i / side));
    return rs_dscale(sum, 1.0 / (double)(side * side));
}

/* x and y are in texels of the full-size image. */
static rs_dvec3 minified(const rs_image_desc *image, rs_filter_mode filter, int level, double x,
                         double y) {
    x = ldexp(x, -level);
    y = ldexp(y, -level);
    if (filter == RS_FILTER_NEAREST) return mip_texel(image, level, (long)x, (long)y);
    rs_dvec3 sum = {0};
    for (int i = 0; i < 4; i++) {
        const double column = floor(x - 0.5) + (i & 1), row = floor(y - 0.5) + (i >> 1);
        const double weight = (1 - fabs(x - 0.5 - column)) * (1 - fabs(y - 0.5 - row));
        sum = rs_dadd(sum, rs_dscale(mip_texel(image, level, lround(column), lround(row)), weight));
    }
    return sum;
}

/* No pixel's centre is within 1/16 of a full-size texel from a texel's edge. */
static void check_minified(rs_texture sampler, double step) {
    const rs_image_desc image = random_image(STRIPES_SIZE, STRIPES_SIZE, true, 5);
    const float scale = (float)step * SIZE / STRIPES_SIZE, start = 0.0625F;
    sampler.transform[0] = sampler.transform[3] = scale;
    sampler.transform[4] = sampler.transform[5] = start / STRIPES_SIZE;
    double level = sampler.no_mipmaps ? 0 : log2(step);
    if (sampler.mipmap_filter == RS_FILTER_NEAREST) level = round(level);
    const double coarseness = level - floor(level);
    const frame drawn = draw_textured(image, sampler);
    for (size_t p = 0; p < drawn.pixels; p++) {
        const size_t column = p % SIZE, row = p / SIZE;
        const double x = start + ((double)column + 0.5) * step;
        const double y = start + ((double)row + 0.5) * step;
        const rs_dvec3 fine = minified(&image, sampler.min_filter, (int)level, x, y);
        const rs_dvec3 coarse = minified(&image, sampler.min_filter, (int)level + 1, x, y);
        assert_color(&drawn, p,
                     rs_dadd(rs_dscale(fine, 1 - coarseness), rs_dscale(coarse, coarseness)), 3);
    }
}

static void each_way_to_minify_holds_whatever_the_way_to_magnify(void **state) {
    (void)state;
    static const double steps[] = {1.25, 2.5, 3.25};
    for (int i = 0; i < 12; i++) {
        const rs_texture sampler = {.nearest = i & 1,
                                    .min_filter = i & 2 ? RS_FILTER_NEAREST : RS_FILTER_LINEAR,
                                    .mipmap_filter = i & 4 ? RS_FILTER_NEAREST : RS_FILTER_LINEAR,
                                    .no_mipmaps = i & 8};
        for (size_t j = 0; j < RS_COUNT_OF(steps); j++) check_minified(sampler, steps[j]);
    }
}

static void nearest_minification_still_magnifies_smoothly(void **state) {
    (void)state;
    check_magnified(random_image(4, 4, false, 6), (rs_texture){.transform = {1, 0, 0, 1},
                                                               .min_filter = RS_FILTER_NEAREST,
                                                               .mipmap_filter = RS_FILTER_NEAREST});
}

int test_textures(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(an_image_at_its_own_size_comes_back_unchanged),
        PIPELINE_TEST(each_axis_wraps_by_its_own_mode),
        PIPELINE_TEST(a_texture_transform_moves_turns_and_shears),
        PIPELINE_TEST(a_linear_image_is_not_decoded),
        PIPELINE_TEST(srgb_is_decoded_before_filtering),
        PIPELINE_TEST(a_texture_reads_the_set_that_it_names),
        PIPELINE_TEST(texture_coordinates_are_perspective_correct),
        PIPELINE_TEST(the_mip_level_is_the_logarithm_of_texels_per_pixel),
        PIPELINE_TEST(a_texture_without_mipmaps_stays_sharp),
        PIPELINE_TEST(nearest_magnification_still_minifies_through_mipmaps),
        PIPELINE_TEST(anisotropic_filtering_keeps_detail_across_the_long_axis),
        PIPELINE_TEST(anisotropic_filtering_averages_along_the_long_axis),
        PIPELINE_TEST(the_mip_level_follows_perspective),
        PIPELINE_TEST(each_way_to_minify_holds_whatever_the_way_to_magnify),
        PIPELINE_TEST(nearest_minification_still_magnifies_smoothly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
