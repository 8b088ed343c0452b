/* Through a lens, each pixel shows what its own ray meets. */
#include <stdlib.h>

#include "groups.h"
#include "lens_rays.h"
#include "random_scene.h"
#include "ray_cast.h"
#include "world_frames.h"

typedef struct lens_case {
    rs_lens lens;
    double fov_degrees;
    bool sees_half_sphere; /* at 4:3 */
} lens_case;

static const lens_case CASES[] = {
    {{RS_LENS_OPENCV, .parameters = {-0.2}}, 50, false},
    {{RS_LENS_OPENCV, .parameters = {-0.2}}, 75, false}, /* its corners are beyond the fold */
    {{RS_LENS_OPENCV,
      .parameters = {0.9, -0.1, 0.004, -0.003, 0.02, 1.2, 0.05, 0.01, 0.002, -0.001, 0.003, 0.001}},
     60,
     false},
    {{RS_LENS_POLYNOMIAL, .parameters = {0.15, 0.03, -0.01, 0.004, -0.01, 0.02}}, 70, false},
    {{RS_LENS_FISHEYE, .parameters = {-0.03, 0.004}}, 60, false},
    {{RS_LENS_FISHEYE, .parameters = {0.02, -0.006}}, 125, true},
    {{RS_LENS_FISHEYE, .parameters = {0}}, 146, true}, /* the whole sphere */
    {{RS_LENS_THIN_PRISM_FISHEYE,
      .parameters = {0.03, -0.002, 0.002, -0.003, 2e-4, 1e-5, 0.002, -0.001}},
     110,
     true},
    {{RS_LENS_FISHEYE_624, .parameters = {0.04, -0.01, 0.002, 1e-4, -2e-5, 2e-6, 0.003, -0.002,
                                          0.002, 1e-4, -0.001, 2e-4}},
     100,
     true},
    {{RS_LENS_FOV, .parameters = {0.9}}, 70, false},
    {{RS_LENS_DIVISION, .parameters = {-0.3}}, 110, true},
    {{RS_LENS_EUCM, .parameters = {0.6, 1.1}}, 115, true},
    {{RS_LENS_F_THETA, .parameters = {0, 1, 0.02, 0.03, -0.002}}, 100, true},
    {{RS_LENS_EQUIRECTANGULAR, .parameters = {0}}, 45, true},
    {{RS_LENS_EQUAL_AREA, .parameters = {0}}, 45, true}};

enum { BARREL, FOLDED, FISHEYE = 5, PANORAMA = 13, COUNT = RS_COUNT_OF(CASES) };

static rs_view through(rs_view view, size_t index) {
    view.camera.lens = &CASES[index].lens;
    view.camera.fov_degrees = CASES[index].fov_degrees;
    view.camera.ortho_height = 0;
    view.camera.up[1] = 1;
    return view;
}

/* From inside the scenes here. */
static rs_view inside(uint32_t width, uint32_t height, size_t index) {
    rs_view view = through(plain_view(width, height), index);
    rs_dvec3_store(view.camera.eye, (rs_dvec3){0.11, -0.07, 0.23});
    rs_dvec3_store(view.camera.target, (rs_dvec3){0.3, 0.1, -1});
    return view;
}

static bool has_ray(const rs_view *view, size_t pixel) {
    return !isnan(ray_of_pixel(view, pixel).direction.x);
}

static screen_point centre_of(const rs_view *view, size_t pixel) {
    const size_t row = pixel / view->width;
    return (screen_point){(double)(pixel % view->width) + 0.5, (double)row + 0.5};
}

static rs_scene *room(uint32_t detail) {
    rs_scene *scene = new_scene();
    place(scene, add_dense_sphere(scene, detail), two_sided(), scaled(2, 2, 2));
    return scene;
}

static void ids_and_depth_are_those_of_a_ray_cast(void **state) {
    for (uint64_t i = 0; i < COUNT; i++) {
        uint64_t seed = i;
        rs_scene *scene = new_scene();
        place(scene, add_mesh(scene, random_triangles(&seed, 200, 2, 0.15)), two_sided(),
              RS_IDENTITY);
        place(scene, add_mesh(scene, random_triangles(&seed, 60, 2, 0.9)), unlit(1, 0, 0),
              scaled(-1, 1, 1));
        place(scene, add_mesh(scene, random_triangles(&seed, 5, 2, 6)), two_sided(), RS_IDENTITY);
        rs_view view = inside(68, 51, i);
        if (i % 3 == 1) view.camera.near_distance = 0.6, view.camera.far_distance = 2;
        if (i % 2) view.camera.shift[0] = 0.04, view.camera.stretch = 1.1, view.camera.skew = 0.03;
        assert_int_equal(rs_camera_has_ray_depth(&view.camera, 68, 51), CASES[i].sees_half_sphere);
        const frame image = draw_and_check_by_rays(scene, view);
        assert_true(covered_pixels(&image) > image.pixels / 20);
        release_test_objects(state);
    }
}

/* Large enough for a twentieth of a pixel to mean something, and for boxes to bound triangles. */
static void every_pixel_shows_a_point_that_projects_to_it(void **state) {
    const rs_scene *scene = room(24);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    (void)state;
    for (size_t i = 0; i <= COUNT; i++) {
        rs_view view = i < COUNT ? inside(640, 480, i) : inside(RS_MAX_IMAGE_SIZE, 16, PANORAMA);
        view.outputs = RS_OUTPUT_POSITION | RS_OUTPUT_IDS;
        const frame image = draw_with(renderer, scene, view);
        const float(*positions)[3] = read_all(renderer, RS_OUTPUT_POSITION);
        for (size_t pixel = 0; pixel < image.pixels; pixel += 7) {
            if (image.ids[pixel].instance < 0) continue;
            const float *p = positions[pixel];
            const screen_point at = project_through_lens(&view, (rs_dvec3){p[0], p[1], p[2]});
            assert_near(at.x, centre_of(&view, pixel).x, 0.05);
            assert_near(at.y, centre_of(&view, pixel).y, 0.05);
        }
        assert_true(covered_pixels(&image) > image.pixels / 2);
    }
}

/* From its centre, rays run exactly through many of the sphere's edges and vertices. Two hits would
 * show as another colour, and none as a hole. */
static void a_closed_mesh_is_hit_once_at_every_sample(void **state) {
    static const uint32_t details[] = {1, 8, 90};
    for (size_t i = 0; i < COUNT * RS_COUNT_OF(details); i++) {
        rs_view view = through(plain_view(161, 121), i % COUNT);
        rs_dvec3_store(view.camera.eye, (rs_dvec3){0, 0, 0});
        rs_dvec3_store(view.camera.target, (rs_dvec3){0, 0, -1});
        view.samples = SAMPLE_COUNTS[(i + i / COUNT) % 3];
        view.shading = RS_SHADING_OVERDRAW;
        const frame image = draw(room(details[i / COUNT]), view);
        for (size_t pixel = 0; pixel < image.pixels; pixel++) {
            const bool shown = image.ids[pixel].instance >= 0;
            const uint8_t once[4] = {0, 0, shown ? 255 : 0, shown ? 255 : 0};
            assert_memory_equal(image.color[pixel], once, sizeof once);
            if (shown) continue;
            const screen_point at = centre_of(&view, pixel); /* the domain ends within 0.1 pixel */
            const double out = 1 + 0.1 / hypot(at.x - 80.5, at.y - 60.5);
            assert_true(isnan(direction_through_lens(&view, 80.5 + (at.x - 80.5) * out,
                                                     60.5 + (at.y - 60.5) * out)
                                  .x));
        }
        release_test_objects(state);
    }
}

/* A cube's triangles are too large for boxes to bound, so it shows which samples have rays. */
static void random_lenses_leave_no_holes_in_small_triangles(void **state) {
    for (uint64_t i = 0; i < 2 * COUNT; i++) {
        uint64_t seed = i;
        rs_view view = inside(320, 240, i % COUNT);
        rs_lens lens = *view.camera.lens;
        for (size_t j = 0; j < RS_COUNT_OF(lens.parameters); j++)
            lens.parameters[j] *= random_between(&seed, lens.model < RS_LENS_FOV ? -6 : 0.2,
                                                 lens.model < RS_LENS_FOV ? 6 : 1.6);
        view.camera.lens = &lens;
        view.camera.fov_degrees *= random_between(&seed, 0.2, 1.15);
        view.camera.stretch = random_between(&seed, 0.7, 1.4);
        view.camera.shift[1] = random_between(&seed, -0.3, 0.3);
        view.samples = i % 2 ? 4 : 1;
        view.outputs = RS_OUTPUT_COLOR;
        const frame coarse = draw(room(1), view), fine = draw(room(i % 3 ? 20 : 70), view);
        assert_memory_equal(coarse.color, fine.color, sizeof *fine.color * fine.pixels);
        release_test_objects(state);
    }
}

static void samples_have_rays_of_their_own(void **state) {
    (void)state;
    static const float corners[] = {-3, -1, -1, 2, -2, 0.5F, 0.5F, 2, -1.5F};
    const rs_scene *scene = scene_of(loose_triangles(corners, 1), two_sided());
    const triangle face = world_triangle(scene, (pixel_id){0, 0});
    rs_view view = inside(128, 64, PANORAMA);
    view.samples = 8;
    const frame image = draw(scene, view);
    size_t partial = 0;
    for (size_t pixel = 0; pixel < image.pixels; pixel++) {
        uint32_t least = 0, most = 0;
        for (uint32_t i = 0; i < view.samples; i++) {
            const screen_point at = centre_of(&view, pixel), in = sample_position(view.samples, i);
            const plane_hit hit =
                hit_plane(ray_through(&view, at.x - 0.5 + in.x, at.y - 0.5 + in.y), &face);
            const double margin = fmin(fmin(hit.weights[0], hit.weights[1]), hit.weights[2]);
            least += hit.depth > 0 && margin > 1e-3;
            most += hit.depth > 0 && margin > -1e-3;
        }
        assert_in_range(covered_samples(&image, pixel, view.samples), least, most);
        partial += least > 0 && most < view.samples;
    }
    assert_true(partial > 50);
}

static size_t differing_pixels(const frame *a, const frame *b) {
    size_t count = 0;
    for (size_t pixel = 0; pixel < a->pixels; pixel++) {
        bool differs = memcmp(&a->ids[pixel], &b->ids[pixel], sizeof *a->ids) != 0;
        for (int i = 0; i < 4; i++) differs |= abs(a->color[pixel][i] - b->color[pixel][i]) > 6;
        count += differs;
    }
    return count;
}

/* That checks textures, masks, blending, strokes, shadows, glass and the environment against the
 * pinhole's own tests. Only its snapping, and the length of a ray's step, set the two apart. */
static void a_lens_that_hardly_bends_gives_the_pinholes_picture(void **state) {
    static const rs_lens faint = {RS_LENS_OPENCV, .parameters = {1e-9}};
    for (uint64_t seed = 0; seed < 3; seed++) {
        rs_scene *scene = mixed_scene(seed);
        rs_material_desc glass = rs_default_material();
        glass.transmission = 1, glass.metallic = 0, glass.roughness = 0.1F;
        place(scene, add_dense_sphere(scene, 6), glass, scaled(0.7, 0.7, 0.7));
        rs_view view = mixed_view(seed);
        view.shadows = true;
        view.background = RS_BACKGROUND_ENVIRONMENT;
        const frame pinhole = draw(scene, view);
        view.camera.lens = &faint;
        const frame bent = draw(scene, view);
        assert_true(differing_pixels(&pinhole, &bent) < bent.pixels / 50);
        release_test_objects(state);
    }
}

static void points_and_lines_lie_where_they_project(void **state) {
    (void)state;
    static const float ends[] = {-2, 0.9F, 0.4F, 1.5F, 0.6F, -0.8F}, spot[] = {1.2F, -0.8F, 0.5F};
    rs_scene *scene = scene_of(loose_lines(ends, 1), two_sided());
    place(scene, add_mesh(scene, loose_points(spot, 1)), two_sided(), RS_IDENTITY);
    rs_view view = inside(200, 150, FISHEYE);
    view.line_width = 3, view.point_size = 5;
    const frame image = draw(scene, view);
    const screen_point point = project_through_lens(&view, (rs_dvec3){spot[0], spot[1], spot[2]});
    screen_point path[1001];
    for (int i = 0; i <= 1000; i++)
        path[i] =
            project_through_lens(&view, rs_dadd_scaled((rs_dvec3){-2, 0.9, 0.4},
                                                       (rs_dvec3){3.5, -0.3, -1.2}, i / 1000.0));
    assert_int_equal(pixels_of_instance(&image, 1), 25);
    assert_true(pixels_of_instance(&image, 0) > 200);
    for (size_t pixel = 0; pixel < image.pixels; pixel++) {
        const screen_point at = centre_of(&view, pixel);
        const int32_t instance = image.ids[pixel].instance;
        if (instance == 1) assert_true(fmax(fabs(at.x - point.x), fabs(at.y - point.y)) < 2.51);
        double squared = INFINITY;
        int nearest = 0;
        for (int i = 0; i <= 1000; i++) {
            const double own = pow(at.x - path[i].x, 2) + pow(at.y - path[i].y, 2);
            if (own < squared) squared = own, nearest = i;
        }
        if (instance == 0) assert_true(sqrt(squared) < 1.6);
        if (sqrt(squared) < 1.4 && nearest > 5 && nearest < 995) assert_int_equal(instance, 0);
    }
}

static void check_flow_to_a_fisheye(rs_view view) {
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_scene *scene = room(4);
    rs_view other = inside(64, 48, FISHEYE);
    other.camera.eye[0] = -0.4;
    view.flow = &(rs_flow){.cameras = &other.camera};
    view.outputs = RS_OUTPUT_FLOW | RS_OUTPUT_DEPTH;
    const frame image = draw_with(renderer, scene, view);
    const rs_vec2 *flow = read_all(renderer, RS_OUTPUT_FLOW);
    for (size_t pixel = 0; pixel < image.pixels; pixel++) {
        const ray sight = ray_of_pixel(&view, pixel);
        const screen_point to = project_through_lens(
            &other, rs_dadd_scaled(sight.origin, sight.direction, image.depth[pixel]));
        assert_near(flow[pixel].x, to.x - centre_of(&view, pixel).x, 0.01);
        assert_near(flow[pixel].y, to.y - centre_of(&view, pixel).y, 0.01);
    }
}

static void flow_goes_through_both_lenses(void **state) {
    (void)state;
    rs_view view = inside(64, 48, BARREL);
    check_flow_to_a_fisheye(view);
    view.camera.lens = NULL;
    check_flow_to_a_fisheye(view);
}

/* Each pixel is compared with the middle of a pinhole's picture that looks along its ray. */
static void the_environment_shows_along_each_ray(void **state) {
    (void)state;
    const rs_scene *scene = new_scene();
    rs_view view = inside(16, 12, FISHEYE);
    view.lighting = RS_LIGHTING_STUDIO;
    view.background = RS_BACKGROUND_ENVIRONMENT;
    const frame image = draw(scene, view);
    for (size_t pixel = 0; pixel < image.pixels; pixel++) {
        rs_view along = view;
        along.width = along.height = 1;
        along.camera = (rs_camera){.up = {0, 1, 0}};
        if (has_ray(&view, pixel)) {
            rs_dvec3_store(along.camera.target, ray_of_pixel(&view, pixel).direction);
        } else {
            along.background = (rs_background)0;
        }
        const frame expected = draw(scene, along);
        for (int i = 0; i < 4; i++) assert_near(image.color[pixel][i], expected.color[0][i], 1);
    }
}

static void depth_along_the_ray_is_the_distance(void **state) {
    (void)state;
    const rs_scene *scene = room(3);
    for (int bent = 0; bent < 2; bent++) {
        rs_view view = inside(40, 30, BARREL);
        if (!bent) view.camera.lens = NULL;
        rs_view distances = view;
        distances.camera.depth_along_ray = true;
        const frame along_axis = draw(scene, view), along_ray = draw(scene, distances);
        for (size_t pixel = 0; pixel < along_ray.pixels; pixel++)
            assert_near(along_ray.depth[pixel],
                        along_axis.depth[pixel] * rs_dlength(ray_of_pixel(&view, pixel).direction),
                        1e-4);
    }
}

static void bands_culling_and_full_queues_change_nothing(void **state) {
    static const size_t cases[] = {FOLDED, FISHEYE, PANORAMA};
    for (uint64_t seed = 0; seed < RS_COUNT_OF(cases); seed++) {
        const rs_scene *scene = mixed_scene(seed);
        rs_view view = through(mixed_view(seed), cases[seed]);
        view.shading = RS_SHADING_UNLIT;
        view.occlusion = RS_OCCLUSION_OFF;
        const frame expected = draw(scene, view);
        assert_true(covered_pixels(&expected) > expected.pixels / 20);
        const frame banded =
            draw_with(new_renderer((rs_renderer_desc){.tile_samples = 5000}), scene, view);
        assert_same_frame(&banded, &expected);
        view.occlusion = RS_OCCLUSION_ON;
        rs_renderer *renderer =
            new_renderer((rs_renderer_desc){.queue_capacity = 1 + 20 * (uint32_t)seed});
        for (int i = 0; i < FRAMES_TO_SETTLE; i++) {
            const frame actual = draw_with(renderer, scene, view);
            assert_same_frame(&actual, &expected);
        }
        release_test_objects(state);
    }
}

static void views_and_worlds_keep_their_own_lenses(void **state) {
    (void)state;
    enum { VIEWS = 5, WIDTH = 52, HEIGHT = 39, PIXELS = WIDTH * HEIGHT };
    const rs_scene *scene = busy_scene(1);
    rs_view view = inside(WIDTH, HEIGHT, BARREL);
    view.shadows = true;
    rs_camera cameras[VIEWS];
    for (size_t i = 0; i < VIEWS; i++) cameras[i] = inside(WIDTH, HEIGHT, 3 * i + 1).camera;
    cameras[0].lens = NULL;
    rs_error err;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    assert_ok(rs_render_views(renderer, scene, &view, cameras, VIEWS, &err), &err);
    uint8_t(*colors)[4] = read_all(renderer, RS_OUTPUT_COLOR);
    const float *depths = read_all(renderer, RS_OUTPUT_DEPTH);
    const rs_worlds worlds = {1, .cameras_per_world = VIEWS, .cameras = cameras,
                              .camera_count = VIEWS};
    const frame *in_worlds = draw_worlds(renderer, scene, view, &worlds).views;
    for (size_t i = 0; i < VIEWS; i++) {
        view.camera = cameras[i];
        const frame alone = draw(scene, view);
        assert_memory_equal(colors + i * PIXELS, alone.color, sizeof *colors * PIXELS);
        assert_memory_equal(depths + i * PIXELS, alone.depth, sizeof *depths * PIXELS);
        if (i > 0) assert_same_frame(&in_worlds[i], &alone);
        assert_true(differing_pixels(&in_worlds[i], &alone) < PIXELS / 50); /* it is not snapped */
    }
}

static void each_worlds_intrinsics_go_with_the_lens(void **state) {
    (void)state;
    const rs_scene *scene = room(3);
    const float k[3][9] = {{40, 0, 22, 0, 42, 17, 0, 0, 1}, {12, 1, 25, 0, 11, 20, 0, 0, 1}, {0}};
    const rs_view view = inside(48, 40, FISHEYE);
    const world_frames drawn = draw_worlds(new_renderer((rs_renderer_desc){0}), scene, view,
                                           &(rs_worlds){3, .intrinsics = floats(k)});
    for (int i = 0; i < 2; i++) {
        rs_error err;
        rs_opencv_camera opencv;
        assert_ok(rs_camera_to_opencv(&view.camera, 48, 40, &opencv, &err), &err);
        opencv.fx = k[i][0], opencv.fy = k[i][4], opencv.skew = k[i][1];
        opencv.cx = k[i][2], opencv.cy = k[i][5];
        rs_view alone = view;
        assert_ok(rs_camera_from_opencv(&opencv, &alone.camera, &err), &err);
        assert_ptr_equal(alone.camera.lens, view.camera.lens);
        const frame expected = draw_and_check_by_rays(scene, alone);
        for (size_t pixel = 0; pixel < expected.pixels; pixel++)
            assert_near(drawn.views[i].depth[pixel], expected.depth[pixel], 1e-4);
    }
    assert_int_equal(drawn.faults[2], RS_FAULT_CAMERA);
    assert_int_equal(covered_pixels(&drawn.views[2]), 0);
}

static void bad_lenses_are_refused_by_name(void **state) {
    (void)state;
    static const struct {
        rs_lens lens;
        const char *message;
    } refused[] = {{{RS_LENS_OPENCV, .parameters = {0, 0, NAN}}, "p1 is"},
                   {{RS_LENS_FISHEYE, .parameters = {[4] = 0.1}}, "no parameters[4]"},
                   {{RS_LENS_FOV, .parameters = {60}}, "omega is 60"},
                   {{RS_LENS_EUCM, .parameters = {1.5, 1}}, "alpha is 1.5"},
                   {{RS_LENS_EUCM, .parameters = {0.5, 0}}, "beta is 0"},
                   {{RS_LENS_F_THETA, .parameters = {0, -1}}, "p1 is -1"},
                   {{(rs_lens_model)99, .parameters = {0}}, "model is 99"}};
    rs_error err;
    for (size_t i = 0; i < RS_COUNT_OF(refused); i++) {
        assert_false(rs_view_resolve(&(rs_view){.camera.lens = &refused[i].lens}, &err));
        assert_contains(err.message, refused[i].message);
    }
    assert_false(
        rs_view_resolve(&(rs_view){.camera = {.ortho_height = 1, .lens = &CASES[0].lens}}, &err));
    assert_contains(err.message, "orthographic");
}

static void back_ends_agree_through_lenses(void **state) {
    for (uint64_t i = 0; i < COUNT; i++) {
        const rs_scene *scene = mixed_scene(i);
        const rs_view view = through(mixed_view(i), i);
        const frame tested = draw(scene, view);
        const frame cpu = draw_with(
            new_renderer((rs_renderer_desc){.backend = RS_BACKEND_CPU, .threads = 1}), scene, view);
        assert_same_geometry(&tested, &cpu);
        assert_true(differing_pixels(&tested, &cpu) < cpu.pixels / 100);
        release_test_objects(state);
    }
}

/* With so many clusters, a GPU's threads draw their own tiny triangles. */
static void a_dense_mesh_has_no_holes(void **state) {
    (void)state;
    static const size_t cases[] = {BARREL, PANORAMA};
    const rs_scene *scene = room(260);
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        const rs_view view = inside(800, 400, cases[i]);
        const frame image = draw(scene, view);
        for (size_t pixel = 0; pixel < image.pixels; pixel++)
            assert_true(image.ids[pixel].instance == 0 || !has_ray(&view, pixel));
    }
}

int test_lenses(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(ids_and_depth_are_those_of_a_ray_cast),
        PIPELINE_TEST(every_pixel_shows_a_point_that_projects_to_it),
        PIPELINE_TEST(a_closed_mesh_is_hit_once_at_every_sample),
        PIPELINE_TEST(random_lenses_leave_no_holes_in_small_triangles),
        PIPELINE_TEST(samples_have_rays_of_their_own),
        PIPELINE_TEST(a_lens_that_hardly_bends_gives_the_pinholes_picture),
        PIPELINE_TEST(points_and_lines_lie_where_they_project),
        PIPELINE_TEST(flow_goes_through_both_lenses),
        PIPELINE_TEST(the_environment_shows_along_each_ray),
        PIPELINE_TEST(depth_along_the_ray_is_the_distance),
        PIPELINE_TEST(bands_culling_and_full_queues_change_nothing),
        PIPELINE_TEST(views_and_worlds_keep_their_own_lenses),
        PIPELINE_TEST(each_worlds_intrinsics_go_with_the_lens),
        PIPELINE_TEST(bad_lenses_are_refused_by_name),
        PIPELINE_TEST(back_ends_agree_through_lenses),
        PIPELINE_TEST(a_dense_mesh_has_no_holes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
