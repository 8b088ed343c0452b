/* A bad argument gets a message that names it, and harms nothing. */
#include "groups.h"
#include "harness.h"

#define assert_refused(ok, err, word) check_refused((ok), (err), (word), __LINE__)

static void check_refused(bool ok, rs_error *err, const char *word, int line) {
    if (ok) fail_msg("line %d: a bad %s was accepted", line, word);
    if (err->status != RS_ERR_ARGUMENT && err->status != RS_ERR_LIMIT)
        fail_msg("line %d: the status is %d: %s", line, err->status, err->message);
    check_contains(err->message, word, __FILE__, line);
    *err = (rs_error){0};
}

static void a_bad_view_is_refused_and_the_next_frame_is_right(void **state) {
    (void)state;
    static const struct {
        rs_view view;
        const char *word;
    } cases[] = {
        {{.width = RS_MAX_IMAGE_SIZE + 1}, "16384"},
        {{.height = UINT32_MAX}, "16384"},
        {{.samples = 2}, "samples"},
        {{.outputs = 1U << 20}, "outputs"},
        {{.pass = (rs_pass)99}, "pass"},
        {{.shading = (rs_shading)99}, "shading"},
        {{.cull = (rs_cull)99}, "cull"},
        {{.tonemap = (rs_tonemap)99}, "tonemap"},
        {{.lighting = (rs_lighting)99}, "lighting"},
        {{.background = (rs_background)99}, "background"},
        {{.exposure = -1}, "exposure"},
        {{.exposure = NAN}, "exposure"},
        {{.lighting_intensity = INFINITY}, "intensity"},
        {{.camera.fov_degrees = 180}, "180"},
        {{.camera.fov_degrees = -5}, "-5"},
        {{.camera.ortho_height = -1}, "ortho"},
        {{.camera.near_distance = -1}, "near"},
        {{.camera = {.near_distance = 2, .far_distance = 1}}, "far"},
        {{.camera.eye = {0, NAN, 1}}, "finite"},
        {{.camera = {.eye = {1, 2, 3}, .target = {1, 2, 3}}}, "target"},
    };
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_scene *scene = scene_of(square(), unlit(1, 1, 1));
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        rs_error err = {0};
        assert_refused(rs_render(renderer, scene, &cases[i].view, &err), &err, cases[i].word);
        assert_false(rs_render(renderer, scene, &cases[i].view, NULL));
    }
    const frame image = draw_with(renderer, scene, square_view(4));
    assert_int_equal(covered_pixels(&image), image.pixels);
}

static void zero_stands_for_the_documented_defaults(void **state) {
    (void)state;
    rs_view view = {0};
    rs_error err;
    assert_ok(rs_view_resolve(&view, &err), &err);
    assert_true(view.width == 1920 && view.height == 1080 && view.samples == 4);
    assert_int_equal(view.outputs, RS_OUTPUT_COLOR);
    assert_true(view.exposure == 1 && view.lighting_intensity == 1);
    assert_true(view.camera.fov_degrees == 45 && view.camera.up[1] == 1);
}

static void looking_straight_down_needs_no_up_vector(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place(scene, add_dense_sphere(scene, 3), unlit(1, 1, 1), RS_IDENTITY);
    rs_view view = plain_view(9, 9);
    view.camera = (rs_camera){.eye = {0, 4, 0}};
    assert_near(draw(scene, view).depth[4 * 9 + 4], 3, 0.2);
}

static void only_an_output_of_the_last_frame_can_be_read(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    uint8_t pixels[4 * 4 * 4];
    rs_buffer buffer;
    rs_error err = {0};
    assert_refused(rs_renderer_output(renderer, RS_OUTPUT_COLOR, &buffer, &err), &err, "frame");

    const rs_scene *scene = scene_of(square(), unlit(1, 1, 1));
    rs_view view = square_view(4);
    draw_with(renderer, scene, view);
    assert_refused(rs_renderer_output(renderer, (rs_output)3, &buffer, &err), &err, "output");
    view.outputs = RS_OUTPUT_COLOR;
    draw_with(renderer, scene, view);
    assert_refused(rs_renderer_read(renderer, RS_OUTPUT_DEPTH, pixels, sizeof pixels, &err), &err,
                   "output");
    assert_refused(rs_renderer_read(renderer, RS_OUTPUT_COLOR, pixels, sizeof pixels - 1, &err),
                   &err, "bytes");
}

static void a_back_end_or_device_that_does_not_exist_is_refused(void **state) {
    (void)state;
    rs_error err = {0};
    assert_refused(rs_renderer_create(&(rs_renderer_desc){.backend = (rs_backend)99}, &err), &err,
                   "backend");
    const rs_renderer_desc absent = {.backend = RS_BACKEND_CUDA, .device = 1000};
    assert_null(rs_renderer_create(&absent, &err));
    assert_true(err.status != RS_OK && err.message[0]);
    rs_device_info info;
    assert_false(rs_device_describe(1000, &info, NULL));
    rs_renderer_destroy(NULL);
}

static void bad_arrays_and_handles_leave_the_scene_as_it_was(void **state) {
    (void)state;
    rs_scene *scene = scene_of(square(), unlit(1, 1, 1));
    const frame before = draw(scene, plain_view(8, 8));
    rs_error err = {0};

    rs_mesh_desc mesh = square();
    mesh.indices = (const uint32_t[]){0, 1, 2, 1, 2, 4};
    assert_refused(rs_scene_add_mesh(scene, &mesh, &err).id, &err, "4");
    mesh = loose_triangles((const float[]){0, 0, 0, 1, 0, 0, 0, INFINITY, 0}, 1);
    assert_refused(rs_scene_add_mesh(scene, &mesh, &err).id, &err, "finite");
    mesh.positions = NULL;
    assert_refused(rs_scene_add_mesh(scene, &mesh, &err).id, &err, "positions");

    const rs_image_desc wide = {RS_MAX_IMAGE_SIZE + 1, 1, .rgba = (const uint8_t[4]){0}};
    assert_refused(rs_scene_add_image(scene, &wide, &err).id, &err, "16384");
    rs_material_desc material = rs_default_material();
    material.textures[RS_SLOT_NORMAL].image.id = 7;
    assert_refused(rs_scene_add_material(scene, &material, &err).id, &err, "image");

    assert_refused(rs_scene_add_instance(scene, &(rs_instance_desc){.mesh = {2}}, &err), &err,
                   "mesh");
    assert_refused(rs_scene_add_instance(scene, &(rs_instance_desc){{1}, .material = {9}}, &err),
                   &err, "material");
    const rs_transform identity = RS_IDENTITY, undefined = moved(NAN, 0, 0);
    assert_refused(rs_scene_set_transform(scene, 1, identity.m, &err), &err, "instance");
    assert_refused(rs_scene_set_transform(scene, 0, undefined.m, &err), &err, "transform");
    assert_refused(rs_scene_add_light(scene, &(rs_light_desc){.type = (rs_light_type)99}, &err),
                   &err, "light");

    const frame now = draw(scene, plain_view(8, 8));
    assert_same_frame(&before, &now);
}

/* Files hold such things, and only positions have to be finite. */
static void undefined_attributes_do_not_spoil_other_pixels(void **state) {
    (void)state;
    static const float wild[16] = {NAN, INFINITY, -1e38F, 0, 1e38F, NAN, 0, 0, -INFINITY, 3e9F};
    static const uint8_t texels[4 * 4 * 4] = {255, 255, 255, 255};
    rs_scene *scene = scene_of(square(), unlit(0, 1, 0));
    rs_material_desc material = rs_default_material();
    const rs_texture texture = add_texture(scene, (rs_image_desc){4, 4, .rgba = texels});
    for (int slot = RS_SLOT_BASE_COLOR; slot <= RS_SLOT_EMISSIVE; slot++)
        material.textures[slot] = texture;
    rs_mesh_desc desc = square();
    desc.normals = desc.tangents = desc.uvs[0] = desc.colors = wild;
    const rs_mesh mesh = add_mesh(scene, desc);
    place(scene, mesh, material, moved(1, 1, 1));
    material.alpha_mode = RS_ALPHA_MASK;
    place(scene, mesh, material, moved(1, -1, 1));
    rs_view view = square_view(16);
    view.lighting = RS_LIGHTING_STUDIO;
    view.samples = 4;
    const frame image = draw(scene, view);
    for (size_t p = 0; p < image.pixels; p++)
        if (p % 16 < 8) assert_color(&image, p, (rs_dvec3){0, 1, 0}, 0.5);
}

int test_arguments(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(a_bad_view_is_refused_and_the_next_frame_is_right),
        PIPELINE_TEST(zero_stands_for_the_documented_defaults),
        PIPELINE_TEST(looking_straight_down_needs_no_up_vector),
        PIPELINE_TEST(only_an_output_of_the_last_frame_can_be_read),
        PIPELINE_TEST(a_back_end_or_device_that_does_not_exist_is_refused),
        PIPELINE_TEST(bad_arrays_and_handles_leave_the_scene_as_it_was),
        PIPELINE_TEST(undefined_attributes_do_not_spoil_other_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
