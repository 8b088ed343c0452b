/* OpenEXR textures and environments, written here from "OpenEXR File Layout". */
#include <libdeflate.h>
#include <math.h>
#include <string.h>

#include "scene/environment.h"
#include "support/gltf_fixture.h"
#include "support/image_files.h"

enum { NONE, ZIP_LINES = 2, HTJ2K = 10, HALF = 1, FLOAT, TILED = 0x200 };

typedef struct channel {
    const char *name;
    int type;
    float values[32]; /* of the data window */
} channel;

typedef struct exr {
    channel channels[5]; /* in the order of their names */
    int32_t data[4], display[4];
    uint8_t compression;
    bool tiled, cube; /* tiles are of one pixel */
} exr;

static void append_attribute(image_file *file, const char *name, const char *type,
                             const void *value, size_t size) {
    append_bytes(file, name, strlen(name) + 1);
    append_bytes(file, type, strlen(type) + 1);
    append_little_endian(file, size, 4);
    append_bytes(file, value, size);
}

static image_file make_header(const exr *desc) {
    image_file file = {"v/1\1", 4}, list = {0};
    append_little_endian(&file, 2 | (desc->tiled ? TILED : 0), 4);
    for (const channel *each = desc->channels; each->name; each++) {
        append_bytes(&list, each->name, strlen(each->name) + 1);
        append_bytes(&list, (int32_t[]){each->type, 0, 1, 1}, 16);
    }
    append_attribute(&file, "channels", "chlist", list.bytes, list.size + 1);
    append_attribute(&file, "compression", "compression", &desc->compression, 1);
    append_attribute(&file, "dataWindow", "box2i", desc->data, 16);
    append_attribute(&file, "displayWindow", "box2i", desc->display, 16);
    append_attribute(&file, "lineOrder", "lineOrder", "", 1);
    append_attribute(&file, "pixelAspectRatio", "float", &(float){1}, 4);
    append_attribute(&file, "screenWindowCenter", "v2f", (float[]){0, 0}, 8);
    append_attribute(&file, "screenWindowWidth", "float", &(float){1}, 4);
    if (desc->tiled) append_attribute(&file, "tiles", "tiledesc", (int32_t[]){1, 1, 0}, 9);
    if (desc->cube) append_attribute(&file, "envmap", "envmap", "\1", 1);
    append_bytes(&file, "", 1);
    return file;
}

/* For zero, and for positive values that a half holds exactly. */
static uint32_t to_half(float value) {
    int exponent;
    const float fraction = frexpf(value, &exponent);
    return value == 0 ? 0 : (uint32_t)(exponent + 14) << 10 | (uint32_t)(fraction * 2048 - 1024);
}

/* The even bytes, then the odd ones, as differences, deflated. */
static void compress(image_file *chunk) {
    uint8_t split[sizeof chunk->bytes] = {0};
    const size_t size = chunk->size;
    for (size_t i = 0; i < size; i++) split[i % 2 * (size / 2) + i / 2] = chunk->bytes[i];
    for (size_t i = size; i-- > 1;) split[i] = (uint8_t)(split[i] - split[i - 1] + 128);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
    assert_non_null(compressor);
    chunk->size = libdeflate_zlib_compress(compressor, split, size, chunk->bytes, size - 1);
    libdeflate_free_compressor(compressor);
    assert_true(chunk->size > 0);
}

static image_file make_chunk(const exr *desc, int first, int count) {
    image_file chunk = {0};
    for (const channel *each = desc->channels; each->name; each++)
        for (int i = first; i < first + count; i++)
            if (each->type == HALF)
                append_little_endian(&chunk, to_half(each->values[i]), 2);
            else
                append_bytes(&chunk, &each->values[i], 4);
    if (desc->compression == ZIP_LINES) compress(&chunk);
    return chunk;
}

static image_file make_exr(const exr *desc) {
    const int width = desc->data[2] - desc->data[0] + 1, across = desc->tiled ? 1 : width;
    const int count = width / across * (desc->data[3] - desc->data[1] + 1);
    image_file file = make_header(desc), chunks = {0};
    const size_t start = file.size + (size_t)8 * count;
    for (int i = 0; i < count; i++) {
        append_bytes(&file, &(uint64_t){start + chunks.size}, 8);
        if (desc->tiled)
            append_bytes(&chunks, (int32_t[]){i % width, i / width, 0, 0}, 16);
        else
            append_little_endian(&chunks, desc->data[1] + i, 4);
        const image_file chunk = make_chunk(desc, i * across, across);
        append_little_endian(&chunks, chunk.size, 4);
        append_bytes(&chunks, chunk.bytes, chunk.size);
    }
    append_bytes(&file, chunks.bytes, chunks.size);
    return file;
}

static void assert_shows(const exr *desc, const void *rgba) {
    const image_file file = make_exr(desc);
    assert_decodes_to(&file, desc->display[2] - desc->display[0] + 1,
                      desc->display[3] - desc->display[1] + 1, rgba, 0);
    assert_withstands_damage(&file, 0);
}

/* 0.25, 0.5 and 1 are 137, 188 and 255 in sRGB. */
static void colours_are_premultiplied_light_and_data_is_as_stored(void **state) {
    (void)state;
    const exr desc = {.channels = {{"A", HALF, {0.25F}},
                                   {"B", FLOAT, {0.0625F}},
                                   {"G", HALF, {0.125F}},
                                   {"R", FLOAT, {4}}}};
    assert_shows(&desc, (uint8_t[]){255, 188, 137, 64});
    const image_file file = make_exr(&desc);
    assert_first_data_texel(&file, (uint8_t[]){255, 32, 16, 64});
}

static void luminance_or_a_lone_channel_is_grey(void **state) {
    (void)state;
    const uint8_t grey[] = {188, 188, 188, 255};
    assert_shows(&(exr){.channels = {{"Y", HALF, {0.5F}}, {"Z", FLOAT, {9}}}}, grey);
    assert_shows(&(exr){.channels = {{"R", HALF, {0.5F}}}}, grey);
    assert_shows(&(exr){.channels = {{"height", FLOAT, {0.5F}}}}, grey);
}

static void the_unnamed_layer_is_read_or_else_the_only_one(void **state) {
    (void)state;
    const uint8_t red[] = {188, 0, 0, 255};
    assert_shows(&(exr){.channels = {{"R", HALF, {0.5F}}, {"a.R", HALF, {1}}}}, red);
    assert_shows(&(exr){.channels = {{"a.G", HALF, {1}}, {"b.c.R", HALF, {0.5F}}}}, red);
}

static void the_display_window_crops_and_pads_the_data_window(void **state) {
    (void)state;
    for (int tiled = 0; tiled < 2; tiled++)
        assert_shows(&(exr){.channels = {{"Y", HALF, {1, 1, 1, 1, 0.25F, 0.5F}}},
                            .data = {-3, 4, -1, 5},
                            .display = {-2, 5, 0, 5},
                            .tiled = tiled},
                     (uint8_t[]){137, 137, 137, 255, 188, 188, 188, 255, 0, 0, 0, 255});
}

static void compressed_chunks_are_unpacked(void **state) {
    (void)state;
    const exr desc = {
        .channels = {{"B", FLOAT, {[3] = 1}}, {"G", FLOAT, {0}}, {"R", HALF, {[17] = 0.5F}}},
        .data = {0, 0, 15, 1},
        .display = {0, 0, 15, 1},
        .compression = ZIP_LINES};
    uint8_t rgba[32][4] = {[3][2] = 255, [17][0] = 188};
    for (int i = 0; i < 32; i++) rgba[i][3] = UINT8_MAX;
    assert_shows(&desc, rgba);
}

static void assert_refused(const exr *desc, rs_status status, const char *part) {
    const image_file file = make_exr(desc);
    assert_image_fails(&file, status, part);
}

static void what_is_not_read_is_named(void **state) {
    (void)state;
    assert_refused(&(exr){.channels = {{"a.R", HALF, {0}}, {"b.R", HALF, {0}}}}, RS_ERR_FORMAT,
                   "a.R and b.R");
    assert_refused(&(exr){.channels = {{"RY", HALF, {0}}, {"Y", HALF, {0}}}}, RS_ERR_FORMAT,
                   "chroma");
    assert_refused(&(exr){.channels = {{"U", HALF, {0}}, {"V", HALF, {0}}}}, RS_ERR_FORMAT,
                   "neither");
    assert_refused(&(exr){.channels = {{"Y", HALF, {0}}}, .compression = HTJ2K}, RS_ERR_FORMAT,
                   "HTJ2K");
    assert_refused(&(exr){.channels = {{"Y", HALF, {0}}}, .display = {0, 0, 16384, 0}},
                   RS_ERR_LIMIT, "16385x1");
}

static rs_environment *load(const image_file *file, rs_error *err) {
    return rs_environment_load(scratch_file("sky.exr", file->bytes, file->size), err);
}

static void an_environment_keeps_its_range_and_is_always_light(void **state) {
    (void)state;
    const image_file file = make_exr(&(exr){.channels = {{"B", FLOAT, {1e6F, INFINITY}},
                                                         {"G", FLOAT, {0.001F, NAN}},
                                                         {"R", FLOAT, {3, -1}}},
                                            .data = {0, 0, 0, 1},
                                            .display = {0, 0, 0, 1}});
    rs_error err;
    rs_environment *environment = load(&file, &err);
    assert_ok(environment, &err);
    assert_int_equal(environment->height, 2);
    assert_floats(environment->rgb, (float[]){3, 0.001F, 1e6F, 0, 0, 65504}, 6);
    rs_environment_destroy(environment);
}

static void assert_no_environment(const image_file *file, const char *part) {
    rs_error err;
    assert_null(load(file, &err));
    assert_contains(err.message, "sky.exr: ");
    assert_contains(err.message, part);
}

static void a_cut_oversized_or_cubic_environment_is_refused_by_name(void **state) {
    (void)state;
    exr desc = {.channels = {{"Y", HALF, {1}}}, .cube = true};
    image_file file = make_exr(&desc);
    assert_no_environment(&file, "cube map");
    for (file.size--; file.size >= 4; file.size--) assert_no_environment(&file, "truncated");
    desc.cube = false;
    desc.display[3] = 8192;
    file = make_exr(&desc);
    assert_no_environment(&file, "16384x8192");
    desc.data[2] = desc.display[2] = 16383;
    desc.data[3] = desc.display[3] = 8191;
    file = make_header(&desc);
    assert_no_environment(&file, "truncated");
}

int main(void) {
    if (build_lacks(&(image_file){"v/1\1", 4})) return TEST_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colours_are_premultiplied_light_and_data_is_as_stored),
        cmocka_unit_test(luminance_or_a_lone_channel_is_grey),
        cmocka_unit_test(the_unnamed_layer_is_read_or_else_the_only_one),
        cmocka_unit_test(the_display_window_crops_and_pads_the_data_window),
        cmocka_unit_test(compressed_chunks_are_unpacked),
        cmocka_unit_test(what_is_not_read_is_named),
        cmocka_unit_test(an_environment_keeps_its_range_and_is_always_light),
        cmocka_unit_test(a_cut_oversized_or_cubic_environment_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
