/* Frames on a caller's streams, and in a caller's graphs, against frames that wait. */
#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "pipeline/random_scene.h"
#include "pipeline/world_frames.h"

#define assert_cuda(call) assert_string_equal(cudaGetErrorName(call), "cudaSuccess")

enum { SIDE = 64, IMAGE_BYTES = SIDE * SIDE * 4, PATIENCE_MS = 3000 };

static cudaStream_t first, second;
static rs_error err;

/* ---- A gate holds a stream up, so that a wait or a missing dependency shows ------------------ */

static atomic_bool gate_is_open, gate_timed_out;

static void CUDART_CB stand_at_gate(void *unused) {
    (void)unused;
    for (int ms = 0; !gate_is_open && ms < PATIENCE_MS; ms++) usleep(1000);
    gate_timed_out = !gate_is_open;
}

static void close_gate(cudaStream_t stream) {
    gate_is_open = gate_timed_out = false;
    assert_cuda(cudaLaunchHostFunc(stream, stand_at_gate, NULL));
}

/* Fails if the host has waited for the stream. Work that ought to wait first gets time not to. */
static void open_gate(void) {
    usleep(30000);
    gate_is_open = true;
    assert_false(gate_timed_out);
}

/* ---- Frames --------------------------------------------------------------------------------- */

static rs_view view_from(double x) {
    rs_view view = plain_view(SIDE, SIDE);
    view.outputs = RS_OUTPUT_COLOR;
    view.camera.eye[0] = x;
    return view;
}

static rs_scene *squares(uint32_t count) {
    rs_scene *scene = new_scene();
    const rs_mesh mesh = add_mesh(scene, square());
    for (uint32_t i = 0; i < count; i++)
        place(scene, mesh, unlit(1, (float)i / (float)count, 0), moved(i * 0.01, 0, i * -0.01));
    return scene;
}

static void move(rs_scene *scene, double y) {
    assert_ok(rs_scene_set_transform(scene, 0, moved(0, y, 0).m, &err), &err);
}

static rs_outputs *enqueue(rs_renderer *renderer, const rs_scene *scene, rs_view view,
                           cudaStream_t stream, rs_outputs *spent) {
    assert_ok(rs_render_async(renderer, scene, &view, NULL, 0, stream, &err), &err);
    rs_outputs *outputs = rs_renderer_take(renderer, spent, &err);
    assert_ok(outputs, &err);
    return outputs;
}

static rs_renderer *warm_renderer(const rs_scene *scene, rs_view view) {
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    for (int i = 0; i < FRAMES_TO_SETTLE; i++) draw_with(renderer, scene, view);
    return renderer;
}

static void assert_shows(const rs_outputs *outputs, const frame *expected) {
    const size_t bytes = expected->pixels * 4;
    uint8_t *color = test_array(bytes, 1);
    assert_ok(rs_outputs_read(outputs, RS_OUTPUT_COLOR, color, bytes, &err), &err);
    assert_int_equal(memcmp(color, expected->color, bytes), 0);
}

static void *device_array(size_t bytes) {
    void *memory = NULL;
    assert_cuda(cudaMalloc(&memory, bytes));
    return memory;
}

static void consume(rs_outputs *outputs, cudaStream_t stream, void *to) {
    rs_buffer color = {0};
    assert_ok(rs_outputs_use_on_stream(outputs, stream, &err) &&
                  rs_outputs_get(outputs, RS_OUTPUT_COLOR, &color, &err),
              &err);
    assert_cuda(cudaMemcpyAsync(to, color.data, color.bytes, cudaMemcpyDeviceToDevice, stream));
}

static void assert_consumed(cudaStream_t stream, const void *memory, const void *expected,
                            size_t bytes) {
    uint8_t *color = test_array(bytes, 1);
    assert_cuda(cudaMemcpyAsync(color, memory, bytes, cudaMemcpyDeviceToHost, stream));
    assert_cuda(cudaStreamSynchronize(stream));
    assert_int_equal(memcmp(color, expected, bytes), 0);
}

/* ---- Streams -------------------------------------------------------------------------------- */

/* Each step moves an instance, so frames that ran out of order would draw another's transforms. */
static void check_steady_loop(uint32_t instances, uint32_t views, uint32_t tile_samples) {
    enum { STEPS = 4, MOST_VIEWS = 200 };
    const size_t bytes = (size_t)views * IMAGE_BYTES;
    rs_scene *scene = squares(instances);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.tile_samples = tile_samples});
    const rs_view view = view_from(0);
    rs_camera cameras[MOST_VIEWS];
    for (uint32_t i = 0; i < views; i++) cameras[i] = view_from(i * 0.01).camera;
    uint8_t *expected = test_array(STEPS, bytes), *consumed = device_array(STEPS * bytes);
    for (size_t step = 0; step < STEPS; step++) {
        move(scene, 0.2 * (double)step);
        assert_ok(
            rs_render_views(renderer, scene, &view, cameras, views, &err) &&
                rs_renderer_read(renderer, RS_OUTPUT_COLOR, expected + step * bytes, bytes, &err),
            &err);
    }
    cudaStream_t streams[STEPS] = {first, second, NULL, first};
    rs_outputs *outputs = NULL;
    uint64_t allocations = 0;
    for (int round = 0; round <= FRAMES_TO_SETTLE; round++) {
        assert_cuda(cudaMemsetAsync(consumed, 0, STEPS * bytes, second));
        allocations = rs_renderer_describe(renderer).allocations;
        if (round == FRAMES_TO_SETTLE) close_gate(first);
        for (size_t step = 0; step < STEPS; step++) {
            move(scene, 0.2 * (double)step);
            assert_ok(rs_render_async(renderer, scene, &view, cameras, views, streams[step], &err),
                      &err);
            outputs = rs_renderer_take(renderer, outputs, &err);
            assert_ok(outputs, &err);
            consume(outputs, second, consumed + step * bytes);
        }
        if (round == FRAMES_TO_SETTLE) open_gate();
        assert_consumed(second, consumed, expected, STEPS * bytes);
    }
    assert_int_equal(rs_renderer_describe(renderer).allocations, allocations);
    assert_near(rs_renderer_report(renderer).frame_ms, 0, 0);
    rs_outputs_destroy(outputs);
    assert_cuda(cudaFree(consumed));
}

static void a_loop_over_several_streams_neither_waits_nor_allocates(void **state) {
    (void)state;
    check_steady_loop(2, 1, 0);
}

static void nor_does_one_with_many_cameras_and_instances(void **state) {
    (void)state;
    check_steady_loop(2, 20, 0);
    check_steady_loop(400, 200, 0);
}

static void nor_does_one_in_bands(void **state) {
    (void)state;
    check_steady_loop(2, 1, SIDE * SIDE / 2);
}

static void memory_is_not_reused_or_freed_under_a_slow_consumer(void **state) {
    (void)state;
    const rs_scene *scene = squares(2);
    const frame expected = draw(scene, view_from(0));
    void *consumed = device_array(IMAGE_BYTES);
    for (int recycles = 0; recycles < 2; recycles++) {
        rs_renderer *renderer = warm_renderer(scene, view_from(0));
        rs_outputs *outputs = enqueue(renderer, scene, view_from(0), first, NULL);
        assert_ok(rs_outputs_wait(outputs, &err), &err);
        assert_cuda(cudaMemsetAsync(consumed, 0, IMAGE_BYTES, second));
        close_gate(second);
        consume(outputs, second, consumed);
        if (!recycles) {
            rs_outputs_destroy(outputs);
            outputs = NULL;
        }
        for (int i = 0; i < 3; i++)
            outputs = enqueue(renderer, scene, view_from(2), first, outputs);
        open_gate();
        assert_consumed(second, consumed, expected.color, IMAGE_BYTES);
        rs_outputs_destroy(outputs);
    }
    assert_cuda(cudaFree(consumed));
}

static void *open_gate_later(void *unused) {
    usleep(50000);
    gate_is_open = true;
    return unused;
}

static void reading_and_copying_wait_for_the_frame(void **state) {
    (void)state;
    const rs_scene *scene = squares(2);
    rs_renderer *renderer = warm_renderer(scene, view_from(0));
    uint8_t color[IMAGE_BYTES];
    for (int way = 0; way < 4; way++) {
        const rs_view view = view_from(way + 1);
        const frame expected = draw(scene, view);
        pthread_t opener;
        close_gate(first);
        assert_ok(rs_render_async(renderer, scene, &view, NULL, 0, first, &err), &err);
        assert_int_equal(pthread_create(&opener, NULL, open_gate_later, NULL), 0);
        if (way == 0) {
            assert_ok(rs_renderer_read(renderer, RS_OUTPUT_COLOR, color, sizeof color, &err), &err);
            assert_memory_equal(color, expected.color, sizeof color);
        } else if (way == 1) {
            rs_buffer copy = {0};
            assert_ok(rs_renderer_start_copy(renderer, &err) &&
                          rs_renderer_finish_copy(renderer, &copy, &err),
                      &err);
            assert_memory_equal(copy.data, expected.color, sizeof color);
        } else {
            rs_outputs *outputs = rs_renderer_take(renderer, NULL, &err);
            rs_outputs *copy =
                way == 3 ? rs_outputs_copy_views(outputs, RS_OUTPUT_COLOR, 0, 1, &err) : NULL;
            assert_shows(way == 3 ? copy : outputs, &expected);
            rs_outputs_destroy(copy);
            rs_outputs_destroy(outputs);
        }
        assert_int_equal(pthread_join(opener, NULL), 0);
    }
}

static void *destroy_outputs(void *outputs) {
    rs_outputs_destroy(outputs);
    return NULL;
}

static void outputs_outlive_their_stream_and_renderer_on_any_thread(void **state) {
    (void)state;
    const rs_scene *scene = busy_scene(1);
    const frame expected = draw(scene, busy_view(1));
    cudaStream_t streams[] = {NULL, cudaStreamLegacy, cudaStreamPerThread};
    assert_cuda(cudaStreamCreate(&streams[0]));
    for (size_t i = 0; i < RS_COUNT_OF(streams); i++) {
        rs_renderer *renderer = rs_renderer_create(NULL, &err);
        rs_outputs *outputs = enqueue(renderer, scene, busy_view(1), streams[i], NULL);
        if (i == 0) assert_cuda(cudaStreamDestroy(streams[0]));
        rs_renderer_destroy(renderer);
        assert_ok(rs_outputs_use_on_stream(outputs, cudaStreamPerThread, &err), &err);
        assert_shows(outputs, &expected);
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, destroy_outputs, outputs), 0);
        assert_int_equal(pthread_join(thread, NULL), 0);
    }
    assert_cuda(cudaDeviceSynchronize());
}

/* ---- Graphs --------------------------------------------------------------------------------- */

static void begin_capture(void) {
    assert_cuda(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
}

static cudaGraphExec_t end_capture(void) {
    cudaGraph_t graph = NULL;
    cudaGraphExec_t exec = NULL;
    assert_cuda(cudaStreamEndCapture(first, &graph));
    assert_cuda(cudaGraphInstantiateWithFlags(&exec, graph, 0));
    assert_cuda(cudaGraphDestroy(graph));
    return exec;
}

static void check_replays(rs_scene *scene, rs_view view) {
    rs_renderer *renderer = warm_renderer(scene, view);
    rs_outputs *held = enqueue(renderer, scene, view, first, NULL);
    const frame before = draw(scene, view);
    move(scene, 0.5);
    const frame expected = draw(scene, view);
    void *consumed = device_array(expected.pixels * 4);
    begin_capture();
    rs_outputs *outputs = enqueue(renderer, scene, view, first, NULL);
    consume(outputs, first, consumed);
    cudaGraphExec_t exec = end_capture();

    /* The move has only been captured, and has not run. */
    assert_memory_equal(draw_with(renderer, scene, view).color, expected.color,
                        expected.pixels * 4);
    move(scene, -0.5);
    const frame later = draw(scene, view);
    for (int i = 0; i < 2; i++) {
        assert_cuda(cudaGraphLaunch(exec, second));
        assert_memory_equal(draw_with(renderer, scene, view).color, later.color, later.pixels * 4);
        assert_shows(outputs, &expected);
    }

    rs_view large = mixed_view(3);
    large.width = large.height = 700;
    large.environment = rs_environment_create(1, 1, (float[]){0, 9, 0}, &err);
    draw_with(renderer, mixed_scene(3), large);
    rs_environment_destroy((rs_environment *)large.environment);
    outputs = enqueue(renderer, scene, view, NULL, outputs);
    outputs = enqueue(renderer, scene, view, NULL, outputs);
    assert_cuda(cudaMemsetAsync(consumed, 0, expected.pixels * 4, second));
    assert_cuda(cudaGraphLaunch(exec, second));
    assert_consumed(second, consumed, expected.color, expected.pixels * 4);
    assert_shows(outputs, &later);
    assert_shows(held, &before);
    rs_outputs_destroy(outputs);
    rs_outputs_destroy(held);
    assert_cuda(cudaGraphExecDestroy(exec));
    assert_cuda(cudaFree(consumed));
}

static void a_replay_draws_what_was_captured_whatever_came_between(void **state) {
    (void)state;
    rs_view view = mixed_view(2);
    view.shadows = false;
    check_replays(squares(2), view_from(0));
    check_replays(squares(400), view_from(0));
    check_replays(mixed_scene(2), view);
}

static void so_does_one_with_shadows(void **state) {
    (void)state;
    rs_view view = busy_view(2);
    view.shadows = true;
    check_replays(busy_scene(2), view);
}

/* Gives squares(2) a look that differs for each step, in all that edits can change. */
static void edit(rs_scene *scene, uint32_t step) {
    rs_material_desc material = step % 2 ? blended(0, 1, 0, 0.75F) : rs_default_material();
    material.base_color[2] = 0.1F * (float)step;
    material.textures[RS_SLOT_BASE_COLOR].image.id = 1;
    material.textures[RS_SLOT_BASE_COLOR].wrap_u = (rs_wrap)(step / 4);
    const rs_light_desc light = {RS_LIGHT_POINT, {9, 9, (float)step}, .position = {step, 0, 2}};
    const float values[] = {(float)step, 1, 2, 3};
    assert_ok(rs_scene_set_material(scene, (rs_material){1}, &material, &err) &&
                  rs_scene_set_instance_material(scene, 1, (rs_material){1 + step / 2 % 2}, &err) &&
                  rs_scene_set_visible(scene, 1, step % 3, &err) &&
                  rs_scene_set_light(scene, 0, &light, &err) &&
                  rs_scene_set_attribute(scene, (rs_mesh){1}, 4, 1, values, &err),
              &err);
}

static rs_scene *edited_squares(uint32_t step) {
    rs_scene *scene = squares(2);
    (void)alpha_ramp(scene);
    add_light(scene, (rs_light_desc){.type = RS_LIGHT_POINT});
    edit(scene, step);
    return scene;
}

static rs_view attribute_view(void) {
    rs_view view = view_from(0);
    view.outputs |= RS_OUTPUT_ATTRIBUTE;
    return view;
}

static void assert_shows_edit(const rs_outputs *outputs, uint32_t step) {
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const frame expected = draw_with(renderer, edited_squares(step), attribute_view());
    assert_shows(outputs, &expected);
    uint8_t *values = test_array(2, IMAGE_BYTES), *wanted = values + IMAGE_BYTES;
    assert_ok(rs_outputs_read(outputs, RS_OUTPUT_ATTRIBUTE, values, IMAGE_BYTES, &err) &&
                  rs_renderer_read(renderer, RS_OUTPUT_ATTRIBUTE, wanted, IMAGE_BYTES, &err),
              &err);
    assert_int_equal(memcmp(values, wanted, IMAGE_BYTES), 0);
}

static void edits_neither_wait_nor_reach_a_frame_in_flight(void **state) {
    (void)state;
    enum { STEPS = 4 };
    rs_scene *scene = edited_squares(1);
    rs_renderer *renderer = warm_renderer(scene, attribute_view());
    rs_outputs *outputs[STEPS] = {NULL};
    for (int round = 0; round <= FRAMES_TO_SETTLE; round++) {
        assert_ok(rs_renderer_wait(renderer, &err), &err);
        if (round == FRAMES_TO_SETTLE) close_gate(first);
        for (uint32_t step = 0; step < STEPS; step++) {
            edit(scene, step);
            outputs[step] = enqueue(renderer, scene, attribute_view(), first, outputs[step]);
        }
    }
    open_gate();
    for (uint32_t step = 0; step < STEPS; step++) {
        assert_shows_edit(outputs[step], step);
        rs_outputs_destroy(outputs[step]);
    }
}

static void a_replay_draws_the_edits_of_its_capture(void **state) {
    (void)state;
    for (uint32_t captured = 1; captured <= 2; captured++) { /* the second is still to be sent */
        rs_scene *scene = edited_squares(1);
        rs_renderer *renderer = warm_renderer(scene, attribute_view());
        if (captured != 1) edit(scene, captured);
        begin_capture();
        rs_outputs *replayed = enqueue(renderer, scene, attribute_view(), first, NULL),
                   *later = NULL;
        cudaGraphExec_t exec = end_capture();
        for (uint32_t step = captured; step <= 4; step++) { /* the last has a new texture */
            if (step != captured) edit(scene, step);
            for (int i = 0; i < 2; i++) {
                later = enqueue(renderer, scene, attribute_view(), NULL, later);
                assert_cuda(cudaGraphLaunch(exec, second));
                assert_shows_edit(later, step);
                assert_shows_edit(replayed, captured);
            }
        }
        rs_outputs_destroy(later);
        rs_outputs_destroy(replayed);
        assert_cuda(cudaGraphExecDestroy(exec));
    }
}

static void a_graph_holds_several_frames_and_later_ones_wait_for_its_replay(void **state) {
    (void)state;
    const rs_scene *scene = squares(2);
    const frame expected[] = {draw(scene, view_from(1)), draw(scene, view_from(2))};
    rs_renderer *renderer = warm_renderer(scene, view_from(0));
    rs_outputs *spent = enqueue(renderer, scene, view_from(0), first, NULL);
    assert_ok(rs_outputs_use_on_stream(spent, first, &err), &err);
    begin_capture();
    rs_outputs *one = enqueue(renderer, scene, view_from(1), first, spent);
    rs_outputs *two = enqueue(renderer, scene, view_from(2), first, NULL);
    cudaGraphExec_t exec = end_capture();
    assert_cuda(cudaGraphLaunch(exec, first));
    assert_shows(one, &expected[0]);
    assert_shows(two, &expected[1]);

    draw_with(renderer, scene, view_from(0));
    const rs_view view = view_from(0);
    close_gate(first);
    assert_cuda(cudaGraphLaunch(exec, first));
    assert_ok(rs_render_async(renderer, scene, &view, NULL, 0, second, &err), &err);
    usleep(30000);
    assert_int_equal(cudaStreamQuery(second), cudaErrorNotReady);
    open_gate();
    assert_ok(rs_renderer_wait(renderer, &err), &err);
    rs_outputs_destroy(one);
    rs_outputs_destroy(two);
    assert_cuda(cudaGraphExecDestroy(exec));
}

static void assert_refused(rs_renderer *renderer, const rs_scene *scene, rs_view view,
                           const char *words) {
    begin_capture();
    const bool ok = rs_render_async(renderer, scene, &view, NULL, 0, first, &err);
    assert_cuda(cudaGraphExecDestroy(end_capture()));
    assert_false(ok);
    assert_non_null(strstr(err.message, words));
    assert_memory_equal(draw_with(renderer, scene, view).color, draw(scene, view).color,
                        IMAGE_BYTES);
}

static void what_cannot_be_captured_is_an_error_that_spoils_nothing(void **state) {
    (void)state;
    const rs_scene *scene = squares(2);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    rs_view view = view_from(0);
    assert_refused(renderer, scene, view, "draw one such frame first");
    view.lighting = RS_LIGHTING_STUDIO;
    assert_refused(renderer, scene, view, "a new environment");
    view.time_kernels = true;
    assert_refused(renderer, scene, view, "time_kernels");

    rs_scene *edited = edited_squares(1);
    draw_with(renderer, edited, view_from(0));
    edit(edited, 4);
    assert_refused(renderer, edited, view_from(0), "a material's new texture");
}

static int create_streams(void **state) {
    (void)state;
    return cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking) != cudaSuccess ||
           cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking) != cudaSuccess;
}

/* A test that fails may leave a gate closed or a capture open. */
static int clean_up(void **state) {
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    cudaGraph_t graph = NULL;
    gate_is_open = true;
    if (cudaStreamIsCapturing(first, &status) == cudaSuccess && status &&
        cudaStreamEndCapture(first, &graph) == cudaSuccess)
        (void)cudaGraphDestroy(graph);
    return cudaStreamDestroy(first) != cudaSuccess || cudaStreamDestroy(second) != cudaSuccess ||
           release_test_objects(state);
}

static void a_step_of_worlds_reads_device_arrays_in_order_and_at_each_replay(void **state) {
    (void)state;
    enum { WORLDS = 3 };
    rs_scene *scene = scene_of(square(), rs_default_material());
    add_light(scene, (rs_light_desc){RS_LIGHT_DIRECTIONAL, {2, 2, 2}, .direction = {0, -1, -1}});
    rs_view view = view_from(0);
    view.shadows = true;
    float poses[2][WORLDS][16];
    world_frames expected[2];
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    for (int step = 0; step < FRAMES_TO_SETTLE; step++) {
        for (int i = 0; i < WORLDS; i++) {
            rs_transform pose = moved(0.3 * i, 0.5 * (step % 2), 0);
            store_matrix(poses[step % 2][i], &pose);
        }
        expected[step % 2] = draw_worlds(
            renderer, scene, view, &(rs_worlds){WORLDS, .transforms = floats(poses[step % 2])});
    }
    uint8_t *both = device_array(sizeof poses);
    void *current = device_array(sizeof *poses),
         *consumed = device_array((size_t)WORLDS * IMAGE_BYTES);
    assert_cuda(cudaMemcpy(both, poses, sizeof poses, cudaMemcpyHostToDevice));
    const rs_worlds worlds = {WORLDS, .transforms = {current, .on_device = true}};

    assert_cuda(cudaMemcpy(current, poses[0], sizeof *poses, cudaMemcpyHostToDevice));
    assert_ok(rs_render_worlds(renderer, scene, &view, &worlds, &err), &err);
    close_gate(first);
    assert_cuda(cudaMemcpyAsync(current, both + sizeof *poses, sizeof *poses,
                                cudaMemcpyDeviceToDevice, first));
    assert_ok(rs_render_worlds_async(renderer, scene, &view, &worlds, first, &err), &err);
    open_gate();
    assert_memory_equal(read_all(renderer, RS_OUTPUT_COLOR), expected[1].views->color,
                        (size_t)WORLDS * IMAGE_BYTES);

    begin_capture();
    assert_ok(rs_render_worlds_async(renderer, scene, &view, &worlds, first, &err), &err);
    rs_outputs *outputs = rs_renderer_take(renderer, NULL, &err);
    consume(outputs, first, consumed);
    cudaGraphExec_t exec = end_capture();
    for (size_t step = 0; step < 2; step++) {
        (void)draw_worlds(renderer, scene, view, &(rs_worlds){.count = 1});
        assert_cuda(cudaMemcpyAsync(current, both + step * sizeof *poses, sizeof *poses,
                                    cudaMemcpyDeviceToDevice, second));
        assert_cuda(cudaGraphLaunch(exec, second));
        assert_consumed(second, consumed, expected[step].views->color,
                        (size_t)WORLDS * IMAGE_BYTES);
    }
    rs_outputs_destroy(outputs);
    assert_cuda(cudaGraphExecDestroy(exec));
    assert_cuda(cudaFree(both));
    assert_cuda(cudaFree(current));
    assert_cuda(cudaFree(consumed));
}

#define STREAM_TEST(function) cmocka_unit_test_setup_teardown(function, create_streams, clean_up)

static int run_groups(void) {
    const struct CMUnitTest tests[] = {
        STREAM_TEST(a_loop_over_several_streams_neither_waits_nor_allocates),
        STREAM_TEST(nor_does_one_with_many_cameras_and_instances),
        STREAM_TEST(nor_does_one_in_bands),
        STREAM_TEST(memory_is_not_reused_or_freed_under_a_slow_consumer),
        STREAM_TEST(reading_and_copying_wait_for_the_frame),
        STREAM_TEST(outputs_outlive_their_stream_and_renderer_on_any_thread),
        STREAM_TEST(a_replay_draws_what_was_captured_whatever_came_between),
        STREAM_TEST(so_does_one_with_shadows),
        STREAM_TEST(edits_neither_wait_nor_reach_a_frame_in_flight),
        STREAM_TEST(a_replay_draws_the_edits_of_its_capture),
        STREAM_TEST(a_graph_holds_several_frames_and_later_ones_wait_for_its_replay),
        STREAM_TEST(what_cannot_be_captured_is_an_error_that_spoils_nothing),
        STREAM_TEST(a_step_of_worlds_reads_device_arrays_in_order_and_at_each_replay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(int argc, char **argv) {
    return run_on_backend(RS_BACKEND_CUDA, run_groups, argc, argv);
}
