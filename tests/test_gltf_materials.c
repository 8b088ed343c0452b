/* glTF's materials, textures and images. */
#include <stdio.h>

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

static void blending_becomes_a_mask_at_one_half(void **state) {
    (void)state;
    const load_result result = load_with_warnings(
        write_gltf(WITH_MATERIAL("'alphaMode':'BLEND','alphaCutoff':0.9"), NULL, 0));
    assert_ok(result.scene, &result.err);
    assert_contains(result.warnings, "BLEND");
    assert_int_equal(first_material(result.scene)->alpha_mode, RS_ALPHA_MASK);
    assert_near(first_material(result.scene)->alpha_cutoff, 0.5, 0);
    rs_scene_destroy(result.scene);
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_material_is_rough_white_metal),
        cmocka_unit_test(factors_and_flags_are_read),
        cmocka_unit_test(blending_becomes_a_mask_at_one_half),
        cmocka_unit_test(a_used_image_is_decoded_once_for_each_colour_space),
        cmocka_unit_test(samplers_apply_to_an_image_in_a_buffer),
        cmocka_unit_test(a_texture_transform_scales_then_turns_then_moves),
        cmocka_unit_test(an_unusable_image_is_one_warning_and_leaves_the_factor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
