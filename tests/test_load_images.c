/* Decoding the image formats that textures come in. */
#include <stdlib.h>
#include <string.h>
#include <webp/encode.h>

#include "io/image/read.h"
#include "support/gltf_fixture.h"

#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

enum { WIDTH = 8, HEIGHT = 16 };
enum { PNG, JPEG, TGA, PLAIN_TGA, BMP, WEBP, FORMAT_COUNT };

typedef struct encoded_image {
    uint8_t bytes[2048];
    size_t size;
} encoded_image;

/* The top half, then the bottom: each fills one of JPEG's blocks. */
static const uint8_t colors[2][4] = {{200, 100, 50, 255}, {10, 60, 240, 255}};

/* That picture from libjpeg, since stb's JPEG writer does not pass UBSan. */
static const uint8_t jpeg[] = {
    255, 216, 255, 219, 0,  67, 0,   1,   1,   1,   1,   1,   1,   1,   1,   1,   1,  1, 1, 1,  1,
    1,   1,   1,   1,   1,  1,  1,   1,   1,   1,   1,   1,   1,   1,   1,   1,   1,  1, 1, 1,  1,
    1,   1,   1,   1,   1,  1,  1,   1,   1,   1,   1,   1,   1,   1,   1,   1,   1,  1, 1, 1,  1,
    1,   1,   1,   1,   1,  1,  1,   1,   255, 192, 0,   17,  8,   0,   16,  0,   8,  3, 1, 17, 0,
    2,   17,  0,   3,   17, 0,  255, 196, 0,   21,  0,   1,   1,   0,   0,   0,   0,  0, 0, 0,  0,
    0,   0,   0,   0,   0,  0,  6,   9,   255, 196, 0,   20,  16,  1,   0,   0,   0,  0, 0, 0,  0,
    0,   0,   0,   0,   0,  0,  0,   0,   0,   255, 196, 0,   22,  1,   1,   1,   1,  0, 0, 0,  0,
    0,   0,   0,   0,   0,  0,  0,   0,   0,   9,   10,  11,  255, 196, 0,   20,  17, 1, 0, 0,  0,
    0,   0,   0,   0,   0,  0,  0,   0,   0,   0,   0,   0,   0,   255, 218, 0,   12, 3, 1, 0,  2,
    17,  3,   17,  0,   63, 0,  62,  43,  205, 130, 23,  180, 96,  72,  123, 255, 217};

static void append(void *context, void *data, int size) {
    encoded_image *image = context;
    assert_true(image->size + (size_t)size <= sizeof image->bytes);
    memcpy(image->bytes + image->size, data, (size_t)size);
    image->size += (size_t)size;
}

static encoded_image encode(int format) {
    uint8_t rgb[WIDTH * HEIGHT][3];
    for (int i = 0; i < WIDTH * HEIGHT; i++) memcpy(rgb[i], colors[i >= WIDTH * HEIGHT / 2], 3);
    encoded_image image = {0};
    if (format == PNG) stbi_write_png_to_func(append, &image, WIDTH, HEIGHT, 3, rgb, 0);
    if (format == JPEG) append(&image, (void *)jpeg, sizeof jpeg);
    stbi_write_tga_with_rle = format == TGA;
    if (format == TGA || format == PLAIN_TGA)
        stbi_write_tga_to_func(append, &image, WIDTH, HEIGHT, 3, rgb);
    if (format == BMP) stbi_write_bmp_to_func(append, &image, WIDTH, HEIGHT, 3, rgb);
    if (format == WEBP) {
        uint8_t *bytes = NULL;
        const size_t size = WebPEncodeLosslessRGB(rgb[0], WIDTH, HEIGHT, 3 * WIDTH, &bytes);
        append(&image, bytes, (int)size);
        WebPFree(bytes);
    }
    return image;
}

static void every_format_gives_opaque_rgba_from_the_top(void **state) {
    (void)state;
    encoded_image files[FORMAT_COUNT];
    rs_image_job jobs[FORMAT_COUNT];
    for (int i = 0; i < FORMAT_COUNT; i++) {
        files[i] = encode(i);
        jobs[i] = (rs_image_job){.encoded = {files[i].bytes, files[i].size}};
    }
    assert_true(rs_decode_images(NULL, jobs, FORMAT_COUNT, RS_NO_PROGRESS, NULL));
    for (int i = 0; i < FORMAT_COUNT; i++) {
        assert_ok(jobs[i].error.status == RS_OK, &jobs[i].error);
        assert_int_equal(jobs[i].image.width, WIDTH);
        assert_int_equal(jobs[i].image.height, HEIGHT);
        for (int at = 0; at < WIDTH * HEIGHT * 4; at++)
            assert_near(jobs[i].image.texels[at], colors[at >= WIDTH * HEIGHT * 2][at % 4],
                        i == JPEG ? 2 : 0);
        free(jobs[i].image.texels);
    }
}

static void an_image_cut_at_any_length_is_refused(void **state) {
    (void)state;
    for (int format = 0; format < FORMAT_COUNT; format++) {
        const encoded_image file = encode(format);
        for (size_t cut = 0; cut < file.size; cut++) {
            uint8_t *start = rs_duplicate(file.bytes, cut, 1, NULL); /* for ASan to guard */
            rs_image_job job = {.encoded = {start, cut}};
            assert_true(rs_decode_images(NULL, &job, 1, RS_NO_PROGRESS, NULL));
            assert_int_equal(job.error.status == RS_OK, job.image.texels != NULL);
            const bool has_trailer = format == PNG || format == JPEG || format == WEBP;
            if (cut < 16 || cut + (has_trailer ? 4 : 0) < file.size)
                assert_int_equal(job.error.status, RS_ERR_FORMAT);
            free(job.image.texels);
            free(start);
        }
    }
}

static rs_error decode_with_insert(int format, size_t at, const void *insert, size_t size) {
    encoded_image whole = encode(format), changed = {0};
    append(&changed, whole.bytes, (int)at);
    append(&changed, (void *)insert, (int)size);
    append(&changed, whole.bytes + at, (int)(whole.size - at));
    rs_image_job job = {.encoded = {changed.bytes, changed.size}};
    assert_true(rs_decode_images(NULL, &job, 1, RS_NO_PROGRESS, NULL));
    free(job.image.texels);
    return job.error;
}

static void a_huffman_table_of_too_many_codes_is_refused(void **state) {
    (void)state;
    /* A comment that holds a segment of two tables, the second with 510 codes. */
    const uint8_t comment[42] = {0xff, 0xfe, 0, 40, 0xff, 0xc4, 0, 36, [40] = 255, 255};
    const size_t places[] = {2, sizeof jpeg - 2}; /* before the frame, and after the scan */
    for (size_t i = 0; i < RS_COUNT_OF(places); i++) {
        assert_contains(decode_with_insert(JPEG, places[i], comment + 4, 38).message, "510 codes");
        assert_int_equal(decode_with_insert(JPEG, places[i], comment, 42).status, RS_OK);
    }
}

static void a_png_may_start_its_pixels_with_an_empty_chunk(void **state) {
    (void)state;
    assert_int_equal(decode_with_insert(PNG, 33, "\0\0\0\0IDAT\x35\xaf\x06\x1e", 12).status, RS_OK);
}

static void assert_one_texel(const uint8_t *png, size_t size, const char *rgba) {
    rs_image_job job = {.encoded = {png, size}};
    assert_true(rs_decode_images(NULL, &job, 1, RS_NO_PROGRESS, NULL));
    assert_ok(job.error.status == RS_OK, &job.error);
    assert_memory_equal(job.image.texels, rgba, 4);
    free(job.image.texels);
}

static void grey_and_16_bit_images_become_8_bit_rgba(void **state) {
    (void)state;
    static const uint8_t grey_and_alpha[] = {
        137, 80,  78, 71,  13,  10, 26, 10,  0,   0,  0,   13,  73,  72,  68, 82, 0,
        0,   0,   1,  0,   0,   0,  1,  8,   4,   0,  0,   0,   181, 28,  12, 2,  0,
        0,   0,   11, 73,  68,  65, 84, 120, 156, 99, 112, 104, 0,   0,   1,  3,  0,
        193, 212, 33, 224, 250, 0,  0,  0,   0,   73, 69,  78,  68,  174, 66, 96, 130};
    static const uint8_t grey_16[] = {
        137, 80, 78, 71,  13,  10, 26, 10,  0,   0,  0,   13, 73,  72,  68, 82,  0,
        0,   0,  1,  0,   0,   0,  1,  16,  0,   0,  0,   0,  106, 238, 71, 22,  0,
        0,   0,  11, 73,  68,  65, 84, 120, 156, 99, 104, 40, 0,   0,   1,  115, 0,
        241, 77, 92, 231, 225, 0,  0,  0,   0,   73, 69,  78, 68,  174, 66, 96,  130};
    static const uint8_t rgb_16[] = {
        137, 80,  78, 71, 13,  10,  26,  10, 0,  0,  0,   13,  73,  72,  68,  82, 0,  0,
        0,   1,   0,  0,  0,   1,   16,  2,  0,  0,  0,   192, 231, 143, 157, 0,  0,  0,
        15,  73,  68, 65, 84,  120, 156, 99, 16, 80, 104, 40,  248, 240, 0,   0,  7,  23,
        2,   241, 48, 75, 155, 53,  0,   0,  0,  0,  73,  69,  78,  68,  174, 66, 96, 130};
    assert_one_texel(grey_and_alpha, sizeof grey_and_alpha, "\x40\x40\x40\x80");
    assert_one_texel(grey_16, sizeof grey_16, "\x80\x80\x80\xff");
    assert_one_texel(rgb_16, sizeof rgb_16, "\x10\x80\xf0\xff");
}

static void a_gltf_texture_takes_its_webp_source_before_the_fallback(void **state) {
    (void)state;
    const encoded_image file = encode(WEBP);
    rs_scene *scene = load_clean_gltf(
        WITH_MATERIAL(
            "'emissiveTexture':{'index':0}") ",'extensionsRequired':['EXT_texture_webp'],'images':["
                                             "{'uri':'absent.png'},"
                                             "{'bufferView':1}],'textures':[{'source':0,'"
                                             "extensions':{'EXT_texture_webp':{'source':1}}}]",
        file.bytes, file.size);
    assert_memory_equal(scene->images.items[0].texels, colors[0], 4);
    rs_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_opaque_rgba_from_the_top),
        cmocka_unit_test(an_image_cut_at_any_length_is_refused),
        cmocka_unit_test(a_huffman_table_of_too_many_codes_is_refused),
        cmocka_unit_test(a_png_may_start_its_pixels_with_an_empty_chunk),
        cmocka_unit_test(grey_and_16_bit_images_become_8_bit_rgba),
        cmocka_unit_test(a_gltf_texture_takes_its_webp_source_before_the_fallback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
