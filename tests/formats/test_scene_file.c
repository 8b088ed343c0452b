/* What valid scene files mean. Expected values come from docs/scene-format.md. */
#include "scene/scene.h"
#include "support/test.h"

#include <glob.h>

static rs_scene *load(const char *path) {
    rs_error err;
    rs_scene *scene = rs_scene_load(path, NULL, &err);
    assert_ok(scene, &err);
    return scene;
}

static rs_scene *load_text(const char *text) {
    return load(scratch_text("scene.json", text));
}

static void check_doubles(const double *values, const double *expected, size_t count, int line) {
    for (size_t i = 0; i < count; i++) check_near(values[i], expected[i], 1e-9, __FILE__, line);
}

static void check_floats(const float *values, const double *expected, size_t count, int line) {
    for (size_t i = 0; i < count; i++) check_near(values[i], expected[i], 1e-6, __FILE__, line);
}

#define assert_numbers(values, ...)                                                                \
    _Generic(*(values), float                                                                      \
             : check_floats, double                                                                \
             : check_doubles)(values, (double[]){__VA_ARGS__},                                     \
                              RS_COUNT_OF(((double[]){__VA_ARGS__})), __LINE__)

static rs_instance_info instance(const rs_scene *scene, uint32_t index) {
    rs_error err;
    rs_instance_info info;
    assert_ok(rs_scene_instance(scene, index, &info, &err), &err);
    return info;
}

static const double *matrix(const rs_scene *scene, uint32_t index) {
    assert_true(index < scene->instances.count);
    return scene->instances.items[index].transform.m;
}

/* ---- The frozen file of version 1 ---- */

static int load_version_1(void **state) {
    *state = load("tests/data/scene_file/version_1.json");
    return 0;
}

static int destroy_scene(void **state) {
    rs_scene_destroy(*state);
    return 0;
}

static void settings_go_into_the_view(void **state) {
    const rs_view view = rs_scene_view(*state);
    assert_true(view.width == 640 && view.height == 360 && view.samples == 8);
    assert_true(view.shading == RS_SHADING_UNLIT && view.cull == RS_CULL_NONE);
    assert_true(view.tonemap == RS_TONEMAP_ACES && view.exposure == 1.5F);
    assert_true(view.lighting == RS_LIGHTING_NONE && view.lighting_intensity == 0.25F);
    assert_int_equal(view.background, RS_BACKGROUND_COLOR);
    assert_memory_equal(view.background_color, "\x10\xa0\xff", 3);
}

static void cameras_are_kept_and_the_chosen_one_is_the_view(void **state) {
    rs_camera camera;
    const char *name = NULL;
    assert_true(rs_scene_camera(*state, 0, &camera, &name, NULL));
    assert_string_equal(name, "fixed");
    assert_numbers(camera.eye, 1, 2, 3);
    assert_numbers(camera.target, 4, 5, 6);
    assert_numbers(camera.up, 0, 0, 1);
    assert_true(camera.fov_degrees == 60 && camera.near_distance == 0.5 &&
                camera.far_distance == 99);
    camera = rs_scene_view(*state).camera;
    assert_numbers(camera.eye, 1 + 5 * sqrt(3), 5, 0);
    assert_near(camera.ortho_height, 7, 0);
}

static void lights_have_colour_times_intensity_and_unit_directions(void **state) {
    const rs_light_desc *light = ((rs_scene *)*state)->lights.items;
    assert_true(light[0].type == RS_LIGHT_DIRECTIONAL && light[1].type == RS_LIGHT_POINT &&
                light[2].type == RS_LIGHT_SPOT);
    assert_numbers(light[0].color, 4, 2, 0);
    assert_numbers(light[0].direction, 0, 0, -1);
    assert_numbers(light[1].color, 1, 1, 1);
    assert_numbers(light[1].position, 1, 2, 3);
    assert_numbers(light[2].direction, 0.8, -0.6, 0);
    assert_true(light[1].range == 9 && light[2].inner_degrees == 10 &&
                light[2].outer_degrees == 20);
}

static void materials_have_their_factors_or_the_defaults(void **state) {
    const rs_material_desc *plain = ((rs_scene *)*state)->materials.items, *set = plain + 1;
    assert_numbers(plain->base_color, 0.7, 0.7, 0.7, 1);
    assert_true(plain->metallic == 0 && plain->roughness == 0.5F && !plain->two_sided);
    assert_numbers(set->base_color, 1, 0.2158605, 0, 0.75); /* sRGB 128 */
    assert_numbers(set->emissive, 0, 3, 6);
    assert_true(set->metallic == 0.25F && set->roughness == 0.125F);
    assert_true(set->normal_scale == 2 && set->occlusion_strength == 0.5F);
    assert_true(set->alpha_mode == RS_ALPHA_MASK && set->alpha_cutoff == 0.375F);
    assert_true(set->two_sided && set->unlit);
}

static void textures_share_images_and_inherit_their_sampling(void **state) {
    const rs_scene *scene = *state;
    const rs_material_desc *material = &scene->materials.items[2];
    assert_numbers(material->base_color, 1, 1, 1, 1);
    assert_numbers(material->emissive, 1, 1, 1);
    assert_true(material->metallic == 1 && material->roughness == 1);
    assert_int_equal(scene->images.count, 2);
    for (int slot = 0; slot <= RS_SLOT_EMISSIVE; slot++)
        assert_int_equal(scene->images.items[material->textures[slot].image.id - 1].linear,
                         slot != RS_SLOT_BASE_COLOR && slot != RS_SLOT_EMISSIVE);
    const rs_texture *shared = &material->textures[RS_SLOT_NORMAL];
    assert_numbers(shared->transform, 2, 0, 0, 2, 0, 0);
    assert_true(shared->wrap_u == RS_WRAP_MIRROR && shared->wrap_v == RS_WRAP_MIRROR);
    assert_false(shared->nearest || shared->no_mipmaps || shared->uv_set);
    const rs_texture *own = &material->textures[RS_SLOT_EMISSIVE];
    assert_numbers(own->transform, 0, -3, 4, 0, 5, 6);
    assert_true(own->wrap_u == RS_WRAP_CLAMP && own->wrap_v == RS_WRAP_REPEAT);
    assert_true(own->nearest && own->no_mipmaps && own->uv_set == 1);
}

static void objects_are_scaled_turned_about_x_first_and_moved(void **state) {
    assert_numbers(matrix(*state, 0), 0, 0, -2, 0, 3, 0, 0, 0, 0, -4, 0, 0, 1, 2, 3, 1);
    assert_numbers(matrix(*state, 1), 1, 0, 0, 0, 0.5, 1, 0, 0, 0, 0, 1, 0, 7, 8, 9, 1);
    assert_string_equal(instance(*state, 0).name, "turned");
    assert_string_equal(instance(*state, 0).material, "factors");
    assert_string_equal(instance(*state, 1).name, "plane");
    assert_int_equal(instance(*state, 1).triangles, 8);
}

static void a_model_is_read_once_then_anchored_and_fitted(void **state) {
    const rs_scene *scene = *state; /* the wedge spans (10, 20, 30) to (14, 22, 31) */
    assert_int_equal(scene->instances.items[2].mesh.id, scene->instances.items[3].mesh.id);
    rs_mesh_info info;
    assert_true(rs_scene_mesh(scene, scene->instances.items[2].mesh, &info, NULL));
    const rs_dvec3 first = {info.positions[0], info.positions[1], info.positions[2]};
    double point[3];
    rs_dvec3_store(point, rs_transform_point(&scene->instances.items[2].transform, first));
    assert_numbers(point, -1, -0.5, -0.25);
    rs_dvec3_store(point, rs_transform_point(&scene->instances.items[3].transform, first));
    assert_numbers(point, -2, 0, -0.5);
    assert_string_equal(instance(scene, 3).material, "plain");
    assert_contains(instance(scene, 3).file, "wedge.obj");
    assert_contains(instance(scene, 4).file, "version_1.json");
}

static void a_seed_gives_the_documented_variation(void **state) {
    /* Draws 1, 4 and 6 of seed 7, from a separate SplitMix64; draw 9 is 0.29, then 0.85. */
    const double draws[2][3] = {{0.102518691716, 0.888619174552, 0.932083970153},
                                {0.653972130369, 0.360334371225, 0.282809618494}};
    for (uint32_t copy = 0; copy < 2; copy++) {
        const double angle = (2 * draws[copy][1] - 1) * M_PI, size = 0.5 + draws[copy][2];
        const double c = size * cos(angle), s = size * sin(angle);
        assert_numbers(matrix(*state, 9 + copy), c, 0, -s, 0, 0, size, 0, 0, s, 0, c, 0,
                       copy ? 5 : -5, 2 * draws[copy][0] - 1, 0, 1);
        assert_string_equal(instance(*state, 9 + copy).material, copy ? "factors" : "plain");
    }
}

/* ---- Other files ---- */

static void every_shipped_scene_loads_with_a_valid_view(void **state) {
    (void)state;
    glob_t found;
    assert_int_equal(glob("scenes/*.json", 0, NULL, &found), 0);
    assert_true(found.gl_pathc >= 5);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        rs_error err;
        rs_scene *scene = load(found.gl_pathv[i]);
        rs_view view = rs_scene_view(scene);
        assert_ok(rs_view_resolve(&view, &err), &err);
        assert_true(rs_scene_describe(scene).cameras > 0);
        rs_scene_destroy(scene);
    }
    globfree(&found);
}

static void layered_materials_have_their_factors_or_those_of_gltf(void **state) {
    (void)state;
    rs_scene *scene = load_text(
        "{\"version\": 1, \"objects\": [{\"shape\": \"box\"}], \"materials\": {\"plain\": {},"
        " \"all\": {\"alpha_mode\": \"blend\", \"ior\": 2, \"specular\": 0.1,"
        " \"specular_color\": [2, 1, 0], \"clearcoat\": 0.2, \"clearcoat_roughness\": 0.3,"
        " \"clearcoat_normal_scale\": 3, \"sheen_color\": \"#00ff00\", \"sheen_roughness\": 0.4,"
        " \"transmission\": 0.5, \"thickness\": 4, \"attenuation_color\": [0, 0.5, 1],"
        " \"attenuation_distance\": 5, \"dispersion\": 6, \"diffuse_transmission\": 0.6,"
        " \"diffuse_transmission_color\": [1, 0.5, 0], \"iridescence\": 0.7,"
        " \"iridescence_ior\": 7, \"iridescence_thickness\": 8, \"iridescence_thickness_min\": 9,"
        " \"anisotropy\": 0.8, \"anisotropy_degrees\": -10}}}");
    const rs_material_desc *plain = &scene->materials.items[0], *all = plain + 1;
    assert_true(plain->ior == 1.5F && plain->specular == 1 && plain->clearcoat == 0 &&
                plain->transmission == 0 && plain->attenuation_distance == 0);
    assert_numbers(plain->specular_color, 1, 1, 1);
    assert_numbers(plain->attenuation_color, 1, 1, 1);
    assert_int_equal(all->alpha_mode, RS_ALPHA_BLEND);
    const float factors[] = {all->ior,
                             all->specular,
                             all->clearcoat,
                             all->clearcoat_roughness,
                             all->clearcoat_normal_scale,
                             all->sheen_roughness,
                             all->transmission,
                             all->thickness,
                             all->attenuation_distance,
                             all->dispersion,
                             all->diffuse_transmission,
                             all->iridescence,
                             all->iridescence_ior,
                             all->iridescence_thickness,
                             all->iridescence_thickness_min,
                             all->anisotropy,
                             all->anisotropy_degrees};
    assert_numbers(factors, 2, 0.1, 0.2, 0.3, 3, 0.4, 0.5, 4, 5, 6, 0.6, 0.7, 7, 8, 9, 0.8, -10);
    assert_numbers(all->diffuse_transmission_color, 1, 0.5, 0);
    assert_numbers(all->specular_color, 2, 1, 0);
    assert_numbers(all->sheen_color, 0, 1, 0);
    assert_numbers(all->attenuation_color, 0, 0.5, 1);
    rs_scene_destroy(scene);
}

static void a_layers_texture_turns_it_on_and_only_colours_are_srgb(void **state) {
    (void)state;
    const uint8_t white_tga[] = {0, 0, 2, [12] = 1, [14] = 1, [16] = 24, [18] = 255, 255, 255};
    scratch_file("w.tga", white_tga, sizeof white_tga);
    rs_scene *scene = load_text("{\"version\": 1, \"objects\": [{\"shape\": \"box\"}], "
                                "\"materials\": {\"m\": {\"textures\": {"
                                "\"specular\": \"w.tga\", "
                                "\"specular_color\": \"w.tga\", "
                                "\"clearcoat\": \"w.tga\", "
                                "\"clearcoat_roughness\": \"w.tga\", "
                                "\"clearcoat_normal\": \"w.tga\", "
                                "\"sheen_color\": \"w.tga\", "
                                "\"sheen_roughness\": \"w.tga\", "
                                "\"transmission\": \"w.tga\", "
                                "\"thickness\": \"w.tga\"}}}}");
    const rs_material_desc *m = &scene->materials.items[0];
    const float factors[] = {m->clearcoat,       m->clearcoat_roughness, m->sheen_color[2],
                             m->sheen_roughness, m->transmission,        m->thickness};
    assert_numbers(factors, 1, 1, 1, 1, 1, 1);
    for (int slot = RS_SLOT_SPECULAR; slot <= RS_SLOT_THICKNESS; slot++) {
        assert_int_not_equal(m->textures[slot].image.id, 0);
        assert_int_equal(scene->images.items[m->textures[slot].image.id - 1].linear,
                         slot != RS_SLOT_SPECULAR_COLOR && slot != RS_SLOT_SHEEN_COLOR);
    }
    rs_scene_destroy(scene);
}

static void a_grid_is_centred_runs_along_x_first_and_shares_its_mesh(void **state) {
    (void)state;
    rs_scene *scene =
        load_text("{\"version\": 1, \"objects\": [{\"shape\": \"box\", \"translate\": [100, 0, 0],"
                  " \"scale\": 3, \"grid\": {\"count\": [3, 2, 2], \"spacing\": [10, 20, 30]}},"
                  " {\"shape\": \"box\"}]}");
    assert_int_equal(scene->instances.count, 13);
    assert_int_equal(scene->meshes.count, 1);
    assert_numbers(matrix(scene, 0) + 12, 90, -10, -15);
    assert_numbers(matrix(scene, 1) + 12, 100, -10, -15);
    assert_numbers(matrix(scene, 3) + 12, 90, 10, -15);
    assert_numbers(matrix(scene, 11) + 12, 110, 10, 15);
    rs_scene_destroy(scene);
}

static void a_models_lights_go_with_each_copy_and_its_cameras_stay_out(void **state) {
    (void)state;
    const float triangle[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    scratch_file("lamp.bin", triangle, sizeof triangle);
    scratch_text("lamp.gltf",
                 "{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{\"nodes\": [0, 1]}],"
                 " \"extensionsUsed\": [\"KHR_lights_punctual\"],"
                 " \"extensions\": {\"KHR_lights_punctual\": {\"lights\": [{\"type\": \"spot\","
                 " \"spot\": {}}]}}, \"nodes\": [{\"mesh\": 0, \"camera\": 0},"
                 " {\"translation\": [0, 1, 0],"
                 " \"extensions\": {\"KHR_lights_punctual\": {\"light\": 0}}}],"
                 " \"cameras\": [{\"type\": \"perspective\","
                 " \"perspective\": {\"yfov\": 1, \"znear\": 1}}],"
                 " \"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],"
                 " \"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3,"
                 " \"type\": \"VEC3\"}], \"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}],"
                 " \"buffers\": [{\"uri\": \"lamp.bin\", \"byteLength\": 36}]}");
    rs_scene *scene =
        load_text("{\"version\": 1, \"objects\": [{\"model\": \"lamp.gltf\", \"scale\": 2,"
                  " \"rotate\": [0, 90, 0], \"grid\": {\"count\": [2, 1, 1], \"spacing\": 6}}]}");
    assert_true(scene->lights.count == 2 && scene->cameras.count == 0);
    assert_numbers(scene->lights.items[0].position, -3, 2, 0);
    assert_numbers(scene->lights.items[1].position, 3, 2, 0);
    assert_numbers(scene->lights.items[1].direction, -1, 0, 0);
    rs_scene_destroy(scene);
}

static void a_byte_order_mark_crlf_and_whole_reals_are_accepted(void **state) {
    (void)state;
    rs_scene *scene = load_text("\xef\xbb\xbf{\r\n\"version\": 1.0,\r\n"
                                "\"objects\": [{\"shape\": \"plane\", \"segments\": 3e0}]}\r\n");
    assert_int_equal(rs_scene_describe(scene).triangles, 18);
    assert_memory_equal(&scene->view, &(rs_view){0}, sizeof(rs_view));
    rs_scene_destroy(scene);
}

static void zero_intensity_is_dark_and_the_first_camera_is_the_default(void **state) {
    (void)state;
    rs_scene *scene = load_text(
        "{\"version\": 1, \"environment\": {\"intensity\": 0}, \"objects\": [{\"shape\": \"box\"}],"
        " \"render\": {\"background\": \"transparent\"},"
        " \"cameras\": {\"z\": {\"eye\": [0, 0, 3]}, \"a\": {\"eye\": [3, 0, 0]}}}");
    assert_int_equal(scene->view.lighting, RS_LIGHTING_NONE);
    assert_int_equal(scene->view.background, RS_BACKGROUND_TRANSPARENT);
    assert_numbers(scene->view.camera.eye, 0, 0, 3);
    rs_scene_destroy(scene);
}

#define version_1_test(test) cmocka_unit_test_setup_teardown(test, load_version_1, destroy_scene)

int main(void) {
    const struct CMUnitTest tests[] = {
        version_1_test(settings_go_into_the_view),
        version_1_test(cameras_are_kept_and_the_chosen_one_is_the_view),
        version_1_test(lights_have_colour_times_intensity_and_unit_directions),
        version_1_test(materials_have_their_factors_or_the_defaults),
        version_1_test(textures_share_images_and_inherit_their_sampling),
        version_1_test(objects_are_scaled_turned_about_x_first_and_moved),
        version_1_test(a_model_is_read_once_then_anchored_and_fitted),
        version_1_test(a_seed_gives_the_documented_variation),
        cmocka_unit_test(every_shipped_scene_loads_with_a_valid_view),
        cmocka_unit_test(layered_materials_have_their_factors_or_those_of_gltf),
        cmocka_unit_test(a_layers_texture_turns_it_on_and_only_colours_are_srgb),
        cmocka_unit_test(a_grid_is_centred_runs_along_x_first_and_shares_its_mesh),
        cmocka_unit_test(a_models_lights_go_with_each_copy_and_its_cameras_stay_out),
        cmocka_unit_test(a_byte_order_mark_crlf_and_whole_reals_are_accepted),
        cmocka_unit_test(zero_intensity_is_dark_and_the_first_camera_is_the_default),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
