/* Small files that promise or ask for something huge. Each is refused within a second of processor
 * time, under a cap of 2 GiB. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "io/reader.h"
#include "support/gltf_fixture.h"
#include "support/samples.h"

#define PLY(format, vertices, faces)                                                               \
    "ply\nformat " format " 1.0\nelement vertex " vertices                                         \
    "\nproperty float x\nproperty float y\n"                                                       \
    "property float z\nelement face " faces                                                        \
    "\nproperty list uint int vertex_indices\nend_header\n"
#define ZEROS(count) "{'componentType':5126,'type':'VEC3','count':" count "}"
#define INSTANCED_NODE                                                                             \
    "{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':1}}}}"

static int cap_memory(void **state) {
    (void)state;
    if (dlsym(RTLD_DEFAULT, "__asan_init")) exit(TEST_SKIPPED); /* ASan reserves terabytes */
    const rlim_t cap = 2ULL << 30;
    return setrlimit(RLIMIT_AS, &(struct rlimit){cap, cap});
}

/* A texture that cannot be read may be a warning. */
static void assert_refused_quickly(const char *path, const char *part) {
    const clock_t start = clock();
    const load_result result = load_with_warnings(path);
    assert_true(clock() - start < CLOCKS_PER_SEC);
    assert_contains(result.scene ? result.warnings : result.err.message, part);
    rs_scene_destroy(result.scene);
}

/* The caller frees it. */
static char *repeat(const char *item, size_t count) {
    char *list = calloc(count, strlen(item) + 1), *end = list;
    assert_non_null(list);
    for (size_t i = 0; list && i < count; i++) end = stpcpy(stpcpy(end, i ? "," : ""), item);
    return list;
}

static const char *write_json(int version, const char *members) {
    char text[512];
    (void)snprintf(text, sizeof text, "{'version':%d,%s}", version, members);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    return scratch_text("scene.json", text);
}

static const char *write_scene(const char *members) {
    return write_json(1, members);
}

static void meshes_that_the_file_does_not_hold(void **state) {
    (void)state;
    const char *const files[] = {
        PLY("ascii", "1000000000", "1") "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n",
        PLY("ascii", "3", "1000000000") "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n",
        PLY("binary_little_endian", "1000000000", "1") "twelve bytes",
        PLY("binary_big_endian", "1", "1000000000") "twelve bytes",
    };
    for (size_t i = 0; i < RS_COUNT_OF(files); i++)
        assert_refused_quickly(scratch_text("a.ply", files[i]), "truncated");
    const uint32_t stl[50] = {[20] = 1000000000}, glb[] = {0x46546c67, 2, UINT32_MAX, UINT32_MAX};
    assert_refused_quickly(scratch_file("a.stl", stl, sizeof stl), "truncated");
    assert_refused_quickly(scratch_file("a.glb", glb, sizeof glb), "truncated");
    assert_refused_quickly(scratch_text("a.obj", "v 0 0 0\nf 1 1 1000000000\n"), "1000000000");
    assert_refused_quickly(
        write_gltf("'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':1e9}]",
                   NULL, 0),
        "do not fit");
}

static void an_off_header_that_promises_too_much(void **state) {
    (void)state;
    assert_refused_quickly(scratch_text("a.off", "OFF\n# 1 2\n90000000 1 0\n0 0 0\n"),
                           "90000000 vertices");
    assert_refused_quickly(scratch_text("a.OFF", "OFF3 90000000 0\n0 0 0\n"), "90000000 faces");
}

static void points_that_the_file_does_not_hold(void **state) {
    (void)state;
    const char *const texts[][2] = {
        {"a.pts", "1000000000\n0 0 0\n"},
        {"a.pcd", "FIELDS x y z\nPOINTS 1000000000\nDATA ascii\n0 0 0\n"},
        {"a.pcd", "FIELDS x y z\nPOINTS 1000000000\nDATA binary\n0"}};
    for (size_t i = 0; i < RS_COUNT_OF(texts); i++)
        assert_refused_quickly(scratch_text(texts[i][0], texts[i][1]), "truncated");
    const char packed[] =
        "FIELDS x y z\nPOINTS 268435456\nDATA binary_compressed\n\1\0\0\0\0\0\0\xc0";
    assert_refused_quickly(scratch_file("a.pcd", packed, sizeof packed), "does not hold");

    const char *const names[] = {"format7.las", "format7.laz"};
    for (size_t i = 0; i < RS_COUNT_OF(names) && rs_can_load(names[i]); i++) {
        rs_bytes file;
        assert_true(rs_file_read(sample_path(names[i]), &file, NULL));
        ((uint8_t *)file.data)[250] = 0x3f; /* the fourth byte of the count */
        assert_refused_quickly(scratch_file(names[i], file.data, file.size), "truncated");
        rs_file_free(&file);
    }
}

static void splats_that_the_file_does_not_hold(void **state) {
    (void)state;
    enum { COUNT = 1000000000 };
    assert_refused_quickly(
        scratch_text("a.ply", "ply\nformat binary_little_endian 1.0\nelement vertex 1000000000\n"
                              "property uint packed_position\nend_header\nword"),
        "truncated");
    uint64_t spz[16] = {0x5053474e | 3ULL << 32, COUNT | 5ULL << 56, 32};
    assert_refused_quickly(scratch_file("a.spz", spz, sizeof spz), "truncated");
    /* Its table agrees with its header, as that of a stream of zeros would. */
    const uint64_t strides[] = {9, 1, 3, 3, 4};
    spz[0] += 1ULL << 32;
    for (size_t i = 0; i < RS_COUNT_OF(strides); i++) spz[5 + 2 * i] = strides[i] * COUNT;
    assert_refused_quickly(scratch_file("a.spz", spz, sizeof spz), "limit");

    /* A lossless WebP of 16384 pixels a side. */
    const char webp[] = "RIFF\x18\0\0\0WEBPVP8L\x0c\0\0\0\x2f\xff\xff\xff\x0f\0\0\0\0\0\0\0";
    scratch_file("a.webp", webp, sizeof webp - 1);
#define IMAGE "{'codebook':[0],'files':['a.webp']}"
#define SOG(count)                                                                                 \
    "'count':" count ",'means':{'mins':[0,0,0],'maxs':[1,1,1],'files':['a.webp','a.webp']},"       \
    "'scales':" IMAGE ",'quats':" IMAGE ",'sh0':" IMAGE ",'shN':null"
    assert_refused_quickly(write_json(2, SOG("268435456")), "limit");
    assert_refused_quickly(write_json(2, SOG("1000000000")), "too few");
}

static void accessors_without_data(void **state) {
    (void)state;
    assert_refused_quickly(write_gltf("'accessors':[" ZEROS("1e9") "]", NULL, 0), "limit");
    assert_refused_quickly(
        write_gltf(
            "'accessors':[{'componentType':5126,'type':'VEC3','count':1e9,'sparse':{'count':1,"
            "'indices':{'bufferView':0,'componentType':5121},'values':{'bufferView':0}}}]",
            NULL, 0),
        "limit");

    char *primitives = repeat("{'attributes':{'POSITION':0}}", 1000), *properties = NULL;
    assert_true(asprintf(&properties, "'accessors':[%s],'meshes':[{'primitives':[%s]}]",
                         ZEROS("999999"), primitives) > 0);
    assert_refused_quickly(write_gltf(properties, NULL, 0), "limit");
    free(properties);
    free(primitives);
}

static void assert_instancing_refused(size_t nodes, const char *part) {
    enum { COPIES = 50000 };
    static const float places[3 * COPIES];
    char *list = repeat(INSTANCED_NODE, nodes), *properties = NULL;
    assert_true(asprintf(&properties,
                         "'nodes':[%s],'accessors':[" TRIANGLE_ACCESSOR
                         ",{'bufferView':1,'componentType':5126,'type':'VEC3','count':%d}]",
                         list, COPIES) > 0);
    assert_refused_quickly(write_gltf(properties, places, sizeof places), part);
    free(properties);
    free(list);
}

static void instances_past_the_limit_or_the_memory(void **state) {
    (void)state;
    assert_instancing_refused(400, "limit");
    assert_instancing_refused(330, "out of memory");
}

static void grids_and_shapes_past_the_limit_or_the_memory(void **state) {
    (void)state;
    const char *const scenes[][2] = {
        {"'objects':[{'shape':'box','grid':{'count':[4e9,4e9,4e9],'spacing':1}}]", "limit"},
        {"'objects':[{'shape':'box','grid':{'count':[256,256,256],'spacing':1}}]", "out of memory"},
        {"'objects':[{'shape':'sphere','segments':1000000}]", "limit"},
        {"'objects':[{'shape':'bumpy_sphere','segments':9000}]", "out of memory"},
        {"'objects':[{'shape':'box'}],'render':{'size':'99999x99999'}", "16384"},
    };
    for (size_t i = 0; i < RS_COUNT_OF(scenes); i++)
        assert_refused_quickly(write_scene(scenes[i][0]), scenes[i][1]);
}

static void assert_image_refused(const void *data, size_t size, const char *part) {
    scratch_file("image", data, size);
    assert_refused_quickly(
        write_scene(
            "'objects':[{'shape':'box'}],'materials':{'m':{'textures':{'normal':'image'}}}"),
        part);
}

static void images_that_the_file_does_not_hold(void **state) {
    (void)state;
    /* Each says that it is 0x4000 pixels a side, which is within the limit. */
    const char png[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x40\0\0\0\x40\0\x08\x06\0\0\0crc."
                       "\0\0\0\x02IDAT\x78\x01"
                       "crc.\0\0\0\0IENDcrc.";
    const char jpeg[] = "\xff\xd8\xff\xc0\0\x0b\x08\x40\0\x40\0\x01\x01\x11\0"
                        "\xff\xda\0\x08\x01\x01\0\0\x3f\0\0\xff\xd9";
    uint8_t tga[64] = {[2] = 2, [13] = 0x40, [15] = 0x40, [16] = 24};
    const uint8_t bmp[64] = {
        'B', 'M', [10] = 54, [14] = 40, [19] = 0x40, [23] = 0x40, [26] = 1, [28] = 24};
    assert_image_refused(png, sizeof png - 1, "truncated");
    const char long_chunk[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\x06\0\0\0crc."
                              "\x7f\0\0\0IDAT\x78\x01";
    assert_image_refused(long_chunk, sizeof long_chunk - 1, "truncated");
    assert_image_refused(jpeg, sizeof jpeg - 1, "truncated");
    assert_image_refused(bmp, sizeof bmp, "truncated");
    const char gif[] = "GIF89a\0\x40\0\x40\x80\0\0rgbRGB,\0\0\0\0\0\x40\0\x40\0\7\2\x80\x81\0;";
    assert_image_refused(gif, sizeof gif - 1, "truncated");
    assert_image_refused(tga, sizeof tga, "truncated");
    tga[2] = 10; /* in runs */
    assert_image_refused(tga, sizeof tga, "truncated");
    tga[13] = 0x7f;
    assert_image_refused(tga, sizeof tga, "limit");
}

static void environments_that_the_file_does_not_hold(void **state) {
    (void)state;
    const char *scene = write_scene("'objects':[{'shape':'box'}],'environment':{'file':'a.hdr'}");
    scratch_text("a.hdr", "#?RADIANCE\n\n-Y 4000000000 +X 4000000000\n");
    assert_refused_quickly(scene, "16384x8192");

    /* Half of its rows are there, each as a pixel and 63 * 256 + 255 repeats. */
    FILE *file = fopen(scratch_text("a.hdr", "#?RADIANCE\n\n-Y 8192 +X 16384\n"), "a");
    assert_non_null(file);
    for (int row = 0; row < 4096; row++) assert_true(fputs("rgbe\1\1\1\xff\1\1\1\x3f", file) >= 0);
    assert_int_equal(fclose(file), 0);
    assert_refused_quickly(scene, "row 4097 of 8192: the file is cut off");
}

static void nesting_without_end(void **state) {
    (void)state;
    static char brackets[100000];
    memset(brackets, '[', sizeof brackets);
    assert_refused_quickly(scratch_file("a.gltf", brackets, sizeof brackets), "depth");
    assert_refused_quickly(scratch_file("a.json", brackets, sizeof brackets), "depth");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meshes_that_the_file_does_not_hold),
        cmocka_unit_test(an_off_header_that_promises_too_much),
        cmocka_unit_test(points_that_the_file_does_not_hold),
        cmocka_unit_test(splats_that_the_file_does_not_hold),
        cmocka_unit_test(accessors_without_data),
        cmocka_unit_test(instances_past_the_limit_or_the_memory),
        cmocka_unit_test(grids_and_shapes_past_the_limit_or_the_memory),
        cmocka_unit_test(images_that_the_file_does_not_hold),
        cmocka_unit_test(environments_that_the_file_does_not_hold),
        cmocka_unit_test(nesting_without_end),
    };
    return cmocka_run_group_tests(tests, cap_memory, NULL);
}
