/* What the arrays of worlds may hold: number types, strides, cameras, and faults. */
#include "groups.h"
#include "kernels/core/array.h"
#include "world_frames.h"

static const float IDENTITY[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

static float *identities(size_t count) {
    float *matrices = test_array(count, sizeof IDENTITY);
    for (size_t i = 0; i < count; i++) memcpy(matrices + 16 * i, IDENTITY, sizeof IDENTITY);
    return matrices;
}

static void half_floats_read_as_ieee_754_defines_them(void **state) {
    (void)state;
    for (uint32_t bits = 0; bits < 1 << 16; bits++) {
        const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
        const double sign = bits >> 15 ? -1 : 1, value = rs_half_to_float(bits);
        if (exponent == 31)
            assert_true(fraction ? isnan(value) : value == sign * INFINITY);
        else
            assert_true(value ==
                        sign * ldexp(fraction + (exponent ? 1024 : 0), rs_imax(exponent, 1) - 25));
    }
}

/* The square moves one unit right in the second world, which is 4 pixels. */
static void assert_moves_right(const rs_scene *scene, rs_array transforms) {
    rs_view view = plain_view(16, 16);
    view.camera.ortho_height = 4;
    const world_frames drawn = draw_worlds(new_renderer((rs_renderer_desc){0}), scene, view,
                                           &(rs_worlds){2, .transforms = transforms});
    for (int world = 0; world < 2; world++)
        for (int x = 0; x < 16; x++)
            assert_int_equal(drawn.views[world].ids[8 * 16 + x].instance,
                             x >= 4 + 4 * world && x < 12 + 4 * world ? 0 : -1);
}

static void arrays_have_any_type_and_strides(void **state) {
    (void)state;
    enum { GAP = 9 };
    const rs_scene *scene = scene_of(square(), two_sided());
    float *values = identities(2), transposed[32], sparse[32 * GAP];
    double doubles[32];
    uint16_t halves[32], bfloats[32];
    int64_t integers[32];
    values[16 + 3] = 1;
    for (size_t i = 0; i < 32; i++) {
        doubles[i] = sparse[GAP * (31 - i)] = transposed[i / 16 * 16 + i % 4 * 4 + i / 4 % 4] =
            values[i];
        halves[i] = values[i] > 0 ? 0x3C00 : 0;
        bfloats[i] = values[i] > 0 ? 0x3F80 : 0;
        integers[i] = values[i] > 0;
    }
    assert_moves_right(scene, (rs_array){doubles, .type = RS_SCALAR_FLOAT64});
    assert_moves_right(scene, (rs_array){halves, .type = RS_SCALAR_FLOAT16});
    assert_moves_right(scene, (rs_array){bfloats, .type = RS_SCALAR_BFLOAT16});
    assert_moves_right(scene, (rs_array){integers, .type = RS_SCALAR_INT64});
    assert_moves_right(scene, (rs_array){transposed, .strided = true, .strides = {16, 0, 1, 4}});
    assert_moves_right(scene, (rs_array){&sparse[(size_t)GAP * 31], .strided = true,
                                         .strides = {GAP * -16L, 0, GAP * -4L, -GAP}});
}

static void colours_as_bytes_are_srgb(void **state) {
    (void)state;
    const uint8_t tint[4] = {200, 40, 10, 255};
    const world_frames drawn =
        draw_worlds(new_renderer((rs_renderer_desc){0}), scene_of(square(), two_sided()),
                    square_view(2), &(rs_worlds){1, .colors = {tint, .type = RS_SCALAR_UINT8}});
    assert_memory_equal(drawn.views->color, tint, sizeof tint);
}

/* Every covered pixel's depth and centre give, through the intrinsics, a point of the square. */
static void assert_unprojects(const frame *image, const float k[9], bool orthographic,
                              const rs_transform *to_world) {
    assert_true(covered_pixels(image) > 100);
    for (size_t i = 0; i < image->pixels; i++) {
        if (image->ids[i].instance < 0) continue;
        const size_t row = i / image->width;
        const double z = image->depth[i], w = orthographic ? 1 : z, y = ((double)row - k[5]) / k[4];
        const double x = ((double)(i % image->width) - k[2] - k[1] * y) / k[0];
        const rs_dvec3 point = rs_transform_point(to_world, (rs_dvec3){x * w, y * w, z});
        assert_near(point.z, 0, 2e-3);
        assert_true(fabs(point.x) < 1.002 && fabs(point.y) < 1.002);
    }
}

static void poses_and_skewed_intrinsics_project_as_opencv_does(void **state) {
    (void)state;
    const rs_scene *scene = scene_of(square(), two_sided());
    const double rotation[4] = {0.9, 0.1, 0.2, 0.2}, inverse[4] = {-0.9, -0.1, -0.2, 0.2},
                 zero[3] = {0}, one[3] = {1, 1, 1};
    const rs_transform to_world =
        after(rs_transform_compose(zero, rotation, one), moved(0.2, -0.1, -4));
    const rs_transform to_camera =
        after(moved(-0.2, 0.1, 4), rs_transform_compose(zero, inverse, one));
    for (int kind = 0; kind < 8; kind++) {
        const bool inverted = kind & 1, opengl = kind & 2, orthographic = kind & 4;
        const float unit = orthographic ? 0.25F : 1,
                    k[9] = {50 * unit, 9 * unit, 22, 0, 42 * unit, 17.5F, 0, 0, 1};
        const rs_transform flip = opengl ? scaled(1, -1, -1) : RS_IDENTITY;
        rs_transform pose = inverted ? after(to_world, flip) : after(flip, to_camera);
        float matrix[16];
        store_matrix(matrix, &pose);
        rs_view view = plain_view(48, 40);
        view.camera = (rs_camera){.ortho_height = orthographic};
        const rs_worlds worlds = {1, .camera_poses = floats(matrix), .intrinsics = floats(k),
                                  .camera_to_world = inverted, .opengl_axes = opengl};
        assert_unprojects(
            draw_worlds(new_renderer((rs_renderer_desc){0}), scene, view, &worlds).views, k,
            orthographic, &to_world);

        rs_opencv_camera opencv = {
            48, 40, k[0], k[4], k[2], k[5], .orthographic = orthographic, .skew = k[1]};
        memcpy(opencv.world_to_camera, to_camera.m, sizeof to_camera.m);
        assert_true(rs_camera_from_opencv(&opencv, &view.camera, NULL));
        const frame alone = draw(scene, view);
        assert_unprojects(&alone, k, orthographic, &to_world);
    }
}

static void poses_rounded_to_bfloat16_are_accepted(void **state) {
    (void)state;
    enum { COUNT = 500 };
    uint16_t(*poses)[16] = test_array(COUNT, sizeof *poses);
    uint64_t seed = 3;
    for (int i = 0; i < COUNT; i++) {
        const rs_transform pose = after(moved(0, 0, 4), random_rotation(&seed));
        for (int k = 0; k < 16; k++)
            poses[i][k % 4 * 4 + k / 4] =
                (uint16_t)((rs_float_bits((float)pose.m[k]) + 0x8000) >> 16);
    }
    const rs_array array = {poses, .type = RS_SCALAR_BFLOAT16};
    const world_frames drawn = draw_worlds(
        new_renderer((rs_renderer_desc){0}), scene_of(square(), two_sided()), plain_view(4, 4),
        &(rs_worlds){COUNT, .transforms = array, .camera_poses = array});
    for (int i = 0; i < COUNT; i++) assert_int_equal(drawn.faults[i], 0);
}

static void a_faulty_world_is_reported_and_spoils_no_other(void **state) {
    (void)state;
    enum {
        GOOD,
        NOT_FINITE,
        TRANSPOSED,
        FLAT,
        COLOR,
        MATERIAL,
        VERTEX,
        LIGHT,
        POSE,
        LENS,
        PARKED,
        LAST,
        COUNT
    };
    rs_scene *scene = scene_of(square(), rs_default_material());
    add_light(scene, (rs_light_desc){RS_LIGHT_DIRECTIONAL, {2, 2, 2}, .direction = {0, 0, -1}});
    assert_true(rs_scene_make_dynamic(scene, (rs_mesh){1}, NULL));
    float *transforms = identities(COUNT), *poses = identities(COUNT);
    float colors[COUNT][4], points[COUNT][12], directions[COUNT][3], k[COUNT][9];
    int32_t materials[COUNT] = {[MATERIAL] = 2}, visible[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        memcpy(colors[i], (float[4]){1, 1, i == COLOR ? 255 : 1, 1}, sizeof *colors);
        memcpy(points[i], square().positions, sizeof *points);
        memcpy(directions[i], (float[3]){0, 0, i == LIGHT ? 0 : -1}, sizeof *directions);
        memcpy(k[i], (float[9]){i == LENS ? 0 : 20, 0, 7.5F, 0, 20, 7.5F, 0, 0, 1}, sizeof *k);
        poses[16 * i + 11] = i == POSE ? INFINITY : 4;
        visible[i] = i != PARKED;
    }
    transforms[16 * NOT_FINITE + 5] = transforms[16 * PARKED + 3] = points[VERTEX][4] = NAN;
    transforms[16 * TRANSPOSED + 12] = 0.5F;
    transforms[16 * FLAT + 10] = 0;
    const rs_world_vertices vertices = {{1}, 4, .positions = floats(points)};
    const rs_worlds worlds = {COUNT,
                              .transforms = floats(transforms),
                              .visible = {visible, .type = RS_SCALAR_INT32},
                              .colors = floats(colors),
                              .materials = {materials, .type = RS_SCALAR_INT32},
                              .vertices = &vertices,
                              .vertices_count = 1,
                              .light_directions = floats(directions),
                              .camera_poses = floats(poses),
                              .intrinsics = floats(k),
                              .camera_to_world = true,
                              .opengl_axes = true};
    rs_view view = plain_view(16, 16);
    view.shadows = true;
    const world_frames drawn =
        draw_worlds(new_renderer((rs_renderer_desc){0}), scene, view, &worlds);
    const uint32_t faults[COUNT] = {0,
                                    RS_FAULT_TRANSFORM,
                                    RS_FAULT_TRANSFORM,
                                    RS_FAULT_SINGULAR,
                                    RS_FAULT_COLOR,
                                    RS_FAULT_MATERIAL,
                                    RS_FAULT_VERTEX,
                                    RS_FAULT_LIGHT,
                                    RS_FAULT_CAMERA,
                                    RS_FAULT_CAMERA};
    assert_memory_equal(drawn.faults, faults, sizeof faults);
    assert_int_equal(covered_pixels(&drawn.views[GOOD]), 10 * 10);
    for (int i = 0; i < COUNT; i++) {
        if (i == PARKED || faults[i] & (RS_FAULT_TRANSFORM | RS_FAULT_VERTEX | RS_FAULT_CAMERA))
            assert_int_equal(covered_pixels(&drawn.views[i]), 0);
        else
            assert_same_frame(&drawn.views[i], &drawn.views[GOOD]);
    }
}

static void an_empty_mesh_keeps_its_place_among_the_instances(void **state) {
    (void)state;
    rs_scene *scene = scene_of((rs_mesh_desc){0}, two_sided());
    place(scene, add_mesh(scene, square()), two_sided(), RS_IDENTITY);
    assert_true(rs_scene_make_dynamic(scene, (rs_mesh){1}, NULL));
    const rs_worlds worlds = {2, .transforms = floats(identities(4)),
                              .vertices = &(rs_world_vertices){.mesh = {1}}, .vertices_count = 1};
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    assert_int_equal(
        pixels_of_instance(&draw_worlds(renderer, scene, square_view(8), &worlds).views[1], 1), 64);
    const rs_worlds of_nothing = {2, .transforms = worlds.transforms};
    assert_int_equal(
        covered_pixels(&draw_worlds(renderer, new_scene(), square_view(8), &of_nothing).views[1]),
        0);
}

static void bad_worlds_are_refused_by_name(void **state) {
    (void)state;
    const rs_scene *scene = scene_of(square(), two_sided());
    const rs_array good = floats(identities(4));
    const rs_camera cameras[3] = {{.eye = {0, 0, 1}}, {.eye = {0, 0, 1}, .ortho_height = 1}};
    const struct {
        rs_worlds worlds;
        const char *message;
    } cases[] = {
        {{0}, "no worlds"},
        {{RS_MAX_VIEWS, .cameras_per_world = 2}, "limit"},
        {{2, .cameras = cameras, .camera_count = 3}, "camera_count"},
        {{2, .cameras = cameras, .camera_count = 2}, "camera 1"},
        {{1, .instances = (uint32_t[]){1}, .instance_count = 1, .transforms = good},
         "no instance 1"},
        {{1, .instances = (uint32_t[]){0, 0}, .instance_count = 2, .transforms = good}, "twice"},
        {{1, .transforms = {.data = (const char *)good.data + 1}}, "transforms"},
        {{1, .transforms = {good.data, .on_device = true}}, "transforms"},
        {{1, .colors = {good.data, .type = RS_SCALAR_INT32}}, "colors"},
        {{1, .light_colors = {good.data, .type = RS_SCALAR_UINT8}}, "light_colors has whole"},
        {{1, .light_colors = {good.data, .type = RS_SCALAR_INT64}}, "light_colors has whole"},
        {{1, .instance_count = 2, .transforms = good}, "instance_count is 2"},
        {{1, .vertices = &(rs_world_vertices){{1}, 4, .positions = good}, .vertices_count = 1},
         "dynamic"},
    };
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_view view = plain_view(4, 4);
    rs_error err;
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        assert_false(rs_render_worlds(renderer, scene, &view, &cases[i].worlds, &err));
        assert_contains(err.message, cases[i].message);
    }
    rs_view flowing = view;
    flowing.outputs = RS_OUTPUT_FLOW;
    flowing.flow = &(rs_flow){.worlds = &(rs_worlds){1, .instance_count = 2, .transforms = good}};
    assert_false(rs_render_worlds(renderer, scene, &flowing, &(rs_worlds){.count = 1}, &err));
    assert_contains(err.message, "instance_count is 2");
    assert_false(rs_render_worlds(renderer, scene, &view, NULL, &err));
    assert_ok(rs_render_worlds(renderer, scene, &view, &(rs_worlds){4, .transforms = good}, &err),
              &err);
}

int test_world_arrays(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(half_floats_read_as_ieee_754_defines_them),
        PIPELINE_TEST(arrays_have_any_type_and_strides),
        PIPELINE_TEST(colours_as_bytes_are_srgb),
        PIPELINE_TEST(poses_and_skewed_intrinsics_project_as_opencv_does),
        PIPELINE_TEST(poses_rounded_to_bfloat16_are_accepted),
        PIPELINE_TEST(a_faulty_world_is_reported_and_spoils_no_other),
        PIPELINE_TEST(an_empty_mesh_keeps_its_place_among_the_instances),
        PIPELINE_TEST(bad_worlds_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
