/* Scenes that are edited between frames, against scenes that are built that way. */
#include <string.h>

#include "render/renderer.h" /* first, since its parameters are named like the harness's types */

#include "groups.h"
#include "random_scene.h"
#include "support/gltf_arrays.h"

static rs_error err;

static rs_material_desc material_of(const rs_scene *scene, uint32_t id) {
    rs_material_desc desc;
    assert_ok(rs_scene_material(scene, (rs_material){id}, &desc, &err), &err);
    return desc;
}

static rs_instance_info instance_of(const rs_scene *scene, uint32_t index) {
    rs_instance_info info;
    assert_ok(rs_scene_instance(scene, index, &info, &err), &err);
    return info;
}

static rs_light_desc light_of(const rs_scene *scene, uint32_t index) {
    rs_light_desc desc;
    assert_ok(rs_scene_light(scene, index, &desc, &err), &err);
    return desc;
}

/* ---- A floor under three panels and a light ---- */

enum { PANELS = 3, MATERIALS = 3 };

/* All that edits can change. The floor has the first material. */
typedef struct setting {
    rs_material_desc materials[MATERIALS];
    rs_material assigned[PANELS];
    bool hidden[PANELS];
    rs_light_desc light;
} setting;

static rs_material_desc random_material(uint64_t *seed, bool textured) {
    rs_material_desc material = rs_default_material();
    for (int i = 0; i < 4; i++) material.base_color[i] = (float)random_between(seed, 0.3, 1);
    material.alpha_mode = (rs_alpha_mode)(random_bits(seed) % 3);
    material.two_sided = random_bits(seed) % 2;
    material.clearcoat = (float)(random_bits(seed) % 3 == 0);
    material.transmission = (float)(random_bits(seed) % 5 == 0);
    if (textured) {
        rs_texture *texture =
            &material.textures[random_bits(seed) % 3 ? RS_SLOT_BASE_COLOR : RS_SLOT_NORMAL];
        texture->image.id = random_bits(seed) % 3;
        texture->wrap_u = (rs_wrap)(random_bits(seed) % 3);
    }
    return material;
}

static rs_light_desc random_light(uint64_t *seed) {
    const rs_dvec3 at = rs_dadd(random_point(seed, 1), (rs_dvec3){0, 0, 3});
    return (rs_light_desc){(rs_light_type)(random_bits(seed) % 3),
                           {3, 2, 1},
                           {at.x, at.y, at.z},
                           .direction = {-at.x, -at.y, -at.z}};
}

static setting random_setting(uint64_t *seed) {
    setting result = {.light = random_light(seed)};
    for (uint32_t i = 0; i < MATERIALS; i++) result.materials[i] = random_material(seed, true);
    for (uint32_t i = 0; i < PANELS; i++) result.assigned[i].id = 1 + i % MATERIALS;
    return result;
}

/* Hidden panels are not added at all. */
static rs_scene *build(const setting *how) {
    static const uint8_t texels[] = {200, 90, 250, 255, 90, 160, 240, 30};
    rs_scene *scene = new_scene();
    (void)alpha_ramp(scene);
    (void)add_texture(scene, (rs_image_desc){1, 2, .rgba = texels});
    for (int i = 0; i < MATERIALS; i++)
        assert_ok(rs_scene_add_material(scene, &how->materials[i], &err).id, &err);
    const rs_mesh mesh = add_mesh(scene, square());
    for (int i = 0; i <= PANELS; i++) {
        if (i < PANELS && how->hidden[i]) continue;
        rs_instance_desc desc = {mesh,
                                 .material = i < PANELS ? how->assigned[i] : (rs_material){1}};
        const rs_transform panel =
            after(moved(0.6 * (i - 1), 0.2 * i, 0.4 * (i + 1)), scaled(0.5, 0.5, 1));
        memcpy(desc.transform, (i < PANELS ? panel : scaled(2, 2, 1)).m, sizeof desc.transform);
        assert_ok(rs_scene_add_instance(scene, &desc, &err), &err);
    }
    add_light(scene, how->light);
    return scene;
}

static void edit_at_random(rs_scene *scene, setting *how, uint64_t *seed, bool keeps_textures) {
    const uint32_t panel = random_bits(seed) % PANELS, index = random_bits(seed) % MATERIALS;
    const uint32_t kind = random_bits(seed) % 4;
    if (kind == 0) {
        how->hidden[panel] = !how->hidden[panel];
        assert_ok(rs_scene_set_visible(scene, panel, !how->hidden[panel], &err), &err);
    } else if (kind == 1) {
        how->assigned[panel].id = index + 1;
        assert_ok(rs_scene_set_instance_material(scene, panel, how->assigned[panel], &err), &err);
    } else if (kind == 2) {
        rs_material_desc material = random_material(seed, !keeps_textures);
        if (keeps_textures)
            memcpy(material.textures, how->materials[index].textures, sizeof material.textures);
        how->materials[index] = material;
        assert_ok(rs_scene_set_material(scene, (rs_material){index + 1}, &material, &err), &err);
    } else {
        how->light = random_light(seed);
        assert_ok(rs_scene_set_light(scene, 0, &how->light, &err), &err);
    }
}

/* Its camera frames the scene, so the bounds count too. */
static rs_view shadowed_view(void) {
    rs_view view = plain_view(40, 30);
    view.camera = (rs_camera){0};
    view.shadows = true;
    return view;
}

static void assert_draws_as_built(rs_renderer *renderer, const rs_scene *scene,
                                  const setting *how) {
    const frame image = draw_with(renderer, scene, shadowed_view());
    const frame expected = draw(build(how), shadowed_view());
    int32_t numbers[PANELS + 1], count = 0;
    for (int32_t i = 0; i <= PANELS; i++)
        if (i == PANELS || !how->hidden[i]) numbers[count++] = i;
    for (size_t p = 0; p < image.pixels; p++) {
        pixel_id *id = &expected.ids[p];
        if (id->instance >= 0) id->instance = numbers[id->instance];
        /* A hidden instance's material may pick another shader, which a GPU rounds otherwise. */
        for (int i = 0; i < 4; i++) assert_near(image.color[p][i], expected.color[p][i], 1);
    }
    assert_same_geometry(&image, &expected);
}

static void an_edited_scene_draws_as_one_built_that_way_with_no_upload(void **state) {
    (void)state;
    uint64_t seed = 1;
    setting how = random_setting(&seed);
    rs_scene *scene = build(&how);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    assert_draws_as_built(renderer, scene, &how);
    for (int step = 0; step < 40; step++) {
        for (int i = 0; i <= step / 30; i++) edit_at_random(scene, &how, &seed, false);
        assert_draws_as_built(renderer, scene, &how);
    }
    assert_int_equal(rs_renderer_describe(renderer).uploads, 1);
    assert_draws_as_built(new_renderer((rs_renderer_desc){0}), scene, &how);
}

/* ---- What an edit costs ---- */

static struct {
    rs_device real;
    uint64_t bytes, unbinds;
} spy;

static bool count_write(rs_device *device, void *to, const void *from, size_t bytes,
                        rs_error *error) {
    spy.bytes += bytes;
    return spy.real.write(device, to, from, bytes, error);
}

/* On a GPU, this is the call that waits. */
static void count_unbind(rs_device *device) {
    spy.unbinds++;
    if (spy.real.unbind_textures) spy.real.unbind_textures(device);
}

static void edits_in_a_loop_send_only_tables_and_neither_allocate_nor_rebind(void **state) {
    (void)state;
    enum { STEPS = 12 };
    uint64_t seed = 2;
    setting how = random_setting(&seed);
    rs_scene *scene = build(&how);
    (void)add_dense_sphere(scene, 20);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    rs_device *device = rs_renderer_context(renderer)->allocator.device;
    spy.real = *device;
    device->reads_host_memory = false;
    device->write = count_write;
    device->unbind_textures = count_unbind;
    const rs_view view = plain_view(24, 24);
    uint64_t allocations = 0;
    for (int round = 0; round <= FRAMES_TO_SETTLE; round++) {
        allocations = rs_renderer_describe(renderer).allocations;
        spy.bytes = spy.unbinds = 0;
        seed = 3;
        for (int step = 0; step < STEPS; step++) {
            edit_at_random(scene, &how, &seed, true);
            const float values[] = {(float)step, 0, 0, 0};
            assert_ok(rs_scene_set_attribute(scene, (rs_mesh){1}, 4, 1, values, &err) &&
                          rs_render(renderer, scene, &view, &err),
                      &err);
        }
    }
    assert_int_equal(rs_renderer_describe(renderer).allocations, allocations);
    assert_int_equal(spy.unbinds, 0);
    assert_in_range(spy.bytes, 1, STEPS * 2000);
}

static void names_that_come_back_are_kept_once(void **state) {
    (void)state;
    rs_scene *scene = scene_of(square(), rs_default_material());
    rs_material_desc material = material_of(scene, 1);
    const char *kept[2] = {NULL, NULL};
    for (int i = 0; i < 6; i++) {
        char name[] = {(char)('a' + i % 2), 0};
        material.name = name;
        assert_ok(rs_scene_set_material(scene, (rs_material){1}, &material, &err), &err);
        if (i < 2) kept[i] = instance_of(scene, 0).material;
        assert_ptr_equal(material_of(scene, 1).name, kept[i % 2]);
        assert_string_equal(kept[i % 2], name);
    }
}

/* ---- Hidden instances ---- */

static void hidden_instances_leave_the_bounds_even_if_none_is_left(void **state) {
    (void)state;
    rs_scene *scene = scene_of(square(), rs_default_material());
    place(scene, (rs_mesh){1}, rs_default_material(), moved(10, 0, 0));
    add_light(scene, (rs_light_desc){RS_LIGHT_DIRECTIONAL, {1, 1, 1}, .direction = {0, 0, -1}});
    add_light(scene, (rs_light_desc){RS_LIGHT_POINT, {1, 1, 1}, .position = {0, 0, 1}});
    assert_ok(rs_scene_set_visible(scene, 0, false, &err), &err);
    assert_true(!instance_of(scene, 0).visible && instance_of(scene, 1).visible);
    rs_scene_info info = rs_scene_describe(scene);
    assert_true(info.instances == 2 && info.bounds_min[0] == 9 && info.bounds_max[0] == 11);

    assert_ok(rs_scene_set_visible(scene, 1, false, &err), &err);
    info = rs_scene_describe(scene);
    assert_true(info.bounds_min[0] == 0 && info.bounds_max[0] == 0);
    const frame image = draw(scene, shadowed_view());
    assert_int_equal(covered_pixels(&image), 0);
}

static void instances_in_groups_can_be_hidden_and_shown(void **state) {
    (void)state;
    enum { SIDE = 66 };
    rs_scene *scene = new_scene();
    rs_instance_desc desc = {.mesh = add_mesh(scene, square())};
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        const uint32_t row = i / SIDE, column = i % SIDE;
        const rs_transform cell = moved(column + 0.5 - SIDE / 2.0, SIDE / 2.0 - row - 0.5, 0);
        memcpy(desc.transform, after(cell, scaled(0.5, 0.5, 1)).m, sizeof desc.transform);
        assert_ok(rs_scene_add_instance(scene, &desc, &err), &err);
    }
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    for (uint32_t shown = 5; shown < SIDE * SIDE; shown *= 20) {
        for (uint32_t i = 0; i < SIDE * SIDE; i++)
            assert_ok(rs_scene_set_visible(scene, i, i < shown && i % 3, &err), &err);
        const frame image = draw_with(renderer, scene, pixel_view(SIDE, SIDE));
        for (uint32_t i = 0; i < SIDE * SIDE; i++)
            assert_int_equal(image.ids[i].instance, i < shown && i % 3 ? (int32_t)i : -1);
    }
}

/* ---- Edits beside animations and new vertices ---- */

/* A triangle that morphs to z = 1 in a second, and two lamps that move to z = 2. */
static rs_scene *load_animated(void) {
    gltf_arrays arrays = {0};
    ADD_FLOATS(&arrays, 3, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    ADD_FLOATS(&arrays, 1, 0, 1);
    ADD_FLOATS(&arrays, 3, 0, 0, 0, 0, 0, 2);
    return load_scene(write_with_arrays(
        &arrays,
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point'}]}},"
        "'nodes':[{'mesh':0},{'children':[2,3]},"
        "{'extensions':{'KHR_lights_punctual':{'light':0}}},"
        "{'extensions':{'KHR_lights_punctual':{'light':0}}}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'targets':[{'POSITION':1}]}]}],"
        "'animations':[{'channels':[{'sampler':0,'target':{'node':0,'path':'weights'}},"
        "{'sampler':1,'target':{'node':1,'path':'translation'}}],"
        "'samplers':[{'input':2,'output':2},{'input':2,'output':3}]}]"));
}

static void a_light_that_was_set_follows_its_node_no_more(void **state) {
    (void)state;
    rs_scene *scene = load_animated();
    animate(scene, 0, 0.5);
    const rs_light_desc light = light_of(scene, 0);
    assert_ok(rs_scene_set_light(scene, 0, &light, &err), &err);
    animate(scene, 0, 1);
    assert_near(light_of(scene, 0).position[2], 1, 1e-9);
    assert_near(light_of(scene, 1).position[2], 2, 1e-9);
}

static void posed_and_dynamic_meshes_keep_their_vertices(void **state) {
    (void)state;
    static const float raised[] = {-1, 1, 2, 0, 1, 2, -1, -1, 2, 0, -1, 2};
    rs_scene *scene = load_animated();
    const rs_mesh dynamic = add_mesh(scene, square());
    place(scene, dynamic, rs_default_material(), RS_IDENTITY);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    animate(scene, 0, 1);
    assert_ok(rs_scene_make_dynamic(scene, dynamic, &err) &&
                  rs_renderer_set_vertices(
                      renderer, scene, &(rs_vertices_desc){dynamic, 4, .positions = raised}, &err),
              &err);
    const frame before = draw_with(renderer, scene, square_view(8));
    assert_near(before.depth[3 * 8 + 4], 3, 1e-5);
    assert_near(before.depth[0], 2, 1e-5);

    const rs_material own = instance_of(scene, 1).material_handle;
    const rs_material_desc red = unlit(1, 0, 0);
    assert_ok(rs_scene_set_visible(scene, 0, false, &err) &&
                  rs_renderer_upload(renderer, scene, &err) &&
                  rs_scene_set_visible(scene, 0, true, &err) &&
                  rs_scene_set_material(scene, own, &red, &err) &&
                  rs_scene_set_instance_material(scene, 0, own, &err),
              &err);
    const frame edited = draw_with(renderer, scene, square_view(8));
    assert_same_geometry(&edited, &before);
    assert_color(&edited, 3 * 8 + 4, (rs_dvec3){1, 0, 0}, 0.5);
    assert_int_equal(rs_renderer_describe(renderer).uploads, 1);
}

/* ---- Arguments ---- */

static void no_material_stays_the_default_one_after_an_edit_of_it(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    const rs_instance_desc desc = {.mesh = add_mesh(scene, square())};
    const rs_material_desc red = unlit(1, 0, 0);
    assert_ok(rs_scene_add_instance(scene, &desc, &err) &&
                  rs_scene_add_instance(scene, &desc, &err) &&
                  rs_scene_set_material(scene, instance_of(scene, 0).material_handle, &red, &err) &&
                  rs_scene_set_instance_material(scene, 1, (rs_material){0}, &err),
              &err);
    assert_true(material_of(scene, instance_of(scene, 0).material_handle.id).unlit);
    assert_false(material_of(scene, instance_of(scene, 1).material_handle.id).unlit);
}

static void assert_refused(bool ok, const char *why) {
    assert_false(ok);
    assert_int_equal(err.status, RS_ERR_ARGUMENT);
    assert_contains(err.message, why);
}

static void a_bad_edit_is_refused_and_changes_nothing(void **state) {
    (void)state;
    uint64_t seed = 4;
    const setting how = random_setting(&seed);
    rs_scene *scene = build(&how);
    rs_material_desc material = unlit(1, 0, 0);
    rs_light_desc light = {.type = RS_LIGHT_SPOT};
    assert_refused(rs_scene_set_visible(scene, 4, false, &err), "no instance 4");
    assert_refused(rs_scene_set_instance_material(scene, 4, (rs_material){1}, &err),
                   "no instance 4");
    assert_refused(rs_scene_set_instance_material(scene, 0, (rs_material){4}, &err), "material 4");
    assert_refused(rs_scene_set_material(scene, (rs_material){0}, &material, &err), "material 0");
    assert_refused(rs_scene_material(scene, (rs_material){4}, &material, &err), "material 4");
    assert_refused(rs_scene_set_material(scene, (rs_material){1}, NULL, &err), "NULL");
    material.textures[RS_SLOT_NORMAL].image.id = 3;
    assert_refused(rs_scene_set_material(scene, (rs_material){1}, &material, &err), "image 3");
    assert_refused(rs_scene_set_light(scene, 0, &light, &err), "direction");
    assert_refused(rs_scene_set_light(scene, 1, &how.light, &err), "no light 1");
    assert_refused(rs_scene_light(scene, 1, &light, &err), "no light 1");
    assert_refused(rs_scene_set_light(NULL, 0, &light, &err), "NULL");
    assert_draws_as_built(new_renderer((rs_renderer_desc){0}), scene, &how);
}

static void a_range_of_instances_has_bounds_even_if_hidden(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    const rs_mesh mesh = add_mesh(scene, square());
    for (int i = 0; i < 4; i++) place(scene, mesh, two_sided(), moved(10 * i, 0, -i));
    assert_ok(rs_scene_set_visible(scene, 2, false, &err), &err);
    double low[3], high[3];
    assert_ok(rs_scene_instance_bounds(scene, 1, 2, low, high, &err), &err);
    for (int i = 0; i < 3; i++) {
        assert_near(low[i], ((double[]){9, -1, -2})[i], 1e-6);
        assert_near(high[i], ((double[]){21, 1, -1})[i], 1e-6);
    }
    assert_false(rs_scene_instance_bounds(scene, 3, 2, low, high, &err));
    assert_false(rs_scene_instance_bounds(scene, UINT32_MAX, 2, low, high, &err));
    assert_false(rs_scene_instance_bounds(scene, 0, 0, low, high, &err));
}

int test_edits(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(an_edited_scene_draws_as_one_built_that_way_with_no_upload),
        PIPELINE_TEST(edits_in_a_loop_send_only_tables_and_neither_allocate_nor_rebind),
        PIPELINE_TEST(names_that_come_back_are_kept_once),
        PIPELINE_TEST(hidden_instances_leave_the_bounds_even_if_none_is_left),
        PIPELINE_TEST(a_range_of_instances_has_bounds_even_if_hidden),
        PIPELINE_TEST(instances_in_groups_can_be_hidden_and_shown),
        PIPELINE_TEST(a_light_that_was_set_follows_its_node_no_more),
        PIPELINE_TEST(posed_and_dynamic_meshes_keep_their_vertices),
        PIPELINE_TEST(no_material_stays_the_default_one_after_an_edit_of_it),
        PIPELINE_TEST(a_bad_edit_is_refused_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
