/* A renderer over many frames: repeatability, uploads, memory and threads. */
#include <pthread.h>
#include <string.h>

#include "groups.h"
#include "random_scene.h"

static void check_same_as_default(rs_renderer_desc desc, uint64_t seed) {
    const frame usual = draw(busy_scene(seed), busy_view(seed));
    const frame other = draw_with(new_renderer(desc), busy_scene(seed), busy_view(seed));
    assert_true(covered_pixels(&usual) > usual.pixels / 10);
    assert_same_frame(&usual, &other);
}

static void the_bytes_are_the_same_on_every_run_and_with_any_threads(void **state) {
    (void)state;
    static const uint32_t threads[] = {1, 3, 16};
    for (size_t i = 0; i < RS_COUNT_OF(threads); i++)
        check_same_as_default((rs_renderer_desc){.threads = threads[i]}, i);
}

static void overflowing_queues_change_no_pixel(void **state) {
    (void)state;
    static const uint32_t capacities[] = {1, 1, 1, 7, 100};
    for (size_t i = 0; i < RS_COUNT_OF(capacities); i++)
        check_same_as_default((rs_renderer_desc){.queue_capacity = capacities[i]}, 10 + i);
}

static void a_frame_does_not_depend_on_the_frames_before_it(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_scene *scene = busy_scene(3);
    const frame first = draw_with(renderer, scene, busy_view(3));
    const frame again = draw_with(renderer, scene, busy_view(3));
    assert_same_frame(&first, &again);
    draw_with(renderer, scene, busy_view(5));
    draw_with(renderer, busy_scene(4), plain_view(300, 20));
    const frame later = draw_with(renderer, scene, busy_view(3));
    assert_same_frame(&first, &later);
}

static void a_steady_frame_allocates_and_uploads_nothing(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.queue_capacity = 1});
    const rs_scene *scene = busy_scene(5);
    for (int i = 0; i < FRAMES_TO_SETTLE; i++) draw_with(renderer, scene, busy_view(5));
    const rs_renderer_info before = rs_renderer_describe(renderer);
    assert_true(before.allocations > 0 && before.uploads == 1 && before.frame_bytes > 0);
    for (int i = 0; i < 3; i++) draw_with(renderer, scene, busy_view(5));
    const rs_renderer_info now = rs_renderer_describe(renderer);
    assert_int_equal(now.allocations, before.allocations);
    assert_int_equal(now.uploads, before.uploads);
}

static rs_scene *sphere_and_square(rs_transform of_square) {
    rs_scene *scene = new_scene();
    place(scene, add_dense_sphere(scene, 5), rs_default_material(), scaled(0.5, 0.5, 0.5));
    place(scene, add_mesh(scene, square()), rs_default_material(), of_square);
    return scene;
}

/* The square starts out of view, and ends mirrored and outside the scene's first bounds. */
static void moving_instances_and_the_camera_needs_no_upload(void **state) {
    (void)state;
    const rs_transform destination = after(moved(0.8, 0, 1.5), scaled(-0.5, 0.5, 1));
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    rs_scene *scene = sphere_and_square(moved(0, 30, 0));
    rs_view view = plain_view(48, 36);
    view.lighting = RS_LIGHTING_STUDIO;
    rs_error err;
    assert_ok(rs_renderer_upload(renderer, scene, &err), &err);
    const frame before = draw_with(renderer, scene, view);
    assert_int_equal(pixels_of_instance(&before, 1), 0);
    const uint64_t allocations = rs_renderer_describe(renderer).allocations;

    assert_ok(rs_scene_set_transform(scene, 1, destination.m, &err), &err);
    for (int step = 0; step < 2; step++) {
        const frame actual = draw_with(renderer, scene, view);
        const frame expected = draw(sphere_and_square(destination), view);
        assert_true(pixels_of_instance(&actual, 1) > 0);
        assert_same_frame(&actual, &expected);
        view.camera.eye[0] += 1;
    }
    assert_int_equal(rs_renderer_describe(renderer).uploads, 1);
    assert_int_equal(rs_renderer_describe(renderer).allocations, allocations);
}

static void what_is_added_to_a_scene_shows_in_the_next_frame(void **state) {
    (void)state;
    rs_scene *scene = scene_of(square(), rs_default_material());
    assert_int_equal(draw(scene, square_view(1)).color[0][0], 0);
    add_light(scene, (rs_light_desc){.color = {2, 2, 2}, .direction = {0, 0, -1}});
    assert_true(draw(scene, square_view(1)).color[0][0] > 100);
    place(scene, add_mesh(scene, square()), unlit(0, 1, 0), moved(0, 0, 1));
    assert_int_equal(draw(scene, square_view(1)).ids[0].instance, 1);
}

static uint64_t bytes_for_spheres(int instances) {
    rs_scene *scene = new_scene();
    const rs_mesh sphere = add_dense_sphere(scene, 40);
    rs_error err;
    for (int i = 0; i < instances; i++)
        assert_ok(rs_scene_add_instance(scene, &(rs_instance_desc){.mesh = sphere}, &err), &err);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    assert_ok(rs_renderer_upload(renderer, scene, &err), &err);
    return rs_renderer_describe(renderer).scene_bytes;
}

/* A copy of the sphere's indices alone would be 230 kB. */
static void instances_share_their_geometry(void **state) {
    (void)state;
    assert_true(bytes_for_spheres(101) - bytes_for_spheres(1) < 100 * 1000);
}

static void a_frame_past_the_memory_limit_fails_and_the_renderer_goes_on(void **state) {
    (void)state;
    const rs_scene *scene = busy_scene(6);
    rs_renderer *unlimited = new_renderer((rs_renderer_desc){0});
    const frame expected = draw_with(unlimited, scene, busy_view(6));
    const rs_renderer_info needs = rs_renderer_describe(unlimited);
    const uint64_t limit = 2 * (needs.scene_bytes + needs.frame_bytes);

    rs_renderer *renderer = new_renderer((rs_renderer_desc){.memory_limit = limit});
    rs_view huge = plain_view(RS_MAX_IMAGE_SIZE, RS_MAX_IMAGE_SIZE);
    huge.samples = 8;
    for (int round = 0; round < 2; round++) {
        rs_error err;
        rs_buffer buffer;
        assert_false(rs_render(renderer, scene, &huge, &err));
        assert_int_equal(err.status, RS_ERR_MEMORY);
        assert_contains(err.message, "memory");
        assert_false(rs_renderer_output(renderer, RS_OUTPUT_COLOR, &buffer, NULL));
        const frame actual = draw_with(renderer, scene, busy_view(6));
        assert_same_frame(&actual, &expected);
    }
}

/* Each limit makes a different allocation fail, from the scene's first to a queue's growth. */
static void any_memory_limit_gives_the_right_frame_or_a_memory_error(void **state) {
    (void)state;
    enum { STEPS = 8 };
    const rs_scene *scene = busy_scene(7);
    const rs_view view = busy_view(7);
    rs_renderer *unlimited = new_renderer((rs_renderer_desc){.queue_capacity = 1});
    const frame expected = draw_with(unlimited, scene, view);
    const rs_renderer_info needs = rs_renderer_describe(unlimited);
    int failures = 0;
    for (int step = 0; step <= STEPS; step++) {
        const uint64_t limit = 4096 + (needs.scene_bytes + needs.frame_bytes) * step / STEPS;
        rs_renderer *renderer =
            new_renderer((rs_renderer_desc){.queue_capacity = 1, .memory_limit = limit});
        rs_error err;
        if (rs_render(renderer, scene, &view, &err)) {
            const frame actual = draw_with(renderer, scene, view);
            assert_same_frame(&actual, &expected);
        } else {
            assert_int_equal(err.status, RS_ERR_MEMORY);
            failures++;
        }
        const rs_renderer_info used = rs_renderer_describe(renderer);
        assert_true(used.scene_bytes + used.frame_bytes <= limit);
    }
    assert_true(failures > 0);
}

/* cmocka's assertions belong to the main thread, so a worker only reports. */
typedef struct worker {
    const rs_scene *scene;
    rs_view view;
    frame expected;
    void *pixels;
    rs_error err;
    bool ok;
} worker;

static void *render_repeatedly(void *context) {
    worker *self = context;
    const size_t bytes = self->expected.pixels * sizeof *self->expected.color;
    rs_renderer *renderer =
        rs_renderer_create(&(rs_renderer_desc){.backend = backend_under_test()}, &self->err);
    self->ok = renderer != NULL;
    for (int i = 0; self->ok && i < 4; i++) {
        self->ok = rs_render(renderer, self->scene, &self->view, &self->err) &&
                   rs_renderer_read(renderer, RS_OUTPUT_COLOR, self->pixels, bytes, &self->err);
        if (self->ok && memcmp(self->pixels, self->expected.color, bytes) != 0)
            self->ok = rs_fail(&self->err, RS_ERR_DEVICE, "frame %d has other colours", i);
    }
    rs_renderer_destroy(renderer);
    return NULL;
}

static void two_renderers_share_a_scene_on_two_threads(void **state) {
    (void)state;
    const rs_scene *undrawn = busy_scene(8);
    worker workers[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        workers[i] = (worker){.scene = undrawn, .view = busy_view(i)};
        workers[i].expected = draw(busy_scene(8), workers[i].view);
        workers[i].pixels = test_array(workers[i].expected.pixels, sizeof(uint8_t[4]));
    }
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, render_repeatedly, &workers[i]), 0);
    for (int i = 0; i < 2; i++) assert_int_equal(pthread_join(threads[i], NULL), 0);
    for (int i = 0; i < 2; i++) assert_ok(workers[i].ok, &workers[i].err);
}

static void auto_takes_the_gpu_or_says_why_not(void **state) {
    (void)state;
    const bool has_gpu = rs_device_count(NULL) > 0;
    rs_error err;
    rs_renderer *renderer = rs_renderer_create(NULL, &err);
    assert_ok(renderer, &err);
    const rs_renderer_info info = rs_renderer_describe(renderer);
    const bool explained = info.why_cpu && info.why_cpu[0];
    rs_renderer_destroy(renderer);
    assert_int_equal(info.backend, has_gpu ? RS_BACKEND_CUDA : RS_BACKEND_CPU);
    assert_int_equal(explained, !has_gpu);
    assert_true(info.device.name[0] && info.device.processors > 0);
}

int test_renderer(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(the_bytes_are_the_same_on_every_run_and_with_any_threads),
        PIPELINE_TEST(overflowing_queues_change_no_pixel),
        PIPELINE_TEST(a_frame_does_not_depend_on_the_frames_before_it),
        PIPELINE_TEST(a_steady_frame_allocates_and_uploads_nothing),
        PIPELINE_TEST(moving_instances_and_the_camera_needs_no_upload),
        PIPELINE_TEST(what_is_added_to_a_scene_shows_in_the_next_frame),
        PIPELINE_TEST(instances_share_their_geometry),
        PIPELINE_TEST(a_frame_past_the_memory_limit_fails_and_the_renderer_goes_on),
        PIPELINE_TEST(any_memory_limit_gives_the_right_frame_or_a_memory_error),
        PIPELINE_TEST(two_renderers_share_a_scene_on_two_threads),
        PIPELINE_TEST(auto_takes_the_gpu_or_says_why_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
