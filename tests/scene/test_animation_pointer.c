/* KHR_animation_pointer and KHR_node_visibility. */
#include <stdio.h>
#include <string.h>

#include "support/gltf_arrays.h"

#define CHANNEL(sampler, pointer) CHANNEL_OF(#sampler, pointer)
#define CHANNEL_OF(sampler, pointer)                                                               \
    "{'sampler':" sampler ",'target':{'path':'pointer',"                                           \
    "'extensions':{'KHR_animation_pointer':{'pointer':'" pointer "'}}}}"

/* Samplers 0 to 3 have so many components less one, and run from 0 at 0 s to (0.8, 0.6, 0.4, 0.2)
 * at 2 s. Sampler 4 is true, and false from 1 s on. Sampler 5 is the opposite. */
static const char *write_animated(const char *properties, const char *channels) {
    gltf_arrays arrays = {0};
    ADD_FLOATS(&arrays, 1, 0, 2);
    ADD_FLOATS(&arrays, 1, 0, 0.8F);
    ADD_FLOATS(&arrays, 2, 0, 0, 0.8F, 0.6F);
    ADD_FLOATS(&arrays, 3, 0, 0, 0, 0.8F, 0.6F, 0.4F);
    ADD_FLOATS(&arrays, 4, 0, 0, 0, 0, 0.8F, 0.6F, 0.4F, 0.2F);
    ADD_FLOATS(&arrays, 1, 0, 1);
    ADD_BYTES(&arrays, 1, 7, 0);
    ADD_BYTES(&arrays, 1, 0, 1);
    char json[4096];
    (void)snprintf(json, sizeof json,
                   "'extensionsRequired':['KHR_animation_pointer','KHR_node_visibility'],%s,"
                   "'animations':[{'channels':[%s],'samplers':[{'input':1,'output':2},"
                   "{'input':1,'output':3},{'input':1,'output':4},{'input':1,'output':5},"
                   "{'input':6,'output':7,'interpolation':'STEP'},"
                   "{'input':6,'output':8,'interpolation':'STEP'}]}]",
                   properties, channels);
    return write_with_arrays(&arrays, json);
}

static rs_scene *load(const char *path) {
    const load_result result = load_with_warnings(path);
    assert_ok(result.scene, &result.err);
    assert_string_equal(result.warnings, "");
    return result.scene;
}

static const rs_material_desc *first_material(const rs_scene *scene) {
    return &scene->materials.items[scene->instances.items[0].material.id - 1];
}

static void nodes_and_single_weights_are_driven(void **state) {
    (void)state;
    rs_scene *scene = load(
        write_animated("'meshes':[{'weights':[0.1,0.9],'primitives':[{'attributes':{'POSITION':0},"
                       "'targets':[{'POSITION':0},{'POSITION':0}]}]}]",
                       CHANNEL(2, "/nodes/0/translation") "," CHANNEL(0, "/nodes/0/weights/1")));
    animate(scene, 0, 1);
    assert_near(scene->instances.items[0].transform.m[13], 0.3, 1e-6);
    assert_floats(scene->rig.weights.items, (float[]){0.1F, 0.4F}, 2);
    rs_scene_destroy(scene);
}

#define FACTOR(path, member, width)                                                                \
    { path, offsetof(rs_material_desc, member), width }
#define KHR(path) "extensions/KHR_materials_" path

static void each_factor_of_a_material_is_driven_alone_and_returns_to_rest(void **state) {
    (void)state;
    static const struct {
        const char *path;
        size_t offset, width;
    } factors[] = {
        FACTOR("alphaCutoff", alpha_cutoff, 1),
        FACTOR("emissiveFactor", emissive, 3),
        FACTOR("normalTexture/scale", normal_scale, 1),
        FACTOR("occlusionTexture/strength", occlusion_strength, 1),
        FACTOR("pbrMetallicRoughness/baseColorFactor", base_color, 4),
        FACTOR("pbrMetallicRoughness/metallicFactor", metallic, 1),
        FACTOR("pbrMetallicRoughness/roughnessFactor", roughness, 1),
        FACTOR(KHR("anisotropy/anisotropyStrength"), anisotropy, 1),
        FACTOR(KHR("clearcoat/clearcoatFactor"), clearcoat, 1),
        FACTOR(KHR("clearcoat/clearcoatRoughnessFactor"), clearcoat_roughness, 1),
        FACTOR(KHR("clearcoat/clearcoatNormalTexture/scale"), clearcoat_normal_scale, 1),
        FACTOR(KHR("diffuse_transmission/diffuseTransmissionFactor"), diffuse_transmission, 1),
        FACTOR(KHR("diffuse_transmission/diffuseTransmissionColorFactor"),
               diffuse_transmission_color, 3),
        FACTOR(KHR("dispersion/dispersion"), dispersion, 1),
        FACTOR(KHR("ior/ior"), ior, 1),
        FACTOR(KHR("iridescence/iridescenceFactor"), iridescence, 1),
        FACTOR(KHR("iridescence/iridescenceIor"), iridescence_ior, 1),
        FACTOR(KHR("iridescence/iridescenceThicknessMinimum"), iridescence_thickness_min, 1),
        FACTOR(KHR("iridescence/iridescenceThicknessMaximum"), iridescence_thickness, 1),
        FACTOR(KHR("sheen/sheenColorFactor"), sheen_color, 3),
        FACTOR(KHR("sheen/sheenRoughnessFactor"), sheen_roughness, 1),
        FACTOR(KHR("specular/specularFactor"), specular, 1),
        FACTOR(KHR("specular/specularColorFactor"), specular_color, 3),
        FACTOR(KHR("transmission/transmissionFactor"), transmission, 1),
        FACTOR(KHR("volume/thicknessFactor"), thickness, 1),
        FACTOR(KHR("volume/attenuationDistance"), attenuation_distance, 1),
        FACTOR(KHR("volume/attenuationColor"), attenuation_color, 3)};
    for (size_t i = 0; i < RS_COUNT_OF(factors); i++) {
        char channel[256];
        (void)snprintf(channel, sizeof channel, CHANNEL_OF("%zu", "/materials/0/%s"),
                       factors[i].width - 1, factors[i].path);
        rs_scene *scene = load(write_animated(WITH_MATERIAL("'emissiveFactor':[1,0,1]"), channel));
        rs_material_desc rest, expected;
        memcpy(&rest, first_material(scene), sizeof rest);
        memcpy(&expected, &rest, sizeof rest);
        memcpy((char *)&expected + factors[i].offset, (float[]){0.4F, 0.3F, 0.2F, 0.1F},
               factors[i].width * sizeof(float));
        const uint64_t materials = scene->material_revision, textures = scene->texture_revision;
        animate(scene, 0, 1);
        assert_memory_equal(first_material(scene), &expected, sizeof expected);
        assert_true(scene->material_revision > materials && scene->texture_revision == textures);
        animate(scene, RS_REST_POSE, 0);
        assert_memory_equal(first_material(scene), &rest, sizeof rest);
        rs_scene_destroy(scene);
    }
}

#define PIXEL_PNG                                                                                  \
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAACEAQAAABjGKLvAAAAEk"                     \
    "lEQVR4nGNwcPj/n+HAgYYGABf9BP8Q0Q+SAAAAAElFTkSuQmCC"
#define UV_POINTER(name) "/materials/0/emissiveTexture/extensions/KHR_texture_transform/" name

static void driven_numbers_combine_with_those_at_rest(void **state) {
    (void)state;
    rs_scene *scene = load(write_animated(
        WITH_MATERIAL("'emissiveFactor':[1,0.5,0],'emissiveTexture':{'index':0,'extensions':{"
                      "'KHR_texture_transform':{'scale':[2,3]}}}") ",'textures':[{'source':0}],'"
                                                                   "images':[{'uri':'" PIXEL_PNG
                                                                   "'}]",
        CHANNEL(0, "/materials/0/" KHR("emissive_strength/emissiveStrength")) "," CHANNEL(
            0,
            "/materials/0/" KHR(
                "anisotropy/anisotropyRotation")) "," CHANNEL(0,
                                                              UV_POINTER(
                                                                  "rotation")) "," CHANNEL(1,
                                                                                           UV_POINTER(
                                                                                               "off"
                                                                                               "se"
                                                                                               "t"))));
    const uint64_t textures = scene->texture_revision;
    animate(scene, 0, 1);
    const rs_material_desc *material = first_material(scene);
    const float c = cosf(0.4F), s = sinf(0.4F);
    assert_floats(material->emissive, (float[]){0.4F, 0.2F, 0}, 3);
    assert_near(material->anisotropy_degrees, 0.4 * 180 / M_PI, 1e-4);
    assert_floats(material->textures[RS_SLOT_EMISSIVE].transform,
                  (float[]){2 * c, -2 * s, 3 * s, 3 * c, 0.4F, 0.3F}, 6);
    assert_true(scene->texture_revision > textures);

    const rs_material_desc edited = *material;
    assert_true(rs_scene_set_material(scene, scene->instances.items[0].material, &edited, NULL));
    animate(scene, 0, 2);
    assert_floats(material->emissive, (float[]){0.4F, 0.2F, 0}, 3);
    rs_scene_destroy(scene);
}

#define LIGHTS(lights) "'extensions':{'KHR_lights_punctual':{'lights':[" lights "]}}"
#define LIGHT_POINTER(name) "/extensions/KHR_lights_punctual/lights/0/" name

static void lights_and_lenses_are_driven_in_the_scenes_units(void **state) {
    (void)state;
    rs_scene *scene = load(write_animated(
        LIGHTS("{'type':'spot','color':[1,0.5,0],'intensity':9,'range':5,'spot':{}"
               "}") ",'cameras':[{'type':'perspective','perspective':{'yfov':1,'"
                    "znear':0.5}},"
                    "{'type':'orthographic','orthographic':{'xmag':2,'ymag':2,'"
                    "znear':0,'zfar':9}}],"
                    "'nodes':[{'mesh':0,'scale':[4,4,4]},{'camera':0},{'camera':1},"
                    "{'extensions':{'KHR_lights_punctual':{'light':0}}}]",
        CHANNEL(0, LIGHT_POINTER("intensity")) "," CHANNEL(
            0, LIGHT_POINTER("spot/outerConeAngle")) "," CHANNEL(0, "/cameras/0/perspective/"
                                                                    "yfov") "," CHANNEL(0, "/camera"
                                                                                           "s/1/"
                                                                                           "orthogr"
                                                                                           "aphic/"
                                                                                           "yma"
                                                                                           "g")));
    const rs_light_desc *light = scene->lights.items;
    const rs_camera *lens = &scene->cameras.items[0].camera,
                    *flat = &scene->cameras.items[1].camera;
    assert_floats(light->color, (float[]){9, 4.5F, 0}, 3);
    animate(scene, 0, 1);
    assert_floats(light->color, (float[]){0.4F, 0.2F, 0}, 3);
    assert_near(light->outer_degrees, 0.4 * 180 / M_PI, 1e-4);
    assert_near(lens->fov_degrees, 0.4 * 180 / M_PI, 1e-4);
    assert_near(flat->ortho_height, 0.8, 1e-6);
    assert_near(flat->min_aspect, 5, 1e-6);

    animate(scene, 0, 0); /* a field of view of 0 could show nothing */
    assert_near(lens->fov_degrees, 180 / M_PI, 1e-4);
    assert_near(flat->ortho_height, 4, 0);

    assert_true(rs_scene_normalize(scene, NULL, NULL, NULL));
    animate(scene, 0, 2);
    assert_near(light->color[0], 0.8 / 16, 1e-6);
    assert_near(light->range, 5.0 / 4, 1e-6);
    assert_near(lens->near_distance, 0.5 / 4, 1e-6);
    assert_near(flat->ortho_height, 1.6 / 4, 1e-6);
    rs_scene_destroy(scene);
}

/* A hidden parent, with a visible child that has a light and a camera; and a node beside them. */
#define FAMILY                                                                                     \
    LIGHTS("{'type':'point','intensity':3}")                                                       \
    ",'cameras':[{'type':'perspective','perspective':{'yfov':1,'znear':1}}],"                      \
    "'nodes':[{'children':[1],'extensions':{'KHR_node_visibility':{'visible':false}}},"            \
    "{'mesh':0,'camera':0,'extensions':{'KHR_node_visibility':{'visible':true},"                   \
    "'KHR_lights_punctual':{'light':0}}},{'mesh':0,'translation':[5,0,0]}]"
#define VISIBLE(node) "/nodes/" #node "/extensions/KHR_node_visibility/visible"

static void a_hidden_node_hides_the_meshes_and_lights_below_it_but_no_camera(void **state) {
    (void)state;
    rs_scene *scene = load_clean_gltf(FAMILY, NULL, 0);
    const rs_scene_info info = rs_scene_describe(scene);
    assert_true(scene->instances.items[0].hidden && !scene->instances.items[1].hidden);
    assert_true(info.lights == 0 && info.cameras == 1);
    assert_near(info.bounds_min[0], 5, 1e-6);
    rs_scene_destroy(scene);
}

static void visibility_is_driven_until_the_caller_sets_it(void **state) {
    (void)state;
    rs_scene *scene =
        load(write_animated(FAMILY, CHANNEL(5, VISIBLE(0)) "," CHANNEL(4, VISIBLE(2))));
    const rs_instance_data *instances = scene->instances.items;
    static const double times[] = {0, 1, 0.99, 5};
    assert_near(scene->lights.items[0].color[0], 0, 0);
    for (size_t i = 0; i < RS_COUNT_OF(times); i++) {
        animate(scene, 0, times[i]);
        assert_int_equal(instances[0].hidden, times[i] < 1);
        assert_int_equal(instances[1].hidden, times[i] >= 1);
        assert_near(scene->lights.items[0].color[0], times[i] < 1 ? 0 : 3, 0);
    }
    assert_true(rs_scene_set_visible(scene, 1, false, NULL));
    animate(scene, RS_REST_POSE, 0);
    assert_true(instances[0].hidden && instances[1].hidden);
    rs_scene_destroy(scene);
}

static void every_placement_in_a_scene_file_is_hidden_and_shown(void **state) {
    (void)state;
    (void)write_animated(FAMILY, CHANNEL(5, VISIBLE(0)));
    rs_scene *scene = load(scratch_text(
        "scene.json",
        "{\"version\":1,\"objects\":[{\"model\":\"model.gltf\"},{\"model\":\"model.gltf\"}]}"));
    for (int second = 0; second < 2; second++) {
        for (size_t copy = 0; copy < 2; copy++) {
            assert_int_equal(scene->instances.items[2 * copy].hidden, second == 0);
            assert_near(scene->lights.items[copy].color[0], 3 * second, 0);
        }
        animate(scene, 0, 1);
    }
    rs_scene_destroy(scene);
}

static void a_pointer_to_nothing_is_a_warning_and_a_malformed_channel_an_error(void **state) {
    (void)state;
    static const char *const unknown[] = {CHANNEL(0, ""),
                                          CHANNEL(0, "/materials/0/doubleSided"),
                                          CHANNEL(0, "/materials/x/alphaCutoff"),
                                          CHANNEL(0, "/materials/0/alphaCutoff/0"),
                                          CHANNEL(0, "/nodes/0"),
                                          CHANNEL(0, "/nodes/0/matrix"),
                                          CHANNEL(0, "/skins/0/skeleton")};
    for (size_t i = 0; i < RS_COUNT_OF(unknown); i++) {
        const load_result result =
            load_with_warnings(write_animated(WITH_MATERIAL(""), unknown[i]));
        assert_int_equal(result.warning_count, 1);
        assert_contains(result.warnings, "no property that can be animated");
        animate(result.scene, 0, 1);
        rs_scene_destroy(result.scene);
    }
    rs_scene_destroy(load(write_animated(WITH_MATERIAL(""), CHANNEL(0, "/nodes/0/extras/speed"))));
    assert_load_fails(write_animated(WITH_MATERIAL(""), CHANNEL(0, "/materials/1/alphaCutoff")),
                      "KHR_animation_pointer.pointer: there is no materials[1]");
    assert_load_fails(write_animated(WITH_MATERIAL(""), CHANNEL(3, "/materials/0/alphaCutoff")),
                      "SCALAR");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_and_single_weights_are_driven),
        cmocka_unit_test(each_factor_of_a_material_is_driven_alone_and_returns_to_rest),
        cmocka_unit_test(driven_numbers_combine_with_those_at_rest),
        cmocka_unit_test(lights_and_lenses_are_driven_in_the_scenes_units),
        cmocka_unit_test(a_hidden_node_hides_the_meshes_and_lights_below_it_but_no_camera),
        cmocka_unit_test(visibility_is_driven_until_the_caller_sets_it),
        cmocka_unit_test(every_placement_in_a_scene_file_is_hidden_and_shown),
        cmocka_unit_test(a_pointer_to_nothing_is_a_warning_and_a_malformed_channel_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
