/* What a GPU has no room for is read from host memory, and gives the same bytes. */
#include "render/renderer.h" /* first, since its parameters are named like the harness's types */

#include "groups.h"
#include "splat_reference.h"
#include "world_frames.h"

enum { SEGMENTS = 440, LIMIT = 24 << 20 }; /* a mesh of about four times that */

static uint64_t card_bytes;
static const rs_allocator *card;

static bool find_free_bytes(rs_device *device, uint64_t *bytes, rs_error *err) {
    (void)device, (void)err;
    *bytes = card_bytes - card->in_use;
    return true;
}

/* As on a card of `bytes`. Even the CPU's back end is made to copy the scene's arrays. */
static rs_renderer *small_renderer(uint64_t bytes, uint64_t limit) {
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.memory_limit = limit});
    card = &rs_renderer_context(renderer)->allocator;
    card_bytes = bytes ? bytes : UINT64_MAX / 2;
    rs_device *device = card->device;
    device->reads_host_memory = false;
    if (!device->allocate_mapped) device->allocate_mapped = device->allocate;
    if (bytes || !device->find_free_bytes) device->find_free_bytes = find_free_bytes;
    return renderer;
}

static rs_scene *large_scene(void) {
    rs_scene *scene = new_scene();
    place(scene, add_dense_sphere(scene, SEGMENTS), rs_default_material(), RS_IDENTITY);
    place(scene, add_mesh(scene, square()), blended(1, 0, 0, 0.5F), moved(1, 0, 1));
    return scene;
}

static void assert_orbit_is_the_same(rs_renderer *renderer, const rs_scene *scene) {
    rs_view view = plain_view(96, 64);
    view.lighting = RS_LIGHTING_STUDIO;
    view.samples = 4;
    for (int step = 0; step < 3; step++) {
        view.camera.eye[0] = 4 * sin(step * 2.4);
        view.camera.eye[2] = 4 * cos(step * 2.4);
        const frame image = draw_with(renderer, scene, view), expected = draw(scene, view);
        assert_true(covered_pixels(&expected) > 500);
        assert_same_frame(&image, &expected);
    }
}

static void a_mesh_of_four_times_the_limit_gives_the_same_frames(void **state) {
    (void)state;
    rs_renderer *renderer = small_renderer(0, LIMIT);
    assert_orbit_is_the_same(renderer, large_scene());
    const rs_renderer_info info = rs_renderer_describe(renderer);
    assert_true(info.peak_bytes <= LIMIT && info.scene_bytes + info.streamed_bytes > 3ULL * LIMIT);

    (void)draw_with(renderer, scene_of(square(), two_sided()), square_view(8));
    assert_int_equal(rs_renderer_describe(renderer).streamed_bytes, 0);
}

static void a_card_that_is_nearly_full_needs_no_limit(void **state) {
    (void)state;
    const rs_scene *scene = large_scene();
    rs_renderer *renderer = small_renderer(2ULL * LIMIT, 0);
    rs_error err;
    assert_ok(rs_renderer_upload(renderer, scene, &err), &err);
    const rs_renderer_info info = rs_renderer_describe(renderer);
    assert_true(info.streamed_bytes > 0 && info.scene_bytes < 1.1 * LIMIT);
    assert_orbit_is_the_same(renderer, scene);
}

static void a_mesh_that_fits_is_not_streamed(void **state) {
    (void)state;
    rs_renderer *renderer = small_renderer(0, 0);
    rs_error err;
    assert_ok(rs_renderer_upload(renderer, large_scene(), &err), &err);
    assert_int_equal(rs_renderer_describe(renderer).streamed_bytes, 0);
}

static void meshes_that_come_later_and_splats_are_streamed_too(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    rs_renderer *renderer = small_renderer(0, 6ULL * LIMIT);
    rs_error err;
    for (int i = 0; i < 2; i++) {
        place(scene, add_dense_sphere(scene, SEGMENTS), unlit(0, 1, 0), moved(2 * i - 1, 0, 0));
        assert_ok(rs_renderer_upload(renderer, scene, &err), &err);
        assert_int_equal(rs_renderer_describe(renderer).streamed_bytes > 0, i);
    }
    const uint64_t meshes = rs_renderer_describe(renderer).streamed_bytes;
    const splat_cloud cloud = random_cloud(1, 200000, 1.5, 0.01);
    const rs_splats_desc desc = describe_cloud(&cloud);
    place(scene, rs_scene_add_splats(scene, &desc, &err), rs_default_material(), RS_IDENTITY);
    assert_orbit_is_the_same(renderer, scene);
    assert_true(rs_renderer_describe(renderer).streamed_bytes > meshes);
}

int test_streaming(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(a_mesh_of_four_times_the_limit_gives_the_same_frames),
        PIPELINE_TEST(a_card_that_is_nearly_full_needs_no_limit),
        PIPELINE_TEST(a_mesh_that_fits_is_not_streamed),
        PIPELINE_TEST(meshes_that_come_later_and_splats_are_streamed_too),
    };
    return cmocka_run_group_tests_name("streaming", tests, NULL, NULL);
}
