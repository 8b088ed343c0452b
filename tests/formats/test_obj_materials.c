#include <stdio.h>
#include <string.h>

#include "support/obj.h"

#define MODEL OBJ_TRIANGLE "vt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"

/* An uncompressed TGA, top row first, of up to 16 texels given as 0xAARRGGBB. */
static void write_image(const char *name, uint8_t width, uint8_t height, const uint32_t *texels) {
    uint8_t file[18 + 4 * 16] = {[2] = 2, [12] = width, [14] = height, [16] = 32, [17] = 0x28};
    const size_t bytes = 4 * (size_t)width * height;
    for (size_t i = 0; i < bytes; i++) file[18 + i] = (uint8_t)(texels[i / 4] >> (8 * (i % 4)));
    scratch_file(name, file, 18 + bytes);
}

static void write_texel(const char *name, uint32_t texel) {
    write_image(name, 1, 1, &texel);
}

static obj_load load_material(const char *statements, int warnings) {
    char text[512];
    (void)snprintf(text, sizeof text, "newmtl m\n%s\nnewmtl unused\nmap_Kd absent.png\n",
                   statements);
    scratch_text("model.mtl", text);
    return obj_expect("mtllib model.mtl\n" MODEL, warnings);
}

static const rs_material_desc *material(const char *statements, int warnings) {
    return obj_material(load_material(statements, warnings), 0);
}

static const rs_image_data *image_in(obj_load load, rs_slot slot) {
    const uint32_t id = obj_material(load, 0)->textures[slot].image.id;
    assert_int_not_equal(id, 0);
    return &load.scene->images.items[id - 1];
}

static void assert_texel(obj_load load, rs_slot slot, size_t index, uint32_t expected) {
    const uint8_t *texel = image_in(load, slot)->texels + 4 * index;
    assert_int_equal((uint32_t)texel[3] << 24 | texel[0] << 16 | texel[1] << 8 | texel[2],
                     expected);
}

static void numbers_become_metallic_roughness_factors(void **state) {
    (void)state;
    const rs_material_desc *m = material("\tKd 0.25 0.5 1 # blue\r\nke 3\rNs 30", 0);
    assert_xyz(m->base_color, 0.25, 0.5, 1);
    assert_xyz(m->emissive, 3, 3, 3);
    assert_near(m->roughness, 0.5, 1e-6); /* (2 / 32) ^ (1 / 4) */
    assert_near(m->metallic, 0, 0);
    assert_true(m->two_sided);
    assert_near(material("Ns 30\nKs 0 0 0", 0)->roughness, 1, 0);
    m = material("Pr 0.125\nPm 0.75\nNs 30", 0);
    assert_near(m->roughness, 0.125, 0);
    assert_near(m->metallic, 0.75, 0);
}

static void d_wins_over_tr_and_tr_1_is_opaque(void **state) {
    (void)state;
    static const struct {
        const char *statements;
        float alpha;
    } cases[] = {{"Tr 1", 1},        {"d 1\nTr 0.5", 1}, {"Tr 0.5\nd 1", 1},
                 {"Tr 0.25", 0.75F}, {"d 0.25", 0.25F},  {"d -halo 0.5", 0.5F}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        const bool transparent = cases[i].alpha < 1;
        const rs_material_desc *m = material(cases[i].statements, 0);
        assert_near(m->base_color[3], cases[i].alpha, 0);
        assert_int_equal(m->alpha_mode, transparent ? RS_ALPHA_BLEND : RS_ALPHA_OPAQUE);
    }
}

static void textures_are_found_however_their_path_is_spelt(void **state) {
    (void)state;
    write_texel("maps/old wood.tga", 0xFF102030);
    write_texel("old wood.tga", 0xFF000000); /* must not win over the one in its folder */
    write_texel("1 - flat.tga", 0xFF102030);
    static const char *const statements[] = {"map_Kd maps/old wood.tga  ",
                                             "map_kd .\\maps\\\\old wood.tga",
                                             "map_Kd \"MAPS/Old Wood.TGA\" # oak",
                                             "map_Kd C:\\Users\\me\\Maps\\old wood.tga",
                                             "map_Kd /no such folder/1 - flat.tga",
                                             "map_Kd -mm 0 1 -blendu off -s 1 1 1 1 - flat.tga",
                                             "Kd 0 0 0\nmap_Kd 1 - flat.tga -clamp on"};
    for (size_t i = 0; i < RS_COUNT_OF(statements); i++) {
        const obj_load load = load_material(statements[i], 0);
        assert_texel(load, RS_SLOT_BASE_COLOR, 0, 0xFF102030);
        assert_false(image_in(load, RS_SLOT_BASE_COLOR)->linear);
        assert_xyz(obj_material(load, 0)->base_color, 1, 1, 1);
    }
}

static void libraries_may_be_several_and_hold_their_textures(void **state) {
    (void)state;
    scratch_text("first one.mtl", "newmtl other\n");
    scratch_text("lib/second.mtl", "\xEF\xBB\xBFnewmtl m\nmap_Kd near.tga\nmap_Ke far.tga");
    write_texel("lib/near.tga", 0xFF010203);
    write_texel("far.tga", 0xFF040506);
    const obj_load load = obj_expect(MODEL "mtllib first one.mtl LIB\\Second.MTL # two\n", 0);
    assert_texel(load, RS_SLOT_BASE_COLOR, 0, 0xFF010203);
    assert_texel(load, RS_SLOT_EMISSIVE, 0, 0xFF040506);
    assert_xyz(obj_material(load, 0)->emissive, 1, 1, 1);
}

static void scale_and_offset_apply_with_v_pointing_up(void **state) {
    (void)state;
    write_texel("a.tga", 0xFFFFFFFF);
    const rs_texture *texture =
        &material("map_Kd -s 2 3 -o 0.25 0.5 0 -clamp on a.tga", 0)->textures[RS_SLOT_BASE_COLOR];
    const float *t = texture->transform;
    const double u = 0.5, v = 0.125;
    assert_near(t[0] * u + t[2] * (1 - v) + t[4], 2 * u + 0.25, 1e-6);
    assert_near(t[1] * u + t[3] * (1 - v) + t[5], 1 - (3 * v + 0.5), 1e-6);
    assert_int_equal(texture->wrap_v, RS_WRAP_CLAMP);
}

static void an_opacity_map_becomes_the_colour_maps_alpha(void **state) {
    (void)state;
    write_texel("solid.tga", 0xFF102030);
    write_image("grey.tga", 2, 1, (uint32_t[]){0xFF000000, 0xFFFFFFFF});
    write_image("cutout.tga", 2, 1, (uint32_t[]){0xFF102030, 0x00102030});
    write_texel("smoke.tga", 0x80FFFFFF);

    obj_load load = load_material("map_Kd solid.tga\nd 0\nmap_d grey.tga", 0);
    assert_texel(load, RS_SLOT_BASE_COLOR, 0, 0x00102030);
    assert_texel(load, RS_SLOT_BASE_COLOR, 1, 0xFF102030);
    assert_int_equal(obj_material(load, 0)->alpha_mode, RS_ALPHA_BLEND);
    assert_near(obj_material(load, 0)->base_color[3], 1, 0);

    load = load_material("map_Kd cutout.tga\nmap_d cutout.tga", 0);
    assert_texel(load, RS_SLOT_BASE_COLOR, 1, 0x00102030);
    assert_int_equal(obj_material(load, 0)->alpha_mode, RS_ALPHA_BLEND);

    assert_texel(load_material("map_d cutout.tga", 0), RS_SLOT_BASE_COLOR, 1, 0x00FFFFFF);
    assert_int_equal(material("map_Kd solid.tga\nmap_d solid.tga", 0)->alpha_mode, RS_ALPHA_OPAQUE);
    assert_int_equal(material("map_d smoke.tga", 0)->alpha_mode, RS_ALPHA_BLEND);
}

static void a_bump_map_is_heights_if_grey_and_else_normals(void **state) {
    (void)state;
    write_texel("normals.tga", 0xFF8080FF);
    obj_load load = load_material("map_Bump -bm 0.5 normals.tga", 0);
    assert_texel(load, RS_SLOT_NORMAL, 0, 0xFF8080FF);
    assert_true(image_in(load, RS_SLOT_NORMAL)->linear);
    assert_near(obj_material(load, 0)->normal_scale, 0.5, 0);

    uint32_t peak[16];
    for (size_t i = 0; i < 16; i++) peak[i] = i == 5 ? 0xFFFFFFFF : 0xFF000000;
    write_image("peak.tga", 4, 4, peak);
    load = load_material("bump peak.tga", 0);
    const uint8_t *texels = image_in(load, RS_SLOT_NORMAL)->texels;
    assert_true(texels[4 * 4] < 127 && texels[4 * 6] > 128); /* away from it, left and right */
    assert_true(texels[4 * 1 + 1] > 128 && texels[4 * 9 + 1] < 127); /* and above and below */
    assert_texel(load, RS_SLOT_NORMAL, 15, 0xFF8080FF);
    assert_texel(load_material("norm normals.tga\nbump peak.tga", 0), RS_SLOT_NORMAL, 0,
                 0xFF8080FF);
}

static void roughness_and_metalness_maps_share_one_texture(void **state) {
    (void)state;
    write_texel("rough.tga", 0xFF404040);
    write_texel("metal.tga", 0xFFC01020);
    obj_load load = load_material("map_Pr rough.tga\nmap_Pm -imfchan r metal.tga", 0);
    assert_texel(load, RS_SLOT_METALLIC_ROUGHNESS, 0, 0xFFFF40C0);
    assert_near(obj_material(load, 0)->metallic, 1, 0);
    assert_near(obj_material(load, 0)->roughness, 1, 0);
    load = load_material("map_Pr rough.tga\nPm 0.25", 0);
    assert_texel(load, RS_SLOT_METALLIC_ROUGHNESS, 0, 0xFFFF40FF);
    assert_near(obj_material(load, 0)->metallic, 0.25, 0);
}

static void materials_share_an_image(void **state) {
    (void)state;
    write_texel("a.tga", 0xFFFFFFFF);
    scratch_text("two.mtl", "newmtl m\nmap_Kd a.tga\nnewmtl n\nmap_Kd a.tga\nmap_Ke a.tga\n");
    const obj_load load = obj_expect("mtllib two.mtl\n" MODEL "usemtl n\nf 1 2 3\n", 0);
    assert_int_equal(load.scene->images.count, 1);
}

static void what_is_missing_or_damaged_is_one_warning(void **state) {
    (void)state;
    const rs_material_desc plain = rs_default_material();
    obj_load load =
        obj_expect_path(scratch_text("alone.obj", "mtllib gone.mtl\nmtllib gone.mtl\n" MODEL), 1);
    assert_contains(load.last_warning.message, "gone.mtl");
    assert_memory_equal(obj_material(load, 0)->base_color, plain.base_color, 16);
    assert_contains(obj_expect(MODEL, 1).last_warning.message, "line 5: material \"m\"");

    load = load_material("Kd 0 0 0\nKe 1 1 1\nmap_Kd gone.png\nmap_Ke gone.png", 1);
    assert_contains(load.last_warning.message, "gone.png");
    assert_memory_equal(obj_material(load, 0)->base_color, plain.base_color, 16);
    assert_xyz(obj_material(load, 0)->emissive, 0, 0, 0);

    scratch_text("broken.png", "not an image");
    assert_contains(load_material("map_Kd broken.png", 1).last_warning.message, "broken.png");
    assert_contains(load_material("Kd red\nNs nan", 1).last_warning.message,
                    "model.mtl: line 2: \"Kd red\"");
}

static void a_renamed_model_finds_its_renamed_library(void **state) {
    (void)state;
    scratch_text("new name.MTL", "newmtl m\nKd 0.25 0.5 1\n");
    const obj_load load =
        obj_expect_path(scratch_text("new name.obj", "mtllib old.mtl\n" MODEL), 1);
    assert_contains(load.last_warning.message, "old.mtl");
    assert_xyz(obj_material(load, 0)->base_color, 0.25, 0.5, 1);
}

static void names_match_in_other_cases_and_encodings_beyond_ascii(void **state) {
    (void)state;
    write_texel("façade/tür.tga", 0xFF000001);
    write_texel("Стена Łódź.tga", 0xFF000002);
    write_texel("cafe\xCC\x81.tga", 0xFF000003); /* as macOS stores it */
    write_texel("\u30ab\u3099\u30e9\u30b9 z\u030c.tga", 0xFF000004);
    const struct {
        const char *line;
        uint32_t texel;
    } cases[] = {{"map_Kd FAÇADE\\TÜR.TGA", 0xFF000001},
                 {"map_Kd Fa\347ade\\T\374r.tga", 0xFF000001}, /* Latin-1 */
                 {"map_Kd сТЕНА łÓDŹ.tga", 0xFF000002},
                 {"map_Kd CAFÉ.tga", 0xFF000003},
                 {"map_Kd \u30ac\u30e9\u30b9 \u017d.tga", 0xFF000004}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        assert_texel(load_material(cases[i].line, 0), RS_SLOT_BASE_COLOR, 0, cases[i].texel);
    assert_contains(load_material("map_Kd cafè.tga", 1).last_warning.message, "No such file");
}

static void a_library_cut_anywhere_still_gives_the_model(void **state) {
    (void)state;
    write_texel("a.tga", 0xFF808080);
    static const char whole[] = "newmtl m\r\nKd 1 \\\r\n0.5 0\r\nd -halo 1\r\nbump -bm 2 a.tga\r\n"
                                "map_Kd -s 1 2 3 -clamp on \"a.tga\"\r\nmap_d -imfchan m a.tga\r\n";
    for (size_t size = 0; size < sizeof whole; size++) {
        scratch_file("cut.mtl", whole, size);
        const obj_load load = obj_try("mtllib cut.mtl\n" MODEL);
        assert_ok(load.scene, &load.error);
        assert_int_equal(obj_mesh(load, 0)->triangle_count, 1);
    }
}

static void a_grey_kd_beside_a_map_is_ignored_and_a_coloured_one_tints(void **state) {
    (void)state;
    write_texel("a.tga", 0xFF808080);
    const rs_material_desc *m =
        material("Kd 0.4 0.4 0.4\nmap_Kd a.tga\nKe .4 .4 .4\nmap_Ke a.tga", 0);
    assert_xyz(m->base_color, 1, 1, 1);
    assert_xyz(m->emissive, 0.4, 0.4, 0.4);
    assert_xyz(material("Kd 0.4 0.4 0.5\nmap_Kd a.tga", 0)->base_color, 0.4, 0.4, 0.5);
    assert_xyz(material("Kd 0.4 0.4 0.4\nmap_Kd gone.tga", 1)->base_color, 0.4, 0.4, 0.4);
}

static void colours_up_to_255_equal_those_up_to_1(void **state) {
    (void)state;
    const rs_material_desc *m = material("Kd 204 51 0\nKe 0 102 0", 0);
    assert_xyz(m->base_color, 0.8, 0.2, 0);
    assert_xyz(m->emissive, 0, 0.4, 0);
    assert_xyz(material("Kd 0 0 0\nKe 255 51 0", 0)->emissive, 1, 0.2, 0);
    assert_xyz(material("Kd 0.5 0.5 0.5\nKe 17 12 4", 0)->emissive, 17, 12, 4);
    assert_contains(load_material("Kd 3 3 3", 1).last_warning.message, "Kd of 3");
}

static void without_usemtl_the_only_material_applies(void **state) {
    (void)state;
    const char *model = "mtllib model.mtl\n" OBJ_TRIANGLE "f 1 2 3\n";
    scratch_text("model.mtl", "newmtl red\nKd 1 0 0\n");
    assert_xyz(obj_material(obj_expect(model, 0), 0)->base_color, 1, 0, 0);
    obj_load load = obj_expect("mtllib model.mtl\n" OBJ_TRIANGLE "usemtl (null)\nf 1 2 3\n", 0);
    assert_xyz(obj_material(load, 0)->base_color, 0.7, 0.7, 0.7);
    scratch_text("model.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n");
    load = obj_expect(model, 1);
    assert_xyz(obj_material(load, 0)->base_color, 0.7, 0.7, 0.7);
    assert_contains(load.last_warning.message, "usemtl");
}

static void polypaint_colours_the_vertices_before_it(void **state) {
    (void)state;
    const obj_load load =
        obj_expect("v 9 9 9\n" OBJ_TRIANGLE
                   "#MRGB ffff00000000FF00\n#MRGB is a comment\n#MRGB ff000080\nf 2 3 4\n",
                   0);
    const rs_mesh_data *mesh = obj_mesh(load, 0);
    assert_xyz(obj_corner(mesh, mesh->colors, 4, 0), 1, 0, 0);
    assert_xyz(obj_corner(mesh, mesh->colors, 4, 1), 0, 1, 0);
    assert_xyz(obj_corner(mesh, mesh->colors, 4, 2), 0, 0, 0.21586);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_become_metallic_roughness_factors),
        cmocka_unit_test(d_wins_over_tr_and_tr_1_is_opaque),
        cmocka_unit_test(textures_are_found_however_their_path_is_spelt),
        cmocka_unit_test(libraries_may_be_several_and_hold_their_textures),
        cmocka_unit_test(scale_and_offset_apply_with_v_pointing_up),
        cmocka_unit_test(an_opacity_map_becomes_the_colour_maps_alpha),
        cmocka_unit_test(a_bump_map_is_heights_if_grey_and_else_normals),
        cmocka_unit_test(roughness_and_metalness_maps_share_one_texture),
        cmocka_unit_test(materials_share_an_image),
        cmocka_unit_test(what_is_missing_or_damaged_is_one_warning),
        cmocka_unit_test(a_renamed_model_finds_its_renamed_library),
        cmocka_unit_test(names_match_in_other_cases_and_encodings_beyond_ascii),
        cmocka_unit_test(a_library_cut_anywhere_still_gives_the_model),
        cmocka_unit_test(a_grey_kd_beside_a_map_is_ignored_and_a_coloured_one_tints),
        cmocka_unit_test(colours_up_to_255_equal_those_up_to_1),
        cmocka_unit_test(without_usemtl_the_only_material_applies),
        cmocka_unit_test(polypaint_colours_the_vertices_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, obj_tear_down);
}
