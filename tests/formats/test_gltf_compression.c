/* Compressed, quantised and far-off glTF geometry. */
#include <meshoptimizer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/gltf_arrays.h"

/* ---- meshoptimizer -------------------------------------------------------------------------- */

/* A model whose view 1 is the stream that `fields` describe. Buffer 2 has no data. */
static const char *write_meshopt(const char *fields, const char *rest, const void *stream,
                                 size_t size) {
    char text[1024];
    (void)snprintf(
        text, sizeof text,
        "'extensionsRequired':['EXT_meshopt_compression'],'buffers':[{'uri':'triangle.bin',"
        "'byteLength':36},{'uri':'data.bin','byteLength':%zu},{'byteLength':36}],"
        "'bufferViews':[{'buffer':0,'byteLength':36},{'buffer':2,'byteLength':36,'extensions':"
        "{'EXT_meshopt_compression':{'buffer':1,'byteLength':%zu,%s}}}],%s",
        size, size, fields, rest);
    return write_gltf(text, stream, size);
}

static rs_scene *load_clean(const char *path) {
    const load_result result = load_with_warnings(path);
    assert_ok(result.scene, &result.err);
    assert_string_equal(result.warnings, "");
    return result.scene;
}

#define COMPRESSED_POSITIONS                                                                       \
    "'accessors':[{'bufferView':1,'componentType':5126,'type':'VEC3','count':3}]"
#define VERTEX_STREAM "'mode':'ATTRIBUTES','count':3,'byteStride':12"

static void meshopt_vertices_are_decoded_and_filtered(void **state) {
    (void)state;
    /* A signed exponent of two in the top byte, over a mantissa. */
    const uint32_t packed[9] = {0, 0, 0, 0xff000003, 0, 0, 0, 0x02000005, 0};
    uint8_t stream[256];
    const size_t size = meshopt_encodeVertexBuffer(stream, sizeof stream, packed, 3, 12);
    rs_scene *scene = load_clean(
        write_meshopt(VERTEX_STREAM ",'filter':'EXPONENTIAL'", COMPRESSED_POSITIONS, stream, size));
    assert_floats(scene->meshes.items[0].positions, (float[]){0, 0, 0, 1.5F, 0, 0, 0, 20, 0}, 9);
    rs_scene_destroy(scene);
    for (size_t cut = 0; cut < size; cut++)
        assert_load_fails(write_meshopt(VERTEX_STREAM, COMPRESSED_POSITIONS, stream, cut),
                          "damaged or truncated");
}

static void meshopt_indices_are_decoded_in_both_modes(void **state) {
    (void)state;
    static const char mesh[] =
        ONE_PRIMITIVE("'attributes':{'POSITION':0},'indices':1") ",'accessors':[" TRIANGLE_ACCESSOR
                                                                 ",{'bufferView':1,'componentType':"
                                                                 "5123,'type':'SCALAR','count':3}]";
    const uint32_t indices[] = {0, 2, 1};
    for (int sequence = 0; sequence < 2; sequence++) {
        uint8_t stream[64];
        const size_t size = sequence ? meshopt_encodeIndexSequence(stream, 64, indices, 3)
                                     : meshopt_encodeIndexBuffer(stream, 64, indices, 3);
        const char *fields = sequence ? "'mode':'INDICES','count':3,'byteStride':2"
                                      : "'mode':'TRIANGLES','count':3,'byteStride':2";
        rs_scene *scene = load_clean(write_meshopt(fields, mesh, stream, size));
        assert_memory_equal(scene->meshes.items[0].indices, indices, sizeof indices);
        rs_scene_destroy(scene);
    }
}

static void what_would_abort_meshoptimizer_is_an_error(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"'mode':'ATTRIBUTES','count':3,'byteStride':6", "multiple of 4 up to 256, found 6"},
        {"'mode':'ATTRIBUTES','count':3,'byteStride':0", "found 0"},
        {"'mode':'ATTRIBUTES','count':3,'byteStride':260", "found 260"},
        {VERTEX_STREAM ",'filter':'OCTAHEDRAL'", "4 or 8"},
        {VERTEX_STREAM ",'filter':'QUATERNION'", "expected 8"},
        {VERTEX_STREAM ",'filter':'COLOR'", "4 or 8"},
        {VERTEX_STREAM ",'filter':'SEPIA'", "SEPIA"},
        {"'mode':'TRIANGLES','count':4,'byteStride':2", "4 is not a multiple of 3"},
        {"'mode':'INDICES','count':3,'byteStride':1", "2 or 4"},
        {"'mode':'INDICES','count':3,'byteStride':2,'filter':'EXPONENTIAL'", "filter"},
        {"'mode':'ATTRIBUTES','count':4000000000,'byteStride':12", "cannot come from 64"},
    };
    const uint8_t stream[64] = {0xa0};
    for (size_t i = 0; i < RS_COUNT_OF(faults); i++)
        assert_load_fails(write_meshopt(faults[i][0], COMPRESSED_POSITIONS, stream, sizeof stream),
                          faults[i][1]);
}

/* A triangle whose COLOR_0 is view 1. Uncompressed, that view is the triangle's own positions. */
static const char *write_khr(const char *listed_in, const char *fields, const char *accessor,
                             const void *stream, size_t size) {
    char text[1024];
    (void)snprintf(
        text, sizeof text,
        "'%s':['KHR_meshopt_compression'],'bufferViews':[{'buffer':0,'byteLength':36},{'buffer':0,"
        "'byteLength':36,'extensions':{'KHR_meshopt_compression':{'buffer':1,'byteLength':%zu,"
        "'mode':'ATTRIBUTES',%s}}}],'meshes':[{'primitives':[{'attributes':{'POSITION':0,"
        "'COLOR_0':1}}]}],'accessors':[" TRIANGLE_ACCESSOR ",{'bufferView':1,'count':3,%s}]",
        listed_in, size, fields, accessor);
    return write_gltf(text, stream, size);
}

#define BYTE_COLORS "'componentType':5121,'normalized':true,'type':'VEC4'"

static void khr_meshopt_colours_are_decoded_or_name_the_version_needed(void **state) {
    (void)state;
    /* Y, Co, Cg, and an alpha of 7 bits under a marker: R = Y + Co - Cg, G = Y + Cg. */
    const int8_t packed[3][4] = {{102, 51, 0, -1}, {51, 0, 51, -1}, {0, 0, 0, -1}};
    uint8_t stream[256];
    const size_t size = meshopt_encodeVertexBuffer(stream, sizeof stream, packed, 3, 4);
    const char *path = write_khr("extensionsRequired", "'count':3,'byteStride':4,'filter':'COLOR'",
                                 BYTE_COLORS, stream, size);
    if (MESHOPTIMIZER_VERSION < 250) {
        assert_load_fails(path, "meshoptimizer 0.25");
        return;
    }
    rs_scene *scene = load_clean(path);
    assert_floats(scene->meshes.items[0].colors, (float[]){0.6F, 0.4F, 0.2F, 1, 0, 0.4F, 0, 1}, 8);
    rs_scene_destroy(scene);
}

static void khr_meshopt_may_shrink_constant_data_a_thousandfold(void **state) {
    (void)state;
    enum { COUNT = 1 << 16 };
    static const uint8_t black[COUNT][4];
    static uint8_t stream[COUNT];
    const size_t size = meshopt_encodeVertexBuffer(stream, sizeof stream, black, COUNT, 4);
    rs_scene *scene = load_clean(
        write_khr("extensionsRequired", "'count':65536,'byteStride':4", BYTE_COLORS, stream, size));
    assert_floats(scene->meshes.items[0].colors + 4, (float[]){0, 0, 0, 0}, 4);
    rs_scene_destroy(scene);
}

static void an_older_meshoptimizer_leaves_optional_khr_data_for_its_fallback(void **state) {
    (void)state;
    if (MESHOPTIMIZER_VERSION >= 250) skip();
    const uint8_t version_1[64] = {0xa1};
    const char *fields = "'count':3,'byteStride':12",
               *floats = "'componentType':5126,'type':'VEC3'";
    rs_scene *scene = load_clean(write_khr("extensionsUsed", fields, floats, version_1, 64));
    assert_floats(scene->meshes.items[0].colors + 4, (float[]){1, 0, 0, 1}, 4);
    rs_scene_destroy(scene);
    assert_load_fails(write_khr("extensionsRequired", fields, floats, version_1, 64),
                      "meshoptimizer 0.25");
}

/* ---- KTX2 ----------------------------------------------------------------------------------- */

static void a_model_that_requires_ktx2_gives_its_geometry_and_a_warning(void **state) {
    (void)state;
    const char ktx2[] = "\xabKTX 20\xbb\r\n\x1a\n";
    const load_result result = load_with_warnings(
        write_gltf("'extensionsRequired':['KHR_texture_basisu'],'images':[{'bufferView':1}],"
                   "'textures':[{'extensions':{'KHR_texture_basisu':{'source':0}}}]," WITH_MATERIAL(
                       "'emissiveTexture':{'index':0}"),
                   ktx2, sizeof ktx2));
    assert_ok(result.scene, &result.err);
    assert_int_equal(result.scene->meshes.items[0].triangle_count, 1);
    assert_int_equal(result.scene->missing_textures, 1);
    assert_int_equal(result.warning_count, 1);
    assert_contains(result.warnings, "images[0]: KTX2");
    rs_scene_destroy(result.scene);
}

/* ---- Draco ---------------------------------------------------------------------------------- */

/* From Draco's encoder: the unit square, and the colour (x, y, 0.2, 1) in bytes as attribute 1. */
static const uint8_t square[] = {
    68,  82,  65, 67,  79, 2,   2,  1,   1,   0,   0, 0, 4, 2,   1,   2,  0,  0,  1, 31,
    255, 1,   17, 255, 1,  17,  2,  255, 0,   0,   0, 0, 0, 1,   0,   9,  3,  0,  0, 2,
    1,   2,   2,  4,   0,  1,   1,  1,   1,   1,   0, 3, 3, 1,   48,  1,  16, 3,  0, 40,
    130, 152, 0,  0,   0,  0,   0,  255, 0,   0,   0, 0, 0, 0,   0,   0,  0,  0,  0, 0,
    0,   0,   0,  0,   0,  128, 63, 8,   1,   1,   1, 1, 2, 103, 1,   44, 1,  12, 1, 4,
    255, 139, 1,  4,   5,  0,   78, 61,  199, 135, 0, 0, 0, 0,   255, 0,  0,  0};

static const char *write_draco(size_t size, int color_id) {
    char text[1024];
    (void)snprintf(
        text, sizeof text,
        "'extensionsRequired':['KHR_draco_mesh_compression'],'meshes':[{'primitives':[{"
        "'attributes':{'POSITION':0,'COLOR_0':1},'indices':2,'extensions':{"
        "'KHR_draco_mesh_compression':{'bufferView':1,'attributes':{'POSITION':0,'COLOR_0':%d}}}"
        "}]}],'accessors':[{'componentType':5126,'type':'VEC3','count':4},"
        "{'componentType':5121,'normalized':true,'type':'VEC4','count':4},"
        "{'componentType':5123,'type':'SCALAR','count':6}]",
        color_id);
    return write_gltf(text, square, size);
}

static rs_scene *load_square_or_skip(void) {
    const load_result result = load_with_warnings(write_draco(sizeof square, 1));
    if (!result.scene && strstr(result.err.message, "built without Draco")) skip();
    assert_ok(result.scene, &result.err);
    return result.scene;
}

static void draco_gives_triangles_and_normalised_attributes(void **state) {
    (void)state;
    rs_scene *scene = load_square_or_skip();
    const rs_mesh_data *mesh = &scene->meshes.items[0];
    assert_int_equal(mesh->triangle_count, 2);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const float *p = mesh->positions + 3 * i;
        assert_floats(mesh->colors + 4 * i, (float[]){p[0], p[1], 0.2F, 1}, 4);
    }
    for (size_t i = 0; i < 6; i += 3) {
        const float *a = mesh->positions + 3 * mesh->indices[i],
                    *b = mesh->positions + 3 * mesh->indices[i + 1],
                    *c = mesh->positions + 3 * mesh->indices[i + 2];
        assert_near((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]), 1, 1e-5);
    }
    rs_scene_destroy(scene);
}

static void damaged_draco_data_is_an_error(void **state) {
    (void)state;
    rs_scene_destroy(load_square_or_skip());
    assert_load_fails(write_draco(sizeof square, 7),
                      "COLOR_0: the compressed data has no attribute 7");
    for (size_t cut = 0; cut < sizeof square; cut++)
        assert_load_fails(write_draco(cut, 1), "damaged or truncated");
}

/* ---- Precision ------------------------------------------------------------------------------ */

static void quantised_positions_are_scaled_by_their_node(void **state) {
    (void)state;
    const int16_t positions[] = {-1000, 0, 0, 3000, 0, 0, 0, 500, 0};
    rs_scene *scene = load_clean_gltf(
        "'extensionsRequired':['KHR_mesh_quantization'],'nodes':[{'mesh':0,'scale':[0.001,0.001,1]}"
        "],'accessors':[{'bufferView':1,'componentType':5122,'type':'VEC3','count':3}]",
        positions, sizeof positions);
    assert_floats(scene->meshes.items[0].positions, (float[]){-1000, 0, 0, 3000, 0, 0, 0, 500, 0},
                  9);
    assert_near(scene->instances.items[0].transform.m[0], 0.001, 1e-12);
    rs_scene_destroy(scene);
}

static void map_coordinates_move_exactly_to_one_origin(void **state) {
    (void)state;
    static const float given[3][9] = {
        {500000, 7, -4e6F, 500010.5F, 8, -4e6F, 500000, 9, -4000020},
        {500030, 7, -4e6F, 500010.5F, 8, -4e6F, 500000, 9, -4000020},
        {0.001F, 0, 0, 1, 0, 0, 0, 1, 0}}; /* must not lose its digits */
    gltf_arrays arrays = {0};
    for (int i = 0; i < 3; i++) add_array(&arrays, GLTF_FLOATS, 3, given[i], sizeof given[i]);
    rs_scene *scene = load_clean(write_with_arrays(
        &arrays, "'nodes':[{'mesh':0,'scale':[2,2,2]}],'meshes':[{'primitives':[{'attributes':{'"
                 "POSITION':1}},"
                 "{'attributes':{'POSITION':2}},{'attributes':{'POSITION':3}}]}]"));
    const rs_mesh_data *meshes = scene->meshes.items;
    assert_memory_equal(meshes[0].origin, meshes[1].origin, sizeof meshes->origin);
    for (int i = 0; i < 3; i++) {
        for (int c = 0; c < 9; c++) {
            const double stored = scene->meshes.items[i].positions[c];
            assert_true(fabs(stored) <= 30);
            assert_near(stored + meshes[i].origin[c % 3], given[i][c], 0);
        }
    }
    rs_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meshopt_vertices_are_decoded_and_filtered),
        cmocka_unit_test(meshopt_indices_are_decoded_in_both_modes),
        cmocka_unit_test(what_would_abort_meshoptimizer_is_an_error),
        cmocka_unit_test(khr_meshopt_colours_are_decoded_or_name_the_version_needed),
        cmocka_unit_test(khr_meshopt_may_shrink_constant_data_a_thousandfold),
        cmocka_unit_test(an_older_meshoptimizer_leaves_optional_khr_data_for_its_fallback),
        cmocka_unit_test(a_model_that_requires_ktx2_gives_its_geometry_and_a_warning),
        cmocka_unit_test(draco_gives_triangles_and_normalised_attributes),
        cmocka_unit_test(damaged_draco_data_is_an_error),
        cmocka_unit_test(quantised_positions_are_scaled_by_their_node),
        cmocka_unit_test(map_coordinates_move_exactly_to_one_origin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
