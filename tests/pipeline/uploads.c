/* Meshes and images go to the device once, and while the rest of a scene loads. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "render/renderer.h" /* first, since its parameters are named like the harness's types */

#include "groups.h"
#include "harness.h"
#include "support/samples.h"

/* Each is enough for a shipment of its own. */
enum { SEGMENTS = 440, IMAGE_SIDE = 2048, PATIENCE_MS = 60000 };

static const uint64_t INDEX_BYTES = 12ULL * 12 * SEGMENTS * SEGMENTS;

/* What a spied-on back end has been sent. Even the CPU's is made to copy the scene's arrays. */
static struct {
    rs_device real;
    _Atomic uint64_t bytes, images;
} spy;

static bool count_write(rs_device *device, void *to, const void *from, size_t bytes,
                        rs_error *err) {
    spy.bytes += bytes;
    return spy.real.write(device, to, from, bytes, err);
}

static void *count_image(rs_device *device, const rs_image_data *image, rs_error *err) {
    spy.images++;
    return spy.real.add_image ? spy.real.add_image(device, image, err)
                              : rs_duplicate(image->texels, rs_image_data_bytes(image), 1, err);
}

static void free_image(rs_device *device, void *image) {
    (void)device;
    free(image);
}

static rs_renderer *spied_renderer(rs_renderer_desc desc) {
    rs_renderer *renderer = new_renderer(desc);
    rs_device *device = rs_renderer_context(renderer)->allocator.device;
    spy.real = *device;
    spy.bytes = spy.images = 0;
    device->reads_host_memory = false;
    device->write = count_write;
    device->add_image = count_image;
    if (!device->drop_image) device->drop_image = free_image;
    return renderer;
}

/* A TGA file whose rows and columns all differ, so that a misplaced one shows. */
static void write_image(const char *name) {
    const size_t header = 18, texels = (size_t)IMAGE_SIDE * IMAGE_SIDE;
    uint8_t *file = test_array(header + 3 * texels, 1);
    file[2] = 2;
    file[13] = file[15] = IMAGE_SIDE >> 8;
    file[16] = 24;
    for (size_t i = 0; i < texels; i++) {
        file[header + 3 * i] = (uint8_t)(i % IMAGE_SIDE / 8);
        file[header + 3 * i + 1] = (uint8_t)(i / IMAGE_SIDE / 8);
    }
    scratch_file(name, file, header + 3 * texels);
}

static const char *large_file(void) {
    write_image("ramp.tga");
    char text[512];
    (void)snprintf(text, sizeof text,
                   "{\"version\": 1, \"materials\": {\"m\": {\"textures\": "
                   "{\"base_color\": \"ramp.tga\"}}}, \"objects\": ["
                   "{\"shape\": \"bumpy_sphere\", \"segments\": %d},"
                   "{\"shape\": \"sphere\", \"material\": \"m\", \"translate\": [1, 0, 1]}]}",
                   SEGMENTS);
    return scratch_text("large.json", text);
}

static rs_view lit_view(void) {
    rs_view view = plain_view(64, 48);
    view.lighting = RS_LIGHTING_STUDIO;
    return view;
}

static void assert_draws_as_loaded_apart(rs_renderer *renderer, const rs_scene *scene,
                                         const char *path) {
    rs_view view = lit_view();
    view.camera = (rs_camera){0};
    const frame image = draw_with(renderer, scene, view), expected = draw(load_scene(path), view);
    assert_true(covered_pixels(&expected) > 0);
    assert_same_frame(&image, &expected);
}

static bool has_been_sent(void) {
    return spy.bytes >= INDEX_BYTES && spy.images > 0;
}

/* Holds the load up while the clusters are built, until the device has the image and the indices.
 */
static bool wait_for_upload(void *user, double fraction) {
    bool *overlapped = user;
    if (fraction < 0.9 || *overlapped) return true;
    for (int ms = 0; ms < PATIENCE_MS && !has_been_sent(); ms++) usleep(1000);
    return *overlapped = has_been_sent();
}

static bool cancel_after_upload(void *user, double fraction) {
    return wait_for_upload(user, fraction) && !*(bool *)user;
}

static void meshes_and_images_arrive_during_the_load_and_only_once(void **state) {
    (void)state;
    const char *path = large_file();
    rs_renderer *renderer = spied_renderer((rs_renderer_desc){0});
    bool overlapped = false;
    const rs_load_options options = {.on_progress = wait_for_upload, .user = &overlapped};
    rs_error err;
    const rs_scene *scene = keep_scene(rs_renderer_load(renderer, &path, 1, &options, &err), &err);
    assert_true(overlapped);
    assert_ok(rs_renderer_upload(renderer, scene, &err), &err);
    assert_int_equal(spy.images, rs_scene_describe(scene).images);
    const rs_renderer_info info = rs_renderer_describe(renderer);
    assert_true(spy.bytes <= info.scene_bytes && info.uploads == 1);
    assert_draws_as_loaded_apart(renderer, scene, path);

    rs_renderer *apart = spied_renderer((rs_renderer_desc){0});
    assert_ok(rs_renderer_upload(apart, scene, &err), &err);
    assert_near((double)info.scene_bytes, (double)rs_renderer_describe(apart).scene_bytes, 4096);
}

static void assert_holds_nothing_and_works(rs_renderer *renderer) {
    const rs_renderer_info info = rs_renderer_describe(renderer);
    assert_int_equal(info.scene_bytes + info.frame_bytes, 0);
    const frame image = draw_with(renderer, scene_of(square(), unlit(1, 0, 0)), square_view(8));
    assert_int_equal(covered_pixels(&image), 64);
}

static void a_cancelled_load_leaves_nothing_on_the_device(void **state) {
    (void)state;
    const char *path = large_file();
    rs_renderer *renderer = spied_renderer((rs_renderer_desc){0});
    bool overlapped = false;
    const rs_load_options options = {.on_progress = cancel_after_upload, .user = &overlapped};
    rs_error err;
    assert_null(rs_renderer_load(renderer, &path, 1, &options, &err));
    assert_true(overlapped && err.status == RS_ERR_CANCELLED);
    assert_holds_nothing_and_works(renderer);
}

static void a_fault_in_a_file_stops_images_that_are_on_their_way(void **state) {
    (void)state;
    write_image("other.tga");
    scratch_text("broken.tga", "not an image");
    const char *path = scratch_text(
        "broken.json", "{\"version\": 1, \"materials\": {\"m\": {\"textures\": "
                       "{\"base_color\": \"broken.tga\", \"emissive\": \"other.tga\"}}}, "
                       "\"objects\": [{\"shape\": \"sphere\", \"material\": \"m\"}]}");
    rs_renderer *renderer = spied_renderer((rs_renderer_desc){0});
    rs_error err;
    assert_null(rs_renderer_load(renderer, &path, 1, NULL, &err));
    assert_contains(err.message, "broken.tga");
    assert_holds_nothing_and_works(renderer);
}

static bool dawdle(void *user, double fraction) {
    (void)user;
    if (fraction > 0.5) usleep(20000);
    return true;
}

static void a_load_that_the_device_cannot_hold_says_so(void **state) {
    (void)state;
    const char *path = large_file();
    rs_renderer *renderer = spied_renderer((rs_renderer_desc){.memory_limit = INDEX_BYTES / 2});
    rs_error err;
    assert_null(
        rs_renderer_load(renderer, &path, 1, &(rs_load_options){.on_progress = dawdle}, &err));
    assert_int_equal(err.status, RS_ERR_MEMORY);
    assert_contains(err.message, "cannot upload the scene");
    assert_holds_nothing_and_works(renderer);
}

static void a_load_replaces_the_last_scene_which_can_come_back(void **state) {
    (void)state;
    rs_renderer *renderer = spied_renderer((rs_renderer_desc){0});
    const rs_scene *first = scene_of(square(), unlit(0, 1, 0));
    const frame before = draw_with(renderer, first, square_view(8));
    static const char *const names[] = {"textured.glb", "skinned.gltf", "parts.obj", "scene.json"};
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        const char *path = sample_path(names[i]);
        if (access(path, R_OK) != 0) skip(); /* run from elsewhere than the project's root */
        rs_error err;
        const rs_scene *scene = keep_scene(rs_renderer_load(renderer, &path, 1, NULL, &err), &err);
        assert_draws_as_loaded_apart(renderer, scene, path);
    }
    const frame again = draw_with(renderer, first, square_view(8));
    assert_same_frame(&before, &again);
}

static void a_renderer_and_its_scene_are_made_together_or_not_at_all(void **state) {
    (void)state;
    const char *path = large_file(), *absent = scratch_path("absent.obj");
    const rs_renderer_desc desc = {.backend = backend_under_test()};
    rs_renderer *renderer = NULL;
    rs_error err;
    const rs_scene *scene =
        keep_scene(rs_renderer_create_and_load(&desc, &renderer, &path, 1, NULL, &err), &err);
    assert_draws_as_loaded_apart(renderer, scene, path);
    rs_renderer_destroy(renderer);

    assert_null(rs_renderer_create_and_load(&desc, &renderer, &absent, 1, NULL, &err));
    assert_null(renderer);
    assert_contains(err.message, "absent.obj");
    const rs_renderer_desc invalid = {.backend = (rs_backend)7};
    assert_null(rs_renderer_create_and_load(&invalid, &renderer, &path, 1, NULL, &err));
    assert_null(renderer);
    assert_contains(err.message, "backend");
    assert_null(rs_renderer_create_and_load(&desc, NULL, &path, 1, NULL, NULL));
    assert_null(rs_renderer_load(NULL, &path, 1, NULL, NULL));
}

static void adding_to_a_scene_sends_only_what_is_new(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place(scene, add_dense_sphere(scene, 100), unlit(1, 0, 0), moved(-1, 0, 0));
    rs_renderer *renderer = spied_renderer((rs_renderer_desc){0});
    rs_error err;
    assert_ok(rs_renderer_upload(renderer, scene, &err), &err);
    const uint64_t first = spy.bytes;
    for (uint64_t added = 1; added <= 3; added++) {
        rs_material_desc ramp = two_sided();
        ramp.textures[RS_SLOT_BASE_COLOR] = alpha_ramp(scene);
        ramp.alpha_mode = RS_ALPHA_BLEND;
        place(scene, add_mesh(scene, square()), ramp,
              moved(0.3 * (double)added, 0, 0.1 * (double)added));
        assert_ok(rs_scene_normalize(scene, NULL, NULL, &err), &err);
        const frame image = draw_with(renderer, scene, lit_view()),
                    expected = draw_with(new_renderer((rs_renderer_desc){0}), scene, lit_view());
        assert_same_frame(&image, &expected);
        assert_int_equal(spy.images, added);
    }
    assert_true(spy.bytes - first < first / 10);
}

static void blocks_that_lie_side_by_side_can_be_written_in_a_row(void **state) {
    (void)state;
    enum { BLOCKS = 16, WORDS = 1024, BYTES = WORDS * sizeof(uint32_t) };
    rs_device *device = rs_renderer_context(new_renderer((rs_renderer_desc){0}))->allocator.device;
    uint32_t(*words)[WORDS] = test_array(BLOCKS, BYTES), back[WORDS];
    void *blocks[BLOCKS];
    uint64_t seed = 1;
    rs_error err;
    for (int i = 0; i < BLOCKS; i++) {
        for (int j = 0; j < WORDS; j++) words[i][j] = random_bits(&seed);
        blocks[i] = device->allocate(device, BYTES, &err);
        assert_ok(blocks[i], &err);
    }
    for (int i = 0; i < BLOCKS; i++)
        assert_ok(device->write(device, blocks[i], words[i], BYTES, &err), &err);
    for (int i = 0; i < BLOCKS; i++) {
        assert_ok(device->read(device, back, blocks[i], BYTES, &err), &err);
        assert_memory_equal(back, words[i], BYTES);
        device->release(device, blocks[i]);
    }
}

/* The sizes span a kernel's arguments, several kernels' and the whole staging ring. */
static void writes_of_any_size_and_alignment_land_in_order(void **state) {
    (void)state;
    enum { BYTES = 6 << 20, WRITES = 1500 };
    rs_device *device = rs_renderer_context(new_renderer((rs_renderer_desc){0}))->allocator.device;
    uint8_t *source = test_array(BYTES, 1), *expected = test_array(BYTES, 1),
            *back = test_array(BYTES, 1);
    uint64_t seed = 2;
    rs_error err;
    for (size_t i = 0; i < BYTES; i++) source[i] = (uint8_t)random_bits(&seed);
    uint8_t *memory = device->allocate(device, BYTES, &err);
    assert_ok(memory && device->write(device, memory, expected, BYTES, &err), &err);
    for (size_t i = 1, at = 0; i <= WRITES; i++) {
        const size_t most = i % 300 == 0 ? 5 << 20 : (size_t)1 << random_bits(&seed) % 18;
        const size_t bytes = random_bits(&seed) % most;
        const uint8_t *from = source + random_bits(&seed) % (BYTES - bytes);
        if (at + bytes > BYTES || random_bits(&seed) % 2) at = random_bits(&seed) % (1 << 20);
        assert_ok(device->write(device, memory + at, from, bytes, &err), &err);
        memcpy(expected + at, from, bytes);
        at += bytes;
        if (i % 500) continue;
        assert_ok(device->read(device, back, memory, BYTES, &err), &err);
        assert_int_equal(memcmp(back, expected, BYTES), 0);
    }
    device->release(device, memory);
}

int test_uploads(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(meshes_and_images_arrive_during_the_load_and_only_once),
        PIPELINE_TEST(a_cancelled_load_leaves_nothing_on_the_device),
        PIPELINE_TEST(a_fault_in_a_file_stops_images_that_are_on_their_way),
        PIPELINE_TEST(a_load_that_the_device_cannot_hold_says_so),
        PIPELINE_TEST(a_load_replaces_the_last_scene_which_can_come_back),
        PIPELINE_TEST(a_renderer_and_its_scene_are_made_together_or_not_at_all),
        PIPELINE_TEST(adding_to_a_scene_sends_only_what_is_new),
        PIPELINE_TEST(blocks_that_lie_side_by_side_can_be_written_in_a_row),
        PIPELINE_TEST(writes_of_any_size_and_alignment_land_in_order),
    };
    return cmocka_run_group_tests_name("uploads", tests, NULL, NULL);
}
