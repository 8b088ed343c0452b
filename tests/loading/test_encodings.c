/* Files that are gzipped, or are text in UTF-16, read as the plain ones do. */
#include <libdeflate.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "support/gltf_fixture.h"
#include "support/obj.h"
#include "support/samples.h"

enum { ROOM = 1 << 16 };

static rs_bytes read_sample(const char *name) {
    rs_bytes file;
    rs_error err;
    assert_ok(rs_file_read(sample_path(name), &file, &err), &err);
    assert_true(2 * file.size + 2 <= ROOM);
    return file;
}

static int copy_samples(void **state) {
    (void)state;
    for (size_t i = 0; i < sample_count; i++) {
        rs_bytes file = read_sample(samples[i].name);
        scratch_file(samples[i].name, file.data, file.size);
        rs_file_free(&file);
    }
    return 0;
}

static void assert_same_as_sample(const char *path, const char *name) {
    const load_result own = load_with_warnings(path), plain = load_with_warnings(sample_path(name));
    assert_ok(own.scene, &own.err);
    assert_string_equal(own.warnings, "");
    assert_int_equal(own.scene->images.count, plain.scene->images.count);
    assert_int_equal(own.scene->materials.count, plain.scene->materials.count);
    assert_int_equal(own.scene->meshes.count, plain.scene->meshes.count);
    for (size_t i = 0; i < plain.scene->meshes.count; i++) {
        const rs_mesh_data *a = &own.scene->meshes.items[i], *b = &plain.scene->meshes.items[i];
        assert_int_equal(a->vertex_count, b->vertex_count);
        assert_floats(a->positions, b->positions, 3 * (size_t)b->vertex_count);
    }
    rs_scene_destroy(own.scene);
    rs_scene_destroy(plain.scene);
}

static size_t gzip(const void *data, size_t size, uint8_t *packed, size_t room) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    assert_non_null(compressor);
    const size_t written = libdeflate_gzip_compress(compressor, data, size, packed, room);
    libdeflate_free_compressor(compressor);
    assert_true(written > 0);
    return written;
}

static void any_model_may_be_gzipped_in_several_members(void **state) {
    (void)state;
    for (const sample *each = samples; each < samples + sample_count; each++) {
        if (!rs_can_load(each->name) || strstr(each->name, ".gz")) continue;
        static uint8_t packed[ROOM];
        rs_bytes file = read_sample(each->name);
        size_t size = gzip(file.data, file.size - 9, packed, ROOM);
        size += gzip(file.data + file.size - 9, 9, packed + size, ROOM - size);
        char name[64];
        (void)snprintf(name, sizeof name, "%s.GZ", each->name);
        assert_same_as_sample(scratch_file(name, packed, size), each->name);
        assert_load_fails(scratch_file(name, packed, size - 1), "truncated");
        assert_same_as_sample(scratch_file(name, file.data, file.size), each->name);
        rs_file_free(&file);
    }
}

static void a_gzip_bomb_is_refused(void **state) {
    (void)state;
    enum { MEMBERS = 200, ZEROS = 1 << 20 };
    static uint8_t zeros[ZEROS], packed[2 * ZEROS];
    const size_t size = gzip(zeros, ZEROS, packed, sizeof packed / MEMBERS);
    for (size_t i = 1; i < MEMBERS; i++) memcpy(packed + i * size, packed, size);
    assert_load_fails(scratch_file("bomb.obj.gz", packed, MEMBERS * size), "limit");
}

/* `text` is Latin-1, whose characters have the same numbers in UTF-16. */
static const char *write_utf16(const char *name, rs_bytes text, bool big_endian) {
    static uint8_t wide[ROOM];
    memset(wide, 0, sizeof wide);
    wide[big_endian] = 0xFF;
    wide[!big_endian] = 0xFE;
    for (size_t i = 0; i < text.size; i++) wide[2 + 2 * i + big_endian] = text.data[i];
    return scratch_file(name, wide, 2 + 2 * text.size);
}

static rs_bytes bytes_of(const char *text) {
    return (rs_bytes){(const uint8_t *)text, strlen(text)};
}

static void any_text_may_be_utf16_in_either_order(void **state) {
    (void)state;
    static const char *const names[][2] = {
        {"parts.obj", "parts.obj"}, {"parts.mtl", "parts.obj"},   {"text.ply", "text.ply"},
        {"text.stl", "text.stl"},   {"mixed.off", "mixed.off"},   {"skinned.gltf", "skinned.gltf"},
        {"text.xyz", "text.xyz"},   {"scene.json", "scene.json"}, {"text.pts", "text.pts"},
        {"text.pcd", "text.pcd"}};
    for (size_t i = 0; i < 2 * RS_COUNT_OF(names); i++) {
        rs_bytes file = read_sample(names[i / 2][0]);
        write_utf16(names[i / 2][0], file, i % 2);
        assert_same_as_sample(scratch_path(names[i / 2][1]), names[i / 2][1]);
        rs_file_free(&file);
    }
}

static void names_in_utf16_become_utf8_and_damage_is_named(void **state) {
    (void)state;
    const char *path =
        write_utf16("a.obj", bytes_of("o caf\xE9\n" OBJ_TRIANGLE "f 1 2 3\n"), false);
    assert_string_equal(obj_expect_path(path, 0).scene->instances.items[0].name, "café");
    assert_load_fails(scratch_file("a.obj", "\xFF\xFEv\0 ", 5),
                      "byte 4: the UTF-16 text has been cut");
    assert_load_fails(scratch_file("a.obj", "\xFF\xFE\0\xDCv\0", 6),
                      "byte 2: the UTF-16 text is damaged");
    assert_load_fails(scratch_file("a.obj", "v\0 \0", 4), "no byte order mark");
}

static void collada_may_be_utf16(void **state) {
    (void)state;
    if (!rs_can_load("a.dae")) skip();
    const char *text =
        "<?xml version='1.0' encoding='UTF-16'?>\n<COLLADA version='1.4.1'><library_geometries>"
        "<geometry id='g'><mesh><source id='p'><float_array id='a' count='9'>0 0 0 1.5 0 0 0 1 0"
        "</float_array><technique_common><accessor source='#a' count='3' stride='3'>"
        "<param name='X' type='float'/><param name='Y' type='float'/><param name='Z' type='float'/>"
        "</accessor></technique_common></source><vertices id='v'>"
        "<input semantic='POSITION' source='#p'/></vertices><triangles count='1'>"
        "<input semantic='VERTEX' source='#v' offset='0'/><p>0 1 2</p></triangles></mesh>"
        "</geometry></library_geometries><library_visual_scenes><visual_scene id='s'><node id='n'>"
        "<instance_geometry url='#g'/></node></visual_scene></library_visual_scenes>"
        "<scene><instance_visual_scene url='#s'/></scene></COLLADA>";
    const rs_mesh_data *mesh =
        obj_mesh(obj_expect_path(write_utf16("a.dae", bytes_of(text), true), 0), 0);
    assert_xyz(obj_corner(mesh, mesh->positions, 3, 1), 1.5, 0, 0);
}

static void a_vrm_file_is_a_glb(void **state) {
    (void)state;
    rs_bytes file = read_sample("textured.glb");
    assert_same_as_sample(scratch_file("a.vrm", file.data, file.size), "textured.glb");
    rs_file_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(any_model_may_be_gzipped_in_several_members, copy_samples),
        cmocka_unit_test(a_gzip_bomb_is_refused),
        cmocka_unit_test_setup(any_text_may_be_utf16_in_either_order, copy_samples),
        cmocka_unit_test(names_in_utf16_become_utf8_and_damage_is_named),
        cmocka_unit_test(collada_may_be_utf16),
        cmocka_unit_test_setup(a_vrm_file_is_a_glb, copy_samples),
    };
    return cmocka_run_group_tests(tests, NULL, obj_tear_down);
}
