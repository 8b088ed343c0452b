/* 3MF. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "scene/mesh/vertex_list.h"
#include "support/gltf_fixture.h"
#include "support/obj.h"
#include "support/samples.h"

#define SCHEMAS "http://schemas.microsoft.com/3dmanufacturing/"
#define MODEL(attributes, resources, items)                                                        \
    "<model xmlns='" SCHEMAS "core/2015/02' xmlns:a='" SCHEMAS                                     \
    "material/2015/02' xmlns:b='" SCHEMAS "production/2015/06' " attributes                        \
    "><resources>" resources "</resources><build>" items "</build></model>"
#define OBJECT(attributes, triangles)                                                              \
    "<object id='1' " attributes                                                                   \
    "><mesh><vertices><vertex x='0' y='0' z='0'/><vertex x='1' y='0' z='0'/>"                      \
    "<vertex x='0' y='1' z='2'/></vertices><triangles>" triangles "</triangles></mesh></object>"
#define TRIANGLE(attributes) "<triangle v1='0' v2='1' v3='2' " attributes "/>"
#define ITEM "<item objectid='1'/>"
#define PLAIN OBJECT("", TRIANGLE(""))
#define BASES                                                                                      \
    "<basematerials id='2'><base displaycolor='#FF3300'/><base displaycolor='#0000ffff'/>"         \
    "<base displaycolor='#00FF0033'/></basematerials>"
#define COLORS                                                                                     \
    "<a:colorgroup id='3'><a:color color='#FF0000'/><a:color color='#00FF0033'/></a:colorgroup>"
#define TEXTURE(attributes)                                                                        \
    "<a:texture2d id='4' path='/Maps/a%20b.tga' " attributes                                       \
    "/><a:texture2dgroup id='5' texid='4'>"                                                        \
    "<a:tex2coord u='0' v='0'/><a:tex2coord u='2' v='0.25'/></a:texture2dgroup>"

static const double LINEAR_0_2 = 0.033105; /* of sRGB's 0.2, or 0x33 */

static void add_part(zip_t *archive, const char *name, const void *data, size_t size) {
    assert_true(zip_file_add(archive, name, zip_source_buffer(archive, data, size, 0), 0) >= 0);
}

/* With a texture of an opaque red texel and a clear green one. `other` may be NULL. */
static const char *write_3mf(const char *root, const char *other) {
    static const char relationships[] =
        "<Relationships><Relationship Target='/root.model' Type='" SCHEMAS
        "2013/01/3dmodel'/></Relationships>";
    static const uint8_t tga[] = {0, 0, 2, [12] = 2, 0, 1, 0, 32, 8, 0, 0, 255, 255, 0, 255, 0, 0};
    const char *path = scratch_path("model.3MF");
    zip_t *archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    assert_non_null(archive);
    add_part(archive, "_rels/.rels", relationships, strlen(relationships));
    add_part(archive, "root.model", root, strlen(root));
    add_part(archive, "maps/A b.tga", tga, sizeof tga);
    if (other) add_part(archive, "other.model", other, strlen(other));
    assert_int_equal(zip_close(archive), 0);
    return path;
}

static obj_load expect(const char *root) {
    return obj_expect_path(write_3mf(root, NULL), 0);
}

static void assert_third_corner(obj_load load, size_t instance, double x, double y, double z) {
    const rs_mesh_data *mesh = obj_mesh(load, instance);
    const float *p = obj_corner(mesh, mesh->positions, 3, 2);
    double world[3];
    rs_dvec3_store(world, rs_transform_point(&load.scene->instances.items[instance].transform,
                                             (rs_dvec3){p[0], p[1], p[2]}));
    assert_xyz(world, x, y, z);
}

static void assert_color(obj_load load, size_t instance, size_t corner, double r, double g,
                         double b) {
    const rs_mesh_data *mesh = obj_mesh(load, instance);
    float color[3];
    for (int i = 0; i < 3; i++)
        color[i] = obj_material(load, instance)->base_color[i] *
                   (mesh->colors ? obj_corner(mesh, mesh->colors, 4, corner)[i] : 1);
    assert_xyz(color, r, g, b);
}

static void components_share_a_mesh_and_stand_on_the_build_plate(void **state) {
    (void)state;
    const obj_load load = expect(MODEL(
        "unit='inch'",
        PLAIN
        "<object id='7'><components><component objectid='1' transform='0 1 0 -1 0 0 0 0 1 5 0 0'/>"
        "<component objectid='1'/></components></object>",
        "<item objectid='7' transform='2 0 0 0 2 0 0 0 2 0 0 10'/>" ITEM));
    assert_int_equal(load.scene->meshes.count, 1);
    assert_int_equal(load.scene->instances.count, 3);
    assert_string_equal(load.scene->instances.items[0].name, "Object_1");
    assert_third_corner(load, 0, 8, 14, 0);
    assert_third_corner(load, 1, 0, 14, -2);
    assert_third_corner(load, 2, 0, 2, -1);
}

static void another_part_has_its_own_ids_and_unit(void **state) {
    (void)state;
    const obj_load load = obj_expect_path(
        write_3mf(MODEL("requiredextensions='a b'",
                        "<object id='1'><components><component b:path='/other.model' "
                        "objectid='1'/></components></object>",
                        ITEM),
                  MODEL("unit='centimeter'", PLAIN, ITEM)),
        0);
    assert_int_equal(load.scene->instances.count, 1);
    assert_third_corner(load, 0, 0, 20, -10);
}

static void zip64_is_read(void **state) {
    (void)state;
    assert_int_equal(obj_expect_path(sample_path("zip64.3mf"), 0).scene->images.count, 1);
}

static void each_triangle_and_corner_has_its_srgb_colour(void **state) {
    (void)state;
    obj_load load = expect(
        MODEL("", BASES OBJECT("pid='2' pindex='1'", TRIANGLE("") TRIANGLE("p1='0'")), ITEM));
    assert_int_equal(load.scene->instances.count, 1);
    assert_color(load, 0, 2, 0, 0, 1);
    assert_color(load, 0, 5, 1, LINEAR_0_2, 0);

    load = expect(
        MODEL("", COLORS OBJECT("", TRIANGLE("") TRIANGLE("pid='3' p1='0' p2='1' p3='0'")), ITEM));
    const rs_material_desc plain = rs_default_material();
    const float *grey = plain.base_color;
    assert_color(load, 0, 1, grey[0], grey[1], grey[2]);
    assert_color(load, 0, 3, 1, 0, 0);
    assert_color(load, 0, 4, 0, 1, 0);
    assert_int_equal(obj_material(load, 0)->alpha_mode, RS_ALPHA_OPAQUE);

    load = expect(MODEL("", BASES OBJECT("pid='2' pindex='2'", TRIANGLE("")), ITEM));
    assert_int_equal(obj_material(load, 0)->alpha_mode, RS_ALPHA_BLEND);
    assert_near(obj_material(load, 0)->base_color[3], 0.2, 1e-6);
}

static void vertices_keep_their_numbers_across_colour_seams_and_creases(void **state) {
    (void)state;
    const rs_mesh_data *mesh = obj_mesh(
        expect(MODEL(
            "",
            COLORS OBJECT("pid='3'",
                          TRIANGLE("p2='1'") "<triangle v1='2' v2='1' v3='0' p1='1' p2='0'/>"),
            ITEM)),
        0);
    assert_int_equal(rs_file_vertex_count(mesh), 3);
    for (size_t i = 0; i < 6; i++)
        assert_int_equal(rs_file_vertex(mesh, mesh->indices[i]), i < 3 ? i : 5 - i);
}

static void composites_and_layers_mix_in_linear_light(void **state) {
    (void)state;
    const obj_load load = expect(MODEL(
        "",
        BASES COLORS
        "<a:compositematerials id='6' matid='2' matindices='1 0'><a:composite values='0.3 "
        "0.1'/></a:compositematerials>"
        "<a:multiproperties id='7' pids='2 3'><a:multi pindices='1 1'/></a:multiproperties>" OBJECT(
            "", TRIANGLE("pid='6' p1='0'") TRIANGLE("pid='7' p1='0'")),
        ITEM));
    assert_color(load, 0, 0, 0.25, LINEAR_0_2 / 4, 0.75);
    assert_color(load, 0, 3, 0, 0.2, 0.8);
}

static void a_texture_has_its_tile_styles_and_its_origin_at_the_bottom(void **state) {
    (void)state;
    const obj_load load =
        expect(MODEL("",
                     TEXTURE("tilestyleu='mirror' tilestylev='none' filter='nearest'")
                         OBJECT("", TRIANGLE("pid='5' p1='0' p2='1' p3='0'") TRIANGLE("")),
                     ITEM));
    const rs_texture texture = obj_material(load, 0)->textures[RS_SLOT_BASE_COLOR];
    assert_int_equal(texture.wrap_u, RS_WRAP_MIRROR);
    assert_int_equal(texture.wrap_v, RS_WRAP_CLAMP);
    assert_true(texture.nearest);
    assert_memory_equal(load.scene->images.items[texture.image.id - 1].texels, "\xff\0\0\xff", 4);
    const rs_mesh_data *mesh = obj_mesh(load, 0);
    assert_floats(obj_corner(mesh, mesh->uvs[0], 2, 1), (float[]){2, 0.75F}, 2);
    assert_color(load, 0, 0, 1, 1, 1);
    assert_int_equal(obj_material(load, 1)->textures[RS_SLOT_BASE_COLOR].image.id, 0);
}

static void the_layer_below_shows_through_and_around_a_texture(void **state) {
    (void)state;
    const obj_load load = expect(
        MODEL("",
              BASES TEXTURE("tilestyleu='none'") "<a:multiproperties id='7' pids='2 5'><a:multi "
                                                 "pindices='1 1'/></a:multiproperties>" OBJECT(
                                                     "pid='7' pindex='0'", TRIANGLE("")),
              ITEM));
    const rs_texture texture = obj_material(load, 0)->textures[RS_SLOT_BASE_COLOR];
    assert_memory_equal(load.scene->images.items[texture.image.id - 1].texels,
                        "\0\0\xff\xff\xff\0\0\xff\0\0\xff\xff\0\0\xff\xff", 16);
    assert_floats(texture.transform, (float[]){0.5F, 0, 0, 1, 0.25F, 0}, 6);
}

static void what_is_left_out_is_a_warning(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {MODEL("", "<a:texture2d id='4' path='/absent.png'/>" PLAIN, ITEM), "absent.png"},
        {MODEL("", OBJECT("pid='9'", TRIANGLE("")), ITEM), "not defined"},
        {MODEL("", PLAIN "<object id='2'><mesh><beamlattice xmlns='urn:beams'/></mesh></object>",
               ITEM),
         "beamlattice"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        const obj_load load = obj_expect_path(write_3mf(cases[i][0], NULL), 1);
        assert_contains(load.last_warning.message, cases[i][1]);
        assert_int_equal(rs_scene_describe(load.scene).missing_textures, i == 0);
    }
}

static void errors_give_the_place_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {MODEL("xmlns:s='urn:slices' requiredextensions='b s'", PLAIN, ITEM),
         "extension urn:slices"},
        {MODEL("", OBJECT("", "\n<triangle v1='0' v2='1' v3='3'/>"), ITEM),
         "root.model: line 2: <triangle>: v3 is 3"},
        {MODEL("", PLAIN, "<item objectid='1' transform='1 0 0'/>"), "12 numbers"},
        {MODEL("", PLAIN, "<item objectid='2'/>"), "object 2 is placed, but is not defined"},
        {MODEL("", PLAIN, "<item objectid='1' b:path='/gone.model'/>"), "no part /gone.model"},
        {MODEL("", PLAIN PLAIN, ITEM), "two resources have the ID 1"},
        {MODEL("", PLAIN, "<item xmlns='urn:other' objectid='1'/>"), "no geometry"},
        {MODEL("", BASES OBJECT("pid='2' pindex='3'", TRIANGLE("")), ITEM),
         "object 1: triangle 0: property 3"},
        {MODEL("", "<object id='1'><components><component objectid='1'/></components></object>",
               ITEM),
         "cycle"},
        {"<!DOCTYPE model [<!ENTITY e 'text'>]>" MODEL("", PLAIN, ITEM), "DTD"},
        {"<model><resources>", "the XML cannot be read"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        assert_load_fails(write_3mf(cases[i][0], NULL), cases[i][1]);
    assert_load_fails(scratch_text("bad.3mf", "These are only words.\n"), "ZIP");
}

static const char *write_tree(int levels, int branches) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    assert_non_null(file);
    (void)fputs("<model><resources>" PLAIN, file);
    for (int id = 2; id <= levels; id++) {
        (void)fprintf(file, "<object id='%d'><components>", id);
        for (int i = 0; i < branches; i++)
            (void)fprintf(file, "<component objectid='%d'/>", id - 1);
        (void)fputs("</components></object>", file);
    }
    (void)fprintf(file, "</resources><build><item objectid='%d'/></build></model>", levels);
    assert_int_equal(fclose(file), 0);
    const char *path = write_3mf(text, NULL);
    free(text);
    return path;
}

static void components_are_limited_in_number_and_depth(void **state) {
    (void)state;
    assert_int_equal(obj_expect_path(write_tree(4, 10), 0).scene->instances.count, 1000);
    assert_load_fails(write_tree(60, 2), "components multiply past the limit");
    assert_int_equal(obj_expect_path(write_tree(256, 1), 0).scene->instances.count, 1);
    assert_load_fails(write_tree(257, 1), "256 levels");
}

static void unpacking_is_limited_by_the_size_of_the_archive(void **state) {
    (void)state;
    const size_t size = 100 << 20;
    char *text = calloc(size + 1, 1);
    assert_non_null(text);
    memset(text, ' ', size);
    assert_load_fails(
        write_3mf(MODEL("", "<a:texture2d id='4' path='/other.model'/>" PLAIN, ITEM), text),
        "the archive unpacks to more than");
    text[20 << 20] = 0;
    assert_load_fails(write_3mf(text, NULL), "a tag or a text is past the limit");
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(components_share_a_mesh_and_stand_on_the_build_plate),
        cmocka_unit_test(another_part_has_its_own_ids_and_unit),
        cmocka_unit_test(zip64_is_read),
        cmocka_unit_test(each_triangle_and_corner_has_its_srgb_colour),
        cmocka_unit_test(vertices_keep_their_numbers_across_colour_seams_and_creases),
        cmocka_unit_test(composites_and_layers_mix_in_linear_light),
        cmocka_unit_test(a_texture_has_its_tile_styles_and_its_origin_at_the_bottom),
        cmocka_unit_test(the_layer_below_shows_through_and_around_a_texture),
        cmocka_unit_test(what_is_left_out_is_a_warning),
        cmocka_unit_test(errors_give_the_place_and_the_cause),
        cmocka_unit_test(components_are_limited_in_number_and_depth),
        cmocka_unit_test(unpacking_is_limited_by_the_size_of_the_archive),
    };
    return cmocka_run_group_tests(tests, NULL, obj_tear_down);
}
