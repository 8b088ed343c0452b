/* The calling thread's CUDA context is the same after each public call as before it. */
#include <cuda.h>

#include "device/cuda/driver.h"
#include "support/obj.h"

#define DRIVER(name) ((__typeof__(&(name)))rs_driver_function(#name))

static CUcontext current(void) {
    CUcontext context = NULL;
    assert_int_equal(DRIVER(cuCtxGetCurrent)(&context), CUDA_SUCCESS);
    return context;
}

#define assert_keeps(call) (assert_ok((call), &err), assert_ptr_equal(current(), before))

static void use_everything_on(uint32_t device) {
    CUcontext before = current();
    rs_error err;
    const char *path = scratch_text("model.obj", OBJ_TRIANGLE "f 1 2 3\n");
    const rs_renderer_desc desc = {.backend = RS_BACKEND_CUDA, .device = device};
    const rs_view view = {.width = 8, .height = 8};
    const float positions[9] = {0, 0, 0, 2, 0, 0, 0, 2, 0};
    const rs_vertices_desc vertices = {.mesh = {1}, .vertex_count = 3, .positions = positions};
    uint8_t pixels[8 * 8 * 4];
    rs_buffer buffer;

    rs_renderer *renderer = rs_renderer_create(&desc, &err);
    assert_keeps(renderer);
    rs_scene *scene = rs_renderer_load(renderer, &path, 1, NULL, &err);
    assert_keeps(scene);
    assert_keeps(rs_scene_make_dynamic(scene, vertices.mesh, &err));
    assert_keeps(rs_renderer_set_vertices(renderer, scene, &vertices, &err));
    assert_keeps(rs_render(renderer, scene, &view, &err));
    assert_keeps(rs_renderer_read(renderer, RS_OUTPUT_COLOR, pixels, sizeof pixels, &err));
    assert_keeps(rs_renderer_start_copy(renderer, &err));
    assert_keeps(rs_renderer_finish_copy(renderer, &buffer, &err));
    rs_outputs *outputs = rs_renderer_take(renderer, NULL, &err);
    assert_keeps(outputs);
    assert_keeps(rs_outputs_use_on_stream(outputs, cudaStreamPerThread, &err));
    assert_keeps(rs_render_async(renderer, scene, &view, NULL, 0, cudaStreamLegacy, &err));
    assert_keeps(rs_renderer_wait(renderer, &err));
    outputs = rs_renderer_take(renderer, outputs, &err);
    assert_keeps(outputs);
    rs_renderer_destroy(renderer);
    assert_ptr_equal(current(), before);

    assert_keeps(rs_outputs_wait(outputs, &err));
    assert_keeps(rs_outputs_read(outputs, RS_OUTPUT_COLOR, pixels, sizeof pixels, &err));
    rs_outputs *copy = rs_outputs_copy_views(outputs, RS_OUTPUT_COLOR, 0, 1, &err);
    assert_keeps(copy);
    rs_outputs_destroy(copy);
    rs_outputs_destroy(outputs);
    rs_scene_destroy(scene);
    assert_ptr_equal(current(), before);
}

/* It runs first, while device 0 is untouched. */
static void a_renderer_on_another_device_leaves_device_0_without_a_context(void **state) {
    (void)state;
    if (rs_device_count(NULL) < 2) skip();
    use_everything_on(1);
    unsigned flags = 0;
    int active = 1;
    assert_int_equal(DRIVER(cuDevicePrimaryCtxGetState)(0, &flags, &active), CUDA_SUCCESS);
    assert_false(active);
}

static void a_thread_without_a_context_gets_none(void **state) {
    (void)state;
    assert_null(current());
    use_everything_on(0);
}

static void the_last_devices_primary_context_stays_current(void **state) {
    (void)state;
    assert_int_equal(cudaSetDevice((int)rs_device_count(NULL) - 1), cudaSuccess);
    assert_non_null(current());
    use_everything_on(0);
}

static void a_context_of_the_callers_own_stays_current(void **state) {
    (void)state;
    typedef CUresult create_function(CUcontext *, unsigned, CUdevice);
    CUcontext own = NULL;
    assert_int_equal(((create_function *)rs_driver_function("cuCtxCreate_v2"))(&own, 0, 0),
                     CUDA_SUCCESS);
    assert_ptr_equal(current(), own);
    use_everything_on(0);
    assert_int_equal(DRIVER(cuCtxDestroy_v2)(own), CUDA_SUCCESS);
}

int main(void) {
    if (rs_device_count(NULL) == 0) return TEST_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_renderer_on_another_device_leaves_device_0_without_a_context),
        cmocka_unit_test(a_thread_without_a_context_gets_none),
        cmocka_unit_test(the_last_devices_primary_context_stays_current),
        cmocka_unit_test(a_context_of_the_callers_own_stays_current),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
