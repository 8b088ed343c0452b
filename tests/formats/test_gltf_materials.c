/* glTF's materials, textures and images. */
#include <stdio.h>

#include "render/scene/records.h"
#include "support/gltf_fixture.h"

/* 1x2 pixels of 16-bit grey and alpha: (0x4040, 0xffff) above (0xc0c0, 0x8080). */
#define GREY_PNG                                                                                   \
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAACEAQAAABjGKLvAAAAEk"                     \
    "lEQVR4nGNwcPj/n+HAgYYGABf9BP8Q0Q+SAAAAAElFTkSuQmCC"
#define ONE_TEXTURE ",'textures':[{'source':0}],'images':[{'uri':'" GREY_PNG "'}]"
#define BASE_TEXTURE(properties)                                                                   \
    WITH_MATERIAL("'pbrMetallicRoughness':{'baseColorTexture':{'index':0" properties "}}")

static const rs_material_desc *first_material(const rs_scene *scene) {
    return &scene->materials.items[scene->instances.items[0].material.id - 1];
}

static void the_default_material_is_rough_white_metal(void **state) {
    (void)state;
    rs_scene *scene = load_clean_gltf("", NULL, 0);
    const rs_material_desc *material = first_material(scene);
    assert_floats(material->base_color, (float[]){1, 1, 1, 1}, 4);
    assert_floats(material->emissive, (float[]){0, 0, 0}, 3);
    assert_near(material->metallic, 1, 0);
    assert_near(material->roughness, 1, 0);
    assert_int_equal(material->alpha_mode, RS_ALPHA_OPAQUE);
    assert_false(material->two_sided || material->unlit);
    rs_scene_destroy(scene);
}

static void factors_and_flags_are_read(void **state) {
    (void)state;
    rs_scene *scene = load_clean_gltf(
        WITH_MATERIAL("'name':'leaf','pbrMetallicRoughness':{'baseColorFactor':[0.1,0.2,0.3,0.4],"
                      "'metallicFactor':0,'roughnessFactor':0.25},'emissiveFactor':[1,0,0.5],"
                      "'alphaMode':'MASK','alphaCutoff':0.75,'doubleSided':true,"
                      "'extensions':{'KHR_materials_unlit':{}}"),
        NULL, 0);
    const rs_material_desc *material = first_material(scene);
    assert_string_equal(material->name, "leaf");
    assert_floats(material->base_color, (float[]){0.1F, 0.2F, 0.3F, 0.4F}, 4);
    assert_floats(material->emissive, (float[]){1, 0, 0.5F}, 3);
    assert_near(material->metallic, 0, 0);
    assert_near(material->roughness, 0.25, 0);
    assert_int_equal(material->alpha_mode, RS_ALPHA_MASK);
    assert_near(material->alpha_cutoff, 0.75, 0);
    assert_true(material->two_sided && material->unlit);
    rs_scene_destroy(scene);
}

#define COLORED(color) "'pbrMetallicRoughness':{'baseColorFactor':[" color "]}"

static void colours_up_to_255_are_scaled_in_the_whole_file(void **state) {
    (void)state;
    static const char *const alphas[] = {WITH_MATERIAL(COLORED("255,51,0,102")),
                                         WITH_MATERIAL(COLORED("255,51,0,0.4"))};
    for (size_t i = 0; i < RS_COUNT_OF(alphas); i++) {
        rs_scene *scene = load_clean_gltf(alphas[i], NULL, 0);
        assert_floats(first_material(scene)->base_color, (float[]){1, 0.2F, 0, 0.4F}, 4);
        rs_scene_destroy(scene);
    }
    rs_scene *scene = load_clean_gltf(
        WITH_MATERIAL(COLORED("5.1,0,0,1") ",'emissiveFactor':[0,51,0]},{" COLORED("0,0,200,1")),
        NULL, 0);
    assert_floats(first_material(scene)->base_color, (float[]){0.02F, 0, 0, 1}, 4);
    assert_floats(first_material(scene)->emissive, (float[]){0, 0.2F, 0}, 3);
    rs_scene_destroy(scene);

    const load_result unclear = load_with_warnings(
        write_gltf(WITH_MATERIAL(COLORED("3,0.5,0,1") ",'emissiveFactor':[0,51,0]"), NULL, 0));
    assert_contains(unclear.warnings, "baseColorFactor: a colour of 3 is drawn as 1");
    assert_floats(first_material(unclear.scene)->base_color, (float[]){1, 0.5F, 0, 1}, 4);
    assert_floats(first_material(unclear.scene)->emissive, (float[]){0, 51, 0}, 3);
    rs_scene_destroy(unclear.scene);
}

static void blending_is_read_without_a_warning(void **state) {
    (void)state;
    rs_scene *scene = load_clean_gltf(WITH_MATERIAL("'alphaMode':'BLEND'"), NULL, 0);
    assert_int_equal(first_material(scene)->alpha_mode, RS_ALPHA_BLEND);
    rs_scene_destroy(scene);
}

#define EXTENSION(name, properties) "'KHR_materials_" name "':{" properties "}"
#define EXTENDED(extensions) WITH_MATERIAL("'extensions':{" extensions "}")
#define MOVED(key)                                                                                 \
    "'" key "':{'index':0,'texCoord':1,'scale':3,"                                                 \
    "'extensions':{'KHR_texture_transform':{'offset':[5,7]}}}"

static void empty_extensions_have_their_defaults_and_may_be_required(void **state) {
    (void)state;
    static const char *const names[] = {"clearcoat",
                                        "emissive_strength",
                                        "ior",
                                        "sheen",
                                        "specular",
                                        "transmission",
                                        "variants",
                                        "volume",
                                        "anisotropy",
                                        "dispersion",
                                        "iridescence",
                                        "diffuse_transmission",
                                        "pbrSpecularGlossiness"};
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        char json[512];
        (void)snprintf(json, sizeof json,
                       "'extensionsRequired':['KHR_materials_%s']," EXTENDED(EXTENSION("%s", "")),
                       names[i], names[i]);
        rs_scene *scene = load_clean_gltf(json, NULL, 0);
        const rs_material_desc *material = first_material(scene);
        assert_near(material->ior, 1.5, 0);
        assert_near(material->specular, 1, 0);
        assert_floats(material->specular_color, (float[]){1, 1, 1}, 3);
        assert_floats(material->attenuation_color, (float[]){1, 1, 1}, 3);
        assert_floats(material->sheen_color, (float[]){0, 0, 0}, 3);
        assert_near(material->clearcoat + material->transmission + material->thickness, 0, 0);
        assert_near(material->roughness, material->specular_glossiness ? 0 : 1, 0);
        assert_floats((float[]){material->iridescence_ior, material->iridescence_thickness_min,
                                material->iridescence_thickness},
                      (float[]){1.3F, 100, 400}, 3);
        assert_floats(material->diffuse_transmission_color, (float[]){1, 1, 1}, 3);
        const bool changes_the_look = i == RS_COUNT_OF(names) - 1;
        assert_int_equal(rs_material_record_of(scene, material).extended, changes_the_look);
        rs_scene_destroy(scene);
    }
}

static void the_extensions_factors_are_read(void **state) {
    (void)state;
    rs_scene *scene = load_clean_gltf(
        WITH_MATERIAL(
            "'emissiveFactor':[1,0.5,0],'extensions':{"
            "'KHR_materials_emissive_strength':{'emissiveStrength':8},"
            "'KHR_materials_ior':{'ior':2.4},"
            "'KHR_materials_specular':{'specularFactor':0.5,'specularColorFactor':[3,2,1]},"
            "'KHR_materials_clearcoat':{'clearcoatFactor':7,'clearcoatRoughnessFactor':0.2},"
            "'KHR_materials_sheen':{'sheenColorFactor':[0.1,0.2,0.3],'sheenRoughnessFactor':0.4},"
            "'KHR_materials_transmission':{'transmissionFactor':0.9},"
            "'KHR_materials_volume':{'thicknessFactor':12,'attenuationDistance':30,"
            "'attenuationColor':[0.6,0.7,0.8]}}"),
        NULL, 0);
    const rs_material_desc *m = first_material(scene);
    assert_floats(m->emissive, (float[]){8, 4, 0}, 3);
    assert_floats(m->specular_color, (float[]){3, 2, 1}, 3);
    assert_floats(m->sheen_color, (float[]){0.1F, 0.2F, 0.3F}, 3);
    assert_floats(m->attenuation_color, (float[]){0.6F, 0.7F, 0.8F}, 3);
    assert_floats((float[]){m->ior, m->specular, m->clearcoat, m->clearcoat_roughness,
                            m->sheen_roughness, m->transmission, m->thickness,
                            m->attenuation_distance},
                  (float[]){2.4F, 0.5F, 1, 0.2F, 0.4F, 0.9F, 12, 30}, 8);
    rs_scene_destroy(scene);
    assert_load_fails(write_gltf(EXTENDED(EXTENSION("ior", "'ior':'glass'")), NULL, 0),
                      "materials[0].extensions.KHR_materials_ior.ior");
}

static void the_full_shaders_factors_are_read(void **state) {
    (void)state;
    rs_scene *scene = load_clean_gltf(
        EXTENDED("'KHR_materials_iridescence':{'iridescenceFactor':0.5,'iridescenceIor':1.8,"
                 "'iridescenceThicknessMinimum':900,'iridescenceThicknessMaximum':200},"
                 "'KHR_materials_anisotropy':{'anisotropyStrength':0.25,"
                 "'anisotropyRotation':-1.5707963267949},"
                 "'KHR_materials_dispersion':{'dispersion':2},"
                 "'KHR_materials_diffuse_transmission':{'diffuseTransmissionFactor':0.75,"
                 "'diffuseTransmissionColorFactor':[0.1,0.2,0.3]}"),
        NULL, 0);
    const rs_material_desc *m = first_material(scene);
    assert_floats((float[]){m->iridescence, m->iridescence_ior, m->iridescence_thickness_min,
                            m->iridescence_thickness, m->anisotropy, m->anisotropy_degrees,
                            m->dispersion, m->diffuse_transmission},
                  (float[]){0.5F, 1.8F, 900, 200, 0.25F, -90, 2, 0.75F}, 8);
    assert_floats(m->diffuse_transmission_color, (float[]){0.1F, 0.2F, 0.3F}, 3);
    assert_true(rs_material_record_of(scene, m).needs_full_shader);
    rs_scene_destroy(scene);
}

static void metadata_gives_no_warning(void **state) {
    (void)state;
    rs_scene_destroy(
        load_clean_gltf("'extensionsUsed':['KHR_xmp','KHR_xmp_json_ld','EXT_mesh_features'],"
                        "'extensionsRequired':['KHR_xmp_json_ld']",
                        NULL, 0));
}

static void each_extensions_texture_has_a_slot_a_transform_and_a_uv_set(void **state) {
    (void)state;
    static const struct {
        const char *extension, *key;
        rs_slot slot;
        bool is_color;
    } cases[] = {
        {"specular", "specularTexture", RS_SLOT_SPECULAR, true}, /* alpha is linear even so */
        {"specular", "specularColorTexture", RS_SLOT_SPECULAR_COLOR, true},
        {"clearcoat", "clearcoatTexture", RS_SLOT_CLEARCOAT, false},
        {"clearcoat", "clearcoatRoughnessTexture", RS_SLOT_CLEARCOAT_ROUGHNESS, false},
        {"clearcoat", "clearcoatNormalTexture", RS_SLOT_CLEARCOAT_NORMAL, false},
        {"sheen", "sheenColorTexture", RS_SLOT_SHEEN_COLOR, true},
        {"sheen", "sheenRoughnessTexture", RS_SLOT_SHEEN_ROUGHNESS, true},
        {"transmission", "transmissionTexture", RS_SLOT_TRANSMISSION, false},
        {"volume", "thicknessTexture", RS_SLOT_THICKNESS, false},
        {"iridescence", "iridescenceTexture", RS_SLOT_IRIDESCENCE, false},
        {"iridescence", "iridescenceThicknessTexture", RS_SLOT_IRIDESCENCE_THICKNESS, false},
        {"anisotropy", "anisotropyTexture", RS_SLOT_ANISOTROPY, false},
        {"diffuse_transmission", "diffuseTransmissionTexture", RS_SLOT_DIFFUSE_TRANSMISSION, true},
        {"diffuse_transmission", "diffuseTransmissionColorTexture",
         RS_SLOT_DIFFUSE_TRANSMISSION_COLOR, true},
        {"pbrSpecularGlossiness", "diffuseTexture", RS_SLOT_BASE_COLOR, true},
        {"pbrSpecularGlossiness", "specularGlossinessTexture", RS_SLOT_SPECULAR_GLOSSINESS, true}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        char json[1024];
        (void)snprintf(json, sizeof json, EXTENDED(EXTENSION("%s", MOVED("%s"))) ONE_TEXTURE,
                       cases[i].extension, cases[i].key);
        rs_scene *scene = load_clean_gltf(json, NULL, 0);
        const rs_material_desc *material = first_material(scene);
        for (rs_slot slot = 0; slot < RS_SLOT_CAPACITY; slot++)
            assert_int_equal(material->textures[slot].image.id, slot == cases[i].slot);
        assert_floats(material->textures[cases[i].slot].transform, (float[]){1, 0, 0, 1, 5, 7}, 6);
        assert_int_equal(material->textures[cases[i].slot].uv_set, 1);
        assert_int_equal(scene->images.items[0].linear, !cases[i].is_color);
        assert_near(material->clearcoat_normal_scale,
                    cases[i].slot == RS_SLOT_CLEARCOAT_NORMAL ? 3 : 1, 0);
        rs_scene_destroy(scene);
    }
}

static void specular_glossiness_replaces_its_fallback(void **state) {
    (void)state;
    rs_scene *scene = load_clean_gltf(
        WITH_MATERIAL("'pbrMetallicRoughness':{'baseColorTexture':{'index':0}},'extensions':{"
                      "'KHR_materials_pbrSpecularGlossiness':{'diffuseFactor':[0.1,0.2,0.3,0.4],"
                      "'specularFactor':[0.5,0.6,0.7],'glossinessFactor':0.75}}") ONE_TEXTURE,
        NULL, 0);
    const rs_material_desc *material = first_material(scene);
    assert_true(material->specular_glossiness);
    assert_floats(material->base_color, (float[]){0.1F, 0.2F, 0.3F, 0.4F}, 4);
    assert_floats(material->specular_color, (float[]){0.5F, 0.6F, 0.7F}, 3);
    assert_near(material->roughness, 0.25, 0);
    assert_int_equal(scene->images.count, 0);
    rs_scene_destroy(scene);
}

#define WITH_VARIANTS(mappings)                                                                    \
    ONE_PRIMITIVE("'attributes':{'POSITION':0},'material':0,'extensions':{"                        \
                  "'KHR_materials_variants':{'mappings':[" mappings "]}}")                         \
    ",'materials':[{'name':'own'},{'name':'oak'},{'name':'ash'}],'extensions':{"                   \
    "'KHR_materials_variants':{'variants':[{'name':'A'},{'name':'B'},{'name':'C'},{'name':'D'}]}}"

static void a_variant_picks_its_mapped_material_or_else_the_primitives_own(void **state) {
    (void)state;
    const char *path = write_gltf(
        WITH_VARIANTS("{'material':1,'variants':[1]},{'material':2,'variants':[3,0]}"), NULL, 0);
    const char *const cases[][2] = {{NULL, "own"}, {"A", "ash"}, {"B", "oak"}, {"C", "own"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        rs_error err;
        rs_scene *scene = rs_scene_load_many((const char *[]){path, path}, 2,
                                             &(rs_load_options){.variant = cases[i][0]}, &err);
        assert_ok(scene, &err);
        assert_string_equal(first_material(scene)->name, cases[i][1]);
        assert_int_equal(rs_scene_describe(scene).variants, 4); /* each name once */
        assert_string_equal(rs_scene_variant(scene, 3), "D");
        assert_null(rs_scene_variant(scene, 4));
        rs_scene_destroy(scene);
    }
}

static void assert_variant_fails(const char *properties, const char *name, const char *part) {
    rs_error err;
    assert_null(
        rs_scene_load(write_gltf(properties, NULL, 0), &(rs_load_options){.variant = name}, &err));
    assert_contains(err.message, part);
}

static void an_unknown_variant_is_an_error_that_lists_the_known(void **state) {
    (void)state;
    assert_variant_fails(WITH_VARIANTS(""), "E",
                         "no variant \"E\"; the scene has \"A\", \"B\", \"C\", \"D\"");
    assert_variant_fails("", "A", "the scene has none");
    assert_variant_fails(WITH_VARIANTS("{'material':1,'variants':[4]}"), "A",
                         "mappings[0].variants");
    assert_variant_fails(WITH_VARIANTS("{'material':3,'variants':[0]}"), "A",
                         "mappings[0].material");
}

static void a_used_image_is_decoded_once_for_each_colour_space(void **state) {
    (void)state;
    rs_scene *scene = load_clean_gltf(
        "'textures':[{'source':1},{'source':1},{'source':0}],"
        "'images':[{'uri':'unused.png'},{'uri':'" GREY_PNG "'}]," WITH_MATERIAL(
            "'pbrMetallicRoughness':{'baseColorTexture':{'index':0},'metallicRoughnessTexture':"
            "{'index':1}},'normalTexture':{'index':0,'scale':-2},'emissiveTexture':{'index':1},"
            "'occlusionTexture':{'index':0,'strength':0.5,'texCoord':1}"),
        NULL, 0);
    assert_int_equal(scene->images.count, 2);
    const rs_material_desc *material = first_material(scene);
    for (int slot = RS_SLOT_BASE_COLOR; slot <= RS_SLOT_EMISSIVE; slot++) {
        assert_in_range(material->textures[slot].image.id, 1, 2);
        const rs_image_data *image = &scene->images.items[material->textures[slot].image.id - 1];
        assert_int_equal(image->linear, slot != RS_SLOT_BASE_COLOR && slot != RS_SLOT_EMISSIVE);
        assert_int_equal(image->height, 2);
        assert_memory_equal(image->texels, "\x40\x40\x40\xff\xc0\xc0\xc0\x80", 8);
        assert_int_equal(material->textures[slot].uv_set, slot == RS_SLOT_OCCLUSION);
    }
    assert_near(material->normal_scale, -2, 0);
    assert_near(material->occlusion_strength, 0.5, 0);
    rs_scene_destroy(scene);
}

static void samplers_apply_to_an_image_in_a_buffer(void **state) {
    (void)state;
    const uint8_t tga[] = {0, 0, 2, [12] = 1, 0, 1, 0, 24, 0, 30, 20, 10}; /* 1x1, blue first */
    rs_scene *scene = load_clean_gltf(
        BASE_TEXTURE("") ",'textures':[{'source':0,'sampler':0}],'images':[{'bufferView':1}],"
                         "'samplers':[{'wrapS':33071,'wrapT':33648,'magFilter':9728,"
                         "'minFilter':9729}]",
        tga, sizeof tga);
    const rs_texture *texture = &first_material(scene)->textures[RS_SLOT_BASE_COLOR];
    assert_int_equal(texture->wrap_u, RS_WRAP_CLAMP);
    assert_int_equal(texture->wrap_v, RS_WRAP_MIRROR);
    assert_true(texture->nearest && texture->no_mipmaps);
    assert_memory_equal(scene->images.items[0].texels, ((uint8_t[]){10, 20, 30, 255}), 4);
    rs_scene_destroy(scene);
}

static void a_texture_transform_scales_then_turns_then_moves(void **state) {
    (void)state;
    rs_scene *scene = load_clean_gltf(
        BASE_TEXTURE(",'extensions':{'KHR_texture_transform':{'offset':[5,7],'scale':[2,3],"
                     "'rotation':1.5707963268,'texCoord':1}}") ONE_TEXTURE,
        NULL, 0);
    const rs_texture *texture = &first_material(scene)->textures[RS_SLOT_BASE_COLOR];
    /* A quarter turn counter-clockwise takes +u to the image's top, which is -v. */
    assert_floats(texture->transform, (float[]){0, -2, 3, 0, 5, 7}, 6);
    assert_int_equal(texture->uv_set, 1);
    rs_scene_destroy(scene);

    scene = load_clean_gltf(BASE_TEXTURE(",'extensions':{'KHR_texture_transform':{'scale':[0,0]}}")
                                ONE_TEXTURE,
                            NULL, 0);
    assert_floats(first_material(scene)->textures[0].transform, (float[6]){0}, 6);
    rs_scene_destroy(scene);
}

static void an_unusable_image_is_one_warning_and_leaves_the_factor(void **state) {
    (void)state;
    const uint8_t wide_tga[] = {0, 0, 2, [12] = 1, 64, 1, 0, 24, 0};
    scratch_file("wide.tga", wide_tga, sizeof wide_tga);
    scratch_text("text.png", "no picture");
    scratch_text("empty.png", "");
    scratch_text("lfs.png", "version https://git-lfs.github.com/spec/v1\n");
    const char *const cases[][2] = {
        {"gone.png", "gone.png: No such file"},
        {"text.png", "text.png: not a PNG"},
        {"empty.png", "empty.png: the image is empty"},
        {"lfs.png", "Git LFS"},
        {"wide.tga", "16385x1; the limit is 16384"},
        {"data:image/png;base64,iVBO*", "not base64"},
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        char json[512];
        (void)snprintf(json, sizeof json, "%s,'textures':[{'source':0}],'images':[{'uri':'%s'}]",
                       WITH_MATERIAL("'normalTexture':{'index':0},'emissiveTexture':{'index':0}"),
                       cases[i][0]);
        const load_result result = load_with_warnings(write_gltf(json, NULL, 0));
        assert_ok(result.scene, &result.err);
        assert_int_equal(result.warning_count, 1);
        assert_contains(result.warnings, cases[i][1]);
        assert_int_equal(first_material(result.scene)->textures[RS_SLOT_NORMAL].image.id, 0);
        assert_int_equal(first_material(result.scene)->textures[RS_SLOT_EMISSIVE].image.id, 0);
        rs_scene_destroy(result.scene);
    }
}

static void every_min_filter_is_read(void **state) {
    (void)state;
    const uint8_t tga[] = {0, 0, 2, [12] = 1, 0, 1, 0, 24, 0, 30, 20, 10};
    static const struct {
        int magnify, code;
        rs_filter_mode texels, levels;
    } filters[] = {{9729, 9728, RS_FILTER_NEAREST, RS_FILTER_LINEAR},
                   {9728, 9729, RS_FILTER_LINEAR, RS_FILTER_LINEAR},
                   {9729, 9984, RS_FILTER_NEAREST, RS_FILTER_NEAREST},
                   {9729, 9985, RS_FILTER_LINEAR, RS_FILTER_NEAREST},
                   {9729, 9986, RS_FILTER_LINEAR, RS_FILTER_LINEAR},
                   {9728, 9986, RS_FILTER_NEAREST, RS_FILTER_LINEAR},
                   {9728, 9987, RS_FILTER_LINEAR, RS_FILTER_LINEAR}};
    for (size_t i = 0; i < RS_COUNT_OF(filters); i++) {
        char text[1024];
        (void)snprintf(
            text, sizeof text,
            BASE_TEXTURE("") ",'textures':[{'source':0,'sampler':0}],'images':[{'"
                             "bufferView':1}],'samplers':[{'magFilter':%d,'minFilter':%d}]",
            filters[i].magnify, filters[i].code);
        rs_scene *scene = load_clean_gltf(text, tga, sizeof tga);
        const rs_texture *texture = &first_material(scene)->textures[RS_SLOT_BASE_COLOR];
        assert_int_equal(texture->min_filter, filters[i].texels);
        assert_int_equal(texture->mipmap_filter, filters[i].levels);
        assert_int_equal(texture->no_mipmaps, filters[i].code < 9984);
        rs_scene_destroy(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_material_is_rough_white_metal),
        cmocka_unit_test(factors_and_flags_are_read),
        cmocka_unit_test(colours_up_to_255_are_scaled_in_the_whole_file),
        cmocka_unit_test(blending_is_read_without_a_warning),
        cmocka_unit_test(empty_extensions_have_their_defaults_and_may_be_required),
        cmocka_unit_test(the_extensions_factors_are_read),
        cmocka_unit_test(the_full_shaders_factors_are_read),
        cmocka_unit_test(metadata_gives_no_warning),
        cmocka_unit_test(each_extensions_texture_has_a_slot_a_transform_and_a_uv_set),
        cmocka_unit_test(specular_glossiness_replaces_its_fallback),
        cmocka_unit_test(a_variant_picks_its_mapped_material_or_else_the_primitives_own),
        cmocka_unit_test(an_unknown_variant_is_an_error_that_lists_the_known),

        cmocka_unit_test(a_used_image_is_decoded_once_for_each_colour_space),
        cmocka_unit_test(samplers_apply_to_an_image_in_a_buffer),
        cmocka_unit_test(a_texture_transform_scales_then_turns_then_moves),
        cmocka_unit_test(an_unusable_image_is_one_warning_and_leaves_the_factor),
        cmocka_unit_test(every_min_filter_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
