/* Depth, normals and ids, and how outputs and times are handed over. */
#include "groups.h"
#include "random_scene.h"
#include "ray_cast.h"

static void assert_normal(const frame *image, size_t pixel, rs_dvec3 direction) {
    const rs_dvec3 expected = rs_dnormalize(direction);
    assert_near(image->normals[pixel][0], expected.x, 2e-3);
    assert_near(image->normals[pixel][1], expected.y, 2e-3);
    assert_near(image->normals[pixel][2], expected.z, 2e-3);
}

static void an_empty_scene_gives_empty_outputs(void **state) {
    (void)state;
    rs_view view = plain_view(9, 7);
    draw(scene_of(square(), unlit(1, 1, 1)), view); /* none of this may stay behind */
    view.camera = (rs_camera){0};
    const frame image = draw(new_scene(), view);
    for (size_t p = 0; p < image.pixels; p++) {
        assert_int_equal(image.color[p][3], 0);
        assert_near(image.depth[p], 0, 0);
        assert_normal(&image, p, (rs_dvec3){0, 0, 0});
        assert_true(image.ids[p].instance == -1 && image.ids[p].triangle == -1);
    }
}

static void depth_normals_and_ids_do_not_depend_on_the_samples(void **state) {
    (void)state;
    const rs_scene *scene = busy_scene(1);
    rs_view view = busy_view(1);
    view.samples = 1;
    const frame single = draw(scene, view);
    for (view.samples = 4; view.samples <= 8; view.samples += 4) {
        frame multiple = draw(scene, view);
        multiple.color = single.color;
        assert_same_frame(&single, &multiple);
    }
}

static void an_output_does_not_depend_on_which_others_are_asked_for(void **state) {
    (void)state;
    const rs_scene *scene = busy_scene(2);
    rs_view view = busy_view(2);
    for (view.samples = 1; view.samples <= 4; view.samples += 3) {
        view.outputs = ALL_OUTPUTS;
        const frame together = draw(scene, view);
        frame apart = together;
        view.outputs = RS_OUTPUT_COLOR;
        apart.color = draw(scene, view).color;
        view.outputs = RS_OUTPUT_DEPTH;
        apart.depth = draw(scene, view).depth;
        view.outputs = RS_OUTPUT_NORMALS;
        apart.normals = draw(scene, view).normals;
        view.outputs = RS_OUTPUT_IDS;
        apart.ids = draw(scene, view).ids;
        assert_same_frame(&together, &apart);
    }
}

static void without_vertex_normals_faces_are_flat_and_turned_to_the_camera(void **state) {
    (void)state;
    uint64_t seed = 3;
    rs_scene *scene = new_scene();
    const rs_mesh mesh = add_mesh(scene, random_triangles(&seed, 20, 1, 0.8));
    place(scene, mesh, two_sided(), after(scaled(1.3, 0.7, 1), random_rotation(&seed)));
    place(scene, mesh, two_sided(), scaled(-1, 1, 0.5));
    rs_view view = plain_view(40, 30);
    view.camera.eye[0] = 3;
    view.samples = 4;
    const frame image = draw_and_check_by_rays(scene, view);
    assert_true(pixels_of_instance(&image, 0) > 0 && pixels_of_instance(&image, 1) > 0);
    for (size_t p = 0; p < image.pixels; p++) {
        if (image.ids[p].instance < 0) continue;
        const triangle face = world_triangle(scene, image.ids[p]);
        const rs_dvec3 *c = face.corners;
        const rs_dvec3 normal = rs_dcross(rs_dsub(c[1], c[0]), rs_dsub(c[2], c[0]));
        const double away = rs_ddot(normal, ray_of_pixel(&view, p).direction);
        assert_normal(&image, p, rs_dscale(normal, -away));
    }
}

/* Stretching by 2 along X halves a normal's X. The normals are as long before as after. */
static void vertex_normals_are_interpolated_and_stay_perpendicular_when_stretched(void **state) {
    (void)state;
    static const float normals[] = {-0.6F, 0, 0.8F, 0.6F, 0, 0.8F, -0.6F, 0, 0.8F, 0.6F, 0, 0.8F};
    rs_mesh_desc mesh = square();
    mesh.normals = normals;
    for (int sign = -1; sign <= 1; sign += 2) {
        rs_scene *scene = new_scene();
        place(scene, add_mesh(scene, mesh), rs_default_material(), scaled(2 * sign, 1, 1));
        const frame image = draw(scene, square_view(8));
        for (size_t p = 0; p < image.pixels; p++) {
            const double unstretched_x = ((double)(p % 8) - 3.5) / 8;
            assert_normal(&image, p, (rs_dvec3){0.6 * unstretched_x / 2, 0, 0.8});
        }
    }
}

static void a_buffer_describes_where_an_output_lies(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const frame image = draw_with(renderer, scene_of(square(), unlit(1, 1, 1)), plain_view(13, 7));
    rs_error err;
    rs_buffer buffer;
    assert_ok(rs_renderer_output(renderer, RS_OUTPUT_NORMALS, &buffer, &err), &err);
    assert_true(buffer.data && buffer.width == 13 && buffer.height == 7);
    assert_int_equal(buffer.bytes, 13 * 7 * sizeof(float[3]));
    assert_int_equal(buffer.on_device, backend_under_test() == RS_BACKEND_CUDA);
    if (!buffer.on_device) assert_memory_equal(buffer.data, image.normals, buffer.bytes);
}

static unsigned stages_timed(const rs_renderer *renderer) {
    const rs_frame_report report = rs_renderer_report(renderer);
    assert_true(report.frame_ms > 0);
    unsigned stages = 0;
    for (uint32_t i = 0; i < report.kernel_count; i++) {
        assert_true(report.kernels[i].name[0] && report.kernels[i].ms >= 0);
        stages |= 1U << report.kernels[i].stage;
    }
    return stages;
}

static void timing_the_kernels_names_each_stage_and_changes_no_pixel(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_scene *scene = busy_scene(4);
    rs_view view = busy_view(4);
    const frame plain = draw_with(renderer, scene, view);
    assert_int_equal(stages_timed(renderer), 0);
    view.time_kernels = true;
    const frame timed = draw_with(renderer, scene, view);
    assert_int_equal(stages_timed(renderer), (1U << RS_STAGE_COUNT) - 1);
    assert_same_frame(&plain, &timed);

    rs_error err;
    rs_buffer buffer;
    view.pass = RS_PASS_VISIBILITY;
    assert_ok(rs_render(renderer, scene, &view, &err), &err);
    assert_int_equal(stages_timed(renderer), 1U << RS_STAGE_GEOMETRY | 1U << RS_STAGE_RASTER);
    assert_false(rs_renderer_output(renderer, RS_OUTPUT_COLOR, &buffer, &err));
}

static void frames_that_do_not_wait_equal_those_that_do_and_allocate_nothing(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_scene *scene = busy_scene(5);
    const rs_view view = busy_view(5);
    const frame expected = draw(scene, view);
    const size_t bytes = expected.pixels * 4;
    uint8_t *color = test_array(bytes, 1);
    rs_outputs *outputs = NULL;
    uint64_t allocations = 0;
    rs_error err;
    for (int i = 0; i < FRAMES_TO_SETTLE + 4; i++) {
        if (i == FRAMES_TO_SETTLE) allocations = rs_renderer_describe(renderer).allocations;
        assert_ok(rs_render_async(renderer, scene, &view, NULL, 0, NULL, &err), &err);
        outputs = rs_renderer_take(renderer, outputs, &err);
        assert_ok(outputs && rs_outputs_use_on_stream(outputs, NULL, &err), &err);
        assert_ok(rs_outputs_read(outputs, RS_OUTPUT_COLOR, color, bytes, &err), &err);
        assert_memory_equal(color, expected.color, bytes);
    }
    assert_ok(rs_outputs_wait(outputs, &err) && rs_renderer_wait(renderer, &err), &err);
    assert_int_equal(rs_renderer_describe(renderer).allocations, allocations);
    rs_outputs_destroy(outputs);
}

int test_outputs(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(an_empty_scene_gives_empty_outputs),
        PIPELINE_TEST(depth_normals_and_ids_do_not_depend_on_the_samples),
        PIPELINE_TEST(an_output_does_not_depend_on_which_others_are_asked_for),
        PIPELINE_TEST(without_vertex_normals_faces_are_flat_and_turned_to_the_camera),
        PIPELINE_TEST(vertex_normals_are_interpolated_and_stay_perpendicular_when_stretched),
        PIPELINE_TEST(a_buffer_describes_where_an_output_lies),
        PIPELINE_TEST(timing_the_kernels_names_each_stage_and_changes_no_pixel),
        PIPELINE_TEST(frames_that_do_not_wait_equal_those_that_do_and_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
